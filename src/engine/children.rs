//! A parent's dealings with its child runs: starting them, sharing its budget, and standing in for them in the inbox.

use super::Engine;
use super::batches::{ItemIndex, child_id};
use super::state::{Run, WorkState};
use crate::base::{Msg, ProjectId, RunId, Time};
use crate::files::Change;
use crate::journal::Event;
use crate::journal::run::{Apart, RunRecord};
use crate::model::background::{Addition, Background, Occasion};
use crate::model::handoff::{Part, Payload, Source};
use crate::model::inbox::{Cause, Decision, InboxItem};
use crate::model::items::{Abandoned, Allowance, Batch, Item, ItemStart, ItemState, OfItem, Parent, Report, Stage};
use crate::model::order::{Begin, Launch};
use crate::model::project::{Place, Project};
use crate::model::run::Spent;
use crate::model::run_chat::{ChatPlan, RunChat};
use crate::msg;
use crate::workflow::{Agent, Kind, NewChat, Workflow, is_failure};

impl WorkState {
    pub(super) fn running_items(&self) -> impl Iterator<Item = &Item> {
        self.open_run().into_iter().flat_map(Run::items).filter(|item| item.state == ItemState::Running)
    }

    /// The record and the start of an item's child run. `project` is the workplace that has this state.
    pub fn child_to_start(&self, project: &Project, child: &RunId, now: Time) -> Result<(RunRecord, Launch), Msg> {
        let unknown = || msg!("runs-unknown", run = child).bad_input();
        let run = self.open_run().ok_or_else(unknown)?;
        let mut items = run.batches.iter().flat_map(|batch| batch.items.iter().map(move |item| (batch, item)));
        let (batch, item) = items.find(|(_, item)| item.run == *child).ok_or_else(unknown)?;
        let launch = run.launch_of(&project.id, batch, item);
        let access = project.access.with(project.grant_of(&run.id));
        // A run in place has no set-up script that the user has approved.
        let place = match &project.place {
            isolated @ Place::Isolated { .. } => isolated.clone(),
            _ => Place::Isolated { project: project.id.clone(), setup: None },
        };
        let apart = Apart { place, lang: project.lang, access, backend: project.backend };
        let mut record = RunRecord::apart(child.clone(), project.folder.clone(), apart, &launch.workflow, now);
        record.parent = Some(run.id.clone());
        record.item = Some(item.label.clone());
        record.files.clone_from(&launch.files);
        Ok((record, launch))
    }

    /// What the item's child run may do now.
    pub fn allowance_of(&self, item: &Item) -> Allowance {
        let is_over_budget = self.open_run().is_some_and(|run| run.is_over_budget);
        Allowance { turns: item.allowed_turns, slots: item.slots, is_paused: self.is_paused(), is_over_budget }
    }
}

impl Run {
    /// The start of an item's child run. `workplace` is whose state holds this run.
    pub fn launch_of(&self, workplace: &ProjectId, batch: &Batch, item: &Item) -> Launch {
        let number = item.label.number;
        let mut payload = match &item.label.text {
            Some(text) => {
                Payload { status: batch.payload.status.clone(), ..Payload::of(Source::Item { number }, text) }
            }
            None => {
                let Payload { parts, attachments, status, .. } = batch.payload.clone();
                Payload { parts, attachments, status, ..Payload::default() }
            }
        };
        let mut files = batch.base.as_ref().map(|base| Change::new(base, base));
        if let Some(conflict) = &item.conflict {
            payload.parts.push(Part { from: Source::Conflict, text: conflict.paths.join("\n") });
            files = Some(Change::new(&conflict.base, &conflict.marked));
        }
        if let Some(rewind) = &item.rewind {
            files.clone_from(&rewind.files);
        }
        let start = ItemStart {
            parent: Parent { run: self.id.clone(), workplace: workplace.clone() },
            opener: batch.opener.clone(),
            closer: batch.closer.clone(),
            payload,
            background: self.background_of(batch),
            models: self.models.clone(),
            chats: self.planned_chats_for(batch),
            rewind: item.rewind.as_ref().map(|rewind| rewind.point.clone()),
        };
        let begin = Begin::Item(Box::new(start));
        Launch { id: item.run.clone(), workflow: self.workflow_for_items(), drawn: false, begin, files }
    }

