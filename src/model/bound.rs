//! The most turns that a run can take.

use super::graph::Graph;

/// `None` unless the graph bounds its routed turns.
pub fn max_turns(_graph: &Graph) -> Option<u64> {
    None
}
