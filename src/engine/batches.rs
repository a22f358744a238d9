//! For each and Attempts, as the parent run sees them: a batch of items from its start to its joined result.

use super::Engine;
use super::checkpoints::{FileReply, FileTask, FileWork, MOST_RESOLUTIONS};
use super::outbox::{Charge, Delivery};
use super::state::{Run, WorkState};
use crate::base::{Msg, NodeId, RunId};
use crate::files::{Change, ObjectId};
use crate::journal::Event;
use crate::model::chat::CommandResult;
use crate::model::files::Conflict;
use crate::model::handoff::{FollowUp, Part, Payload, Source};
use crate::model::inbox::Cause;
use crate::model::items::{Batch, Item, ItemLabel, ItemState, Stage};
use crate::msg;
use crate::prompt::items::{List, read_list};
use crate::workflow::{Kind, NodeIndex, OutputPort};

/// An item, by the index of its batch and its index there. It holds until a batch ends.
#[derive(Clone, Copy)]
pub(super) struct ItemIndex {
    pub batch: usize,
    pub item: usize,
}

impl Run {
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.batches.iter().flat_map(|batch| &batch.items)
    }
}

impl WorkState {
    /// Whether child runs go on, or work on their files does.
    pub(super) fn has_live_items(&self) -> bool {
        let is_running = self.is_running();
        let is_live = |item: &Item| {
            let works = item.state == ItemState::Running && item.report.as_ref().is_some_and(|report| report.is_live);
            works || (is_running && item.is_at_work())
        };
        let Some(run) = self.open_run() else { return !self.abandoned.is_empty() };
        !self.abandoned.is_empty() || run.items().any(is_live) || run.batches.iter().any(|batch| batch.ticket.is_some())
    }
}

/// The list in the last answer, task or reply that has one.
fn list_in(payload: &Payload, most_items: u32) -> Result<List, Msg> {
    let may_list = |part: &&Part| matches!(part.from, Source::Agent { .. } | Source::User | Source::Reply { .. });
    read_list(payload.parts.iter().rev().filter(may_list).map(|part| part.text.as_str()), most_items)
}

pub(super) fn child_id(parent: &RunId, batch: u64, number: u32, restarts: u32) -> RunId {
    format!("{parent}-{batch}-{number}-{restarts}").into()
}

