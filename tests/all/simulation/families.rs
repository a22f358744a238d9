//! The rules for items and attempts, and for whose answers may travel in a run. They read the journals of parents and
//! children, and never a state.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use codex_orchestrator::base::{HandoffId, RunId};
use codex_orchestrator::journal::Event;
use codex_orchestrator::model::chat::Outcome;
use codex_orchestrator::model::handoff::{HandoffContent, Part, Payload, Source, handoff_of};
use codex_orchestrator::model::inbox::{Cause, Decision, InboxItem};
use codex_orchestrator::model::items::{Batch, ItemLabel, ItemState};
use codex_orchestrator::model::run::End;
use codex_orchestrator::workflow::Kind;
use codex_orchestrator::workflow::graph::Graph;

use super::codex::Codex;
use super::disk::Events;
use super::model::{list_in, pick_in};
use super::user::{EDITED, TASK};

type Rule = Option<&'static str>;

/// A batch, by its run and its ID.
type BatchKey = (RunId, u64);

#[derive(Default)]
pub struct Families {
    contents: HashMap<HandoffId, Arc<HandoffContent>>,
    /// The open ones.
    batches: HashMap<BatchKey, BatchFacts>,
    children: HashMap<RunId, Child>,
    /// Those that are about an item or a pick.
    inbox_items: HashMap<(RunId, u64), InboxItem>,
    with_task: HashSet<RunId>,
    /// The runs in which an item or all attempts were given up.
    incomplete: HashSet<RunId>,
}

struct BatchFacts {
    begun: Batch,
    /// The latest child run of each item that has had one, by the item's number.
    runs: HashMap<u32, RunId>,
    /// What the judge or the user said last.
    picked: Option<u32>,
}

struct Child {
    batch: BatchKey,
    label: ItemLabel,
    needs_task: bool,
    state: ItemState,
    was_done: bool,
    /// The user has asked for another run of its item.
    is_given_up: bool,
    end: Option<End>,
    /// What has come to its closing node, with each part once.
    parts: Vec<Part>,
}

fn unless(holds: bool, rule: &'static str) -> Rule {
    (!holds).then_some(rule)
}

/// The batch whose attempts the result shows.
fn batch_shown(run: &RunId, payload: &Payload) -> Option<BatchKey> {
    let Source::Attempt { batch, .. } = payload.parts.first()?.from else { return None };
    Some((run.clone(), batch))
}

impl Families {
    pub fn needs_task(&self, child: &RunId) -> bool {
        self.children[child].needs_task
    }

    /// Takes in an event of the run's `step`. Gives the rule that it breaks.
    pub fn weigh(&mut self, run: &RunId, graph: &Graph, event: &Event, step: &Events, codex: &Codex) -> Rule {
        match event {
            Event::TaskGiven { text } if text == TASK => drop(self.with_task.insert(run.clone())),
            Event::Queued { content } => return self.queued(run, content, codex),
            Event::BatchBegun { batch: Some(batch), .. } => return self.batch_begun(run, graph, batch),
            Event::ItemChanged { run: child, label, state: ItemState::Running, batch, item, .. } => {
                let resolves = item.as_ref().is_some_and(|item| item.conflict.is_some());
                return self.item_begun((run.clone(), *batch), label, child, resolves);
            }
            Event::ItemChanged { run: child, state, .. } => return self.item_changed(child, *state),
            Event::BatchEnded { batch, .. } => return self.batch_ended(&(run.clone(), *batch), step),
            Event::Arrived { node, payload } => {
                let child = self.children.get_mut(run)?;
                if self.batches.get(&child.batch)?.begun.closer == *node {
                    let new: Vec<&Part> = payload.parts.iter().filter(|part| !child.parts.contains(part)).collect();
                    child.parts.extend(new.into_iter().cloned());
                }
            }
            Event::TurnEnded { handoff, report, .. } => {
                let Outcome::Answer(answer) = &report.outcome else { return None };
                let batch = batch_shown(run, &self.contents.get(handoff)?.payload)?;
                self.batches.get_mut(&batch)?.picked = pick_in(answer);
            }
            Event::NeedsYou { inbox_item }
                if inbox_item.of_item.is_some() || matches!(inbox_item.cause, Cause::Pick { .. }) =>
            {
                self.inbox_items.insert((run.clone(), inbox_item.id), (**inbox_item).clone());
            }
            Event::Decided { inbox_item, decision } => self.decided(run, *inbox_item, decision),
            Event::RunFinished { end, .. } => return self.finished(run, *end),
            _ => {}
        }
        None
    }

