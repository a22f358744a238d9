//! Which working copy each branch of an isolated run works in, and what parallel turns in one folder are told.

use std::collections::BTreeSet;

use super::checkpoints::{FileTask, FileUser, FileWork};
use super::state::Phase;
use super::{Effect, Engine};
use crate::journal::Event;
use crate::model::chat::TurnReport;
use crate::model::files::{CopyPlace, FileUse, Patched};
use crate::msg;

impl Engine<'_> {
    /// The number of the handoff's or Check's copy. It gets its branch's, so that a Check finds what the turn before it has built.
    /// If another has that one, as after a fan-out, it gets the first that no branch has.
    pub(super) fn take_copy(&mut self, user: FileUser) -> u32 {
        if let Some(copy) = self.file_use(user).copy {
            return copy;
        }
        let of_branch = match user {
            FileUser::Handoff(index) => self.content(index).payload.copy,
            FileUser::Check(index) => self.run().checks[index].payload.copy,
        };
        let checks = self.state.run.iter().flat_map(|run| &run.checks).map(|check| &check.files);
        let uses = self.state.handoffs.iter().map(|handoff| &handoff.files).chain(checks);
        let in_use: BTreeSet<u32> = uses.filter_map(|files| files.copy).collect();
        let copy = of_branch.filter(|copy| !in_use.contains(copy)).unwrap_or_else(|| {
            let unstarted = self.state.handoffs.iter().filter(|handoff| handoff.files.copy.is_none());
            let checked = self.state.run.iter().flat_map(|run| &run.checks).map(|check| &check.payload);
            let results = unstarted.map(|handoff| &handoff.content.payload).chain(checked);
            let wanted: BTreeSet<u32> = results.filter_map(|payload| payload.copy).collect();
            (0..).find(|copy| !in_use.contains(copy) && !wanted.contains(copy)).expect("numbers do not run out")
        });
        self.file_use(user).copy = Some(copy);
        self.run().files.copies.entry(copy).or_default();
        copy
    }

    /// Where a handoff or Check works, if that is a working copy.
    pub(super) fn copy_of(&self, files: &FileUse) -> Option<CopyPlace> {
        self.state.run.as_ref()?.files.copies.get(&files.copy?)?.place.clone()
    }

    /// Gives the copies back for reuse, once the run has ended and all of its work is in the store.
    pub(super) fn release_copies(&mut self) {
        let Some(run) = &self.state.run else { return };
        let is_over = run.end.is_some() && self.state.handoffs.iter().all(|handoff| handoff.files.copy.is_none());
        if is_over && !run.files.copies.is_empty() && run.files.releasing.is_none() {
            let id = run.id.clone();
            let ticket = self.serial();
            self.run().files.releasing = Some(ticket);
            let task = FileTask { ticket, owner: id.to_string(), run: Some(id), work: FileWork::ReleaseCopies };
            self.effects.push(Effect::Files(Box::new(task)));
        }
    }

    /// In place, turns share the folder. Says so if this one patched a file that another patched while it ran.
    pub(super) fn note_overlapping_patches(&mut self, index: usize, report: &TurnReport) {
        let content = self.content(index);
        if self.is_isolated() || !self.in_open_run(&content) {
            return;
        }
        let since = self.state.handoffs[index].since;
        let paths: Vec<_> = report.changes.iter().map(|change| change.path.clone()).collect();
        let earlier = std::mem::take(&mut self.run().files.patched);
        for other in earlier.iter().filter(|other| other.ended > since) {
            for path in other.paths.iter().filter(|path| paths.contains(path)) {
                let path = path.strip_prefix(&self.env.project.folder).unwrap_or(path);
                let msg = msg!("event-overlap", name = &content.to, other = &other.name, path = path);
                self.record(Event::Note { msg, problem: true });
            }
        }
        let others = self.state.handoffs.iter().enumerate().filter(|(other, _)| *other != index);
        let running = others.filter(|(_, handoff)| handoff.phase == Phase::Confirmed);
        let Some(oldest) = running.map(|(_, handoff)| handoff.since).min() else { return };
        let own = Patched { ended: self.env.now, name: content.to.clone(), paths };
        self.run().files.patched = earlier.into_iter().filter(|other| other.ended > oldest).chain([own]).collect();
    }
}
