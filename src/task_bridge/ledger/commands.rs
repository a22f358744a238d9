//! Reading and changing jobs and tasks. Each change is one transaction.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde::Serialize;

use super::{Ledger, Result, new_id};
use crate::base::{Lang, Msg, text};
use crate::msg;
use crate::project::files::unwritable;
use crate::task_bridge::rules::{Event, Job, LEADER, Lane, Notes, Refusal, Stamp, State, Task, WORKERS, within_limit};
use crate::task_bridge::store::{Book, Tables, Writer};

/// Which of a job's tasks to list.
#[derive(Default)]
pub struct Filter {
    pub job: Option<String>,
    pub state: Option<String>,
    pub agent: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Worker {
    pub agent: String,
    pub status: &'static str,
    pub running_task_id: Option<String>,
    pub queued: u64,
}

#[derive(Serialize)]
pub struct Queue {
    pub agent: String,
    pub running_task_id: Option<String>,
    pub queued_tasks: Vec<Task>,
}

/// What was not found may be in a file that the import had to skip.
fn missing(book: &Book<impl Tables>, file: &str, not_found: Msg) -> Refusal {
    let mut skipped = book.notes().unwrap_or_default().skipped.into_iter();
    skipped.find(|(path, _)| path.ends_with(file)).map_or(Refusal::NotFound(not_found), |(_, cause)| cause.into())
}

/// The named job, or the current one, or the only one.
fn find_job(book: &Book<impl Tables>, id: Option<&str>) -> Result<Job> {
    if let Some(id) = id.map(|id| id.trim().to_owned()).or(book.notes()?.current_job) {
        let not_found = || missing(book, &format!("/{id}/job.json"), msg!("ledger-no-such-job", job = &id));
        return book.job(&id)?.ok_or_else(not_found);
    }
    match <[Job; 1]>::try_from(book.jobs()?) {
        Ok([only]) => Ok(only),
        Err(jobs) if jobs.is_empty() => Err(Refusal::NotFound(msg!("ledger-no-job"))),
        Err(_) => Err(msg!("ledger-which-job").into()),
    }
}

/// The task in the named job, or else in the current one, or else in any.
pub(super) fn find_task(book: &Book<impl Tables>, job: Option<&str>, id: &str) -> Result<Task> {
    let id = id.trim();
    let not_found = || missing(book, &format!("/{id}.json"), msg!("ledger-no-such-task", task = id));
    let job = match (job, &book.jobs_with(id)?[..]) {
        (Some(_), _) => find_job(book, job)?.id,
        (None, []) => return Err(not_found()),
        (None, [only]) => only.clone(),
        (None, jobs) => (book.notes()?.current_job.filter(|current| jobs.contains(current)))
            .ok_or_else(|| msg!("ledger-which-task", task = id))?,
    };
    book.task(&job, id)?.ok_or_else(not_found)
}

/// The four usual workers, then all others that have a task.
fn worker_names(book: &Book<impl Tables>) -> Result<Vec<String>> {
    let others: BTreeSet<String> = book.counts()?.into_iter().map(|count| count.agent).collect();
    let others = others.into_iter().filter(|agent| !agent.is_empty() && !WORKERS.contains(&agent.as_str()));
    Ok(WORKERS.into_iter().map(str::to_owned).chain(others).collect())
}

/// The name as the ledger spells it already, so that `Code-Agent` is no second worker.
fn spelling(book: &Book<impl Tables>, agent: &str) -> Result<String> {
    let known: Vec<String> = worker_names(book)?.into_iter().chain([LEADER.to_owned()]).collect();
    let same =
        known.iter().find(|name| *name == agent).or_else(|| known.iter().find(|name| text::same_name(name, agent)));
    Ok(same.cloned().unwrap_or_else(|| agent.split_whitespace().collect::<Vec<_>>().join(" ")))
}

fn running_task(book: &Book<impl Tables>, agent: &str) -> Result<Option<String>> {
    Ok(book.lane(Lane::Running, Some(agent), 1)?.pop().map(|task| task.id))
}

fn change_notes(book: &mut Writer, change: impl FnOnce(&mut Notes)) -> Result<()> {
    let mut notes = book.notes()?;
    change(&mut notes);
    book.put_notes(&notes)
}

fn touch_job(book: &mut Writer, id: &str, now: Stamp) -> Result<()> {
    let job = find_job(book, Some(id))?;
    book.put_job(&Job { updated: now, ..job })
}

impl Ledger {
    /// Makes a job, which becomes the current one.
    pub fn create_job(&mut self, title: &str, notify_target: &str) -> Result<Job> {
        within_limit(title)?;
        self.change(|book, now| {
            let id = std::iter::repeat_with(|| new_id("job")).find(|id| !matches!(book.job(id), Ok(Some(_))));
            let target = Some(spelling(book, notify_target)?).filter(|target| !target.is_empty());
            let job = Job {
                id: id.unwrap_or_default(),
                title: title.to_owned(),
                notify_target: target.unwrap_or_else(|| LEADER.to_owned()),
                created: now,
                updated: now,
                ..Job::default()
            };
            book.put_job(&job)?;
            change_notes(book, |notes| notes.current_job = Some(job.id.clone()))?;
            Ok(job)
        })
    }

    /// All jobs, oldest first, and the current one's ID.
    pub fn jobs(&self) -> Result<(Vec<Job>, Option<String>)> {
        let book = self.read()?;
        Ok((book.jobs()?, book.notes()?.current_job))
    }

