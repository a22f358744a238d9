//! Takes isolated runs that have ended out of the view, so that a long queue does not fill the memory.

use std::collections::VecDeque;

use super::{ProjectView, Runtime};
use crate::base::ProjectId;

/// How many stay, for whoever is just looking at one or reading its end.
const KEPT: usize = 32;

/// The workplaces in the view whose runs have ended, in the order in which they were seen so.
#[derive(Default)]
pub(super) struct EndedRuns(VecDeque<ProjectId>);

fn has_ended(known: &ProjectView) -> bool {
    known.project.is_isolated() && !known.driven_here && known.state.run.is_some() && known.state.is_idle()
}

impl Runtime {
    pub(super) fn drop_ended_runs(&mut self) {
        let ended = &mut self.ended_runs.0;
        ended.retain(|id| self.view.projects.get(id).is_some_and(has_ended));
        for (id, known) in &self.view.projects {
            if has_ended(known) && !ended.contains(id) {
                ended.push_back(id.clone());
            }
        }
        let oldest: Vec<ProjectId> = ended.drain(..ended.len().saturating_sub(KEPT)).collect();
        for id in oldest {
            self.view_mut().projects.remove(&id);
            self.on_project(&id);
        }
    }
}
