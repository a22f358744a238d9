//! Builds a timeline from a run's journal, one entry at a time.

use std::sync::Arc;

use super::{Route, Step, Tally, Timeline, Turn, TurnReason, What};
use crate::base::{ChatId, HandoffId, NodeId, Time};
use crate::engine::{legal_actions, required_file};
use crate::journal::{Entry, Event};
use crate::model::chat::TurnReport;
use crate::model::handoff::HandoffContent;
use crate::model::inbox::Cause;
use crate::model::items::ItemState;
use crate::prompt::action::Envelope;
use crate::workflow::NodeIndex;

impl Timeline {
    pub(crate) fn absorb(&mut self, Entry { at, event, .. }: Entry) {
        let place = |node: &NodeId| self.graph.index_of(node);
        match event {
            Event::Queued { content } => self.queue(at, content, None),
            Event::Attempt { handoff, chat, .. } => {
                self.send(at, &handoff, chat);
            }
            Event::TurnEnded { handoff, millis, report, .. } => {
                self.end(&handoff, millis, report);
            }
            Event::TurnChangedFiles { handoff, change, .. } => {
                if let Some(turn) = self.open_turn(&handoff) {
                    turn.files = Some(change);
                }
            }
            Event::Closed { handoff, .. } => {
                if let Some(turn) = self.open_turn(&handoff) {
                    turn.is_closed = true;
                }
                self.open.remove(&handoff);
            }
            Event::Routed { node, status, wires, .. } => {
                if let Some(step) = place(&node).and_then(|node| self.leaving.remove(&node)) {
                    self.steps[step].route = Some(Route { status, wires });
                }
            }
            Event::Counted { node, count, .. } => {
                self.counts.extend(place(&node).map(|node| (self.steps.len(), node, count)));
            }
            Event::ResultAtStop { answers } => self.at_stop = answers,
            Event::AttemptEnded { attempt } => self.attempt = attempt,
            Event::Checked { node, command, millis, result, .. } => {
                let step = self.add(at - millis, place(&node), What::Check { command, millis, result });
                self.leaves_next(step);
            }
            Event::NeedsYou { inbox_item } => {
                let node = inbox_item.node.as_ref().and_then(place);
                if let (Cause::Invalid { .. }, Some(handoff)) = (&inbox_item.cause, &inbox_item.handoff) {
                    self.refuse(handoff);
                }
                self.inbox_items.insert(inbox_item.id, self.steps.len());
                self.add(at, node, What::InboxItem { inbox_item, decision: None });
            }
            Event::Decided { inbox_item, decision: given } => {
                let Some(step) = self.inbox_items.remove(&inbox_item) else { return };
                let What::InboxItem { inbox_item, decision } = &mut self.steps[step].what else { return };
                *decision = Some(given);
                if inbox_item.handoff.is_none() {
                    self.leaves_next(step);
                }
            }
            Event::Added { addition } => {
                if let Some(msg) = addition.line(usize::MAX) {
                    self.add(at, None, What::Note { msg, problem: false, success: false });
                }
            }
            Event::Confirmed { .. } | Event::ChatMade { replaces: None, .. } | Event::RunStarted { .. } => {}
            event => {
                if let Event::BatchBegun { batch: Some(batch), .. } = &event {
                    self.closers.insert(batch.id, batch.closer.clone());
                }
                let node = match &event {
                    Event::ItemChanged { state: ItemState::Done | ItemState::Merged, batch, .. } => {
                        self.closers.get(batch).and_then(place)
                    }
                    Event::Joined { node, .. } | Event::BatchBegun { node, .. } => place(node),
                    _ => None,
                };
                let success = matches!(event, Event::RunFinished { end, .. } if end.is_finished());
                if let Some(msg) = event.msg() {
                    let step = self.add(at, node, What::Note { msg, problem: event.is_problem(), success });
                    self.leaves_next(step);
                    if let Event::ItemChanged { run, .. } = event {
                        self.steps[step].child = Some(run);
                    }
                }
            }
        }
    }

    fn add(&mut self, at: Time, node: Option<NodeIndex>, what: What) -> usize {
        self.steps.push(Step { at, node, what, route: None, child: None });
        self.steps.len() - 1
    }

    /// Makes this the step to which the next route from its node belongs.
    fn leaves_next(&mut self, step: usize) {
        self.leaving.extend(self.steps[step].node.map(|node| (node, step)));
    }

