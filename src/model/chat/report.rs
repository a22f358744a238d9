//! What a backend reports of a turn, of a Check, and of a message that may not have arrived.

use serde::{Deserialize, Serialize};

use super::{Body, FileChange, Outcome, Progress, Turn};
use crate::base::TurnId;

/// How much of each file's diff a report keeps.
const DIFF_BYTES: usize = 64_000;

/// A turn that has ended, with what it was seen to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnReport {
    pub turn: TurnId,
    pub outcome: Outcome,
    /// Input and output of this turn, without the input that came from the provider's cache.
    pub tokens: u64,
    /// The input that came from the cache.
    #[serde(default)]
    pub cached: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<CommandRun>,
    /// Each diff is cut at [`DIFF_BYTES`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<FileChange>,
    /// It was watched from start to end and used no tool, so it cannot have changed a file.
    #[serde(skip)]
    pub only_talked: bool,
    /// The last progress note of a turn that gave no answer.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub last_note: String,
}

impl TurnReport {
    pub fn bare(turn: TurnId, outcome: Outcome) -> Self {
        Self {
            turn,
            outcome,
            tokens: 0,
            cached: 0,
            commands: Vec::new(),
            changes: Vec::new(),
            only_talked: false,
            last_note: String::new(),
        }
    }

    /// The report of a stored turn, if that has ended. Its tokens are not stored.
    pub fn of(turn: &Turn) -> Option<Self> {
        let mut report = Self::bare(turn.id.clone(), Outcome::Interrupted);
        turn.items.iter().for_each(|item| report.add(&item.body));
        report.end(turn.outcome.clone()?);
        Some(report)
    }

    /// Takes note of an item in its last form.
    pub fn add(&mut self, body: &Body) {
        self.only_talked &= !matches!(body, Body::Command { .. } | Body::Files { .. } | Body::Tool { .. });
        match body {
            Body::Commentary { text } | Body::Aside { text, .. } => self.last_note.clone_from(text),
            Body::Command { command, exit_code, progress, .. } if *progress != Progress::Declined => {
                self.commands.push(CommandRun { command: command.clone(), exit_code: *exit_code });
            }
            Body::Files { changes, progress: Progress::Done } => {
                self.changes.extend(changes.iter().map(|FileChange { path, diff }| FileChange {
                    path: path.clone(),
                    diff: diff[..diff.floor_char_boundary(DIFF_BYTES)].into(),
                }));
            }
            _ => {}
        }
    }

    pub fn end(&mut self, outcome: Outcome) {
        // A turn that was cut short may have begun something that it never reported.
        self.only_talked &= matches!(outcome, Outcome::Answer(_));
        if matches!(&outcome, Outcome::Answer(answer) if !answer.trim().is_empty()) {
            self.last_note.clear();
        }
        self.outcome = outcome;
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandRun {
    pub command: String,
    pub exit_code: Option<i32>,
}

/// What a Check's command did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandResult {
    /// `None` if it ran out of time.
    pub exit_code: Option<i32>,
    /// Both streams: their start and their end if they are long.
    pub output: String,
}

/// What became of a message that may or may not have reached its chat.
#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    /// It is not there and cannot arrive any more, and what its attempt left behind has been taken out.
    Absent,
    /// Too early to say: it is in Codex's queue, the chat is busy with something else, or another client holds the
    /// chat and has not ended its turn.
    NotYet,
    /// Its turn runs in our Codex, so its events will come.
    Running(TurnId),
    /// Its turn's process was killed. `answer` is there if the model had given its final answer by then.
    Cut {
        turn: TurnId,
        answer: Option<String>,
    },
    Ended(TurnReport),
}
