//! Turns Codex's notifications into events, and follows the turn that runs in each chat that we hold.

use std::collections::HashMap;
use std::sync::Arc;

use super::account::RENEWAL_FAILED;
use super::answer::Answer;
use super::holding::Held;
use super::protocol::{Notification, PlanStep, ThreadItem, ThreadTurn, TokenUsage, TurnNews};
use super::server::Server;
use super::{read, review, warnings};
use crate::backend::{ChatEvent, Event};
use crate::base::{ChatId, TurnId};
use crate::model::chat::{Body, ErrorKind, FileChange, Item, Outcome, Progress, TurnReport};
use crate::msg;

pub struct Running {
    pub turn: TurnId,
    is_review: bool,
    /// In a review, the turn that Codex takes an interrupt for.
    pub reviewers_turn: Option<TurnId>,
    /// The IDs of the messages whose receipts have come.
    pub messages: Vec<String>,
    /// The changes that have been announced, by item. A request for their approval does not repeat them.
    pub patches: HashMap<String, Vec<FileChange>>,
    /// The commands that have been announced and have not ended.
    commands: Vec<Item>,
    /// How many replies of the model have been counted.
    replies: u32,
    answer: Answer,
    report: TurnReport,
}

impl Running {
    fn new(turn: TurnId) -> Self {
        Self {
            report: TurnReport { only_talked: true, ..TurnReport::bare(turn.clone(), Outcome::Interrupted) },
            turn,
            is_review: false,
            reviewers_turn: None,
            messages: Vec::new(),
            patches: HashMap::new(),
            commands: Vec::new(),
            replies: 0,
            answer: Answer::default(),
        }
    }

