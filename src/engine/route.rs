//! Works out where a result goes from one node, without changing anything.

use std::collections::{HashSet, VecDeque};

use crate::engine::state::Run;
use crate::model::handoff::Payload;
use crate::workflow::graph::{Edge, Graph};
use crate::workflow::{Kind, NodeIndex, OutputPort, is_failure, same_status};

/// One way of a result, through any Statuses and Counters to where it stays.
pub(super) struct Route {
    pub edges: Vec<Edge>,
    /// The node at which it ends.
    pub node: NodeIndex,
    pub end: RouteEnd,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RouteEnd {
    /// At an agent, a Check, a Join, an Ask or Stop.
    Arrives,
    /// At a node that the result has already reached by another way.
    Again,
    /// At an output that has wires, none of which takes the result's status.
    NoRoute { port: OutputPort },
    /// At a used-up Counter with nothing on `done`.
    CounterSpent { limit: u32 },
}

impl Route {
    pub fn reaches_stop(&self, graph: &Graph) -> bool {
        matches!(graph.kind(self.node), Kind::Stop {})
    }

    /// The Counters that let it through, or that it leaves by a first output with no route.
    pub fn counters(&self, graph: &Graph) -> Vec<NodeIndex> {
        // Its first wire leaves the node that it starts from, which has already had its say.
        let passed = self.edges.iter().skip(1).filter(|edge| !edge.port.is_second()).map(|edge| edge.from);
        let is_stuck_behind = self.end == RouteEnd::NoRoute { port: OutputPort::First } && !self.edges.is_empty();
        let nodes = passed.chain(is_stuck_behind.then_some(self.node));
        nodes.filter(|&node| matches!(graph.kind(node), Kind::Counter { .. })).collect()
    }
}

/// The ways of a result that leaves an output of the node `from`. It reaches each node at most once,
/// but a Join once by each wire.
pub(super) fn routes(run: &Run, from: NodeIndex, port: OutputPort, payload: &Payload) -> Vec<Route> {
    let graph = &run.graph;
    let mut routes = Vec::new();
    let mut reached = HashSet::new();
    let mut leaving = VecDeque::from([(from, port, Vec::new())]);
    while let Some((node, port, so_far)) = leaving.pop_front() {
        let exits = exits(graph, node, port, payload);
        if exits.is_empty() && graph.has_output(node, port) {
            routes.push(Route { edges: so_far, node, end: RouteEnd::NoRoute { port } });
            continue;
        }
        for edge in exits {
            let node = edge.to;
            let mut edges = so_far.clone();
            edges.push(edge);
            let is_first = reached.insert(node);
            match *graph.kind(node) {
                Kind::Join {} => routes.push(Route { edges, node, end: RouteEnd::Arrives }),
                _ if !is_first => routes.push(Route { edges, node, end: RouteEnd::Again }),
                Kind::Status { .. } => leaving.push_back((node, OutputPort::First, edges)),
                Kind::Counter { limit } if run.count_at(node) < limit => {
                    leaving.push_back((node, OutputPort::First, edges))
                }
                Kind::Counter { .. } if graph.has_output(node, OutputPort::Second) => {
                    leaving.push_back((node, OutputPort::Second, edges))
                }
                Kind::Counter { limit } => routes.push(Route { edges, node, end: RouteEnd::CounterSpent { limit } }),
                _ => routes.push(Route { edges, node, end: RouteEnd::Arrives }),
            }
        }
    }

    if routes.iter().any(|route| route.reaches_stop(graph)) {
        // A result that is final must not start another round of the loop that made it.
        let last_agent_or_join = payload.via.first().and_then(|&wire| graph.index_of(&graph.wires[wire].from));
        let senders = last_agent_or_join.into_iter().chain([from]);
        let leading_back = graph.leading_to(senders, |edge| !graph.is_failure_route(edge));
        routes.retain(|route| !leading_back.contains(&route.node) || route.edges.is_empty());
    }
    routes
}

/// The wires by which a result leaves an output of a node.
fn exits(graph: &Graph, node: NodeIndex, port: OutputPort, payload: &Payload) -> Vec<Edge> {
    let has_failed = graph.agent_at(node).is_some() && payload.status.as_deref().is_some_and(is_failure);
    let takes = |edge: &Edge| match graph.kind(edge.to) {
        Kind::Status { status } => payload.status.as_ref().is_some_and(|given| same_status(given, status)),
        _ => !has_failed,
    };
    graph.leaving(node).iter().copied().filter(|edge| edge.port == port).filter(takes).collect()
}
