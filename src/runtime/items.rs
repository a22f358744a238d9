//! Gives [`family`] the runtime's states and drivers, so that it can keep parent runs and child runs in step.

use std::sync::Arc;

use super::{Runtime, now};
use crate::base::{Msg, ProjectId, RunId};
use crate::engine::Input;
use crate::engine::family::{self, Workplaces};
use crate::engine::state::WorkState;

impl Runtime {
    pub(super) fn drive_items(&mut self) {
        for id in self.drivers.active.keys().cloned().collect::<Vec<ProjectId>>() {
            family::keep_in_step(self, &id);
        }
    }
}

impl Workplaces for Runtime {
    fn state(&mut self, id: &ProjectId) -> Result<Option<Arc<WorkState>>, Msg> {
        if !self.view.projects.contains_key(id) {
            self.reload_project(id)?;
        }
        Ok(self.view.projects.get(id).map(|view| view.state.clone()))
    }

    fn drives(&self, id: &ProjectId) -> bool {
        self.view.store_fault.is_none() && self.drivers.active.contains_key(id)
    }

    fn take_over(&mut self, id: &ProjectId) -> Result<bool, Msg> {
        Runtime::take_over(self, id)
    }

    fn step(&mut self, id: &ProjectId, input: Input) -> Result<(), Msg> {
        Runtime::step(self, id, input, None)
    }

    fn start_child(&mut self, parent: &ProjectId, child: &RunId) -> Result<(), Msg> {
        let parent = self.project(parent)?;
        let (record, launch) = parent.state.child_to_start(&parent.project, child, now())?;
        self.start_apart(record, launch)
    }
}