    /// `None` for an item that is not worth telling.
    fn read(&self, received: &ThreadItem) -> Option<Item> {
        if self.is_review { review::item(received) } else { Some(read::item(received)) }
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
    pub fn on_notification(self: &Arc<Self>, chat: Option<ChatId>, notification: Notification) {
        match (notification, chat) {
            (Notification::RateLimitsUpdated(limits), _) => self.on_limits(&limits),
            (Notification::LoginCompleted(completion), _) => match completion.result() {
                Ok(()) => self.read_account_again(),
                Err(cause) => (self.sink)(Event::Note(msg!("codex-sign-in-failed", cause = cause))),
            },
            (Notification::AccountUpdated {}, _) => self.read_account_again(),
            (Notification::SandboxSetUp(completion), _) => self.state().account.set_up = Some(completion.result()),
            (Notification::CheckOutput(delta), _) => self.on_check_output(delta),
            (Notification::RequestResolved { request_id }, _) => self.close_requests(|open| open.wire_id == request_id),
            (Notification::Warning(warning), chat) => {
                self.note_broken_config(&warning);
                self.note_warning(chat, warning);
            }
            (Notification::ThreadRenamed { thread_name }, Some(chat)) => {
                self.tell(&chat, ChatEvent::Renamed(thread_name.unwrap_or_default()));
            }
            (Notification::ThreadClosed {}, Some(chat)) => self.forget(&chat),
            (Notification::TokensUsed { turn_id, token_usage }, Some(chat)) => {
                for event in self.held(&chat, |held| held.count_tokens(turn_id, &token_usage)).unwrap_or_default() {
                    self.tell(&chat, event);
                }
            }
            (Notification::Turn(news), Some(chat)) => self.on_turn_news(&chat, news),
            (_, None) => {}
        }
        self.changed.notify_waiters();
    }

    fn on_turn_news(self: &Arc<Self>, chat: &ChatId, news: TurnNews) {
        let failed_call = match &news {
            TurnNews::ItemCompleted { item, .. } => warnings::failed_call(item),
            _ => None,
        };
        // A chat that we do not hold is one that Codex runs for itself, such as a subagent's.
        let Some(event) = self.held(chat, |held| held.follow(news)).flatten() else { return };
        match event {
            ChatEvent::TurnEnded(report) => self.end_turn(chat, report),
            ChatEvent::TurnStarted { .. } => {
                self.tell(chat, event);
                self.tell_warnings(chat);
            }
            _ => self.tell(chat, event),
        }
        if let Some(failure) = failed_call {
            self.tell(chat, failure);
        }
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
        self.state().has_ended_a_turn = true;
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
    fn follow(&mut self, news: TurnNews) -> Option<ChatEvent> {
        Some(match news {
            TurnNews::Started { turn } => {
                self.starting = false;
                if let Some(running) = self.running.as_mut().filter(|running| running.is_review) {
                    running.reviewers_turn = Some(turn.id);
                    return None;
                }
                self.begin(Running::new(turn.id))
            }
            TurnNews::ItemStarted { turn_id, item } if review::opens_review(&item) => {
                self.begin(Running { is_review: true, ..Running::new(turn_id) })
            }
            TurnNews::Completed { turn } => ChatEvent::TurnEnded(self.complete(&turn)),
            TurnNews::ItemStarted { turn_id, item } => self.begin_item(turn_id, &item)?,
            TurnNews::ItemCompleted { turn_id, item } => self.complete_item(turn_id, &item)?,
            TurnNews::Delta { turn_id, item_id, delta } => {
                ChatEvent::Delta { turn: turn_id, item: item_id, text: delta }
            }
            TurnNews::SummaryPartAdded { summary_index: 0, .. } => return None,
            TurnNews::SummaryPartAdded { turn_id, item_id, .. } => {
                ChatEvent::Delta { turn: turn_id, item: item_id, text: "\n\n".into() }
            }
            TurnNews::PlanUpdated { turn_id, explanation, plan } => {
                let lines: Vec<String> = explanation.into_iter().chain(plan.iter().map(checklist_line)).collect();
                let item = Item { id: format!("plan-{turn_id}"), body: Body::Plan { text: lines.join("\n") } };
                ChatEvent::Item { turn: turn_id, item, done: true }
            }
            TurnNews::RequestFailed { will_retry: false, .. } => return None,
            TurnNews::RequestFailed { turn_id, error, .. } => {
                // A reply that broke off is not counted, but may have called a tool.
                if let Some(running) = self.running_turn(&turn_id) {
                    running.report.only_talked = false;
                }
                ChatEvent::Retrying { turn: turn_id, error: read::turn_error(&error) }
            }
        })
    }

    fn begin(&mut self, running: Running) -> ChatEvent {
        let turn = running.turn.clone();
        self.running = Some(running);
        self.turns += 1;
        ChatEvent::TurnStarted { turn }
    }

    fn running_turn(&mut self, turn: &TurnId) -> Option<&mut Running> {
        self.running.as_mut().filter(|running| running.turn == *turn)
    }

    fn begin_item(&mut self, turn: TurnId, received: &ThreadItem) -> Option<ChatEvent> {
        let mut item = read::item(received);
        // A reviewer's own answer begins, but never completes.
        let is_review = self.running_turn(&turn).is_some_and(|running| running.is_review);
        if is_review && matches!(item.body, Body::User { .. } | Body::Answer { .. } | Body::Commentary { .. }) {
            return None;
        }
        if let Body::Tool { progress, .. } = &mut item.body {
            *progress = Progress::Running;
        }
        if let Some(running) = self.running_turn(&turn) {
            running.see(&item, false);
        }
        Some(ChatEvent::Item { turn, item, done: false })
    }

    fn complete_item(&mut self, turn: TurnId, received: &ThreadItem) -> Option<ChatEvent> {
        let Some(running) = self.running_turn(&turn) else {
            return Some(ChatEvent::Item { turn, item: read::item(received), done: true });
        };
        let item = running.read(received)?;
        running.see(&item, true);
        running.answer.add(received);
        Some(ChatEvent::Item { turn, item, done: true })
    }

    fn count_tokens(&mut self, turn: Option<TurnId>, usage: &TokenUsage) -> Vec<ChatEvent> {
        let mut events = vec![ChatEvent::Tokens {
            total: usage.total.uncached(),
            context: usage.last.total_tokens,
            window: usage.model_context_window,
        }];
        // The same request can be reported twice.
        let is_new = self.total_tokens != usage.total.total_tokens;
        self.total_tokens = usage.total.total_tokens;
        let running = turn.and_then(|turn| self.running_turn(&turn));
        if is_new && let Some(Running { report, answer, replies, .. }) = running {
            *replies += 1;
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

    fn complete(&mut self, turn: &ThreadTurn) -> TurnReport {
        let id = turn.id.clone();
        let running = self.running.take_if(|running| running.turn == id);
        // A turn can fail before it has begun, and a review before its reviewer has.
        if running.as_ref().is_none_or(|running| running.is_review) {
            self.starting = false;
        }
        let Running { messages, commands, replies, answer, mut report, .. } =
            running.unwrap_or_else(|| Running::new(id));
        commands.iter().for_each(|unfinished| report.add(&unfinished.body));
        // Codex sends no item for a command that fails at once with words like "Permission denied", whatever it wrote
        // before. But after every call of a tool, the model replies again.
        report.only_talked &= replies == 1;
        report.end(read::outcome(turn, answer.text()));
        self.last = Some((messages, report.clone()));
        report
    }
}

fn checklist_line(step: &PlanStep) -> String {
    let mark = if step.status == "completed" { 'x' } else { ' ' };
    format!("- [{mark}] {}", step.step)
}
