//! The rules against a false success. Like the judge, this reads the journal and never the desk.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use codex_orchestrator::model::chat::Outcome;
use codex_orchestrator::model::graph::Graph;
use codex_orchestrator::model::journal::{Event, Fate};
use codex_orchestrator::model::letter::{Letter, Parcel, Purpose, Source};
use codex_orchestrator::model::need::{Cause, Need, Remedy};
use codex_orchestrator::model::workflow::Kind;
use codex_orchestrator::model::{HandoffId, NodeId, RunId, TurnId, status};

use super::disk::Events;
use super::model::RETRACTION;

/// What is known of one run.
#[derive(Default)]
pub struct Honesty {
    graph: Arc<Graph>,
    letters: HashMap<HandoffId, Arc<Letter>>,
    open: HashSet<HandoffId>,
    /// The letter that each turn answered.
    turns: HashMap<TurnId, Arc<Letter>>,
    /// The needs that hold a piece of work.
    needs: HashMap<u64, Need>,
    /// How many results have come to a Check or an agent's node, and have not been dealt with there.
    waiting: HashMap<NodeId, usize>,
    /// Why the run can no longer count as finished.
    shortfall: Option<&'static str>,
    has_reached_stop: bool,
    /// The user has asked for the rest of the work after Stop.
    may_hand_on: bool,
}

impl Honesty {
    pub fn new(graph: Arc<Graph>) -> Self {
        Self { graph, ..Self::default() }
    }

