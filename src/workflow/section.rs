//! The part of a graph that runs once for each item or attempt: from a For each to its Join, or from Attempts to its
//! Pick.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::graph::{Edge, Graph};
use super::{Kind, Node, NodeIndex, StartSource, Workflow, same_status};

/// The longest list that a For each takes.
pub const MOST_ITEMS: u32 = 100;

/// How many items run at once, unless their For each says otherwise.
pub const PARALLEL_ITEMS: u32 = 3;

pub const ATTEMPT_COUNTS: RangeInclusive<u32> = 2..=8;

pub(super) fn most_items() -> u32 {
    MOST_ITEMS
}

pub(super) fn parallel_items() -> u32 {
    PARALLEL_ITEMS
}

impl Kind {
    pub fn opens_section(&self) -> bool {
        matches!(self, Kind::Each { .. } | Kind::Attempts { .. })
    }

    /// The name of the agent that takes turns at this node.
    pub fn agent_name(&self) -> Option<&str> {
        match self {
            Kind::Agent { agent, .. } | Kind::Pick { agent: Some(agent) } => Some(agent),
            _ => None,
        }
    }
}

pub struct Section {
    pub opener: NodeIndex,
    /// The nodes between its two ends.
    pub body: Vec<NodeIndex>,
    /// The first Join or Pick on each way. A valid section has one.
    pub closers: Vec<NodeIndex>,
}

impl Section {
    pub fn closer(&self) -> Option<NodeIndex> {
        if let [only] = self.closers[..] { Some(only) } else { None }
    }

    /// The section as a workflow of its own, from a Start to a Stop.
    pub fn alone(&self, graph: &Graph) -> Workflow {
        let as_kind = |node: NodeIndex, kind: Kind| Node { kind, ..graph.nodes[node].clone() };
        let mut nodes = vec![as_kind(self.opener, Kind::Start { text: String::new(), source: StartSource::Text })];
        nodes.extend(self.body.iter().map(|&node| graph.nodes[node].clone()));
        nodes.extend(self.closers.iter().map(|&node| as_kind(node, Kind::Stop {})));
        let edges = self.body.iter().chain([&self.opener]).flat_map(|&node| graph.leaving(node));
        let wires = edges.map(|edge| graph.wires[edge.wire].clone()).collect();
        Workflow { nodes, wires, agents: graph.agents.clone(), ..Workflow::default() }
    }
}

impl Graph {
    /// The section that a For each or Attempts opens.
    pub fn section(&self, opener: NodeIndex) -> Section {
        let closes = |node: NodeIndex| match self.kind(opener) {
            Kind::Attempts { .. } => matches!(self.kind(node), Kind::Pick { .. }),
            _ => matches!(self.kind(node), Kind::Join {}),
        };
        let reached = self.reach([opener], |edge| !closes(edge.from));
        let (closers, body) = reached.into_iter().partition(|&node| closes(node));
        Section { opener, body, closers }
    }

    pub fn sections(&self) -> impl Iterator<Item = Section> {
        self.node_indices().filter(|&node| self.kind(node).opens_section()).map(|node| self.section(node))
    }

    /// The nodes that only items and attempts work at.
    pub fn nodes_in_sections(&self) -> HashSet<NodeIndex> {
        self.sections().flat_map(|section| section.body).collect()
    }

    pub fn closes_section(&self, node: NodeIndex) -> bool {
        self.sections().any(|section| section.closers.contains(&node))
    }

    /// How many items an answer at this node may list, if it can get to a For each by any status.
    pub fn longest_list_after(&self, node: NodeIndex) -> Option<u32> {
        self.longest_list(node, |_| true)
    }

    /// The same for an answer with this status.
    pub fn longest_list_by(&self, node: NodeIndex, status: Option<&str>) -> Option<u32> {
        self.longest_list(node, |filter| status.is_some_and(|status| same_status(status, filter)))
    }

    fn longest_list(&self, node: NodeIndex, passes: impl Fn(&str) -> bool) -> Option<u32> {
        let follow = |edge: Edge| {
            let hands_on = edge.from == node
                || matches!(
                    self.kind(edge.from),
                    Kind::Status { .. } | Kind::Counter { .. } | Kind::Check { .. } | Kind::Ask { .. }
                );
            let is_filtered_out = matches!(self.kind(edge.to), Kind::Status { status } if !passes(status));
            hands_on && !is_filtered_out && !self.is_failure_route(edge)
        };
        let limits = self.reach([node], follow).into_iter().filter_map(|index| match self.kind(index) {
            Kind::Each { max_items, .. } => Some(*max_items),
            _ => None,
        });
        limits.min()
    }
}
