//! Works out from a run's journal how the run stood when one of its handoffs was about to leave.

use std::collections::{BTreeMap, HashSet};

use crate::base::{AgentId, HandoffId, NodeId, RunId, Time, TurnId};
use crate::files::Change;
use crate::journal::run::RunRecord;
use crate::journal::{Entry, Event, Fate};
use crate::model::chat::Turn;
use crate::model::handoff::{Part, Source};
use crate::model::inbox::{Cause, Decision, InboxItem};
use crate::model::items::{Item, ItemLabel, ItemRewind, ItemState};
use crate::model::order::Rewind;
use crate::model::run::StopState;
use crate::model::run_chat::{ChatOwner, ChatSource};
use crate::workflow::NodeIndex;
use crate::workflow::{NewChat, Workflow};

#[derive(Clone, Debug, Default)]
pub struct Point {
    pub at: Time,
    /// Its first handoff is the chosen handoff.
    pub rewind: Rewind,
    /// The run's change until then, if it kept checkpoints.
    pub files: Option<Change>,
    /// The chats that the agents had then, each with the Schedule whose firing it served.
    pub chats: BTreeMap<(AgentId, Option<NodeId>), ChatSource>,
    /// How many For each and Attempts were under way whose entries are too old to say how they stood.
    pub unrecorded_batches: usize,
    /// The turns that came later, and those of the handoffs that were open and so are sent again.
    undone: HashSet<TurnId>,
}

impl Point {
    /// `entries` are the project's, from the run's start on. `None` unless the handoff is a routed one of that run.
    pub fn before(handoff: &HandoffId, run: &RunId, workflow: &Workflow, entries: &[Entry]) -> Option<Self> {
        let (earlier, later) = entries.split_at(cut(handoff, entries)?);
        let mut point = Self::after(earlier, run, workflow);
        let contents = &mut point.rewind.contents;
        let chosen = contents.iter().position(|content| content.id == *handoff)?;
        contents[..=chosen].rotate_right(1);
        point.undo_turns(earlier, later);
        Some(point)
    }

    /// How a parent stood when it began this child run. Items do not depend on each other, so those that were done
    /// later count as done.
    pub fn at_start_of(child: &RunId, run: &RunId, workflow: &Workflow, entries: &[Entry]) -> Option<Self> {
        let begins = |entry: &Entry| matches!(&entry.event, Event::ItemChanged { run, .. } if run == child);
        let (earlier, later) = entries.split_at(entries.iter().position(begins)? + 1);
        let mut point = Self::after(earlier, run, workflow);
        point.undo_turns(earlier, later);
        for entry in later.iter().filter(|entry| entry.run.as_ref() == Some(run)) {
            // One that has resolved a conflict since has seen work that may now be undone.
            if let Event::ItemChanged { state: ItemState::Done, batch, label, item: Some(done), .. } = &entry.event
                && let Some(item) = point.item(*batch, label)
                && matches!(item.state, ItemState::Queued | ItemState::Running)
                && item.run != *child
                && item.conflict == done.conflict
            {
                item.clone_from(done);
            }
        }
        Some(point)
    }

    /// Lets the item of the `child` run go on from a point of that run.
    pub fn continue_item(&mut self, child: &RunId, from: Point) {
        let mut items = self.rewind.batches.iter_mut().flat_map(|batch| &mut batch.items);
        let Some(item) = items.find(|item| item.run == *child) else { return };
        let chosen = from.rewind.contents.first().and_then(|content| content.payload.parts.first());
        if let Some(Part { from: Source::Item { .. }, text }) = chosen {
            item.label.text = Some(text.clone());
        }
        item.rewind = Some(Box::new(ItemRewind { point: from.rewind, files: from.files }));
    }

    fn item(&mut self, batch: u64, label: &ItemLabel) -> Option<&mut Item> {
        let batch = self.rewind.batches.iter_mut().find(|own| own.id == batch)?;
        batch.items.iter_mut().find(|item| item.label.number == label.number)
    }

    fn undo_turns(&mut self, earlier: &[Entry], later: &[Entry]) {
        let contents = &self.rewind.contents;
        let is_open = |entry: &&Entry| match &entry.event {
            Event::Confirmed { handoff, .. } => contents.iter().any(|content| content.id == *handoff),
            _ => false,
        };
        let undone = earlier.iter().filter(is_open).chain(later);
        self.undone = undone.filter_map(|entry| Some(entry.event.turn()?.1.clone())).collect();
    }

