//! The user's own messages: into the agent's queue, or straight into its running turn.

use super::{Draft, is_demo};
use crate::connector::Message;
use crate::model::letter::{self, Letter, Purpose};
use crate::model::order::Order;
use crate::model::{AgentId, ChatId, Msg, ProjectId, TurnId};
use crate::msg;
use crate::runtime::{Handle, Pending, random_id};

/// Codex takes 1,048,576 characters in one message.
const MOST_LETTERS: usize = 1_000_000;

/// A message that has not shown up in its turn yet. Codex loses it if the turn ends first.
#[derive(Clone, Debug)]
pub struct Steering {
    pub id: String,
    pub turn: TurnId,
    pub draft: Draft,
}

impl Handle {
    /// Puts a message into the agent's queue.
    pub fn say(&self, project: ProjectId, agent: AgentId, draft: Draft) -> Pending<()> {
        self.task(|handle| async move {
            handle.check(&draft).await?;
            let letter =
                Letter { attachments: draft.attachments, ..Letter::message(agent, Purpose::Direct, draft.text) };
            handle.order(project, Order::Send(Box::new(letter))).await
        })
    }

    /// Sends a message into the turn that runs in the chat.
    pub fn steer(&self, chat: ChatId, draft: Draft) -> Pending<()> {
        self.task(|handle| async move {
            handle.check(&draft).await?;
            let (id, target) = (format!("{}{}", letter::STEER, random_id()), chat.clone());
            let message = Message { id: id.clone(), text: draft.text.clone(), attachments: draft.attachments.clone() };
            let call = handle.with(move |runtime| {
                let running = runtime.view.chats.known.get(&target).and_then(|known| known.running());
                let turn = running.ok_or_else(|| msg!("chat-nothing-to-steer"))?.id.clone();
                runtime.chat_mut(&target).steering.push(Steering { id: message.id.clone(), turn: turn.clone(), draft });
                Ok(runtime.connector(is_demo(&runtime.view, &target)).steer(&target, &turn, message))
            });
            Ok(call.await?.await.inspect_err(|_| handle.forget_steering(chat, id))?)
        })
    }

    pub fn forget_steering(&self, chat: ChatId, id: String) {
        self.post(move |runtime| runtime.chat_mut(&chat).steering.retain(|steering| steering.id != id));
    }

    /// A draft can lie for days, and its files may have gone or grown meanwhile.
    async fn check(&self, draft: &Draft) -> Result<(), Msg> {
        if draft.text.chars().count() > MOST_LETTERS {
            return Err(msg!("chat-too-long", limit = MOST_LETTERS));
        }
        let paths = draft.attachments.iter().map(|attachment| attachment.path().to_owned());
        self.attach(paths.collect()).await?.into_iter().try_for_each(|checked| checked.map(drop))
    }
}
