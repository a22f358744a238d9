//! Carries out the user's decision on an inbox item.

use super::Engine;
use super::outbox::ChatKind;
use crate::base::text::fingerprint;
use crate::base::{Msg, MsgKind};
use crate::engine::state::{Phase, Retries};
use crate::journal::{Event, Fate};
use crate::model::background::Occasion;
use crate::model::handoff::{Part, Payload, Purpose, Source};
use crate::model::inbox::{Cause, Decision, InboxItem};
use crate::msg;
use crate::prompt::status;
use crate::workflow::{NodeIndex, OutputPort, is_failure, same_status};

impl Engine<'_> {
    pub(super) fn decide(&mut self, id: u64, decision: Decision) -> Result<(), Msg> {
        let index = self
            .state
            .inbox_items
            .iter()
            .position(|inbox_item| inbox_item.id == id)
            .ok_or_else(|| msg!("order-need-gone").of_kind(MsgKind::AlreadyDecided))?;
        let inbox_item = self.state.inbox_items.remove(index);
        if !inbox_item.allows(&decision) {
            return Err(msg!("order-wrong-remedy", reason = inbox_item.reason()).bad_input());
        }
        if inbox_item.is_question() {
            return self.decide_on_question(inbox_item, decision);
        }
        self.record_about(&inbox_item, Event::Decided { inbox_item: id, decision: decision.clone() });
        if let Some(of_item) = &inbox_item.of_item {
            self.decide_for_item(of_item, &inbox_item.cause, decision);
            return Ok(());
        }
        if inbox_item.holds_work() {
            let run = self.run();
            run.skipped |= decision == Decision::Skip;
            run.stop = run.stop.after(&decision);
        }
        let handoff = self.find(|open| Some(&open.content.id) == inbox_item.handoff.as_ref());
        match (decision, handoff) {
            (Decision::Skip, Some(index)) => self.close(index, Fate::Dropped),
            (Decision::Skip | Decision::Fork, None) => {}
            (Decision::Send { text, status }, _) => {
                let payload = amended(&inbox_item, text, status)?;
                let is_routed = |status: &String| inbox_item.statuses.iter().any(|known| same_status(known, status));
                if !inbox_item.statuses.is_empty()
                    && !payload.status.as_ref().is_some_and(is_routed)
                    && self.node_at(&inbox_item).is_some_and(|node| !self.graph().is_plain_from(node))
                {
                    return Err(msg!("order-needs-route", known = inbox_item.statuses.join(", ")).bad_input());
                }
                self.pass_on(&inbox_item, handoff, payload);
            }
            (Decision::Outdated, _) => unreachable!("no inbox item allows it"),
            (Decision::Pick(number), _) => self.take_users_pick(&inbox_item, number)?,
            (Decision::Answer(text), _) => self.reply(inbox_item, text, false),
            (Decision::Reject(text), _) => self.reply(inbox_item, text, true),
            (Decision::Switch { new_chat, model }, Some(index)) => self.switch(index, new_chat, model)?,
            (Decision::Switch { .. }, None) => return Err(msg!("order-need-gone").of_kind(MsgKind::AlreadyDecided)),
            (Decision::Fork, Some(index)) => {
                self.reset_retries(index);
                self.make_chat(index, ChatKind::Fork);
            }
            (Decision::Queue, Some(index)) if self.state.handoffs[index].turn.is_some() => {
                return Err(msg!("order-cut-turn-not-queued", name = &inbox_item.name).bad_input());
            }
            (Decision::Queue, Some(index)) if self.may_queue(index) => {
                if inbox_item.in_run {
                    self.run().queued_agents.extend(inbox_item.agent);
                }
                self.state.handoffs[index].via_queue = true;
                self.take_up_again(index);
            }
            (Decision::Queue, _) => return Err(msg!("order-may-not-queue", name = &inbox_item.name).bad_input()),
            (Decision::CheckAgain, _) if !inbox_item.is_at_check() => {
                let no_check = || msg!("order-wrong-remedy", reason = inbox_item.reason()).bad_input();
                let (check, payload) = inbox_item.before_failed_check(&self.graph()).ok_or_else(no_check)?;
                self.wait_at(check, payload);
            }
            (Decision::Resume | Decision::CheckAgain, handoff) => self.resume(inbox_item, handoff),
        }
        Ok(())
    }

    fn resume(&mut self, mut inbox_item: InboxItem, handoff: Option<usize>) {
        match (inbox_item.cause.clone(), handoff, inbox_item.payload.take()) {
            (Cause::TurnBudget { .. } | Cause::TokenBudget { .. } | Cause::TimeBudget { .. }, ..) => {
                self.renew_used_up_limits();
            }
            (Cause::NotRecorded { outcome, last_note, .. }, Some(index), _) => {
                self.state.handoffs[index].phase = Phase::Recording { outcome, last_note };
            }
            (Cause::RecheckFailed { .. }, ..) => {
                if let Some(node) = inbox_item.node {
                    self.repeat_check(node);
                }
            }
            (Cause::ScriptChanged { patch, is_repeat, .. }, _, Some(payload)) => {
                self.run().files.approved_scripts.insert(fingerprint(&patch));
                if !is_repeat {
                    self.pass_on(&inbox_item, None, payload);
                }
            }
            (Cause::ChatGone, Some(index), _) => {
                self.reset_retries(index);
                self.make_chat(index, ChatKind::New);
            }
            (Cause::CheckFailed { .. } | Cause::CheckBroken { .. }, _, Some(mut payload)) => {
                if matches!(inbox_item.cause, Cause::CheckFailed { .. }) {
                    payload.parts.pop();
                }
                if let Some(node) = self.node_at(&inbox_item) {
                    self.wait_at(node, payload);
                }
            }
            (Cause::NotForwarded, _, Some(payload)) | (_, None, Some(payload)) => {
                self.pass_on(&inbox_item, handoff, payload)
            }
            (_, Some(index), _) => self.take_up_again(index),
            (_, None, None) => {}
        }
    }

    fn node_at(&mut self, inbox_item: &InboxItem) -> Option<NodeIndex> {
        self.graph().index_of(inbox_item.node.as_ref()?)
    }

    pub(super) fn reset_retries(&mut self, index: usize) {
        let handoff = &mut self.state.handoffs[index];
        handoff.retries = Retries::default();
        handoff.interruption = None;
        handoff.left_over = false;
        handoff.since = self.env.now;
    }

    pub(super) fn take_up_again(&mut self, index: usize) {
        self.reset_retries(index);
        let handoff = &mut self.state.handoffs[index];
        handoff.phase = match handoff.phase {
            Phase::WaitsForUser { unconfirmed: true } => Phase::Unconfirmed { look_at: 0 },
            _ => Phase::Queued { not_before: 0 },
        };
    }

    /// Sends a held result on from where it was held.
    fn pass_on(&mut self, inbox_item: &InboxItem, handoff: Option<usize>, payload: Payload) {
        let Some(node) = self.node_at(inbox_item) else { return };
        match (handoff, &inbox_item.cause) {
            (Some(index), _) => {
                self.state.errors.remove(&self.content(index).agent);
                self.forward(index, node, payload);
            }
            (None, Cause::Repeat) => self.deliver(node, Purpose::Handoff, payload),
            (None, Cause::AfterStop { purpose, .. }) => self.deliver(node, *purpose, payload),
            (None, Cause::NoList { .. } | Cause::ItemsNotPrepared { .. } | Cause::NoAttemptLeft) => {
                self.begin_batch(node, Payload { via: Vec::new(), ..payload });
            }
            (None, Cause::JoinShort { .. }) => {
                if let Some(joined) = self.unless_mixed(node, payload) {
                    self.leave(node, OutputPort::First, joined);
                }
            }
            (None, Cause::NoProgress { .. }) => self.leave(node, OutputPort::Second, payload),
            (None, Cause::NoRoute { .. }) => self.leave(node, inbox_item.port, payload),
            (None, _) => self.leave(node, OutputPort::First, payload),
        }
    }

    fn reply(&mut self, mut inbox_item: InboxItem, text: String, rejected: bool) {
        let (Some(node), Some(mut payload), Cause::Ask { question }) =
            (self.node_at(&inbox_item), inbox_item.payload.take(), inbox_item.cause)
        else {
            return;
        };
        let occasion = if rejected {
            Occasion::Rejection { question: question.clone() }
        } else {
            Occasion::Reply { question: question.clone() }
        };
        self.add_to_background(payload.origin.clone(), occasion, &text);
        payload.parts.push(Part { from: Source::Reply { question, rejected }, text });
        if rejected && !self.graph().has_output(node, OutputPort::Second) {
            self.run().rejected = true;
        } else {
            let port = if rejected { OutputPort::Second } else { OutputPort::First };
            self.leave(node, port, payload);
        }
    }
}

