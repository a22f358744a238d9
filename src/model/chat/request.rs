//! What a turn asks of the user, and the user's response.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::FileChange;
use crate::base::text::excerpt;
use crate::base::{ChatId, TurnId};

/// Something that Codex asks of the user, and waits for.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// Unique in this process, also across restarts of Codex.
    pub id: u64,
    pub chat: ChatId,
    pub turn: Option<TurnId>,
    pub reason: Option<String>,
    pub asks: Asks,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Asks {
    Command {
        command: String,
        folder: Option<PathBuf>,
    },
    Files {
        changes: Vec<FileChange>,
    },
    Permissions {
        read: Vec<PathBuf>,
        write: Vec<PathBuf>,
        network: bool,
    },
    /// The model's questions, or the fields of a tool's form.
    Questions(Vec<Question>),
    /// A tool wants the user to visit a page.
    Visit {
        url: String,
    },
}

fn joined<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> String {
    paths.map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ")
}

impl Asks {
    /// What it is about, for the log.
    pub fn subject(&self) -> String {
        let subject = match self {
            Asks::Command { command, .. } => command.clone(),
            Asks::Files { changes } => joined(changes.iter().map(|change| &change.path)),
            Asks::Permissions { read, write, .. } => joined(write.iter().chain(read)),
            Asks::Questions(questions) => questions.first().map(|question| question.text.clone()).unwrap_or_default(),
            Asks::Visit { url } => url.split('?').next().unwrap_or_default().to_owned(),
        };
        excerpt(&subject, 160)
    }

    /// Whether allowing this for a chat allows `other` too.
    pub fn covers(&self, other: &Asks) -> bool {
        match (self, other) {
            (Asks::Files { changes: allowed }, Asks::Files { changes }) => {
                let is_allowed = |change: &FileChange| allowed.iter().any(|known| known.path == change.path);
                !changes.is_empty() && changes.iter().all(is_allowed)
            }
            _ => self == other,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub id: String,
    pub text: String,
    pub options: Vec<String>,
    /// What some of the options mean.
    #[serde(default)]
    pub notes: BTreeMap<String, String>,
    pub secret: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Response {
    Accept,
    AcceptForChat,
    Decline,
    /// Declines, and ends the turn.
    Cancel,
    /// Each question's ID and its answer.
    Answers(Vec<(String, String)>),
}
