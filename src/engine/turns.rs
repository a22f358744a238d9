//! What follows when a turn has ended: its answer is read, or it is tried again, or it has failed.

use super::Engine;
use super::outbox::{Charge, Delivery};
use crate::base::text::excerpt;
use crate::base::{Msg, Time, TurnId};
use crate::engine::state::Retries;
use crate::journal::{Event, Fate};
use crate::model::chat::{ErrorKind, Outcome, Trouble, TurnError, TurnReport};
use crate::model::handoff::{FollowUp, Part, Purpose, Source};
use crate::model::inbox::Cause;
use crate::model::run::Interruption;
use crate::msg;
use crate::workflow::{FAILURE, OutputPort};

/// How often a turn is taken up again after Codex died under it.
const MOST_CUTS: u32 = 2;

/// How much of an error is shown for its agent and in the inbox.
const ERROR_CHARACTERS: usize = 300;
/// How long passing errors are waited out, in all.
pub(super) const MOST_WAIT: i64 = 10 * 60_000;

fn backoff(first: i64, waits: u32, longest: i64) -> i64 {
    (first << waits.min(10)).min(longest)
}

/// Books the next wait for a passing error, and gives its length.
fn passing_wait(retries: &mut Retries) -> i64 {
    let wait = backoff(2000, retries.waits, 120_000).min(MOST_WAIT - retries.waited_millis);
    retries.waited_millis += wait;
    wait
}

fn quota_backoff(waits: u32) -> i64 {
    backoff(60_000, waits, 30 * 60_000)
}

