//! An agent, as a workflow describes it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{is_default, is_yes, yes};
use crate::base::{AgentId, ChatId, NodeId};
use crate::model::backend::{BackendId, Destination};

/// A chat with a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub name: String,
    /// Given by the project or the run. Empty in a file.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(skip)]
    pub id: AgentId,
    /// The instructions in force. In a project: the accepted text of the active prompt file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prompt: String,
    /// In a file: the path of a `.md` or `.txt` file below its folder, whose text is the prompt. In a project: the
    /// name of the active prompt file, without `.md`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prompt_file: Option<String>,
    /// Without it, the role is "you are" and the name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Option<String>,
    /// The program that runs its turns.
    #[serde(default, deserialize_with = "BackendId::named_by_agent", skip_serializing_if = "is_default")]
    pub backend: BackendId,
    /// One of the providers in the user's Codex configuration, or `ollama` or `lmstudio`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provider: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub effort: Option<String>,
    /// The statuses that it may give, besides those that its wires use.
    #[serde(default, skip_serializing_if = "is_default")]
    pub statuses: Vec<String>,
    /// A manager leads, and cannot write files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub manager: bool,
    /// It reads and judges, and cannot change the files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub read_only: bool,
    /// Whether a manager may propose a team.
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub plans: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub monitor: Option<Monitor>,
    /// If false, each result waits for the user before it travels on.
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub forward: bool,
    /// A chat's ID or deeplink. Without it, a chat is made for the first message.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chat: Option<ChatId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub if_held: IfHeld,
    /// When it gets a new chat in a run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub new_chat: NewChat,
    /// With actions, the agent answers by output schema, and its action takes the place of a status.
    #[serde(default, skip_serializing_if = "is_default")]
    pub actions: Vec<Action>,
    /// Left out of the rail.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(skip)]
    pub hidden: bool,
}

impl Agent {
    pub fn destination(&self) -> Destination {
        Destination { backend: self.backend, provider: self.provider.clone() }
    }

    /// Its model and effort mean nothing there, so they go. The project takes away its chat.
    pub fn move_to(&mut self, destination: Destination) {
        if self.destination() != destination {
            self.backend = destination.backend;
            self.provider = destination.provider;
            self.model = None;
            self.effort = None;
            if !self.backend.capabilities().runs_commands && !self.manager {
                self.read_only = true;
                self.if_held = IfHeld::Ask;
            }
        }
    }

    pub fn only_reads(&self) -> bool {
        self.manager || self.read_only
    }

    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            id: AgentId::default(),
            prompt: String::new(),
            prompt_file: None,
            role: None,
            backend: BackendId::default(),
            provider: None,
            model: None,
            effort: None,
            statuses: Vec::new(),
            manager: false,
            read_only: false,
            plans: true,
            monitor: None,
            forward: true,
            chat: None,
            if_held: IfHeld::Ask,
            new_chat: NewChat::Never,
            actions: Vec::new(),
            hidden: false,
        }
    }
}

/// A manager's regular look at its team.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Monitor {
    pub minutes: u32,
    /// The agents' names. Without any: the whole team.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agents: Vec<String>,
}

/// What to do when the agent's chat is open in another Codex client.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum IfHeld {
    #[default]
    Ask,
    Queue,
    Fork,
}

/// When an agent gets a new chat, so that it does not carry its earlier work along.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NewChat {
    /// It works in its own chat.
    #[default]
    Never,
    /// For each run, and for each firing of a Schedule.
    Run,
    /// For each handoff.
    Turn,
}

/// One legal structured answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub action: String,
    pub target: String,
    /// The status by which this answer is routed.
    pub status: String,
    /// A file that must exist and not be blank, in the run's folder if it has one, else in the agents' folder.
    /// `{attempt}` and `{next_attempt}` stand for three digits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<String>,
    /// Whether this answer ends an attempt, so that `{attempt}` grows by one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ends_attempt: bool,
    /// A Counter that this answer sets back to zero.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resets: Option<NodeId>,
}
