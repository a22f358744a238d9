//! The turns that nobody asked for: a manager's monitoring, and the diagnosis after the watchdog has acted.

use std::fmt::Write;

use super::{Effect, Step};
use crate::model::desk::{AgentState, DIAGNOSIS_AGENT, DiagnosisState, Halt, Handoff, Phase, StopState};
use crate::model::graph::Graph;
use crate::model::journal::{Event, Fate};
use crate::model::letter::{Letter, Parcel, Purpose, Source};
use crate::model::text::{excerpt, fingerprint, same_name};
use crate::model::workflow::{Agent, Monitor};
use crate::model::{ChatId, HandoffId};
use crate::msg;

/// How many faults are kept for the next diagnosis.
const KEPT_FAULTS: usize = 20;

fn monitoring(agents: &[Agent]) -> impl Iterator<Item = (&Agent, &Monitor)> {
    agents.iter().filter(|agent| agent.manager).filter_map(|agent| Some((agent, agent.monitor.as_ref()?)))
}

impl Step<'_> {
    pub(super) fn begin_monitoring(&mut self) {
        for (manager, monitor) in monitoring(&self.graph().agents) {
            let first = (self.next_look(monitor), fingerprint(&self.digest(manager, monitor)));
            self.run().monitors.insert(manager.id.clone(), first);
        }
    }

    fn next_look(&self, monitor: &Monitor) -> i64 {
        self.env.now + i64::from(monitor.minutes.max(1)) * 60_000
    }

    /// Sends each manager whose time has come its digest, unless that is the same as the last.
    pub(super) fn monitor(&mut self) {
        let now = self.env.now;
        for (manager, monitor) in monitoring(&self.graph().agents) {
            let Some(&(_, last)) = self.run().monitors.get(&manager.id).filter(|(next, _)| *next <= now) else {
                continue;
            };
            let is_open = self.find(|open| open.letter.agent == manager.id && open.letter.purpose == Purpose::Monitor);
            let (digest, next) = (self.digest(manager, monitor), self.next_look(monitor));
            let seen = if is_open.is_some() { last } else { fingerprint(&digest) };
            self.run().monitors.insert(manager.id.clone(), (next, seen));
            if seen != last {
                let letter = self.run_letter(manager, Purpose::Monitor, Parcel::of(Source::User, digest));
                self.queue(letter);
            }
        }
    }

    fn digest(&self, manager: &Agent, monitor: &Monitor) -> String {
        let Some(run) = &self.desk.run else { return String::new() };
        let is_watched = |agent: &&Agent| {
            agent.id != manager.id
                && (monitor.agents.is_empty() || monitor.agents.iter().any(|name| same_name(name, &agent.name)))
        };
        let line = |agent: &Agent| {
            let state = match self.desk.agent_state(&agent.id) {
                AgentState::Waiting | AgentState::Forwarded => "waiting",
                AgentState::Queued { .. } => "queued",
                AgentState::Working { .. } => "working",
                AgentState::NeedsYou => "asking",
                AgentState::Error(_) => "failed",
            };
            let (turns, last) = run.records.get(&agent.id).map_or((0, ""), |record| (record.turns, &record.last));
            let last = excerpt(last, 300);
            (self.env.word)(&msg!("digest-line", name = &agent.name, state = state, turns = turns, last = last))
        };
        run.graph.agents.iter().filter(is_watched).map(line).collect::<Vec<_>>().join("\n")
    }

    /// The watchdog has found a turn stalled or too long.
    pub(super) fn overdue(&mut self, id: &HandoffId, halt: Halt) {
        let Some(place) = self.find(|open| open.letter.id == *id && open.phase == Phase::Confirmed) else { return };
        let letter = self.letter(place);
        self.tell_of(&letter, Event::Watchdog { name: letter.to.clone(), halt });
        self.fault(format!("{:?} for {}: the watchdog interrupted the turn ({halt:?})", letter.purpose, letter.to));
        self.halt(place, halt);
        if letter.purpose != Purpose::Diagnosis {
            self.desk.diagnosis.alarm = Some((letter.to.clone(), self.env.now));
        }
        if halt != Halt::Offline && letter.purpose.is_routed() && self.in_open_run(&letter) && self.desk.is_running() {
            self.diagnose(true);
        }
    }

    pub(super) fn fault(&mut self, text: String) {
        let faults = &mut self.desk.diagnosis.faults;
        faults.push((self.env.now, text));
        faults.drain(..faults.len().saturating_sub(KEPT_FAULTS));
    }

    /// An `automatic` diagnosis belongs to the run: it counts against the budget, and ends with it.
    pub(super) fn diagnose(&mut self, automatic: bool) {
        if self.desk.diagnosis.state == DiagnosisState::Working {
            return;
        }
        let run = automatic.then(|| self.run().id.clone());
        let letter = Letter::message(DIAGNOSIS_AGENT.into(), Purpose::Diagnosis, self.evidence());
        (self.desk.diagnosis.state, self.desk.diagnosis.pending) = (DiagnosisState::Working, false);
        self.queue(Letter { run, to: (self.env.word)(&msg!("diagnosis-worker")), ..letter });
    }

    /// The technical state, with no text that a user or a model wrote but the agents' names.
    fn evidence(&self) -> String {
        let (desk, ago) = (&self.desk, |time: i64| (self.env.now - time) / 1000);
        let mut text = match &desk.run {
            Some(run) => {
                format!("run: end {:?}, paused {}, {:?}\n", run.end, desk.is_paused(), run.spent_at(self.env.now))
            }
            None => "run: none\n".to_owned(),
        };
        for open in desk.handoffs.iter().take(KEPT_FAULTS) {
            let (letter, phase) = (&open.letter, kind_of(&open.phase));
            let (purpose, to, age) = (letter.purpose, &letter.to, ago(open.since));
            writeln!(
                text,
                "handoff: {purpose:?} for {to}, {phase} for {age} s, halt {:?}, {:?}",
                open.halt, open.tries
            )
            .ok();
        }
        for need in &desk.needs {
            writeln!(text, "waits for the user: {} ({}), {} s", kind_of(&need.cause), need.name, ago(need.since)).ok();
        }
        for (at, fault) in &desk.diagnosis.faults {
            writeln!(text, "fault, {} s ago: {fault}", ago(*at)).ok();
        }
        text
    }

    pub(super) fn diagnosed(&mut self, place: usize, text: String) {
        if text.trim().is_empty() {
            return self.give_up(place, (self.env.word)(&msg!("need-empty-answer", name = &self.letter(place).to)));
        }
        let Handoff { since, left_over, .. } = self.desk.handoffs[place];
        self.desk.diagnosis.faults.retain(|(at, _)| *at > since);
        self.desk.diagnosis.state = DiagnosisState::Report { at: self.env.now, text: text.clone() };
        self.close(place, Fate::Answered);
        let team = self.desk.open_run().map(|run| run.graph.clone());
        let team = team.unwrap_or_else(|| Graph::new(self.env.project.workflow.clone()).into());
        let Some(manager) = self.responsible(&team).cloned() else { return };
        self.desk.diagnosis.pending = true;
        if self.desk.open_run().is_none() && !left_over {
            let letter = Letter::message(manager.id, Purpose::Report, text);
            self.queue(Letter { to: manager.name, chat: manager.chat, ..letter });
        }
    }

    /// The manager nearest to the agent that the watchdog interrupted, or else to Start, or else any.
    fn responsible<'a>(&self, graph: &'a Graph) -> Option<&'a Agent> {
        let struck = self.desk.diagnosis.alarm.as_ref().and_then(|(name, _)| graph.agent_named(name));
        let from_struck = graph.reach(struck.into_iter().flat_map(|agent| graph.nodes_of(agent)), |_| true);
        let drawn = from_struck.into_iter().chain(graph.reach(graph.start(), |_| true));
        let drawn = drawn.filter_map(|node| graph.agent_at(node));
        struck.into_iter().chain(drawn).chain(&graph.agents).find(|agent| agent.manager)
    }

    pub(super) fn diagnosis_failed(&mut self, error: String) {
        self.desk.diagnosis.state = DiagnosisState::Error { at: self.env.now, error };
    }

    /// Gives a pending report to the run's manager once it has nothing else to do.
    pub(super) fn deliver_report(&mut self) {
        let graph = self.graph();
        if self.run().stop != StopState::Ahead {
            return;
        }
        if let (true, DiagnosisState::Report { text, .. }) = (self.desk.diagnosis.pending, &self.desk.diagnosis.state)
            && let Some(manager) = self.responsible(&graph)
            && self.find(|open| open.letter.agent == manager.id || open.letter.purpose == Purpose::Report).is_none()
        {
            let letter = self.run_letter(manager, Purpose::Report, Parcel::of(Source::User, text.clone()));
            self.queue(letter);
        }
    }

    pub(super) fn oversight_closed(&mut self, letter: &Letter, chat: Option<ChatId>) {
        let diagnosis = &mut self.desk.diagnosis;
        diagnosis.pending &= letter.purpose != Purpose::Report;
        if letter.purpose == Purpose::Diagnosis {
            if diagnosis.state == DiagnosisState::Working {
                diagnosis.state = DiagnosisState::Ready;
            }
            self.effects.extend(chat.map(|chat| Effect::Archive { chat }));
        }
    }
}

/// The name of an enum's variant, without its content.
fn kind_of(value: &impl serde::Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|json| json["kind"].as_str().map(str::to_owned)).unwrap_or_default()
}
