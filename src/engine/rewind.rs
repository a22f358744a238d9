//! Works out from a run's journal how the run stood when one of its handoffs was about to leave.

use std::collections::{BTreeMap, HashSet};

use crate::model::chat::Turn;
use crate::model::desk::StopState;
use crate::model::journal::{Entry, Event, Fate};
use crate::model::need::{Cause, Need, Remedy};
use crate::model::order::Rewind;
use crate::model::workflow::Workflow;
use crate::model::{AgentId, ChatId, HandoffId, NodeId, RunId, Time, TurnId};

#[derive(Clone, Debug, Default)]
pub struct Point {
    pub at: Time,
    /// Its first letter is the chosen handoff.
    pub rewind: Rewind,
    /// The chats that the agents had then.
    pub chats: BTreeMap<AgentId, ChatId>,
    /// The turns that came later, and those of the handoffs that were open and so are sent again.
    undone: HashSet<TurnId>,
}

impl Point {
    /// `entries` are the project's, from the run's start on. `None` unless the handoff is a routed one of that run.
    pub fn before(handoff: &HandoffId, run: &RunId, workflow: &Workflow, entries: &[Entry]) -> Option<Self> {
        let (earlier, later) = entries.split_at(cut(handoff, entries)?);
        let chats = workflow.agents.iter().filter_map(|agent| Some((agent.id.clone(), agent.chat.clone()?)));
        let mut point = Self { at: earlier.last()?.at, chats: chats.collect(), ..Self::default() };
        let mut needs = BTreeMap::new();
        for entry in earlier.iter().filter(|entry| entry.run.as_ref() == Some(run)) {
            point.absorb(&entry.event, workflow, &mut needs);
        }
        point.rewind.of = run.clone();
        // A handoff that waited for the user is among the letters, and is simply sent again.
        point.rewind.needs = needs.into_values().filter(|need| need.handoff.is_none()).collect();
        let letters = &mut point.rewind.letters;
        let chosen = letters.iter().position(|letter| letter.id == *handoff)?;
        letters[..=chosen].rotate_right(1);

        let is_open = |entry: &&Entry| match &entry.event {
            Event::Confirmed { handoff, .. } => letters.iter().any(|letter| letter.id == *handoff),
            _ => false,
        };
        let undone = earlier.iter().filter(is_open).chain(later);
        point.undone = undone.filter_map(|entry| Some(entry.event.turn()?.1.clone())).collect();
        Some(point)
    }

    /// Whether a chat's turn was over by then. The time decides for turns that other clients started.
    pub fn keeps(&self, turn: &Turn) -> bool {
        !self.undone.contains(&turn.id) && turn.started.is_none_or(|started| started <= self.at)
    }

    /// `needs` are the open ones that hold work, by their IDs.
    fn absorb(&mut self, event: &Event, workflow: &Workflow, needs: &mut BTreeMap<u64, Need>) {
        let rewind = &mut self.rewind;
        match event {
            Event::Queued { letter } if letter.purpose.is_routed() => rewind.letters.push((**letter).clone()),
            Event::Closed { handoff, fate, .. } => {
                let was_work = rewind.letters.iter().any(|letter| letter.id == *handoff);
                rewind.skipped |= was_work && *fate == Fate::Dropped;
                rewind.letters.retain(|letter| letter.id != *handoff);
            }
            Event::ChatMade { agent, chat, .. } => drop(self.chats.insert(agent.clone(), chat.clone())),
            Event::Counted { node, count, .. } => drop(rewind.counters.insert(node.clone(), *count)),
            Event::AttemptEnded { attempt } => rewind.attempt = *attempt,
            Event::TaskGiven { text } => rewind.background.task.clone_from(text),
            Event::Added { addition } => rewind.background.additions.push(addition.clone()),
            Event::Fired { node } => rewind.background.begin_firing(node),
            Event::StopReached => rewind.stop = StopState::Reached,
            Event::Checked { node, .. } => take_oldest(rewind, node),
            Event::NeedsYou { need } if need.holds_work() => {
                if let (Cause::CheckBroken { .. } | Cause::AfterStop { .. }, Some(node)) = (&need.cause, &need.node) {
                    take_oldest(rewind, node);
                }
                needs.insert(need.id, (**need).clone());
            }
            Event::Settled { need, remedy } => {
                let Some(need) = needs.remove(need) else { return };
                let is_wired =
                    workflow.wires.iter().any(|wire| Some(&wire.from) == need.node.as_ref() && wire.is_second());
                rewind.rejected |= matches!(remedy, Remedy::Reject(_)) && !is_wired;
                rewind.skipped |= *remedy == Remedy::Skip;
                rewind.stop = rewind.stop.after(remedy);
            }
            Event::Arrived { node, parcel } => rewind.waiting.push((node.clone(), parcel.clone())),
            Event::Joined { node, taken } => take_joined(rewind, node, taken.as_deref()),
            Event::Superseded { node, round } => {
                let Some(join) = workflow.nodes.iter().position(|known| known.id == *node) else { return };
                rewind.waiting.retain(|(at, parcel)| at != node || !parcel.is_outdated(join, round));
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
    let mut places = 0..;
    let mut wires = HashSet::new();
    rewind.waiting.retain(|(at, parcel)| match taken {
        _ if at != join => true,
        Some(taken) => places.next().is_some_and(|place| !taken.contains(&place)),
        None => !wires.insert(parcel.last_wire()),
    });
}

/// How many entries lie before the handoff's first sending. For one that never left: up to the end of its routing.
fn cut(handoff: &HandoffId, entries: &[Entry]) -> Option<usize> {
    let leaves = |entry: &Entry| matches!(&entry.event, Event::Attempt { handoff: own, .. } if own == handoff);
    entries.iter().position(leaves).or_else(|| {
        let queues = |entry: &Entry| matches!(&entry.event, Event::Queued { letter } if letter.id == *handoff);
        let routes = |entry: &&Entry| {
            use Event::{Arrived, Counted, NeedsYou, Note, Queued};
            matches!(entry.event, Queued { .. } | Counted { .. } | Arrived { .. } | NeedsYou { .. } | Note { .. })
        };
        let queued = entries.iter().position(queues)?;
        Some(queued + entries[queued..].iter().take_while(routes).count())
    })
}
