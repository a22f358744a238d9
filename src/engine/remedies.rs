//! Carries out the user's decision on a need.

use super::Step;
use crate::model::background::Occasion;
use crate::model::desk::{Phase, Tries};
use crate::model::journal::{Event, Fate};
use crate::model::letter::{Parcel, Part, Purpose, Source};
use crate::model::need::{Cause, Need, Remedy};
use crate::model::workflow::{is_failure, same_status};
use crate::model::{Msg, status};
use crate::msg;

impl Step<'_> {
    pub(super) fn settle(&mut self, id: u64, remedy: Remedy) -> Result<(), Msg> {
        let place = self.desk.needs.iter().position(|need| need.id == id).ok_or_else(|| msg!("order-need-gone"))?;
        let need = self.desk.needs.remove(place);
        if !need.allows(&remedy) {
            return Err(msg!("order-wrong-remedy", reason = need.reason()));
        }
        if need.is_question() {
            return self.settle_question(need, remedy);
        }
        let run = self.desk.open_run().filter(|_| need.in_run).map(|run| run.id.clone());
        self.events.push((run, Event::Settled { need: id, remedy: remedy.clone() }));
        if need.holds_work() {
            let run = self.run();
            run.skipped |= remedy == Remedy::Skip;
            run.stop = run.stop.after(&remedy);
        }
        let handoff = self.find(|open| Some(&open.letter.id) == need.handoff.as_ref());
        match (remedy, handoff) {
            (Remedy::Skip, handoff) => handoff.into_iter().for_each(|place| self.close(place, Fate::Dropped)),
            (Remedy::Send { text, status }, _) => {
                let parcel = amended(&need, text, status)?;
                let is_routed = |status: &String| need.statuses.iter().any(|known| same_status(known, status));
                if !need.statuses.is_empty()
                    && !parcel.status.as_ref().is_some_and(is_routed)
                    && self.node_at(&need).is_some_and(|node| !self.graph().is_plain_from(node))
                {
                    return Err(msg!("order-needs-route", known = need.statuses.join(", ")));
                }
                self.pass_on(&need, handoff, parcel);
            }
            (Remedy::Answer(text), _) => self.reply(need, text, false),
            (Remedy::Reject(text), _) => self.reply(need, text, true),
            (Remedy::Fork, handoff) => handoff.into_iter().for_each(|place| {
                self.renew_tries(place);
                self.make_chat(place, true);
            }),
            (Remedy::Queue, Some(place)) if self.desk.handoffs[place].turn.is_some() => {
                return Err(msg!("order-cut-turn-not-queued", name = &need.name));
            }
            (Remedy::Queue, Some(place)) if self.may_queue(place) => {
                if need.in_run {
                    self.run().queued_agents.extend(need.agent);
                }
                self.desk.handoffs[place].via_queue = true;
                self.unpark(place);
            }
            (Remedy::Queue, _) => return Err(msg!("order-may-not-queue", name = &need.name)),
            (Remedy::Resume, handoff) => self.resume(need, handoff),
        }
        Ok(())
    }

    fn resume(&mut self, mut need: Need, handoff: Option<usize>) {
        let now = self.env.now;
        match (need.cause.clone(), handoff, need.parcel.take()) {
            (Cause::TurnBudget { .. } | Cause::TokenBudget { .. } | Cause::TimeBudget { .. }, ..) => {
                self.run().renewed = self.run().spent_at(now);
            }
            (Cause::ChatGone, Some(place), _) => {
                self.renew_tries(place);
                self.make_chat(place, false);
            }
            (Cause::CheckFailed { .. } | Cause::CheckBroken { .. }, _, Some(mut parcel)) => {
                if matches!(need.cause, Cause::CheckFailed { .. }) {
                    parcel.parts.pop();
                }
                self.node_at(&need).into_iter().for_each(|node| self.wait_at(node, parcel.clone()));
            }
            (Cause::NotForwarded, _, Some(parcel)) | (_, None, Some(parcel)) => self.pass_on(&need, handoff, parcel),
            (_, Some(place), _) => self.unpark(place),
            (_, None, None) => {}
        }
    }

    fn node_at(&mut self, need: &Need) -> Option<usize> {
        self.graph().place(need.node.as_ref()?)
    }

    fn renew_tries(&mut self, place: usize) {
        let handoff = &mut self.desk.handoffs[place];
        (handoff.tries, handoff.halt, handoff.left_over) = (Tries::default(), None, false);
        handoff.since = self.env.now;
    }

    fn unpark(&mut self, place: usize) {
        self.renew_tries(place);
        let handoff = &mut self.desk.handoffs[place];
        handoff.phase = match handoff.phase {
            Phase::Parked { doubt: true } => Phase::Doubt { look_at: 0 },
            _ => Phase::Queued { not_before: 0 },
        };
    }

    /// Sends a held result on from where it was held.
    fn pass_on(&mut self, need: &Need, handoff: Option<usize>, parcel: Parcel) {
        let Some(node) = self.node_at(need) else { return };
        match (handoff, &need.cause) {
            (Some(place), _) => {
                self.desk.errors.remove(&self.letter(place).agent);
                self.forward(place, node, parcel);
            }
            (None, Cause::Repeat) => self.deliver(node, Purpose::Handoff, parcel),
            (None, Cause::AfterStop { purpose, .. }) => self.deliver(node, *purpose, parcel),
            (None, Cause::JoinShort { .. }) => {
                if let Some(joined) = self.unless_mixed(node, parcel) {
                    self.leave(node, false, joined);
                }
            }
            (None, Cause::NoRoute { .. }) => self.leave(node, need.second_output, parcel),
            (None, _) => self.leave(node, false, parcel),
        }
    }

    fn reply(&mut self, mut need: Need, text: String, rejected: bool) {
        let (Some(node), Some(mut parcel), Cause::Ask { question }) =
            (self.node_at(&need), need.parcel.take(), need.cause)
        else {
            return;
        };
        let occasion = if rejected {
            Occasion::Rejection { question: question.clone() }
        } else {
            Occasion::Reply { question: question.clone() }
        };
        self.add_to_background(parcel.origin.clone(), occasion, &text);
        parcel.parts.push(Part { from: Source::Reply { question, rejected }, text });
        if rejected && !self.graph().has_output(node, true) {
            self.run().rejected = true;
        } else {
            self.leave(node, rejected, parcel);
        }
    }
}

