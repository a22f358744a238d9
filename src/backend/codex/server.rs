//! One `codex app-server` process: its lines in both directions, from its start to its end.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, io};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::{Notify, SetOnce, mpsc, oneshot};
use tokio::time::{sleep, timeout};

use super::account::Account;
use super::check_output::CheckOutput;
use super::holding::Held;
use super::protocol::{ConfigReply, Line, Notification, PageParams, Paged, Settings, parse};
use super::requests::Open;
use super::sandbox::System;
use super::unanswered::{Unanswered, chat_of};
use super::{Config, read};
use crate::backend::process::{AGENT_MARK, Process};
use crate::backend::{Error, Event, Sink, Trouble};
use crate::base::paths::plain;
use crate::base::text::excerpt;
use crate::base::{ChatId, Msg};
use crate::model::chat::Sandbox;
use crate::msg;

/// Settings for this process alone. The user's `config.toml` stays as it is.
const OVERRIDES: &[&str] = &[
    // A chat that we release is free at once.
    "thread_unload_delay_secs=0",
    // Goals start turns by themselves. Subagents work outside any budget, and can be sent messages.
    "features.goals=false",
    "agents.enabled=false",
    "features.multi_agent_v2=false",
    // Memories are written by model requests in the background, here or in the next client that reads our chats.
    "features.memories=false",
    "memories.generate_memories=false",
    // A turn waits for every tool server, up to that server's own limit.
    "mcp_optional_startup_grace_ms=0",
    // Our permission profile needs the proxy.
    "features.network_proxy=true",
    // ChatGPT's apps are outside the sandbox, and Codex would let some of their tools write unasked.
    "apps._default.default_tools_approval_mode='writes'",
    "plugins.codex-app-tools@openai-bundled.mcp_servers.codex_app.disabled_tools=['send_message_to_thread']",
];

/// How long Codex gets to end its turns and commands once its input is closed.
const GRACE: Duration = Duration::from_secs(3);

pub struct Server {
    pub program: PathBuf,
    pub config: Config,
    pub sink: Sink,
    pub patience: Duration,
    state: Mutex<State>,
    /// Rung after each notification that has changed the state, and at the end.
    pub changed: Notify,
    ending: SetOnce<Ending>,
    ended: SetOnce<Ending>,
}

#[derive(Default)]
pub struct State {
    lines: Option<mpsc::UnboundedSender<String>>,
    last_id: u64,
    pub waiting: HashMap<u64, oneshot::Sender<Result<Value, Error>>>,
    pub unanswered: HashMap<ChatId, Unanswered>,
    last_error_line: String,
    pub chats: HashMap<ChatId, Held>,
    pub requests: HashMap<u64, Open>,
    /// The output of the running Checks, by the process IDs that we gave them.
    pub checks: HashMap<String, CheckOutput>,
    pub account: Account,
    pub system: System,
    /// The folders in which the Windows sandbox has been seen to start a command.
    pub usable_folders: HashSet<PathBuf>,
    /// For the chats that another client held when we had a turn for them. A message that we leave in Codex's queue
    /// starts by itself when we take the chat.
    pub awaited_sandboxes: HashMap<ChatId, Sandbox>,
    /// Whether a turn has come to its end in this process.
    pub has_ended_a_turn: bool,
}

#[derive(Clone, Debug)]
pub enum Ending {
    Wanted,
    Fault(Msg),
}

