//! A backend with no Codex behind it, for the demo project. Outside its own folder it touches only the demo's files.

mod items;
mod manager;
mod play;
mod schema;
mod script;
mod story;

pub use story::write_demo_file;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::task::AbortHandle;

use self::script::Scene;
use super::{Backend, Call, ChatEvent, CheckControl, Error, Event, Message, Sink, TurnSetup, done};
use crate::base::{ChatId, Time, TurnId};
use crate::model::backend::NeededChat;
use crate::model::chat::{
    Body, ChatHit, ChatInfo, CodexInfo, CommandResult, ErrorKind, Found, Item, ModelInfo, Outcome, Page, Response,
    Sandbox, Turn, TurnError, TurnReport,
};
use crate::model::schema::objection;

pub struct Simulated(Arc<World>);

struct World {
    folder: PathBuf,
    sink: Sink,
    tokio: tokio::runtime::Handle,
    instant: AtomicBool,
    chats: Mutex<BTreeMap<ChatId, Chat>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Chat {
    info: ChatInfo,
    /// Oldest first.
    turns: Vec<Turn>,
    tokens: u64,
    #[serde(default)]
    archived: bool,
    /// The task that plays the newest turn.
    #[serde(skip)]
    playing: Option<AbortHandle>,
}

fn now() -> Time {
    chrono::Utc::now().timestamp_millis()
}

fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

fn user_item(message: Message) -> Item {
    let Message { id, text, attachments } = message;
    Item { id: new_id(), body: Body::User { text, message: Some(id), attachments } }
}

impl Simulated {
    /// Must be called inside a tokio runtime. `folder` keeps the chats.
    pub fn new(folder: PathBuf, sink: Sink) -> Self {
        let files = fs::read_dir(&folder).into_iter().flatten().flatten();
        let files = files.filter(|file| file.path().extension().is_some_and(|ending| ending == "json"));
        let chats = files.filter_map(|file| serde_json::from_slice::<Chat>(&fs::read(file.path()).ok()?).ok());
        let chats = Mutex::new(chats.map(|chat| (chat.info.id.clone(), chat)).collect());
        Self(Arc::new(World { folder, sink, tokio: tokio::runtime::Handle::current(), instant: false.into(), chats }))
    }

    pub fn has(&self, chat: &ChatId) -> bool {
        self.0.chats().contains_key(chat)
    }

    /// Makes every turn take no time.
    pub fn hurry(&self) {
        self.0.instant.store(true, Ordering::Relaxed);
    }

    fn add(&self, title: String, folder: PathBuf, turns: Vec<Turn>) -> ChatId {
        let id = ChatId::from(new_id());
        let chat = Chat { info: ChatInfo { id: id.clone(), title, folder, updated: now() }, turns, ..Chat::default() };
        if !chat.info.title.is_empty() {
            self.0.save(&chat);
        }
        self.0.chats().insert(id.clone(), chat);
        id
    }

    fn begin(&self, chat: &ChatId, message: Option<Message>, setup: &TurnSetup) -> Call<()> {
        let rivals = message.as_ref().map_or(0, |message| self.0.chats_working_on(&message.text));
        done(self.0.with(chat, |chat| {
            if chat.playing.is_some() {
                return Err(Error::busy());
            }
            let script = match &message {
                Some(message) => script::write(&Scene::new(chat, &message.text, setup, rivals)),
                None => script::Script { items: vec![Body::Compaction], hangs: false },
            };
            let turn = TurnId::from(new_id());
            chat.turns.push(Turn { id: turn.clone(), started: Some(now()), ended: None, outcome: None, items: vec![] });
            self.0.tell(chat, ChatEvent::TurnStarted { turn });
            if let Some(message) = message {
                self.0.record(chat, user_item(message));
            }
            let playing = self.0.clone().play(chat.info.id.clone(), script);
            chat.playing = Some(self.0.tokio.spawn(playing).abort_handle());
            if let Some(rule) = setup.schema.as_ref().and_then(objection) {
                let error = TurnError { kind: ErrorKind::Other, message: format!("Invalid schema: {rule}") };
                self.0.finish(chat, Outcome::Failed(error));
            }
            Ok(())
        }))
    }
}

impl World {
    fn chats(&self) -> MutexGuard<'_, BTreeMap<ChatId, Chat>> {
        self.chats.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with<T>(&self, chat: &ChatId, work: impl FnOnce(&mut Chat) -> Result<T, Error>) -> Result<T, Error> {
        work(self.chats().get_mut(chat).filter(|chat| !chat.archived).ok_or_else(Error::gone)?)
    }

    fn chats_working_on(&self, message: &str) -> usize {
        let is_it = |item: &Item| matches!(&item.body, Body::User { text, .. } if text == message);
        let works_on_it = |chat: &&Chat| {
            chat.playing.is_some() && chat.turns.last().and_then(|turn| turn.items.first()).is_some_and(is_it)
        };
        self.chats().values().filter(works_on_it).count()
    }

    /// Like `with`, also for an archived chat.
    fn read<T>(&self, chat: &ChatId, work: impl FnOnce(&Chat) -> Result<T, Error>) -> Result<T, Error> {
        work(self.chats().get(chat).ok_or_else(Error::gone)?)
    }

    fn tell(&self, chat: &Chat, event: ChatEvent) {
        (self.sink)(Event::Chat(chat.info.id.clone(), event));
    }

    fn file(&self, chat: &ChatId) -> PathBuf {
        self.folder.join(format!("{chat}.json"))
    }

