//! Taking hold of chats and letting go of them. Only one process at a time can write to a chat.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::events::Running;
use super::models::Choice;
use super::read::{self, optional, text};
use super::sandbox::lacks_profile;
use super::server::Server;
use super::write;
use crate::backend::{Error, Trouble};
use crate::base::{ChatId, TurnId};
use crate::model::chat::{Sandbox, TurnReport};

/// A process that has just died may hold a chat for this long.
pub const LINGER: Duration = Duration::from_secs(2);
/// Marks a chat without tools, which Codex has to be told anew whenever it loads the chat.
const SEALED: &str = "orchestrator_without_tools";
/// Marks the copy of a chat that another client made.
const ADOPTED: &str = "orchestrator_adopted";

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
    /// The turn may have no approvals, but Codex could not be told not to ask.
    pub declines_approvals: bool,
}

impl Held {
    pub fn is_busy(&self) -> bool {
        self.starting || self.running.is_some()
    }
}

impl Server {
    /// Reads or changes what we know of a chat, if we hold it.
    pub fn held<T>(&self, chat: &ChatId, work: impl FnOnce(&mut Held) -> T) -> Option<T> {
        self.state().chats.get_mut(chat).map(work)
    }

    /// Tries until `wait` has passed.
    pub async fn hold(&self, chat: &ChatId, wait: Duration) -> Result<(), Error> {
        let sandbox = self.state().awaited_sandboxes.get(chat).cloned();
        self.load(chat, wait, sandbox.as_ref()).await
    }

    pub async fn load(&self, chat: &ChatId, wait: Duration, sandbox: Option<&Sandbox>) -> Result<(), Error> {
        if self.held(chat, |_| ()).is_some() {
            return Ok(());
        }
        let deadline = Instant::now() + wait;
        let mut params = self.loading(&self.thread(chat).await?).await?;
        let had_queue = !self.queued(chat).await?.is_empty();
        if let Some(sandbox) = sandbox {
            self.confine(&mut params, sandbox).await?;
        } else if had_queue
            && self.ask("config/read", json!({})).await?["config"]["sandbox_mode"] == "danger-full-access"
        {
            // A queued message states no sandbox, so it gets the configured one. In our process it always gets one.
            params["sandbox"] = "workspace-write".into();
        }
        // Events can overtake the reply.
        self.state().chats.insert(chat.clone(), Held { had_queue, sandbox: sandbox.cloned(), ..Held::default() });
        let reply = loop {
            match self.demand("thread/resume", params.clone()).await {
                Ok(reply) => break reply,
                Err(error) if error.kind == Trouble::Held && Instant::now() < deadline => {}
                Err(error) if lacks_profile(&error) && params["sandbox"].is_null() && sandbox.is_none() => {
                    params["sandbox"] = "workspace-write".into();
                }
                Err(error) => {
                    self.state().chats.remove(chat);
                    return Err(error);
                }
            }
            sleep(Duration::from_millis(100)).await;
        };
        self.note_loaded(&reply);
        self.state().awaited_sandboxes.remove(chat);
        if had_queue {
            // The queue starts by itself, and a turn of ours would be merged into its turn.
            let began = |held: &Held| held.turns > 0;
            self.until(Duration::from_secs(10), |state| state.chats.get(chat).is_none_or(began)).await?;
        }
        if let Some(sandbox) = sandbox {
            self.unname_profile(chat, sandbox).await;
        }
        Ok(())
    }

    /// The IDs of the messages in Codex's queue.
    pub async fn queued(&self, chat: &ChatId) -> Result<Vec<String>, Error> {
        let queue = self.ask_all("thread/queue/list", json!({"threadId": chat})).await?;
        Ok(queue.iter().map(|entry| text(&entry["clientUserMessageId"]).into()).collect())
    }

    /// The stored thread, unless it is archived.
    pub async fn thread(&self, chat: &ChatId) -> Result<Value, Error> {
        let thread = self.ask("thread/read", json!({"threadId": chat})).await?["thread"].take();
        let archived = Path::new(text(&thread["path"])).iter().any(|part| part == "archived_sessions");
        if archived { Err(Error::gone()) } else { Ok(thread) }
    }

