//! Works out from a run's journal how the run stood when one of its handoffs was about to leave.

use std::collections::{BTreeMap, HashSet};

use crate::model::chat::Turn;
use crate::model::journal::{Entry, Event};
use crate::model::letter::Parcel;
use crate::model::need::Cause;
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
        let mut asked = BTreeMap::new();
        for entry in earlier.iter().filter(|entry| entry.run.as_ref() == Some(run)) {
            point.absorb(&entry.event, &mut asked);
        }
        point.rewind.of = run.clone();
        point.rewind.waiting.extend(asked.into_values());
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

    fn absorb(&mut self, event: &Event, asked: &mut BTreeMap<u64, (NodeId, Parcel)>) {
        let Rewind { letters, waiting, counters, attempt, .. } = &mut self.rewind;
        let mut leave_check = |node: &NodeId| {
            let oldest = waiting.iter().position(|(at, _)| at == node);
            oldest.map(|place| waiting.remove(place));
        };
        match event {
            Event::Queued { letter } if letter.purpose.is_routed() => letters.push((**letter).clone()),
            Event::Closed { handoff, .. } => letters.retain(|letter| letter.id != *handoff),
            Event::ChatMade { agent, chat, .. } => drop(self.chats.insert(agent.clone(), chat.clone())),
            Event::Counted { node, count, .. } => drop(counters.insert(node.clone(), *count)),
            Event::AttemptEnded { attempt: ended } => *attempt = *ended,
            Event::Checked { node, .. } => leave_check(node),
            Event::NeedsYou { need } => match (&need.cause, &need.node, &need.parcel) {
                (Cause::Ask { .. }, Some(node), Some(parcel)) => {
                    asked.insert(need.id, (node.clone(), parcel.clone()));
                }
                (Cause::CheckBroken { .. }, Some(node), _) => leave_check(node),
                _ => {}
            },
            Event::Settled { need, .. } => drop(asked.remove(need)),
            Event::Arrived { node, parcel } => waiting.push((node.clone(), parcel.clone())),
            Event::Joined { node } => {
                let mut wires = HashSet::new();
                waiting.retain(|(at, parcel)| at != node || !wires.insert(parcel.via.last().copied()));
            }
            _ => {}
        }
    }
}

/// How many entries lie before the handoff's first sending. For one that never left: up to the end of its routing.
fn cut(handoff: &HandoffId, entries: &[Entry]) -> Option<usize> {
    let leaves = |entry: &Entry| matches!(&entry.event, Event::Attempt { handoff: own, .. } if own == handoff);
    entries.iter().position(leaves).or_else(|| {
        let queues = |entry: &Entry| matches!(&entry.event, Event::Queued { letter } if letter.id == *handoff);
        let routes = |entry: &&Entry| {
            use Event::{Arrived, Counted, NeedsYou, Queued};
            matches!(entry.event, Queued { .. } | Counted { .. } | Arrived { .. } | NeedsYou { .. })
        };
        let queued = entries.iter().position(queues)?;
        Some(queued + entries[queued..].iter().take_while(routes).count())
    })
}
