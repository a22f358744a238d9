//! Our own folder for each chat. Claude Code has no lock on its sessions, so we use only those that have such a folder.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};
use uuid::Uuid;

use super::transcript::{self, StoredTurn};
use crate::backend::{Error, Trouble};
use crate::base::{ChatId, TurnId};
use crate::files::replacing;
use crate::model::chat::{Attachment, Body, ChatInfo};
use crate::msg;

/// A chat's ID is this and its session's UUID.
pub const CHAT_PREFIX: &str = "claude-";

/// A process that has just died may hold a chat for this long.
const LINGER: Duration = Duration::from_secs(2);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub info: ChatInfo,
    pub archived: bool,
    /// The messages that may be in the transcript, by the UUIDs that they have there.
    pub messages: BTreeMap<String, Sent>,
    /// One of them has been seen there, so a transcript without any has been lost.
    pub has_begun: bool,
    /// For a fork. Claude Code makes the copy with the first turn.
    pub source: Option<Source>,
    pub tokens: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sent {
    pub id: String,
    pub attachments: Vec<Attachment>,
    /// It was sent to the chat that this one is a fork of.
    pub is_inherited: bool,
}

impl Sent {
    pub fn body(&self, text: String) -> Body {
        Body::User { text, message: Some(self.id.clone()), attachments: self.attachments.clone() }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    pub session: String,
    pub last_turn: TurnId,
    pub last_row: String,
}

/// A chat's turns, oldest first.
pub struct Conversation {
    pub turns: Vec<StoredTurn>,
    /// The chat's own transcript, unless no message has reached it yet.
    pub transcript: Option<PathBuf>,
}

#[derive(Clone)]
pub struct ChatFolder {
    pub chat: ChatId,
    pub session: String,
    pub path: PathBuf,
}

impl ChatFolder {
    pub fn of(home: &Path, chat: &ChatId) -> Result<Self, Error> {
        let session = chat.strip_prefix(CHAT_PREFIX).and_then(|rest| Uuid::parse_str(rest).ok());
        let session = session.ok_or_else(gone)?.to_string();
        Ok(Self { chat: chat.clone(), path: home.join(&session), session })
    }

    /// The chats that have a folder in `home`.
    pub fn all(home: &Path) -> Vec<ChatId> {
        let names = fs::read_dir(home).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let chats = names.map(|name| ChatId::from(format!("{CHAT_PREFIX}{}", name.to_string_lossy())));
        chats.filter(|chat| Self::of(home, chat).is_ok()).collect()
    }

    pub fn create(home: &Path, mut record: Record) -> Result<ChatId, Error> {
        record.info.id = format!("{CHAT_PREFIX}{}", Uuid::new_v4()).into();
        record.info.updated = chrono::Utc::now().timestamp_millis();
        let folder = Self::of(home, &record.info.id)?;
        fs::create_dir_all(&folder.path).map_err(|cause| unwritable(&folder.path, cause))?;
        folder.save(&record)?;
        Ok(folder.chat)
    }

    fn record_file(&self) -> PathBuf {
        self.path.join("chat.json")
    }

    /// Also of an archived chat.
    pub fn load(&self) -> Result<Record, Error> {
        let file = self.record_file();
        match replacing::when_unlocked(|| fs::read(&file)) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|cause| unreadable(&file, cause.into())),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err(gone()),
            Err(cause) => Err(unreadable(&file, cause)),
        }
    }

    pub fn load_unless_archived(&self) -> Result<Record, Error> {
        let record = self.load()?;
        if record.archived { Err(gone()) } else { Ok(record) }
    }

    /// Two changes at once, as a new name during a turn's start, must not undo each other.
    pub fn change(&self, change: impl FnOnce(&mut Record)) -> Result<Record, Error> {
        self.load()?;
        let guard = self.path.join("chat.lock");
        let locked = open_for_locking(&guard).and_then(|file| file.lock().map(|()| Lock(file)));
        let _lock = locked.map_err(|cause| unwritable(&guard, cause))?;
        let mut record = self.load()?;
        change(&mut record);
        self.save(&record)?;
        Ok(record)
    }

    fn save(&self, record: &Record) -> Result<(), Error> {
        let attempt = || -> io::Result<()> {
            let mut draft = tempfile::NamedTempFile::new_in(&self.path)?;
            draft.write_all(&serde_json::to_vec(record)?)?;
            draft.as_file().sync_data()?;
            replacing::put_in_place(draft, &self.record_file())
        };
        attempt().map_err(|cause| unwritable(&self.record_file(), cause))
    }

    /// Takes the right to start a turn. Fails with `Held` while a turn runs in another process.
    pub async fn lock(&self) -> Result<Lock, Error> {
        let path = self.path.join("turn.lock");
        let file = open_for_locking(&path).map_err(|cause| unwritable(&path, cause))?;
        let deadline = Instant::now() + LINGER;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Lock(file)),
                Err(TryLockError::Error(cause)) => return Err(unwritable(&path, cause)),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => sleep(Duration::from_millis(50)).await,
                Err(TryLockError::WouldBlock) => {
                    return Err(Error { kind: Trouble::Held, msg: msg!("claude-chat-held") });
                }
            }
        }
    }

    pub fn find_transcript(&self, projects: &Path) -> Result<Option<PathBuf>, Error> {
        transcript::find(projects, &self.session).map_err(|cause| unreadable(projects, cause))
    }

    pub fn conversation(&self, record: &Record, projects: &Path) -> Result<Conversation, Error> {
        let read = |file: &Path| transcript::read(file, 0, record).map_err(|cause| unreadable(file, cause));
        let lost = || Error { kind: Trouble::Gone, msg: msg!("claude-transcript-gone") };
        if let Some(file) = self.find_transcript(projects)? {
            let turns = read(&file)?;
            let is_own =
                |stored: &StoredTurn| record.messages.get(&*stored.turn.id).is_some_and(|sent| !sent.is_inherited);
            if turns.iter().any(is_own) {
                return Ok(Conversation { turns, transcript: Some(file) });
            }
        }
        if record.has_begun {
            return Err(lost());
        }
        let mut turns = Vec::new();
        if let Some(source) = &record.source {
            let file = transcript::find(projects, &source.session).map_err(|cause| unreadable(projects, cause))?;
            turns = read(&file.ok_or_else(lost)?)?;
            let last = turns.iter().position(|stored| stored.turn.id == source.last_turn).ok_or_else(lost)?;
            turns.truncate(last + 1);
        }
        Ok(Conversation { turns, transcript: None })
    }
}

/// Windows does not lock a file that is open for appending alone.
fn open_for_locking(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).open(path)
}

pub struct Lock(pub File);

impl Drop for Lock {
    /// Closing is not enough: a child process may have a copy of the file's handle.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}

fn gone() -> Error {
    Error { kind: Trouble::Gone, msg: msg!("claude-chat-gone") }
}

pub fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::refused(msg!("file-unwritable", path = path, cause = cause.to_string()))
}

pub fn unreadable(path: &Path, cause: io::Error) -> Error {
    Error::refused(msg!("file-unreadable", path = path, cause = cause.to_string()))
}
