//! Questions that an agent asks in the middle of its turn, without waiting for the reply.
//!
//! Each is a need that belongs to no run: it pauses nothing, and stays until the user has seen to it.

use super::Step;
use crate::model::chat::Question;
use crate::model::desk::{Handoff, Phase};
use crate::model::letter::{Letter, Purpose};
use crate::model::need::{Cause, Need, Remedy};
use crate::model::text::excerpt;
use crate::model::{AgentId, ChatId, Msg, TurnId};

impl Step<'_> {
    pub(super) fn note_questions(&mut self, chat: &ChatId, turn: &TurnId, questions: Vec<Question>) {
        let Some(place) = self.in_turn(chat, turn) else { return };
        let letter = self.letter(place);
        if letter.agent.is_empty() {
            return;
        }
        for question in questions {
            let cause = Cause::Question { question: question.text, options: question.options };
            let need =
                Need { in_run: false, agent: Some(letter.agent.clone()), name: letter.to.clone(), ..self.need(cause) };
            if !self.desk.needs.iter().any(|open| open.cause == need.cause && open.agent == need.agent) {
                self.raise(need);
            }
        }
    }

    /// A reply is an ordinary message of the user's, which goes into the agent's turn if one runs.
    pub(super) fn settle_question(&mut self, need: Need, remedy: Remedy) -> Result<(), Msg> {
        let (Remedy::Answer(reply), Some(agent), Cause::Question { question, .. }) = (remedy, need.agent, need.cause)
        else {
            return Ok(());
        };
        let is_running = |open: &Handoff| open.letter.agent == agent && open.phase == Phase::Confirmed;
        let is_running = self.find(is_running).is_some();
        let letter = Letter::message(agent, Purpose::Direct, format!("> {}\n\n{reply}", excerpt(&question, 300)));
        if is_running { self.steer(letter) } else { self.send_message(letter) }
    }

    /// For an agent to whom the user writes in its chat, where its questions can be read.
    pub(super) fn forget_questions(&mut self, agent: &AgentId) {
        self.desk.needs.retain(|need| !need.is_question() || need.agent.as_ref() != Some(agent));
    }
}
