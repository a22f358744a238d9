//! Starts a new run from one of an earlier run's handoffs, with the chats and the files as they were then.

use std::path::PathBuf;
use std::sync::Arc;

use super::restore::Restoration;
use super::unknown;
use crate::backend::Backend;
use crate::base::{ChatId, HandoffId, Msg, ProjectId, RunId, TurnId};
use crate::engine::rewind::Point;
use crate::files::Change;
use crate::journal::Entry;
use crate::journal::run::RunRecord;
use crate::model::handoff::{HandoffContent, Purpose};
use crate::model::order::{Begin, Launch};
use crate::model::project::Project;
use crate::model::run_chat::{ChatPlan, ChatSource};
use crate::msg;
use crate::project::folder;
use crate::runtime::file_work::file_store_of;
use crate::runtime::{Handle, Pending, new_run_id};
use crate::store::Store;
use crate::workflow::Workflow;

/// How many entries after the run's last are searched for later turns in its chats. Beyond them their times tell.
const AFTERMATH: u64 = 1000;

/// What a rewind would do.
#[derive(Clone)]
pub struct RewindPlan {
    /// The files that it restores in the project's folder, by their paths from there.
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

    /// Whether the new run works in a copy, and so leaves the project's folder alone.
    pub fn is_isolated(&self) -> bool {
        self.project.is_isolated()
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
        let reading = self.whole_run(run.clone());
        self.task(|handle| async move {
            let timeline = reading.await?;
            if timeline.project.id != project {
                return Err(unknown(&run));
            }
            let planned = handle.beside_the_loop(move |store, data_folder| {
                let record = &timeline.run.record;
                let entries = entries_from(&store, record)?;
                let point =
                    Point::before(&handoff, &run, &timeline.graph, &entries).ok_or_else(|| unknown(&handoff))?;
                let is_undone =
                    |content: &HandoffContent| point.rewind.contents.iter().any(|open| open.id == content.id);
                let kept = timeline.sent().take_while(|(_, turn)| !is_undone(&turn.content));
                let delivered = kept.filter_map(|(_, turn)| turn.file.clone()).collect();
                let mut changed = Vec::new();
                if timeline.project.is_listed() {
                    let files = file_store_of(&data_folder, record)?;
                    if let Some(restoration) = Restoration::of(&files, record, point.files.as_ref())? {
                        changed.extend(restoration.paths(&files, record)?.into_iter().map(PathBuf::from));
                    }
                }
                let workflow = (**timeline.graph).clone();
                Ok(RewindPlan { changed, project: timeline.project, workflow, point, delivered })
            });
            planned.await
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
                if is_busy { Err(msg!("runs-rewind-busy")) } else { Ok((runtime.backend(view.project.backend), view)) }
            });
            let (backend, view) = found.await?;
            if plan.point.open_batches > 0 || view.state.as_item().is_some() {
                return Err(msg!("items-no-rewind").bad_input());
            }
            plan.project = view.project;
            backend.ready_for(plan.workflow.chats()).await?;
            if !plan.is_isolated() {
                let project = plan.project.clone();
                handle.blocking(move || folder::prepare(&project)).await?;
            }
            plan_chats(&*backend, &mut plan.workflow, &mut plan.point).await?;
            handle.start_rewound(plan).await
        })
    }

    async fn start_rewound(&self, plan: RewindPlan) -> Result<(ProjectId, RunId), Msg> {
        let RewindPlan { project, workflow, point, delivered, .. } = plan;
        let source = point.rewind.of.clone();
        let id = new_run_id();
        let drawn = !project.is_isolated() && project.has_agents_of(&workflow);
        let mut launch = Launch { id: id.clone(), workflow, drawn, begin: Begin::Rewind(point.rewind), files: None };
        if project.is_listed() {
            self.start_on_restored_files(self.lock_run(source).await?, point.files, launch).await?;
            return Ok((project.id.clone(), id));
        }
        if project.is_isolated() {
            let source = self.lock_run(source).await?;
            let at_start = source.record.files.as_ref().map(|whole| Change::new(&whole.from, &whole.from));
            launch.files = point.files.or(at_start);
            self.start_isolated_after(&source, launch).await?;
            return Ok((ProjectId::from(&*id), id));
        }
        // Runs with a run folder share the project's, so taking one's files back could take another's work with them.
        let extension = self.extension.clone();
        let workflow = launch.workflow.clone();
        let run = self.blocking(move || extension.copy_run(&project, &workflow, &delivered)).await?;
        let ids = (run.project.clone(), run.id.clone());
        launch.id = run.id.clone();
        self.with(move |runtime| runtime.start_apart(run, launch).map(|()| ids)).await
    }
}

/// The entries of the run's project from the run's start on.
pub(in crate::runtime) fn entries_from(store: &Store, run: &RunRecord) -> Result<Vec<Entry>, Msg> {
    store.read(|reader| reader.entries(&run.project, run.first..=run.last + AFTERMATH))
}

/// Finds where each chat stood. The new run makes the forks when it needs them, so a rewind that fails leaves none.
pub(in crate::runtime) async fn plan_chats(
    backend: &dyn Backend,
    workflow: &mut Workflow,
    point: &mut Point,
) -> Result<(), Msg> {
    for agent in &mut workflow.agents {
        // It tells which provider's login the run needs.
        agent.chat = point.chats.get(&(agent.id.clone(), None)).map(|source| source.chat.clone());
    }
    for ((agent, origin), ChatSource { chat, last_turn }) in point.chats.clone() {
        let name = workflow.agent(&agent).map_or("", |agent| &agent.name);
        let unforkable = |why: Msg| msg!("runs-rewind-no-fork", name = name, why = why);
        let last_turn = match last_turn {
            Some(turn) => Some(turn),
            None => last_kept(backend, &chat, point).await.map_err(unforkable)?,
        };
        if last_turn.is_some() {
            point.rewind.chats.push(ChatPlan { agent, origin, source: Some(ChatSource { chat, last_turn }) });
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
