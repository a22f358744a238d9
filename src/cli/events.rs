//! Prints a run's events, as lines for people or as JSON.

use std::collections::HashSet;

use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};

use super::output::{print_line, say};
use crate::model::chat::Outcome;
use crate::model::desk::Desk;
use crate::model::journal::{Entry, Event};
use crate::model::need::{Cause, Need, Remedy};
use crate::{i18n, t};

pub(super) struct Printer {
    json: bool,
    told_needs: HashSet<u64>,
    told_end: bool,
}

impl Printer {
    pub(super) fn new(json: bool) -> Self {
        Self { json, told_needs: HashSet::new(), told_end: false }
    }

    pub(super) fn entry(&mut self, entry: &Entry) {
        let Some(message) = entry.event.msg().map(|msg| msg.to_string()) else { return };
        match &entry.event {
            Event::NeedsYou { need } => drop(self.told_needs.insert(need.id)),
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
    pub(super) fn rest(&mut self, desk: &Desk, result: Option<&str>) {
        let Some(run) = &desk.run else { return };
        let needs: Vec<&Need> = desk.needs.iter().filter(|need| need.in_run).collect();
        let untold = needs.iter().filter(|need| !self.told_needs.contains(&need.id));
        let mut events: Vec<Event> = untold.map(|&need| Event::NeedsYou { need: Box::new(need.clone()) }).collect();
        events.extend(run.end.filter(|_| !self.told_end).map(|end| Event::RunFinished { end, spent: run.spent }));
        for event in events {
            self.entry(&Entry { seq: 0, at: crate::runtime::now(), run: Some(run.id.clone()), event });
        }
        if self.json {
            return;
        }
        let held = needs.first().and_then(|need| need.parcel.as_ref()).map(|parcel| parcel.shown(ToString::to_string));
        if let Some(answer) = held.as_deref().or(result.filter(|_| needs.is_empty())) {
            say(&format!("\n{answer}"));
        }
        if let Some(need) = needs.first() {
            say(&format!("\n{}", t!("cli-ways-on", ways = ways_on(need).join("\n  "))));
        }
    }
}

/// The commands that go on from a need.
fn ways_on(need: &Need) -> Vec<String> {
    let mut ways = Vec::new();
    if need.allows(&Remedy::Resume) {
        ways.push(format!("resume  ({})", need.resume_label()));
    }
    if need.allows(&Remedy::Reject(String::new())) {
        ways.extend(["resume --answer TEXT".to_owned(), "resume --reject".to_owned()]);
    }
    if !need.statuses.is_empty() {
        ways.push(format!("resume --status {}", need.statuses.join("|")));
    }
    if need.cause == Cause::ChatHeld {
        ways.push("resume --if-held fork|queue".to_owned());
    }
    ways.extend(need.allows(&Remedy::Skip).then(|| "resume --skip".to_owned()));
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
        Event::NeedsYou { need } => {
            if let Cause::Question { question, options } = &need.cause {
                return ("question", json!({"agent": need.name, "text": question, "options": options}));
            }
            let (cause, text) = (
                json!(need.cause)["kind"].take(),
                need.parcel.as_ref().map(|parcel| parcel.shown(ToString::to_string)),
            );
            let (reason, agent) = (need.reason().to_string(), Some(&need.name).filter(|name| !name.is_empty()));
            (
                "needs_you",
                json!({"reason": reason, "cause": cause, "agent": agent, "statuses": need.statuses, "text": text}),
            )
        }
        Event::Queued { letter } => {
            ("handoff_queued", json!({"handoff": letter.id, "agent": letter.to, "from": letter.parcel.senders()}))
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
            let (turn, tokens) = (&report.turn, report.tokens);
            let details = json!({
                "handoff": handoff, "agent": name, "chat": chat, "turn": turn, "outcome": outcome, "text": text, "tokens": tokens,
                "cached": report.cached,
            });
            ("turn_ended", details)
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