    fn queued(&mut self, run: &RunId, content: &Arc<HandoffContent>, codex: &Codex) -> Rule {
        if !content.purpose.is_routed() {
            return None;
        }
        self.contents.insert(content.id.clone(), content.clone());
        let child = self.children.get(run);
        let is_for_judge = batch_shown(run, &content.payload).is_some();
        for part in &content.payload.parts {
            if let (Source::Item { .. }, Some(text)) = (&part.from, child.and_then(|child| child.label.text.as_ref()))
                && part.text != *text
                && part.text != EDITED
            {
                return Some("an item's run gets another item");
            }
            let Source::Agent { chat: Some(chat), turn: Some(turn), .. } = &part.from else { continue };
            let turn = codex.chats[chat].turns.iter().find(|known| known.id == *turn).expect("the turn exists");
            let giver = self.contents.get(&handoff_of(&turn.message).0).and_then(|asked| asked.run.as_ref());
            if !giver.is_some_and(|giver| self.may_travel(giver, run, is_for_judge)) {
                return Some("an answer travels that is not to this run's work");
            }
            if !matches!(&turn.outcome, Outcome::Answer(text) if *text == part.text) && part.text != EDITED {
                return Some("an answer changes on its way");
            }
        }
        None
    }

    /// Whether an answer that was given in the run `giver` may be handed on in `run`.
    fn may_travel(&self, giver: &RunId, run: &RunId, is_for_judge: bool) -> bool {
        let head = self.children.get(run).map_or(run, |child| &child.batch.0);
        let is_of_kept_child = self.children.get(giver).is_some_and(|child| {
            let is_kept = child.state == ItemState::Merged || (is_for_judge && child.state == ItemState::Done);
            child.batch.0 == *head && is_kept
        });
        giver == run || giver == head || is_of_kept_child
    }

    fn batch_begun(&mut self, run: &RunId, graph: &Graph, batch: &Batch) -> Rule {
        let wanted: Vec<Option<String>> = match graph.node(&batch.opener)?.kind {
            Kind::Attempts { count } => vec![None; count as usize],
            _ => batch.payload.parts.iter().rev().find_map(|part| list_in(&part.text))?.into_iter().map(Some).collect(),
        };
        let facts = BatchFacts { begun: batch.clone(), runs: HashMap::new(), picked: None };
        self.batches.insert((run.clone(), batch.id), facts);
        unless(batch.items.iter().map(|item| &item.label.text).eq(&wanted), "the items are not those of the list")
    }

    fn item_begun(&mut self, key: BatchKey, label: &ItemLabel, run: &RunId, resolves: bool) -> Rule {
        let batch = self.batches.get_mut(&key).expect("it has begun");
        let earlier = batch.runs.insert(label.number, run.clone()).map(|earlier| &self.children[&earlier]);
        let may_begin = earlier.is_none_or(|earlier| {
            let has_conflicted = resolves && earlier.state == ItemState::Done;
            earlier.end.is_some() && (has_conflicted || earlier.is_given_up)
        });
        let child = Child {
            needs_task: self.with_task.contains(&key.0) && batch.begun.payload.origin.is_none(),
            batch: key,
            label: label.clone(),
            state: ItemState::Running,
            was_done: earlier.is_some_and(|earlier| earlier.was_done),
            is_given_up: false,
            end: None,
            parts: Vec::new(),
        };
        let is_new = self.children.insert(run.clone(), child).is_none();
        unless(may_begin && is_new, "an item is done twice")
    }

