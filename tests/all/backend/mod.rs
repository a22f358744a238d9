//! The Codex backend, against the real Codex.

mod account;
mod answers;
mod chats;
mod homes;
mod link;
mod modes;
mod receipts;
mod requests;
mod schema;
mod turns;
mod windows;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use codex_orchestrator::backend::codex::{Codex, Config};
use codex_orchestrator::backend::{Backend, Call, ChatEvent, Error, Event, Message, TurnSetup};
use codex_orchestrator::base::ChatId;
use codex_orchestrator::model::chat::{Found, Sandbox, TurnReport};

use crate::lab::processes::{Signal, signal};
use crate::lab::{self, PATIENCE, Stage, wait_for};

/// A backend with the events that it has given.
pub struct Rig<C: Backend = Codex> {
    pub it: C,
    pub folder: PathBuf,
    events: Arc<Mutex<(Vec<Event>, usize)>>,
    tokio: tokio::runtime::Runtime,
}

fn config(stage: &Stage) -> Config {
    let (program, folder) = (Some(lab::codex::program()), stage.dir.join("data/codex"));
    Config { program, env: stage.env.clone(), folder, patience: PATIENCE }
}

pub fn message(id: &str) -> Message {
    Message { id: id.into(), text: format!("Text of {id}."), attachments: Vec::new() }
}

impl Rig {
    fn on(stage: &Stage) -> Self {
        Self::with(stage, config(stage))
    }

    fn with(stage: &Stage, config: Config) -> Self {
        Self::new(stage.project.clone(), |sink| Codex::new(config, sink))
    }

    fn kill_codex(&self, stage: &Stage) {
        stage.our_codex().into_iter().for_each(|codex| signal(codex, Signal::Kill));
        self.next(|event| matches!(event, Event::Lost).then_some(()));
    }
}

impl<C: Backend> Rig<C> {
    pub fn new(folder: PathBuf, make: impl FnOnce(codex_orchestrator::backend::Sink) -> C) -> Self {
        let tokio = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let events = Arc::new(Mutex::new((Vec::new(), 0)));
        let sink = events.clone();
        let it = tokio.block_on(async { make(Arc::new(move |event| sink.lock().unwrap().0.push(event))) });
        Self { it, folder, events, tokio }
    }

    pub fn result<T>(&self, call: Call<T>) -> Result<T, Error> {
        self.tokio.block_on(call)
    }

    #[track_caller]
    pub fn ok<T>(&self, call: Call<T>) -> T {
        self.result(call).unwrap()
    }

    #[track_caller]
    pub fn error<T>(&self, call: Call<T>) -> Error {
        self.result(call).err().expect("it fails")
    }

    pub fn events(&self) -> Vec<Event> {
        self.events.lock().unwrap().0.clone()
    }

    /// Waits for an event after the last one that was waited for.
    #[track_caller]
    pub fn next<T>(&self, wanted: impl Fn(&Event) -> Option<T>) -> T {
        let mut found = None;
        wait_for("an event", || {
            let (events, seen) = &mut *self.events.lock().unwrap();
            while let (None, Some(event)) = (&found, events.get(*seen)) {
                (found, *seen) = (wanted(event), *seen + 1);
            }
            found.is_some()
        });
        found.unwrap()
    }

    #[track_caller]
    pub fn next_in_chat<T>(&self, wanted: impl Fn(&ChatEvent) -> Option<T>) -> T {
        self.next(|event| if let Event::Chat(_, event) = event { wanted(event) } else { None })
    }

    #[track_caller]
    pub fn report(&self) -> TurnReport {
        self.next_in_chat(|event| if let ChatEvent::TurnEnded(report) = event { Some(report.clone()) } else { None })
    }

    pub fn setup(&self) -> TurnSetup {
        TurnSetup { sandbox: Sandbox { folder: self.folder.clone(), ..Sandbox::default() }, ..TurnSetup::default() }
    }

    pub fn chat(&self) -> ChatId {
        self.ok(self.it.create("Test", self.folder.clone(), true))
    }

    #[track_caller]
    pub fn send(&self, chat: &ChatId, id: &str) {
        self.ok(self.it.send(chat, message(id), self.setup()));
    }

    #[track_caller]
    pub fn turn_with(&self, chat: &ChatId, id: &str, setup: TurnSetup) -> TurnReport {
        self.ok(self.it.send(chat, message(id), setup));
        self.report()
    }

    #[track_caller]
    pub fn turn(&self, chat: &ChatId, id: &str) -> TurnReport {
        self.turn_with(chat, id, self.setup())
    }

    #[track_caller]
    pub fn look(&self, chat: &ChatId, id: &str) -> Found {
        self.ok(self.it.look(chat, id))
    }
}

impl<C: Backend> Drop for Rig<C> {
    fn drop(&mut self) {
        self.result(self.it.shut_down()).ok();
    }
}
