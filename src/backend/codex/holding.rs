//! Taking hold of chats and letting go of them. Only one process at a time can write to a chat.

use std::path::Path;
use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::time::{Instant, sleep};

use super::events::Running;
use super::protocol::{
    Choice, ExistingThread, LoadedThread, ModeKind, QueuedMessage, StatusReply, Thread, ThreadParams, ThreadReply,
    parse,
};
use super::sandbox::lacks_profile;
use super::server::Server;
use crate::backend::{Error, FirstTurn, Trouble};
use crate::base::paths::plain;
use crate::base::{ChatId, TurnId};
use crate::model::chat::{Sandbox, TurnReport};

/// A process that has just died may hold a chat for this long.
pub const LINGER: Duration = Duration::from_secs(2);
/// Marks a chat without tools, which Codex has to be told anew whenever it loads the chat.
const WITHOUT_TOOLS: &str = "orchestrator_without_tools";
/// Marks the copy of a chat that another client made.
const ADOPTED: &str = "orchestrator_adopted";
/// Codex's plain sandbox, for a chat that is loaded without a profile of ours.
const PLAIN_SANDBOX: &str = "workspace-write";

/// A chat that is loaded in our process.
#[derive(Default)]
pub struct Held {
    /// We have asked for a turn, and it has not begun yet.
    pub starting: bool,
    pub running: Option<Running>,
    /// How many turns have begun since we took the chat.
    pub turns: u64,
    /// The messages and the report of the newest turn that has ended.
    pub last: Option<(Vec<String>, TurnReport)>,
    pub total_tokens: u64,
    /// Codex's queue was not empty when we took the chat.
    pub had_queue: bool,
    /// The sandbox whose profile it was loaded with.
    pub sandbox: Option<Sandbox>,
    pub provider: String,
    /// The model and the effort that a turn gets unless it names others.
    pub sticky: Choice,
    /// Those of an agent that names none: an adopted chat's own, or else those of the user's configuration.
    pub default: Option<Choice>,
    /// The mode that its last turn had, or that it was loaded in.
    pub mode: ModeKind,
    /// Whether reasoning summaries have been settled since it was loaded.
    pub has_settled_summaries: bool,
    /// The turn may have no approvals, but Codex could not be told not to ask.
    pub declines_approvals: bool,
}

impl Held {
    pub fn is_busy(&self) -> bool {
        self.starting || self.running.is_some()
    }

    /// Notes that we are about to ask for a turn, unless one runs or has been asked for.
    pub fn claim_for_turn(&mut self) -> Result<(), Error> {
        if self.is_busy() {
            return Err(Error::busy());
        }
        self.starting = true;
        Ok(())
    }
}

impl Server {
    /// Reads or changes what we know of a chat, if we hold it.
    pub fn held<T>(&self, chat: &ChatId, work: impl FnOnce(&mut Held) -> T) -> Option<T> {
        self.state().chats.get_mut(chat).map(work)
    }

    pub fn holds(&self, chat: &ChatId) -> bool {
        self.state().chats.contains_key(chat)
    }

    /// Tries until `wait` has passed.
    pub async fn hold(&self, chat: &ChatId, wait: Duration) -> Result<(), Error> {
        let sandbox = self.state().awaited_sandboxes.get(chat).cloned();
        self.load(chat, wait, sandbox.as_ref()).await
    }

    pub async fn load(&self, chat: &ChatId, wait: Duration, sandbox: Option<&Sandbox>) -> Result<(), Error> {
        if self.holds(chat) {
            return Ok(());
        }
        let deadline = Instant::now() + wait;
        let mut params = self.params_for_loading(&self.thread(chat).await?).await?;
        let had_queue = !self.queued(chat).await?.is_empty();
        if let Some(sandbox) = sandbox {
            self.confine(&mut params, sandbox).await?;
        } else if had_queue && self.settings(None).await?.sandbox_mode.as_deref() == Some("danger-full-access") {
            // A queued message states no sandbox, so it gets the configured one. In our process it always gets one.
            params.sandbox = Some(PLAIN_SANDBOX);
        }
        // Events can overtake the reply.
        self.state().chats.insert(chat.clone(), Held { had_queue, sandbox: sandbox.cloned(), ..Held::default() });
        let reply = loop {
            match self.demand("thread/resume", json!(params)).await.and_then(parse) {
                Ok(reply) => break reply,
                Err(error) if error.kind == Trouble::Held && Instant::now() < deadline => {}
                Err(error) if lacks_profile(&error) && params.sandbox.is_none() && sandbox.is_none() => {
                    params.sandbox = Some(PLAIN_SANDBOX);
                }
                Err(error) => {
                    self.state().chats.remove(chat);
                    return Err(error);
                }
            }
            sleep(Duration::from_millis(100)).await;
        };
        self.note_loaded(reply);
        self.state().awaited_sandboxes.remove(chat);
        if had_queue {
            // The queue starts by itself, and a turn of ours would be merged into its turn.
            let began = |held: &Held| held.turns > 0;
            self.until(Duration::from_secs(10), |state| state.chats.get(chat).is_none_or(began)).await?;
        }
        if let Some(sandbox) = sandbox {
            self.remove_stored_profile(chat, sandbox).await;
        }
        Ok(())
    }

    /// The IDs of the messages in Codex's queue.
    pub async fn queued(&self, chat: &ChatId) -> Result<Vec<String>, Error> {
        let queue: Vec<QueuedMessage> = self.query_all("thread/queue/list", json!({"threadId": chat})).await?;
        Ok(queue.into_iter().map(|entry| entry.client_user_message_id).collect())
    }