    pub async fn draft(&self, folder: &Path, tools: bool, sandbox: Option<&Sandbox>) -> Result<ChatId, Error> {
        let mut params = if tools { json!({}) } else { self.sealed().await? };
        params["cwd"] = write::path(folder);
        if let Some(sandbox) = sandbox {
            // If a new chat can write to its folder, Codex marks that folder as trusted in the user's `config.toml`,
            // and from then on runs its hooks and tool servers.
            self.confine(&mut params, &Sandbox { read_only: true, ..sandbox.clone() }).await?;
        }
        let chat = self.note_loaded(&self.ask("thread/start", params).await?);
        if let Some(sandbox) = sandbox {
            self.held(&chat, |held| held.sandbox = Some(sandbox.clone()));
            self.unname_profile(&chat, sandbox).await;
        }
        Ok(chat)
    }

    pub async fn create(
        &self,
        name: &str,
        folder: &Path,
        tools: bool,
        sandbox: Option<&Sandbox>,
    ) -> Result<ChatId, Error> {
        let chat = self.draft(folder, tools, sandbox).await?;
        // Only a name or a turn makes Codex keep the chat.
        let named = self.ask("thread/name/set", json!({"threadId": chat, "name": name})).await;
        if named.is_err() {
            self.release(&chat).await?;
        }
        named.map(|_| chat)
    }

    pub async fn fork(&self, chat: &ChatId, last_turn: Option<TurnId>) -> Result<ChatId, Error> {
        let source = self.thread(chat).await?;
        let mut params = self.loading(&source).await?;
        params["lastTurnId"] = json!(last_turn);
        // The copy's first turn brings its sandbox. That of the last copied turn is not defined any more.
        params["sandbox"] = "workspace-write".into();
        // Left alone, Codex would send the copy's whole history to the default provider.
        params["modelProvider"] = source["modelProvider"].clone();
        params["model"] = source["model"].clone();
        if let Some(effort) = optional(&source["reasoningEffort"]) {
            params["config"]["model_reasoning_effort"] = effort.into();
        }
        if is_adopted(&source) {
            params["threadSource"] = ADOPTED.into();
        }
        Ok(self.note_loaded(&self.ask("thread/fork", params).await?))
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
        if self.demand("thread/unsubscribe", json!({"threadId": chat})).await?["status"] == "unsubscribed" {
            // A turn that is asked for while the chat closes may never be answered.
            self.until(self.patience, |state| !state.chats.contains_key(chat)).await?;
        }
        self.forget(chat);
        Ok(())
    }

    /// The parameters for resuming or forking a chat.
    async fn loading(&self, thread: &Value) -> Result<Value, Error> {
        let sealed = thread["threadSource"] == SEALED;
        let mut params = if sealed { self.sealed().await? } else { json!({}) };
        params["threadId"] = thread["id"].clone();
        params["excludeTurns"] = true.into();
        Ok(params)
    }

    async fn sealed(&self) -> Result<Value, Error> {
        let mut config = json!({"web_search": "disabled", "project_doc_max_bytes": 0});
        for feature in ["shell_tool", "view_image", "apps", "plugins", "image_generation"] {
            config[format!("features.{feature}")] = false.into();
        }
        let configured = self.ask("config/read", json!({})).await?;
        for name in configured["config"]["mcp_servers"].as_object().into_iter().flat_map(|servers| servers.keys()) {
            config["mcp_servers"][name]["enabled"] = false.into();
        }
        Ok(json!({"threadSource": SEALED, "config": config}))
    }

    fn note_loaded(&self, reply: &Value) -> ChatId {
        let chat = read::chat(&reply["thread"]).id;
        let mut state = self.state();
        let held = state.chats.entry(chat.clone()).or_default();
        held.provider = text(&reply["modelProvider"]).into();
        held.sticky = Choice { model: optional(&reply["model"]), effort: optional(&reply["reasoningEffort"]) };
        if is_adopted(&reply["thread"]) {
            held.default = Some(held.sticky.clone());
        }
        chat
    }
}

/// Whether another client made the chat, or the one that it is a copy of.
fn is_adopted(thread: &Value) -> bool {
    let is_ours = optional(&thread["originator"]).is_some_and(|client| client == env!("CARGO_PKG_NAME"));
    !is_ours || thread["threadSource"] == ADOPTED
}
