//! Applies a manager's team plan, all or nothing.
//!
//! The team changes in one transaction. Each chat that is made before that is stored with the plan before Codex is
//! told to keep it, so whatever a crash leaves behind is known: applying the plan again uses it, and discarding the
//! plan archives it.

use std::sync::Arc;

use super::{Handle, KeptBefore, Pending, Runtime, now, random_id};
use crate::backend::{Backend, Error, Trouble};
use crate::base::{AgentId, ChatId, Msg, ProjectId, WorkflowId};
use crate::model::handoff::{HandoffContent, Purpose};
use crate::model::order::Order;
use crate::model::project::Project;
use crate::project::folder;
use crate::store::lock::DriverLock;
use crate::workflow::graph::Graph;
use crate::workflow::plan::{self, Change, Proposal};
use crate::workflow::{Agent, Workflow, validate};
use crate::{i18n, msg};

/// The steps of applying a plan, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Check,
    Chats,
    Names,
    Team,
    Prompts,
    Verify,
}

impl Step {
    pub const ALL: [Step; 6] = [Step::Check, Step::Chats, Step::Names, Step::Team, Step::Prompts, Step::Verify];

    pub fn msg(self) -> Msg {
        match self {
            Step::Check => msg!("plan-step-check"),
            Step::Chats => msg!("plan-step-chats"),
            Step::Names => msg!("plan-step-names"),
            Step::Team => msg!("plan-step-team"),
            Step::Prompts => msg!("plan-step-prompts"),
            Step::Verify => msg!("plan-step-verify"),
        }
    }
}

/// The workflow that a plan's graph goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlanTarget {
    Selected,
    New,
}

/// What a plan would make of a project's team as that is now.
pub struct Review {
    pub graph: Arc<Graph>,
    pub changes: Vec<Change>,
    /// The commands that the user allows by applying it.
    pub commands: Vec<String>,
}

impl Review {
    /// Of the plan that the project holds.
    pub fn of(project: &Project) -> Result<Self, Msg> {
        Self::of_edit(project, plan_of(project)?)
    }

    /// Of another plan in its place.
    pub fn of_edit(project: &Project, plan: &Workflow) -> Result<Self, Msg> {
        let team = &project.workflow_or_empty(target_of(project)?);
        let graph = plan::merge(plan, team, &proposal(project)?.manager, now(), &chrono::Local)?;
        let changes = plan::changes(&Graph::new(team.clone()), &graph);
        Ok(Self { commands: plan::new_commands(team, &graph), graph: Arc::new(graph), changes })
    }

    /// Like [`Review::of`], but only if it changes what the user has seen.
    fn as_shown(project: &Project, shown: &[Change]) -> Result<Self, Msg> {
        Some(Self::of(project)?).filter(|review| review.changes == shown).ok_or_else(|| msg!("plan-stale"))
    }

    /// The agents that the plan names, as they would be.
    fn planned<'a>(&'a self, plan: &'a Workflow) -> impl Iterator<Item = &'a Agent> {
        plan.agents.iter().filter_map(|agent| self.graph.agent_named(&agent.name))
    }
}

fn proposal(project: &Project) -> Result<&Proposal, Msg> {
    project.proposal.as_ref().ok_or_else(|| msg!("plan-gone"))
}

fn proposal_mut(project: &mut Project) -> Result<&mut Proposal, Msg> {
    project.proposal.as_mut().ok_or_else(|| msg!("plan-gone"))
}

/// The workflow that the plan is for. The project has none with this ID if it is to be a new one.
fn target_of(project: &Project) -> Result<&WorkflowId, Msg> {
    Ok(proposal(project)?.target.as_ref().unwrap_or(&project.workflow.id))
}

fn plan_of(project: &Project) -> Result<&Workflow, Msg> {
    proposal(project)?.plan.as_ref().map_err(Msg::clone)
}

/// The plan's own name, or else one after its manager.
fn name_for_new_workflow(project: &Project) -> Result<String, Msg> {
    let name = &plan_of(project)?.name;
    if validate::name_fault(name).is_none() {
        return Ok(name.clone());
    }
    let manager = project.planner().ok_or_else(|| msg!("plan-no-manager"))?;
    Ok(i18n::text_in(project.lang, &msg!("workflows-plan-name", name = &manager.name)))
}

/// `None` for a chat that is not there.
fn unless_gone<T>(result: Result<T, Error>) -> Result<Option<T>, Msg> {
    result.map(Some).or_else(|error| if error.kind == Trouble::Gone { Ok(None) } else { Err(error.msg) })
}

