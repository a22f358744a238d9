//! Starts a new run from one of an earlier run's handoffs, with the chats and the files as they were then.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::restore::Restoration;
use super::timeline::Timeline;
use super::unknown;
use crate::backend::Backend;
use crate::base::{ChatId, HandoffId, Msg, ProjectId, RunId, TurnId};
use crate::engine::rewind::Point;
use crate::files::Change;
use crate::journal::Entry;
use crate::journal::run::RunRecord;
use crate::model::handoff::{HandoffContent, Purpose, Source};
use crate::model::order::{Begin, Launch};
use crate::model::project::Project;
use crate::model::run_chat::{ChatPlan, ChatSource};
use crate::msg;
use crate::project::files::unwritable;
use crate::project::folder;
use crate::runtime::file_work::file_store_of;
use crate::runtime::{Handle, Pending, new_run_id};
use crate::store::{Store, run_folder};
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
    /// Set if the chosen handoff is a child run's. The fields above are then its parent's.
    item: Option<ItemPoint>,
}

#[derive(Clone)]
struct ItemPoint {
    run: RunId,
    workflow: Workflow,
    point: Point,
}

impl RewindPlan {
    /// The chosen handoff, and then the others that were open and are sent again with it.
    pub fn contents(&self) -> Vec<&HandoffContent> {
        let points = self.item.iter().map(|item| &item.point).chain([&self.point]);
        points.flat_map(|point| &point.rewind.contents).collect()
    }

    /// The other items and attempts that were not done, and so begin again.
    pub fn items_done_again(&self) -> Vec<Msg> {
        let is_chosen = |run: &RunId| self.item.as_ref().is_some_and(|item| item.run == *run);
        let items = self.point.rewind.batches.iter().flat_map(|batch| &batch.items);
        items.filter(|item| item.has_work_left() && !is_chosen(&item.run)).map(|item| item.label.title()).collect()
    }

    /// Whether the new run works in a copy, and so leaves the project's folder alone.
    pub fn is_isolated(&self) -> bool {
        self.project.is_isolated()
    }

    /// If the chosen handoff is the task, the new run's Start holds it as edited, and so does its `input.md`.
    fn edit(&mut self, texts: Vec<String>) {
        let point = self.item.as_mut().map_or(&mut self.point, |item| &mut item.point);
        let chosen = &mut point.rewind.contents[0];
        for (part, text) in chosen.payload.parts.iter_mut().zip(texts) {
            part.text = text;
        }
        if chosen.purpose == Purpose::Start {
            self.workflow.set_task(chosen.payload.text());
            point.rewind.background.task = chosen.payload.text().to_owned();
        }
    }

    /// The plan for the timeline's own run, without the files that it restores.
    fn at_handoff(store: &Store, timeline: &Timeline, handoff: &HandoffId) -> Result<Self, Msg> {
        let record = &timeline.run.record;
        let entries = entries_from(store, record)?;
        let point = Point::before(handoff, &record.id, &timeline.graph, &entries).ok_or_else(|| unknown(handoff))?;
        let is_undone = |content: &HandoffContent| point.rewind.contents.iter().any(|open| open.id == content.id);
        let kept = timeline.sent().take_while(|(_, turn)| !is_undone(&turn.content));
        let delivered = kept.filter_map(|(_, turn)| turn.file.clone()).collect();
        let workflow = (**timeline.graph).clone();
        Ok(Self { changed: Vec::new(), project: timeline.project.clone(), workflow, point, delivered, item: None })
    }

