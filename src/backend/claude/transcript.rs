//! Reads a session's transcript, which is the only evidence of what Claude Code has received.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::items::{TurnItems, turn_error};
use super::protocol::{Line, Row, SystemNote};
use super::record::Record;
use crate::base::{Time, TurnId};
use crate::model::chat::{Body, Outcome, Turn};

pub struct StoredTurn {
    pub turn: Turn,
    /// The texts of its message: the quoted material, and last the message itself.
    pub texts: Vec<String>,
    /// The UUID of the row at which a fork of this turn ends.
    pub last_row: String,
}

/// The transcript stays in the folder for the session's first working folder, whose name is Claude Code's business.
pub fn find(projects: &Path, session: &str) -> io::Result<Option<PathBuf>> {
    let folders = match fs::read_dir(projects) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        folders => folders?,
    };
    let mut candidates = folders.flatten().map(|folder| folder.path().join(format!("{session}.jsonl")));
    Ok(candidates.find(|file| file.is_file()))
}

/// The turns that begin after the first `offset` bytes, oldest first.
pub fn read(path: &Path, offset: u64, record: &Record) -> io::Result<Vec<StoredTurn>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut turns: Vec<Reading> = Vec::new();
    for line in BufReader::new(file).split(b'\n') {
        // A kill can leave half a line.
        let Ok(line) = serde_json::from_slice::<Line>(&line?) else { continue };
        match (line, turns.last_mut()) {
            (Line::User(row), _) if row.prompt_source.is_some() || record.messages.contains_key(&row.uuid) => {
                turns.push(Reading::new(&row, record));
            }
            (Line::User(row) | Line::Assistant(row), Some(turn)) => turn.add(row),
            (Line::System(SystemNote::CompactBoundary), Some(turn)) => drop(turn.items.push(Body::Compaction)),
            _ => {}
        }
    }
    Ok(turns.into_iter().map(Reading::finish).collect())
}

struct Reading {
    id: TurnId,
    items: TurnItems,
    texts: Vec<String>,
    last_row: String,
    started: Option<Time>,
    updated: Option<Time>,
    outcome: Option<Outcome>,
}

impl Reading {
    fn new(row: &Row, record: &Record) -> Self {
        let id = TurnId::from(row.uuid.as_str());
        let texts: Vec<String> = row.message.texts().into_iter().map(str::to_owned).collect();
        let text = texts.last().cloned().unwrap_or_default();
        let mut items = TurnItems::new(id.clone());
        items.push(match record.messages.get(&row.uuid) {
            Some(sent) => sent.body(text),
            None => Body::User { text, message: None, attachments: Vec::new() },
        });
        Self { id, items, texts, last_row: row.uuid.clone(), started: time(row), updated: None, outcome: None }
    }

    fn add(&mut self, row: Row) {
        self.items.add(&row);
        let is_models = row.message.is_from_model();
        if row.error.is_some() {
            let error = turn_error(row.error.as_deref(), row.api_error_status, &row.message.texts().join("\n"));
            self.outcome = Some(Outcome::Failed(error));
        } else if row.interrupted_by_cancel {
            self.outcome = Some(Outcome::Interrupted);
        } else if self.items.has_accepted_answer()
            || (is_models && row.message.stop_reason.as_deref() == Some("end_turn"))
        {
            // The blocks of a message are rows of their own, so a kill can leave the thinking without its answer.
            self.outcome = Some(self.items.answer()).filter(|answer| !answer.is_empty()).map(Outcome::Answer);
        } else if is_models || (row.turn_companion && matches!(self.outcome, Some(Outcome::Answer(_)))) {
            // A reply that broke off is stored as if it had ended the turn. Only the note after it shows otherwise.
            self.outcome = None;
        }
        self.updated = time(&row);
        self.last_row = row.uuid;
    }

    fn finish(self) -> StoredTurn {
        let ended = self.outcome.as_ref().and(self.updated);
        let turn = Turn { id: self.id, started: self.started, ended, outcome: self.outcome, items: self.items.items };
        StoredTurn { turn, texts: self.texts, last_row: self.last_row }
    }
}

fn time(row: &Row) -> Option<Time> {
    row.timestamp.map(|time| time.timestamp_millis())
}