/// The held result with the user's text and status.
fn amended(inbox_item: &InboxItem, text: Option<String>, chosen: Option<String>) -> Result<Payload, Msg> {
    let mut payload = inbox_item.payload.clone().unwrap_or_default();
    payload.status.take_if(|status| is_failure(status) && matches!(inbox_item.cause, Cause::Failed { .. }));
    if text.is_some() && payload.has_several_results() {
        // The user has edited all of them as one text.
        let from = Source::Agent { name: inbox_item.name.clone(), status: None, chat: None, turn: None };
        payload.parts =
            vec![Part { from: if inbox_item.name.is_empty() { Source::User } else { from }, text: String::new() }];
    }
    if let (Some(text), Some(first)) = (text, payload.parts.first_mut()) {
        first.text = text;
        if let Source::Failure { name, .. } = first.from.clone() {
            first.from = Source::Agent { name, status: None, chat: None, turn: None };
            payload.parts.truncate(1);
        }
    }
    if payload.text().trim().is_empty() {
        return Err(msg!("order-empty-result").bad_input());
    }
    let known = inbox_item.statuses.iter().map(String::as_str);
    let Some(chosen) = chosen else {
        if matches!(inbox_item.cause, Cause::MixedStatuses { .. }) {
            // Whichever answer comes first or last does not speak for the others.
            return Ok(payload);
        }
        let own = status::read(payload.text()).and_then(|given| status::resolve(&given, known));
        return Ok(match own {
            Some(status) => payload.with_status(status),
            None => payload,
        });
    };
    match status::resolve(&chosen, known) {
        Some(status) => Ok(payload.with_status(status)),
        None => Err(msg!("order-unknown-status", status = chosen, known = inbox_item.statuses.join(", ")).bad_input()),
    }
}
