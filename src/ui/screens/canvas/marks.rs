//! What a picture shows beyond its graph: states, problems, and the wires that carry something.

use std::collections::HashMap;

use egui::Color32;

use crate::base::{NodeId, Time};
use crate::engine::state::{Phase, Run, WorkState};
use crate::i18n::{elapsed, moment};
use crate::model::inbox::Cause;
use crate::model::run::End;
use crate::t;
use crate::ui::widgets::State;
use crate::workflow::graph::Graph;
use crate::workflow::validate::Problem;
use crate::workflow::{Agent, Kind, WireIndex};

/// For how long a wire moves after its handoff has left.
const TRAVEL_MILLIS: Time = 1500;

#[derive(Clone, Default)]
pub struct Marks {
    pub nodes: HashMap<NodeId, Mark>,
    pub wires: HashMap<WireIndex, Flow>,
}

#[derive(Clone, Default)]
pub struct Mark {
    pub state: Option<State>,
    /// Takes the place of the card's second line.
    pub text: Option<String>,
    pub outline: Option<Color32>,
    pub faded: bool,
    /// A bar along the card's foot, from 0 to 1.
    pub progress: Option<f32>,
    pub problems: Vec<Problem>,
}

impl Mark {
    /// How far a Counter has come, in words and as a bar.
    pub fn show_count(&mut self, count: u32, limit: u32) {
        self.text = Some(t!("canvas-count", count = count, limit = limit));
        self.progress = Some((count as f32 / limit as f32).min(1.0));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// A handoff travels along it.
    Moving,
    /// What it brought is being worked on, or waits.
    Active,
    Faded,
}

impl Marks {
    pub(super) fn add_problems<'a>(&mut self, problems: impl Iterator<Item = &'a Problem>) {
        for problem in problems {
            if let Some(node) = &problem.node {
                self.of(node).problems.push(problem.clone());
            }
        }
    }

    fn of(&mut self, node: &NodeId) -> &mut Mark {
        self.nodes.entry(node.clone()).or_default()
    }

    fn set(&mut self, node: &NodeId, state: State, text: String) {
        let mark = self.of(node);
        mark.state = Some(state);
        mark.text = Some(text);
    }

    /// How the agents and the run stand, on the nodes of `graph`.
    pub(super) fn live(
        graph: &Graph,
        work_state: &WorkState,
        now: Time,
        state_of: impl Fn(&Agent) -> (State, String),
    ) -> Self {
        let mut marks = Self::default();
        let run = work_state.run.as_ref().filter(|run| run.is_of(&graph.id));
        if let Some(run) = run {
            marks.add_tools(graph, run, now);
        }
        let mut flows: Vec<(&[WireIndex], Flow)> = Vec::new();
        for (place, node) in graph.node_indices().zip(&graph.nodes) {
            let Some(agent) = graph.agent_at(place) else { continue };
            // An agent that stands at several nodes works at only one of them.
            let mut own = work_state.handoffs.iter().filter(|handoff| handoff.content.agent == agent.id).peekable();
            let elsewhere = own.peek().is_some()
                && own.all(|handoff| handoff.content.node.as_ref().is_some_and(|at| *at != node.id));
            let (state, text) = state_of(agent);
            if state != State::Idle && !elsewhere {
                marks.set(&node.id, state, text);
            }
        }
        for inbox_item in &work_state.inbox_items {
            // A repeated answer is held in front of its receiver, but is its sender's need.
            if let Some(node) = inbox_item.node.as_ref()
                && run.is_some()
                && inbox_item.cause != Cause::Repeat
            {
                marks.set(node, State::NeedsYou, t!("agents-needs-you"));
            }
            flows.extend(inbox_item.payload.as_ref().map(|payload| (&*payload.via, Flow::Active)));
        }

        let Some(run) = run.filter(|run| run.end.is_none()) else { return marks };
        flows.extend(run.joins.values().flatten().map(|payload| (&*payload.via, Flow::Active)));
        flows.extend(run.checks.iter().map(|check| (&*check.payload.via, Flow::Active)));
        for handoff in work_state.handoffs.iter().filter(|handoff| handoff.content.run.as_ref() == Some(&run.id)) {
            let travels = match handoff.phase {
                Phase::MakingChat { .. } | Phase::Sending { .. } => true,
                Phase::Confirmed => now - handoff.since < TRAVEL_MILLIS,
                _ => false,
            };
            flows.push((&handoff.content.payload.via, if travels { Flow::Moving } else { Flow::Active }));
        }
        for (via, flow) in flows {
            let wires = via.iter().filter_map(|&wire| run.graph.wires.get(wire.0));
            marks.wires.extend(wires.filter_map(|wire| Some((graph.index_of_wire(wire)?, flow))));
        }
        marks
    }

    fn add_tools(&mut self, graph: &Graph, run: &Run, now: Time) {
        for (node, &count) in &run.counters {
            if let Some(&Kind::Counter { limit }) = graph.index_of(node).map(|place| graph.kind(place))
                && run.graph.node(node).is_some_and(|then| then.kind == Kind::Counter { limit })
            {
                self.of(node).show_count(count, limit);
            }
        }
        let mut stops = run.graph.nodes.iter().filter(|node| matches!(node.kind, Kind::Stop {}));
        // A run does not record which of several Stops it reached.
        if let (Some(End::StopNode), Some(stop), None) = (run.end, stops.next(), stops.next()) {
            self.of(&stop.id).state = Some(State::Done);
        }
        if run.end.is_some() {
            return;
        }
        for (node, &due) in &run.schedules {
            self.set(node, State::Queued, moment(due, now));
        }
        for (node, payloads) in run.joins.iter().filter(|(_, payloads)| !payloads.is_empty()) {
            let arrived: std::collections::HashSet<_> = payloads.iter().map(|payload| payload.via.last()).collect();
            let wanted = graph.index_of(node).map_or(0, |place| graph.entering(place).len());
            self.set(node, State::Queued, t!("canvas-count", count = arrived.len(), limit = wanted));
        }
        for batch in &run.batches {
            self.of(&batch.opener).show_batch(batch);
        }
        for check in run.checks.iter().rev() {
            match check.running {
                Some((_, since)) => {
                    self.set(&check.node, State::Running, t!("agents-working", time = elapsed(now - since)))
                }
                None => self.set(&check.node, State::Queued, t!("agents-queued", count = 1)),
            }
        }
    }
}
