//! The user's messages into a running turn.
//!
//! Codex keeps such a message in memory until the turn's current step is over, and loses it if the turn ends first.
//! So it is sent once, and handed back to the user if the turn ends without its receipt.

use super::{Effect, Outgoing, Step, Way};
use crate::model::background::Occasion;
use crate::model::desk::{Handoff, Phase};
use crate::model::journal::{Event, Fate};
use crate::model::letter::{Letter, Purpose};
use crate::model::need::Cause;
use crate::model::{ChatId, HandoffId, Msg, TurnId};
use crate::msg;

impl Step<'_> {
    pub(super) fn steer(&mut self, letter: Letter) -> Result<(), Msg> {
        let is_running = |open: &&Handoff| open.letter.agent == letter.agent && open.phase == Phase::Confirmed;
        let running = self.desk.handoffs.iter().find(is_running);
        let Some(Handoff { chat: Some(chat), turn: Some(turn), letter: steered, .. }) = running.cloned() else {
            return Err(msg!("chat-nothing-to-steer"));
        };
        let to = steered.to.clone();
        self.queue(Letter { purpose: Purpose::Direct, run: None, node: None, to, chat: Some(chat.clone()), ..letter });

        let place = self.desk.handoffs.len() - 1;
        let letter = self.letter(place);
        let ticket = self.serial();
        self.desk.handoffs[place].phase = Phase::Steering { ticket, turn: turn.clone() };
        let outgoing = Outgoing {
            ticket,
            chat,
            way: Way::Steer(turn),
            id: letter.id.to_string(),
            text: letter.parcel.text().to_owned(),
            attachments: letter.attachments.clone(),
            ..Outgoing::default()
        };
        self.tell_attempt(place, &outgoing);
        self.effects.push(Effect::Send(Box::new(outgoing)));
        Ok(())
    }

    /// Takes the receipt for a message, if that is one which steers.
    pub(super) fn steering_heard(&mut self, chat: &ChatId, turn: &TurnId, message: &str) {
        let is_it = |open: &Handoff| matches!(open.phase, Phase::Steering { .. }) && *open.letter.id == *message;
        let Some(place) = self.find(is_it) else { return };
        let letter = self.letter(place);
        self.tell_of(
            &letter,
            Event::Confirmed {
                handoff: letter.id.clone(),
                name: letter.to.clone(),
                purpose: letter.purpose,
                chat: chat.clone(),
                turn: turn.clone(),
                number: 0,
            },
        );
        self.close(place, Fate::Answered);
        let steered = self.in_turn(chat, turn).map(|place| self.letter(place));
        if let Some(steered) = steered.filter(|steered| self.in_open_run(steered)) {
            let occasion = Occasion::Steering { name: letter.to.clone() };
            self.add_to_background(steered.parcel.origin.clone(), occasion, letter.parcel.text());
        }
    }

    /// Hands back each steering message whose turn is over.
    pub(super) fn return_unheard_steering(&mut self) {
        let is_unheard = |step: &Self, open: &Handoff| match (&open.phase, &open.chat) {
            (Phase::Steering { turn, .. }, Some(chat)) => step.in_turn(chat, turn).is_none(),
            _ => false,
        };
        while let Some(place) = self.find(|open| is_unheard(self, open)) {
            self.return_steering(place);
        }
    }

    /// Leaves the text to the user as an ordinary message. It gets a new ID, since nothing is ever sent twice under one.
    pub(super) fn return_steering(&mut self, place: usize) {
        let letter = self.letter(place);
        self.close(place, Fate::Dropped);
        self.queue(Letter { id: HandoffId::default(), ..(*letter).clone() });
        self.park(self.desk.handoffs.len() - 1, Cause::Unheard, None, false);
    }
}