    fn queue(&mut self, at: Time, content: Arc<HandoffContent>, turn_reason: Option<TurnReason>) {
        let agent = self.agents.iter().position(|agent| agent.name == content.to).unwrap_or_else(|| {
            self.agents.push(Tally { name: content.to.clone(), ..Tally::default() });
            self.agents.len() - 1
        });
        let node = content.node.as_ref().and_then(|node| self.graph.index_of(node));
        self.open.insert(content.id.clone(), self.steps.len());
        let turn = Turn { content, agent, turn_reason, ..Turn::default() };
        self.add(at, node, What::Turn(Box::new(turn)));
    }

    /// The latest turn of an open handoff.
    fn open_turn(&mut self, handoff: &HandoffId) -> Option<&mut Turn> {
        let step = *self.open.get(handoff)?;
        if let What::Turn(turn) = &mut self.steps[step].what { Some(turn) } else { None }
    }

    fn refuse(&mut self, handoff: &HandoffId) {
        if let Some(turn) = self.open_turn(handoff) {
            turn.is_refused = true;
        }
    }

    fn send(&mut self, at: Time, handoff: &HandoffId, chat: ChatId) -> Option<()> {
        let last = self.steps[*self.open.get(handoff)?].turn()?;
        if last.report.is_some() {
            let is_structured = self.graph.agent(&last.content.agent).is_some_and(|agent| !agent.actions.is_empty());
            let turn_reason = match last.answer() {
                Some(_) if is_structured => TurnReason::Repair,
                Some(_) => TurnReason::AskedAgain,
                None => TurnReason::Continued,
            };
            let content = last.content.clone();
            if turn_reason == TurnReason::Repair {
                self.refuse(handoff);
            }
            self.queue(at, content, Some(turn_reason));
        }
        self.move_behind_sent_turns(self.open[handoff]);
        let place = self.open[handoff];
        let Step { at: sent, what: What::Turn(turn), .. } = &mut self.steps[place] else { return None };
        *sent = at;
        turn.chat = Some(chat);
        if turn.number.is_none() {
            self.turns.push(place);
            turn.number = Some(self.turns.len());
            self.agents[turn.agent].turns += 1;
            self.continued += usize::from(turn.turn_reason == Some(TurnReason::Continued));
        }
        Some(())
    }

    /// A turn is numbered when it is sent, so one that was overtaken while it waited takes its place behind the others.
    fn move_behind_sent_turns(&mut self, from: usize) {
        let is_waiting = self.steps[from].turn().is_some_and(|turn| turn.number.is_none());
        let Some(&to) = self.turns.last().filter(|&&last| is_waiting && last > from) else { return };
        self.steps[from..=to].rotate_left(1);
        let later_turns = self.turns.iter_mut().rev().take_while(|place| **place > from);
        let others = self.open.values_mut().chain(self.inbox_items.values_mut()).chain(self.leaving.values_mut());
        for place in later_turns.chain(others) {
            if *place == from {
                *place = to;
            } else if (from..=to).contains(place) {
                *place -= 1;
            }
        }
        for (steps_before, ..) in self.counts.iter_mut().rev().take_while(|(steps_before, ..)| *steps_before > from) {
            if *steps_before <= to + 1 {
                *steps_before -= 1;
            }
        }
    }

    fn end(&mut self, handoff: &HandoffId, millis: i64, mut report: Box<TurnReport>) -> Option<()> {
        let place = *self.open.get(handoff)?;
        self.leaves_next(place);
        let Step { node, what: What::Turn(turn), .. } = &mut self.steps[place] else { return None };
        if let Some(folder) = self.project.run_folder() {
            turn.notes = report.changes.extract_if(.., |change| change.path.starts_with(folder)).collect();
        }
        turn.millis = millis;
        turn.report = Some(report);
        let tally = &mut self.agents[turn.agent];
        tally.tokens += turn.tokens();
        tally.millis += millis;
        tally.cached += turn.cached();
        tally.commands += turn.commands().len();
        tally.failed_commands += turn.failed_commands();

        let node = node.filter(|&node| self.graph.agent_at(node).is_some_and(|agent| !agent.actions.is_empty()))?;
        let envelope = Envelope::parse(turn.answer()?).ok()?;
        let action = envelope.action(&legal_actions(&self.graph, node)).ok();
        turn.file = action.and_then(|action| required_file(&self.graph, node, action, self.attempt));
        turn.envelope = Some(envelope);
        Some(())
    }
}