    fn item_changed(&mut self, run: &RunId, state: ItemState) -> Rule {
        let child = self.children.get_mut(run).expect("it has begun");
        let before = std::mem::replace(&mut child.state, state);
        match state {
            ItemState::Done => {
                child.was_done = true;
                let is_finished = child.end.is_some_and(End::is_finished) && !child.parts.is_empty();
                unless(is_finished && before == ItemState::Running, "an item counts as done that is not")
            }
            ItemState::Merged if before != ItemState::Done => Some("an item is merged twice, or before it is done"),
            ItemState::Merged if child.label.text.is_none() => {
                let child = &self.children[run];
                let batch = &self.batches[&child.batch];
                let has_rival = batch.runs.values().any(|other| other != run && self.children[other].was_done);
                unless(!has_rival || batch.picked == Some(child.label.number), "an attempt goes on that was not picked")
            }
            ItemState::Skipped => {
                self.incomplete.insert(child.batch.0.clone());
                None
            }
            ItemState::Out => unless(child.label.text.is_none(), "an item drops out"),
            _ => None,
        }
    }

    fn decided(&mut self, run: &RunId, inbox_item: u64, decision: &Decision) {
        let Some(inbox_item) = self.inbox_items.remove(&(run.clone(), inbox_item)) else { return };
        if let Some(of_item) = inbox_item.of_item.filter(|of_item| of_item.inbox_item.is_none()) {
            self.children.get_mut(&of_item.run).expect("it has begun").is_given_up = *decision == Decision::Resume;
        } else if let (Decision::Pick(number), Some(payload)) = (decision, &inbox_item.payload) {
            let batch = batch_shown(run, payload).and_then(|key| self.batches.get_mut(&key));
            batch.expect("it is open").picked = Some(*number);
        }
    }

    fn batch_ended(&mut self, key: &BatchKey, step: &Events) -> Rule {
        let batch = self.batches.remove(key).expect("it has begun");
        let is_left_to_user = step.iter().any(|(_, event)| match event {
            Event::NeedsYou { inbox_item } => {
                let may_be_tried_again =
                    matches!(inbox_item.cause, Cause::NoAttemptLeft | Cause::ItemsNotPrepared { .. });
                may_be_tried_again && inbox_item.payload.as_ref() == Some(&batch.begun.payload)
            }
            _ => false,
        });
        if is_left_to_user && batch.runs.values().all(|run| !self.children[run].was_done) {
            return None;
        }

        let mut wanted = Vec::new();
        for ItemLabel { number, text } in batch.begun.items.into_iter().map(|item| item.label) {
            let Some(child) = batch.runs.get(&number).map(|run| &self.children[run]) else {
                return Some("an item is lost");
            };
            match (child.state, text) {
                (ItemState::Merged, text) => {
                    wanted.extend(text.map(|text| Part { from: Source::Item { number }, text }));
                    wanted.extend(child.parts.iter().cloned());
                }
                (ItemState::Skipped, Some(text)) => wanted.push(Part { from: Source::SkippedItem { number }, text }),
                (_, Some(_)) => return Some("an item is lost"),
                (_, None) => {}
            }
        }
        if wanted.is_empty() {
            self.incomplete.insert(key.0.clone());
            return None;
        }
        let travels = step.iter().any(|(_, event)| carries(event, &wanted));
        unless(travels, "the joined result is not that of the items in their order, or of the winner alone")
    }

    fn finished(&mut self, run: &RunId, end: End) -> Rule {
        if let Some(child) = self.children.get_mut(run) {
            child.end = Some(end);
        }
        let open_batches = self.batches.extract_if(|key, _| key.0 == *run).count();
        let is_complete = open_batches == 0 && !self.incomplete.contains(run);
        unless(is_complete || !end.is_finished(), "a run is finished though an item is not")
    }
}

/// Whether the event tells of a result with just these parts.
fn carries(event: &Event, parts: &[Part]) -> bool {
    match event {
        Event::Queued { content } => content.payload.parts == parts,
        Event::Arrived { payload, .. } => payload.parts == parts,
        Event::NeedsYou { inbox_item } => inbox_item.payload.as_ref().is_some_and(|payload| payload.parts == parts),
        Event::BatchBegun { batch: Some(batch), .. } => batch.payload.parts == parts,
        Event::ResultAtStop { answers } => {
            let is_answer =
                |part: &&Part| !matches!(part.from, Source::User | Source::Check { .. } | Source::Reply { .. });
            parts.iter().filter(is_answer).eq(answers)
        }
        _ => false,
    }
}
