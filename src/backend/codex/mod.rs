//! The backend to the real Codex, through `codex app-server`. Its protocol stays inside this module.

mod account;
mod answer;
mod background;
mod check_output;
mod check_shell;
mod checks;
mod copies;
mod events;
mod history;
mod holding;
mod locate;
mod models;
mod modes;
mod protocol;
mod providers;
mod quota;
mod read;
mod requests;
mod review;
mod sandbox;
mod server;
mod supervisor;
mod tools;
mod turns;
mod unanswered;
mod warnings;
mod windows_sandbox;
mod write;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

pub use self::check_shell::Invocation;
use self::protocol::{LoginStarted, Project, Thread};
pub use self::quota::quota_interval;
use self::server::Server;
use self::supervisor::Supervisor;
pub use self::windows_sandbox::WindowsSandbox;
use super::calls::Calls;
use super::{Backend, Call, CheckControl, Error, FirstTurn, Message, Sink, TurnSetup};
use crate::base::{ChatId, TurnId};
use crate::model::backend::NeededChat;
use crate::model::chat::{ChatHit, ChatInfo, CodexInfo, CommandResult, Found, ModelInfo, Page, Response, Sandbox};
use crate::model::run_chat::ChatCopy;

#[derive(Clone, Debug)]
pub struct Config {
    /// Codex, its folder, or a package manager's shim for it. `None` searches for it.
    pub program: Option<PathBuf>,
    /// Variables for Codex, on top of this process's.
    pub env: Vec<(OsString, OsString)>,
    /// A folder of ours to start it in, which also gets the agents' temporary files.
    pub folder: PathBuf,
    /// How long Codex may take over a request before it counts as hung.
    pub patience: Duration,
}

impl Config {
    /// The commands' temporary folder.
    fn scratch(&self) -> PathBuf {
        self.folder.join("tmp")
    }
}

pub struct Codex {
    supervisor: Arc<Supervisor>,
    calls: Calls,
}

impl Codex {
    /// Must be called inside a tokio runtime. Codex is started by the first call.
    pub fn new(config: Config, sink: Sink) -> Self {
        Self { supervisor: Supervisor::new(config, sink), calls: Calls::new() }
    }

    /// Ends the process, with its turns, and looks for Codex anew.
    pub fn reconnect(&self, program: Option<PathBuf>) -> Call<()> {
        let supervisor = self.supervisor.clone();
        self.calls.start(async move {
            supervisor.reset_to(program).await;
            supervisor.server().await.map(drop)
        })
    }

    /// The page on which the user signs in. A new link follows when that is done.
    pub fn sign_in(&self) -> Call<String> {
        self.call(|server| async move {
            let login: LoginStarted = server.query("account/login/start", json!({"type": "chatgpt"})).await?;
            Ok(login.auth_url)
        })
    }

    /// Runs Codex's own set-up of its Windows sandbox, which only a new process takes note of.
    pub fn set_up_sandbox(&self, mode: WindowsSandbox) -> Call<()> {
        let supervisor = self.supervisor.clone();
        self.call(move |server| async move {
            server.set_up_sandbox(mode).await?;
            supervisor.reset().await;
            supervisor.server().await?.need_sandbox()
        })
    }

    fn call<T: Send + 'static, F>(&self, work: impl FnOnce(Arc<Server>) -> F + Send + 'static) -> Call<T>
    where
        F: Future<Output = Result<T, Error>> + Send,
    {
        let supervisor = self.supervisor.clone();
        self.calls.start(async move { work(supervisor.server().await?).await })
    }

    /// A call that waits for the earlier ones of its kind to the same chat.
    fn in_order<T: Send + 'static, F>(
        &self,
        chat: &ChatId,
        work: impl FnOnce(Arc<Server>, ChatId) -> F + Send + 'static,
    ) -> Call<T>
    where
        F: Future<Output = Result<T, Error>> + Send,
    {
        let supervisor = self.supervisor.clone();
        let own = chat.clone();
        self.calls.start_in_order(chat, async move { work(supervisor.server().await?, own).await })
    }
}

impl Drop for Codex {
    fn drop(&mut self) {
        drop(self.shut_down());
    }
}

impl Backend for Codex {
    fn ready_for(&self, chats: Vec<NeededChat>) -> Call<CodexInfo> {
        let supervisor = self.supervisor.clone();
        self.calls.start(async move {
            // A running Codex does not notice a sign-in or a set-up that was done elsewhere.
            let is_idle = |server: &Server| server.state().chats.is_empty();
            if supervisor.running().is_some_and(|server| server.lacks_something() && is_idle(&server)) {
                supervisor.reset().await;
            }
            let server = supervisor.server().await?;
            // A run's reserve holds from its first turn.
            server.await_quota().await;
            server.need_providers(&chats).await?;
            server.need_login(&chats).await?;
            server.readiness()
        })
    }

    fn models(&self) -> Call<Vec<ModelInfo>> {
        self.call(|server| async move { server.models().await })
    }

    fn projects(&self) -> Call<Vec<(String, PathBuf)>> {
        self.call(|server| async move {
            let projects: Vec<Project> = server.query_all("project/list", json!({})).await?;
            let roots = projects
                .iter()
                .flat_map(|project| project.roots.iter().map(|root| (project.name.clone(), root.path.clone())));
            Ok(roots.collect())
        })
    }