impl Server {
    /// `settings` are further overrides of the configuration, each as `key=value`.
    pub fn spawn(program: &Path, config: &Config, settings: &[String], sink: Sink) -> io::Result<Arc<Self>> {
        let scratch = config.scratch();
        fs::create_dir_all(&scratch)?;
        let mut command = Command::new(program);
        command.arg("app-server").args(OVERRIDES.iter().flat_map(|setting| ["-c", setting]));
        command.args(settings.iter().flat_map(|setting| ["-c", setting]));
        // Compilers need a temporary folder. The sandbox opens this one, and keeps the system's closed.
        command.envs(config.env.iter().cloned()).envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, &scratch)));
        command.env(AGENT_MARK, "1");
        if cfg!(windows) {
            // PowerShell's default policy refuses every script, and `npm` is one. Downloaded scripts stay refused.
            command.env("PSExecutionPolicyPreference", "RemoteSigned");
        }
        command.current_dir(&config.folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let process = Process::spawn(&mut command)?;
        tracing::info!(pid = process.child.id(), "Codex started");
        let (lines, to_write) = mpsc::unbounded_channel();
        let server = Arc::new(Self {
            program: program.to_owned(),
            config: config.clone(),
            sink,
            patience: config.patience,
            state: Mutex::new(State { lines: Some(lines), ..State::default() }),
            changed: Notify::new(),
            ending: SetOnce::new(),
            ended: SetOnce::new(),
        });
        tokio::spawn(server.clone().attend(process, to_write));
        tokio::task::spawn_blocking(move || sweep(&scratch));
        Ok(server)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self, message: &Value) {
        if let Some(lines) = &self.state().lines {
            lines.send(format!("{message}\n")).ok();
        }
    }

    pub async fn ask(&self, method: &str, params: Value) -> Result<Value, Error> {
        self.ask_within(self.patience, method, params).await
    }

    pub async fn ask_within(&self, limit: Duration, method: &str, params: Value) -> Result<Value, Error> {
        self.ask_as(self.next_id(), limit, method, params).await
    }

    fn next_id(&self) -> u64 {
        let mut state = self.state();
        state.last_id += 1;
        state.last_id
    }

    async fn ask_as(&self, id: u64, limit: Duration, method: &str, params: Value) -> Result<Value, Error> {
        if let Some(chat) = chat_of(&params) {
            self.refuse_closed_chat(&chat).await?;
        }
        let (sender, reply) = oneshot::channel();
        self.state().waiting.insert(id, sender);
        if self.has_ended() {
            return Err(self.lost().await);
        }
        self.write(&json!({"id": id, "method": method, "params": params}));
        match timeout(limit, reply).await {
            Ok(Ok(result)) => result,
            Ok(Err(_)) => Err(self.lost().await),
            Err(_) => Err(Error { kind: Trouble::Unknown, msg: msg!("codex-silent", method = method) }),
        }
    }

    /// For a request that must not take effect late: if no reply comes in time, its chat is closed or the process killed.
    pub async fn demand(&self, method: &str, params: Value) -> Result<Value, Error> {
        let request = self.next_id();
        // A turn that cannot be interrupted must not run on unseen.
        let chat = chat_of(&params).filter(|_| method != "turn/interrupt");
        let result = self.ask_as(request, self.patience, method, params).await;
        if let Err(Error { kind: Trouble::Unknown, msg }) = &result
            && !chat.is_some_and(|chat| self.close_chat(chat, Unanswered { request, why: msg.clone() }))
        {
            self.end(Ending::Fault(msg.clone())).await;
        }
        result
    }

    /// Like `ask`, for a request whose reply is read.
    pub async fn query<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T, Error> {
        parse(self.ask(method, params).await?)
    }

    /// Every page of a list.
    pub async fn query_all<T: DeserializeOwned>(&self, method: &str, filter: Value) -> Result<Vec<T>, Error> {
        let mut all = Vec::new();
        let mut params = PageParams { filter: &filter, limit: 100, cursor: None };
        loop {
            let page: Paged<T> = self.query(method, json!(params)).await?;
            all.extend(page.data);
            if page.next_cursor.is_none() || page.next_cursor == params.cursor {
                return Ok(all);
            }
            params.cursor = page.next_cursor;
        }
    }

    /// The user's configuration, with the layers of `folder` if that is given.
    pub async fn settings(&self, folder: Option<&Path>) -> Result<Settings, Error> {
        let reply: ConfigReply = self.query("config/read", json!({"cwd": folder.map(plain)})).await?;
        Ok(reply.config)
    }

    /// Whether `wanted` came to hold within the limit.
    pub async fn until(&self, limit: Duration, wanted: impl Fn(&State) -> bool) -> Result<bool, Error> {
        let waiting = async {
            loop {
                let changed = self.changed.notified();
                if self.has_ended() {
                    return Err(self.lost().await);
                }
                if wanted(&self.state()) {
                    return Ok(true);
                }
                changed.await;
            }
        };
        timeout(limit, waiting).await.unwrap_or(Ok(false))
    }

    /// Ends the process, and waits until it is gone.
    pub async fn end(&self, ending: Ending) {
        self.begin_ending(ending);
        self.ended.wait().await;
    }

    pub fn begin_ending(&self, ending: Ending) {
        self.ending.set(ending).ok();
    }

    pub fn is_ending(&self) -> bool {
        self.ending.initialized()
    }

    pub async fn ended(&self) -> Ending {
        self.ended.wait().await.clone()
    }

    fn has_ended(&self) -> bool {
        self.ended.initialized()
    }

    /// Waits for the end of the process.
    pub async fn lost(&self) -> Error {
        let msg = match self.ended().await {
            Ending::Wanted => msg!("codex-closed"),
            Ending::Fault(msg) => msg,
        };
        Error { kind: Trouble::Unknown, msg }
    }

    async fn attend(self: Arc<Self>, mut process: Process, lines: mpsc::UnboundedReceiver<String>) {
        let child = &mut process.child;
        let piped = "the stream is piped";
        tokio::spawn(write_lines(child.stdin.take().expect(piped), lines));
        let readers = [
            tokio::spawn(self.clone().read_lines(child.stdout.take().expect(piped))),
            tokio::spawn(self.clone().read_error_lines(child.stderr.take().expect(piped))),
        ];
        let asking = [tokio::spawn(self.clone().watch_for_hang()), tokio::spawn(self.clone().follow_quota())];
        tokio::select! {
            _ = child.wait() => {}
            ending = self.ending.wait() => {
                self.state().lines = None;
                if matches!(ending, Ending::Wanted) {
                    timeout(GRACE, child.wait()).await.ok();
                }
                child.kill().await.ok();
            }
        }
        let status = child.wait().await.map_or_else(|cause| cause.to_string(), |status| status.to_string());
        drop(process);
        asking.iter().for_each(|task| task.abort());
        // What it wrote before it died still counts. A descendant may keep the pipes open for ever.
        for mut reader in readers {
            if timeout(Duration::from_millis(500), &mut reader).await.is_err() {
                reader.abort();
                reader.await.ok();
            }
        }
        tracing::info!(status, "Codex ended");
        let complaint = self.state().last_error_line.clone();
        self.ending.set(Ending::Fault(msg!("codex-crashed", status = status, complaint = complaint))).ok();
        (self.sink)(Event::Lost);
        self.ended.set(self.ending.wait().await.clone()).ok();
        self.state().waiting.clear();
        self.changed.notify_waiters();
    }

    async fn read_lines(self: Arc<Self>, output: ChildStdout) {
        let mut lines = BufReader::with_capacity(1 << 16, output).split(b'\n');
        while let Ok(Some(line)) = lines.next_segment().await {
            let Ok(line) = serde_json::from_slice::<Line>(&line) else { continue };
            match (line.id, line.method) {
                // The turns that our own ending cuts off are reported by `Lost`.
                (_, Some(_)) if self.is_ending() => {}
                (None, Some(method)) => {
                    if let Some((chat, notification)) = Notification::read(method, line.params) {
                        self.on_notification(chat, notification);
                    }
                }
                (Some(id), Some(method)) => self.on_request(id, &method, line.params),
                (Some(id), None) => {
                    if let Some(waiting) = id.as_u64().and_then(|id| self.state().waiting.remove(&id)) {
                        let reply = line.error.map_or(Ok(line.result), |refusal| Err(read::refusal(&refusal)));
                        if let (Err(late), Some(request)) = (waiting.send(reply), id.as_u64()) {
                            self.on_late_reply(request, &late.unwrap_or_default());
                        }
                    }
                }
                (None, None) => {}
            }
        }
    }

    /// Keeps the reason that Codex gives for giving up. Its log lines may hold chat text, so they are dropped.
    async fn read_error_lines(self: Arc<Self>, errors: ChildStderr) {
        let mut lines = BufReader::new(errors).split(b'\n');
        while let Ok(Some(line)) = lines.next_segment().await {
            let line = String::from_utf8_lossy(&line);
            self.note_failed_renewal(&line);
            if line.starts_with("Error") || line.starts_with("error") {
                self.state().last_error_line = excerpt(&line, 400);
            }
        }
    }

    /// Notices a hang also while nothing is being asked.
    async fn watch_for_hang(self: Arc<Self>) {
        loop {
            sleep(self.patience / 2).await;
            self.demand("thread/loaded/list", json!({"limit": 1})).await.ok();
        }
    }
}

async fn write_lines(mut input: ChildStdin, mut lines: mpsc::UnboundedReceiver<String>) {
    while let Some(line) = lines.recv().await {
        if input.write_all(line.as_bytes()).await.is_err() || input.flush().await.is_err() {
            return;
        }
    }
}

/// Removes what has lain in the temporary folder for a week.
fn sweep(scratch: &Path) {
    for entry in fs::read_dir(scratch).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|about| about.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > Duration::from_hours(7 * 24)) {
            fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path())).ok();
        }
    }
}
