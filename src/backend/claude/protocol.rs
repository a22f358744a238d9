//! What Claude Code prints and stores, with the fields that we use. An unknown kind of line or block is no error.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

/// The output of `claude auth status`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AuthStatus {
    pub logged_in: bool,
    /// It has a folder for each working folder, with a transcript for each session.
    pub projects_directory: PathBuf,
}

/// A line of its output, or of a transcript.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Line {
    User(Row),
    Assistant(Row),
    System(SystemNote),
    StreamEvent {
        event: StreamEvent,
    },
    RateLimitEvent {
        rate_limit_info: RateLimit,
    },
    Result(TurnResult),
    #[serde(other)]
    Other,
}

/// A message, or one block of it. The flags are only in transcripts.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub uuid: String,
    pub message: RowMessage,
    pub timestamp: Option<chrono::DateTime<chrono::Utc>>,
    /// Only a message that begins a turn has one.
    pub prompt_source: Option<String>,
    /// Why the model could not be asked. The message is then Claude Code's own.
    pub error: Option<String>,
    pub api_error_status: Option<u16>,
    #[serde(default)]
    pub interrupted_by_cancel: bool,
    /// A note of Claude Code's that sends the model back to work, as after a stream that broke off.
    #[serde(default)]
    pub turn_companion: bool,
    /// The UUIDs of earlier rows that Claude Code has withdrawn, and that this one replaces.
    #[serde(default, alias = "supersedesUuids")]
    pub supersedes: Vec<String>,
}

#[derive(Deserialize)]
pub struct RowMessage {
    model: Option<String>,
    pub stop_reason: Option<String>,
    content: Content,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Plain(String),
    Blocks(Vec<Block>),
}

impl RowMessage {
    /// Claude Code also writes messages in the model's place, as for an error.
    pub fn is_from_model(&self) -> bool {
        self.model.as_ref().is_some_and(|model| model != "<synthetic>")
    }

    pub fn blocks(&self) -> &[Block] {
        match &self.content {
            Content::Plain(_) => &[],
            Content::Blocks(blocks) => blocks,
        }
    }

    pub fn texts(&self) -> Vec<&str> {
        if let Content::Plain(text) = &self.content {
            return vec![text];
        }
        let texts = self.blocks().iter().filter_map(|block| match block {
            Block::Text { text } => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    Text {
        text: String,
    },
    Thinking {
        thinking: String,
    },
    ToolUse {
        id: String,
        name: String,
        input: Value,
    },
    ToolResult {
        tool_use_id: String,
        #[serde(default)]
        is_error: bool,
    },
    #[serde(other)]
    Other,
}

/// What `Read`, `Glob` and `Grep` are asked for.
#[derive(Default, Deserialize)]
pub struct ToolInput {
    pub file_path: Option<String>,
    pub pattern: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "subtype", rename_all = "snake_case")]
pub enum SystemNote {
    /// A request has failed, and will be made again.
    ApiRetry {
        error: String,
        error_status: Option<u16>,
    },
    CompactBoundary,
    /// The chosen model has failed or refused, and another takes its place.
    #[serde(alias = "model_refusal_fallback")]
    ModelFallback {
        original_model: String,
        fallback_model: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum StreamEvent {
    MessageStart {
        message: StartedMessage,
    },
    ContentBlockStart {
        content_block: Block,
    },
    ContentBlockDelta {
        delta: Delta,
    },
    MessageDelta {
        delta: Ending,
        usage: Usage,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct StartedMessage {
    pub usage: Usage,
}

#[derive(Deserialize)]
pub struct Delta {
    #[serde(alias = "thinking")]
    pub text: Option<String>,
}

#[derive(Deserialize)]
pub struct Ending {
    pub stop_reason: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Usage {
    /// Without those that were written to the cache or read from it.
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
}

impl Usage {
    pub fn uncached(&self) -> u64 {
        [self.input_tokens, self.cache_creation_input_tokens, self.output_tokens].into_iter().flatten().sum()
    }

    pub fn cached(&self) -> u64 {
        self.cache_read_input_tokens.unwrap_or(0)
    }
}

/// Only a subscription reports one.
#[derive(Deserialize)]
pub struct RateLimit {
    pub status: String,
}

/// The end of a turn. Its `subtype` says "success" also after an error, so it is left out.
#[derive(Deserialize)]
pub struct TurnResult {
    pub is_error: bool,
    /// The answer, or the error.
    pub result: Option<String>,
    #[serde(default)]
    pub errors: Vec<String>,
    pub api_error_status: Option<u16>,
    pub terminal_reason: Option<String>,
    #[serde(default)]
    pub usage: Usage,
}
