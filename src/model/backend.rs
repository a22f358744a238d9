//! The programs that can run an agent's turns, and what each of them can do. Other code asks for a capability, and
//! never which backend it has.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::base::ChatId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BackendId {
    #[default]
    Codex,
    /// Claude Code, for an agent that only reads.
    Claude,
    #[schemars(skip)]
    Simulated,
}

pub struct Capabilities {
    /// The product's own name, which is the same in every language.
    pub name: &'static str,
    /// It asks a model and costs something. A backend that does not also stands in for every other in its project,
    /// and leaves no files behind.
    pub does_real_work: bool,
    /// Its agents run commands and can write files.
    pub runs_commands: bool,
    /// It is a process that we keep running, with a connection that the window shows and a sandbox that may have gaps.
    pub has_link: bool,
    /// It reports the quota that the window shows and that a run's reserve protects.
    pub has_quota: bool,
    pub has_providers: bool,
    /// Chats that the user has made elsewhere can become an agent's.
    pub adopts_chats: bool,
    /// A message can join a running turn.
    pub takes_steering: bool,
    pub compacts_on_request: bool,
    pub has_plan_mode: bool,
    pub has_reviewer: bool,
    pub has_skills: bool,
    pub has_tool_servers: bool,
    /// For a backend that has no catalogue to ask.
    pub fixed_models: &'static [&'static str],
    pub fixed_efforts: &'static [&'static str],
}

const CODEX: Capabilities = Capabilities {
    name: "Codex",
    does_real_work: true,
    runs_commands: true,
    has_link: true,
    has_quota: true,
    has_providers: true,
    adopts_chats: true,
    takes_steering: true,
    compacts_on_request: true,
    has_plan_mode: true,
    has_reviewer: true,
    has_skills: true,
    has_tool_servers: true,
    fixed_models: &[],
    fixed_efforts: &[],
};

const CLAUDE: Capabilities = Capabilities {
    name: "Claude Code",
    does_real_work: true,
    runs_commands: false,
    has_link: false,
    has_quota: false,
    has_providers: false,
    adopts_chats: false,
    takes_steering: false,
    compacts_on_request: false,
    has_plan_mode: false,
    has_reviewer: false,
    has_skills: false,
    has_tool_servers: false,
    fixed_models: &["fable", "opus", "sonnet", "haiku"],
    fixed_efforts: &["low", "medium", "high", "xhigh", "max"],
};

const SIMULATED: Capabilities = Capabilities {
    does_real_work: false,
    has_link: false,
    has_quota: false,
    has_providers: false,
    has_plan_mode: false,
    has_reviewer: false,
    has_skills: false,
    has_tool_servers: false,
    ..CODEX
};

impl BackendId {
    pub fn capabilities(self) -> &'static Capabilities {
        match self {
            BackendId::Codex => &CODEX,
            BackendId::Claude => &CLAUDE,
            BackendId::Simulated => &SIMULATED,
        }
    }

    /// Only a project can be simulated, so that no workflow file can make a run that merely pretends to work.
    pub fn named_by_agent<'de, D: Deserializer<'de>>(field: D) -> Result<Self, D::Error> {
        match String::deserialize(field)?.as_str() {
            "codex" => Ok(BackendId::Codex),
            "claude" => Ok(BackendId::Claude),
            other => Err(serde::de::Error::unknown_variant(other, &["codex", "claude"])),
        }
    }
}

/// Where an agent's turns go. A chat stays with the backend and the provider that it was made for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Destination {
    pub backend: BackendId,
    /// One of Codex's providers. `None` is its default one.
    pub provider: Option<String>,
}

/// The provider that Codex has built in, and to which its account's quota belongs.
pub const OPENAI: &str = "openai";

impl Destination {
    /// Whether its turns count against the quota that the window shows.
    pub fn uses_quota(&self) -> bool {
        self.backend.capabilities().has_quota && self.provider.as_ref().is_none_or(|provider| provider == OPENAI)
    }
}

/// A chat that a run is going to use.
#[derive(Clone, Debug, Default)]
pub struct NeededChat {
    pub destination: Destination,
    /// `None` for one that has yet to be made.
    pub chat: Option<ChatId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Provider {
    pub id: String,
    pub name: String,
}
