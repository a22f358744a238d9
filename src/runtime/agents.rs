//! Creates, adopts, changes and removes a project's agents, and keeps their chats in Codex in step.

use std::collections::HashSet;
use std::sync::Arc;

use super::sandbox::DIAGNOSIS_FOLDER;
use super::{Handle, KeptBefore, Pending, ProjectView, Runtime, View, random_id};
use crate::backend::{Backend, FirstTurn, Trouble};
use crate::base::list::move_to_gap;
use crate::base::text::fold;
use crate::base::{AgentId, ChatId, Msg, ProjectId, TurnId};
use crate::model::backend::{BackendId, Destination};
use crate::model::chat::{ChatInfo, Sandbox};
use crate::model::project::folder_key;
use crate::msg;
use crate::project::folder;
use crate::workflow::Agent;

/// Who gets a chat.
#[derive(Clone, Debug, PartialEq)]
pub enum Owner {
    /// A new agent of this name.
    New(String),
    /// It keeps its name, its place and its wires.
    Existing(AgentId),
}

/// Where that chat comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Fresh,
    Adopt(ChatId),
    Fork(ChatId),
    /// A copy of the agent's own chat, up to and including this turn.
    Beginning {
        chat: ChatId,
        last_turn: TurnId,
    },
}

/// The agents whose chats are being made, by project and folded name, so that a second request makes no second chat.
#[derive(Default)]
pub(super) struct Agents(HashSet<(ProjectId, String)>);

impl View {
    /// The agent whose chat this is, in any listed project.
    pub fn agent_in(&self, chat: &ChatId) -> Option<(&ProjectView, &Agent)> {
        self.projects.values().filter(|known| known.project.is_listed()).find_map(|known| {
            let agents = &known.project.workflow.agents;
            Some((known, agents.iter().find(|agent| agent.chat.as_ref() == Some(chat))?))
        })
    }
}

impl ProjectView {
    /// Agents are added at Auto Stop only.
    pub fn may_add_agents(&self) -> Result<(), Msg> {
        self.state.open_run().map_or(Ok(()), |_| Err(msg!("agents-stop-first")))
    }

    /// Fails while the agent can neither be removed nor given another chat.
    pub fn may_let_go(&self, agent: &Agent) -> Result<(), Msg> {
        if self.state.open_run().is_some_and(|run| run.graph.agent(&agent.id).is_some()) {
            Err(msg!("agents-in-run", name = &agent.name))
        } else if self.state.handoffs.iter().any(|handoff| handoff.content.agent == agent.id) {
            Err(msg!("agents-busy", name = &agent.name))
        } else {
            Ok(())
        }
    }
}

impl Handle {
    /// Looks a chat up without taking it from its client.
    pub fn find_chat(&self, backend: BackendId, chat: ChatId) -> Pending<ChatInfo> {
        self.task(|handle| async move {
            let (backend, home) =
                handle.with(move |runtime| Ok((runtime.backend(backend), runtime.options.home.clone()))).await?;
            let info = backend.chat(&chat).await?;
            let is_ours = folder_key(&info.folder) == folder_key(&home.join(DIAGNOSIS_FOLDER));
            if is_ours { Err(msg!("agents-chat-internal")) } else { Ok(info) }
        })
    }

