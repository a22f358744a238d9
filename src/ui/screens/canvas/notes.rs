//! The line above the canvas that says what the drawing cannot.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::text::excerpt;
use crate::base::{AgentId, Msg};
use crate::msg;
use crate::workflow::graph::{Edge, Graph};
use crate::workflow::{Kind, NodeIndex, OutputPort, is_failure, status_key};

/// The note for an agent's board, or else for the whole team.
pub fn note(graph: &Graph, board: Option<&AgentId>) -> Option<Msg> {
    let Some(agent) = board else {
        let names: Vec<&str> = side_by_side(graph)?.into_iter().collect();
        return Some(msg!("canvas-shared-folder", names = excerpt(&names.join(", "), 120)));
    };
    let agent = graph.agent(agent)?;
    let nodes: Vec<NodeIndex> = graph.nodes_of(agent).collect();
    if nodes.is_empty() {
        Some(msg!("canvas-board-absent", name = &agent.name))
    } else if nodes.iter().all(|&node| graph.leaving(node).is_empty()) {
        Some(msg!("canvas-board-empty", name = &agent.name))
    } else {
        None
    }
}

/// The first agents that one result sets to work at the same time, if one of them can change files.
fn side_by_side(graph: &Graph) -> Option<BTreeSet<&str>> {
    if graph.limits.at_once() < 2 {
        return None;
    }
    let forks = graph.node_indices().filter(|&node| graph.leaving(node).len() > 1);
    forks.flat_map(|node| taken_together(graph, node)).find_map(|targets| {
        let passes_on = |edge: Edge| !edge.port.is_second() && graph.agent_at(edge.from).is_none();
        // What lies behind a single wire is that node's own choice, and is looked at there.
        let first_agent = |&target: &NodeIndex| {
            let behind = graph.reach([target], passes_on);
            std::iter::once(target).chain(behind).find_map(|node| graph.agent_at(node))
        };
        let agents: Vec<_> = targets.iter().filter_map(first_agent).collect();
        let names: BTreeSet<&str> = agents.iter().map(|agent| &*agent.name).collect();
        (names.len() > 1 && agents.iter().any(|agent| !agent.only_reads())).then_some(names)
    })
}

/// The sets of nodes that one result of this node goes to: for each output and status, its filters and the plain wires.
fn taken_together(graph: &Graph, node: NodeIndex) -> Vec<Vec<NodeIndex>> {
    let mut sets = Vec::new();
    for port in OutputPort::BOTH {
        let mut plain = Vec::new();
        let mut filtered = BTreeMap::<String, Vec<NodeIndex>>::new();
        for edge in graph.leaving(node).iter().filter(|edge| edge.port == port) {
            match graph.kind(edge.to) {
                Kind::Status { status } if is_failure(status) => {}
                Kind::Status { status } => filtered.entry(status_key(status)).or_default().push(edge.to),
                _ => plain.push(edge.to),
            }
        }
        sets.extend(filtered.into_values().map(|filters| [filters, plain.clone()].concat()));
        sets.push(plain);
    }
    sets.retain(|set| set.len() > 1);
    sets
}