    /// A child run cannot go on by itself, so its parent is rewound to where it began the child.
    fn within(self, store: &Store, parent: &RunRecord) -> Result<Self, Msg> {
        let (project, workflow) = store
            .read(|reader| Ok(reader.project(&parent.project)?.zip(reader.run_workflow(&parent.id)?)))?
            .ok_or_else(|| unknown(&parent.id))?;
        let run = self.point.rewind.of.clone();
        let point = Point::at_start_of(&run, &parent.id, &workflow, &entries_from(store, parent)?)
            .ok_or_else(|| unknown(&run))?;
        let item = Some(ItemPoint { run, workflow: self.workflow, point: self.point });
        Ok(Self { changed: Vec::new(), project: Arc::new(project), workflow, point, delivered: Vec::new(), item })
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
                let mut plan = RewindPlan::at_handoff(&store, &timeline, &handoff)?;
                let mut record = timeline.run.record;
                if let Some(parent) = &record.parent {
                    record = store.read(|reader| reader.run(parent))?.ok_or_else(|| unknown(parent))?;
                    plan = plan.within(&store, &record)?;
                }
                if plan.point.unrecorded_batches > 0 {
                    return Err(msg!("items-no-rewind").bad_input());
                }
                if plan.project.is_listed() {
                    let files = file_store_of(&data_folder, &record)?;
                    if let Some(restoration) = Restoration::of(&files, &record, plan.point.files.as_ref())? {
                        plan.changed.extend(restoration.paths(&files, &record)?.into_iter().map(PathBuf::from));
                    }
                }
                Ok(plan)
            });
            planned.await
        })
    }

    /// Carries the plan out, with `texts` in the place of the chosen handoff's parts. Gives the new run.
    pub fn rewind(&self, mut plan: RewindPlan, texts: Vec<String>) -> Pending<(ProjectId, RunId)> {
        plan.edit(texts);
        self.task(|handle| async move {
            let id = plan.project.id.clone();
            if plan.item.is_some() && plan.project.is_listed() {
                // The caller knows only the child's workplace.
                handle.claim(id.clone()).await?;
            }
            let found = handle.with(move |runtime| {
                let view = runtime.project(&id)?;
                let is_busy = view.state.goes_on_by_itself();
                if is_busy { Err(msg!("runs-rewind-busy")) } else { Ok((runtime.backend(view.project.backend), view)) }
            });
            let (backend, view) = found.await?;
            plan.project = view.project;
            backend.ready_for(plan.workflow.chats()).await?;
            if !plan.is_isolated() {
                let project = plan.project.clone();
                handle.blocking(move || folder::prepare(&project)).await?;
            }
            plan_chats(&*backend, &mut plan.workflow, &mut plan.point).await?;
            if let Some(ItemPoint { run, mut workflow, mut point }) = plan.item.take() {
                plan_chats(&*backend, &mut workflow, &mut point).await?;
                plan.point.continue_item(&run, point);
            }

            let id = new_run_id();
            let new_run = id.clone();
            let (plan, copied) = handle
                .beside_the_loop(move |_, data_folder| {
                    let copied = copy_patches_for_judges(&mut plan, &data_folder, &new_run)?;
                    Ok((plan, copied))
                })
                .await?;
            let started = handle.start_rewound(plan, id).await;
            if let (Err(_), Some(folder)) = (&started, copied) {
                handle.blocking(move || Ok(std::fs::remove_dir_all(folder).ok())).await?;
            }
            started
        })
    }

    async fn start_rewound(&self, plan: RewindPlan, id: RunId) -> Result<(ProjectId, RunId), Msg> {
        let RewindPlan { project, workflow, point, delivered, .. } = plan;
        let source = point.rewind.of.clone();
        let drawn = !project.is_isolated() && project.has_agents_of(&workflow);
        let mut launch = Launch { id: id.clone(), workflow, drawn, begin: Begin::Rewind(point.rewind), files: None };
        if project.is_listed() {
            self.start_on_restored_files(self.lock_run(source).await?, point.files, launch).await?;
            return Ok((project.id.clone(), id));
        }
        if project.is_isolated() {
            let source = self.lock_run(source).await?;
            self.activity.final_step(msg!("activity-starting"))?;
            let at_start = source.record.files.as_ref().map(|whole| Change::new(&whole.from, &whole.from));
            launch.files = point.files.or(at_start);
            self.start_isolated_after(&source, launch).await?;
            return Ok((id.workplace(), id));
        }
        self.activity.final_step(msg!("activity-starting"))?;
        // Runs with a run folder share the project's, so taking one's files back could take another's work with them.
        let extension = self.extension.clone();
        let workflow = launch.workflow.clone();
        let run = self.blocking(move || extension.copy_run(&project, &workflow, &delivered)).await?;
        let ids = (run.project.clone(), run.id.clone());
        launch.id = run.id.clone();
        self.with(move |runtime| runtime.start_apart(run, launch).map(|()| ids)).await
    }
}

/// A judge's handoff names each attempt's diff as a file, and agents can read only their own run's. Gives the folder of
/// the new run if anything was copied there.
fn copy_patches_for_judges(plan: &mut RewindPlan, data_folder: &Path, new_run: &RunId) -> Result<Option<PathBuf>, Msg> {
    let from = plan.project.handoff_folder(data_folder, Some(&plan.point.rewind.of));
    let to = plan.project.handoff_folder(data_folder, Some(new_run));
    let parts = plan.point.rewind.contents.iter_mut().flat_map(|content| &mut content.payload.parts);
    let mut folder = None;
    for heading in parts.filter(|part| matches!(part.from, Source::Attempt { .. })) {
        for file in std::fs::read_dir(&from).into_iter().flatten().flatten() {
            let named = file.path().display().to_string();
            if heading.text.contains(&named) {
                let copy = to.join(file.file_name());
                let copying = std::fs::create_dir_all(&to).and_then(|()| std::fs::copy(file.path(), &copy));
                copying.map_err(|cause| unwritable(&copy, cause))?;
                heading.text = heading.text.replace(&named, &copy.display().to_string());
                folder = Some(run_folder(data_folder, new_run));
            }
        }
    }
    Ok(folder)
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