    /// Gives a chat to a new agent or to one that is there. No model turn is spent.
    pub fn give_chat(&self, project: ProjectId, owner: Owner, origin: Origin) -> Pending<AgentId> {
        self.task(|handle| async move {
            let id = project.clone();
            let who = owner.clone();
            let from = origin.clone();
            let reserved = handle.with(move |runtime| {
                let (known, name) = runtime.check_chat_for(&id, &who, &from)?;
                if !runtime.agents.0.insert((id, fold(&name))) {
                    return Err(msg!("agents-being-made", name = name));
                }
                Ok((runtime.backend(known.project.backend), known, name))
            });
            let (backend, known, name) = reserved.await?;
            let chat = obtain_chat(&handle, &backend, &known, &name, &origin).await;
            let made = if matches!(origin, Origin::Adopt(_)) { None } else { chat.clone().ok() };
            let stored = handle.with(move |runtime| {
                runtime.agents.0.remove(&(project.clone(), fold(&name)));
                let chat = chat?;
                runtime.check_chat_for(&project, &owner, &origin)?;
                runtime.store_chat_for(&project, owner, chat)
            });
            let stored = stored.await;
            if let Some(chat) = made {
                let tidying = if stored.is_ok() { backend.release(&chat) } else { backend.archive(&chat) };
                tidying.await.ok();
            }
            stored
        })
    }

    /// Renames the agent wherever a workflow names it, and its chat in Codex.
    pub fn rename_agent(&self, project: ProjectId, agent: AgentId, name: String) -> Pending<()> {
        self.with(move |runtime| {
            runtime.update_project(&project, |project| project.change_team(|team| team.rename_agent(&agent, &name)))?;
            let (known, agent) = runtime.agent(&project, &agent)?;
            if let Some(chat) = &agent.chat {
                let renamed = runtime.backend(known.project.backend).rename(chat, &agent.name);
                runtime.handle.then(renamed, move |runtime, renamed| {
                    if let Err(error) = renamed {
                        runtime.notice(msg!("agents-chat-not-renamed", name = agent.name, why = error.msg));
                    }
                });
            }
            Ok(())
        })
    }

    /// Changes what concerns this agent alone. Its name and its chat have their own commands.
    pub fn update_agent(
        &self,
        project: ProjectId,
        agent: AgentId,
        change: impl FnOnce(&mut Agent) + Send + 'static,
    ) -> Pending<()> {
        self.with(move |runtime| {
            runtime.update_project(&project, |project| {
                project.workflow.agent_mut(&agent).map(change).ok_or_else(|| msg!("edit-agent-gone"))
            })
        })
    }

    /// Puts the agent just before `beside`, or just after it.
    pub fn move_agent(&self, project: ProjectId, agent: AgentId, beside: AgentId, after: bool) -> Pending<()> {
        self.with(move |runtime| {
            runtime.update_project(&project, |project| {
                let agents = &mut project.workflow.agents;
                let place = |id: &AgentId| agents.iter().position(|agent| agent.id == *id);
                let (from, to) = place(&agent).zip(place(&beside)).ok_or_else(|| msg!("edit-agent-gone"))?;
                move_to_gap(agents, from, to + usize::from(after));
                Ok(())
            })
        })
    }

    /// Takes the agent and its wires out of all workflows. With `archive` its chat is archived in Codex first, and if
    /// that fails nothing changes. Its prompt files stay.
    pub fn remove_agent(&self, project: ProjectId, agent: AgentId, archive: bool) -> Pending<()> {
        self.task(|handle| async move {
            let id = project.clone();
            let who = agent.clone();
            let checked = handle.with(move |runtime| {
                let (known, agent) = runtime.agent(&id, &who)?;
                known.may_let_go(&agent)?;
                let backend = known.project.backend;
                Ok(agent.chat.filter(|_| archive).map(|chat| (runtime.backend(backend).archive(&chat), backend)))
            });
            if let Some((archiving, backend)) = checked.await? {
                archiving.await.or_else(|error| if error.kind == Trouble::Gone { Ok(()) } else { Err(error) })?;
                handle.list_chats(backend, true);
            }
            let removed = handle.with(move |runtime| {
                let selected = runtime.project(&project)?.project.workflow.id.clone();
                runtime.update_keeping_version(&project, &selected, KeptBefore::Removal, |project| {
                    project.change_team(|team| {
                        team.remove_agent(&agent);
                        Ok(())
                    })
                })
            });
            removed.await
        })
    }
}