    /// What the agents of an ended run knew at its end, with none of its work.
    pub fn at_end(run: &RunRecord, workflow: &Workflow, entries: &[Entry]) -> Self {
        let (earlier, later) = entries.split_at(entries.partition_point(|entry| entry.seq <= run.last));
        let mut point = Self::after(earlier, &run.id, workflow);
        let Rewind { of, models, background, .. } = point.rewind;
        point.rewind = Rewind { of, models, background, ..Rewind::default() };
        point.undone = later.iter().filter_map(|entry| Some(entry.event.turn()?.1.clone())).collect();
        point
    }

    fn after(entries: &[Entry], run: &RunId, workflow: &Workflow) -> Self {
        let keepers = workflow.agents.iter().filter(|agent| agent.new_chat == NewChat::Never);
        let chats = keepers.filter_map(|agent| {
            Some(((agent.id.clone(), None), ChatSource { chat: agent.chat.clone()?, last_turn: None }))
        });
        let at = entries.last().map_or(0, |entry| entry.at);
        let mut point = Self { at, chats: chats.collect(), ..Self::default() };
        let mut inbox_items = BTreeMap::new();
        for entry in entries.iter().filter(|entry| entry.run.as_ref() == Some(run)) {
            point.absorb(&entry.event, workflow, &mut inbox_items);
        }
        point.rewind.of = run.clone();
        // A handoff that waited for the user is among the handoffs, and is simply sent again.
        point.rewind.inbox_items =
            inbox_items.into_values().filter(|inbox_item| inbox_item.handoff.is_none()).collect();
        point
    }

    /// Whether a chat's turn was over by then. The time decides for turns that other clients started.
    pub fn keeps(&self, turn: &Turn) -> bool {
        !self.undone.contains(&turn.id) && turn.started.is_none_or(|started| started <= self.at)
    }

