//! The backend to the user's own Claude Code, for agents that only read. Its protocol stays inside this module.

mod events;
mod items;
mod launch;
mod locate;
mod protocol;
mod record;
mod transcript;
mod turn;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use self::locate::Installation;
use self::record::{CHAT_PREFIX, ChatFolder, Conversation, Record, Source};
use self::turn::Running;
use super::calls::Calls;
use super::{Call, Error, Message, Sink, Trouble, TurnSetup};
use crate::base::{ChatId, TurnId};
use crate::model::chat::{ChatHit, ChatInfo, Found, Page, TurnReport};
use crate::msg;

#[derive(Clone, Debug)]
pub struct Config {
    /// Variables for Claude Code, on top of this process's. `CLAUDE_BIN` among either names the program.
    pub env: Vec<(OsString, OsString)>,
    /// A folder of ours, for what we know of each chat.
    pub folder: PathBuf,
    /// How long Claude Code may take to accept a message before it counts as hung.
    pub patience: Duration,
}

/// Its calls mean what those of [`super::Backend`] mean. Nothing is run or written before the first of them.
pub struct Claude {
    shared: Arc<Shared>,
    calls: Calls,
}

struct Shared {
    config: Config,
    sink: Sink,
    installation: tokio::sync::Mutex<Option<Arc<Installation>>>,
    turns: Mutex<HashMap<ChatId, Arc<Running>>>,
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Result<T, Error> {
    let finished = tokio::task::spawn_blocking(work).await;
    finished.unwrap_or_else(|_| Err(Error { kind: Trouble::Unknown, msg: msg!("claude-silent") }))
}

impl Claude {
    /// Must be called inside a tokio runtime.
    pub fn new(config: Config, sink: Sink) -> Self {
        let shared = Shared { config, sink, installation: Default::default(), turns: Mutex::default() };
        Self { shared: Arc::new(shared), calls: Calls::new() }
    }

    pub fn owns(chat: &ChatId) -> bool {
        chat.starts_with(CHAT_PREFIX)
    }

    /// Looks for the program without running it.
    pub fn is_installed(&self) -> Call<bool> {
        let shared = self.shared.clone();
        self.calls.start(blocking(move || Ok(locate::find(&shared.config).is_ok())))
    }

    pub fn ready(&self) -> Call<()> {
        let shared = self.shared.clone();
        self.calls.start(async move {
            // The user may have signed in or updated it since.
            shared.installation.lock().await.take();
            if shared.installation().await?.status.logged_in {
                Ok(())
            } else {
                Err(Error::refused(msg!("claude-signed-out")))
            }
        })
    }

    pub fn create(&self, name: &str, folder: PathBuf) -> Call<ChatId> {
        let home = self.shared.config.folder.clone();
        let info = ChatInfo { title: name.to_owned(), folder, ..ChatInfo::default() };
        self.calls.start(blocking(move || ChatFolder::create(&home, Record { info, ..Record::default() })))
    }

    pub fn chat(&self, chat: &ChatId) -> Call<ChatInfo> {
        let folder = self.shared.folder(chat);
        self.calls.start(blocking(move || Ok(folder?.load_unless_archived()?.info)))
    }

    pub fn history(&self, chat: &ChatId, cursor: Option<String>, turns: u32) -> Call<Page> {
        let shared = self.shared.clone();
        let chat = chat.clone();
        self.calls.start(async move {
            let (_, conversation) = shared.read(&chat).await?;
            let all: Vec<_> = conversation.turns.into_iter().map(|stored| stored.turn).collect();
            Ok(Page::of(&all, cursor, turns))
        })
    }

    /// A chat that can no longer be read is left out.
    pub fn search(&self, words: &str) -> Call<Vec<ChatHit>> {
        let shared = self.shared.clone();
        let words = words.to_owned();
        self.calls.start(async move {
            let home = shared.config.folder.clone();
            let mut hits = Vec::new();
            for chat in blocking(move || Ok(ChatFolder::all(&home))).await? {
                if let Ok((record, conversation)) = shared.read(&chat).await {
                    let turns = conversation.turns.iter().map(|stored| &stored.turn);
                    hits.extend(ChatHit::among(turns, &record.info, &words));
                }
            }
            Ok(hits)
        })
    }

    pub fn fork(&self, chat: &ChatId, last_turn: Option<TurnId>) -> Call<ChatId> {
        self.in_order(chat, |shared, chat| shared.fork(chat, last_turn))
    }

    pub fn rename(&self, chat: &ChatId, name: &str) -> Call<()> {
        let name = name.to_owned();
        self.in_order(chat, |shared, chat| shared.change(chat, |record| record.info.title = name))
    }

    pub fn archive(&self, chat: &ChatId) -> Call<()> {
        self.in_order(chat, |shared, chat| async move {
            shared.interrupt(&chat).await;
            shared.change(chat, |record| record.archived = true).await
        })
    }

