//! What is wrong with a workflow.

mod shape;
mod values;

pub use shape::refusal;
pub use values::{MAX_NAME, name_fault, status_name_fault};

use super::bound::max_turns;
use super::graph::Graph;
use super::schedule::Zone;
use super::workflow::UNBOUNDED_TURNS;
use super::{Msg, NodeId, Time};
use crate::msg;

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
    report.found.sort_by_key(|problem| problem.hint);
    report.found
}

/// What the user is told about a workflow before a start.
#[derive(Debug, Default)]
pub struct Verdict {
    pub problems: Vec<Problem>,
    pub max_turns: Option<u64>,
    /// After how many turns the run pauses, if the graph can take more.
    pub budget: Option<u64>,
}

impl Verdict {
    pub fn of(graph: &Graph, now: Time, zone: &dyn Zone) -> Self {
        let max_turns = max_turns(graph);
        let budget = graph.limits.turns.or(max_turns.is_none().then_some(UNBOUNDED_TURNS));
        let budget = budget.filter(|budget| max_turns.is_none_or(|most| *budget < most));
        Self { problems: problems(graph, now, zone), max_turns, budget }
    }

    /// How many problems block a start.
    pub fn blocking(&self) -> usize {
        self.problems.partition_point(|problem| !problem.hint)
    }

    /// What a run can cost, in a few words.
    pub fn bound(&self) -> Msg {
        match self.budget {
            Some(turns) => msg!("bound-budget", turns = turns),
            None => msg!("bound-most", turns = self.max_turns.unwrap_or_default()),
        }
    }
}

struct Report<'a> {
    graph: &'a Graph,
    found: Vec<Problem>,
}

impl Report<'_> {
    fn fault(&mut self, node: impl Into<Option<usize>>, msg: Msg) {
        self.add(node.into(), msg, false);
    }

    fn hint(&mut self, node: usize, msg: Msg) {
        self.add(Some(node), msg, true);
    }

    fn add(&mut self, node: Option<usize>, msg: Msg, hint: bool) {
        let problem = Problem { node: node.map(|node| self.graph.nodes[node].id.clone()), msg, hint };
        if self.found.last() != Some(&problem) {
            self.found.push(problem);
        }
    }
}
