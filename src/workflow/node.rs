//! The kinds of node, and the wires between them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::schedule::Schedule;
use super::{OutputPort, is_default, section, status_title};
use crate::base::{Msg, NodeId};
use crate::msg;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Node {
    pub id: NodeId,
    #[serde(flatten)]
    pub kind: Kind,
    /// Without it, the node is arranged automatically.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pos: Option<[f32; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum Kind {
    Start {
        #[serde(default, skip_serializing_if = "is_default")]
        text: String,
        #[serde(default, skip_serializing_if = "is_default")]
        source: StartSource,
    },
    Agent {
        /// The agent's name. One agent may stand at several nodes.
        agent: String,
        /// Takes the place of its actions' files at this node.
        #[serde(default, skip_serializing_if = "is_default")]
        file: Option<String>,
    },
    Status {
        status: String,
    },
    Counter {
        limit: u32,
    },
    Stop {},
    Schedule(Schedule),
    Check {
        command: String,
        #[serde(default, skip_serializing_if = "is_default")]
        timeout_seconds: Option<u32>,
    },
    Join {},
    Ask {
        question: String,
    },
    /// The nodes from here to the next Join run once for each item of the list that arrives.
    Each {
        #[serde(default = "section::most_items")]
        #[schemars(range(min = 1, max = 100))]
        max_items: u32,
        /// How many items run at once.
        #[serde(default = "section::parallel_items")]
        #[schemars(range(min = 1))]
        parallel: u32,
    },
    /// The nodes from here to the Pick run several times on the same task.
    Attempts {
        #[schemars(range(min = 2, max = 8))]
        count: u32,
    },
    Pick {
        /// The name of the agent that picks an attempt. Without it, the user does.
        #[serde(default, skip_serializing_if = "is_default")]
        agent: Option<String>,
    },
}

impl Kind {
    pub fn has_input(&self) -> bool {
        !matches!(self, Kind::Start { .. } | Kind::Schedule(_))
    }

    /// Its outputs, as a wire's `on` names them.
    pub fn outputs(&self) -> &'static [Option<Output>] {
        match self {
            Kind::Stop {} => &[],
            Kind::Counter { .. } => &[None, Some(Output::Done)],
            Kind::Check { .. } => &[Some(Output::Pass), Some(Output::Fail)],
            Kind::Ask { .. } => &[None, Some(Output::Rejected)],
            _ => &[None],
        }
    }

    /// What this kind of node is called.
    pub fn name(&self) -> Msg {
        match self {
            Kind::Start { .. } => msg!("kind-start"),
            Kind::Agent { .. } => msg!("kind-agent"),
            Kind::Status { .. } => msg!("kind-status"),
            Kind::Counter { .. } => msg!("kind-counter"),
            Kind::Stop {} => msg!("kind-stop"),
            Kind::Schedule(_) => msg!("kind-schedule"),
            Kind::Check { .. } => msg!("kind-check"),
            Kind::Join {} => msg!("kind-join"),
            Kind::Ask { .. } => msg!("kind-ask"),
            Kind::Each { .. } => msg!("kind-each"),
            Kind::Attempts { .. } => msg!("kind-attempts"),
            Kind::Pick { .. } => msg!("kind-pick"),
        }
    }

    /// What a node is called: by its agent or status, or else by its kind.
    pub fn title(&self) -> Msg {
        match self {
            Kind::Status { status } if !status.is_empty() => status_title(status),
            Kind::Agent { agent, .. } if !agent.is_empty() => msg!("kind-named", name = agent),
            _ => self.name(),
        }
    }
}

/// How long a Check may take unless it says otherwise.
pub const CHECK_SECONDS: u32 = 600;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StartSource {
    #[default]
    Text,
    /// The first agent takes no turn: its chat's last finished answer travels on.
    LastAnswer,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wire {
    pub from: NodeId,
    pub to: NodeId,
    /// The named output that it leaves from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on: Option<Output>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    Pass,
    Fail,
    Done,
    Rejected,
}

impl Wire {
    pub fn port(&self) -> OutputPort {
        match self.on {
            None | Some(Output::Pass) => OutputPort::First,
            Some(Output::Fail | Output::Done | Output::Rejected) => OutputPort::Second,
        }
    }
}
