//! Starts a run, once all has been checked that can be before a turn is spent.

use std::path::Path;
use std::sync::Arc;

use super::chats::Draft;
use super::{Handle, Pending, now, random_id};
use crate::backend::Backend;
use crate::base::{ChatId, Msg, MsgKind, ProjectId, RunId, TurnId, WorkflowId};
use crate::model::access::{Grant, WriteScope};
use crate::model::backend::BackendId;
use crate::model::chat::{Attachment, Outcome};
use crate::model::handoff::{Payload, Source};
use crate::model::order::{Begin, Launch, Order};
use crate::model::project::Project;
use crate::msg;
use crate::project::files;
use crate::workflow::graph::Graph;
use crate::workflow::{Agent, Kind, StartSource, Workflow, templates, validate};

/// The text of a file that the user names, however an editor saved it.
pub fn read_text(path: &Path, megabytes: u64) -> Result<String, Msg> {
    files::read_text(path, megabytes)
}

/// An ID that sorts by the time of the start.
pub fn new_run_id() -> RunId {
    format!("run-{}-{}", chrono::Utc::now().format("%Y%m%d-%H%M%S"), &random_id()[..6]).into()
}

/// What the user asks of a new run.
#[derive(Clone, Debug, Default)]
pub struct RunRequest {
    pub workflow: WorkflowChoice,
    /// Takes the place of Start's text.
    pub task: Option<String>,
    /// They go to the first agents with the task.
    pub attachments: Vec<Attachment>,
    /// What the run may do beyond what its project allows.
    pub grant: Grant,
    /// For an isolated run: takes the place of the project's write scope.
    pub write: Option<WriteScope>,
}

#[derive(Clone, Debug, Default)]
pub enum WorkflowChoice {
    #[default]
    Selected,
    /// One of the project's.
    Drawn(WorkflowId),
    /// One that brings its own agents, and leaves the project's alone.
    File(Box<Workflow>),
}

impl Handle {
    /// Fails, naming the cause, unless Codex can run turns now.
    pub fn codex_ready(&self) -> Pending<()> {
        self.task(|handle| async move {
            handle.backend(BackendId::default()).await?.ready().await?;
            Ok(())
        })
    }

    /// The same for the agents of one workflow, whose chats may all be with providers that need no login.
    pub fn codex_ready_for(&self, workflow: &Workflow) -> Pending<()> {
        let chats = workflow.chats();
        self.task(|handle| async move {
            handle.backend(BackendId::default()).await?.ready_for(chats).await?;
            Ok(())
        })
    }

    /// Auto Start: starts a run of `workflow`, or of the selected one. `input` takes the place of Start's text.
    /// Fails with [`MsgKind::NoTask`] if there is nothing to go on.
    pub fn start_run(&self, project: ProjectId, workflow: Option<Workflow>, input: Option<String>) -> Pending<RunId> {
        let workflow = workflow.map_or(WorkflowChoice::Selected, |workflow| WorkflowChoice::File(Box::new(workflow)));
        self.start_requested(project, RunRequest { workflow, task: input, ..RunRequest::default() })
    }

    /// Starts a run in the project's folder. Fails like [`Handle::start_run`].
    pub fn start_requested(&self, project: ProjectId, request: RunRequest) -> Pending<RunId> {
        self.task(|handle| async move {
            let grant = request.grant;
            let launch = handle.prepare_launch(project.clone(), request).await?;
            if grant != Grant::default() {
                let id = project.clone();
                let run = launch.id.clone();
                handle.with(move |runtime| runtime.grant(&id, run, grant)).await?;
            }
            handle.launch(project, launch).await
        })
    }

    /// The valid workflow that the request means, with its prompts as they are now, and what Start sends.
    pub(super) async fn prepare_launch(&self, project: ProjectId, request: RunRequest) -> Result<Launch, Msg> {
        let RunRequest { workflow: choice, task, attachments, .. } = request;
        let drawn = !matches!(choice, WorkflowChoice::File(_));
        if drawn {
            self.sync_prompts(project.clone()).await?;
        }
        let found = self.with(move |runtime| {
            let mut workflow = match choice {
                WorkflowChoice::Selected => {
                    let selected = runtime.project(&project)?.project.workflow.id.clone();
                    runtime.workflow_to_run(&project, &selected)?
                }
                WorkflowChoice::Drawn(id) => runtime.workflow_to_run(&project, &id)?,
                WorkflowChoice::File(workflow) => *workflow,
            };
            templates::update_old_checks(&mut workflow);
            let view = runtime.project(&project)?;
            Ok((runtime.backend(view.project.backend), view, workflow))
        });
        let (backend, view, workflow) = found.await?;
        let graph = Graph::new(workflow);
        refuse_problems(&graph)?;
        let is_told = |name: &str| {
            drawn && view.state.handoffs.iter().any(|open| open.content.run.is_none() && open.content.to == name)
        };
        let begin = match beginning(&graph, task, &*backend, is_told).await? {
            Begin::Signal(text) => {
                let draft = Draft { text, attachments, ..Draft::default() };
                self.check_draft(&draft).await?;
                if draft.attachments.is_empty() {
                    Begin::Signal(draft.text)
                } else {
                    Begin::WithAttachments { text: draft.text, attachments: draft.attachments }
                }
            }
            begin => begin,
        };
        Ok(Launch { id: new_run_id(), workflow: (*graph).clone(), drawn, begin, files: None })
    }

