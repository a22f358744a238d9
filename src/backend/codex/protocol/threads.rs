//! Threads, which are our chats, and their turns. Times are in seconds since 1970.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::{CollaborationMode, ThreadItem, if_readable, non_empty};
use crate::base::{ChatId, TurnId};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    pub id: ChatId,
    #[serde(default, deserialize_with = "non_empty")]
    pub name: Option<String>,
    /// Its first message.
    pub preview: String,
    pub cwd: PathBuf,
    pub updated_at: i64,
    /// The file that holds its history.
    pub path: Option<PathBuf>,
    pub model_provider: String,
    pub model: Option<String>,
    #[serde(default, deserialize_with = "non_empty")]
    pub reasoning_effort: Option<String>,
    /// The name of the client that made it.
    pub originator: Option<String>,
    /// A mark that this client gave it.
    pub thread_source: Option<String>,
}

#[derive(Deserialize)]
pub struct ThreadReply {
    pub thread: Thread,
}

/// The reply to starting, resuming or forking a thread.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LoadedThread {
    pub thread: Thread,
    pub model_provider: String,
    #[serde(default, deserialize_with = "non_empty")]
    pub model: Option<String>,
    #[serde(default, deserialize_with = "non_empty")]
    pub reasoning_effort: Option<String>,
    /// Only a resumed thread has one. A new one or a copy is in the default mode.
    #[serde(default, deserialize_with = "if_readable")]
    pub collaboration_mode: Option<CollaborationMode>,
}

#[derive(Deserialize)]
pub struct SearchResult {
    pub thread: Thread,
    pub snippet: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct QueuedMessage {
    pub client_user_message_id: String,
}

#[derive(Deserialize)]
pub struct Project {
    pub name: String,
    pub roots: Vec<ProjectRoot>,
}

#[derive(Deserialize)]
pub struct ProjectRoot {
    pub path: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadTurn {
    pub id: TurnId,
    pub status: TurnStatus,
    #[serde(default)]
    pub items: Vec<ThreadItem>,
    #[serde(default, deserialize_with = "if_readable")]
    pub error: Option<Failure>,
    pub started_at: Option<i64>,
    pub completed_at: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TurnStatus {
    InProgress,
    Completed,
    Interrupted,
    #[serde(other)]
    Failed,
}

/// Why a turn or one of its requests failed.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub message: String,
    #[serde(default, deserialize_with = "if_readable")]
    codex_error_info: Option<FailureCode>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum FailureCode {
    Plain(String),
    /// Its one key is the code.
    Detailed(BTreeMap<String, FailureDetails>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FailureDetails {
    http_status_code: Option<u16>,
}

impl Failure {
    pub fn code(&self) -> Option<&str> {
        match self.codex_error_info.as_ref()? {
            FailureCode::Plain(code) => Some(code),
            FailureCode::Detailed(details) => details.keys().next().map(String::as_str),
        }
    }

    pub fn http_status(&self) -> Option<u16> {
        match self.codex_error_info.as_ref()? {
            FailureCode::Plain(_) => None,
            FailureCode::Detailed(details) => details.values().next()?.http_status_code,
        }
    }
}

/// A provider's reply, which Codex passes on whole as the message of some failures.
#[derive(Deserialize)]
pub struct ProviderReply {
    #[serde(default, deserialize_with = "if_readable")]
    pub error: Option<ErrorMessage>,
    #[serde(default, deserialize_with = "if_readable")]
    pub detail: Option<String>,
}

#[derive(Deserialize)]
pub struct ErrorMessage {
    pub message: String,
}
