//! Editing an earlier message. The agent continues in a copy of its chat, so the old one stays as it is.

use super::Draft;
use crate::base::{AgentId, ChatId, Msg, ProjectId, TurnId};
use crate::files::Change;
use crate::msg;
use crate::runtime::agents::{Origin, Owner};
use crate::runtime::{Handle, Pending, ProjectView};
use crate::workflow::Agent;

#[derive(Clone)]
pub struct Edit {
    pub project: ProjectId,
    pub agent: AgentId,
    pub chat: ChatId,
    /// The turn before the edited message. `None` for the chat's first message.
    pub last_kept: Option<TurnId>,
    pub message: Draft,
    /// The change to take out of the folder first.
    pub take_back: Option<Change>,
}

impl ProjectView {
    /// Fails unless a message in this chat can be edited now.
    pub fn may_edit(&self, agent: &Agent, chat: &ChatId) -> Result<(), Msg> {
        self.may_let_go(agent)?;
        if agent.chat.as_ref() == Some(chat) { Ok(()) } else { Err(msg!("edit-message-other-chat")) }
    }
}

impl Handle {
    /// If the files cannot be taken back or the chat cannot be copied, nothing changes.
    pub fn edit_message(&self, edit: Edit) -> Pending<()> {
        self.task(|handle| async move {
            handle.check_draft(&edit.message).await?;
            let asked = edit.clone();
            let allowed = handle.with(move |runtime| {
                let (known, agent) = runtime.agent(&asked.project, &asked.agent)?;
                known.may_edit(&agent, &asked.chat)
            });
            allowed.await?;

            let Edit { project, agent, chat, last_kept, message, take_back } = edit;
            if let Some(change) = &take_back {
                handle.undo_whole(&project, change.clone()).await?;
            }
            handle.activity.final_step(msg!("widget-working"))?;
            let origin = last_kept.map_or(Origin::Fresh, |last_turn| Origin::Beginning { chat, last_turn });
            let copied = async {
                // An attachment may be among the files that have just been taken back.
                handle.check_draft(&message).await?;
                handle.give_chat(project.clone(), Owner::Existing(agent.clone()), origin).await
            };
            if let Err(refusal) = copied.await {
                if let Some(change) = take_back {
                    handle.undo_whole(&project, change.reversed()).await?;
                }
                return Err(refusal);
            }
            handle.say(project, agent, message).await
        })
    }

    async fn undo_whole(&self, project: &ProjectId, change: Change) -> Result<(), Msg> {
        let outcome = self.undo_change(project.clone(), change).await?;
        if outcome.is_done() { Ok(()) } else { Err(outcome.msg()) }
    }
}