impl Engine<'_> {
    pub(super) fn batch(&mut self, index: usize) -> &mut Batch {
        &mut self.run().batches[index]
    }

    pub(super) fn item(&mut self, index: ItemIndex) -> &mut Item {
        &mut self.batch(index.batch).items[index.item]
    }

    pub(super) fn find_item(&self, wanted: impl Fn(&Item) -> bool) -> Option<ItemIndex> {
        let mut batches = self.state.open_run()?.batches.iter().enumerate();
        batches.find_map(|(batch, own)| Some(ItemIndex { batch, item: own.items.iter().position(&wanted)? }))
    }

    /// Asks an agent again whose answer is on its way to a For each with no usable list. Says whether it had to.
    pub(super) fn ask_for_list(&mut self, index: usize, node: NodeIndex, payload: &Payload) -> bool {
        let Some(most) = self.graph().longest_list_by(node, payload.status.as_deref()) else { return false };
        let Err(why) = list_in(payload, most) else { return false };
        if self.is_dead_end(node) {
            return false;
        }
        let retries = &mut self.state.handoffs[index].retries;
        retries.repairs += 1;
        let is_first = retries.repairs == 1;
        self.set_follow_up(index, FollowUp::AskList { why: why.clone(), most }, Charge::Counted);
        if is_first {
            self.requeue(index, 0);
        } else {
            self.leave_to_user(index, Cause::NoList { why }, Some(payload.clone()), Delivery::Known);
        }
        true
    }

    pub(super) fn begin_batch(&mut self, opener: NodeIndex, payload: Payload) {
        let graph = self.graph();
        let Some(closer) = graph.section(opener).closer() else { return };
        let (texts, rest): (Vec<Option<String>>, String) = match *graph.kind(opener) {
            Kind::Attempts { count } => (vec![None; count as usize], String::new()),
            Kind::Each { max_items, .. } => {
                // An empty list that came round again with no turn in between would do so for ever.
                let has_circled = graph.leaving(closer).iter().any(|edge| payload.via.contains(&edge.wire));
                match if has_circled { Err(msg!("items-no-list")) } else { list_in(&payload, max_items) } {
                    Ok(list) => (list.items.into_iter().map(Some).collect(), list.rest),
                    Err(why) => return self.hold_at(opener, Cause::NoList { why }, payload),
                }
            }
            _ => return,
        };
        if texts.is_empty() {
            self.record(Event::Note { msg: msg!("items-empty-list"), problem: false });
            return self.leave(closer, OutputPort::First, payload);
        }

        let id = self.serial();
        let parent = self.run().id.clone();
        let item = |(number, text)| Item::queued(ItemLabel { number, text }, child_id(&parent, id, number, 0));
        let items: Vec<Item> = (1..).zip(texts).map(item).collect();
        let opener = graph.nodes[opener].id.clone();
        let closer = graph.nodes[closer].id.clone();
        let stage = Stage::Preparing;
        self.add_batch(Batch {
            id,
            opener,
            closer,
            payload,
            rest,
            base: None,
            stage,
            ticket: None,
            merging: None,
            items,
        });
    }

    /// Takes over a batch of the run that this one rewinds. What was done is kept, and the rest is done again.
    pub(super) fn take_up_batch(&mut self, mut batch: Batch) {
        let parent = self.run().id.clone();
        for item in batch.items.iter_mut().filter(|item| item.has_work_left()) {
            let queued = Item::queued(item.label.clone(), child_id(&parent, batch.id, item.label.number, 0));
            *item = Item { conflict: item.conflict.take(), rewind: item.rewind.take(), ..queued };
        }
        self.add_batch(batch);
    }

    fn add_batch(&mut self, batch: Batch) {
        let node = batch.opener.clone();
        self.record(Event::BatchBegun { node, count: batch.items.len(), batch: Some(Box::new(batch.clone())) });
        self.run().batches.push(batch);
    }

    fn hold_at(&mut self, node: NodeIndex, cause: Cause, payload: Payload) {
        let inbox_item = self.inbox_item_at(node, cause, payload);
        self.raise(inbox_item);
    }

    /// Takes a batch away, and leaves the result that set it off to the user, who can try again.
    pub(super) fn fail_batch(&mut self, index: usize, cause: Cause) {
        let batch = self.remove_batch(index);
        if let Some(opener) = self.graph().index_of(&batch.opener) {
            self.hold_at(opener, cause, batch.payload);
        }
    }

    pub(super) fn remove_batch(&mut self, index: usize) -> Batch {
        let batch = self.run().batches.remove(index);
        let has_skipped = batch.items.iter().any(|item| item.state == ItemState::Skipped);
        self.record(Event::BatchEnded { node: batch.opener.clone(), has_skipped, batch: batch.id });
        batch
    }

    /// Takes each batch as far as it can go now. One that ends may begin another.
    pub(super) fn advance_batches(&mut self) {
        let mut index = 0;
        while self.state.is_running() && index < self.run().batches.len() {
            let before = (self.batch(index).id, self.batch(index).stage);
            if self.batch(index).ticket.is_none() {
                match before.1 {
                    Stage::Preparing => self.prepare_batch(index),
                    Stage::Trying => self.begin_picking(index),
                    Stage::Picking => self.drop_if_given_up(index),
                    Stage::Merging => self.merge_items(index),
                }
            }
            if self.run().batches.get(index).is_some_and(|batch| (batch.id, batch.stage) == before) {
                self.start_items(index);
                index += 1;
            }
        }
        self.grant_turns();
    }

    fn prepare_batch(&mut self, index: usize) {
        if self.is_isolated() || !self.env.keeps_files {
            self.set_base(index);
        } else if !self.is_updating_change() {
            let change = self.run().files.change.clone();
            let changed_by_run = self.has_turn_that_writes();
            self.ask_for_batch(index, FileWork::Scan { change, changed_by_run, inquiry: None });
        }
    }

    fn set_base(&mut self, index: usize) {
        let base = self.run().files.change.as_ref().map(|change| change.to.clone());
        let batch = self.batch(index);
        batch.base = base;
        // After a rewind, the attempt that was picked may have been dealt with already.
        let is_past_pick = |item: &Item| matches!(item.state, ItemState::Merged | ItemState::Skipped);
        let needs_no_pick = batch.items.iter().any(|item| item.label.text.is_some() || is_past_pick(item));
        batch.stage = if needs_no_pick { Stage::Merging } else { Stage::Trying };
    }

    pub(super) fn ask_for_batch(&mut self, index: usize, work: FileWork) {
        let ticket = self.serial();
        self.batch(index).ticket = Some(ticket);
        self.run().files.seen_at = None;
        let run = self.run().id.clone();
        let task = FileTask { ticket, owner: run.to_string(), run: Some(run), work };
        self.effects.push(super::Effect::Files(Box::new(task)));
    }

    /// The item to merge next. None is merged while another resolves a conflict, which would only conflict again.
    fn next_to_merge(&mut self, batch: usize) -> Option<ItemIndex> {
        // A merge that was cut off may be in the folder, where any other would take it for the user's work.
        if let Some(item) = self.batch(batch).merging {
            return Some(ItemIndex { batch, item });
        }
        let items = &self.batch(batch).items;
        let is_done = |item: &Item| item.state == ItemState::Done;
        let resolves = |item: &Item| item.conflict.is_some() && (item.is_at_work() || item.state == ItemState::Queued);
        if items.iter().any(resolves) {
            return None;
        }
        let resolved = items.iter().position(|item| is_done(item) && item.conflict.is_some());
        Some(ItemIndex { batch, item: resolved.or(items.iter().position(is_done))? })
    }

    /// In place, a turn that began during a merge would have its work taken for the user's, and miss the change.
    fn prepare_waiting_turns_again(&mut self) {
        if self.is_isolated() {
            return;
        }
        for handoff in self.state.handoffs.iter_mut().filter(|handoff| !handoff.files.has_left()) {
            handoff.files.ready = None;
        }
    }

    fn merge_items(&mut self, batch: usize) {
        while let Some(index) = self.next_to_merge(batch) {
            let work = self.item(index).ending().and_then(|ending| ending.change.clone());
            let work = work.filter(|work| work.from != work.to);
            let Some((work, change)) = work.zip(self.run().files.change.clone()) else {
                self.item_merged(index);
                continue;
            };
            // In place, a turn or a Check that runs would find the folder changing under it.
            let is_folder_busy = !self.is_isolated()
                && (self.state.handoffs.iter().any(|handoff| handoff.is_under_way())
                    || self.run().checks.iter().any(|check| check.has_started()));
            if !is_folder_busy && !self.is_updating_change() {
                self.prepare_waiting_turns_again();
                let Item { run, conflict, .. } = self.item(index).clone();
                self.batch(batch).merging = Some(index.item);
                self.ask_for_batch(
                    batch,
                    FileWork::MergeItem { run, change, work, was_conflicted: conflict.is_some() },
                );
            }
            return;
        }
        if self.batch(batch).items.iter().all(Item::is_settled) {
            self.end_batch(batch);
        }
    }

    /// Its Checks become the parent's, and so run again before the end if other work has been merged in.
    fn item_merged(&mut self, index: ItemIndex) {
        let item = self.item(index);
        item.conflict = None;
        let passed = item.ending().map(|ending| ending.passed.clone()).unwrap_or_default();
        let parts = parts_of(item);
        let files = self.run().files.change.as_ref().map(|change| change.to.tree);
        for (node, _) in passed.iter().filter(|(_, passed_on)| Some(**passed_on) == files) {
            self.take_over_pass(node, &parts, files);
        }
        self.run().files.passed.extend(passed);
        self.set_item_state(index, ItemState::Merged, None);
    }

    /// Makes a pass in another run evidence for this one: that of an item on the very files that its parent has now, or
    /// one from before a rewind.
    pub(super) fn take_over_pass(&mut self, node: &NodeId, parts: &[Part], files: Option<ObjectId>) {
        let Some(Kind::Check { command, .. }) = self.graph().node(node).map(|node| node.kind.clone()) else { return };
        let from = Source::Check { command: command.clone(), exit_code: Some(0) };
        let output = parts.iter().find(|part| part.from == from).map(|part| part.text.clone()).unwrap_or_default();
        let result = CommandResult { exit_code: Some(0), output };
        self.record(Event::Checked { node: node.clone(), command, millis: 0, result, files });
    }

    /// Says whether the ticket was a batch's.
    pub(super) fn batch_files_done(&mut self, ticket: u64, reply: &Result<FileReply, Msg>) -> bool {
        let waits = |batch: &Batch| batch.ticket == Some(ticket);
        let Some(batch) = self.state.open_run().and_then(|run| run.batches.iter().position(waits)) else {
            return self.overtaken_merge_done(ticket, reply);
        };
        self.batch(batch).ticket = None;
        let merging = self.batch(batch).merging.take();
        match (reply.clone(), self.batch(batch).stage) {
            (Ok(FileReply::Scanned { change, .. }), _) => {
                self.take_scan(change);
                self.set_base(batch);
            }
            (Ok(FileReply::Patches(patches)), _) => self.ask_judge(batch, &patches),
            (Ok(FileReply::ItemMerged { run, change, conflict }), _) => self.take_merge(&run, change, conflict),
            (Ok(_), _) => {}
            (Err(why), Stage::Preparing) => self.fail_batch(batch, Cause::ItemsNotPrepared { why }),
            (Err(why), Stage::Trying | Stage::Picking) => {
                self.record(Event::Note { msg: why, problem: true });
                self.ask_user_to_pick(batch);
            }
            (Err(why), Stage::Merging) => {
                if let Some(item) = merging {
                    self.leave_item_to_user(ItemIndex { batch, item }, Cause::ItemNotMerged { why });
                }
            }
        }
        true
    }

    /// Such a merge is in the folder all the same, and so belongs to the run's change. Says whether it was one.
    fn overtaken_merge_done(&mut self, ticket: u64, reply: &Result<FileReply, Msg>) -> bool {
        let Some(run) = self.state.run.as_mut().filter(|run| run.files.merging == Some(ticket)) else { return false };
        run.files.merging = None;
        if let Ok(FileReply::ItemMerged { change, .. }) = reply {
            self.set_change(change.clone());
        }
        true
    }

    fn take_merge(&mut self, run: &RunId, change: Change, conflict: Option<Conflict>) {
        self.set_change(change);
        let Some(index) = self.find_item(|item| item.run == *run) else { return };
        let Some(conflict) = conflict else { return self.item_merged(index) };
        let paths = conflict.paths.clone();
        let item = self.item(index);
        item.conflict = Some(conflict);
        item.resolutions += 1;
        if item.resolutions > MOST_RESOLUTIONS {
            item.resolutions = 0;
            return self.leave_item_to_user(index, Cause::ItemConflict { paths });
        }
        let msg = msg!("items-conflict", item = item.label.title(), paths = paths.join(", "));
        self.record(Event::Note { msg, problem: false });
        self.restart_item(index);
    }

    /// Sends the results on from the closing node, in the order of the list.
    fn end_batch(&mut self, index: usize) {
        let batch = self.remove_batch(index);
        let Some(closer) = self.graph().index_of(&batch.closer) else { return };
        let mut joined = batch.payload.followed_by(Vec::new());
        for item in &batch.items {
            let number = item.label.number;
            match (item.state, item.label.text.clone()) {
                (ItemState::Merged, text) => {
                    joined.parts.extend(text.map(|text| Part { from: Source::Item { number }, text }));
                    joined.parts.extend(parts_of(item));
                }
                (_, Some(text)) => joined.parts.push(Part { from: Source::SkippedItem { number }, text }),
                (_, None) => {}
            }
        }
        let merged = batch.items.iter().filter(|item| item.state == ItemState::Merged);
        let mut statuses = merged.flat_map(Item::results).map(|result| &result.status);
        let first = statuses.next().cloned().flatten();
        if statuses.all(|status| *status == first) {
            joined.status = first;
        }
        // The attempt that was picked has been skipped since.
        if joined.parts.is_empty() {
            return;
        }
        if let Some(joined) = self.unless_mixed(closer, joined) {
            self.leave(closer, OutputPort::First, joined);
        }
    }
}

/// What an item brought to the closing node, with each text once.
pub(super) fn parts_of(item: &Item) -> Vec<Part> {
    let mut parts = Vec::new();
    for part in item.results().iter().flat_map(|result| &result.parts) {
        if !parts.contains(part) {
            parts.push(part.clone());
        }
    }
    parts
}
