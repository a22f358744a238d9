//! What is wrong with a workflow.

use super::graph::Graph;
use super::schedule::Zone;
use super::{Msg, NodeId, Time};

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub node: Option<NodeId>,
    pub msg: Msg,
    /// A hint does not block a start.
    pub hint: bool,
}

pub fn problems(_graph: &Graph, _now: Time, _zone: &dyn Zone) -> Vec<Problem> {
    Vec::new()
}
