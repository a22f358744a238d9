//! What a user can tell the engine. An order can be stored, for the process that drives the project.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::background::Background;
use super::chat::Attachment;
use super::handoff::{HandoffContent, Payload};
use super::inbox::{Decision, InboxItem};
use super::items::{Batch, ItemStart};
use super::run::StopState;
use super::run_chat::ChatPlan;
use crate::base::{AgentId, HandoffId, NodeId, RunId};
use crate::files::{Change, ObjectId};
use crate::workflow::Workflow;
use crate::workflow::round::Superseded;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Ends a paused run, and starts this one.
    Start(Box<Launch>),
    /// Ends the run. Running turns may finish and route nowhere, unless `interrupt` is set.
    Stop {
        interrupt: bool,
    },
    Pause,
    /// Gives [`Decision::Resume`] to all that pauses the run, or if nothing does, to the results that are held.
    Resume,
    /// Lets the run take this many turns from now on, in the place of its workflow's limit.
    Allow(u64),
    #[serde(rename = "settle")]
    Decide {
        #[serde(rename = "need")]
        inbox_item: u64,
        #[serde(rename = "remedy")]
        decision: Decision,
    },
    /// Queues a message outside any run. An ID that has been used before is not sent again.
    Send(Box<HandoffContent>),
    /// Sends a message into the agent's running turn. In a run, every agent then has it as background.
    Steer(Box<HandoffContent>),
    /// Takes back a message that is still queued.
    Withdraw(HandoffId),
    /// Interrupts the agent's running turn.
    Interrupt(AgentId),
    /// Gives the agent an empty chat for the rest of the open run.
    NewChat(AgentId),
    Diagnose,
    /// Takes the watchdog's notice away.
    DismissAlarm,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub id: RunId,
    /// Valid, with an ID for each agent.
    pub workflow: Workflow,
    /// It is the project's drawn workflow, so the canvas shows the run.
    pub drawn: bool,
    pub begin: Begin,
    /// The files that it begins with, and those from which its change counts. A new run in place has none yet.
    #[serde(default)]
    pub files: Option<Change>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Begin {
    /// Start sends this text, or its neutral signal if it is empty.
    Signal(String),
    /// Start sends this text with images or files.
    WithAttachments {
        text: String,
        attachments: Vec<Attachment>,
    },
    /// This is the answer of the agent that Start is wired to.
    Answer(Payload),
    Rewind(Rewind),
    Item(Box<ItemStart>),
}

impl Launch {
    /// The task that it begins with, or else that of its workflow's Start. It may be empty.
    pub fn task(&self) -> &str {
        let given = self.begin.task();
        if given.trim().is_empty() { self.workflow.task().unwrap_or_default() } else { given }
    }
}

impl Begin {
    pub fn task(&self) -> &str {
        match self {
            Begin::Signal(text) | Begin::WithAttachments { text, .. } => text,
            Begin::Answer(answer) => answer.text(),
            Begin::Rewind(rewind) => &rewind.background.task,
            Begin::Item(start) => &start.background.task,
        }
    }

    /// Where an earlier run stood, if this one goes on from there.
    pub fn rewind(&self) -> Option<&Rewind> {
        match self {
            Begin::Rewind(rewind) => Some(rewind),
            Begin::Item(start) => start.rewind.as_ref(),
            _ => None,
        }
    }
}

/// An earlier run as it stood at one of its handoffs, or at its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rewind {
    pub of: RunId,
    /// The handoffs that were open, in order. They get new IDs.
    #[serde(rename = "letters")]
    pub contents: Vec<HandoffContent>,
    /// The results that waited at a Check, in a Join, where the last of `via` is their wire, or after Stop.
    pub waiting: Vec<(NodeId, Payload)>,
    /// The results that waited for the user.
    #[serde(rename = "needs")]
    pub inbox_items: Vec<InboxItem>,
    /// The items and attempts that were under way.
    pub batches: Vec<Batch>,
    pub superseded: Vec<(NodeId, Superseded)>,
    pub counters: BTreeMap<NodeId, u32>,
    /// The files on which each Check had passed last, unless it had failed since.
    pub passed: BTreeMap<NodeId, ObjectId>,
    /// What the agents' chats held. One that is not named begins with an empty chat.
    pub chats: Vec<ChatPlan>,
    pub models: BTreeMap<AgentId, String>,
    pub attempt: u32,
    pub background: Background,
    pub stop: StopState,
    pub rejected: bool,
    pub skipped: bool,
    /// For a run that goes on after the earlier one's end: what Start sends.
    pub follow_up: Option<String>,
}
