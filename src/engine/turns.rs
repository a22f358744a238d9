//! What follows when a turn has ended: its answer is read, or it is tried again, or it has failed.

use super::Step;
use crate::model::chat::{ErrorKind, Outcome, Trouble, TurnError, TurnReport};
use crate::model::desk::{Halt, Tries};
use crate::model::journal::{Event, Fate};
use crate::model::letter::{Nudge, Part, Purpose, Source};
use crate::model::need::Cause;
use crate::model::text::excerpt;
use crate::model::workflow::FAILURE;
use crate::model::{Msg, Time, TurnId};
use crate::msg;

/// How often a turn is taken up again after Codex died under it.
const MOST_CUTS: u32 = 2;

/// How long passing errors are waited out, in all.
pub(super) const MOST_WAIT: i64 = 10 * 60_000;

fn backoff(first: i64, waits: u32, longest: i64) -> i64 {
    (first << waits.min(10)).min(longest)
}

/// Books the next wait for a passing error, and gives its length.
fn passing_wait(tries: &mut Tries) -> i64 {
    let wait = backoff(2000, tries.waits, 120_000).min(MOST_WAIT - tries.waited_millis);
    tries.waited_millis += wait;
    wait
}

fn quota_backoff(waits: u32) -> i64 {
    backoff(60_000, waits, 30 * 60_000)
}

