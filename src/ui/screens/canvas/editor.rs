//! The workflow as the canvas has it. An edit shows at once, is stored as a patch, and can be undone.

use std::collections::VecDeque;
use std::sync::Arc;

use egui::{Id, Vec2};

use super::picture::placed;
use crate::base::Msg;
use crate::model::project::Project;
use crate::msg;
use crate::runtime::{Handle, KeptBefore, Pending};
use crate::workflow::Workflow;
use crate::workflow::arrange::{USUAL_VIEW, keep_centres};
use crate::workflow::graph::Graph;
use crate::workflow::patch::Patch;

const UNDO_STEPS: usize = 200;

#[derive(Clone, Copy)]
pub enum Direction {
    Undo,
    Redo,
}

pub struct Editor {
    pub handle: Handle,
    /// As last seen in the view.
    pub project: Arc<Project>,
    /// The stored workflow, with the edits that are on their way.
    draft: Workflow,
    /// The draft with a place for every node.
    pub graph: Arc<Graph>,
    /// The size of the view for which nodes without a stored place are arranged.
    room: Vec2,
    /// A run or a rehearsal is under way, so nodes can only be moved.
    pub locked: bool,
    pub error: Option<Msg>,
    saving: VecDeque<Option<Pending<()>>>,
    undo: Vec<Vec<Patch>>,
    redo: Vec<Vec<Patch>>,
    /// The control that made the last edit. What it does next belongs to the same step.
    control: Option<Id>,
}

impl Editor {
    pub fn new(handle: &Handle, project: Arc<Project>) -> Self {
        let draft = project.workflow.clone();
        let room = USUAL_VIEW.into();
        let graph = placed(project.workflow.clone(), room);
        Self {
            handle: handle.clone(),
            project,
            draft,
            graph,
            room,
            locked: false,
            error: None,
            saving: VecDeque::new(),
            undo: Vec::new(),
            redo: Vec::new(),
            control: None,
        }
    }

    /// Takes in the stored workflow, as soon as it holds all of our own edits.
    pub fn sync(&mut self) {
        let was_saving = !self.saving.is_empty();
        while let Some(saved) = self.saving.front_mut().and_then(Pending::take) {
            self.saving.pop_front();
            self.error = saved.err().or(self.error.take());
        }
        if !self.saving.is_empty() {
            return;
        }
        let view = self.handle.view();
        let Some(stored) = view.projects.get(&self.project.id) else { return };
        // Another window may have selected a different workflow since this frame began.
        if stored.project.workflow.id == self.draft.id && (was_saving || !Arc::ptr_eq(&stored.project, &self.project)) {
            self.project = stored.project.clone();
            if self.draft != self.project.workflow {
                self.draft = self.project.workflow.clone();
                self.graph = placed(self.draft.clone(), self.room);
            }
        }
    }

    /// Arranges the nodes that have no stored place for a view of this size.
    pub fn arrange_for(&mut self, room: Vec2) {
        if std::mem::replace(&mut self.room, room) != room && self.draft.nodes.iter().any(|node| node.pos.is_none()) {
            self.graph = placed(self.draft.clone(), room);
        }
    }

    /// Makes a change as one step. `None` if it was refused.
    pub fn edit<R>(&mut self, change: impl FnOnce(&mut Workflow) -> R) -> Option<R> {
        self.edit_by(None, change)
    }

    /// Like [`Self::edit`], for an import or a template, which the version from before it is named after.
    pub fn import<R>(&mut self, change: impl FnOnce(&mut Workflow) -> R) -> Option<R> {
        self.record(None, Some(KeptBefore::Import), change)
    }

    /// Like [`Self::edit`], but all changes in a row by one `control` are one step.
    pub fn edit_by<R>(&mut self, control: Option<Id>, change: impl FnOnce(&mut Workflow) -> R) -> Option<R> {
        self.record(control, None, change)
    }

    fn record<R>(
        &mut self,
        control: Option<Id>,
        kind: Option<KeptBefore>,
        change: impl FnOnce(&mut Workflow) -> R,
    ) -> Option<R> {
        let mut after = Workflow::clone(&self.graph);
        let result = change(&mut after);
        self.store_step(after, control, kind).then_some(result)
    }

    /// Makes `after` the workflow, as a step that can be undone. Returns false if that is refused.
    fn store_step(&mut self, mut after: Workflow, control: Option<Id>, kind: Option<KeptBefore>) -> bool {
        if after == **self.graph {
            return true;
        }
        keep_centres(&self.graph, &mut after);
        let patches = vec![Patch::between(&self.draft, &after)];
        if !self.apply(&patches, kind) {
            return false;
        }
        let continues_step = control.is_some() && control == self.control;
        match self.undo.last_mut() {
            Some(step) if continues_step => step.extend(patches),
            _ => self.undo.push(patches),
        }
        self.undo.drain(..self.undo.len().saturating_sub(UNDO_STEPS));
        self.redo.clear();
        self.control = control;
        true
    }

    fn steps(&self, direction: Direction) -> &[Vec<Patch>] {
        match direction {
            Direction::Undo => &self.undo,
            Direction::Redo => &self.redo,
        }
    }

    pub fn can_step(&self, direction: Direction) -> bool {
        !self.steps(direction).is_empty()
    }

    /// Undoes the last step, or redoes the last that was undone.
    pub fn step(&mut self, direction: Direction) {
        let Some(step) = self.steps(direction).last() else { return };
        let inverse: Vec<Patch> = step.iter().rev().cloned().map(Patch::inverse).collect();
        if self.apply(&inverse, None) {
            let (from, to) = match direction {
                Direction::Undo => (&mut self.undo, &mut self.redo),
                Direction::Redo => (&mut self.redo, &mut self.undo),
            };
            from.pop();
            to.push(inverse);
            self.control = None;
        }
    }

    fn apply(&mut self, patches: &[Patch], kind: Option<KeptBefore>) -> bool {
        self.error = (self.locked && !patches.iter().all(Patch::only_moves)).then(|| msg!("edit-during-run"));
        if self.error.is_none() {
            let before = self.draft.clone();
            patches.iter().for_each(|patch| patch.apply(&mut self.draft));
            let whole = Patch::between(&before, &self.draft);
            let project = self.project.id.clone();
            self.saving.push_back(Some(match kind {
                Some(kind) => self.handle.edit_workflow_as(project, whole, kind),
                None => self.handle.edit_workflow(project, whole),
            }));
            self.graph = placed(self.draft.clone(), self.room);
        }
        self.error.is_none()
    }
}