    /// Takes in an event of a `step`. Gives the rule that it breaks.
    pub fn weigh(&mut self, run: Option<&RunId>, event: &Event, step: &Events) -> Option<&'static str> {
        run?;
        match event {
            Event::Queued { letter } => return self.queued(letter, step),
            Event::Confirmed { handoff, turn, .. } => {
                self.turns.extend(self.letters.get(handoff).map(|letter| (turn.clone(), letter.clone())));
            }
            Event::Closed { handoff, fate, .. } => {
                if self.open.remove(handoff) && *fate == Fate::Dropped {
                    self.shortfall = Some("a run is finished though work was dropped");
                }
            }
            Event::Arrived { node, parcel } => {
                if !matches!(self.kind(node), Kind::Join {}) {
                    *self.waiting.entry(node.clone()).or_default() += 1;
                }
                return self.mixes_rounds(parcel);
            }
            Event::Checked { node, .. } => self.take_waiting(node),
            Event::NeedsYou { need } if need.handoff.is_some() || need.parcel.is_some() => {
                let was_waiting = |node: &&NodeId| match self.kind(node) {
                    Kind::Check { .. } => matches!(need.cause, Cause::CheckBroken { .. }),
                    _ => format!("{:?}", need.cause).starts_with("AfterStop"),
                };
                if let Some(node) = need.node.as_ref().filter(was_waiting) {
                    self.take_waiting(node);
                }
                self.needs.insert(need.id, (**need).clone());
                return self.mixes_rounds(need.parcel.as_ref()?);
            }
            Event::Settled { need, remedy } => self.settled(*need, remedy),
            Event::Routed { node, status, wires, .. } => return self.routed(node, status.as_deref(), wires, step),
            Event::Fired { .. } if self.has_reached_stop => return Some("a Schedule fires after Stop"),
            Event::RunFinished { end, .. } if end.is_finished() => return self.finished(),
            _ => {}
        }
        None
    }

    fn kind(&self, node: &NodeId) -> &Kind {
        &self.graph.node(node).expect("it is in the run's graph").kind
    }

    fn take_waiting(&mut self, node: &NodeId) {
        *self.waiting.get_mut(node).expect("a result waited there") -= 1;
    }

    fn leads_to_stop(&self, wires: &[usize]) -> bool {
        wires.iter().any(|&wire| matches!(self.kind(&self.graph.wires[wire].to), Kind::Stop {}))
    }

    fn queued(&mut self, letter: &Arc<Letter>, step: &Events) -> Option<&'static str> {
        if self.has_reached_stop && letter.purpose == Purpose::Monitor {
            return Some("monitoring goes on after Stop");
        }
        if !letter.purpose.is_routed() {
            return None;
        }
        self.letters.insert(letter.id.clone(), letter.clone());
        self.open.insert(letter.id.clone());
        let reaches_stop = |event: &Event| matches!(event, Event::Routed { wires, .. } if self.leads_to_stop(wires));
        if self.has_reached_stop && !self.may_hand_on && !step.iter().any(|(_, event)| reaches_stop(event)) {
            return Some("a new handoff is made after Stop");
        }
        self.mixes_rounds(&letter.parcel)
    }

    fn settled(&mut self, need: u64, remedy: &Remedy) {
        let Some(need) = self.needs.remove(&need) else { return };
        let is_wired = self.graph.wires.iter().any(|wire| Some(&wire.from) == need.node.as_ref() && wire.is_second());
        match remedy {
            Remedy::Skip => self.shortfall = Some("a run is finished though work was skipped"),
            Remedy::Reject(_) if !is_wired => self.shortfall = Some("a run is finished though it was rejected"),
            _ => {}
        }
        self.may_hand_on |= self.has_reached_stop && *remedy != Remedy::Skip;
    }

    fn routed(&mut self, node: &NodeId, given: Option<&str>, wires: &[usize], step: &Events) -> Option<&'static str> {
        self.has_reached_stop |= self.leads_to_stop(wires);
        let node = self.graph.place(node)?;
        self.graph.agent_at(node)?;

        let retracts = |event: &Event| match event {
            Event::TurnEnded { report, .. } => {
                matches!(&report.outcome, Outcome::Answer(text) if text.ends_with(RETRACTION))
            }
            _ => false,
        };
        if given.is_some() && step.iter().any(|(_, event)| retracts(event)) {
            return Some("a status counts that the answer has taken back");
        }

        let is_built_in = given.is_some_and(|given| [status::RETRY, status::PLAN].contains(&given));
        let is_asked = step.iter().any(|(_, event)| matches!(event, Event::NeedsYou { .. }));
        let onward = self.graph.reach([node], |edge| !self.graph.is_failure_route(edge));
        let judges =
            |node: usize| matches!(self.graph.kind(node), Kind::Status { .. } | Kind::Check { .. } | Kind::Ask { .. });
        let is_unjudged = wires.is_empty() && !is_built_in && !is_asked && onward.into_iter().any(judges);
        is_unjudged.then_some("an answer is never judged")
    }

    fn finished(&self) -> Option<&'static str> {
        if self.needs.values().any(|need| need.handoff.as_ref().is_none_or(|handoff| self.open.contains(handoff))) {
            Some("a run is finished though a branch waits for the user")
        } else if !self.open.is_empty() || self.waiting.values().any(|&count| count > 0) {
            Some("a run is finished though work is left")
        } else {
            self.shortfall
        }
    }

    /// For a result that has left a Join. In the seeds' teams, each branch of a Join begins with a wire of one agent.
    fn mixes_rounds(&self, joined: &Parcel) -> Option<&'static str> {
        let graph = &self.graph;
        let source = |wire: &usize| graph.place(&graph.wires[*wire].from);
        let join = joined.via.first().and_then(source).filter(|&node| matches!(graph.kind(node), Kind::Join {}))?;
        let branches: Vec<usize> = graph.entering(join).iter().map(|edge| edge.from).collect();
        let fan_out = graph.entering(branches[0])[0].from;

        let turn_of = |from: &Source| if let Source::Agent { turn, .. } = from { turn.clone() } else { None };
        let answer_of_the_fan_out = |turn: TurnId| {
            let letter = self.turns.get(&turn)?;
            let node = graph.place(letter.node.as_ref()?)?;
            if node == fan_out {
                return Some(turn);
            }
            let is_straight_from_it = letter.parcel.via.last().and_then(source) == Some(fan_out);
            turn_of(&letter.parcel.parts[0].from).filter(|_| branches.contains(&node) && is_straight_from_it)
        };
        let turns = joined.parts.iter().filter_map(|part| turn_of(&part.from));
        let answers: HashSet<TurnId> = turns.filter_map(answer_of_the_fan_out).collect();
        (answers.len() > 1).then_some("a Join pairs results of different rounds")
    }
}
