//! Has the files made ready before each turn and Check, and recorded after each turn.
//!
//! In place, both are a checkpoint of the project's folder. In an isolated run, a working copy is brought to the
//! run's files before, and what the turn did there is merged into them afterwards. All of this work can be done twice
//! without harm, so after a restart it is simply asked for again.

use super::outbox::{Charge, Delivery};
use super::state::{Phase, Run};
use super::{Effect, Engine};
use crate::base::{HandoffId, Msg, RunId};
use crate::files::{Change, Checkpoint};
use crate::journal::Event;
use crate::model::chat::{Outcome, TurnReport};
use crate::model::files::{Conflict, CopyPlace, FileUse, Findings, Inquiry, Ready};
use crate::model::handoff::{FollowUp, HandoffContent, Purpose};
use crate::model::inbox::Cause;
use crate::msg;

/// For so long after a checkpoint, a folder in which nothing of ours has run is taken to be unchanged. That spares the
/// second look between one turn's end and the next one's start.
const FRESH_MILLIS: i64 = 2000;

/// How often an agent is asked to resolve a conflict.
pub(super) const MOST_RESOLUTIONS: u32 = 2;

/// Work on files that the engine asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct FileTask {
    pub ticket: u64,
    /// `None` for a message outside any run.
    pub run: Option<RunId>,
    /// Who keeps the checkpoints alive: the run, or that message.
    pub owner: String,
    pub work: FileWork,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FileWork {
    /// Takes a checkpoint of the project's folder. Unless it was `changed_by_run`, what differs from the end of
    /// `change` is someone else's work, and is added to its start too.
    Scan {
        change: Option<Change>,
        changed_by_run: bool,
        inquiry: Option<Inquiry>,
    },
    /// Gives a working copy these `files`, and sets it up.
    BringCopy {
        copy: u32,
        files: Checkpoint,
        change: Change,
        inquiry: Option<Inquiry>,
    },
    /// Takes a checkpoint of a working copy, and merges what differs from `base` into `current`.
    MergeCopy {
        copy: u32,
        base: Checkpoint,
        current: Checkpoint,
        was_conflicted: bool,
    },
    /// Merges the `work` of the child `run` into the end of `change`, and in place into the project's folder.
    MergeItem {
        run: RunId,
        change: Change,
        work: Change,
        was_conflicted: bool,
    },
    /// Writes each change to a file that the run's agents can read.
    WritePatches {
        changes: Vec<Change>,
    },
    ReleaseCopies,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FileReply {
    Scanned { change: Change, findings: Option<Findings> },
    Brought { place: CopyPlace, files: Checkpoint, findings: Option<Findings> },
    Merged { after: Checkpoint, merged: Result<Checkpoint, Conflict> },
    ItemMerged { run: RunId, change: Change, conflict: Option<Conflict> },
    Patches(Vec<Option<Findings>>),
    Released,
}

/// Who uses the files: a handoff or a waiting Check, by its index.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FileUser {
    Handoff(usize),
    Check(usize),
}

/// The owner of the checkpoints around a message outside any run.
fn message_owner(handoff: &HandoffId) -> String {
    format!("message-{handoff}")
}