impl Engine<'_> {
    /// For a message that Codex did not take, because its servers are out of reach.
    pub(super) fn try_later(&mut self, index: usize, why: Msg) {
        let name = self.content(index).to.clone();
        let retries = &mut self.state.handoffs[index].retries;
        if retries.waited_millis >= MOST_WAIT {
            return self.cannot_reach(index, Trouble::Passing, why, Delivery::Known);
        }
        let until = self.env.now + passing_wait(retries);
        retries.waits += 1;
        self.record(Event::Waiting { name, until, quota: false });
        self.requeue(index, until);
    }

    /// The wait is only shortened, so that a model which still refuses is asked ever more rarely.
    pub(super) fn quota_is_back(&mut self) {
        let waits = self.state.handoffs.iter().map(|handoff| handoff.retries.waits).max().unwrap_or(0);
        let until = self.env.now + quota_backoff(waits.saturating_sub(1));
        if self.state.open_run().is_some_and(|run| run.quota_wait > Some(until)) {
            self.run().quota_wait = Some(until);
            self.record(Event::Waiting { name: String::new(), until, quota: true });
        }
    }

    /// The turn's process was killed.
    pub(super) fn cut(&mut self, index: usize, turn: TurnId, answer: Option<String>) {
        let answer = answer.filter(|answer| self.is_whole(index, answer));
        self.ended(index, TurnReport::bare(turn, answer.map_or(Outcome::Interrupted, Outcome::Answer)));
    }

    pub(super) fn ended(&mut self, index: usize, report: TurnReport) {
        let content = self.content(index);
        let handoff = &self.state.handoffs[index];
        let millis = self.env.now - handoff.since;
        let chat = handoff.chat.clone().unwrap_or_default();
        self.book_tokens(index, report.tokens);
        if let Some(run) = self.state.run.as_mut().filter(|run| content.run.as_ref() == Some(&run.id)) {
            run.spent.cached += report.cached;
        }
        let outcome = report.outcome.clone();
        let last_note = report.last_note.clone();
        let handoff = content.id.clone();
        let name = content.to.clone();
        self.record_for(&content, Event::TurnEnded { handoff, name, chat, millis, report: Box::new(report.clone()) });
        if !self.record_files(index, &report) {
            self.conclude_turn(index, outcome, last_note);
        }
    }

    /// Acts on how the turn ended, once its files are recorded.
    pub(super) fn conclude_turn(&mut self, index: usize, outcome: Outcome, last_note: String) {
        let content = self.content(index);
        let interruption = self.state.handoffs[index].interruption;
        let word = self.env.word;
        match (outcome, interruption) {
            (Outcome::Answer(_), _) if self.outlives_run(&content) => self.close(index, Fate::Answered),
            _ if self.outlives_run(&content) => self.close(index, Fate::Dropped),
            (outcome, Some(Interruption::Foreign)) if content.purpose.is_routed() => {
                let answer =
                    if let Outcome::Answer(text) = outcome { Some(self.answer_payload(index, text)) } else { None };
                self.set_follow_up(index, FollowUp::Again, Charge::Counted);
                self.leave_to_user(index, Cause::ForeignTurn, answer, Delivery::Known);
            }
            (Outcome::Answer(text), _) => self.answered(index, text),
            (_, Some(Interruption::User)) => {
                self.set_follow_up(index, self.going_on(index), Charge::Free);
                self.leave_to_user(index, Cause::Interrupted, None, Delivery::Known);
            }
            // The follow-up waits for the budget like any other message, which pauses the run.
            (_, Some(Interruption::Budget)) if self.is_work(&self.state.handoffs[index]) => {
                self.queue_follow_up(index, self.going_on(index), Charge::Free, 0);
            }
            (_, Some(Interruption::Budget)) => self.close(index, Fate::Failed),
            (_, Some(Interruption::Stalled { seconds })) => {
                self.failed(index, word(&msg!("failure-stalled", seconds = seconds)), last_note);
            }
            (_, Some(Interruption::TooLong { seconds })) => {
                self.failed(index, word(&msg!("failure-too-long", seconds = seconds)), last_note);
            }
            (_, Some(Interruption::Offline)) => self.failed(index, word(&msg!("failure-offline")), last_note),
            (Outcome::Failed(error), _) => self.errored(index, error, last_note),
            (Outcome::Interrupted, _) => self.was_cut(index, last_note),
        }
    }

    /// The follow-up after a turn that did not finish. The question for a status is simply put again.
    fn going_on(&self, index: usize) -> FollowUp {
        let follow_up = self.state.handoffs[index].follow_up.clone();
        follow_up.filter(|follow_up| matches!(follow_up, FollowUp::AskStatus { .. })).unwrap_or(FollowUp::GoOn)
    }

    fn was_cut(&mut self, index: usize, last_note: String) {
        let content = self.content(index);
        self.fault(format!("{:?} for {}: Codex ended during the turn", content.purpose, content.to));
        let retries = &mut self.state.handoffs[index].retries;
        retries.cuts += 1;
        let unasked =
            matches!(content.purpose, Purpose::Monitor | Purpose::Report | Purpose::Diagnosis | Purpose::Compact);
        if retries.cuts > MOST_CUTS || unasked {
            self.failed(index, (self.env.word)(&msg!("failure-cut")), last_note);
        } else {
            self.queue_follow_up(index, self.going_on(index), Charge::Free, 0);
        }
    }

    fn errored(&mut self, index: usize, error: TurnError, last_note: String) {
        let content = self.content(index);
        let now = self.env.now;
        let again = self.going_on(index);
        self.fault(format!("{:?} for {}: the turn failed ({:?})", content.purpose, content.to, error.kind));
        if !content.purpose.is_routed() {
            return self.failed(index, error.message, last_note);
        }
        let is_on_account = self.destination(&content).uses_quota();
        let retries = &mut self.state.handoffs[index].retries;
        let (until, quota): (Time, bool) = match error.kind {
            // Another provider's limit holds up this agent alone.
            ErrorKind::UsageLimit if !is_on_account => (now + quota_backoff(retries.waits), false),
            ErrorKind::UsageLimit => {
                let reset = self.env.quota.low_until(0, now).map(|reset| reset + 1000);
                (reset.unwrap_or(now + quota_backoff(retries.waits)), true)
            }
            ErrorKind::Passing if retries.waited_millis < MOST_WAIT => (now + passing_wait(retries), false),
            ErrorKind::Other if retries.others == 0 => {
                retries.others += 1;
                return self.queue_follow_up(index, again, Charge::Free, 0);
            }
            ErrorKind::NoCredit => {
                self.set_follow_up(index, again, Charge::Free);
                return self.leave_to_user(
                    index,
                    Cause::NoCredit { error: excerpt(&error.message, ERROR_CHARACTERS) },
                    None,
                    Delivery::Known,
                );
            }
            ErrorKind::Login => {
                self.set_follow_up(index, again, Charge::Free);
                // Signing in to Codex would not help with another provider's login.
                let cause = if is_on_account {
                    Cause::Login
                } else {
                    Cause::Failed { error: excerpt(&error.message, ERROR_CHARACTERS) }
                };
                return self.leave_to_user(index, cause, None, Delivery::Known);
            }
            _ => return self.failed(index, error.message, last_note),
        };
        retries.waits += 1;
        self.record(Event::Waiting { name: content.to.clone(), until, quota });
        if quota {
            self.run().quota_wait = Some(until);
        }
        self.queue_follow_up(index, again, Charge::Free, if quota { 0 } else { until });
    }

    /// Nothing more is tried: the failure takes the `Fehler` route, or pauses the run.
    pub(super) fn failed(&mut self, index: usize, error: String, last_work: String) {
        let content = self.content(index);
        let node = content.node.as_ref().filter(|_| content.purpose.is_routed());
        let Some((id, node)) = node.and_then(|id| Some((id.clone(), self.graph().index_of(id)?))) else {
            if content.purpose == Purpose::Plan && content.run.is_some() {
                self.set_follow_up(index, FollowUp::GoOn, Charge::Counted);
                return self.leave_to_user(
                    index,
                    Cause::Failed { error: excerpt(&error, ERROR_CHARACTERS) },
                    None,
                    Delivery::Known,
                );
            }
            return self.give_up(index, error);
        };
        self.state.errors.insert(content.agent.clone(), excerpt(&error, ERROR_CHARACTERS));
        let graph = self.graph();
        let name = content.to.clone();
        let record = self.run().records.entry(content.agent.clone()).or_default();
        record.failures_in_a_row += 1;
        record.forwarded = false;
        let streak = record.failures_in_a_row;
        let last_work = if last_work.is_empty() { record.last.clone() } else { last_work };
        let failure = Part { from: Source::Failure { name: name.clone(), node: id, streak }, text: error.clone() };
        let mut payload = content.payload.followed_by(vec![failure]);
        if streak > 1 && !last_work.is_empty() {
            payload.parts.push(Part { from: Source::LastWork { name }, text: last_work });
        }
        payload.status = Some(FAILURE.to_owned());
        payload.copy = self.state.handoffs[index].files.copy;
        let is_manager = graph.agent_at(node).is_some_and(|agent| agent.manager);
        if !is_manager
            && !self.is_for_pick(&content)
            && graph.leaving(node).iter().any(|&edge| graph.is_failure_route(edge))
        {
            self.close(index, Fate::Failed);
            self.leave(node, OutputPort::First, payload);
        } else {
            self.set_follow_up(index, self.going_on(index), Charge::Counted);
            self.leave_to_user(
                index,
                Cause::Failed { error: excerpt(&error, ERROR_CHARACTERS) },
                Some(payload),
                Delivery::Known,
            );
        }
    }

    /// Closes a failed handoff whose answer would not have been routed.
    pub(super) fn give_up(&mut self, index: usize, error: String) {
        let content = self.content(index);
        match content.purpose {
            Purpose::Diagnosis => self.diagnosis_failed(error),
            _ if content.agent.is_empty() => {}
            _ => {
                self.state.errors.insert(content.agent.clone(), excerpt(&error, ERROR_CHARACTERS));
            }
        }
        self.close(index, Fate::Failed);
    }
}
