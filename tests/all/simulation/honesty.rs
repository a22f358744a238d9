//! The rules against a false success. Like the judge, this reads the journal and never the state.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use codex_orchestrator::base::{HandoffId, NodeId, RunId, TurnId};
use codex_orchestrator::journal::{Event, Fate};
use codex_orchestrator::model::chat::Outcome;
use codex_orchestrator::model::handoff::{HandoffContent, Payload, Purpose, Source};
use codex_orchestrator::model::inbox::{Cause, Decision, InboxItem};
use codex_orchestrator::prompt::status;
use codex_orchestrator::workflow::graph::Graph;
use codex_orchestrator::workflow::{Kind, NodeIndex, WireIndex};

use super::disk::Events;
use super::model::RETRACTION;

/// What is known of one run.
#[derive(Default)]
pub struct Honesty {
    graph: Arc<Graph>,
    is_of_child: bool,
    contents: HashMap<HandoffId, Arc<HandoffContent>>,
    open: HashSet<HandoffId>,
    /// The handoff that each turn answered.
    turns: HashMap<TurnId, Arc<HandoffContent>>,
    /// The inbox items that hold a piece of work.
    inbox_items: HashMap<u64, InboxItem>,
    /// How many results have come to a Check or an agent's node, and have not been dealt with there.
    waiting: HashMap<NodeId, usize>,
    /// Why the run can no longer count as finished.
    shortfall: Option<&'static str>,
    has_reached_stop: bool,
    /// The user has asked for the rest of the work after Stop.
    may_hand_on: bool,
}

impl Honesty {
    pub fn new(graph: Arc<Graph>, is_of_child: bool) -> Self {
        Self { graph, is_of_child, ..Self::default() }
    }

    /// Takes in an event of a `step`. Gives the rule that it breaks.
    pub fn weigh(&mut self, run: Option<&RunId>, event: &Event, step: &Events) -> Option<&'static str> {
        run?;
        match event {
            Event::Queued { content } => return self.queued(content, step),
            Event::Confirmed { handoff, turn, .. } => {
                self.turns.extend(self.contents.get(handoff).map(|content| (turn.clone(), content.clone())));
            }
            Event::Closed { handoff, fate, .. } => {
                let was_open = self.open.remove(handoff);
                if was_open && *fate == Fate::Dropped {
                    self.shortfall = Some("a run is finished though work was dropped");
                }
            }
            Event::Arrived { node, payload } => {
                if !matches!(self.kind(node), Kind::Join {} | Kind::Pick { .. }) {
                    *self.waiting.entry(node.clone()).or_default() += 1;
                }
                return self.mixes_rounds(payload);
            }
            // A parent takes over the passes of its items, for which nothing has waited.
            Event::Checked { node, .. }
                if self.is_of_items(node) && self.waiting.get(node).is_none_or(|&count| count == 0) => {}
            Event::Checked { node, .. } => self.take_waiting(node),
            Event::NeedsYou { inbox_item } if inbox_item.holds_work() => {
                let was_waiting = |node: &&NodeId| match self.kind(node) {
                    Kind::Check { .. } => {
                        let has_run = step.iter().any(|(_, event)| matches!(event, Event::Checked { .. }));
                        !has_run && matches!(inbox_item.cause, Cause::CheckBroken { .. } | Cause::RecheckFailed { .. })
                    }
                    _ => matches!(inbox_item.cause, Cause::AfterStop { .. }),
                };
                if let Some(node) = inbox_item.node.as_ref().filter(was_waiting) {
                    self.take_waiting(node);
                }
                self.inbox_items.insert(inbox_item.id, (**inbox_item).clone());
                return self.mixes_rounds(inbox_item.payload.as_ref()?);
            }
            Event::Decided { inbox_item, decision } => self.settled(*inbox_item, decision),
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

    fn is_of_items(&self, node: &NodeId) -> bool {
        !self.is_of_child
            && self.graph.index_of(node).is_some_and(|node| self.graph.nodes_in_sections().contains(&node))
    }

    fn take_waiting(&mut self, node: &NodeId) {
        *self.waiting.get_mut(node).expect("a result waited there") -= 1;
    }

    fn leads_to_stop(&self, wires: &[WireIndex]) -> bool {
        wires.iter().any(|&wire| matches!(self.kind(&self.graph.wires[wire].to), Kind::Stop {}))
    }

    fn queued(&mut self, content: &Arc<HandoffContent>, step: &Events) -> Option<&'static str> {
        if self.has_reached_stop && content.purpose == Purpose::Monitor {
            return Some("monitoring goes on after Stop");
        }
        if !content.purpose.is_routed() {
            return None;
        }
        self.contents.insert(content.id.clone(), content.clone());
        self.open.insert(content.id.clone());
        let reaches_stop = |event: &Event| matches!(event, Event::Routed { wires, .. } if self.leads_to_stop(wires));
        // Attempts that are under way at Stop are carried out to their Pick.
        let is_for_judge = content.node.as_ref().is_some_and(|node| matches!(self.kind(node), Kind::Pick { .. }));
        if self.has_reached_stop
            && !self.may_hand_on
            && !is_for_judge
            && !step.iter().any(|(_, event)| reaches_stop(event))
        {
            return Some("a new handoff is made after Stop");
        }
        self.mixes_rounds(&content.payload)
    }

