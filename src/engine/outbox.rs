//! The queue of each chat, and the one function that sends.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Effect, Outgoing, Reply, Step};
use crate::model::chat::Trouble;
use crate::model::desk::{Halt, Handoff, Phase, Tries};
use crate::model::journal::{Digest, Event, Fate};
use crate::model::letter::{Letter, Nudge, Parcel, Purpose};
use crate::model::need::{Cause, Need, Remedy};
use crate::model::workflow::IfHeld;
use crate::model::{ChatId, Msg, Time};
use crate::msg;

/// How long a receipt, or the end of an interrupted turn, is waited for before the chat is read.
const PATIENCE: i64 = 20_000;

/// How long to wait before trying a busy chat or an unfinished look again.
pub(super) const SOON: i64 = 1000;

/// How often one message is sent, each time after a look has shown that it is not in the chat.
const MOST_SENDS: u32 = 4;

impl Handoff {
    fn shares_chat(&self, other: &Handoff) -> bool {
        self.chat == other.chat && self.letter.agent == other.letter.agent
    }
}

impl Step<'_> {
    pub(super) fn queue(&mut self, mut letter: Letter) {
        if letter.id.is_empty() {
            let serial = self.serial();
            letter.id = format!("{}-{serial}", self.env.project.id).into();
        }
        let letter = Arc::new(letter);
        self.tell_of(&letter, Event::Queued { letter: letter.clone() });
        self.desk.handoffs.push(Handoff {
            chat: letter.chat.clone(),
            letter,
            phase: Phase::Queued { not_before: 0 },
            number: 0,
            nudge: None,
            paid: false,
            via_queue: false,
            turn: None,
            since: self.env.now,
            booked_tokens: 0,
            halt: None,
            left_over: false,
            tries: Tries::default(),
        });
    }

    /// Sends the first waiting message of each idle chat. The user's messages may pass those of a run that has to wait.
    pub(super) fn dispatch(&mut self) {
        // After a fork, an agent's messages may be for two chats. They keep their order all the same.
        let lanes = |handoff: &Handoff| -> Vec<String> {
            let agent = Some(&handoff.letter.agent).filter(|agent| !agent.is_empty());
            handoff.chat.iter().map(|chat| chat.to_string()).chain(agent.map(|agent| format!("@{agent}"))).collect()
        };
        let mut busy: HashSet<String> =
            self.desk.handoffs.iter().filter(|open| open.is_under_way()).flat_map(lanes).collect();
        let mut waiting: HashSet<(String, bool)> = HashSet::new();
        let running = self.desk.handoffs.iter().filter(|open| open.is_under_way() && self.in_open_run(&open.letter));
        let at_once = self.desk.open_run().map_or(0, |run| run.graph.limits.at_once());
        let mut free_places = at_once.saturating_sub(running.count());
        for place in 0..self.desk.handoffs.len() {
            let handoff = &self.desk.handoffs[place];
            let Phase::Queued { not_before } = handoff.phase else { continue };
            let lanes = lanes(handoff);
            let in_run = handoff.letter.run.is_some();
            let mut is_next = true;
            for lane in &lanes {
                is_next &= waiting.insert((lane.clone(), in_run)) && !busy.contains(lane);
            }
            if !is_next || not_before > self.env.now || !self.desk.moves(handoff) {
                continue;
            }
            if in_run {
                if free_places == 0 || !self.may_spend(handoff.paid) {
                    continue;
                }
                free_places -= 1;
            }
            busy.extend(lanes);
            match self.desk.handoffs[place].chat.clone() {
                Some(chat) => self.send(place, chat),
                None => self.make_chat(place, false),
            }
        }
    }

    fn send(&mut self, place: usize, chat: ChatId) {
        let ticket = self.serial();
        let letter = self.letter(place);
        let now = self.env.now;
        self.note_briefing(&letter, &chat);
        let outgoing = self.compose(&self.desk.handoffs[place], ticket, chat);
        let handoff = &mut self.desk.handoffs[place];
        handoff.phase = Phase::Sending { ticket, look_at: now + PATIENCE };
        handoff.since = now;
        handoff.booked_tokens = 0;
        handoff.tries.sends += 1;
        if !std::mem::replace(&mut handoff.paid, true) && letter.run.is_some() {
            self.run().spent.turns += 1;
        }
        self.desk.errors.remove(&letter.agent);
        self.tell_attempt(place, &outgoing);
        self.effects.push(Effect::Send(Box::new(outgoing)));
    }

    pub(super) fn tell_attempt(&mut self, place: usize, outgoing: &Outgoing) {
        let letter = self.letter(place);
        let attempt = Event::Attempt {
            handoff: letter.id.clone(),
            name: letter.to.clone(),
            chat: outgoing.chat.clone(),
            number: self.desk.handoffs[place].number,
            content: Digest::of(letter.parcel.text()),
            sent: Digest::of(&outgoing.text),
        };
        self.tell_of(&letter, attempt);
    }

    pub(super) fn sent(&mut self, ticket: u64, reply: Reply<()>) {
        let is_ours = |open: &Handoff| match open.phase {
            Phase::Sending { ticket: own, .. } | Phase::Steering { ticket: own, .. } => own == ticket,
            _ => false,
        };
        let Some(place) = self.find(is_ours) else { return };
        if matches!(self.desk.handoffs[place].phase, Phase::Steering { .. }) {
            // After a reply that was lost, the message may still show up in its turn.
            if reply.is_err_and(|(trouble, _)| trouble != Trouble::Unknown) {
                self.return_steering(place);
            }
            return;
        }
        let (now, handoff) = (self.env.now, &mut self.desk.handoffs[place]);
        match reply {
            Ok(()) if handoff.via_queue => handoff.phase = Phase::Doubt { look_at: now + SOON },
            Ok(()) if handoff.letter.purpose == Purpose::Compact => handoff.phase = Phase::Confirmed,
            Ok(()) => {}
            Err((Trouble::Unknown, _)) => handoff.phase = Phase::Doubt { look_at: now },
            Err((Trouble::Busy, why)) => {
                handoff.tries.sends -= 1;
                handoff.tries.busy += 1;
                let (tries, wait) = (i64::from(handoff.tries.busy), SOON << handoff.tries.busy.min(6) >> 1);
                match tries * wait < self.longest_turn() {
                    true => self.requeue(place, now + wait),
                    false => self.cannot_reach(place, Trouble::Busy, why, false),
                }
            }
            Err((Trouble::Passing, why)) => {
                handoff.tries.sends -= 1;
                self.try_later(place, why);
            }
            Err((trouble, why)) => self.cannot_reach(place, trouble, why, false),
        }
    }

    /// How long a turn is waited for that the watchdog cannot interrupt.
    pub(super) fn longest_turn(&self) -> i64 {
        i64::from(super::watchdog::limits(&self.desk, self.env.settings).1) * 1000
    }

    /// Deals with a chat that cannot be written to or read. `doubt` says that the message may be in it.
    pub(super) fn cannot_reach(&mut self, place: usize, trouble: Trouble, why: Msg, doubt: bool) {
        let letter = self.letter(place);
        self.fault(format!("{:?} for {}: the chat cannot be reached ({trouble:?})", letter.purpose, letter.to));
        let chosen = self.desk.open_run().is_some_and(|run| run.queued_agents.contains(&letter.agent));
        let if_held = if chosen { IfHeld::Queue } else { self.receiver(&letter).map_or(IfHeld::Ask, |to| to.if_held) };
        match (trouble, if_held) {
            (Trouble::Held, IfHeld::Fork) if !self.is_orphan(&letter) => self.make_chat(place, true),
            (Trouble::Held, IfHeld::Queue) if !doubt && self.may_queue(place) => {
                self.desk.handoffs[place].via_queue = true;
                self.requeue(place, 0);
            }
            (Trouble::Held, _) => self.park(place, Cause::ChatHeld, None, doubt),
            (Trouble::Gone, _) => self.park(place, Cause::ChatGone, None, doubt),
            _ => self.park(place, Cause::Undelivered { why }, None, doubt),
        }
    }

    /// The other client runs a queued turn in its own sandbox, which would let a manager write.
    pub(super) fn may_queue(&self, place: usize) -> bool {
        let handoff = &self.desk.handoffs[place];
        let is_manager = self.receiver(&handoff.letter).is_some_and(|agent| agent.manager);
        !is_manager && !handoff.via_queue && handoff.letter.purpose != Purpose::Compact
    }

    /// Asks for a new chat, or a copy, unless one is already being made to take the same chat's place.
    pub(super) fn make_chat(&mut self, place: usize, fork: bool) {
        let handoff = &self.desk.handoffs[place];
        let is_making = |open: &Handoff| matches!(open.phase, Phase::MakingChat { .. }) && open.shares_chat(handoff);
        if let Some(other) = self.find(is_making) {
            return self.desk.handoffs[place].phase = self.desk.handoffs[other].phase.clone();
        }
        let ticket = self.serial();
        let handoff = &mut self.desk.handoffs[place];
        handoff.phase = Phase::MakingChat { ticket, fork };
        let (name, internal) = (handoff.letter.to.clone(), handoff.letter.purpose == Purpose::Diagnosis);
        self.effects.push(Effect::MakeChat { ticket, name, fork: handoff.chat.clone().filter(|_| fork), internal });
    }

    pub(super) fn chat_made(&mut self, ticket: u64, reply: Reply<ChatId>) {
        let waits = |open: &Handoff| matches!(open.phase, Phase::MakingChat { ticket: own, .. } if own == ticket);
        while let Some(place) = self.find(waits) {
            let handoff = &mut self.desk.handoffs[place];
            let replaces = handoff.chat.is_some();
            match reply.clone() {
                Ok(chat) => self.move_to(place, chat),
                Err((Trouble::Unknown, _)) if !replaces && handoff.tries.looks < MOST_SENDS => {
                    handoff.tries.looks += 1;
                    self.requeue(place, self.env.now + SOON);
                }
                Err((Trouble::Passing, why)) if !replaces => self.try_later(place, why),
                Err((_, why)) => self.park(place, Cause::Undelivered { why }, None, replaces),
            }
        }
    }

    /// Gives the chat that was made for this handoff to its agent, and to all that waits for the one before.
    fn move_to(&mut self, place: usize, chat: ChatId) {
        let asker = self.desk.handoffs[place].clone();
        let (letter, replaces) = (&asker.letter, asker.chat.clone());
        let fork = matches!(asker.phase, Phase::MakingChat { fork: true, .. });
        if let Some(run) = self.desk.run.as_mut().filter(|run| run.end.is_none())
            && run.graph.agent(&letter.agent).is_some_and(|agent| run.chat_of(agent) == replaces)
        {
            run.chats.insert(letter.agent.clone(), chat.clone());
        }
        if letter.purpose != Purpose::Diagnosis {
            let (agent, name, chat) = (letter.agent.clone(), letter.to.clone(), chat.clone());
            self.tell_of(letter, Event::ChatMade { agent, name, chat, replaces });
        }
        for place in (0..self.desk.handoffs.len()).rev() {
            let open = &self.desk.handoffs[place];
            let is_making = open.phase == asker.phase;
            // What may be running or queued in the old chat is seen to its end there.
            let is_out = open.is_under_way() || (open.via_queue && open.phase == Phase::Parked { doubt: true });
            if !open.shares_chat(&asker) || (is_out && !is_making) {
                continue;
            }
            let (id, remedy) = (open.letter.id.clone(), if fork { Remedy::Fork } else { Remedy::Resume });
            let is_moot = |need: &mut Need| {
                need.handoff.as_ref() == Some(&id) && matches!(need.cause, Cause::ChatHeld | Cause::ChatGone)
            };
            let moot = self.desk.needs.extract_if(.., is_moot).next();
            if let Some(need) = &moot {
                self.tell_of(&self.letter(place), Event::Settled { need: need.id, remedy });
            }
            let open = &mut self.desk.handoffs[place];
            (open.chat, open.via_queue) = (Some(chat.clone()), false);
            if !fork {
                (open.number, open.nudge, open.turn) = (0, None, None);
            }
            match (is_making || moot.is_some(), fork) {
                // A copy may already hold the message.
                (true, true) => open.phase = Phase::Doubt { look_at: 0 },
                (true, false) => self.requeue(place, 0),
                (false, _) => {}
            }
        }
    }

    /// Puts back a message that is known not to be in the chat.
    pub(super) fn requeue(&mut self, place: usize, not_before: Time) {
        let handoff = &self.desk.handoffs[place];
        if self.is_orphan(&handoff.letter) {
            self.close(place, Fate::Dropped);
        } else if handoff.halt == Some(Halt::User) {
            self.park(place, Cause::Interrupted, None, false);
        } else if handoff.left_over && handoff.number == 0 {
            self.park(place, Cause::Unsent, None, false);
        } else if handoff.left_over {
            self.close(place, Fate::Dropped);
        } else if handoff.tries.sends >= MOST_SENDS {
            self.park(place, Cause::Undelivered { why: msg!("need-never-arrived") }, None, false);
        } else {
            self.desk.handoffs[place].phase = Phase::Queued { not_before };
        }
    }

    /// Makes a nudge the handoff's next message. Unless it is `free`, it counts against the budget.
    pub(super) fn turn_to(&mut self, place: usize, nudge: Nudge, free: bool) {
        let handoff = &mut self.desk.handoffs[place];
        (handoff.number, handoff.nudge, handoff.paid) = (handoff.number + 1, Some(nudge), free);
        (handoff.turn, handoff.halt, handoff.via_queue) = (None, None, false);
        (handoff.tries.sends, handoff.tries.looks, handoff.tries.busy) = (0, 0, 0);
    }

    pub(super) fn nudge(&mut self, place: usize, nudge: Nudge, free: bool, not_before: Time) {
        self.turn_to(place, nudge, free);
        self.requeue(place, not_before);
    }

    /// Leaves the handoff to the user. One that nobody would want to be asked about is closed.
    pub(super) fn park(&mut self, place: usize, cause: Cause, parcel: Option<Parcel>, doubt: bool) {
        let letter = self.letter(place);
        let wanted = match letter.purpose {
            Purpose::Monitor | Purpose::Diagnosis | Purpose::Report | Purpose::Ledger | Purpose::Compact => false,
            _ => letter.run.is_some() || cause != Cause::Interrupted,
        };
        let statuses = if parcel.is_some() { self.route_choices(&letter) } else { Vec::new() };
        let need = Need {
            in_run: letter.run.is_some(),
            agent: Some(letter.agent.clone()).filter(|agent| !agent.is_empty()),
            name: letter.to.clone(),
            node: letter.node.clone(),
            handoff: Some(letter.id.clone()),
            parcel,
            statuses,
            ..self.need(cause)
        };
        if self.is_orphan(&letter) {
            self.close(place, Fate::Dropped);
        } else if !wanted && need.cause == Cause::Interrupted {
            // A message that is in the chat, or in another client's queue, has not been dropped.
            let handoff = &self.desk.handoffs[place];
            self.close(place, if handoff.number > 0 || handoff.via_queue { Fate::Failed } else { Fate::Dropped });
        } else if wanted {
            self.desk.handoffs[place].phase = Phase::Parked { doubt };
            self.raise(need);
        } else {
            self.tell_of(&letter, Event::Note { msg: need.reason(), problem: true });
            self.give_up(place, (self.env.word)(&need.reason()));
        }
    }

    pub(super) fn close(&mut self, place: usize, fate: Fate) {
        let Handoff { letter, chat, .. } = self.desk.handoffs.remove(place);
        self.desk.needs.retain(|need| need.handoff.as_ref() != Some(&letter.id));
        self.tell_of(&letter, Event::Closed { handoff: letter.id.clone(), name: letter.to.clone(), fate });
        self.oversight_closed(&letter, chat);
    }

    /// Interrupts the handoff's turn. If its end is not reported, the chat is read.
    pub(super) fn halt(&mut self, place: usize, halt: Halt) {
        let handoff = &mut self.desk.handoffs[place];
        handoff.halt = Some(halt);
        if handoff.phase == Phase::Confirmed {
            handoff.phase = Phase::Doubt { look_at: self.env.now + PATIENCE };
        }
        let ours = !handoff.via_queue && !matches!(handoff.phase, Phase::MakingChat { .. } | Phase::Verifying { .. });
        self.effects.extend(handoff.chat.clone().filter(|_| ours).map(|chat| Effect::Interrupt { chat }));
    }
}
