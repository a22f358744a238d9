//! The turns that nobody asked for: a manager's monitoring, and the diagnosis after the watchdog has acted.

use std::fmt::Write;

use super::{Effect, Engine};
use crate::base::text::{excerpt, fingerprint, same_name};
use crate::base::{ChatId, HandoffId};
use crate::engine::state::{AgentState, DIAGNOSIS_AGENT, DiagnosisState, Handoff, Phase};
use crate::journal::{Event, Fate};
use crate::model::handoff::{HandoffContent, Payload, Purpose, Source};
use crate::model::run::{Interruption, StopState};
use crate::msg;
use crate::workflow::graph::Graph;
use crate::workflow::{Agent, Monitor};

/// How many faults are kept for the next diagnosis.
const KEPT_FAULTS: usize = 20;

fn monitoring(agents: &[Agent]) -> impl Iterator<Item = (&Agent, &Monitor)> {
    agents.iter().filter(|agent| agent.manager).filter_map(|agent| Some((agent, agent.monitor.as_ref()?)))
}

impl Engine<'_> {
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
            let is_open =
                self.find(|open| open.content.agent == manager.id && open.content.purpose == Purpose::Monitor);
            let digest = self.digest(manager, monitor);
            let next = self.next_look(monitor);
            let seen = if is_open.is_some() { last } else { fingerprint(&digest) };
            self.run().monitors.insert(manager.id.clone(), (next, seen));
            if seen != last {
                let content = self.run_content(manager, Purpose::Monitor, Payload::of(Source::User, digest));
                self.queue(content);
            }
        }
    }

    fn digest(&self, manager: &Agent, monitor: &Monitor) -> String {
        let Some(run) = &self.state.run else { return String::new() };
        let is_watched = |agent: &&Agent| {
            agent.id != manager.id
                && (monitor.agents.is_empty() || monitor.agents.iter().any(|name| same_name(name, &agent.name)))
        };
        let line = |agent: &Agent| {
            let state = match self.state.agent_state(&agent.id) {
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
    pub(super) fn overdue(&mut self, id: &HandoffId, interruption: Interruption) {
        let Some(index) = self.find(|open| open.content.id == *id && open.phase == Phase::Confirmed) else { return };
        let content = self.content(index);
        let millis = (self.env.now - self.state.handoffs[index].since).max(0);
        self.record_for(&content, Event::Watchdog { name: content.to.clone(), interruption });
        self.fault(format!(
            "{:?} for {}: the watchdog interrupted the turn ({interruption:?})",
            content.purpose, content.to
        ));
        self.interrupt(index, interruption);
        if content.purpose != Purpose::Diagnosis {
            self.state.diagnosis.alarm = Some((content.to.clone(), self.env.now));
            self.state.diagnosis.alarm_millis = Some(millis);
        }
        if interruption != Interruption::Offline
            && content.purpose.is_routed()
            && self.in_open_run(&content)
            && self.state.is_running()
        {
            self.diagnose(true);
        }
    }

    pub(super) fn fault(&mut self, text: String) {
        let faults = &mut self.state.diagnosis.faults;
        faults.push((self.env.now, text));
        faults.drain(..faults.len().saturating_sub(KEPT_FAULTS));
    }

    /// An `automatic` diagnosis belongs to the run: it counts against the budget, and ends with it.
    pub(super) fn diagnose(&mut self, automatic: bool) {
        if self.state.diagnosis.state == DiagnosisState::Working {
            return;
        }
        let run = automatic.then(|| self.run().id.clone());
        let content = HandoffContent::message(DIAGNOSIS_AGENT.into(), Purpose::Diagnosis, self.evidence());
        self.state.diagnosis.state = DiagnosisState::Working;
        self.state.diagnosis.pending = false;
        self.queue(HandoffContent { run, to: (self.env.word)(&msg!("diagnosis-worker")), ..content });
    }

    /// The technical state, with no text that a user or a model wrote but the agents' names.
    fn evidence(&self) -> String {
        let state = &self.state;
        let ago = |time: i64| (self.env.now - time) / 1000;
        let mut text = match &state.run {
            Some(run) => {
                format!("run: end {:?}, paused {}, {:?}\n", run.end, state.is_paused(), run.spent_at(self.env.now))
            }
            None => "run: none\n".to_owned(),
        };
        for open in state.handoffs.iter().take(KEPT_FAULTS) {
            let content = &open.content;
            let phase = kind_of(&open.phase);
            let purpose = content.purpose;
            let to = &content.to;
            let age = ago(open.since);
            writeln!(
                text,
                "handoff: {purpose:?} for {to}, {phase} for {age} s, halt {:?}, {:?}",
                open.interruption, open.retries
            )
            .ok();
        }
        for inbox_item in &state.inbox_items {
            writeln!(
                text,
                "waits for the user: {} ({}), {} s",
                kind_of(&inbox_item.cause),
                inbox_item.name,
                ago(inbox_item.since)
            )
            .ok();
        }
        for (at, fault) in &state.diagnosis.faults {
            writeln!(text, "fault, {} s ago: {fault}", ago(*at)).ok();
        }
        text
    }

    pub(super) fn diagnosed(&mut self, index: usize, text: String) {
        if text.trim().is_empty() {
            return self.give_up(index, (self.env.word)(&msg!("need-empty-answer", name = &self.content(index).to)));
        }
        let Handoff { since, left_over, .. } = self.state.handoffs[index];
        self.state.diagnosis.faults.retain(|(at, _)| *at > since);
        self.state.diagnosis.state = DiagnosisState::Report { at: self.env.now, text: text.clone() };
        self.close(index, Fate::Answered);
        let team = self.state.open_run().map(|run| run.graph.clone());
        let team = team.unwrap_or_else(|| Graph::new(self.env.project.workflow.clone()).into());
        let Some(manager) = self.responsible(&team).cloned() else { return };
        self.state.diagnosis.pending = true;
        // A run apart never writes to an agent's own chat.
        if self.state.open_run().is_none() && !left_over && self.env.project.is_listed() {
            let content = HandoffContent::message(manager.id, Purpose::Report, text);
            self.queue(HandoffContent { to: manager.name, chat: manager.chat, ..content });
        }
    }

    /// The manager nearest to the agent that the watchdog interrupted, or else to Start, or else any.
    fn responsible<'a>(&self, graph: &'a Graph) -> Option<&'a Agent> {
        let struck = self.state.diagnosis.alarm.as_ref().and_then(|(name, _)| graph.agent_named(name));
        let from_struck = graph.reach(struck.into_iter().flat_map(|agent| graph.nodes_of(agent)), |_| true);
        let drawn = from_struck.into_iter().chain(graph.reach(graph.start(), |_| true));
        let drawn = drawn.filter_map(|node| graph.agent_at(node));
        struck.into_iter().chain(drawn).chain(&graph.agents).find(|agent| agent.manager)
    }

    pub(super) fn diagnosis_failed(&mut self, error: String) {
        self.state.diagnosis.state = DiagnosisState::Error { at: self.env.now, error };
    }

    /// Gives a pending report to the run's manager once it has nothing else to do.
    pub(super) fn deliver_report(&mut self) {
        let graph = self.graph();
        if self.run().stop != StopState::Ahead {
            return;
        }
        if self.state.diagnosis.pending
            && let DiagnosisState::Report { text, .. } = &self.state.diagnosis.state
            && let Some(manager) = self.responsible(&graph)
            && self.find(|open| open.content.agent == manager.id || open.content.purpose == Purpose::Report).is_none()
        {
            let content = self.run_content(manager, Purpose::Report, Payload::of(Source::User, text.clone()));
            self.queue(content);
        }
    }

    pub(super) fn oversight_closed(&mut self, content: &HandoffContent, chat: Option<ChatId>) {
        let diagnosis = &mut self.state.diagnosis;
        diagnosis.pending &= content.purpose != Purpose::Report;
        if content.purpose == Purpose::Diagnosis {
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
