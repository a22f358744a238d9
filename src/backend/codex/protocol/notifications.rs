//! What Codex reports without being asked.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Failure, RateLimits, TextPart, ThreadItem, ThreadTurn, if_readable, non_empty};
use crate::backend::codex::check_output::Stream;
use crate::base::{ChatId, TurnId};

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
#[allow(clippy::large_enum_variant, reason = "each value is handled at once, and never stored")]
pub enum Notification {
    #[serde(rename = "account/rateLimits/updated")]
    RateLimitsUpdated(RateLimits),
    #[serde(rename = "account/login/completed")]
    LoginCompleted(Completion),
    #[serde(rename = "account/updated")]
    AccountUpdated {},
    #[serde(rename = "windowsSandbox/setupCompleted")]
    SandboxSetUp(Completion),
    #[serde(rename = "command/exec/outputDelta")]
    CheckOutput(OutputDelta),
    #[serde(rename = "serverRequest/resolved")]
    RequestResolved { request_id: Value },
    #[serde(rename = "thread/name/updated")]
    ThreadRenamed { thread_name: Option<String> },
    #[serde(rename = "thread/closed")]
    ThreadClosed {},
    #[serde(rename = "thread/tokenUsage/updated")]
    TokensUsed { turn_id: Option<TurnId>, token_usage: TokenUsage },
    #[serde(untagged)]
    Turn(TurnNews),
    #[serde(untagged)]
    Warning(Warning),
}

impl Notification {
    /// With the chat that it is about, if it names one. `None` for a notification that we have no use for.
    pub fn read(method: String, params: Value) -> Option<(Option<ChatId>, Self)> {
        let chat = About::deserialize(&params).ok()?.thread_id;
        Some((chat, serde_json::from_value(with_method(method, params)).ok()?))
    }
}

/// The shape from which serde reads an enum that has a variant for each method.
pub(super) fn with_method(method: String, params: Value) -> Value {
    Value::Object(Map::from_iter([("method".to_owned(), method.into()), ("params".to_owned(), params)]))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct About {
    #[serde(default, deserialize_with = "if_readable")]
    thread_id: Option<ChatId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OutputDelta {
    pub process_id: String,
    pub stream: Stream,
    pub delta_base64: String,
}

#[derive(Deserialize)]
pub struct Completion {
    success: bool,
    error: Option<String>,
}

impl Completion {
    pub fn result(self) -> Result<(), String> {
        if self.success { Ok(()) } else { Err(self.error.unwrap_or_default()) }
    }
}

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub enum TurnNews {
    #[serde(rename = "turn/started")]
    Started { turn: ThreadTurn },
    #[serde(rename = "turn/completed")]
    Completed { turn: ThreadTurn },
    #[serde(rename = "item/started")]
    ItemStarted { turn_id: TurnId, item: ThreadItem },
    #[serde(rename = "item/completed")]
    ItemCompleted { turn_id: TurnId, item: ThreadItem },
    #[serde(
        rename = "item/agentMessage/delta",
        alias = "item/plan/delta",
        alias = "item/reasoning/summaryTextDelta",
        alias = "item/commandExecution/outputDelta"
    )]
    Delta { turn_id: TurnId, item_id: String, delta: String },
    #[serde(rename = "item/reasoning/summaryPartAdded")]
    SummaryPartAdded { turn_id: TurnId, item_id: String, summary_index: u64 },
    #[serde(rename = "turn/plan/updated")]
    PlanUpdated {
        turn_id: TurnId,
        #[serde(default, deserialize_with = "non_empty")]
        explanation: Option<String>,
        plan: Vec<PlanStep>,
    },
    #[serde(rename = "error")]
    RequestFailed { turn_id: TurnId, error: Failure, will_retry: bool },
}

#[derive(Deserialize)]
pub struct PlanStep {
    pub step: String,
    pub status: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TokenUsage {
    /// The chat's sum.
    pub total: TokenCount,
    /// The newest model request.
    pub last: TokenCount,
    pub model_context_window: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TokenCount {
    pub total_tokens: u64,
    /// With the cached ones.
    input_tokens: u64,
    pub cached_input_tokens: u64,
    output_tokens: u64,
}

impl TokenCount {
    /// The figure that Codex itself shows as used.
    pub fn uncached(&self) -> u64 {
        self.input_tokens.saturating_sub(self.cached_input_tokens) + self.output_tokens
    }
}

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub enum Warning {
    #[serde(rename = "configWarning", alias = "deprecationNotice")]
    Setting { summary: String, details: Option<String> },
    #[serde(rename = "warning", alias = "guardianWarning")]
    General { message: String },
    #[serde(rename = "model/rerouted")]
    Rerouted { from_model: String, to_model: String },
    /// It has an error only if the server has failed.
    #[serde(rename = "mcpServer/startupStatus/updated")]
    ToolServer { name: String, error: Option<String> },
    #[serde(rename = "hook/completed")]
    Hook { run: HookRun },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HookRun {
    pub event_name: String,
    pub status: String,
    pub entries: Vec<TextPart>,
}
