//! An agent's board: its own part of the graph, arranged by itself. Its places are not stored.

use std::collections::HashSet;

use super::Sheet;
use super::camera::room_on;
use crate::base::AgentId;
use crate::workflow::arrange::arrange_for;
use crate::workflow::graph::{Edge, Graph};
use crate::workflow::{Kind, NodeIndex, Workflow};

impl Sheet {
    /// Shows this agent's board, or else the whole team.
    pub(super) fn show_board(&mut self, agent: Option<AgentId>) {
        self.board = agent;
        self.stale = true;
        self.guests.clear();
        self.board_places.clear();
        self.camera.fit();
    }

    /// Gives a place to each node on the board, and to no other.
    pub(super) fn lay_out_board(&mut self, agent: &AgentId) {
        let graph = &self.editor.graph;
        let members = members(graph, agent, self.guests.iter().filter_map(|id| graph.index_of(id)));
        self.board_places.retain(|id, _| graph.index_of(id).is_some_and(|node| members.contains(&node)));
        if self.board_places.len() == members.len() {
            return;
        }
        let nodes = graph.node_indices().zip(&graph.nodes).filter(|(node, _)| members.contains(node));
        let nodes = nodes.map(|(_, node)| node.clone()).collect();
        let mut part = Workflow { nodes, wires: graph.wires.clone(), ..Workflow::default() };
        arrange_for(&mut part, room_on(self.camera.rect).into());
        self.board_places = part.nodes.into_iter().filter_map(|node| Some((node.id, node.pos?.into()))).collect();
        self.camera.fit();
    }
}

/// An agent's routes up to the next agents, with the Start and Schedules that lead to it, the `guests`, and the tools
/// that nothing leads to yet.
fn members(graph: &Graph, agent: &AgentId, guests: impl Iterator<Item = NodeIndex>) -> HashSet<NodeIndex> {
    let own: HashSet<NodeIndex> = graph.agent(agent).into_iter().flat_map(|agent| graph.nodes_of(agent)).collect();
    let routes = |edge: Edge| own.contains(&edge.from) || graph.agent_at(edge.from).is_none();
    let is_source = |node: NodeIndex| match graph.kind(node) {
        Kind::Agent { .. } => false,
        kind if kind.has_input() => graph.entering(node).is_empty(),
        _ => graph.leaving(node).iter().all(|edge| own.contains(&edge.to)),
    };
    let mut members: HashSet<NodeIndex> = guests.chain(own.iter().copied()).collect();
    members.extend(graph.node_indices().filter(|&node| is_source(node)));
    members.extend(graph.reach(members.clone(), routes));
    members
}
