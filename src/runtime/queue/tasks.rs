//! Adds tasks to a queue, and edits, moves and removes those that have not begun.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::starting::lock_task;
use super::{Readiness, StoredQueue, document_of, read_list_file, readiness_after};
use crate::base::list::move_to_gap;
use crate::base::{Msg, ProjectId, RunId};
use crate::journal::run::RunRecord;
use crate::model::backend::Destination;
use crate::model::order::Begin;
use crate::msg;
use crate::runtime::chats::Draft;
use crate::runtime::file_work::file_store_of;
use crate::runtime::runs::unknown;
use crate::runtime::{Handle, Pending, RunRequest, Setup, WorkflowChoice, new_run_id, now};
use crate::store::{Fault, Writer};
use crate::workflow::Kind;

#[derive(Clone, Debug, Default)]
pub struct NewTasks {
    /// What they all share.
    pub request: RunRequest,
    /// Each takes the place of the request's task. Without any, the request is queued as it is.
    pub tasks: Vec<String>,
    /// The run from whose result each of them starts.
    pub after: Option<RunId>,
    pub setup: Setup,
}

impl Handle {
    /// The text of a list's file.
    pub fn open_list(&self, path: PathBuf) -> Pending<String> {
        self.blocking(move || read_list_file(&path))
    }

    /// Queues all of them or none, on one checkpoint of the project's files as they are now. Gives their IDs in order.
    /// A provider or a Claude Code that could not run them is refused now, while the user is there to see to it.
    pub fn queue_tasks(&self, project: ProjectId, new: NewTasks) -> Pending<Vec<RunId>> {
        self.task(|handle| async move {
            handle.need_other_backends(project.clone(), new.request.workflow.clone()).await?;
            handle.queue_unattended(project, new).await
        })
    }

    /// Codex is not started for a workflow that uses only its default provider.
    async fn need_other_backends(&self, project: ProjectId, choice: WorkflowChoice) -> Result<(), Msg> {
        let project = self.load_project(project).await?.project;
        let mut chats = match choice {
            WorkflowChoice::Selected => project.workflow.chats(),
            WorkflowChoice::Drawn(id) => project.workflow_by_id(&id)?.chats(),
            WorkflowChoice::File(workflow) => workflow.chats(),
        };
        chats.retain(|needed| needed.destination != Destination::default());
        if !chats.is_empty() {
            let backend = self.backend(project.backend).await?;
            backend.ready_for(chats).await?;
        }
        Ok(())
    }

    /// [`Handle::queue_tasks`] without the look at the backends, which each task gets again when it begins.
    pub(super) fn queue_unattended(&self, project: ProjectId, new: NewTasks) -> Pending<Vec<RunId>> {
        self.task(|handle| async move {
            let NewTasks { mut request, tasks, after, setup } = new;
            for task in &tasks {
                handle.check_task(task).await?;
            }
            request.task = tasks.first().cloned().or(request.task);
            let (first, launch) = handle.prepare_isolated(project.clone(), request, setup).await?;
            let mut beginnings = vec![launch.begin.clone()];
            beginnings.extend(tasks.into_iter().skip(1).map(|task| with_task(&launch.begin, task)));
            let ids = distinct_ids(first.id.clone(), beginnings.len());

            let document = document_of(&project);
            let activity = handle.activity.clone();
            let stored_ids = handle.beside_the_loop(move |store, home| {
                let files = file_store_of(&home, &first)?;
                let keep_files = || {
                    for (position, id) in ids.iter().enumerate().skip(1) {
                        activity.step(msg!("activity-queueing", number = position + 1, count = ids.len()))?;
                        first.files.iter().try_for_each(|change| files.keep(id, &change.from))?;
                    }
                    activity.final_step(msg!("activity-saving-tasks"))
                };
                let add_runs = |writer: &mut Writer| -> Result<(), Fault> {
                    check_after(writer, &first, after.as_ref())?;
                    // Runs are listed by this time, so each gets its own.
                    let times = now() + 1 - ids.len() as i64..;
                    for ((id, begin), created) in ids.iter().zip(&beginnings).zip(times) {
                        if writer.run(id)?.is_some() {
                            return Err(msg!("queue-id-taken").into());
                        }
                        let project = id.workplace();
                        let run = RunRecord { id: id.clone(), project, after: after.clone(), created, ..first.clone() };
                        writer.add_run(&run, &launch.workflow, begin.task())?;
                        writer.put_run_beginning(id, begin)?;
                    }
                    change_order(writer, &document, |order| order.extend(ids.iter().cloned()))
                };
                let stored = keep_files().and_then(|()| store.write(add_runs));
                if stored.is_err() {
                    ids.iter().try_for_each(|id| files.release(id))?;
                }
                stored.map(|()| ids)
            });
            let ids = stored_ids.await?;
            handle.load_queue(project).await?;
            Ok(ids)
        })
    }

    /// The whole text, of which [`super::QueuedTask::title`] is the start.
    pub fn queued_task_text(&self, run: RunId) -> Pending<String> {
        self.with(move |runtime| runtime.store.read(|reader| reader.run_task(&run)))
    }

    pub fn edit_queued(&self, project: ProjectId, run: RunId, text: String) -> Pending<()> {
        self.task(|handle| async move {
            handle.check_task(&text).await?;
            let id = run.clone();
            let stored = handle.with(move |runtime| {
                runtime.store.read(|reader| Ok(reader.run_workflow(&id)?.zip(reader.run_beginning(&id)?)))
            });
            let (workflow, begin) = stored.await?.ok_or_else(|| msg!("queue-task-begun"))?;
            if !workflow.nodes.iter().any(|node| matches!(node.kind, Kind::Start { .. })) {
                return Err(msg!("start-takes-no-input").bad_input());
            }
            let edit = handle.change_queue(project, move |writer, home| {
                let record = waiting_run(writer, home, &run)?;
                writer.add_run(&record, &workflow, &text)?;
                writer.put_run_beginning(&run, &with_task(&begin, text))
            });
            edit.await
        })
    }

