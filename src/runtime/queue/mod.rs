//! Each project's queue: isolated runs that have not begun, in the order in which they will.
//!
//! The store holds the order and the settings. A queue is on in one process, and a window's stays on until it is stopped.

mod failures;
mod from_chats;
mod list;
mod runner;
mod schedules;
mod starting;
mod staying_on;
mod tasks;

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use from_chats::is_started_by_agent;
pub use list::{ListForm, TaskList, read_list_file};
pub use runner::QueueStart;
pub use tasks::NewTasks;

use super::{Handle, Pending, Runtime};
use crate::base::{Arg, Msg, ProjectId, RunId, Time};
use crate::journal::run::RunRecord;
use crate::model::files::ChangeState;
use crate::model::run::Spent;
use crate::msg;
use crate::store::{Fault, Writer};

/// The name of a queue's document is this and its project's ID.
const DOCUMENT_PREFIX: &str = "queue ";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct QueueView {
    /// Those that have not begun, in order. They are shared, since the rest changes with every turn.
    pub tasks: Arc<Vec<QueuedTask>>,
    pub settings: QueueSettings,
    pub status: QueueStatus,
    /// What its runs have spent since the queue was last started.
    pub spent: Spent,
    /// How many runs it has begun or taken up since then, and how many of those have finished.
    pub begun: usize,
    pub finished: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct QueuedTask {
    pub id: RunId,
    /// The start of its text.
    pub title: String,
    pub workflow: String,
    /// The run from whose result it starts.
    pub after: Option<RunId>,
    pub readiness: Readiness,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Readiness {
    Ready,
    /// The run from whose result it starts has not finished.
    Waits,
    /// It needs the user.
    Blocked(Msg),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct QueueSettings {
    /// How many runs work at once.
    pub jobs: usize,
    /// The budget of all its runs together, for each start of the queue.
    pub turns: Option<u64>,
    pub tokens: Option<u64>,
    /// The share of the quota that it leaves untouched.
    pub reserve_percent: Option<u8>,
}

impl Default for QueueSettings {
    fn default() -> Self {
        Self { jobs: 2, turns: None, tokens: None, reserve_percent: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum QueueStatus {
    #[default]
    Off,
    StartsAt(Time),
    Running,
    WaitsForQuota(Time),
    /// It is on, but all that is left needs the user.
    WaitsForUser,
    /// It has turned itself off before its end, for this reason.
    Halted(Msg),
}

impl QueueStatus {
    pub fn is_on(&self) -> bool {
        !matches!(self, QueueStatus::Off | QueueStatus::Halted(_))
    }

    /// Whether it will go on without the user.
    pub fn is_busy(&self) -> bool {
        self.is_on() && *self != QueueStatus::WaitsForUser
    }

    /// Whether it will go on at a known time.
    pub fn is_waiting(&self) -> bool {
        matches!(self, QueueStatus::StartsAt(_) | QueueStatus::WaitsForQuota(_))
    }

    pub fn msg(&self) -> Msg {
        match self {
            QueueStatus::Off => msg!("queue-status-off"),
            QueueStatus::StartsAt(time) => msg!("queue-status-starts-at", time = Arg::Time { time: *time }),
            QueueStatus::Running => msg!("queue-status-running"),
            QueueStatus::WaitsForQuota(time) => msg!("queue-status-quota", time = Arg::Time { time: *time }),
            QueueStatus::WaitsForUser => msg!("queue-status-needs-you"),
            QueueStatus::Halted(why) => why.clone(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredQueue {
    /// A run's record says whether it still waits, so beginning or deleting one need not rewrite this list.
    order: Vec<RunId>,
    settings: QueueSettings,
    /// The runs that the queue has paused, and takes up at its next start.
    paused: Vec<RunId>,
}

fn document_of(project: &ProjectId) -> String {
    format!("{DOCUMENT_PREFIX}{project}")
}

/// Has every process read the project's queue again.
pub(super) fn note_queue_changed(writer: &mut Writer, project: &ProjectId) -> Result<(), Fault> {
    writer.update_document(&document_of(project), |_: &mut StoredQueue| {}).map(drop)
}

/// The queues that are on in this process.
#[derive(Default)]
pub(super) struct Queues {
    runners: HashMap<ProjectId, runner::Runner>,
}

/// Whether a task can start from the result of `earlier`, which is `None` if it has been deleted.
fn readiness_after(earlier: Option<&RunRecord>) -> Readiness {
    let Some(earlier) = earlier else { return Readiness::Blocked(msg!("queue-after-deleted").bad_input()) };
    // Its change can never be accepted, and so neither could the task's.
    if let Some(parent) = &earlier.parent {
        return Readiness::Blocked(msg!("queue-after-part", run = parent).bad_input());
    }
    match earlier.end {
        None => Readiness::Waits,
        Some(end) if !end.is_finished() => {
            Readiness::Blocked(msg!("queue-after-stopped", task = &earlier.task).bad_input())
        }
        Some(_) if earlier.change_state() == ChangeState::Discarded => {
            Readiness::Blocked(msg!("queue-after-discarded", task = &earlier.task).bad_input())
        }
        Some(_) => Readiness::Ready,
    }
}

impl Handle {
    /// The project's queue, which from now on is in the view. In a window, every queue is.
    pub fn load_queue(&self, project: ProjectId) -> Pending<Arc<QueueView>> {
        self.with(move |runtime| {
            runtime.reload_queue(&project)?;
            Ok(runtime.view.queues.get(&project).cloned().unwrap_or_default())
        })
    }

    /// They also hold for a queue that is on.
    pub fn set_queue_settings(&self, project: ProjectId, settings: QueueSettings) -> Pending<()> {
        self.with(move |runtime| {
            runtime
                .store
                .update_document(&document_of(&project), |queue: &mut StoredQueue| queue.settings = settings)?;
            if let Some(runner) = runtime.queues.runners.get_mut(&project) {
                runner.settings = settings;
            }
            runtime.reload_queue(&project)
        })
    }
}

impl Runtime {
    fn queue_mut(&mut self, project: &ProjectId) -> &mut QueueView {
        Arc::make_mut(self.view_mut().queues.entry(project.clone()).or_default())
    }

    fn reload_queue(&mut self, project: &ProjectId) -> Result<(), Msg> {
        let stored: StoredQueue = self.store.document(&document_of(project))?;
        let mut tasks = self.store.read(|reader| {
            let mut tasks = Vec::new();
            for id in &stored.order {
                let Some(run) = reader.run(id)?.filter(|run| !run.has_begun()) else { continue };
                let readiness = match &run.after {
                    Some(earlier) => readiness_after(reader.run(earlier)?.as_ref()),
                    None => Readiness::Ready,
                };
                tasks.push(QueuedTask { id: run.id, title: run.task, workflow: run.name, after: run.after, readiness });
            }
            Ok(tasks)
        })?;
        if let Some(runner) = self.queues.runners.get(project) {
            for task in &mut tasks {
                if let Some(why) = runner.refused.get(&task.id) {
                    task.readiness = Readiness::Blocked(why.clone());
                }
            }
        }
        let queue = self.queue_mut(project);
        queue.tasks = Arc::new(tasks);
        queue.settings = stored.settings;
        Ok(())
    }

    pub(super) fn reload_queues(&mut self) -> Result<(), Msg> {
        let mut projects: Vec<ProjectId> = self.view.queues.keys().cloned().collect();
        let listed = self.view.projects.iter().filter(|(_, known)| known.project.is_listed());
        projects.extend(listed.map(|(id, _)| id.clone()).filter(|id| !self.view.queues.contains_key(id)));
        for project in &projects {
            self.reload_queue(project)?;
            // The window must open also if its data cannot be written.
            self.resume_queue(project).unwrap_or_else(|error| self.notice(error));
        }
        Ok(())
    }

    pub(super) fn queues_on_document(&mut self, name: &str) -> Result<(), Msg> {
        let Some(project) = name.strip_prefix(DOCUMENT_PREFIX).map(ProjectId::from) else { return Ok(()) };
        if self.options.window.is_some() || self.view.queues.contains_key(&project) {
            self.reload_queue(&project)?;
        }
        Ok(())
    }

    /// After the stored project or run apart `changed` has been written to: a task may have begun, or become ready.
    pub(super) fn queues_on_change(&mut self, changed: &ProjectId) -> Result<(), Msg> {
        let run = changed.as_run();
        for (project, queue) in self.view.queues.clone() {
            let is_followed = |task: &QueuedTask| match &task.after {
                // A run in place is written under its project's ID.
                Some(earlier) => *earlier == run || *changed == project,
                None => false,
            };
            if *changed == project && queue.tasks.iter().any(is_followed) {
                self.reload_queue(&project)?;
                continue;
            }
            if !queue.tasks.iter().any(|task| task.id == run || is_followed(task)) {
                continue;
            }
            let record = self.store.read(|reader| reader.run(&run))?;
            let readiness = readiness_after(record.as_ref());
            let has_left = record.is_none_or(|record| record.has_begun());
            let is_outdated =
                |task: &QueuedTask| (has_left && task.id == run) || (is_followed(task) && task.readiness != readiness);
            if queue.tasks.iter().any(is_outdated) {
                drop(queue);
                let tasks = Arc::make_mut(&mut self.queue_mut(&project).tasks);
                tasks.retain(|task| !has_left || task.id != run);
                tasks.iter_mut().filter(|task| is_followed(task)).for_each(|task| task.readiness = readiness.clone());
            }
        }
        Ok(())
    }

    /// Whether this is the workplace of an isolated run that has not begun. The view has no need of those.
    pub(super) fn is_unbegun(&self, workplace: &ProjectId) -> Result<bool, Msg> {
        let record = self.store.read(|reader| reader.run(&workplace.as_run()))?;
        Ok(record.is_some_and(|record| record.is_isolated() && !record.has_begun()))
    }
}
