//! The user's own messages: into the agent's queue, or straight into its running turn.

use super::Draft;
use crate::base::{AgentId, Msg, ProjectId};
use crate::model::handoff::{HandoffContent, Purpose};
use crate::model::order::Order;
use crate::msg;
use crate::runtime::{Handle, Pending};

/// Codex takes 1,048,576 characters in one message.
const MOST_CHARACTERS: usize = 1_000_000;

impl Handle {
    /// Puts a message into the agent's queue.
    pub fn say(&self, project: ProjectId, agent: AgentId, draft: Draft) -> Pending<()> {
        self.send_draft(project, agent, draft, Order::Send)
    }

    /// Sends a message into the agent's running turn.
    pub fn steer(&self, project: ProjectId, agent: AgentId, draft: Draft) -> Pending<()> {
        self.send_draft(project, agent, draft, Order::Steer)
    }

    fn send_draft(
        &self,
        project: ProjectId,
        agent: AgentId,
        draft: Draft,
        order: fn(Box<HandoffContent>) -> Order,
    ) -> Pending<()> {
        self.task(move |handle| async move {
            handle.check_draft(&draft).await?;
            let content = HandoffContent {
                attachments: draft.attachments,
                mode: draft.mode,
                ..HandoffContent::message(agent, Purpose::Direct, draft.text)
            };
            handle.order(project, order(Box::new(content))).await
        })
    }

    /// A draft can lie for days, and its files may have gone or grown meanwhile.
    pub(in crate::runtime) async fn check_draft(&self, draft: &Draft) -> Result<(), Msg> {
        if draft.text.chars().count() > MOST_CHARACTERS {
            return Err(msg!("chat-too-long", limit = MOST_CHARACTERS).bad_input());
        }
        let paths = draft.attachments.iter().map(|attachment| attachment.path().to_owned());
        self.attach(paths.collect()).await?.into_iter().try_for_each(|checked| checked.map(drop))
    }
}
