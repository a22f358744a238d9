//! Runs as they are looked back on: their list, their timelines, their files and reports, deleting and rewinding them.

mod artifacts;
pub(super) mod opening;
mod report;
mod restore;
pub mod review;
mod rewind;
mod summary;
pub mod timeline;
mod winding_up;
mod words;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use artifacts::admit;
pub use artifacts::{Artifact, Content};
pub use rewind::RewindPlan;
pub(super) use rewind::{entries_from, plan_chats};
pub use summary::{Progress, RunSummary};

use self::timeline::Timeline;
use super::{Extension, Handle, Pending, Runtime};
use crate::base::{Msg, MsgKind, ProjectId, RunId};
use crate::journal::Entry;
use crate::journal::run::RunRecord;
use crate::model::project::Project;
use crate::msg;
use crate::project::files::unwritable;
use crate::store::Store;
use crate::workflow::graph::Graph;

/// How many entries are read at a time, so that a long run shows at once and fills in.
const PAGE: u64 = 2000;

/// Enough to fill a screen, also where the runs of other projects lie between.
const FIRST_RUNS: usize = 300;

/// A run as the list shows it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listed {
    /// Its `project` is empty for a run that only a run folder tells of.
    pub record: RunRecord,
    /// By [`Project::folder_key`].
    pub folder: String,
    pub run_state: RunState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RunState {
    #[default]
    NotStarted,
    Running,
    Paused,
    NeedsYou,
    Failed,
    Finished,
    Stopped,
    /// Only its folder tells of it, and says that it is open.
    Unfinished,
}

impl RunState {
    pub fn msg(self) -> Msg {
        match self {
            RunState::NotStarted => msg!("runs-state-not-started"),
            RunState::Running => msg!("runs-state-running"),
            RunState::Paused => msg!("runs-state-paused"),
            RunState::NeedsYou => msg!("runs-state-needs-you"),
            RunState::Failed => msg!("runs-state-failed"),
            RunState::Finished => msg!("runs-state-finished"),
            RunState::Stopped => msg!("runs-state-stopped"),
            RunState::Unfinished => msg!("runs-state-unfinished"),
        }
    }
}

impl Listed {
    fn stored(record: RunRecord) -> Self {
        let run_state = match (record.end, record.inbox_item.as_ref().map(|reason| reason.kind)) {
            (Some(end), _) if end.is_finished() => RunState::Finished,
            (Some(_), _) => RunState::Stopped,
            (None, _) if !record.has_begun() => RunState::NotStarted,
            (None, None) => RunState::Running,
            (None, Some(MsgKind::Paused)) => RunState::Paused,
            (None, Some(MsgKind::Failure)) => RunState::Failed,
            (None, Some(_)) => RunState::NeedsYou,
        };
        Self { folder: record.folder_key(), record, run_state }
    }

    /// Its task, or else its workflow's name.
    pub fn title(&self) -> &str {
        self.record.title()
    }

    /// Whether this program holds its journal, so that it can be steered and rewound.
    pub fn is_stored(&self) -> bool {
        !self.record.project.is_empty()
    }

    pub fn is_open(&self) -> bool {
        self.is_stored() && self.record.has_begun() && self.record.end.is_none()
    }
}

/// Entries that a timeline has not seen yet.
pub struct TimelinePage {
    run: Listed,
    entries: Vec<Entry>,
    seen: u64,
    is_whole: bool,
}

impl Timeline {
    pub fn extend(&mut self, timeline_page: TimelinePage) {
        self.run = timeline_page.run;
        self.seen = timeline_page.seen;
        self.is_whole = timeline_page.is_whole;
        timeline_page.entries.into_iter().for_each(|entry| self.absorb(entry));
    }
}

impl Handle {
    /// Every run, newest first. Run folders that `earlier` tells of are not read again.
    pub fn runs(&self, earlier: Arc<Vec<Listed>>) -> Pending<Arc<Vec<Listed>>> {
        self.read_runs(move |store, extension| {
            let stored = store.read(|reader| reader.all_runs())?;
            let mut runs: Vec<Listed> = stored.into_iter().map(Listed::stored).collect();
            let known: HashSet<RunId> = runs.iter().map(|run| run.record.id.clone()).collect();
            let settled = earlier.iter().filter(|run| !run.is_stored() && run.record.end.is_some());
            let settled: HashMap<&RunId, &Listed> = settled.map(|run| (&run.record.id, run)).collect();
            for (id, folder) in extension.run_folders()?.into_iter().filter(|(id, _)| !known.contains(id)) {
                runs.extend(settled.get(&id).map(|&run| run.clone()).or_else(|| extension.listed_from(&folder).ok()));
            }
            Ok(newest_first(runs))
        })
    }

    /// The start of [`Handle::runs`], to show while a long list is read. Empty for a short one, which comes as soon.
    pub fn newest_runs(&self) -> Pending<Arc<Vec<Listed>>> {
        self.beside_the_loop(|store, _| {
            let stored = store.read(|reader| reader.newest_runs(FIRST_RUNS))?;
            if stored.len() < FIRST_RUNS {
                return Ok(Arc::default());
            }
            Ok(newest_first(stored.into_iter().map(Listed::stored).collect()))
        })
    }

    /// The start of a run's timeline.
    pub fn open_run(&self, run: RunId) -> Pending<Timeline> {
        self.read_runs(move |store, extension| open(store, extension, &run))
    }

