//! The job ledger: jobs, tasks, and the rules for what is sent to whom. No I/O, clock or random source.

mod alerts;
mod captions;
mod history;
mod outbox;
mod report;
mod round;
mod stamp;
mod task;
pub mod team;
pub mod texts;

pub use history::{Change, Event};
pub use outbox::{Board, Delivery, Fault, Notes, Phase, Stage, Subject, TaskRef};
pub use report::{Dispatches, Notifications, PhaseError, Report};
pub use round::{Budget, Rules};
pub use stamp::Stamp;
pub use task::{Job, Lane, State, Task};

use crate::base::Msg;

pub const LEADER: &str = "team-leader";
pub const WORKERS: [&str; 4] = ["planning-agent", "code-agent", "quality-agent", "release-agent"];

/// The most bytes in one requirement or result. OpenClaw and Codex both take a message of twice that size.
pub const TEXT_LIMIT: usize = 400_000;

/// Why something was not done. Each kind has its own exit code.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    Invalid(Msg),
    NotFound(Msg),
    /// Another process holds the lock.
    Busy(Msg),
}

impl From<Msg> for Refusal {
    fn from(msg: Msg) -> Self {
        Refusal::Invalid(msg)
    }
}

impl From<Refusal> for Msg {
    fn from(refusal: Refusal) -> Self {
        let (Refusal::Invalid(msg) | Refusal::NotFound(msg) | Refusal::Busy(msg)) = refusal;
        msg
    }
}

pub fn within_limit(text: &str) -> Result<(), Msg> {
    if text.len() > TEXT_LIMIT { Err(crate::msg!("ledger-text-too-long", bytes = TEXT_LIMIT)) } else { Ok(()) }
}