impl Handle {
    /// Asks the manager for a plan. `wish` may be empty if its chat has said it all.
    pub fn ask_for_plan(&self, project: ProjectId, manager: AgentId, wish: String) -> Pending<()> {
        self.order(project, Order::Send(Box::new(HandoffContent::message(manager, Purpose::Plan, wish))))
    }

    /// Puts the user's version in the place of the plan.
    pub fn edit_plan(&self, project: ProjectId, plan: Workflow) -> Pending<()> {
        self.with(move |runtime| {
            let _setup = runtime.begin_setup(&project)?;
            runtime.update_project(&project, |project| {
                Review::of_edit(project, &plan)?;
                proposal_mut(project).map(|proposal| proposal.plan = Ok(plan))
            })
        })
    }

    /// Chooses whether the plan becomes a new workflow, or replaces the selected one.
    pub fn aim_plan(&self, project: ProjectId, target: PlanTarget) -> Pending<()> {
        self.with(move |runtime| {
            let _setup = runtime.begin_setup(&project)?;
            runtime.update_project(&project, |project| {
                let proposal = proposal_mut(project)?;
                if proposal.begun {
                    return Err(msg!("plan-being-applied"));
                }
                proposal.target = match target {
                    PlanTarget::Selected => None,
                    PlanTarget::New => Some(random_id().into()),
                };
                Ok(())
            })
        })
    }

    /// Applies the project's plan, or completes a setup that was cut short. It starts nothing and spends no turn.
    /// `shown` is what the user has agreed to, and `progress` is told of each step as it begins.
    pub fn apply_plan(
        &self,
        project: ProjectId,
        shown: Vec<Change>,
        progress: impl Fn(Step) + Send + Sync + 'static,
    ) -> Pending<()> {
        self.task(|handle| async move {
            progress(Step::Check);
            let setup = handle.with(move |runtime| runtime.begin_setup(&project)).await?;
            let applied = setup.apply(shown.into(), progress).await;
            if let Err(why) = applied.clone() {
                let id = setup.project.id.clone();
                handle.post(move |runtime| runtime.log(&id, msg!("plan-log-halted", why = why), true));
            }
            applied
        })
    }

    /// Gives the plan up, and archives the chats that were made for it in vain.
    pub fn discard_plan(&self, project: ProjectId) -> Pending<()> {
        self.task(|handle| async move {
            let setup = handle.with(move |runtime| runtime.begin_setup(&project)).await?;
            setup.end(msg!("plan-log-discarded")).await
        })
    }
}

/// The one piece of work on a project's plan, among all processes.
struct Setup {
    _lock: DriverLock,
    handle: Handle,
    backend: Arc<dyn Backend>,
    /// As it was when the work began.
    project: Arc<Project>,
}

impl Runtime {
    fn begin_setup(&mut self, id: &ProjectId) -> Result<Setup, Msg> {
        let lock = DriverLock::take(&self.options.home, &format!("{id}-plan").into())?;
        let _lock = lock.ok_or_else(|| msg!("plan-being-applied"))?;
        self.reload_project(id)?;
        let project = self.project(id)?.project;
        Ok(Setup { _lock, handle: self.handle.clone(), backend: self.backend(project.backend), project })
    }

    /// Fails unless the stored team is the plan's, with each agent's chat and prompt file.
    fn verify_team(&mut self, id: &ProjectId) -> Result<(), Msg> {
        let project = self.project(id)?.project;
        for agent in Review::as_shown(&project, &[])?.planned(plan_of(&project)?) {
            let prompt_files = self.view.prompt_files(id, &agent.id);
            let file = prompt_files
                .zip(agent.prompt_file.as_ref())
                .and_then(|(prompt_files, file)| prompt_files.folder.text(file));
            if agent.chat.is_none() || (file.is_none() && !agent.prompt.is_empty()) {
                let fault = prompt_files.and_then(|prompt_files| prompt_files.fault.clone());
                return Err(fault.unwrap_or_else(|| msg!("plan-incomplete", name = &agent.name)));
            }
        }
        Ok(())
    }
}

