//! How a run stands: what it has spent, and how it ended.

use serde::{Deserialize, Serialize};

use super::inbox::Decision;
use crate::base::Msg;
use crate::msg;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spent {
    pub turns: u64,
    /// Input and output, without the input that came from the provider's cache.
    pub tokens: u64,
    pub cached: u64,
    pub millis: i64,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    StopNode,
    /// Nothing works, waits or is scheduled.
    AllDone,
    Stopped,
    Rejected,
    /// Nothing is left to do, but the user gave up some of the work.
    Skipped,
    /// The manager proposed a team plan.
    Planned,
    /// A new run took the place of this paused one.
    Replaced,
}

impl End {
    pub fn is_finished(self) -> bool {
        matches!(self, End::StopNode | End::AllDone)
    }

    pub fn msg(self) -> Msg {
        match self {
            End::StopNode => msg!("end-stop-node"),
            End::AllDone => msg!("end-all-done"),
            End::Stopped => msg!("end-stopped"),
            End::Rejected => msg!("end-rejected"),
            End::Skipped => msg!("end-skipped"),
            End::Planned => msg!("end-planned"),
            End::Replaced => msg!("end-replaced"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Interruption {
    User,
    Stalled {
        seconds: u32,
    },
    TooLong {
        seconds: u32,
    },
    /// Codex has tried in vain to reach the model for as long as passing errors are waited out.
    Offline,
    /// The run's tokens or time are used up.
    Budget,
    /// Someone else's message entered the turn.
    Foreign,
}

/// Where a run stands with its Stop node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopState {
    #[default]
    Ahead,
    /// What is queued or running is carried out, but makes no new handoff.
    Reached,
    /// It was reached, and the user has said to do the rest.
    Overruled,
}

impl StopState {
    /// The state once the user has decided on a piece of the run's work. To send any of it on is to ask for the rest.
    pub fn after(self, decision: &Decision) -> Self {
        let sends_on = !matches!(decision, Decision::Skip | Decision::Outdated);
        if self == StopState::Reached && sends_on { StopState::Overruled } else { self }
    }
}