impl Engine<'_> {
    pub(super) fn is_isolated(&self) -> bool {
        self.env.project.is_isolated()
    }

    pub(super) fn file_use(&mut self, user: FileUser) -> &mut FileUse {
        match user {
            FileUser::Handoff(index) => &mut self.state.handoffs[index].files,
            FileUser::Check(index) => &mut self.run().checks[index].files,
        }
    }

    /// Whether the handoff belongs to the latest run, open or ended, whose files the state knows.
    pub(super) fn in_latest_run(&self, content: &HandoffContent) -> bool {
        self.state.run.as_ref().is_some_and(|run| content.run.as_ref() == Some(&run.id))
    }

    /// Whether the handoff's files have to be made ready before its next message leaves.
    pub(super) fn needs_preparing(&self, index: usize) -> bool {
        let handoff = &self.state.handoffs[index];
        let content = &handoff.content;
        if !self.env.keeps_files || handoff.files.is_untracked {
            return false;
        }
        if self.is_isolated() {
            let has_tools = !matches!(content.purpose, Purpose::Diagnosis | Purpose::Compact);
            return has_tools && self.in_open_run(content) && handoff.files.ready.is_none();
        }
        let can_write = self.receiver(content).is_some_and(|agent| !agent.only_reads());
        let is_work = content.purpose.is_routed() || matches!(content.purpose, Purpose::Direct | Purpose::Paste);
        // What the user did while the message waited is not the turn's doing.
        let is_ready = |ready: &Ready| ready.has_left || self.is_fresh(ready.since);
        is_work
            && (can_write || self.inquiry_for(FileUser::Handoff(index)).is_some())
            && !handoff.files.ready.as_ref().is_some_and(is_ready)
    }

    fn is_fresh(&self, since: i64) -> bool {
        (0..FRESH_MILLIS).contains(&(self.env.now - since))
    }

    fn inquiry_for(&self, user: FileUser) -> Option<Inquiry> {
        let run = self.state.open_run()?;
        let has_changes = run.files.change.as_ref().is_some_and(|change| change.from.tree != change.to.tree);
        match user {
            _ if !has_changes => None,
            FileUser::Handoff(index) => {
                let handoff = &self.state.handoffs[index];
                let reviews = self.receiver(&handoff.content).is_some_and(|agent| agent.read_only);
                let is_first_message = handoff.content.purpose.is_routed() && handoff.follow_up.is_none();
                (reviews && is_first_message).then_some(Inquiry::WholeChange)
            }
            FileUser::Check(index) => {
                Some(Inquiry::ScriptsOf { command: self.command_of(&run.checks[index])?.to_owned() })
            }
        }
    }

    /// Makes the files ready at once if they are known, and says so. Otherwise asks for the work, if it is its turn.
    pub(super) fn prepare(&mut self, user: FileUser) -> bool {
        if self.file_use(user).ticket.is_some() {
            return false;
        }
        let inquiry = self.inquiry_for(user);
        if let FileUser::Handoff(index) = user
            && self.content(index).run.is_none()
        {
            self.ask_for_files(user, FileWork::Scan { change: None, changed_by_run: false, inquiry: None });
            return false;
        }
        let change = self.run().files.change.clone();
        let (files, seen_at) = if self.is_isolated() {
            let change = change.clone().expect("an isolated run begins with its files");
            let copy = self.take_copy(user);
            let files = self.file_use(user).conflict.as_ref().map_or(&change.to, |conflict| &conflict.marked).clone();
            let holds = self.run().files.copies[&copy].holds.filter(|(tree, _)| *tree == files.tree);
            if inquiry.is_some() || !holds.is_some_and(|(_, since)| self.is_fresh(since)) {
                self.ask_for_files(user, FileWork::BringCopy { copy, files, change, inquiry });
                return false;
            }
            (files, self.env.now)
        } else {
            let seen_at = self.run().files.seen_at.filter(|since| self.is_fresh(*since) && inquiry.is_none());
            let Some((change, seen_at)) = change.clone().zip(seen_at) else {
                if !self.is_updating_change() {
                    let changed_by_run = self.has_turn_that_writes();
                    self.ask_for_files(user, FileWork::Scan { change, changed_by_run, inquiry });
                }
                return false;
            };
            (change.to, seen_at)
        };
        self.file_use(user).ready =
            Some(Ready { files, since: seen_at, has_left: false, has_left_before: false, findings: None });
        true
    }

    /// Whether work is under way whose result becomes the run's files. Two at once would overwrite each other's.
    pub(super) fn is_updating_change(&self) -> bool {
        let merges = |run: &Run| run.files.merging.is_some() || run.batches.iter().any(|batch| batch.ticket.is_some());
        if self.state.run.as_ref().is_some_and(merges) {
            return true;
        }
        let is_isolated = self.is_isolated();
        let mut handoffs = self.state.handoffs.iter().filter(|handoff| self.in_latest_run(&handoff.content));
        let mut checks = self.state.run.iter().flat_map(|run| &run.checks);
        handoffs.any(|own| own.files.ticket.is_some() && (!is_isolated || matches!(own.phase, Phase::Recording { .. })))
            || (!is_isolated && checks.any(|check| check.files.ticket.is_some()))
    }

    /// Whether a turn of the run in place may have written since the last checkpoint.
    pub(super) fn has_turn_that_writes(&self) -> bool {
        self.state.handoffs.iter().any(|handoff| {
            let can_write = self.receiver(&handoff.content).is_some_and(|agent| !agent.only_reads());
            can_write && handoff.files.has_left() && self.in_latest_run(&handoff.content)
        })
    }

    fn ask_for_files(&mut self, user: FileUser, work: FileWork) {
        let ticket = self.serial();
        self.file_use(user).ticket = Some(ticket);
        let (run, owner) = match user {
            FileUser::Handoff(index) => {
                let content = self.content(index);
                let owner = content.run.as_ref().map_or_else(|| message_owner(&content.id), RunId::to_string);
                (content.run.clone(), owner)
            }
            FileUser::Check(_) => (Some(self.run().id.clone()), self.run().id.to_string()),
        };
        self.effects.push(Effect::Files(Box::new(FileTask { ticket, run, owner, work })));
    }

    /// Asks for the work that handoffs wait for, or lets them go on where none is needed.
    pub(super) fn work_on_files(&mut self) {
        for index in 0..self.state.handoffs.len() {
            let handoff = &self.state.handoffs[index];
            if matches!(handoff.phase, Phase::Recording { .. }) && handoff.files.ticket.is_none() {
                self.ask_to_record(index);
            }
        }
        for index in (0..self.state.handoffs.len()).rev() {
            let handoff = &self.state.handoffs[index];
            if handoff.phase == Phase::Preparing
                && handoff.files.ticket.is_none()
                && (self.outlives_run(&self.content(index)) || self.prepare(FileUser::Handoff(index)))
            {
                self.requeue(index, 0);
            }
        }
    }

    pub(super) fn note_sending(&mut self, index: usize) {
        let content = self.content(index);
        if let Some(ready) = &mut self.state.handoffs[index].files.ready {
            ready.has_left = true;
            let files = ready.files.tree;
            self.record_for(&content, Event::TurnSawFiles { handoff: content.id.clone(), files });
        }
    }

    /// Has the files recorded that a turn may have changed, and says whether the turn has to wait for that.
    pub(super) fn record_files(&mut self, index: usize, report: &TurnReport) -> bool {
        let content = self.content(index);
        let only_reads = self.receiver(&content).is_some_and(|agent| agent.only_reads());
        let files = &self.state.handoffs[index].files;
        if files.ready.is_none() {
            return false;
        }
        if !only_reads && (!report.only_talked || files.conflict.is_some()) {
            self.note_overlapping_patches(index, report);
            let outcome = report.outcome.clone();
            let last_note = report.last_note.clone();
            self.state.handoffs[index].phase = Phase::Recording { outcome, last_note };
            return true;
        }
        if !report.only_talked && self.is_isolated() {
            // A reviewer may build and test in its copy. What it leaves there is not kept.
            self.mark_changed(FileUser::Handoff(index));
        }
        self.state.handoffs[index].files.ready = None;
        false
    }

    fn ask_to_record(&mut self, index: usize) {
        let content = self.content(index);
        let FileUse { copy, ready: Some(ready), conflict, .. } = self.state.handoffs[index].files.clone() else {
            return;
        };
        let change = self.state.run.as_ref().and_then(|run| run.files.change.clone());
        let work = match (change.filter(|_| self.in_latest_run(&content)), copy) {
            (Some(_), _) if self.is_updating_change() => return,
            (Some(change), Some(copy)) => {
                let was_conflicted = conflict.is_some();
                let base = conflict.map_or(ready.files, |conflict| conflict.base);
                FileWork::MergeCopy { copy, base, current: change.to, was_conflicted }
            }
            (change, _) => {
                let change = change.unwrap_or_else(|| Change::new(&ready.files, &ready.files));
                FileWork::Scan { change: Some(change), changed_by_run: true, inquiry: None }
            }
        };
        self.ask_for_files(FileUser::Handoff(index), work);
    }

    pub(super) fn files_done(&mut self, ticket: u64, reply: Result<FileReply, Msg>) {
        if self.batch_files_done(ticket, &reply) {
            return;
        }
        if let Some(run) = self.state.run.as_mut().filter(|run| run.files.releasing == Some(ticket)) {
            // Copies that could not be given back go when the run is deleted.
            run.files.releasing = None;
            run.files.copies.clear();
            return;
        }
        let is_it = |files: &FileUse| files.ticket == Some(ticket);
        let check = self.state.open_run().and_then(|run| run.checks.iter().position(|check| is_it(&check.files)));
        let Some(user) =
            self.find(|handoff| is_it(&handoff.files)).map(FileUser::Handoff).or(check.map(FileUser::Check))
        else {
            return;
        };
        self.file_use(user).ticket = None;
        match (user, reply) {
            (FileUser::Handoff(index), reply)
                if matches!(self.state.handoffs[index].phase, Phase::Recording { .. }) =>
            {
                self.recorded(index, reply);
            }
            (_, Ok(reply)) => self.prepared(user, reply),
            (FileUser::Check(index), Err(why)) => self.check_cannot_start(index, why),
            (FileUser::Handoff(index), Err(why)) if self.content(index).run.is_some() => {
                self.leave_to_user(index, Cause::FilesFailed { why }, None, Delivery::Known);
            }
            (FileUser::Handoff(index), Err(why)) => {
                self.record_for(
                    &self.content(index),
                    Event::Note { msg: msg!("event-no-checkpoint", why = why), problem: true },
                );
                self.state.handoffs[index].files.is_untracked = true;
                self.requeue(index, 0);
            }
        }
    }

    fn prepared(&mut self, user: FileUser, reply: FileReply) {
        let now = self.env.now;
        let in_run = match user {
            FileUser::Handoff(index) => self.in_latest_run(&self.content(index)),
            FileUser::Check(_) => true,
        };
        let (files, findings) = match reply {
            FileReply::Scanned { change, findings } => {
                if in_run {
                    self.take_scan(change.clone());
                    self.run().files.seen_at = Some(now);
                }
                (change.to, findings)
            }
            FileReply::Brought { place, files, findings } => {
                let copy = self.file_use(user).copy.expect("a copy was asked for");
                let taken = self.run().files.copies.entry(copy).or_default();
                taken.place = Some(place);
                taken.holds = Some((files.tree, now));
                (files, findings)
            }
            FileReply::Merged { .. } | FileReply::ItemMerged { .. } | FileReply::Patches(_) | FileReply::Released => {
                return;
            }
        };
        self.file_use(user).ready =
            Some(Ready { files, since: now, has_left: false, has_left_before: false, findings });
        if let FileUser::Handoff(index) = user {
            self.requeue(index, 0);
        }
    }

    fn recorded(&mut self, index: usize, reply: Result<FileReply, Msg>) {
        let content = self.content(index);
        let now = self.env.now;
        let Phase::Recording { outcome, last_note } = self.state.handoffs[index].phase.clone() else { return };
        let after = match reply {
            Ok(FileReply::Scanned { change, .. }) => {
                if self.in_latest_run(&content) {
                    self.set_change(change.clone());
                    self.run().files.seen_at = Some(now);
                }
                change.to
            }
            Ok(FileReply::Merged { after, merged }) => {
                let copy = self.state.handoffs[index].files.copy.expect("a copy was merged");
                self.run().files.copies.entry(copy).or_default().holds = Some((after.tree, now));
                self.state.handoffs[index].files.conflict = merged.clone().err();
                if let (Ok(merged), Some(change)) = (merged, self.run().files.change.clone()) {
                    self.set_change(Change { to: merged, ..change });
                }
                after
            }
            Ok(_) => return,
            // The turn's outcome is kept with the item, so that trying again spends no turn.
            Err(why) if self.in_open_run(&content) => {
                return self.leave_to_user(
                    index,
                    Cause::NotRecorded { why, outcome, last_note },
                    None,
                    Delivery::Known,
                );
            }
            Err(why) => {
                self.record_for(&content, Event::Note { msg: msg!("event-no-checkpoint", why = why), problem: true });
                self.state.handoffs[index].files.ready = None;
                return self.conclude_turn(index, outcome, last_note);
            }
        };
        let handoff = &mut self.state.handoffs[index];
        let turn = handoff.turn.clone().unwrap_or_default();
        if let Some(ready) = handoff.files.ready.take().filter(|ready| ready.files != after) {
            let change = Box::new(Change { from: ready.files, to: after });
            self.record_for(&content, Event::TurnChangedFiles { handoff: content.id.clone(), turn, change });
        }
        match self.state.handoffs[index].files.conflict.clone() {
            Some(conflict) if matches!(outcome, Outcome::Answer(_)) && self.in_open_run(&content) => {
                self.ask_to_resolve(index, conflict.paths);
            }
            _ => self.conclude_turn(index, outcome, last_note),
        }
    }

    fn ask_to_resolve(&mut self, index: usize, paths: Vec<String>) {
        let name = self.content(index).to.clone();
        self.record(Event::Note { msg: msg!("event-conflict", name = name, paths = paths.join(", ")), problem: false });
        self.set_follow_up(index, FollowUp::Resolve { paths: paths.clone() }, Charge::Counted);
        let files = &mut self.state.handoffs[index].files;
        files.resolutions += 1;
        if files.resolutions <= MOST_RESOLUTIONS {
            self.requeue(index, 0);
        } else {
            files.resolutions = 0;
            self.leave_to_user(index, Cause::Conflict { paths }, None, Delivery::Known);
        }
    }

    /// A turn may have begun since the checkpoint was asked for. What is new in the folder is then the run's own work.
    pub(super) fn take_scan(&mut self, mut scanned: Change) {
        if let Some(known) = self.run().files.change.clone()
            && self.has_turn_that_writes()
        {
            scanned.from = known.from;
        }
        self.set_change(scanned);
    }

    pub(super) fn set_change(&mut self, change: Change) {
        let run = self.run();
        if run.files.change.as_ref() != Some(&change) {
            run.files.change = Some(change.clone());
            let id = run.id.clone();
            self.events.push((Some(id), Event::RunChangedFiles { change: Box::new(change) }));
        }
    }

    /// Notes that something has run in this handoff's or Check's folder whose changes are not recorded.
    pub(super) fn mark_changed(&mut self, user: FileUser) {
        let copy = self.file_use(user).copy;
        let Some(run) = &mut self.state.run else { return };
        match copy.and_then(|copy| run.files.copies.get_mut(&copy)) {
            Some(taken) => taken.holds = None,
            None => run.files.seen_at = None,
        }
    }

    /// After a restart: no work on files is under way, and nothing is known of what the folders hold.
    pub(super) fn forget_file_work(&mut self) {
        for handoff in &mut self.state.handoffs {
            handoff.files.ticket = None;
        }
        let Some(run) = &mut self.state.run else { return };
        run.files.seen_at = None;
        run.files.releasing = None;
        run.files.merging = None;
        for taken in run.files.copies.values_mut() {
            taken.holds = None;
        }
        for batch in &mut run.batches {
            batch.ticket = None;
        }
        for check in &mut run.checks {
            check.files.ticket = None;
            check.files.ready = None;
        }
    }
}