    /// Puts the task in front of `before`, or last.
    pub fn move_queued(&self, project: ProjectId, run: RunId, before: Option<RunId>) -> Pending<()> {
        let document = document_of(&project);
        self.change_queue(project, move |writer, home| {
            waiting_run(writer, home, &run)?;
            writer.update_document(&document, |queue: &mut StoredQueue| {
                let order = &mut queue.order;
                let Some(from) = order.iter().position(|id| *id == run) else { return };
                let to = order.iter().position(|id| Some(id) == before.as_ref()).unwrap_or(order.len());
                move_to_gap(order, from, to);
            })?;
            Ok(())
        })
    }

    /// Makes the task start from the result of `earlier`, or again from the files as they were when it was queued.
    pub fn queue_after(&self, project: ProjectId, run: RunId, earlier: Option<RunId>) -> Pending<()> {
        self.change_queue(project, move |writer, home| {
            let record = waiting_run(writer, home, &run)?;
            check_after(writer, &record, earlier.as_ref())?;
            writer.put_run(&RunRecord { after: earlier, ..record })
        })
    }

    /// Removes all of them, or none if one has begun.
    pub fn remove_queued(&self, project: ProjectId, runs: Vec<RunId>) -> Pending<()> {
        self.task(|handle| async move {
            let removed = handle.change_queue(project, move |writer, home| {
                let mut removed = Vec::new();
                for run in &runs {
                    let record = waiting_run(writer, home, run)?;
                    writer.delete_run(&record)?;
                    removed.push(record);
                }
                Ok(removed)
            });
            let removed = removed.await?;
            let released = handle.beside_the_loop(move |_, home| {
                removed.iter().try_for_each(|run| Ok(file_store_of(&home, run)?.release(&run.id)?))
            });
            released.await?;
            handle.erase_deleted().await
        })
    }

    /// Makes a change in one transaction beside the loop, and tells every process that the queue has changed.
    fn change_queue<T: Send + 'static>(
        &self,
        project: ProjectId,
        change: impl FnOnce(&mut Writer, &Path) -> Result<T, Fault> + Send + 'static,
    ) -> Pending<T> {
        self.task(|handle| async move {
            let document = document_of(&project);
            let written = handle.beside_the_loop(move |store, home| {
                store.write(|writer| {
                    let value = change(writer, &home)?;
                    change_order(writer, &document, |_| {})?;
                    Ok(value)
                })
            });
            let value = written.await?;
            handle.load_queue(project).await?;
            Ok(value)
        })
    }

    async fn check_task(&self, task: &str) -> Result<(), Msg> {
        if task.trim().is_empty() {
            return Err(msg!("queue-task-blank"));
        }
        self.check_draft(&Draft { text: task.to_owned(), ..Draft::default() }).await
    }
}

/// The random part of an ID is too short to rule out two alike among a thousand of the same second.
fn distinct_ids(first: RunId, count: usize) -> Vec<RunId> {
    let mut seen = HashSet::new();
    let ids = std::iter::once(first).chain(std::iter::repeat_with(new_run_id));
    ids.filter(|id| seen.insert(id.clone())).take(count).collect()
}

fn with_task(begin: &Begin, text: String) -> Begin {
    match begin {
        Begin::WithAttachments { attachments, .. } => Begin::WithAttachments { text, attachments: attachments.clone() },
        _ => Begin::Signal(text),
    }
}

/// Also drops the runs that no longer wait from the stored order.
fn change_order(writer: &mut Writer, document: &str, change: impl FnOnce(&mut Vec<RunId>)) -> Result<(), Fault> {
    let queue: StoredQueue = writer.update_document(document, |_| {})?;
    let mut order = Vec::new();
    for id in queue.order {
        if writer.run(&id)?.is_some_and(|run| !run.has_begun()) {
            order.push(id);
        }
    }
    change(&mut order);
    writer.update_document(document, |queue: &mut StoredQueue| queue.order = order)?;
    Ok(())
}

/// The record of a task that no process has begun or is beginning.
fn waiting_run(writer: &Writer, home: &Path, id: &RunId) -> Result<RunRecord, Fault> {
    let run = writer.run(id)?.ok_or_else(|| unknown(id))?;
    if run.has_begun() || !run.is_isolated() || lock_task(home, id)?.is_none() {
        return Err(msg!("queue-task-begun").bad_input().into());
    }
    Ok(run)
}

/// Refuses an earlier run from whose result `run` could never start.
fn check_after(writer: &Writer, run: &RunRecord, earlier: Option<&RunId>) -> Result<(), Fault> {
    let Some(id) = earlier else { return Ok(()) };
    let earlier = writer.run(id)?.ok_or_else(|| unknown(id))?;
    if earlier.owner() != run.owner() {
        return Err(msg!("queue-after-other-project", run = id).bad_input().into());
    }
    if let Readiness::Blocked(why) = readiness_after(Some(&earlier)) {
        return Err(why.into());
    }
    let mut link = Some(earlier);
    while let Some(ancestor) = link {
        if ancestor.id == run.id {
            return Err(msg!("queue-after-circle").bad_input().into());
        }
        link = ancestor.after.map(|id| writer.run(&id)).transpose()?.flatten();
    }
    Ok(())
}
