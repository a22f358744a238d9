//! Skills and tool servers.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{if_readable, non_empty};

/// The skills that a chat in one folder has.
#[derive(Deserialize)]
pub struct FolderSkills {
    pub skills: Vec<ListedSkill>,
}

#[derive(Deserialize)]
pub struct ListedSkill {
    pub name: String,
    pub description: String,
    pub enabled: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedToolServer {
    pub name: String,
    /// Known only in a chat that is loaded.
    #[serde(default, deserialize_with = "if_readable")]
    pub runtime_status: Option<Connection>,
    /// What the server has said of itself, if it has started.
    pub server_info: Option<IgnoredAny>,
    pub tools: BTreeMap<String, IgnoredAny>,
    #[serde(default, deserialize_with = "non_empty")]
    pub tools_error: Option<String>,
    pub auth_status: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Connection {
    NotStarted,
    Starting,
    Connected,
    AuthenticationRequired,
    Failed,
    Cancelled,
    Disabled,
}
