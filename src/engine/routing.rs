//! Moves results along the wires, through the tools, to the next agents.

use std::collections::{BTreeSet, VecDeque};

use super::Step;
use super::route::{self, Way, WayEnd};
use crate::model::action::Envelope;
use crate::model::desk::{CheckJob, StopState};
use crate::model::graph::Edge;
use crate::model::journal::Event;
use crate::model::letter::{Letter, Parcel, Purpose, Source};
use crate::model::need::{Cause, Need};
use crate::model::text::fingerprint;
use crate::model::workflow::{Agent, Kind, is_failure};

/// How many answers the repeat lock remembers.
const REMEMBERED: usize = 1000;

/// One result's way through the graph, with the Joins that it fills.
#[derive(Default)]
struct Passage {
    /// The Joins that have yet to pass their results on. They queue here, so that no chain of them is too long.
    filled_joins: VecDeque<(usize, Parcel)>,
    /// The result has reached Stop, and so still takes its other wires.
    has_reached_stop: bool,
}

impl Step<'_> {
    /// Whether an answer at this node could only end at a used-up Counter.
    pub(super) fn is_dead_end(&self, node: usize) -> bool {
        let Some(run) = &self.desk.run else { return false };
        run.graph.ends_at_spent_counter(node, |place| match run.graph.kind(place) {
            Kind::Counter { limit } => run.count_at(place) >= *limit,
            _ => false,
        })
    }

    /// Sends a result out of a node along every wire that takes it.
    pub(super) fn leave(&mut self, from: usize, second: bool, parcel: Parcel) {
        let mut passage = Passage::default();
        self.leave_one_node(from, second, parcel, &mut passage);
        while let Some((join, joined)) = passage.filled_joins.pop_front() {
            self.leave_one_node(join, false, joined, &mut passage);
        }
    }

    fn leave_one_node(&mut self, from: usize, second: bool, mut parcel: Parcel, passage: &mut Passage) {
        let graph = self.graph();
        let agent = graph.agent_at(from);
        let has_failed = parcel.status.as_deref().is_some_and(is_failure);
        let ends_here = agent.is_some() && !has_failed && (graph.ends_branch(from) || self.is_dead_end(from));
        let ways = if ends_here { Vec::new() } else { route::ways(self.run(), from, second, &parcel) };

        let mut seen = BTreeSet::new();
        let edges = ways.iter().flat_map(|way| &way.edges);
        let wires: Vec<usize> = edges.map(|edge| edge.wire).filter(|&wire| seen.insert(wire)).collect();
        if let Some(agent) = agent {
            self.run().records.entry(agent.id.clone()).or_default().forwarded = !wires.is_empty();
        }
        self.tell(Event::Routed {
            node: graph.nodes[from].id.clone(),
            name: agent.map(|agent| agent.name.clone()).unwrap_or_default(),
            status: parcel.status.clone(),
            wires,
        });

        let counters: BTreeSet<usize> = ways.iter().flat_map(|way| way.counters(&graph)).collect();
        for counter in counters {
            let count = self.run().count_at(counter);
            self.set_counter(counter, count + 1);
        }
        if ways.iter().any(|way| way.reaches_stop(&graph)) {
            passage.has_reached_stop = true;
            self.reach_stop();
        }
        let arrivals = ways.iter().filter(|way| way.end == WayEnd::Arrives);
        let last_edges: Vec<Edge> = arrivals.filter_map(|way| way.edges.last().copied()).collect();
        self.begin_rounds(from, &last_edges, &mut parcel);

        let purpose = match graph.kind(from) {
            Kind::Start { .. } => Purpose::Start,
            Kind::Schedule(_) => Purpose::Schedule,
            _ => Purpose::Handoff,
        };
        for way in ways {
            let mut parcel = parcel.clone();
            parcel.via.extend(way.edges.iter().map(|edge| edge.wire));
            self.end_way(&way, purpose, parcel, passage);
        }
    }

    fn end_way(&mut self, way: &Way, purpose: Purpose, parcel: Parcel, passage: &mut Passage) {
        let graph = self.graph();
        let node = way.node;
        match (way.end, graph.kind(node)) {
            (WayEnd::NoRoute { second }, _) => {
                let cause = Cause::NoRoute { status: parcel.status.clone() };
                let need = self.need_for_a_route(node, cause, parcel);
                self.raise(Need { second_output: second, ..need });
            }
            (WayEnd::CounterSpent { limit }, _) => {
                let need = self.need_at(node, Cause::CounterSpent { limit }, parcel);
                self.raise(need);
            }
            (WayEnd::Arrives, Kind::Agent { .. }) => {
                if way.edges.last().is_some_and(|&edge| self.is_repeat(edge, &parcel)) {
                    let need = self.need_at(node, Cause::Repeat, parcel);
                    self.raise(need);
                } else if passage.has_reached_stop {
                    self.queue_at(node, purpose, parcel);
                } else {
                    self.deliver(node, purpose, parcel);
                }
            }
            (WayEnd::Arrives, Kind::Join {}) => {
                let joined = self.enter_join(node, parcel);
                passage.filled_joins.extend(joined.map(|joined| (node, joined)));
            }
            (WayEnd::Arrives, Kind::Check { .. } | Kind::Ask { .. }) => self.wait_at(node, parcel),
            (WayEnd::Arrives | WayEnd::Again, _) => {}
        }
    }

    /// Hands a result to the agent at this node, or holds it back if the run has reached Stop.
    pub(super) fn deliver(&mut self, node: usize, purpose: Purpose, parcel: Parcel) {
        if self.run().stop == StopState::Reached {
            self.hold_after_stop(node, purpose, parcel);
        } else {
            self.queue_at(node, purpose, parcel);
        }
    }

    /// Queues a letter to the agent at this node.
    pub(super) fn queue_at(&mut self, node: usize, purpose: Purpose, parcel: Parcel) {
        let graph = self.graph();
        let Some(agent) = graph.agent_at(node) else { return };
        let letter = self.run_letter(agent, purpose, parcel);
        self.queue(Letter { node: Some(graph.nodes[node].id.clone()), ..letter });
    }

    pub(super) fn run_letter(&mut self, to: &Agent, purpose: Purpose, parcel: Parcel) -> Letter {
        let run = Some(self.run().id.clone());
        let chat = self.run().chat_of(to);
        Letter { purpose, run, agent: to.id.clone(), to: to.name.clone(), chat, parcel, ..Letter::default() }
    }

    /// A need that holds a result at a node.
    pub(super) fn need_at(&mut self, node: usize, cause: Cause, parcel: Parcel) -> Need {
        let graph = self.graph();
        let senders = parcel.senders();
        let agent = match senders[..] {
            [only] => graph.agent_named(only).map(|agent| agent.id.clone()),
            _ => None,
        };
        let name = senders.join(", ");
        Need { agent, name, node: Some(graph.nodes[node].id.clone()), parcel: Some(parcel), ..self.need(cause) }
    }

    /// A need in which the user can choose among the statuses that lead on from the node.
    pub(super) fn need_for_a_route(&mut self, node: usize, cause: Cause, parcel: Parcel) -> Need {
        let statuses = self.graph().routed_statuses(node).into_iter().map(str::to_owned).collect();
        Need { statuses, ..self.need_at(node, cause, parcel) }
    }

    /// Remembers the answer with its wire, and says whether it has travelled there before with no Counter to end it.
    fn is_repeat(&mut self, edge: Edge, parcel: &Parcel) -> bool {
        let mut answers = String::new();
        for part in &parcel.parts {
            match part.from {
                Source::Agent { .. } => answers.push_str(part.text.trim()),
                Source::Check { .. } => {}
                _ => return false,
            }
        }
        let run = self.run();
        if run.graph.is_counted(edge) {
            return false;
        }
        let mark = fingerprint(&answers).wrapping_add(edge.wire as u64);
        if run.travelled.contains(&mark) {
            return true;
        }
        run.travelled.push_front(mark);
        run.travelled.truncate(REMEMBERED);
        false
    }

    /// Does nothing at a node that is no Counter.
    pub(super) fn set_counter(&mut self, node: usize, count: u32) {
        let graph = self.graph();
        let &Kind::Counter { limit } = graph.kind(node) else { return };
        if self.run().count_at(node) != count {
            let id = graph.nodes[node].id.clone();
            self.run().counters.insert(id.clone(), count);
            self.tell(Event::Counted { node: id, count, limit });
        }
    }

    /// Leaves a result at a node where it waits: for the user at an Ask, for a Check, in a Join, or for an agent.
    pub(super) fn wait_at(&mut self, node: usize, parcel: Parcel) {
        let graph = self.graph();
        let id = graph.nodes[node].id.clone();
        match graph.kind(node) {
            Kind::Ask { question } => {
                let reason = Envelope::parse(parcel.text()).map(|envelope| envelope.reason).unwrap_or_default();
                let need = self.need_at(node, Cause::Ask { question: question.replace("{reason}", &reason) }, parcel);
                self.raise(need);
            }
            Kind::Check { .. } => {
                self.tell(Event::Arrived { node: id.clone(), parcel: parcel.clone() });
                self.run().checks.push(CheckJob { node: id, parcel, running: None, failed_starts: 0 });
            }
            Kind::Join {} => {
                if let Some(joined) = self.enter_join(node, parcel) {
                    self.leave(node, false, joined);
                }
            }
            _ => self.deliver(node, Purpose::Handoff, parcel),
        }
    }
}
