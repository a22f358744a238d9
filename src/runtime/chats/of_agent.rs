//! The chats of one agent: the one that its tab shows, the earlier ones, and a new one.

use std::time::Duration;

use crate::base::{AgentId, ChatId, Msg, ProjectId, Time};
use crate::journal::{Entry, Event};
use crate::model::order::Order;
use crate::msg;
use crate::runtime::agents::{Origin, Owner};
use crate::runtime::{Handle, Pending, ProjectView, View};
use crate::workflow::Agent;

/// How many of an agent's chats are listed, and in how many of the journal's newest entries they are looked for.
const LISTED_CHATS: usize = 20;
const SEARCHED_ENTRIES: u64 = 50_000;

/// How long the program's end waits for Codex. What is left is archived after the next start.
const ARCHIVING_WAIT: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq)]
pub struct UsedChat {
    pub chat: ChatId,
    /// When it was last given a message.
    pub at: Time,
}

impl ProjectView {
    /// The chat in which the agent works. One that has none between runs shows that of the last run.
    pub fn shown_chat(&self, agent: &Agent) -> Option<ChatId> {
        self.state.working_chat(agent).or_else(|| self.state.chat_of_ended_run(&agent.id))
    }

    /// Fails while the agent cannot begin a new chat.
    pub fn may_renew_chat(&self, agent: &Agent) -> Result<(), Msg> {
        if self.state.handoffs.iter().any(|handoff| handoff.content.agent == agent.id) {
            return Err(msg!("agents-busy", name = &agent.name));
        }
        Ok(())
    }
}

impl View {
    /// The agent whose tab shows this chat, in any listed project.
    pub fn agent_showing(&self, chat: &ChatId) -> Option<(&ProjectView, &Agent)> {
        self.projects.values().filter(|known| known.project.is_listed()).find_map(|known| {
            let mut agents = known.project.workflow.agents.iter();
            Some((known, agents.find(|agent| known.shown_chat(agent).as_ref() == Some(chat))?))
        })
    }
}

impl Handle {
    /// Gives the agent an empty chat: for the rest of the run that it is part of, or else as its own.
    pub fn new_chat(&self, project: ProjectId, agent: AgentId) -> Pending<()> {
        self.task(|handle| async move {
            let known = handle.load_project(project.clone()).await?;
            if known.state.open_run().is_some_and(|run| run.graph.agent(&agent).is_some()) {
                return handle.order(project, Order::NewChat(agent)).await;
            }
            handle.give_chat(project, Owner::Existing(agent), Origin::Fresh).await.map(drop)
        })
    }

    /// The chats in which the agent has had messages from us, the newest first.
    pub fn chats_of(&self, project: ProjectId, agent: AgentId) -> Pending<Vec<UsedChat>> {
        self.task(|handle| async move {
            let last = handle.load_project(project.clone()).await?.last_seq;
            let search = handle.beside_the_loop(move |store, _| {
                let mut chats: Vec<UsedChat> = Vec::new();
                let mut visit = |entry: Entry| {
                    if let Some(chat) = chat_given_to(&agent, &entry.event)
                        && chats.iter().all(|known| known.chat != *chat)
                    {
                        chats.push(UsedChat { chat: chat.clone(), at: entry.at });
                    }
                    chats.len() < LISTED_CHATS
                };
                store.read(|reader| {
                    reader.visit_back(&project, last.saturating_sub(SEARCHED_ENTRIES)..=last, &mut visit)
                })?;
                Ok(chats)
            });
            search.await
        })
    }

    /// Blocks until the chats of a run that has just ended are archived.
    pub(in crate::runtime) fn finish_archiving(&self) {
        let is_done =
            |view: &View| view.projects.values().all(|known| !known.driven_here || !known.state.is_archiving());
        if !is_done(&self.view()) {
            self.block_on(async { tokio::time::timeout(ARCHIVING_WAIT, self.view_when(is_done)).await.ok() });
        }
    }
}

fn chat_given_to<'a>(wanted: &AgentId, event: &'a Event) -> Option<&'a ChatId> {
    match event {
        Event::Queued { content } if content.agent == *wanted => content.chat.as_ref(),
        Event::ChatMade { agent, chat, .. } if agent == wanted => Some(chat),
        _ => None,
    }
}
