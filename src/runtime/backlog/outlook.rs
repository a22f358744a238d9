//! What the tasks in a queue can cost together, and what they probably will.

use std::collections::BTreeMap;

use crate::base::{Msg, ProjectId, RunId};
use crate::journal::run::RunRecord;
use crate::runtime::estimate::{Estimate, history, quota_rates};
use crate::runtime::queue::QueueView;
use crate::store::Store;
use crate::workflow::cost::Cost;
use crate::workflow::graph::Graph;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct QueueOutlook {
    /// The routed turns after which every task has ended or paused. `None` if a Schedule repeats.
    pub most_turns: Option<u64>,
    /// `None` unless each of the workflows has a history.
    pub estimate: Option<Estimate>,
}

impl QueueOutlook {
    pub(super) fn read(store: &Store, runs: &[RunRecord], project: &ProjectId, queue: &QueueView) -> Result<Self, Msg> {
        // Each task has its own copy of its workflow. The newest stands for all of that name.
        let mut by_workflow: BTreeMap<&str, (&RunId, usize)> = BTreeMap::new();
        for task in queue.tasks.iter() {
            let (newest, count) = by_workflow.entry(&task.workflow).or_insert((&task.id, 0));
            *newest = (*newest).max(&task.id);
            *count += 1;
        }
        let rates = quota_rates(store)?;
        let mut turns = Vec::new();
        let mut parts = Vec::new();
        for (run, count) in by_workflow.into_values() {
            let workflow = store.read(|reader| reader.run_workflow(run))?.unwrap_or_default();
            let estimate = Estimate::from_history(&history(store, runs, project, &workflow)?, &rates);
            parts.push(estimate.map(|estimate| (estimate, count)));
            turns.push(most_turns(Cost::of(&Graph::new(workflow))).map(|turns| turns.saturating_mul(count as u64)));
        }
        let parts: Option<Vec<(Estimate, usize)>> = parts.into_iter().collect();
        Ok(Self {
            most_turns: turns.into_iter().try_fold(0_u64, |sum, turns| Some(sum.saturating_add(turns?))),
            estimate: parts.map(|parts| Estimate::total(&parts, queue.settings.jobs, &rates)),
        })
    }
}

fn most_turns(cost: Cost) -> Option<u64> {
    match cost {
        Cost::Bounded { turns } | Cost::PausesAfter { turns } => Some(turns),
        Cost::Renewed { in_all, .. } => Some(in_all),
        Cost::Repeating { .. } => None,
    }
}
