//! What is wrong with a workflow.

mod sections;
mod shape;
mod stop;
mod values;

pub use shape::refusal;
pub use values::{MAX_NAME, file_fault, name_fault, status_name_fault};

use super::NodeIndex;
use super::graph::Graph;
use super::schedule::Zone;
use crate::base::{Msg, NodeId, Time};

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub node: Option<NodeId>,
    pub msg: Msg,
    /// A hint does not block a start.
    pub hint: bool,
}

/// Those that block a start come first.
pub fn problems(graph: &Graph, now: Time, zone: &dyn Zone) -> Vec<Problem> {
    let mut report = Report { graph, found: Vec::new() };
    report.team();
    report.limits();
    report.nodes(now, zone);
    report.wiring();
    report.flow();
    report.wires_cut_by_stop();
    report.sections();
    report.found.sort_by_key(|problem| problem.hint);
    report.found
}

struct Report<'a> {
    graph: &'a Graph,
    found: Vec<Problem>,
}

impl Report<'_> {
    fn fault(&mut self, node: impl Into<Option<NodeIndex>>, msg: Msg) {
        self.add(node.into(), msg, false);
    }

    fn hint(&mut self, node: NodeIndex, msg: Msg) {
        self.add(Some(node), msg, true);
    }

    fn add(&mut self, node: Option<NodeIndex>, msg: Msg, hint: bool) {
        let problem = Problem { node: node.map(|node| self.graph.nodes[node].id.clone()), msg, hint };
        if self.found.last() != Some(&problem) {
            self.found.push(problem);
        }
    }
}
