//! Questions that an agent asks in the middle of its turn, without waiting for the reply.
//!
//! Each is an inbox item that belongs to no run: it pauses nothing, and stays until the user has seen to it.

use super::Engine;
use crate::base::text::excerpt;
use crate::base::{AgentId, ChatId, Msg, TurnId};
use crate::engine::state::{Handoff, Phase};
use crate::model::chat::{Mode, Question};
use crate::model::handoff::{HandoffContent, Purpose};
use crate::model::inbox::{Cause, Decision, InboxItem};

impl Engine<'_> {
    pub(super) fn note_questions(&mut self, chat: &ChatId, turn: &TurnId, questions: Vec<Question>) {
        let Some(index) = self.in_turn(chat, turn) else { return };
        let content = self.content(index);
        // A reply from the inbox would end plan mode unasked. The question can be answered in the chat.
        if content.agent.is_empty() || content.mode != Mode::Work {
            return;
        }
        for question in questions {
            let cause = Cause::Question { question: question.text, options: question.options };
            let inbox_item = InboxItem {
                in_run: false,
                agent: Some(content.agent.clone()),
                name: content.to.clone(),
                ..self.inbox_item(cause)
            };
            self.raise_once(inbox_item);
        }
    }

    /// A reply is an ordinary message of the user's, which goes into the agent's turn if one runs.
    pub(super) fn decide_on_question(&mut self, inbox_item: InboxItem, decision: Decision) -> Result<(), Msg> {
        let (Decision::Answer(reply), Some(agent), Cause::Question { question, .. }) =
            (decision, inbox_item.agent, inbox_item.cause)
        else {
            return Ok(());
        };
        let is_running = |open: &Handoff| open.content.agent == agent && open.phase == Phase::Confirmed;
        let is_running = self.find(is_running).is_some();
        let content =
            HandoffContent::message(agent, Purpose::Direct, format!("> {}\n\n{reply}", excerpt(&question, 300)));
        if is_running { self.steer(content) } else { self.send_message(content) }
    }

    /// For an agent to whom the user writes in its chat, where its questions can be read.
    pub(super) fn forget_questions(&mut self, agent: &AgentId) {
        self.state
            .inbox_items
            .retain(|inbox_item| !inbox_item.is_question() || inbox_item.agent.as_ref() != Some(agent));
    }
}
