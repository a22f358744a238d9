//! The user's messages into a running turn.
//!
//! Codex keeps such a message in memory until the turn's current step is over, and loses it if the turn ends first.
//! So it is sent once, and handed back to the user if the turn ends without its receipt.

use super::outbox::Delivery;
use super::{Effect, Engine, Outgoing, Way};
use crate::base::{ChatId, HandoffId, Msg, TurnId};
use crate::engine::state::{Handoff, Phase};
use crate::journal::{Event, Fate};
use crate::model::background::Occasion;
use crate::model::handoff::{HandoffContent, Purpose};
use crate::model::inbox::Cause;
use crate::msg;

impl Engine<'_> {
    pub(super) fn steer(&mut self, content: HandoffContent) -> Result<(), Msg> {
        let is_running = |open: &&Handoff| open.content.agent == content.agent && open.phase == Phase::Confirmed;
        let running = self.state.handoffs.iter().find(is_running);
        let Some(Handoff { chat: Some(chat), turn: Some(turn), content: steered, .. }) = running.cloned() else {
            return Err(msg!("chat-nothing-to-steer"));
        };
        let to = steered.to.clone();
        self.queue(HandoffContent {
            purpose: Purpose::Direct,
            run: None,
            node: None,
            to,
            chat: Some(chat.clone()),
            run_chat: steered.run_chat,
            ..content
        });

        let index = self.state.handoffs.len() - 1;
        let content = self.content(index);
        let ticket = self.serial();
        self.state.handoffs[index].phase = Phase::Steering { ticket, turn: turn.clone() };
        let outgoing = Outgoing {
            ticket,
            chat,
            way: Way::Steer(turn),
            id: content.id.to_string(),
            text: content.payload.text().to_owned(),
            attachments: content.attachments.clone(),
            ..Outgoing::default()
        };
        self.record_attempt(index, &outgoing);
        self.effects.push(Effect::Send(Box::new(outgoing)));
        Ok(())
    }

    /// Takes the receipt for a message, if that is one which steers.
    pub(super) fn steering_heard(&mut self, chat: &ChatId, turn: &TurnId, message: &str) {
        let is_it = |open: &Handoff| matches!(open.phase, Phase::Steering { .. }) && *open.content.id == *message;
        let Some(index) = self.find(is_it) else { return };
        let content = self.content(index);
        self.record_for(
            &content,
            Event::Confirmed {
                handoff: content.id.clone(),
                name: content.to.clone(),
                purpose: content.purpose,
                chat: chat.clone(),
                turn: turn.clone(),
                number: 0,
            },
        );
        self.close(index, Fate::Answered);
        let steered = self.in_turn(chat, turn).map(|index| self.content(index));
        if let Some(steered) = steered.filter(|steered| self.in_open_run(steered)) {
            let occasion = Occasion::Steering { name: content.to.clone() };
            self.add_to_background(steered.payload.origin.clone(), occasion, content.payload.text());
        }
    }

    /// Hands back each steering message whose turn is over.
    pub(super) fn return_unheard_steering(&mut self) {
        let is_unheard = |engine: &Self, open: &Handoff| match (&open.phase, &open.chat) {
            (Phase::Steering { turn, .. }, Some(chat)) => engine.in_turn(chat, turn).is_none(),
            _ => false,
        };
        while let Some(index) = self.find(|open| is_unheard(self, open)) {
            self.return_steering(index);
        }
    }

    /// Leaves the text to the user as an ordinary message. It gets a new ID, since nothing is ever sent twice under one.
    pub(super) fn return_steering(&mut self, index: usize) {
        let content = self.content(index);
        self.close(index, Fate::Dropped);
        self.queue(HandoffContent { id: HandoffId::default(), ..(*content).clone() });
        self.leave_to_user(self.state.handoffs.len() - 1, Cause::Unheard, None, Delivery::Known);
    }
}
