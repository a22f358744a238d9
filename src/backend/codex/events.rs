//! Turns Codex's notifications into events, and follows the turn that runs in each chat that we hold.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::account::RENEWAL_FAILED;
use super::answer::Answer;
use super::holding::Held;
use super::read::{self, list, optional, text};
use super::server::Server;
use super::warnings;
use crate::backend::{ChatEvent, Event};
use crate::base::{ChatId, TurnId};
use crate::model::chat::{Body, ErrorKind, FileChange, Item, Outcome, Progress, TurnReport};
use crate::msg;

pub struct Running {
    pub turn: TurnId,
    /// The IDs of the messages whose receipts have come.
    pub messages: Vec<String>,
    /// The changes that have been announced, by item. A request for their approval does not repeat them.
    pub patches: HashMap<String, Vec<FileChange>>,
    /// The commands that have been announced and have not ended.
    commands: Vec<Item>,
    answer: Answer,
    report: TurnReport,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TokenUsage {
    /// The chat's sum.
    total: TokenCount,
    /// The newest model request.
    last: TokenCount,
    model_context_window: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TokenCount {
    total_tokens: u64,
    /// With the cached ones.
    input_tokens: u64,
    cached_input_tokens: u64,
    output_tokens: u64,
}

impl TokenCount {
    /// The figure that Codex itself shows as used.
    fn uncached(&self) -> u64 {
        self.input_tokens.saturating_sub(self.cached_input_tokens) + self.output_tokens
    }
}

impl Running {
    fn new(turn: TurnId) -> Self {
        let report = TurnReport::bare(turn.clone(), Outcome::Interrupted);
        let (messages, patches, commands, answer) = Default::default();
        Self { turn, messages, patches, commands, answer, report }
    }

    fn see(&mut self, item: &Item, done: bool) {
        match (&item.body, done) {
            (Body::User { message, .. }, true) => self.messages.extend(message.clone()),
            (Body::Files { changes, .. }, false) => drop(self.patches.insert(item.id.clone(), changes.clone())),
            (Body::Files { .. }, true) => drop(self.patches.remove(&item.id)),
            (Body::Command { .. }, false) => self.commands.push(item.clone()),
            (Body::Command { .. }, true) => self.commands.retain(|open| open.id != item.id),
            _ => {}
        }
        if done {
            self.report.add(&item.body);
        }
    }
}

impl Server {
    pub fn on_notification(self: &Arc<Self>, method: &str, params: &Value) {
        let chat = ChatId::from(text(&params["threadId"]));
        match method {
            "account/rateLimits/updated" => self.on_limit(&params["rateLimits"]),
            "account/login/completed" if params["success"] == false => {
                (self.sink)(Event::Note(msg!("codex-sign-in-failed", cause = text(&params["error"]))));
            }
            "account/updated" | "account/login/completed" => {
                let server = self.clone();
                tokio::spawn(async move { server.read_account().await });
            }
            "windowsSandbox/setupCompleted" => {
                let failure = (params["success"] != true).then(|| text(&params["error"]).to_owned());
                self.state().account.set_up = Some(failure.map_or(Ok(()), Err));
            }
            "command/exec/outputDelta" => self.on_check_output(params),
            "serverRequest/resolved" => self.close_requests(|open| open.wire_id == params["requestId"]),
            "thread/name/updated" => self.tell(&chat, ChatEvent::Renamed(text(&params["threadName"]).into())),
            "thread/closed" => self.forget(&chat),
            "thread/tokenUsage/updated" => {
                for event in self.held(&chat, |held| held.count_tokens(params)).unwrap_or_default() {
                    self.tell(&chat, event);
                }
            }
            "configWarning" => {
                self.note_broken_config(params);
                self.note_warning(&chat, method, params);
            }
            "warning"
            | "guardianWarning"
            | "deprecationNotice"
            | "model/rerouted"
            | "mcpServer/startupStatus/updated"
            | "hook/completed" => self.note_warning(&chat, method, params),
            // A chat that we do not hold is one that Codex runs for itself, such as a subagent's.
            _ => match self.held(&chat, |held| held.follow(method, params)).flatten() {
                Some(ChatEvent::TurnEnded(report)) => self.end_turn(&chat, report),
                Some(event @ ChatEvent::TurnStarted { .. }) => {
                    self.tell(&chat, event);
                    self.tell_warnings(&chat);
                }
                Some(event @ ChatEvent::Item { done: true, .. }) => {
                    self.tell(&chat, event);
                    if let Some(failure) = warnings::failed_call(&params["item"]) {
                        self.tell(&chat, failure);
                    }
                }
                Some(event) => self.tell(&chat, event),
                None => {}
            },
        }
        self.changed.notify_waiters();
    }

    pub fn tell(&self, chat: &ChatId, event: ChatEvent) {
        (self.sink)(Event::Chat(chat.clone(), event));
    }

    /// For a chat that is no longer loaded.
    pub fn forget(&self, chat: &ChatId) {
        let running = self.state().chats.remove(chat).and_then(|held| held.running);
        self.state().account.warnings.forget(chat);
        self.close_requests(|open| open.chat == *chat);
        if let Some(running) = running {
            self.tell(chat, ChatEvent::TurnEnded(running.report));
        }
    }

    fn end_turn(self: &Arc<Self>, chat: &ChatId, mut report: TurnReport) {
        self.state().proven = true;
        if let Outcome::Failed(error) = &mut report.outcome
            && error.message.contains(read::LOGIN_REFUSED)
            && let Some(cause) = self.state().account.renewal_failure()
        {
            // The login is as good as before, once the token server is back.
            error.kind = ErrorKind::Passing;
            error.message = format!("{RENEWAL_FAILED}: {cause}");
        }
        if matches!(&report.outcome, Outcome::Failed(error) if error.kind == ErrorKind::UsageLimit) {
            self.refresh_quota();
        }
        self.close_requests(|open| open.turn.as_ref() == Some(&report.turn));
        self.tell(chat, ChatEvent::TurnEnded(report));
    }
}

impl Held {
    fn follow(&mut self, method: &str, params: &Value) -> Option<ChatEvent> {
        let turn = TurnId::from(params["turnId"].as_str().unwrap_or_else(|| text(&params["turn"]["id"])));
        let running = self.running.as_mut().filter(|running| running.turn == turn);
        let delta = |more: &str| ChatEvent::Delta {
            turn: turn.clone(),
            item: text(&params["itemId"]).into(),
            text: more.into(),
        };
        Some(match method {
            "turn/started" => {
                self.starting = false;
                self.running = Some(Running::new(turn.clone()));
                self.turns += 1;
                ChatEvent::TurnStarted { turn }
            }
            "turn/completed" => ChatEvent::TurnEnded(self.complete(&params["turn"])),
            "item/started" | "item/completed" => {
                let (mut item, done) = (read::item(&params["item"]), method == "item/completed");
                if let (Body::Tool { progress, .. }, false) = (&mut item.body, done) {
                    *progress = Progress::Running;
                }
                if let Some(running) = running {
                    running.see(&item, done);
                    if done {
                        running.answer.add(&params["item"]);
                    }
                }
                ChatEvent::Item { turn, item, done }
            }
            "item/agentMessage/delta"
            | "item/plan/delta"
            | "item/reasoning/summaryTextDelta"
            | "item/commandExecution/outputDelta" => delta(text(&params["delta"])),
            "item/reasoning/summaryPartAdded" if params["summaryIndex"] != 0 => delta("\n\n"),
            "turn/plan/updated" => {
                let steps = list(&params["plan"]).iter().map(|step| {
                    format!("- [{}] {}", if step["status"] == "completed" { 'x' } else { ' ' }, text(&step["step"]))
                });
                let lines: Vec<String> = optional(&params["explanation"]).into_iter().chain(steps).collect();
                let item = Item { id: format!("plan-{turn}"), body: Body::Plan { text: lines.join("\n") } };
                ChatEvent::Item { turn, item, done: true }
            }
            "error" if params["willRetry"] == true => {
                ChatEvent::Retrying { turn, error: read::turn_error(&params["error"]) }
            }
            _ => return None,
        })
    }

    fn count_tokens(&mut self, params: &Value) -> Vec<ChatEvent> {
        let Ok(usage) = TokenUsage::deserialize(&params["tokenUsage"]) else { return Vec::new() };
        let mut events = vec![ChatEvent::Tokens {
            total: usage.total.uncached(),
            context: usage.last.total_tokens,
            window: usage.model_context_window,
        }];
        // The same request can be reported twice.
        let is_new = self.total_tokens != usage.total.total_tokens;
        self.total_tokens = usage.total.total_tokens;
        let running = self.running.as_mut().filter(|running| *running.turn == *text(&params["turnId"]));
        if is_new && let Some(Running { report, answer, .. }) = running {
            report.tokens += usage.last.uncached();
            report.cached += usage.last.cached_input_tokens;
            // A budget gains nothing by interrupting a turn that is about to end.
            if !answer.is_final() {
                events.push(ChatEvent::Spent {
                    turn: report.turn.clone(),
                    tokens: report.tokens,
                    cached: report.cached,
                });
            }
        }
        events
    }

    fn complete(&mut self, turn: &Value) -> TurnReport {
        let id = read::turn_id(turn);
        let running = self.running.take_if(|running| running.turn == id);
        // A turn can fail before it has begun.
        self.starting &= running.is_some();
        let Running { messages, commands, answer, mut report, .. } = running.unwrap_or_else(|| Running::new(id));
        commands.iter().for_each(|unfinished| report.add(&unfinished.body));
        report.end(read::outcome(turn, answer.text()));
        self.last = Some((messages, report.clone()));
        report
    }
}
