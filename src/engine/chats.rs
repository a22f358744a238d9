//! Chooses the chat for each message, and archives a run's own chats when they have served.
//!
//! A run's chat is only planned at first. It is made, like any other, when a message for it is next to leave.

use super::outbox::ChatKind;
use super::{Effect, Engine};
use crate::base::{AgentId, ChatId, Msg, NodeId};
use crate::engine::state::{Phase, Run, WorkState};
use crate::journal::Event;
use crate::model::handoff::{HandoffContent, Purpose};
use crate::model::order::Begin;
use crate::model::run_chat::{ChatCopy, ChatOwner, ChatPlan, ChatSource, Retirement, RunChat};
use crate::msg;
use crate::workflow::graph::Graph;
use crate::workflow::{Agent, NewChat, Workflow};

impl Run {
    /// The chat that the agent has in this run: the newest, if it has several.
    pub fn chat_of(&self, agent: &Agent) -> Option<ChatId> {
        if self.keeps_own_chat(agent) {
            return self.chats.get(&agent.id).or(agent.chat.as_ref()).cloned();
        }
        self.run_chats.get(&agent.id)?.iter().rev().find_map(|run_chat| run_chat.chat.clone())
    }

    fn keeps_own_chat(&self, agent: &Agent) -> bool {
        agent.new_chat == NewChat::Never && !self.run_chats.contains_key(&agent.id)
    }
}

impl WorkState {
    /// The chat in which one of the project's agents works now, or to which a message of the user's would go.
    pub fn working_chat(&self, agent: &Agent) -> Option<ChatId> {
        let mut at_work = self.handoffs.iter().filter(|open| open.content.agent == agent.id && open.is_under_way());
        if let Some(chat) = at_work.find_map(|open| open.chat.clone()) {
            return Some(chat);
        }
        match self.open_run().and_then(|run| Some((run, run.graph.agent(&agent.id)?))) {
            Some((run, in_run)) => run.chat_of(in_run),
            None => agent.chat.clone(),
        }
    }

    /// The chat that the latest run made for the agent, if that run has ended.
    pub fn chat_of_ended_run(&self, agent: &AgentId) -> Option<ChatId> {
        let run = self.run.as_ref().filter(|run| run.end.is_some())?;
        let agent = run.graph.agent(agent).filter(|agent| !run.keeps_own_chat(agent))?;
        run.chat_of(agent)
    }

    pub fn is_archiving(&self) -> bool {
        self.retired_chats.values().any(|retirement| *retirement == Retirement::Archiving)
    }
}

/// An agent that takes its work from what its own chat holds cannot begin in an empty one.
pub(super) fn keep_chats_that_start_needs(workflow: &mut Workflow, begin: &Begin) {
    let needs_history = match begin {
        Begin::Signal(text) => text.trim().is_empty(),
        Begin::Answer(_) => true,
        Begin::WithAttachments { .. } | Begin::Rewind(_) | Begin::Item(_) => false,
    };
    if !needs_history {
        return;
    }
    for first in Graph::new(workflow.clone()).first_agents() {
        if let Some(agent) = workflow.agent_mut(&first.id) {
            agent.new_chat = NewChat::Never;
        }
    }
}

