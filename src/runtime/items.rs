//! Keeps parent runs and their child runs in step. It only compares their states, so a crash loses nothing here.

use std::sync::Arc;

use super::{Runtime, now};
use crate::base::{Msg, ProjectId, RunId};
use crate::engine::Input;
use crate::engine::state::{Run, WorkState};
use crate::journal::run::{Apart, RunRecord};
use crate::model::items::{Abandoned, Batch, Item, ItemState};
use crate::model::order::Order;
use crate::model::project::{Place, Project};
use crate::msg;

/// A child run has its state under its own ID.
fn workplace_of(run: &RunId) -> ProjectId {
    ProjectId::from(&**run)
}

impl Runtime {
    pub(super) fn drive_items(&mut self) {
        for id in self.drivers.active.keys().cloned().collect::<Vec<ProjectId>>() {
            let parent = self.parent_that_is_behind(&id).filter(|parent| self.take_over(parent) == Ok(true));
            let id = parent.unwrap_or(id);
            while self.view.store_fault.is_none() && self.drivers.active.contains_key(&id) && self.sync_children(&id) {}
        }
    }

    fn state_of(&self, id: &ProjectId) -> Option<Arc<WorkState>> {
        self.view.projects.get(id).map(|view| view.state.clone())
    }

    /// The parent of a child run that has changed while the parent was at rest, as when the user has stopped it.
    fn parent_that_is_behind(&mut self, id: &ProjectId) -> Option<ProjectId> {
        let child = self.state_of(id)?;
        let parent = child.as_item()?.parent.workplace.clone();
        if self.drivers.active.contains_key(&parent) {
            return None;
        }
        let state = self.project(&parent).ok()?.state;
        let item = state.open_run()?.items().find(|item| *item.run == **id && item.state == ItemState::Running)?;
        (item.report != child.report_to_parent()).then_some(parent)
    }

    /// Says whether the parent's state has changed, so that there may be more to do.
    fn sync_children(&mut self, id: &ProjectId) -> bool {
        let Some(state) = self.state_of(id) else { return false };
        let has_changed = |runtime: &Self| runtime.state_of(id).is_some_and(|now| !Arc::ptr_eq(&now, &state));
        for (run, abandoned) in &state.abandoned {
            self.stop_child(id, run, *abandoned);
        }
        let Some(run) = state.open_run() else { return has_changed(self) };
        for batch in &run.batches {
            for item in batch.items.iter().filter(|item| item.state == ItemState::Running) {
                if has_changed(self) {
                    return true;
                }
                if let Err(why) = self.sync_child(id, &state, run, batch, item) {
                    self.feed(id, Input::ItemReported { run: item.run.clone(), report: Err(why) });
                }
            }
        }
        has_changed(self)
    }

    fn sync_child(
        &mut self,
        id: &ProjectId,
        state: &WorkState,
        run: &Run,
        batch: &Batch,
        item: &Item,
    ) -> Result<(), Msg> {
        let workplace = workplace_of(&item.run);
        if !self.view.projects.contains_key(&workplace) {
            self.reload_project(&workplace)?;
        }
        if !self.view.projects.contains_key(&workplace) {
            if item.report.is_some() {
                return Err(msg!("runs-unknown", run = &item.run).bad_input());
            }
            if state.is_paused() {
                return Ok(());
            }
            let project = self.project(id)?.project;
            self.start_child(&project, run, batch, item)?;
        }

        let child = self.project(&workplace)?;
        let allowance = state.allowance_of(item);
        let is_allowed = |child: &WorkState| {
            child.open_run().is_none() || child.as_item().is_some_and(|own| own.allowance == allowance)
        };
        let needs_driver = child.state.is_live() || !is_allowed(&child.state) || !item.decisions.is_empty();
        // Another process lets go of a child as soon as it has used up its allowance.
        if needs_driver && self.take_over(&workplace)? {
            if !is_allowed(&self.project(&workplace)?.state) {
                self.step(&workplace, Input::Allowed(allowance), None)?;
            }
            if let Some((inbox_item, decision)) = item.decisions.first().cloned()
                && self.project(&workplace)?.state.inbox_items.iter().any(|waiting| waiting.id == inbox_item)
                && let Err(why) = self.step(&workplace, Input::Order(Order::Decide { inbox_item, decision }), None)
            {
                self.feed(id, Input::ItemRefused { run: item.run.clone(), why });
            }
        }
        let report = self.project(&workplace)?.state.report_to_parent();
        if let Some(report) = report.filter(|report| item.report.as_ref() != Some(report)) {
            self.feed(id, Input::ItemReported { run: item.run.clone(), report: Ok(report) });
        }
        Ok(())
    }

    fn start_child(&mut self, project: &Project, run: &Run, batch: &Batch, item: &Item) -> Result<(), Msg> {
        let launch = run.launch_of(&project.id, batch, item);
        let mut access = project.access.clone();
        if let Some(grant) = project.grants.get(&run.id) {
            access.git |= grant.git;
            access.network = access.network.max(grant.network);
        }
        // A run in place has no set-up script that the user has approved.
        let place = match &project.place {
            isolated @ Place::Isolated { .. } => isolated.clone(),
            _ => Place::Isolated { project: project.id.clone(), setup: None },
        };
        let apart = Apart { place, lang: project.lang, access, backend: project.backend };
        let mut record = RunRecord::apart(item.run.clone(), project.folder.clone(), apart, &launch.workflow, now());
        record.parent = Some(run.id.clone());
        record.item = Some(item.label.clone());
        record.files.clone_from(&launch.files);
        self.start_apart(record, launch)
    }

    fn stop_child(&mut self, id: &ProjectId, run: &RunId, abandoned: Abandoned) {
        let workplace = workplace_of(run);
        let report = self.take_over(&workplace).and_then(|is_ours| {
            let state = self.project(&workplace)?.state;
            let runs_on = state.handoffs.iter().any(|open| open.content.run.is_some() && open.interruption.is_none());
            if is_ours && (state.open_run().is_some() || (abandoned.interrupt && runs_on)) {
                self.step(&workplace, Input::Order(Order::Stop { interrupt: abandoned.interrupt }), None)?;
            }
            self.project(&workplace)?
                .state
                .report_to_parent()
                .ok_or_else(|| msg!("runs-unknown", run = run).bad_input())
        });
        if report.as_ref().ok().is_none_or(|report| report.ending.is_some()) {
            self.feed(id, Input::ItemReported { run: run.clone(), report });
        }
    }
}