    /// The named job, or the current one. If none is current, the only one becomes so.
    pub fn job(&mut self, id: Option<&str>) -> Result<Job> {
        let job = find_job(&self.read()?, id)?;
        if id.is_none() && self.read()?.notes()?.current_job.is_none() { self.use_job(&job.id) } else { Ok(job) }
    }

    pub fn use_job(&mut self, id: &str) -> Result<Job> {
        self.change(|book, _| {
            let job = find_job(book, Some(id))?;
            change_notes(book, |notes| notes.current_job = Some(job.id.clone()))?;
            Ok(job)
        })
    }

    /// Chooses the language of the messages to agents.
    pub fn set_language(&mut self, language: Lang) -> Result<()> {
        self.change(|book, _| change_notes(book, |notes| notes.language = language))
    }

    pub fn create_task(&mut self, job: Option<&str>, requirement: &str, agent: &str) -> Result<Task> {
        let job = self.job(job)?;
        let task = self.change(|book, now| {
            let is_new = |id: &String| !book.jobs_with(id).is_ok_and(|jobs| !jobs.is_empty());
            let id = std::iter::repeat_with(|| new_id("task")).find(is_new).unwrap_or_default();
            let mut task = Task::new(id, &job, requirement, spelling(book, agent)?, now)?;
            book.put_task(&mut task)?;
            touch_job(book, &job.id, now)?;
            Ok(task)
        })?;
        if let Some(artifacts) = Path::new(&task.detail_path).parent() {
            self.warnings.extend(fs::create_dir_all(artifacts).err().map(|cause| unwritable(artifacts, cause)));
        }
        Ok(task)
    }

    pub fn task(&self, job: Option<&str>, id: &str) -> Result<Task> {
        find_task(&self.read()?, job, id)
    }

    pub fn history(&self, task: &Task) -> Result<Vec<Event>> {
        self.read()?.history(task)
    }

    /// Visits the JSON of each matching task, oldest first.
    pub fn list_tasks(&mut self, filter: &Filter, mut visit: impl FnMut(&str)) -> Result<()> {
        let job = self.job(filter.job.as_deref())?;
        let book = self.read()?;
        let state = filter.state.as_deref().map(State::parse);
        let agent = filter.agent.as_deref().map(|name| spelling(&book, name)).transpose()?;
        book.each_task(&job.id, |its_state, its_agent, json| {
            if state.is_none_or(|state| state == Some(its_state))
                && agent.as_deref().is_none_or(|name| name == its_agent)
            {
                visit(json);
            }
            Ok(())
        })
    }

    /// Changes a queued task. With `retry` it is first put back into the queue, from any state.
    pub fn edit_task(
        &mut self,
        job: Option<&str>,
        id: &str,
        requirement: Option<&str>,
        agent: Option<&str>,
        retry: bool,
    ) -> Result<Task> {
        let agent = agent.map(|name| spelling(&self.read()?, name)).transpose()?;
        self.change_task(job, id, |task, now| {
            if retry {
                task.requeue(now);
            }
            task.edit(requirement, agent, now)
        })
    }

    pub fn change_task(
        &mut self,
        job: Option<&str>,
        id: &str,
        change: impl FnOnce(&mut Task, Stamp) -> std::result::Result<(), Msg>,
    ) -> Result<Task> {
        self.change(|book, now| {
            let before = find_task(book, job, id)?;
            let mut task = before.clone();
            change(&mut task, now)?;
            if task != before {
                book.put_task(&mut task)?;
                touch_job(book, &task.job_id, now)?;
            }
            Ok(task)
        })
    }

    /// Deletes a queued or done task with its history. Its artifacts stay.
    pub fn delete_task(&mut self, job: Option<&str>, id: &str) -> Result<Task> {
        self.change(|book, now| {
            let task = find_task(book, job, id)?;
            if !task.can_be_deleted() {
                return Err(msg!("ledger-delete-refused", task = &task.id, state = task.state.name()).into());
            }
            book.remove_task(&task)?;
            touch_job(book, &task.job_id, now)?;
            Ok(task)
        })
    }

    pub fn workers(&self) -> Result<Vec<Worker>> {
        let book = self.read()?;
        let counts = book.counts()?;
        let worker = |agent: String| {
            let queued = counts.iter().filter(|count| count.state == State::Queued && count.agent == agent);
            let queued = queued.map(|count| count.tasks).sum();
            let running_task_id = running_task(&book, &agent)?;
            Ok(Worker {
                status: if running_task_id.is_some() { "busy" } else { "idle" },
                agent,
                running_task_id,
                queued,
            })
        };
        worker_names(&book)?.into_iter().map(worker).collect()
    }

    /// The agent's running task, and the oldest of its queued ones.
    pub fn queue(&self, agent: &str, limit: usize) -> Result<Queue> {
        let book = self.read()?;
        let agent = spelling(&book, agent)?;
        let mut queued_tasks = book.lane(Lane::Offered, Some(&agent), limit)?;
        queued_tasks.extend(book.lane(Lane::Queued, Some(&agent), limit)?);
        queued_tasks.sort_by_key(|task| task.created);
        queued_tasks.truncate(limit);
        Ok(Queue { running_task_id: running_task(&book, &agent)?, agent, queued_tasks })
    }
}