    fn save(&self, chat: &Chat) {
        let file = self.file(&chat.info.id);
        let attempt = || {
            fs::create_dir_all(&self.folder)?;
            let draft = file.with_extension("new");
            fs::write(&draft, serde_json::to_vec(chat)?)?;
            crate::files::replacing::rename(&draft, &file)
        };
        if let Err(cause) = attempt() {
            tracing::warn!(%cause, "a simulated chat was not saved");
        }
    }
}

impl Backend for Simulated {
    fn ready_for(&self, _chats: Vec<NeededChat>) -> Call<CodexInfo> {
        done(Ok(CodexInfo { signed_in: true, sandbox_ready: true, ..CodexInfo::default() }))
    }

    fn models(&self) -> Call<Vec<ModelInfo>> {
        done(Ok(Vec::new()))
    }

    fn projects(&self) -> Call<Vec<(String, PathBuf)>> {
        done(Ok(Vec::new()))
    }

    fn chats(&self) -> Call<Vec<ChatInfo>> {
        let mut chats: Vec<ChatInfo> =
            self.0.chats().values().filter(|chat| !chat.archived).map(|chat| chat.info.clone()).collect();
        chats.sort_by_key(|chat| std::cmp::Reverse(chat.updated));
        done(Ok(chats))
    }

    fn search(&self, words: &str) -> Call<Vec<ChatHit>> {
        let chats = self.0.chats();
        done(Ok(chats.values().filter_map(|chat| ChatHit::among(chat.turns.iter(), &chat.info, words)).collect()))
    }

    fn chat(&self, chat: &ChatId) -> Call<ChatInfo> {
        done(self.0.with(chat, |chat| Ok(chat.info.clone())))
    }

    fn history(&self, chat: &ChatId, cursor: Option<String>, turns: u32) -> Call<Page> {
        done(self.0.read(chat, |chat| Ok(Page::of(&chat.turns, cursor, turns))))
    }

    fn create(&self, name: &str, folder: PathBuf, _tools: bool) -> Call<ChatId> {
        done(Ok(self.add(name.into(), folder, Vec::new())))
    }

    fn draft(&self, folder: PathBuf) -> Call<ChatId> {
        done(Ok(self.add(String::new(), folder, Vec::new())))
    }

    fn fork(&self, chat: &ChatId, last_turn: Option<TurnId>) -> Call<ChatId> {
        let source = self.0.read(chat, |chat| {
            let last = chat.turns.iter().position(|turn| Some(&turn.id) == last_turn.as_ref());
            Ok((chat.info.clone(), chat.turns[..last.map_or(chat.turns.len(), |last| last + 1)].to_vec()))
        });
        done(source.map(|(info, turns)| self.add(info.title, info.folder, turns)))
    }

    fn rename(&self, chat: &ChatId, name: &str) -> Call<()> {
        done(self.0.with(chat, |chat| {
            chat.info.title = name.into();
            self.0.save(chat);
            self.0.tell(chat, ChatEvent::Renamed(name.into()));
            Ok(())
        }))
    }

    fn archive(&self, chat: &ChatId) -> Call<()> {
        let interrupted = self.interrupt(chat);
        if let Some(chat) = self.0.chats().get_mut(chat) {
            chat.archived = true;
            self.0.save(chat);
        }
        interrupted
    }

    fn release(&self, _chat: &ChatId) -> Call<()> {
        done(Ok(()))
    }

    fn send(&self, chat: &ChatId, message: Message, setup: TurnSetup) -> Call<()> {
        self.begin(chat, Some(message), &setup)
    }

    fn enqueue(&self, chat: &ChatId, message: Message) -> Call<()> {
        self.begin(chat, Some(message), &TurnSetup::default())
    }

    fn compact(&self, chat: &ChatId) -> Call<()> {
        self.begin(chat, None, &TurnSetup::default())
    }

    fn look(&self, chat: &ChatId, message: &str) -> Call<Found> {
        done(self.0.with(chat, |chat| {
            let is_it = |item: &Item| matches!(&item.body, Body::User { message: Some(id), .. } if id == message);
            let Some(place) = chat.turns.iter().rposition(|turn| turn.items.iter().any(is_it)) else {
                return Ok(if chat.playing.is_some() { Found::NotYet } else { Found::Absent });
            };
            let turn = &chat.turns[place];
            Ok(match TurnReport::of(turn) {
                Some(report) => Found::Ended(report),
                None if chat.playing.is_some() && place + 1 == chat.turns.len() => Found::Running(turn.id.clone()),
                None => Found::Cut { turn: turn.id.clone(), answer: None },
            })
        }))
    }

    fn steer(&self, chat: &ChatId, turn: &TurnId, message: Message) -> Call<()> {
        done(self.0.with(chat, |chat| {
            let runs = chat.playing.is_some() && chat.turns.last().is_some_and(|last| last.id == *turn);
            runs.then(|| self.0.record(chat, user_item(message))).ok_or_else(Error::request_closed)
        }))
    }

    fn interrupt(&self, chat: &ChatId) -> Call<()> {
        done(self.0.with(chat, |chat| {
            self.0.finish(chat, Outcome::Interrupted);
            Ok(())
        }))
    }

    fn respond(&self, _request: u64, _response: Response) -> Call<()> {
        done(Err(Error::request_closed()))
    }

    fn exec(
        &self,
        _command: &str,
        _sandbox: Sandbox,
        _timeout: Duration,
        control: CheckControl,
    ) -> Call<CommandResult> {
        let world = self.0.clone();
        Box::pin(async move {
            control.show(story::test_output(6));
            world.pause(1200).await;
            Ok(CommandResult { exit_code: Some(0), output: story::test_output(6) })
        })
    }

    fn shut_down(&self) -> Call<()> {
        self.0.chats().values_mut().filter_map(|chat| chat.playing.take()).for_each(|playing| playing.abort());
        done(Ok(()))
    }
}