    fn settled(&mut self, inbox_item: u64, decision: &Decision) {
        let Some(inbox_item) = self.inbox_items.remove(&inbox_item) else { return };
        let is_wired =
            self.graph.wires.iter().any(|wire| Some(&wire.from) == inbox_item.node.as_ref() && wire.port().is_second());
        match decision {
            Decision::Skip => self.shortfall = Some("a run is finished though work was skipped"),
            Decision::Reject(_) if !is_wired => self.shortfall = Some("a run is finished though it was rejected"),
            _ => {}
        }
        self.may_hand_on |= self.has_reached_stop && !matches!(decision, Decision::Skip | Decision::Outdated);
    }

    fn routed(
        &mut self,
        node: &NodeId,
        given: Option<&str>,
        wires: &[WireIndex],
        step: &Events,
    ) -> Option<&'static str> {
        self.has_reached_stop |= self.leads_to_stop(wires);
        let node = self.graph.index_of(node)?;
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
        let judges = |node: NodeIndex| {
            matches!(self.graph.kind(node), Kind::Status { .. } | Kind::Check { .. } | Kind::Ask { .. })
        };
        let is_unjudged = wires.is_empty() && !is_built_in && !is_asked && onward.into_iter().any(judges);
        is_unjudged.then_some("an answer is never judged")
    }

    fn finished(&self) -> Option<&'static str> {
        if self
            .inbox_items
            .values()
            .any(|inbox_item| inbox_item.handoff.as_ref().is_none_or(|handoff| self.open.contains(handoff)))
        {
            Some("a run is finished though a branch waits for the user")
        } else if !self.open.is_empty() || self.waiting.values().any(|&count| count > 0) {
            Some("a run is finished though work is left")
        } else {
            self.shortfall
        }
    }

    /// For a result that has left a Join. In the seeds' teams, each branch of a Join begins with a wire of one agent.
    fn mixes_rounds(&self, joined: &Payload) -> Option<&'static str> {
        let graph = &self.graph;
        let source = |wire: &WireIndex| graph.index_of(&graph.wires[*wire].from);
        let join = joined.via.first().and_then(source).filter(|&node| matches!(graph.kind(node), Kind::Join {}))?;
        if graph.closes_section(join) {
            return None;
        }
        let branches: Vec<NodeIndex> = graph.entering(join).iter().map(|edge| edge.from).collect();
        let fan_out = graph.entering(branches[0])[0].from;

        let turn_of = |from: &Source| if let Source::Agent { turn, .. } = from { turn.clone() } else { None };
        let answer_of_the_fan_out = |turn: TurnId| {
            let content = self.turns.get(&turn)?;
            let node = graph.index_of(content.node.as_ref()?)?;
            if node == fan_out {
                return Some(turn);
            }
            let is_straight_from_it = content.payload.via.last().and_then(source) == Some(fan_out);
            turn_of(&content.payload.parts[0].from).filter(|_| branches.contains(&node) && is_straight_from_it)
        };
        let turns = joined.parts.iter().filter_map(|part| turn_of(&part.from));
        let answers: HashSet<TurnId> = turns.filter_map(answer_of_the_fan_out).collect();
        (answers.len() > 1).then_some("a Join pairs results of different rounds")
    }
}