impl Setup {
    fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Runtime, &ProjectId) -> Result<T, Msg> + Send + 'static,
    ) -> Pending<T> {
        let id = self.project.id.clone();
        self.handle.with(move |runtime| work(runtime, &id))
    }

    /// Changes the project, at Auto Stop, if its plan is still the one that the user has seen.
    fn change(
        &self,
        shown: &Arc<[Change]>,
        change: impl FnOnce(&mut Project, Review) -> Result<(), Msg> + Send + 'static,
    ) -> Pending<()> {
        let shown = shown.clone();
        self.with(move |runtime, id| {
            let known = runtime.project(id)?;
            known.may_add_agents()?;
            // A plan for a new workflow can still change the prompts of the selected one.
            let target = Some(target_of(&known.project)?).filter(|target| known.project.has_workflow(target));
            runtime.update_keeping_version(
                id,
                target.unwrap_or(&known.project.workflow.id),
                KeptBefore::Plan,
                |project| {
                    let review = Review::as_shown(project, &shown)?;
                    change(project, review)
                },
            )
        })
    }

    async fn apply(&self, shown: Arc<[Change]>, progress: impl Fn(Step)) -> Result<(), Msg> {
        self.backend.ready().await?;
        let project = self.project.clone();
        self.handle.blocking(move || folder::prepare(&project)).await?;
        // The target is stored, so that a setup which is cut short goes on there whatever is selected by then.
        let begin = |project: &mut Project, review: Review| {
            let proposal = proposal_mut(project)?;
            proposal.begun = true;
            proposal.target = Some(review.graph.id.clone());
            Ok(())
        };
        self.change(&shown, begin).await?;

        progress(Step::Chats);
        let chats = self.obtain_chats().await?;
        let made = chats.clone();
        self.change(&shown, |project, _| proposal_mut(project).map(|proposal| proposal.chats.extend(made))).await?;

        progress(Step::Names);
        // The calls run side by side, and those to one chat in order.
        let name = |(name, chat): &(String, ChatId)| [self.backend.rename(chat, name), self.backend.release(chat)];
        for call in chats.iter().flat_map(name).collect::<Vec<_>>() {
            call.await?;
        }

        progress(Step::Team);
        let store_team = move |project: &mut Project, review: Review| {
            let mut workflow = Workflow::clone(&review.graph);
            if !project.has_workflow(&workflow.id) {
                workflow.name = name_for_new_workflow(project)?;
            }
            for agent in &mut workflow.agents {
                let made = chats.iter().find(|(name, _)| *name == agent.name).map(|(_, chat)| chat.clone());
                agent.chat = agent.chat.take().or(made);
                if agent.id.is_empty() {
                    agent.id = random_id().into();
                }
            }
            project.put_workflow(workflow);
            project.select_workflow(&review.graph.id)
        };
        self.change(&shown, store_team).await?;

        progress(Step::Prompts);
        self.handle.sync_prompts(self.project.id.clone()).await?;

        progress(Step::Verify);
        self.with(Runtime::verify_team).await?;
        self.end(msg!("plan-log-applied")).await
    }

    /// A chat for each planned agent that has none: the one from an earlier attempt if Codex has kept it, or a draft.
    async fn obtain_chats(&self) -> Result<Vec<(String, ChatId)>, Msg> {
        let review = Review::of(&self.project)?;
        let earlier = &proposal(&self.project)?.chats;
        let mut chats = Vec::new();
        let mut drafts = Vec::new();
        for agent in review.planned(plan_of(&self.project)?).filter(|agent| agent.chat.is_none()) {
            let kept = match earlier.get(&agent.name) {
                Some(chat) => unless_gone(self.backend.chat(chat).await)?,
                None => None,
            };
            match kept {
                Some(kept) => chats.push((agent.name.clone(), kept.id)),
                None => drafts.push((agent.name.clone(), self.backend.draft(self.project.work_folder()))),
            }
        }
        for (name, draft) in drafts {
            chats.push((name, draft.await?));
        }
        Ok(chats)
    }

    /// Archives the plan's chats that no agent has got, says so, and forgets the plan.
    async fn end(&self, note: Msg) -> Result<(), Msg> {
        let project = self.with(|runtime, id| runtime.project(id)).await?.project;
        let is_used = |chat: &ChatId| project.workflow.agents.iter().any(|agent| agent.chat.as_ref() == Some(chat));
        let mut archived = Vec::new();
        for (name, chat) in proposal(&project)?.chats.iter().filter(|(_, chat)| !is_used(chat)) {
            archived.extend(unless_gone(self.backend.archive(chat).await)?.map(|()| name.clone()));
        }
        let ended = proposal(&self.project)?.handoff.clone();
        self.with(move |runtime, id| {
            runtime.update_project(id, |project| Ok(project.proposal.take_if(|plan| plan.handoff == ended)))?;
            runtime.log(id, note, false);
            if !archived.is_empty() {
                let report = msg!("plan-leftovers", count = archived.len(), names = archived.join(", "));
                runtime.log(id, report.clone(), true);
                runtime.notice(report);
            }
            Ok(())
        })
        .await
    }
}
