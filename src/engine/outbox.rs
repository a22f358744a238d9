//! The queue of each chat, and the one function that sends.

use std::collections::HashSet;
use std::sync::Arc;

use super::checkpoints::FileUser;
use super::{Effect, Engine, Outgoing, Reply};
use crate::base::{AgentId, ChatId, Msg, Time};
use crate::engine::state::{Handoff, Phase, Retries};
use crate::journal::{Digest, Event, Fate};
use crate::model::chat::{Mode, Trouble};
use crate::model::handoff::{FollowUp, HandoffContent, Payload, Purpose};
use crate::model::inbox::{Cause, Decision, InboxItem};
use crate::model::run::Interruption;
use crate::msg;
use crate::workflow::IfHeld;

/// How long a receipt, or the end of an interrupted turn, is waited for before the chat is read.
const PATIENCE: i64 = 20_000;

/// How long to wait before trying a busy chat or an unfinished look again.
pub(super) const SOON: i64 = 1000;

/// How often one message is sent, each time after a look has shown that it is not in the chat.
const MOST_SENDS: u32 = 4;

/// Whether a follow-up takes a turn of the budget.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Charge {
    Counted,
    Free,
}

/// What is known of a handoff's message when the handoff stops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Delivery {
    /// The message has not left, or its turn has ended.
    Known,
    /// The message may be in the chat, which has to be read before anything is sent again.
    Unconfirmed,
}

/// The chat that is made for a handoff.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ChatKind {
    /// An empty one, or the copy that the run has planned.
    New,
    /// A copy of the handoff's present chat.
    Fork,
}

/// Where messages keep their order. Each chat is a lane. So is each agent, since after a fork its messages
/// may be for two chats.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Lane {
    Chat(ChatId),
    Agent(AgentId),
}

impl Handoff {
    fn lanes(&self) -> Vec<Lane> {
        let agent = Some(self.content.agent.clone()).filter(|agent| !agent.is_empty());
        self.chat.clone().map(Lane::Chat).into_iter().chain(agent.map(Lane::Agent)).collect()
    }

    fn shares_chat(&self, other: &Handoff) -> bool {
        self.chat == other.chat
            && self.content.agent == other.content.agent
            && self.content.run_chat == other.content.run_chat
    }
}

