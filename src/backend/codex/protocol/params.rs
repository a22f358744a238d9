//! The parameters of those of our requests that are put together in several steps.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::base::{ChatId, TurnId};

/// For starting, resuming or forking a thread. Codex decides whatever is left out.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadParams {
    #[serde(flatten)]
    pub existing: Option<ExistingThread>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_turn_id: Option<TurnId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// One of Codex's plain sandboxes. It cannot be combined with `permissions`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<&'static str>,
    /// The ID of a permission profile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permissions: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_provider: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread_source: Option<String>,
    /// Settings by their keys in `config.toml`.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub config: Map<String, Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExistingThread {
    pub thread_id: ChatId,
    /// Keeps the history out of the reply.
    pub exclude_turns: bool,
}

/// What `turn/start`, `turn/steer` and `thread/queue/add` have in common.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MessageParams {
    pub thread_id: ChatId,
    pub client_user_message_id: String,
    pub input: Vec<InputPart>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum InputPart {
    Text { text: String },
    LocalImage { path: String },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnParams {
    #[serde(flatten)]
    pub message: MessageParams,
    pub cwd: String,
    pub permissions: &'static str,
    pub approval_policy: Value,
    pub approvals_reviewer: &'static str,
    pub additional_context: Map<String, Value>,
    pub output_schema: Option<Value>,
    /// Left out, the chat keeps the last ones.
    #[serde(flatten)]
    pub choice: Option<Choice>,
    /// Left out, the chat keeps its mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collaboration_mode: Option<CollaborationMode>,
    /// The kind of reasoning summary, for this turn and later ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<&'static str>,
}

/// What a review takes from its thread, since its own request has no such fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewSettings {
    pub thread_id: ChatId,
    pub cwd: String,
    pub permissions: &'static str,
    pub approval_policy: Value,
    #[serde(flatten)]
    pub choice: Choice,
}

#[derive(Serialize, Deserialize)]
pub struct CollaborationMode {
    pub mode: ModeKind,
    pub settings: ModeSettings,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModeKind {
    #[default]
    Default,
    Plan,
}

/// These outrank a turn's own model and effort. Without instructions of ours, Codex uses its own for the mode.
#[derive(Serialize, Deserialize)]
pub struct ModeSettings {
    pub model: Option<String>,
    pub reasoning_effort: Option<String>,
}

#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Choice {
    pub model: Option<String>,
    pub effort: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SteerParams {
    #[serde(flatten)]
    pub message: MessageParams,
    pub expected_turn_id: TurnId,
}

/// Asks for one page of the list that `filter` describes.
#[derive(Serialize)]
pub struct PageParams<'a> {
    #[serde(flatten)]
    pub filter: &'a Value,
    pub limit: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExecParams {
    pub command: Vec<String>,
    pub cwd: String,
    pub permission_profile: &'static str,
    pub timeout_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env: Option<Value>,
    #[serde(flatten)]
    pub streaming: Option<Streaming>,
}

/// Makes a command's output come as notifications, under an ID by which it can also be ended.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Streaming {
    pub process_id: String,
    pub stream_stdout_stderr: bool,
    pub disable_output_cap: bool,
}