    /// Checks the workflow, Codex and the folder, and starts the run. Agents that have no ID get one.
    pub fn launch(&self, project: ProjectId, mut launch: Launch) -> Pending<RunId> {
        self.task(|handle| async move {
            refuse_problems(&Graph::new(launch.workflow.clone()))?;
            give_ids(&mut launch.workflow);
            let run = launch.id.clone();
            let stored = handle.load_project(project.clone()).await?.project;
            handle.check_backend_and_sandbox(stored, &launch).await?;
            handle.order_here(project, Order::Start(Box::new(launch))).await.map(|()| run)
        })
    }

    /// Fails if the run's first turn would, so that no run is stored for nothing.
    pub(super) async fn check_backend_and_sandbox(&self, project: Arc<Project>, launch: &Launch) -> Result<(), Msg> {
        self.backend(project.backend).await?.ready_for(launch.workflow.chats()).await?;
        let run = launch.id.clone();
        let plan = self.with(move |runtime| runtime.sandbox(project, Some(run), None)).await?;
        self.blocking(move || plan.make()).await.map(drop)
    }
}

pub(super) fn give_ids(workflow: &mut Workflow) {
    for agent in workflow.agents.iter_mut().filter(|agent| agent.id.is_empty()) {
        agent.id = random_id().into();
    }
}

fn refuse_problems(graph: &Graph) -> Result<(), Msg> {
    match validate::problems(graph, now(), &chrono::Local).into_iter().find(|problem| !problem.hint) {
        Some(problem) => Err(msg!("start-invalid", problem = problem.msg).of_kind(MsgKind::InvalidWorkflow)),
        None => Ok(()),
    }
}

/// What Start sends. `is_told` says whether the user has a message on its way to the agent of that name.
async fn beginning(
    graph: &Graph,
    input: Option<String>,
    backend: &dyn Backend,
    is_told: impl Fn(&str) -> bool,
) -> Result<Begin, Msg> {
    let input = input.filter(|input| !input.trim().is_empty());
    let Some(Kind::Start { text, source }) = graph.start().map(|start| graph.kind(start)) else {
        if input.is_some() {
            return Err(msg!("start-takes-no-input").bad_input());
        }
        return Ok(Begin::Signal(String::new()));
    };
    if let Some(input) = input {
        return Ok(Begin::Signal(input));
    }
    let agents = graph.first_agents();
    if let (StartSource::LastAnswer, [agent]) = (source, &agents[..]) {
        return from_last_answer(agent, backend).await;
    }
    if text.trim().is_empty() {
        // Each agent acts on the latest instruction in its chat. A Check needs none.
        for agent in agents {
            if !is_told(&agent.name) && !has_history(agent, backend).await? {
                return Err(msg!("start-needs-task", name = &agent.name).of_kind(MsgKind::NoTask));
            }
        }
        return Ok(Begin::Signal(String::new()));
    }
    Ok(Begin::Signal(text.clone()))
}

async fn has_history(agent: &Agent, backend: &dyn Backend) -> Result<bool, Msg> {
    match &agent.chat {
        Some(chat) => Ok(!backend.history(chat, None, 1).await?.turns.is_empty()),
        None => Ok(false),
    }
}

async fn from_last_answer(agent: &Agent, backend: &dyn Backend) -> Result<Begin, Msg> {
    let answer = match &agent.chat {
        Some(chat) => last_answer(backend, chat).await?,
        None => None,
    };
    let (turn, text) = answer.ok_or_else(|| msg!("start-no-answer", name = &agent.name).bad_input())?;
    let from = Source::Agent { name: agent.name.clone(), status: None, chat: agent.chat.clone(), turn: Some(turn) };
    Ok(Begin::Answer(Payload::of(from, text)))
}

/// The chat's last finished answer, and its turn.
pub(super) async fn last_answer(backend: &dyn Backend, chat: &ChatId) -> Result<Option<(TurnId, String)>, Msg> {
    let mut cursor = None;
    loop {
        let page = backend.history(chat, cursor, 5).await?;
        let answer = page.turns.into_iter().find_map(|turn| match turn.outcome {
            Some(Outcome::Answer(text)) if !text.trim().is_empty() => Some((turn.id, text)),
            _ => None,
        });
        if answer.is_some() || page.next.is_none() {
            return Ok(answer);
        }
        cursor = page.next;
    }
}
