//! Chats, turns and their items, as the rest of the program sees them whatever backend they come from.

mod link;
mod offers;
mod quota;
mod report;
mod request;
mod sandbox;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::link::{CodexInfo, Link, Trouble};
pub use self::offers::{ModelInfo, Skill, ToolServer, ToolServerState};
pub use self::quota::{Credits, OtherLimits, Quota, QuotaWindow};
pub use self::report::{CommandResult, CommandRun, Found, TurnReport};
pub use self::request::{Asks, Question, Request, Response};
pub use self::sandbox::Sandbox;
use crate::base::text::excerpt;
use crate::base::{ChatId, Time, TurnId};

/// The chat that an ID or a deeplink such as `codex://threads/ID` names.
pub fn parse_chat(text: &str) -> Option<ChatId> {
    let text = text.trim().trim_matches(['"', '<', '>']).to_ascii_lowercase();
    let id = text.strip_prefix("codex://threads/").unwrap_or(&text).split(['?', '#', '/']).next()?;
    let shaped = id.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    (shaped && id.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())).then(|| id.into())
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChatInfo {
    pub id: ChatId,
    /// Its name, or else the start of its first message.
    pub title: String,
    pub folder: PathBuf,
    pub updated: Time,
}

/// A chat that holds the words of a search.
#[derive(Clone, Debug, PartialEq)]
pub struct ChatHit {
    pub chat: ChatInfo,
    /// The words with some text around them.
    pub snippet: String,
}

impl ChatHit {
    /// Looks for the words, in any letter case, in the messages and answers of these turns.
    pub fn among<'a>(turns: impl Iterator<Item = &'a Turn>, chat: &ChatInfo, words: &str) -> Option<Self> {
        let words = words.to_lowercase();
        let texts = turns.flat_map(|turn| &turn.items).filter_map(|item| match &item.body {
            Body::User { text, .. } | Body::Answer { text } => Some(text),
            _ => None,
        });
        let line = texts.flat_map(|text| text.lines()).find(|line| line.to_lowercase().contains(&words))?;
        Some(Self { chat: chat.clone(), snippet: excerpt(line, 300) })
    }
}

/// What a message asks of its turn. A mode holds for that one turn, and never for the chat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Work,
    /// The agent only reads, may ask questions, and proposes a plan.
    Plan,
    /// The backend's own reviewer answers. It only reads, and does not know the chat's history.
    Review,
}

/// Turns of a chat, newest first.
#[derive(Clone, Debug, Default)]
pub struct Page {
    pub turns: Vec<Turn>,
    /// Leads to the older turns.
    pub next: Option<String>,
}

impl Page {
    /// Up to `count` of a chat's turns, which are given oldest first.
    pub fn of(all: &[Turn], cursor: Option<String>, count: u32) -> Self {
        let end = cursor.and_then(|cursor| cursor.parse().ok()).unwrap_or(usize::MAX).min(all.len());
        let start = end.saturating_sub(count.max(1) as usize);
        Self { turns: all[start..end].iter().rev().cloned().collect(), next: (start > 0).then(|| start.to_string()) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    pub id: TurnId,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    /// `None` while it has not ended: it runs, here or in another client, or its process was killed.
    pub outcome: Option<Outcome>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Body {
    /// `message` is the ID that its sender gave it.
    User {
        text: String,
        message: Option<String>,
        attachments: Vec<Attachment>,
    },
    Answer {
        text: String,
    },
    /// A progress note.
    Commentary {
        text: String,
    },
    /// A message or question in the middle of a turn. It blocks nothing; the reply is an ordinary message.
    Aside {
        text: String,
        questions: Vec<Question>,
    },
    Reasoning {
        text: String,
    },
    /// The checklist that an agent keeps while it works.
    Plan {
        text: String,
    },
    /// What a turn in [`Mode::Plan`] proposes to do.
    Proposal {
        text: String,
    },
    Command {
        command: String,
        output: String,
        exit_code: Option<i32>,
        progress: Progress,
    },
    Files {
        changes: Vec<FileChange>,
        progress: Progress,
    },
    /// Any other tool, such as a web search, and any item that this version does not know.
    Tool {
        name: String,
        detail: String,
        progress: Progress,
    },
    Compaction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Progress {
    Running,
    Done,
    Failed,
    Declined,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attachment {
    Image(PathBuf),
    File(PathBuf),
}

impl Attachment {
    pub fn path(&self) -> &Path {
        let (Attachment::Image(path) | Attachment::File(path)) = self;
        path
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    pub path: PathBuf,
    /// A unified diff.
    pub diff: String,
}

/// How a turn ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The answer with all its parts, which is empty if there was none.
    Answer(String),
    Failed(TurnError),
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnError {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    UsageLimit,
    /// The account has no credit, or has reached a cap on its spending. Waiting does not help.
    NoCredit,
    /// A server error, a plain 429, a dropped stream or a lost network.
    Passing,
    Login,
    /// Worth one more try at once: Codex's `other`, or a full context window.
    Other,
    /// No use trying again.
    Final,
}
