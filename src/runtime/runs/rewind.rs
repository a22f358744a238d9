//! Starts a new run from one of an earlier run's handoffs, in forks of the chats as they were then.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::artifacts::written;
use super::timeline::Timeline;
use super::{open, unknown, whole};
use crate::backend::Backend;
use crate::base::{ChatId, HandoffId, Msg, ProjectId, RunId, Time, TurnId};
use crate::engine::rewind::Point;
use crate::model::handoff::{HandoffContent, Purpose};
use crate::model::order::{Begin, Launch, Order};
use crate::model::project::Project;
use crate::model::run_chat::{ChatPlan, ChatSource};
use crate::msg;
use crate::project::folder;
use crate::runtime::{Handle, Pending, new_run_id};
use crate::workflow::Workflow;

/// How many entries after the run's last are searched for later turns in its chats. Beyond them their times tell.
const AFTERMATH: u64 = 1000;

/// What a rewind would do.
#[derive(Clone)]
pub struct RewindPlan {
    /// The files that have changed since then, and stay as they are now.
    pub changed: Vec<PathBuf>,
    project: Arc<Project>,
    workflow: Workflow,
    point: Point,
    /// The run folder's files that had been delivered by then.
    delivered: Vec<String>,
}

impl RewindPlan {
    /// The chosen handoff, and then the others that were open and are sent again with it.
    pub fn contents(&self) -> &[HandoffContent] {
        &self.point.rewind.contents
    }

    /// If the chosen handoff is the task, the new run's Start holds it as edited, and so does its `input.md`.
    fn keep_edited_task(&mut self) {
        let chosen = &self.point.rewind.contents[0];
        if chosen.purpose == Purpose::Start {
            self.workflow.set_task(chosen.payload.text());
            self.point.rewind.background.task = chosen.payload.text().to_owned();
        }
    }
}

impl Handle {
    pub fn plan_rewind(&self, project: ProjectId, run: RunId, handoff: HandoffId) -> Pending<RewindPlan> {
        self.read_runs(move |store, home| {
            let timeline = whole(store, open(store, home, &run)?)?;
            let seqs = timeline.run.record.first..=timeline.run.record.last + AFTERMATH;
            let entries = store.read(|reader| reader.entries(&project, seqs))?;
            let point = Point::before(&handoff, &run, &timeline.graph, &entries).ok_or_else(|| unknown(&handoff))?;
            let is_undone = |content: &HandoffContent| point.rewind.contents.iter().any(|open| open.id == content.id);
            let kept = timeline.sent().take_while(|(_, turn)| !is_undone(&turn.content)).count();
            let delivered = timeline.sent().take(kept).filter_map(|(_, turn)| turn.file.clone()).collect();
            let changed = changed_since(&timeline, kept, point.at);
            Ok(RewindPlan {
                changed,
                project: timeline.project,
                workflow: (**timeline.graph).clone(),
                point,
                delivered,
            })
        })
    }

    /// Carries the plan out, with `texts` in the place of the chosen handoff's parts. Gives the new run.
    pub fn rewind(&self, mut plan: RewindPlan, texts: Vec<String>) -> Pending<(ProjectId, RunId)> {
        for (part, text) in plan.point.rewind.contents[0].payload.parts.iter_mut().zip(texts) {
            part.text = text;
        }
        plan.keep_edited_task();
        self.task(|handle| async move {
            let id = plan.project.id.clone();
            let found = handle.with(move |runtime| {
                let view = runtime.project(&id)?;
                let is_busy = view.state.is_running() && view.state.is_live();
                if is_busy { Err(msg!("runs-rewind-busy")) } else { Ok((runtime.backend(view.project.demo), view)) }
            });
            let (backend, view) = found.await?;
            if plan.point.open_batches > 0 || view.state.as_item().is_some() {
                return Err(msg!("items-no-rewind"));
            }
            plan.project = view.project;
            backend.ready_for(plan.workflow.chats()).await?;
            folder::prepare(&plan.project)?;
            plan_chats(&*backend, &mut plan).await?;
            handle.start_rewound(plan).await
        })
    }

    async fn start_rewound(&self, plan: RewindPlan) -> Result<(ProjectId, RunId), Msg> {
        let RewindPlan { project, workflow, point, delivered, .. } = plan;
        let is_own = |agent| project.workflow.agent(agent).is_some();
        let drawn = workflow.agents.iter().map(|agent| &agent.id).all(is_own);
        let mut launch = Launch { id: new_run_id(), workflow, drawn, begin: Begin::Rewind(point.rewind), files: None };
        if project.is_listed() {
            let id = launch.id.clone();
            self.order_here(project.id.clone(), Order::Start(Box::new(launch))).await?;
            return Ok((project.id.clone(), id));
        }
        let started = self.with(move |runtime| {
            let run = runtime.copy_harness(&project, &launch.workflow, &delivered)?;
            let ids = (run.project.clone(), run.id.clone());
            launch.id = run.id.clone();
            runtime.start_apart(run, launch).map(|()| ids)
        });
        started.await
    }
}

/// Finds where each chat stood. The new run makes the forks when it needs them, so a rewind that fails leaves none.
async fn plan_chats(backend: &dyn Backend, plan: &mut RewindPlan) -> Result<(), Msg> {
    for agent in &mut plan.workflow.agents {
        // It tells which provider's login the run needs.
        agent.chat = plan.point.chats.get(&(agent.id.clone(), None)).map(|source| source.chat.clone());
    }
    for ((agent, origin), ChatSource { chat, last_turn }) in plan.point.chats.clone() {
        let name = plan.workflow.agent(&agent).map_or("", |agent| &agent.name);
        let unforkable = |why: Msg| msg!("runs-rewind-no-fork", name = name, why = why);
        let last_turn = match last_turn {
            Some(turn) => Some(turn),
            None => last_kept(backend, &chat, &plan.point).await.map_err(unforkable)?,
        };
        if last_turn.is_some() {
            plan.point.rewind.chats.push(ChatPlan { agent, origin, source: Some(ChatSource { chat, last_turn }) });
        }
    }
    Ok(())
}

async fn last_kept(backend: &dyn Backend, chat: &ChatId, point: &Point) -> Result<Option<TurnId>, Msg> {
    let mut cursor = None;
    loop {
        let page = backend.history(chat, cursor, 50).await?;
        let kept = page.turns.into_iter().find(|turn| point.keeps(turn));
        if kept.is_some() || page.next.is_none() {
            return Ok(kept.map(|turn| turn.id));
        }
        cursor = page.next;
    }
}

/// What the turns after the first `kept` patched, and what a command or anyone else has written since `time`.
fn changed_since(timeline: &Timeline, kept: usize, time: Time) -> Vec<PathBuf> {
    let project = &timeline.project;
    let work = timeline.project.work_folder();
    let patched = timeline.sent().skip(kept).flat_map(|(_, turn)| turn.changes()).map(|change| work.join(&change.path));
    let written = written(project, time + 1..=Time::MAX).map(|file| file.path);
    let below = |path: PathBuf| Some(path.strip_prefix(&work).ok()?.to_owned());
    patched.chain(written).filter_map(below).collect::<BTreeSet<PathBuf>>().into_iter().collect()
}
