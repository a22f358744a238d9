//! Wires that no result travels, since whatever would take them reaches Stop too.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::Report;
use super::shape::filter_of;
use crate::msg;
use crate::workflow::graph::Edge;
use crate::workflow::{Kind, NodeIndex, OutputPort};

impl Report<'_> {
    /// A result that reaches Stop takes no wire that can lead back to its sender.
    pub(super) fn wires_cut_by_stop(&mut self) {
        for node in self.graph.node_indices() {
            if !passes_on(self.graph.kind(node)) {
                self.wires_cut_after(node);
            }
        }
    }

    fn wires_cut_after(&mut self, sender: NodeIndex) {
        let graph = self.graph;
        let leading_back = LazyCell::new(|| graph.leading_to([sender], |edge| !graph.is_failure_route(edge)));
        let is_to_stop = |edge: &Edge| matches!(graph.kind(edge.to), Kind::Stop {});
        let outputs_of = |node: NodeIndex, has_stopped: bool| OutputPort::BOTH.map(|port| (node, port, has_stopped));

        let mut outputs = Vec::from(outputs_of(sender, false));
        while let Some((node, port, has_stopped)) = outputs.pop() {
            let edges = || graph.leaving(node).iter().copied().filter(|edge| edge.port == port);
            let always_stops = has_stopped || edges().any(|edge| is_to_stop(&edge));
            let stopping = edges().filter(|edge| graph.leaving(edge.to).iter().any(is_to_stop));
            let stopping_statuses: HashSet<String> = stopping.filter_map(|edge| filter_of(graph, edge)).collect();
            for edge in edges() {
                let stops_by_status = filter_of(graph, edge).is_some_and(|status| stopping_statuses.contains(&status));
                let stops = stops_by_status || (always_stops && !graph.is_failure_route(edge));
                let target = graph.kind(edge.to);
                if passes_on(target) {
                    // With another input, its wires may serve results that do not reach Stop.
                    if graph.entering(edge.to).len() == 1 {
                        outputs.extend(outputs_of(edge.to, stops));
                    }
                } else if stops && leading_back.contains(&edge.to) {
                    self.hint(node, msg!("problem-wire-cut-by-stop", name = target.title()));
                }
            }
        }
    }
}

/// Whether a result passes the node without waiting there.
fn passes_on(kind: &Kind) -> bool {
    matches!(kind, Kind::Status { .. } | Kind::Counter { .. })
}