/// The held result with the user's text and status.
fn amended(need: &Need, text: Option<String>, chosen: Option<String>) -> Result<Parcel, Msg> {
    let mut parcel = need.parcel.clone().unwrap_or_default();
    parcel.status.take_if(|status| is_failure(status) && matches!(need.cause, Cause::Failed { .. }));
    if text.is_some() && parcel.has_several_results() {
        // The user has edited all of them as one text.
        let from = Source::Agent { name: need.name.clone(), status: None, chat: None, turn: None };
        parcel.parts = vec![Part { from: if need.name.is_empty() { Source::User } else { from }, text: String::new() }];
    }
    if let (Some(text), Some(first)) = (text, parcel.parts.first_mut()) {
        first.text = text;
        if let Source::Failure { name, .. } = first.from.clone() {
            first.from = Source::Agent { name, status: None, chat: None, turn: None };
            parcel.parts.truncate(1);
        }
    }
    if parcel.text().trim().is_empty() {
        return Err(msg!("order-empty-result"));
    }
    let known = need.statuses.iter().map(String::as_str);
    let Some(chosen) = chosen else {
        if matches!(need.cause, Cause::MixedStatuses { .. }) {
            // Whichever answer comes first or last does not speak for the others.
            return Ok(parcel);
        }
        let own = status::read(parcel.text()).and_then(|given| status::resolve(&given, known));
        return Ok(own.into_iter().fold(parcel, Parcel::with_status));
    };
    match status::resolve(&chosen, known) {
        Some(status) => Ok(parcel.with_status(status)),
        None => Err(msg!("order-unknown-status", status = chosen, known = need.statuses.join(", "))),
    }
}