    fn chats(&self) -> Call<Vec<ChatInfo>> {
        self.call(|server| async move {
            // In the order of creation, no chat moves between pages while they are read.
            let threads: Vec<Thread> =
                server.query_all("thread/list", json!({"modelProviders": [], "useStateDbOnly": true})).await?;
            let mut seen = HashSet::new();
            let mut chats: Vec<_> =
                threads.iter().map(read::chat).filter(|chat| seen.insert(chat.id.clone())).collect();
            chats.sort_by_key(|chat| std::cmp::Reverse(chat.updated));
            Ok(chats)
        })
    }

    fn search(&self, words: &str) -> Call<Vec<ChatHit>> {
        let words = words.to_owned();
        self.call(|server| async move { server.search_chats(&words).await })
    }

    fn chat(&self, chat: &ChatId) -> Call<ChatInfo> {
        let chat = chat.clone();
        self.call(|server| async move { Ok(read::chat(&server.thread(&chat).await?)) })
    }

    fn history(&self, chat: &ChatId, cursor: Option<String>, turns: u32) -> Call<Page> {
        let chat = chat.clone();
        self.call(move |server| async move { server.history(&chat, cursor, turns).await })
    }

    fn create(&self, name: &str, folder: PathBuf, tools: bool) -> Call<ChatId> {
        let name = name.to_owned();
        self.call(move |server| async move { server.create(&name, &folder, tools, None).await })
    }

    fn create_for(&self, name: &str, first: FirstTurn) -> Call<ChatId> {
        let name = name.to_owned();
        self.call(move |server| async move {
            server.create(&name, &first.sandbox.folder, !first.without_tools, Some(&first)).await
        })
    }

    fn draft(&self, folder: PathBuf) -> Call<ChatId> {
        self.call(move |server| async move { server.draft(&folder, true, None).await })
    }

    fn fork(&self, chat: &ChatId, last_turn: Option<TurnId>) -> Call<ChatId> {
        self.in_order(chat, |server, chat| async move { server.fork(&chat, last_turn, "").await })
    }

    fn copy(&self, copy: ChatCopy, name: &str) -> Call<ChatId> {
        let name = name.to_owned();
        self.in_order(&copy.source.chat.clone(), |server, _| async move { server.copy(&copy, &name).await })
    }

    fn rename(&self, chat: &ChatId, name: &str) -> Call<()> {
        let params = json!({"threadId": chat, "name": name});
        self.in_order(chat, |server, _| async move { server.ask("thread/name/set", params).await.map(drop) })
    }

    fn archive(&self, chat: &ChatId) -> Call<()> {
        self.in_order(chat, |server, chat| async move { server.archive(&chat).await })
    }

    fn release(&self, chat: &ChatId) -> Call<()> {
        let supervisor = self.supervisor.clone();
        let own = chat.clone();
        self.calls.start_in_order(chat, async move {
            match supervisor.running() {
                Some(server) => server.release(&own).await,
                None => Ok(()),
            }
        })
    }

    fn send(&self, chat: &ChatId, message: Message, setup: TurnSetup) -> Call<()> {
        self.in_order(chat, |server, chat| async move { server.send(&chat, &message, setup).await })
    }

    fn enqueue(&self, chat: &ChatId, message: Message) -> Call<()> {
        let params = json!(write::message(chat, &message));
        self.in_order(chat, |server, chat| async move {
            server.held(&chat, |held| held.had_queue = true);
            server.demand("thread/queue/add", params).await.map(drop)
        })
    }

    fn compact(&self, chat: &ChatId) -> Call<()> {
        self.in_order(chat, |server, chat| async move { server.compact(&chat).await })
    }

    fn look(&self, chat: &ChatId, message: &str) -> Call<Found> {
        let message = message.to_owned();
        self.in_order(chat, |server, chat| async move { server.look(&chat, &message).await })
    }

    fn steer(&self, chat: &ChatId, turn: &TurnId, message: Message) -> Call<()> {
        let turn = turn.clone();
        self.in_order(chat, |server, chat| async move { server.steer(&chat, &turn, &message).await })
    }

    fn interrupt(&self, chat: &ChatId) -> Call<()> {
        self.in_order(chat, |server, chat| async move { server.interrupt(&chat).await })
    }

    fn respond(&self, request: u64, response: Response) -> Call<()> {
        let server = self.supervisor.running();
        self.calls.start(async move { server.ok_or_else(Error::request_closed)?.respond(request, response).await })
    }

    fn exec(&self, command: &str, sandbox: Sandbox, timeout: Duration, control: CheckControl) -> Call<CommandResult> {
        let command = command.to_owned();
        self.call(move |server| async move {
            let run = async |process: Arc<Server>| process.exec(&command, &sandbox, timeout, control).await;
            server.in_sandbox(&sandbox, run).await
        })
    }

    fn shut_down(&self) -> Call<()> {
        let supervisor = self.supervisor.clone();
        self.calls.start(async move {
            supervisor.close().await;
            Ok(())
        })
    }
}