    pub fn send(&self, chat: &ChatId, message: Message, setup: TurnSetup) -> Call<()> {
        self.in_order(chat, |shared, chat| shared.send(chat, message, setup))
    }

    pub fn look(&self, chat: &ChatId, message: &str) -> Call<Found> {
        let message = message.to_owned();
        self.in_order(chat, |shared, chat| async move { shared.look(&chat, &message).await })
    }

    pub fn interrupt(&self, chat: &ChatId) -> Call<()> {
        self.in_order(chat, |shared, chat| async move {
            shared.interrupt(&chat).await;
            Ok(())
        })
    }

    pub fn shut_down(&self) -> Call<()> {
        let running: Vec<Arc<Running>> = self.shared.turns().values().cloned().collect();
        for turn in &running {
            turn.stop.set(()).ok();
        }
        self.calls.start(async move {
            for turn in running {
                turn.ended.wait().await;
            }
            Ok(())
        })
    }

    fn in_order<T: Send + 'static, F>(&self, chat: &ChatId, work: impl FnOnce(Arc<Shared>, ChatId) -> F) -> Call<T>
    where
        F: Future<Output = Result<T, Error>> + Send + 'static,
    {
        self.calls.start_in_order(chat, work(self.shared.clone(), chat.clone()))
    }
}

impl Shared {
    fn turns(&self) -> MutexGuard<'_, HashMap<ChatId, Arc<Running>>> {
        self.turns.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn running(&self, chat: &ChatId) -> Option<Arc<Running>> {
        self.turns().get(chat).cloned()
    }

    fn folder(&self, chat: &ChatId) -> Result<ChatFolder, Error> {
        ChatFolder::of(&self.config.folder, chat)
    }

    async fn installation(&self) -> Result<Arc<Installation>, Error> {
        let mut known = self.installation.lock().await;
        match &*known {
            Some(installation) => Ok(installation.clone()),
            None => Ok(known.insert(Arc::new(locate::examine(&self.config).await?)).clone()),
        }
    }

    async fn read(&self, chat: &ChatId) -> Result<(Record, Conversation), Error> {
        let folder = self.folder(chat)?;
        let installation = self.installation().await?;
        let reading = blocking(move || {
            let record = folder.load()?;
            let conversation = folder.conversation(&record, &installation.status.projects_directory)?;
            Ok((record, conversation))
        });
        reading.await
    }

    async fn change(
        self: Arc<Self>,
        chat: ChatId,
        change: impl FnOnce(&mut Record) + Send + 'static,
    ) -> Result<(), Error> {
        blocking(move || self.folder(&chat)?.change(change).map(drop)).await
    }

    async fn fork(self: Arc<Self>, chat: ChatId, last_turn: Option<TurnId>) -> Result<ChatId, Error> {
        let (original, conversation) = self.read(&chat).await?;
        let last = match &last_turn {
            None => conversation.turns.last(),
            Some(wanted) => {
                let found = conversation.turns.iter().find(|stored| stored.turn.id == *wanted);
                Some(found.ok_or_else(|| Error::refused(msg!("claude-transcript-gone")))?)
            }
        };
        let session = match (&conversation.transcript, original.source) {
            (None, Some(source)) => source.session,
            _ => self.folder(&chat)?.session,
        };
        let source =
            last.map(|last| Source { session, last_turn: last.turn.id.clone(), last_row: last.last_row.clone() });
        let mut copy = Record { info: original.info, messages: original.messages, source, ..Record::default() };
        for sent in copy.messages.values_mut() {
            sent.is_inherited = true;
        }
        blocking(move || ChatFolder::create(&self.config.folder, copy)).await
    }

    async fn look(&self, chat: &ChatId, message: &str) -> Result<Found, Error> {
        let running = self.running(chat);
        if let Some(running) = running.as_ref().filter(|running| running.message == message) {
            return Ok(Found::Running(running.turn.clone()));
        }
        let folder = self.folder(chat)?;
        folder.load_unless_archived()?;
        // Only under the lock is the transcript sure to be complete.
        let lock = if running.is_none() { Some(folder.lock().await) } else { None };
        let (record, conversation) = self.read(chat).await?;
        let is_message = |turn: &TurnId| record.messages.get(&**turn).is_some_and(|sent| sent.id == message);
        let turn = conversation.turns.into_iter().map(|stored| stored.turn).rfind(|turn| is_message(&turn.id));
        if let Some(report) = turn.as_ref().and_then(TurnReport::of) {
            return Ok(Found::Ended(report));
        }
        match (turn, lock) {
            (Some(turn), Some(Ok(_))) => Ok(Found::Cut { turn: turn.id, answer: None }),
            (None, Some(Ok(_))) => Ok(Found::Absent),
            (None, Some(Err(error))) => Err(error),
            (Some(_), Some(Err(_))) | (_, None) => Ok(Found::NotYet),
        }
    }

    async fn interrupt(&self, chat: &ChatId) {
        if let Some(running) = self.running(chat) {
            running.stop.set(()).ok();
            running.ended.wait().await;
        }
    }
}