impl Engine<'_> {
    pub(super) fn queue(&mut self, mut content: HandoffContent) {
        let position = self.serial();
        if content.id.is_empty() {
            content.id = format!("{}-{position}", self.env.project.id).into();
        }
        let content = Arc::new(content);
        self.record_for(&content, Event::Queued { content: content.clone() });
        self.state.handoffs.push(Handoff {
            chat: content.chat.clone(),
            content,
            position,
            phase: Phase::Queued { not_before: 0 },
            number: 0,
            follow_up: None,
            paid: false,
            via_queue: false,
            turn: None,
            since: self.env.now,
            booked_tokens: 0,
            files: Default::default(),
            interruption: None,
            left_over: false,
            retries: Retries::default(),
        });
    }

    /// Sends the first waiting message of each idle chat. The user's messages may pass those of a run that has to wait.
    pub(super) fn dispatch(&mut self) {
        if !self.state.handoffs.iter().any(|handoff| matches!(handoff.phase, Phase::Queued { .. })) {
            return;
        }
        let mut busy: HashSet<Lane> =
            self.state.handoffs.iter().filter(|open| open.is_under_way()).flat_map(Handoff::lanes).collect();
        let mut waiting: HashSet<(Lane, bool)> = HashSet::new();
        let running = self.state.handoffs.iter().filter(|open| open.is_under_way() && self.in_open_run(&open.content));
        let at_once = self.state.open_run().map_or(0, |run| run.graph.limits.at_once());
        let at_once = at_once.saturating_sub(self.turns_of_items());
        let mut free_slots = at_once.min(self.env.most_turns).saturating_sub(running.count());
        for index in 0..self.state.handoffs.len() {
            let handoff = &self.state.handoffs[index];
            let Phase::Queued { not_before } = handoff.phase else { continue };
            let lanes = handoff.lanes();
            let in_run = handoff.content.run.is_some();
            let mut is_next = true;
            for lane in &lanes {
                is_next &= waiting.insert((lane.clone(), in_run)) && !busy.contains(lane);
            }
            if !is_next || not_before > self.env.now || !self.state.moves(handoff) {
                continue;
            }
            if in_run {
                if free_slots == 0 || !self.may_spend(index) {
                    continue;
                }
                free_slots -= 1;
            }
            busy.extend(lanes);
            if self.needs_preparing(index) {
                self.state.handoffs[index].files.ready = None;
                if !self.prepare(FileUser::Handoff(index)) {
                    self.state.handoffs[index].phase = Phase::Preparing;
                    continue;
                }
            }
            match self.state.handoffs[index].chat.clone() {
                Some(chat) => self.send(index, chat),
                None => self.make_chat(index, ChatKind::New),
            }
        }
    }

    fn send(&mut self, index: usize, chat: ChatId) {
        let ticket = self.serial();
        let content = self.content(index);
        let now = self.env.now;
        self.note_briefing(&content, &chat);
        let outgoing = self.compose(&self.state.handoffs[index], ticket, chat);
        let handoff = &mut self.state.handoffs[index];
        handoff.phase = Phase::Sending { ticket, look_at: now + PATIENCE };
        handoff.since = now;
        handoff.booked_tokens = 0;
        handoff.retries.sends += 1;
        let was_paid = std::mem::replace(&mut handoff.paid, true);
        if !was_paid && content.run.is_some() {
            self.run().spent.turns += 1;
        }
        self.state.errors.remove(&content.agent);
        self.record_attempt(index, &outgoing);
        self.note_sending(index);
        self.effects.push(Effect::Send(Box::new(outgoing)));
    }

    pub(super) fn record_attempt(&mut self, index: usize, outgoing: &Outgoing) {
        let content = self.content(index);
        let attempt = Event::Attempt {
            handoff: content.id.clone(),
            name: content.to.clone(),
            chat: outgoing.chat.clone(),
            number: self.state.handoffs[index].number,
            content: Digest::of(content.payload.text()),
            sent: Digest::of(&outgoing.text),
        };
        self.record_for(&content, attempt);
    }

    pub(super) fn sent(&mut self, ticket: u64, reply: Reply<()>) {
        let is_ours = |open: &Handoff| match open.phase {
            Phase::Sending { ticket: own, .. } | Phase::Steering { ticket: own, .. } => own == ticket,
            _ => false,
        };
        let Some(index) = self.find(is_ours) else { return };
        if matches!(self.state.handoffs[index].phase, Phase::Steering { .. }) {
            // After a reply that was lost, the message may still show up in its turn.
            if reply.is_err_and(|(trouble, _)| trouble != Trouble::Unknown) {
                self.return_steering(index);
            }
            return;
        }
        let now = self.env.now;
        let handoff = &mut self.state.handoffs[index];
        match reply {
            Ok(()) if handoff.via_queue => handoff.phase = Phase::Unconfirmed { look_at: now + SOON },
            Ok(()) if handoff.content.purpose == Purpose::Compact => handoff.phase = Phase::Confirmed,
            Ok(()) => {}
            Err((Trouble::Unknown, _)) => handoff.phase = Phase::Unconfirmed { look_at: now },
            Err((Trouble::Busy, why)) => {
                handoff.retries.sends -= 1;
                handoff.retries.busy += 1;
                let retries = i64::from(handoff.retries.busy);
                let wait = SOON << handoff.retries.busy.min(6) >> 1;
                if retries * wait < self.longest_turn() {
                    self.requeue(index, now + wait);
                } else {
                    self.cannot_reach(index, Trouble::Busy, why, Delivery::Known);
                }
            }
            Err((Trouble::Passing, why)) => {
                handoff.retries.sends -= 1;
                self.try_later(index, why);
            }
            Err((trouble, why)) => self.cannot_reach(index, trouble, why, Delivery::Known),
        }
    }

    /// How long a turn is waited for that the watchdog cannot interrupt.
    pub(super) fn longest_turn(&self) -> i64 {
        i64::from(super::watchdog::limits(&self.state, self.env.settings).1) * 1000
    }

    /// Deals with a chat that cannot be written to or read.
    pub(super) fn cannot_reach(&mut self, index: usize, trouble: Trouble, why: Msg, delivery: Delivery) {
        let content = self.content(index);
        self.fault(format!("{:?} for {}: the chat cannot be reached ({trouble:?})", content.purpose, content.to));
        let chosen = self.state.open_run().is_some_and(|run| run.queued_agents.contains(&content.agent));
        let if_held = if chosen { IfHeld::Queue } else { self.receiver(&content).map_or(IfHeld::Ask, |to| to.if_held) };
        match (trouble, if_held) {
            (Trouble::Held, IfHeld::Fork) if !self.outlives_run(&content) => self.make_chat(index, ChatKind::Fork),
            (Trouble::Held, IfHeld::Queue) if delivery == Delivery::Known && self.may_queue(index) => {
                self.state.handoffs[index].via_queue = true;
                self.requeue(index, 0);
            }
            (Trouble::Held, _) => self.leave_to_user(index, Cause::ChatHeld, None, delivery),
            (Trouble::Gone, _) => self.leave_to_user(index, Cause::ChatGone, None, delivery),
            _ => self.leave_to_user(index, Cause::Undelivered { why }, None, delivery),
        }
    }

    /// The other client runs a queued turn in its own sandbox, which would let a read-only agent write.
    pub(super) fn may_queue(&self, index: usize) -> bool {
        let handoff = &self.state.handoffs[index];
        // While a run is open, its copy of the agent holds for the user's messages too.
        let in_run = self.state.open_run().and_then(|run| run.graph.agent(&handoff.content.agent));
        let only_reads = self.receiver(&handoff.content).into_iter().chain(in_run).any(|agent| agent.only_reads());
        let only_reads = only_reads || handoff.content.mode != Mode::Work;
        !only_reads && !self.is_isolated() && !handoff.via_queue && handoff.content.purpose != Purpose::Compact
    }

    /// Asks for a new chat, or a copy, unless one is already being made to take the same chat's place.
    pub(super) fn make_chat(&mut self, index: usize, kind: ChatKind) {
        let handoff = &self.state.handoffs[index];
        let is_making = |open: &Handoff| matches!(open.phase, Phase::MakingChat { .. }) && open.shares_chat(handoff);
        if let Some(other) = self.find(is_making) {
            self.state.handoffs[index].phase = self.state.handoffs[other].phase.clone();
            return;
        }
        let fork = kind == ChatKind::Fork;
        let ticket = self.serial();
        let copy = self.ask_for_copy(&self.content(index));
        let handoff = &mut self.state.handoffs[index];
        handoff.phase = Phase::MakingChat { ticket, fork };
        let name = handoff.content.to.clone();
        if let Some(copy) = copy {
            return self.effects.push(Effect::CopyChat { ticket, name, copy });
        }
        let internal = handoff.content.purpose == Purpose::Diagnosis;
        let fork = if fork { handoff.chat.clone() } else { None };
        let copy = self.copy_of(&self.state.handoffs[index].files);
        let content = self.content(index);
        let destination = self.destination(&content);
        // A chat on the default provider begins with the default model, to which its agent can then return.
        let model = destination.provider.as_ref().and_then(|_| self.receiver(&content)?.model.clone());
        self.effects.push(Effect::MakeChat { ticket, name, fork, internal, copy, destination, model });
    }

    pub(super) fn chat_made(&mut self, ticket: u64, reply: Reply<ChatId>) {
        let waits = |open: &Handoff| matches!(open.phase, Phase::MakingChat { ticket: own, .. } if own == ticket);
        while let Some(index) = self.find(waits) {
            let handoff = &mut self.state.handoffs[index];
            let replaces = handoff.chat.is_some();
            match reply.clone() {
                Ok(chat) => self.move_to(index, chat),
                Err((Trouble::Unknown, _)) if !replaces && handoff.retries.looks < MOST_SENDS => {
                    handoff.retries.looks += 1;
                    self.requeue(index, self.env.now + SOON);
                }
                Err((Trouble::Passing, why)) if !replaces => self.try_later(index, why),
                Err((_, why)) => {
                    let delivery = if replaces { Delivery::Unconfirmed } else { Delivery::Known };
                    self.leave_to_user(index, Cause::Undelivered { why }, None, delivery);
                }
            }
        }
    }

    /// Gives the chat that was made for this handoff to its agent, and to all that waits for the one before.
    fn move_to(&mut self, index: usize, chat: ChatId) {
        let asker = self.state.handoffs[index].clone();
        let content = &asker.content;
        let replaces = asker.chat.clone();
        let fork = matches!(asker.phase, Phase::MakingChat { fork: true, .. });
        let owner = self.give_chat(content, &chat, replaces.as_ref());
        if content.purpose != Purpose::Diagnosis {
            let agent = content.agent.clone();
            let name = content.to.clone();
            let chat = chat.clone();
            self.record_for(content, Event::ChatMade { agent, name, chat, replaces, owner });
        }
        for index in (0..self.state.handoffs.len()).rev() {
            let open = &self.state.handoffs[index];
            let is_making = open.phase == asker.phase;
            // What may be running or queued in the old chat is seen to its end there.
            // So is a turn that has ended there, and whose files have yet to be recorded.
            let awaits_record = self.state.inbox_items.iter().any(|inbox_item| {
                inbox_item.handoff.as_ref() == Some(&open.content.id)
                    && matches!(inbox_item.cause, Cause::NotRecorded { .. })
            });
            let may_be_queued = open.via_queue && open.phase == Phase::WaitsForUser { unconfirmed: true };
            let is_out = open.is_under_way() || may_be_queued || awaits_record;
            if !open.shares_chat(&asker) || (is_out && !is_making) {
                continue;
            }
            let id = open.content.id.clone();
            let decision = if fork { Decision::Fork } else { Decision::Resume };
            let is_moot = |inbox_item: &mut InboxItem| {
                inbox_item.handoff.as_ref() == Some(&id)
                    && matches!(inbox_item.cause, Cause::ChatHeld | Cause::ChatGone)
            };
            let moot = self.state.inbox_items.extract_if(.., is_moot).next();
            if let Some(inbox_item) = &moot {
                self.record_for(&self.content(index), Event::Decided { inbox_item: inbox_item.id, decision });
            }
            let open = &mut self.state.handoffs[index];
            open.chat = Some(chat.clone());
            open.via_queue = false;
            if !fork {
                open.number = 0;
                open.follow_up = None;
                open.turn = None;
                if let Some(ready) = &mut open.files.ready {
                    ready.has_left_before = ready.has_left;
                }
            }
            if !is_making && moot.is_none() {
                continue;
            }
            if fork {
                // A copy may already hold the message.
                open.phase = Phase::Unconfirmed { look_at: 0 };
            } else {
                self.requeue(index, 0);
            }
        }
    }

    /// Puts back a message that is known not to be in the chat.
    pub(super) fn requeue(&mut self, index: usize, not_before: Time) {
        let handoff = &self.state.handoffs[index];
        if self.outlives_run(&handoff.content) {
            self.close(index, Fate::Dropped);
        } else if handoff.interruption == Some(Interruption::User) {
            self.leave_to_user(index, Cause::Interrupted, None, Delivery::Known);
        } else if handoff.left_over && handoff.number == 0 {
            self.leave_to_user(index, Cause::Unsent, None, Delivery::Known);
        } else if handoff.left_over {
            self.close(index, Fate::Dropped);
        } else if handoff.retries.sends >= MOST_SENDS {
            self.leave_to_user(index, Cause::Undelivered { why: msg!("need-never-arrived") }, None, Delivery::Known);
        } else {
            self.state.handoffs[index].phase = Phase::Queued { not_before };
        }
    }

    /// Makes a follow-up the handoff's next message.
    pub(super) fn set_follow_up(&mut self, index: usize, follow_up: FollowUp, charge: Charge) {
        let handoff = &mut self.state.handoffs[index];
        handoff.number += 1;
        handoff.follow_up = Some(follow_up);
        handoff.paid = charge == Charge::Free;
        handoff.turn = None;
        handoff.interruption = None;
        handoff.via_queue = false;
        handoff.retries.sends = 0;
        handoff.retries.looks = 0;
        handoff.retries.busy = 0;
    }

    pub(super) fn queue_follow_up(&mut self, index: usize, follow_up: FollowUp, charge: Charge, not_before: Time) {
        self.set_follow_up(index, follow_up, charge);
        self.requeue(index, not_before);
    }

    /// Leaves the handoff to the user. One that nobody would want to be asked about is closed.
    pub(super) fn leave_to_user(&mut self, index: usize, cause: Cause, payload: Option<Payload>, delivery: Delivery) {
        let content = self.content(index);
        let wanted = match content.purpose {
            Purpose::Monitor | Purpose::Diagnosis | Purpose::Report | Purpose::Automatic | Purpose::Compact => false,
            _ => content.run.is_some() || cause != Cause::Interrupted,
        };
        // What a judge has said cannot be sent on in the place of an attempt.
        let payload = payload.filter(|_| !self.is_for_pick(&content));
        let statuses = if payload.is_some() { self.route_choices(&content) } else { Vec::new() };
        let inbox_item = InboxItem {
            in_run: content.run.is_some(),
            agent: Some(content.agent.clone()).filter(|agent| !agent.is_empty()),
            name: content.to.clone(),
            node: content.node.clone(),
            handoff: Some(content.id.clone()),
            payload,
            statuses,
            ..self.inbox_item(cause)
        };
        if self.outlives_run(&content) {
            self.close(index, Fate::Dropped);
        } else if !wanted && inbox_item.cause == Cause::Interrupted {
            // A message that is in the chat, or in another client's queue, has not been dropped.
            let handoff = &self.state.handoffs[index];
            self.close(index, if handoff.number > 0 || handoff.via_queue { Fate::Failed } else { Fate::Dropped });
        } else if wanted {
            self.state.handoffs[index].phase = Phase::WaitsForUser { unconfirmed: delivery == Delivery::Unconfirmed };
            self.raise(inbox_item);
        } else {
            self.record_for(&content, Event::Note { msg: inbox_item.reason(), problem: true });
            self.give_up(index, (self.env.word)(&inbox_item.reason()));
        }
    }

    pub(super) fn close(&mut self, index: usize, fate: Fate) {
        let Handoff { content, chat, files, .. } = self.state.handoffs.remove(index);
        if let Some(conflict) = files.conflict {
            let msg = msg!("event-not-merged", name = &content.to, paths = conflict.paths.join(", "));
            self.record_for(&content, Event::Note { msg, problem: true });
        }
        self.state.inbox_items.retain(|inbox_item| inbox_item.handoff.as_ref() != Some(&content.id));
        self.record_for(&content, Event::Closed { handoff: content.id.clone(), name: content.to.clone(), fate });
        self.oversight_closed(&content, chat);
    }

    /// Interrupts the handoff's turn. If its end is not reported, the chat is read.
    pub(super) fn interrupt(&mut self, index: usize, interruption: Interruption) {
        let handoff = &mut self.state.handoffs[index];
        handoff.interruption = Some(interruption);
        if handoff.phase == Phase::Confirmed {
            handoff.phase = Phase::Unconfirmed { look_at: self.env.now + PATIENCE };
        }
        let ours = !handoff.via_queue
            && !matches!(
                handoff.phase,
                Phase::Preparing | Phase::MakingChat { .. } | Phase::Recording { .. } | Phase::Verifying { .. }
            );
        if ours && let Some(chat) = handoff.chat.clone() {
            self.effects.push(Effect::Interrupt { chat });
        }
    }
}
