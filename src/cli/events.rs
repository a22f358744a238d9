//! Prints a run's events, as lines for people or as JSON.

use std::collections::HashSet;

use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};

use super::output::{print_line, say};
use crate::engine::state::WorkState;
use crate::journal::{Entry, Event};
use crate::model::chat::Outcome;
use crate::model::inbox::{Cause, Decision, InboxItem};
use crate::{i18n, t};

pub(super) struct Printer {
    json: bool,
    told_inbox_items: HashSet<u64>,
    told_end: bool,
}

impl Printer {
    pub(super) fn new(json: bool) -> Self {
        Self { json, told_inbox_items: HashSet::new(), told_end: false }
    }

    pub(super) fn entry(&mut self, entry: &Entry) {
        let Some(message) = entry.event.msg().map(|msg| msg.to_string()) else { return };
        match &entry.event {
            Event::NeedsYou { inbox_item } => drop(self.told_inbox_items.insert(inbox_item.id)),
            Event::RunFinished { .. } => self.told_end = true,
            _ => {}
        }
        if self.json {
            let at = DateTime::from_timestamp_millis(entry.at)
                .unwrap_or_default()
                .to_rfc3339_opts(SecondsFormat::Millis, true);
            let (event, Value::Object(details)) = details(&entry.event) else { return };
            let mut line = json!({"event": event, "at": at, "run": entry.run, "message": message});
            details.into_iter().for_each(|(key, value)| line[key] = value);
            print_line(&line);
        } else {
            say(&format!("{}  {message}", i18n::clock(entry.at)));
        }
    }

    pub(super) fn is_json(&self) -> bool {
        self.json
    }

    /// Says how the run stands, as far as its events have not. `result` is shown unless something waits.
    pub(super) fn rest(&mut self, state: &WorkState, result: Option<&str>) {
        let Some(run) = &state.run else { return };
        let inbox_items: Vec<&InboxItem> = state.inbox_items.iter().filter(|inbox_item| inbox_item.in_run).collect();
        let untold = inbox_items.iter().filter(|inbox_item| !self.told_inbox_items.contains(&inbox_item.id));
        let mut events: Vec<Event> =
            untold.map(|&inbox_item| Event::NeedsYou { inbox_item: Box::new(inbox_item.clone()) }).collect();
        if !self.told_end
            && let Some(end) = run.end
        {
            events.push(Event::RunFinished { end, spent: run.spent });
        }
        for event in events {
            self.entry(&Entry { seq: 0, at: crate::runtime::now(), run: Some(run.id.clone()), event });
        }
        if self.json {
            return;
        }
        let answer = match inbox_items.first() {
            Some(inbox_item) => inbox_item.shown(ToString::to_string),
            None => result.map(str::to_owned),
        };
        if let Some(answer) = answer {
            say(&format!("\n{answer}"));
        }
        if let Some(inbox_item) = inbox_items.first() {
            say(&format!("\n{}", t!("cli-ways-on", ways = ways_on(inbox_item).join("\n  "))));
        }
    }
}

/// The commands that go on from an inbox item.
fn ways_on(inbox_item: &InboxItem) -> Vec<String> {
    let mut ways = Vec::new();
    if inbox_item.allows(&Decision::Resume) {
        ways.push(format!("resume  ({})", inbox_item.resume_label()));
    }
    if inbox_item.allows(&Decision::Reject(String::new())) {
        ways.extend(["resume --answer TEXT".to_owned(), "resume --reject".to_owned()]);
    }
    if !inbox_item.statuses.is_empty() {
        ways.push(format!("resume --status {}", inbox_item.statuses.join("|")));
    }
    if let Cause::Pick { candidates } = &inbox_item.cause {
        ways.extend(candidates.iter().map(|own| format!("resume --pick {}  (diff {})", own.number, own.run)));
    }
    if inbox_item.cause == Cause::ChatHeld {
        ways.push("resume --if-held fork|queue".to_owned());
    }
    ways.extend(inbox_item.allows(&Decision::CheckAgain).then(|| "resume --check-again".to_owned()));
    ways.extend(inbox_item.allows(&Decision::Skip).then(|| "resume --skip".to_owned()));
    ways.push("stop".to_owned());
    ways
}

/// The event's public name and fields. They are kept apart from the journal's, which may change.
fn details(event: &Event) -> (&'static str, Value) {
    match event {
        Event::RunStarted { workflow, max_turns, .. } => {
            ("run_started", json!({"workflow": workflow, "max_turns": max_turns}))
        }
        Event::RunFinished { end, spent } => (
            "run_finished",
            json!({
                "end": end, "finished": end.is_finished(), "turns": spent.turns, "tokens": spent.tokens,
                "cached": spent.cached,
            }),
        ),
        Event::NeedsYou { inbox_item } => {
            if let Cause::Question { question, options } = &inbox_item.cause {
                return ("question", json!({"agent": inbox_item.name, "text": question, "options": options}));
            }
            let cause = json!(inbox_item.cause)["kind"].take();
            let text = inbox_item.shown(ToString::to_string);
            let reason = inbox_item.reason().to_string();
            let agent = Some(&inbox_item.name).filter(|name| !name.is_empty());
            (
                "needs_you",
                json!({"reason": reason, "cause": cause, "agent": agent, "statuses": inbox_item.statuses, "text": text}),
            )
        }
        Event::Queued { content } => {
            ("handoff_queued", json!({"handoff": content.id, "agent": content.to, "from": content.payload.senders()}))
        }
        Event::Confirmed { handoff, name, chat, turn, .. } => {
            ("turn_started", json!({"handoff": handoff, "agent": name, "chat": chat, "turn": turn}))
        }
        Event::TurnEnded { handoff, name, chat, report, .. } => {
            let (outcome, text) = match &report.outcome {
                Outcome::Answer(text) => ("answered", Some(text)),
                Outcome::Failed(error) => ("failed", Some(&error.message)),
                Outcome::Interrupted => ("interrupted", None),
            };
            let turn = &report.turn;
            let tokens = report.tokens;
            let details = json!({
                "handoff": handoff, "agent": name, "chat": chat, "turn": turn, "outcome": outcome, "text": text, "tokens": tokens,
                "cached": report.cached,
            });
            ("turn_ended", details)
        }
        Event::ItemChanged { run, label, state, .. } => {
            ("item", json!({"item_run": run, "number": label.number, "text": label.text, "state": state}))
        }
        Event::Routed { name, status, .. } => ("routed", json!({"agent": name, "status": status})),
        Event::Counted { node, count, limit } => ("counted", json!({"node": node, "count": count, "limit": limit})),
        Event::Checked { node, result, .. } => {
            ("checked", json!({"node": node, "exit_code": result.exit_code, "text": result.output}))
        }
        Event::Waiting { name, until, quota } => {
            ("waiting", json!({"agent": name, "until": DateTime::from_timestamp_millis(*until), "quota": quota}))
        }
        _ => ("note", json!({})),
    }
}