impl Step<'_> {
    /// For a message that Codex did not take, because its servers are out of reach.
    pub(super) fn try_later(&mut self, place: usize, why: Msg) {
        let (name, tries) = (self.letter(place).to.clone(), &mut self.desk.handoffs[place].tries);
        if tries.waited_millis >= MOST_WAIT {
            return self.cannot_reach(place, Trouble::Passing, why, false);
        }
        let until = self.env.now + passing_wait(tries);
        tries.waits += 1;
        self.tell(Event::Waiting { name, until, quota: false });
        self.requeue(place, until);
    }

    /// The wait is only shortened, so that a model which still refuses is asked ever more rarely.
    pub(super) fn quota_is_back(&mut self) {
        let waits = self.desk.handoffs.iter().map(|handoff| handoff.tries.waits).max().unwrap_or(0);
        let until = self.env.now + quota_backoff(waits.saturating_sub(1));
        if self.desk.open_run().is_some_and(|run| run.quota_wait > Some(until)) {
            self.run().quota_wait = Some(until);
            self.tell(Event::Waiting { name: String::new(), until, quota: true });
        }
    }

    /// The turn's process was killed.
    pub(super) fn cut(&mut self, place: usize, turn: TurnId, answer: Option<String>) {
        let answer = answer.filter(|answer| self.is_whole(place, answer));
        self.ended(place, TurnReport::bare(turn, answer.map_or(Outcome::Interrupted, Outcome::Answer)));
    }

    pub(super) fn ended(&mut self, place: usize, report: TurnReport) {
        let (letter, handoff) = (self.letter(place), &self.desk.handoffs[place]);
        let (halt, millis, chat) =
            (handoff.halt, self.env.now - handoff.since, handoff.chat.clone().unwrap_or_default());
        self.book_tokens(place, report.tokens);
        if let Some(run) = self.desk.run.as_mut().filter(|run| letter.run.as_ref() == Some(&run.id)) {
            run.spent.cached += report.cached;
        }
        let (outcome, last_note) = (report.outcome.clone(), report.last_note.clone());
        let (handoff, name) = (letter.id.clone(), letter.to.clone());
        self.tell_of(&letter, Event::TurnEnded { handoff, name, chat, millis, report: Box::new(report) });
        let word = self.env.word;
        match (outcome, halt) {
            (Outcome::Answer(_), _) if self.is_orphan(&letter) => self.close(place, Fate::Answered),
            _ if self.is_orphan(&letter) => self.close(place, Fate::Dropped),
            (outcome, Some(Halt::Foreign)) if letter.purpose.is_routed() => {
                let answer =
                    if let Outcome::Answer(text) = outcome { Some(self.answer_parcel(place, text)) } else { None };
                self.turn_to(place, Nudge::Again, false);
                self.park(place, Cause::ForeignTurn, answer, false);
            }
            (Outcome::Answer(text), _) => self.answered(place, text),
            (_, Some(Halt::User)) => {
                self.turn_to(place, self.going_on(place), true);
                self.park(place, Cause::Interrupted, None, false);
            }
            // The nudge waits for the budget like any other message, which pauses the run.
            (_, Some(Halt::Budget)) if self.is_work(&self.desk.handoffs[place]) => {
                self.nudge(place, self.going_on(place), true, 0);
            }
            (_, Some(Halt::Budget)) => self.close(place, Fate::Failed),
            (_, Some(Halt::Stalled { seconds })) => {
                self.failed(place, word(&msg!("failure-stalled", seconds = seconds)), last_note);
            }
            (_, Some(Halt::TooLong { seconds })) => {
                self.failed(place, word(&msg!("failure-too-long", seconds = seconds)), last_note);
            }
            (_, Some(Halt::Offline)) => self.failed(place, word(&msg!("failure-offline")), last_note),
            (Outcome::Failed(error), _) => self.errored(place, error, last_note),
            (Outcome::Interrupted, _) => self.was_cut(place, last_note),
        }
    }

    /// The nudge after a turn that did not finish. The question for a status is simply put again.
    fn going_on(&self, place: usize) -> Nudge {
        let nudge = self.desk.handoffs[place].nudge.clone();
        nudge.filter(|nudge| matches!(nudge, Nudge::AskStatus { .. })).unwrap_or(Nudge::GoOn)
    }

    fn was_cut(&mut self, place: usize, last_note: String) {
        let letter = self.letter(place);
        self.fault(format!("{:?} for {}: Codex ended during the turn", letter.purpose, letter.to));
        let tries = &mut self.desk.handoffs[place].tries;
        tries.cuts += 1;
        let unasked =
            matches!(letter.purpose, Purpose::Monitor | Purpose::Report | Purpose::Diagnosis | Purpose::Compact);
        if tries.cuts > MOST_CUTS || unasked {
            self.failed(place, (self.env.word)(&msg!("failure-cut")), last_note);
        } else {
            self.nudge(place, self.going_on(place), true, 0);
        }
    }

    fn errored(&mut self, place: usize, error: TurnError, last_note: String) {
        let (letter, now, again) = (self.letter(place), self.env.now, self.going_on(place));
        self.fault(format!("{:?} for {}: the turn failed ({:?})", letter.purpose, letter.to, error.kind));
        if !letter.purpose.is_routed() {
            return self.failed(place, error.message, last_note);
        }
        let tries = &mut self.desk.handoffs[place].tries;
        let (until, quota): (Time, bool) = match error.kind {
            ErrorKind::UsageLimit => {
                let reset = self.env.quota.low_until(0, now).map(|reset| reset + 1000);
                (reset.unwrap_or(now + quota_backoff(tries.waits)), true)
            }
            ErrorKind::Passing if tries.waited_millis < MOST_WAIT => (now + passing_wait(tries), false),
            ErrorKind::Other if tries.others == 0 => {
                tries.others += 1;
                return self.nudge(place, again, true, 0);
            }
            ErrorKind::NoCredit => {
                self.turn_to(place, again, true);
                return self.park(place, Cause::NoCredit { error: excerpt(&error.message, 300) }, None, false);
            }
            ErrorKind::Login => {
                self.turn_to(place, again, true);
                return self.park(place, Cause::Login, None, false);
            }
            _ => return self.failed(place, error.message, last_note),
        };
        tries.waits += 1;
        self.tell(Event::Waiting { name: letter.to.clone(), until, quota });
        if quota {
            self.run().quota_wait = Some(until);
        }
        self.nudge(place, again, true, if quota { 0 } else { until });
    }

    /// Nothing more is tried: the failure takes the `Fehler` route, or pauses the run.
    pub(super) fn failed(&mut self, place: usize, error: String, last_work: String) {
        let letter = self.letter(place);
        let node = letter.node.as_ref().filter(|_| letter.purpose.is_routed());
        let Some((id, node)) = node.and_then(|id| Some((id.clone(), self.graph().place(id)?))) else {
            if letter.purpose == Purpose::Plan && letter.run.is_some() {
                self.turn_to(place, Nudge::GoOn, false);
                return self.park(place, Cause::Failed { error: excerpt(&error, 300) }, None, false);
            }
            return self.give_up(place, error);
        };
        self.desk.errors.insert(letter.agent.clone(), excerpt(&error, 300));
        let (graph, name) = (self.graph(), letter.to.clone());
        let record = self.run().records.entry(letter.agent.clone()).or_default();
        (record.failures_in_a_row, record.forwarded) = (record.failures_in_a_row + 1, false);
        let streak = record.failures_in_a_row;
        let last_work = if last_work.is_empty() { record.last.clone() } else { last_work };
        let failure = Part { from: Source::Failure { name: name.clone(), node: id, streak }, text: error.clone() };
        let mut parcel = letter.parcel.followed_by(vec![failure]);
        if streak > 1 && !last_work.is_empty() {
            parcel.parts.push(Part { from: Source::LastWork { name }, text: last_work });
        }
        parcel.status = Some(FAILURE.to_owned());
        let is_manager = graph.agent_at(node).is_some_and(|agent| agent.manager);
        if !is_manager && graph.leaving(node).iter().any(|&edge| graph.is_failure_route(edge)) {
            self.close(place, Fate::Failed);
            self.leave(node, false, parcel);
        } else {
            self.turn_to(place, self.going_on(place), false);
            self.park(place, Cause::Failed { error: excerpt(&error, 300) }, Some(parcel), false);
        }
    }

    /// Closes a failed handoff whose answer would not have been routed.
    pub(super) fn give_up(&mut self, place: usize, error: String) {
        let letter = self.letter(place);
        match letter.purpose {
            Purpose::Diagnosis => self.diagnosis_failed(error),
            _ if letter.agent.is_empty() => {}
            _ => drop(self.desk.errors.insert(letter.agent.clone(), excerpt(&error, 300))),
        }
        self.close(place, Fate::Failed);
    }
}