    pub fn next_timeline_page(&self, timeline: &Timeline) -> Pending<TimelinePage> {
        let project = timeline.project.clone();
        let run = timeline.run.record.id.clone();
        let seen = timeline.seen;
        self.read_runs(move |store, _| timeline_page(store, &project, &run, seen))
    }

    /// A run's timeline to its end.
    pub fn whole_run(&self, run: RunId) -> Pending<Timeline> {
        self.read_runs(move |store, extension| whole(store, open(store, extension, &run)?))
    }

    /// Erases a run that has ended, with its checkpoints and its run folder. Its chats and the user's files stay.
    pub fn delete_run(&self, run: &Listed) -> Pending<()> {
        let owner = run.record.owner().cloned();
        let RunRecord { id, project, .. } = run.record.clone();
        self.task(|handle| async move {
            let locked = handle.lock_for_deleting(id.clone()).await?;
            let parent = id.clone();
            let gone =
                handle.beside_the_loop(move |store, _| store.read(|reader| reader.run_with_children(&parent))).await?;
            handle.activity.final_step(msg!("activity-deleting"))?;
            let stored = id.clone();
            let folder = match handle.with(move |runtime| runtime.forget_run(&project, &stored)).await {
                Err(error) if error.kind == MsgKind::UnknownProject => {
                    Some(handle.read_runs(move |_, extension| extension.run_folder(&id)).await?)
                }
                forgotten => forgotten?,
            };
            drop(locked);
            let released = match owner {
                Some(owner) if !owner.is_empty() => handle.release_runs(owner, gone).await,
                _ => Ok(()),
            };
            handle.activity.step(msg!("activity-erasing"))?;
            let erased = handle.erase_deleted().await;
            if let Some(folder) = folder {
                let remove = move || match std::fs::remove_dir_all(&folder) {
                    Err(cause) if folder.exists() => Err(unwritable(&folder, cause)),
                    _ => Ok(()),
                };
                handle.blocking(remove).await?;
            }
            erased.and(released)
        })
    }

    /// Runs `work` beside the loop, with the store and the keeper of the run folders.
    fn read_runs<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store, &dyn Extension) -> Result<T, Msg> + Send + 'static,
    ) -> Pending<T> {
        let extension = self.extension.clone();
        self.beside_the_loop(move |store, _| work(&store, &*extension))
    }
}

impl Runtime {
    /// Takes the run out of the store, and gives its run folder.
    fn forget_run(&mut self, project: &ProjectId, run: &RunId) -> Result<Option<PathBuf>, Msg> {
        let id = if project.is_empty() { run.workplace() } else { project.clone() };
        // Another process may have ended the run since the view was last brought up to date.
        self.reload_project(&id)?;
        let view = self.project(&id)?;
        let works = view.state.handoffs.iter().any(|open| open.content.run.as_ref() == Some(run));
        if works || view.state.open_run().is_some_and(|open| open.id == *run) {
            return Err(msg!("runs-still-open").bad_input());
        }
        let record = self.store.read(|reader| reader.run(run))?.ok_or_else(|| unknown(run))?;
        self.store.write(|writer| writer.delete_run(&record))?;
        self.reload_project(&id).map(|()| view.project.run_folder().map(Path::to_owned))
    }
}

pub(crate) fn unknown(run: &str) -> Msg {
    msg!("runs-unknown", run = run).bad_input()
}

fn newest_first(mut runs: Vec<Listed>) -> Arc<Vec<Listed>> {
    runs.sort_by_key(|run| std::cmp::Reverse((run.record.created, run.record.first)));
    Arc::new(runs)
}

fn open(store: &Store, extension: &dyn Extension, run: &RunId) -> Result<Timeline, Msg> {
    let found = store.read(|reader| {
        let Some(record) = reader.run(run)? else { return Ok(None) };
        Ok(reader.project(&record.project)?.zip(reader.run_workflow(run)?))
    })?;
    let Some((project, workflow)) = found else { return extension.timeline_from(&extension.run_folder(run)?) };
    let first = timeline_page(store, &project, run, 0)?;
    let mut timeline = Timeline::new(Listed::default(), Arc::new(project), Arc::new(Graph::new(workflow)));
    timeline.extend(first);
    Ok(timeline)
}

fn whole(store: &Store, mut timeline: Timeline) -> Result<Timeline, Msg> {
    while !timeline.is_whole {
        timeline.extend(timeline_page(store, &timeline.project, &timeline.run.record.id, timeline.seen)?);
    }
    Ok(timeline)
}

fn timeline_page(store: &Store, project: &Project, run: &RunId, seen: u64) -> Result<TimelinePage, Msg> {
    store.read(|reader| {
        let record = reader.run(run)?.ok_or_else(|| unknown(run))?;
        let from = record.first.max(seen + 1);
        let to = record.last.min(from + PAGE - 1);
        let mut entries = if from <= to { reader.entries(&project.id, from..=to)? } else { Vec::new() };
        // A run apart has its journal to itself.
        entries.retain(|entry| entry.run.as_ref() == Some(run) || !project.is_listed());
        let is_whole = to == record.last;
        let seen = if is_whole { reader.last_seq(&project.id)? } else { to };
        Ok(TimelinePage { run: Listed::stored(record), entries, seen, is_whole })
    })
}