    fn background_of(&self, batch: &Batch) -> Background {
        let origin = &batch.payload.origin;
        let mut background = self.background.clone();
        if let Some(Kind::Schedule(schedule)) = origin.as_ref().and_then(|id| Some(&self.graph.node(id)?.kind)) {
            background.task.clone_from(&schedule.task);
        }
        // A task that is the list itself would show each item all the others.
        if batch.payload.text() == background.task && !batch.rest.is_empty() {
            background.task.clone_from(&batch.rest);
        }
        background.additions.retain(|addition| addition.origin == *origin);
        if batch.rest != background.task {
            background.additions.push(Addition {
                id: 0,
                origin: None,
                occasion: Occasion::List,
                text: batch.rest.clone(),
            });
        }
        background
    }

    /// An agent whose chat in this run is only planned, as after a rewind, begins its items as it would begin there.
    fn planned_chats_for(&self, batch: &Batch) -> Vec<ChatPlan> {
        let plan_of = |agent: &Agent| {
            let serves = |run_chat: &&RunChat| run_chat.origin.is_none() || run_chat.origin == batch.payload.origin;
            let planned = self.run_chats.get(&agent.id)?.iter().rfind(serves)?;
            Some(ChatPlan { agent: agent.id.clone(), origin: None, source: planned.source.clone() })
        };
        let has_none_yet = |agent: &&Agent| agent.new_chat != NewChat::Turn && self.chat_of(agent).is_none();
        self.graph.agents.iter().filter(has_none_yet).filter_map(plan_of).collect()
    }

    /// An agent that has a chat in this run works in a fork of it.
    fn workflow_for_items(&self) -> Workflow {
        let mut workflow: Workflow = (**self.graph).clone();
        for agent in workflow.agents.iter_mut().filter(|agent| agent.new_chat != NewChat::Turn) {
            if let Some(chat) = self.chat_of(agent) {
                agent.chat = Some(chat);
                agent.new_chat = NewChat::Never;
            }
        }
        workflow
    }
}

/// Whether the attempt itself is to blame. Anything else would strike the other attempts too, or is a question.
fn ends_attempt(cause: &Cause) -> bool {
    matches!(
        cause,
        Cause::Failed { .. }
            | Cause::Invalid { .. }
            | Cause::EmptyAnswer
            | Cause::UnclearStatus
            | Cause::NoRoute { .. }
            | Cause::Repeat
            | Cause::CounterSpent { .. }
            | Cause::CheckFailed { .. }
            | Cause::NoProgress { .. }
            | Cause::RecheckFailed { .. }
            | Cause::Conflict { .. }
            | Cause::JoinShort { .. }
            | Cause::MixedStatuses { .. }
    )
}

/// An item that waits for the user makes room for the next, unless the next would fare no better.
fn takes_a_slot(item: &Item) -> bool {
    let strikes_all = |waiting: &InboxItem| matches!(waiting.cause, Cause::Login | Cause::NoCredit { .. });
    let is_blocked = item.report.as_ref().is_some_and(|report| report.waiting.iter().any(strikes_all));
    item.is_at_work() || (item.state == ItemState::Running && is_blocked)
}

/// The turns that it has been allowed and has not begun.
fn unspent_turns(item: &Item) -> u64 {
    item.allowed_turns.saturating_sub(item.report.as_ref().map_or(0, |report| report.spent.turns))
}