impl Engine<'_> {
    /// Keeps a rewound run, and a run apart, out of the agents' own chats.
    pub(super) fn plan_first_chats(&mut self, begin: &Begin) {
        let rewind = begin.rewind();
        if rewind.is_none() && self.env.project.is_listed() {
            return;
        }
        let plans = match (rewind, begin) {
            (Some(rewind), _) => &rewind.chats[..],
            (None, Begin::Item(start)) => &start.chats[..],
            (None, _) => &[],
        };
        for plan in plans {
            self.plan_chat(plan.clone());
        }
        for agent in &self.graph().agents {
            if self.run().keeps_own_chat(agent) {
                let own = if rewind.is_none() { agent.chat.clone() } else { None };
                let source = own.map(|chat| ChatSource { chat, last_turn: None });
                self.plan_chat(ChatPlan { agent: agent.id.clone(), origin: None, source });
            }
        }
    }

    fn plan_chat(&mut self, plan: ChatPlan) {
        self.add_run_chat(&plan.agent, plan.origin.clone()).source.clone_from(&plan.source);
        self.record(Event::ChatPlanned { plan });
    }

    fn add_run_chat(&mut self, agent: &AgentId, origin: Option<NodeId>) -> &mut RunChat {
        let number = self.serial();
        let run_chats = self.run().run_chats.entry(agent.clone()).or_default();
        run_chats.push(RunChat { number, origin, ..RunChat::default() });
        run_chats.last_mut().expect("it has just been added")
    }

    /// Addresses a message of the open run, or one of the user's that follows it, to the agent as that run has it.
    pub(super) fn choose_chat(&mut self, agent: &Agent, content: &mut HandoffContent) {
        let run = self.run();
        if run.keeps_own_chat(agent) {
            content.chat = run.chat_of(agent);
            return;
        }
        let is_routed = content.purpose.is_routed();
        let origin = if agent.new_chat == NewChat::Run { content.payload.origin.clone() } else { None };
        let mut known = run.run_chats.get(&agent.id).into_iter().flatten();
        let fitting = match agent.new_chat {
            NewChat::Turn if is_routed => None,
            NewChat::Run if is_routed => known.find(|run_chat| run_chat.origin == origin),
            _ => known.clone().rfind(|run_chat| run_chat.chat.is_some()).or_else(|| known.next()),
        };
        let run_chat = match fitting.cloned() {
            Some(run_chat) => run_chat,
            None => self.add_run_chat(&agent.id, origin).clone(),
        };
        content.run_chat = Some(run_chat.number);
        content.chat = run_chat.chat;
    }

    /// Addresses a message that belongs to no run. What the user types goes to where the agent works.
    pub(super) fn choose_chat_outside_run(&mut self, agent: &Agent, content: &mut HandoffContent) {
        let is_apart = !self.env.project.is_listed();
        let follows_run = is_apart || matches!(content.purpose, Purpose::Direct | Purpose::Compact);
        let in_run = self.state.open_run().and_then(|run| run.graph.agent(&agent.id)).cloned();
        content.run_chat = None;
        match in_run {
            Some(in_run) if follows_run => self.choose_chat(&in_run, content),
            _ if is_apart => {
                content.chat = None;
                content.run_chat = Some(self.serial());
            }
            _ => content.chat.clone_from(&agent.chat),
        }
    }

    /// The open run's chat that the handoff is for.
    fn run_chat_mut(&mut self, content: &HandoffContent) -> Option<&mut RunChat> {
        let run = self.state.run.as_mut().filter(|run| run.end.is_none())?;
        run.run_chats.get_mut(&content.agent)?.iter_mut().find(|run_chat| Some(run_chat.number) == content.run_chat)
    }

    /// The request for the handoff's chat, if that is to be a copy.
    pub(super) fn ask_for_copy(&mut self, content: &HandoffContent) -> Option<ChatCopy> {
        let project = self.env.project;
        let run_chat = self.run_chat_mut(content)?;
        let source = run_chat.source.clone()?;
        let is_repeated = std::mem::replace(&mut run_chat.copy_asked, true);
        Some(ChatCopy { source, key: format!("{}-{}", project.id, run_chat.number), is_repeated })
    }

    /// Gives the chat that was made for a handoff to the run or to the agent, in the place of `replaces`.
    pub(super) fn give_chat(
        &mut self,
        content: &HandoffContent,
        chat: &ChatId,
        replaces: Option<&ChatId>,
    ) -> ChatOwner {
        let Some(number) = content.run_chat else {
            if let Some(run) = self.state.run.as_mut().filter(|run| run.end.is_none())
                && run.graph.agent(&content.agent).is_some_and(|agent| run.chat_of(agent).as_ref() == replaces)
            {
                run.chats.insert(content.agent.clone(), chat.clone());
            }
            return ChatOwner::Agent;
        };
        self.retire(replaces.cloned());
        let Some(run_chat) = self.run_chat_mut(content).filter(|run_chat| run_chat.chat.as_ref() == replaces) else {
            // Its run or firing is over, or has gone on in another chat, so it serves only what waits for it.
            self.retire([chat.clone()]);
            return ChatOwner::Run { origin: content.payload.origin.clone() };
        };
        run_chat.chat = Some(chat.clone());
        run_chat.source = None;
        let origin = run_chat.origin.clone();
        if self.graph().agent(&content.agent).is_some_and(|agent| agent.new_chat == NewChat::Turn) {
            self.retire_run_chats(&content.agent, |other| other.number != number && other.chat.is_some());
        }
        ChatOwner::Run { origin }
    }

    /// Lets a handoff that is stuck go on on another model, in a new chat, or both.
    pub(super) fn switch(&mut self, index: usize, new_chat: bool, model: Option<String>) -> Result<(), Msg> {
        let content = self.content(index);
        if let Some(model) = model {
            self.run().models.insert(content.agent.clone(), model.trim().to_owned());
        }
        if !new_chat {
            self.take_up_again(index);
            return Ok(());
        }
        let handoff = &self.state.handoffs[index];
        if handoff.via_queue && handoff.phase == (Phase::WaitsForUser { unconfirmed: true }) {
            return Err(msg!("order-may-run-elsewhere", name = &content.to).bad_input());
        }
        if let Some(run_chat) = self.run_chat_mut(&content) {
            run_chat.source = None;
        }
        self.reset_retries(index);
        self.make_chat(index, ChatKind::New);
        Ok(())
    }

    /// Gives an agent an empty chat for the rest of the open run.
    pub(super) fn renew_chat(&mut self, id: &AgentId) -> Result<(), Msg> {
        let run = self.need_open_run()?;
        let agent = run.graph.agent(id).ok_or_else(|| msg!("order-no-agent").bad_input())?;
        if self.find(|open| open.content.agent == *id).is_some() {
            return Err(msg!("agents-busy", name = &agent.name));
        }
        let mut origins: Vec<Option<NodeId>> =
            run.run_chats.get(id).into_iter().flatten().map(|run_chat| run_chat.origin.clone()).collect();
        origins.dedup();
        if origins.is_empty() {
            origins.push(None);
        }
        self.retire_run_chats(id, |_| true);
        for origin in origins {
            self.plan_chat(ChatPlan { agent: id.clone(), origin, source: None });
        }
        Ok(())
    }

    /// A Schedule's firing does not know the one before.
    pub(super) fn retire_chats_of_firing(&mut self, schedule: &NodeId) {
        for agent in &self.graph().agents {
            self.retire_run_chats(&agent.id, |run_chat| run_chat.origin.as_ref() == Some(schedule));
        }
    }

    /// The run still names them afterwards, so that they can be read.
    pub(super) fn retire_chats_of_run(&mut self) {
        let run_chats = self.run().run_chats.values().flatten();
        let chats: Vec<ChatId> = run_chats.filter_map(|run_chat| run_chat.chat.clone()).collect();
        self.retire(chats);
    }

    fn retire_run_chats(&mut self, agent: &AgentId, has_served: impl Fn(&RunChat) -> bool) {
        let Some(run_chats) = self.run().run_chats.get_mut(agent) else { return };
        let served = run_chats.extract_if(.., |run_chat| has_served(run_chat));
        let chats: Vec<ChatId> = served.filter_map(|run_chat| run_chat.chat).collect();
        self.retire(chats);
    }

    fn retire(&mut self, chats: impl IntoIterator<Item = ChatId>) {
        for chat in chats {
            self.state.retired_chats.entry(chat).or_insert(Retirement::InUse);
        }
    }

    /// Archiving would interrupt a turn, so it waits for the chat's last message.
    pub(super) fn archive_retired_chats(&mut self) {
        for (chat, retirement) in &mut self.state.retired_chats {
            let is_in_use = || self.state.handoffs.iter().any(|open| open.chat.as_ref() == Some(chat));
            if *retirement == Retirement::InUse && !is_in_use() {
                *retirement = Retirement::Archiving;
                self.effects.push(Effect::Archive { chat: chat.clone() });
            }
        }
    }

    pub(super) fn archived(&mut self, chat: &ChatId) {
        self.state.retired_chats.remove(chat);
        self.state.briefed.remove(chat);
    }

    /// The driver that asked for these may have ended before Codex heard of it.
    pub(super) fn archive_again(&mut self) {
        for retirement in self.state.retired_chats.values_mut() {
            *retirement = Retirement::InUse;
        }
    }
}