    /// The stored thread, unless it is archived.
    pub async fn thread(&self, chat: &ChatId) -> Result<Thread, Error> {
        let ThreadReply { thread } = self.query("thread/read", json!({"threadId": chat})).await?;
        let archived = thread.path.iter().flatten().any(|part| part == "archived_sessions");
        if archived { Err(Error::gone()) } else { Ok(thread) }
    }

    pub async fn draft(&self, folder: &Path, tools: bool, first: Option<&FirstTurn>) -> Result<ChatId, Error> {
        let mut params = if tools { ThreadParams::default() } else { self.params_without_tools().await? };
        params.cwd = Some(plain(folder));
        if let Some(FirstTurn { destination, model, sandbox, .. }) = first {
            params.model_provider.clone_from(&destination.provider);
            params.model.clone_from(model);
            // If a new chat can write to its folder, Codex marks that folder as trusted in the user's `config.toml`,
            // and from then on runs its hooks and tool servers.
            self.confine(&mut params, &Sandbox { read_only: true, ..sandbox.clone() }).await?;
        }
        let chat = self.note_loaded(self.query("thread/start", json!(params)).await?);
        if let Some(FirstTurn { sandbox, .. }) = first {
            self.held(&chat, |held| held.sandbox = Some(sandbox.clone()));
            self.remove_stored_profile(&chat, sandbox).await;
        }
        Ok(chat)
    }

    pub async fn create(
        &self,
        name: &str,
        folder: &Path,
        tools: bool,
        first: Option<&FirstTurn>,
    ) -> Result<ChatId, Error> {
        let chat = self.draft(folder, tools, first).await?;
        // Only a name or a turn makes Codex keep the chat.
        let named = self.ask("thread/name/set", json!({"threadId": chat, "name": name})).await;
        if named.is_err() {
            self.release(&chat).await?;
        }
        named.map(|_| chat)
    }

    /// `mark` is stored with the copy, at the end of its `threadSource`.
    pub async fn fork(&self, chat: &ChatId, last_turn: Option<TurnId>, mark: &str) -> Result<ChatId, Error> {
        let source = self.thread(chat).await?;
        let mut params = self.params_for_loading(&source).await?;
        params.last_turn_id = last_turn;
        // The copy's first turn brings its sandbox. That of the last copied turn is not defined any more.
        params.sandbox = Some(PLAIN_SANDBOX);
        // Left alone, Codex would send the copy's whole history to the default provider.
        params.model_provider = Some(source.model_provider.clone());
        params.model.clone_from(&source.model);
        if let Some(effort) = source.reasoning_effort.clone() {
            params.config.insert("model_reasoning_effort".into(), effort.into());
        }
        if is_adopted(&source) {
            params.thread_source = Some(format!("{ADOPTED}{mark}"));
        } else if !mark.is_empty() {
            params.thread_source = Some(format!("orchestrator{mark}"));
        }
        Ok(self.note_loaded(self.query("thread/fork", json!(params)).await?))
    }

    pub async fn archive(&self, chat: &ChatId) -> Result<(), Error> {
        self.ask("thread/archive", json!({"threadId": chat})).await?;
        self.forget(chat);
        Ok(())
    }

    pub async fn release(&self, chat: &ChatId) -> Result<(), Error> {
        if self.held(chat, |held| held.is_busy()) != Some(false) {
            return Ok(());
        }
        let reply: StatusReply = parse(self.demand("thread/unsubscribe", json!({"threadId": chat})).await?)?;
        if reply.status == "unsubscribed" {
            // A turn that is asked for while the chat closes may never be answered.
            self.until(self.patience, |state| !state.chats.contains_key(chat)).await?;
        }
        self.forget(chat);
        Ok(())
    }

    /// The parameters for resuming or forking a chat.
    async fn params_for_loading(&self, thread: &Thread) -> Result<ThreadParams, Error> {
        let is_without_tools = thread.thread_source.as_deref() == Some(WITHOUT_TOOLS);
        let mut params = if is_without_tools { self.params_without_tools().await? } else { ThreadParams::default() };
        params.existing = Some(ExistingThread { thread_id: thread.id.clone(), exclude_turns: true });
        Ok(params)
    }

    async fn params_without_tools(&self) -> Result<ThreadParams, Error> {
        let mut config = Map::new();
        config.insert("web_search".into(), "disabled".into());
        config.insert("project_doc_max_bytes".into(), 0.into());
        for feature in ["shell_tool", "view_image", "apps", "plugins", "image_generation"] {
            config.insert(format!("features.{feature}"), false.into());
        }
        let servers = self.settings(None).await?.mcp_servers;
        if !servers.is_empty() {
            let disabled: Value = servers.into_keys().map(|name| (name, json!({"enabled": false}))).collect();
            config.insert("mcp_servers".into(), disabled);
        }
        Ok(ThreadParams { thread_source: Some(WITHOUT_TOOLS.to_owned()), config, ..ThreadParams::default() })
    }

    fn note_loaded(&self, loaded: LoadedThread) -> ChatId {
        let mut state = self.state();
        let held = state.chats.entry(loaded.thread.id.clone()).or_default();
        held.provider = loaded.model_provider;
        held.sticky = Choice { model: loaded.model, effort: loaded.reasoning_effort };
        held.mode = loaded.collaboration_mode.map(|stored| stored.mode).unwrap_or_default();
        if is_adopted(&loaded.thread) {
            held.default = Some(held.sticky.clone());
        }
        loaded.thread.id
    }
}

/// Whether another client made the chat, or the one that it is a copy of.
fn is_adopted(thread: &Thread) -> bool {
    let is_ours = thread.originator.as_deref() == Some(env!("CARGO_PKG_NAME"));
    !is_ours || thread.thread_source.as_ref().is_some_and(|source| source.starts_with(ADOPTED))
}