impl Engine<'_> {
    pub(super) fn start_items(&mut self, batch: usize) {
        if self.batch(batch).stage == Stage::Preparing {
            return;
        }
        let at_once = match self.graph().node(&self.batch(batch).opener).map(|node| &node.kind) {
            Some(Kind::Each { parallel, .. }) => *parallel as usize,
            _ => usize::MAX,
        };
        let mut running = self.batch(batch).items.iter().filter(|item| takes_a_slot(item)).count();
        for item in 0..self.batch(batch).items.len() {
            let index = ItemIndex { batch, item };
            if running < at_once && self.item(index).state == ItemState::Queued {
                running += 1;
                self.set_item_state(index, ItemState::Running, None);
            }
        }
    }

    pub(super) fn set_item_state(&mut self, index: ItemIndex, state: ItemState, why: Option<Msg>) {
        let batch = self.batch(index.batch).id;
        let item = self.item(index);
        item.state = state;
        let run = item.run.clone();
        let label = item.label.clone();
        let item = matches!(state, ItemState::Running | ItemState::Done).then(|| Box::new(item.clone()));
        self.record(Event::ItemChanged { run, label, state, why, batch, item });
    }

    /// Queues the item again, for a new child run.
    pub(super) fn restart_item(&mut self, index: ItemIndex) {
        let parent = self.run().id.clone();
        let batch = self.batch(index.batch).id;
        let item = self.item(index);
        item.restarts += 1;
        item.run = child_id(&parent, batch, item.label.number, item.restarts);
        item.state = ItemState::Queued;
        item.allowed_turns = 0;
        item.slots = 0;
        item.report = None;
        item.decisions.clear();
        item.rewind = None;
    }

    /// Gives out the budget one turn at a time, so that the children together cannot exceed it.
    pub(super) fn grant_turns(&mut self) {
        if self.state.open_run().is_none() {
            return;
        }
        let is_over_budget = !self.run().batches.is_empty() && self.used_up_tokens_or_time().is_some();
        self.run().is_over_budget = is_over_budget;
        let reports = |item: &Item, says: fn(&Report) -> bool| {
            item.state == ItemState::Running && item.report.as_ref().is_some_and(says)
        };
        if is_over_budget {
            if self.state.is_running() && self.find_item(|item| reports(item, |report| report.has_queued)).is_some() {
                self.has_budget(true);
            }
            return;
        }
        for batch in 0..self.run().batches.len() {
            for item in 0..self.batch(batch).items.len() {
                let index = ItemIndex { batch, item };
                if reports(self.item(index), |report| report.has_queued) && self.state.is_running() {
                    self.let_next_message_leave(index);
                }
            }
        }
    }

    /// A message needs a slot among the turns that run at once, and most need a turn of the budget too.
    fn let_next_message_leave(&mut self, index: ItemIndex) {
        let item = self.item(index);
        let Some(&Report { turns_under_way, wants_turn, .. }) = item.report.as_ref() else { return };
        let needs_turn = wants_turn && unspent_turns(item) == 0;
        if item.slots <= turns_under_way && !self.has_free_slot() {
            return;
        }
        if needs_turn && !self.has_budget(false) {
            // The child to which the last turn is promised may need the slot.
            self.item(index).slots = turns_under_way;
            return;
        }
        let item = self.item(index);
        item.allowed_turns += u64::from(needs_turn);
        item.slots = turns_under_way + 1;
    }

    fn has_free_slot(&mut self) -> bool {
        let own = self.state.handoffs.iter().filter(|open| open.is_under_way() && self.in_open_run(&open.content));
        own.count() + self.turns_of_items() < self.graph().limits.at_once()
    }

    /// How many turns the children have under way, or are about to begin.
    pub(super) fn turns_of_items(&self) -> usize {
        let turns = |item: &Item| item.slots.max(item.report.as_ref().map_or(0, |report| report.turns_under_way));
        self.state.running_items().map(turns).sum()
    }

    /// Whether the turns that are left have all been given to children that have yet to begin them.
    pub(super) fn is_rest_of_budget_promised(&self) -> bool {
        let promised: u64 = self.state.running_items().map(unspent_turns).sum();
        promised > 0 && self.turns_left().is_some_and(|left| left <= promised)
    }

    fn charge(&mut self, before: Spent, now: Spent) {
        let spent = &mut self.run().spent;
        spent.turns += now.turns.saturating_sub(before.turns);
        spent.tokens += now.tokens.saturating_sub(before.tokens);
        spent.cached += now.cached.saturating_sub(before.cached);
    }

    /// Takes in how a child run stands, or why it has none.
    pub(super) fn item_reported(&mut self, run: &RunId, report: Result<Report, Msg>) {
        if let Some(abandoned) = self.state.abandoned.get(run).copied() {
            let Ok(report) = report else {
                self.state.abandoned.remove(run);
                return;
            };
            if report.ending.is_some() {
                self.state.abandoned.remove(run);
                if self.state.run.as_ref().is_some_and(|parent| run.starts_with(&*parent.id)) {
                    self.charge(abandoned.spent, report.spent);
                }
            }
            return;
        }
        let Some(index) = self.find_item(|item| item.run == *run && item.state == ItemState::Running) else { return };
        let report = match report {
            Ok(report) => report,
            Err(why) => {
                let item = self.item(index).clone();
                self.abandon(&item, true);
                return self.leave_item_to_user(index, Cause::ItemEnded { why });
            }
        };
        let item = self.item(index);
        let before = item.report.replace(report.clone()).unwrap_or_default();
        item.decisions.retain(|(id, _)| report.waiting.iter().any(|waiting| waiting.id == *id));
        item.slots = item.slots.min(report.turns_under_way + usize::from(report.has_queued));
        if !report.has_queued && report.turns_under_way == 0 {
            item.allowed_turns = report.spent.turns;
        }
        self.charge(before.spent, report.spent);

        let is_attempt = self.batch(index.batch).stage == Stage::Trying;
        if let Some(fault) = report.waiting.iter().find(|waiting| is_attempt && ends_attempt(&waiting.cause)) {
            return self.give_up_item(index, ItemState::Out, Some(fault.reason()));
        }
        self.mirror_inbox(index);
        let Some(ending) = report.ending else { return };
        let has_failed = |result: &Payload| result.status.as_deref().is_some_and(is_failure);
        let why = if !ending.end.is_finished() {
            ending.end.msg()
        } else if ending.results.is_empty() {
            msg!("items-no-result")
        } else if is_attempt && ending.results.iter().any(has_failed) {
            msg!("items-ended-in-failure")
        } else {
            return self.set_item_state(index, ItemState::Done, None);
        };
        if is_attempt {
            self.set_item_state(index, ItemState::Out, Some(why));
        } else {
            self.leave_item_to_user(index, Cause::ItemEnded { why });
        }
    }

    /// Makes the parent's inbox hold what the item's child run waits for, and nothing else of it.
    fn mirror_inbox(&mut self, index: ItemIndex) {
        let Item { run, label, state, report, decisions, .. } = self.item(index).clone();
        let mut waiting = report.map(|report| report.waiting).unwrap_or_default();
        waiting.retain(|own| state == ItemState::Running && decisions.iter().all(|(id, _)| *id != own.id));
        self.state.inbox_items.retain(|inbox_item| {
            let Some(of_item) = inbox_item.of_item.as_ref().filter(|of_item| of_item.run == run) else { return true };
            waiting.extract_if(.., |own| Some(own.id) == of_item.inbox_item).count() > 0
        });
        for own in waiting {
            let of_item = OfItem { run: run.clone(), label: label.clone(), inbox_item: Some(own.id) };
            self.raise(InboxItem { of_item: Some(of_item), ..own });
        }
    }

    pub(super) fn leave_item_to_user(&mut self, index: ItemIndex, cause: Cause) {
        let node = Some(self.batch(index.batch).opener.clone());
        let item = self.item(index);
        item.state = ItemState::WaitsForUser;
        let of_item = Some(OfItem { run: item.run.clone(), label: item.label.clone(), inbox_item: None });
        self.mirror_inbox(index);
        self.raise(InboxItem { node, of_item, ..self.inbox_item(cause) });
    }

    fn give_up_item(&mut self, index: ItemIndex, state: ItemState, why: Option<Msg>) {
        let item = self.item(index).clone();
        self.abandon(&item, true);
        self.set_item_state(index, state, why);
        self.mirror_inbox(index);
    }

    fn abandon(&mut self, item: &Item, interrupt: bool) {
        if item.state == ItemState::Running {
            let spent = item.report.as_ref().map(|report| report.spent).unwrap_or_default();
            self.state.abandoned.insert(item.run.clone(), Abandoned { interrupt, spent });
        }
    }

    pub(super) fn abandon_all_items(&mut self) {
        for batch in std::mem::take(&mut self.run().batches) {
            if batch.stage == Stage::Merging && batch.ticket.is_some() && !self.is_isolated() {
                self.run().files.merging = batch.ticket;
            }
            for item in &batch.items {
                self.abandon(item, false);
            }
        }
    }

    /// Skipping gives up the whole item. Any other decision goes to its child run.
    pub(super) fn decide_for_item(&mut self, of_item: &OfItem, cause: &Cause, decision: Decision) {
        let Some(index) = self.find_item(|item| item.run == of_item.run) else { return };
        match (decision, of_item.inbox_item) {
            (Decision::Skip, _) if self.batch(index.batch).stage == Stage::Trying => {
                self.give_up_item(index, ItemState::Out, Some(msg!("items-you-skipped")));
            }
            (Decision::Skip, _) => {
                self.run().skipped = true;
                self.give_up_item(index, ItemState::Skipped, None);
            }
            (decision, Some(id)) => self.item(index).decisions.push((id, decision)),
            (_, None) if matches!(cause, Cause::ItemNotMerged { .. }) => self.item(index).state = ItemState::Done,
            (_, None) => self.restart_item(index),
        }
    }

    /// The child would not take the user's decision, so its inbox item comes back.
    pub(super) fn item_refused(&mut self, run: &RunId, why: Msg) {
        let Some(index) = self.find_item(|item| item.run == *run && !item.decisions.is_empty()) else { return };
        self.item(index).decisions.remove(0);
        self.record(Event::Note { msg: why, problem: true });
        self.mirror_inbox(index);
    }
}
