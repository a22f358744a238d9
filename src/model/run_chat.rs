//! The chats that belong to a run and not to an agent.

use serde::{Deserialize, Serialize};

use crate::base::{AgentId, ChatId, NodeId, TurnId};

/// The history with which a chat begins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChatSource {
    pub chat: ChatId,
    /// Without it, the whole chat.
    pub last_turn: Option<TurnId>,
}

/// A chat that a run will make for an agent when it first has work for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChatPlan {
    pub agent: AgentId,
    /// The Schedule whose firing it serves.
    pub origin: Option<NodeId>,
    /// Without it, the chat is empty.
    pub source: Option<ChatSource>,
}

/// Whom a chat was made for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ChatOwner {
    #[default]
    Agent,
    /// The run, or the firing of the Schedule `origin`.
    Run { origin: Option<NodeId> },
}

/// One of a run's own chats.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunChat {
    /// By which handoffs name it, also before it has been made.
    pub number: u64,
    pub origin: Option<NodeId>,
    /// `None` until it has been made.
    pub chat: Option<ChatId>,
    /// What it will be a copy of.
    pub source: Option<ChatSource>,
    /// The copy has been asked for, so it may exist although no reply has come.
    pub copy_asked: bool,
}

/// A request for a copy of a chat.
#[derive(Clone, Debug, PartialEq)]
pub struct ChatCopy {
    pub source: ChatSource,
    /// The same for each repetition of the request, and for no other.
    pub key: String,
    pub is_repeated: bool,
}

/// How far a chat that its run no longer needs is on its way into Codex's archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Retirement {
    /// A message is still open in it.
    InUse,
    Archiving,
}