async fn obtain_chat(
    handle: &Handle,
    backend: &Arc<dyn Backend>,
    known: &ProjectView,
    name: &str,
    origin: &Origin,
) -> Result<ChatId, Msg> {
    match origin {
        Origin::Fresh => {
            let project = known.project.clone();
            handle.blocking(move || folder::prepare(&project)).await?;
            let folder = known.project.work_folder();
            let elsewhere =
                known.project.workflow.agent_named(name).filter(|agent| agent.destination() != Destination::default());
            let call = match elsewhere {
                None => backend.create(name, folder, true),
                Some(agent) => {
                    let sandbox = Sandbox { folder, ..Sandbox::default() };
                    let first = FirstTurn {
                        destination: agent.destination(),
                        model: agent.model.clone(),
                        sandbox,
                        without_tools: false,
                    };
                    backend.create_for(name, first)
                }
            };
            Ok(call.await?)
        }
        Origin::Adopt(chat) => Ok(handle.find_chat(known.project.backend, chat.clone()).await?.id),
        Origin::Fork(chat) => {
            handle.find_chat(known.project.backend, chat.clone()).await?;
            named_copy(backend, chat, None, name).await
        }
        Origin::Beginning { chat, last_turn } => named_copy(backend, chat, Some(last_turn.clone()), name).await,
    }
}

async fn named_copy(
    backend: &Arc<dyn Backend>,
    chat: &ChatId,
    last_turn: Option<TurnId>,
    name: &str,
) -> Result<ChatId, Msg> {
    let copy = backend.fork(chat, last_turn).await?;
    if let Err(error) = backend.rename(&copy, name).await {
        backend.archive(&copy).await.ok();
        return Err(error.msg);
    }
    Ok(copy)
}

impl Runtime {
    pub(super) fn agent(&mut self, project: &ProjectId, agent: &AgentId) -> Result<(ProjectView, Agent), Msg> {
        let known = self.project(project)?;
        let agent = known.project.workflow.agent(agent).cloned().ok_or_else(|| msg!("edit-agent-gone"))?;
        Ok((known, agent))
    }

    /// The project and the agent's name, if the owner can have such a chat now.
    fn check_chat_for(&mut self, id: &ProjectId, owner: &Owner, origin: &Origin) -> Result<(ProjectView, String), Msg> {
        let known = self.project(id)?;
        let name = match owner {
            Owner::New(name) => known.may_add_agents().and(known.project.workflow.check_agent_name(name, None))?,
            Owner::Existing(agent) => {
                let (_, agent) = self.agent(id, agent)?;
                let backend = agent.backend.capabilities();
                if matches!(origin, Origin::Adopt(_) | Origin::Fork(_)) && !backend.adopts_chats {
                    return Err(msg!("backend-adopts-nothing", name = agent.name, backend = backend.name));
                }
                known.may_let_go(&agent).map(|()| agent.name)?
            }
        };
        if let Origin::Adopt(chat) = origin
            && let Some((other, agent)) = self.view.agent_in(chat)
        {
            return Err(msg!("agents-chat-taken", name = &agent.name, project = &other.project.name));
        }
        Ok((known, name))
    }

    fn store_chat_for(&mut self, id: &ProjectId, owner: Owner, chat: ChatId) -> Result<AgentId, Msg> {
        let agent = self.update_project(id, |project| match owner {
            Owner::New(name) => {
                let name = project.workflow.check_agent_name(&name, None)?;
                let id = AgentId::from(random_id());
                project.workflow.agents.push(Agent { id: id.clone(), chat: Some(chat), ..Agent::named(name) });
                Ok(id)
            }
            Owner::Existing(id) => {
                project.workflow.agent_mut(&id).ok_or_else(|| msg!("edit-agent-gone"))?.chat = Some(chat);
                Ok(id)
            }
        })?;
        self.forget_handed(id, &agent).map(|()| agent)
    }
}
