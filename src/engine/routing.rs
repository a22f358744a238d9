//! Moves results along the wires, through the tools, to the next agents.

use std::collections::{BTreeSet, VecDeque};

use super::Engine;
use super::route::{self, Route, RouteEnd};
use crate::base::text::fingerprint;
use crate::engine::state::CheckJob;
use crate::journal::Event;
use crate::model::handoff::{HandoffContent, Payload, Purpose, Source};
use crate::model::inbox::{Cause, InboxItem};
use crate::model::run::StopState;
use crate::prompt::action::Envelope;
use crate::workflow::graph::Edge;
use crate::workflow::{Agent, Kind, NodeIndex, OutputPort, WireIndex, is_failure};

/// How many answers the repeat lock remembers.
const REMEMBERED: usize = 1000;

/// One result's way through the graph, with the Joins that it fills.
#[derive(Default)]
struct Passage {
    /// The Joins that have yet to pass their results on. They queue here, so that no chain of them is too long.
    filled_joins: VecDeque<(NodeIndex, Payload)>,
    /// The result has reached Stop, and so still takes its other wires.
    has_reached_stop: bool,
}

impl Engine<'_> {
    /// Whether an answer at this node could only end at a used-up Counter.
    pub(super) fn is_dead_end(&self, node: NodeIndex) -> bool {
        let Some(run) = &self.state.run else { return false };
        run.graph.ends_at_spent_counter(node, |index| match run.graph.kind(index) {
            Kind::Counter { limit } => run.count_at(index) >= *limit,
            _ => false,
        })
    }

    /// Sends a result out of a node along every wire that takes it.
    pub(super) fn leave(&mut self, from: NodeIndex, port: OutputPort, payload: Payload) {
        let mut passage = Passage::default();
        self.leave_one_node(from, port, payload, &mut passage);
        while let Some((join, joined)) = passage.filled_joins.pop_front() {
            self.leave_one_node(join, OutputPort::First, joined, &mut passage);
        }
    }

    fn leave_one_node(&mut self, from: NodeIndex, port: OutputPort, mut payload: Payload, passage: &mut Passage) {
        let graph = self.graph();
        let agent = graph.agent_at(from);
        let has_failed = payload.status.as_deref().is_some_and(is_failure);
        let ends_here = agent.is_some() && !has_failed && (graph.ends_branch(from) || self.is_dead_end(from));
        let routes = if ends_here { Vec::new() } else { route::routes(self.run(), from, port, &payload) };

        let mut seen = BTreeSet::new();
        let edges = routes.iter().flat_map(|route| &route.edges);
        let wires: Vec<WireIndex> = edges.map(|edge| edge.wire).filter(|&wire| seen.insert(wire)).collect();
        if let Some(agent) = agent {
            self.run().records.entry(agent.id.clone()).or_default().forwarded = !wires.is_empty();
        }
        self.record(Event::Routed {
            node: graph.nodes[from].id.clone(),
            name: agent.map(|agent| agent.name.clone()).unwrap_or_default(),
            status: payload.status.clone(),
            wires,
        });

        let counters: BTreeSet<NodeIndex> = routes.iter().flat_map(|route| route.counters(&graph)).collect();
        for counter in counters {
            let count = self.run().count_at(counter);
            self.set_counter(counter, count + 1);
        }
        if routes.iter().any(|route| route.reaches_stop(&graph)) {
            passage.has_reached_stop = true;
            self.reach_stop();
            self.take_as_result(&payload);
        }
        let arrivals = routes.iter().filter(|route| route.end == RouteEnd::Arrives);
        let last_edges: Vec<Edge> = arrivals.filter_map(|route| route.edges.last().copied()).collect();
        self.begin_rounds(from, &last_edges, &mut payload);

        let purpose = match graph.kind(from) {
            Kind::Start { .. } => Purpose::Start,
            Kind::Schedule(_) => Purpose::Schedule,
            _ => Purpose::Handoff,
        };
        for route in routes {
            let mut payload = payload.clone();
            payload.via.extend(route.edges.iter().map(|edge| edge.wire));
            self.end_route(&route, purpose, payload, passage);
        }
    }

    fn end_route(&mut self, route: &Route, purpose: Purpose, payload: Payload, passage: &mut Passage) {
        let graph = self.graph();
        let node = route.node;
        match (route.end, graph.kind(node)) {
            (RouteEnd::Arrives, _) if self.is_own_closer(node) => self.keep_for_parent(payload),
            (RouteEnd::NoRoute { port }, _) => {
                let cause = Cause::NoRoute { status: payload.status.clone() };
                let inbox_item = self.route_choice_at(node, cause, payload);
                self.raise(InboxItem { port, ..inbox_item });
            }
            (RouteEnd::CounterSpent { limit }, _) => {
                let inbox_item = self.inbox_item_at(node, Cause::CounterSpent { limit }, payload);
                self.raise(inbox_item);
            }
            (RouteEnd::Arrives, Kind::Agent { .. } | Kind::Each { .. } | Kind::Attempts { .. }) => {
                if route.edges.last().is_some_and(|&edge| self.is_repeat(edge, &payload)) {
                    let inbox_item = self.inbox_item_at(node, Cause::Repeat, payload);
                    self.raise(inbox_item);
                } else if passage.has_reached_stop {
                    self.queue_at(node, purpose, payload);
                } else {
                    self.deliver(node, purpose, payload);
                }
            }
            (RouteEnd::Arrives, Kind::Join {}) => {
                let joined = self.enter_join(node, payload);
                passage.filled_joins.extend(joined.map(|joined| (node, joined)));
            }
            (RouteEnd::Arrives, Kind::Check { .. } | Kind::Ask { .. }) => self.wait_at(node, payload),
            (RouteEnd::Arrives | RouteEnd::Again, _) => {}
        }
    }

    /// Hands a result to the agent at this node, or holds it back if the run has reached Stop.
    pub(super) fn deliver(&mut self, node: NodeIndex, purpose: Purpose, payload: Payload) {
        if self.run().stop == StopState::Reached {
            self.hold_after_stop(node, purpose, payload);
        } else {
            self.queue_at(node, purpose, payload);
        }
    }

    /// Queues a handoff to the agent at this node, or the items of a For each or Attempts.
    pub(super) fn queue_at(&mut self, node: NodeIndex, purpose: Purpose, payload: Payload) {
        let graph = self.graph();
        if graph.kind(node).opens_section() {
            return self.begin_batch(node, payload);
        }
        let Some(agent) = graph.agent_at(node) else { return };
        let content = self.run_content(agent, purpose, payload);
        self.queue(HandoffContent { node: Some(graph.nodes[node].id.clone()), ..content });
    }

    pub(super) fn run_content(&mut self, to: &Agent, purpose: Purpose, payload: Payload) -> HandoffContent {
        let run = Some(self.run().id.clone());
        let mut content = HandoffContent {
            purpose,
            run,
            agent: to.id.clone(),
            to: to.name.clone(),
            attachments: payload.attachments.clone(),
            payload,
            ..HandoffContent::default()
        };
        self.choose_chat(to, &mut content);
        content
    }

    /// An inbox item that holds a result at a node.
    pub(super) fn inbox_item_at(&mut self, node: NodeIndex, cause: Cause, payload: Payload) -> InboxItem {
        let graph = self.graph();
        let senders = payload.senders();
        let agent = match senders[..] {
            [only] => graph.agent_named(only).map(|agent| agent.id.clone()),
            _ => None,
        };
        let name = senders.join(", ");
        InboxItem {
            agent,
            name,
            node: Some(graph.nodes[node].id.clone()),
            payload: Some(payload),
            ..self.inbox_item(cause)
        }
    }

    /// An inbox item in which the user can choose among the statuses that lead on from the node.
    pub(super) fn route_choice_at(&mut self, node: NodeIndex, cause: Cause, payload: Payload) -> InboxItem {
        let statuses = self.graph().routed_statuses(node).into_iter().map(str::to_owned).collect();
        InboxItem { statuses, ..self.inbox_item_at(node, cause, payload) }
    }

    /// Remembers the answer with its wire, and says whether it has travelled there before with no Counter to end it.
    fn is_repeat(&mut self, edge: Edge, payload: &Payload) -> bool {
        let mut answers = String::new();
        for part in &payload.parts {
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
        let mark = fingerprint(&answers).wrapping_add(edge.wire.0 as u64);
        if run.travelled.contains(&mark) {
            return true;
        }
        run.travelled.push_front(mark);
        run.travelled.truncate(REMEMBERED);
        false
    }

    /// Does nothing at a node that is no Counter.
    pub(super) fn set_counter(&mut self, node: NodeIndex, count: u32) {
        let graph = self.graph();
        let &Kind::Counter { limit } = graph.kind(node) else { return };
        if self.run().count_at(node) != count {
            let id = graph.nodes[node].id.clone();
            self.run().counters.insert(id.clone(), count);
            self.record(Event::Counted { node: id, count, limit });
        }
    }

    /// Leaves a result at a node where it waits: for the user at an Ask, for a Check, in a Join, or for an agent.
    pub(super) fn wait_at(&mut self, node: NodeIndex, payload: Payload) {
        let graph = self.graph();
        let id = graph.nodes[node].id.clone();
        match graph.kind(node) {
            _ if self.is_own_closer(node) => self.keep_for_parent(payload),
            Kind::Ask { .. } if self.is_in_vain(node, &payload) => self.record_outdated(&payload),
            Kind::Ask { question } => {
                let reason = Envelope::parse(payload.text()).map(|envelope| envelope.reason).unwrap_or_default();
                let inbox_item =
                    self.inbox_item_at(node, Cause::Ask { question: question.replace("{reason}", &reason) }, payload);
                self.raise(inbox_item);
            }
            Kind::Check { .. } => {
                self.record(Event::Arrived { node: id.clone(), payload: payload.clone() });
                self.run().checks.push(CheckJob::new(id, payload));
            }
            Kind::Join {} => {
                if let Some(joined) = self.enter_join(node, payload) {
                    self.leave(node, OutputPort::First, joined);
                }
            }
            _ => self.deliver(node, Purpose::Handoff, payload),
        }
    }
}
