//! The items of a turn.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{ErrorMessage, if_readable, non_empty, null_as_empty};

#[derive(Deserialize)]
pub struct ThreadItem {
    #[serde(default)]
    pub id: String,
    #[serde(default, deserialize_with = "if_readable")]
    pub status: Option<ItemStatus>,
    #[serde(flatten)]
    pub content: ItemContent,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ItemStatus {
    #[serde(alias = "in_progress")]
    InProgress,
    Completed,
    Failed,
    Interrupted,
    Declined,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[allow(clippy::large_enum_variant, reason = "each value is handled at once, and never stored")]
pub enum ItemContent {
    UserMessage {
        /// The ID that its sender gave it.
        #[serde(default, deserialize_with = "non_empty")]
        client_id: Option<String>,
        content: Vec<UserInput>,
    },
    AgentMessage {
        text: String,
        phase: Option<Phase>,
        /// With one, it is a remark or a question in the middle of the turn.
        delivery: Option<IgnoredAny>,
        #[serde(default, deserialize_with = "null_as_empty")]
        questions: Vec<SideQuestion>,
    },
    Reasoning {
        summary: Vec<String>,
    },
    Plan {
        text: String,
    },
    /// What the reviewer was asked.
    EnteredReviewMode {
        review: String,
    },
    /// What it has found. An agent message with the same text follows.
    ExitedReviewMode {
        review: String,
    },
    CommandExecution {
        command: String,
        aggregated_output: Option<String>,
        exit_code: Option<i32>,
    },
    FileChange {
        changes: Vec<Patch>,
    },
    /// A Stop hook has sent the model back to work after its answer.
    HookPrompt {
        fragments: Vec<TextPart>,
    },
    ContextCompaction,
    #[serde(untagged)]
    Other(OtherItem),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum UserInput {
    Text {
        text: String,
    },
    LocalImage {
        path: PathBuf,
    },
    #[serde(untagged)]
    Other {
        path: Option<PathBuf>,
    },
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Commentary,
    PartialAnswer,
    FinalAnswer,
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
pub struct SideQuestion {
    pub title: String,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub options: Vec<String>,
}

#[derive(Deserialize)]
pub struct Patch {
    pub path: PathBuf,
    pub kind: PatchKind,
    /// For a file that is added or deleted, its content.
    pub diff: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum PatchKind {
    Add,
    Delete,
    #[serde(other)]
    Update,
}

#[derive(Deserialize)]
pub struct TextPart {
    pub text: String,
}

/// A call to any other tool, or an item that this version does not know. Each kind has a few of these fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OtherItem {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(deserialize_with = "if_readable")]
    pub server: Option<String>,
    #[serde(deserialize_with = "if_readable")]
    pub tool: Option<String>,
    #[serde(deserialize_with = "if_readable")]
    pub name: Option<String>,
    #[serde(deserialize_with = "if_readable")]
    query: Option<String>,
    #[serde(deserialize_with = "if_readable")]
    path: Option<String>,
    #[serde(deserialize_with = "if_readable")]
    prompt: Option<String>,
    #[serde(deserialize_with = "if_readable")]
    revised_prompt: Option<String>,
    arguments: Option<Value>,
    /// Codex refused the call or could not make it. An error that the tool itself returns is not here.
    #[serde(deserialize_with = "if_readable")]
    pub error: Option<ErrorMessage>,
}

impl OtherItem {
    /// What the call was about.
    pub fn detail(&self) -> Option<String> {
        let details = [&self.query, &self.path, &self.prompt, &self.revised_prompt];
        let detail = details.into_iter().flatten().find(|detail| !detail.is_empty());
        detail.cloned().or_else(|| self.arguments.as_ref().map(Value::to_string))
    }
}