    /// `inbox_items` are the open ones that hold work, by their IDs.
    fn absorb(&mut self, event: &Event, workflow: &Workflow, inbox_items: &mut BTreeMap<u64, InboxItem>) {
        let rewind = &mut self.rewind;
        match event {
            Event::Queued { content } if content.purpose.is_routed() => rewind.contents.push((**content).clone()),
            Event::Closed { handoff, fate, .. } => {
                let was_work = rewind.contents.iter().any(|content| content.id == *handoff);
                rewind.skipped |= was_work && *fate == Fate::Dropped;
                rewind.contents.retain(|content| content.id != *handoff);
            }
            Event::ChatMade { agent, chat, owner, .. } => {
                let origin = match (workflow.agent(agent).map(|agent| agent.new_chat), owner) {
                    (Some(NewChat::Never), _) => None,
                    (Some(NewChat::Run), ChatOwner::Run { origin }) => origin.clone(),
                    _ => return,
                };
                self.chats.insert((agent.clone(), origin), ChatSource { chat: chat.clone(), last_turn: None });
            }
            Event::ChatPlanned { plan } => {
                let key = (plan.agent.clone(), plan.origin.clone());
                match &plan.source {
                    Some(source) => self.chats.insert(key, source.clone()),
                    None => self.chats.remove(&key),
                };
            }
            Event::Counted { node, count, .. } => {
                rewind.counters.insert(node.clone(), *count);
            }
            Event::AttemptEnded { attempt } => rewind.attempt = *attempt,
            Event::TaskGiven { text } => rewind.background.task.clone_from(text),
            Event::Added { addition } => rewind.background.additions.push(addition.clone()),
            Event::Fired { node } => {
                rewind.background.begin_firing(node);
                self.chats.retain(|(_, origin), _| origin.as_ref() != Some(node));
            }
            Event::RunChangedFiles { change } => self.files = Some((**change).clone()),
            Event::BatchBegun { batch: Some(batch), .. } => rewind.batches.push((**batch).clone()),
            Event::BatchBegun { batch: None, .. } => self.unrecorded_batches += 1,
            Event::ItemChanged { batch, label, state, item: changed, .. } => {
                rewind.skipped |= *state == ItemState::Skipped;
                match (self.item(*batch, label), changed) {
                    (Some(item), Some(changed)) => item.clone_from(changed),
                    (Some(item), None) => item.state = *state,
                    (None, _) => {}
                }
                if *state == ItemState::Merged {
                    let passed = self.item(*batch, label).and_then(|item| Some(item.ending()?.passed.clone()));
                    self.rewind.passed.extend(passed.unwrap_or_default());
                }
            }
            Event::BatchEnded { has_skipped, batch, .. } => {
                rewind.skipped |= has_skipped;
                if rewind.batches.extract_if(.., |open| open.id == *batch).count() == 0 {
                    self.unrecorded_batches -= 1;
                }
            }
            Event::StopReached => rewind.stop = StopState::Reached,
            Event::Checked { node, result, files, .. } => {
                take_oldest(rewind, node);
                match files.filter(|_| result.exit_code == Some(0)) {
                    Some(files) => rewind.passed.insert(node.clone(), files),
                    None => rewind.passed.remove(node),
                };
            }
            Event::NeedsYou { inbox_item } if inbox_item.holds_work() => {
                if let (Cause::CheckBroken { .. } | Cause::AfterStop { .. }, Some(node)) =
                    (&inbox_item.cause, &inbox_item.node)
                {
                    take_oldest(rewind, node);
                }
                inbox_items.insert(inbox_item.id, (**inbox_item).clone());
            }
            Event::Decided { inbox_item, decision } => {
                let Some(inbox_item) = inbox_items.remove(inbox_item) else { return };
                let is_wired = workflow
                    .wires
                    .iter()
                    .any(|wire| Some(&wire.from) == inbox_item.node.as_ref() && wire.port().is_second());
                rewind.rejected |= matches!(decision, Decision::Reject(_)) && !is_wired;
                rewind.skipped |= *decision == Decision::Skip;
                rewind.stop = rewind.stop.after(decision);
                if let (Decision::Switch { model: Some(model), .. }, Some(agent)) = (decision, inbox_item.agent) {
                    rewind.models.insert(agent, model.trim().to_owned());
                }
            }
            Event::Arrived { node, payload } => rewind.waiting.push((node.clone(), payload.clone())),
            Event::Joined { node, taken } => take_joined(rewind, node, taken.as_deref()),
            Event::Superseded { node, round } => {
                let Some(join) = workflow.nodes.iter().position(|known| known.id == *node) else { return };
                rewind.waiting.retain(|(at, payload)| at != node || !payload.is_outdated(NodeIndex(join), round));
                rewind.superseded.push((node.clone(), round.clone()));
            }
            _ => {}
        }
    }
}

fn take_oldest(rewind: &mut Rewind, node: &NodeId) {
    if let Some(oldest) = rewind.waiting.iter().position(|(at, _)| at == node) {
        rewind.waiting.remove(oldest);
    }
}

/// Takes out of a Join what [`Event::Joined`] says that it passed on.
fn take_joined(rewind: &mut Rewind, join: &NodeId, taken: Option<&[usize]>) {
    let mut indices = 0..;
    let mut wires = HashSet::new();
    rewind.waiting.retain(|(at, payload)| match taken {
        _ if at != join => true,
        Some(taken) => indices.next().is_some_and(|index| !taken.contains(&index)),
        None => !wires.insert(payload.last_wire()),
    });
}

/// How many entries lie before the handoff's first sending. For one that never left: up to the end of its routing.
fn cut(handoff: &HandoffId, entries: &[Entry]) -> Option<usize> {
    let leaves = |entry: &Entry| matches!(&entry.event, Event::Attempt { handoff: own, .. } if own == handoff);
    entries.iter().position(leaves).or_else(|| {
        let queues = |entry: &Entry| matches!(&entry.event, Event::Queued { content } if content.id == *handoff);
        let routes = |entry: &&Entry| {
            use Event::{Arrived, Counted, NeedsYou, Note, Queued};
            matches!(entry.event, Queued { .. } | Counted { .. } | Arrived { .. } | NeedsYou { .. } | Note { .. })
        };
        let queued = entries.iter().position(queues)?;
        Some(queued + entries[queued..].iter().take_while(routes).count())
    })
}
