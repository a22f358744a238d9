//! Turns the output of a running turn into events, and at last into its report.

use super::items::{TurnItems, turn_error};
use super::protocol::{Line, StreamEvent, SystemNote, TurnResult, Usage};
use crate::backend::ChatEvent;
use crate::base::TurnId;
use crate::model::chat::{Body, ErrorKind, Outcome, Progress, TurnReport};
use crate::msg;

pub struct Follower {
    turn: TurnId,
    items: TurnItems,
    /// What has not been passed on yet.
    pub events: Vec<ChatEvent>,
    /// The newest model request.
    request: Usage,
    /// The sums of the requests that have ended.
    tokens: u64,
    cached: u64,
    error_code: Option<String>,
    has_reached_limit: bool,
    pub result: Option<TurnResult>,
}

impl Follower {
    /// Its first events are the turn's start and the receipt for `message`.
    pub fn new(turn: TurnId, message: Body) -> Self {
        let mut follower = Self {
            items: TurnItems::new(turn.clone()),
            events: vec![ChatEvent::TurnStarted { turn: turn.clone() }],
            turn,
            request: Usage::default(),
            tokens: 0,
            cached: 0,
            error_code: None,
            has_reached_limit: false,
            result: None,
        };
        let index = follower.items.push(message);
        follower.tell_item(index);
        follower
    }

    pub fn take(&mut self, line: Line) {
        match line {
            Line::User(row) | Line::Assistant(row) => {
                for index in self.items.add(&row) {
                    self.tell_item(index);
                }
                self.error_code = row.error;
            }
            Line::StreamEvent { event } => self.take_stream(event),
            Line::System(SystemNote::ApiRetry { error, error_status }) => {
                let error = turn_error(Some(&error), error_status, &error);
                self.events.push(ChatEvent::Retrying { turn: self.turn.clone(), error });
            }
            Line::System(SystemNote::CompactBoundary) => {
                let index = self.items.push(Body::Compaction);
                self.tell_item(index);
            }
            Line::System(SystemNote::ModelFallback { original_model, fallback_model }) => {
                let warning = msg!("claude-other-model", from = original_model, to = fallback_model);
                self.events.push(ChatEvent::Warning(warning));
            }
            Line::RateLimitEvent { rate_limit_info } => self.has_reached_limit = rate_limit_info.status == "rejected",
            Line::Result(result) => self.result = Some(result),
            Line::System(SystemNote::Other) | Line::Other => {}
        }
    }

    fn take_stream(&mut self, event: StreamEvent) {
        let turn = self.turn.clone();
        match event {
            StreamEvent::MessageStart { message } => self.request = message.usage,
            StreamEvent::ContentBlockStart { content_block } => {
                if let Some(item) = self.items.begin(&content_block) {
                    self.events.push(ChatEvent::Item { turn, item: item.clone(), done: false });
                }
            }
            StreamEvent::ContentBlockDelta { delta } => {
                if let (Some(text), Some(item)) = (delta.text, self.items.streaming()) {
                    self.events.push(ChatEvent::Delta { turn, item: item.id.clone(), text });
                }
            }
            StreamEvent::MessageDelta { delta, usage } => {
                self.request.output_tokens = usage.output_tokens;
                self.tokens += self.request.uncached();
                self.cached += self.request.cached();
                // A budget gains nothing by interrupting a turn that is about to end.
                if delta.stop_reason.as_deref() == Some("tool_use") && self.items.answer().is_empty() {
                    self.events.push(ChatEvent::Spent { turn, tokens: self.tokens, cached: self.cached });
                }
            }
            StreamEvent::Other => {}
        }
    }

    fn tell_item(&mut self, index: usize) {
        let item = self.items.items[index].clone();
        let done = !matches!(item.body, Body::Tool { progress: Progress::Running, .. });
        self.events.push(ChatEvent::Item { turn: self.turn.clone(), item, done });
    }

    /// How many tokens the model has last read and written.
    pub fn context(&self) -> u64 {
        self.request.uncached() + self.request.cached()
    }

    /// For a process that has ended.
    pub fn report(&self) -> TurnReport {
        let mut report = TurnReport::bare(self.turn.clone(), Outcome::Interrupted);
        let reported = self.result.as_ref().map(|result| result.usage).unwrap_or_default();
        report.tokens = self.tokens.max(reported.uncached());
        report.cached = self.cached.max(reported.cached());
        for item in &self.items.items {
            report.add(&item.body);
        }
        report.end(self.outcome());
        // None of its tools changes a file.
        report.only_talked = true;
        report
    }

    fn outcome(&self) -> Outcome {
        let Some(result) = &self.result else { return Outcome::Interrupted };
        let reason = result.terminal_reason.as_deref().unwrap_or("completed");
        if reason.starts_with("aborted") {
            return Outcome::Interrupted;
        }
        // An administrator's Stop hook runs only after the answer. Every other reason has cut the model's work short.
        if !result.is_error && ["completed", "stop_hook_prevented"].contains(&reason) {
            return Outcome::Answer(self.items.answer());
        }
        let message = if result.is_error {
            result.result.clone().unwrap_or_else(|| result.errors.join("\n"))
        } else {
            reason.to_owned()
        };
        let mut error = turn_error(self.error_code.as_deref(), result.api_error_status, &message);
        // Paid extra usage goes on past the limit, so an error after it can have any cause.
        let is_rate_limit = self.error_code.as_deref() == Some("rate_limit") || result.api_error_status == Some(429);
        if (self.has_reached_limit && is_rate_limit) || reason == "five_hour_line_reached" {
            error.kind = ErrorKind::UsageLimit;
        }
        Outcome::Failed(error)
    }
}
