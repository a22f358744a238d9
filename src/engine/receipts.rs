//! Learns what became of each message: from Codex's events, and after any doubt by reading the chat.

use super::outbox::SOON;
use super::{Effect, Reply, Step};
use crate::model::chat::{Found, Trouble, TurnReport};
use crate::model::desk::{Halt, Handoff, Phase};
use crate::model::journal::{Event, Fate};
use crate::model::letter::{Purpose, handoff_of, message_id};
use crate::model::need::{Cause, Need};
use crate::model::{ChatId, TurnId};
use crate::msg;

/// How often a look may come to nothing before the user is asked.
const MOST_LOOKS: u32 = 8;

impl Handoff {
    /// Whether its current message is, or may be, in a turn of this chat whose end has not been dealt with.
    fn is_out_in(&self, chat: &ChatId) -> bool {
        let is_out = matches!(
            self.phase,
            Phase::Sending { .. } | Phase::Confirmed | Phase::Doubt { .. } | Phase::Looking { .. }
        );
        is_out && self.chat.as_ref() == Some(chat)
    }
}

impl Step<'_> {
    pub(super) fn turn_started(&mut self, chat: &ChatId) {
        if self.find(|open| open.is_out_in(chat)).is_none() {
            self.foreign_turn(chat);
        }
    }

    pub(super) fn received(&mut self, chat: &ChatId, turn: TurnId, message: Option<&str>) {
        let sent = self.find(|open| open.is_out_in(chat) && message == Some(&message_id(&open.letter.id, open.number)));
        let is_ours = message.is_some_and(|message| {
            let handoff = handoff_of(message).0;
            message.starts_with(&*self.env.project.id) || self.find(|open| open.letter.id == handoff).is_some()
        });
        match (sent, self.in_turn(chat, &turn)) {
            (Some(place), _) => self.running(place, turn),
            _ if is_ours => self.steering_heard(chat, &turn, message.unwrap_or_default()),
            (_, Some(place)) => {
                self.desk.handoffs[place].halt.get_or_insert(Halt::Foreign);
            }
            _ => self.foreign_turn(chat),
        }
    }

    /// The handoff whose message is in this turn. Others may be out in the same chat, since one in doubt is looked
    /// into whatever else goes on there.
    pub(super) fn in_turn(&self, chat: &ChatId, turn: &TurnId) -> Option<usize> {
        self.find(|open| open.is_out_in(chat) && open.turn.as_ref() == Some(turn))
    }

    fn foreign_turn(&mut self, chat: &ChatId) {
        let Some(run) = self.desk.open_run() else { return };
        let agents = (0..run.graph.nodes.len()).filter_map(|node| run.graph.agent_at(node));
        let Some(agent) = agents.into_iter().find(|agent| run.chat_of(agent).as_ref() == Some(chat)) else { return };
        let need = Need { agent: Some(agent.id.clone()), name: agent.name.clone(), ..self.need(Cause::ForeignTurn) };
        if !self.desk.needs.iter().any(|raised| raised.cause == need.cause && raised.agent == need.agent) {
            self.raise(need);
        }
    }

    /// Notes, once, that the message is in this turn.
    fn confirm(&mut self, place: usize, turn: &TurnId) {
        let (letter, handoff) = (self.letter(place), &mut self.desk.handoffs[place]);
        if let (None, Some(chat)) = (handoff.turn.replace(turn.clone()), handoff.chat.clone()) {
            let (number, name, purpose) = (handoff.number, letter.to.clone(), letter.purpose);
            self.note_revocation(&chat, &letter);
            let event =
                Event::Confirmed { handoff: letter.id.clone(), name, purpose, chat, turn: turn.clone(), number };
            self.tell_of(&letter, event);
            self.desk.diagnosis.pending &= purpose != Purpose::Report;
        }
    }

    fn running(&mut self, place: usize, turn: TurnId) {
        self.confirm(place, &turn);
        let handoff = &mut self.desk.handoffs[place];
        (handoff.phase, handoff.via_queue) = (Phase::Confirmed, false);
        if let Some(halt) = handoff.halt.filter(|halt| *halt != Halt::Foreign) {
            self.halt(place, halt);
        }
    }

    pub(super) fn turn_ended(&mut self, chat: &ChatId, report: TurnReport) {
        let is_unconfirmed = |open: &Handoff| open.is_out_in(chat) && open.turn.is_none();
        let compaction = self.find(|open| is_unconfirmed(open) && open.letter.purpose == Purpose::Compact);
        if let Some(place) = self.in_turn(chat, &report.turn).or(compaction) {
            return self.ended(place, report);
        }
        // It may have been our turn, ended before its receipt. A look that is under way may be out of date.
        for open in self.desk.handoffs.iter_mut().filter(|open| is_unconfirmed(open)) {
            open.phase = Phase::Doubt { look_at: 0 };
        }
    }

    /// Codex has ended, so nothing that was under way in it can be trusted.
    pub(super) fn doubt_all(&mut self) {
        for handoff in &mut self.desk.handoffs {
            if matches!(handoff.phase, Phase::Sending { .. } | Phase::Confirmed | Phase::Looking { .. }) {
                handoff.phase = Phase::Doubt { look_at: 0 };
            }
        }
    }

    /// Takes over from a driver that ended in the middle of its work. The run pauses, and nothing is sent unasked.
    pub(super) fn recover(&mut self) {
        self.doubt_all();
        if self.desk.is_running() {
            self.raise(self.need(Cause::Restarted));
        }
        if let Some(run) = &mut self.desk.run {
            run.counting_since = None;
            run.checks.iter_mut().for_each(|check| check.running = None);
        }
        for place in (0..self.desk.handoffs.len()).rev() {
            let letter = self.letter(place);
            if self.is_orphan(&letter) {
                self.close(place, Fate::Dropped);
                continue;
            }
            let handoff = &mut self.desk.handoffs[place];
            // The run's pause holds its messages back, all but a diagnosis.
            handoff.left_over =
                (letter.run.is_none() && letter.purpose != Purpose::Ledger) || letter.purpose == Purpose::Diagnosis;
            (handoff.tries.cuts, handoff.tries.sends, handoff.tries.looks) = (0, 0, 0);
            // Nobody knows when the driver ended, and the time since then was no work.
            if handoff.is_under_way() {
                handoff.since = self.env.now;
            }
            match handoff.phase.clone() {
                Phase::Queued { not_before } => self.requeue(place, not_before),
                Phase::MakingChat { .. } if handoff.chat.is_some() => handoff.phase = Phase::Doubt { look_at: 0 },
                Phase::MakingChat { .. } => self.requeue(place, 0),
                Phase::Verifying { file, .. } => self.effects.push(Effect::Verify { handoff: letter.id.clone(), file }),
                _ => {}
            }
        }
    }

    pub(super) fn look_into_doubts(&mut self) {
        for place in (0..self.desk.handoffs.len()).rev() {
            let handoff = &self.desk.handoffs[place];
            let (Phase::Doubt { look_at } | Phase::Sending { look_at, .. }) = handoff.phase else { continue };
            let Some(chat) = handoff.chat.clone().filter(|_| look_at <= self.env.now) else { continue };
            if handoff.letter.purpose == Purpose::Compact {
                self.close(place, Fate::Dropped);
                continue;
            }
            let (message, ticket) = (message_id(&handoff.letter.id, handoff.number), self.serial());
            self.desk.handoffs[place].phase = Phase::Looking { ticket };
            self.effects.push(Effect::Look { ticket, chat, message });
        }
    }

    pub(super) fn looked(&mut self, ticket: u64, reply: Reply<Found>) {
        let Some(place) = self.find(|open| open.phase == Phase::Looking { ticket }) else { return };
        let (now, orphan) = (self.env.now, self.is_orphan(&self.letter(place)));
        let longest = self.longest_turn();
        let handoff = &mut self.desk.handoffs[place];
        match reply {
            Ok(Found::Running(turn)) => self.running(place, turn),
            Ok(Found::Ended(report)) => {
                self.confirm(place, &report.turn);
                self.ended(place, report);
            }
            Ok(Found::Cut { turn, answer }) => {
                self.confirm(place, &turn);
                self.cut(place, turn, answer);
            }
            Ok(Found::Absent) => {
                (handoff.turn, handoff.via_queue) = (None, false);
                handoff.halt.take_if(|halt| *halt != Halt::User);
                self.requeue(place, 0);
            }
            _ if orphan => self.close(place, Fate::Dropped),
            Ok(Found::NotYet) if handoff.halt == Some(Halt::User) => self.park(place, Cause::Interrupted, None, true),
            // A turn that began in our process cannot run on in another. It was cut, and the chat has been taken.
            Ok(Found::NotYet) if handoff.turn.is_some() && !handoff.via_queue => {
                handoff.tries.looks += 1;
                match handoff.tries.looks {
                    looks @ ..MOST_LOOKS => handoff.phase = Phase::Doubt { look_at: now + SOON * i64::from(looks) },
                    _ => self.cannot_reach(place, Trouble::Held, msg!("codex-chat-held"), true),
                }
            }
            Ok(Found::NotYet) if now - handoff.since < longest => {
                // The longer another client takes, the less often it is asked.
                handoff.phase = Phase::Doubt { look_at: now + ((now - handoff.since) / 20).clamp(SOON, 10 * SOON) };
            }
            Ok(Found::NotYet) => self.park(place, Cause::Undelivered { why: msg!("need-never-ended") }, None, true),
            // A message that has just left Codex's queue is for a moment neither there nor in a turn.
            Err((trouble, _))
                if handoff.tries.looks < MOST_LOOKS
                    && (trouble == Trouble::Unknown || (trouble == Trouble::Held && handoff.via_queue)) =>
            {
                handoff.tries.looks += 1;
                handoff.phase = Phase::Doubt { look_at: now + SOON * i64::from(handoff.tries.looks) / 2 };
            }
            Err((Trouble::Held, _)) if handoff.via_queue => {
                handoff.via_queue = false;
                self.park(place, Cause::Undelivered { why: msg!("need-never-arrived") }, None, true);
            }
            Err((trouble, why)) => self.cannot_reach(place, trouble, why, trouble != Trouble::Held),
        }
    }
}
