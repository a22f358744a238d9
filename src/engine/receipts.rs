//! Learns what became of each message: from Codex's events, and after any doubt by reading the chat.

use super::outbox::{Delivery, SOON};
use super::{Effect, Engine, Reply};
use crate::base::{ChatId, TurnId};
use crate::engine::state::{Handoff, Phase};
use crate::journal::{Event, Fate};
use crate::model::chat::{Found, Outcome, Trouble, TurnReport};
use crate::model::handoff::{Purpose, handoff_of, message_id};
use crate::model::inbox::{Cause, InboxItem};
use crate::model::items::Allowance;
use crate::model::run::Interruption;
use crate::msg;

/// How often a look may come to nothing before the user is asked.
const MOST_LOOKS: u32 = 8;

impl Handoff {
    /// Whether its current message is, or may be, in a turn of this chat whose end has not been dealt with.
    fn is_out_in(&self, chat: &ChatId) -> bool {
        let is_out = matches!(
            self.phase,
            Phase::Sending { .. } | Phase::Confirmed | Phase::Unconfirmed { .. } | Phase::Looking { .. }
        );
        is_out && self.chat.as_ref() == Some(chat)
    }
}

impl Engine<'_> {
    pub(super) fn turn_started(&mut self, chat: &ChatId) {
        if self.find(|open| open.is_out_in(chat)).is_none() {
            self.foreign_turn(chat);
        }
    }

    pub(super) fn received(&mut self, chat: &ChatId, turn: TurnId, message: Option<&str>) {
        let sent =
            self.find(|open| open.is_out_in(chat) && message == Some(&message_id(&open.content.id, open.number)));
        let is_ours = message.is_some_and(|message| {
            let handoff = handoff_of(message).0;
            message.starts_with(&*self.env.project.id) || self.find(|open| open.content.id == handoff).is_some()
        });
        match (sent, self.in_turn(chat, &turn)) {
            (Some(index), _) => self.running(index, turn),
            _ if is_ours => self.steering_heard(chat, &turn, message.unwrap_or_default()),
            (_, Some(index)) => {
                self.state.handoffs[index].interruption.get_or_insert(Interruption::Foreign);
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
        let Some(run) = self.state.open_run() else { return };
        let agents = run.graph.node_indices().filter_map(|node| run.graph.agent_at(node));
        let Some(agent) = agents.into_iter().find(|agent| run.chat_of(agent).as_ref() == Some(chat)) else { return };
        let inbox_item = InboxItem {
            agent: Some(agent.id.clone()),
            name: agent.name.clone(),
            ..self.inbox_item(Cause::ForeignTurn)
        };
        self.raise_once(inbox_item);
    }

    /// Notes, once, that the message is in this turn.
    fn confirm(&mut self, index: usize, turn: &TurnId) {
        let content = self.content(index);
        let handoff = &mut self.state.handoffs[index];
        let is_news = handoff.turn.replace(turn.clone()).is_none();
        if is_news && let Some(chat) = handoff.chat.clone() {
            let number = handoff.number;
            let name = content.to.clone();
            let purpose = content.purpose;
            self.note_revocation(&chat, &content);
            let event =
                Event::Confirmed { handoff: content.id.clone(), name, purpose, chat, turn: turn.clone(), number };
            self.record_for(&content, event);
            self.state.diagnosis.pending &= purpose != Purpose::Report;
        }
    }

    fn running(&mut self, index: usize, turn: TurnId) {
        self.confirm(index, &turn);
        let handoff = &mut self.state.handoffs[index];
        handoff.phase = Phase::Confirmed;
        handoff.via_queue = false;
        if let Some(interruption) = handoff.interruption.filter(|interruption| *interruption != Interruption::Foreign) {
            self.interrupt(index, interruption);
        }
    }

    pub(super) fn turn_ended(&mut self, chat: &ChatId, report: TurnReport) {
        let is_unconfirmed = |open: &Handoff| open.is_out_in(chat) && open.turn.is_none();
        let compaction = self.find(|open| is_unconfirmed(open) && open.content.purpose == Purpose::Compact);
        if let Some(index) = self.in_turn(chat, &report.turn).or(compaction) {
            return self.ended(index, report);
        }
        // It may have been our turn, ended before its receipt. A look that is under way may be out of date.
        for open in self.state.handoffs.iter_mut().filter(|open| is_unconfirmed(open)) {
            open.phase = Phase::Unconfirmed { look_at: 0 };
        }
    }

    /// Codex has ended, so nothing that was under way in it can be trusted.
    pub(super) fn unconfirm_all(&mut self) {
        for handoff in &mut self.state.handoffs {
            if matches!(handoff.phase, Phase::Sending { .. } | Phase::Confirmed | Phase::Looking { .. }) {
                handoff.phase = Phase::Unconfirmed { look_at: 0 };
            }
        }
    }

    /// Takes over from a driver that ended in the middle of its work. The run pauses, and nothing is sent unasked.
    pub(super) fn recover(&mut self) {
        self.unconfirm_all();
        self.archive_again();
        self.forget_file_work();
        if let Some(allowance) = self.state.allowance() {
            // Its parent asks the user, and says when to go on.
            self.allow(Allowance { is_paused: true, ..allowance });
        } else if self.state.is_running() {
            self.raise(self.inbox_item(Cause::Restarted));
        }
        if let Some(run) = &mut self.state.run {
            run.counting_since = None;
            run.checks.iter_mut().for_each(|check| check.running = None);
        }
        for index in (0..self.state.handoffs.len()).rev() {
            let content = self.content(index);
            if self.outlives_run(&content) {
                // What its turn did to the files still belongs to the run's change.
                let cut = TurnReport::bare(TurnId::default(), Outcome::Interrupted);
                if !self.state.handoffs[index].files.has_left() || !self.record_files(index, &cut) {
                    self.close(index, Fate::Dropped);
                }
                continue;
            }
            let handoff = &mut self.state.handoffs[index];
            // The run's pause holds its messages back, all but a diagnosis.
            handoff.left_over = (content.run.is_none() && content.purpose != Purpose::Automatic)
                || content.purpose == Purpose::Diagnosis;
            handoff.retries.cuts = 0;
            handoff.retries.sends = 0;
            handoff.retries.looks = 0;
            // Nobody knows when the driver ended, and the time since then was no work.
            if handoff.is_under_way() {
                handoff.since = self.env.now;
            }
            match handoff.phase.clone() {
                Phase::Queued { not_before } => self.requeue(index, not_before),
                Phase::MakingChat { .. } if handoff.chat.is_some() => handoff.phase = Phase::Unconfirmed { look_at: 0 },
                Phase::MakingChat { .. } | Phase::Preparing => self.requeue(index, 0),
                Phase::Verifying { file, .. } => self.verify(index, file),
                _ => {}
            }
        }
    }

    pub(super) fn look_up_unconfirmed(&mut self) {
        for index in (0..self.state.handoffs.len()).rev() {
            let handoff = &self.state.handoffs[index];
            let (Phase::Unconfirmed { look_at } | Phase::Sending { look_at, .. }) = handoff.phase else { continue };
            if look_at > self.env.now {
                continue;
            }
            let Some(chat) = handoff.chat.clone() else { continue };
            if handoff.content.purpose == Purpose::Compact {
                self.close(index, Fate::Dropped);
                continue;
            }
            let message = message_id(&handoff.content.id, handoff.number);
            let ticket = self.serial();
            self.state.handoffs[index].phase = Phase::Looking { ticket };
            self.effects.push(Effect::Look { ticket, chat, message });
        }
    }

    pub(super) fn looked(&mut self, ticket: u64, reply: Reply<Found>) {
        let Some(index) = self.find(|open| open.phase == Phase::Looking { ticket }) else { return };
        let now = self.env.now;
        let outlives_run = self.outlives_run(&self.content(index));
        let longest = self.longest_turn();
        let handoff = &mut self.state.handoffs[index];
        match reply {
            Ok(Found::Running(turn)) => self.running(index, turn),
            Ok(Found::Ended(report)) => {
                self.confirm(index, &report.turn);
                self.ended(index, report);
            }
            Ok(Found::Cut { turn, answer }) => {
                self.confirm(index, &turn);
                self.cut(index, turn, answer);
            }
            Ok(Found::Absent) => {
                if let Some(ready) = &mut handoff.files.ready {
                    ready.has_left = ready.has_left_before;
                }
                handoff.turn = None;
                handoff.via_queue = false;
                handoff.interruption.take_if(|interruption| *interruption != Interruption::User);
                self.requeue(index, 0);
            }
            _ if outlives_run => self.close(index, Fate::Dropped),
            Ok(Found::NotYet) if handoff.interruption == Some(Interruption::User) => {
                self.leave_to_user(index, Cause::Interrupted, None, Delivery::Unconfirmed)
            }
            // A turn that began in our process cannot run on in another. It was cut, and the chat has been taken.
            Ok(Found::NotYet) if handoff.turn.is_some() && !handoff.via_queue => {
                handoff.retries.looks += 1;
                match handoff.retries.looks {
                    looks @ ..MOST_LOOKS => {
                        handoff.phase = Phase::Unconfirmed { look_at: now + SOON * i64::from(looks) }
                    }
                    _ => self.cannot_reach(index, Trouble::Held, msg!("codex-chat-held"), Delivery::Unconfirmed),
                }
            }
            Ok(Found::NotYet) if now - handoff.since < longest => {
                // The longer another client takes, the less often it is asked.
                handoff.phase =
                    Phase::Unconfirmed { look_at: now + ((now - handoff.since) / 20).clamp(SOON, 10 * SOON) };
            }
            Ok(Found::NotYet) => self.leave_to_user(
                index,
                Cause::Undelivered { why: msg!("need-never-ended") },
                None,
                Delivery::Unconfirmed,
            ),
            // A message that has just left Codex's queue is for a moment neither there nor in a turn.
            Err((trouble, _))
                if handoff.retries.looks < MOST_LOOKS
                    && (trouble == Trouble::Unknown || (trouble == Trouble::Held && handoff.via_queue)) =>
            {
                handoff.retries.looks += 1;
                handoff.phase = Phase::Unconfirmed { look_at: now + SOON * i64::from(handoff.retries.looks) / 2 };
            }
            Err((Trouble::Held, _)) if handoff.via_queue => {
                handoff.via_queue = false;
                self.leave_to_user(
                    index,
                    Cause::Undelivered { why: msg!("need-never-arrived") },
                    None,
                    Delivery::Unconfirmed,
                );
            }
            Err((Trouble::Held, why)) => self.cannot_reach(index, Trouble::Held, why, Delivery::Known),
            Err((trouble, why)) => self.cannot_reach(index, trouble, why, Delivery::Unconfirmed),
        }
    }
}
