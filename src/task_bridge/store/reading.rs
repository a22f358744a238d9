//! What any transaction can read of the ledger.

use redb::ReadableTable;
use serde::de::DeserializeOwned;

use super::{Book, COUNTS, HISTORY, JOBS, LANES, NOTES, NUMBERS, PLACES, Record, Result, Summed, TASKS, Tables};
use super::{checksum, file, pretty};
use crate::task_bridge::rules::{Board, Event, Job, Lane, Notes, Stamp, State, Task, texts};

/// A round reads no more of the current job's unannounced tasks. The next one reads on.
const ANNOUNCED_AT_ONCE: usize = 200;
/// Sorts after every ID.
const LAST: &str = "\u{10ffff}";

/// How many tasks an agent has in one job and state.
pub struct Count {
    pub agent: String,
    pub job: String,
    pub state: State,
    pub tasks: u64,
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    Ok(serde_json::from_str(json)?)
}

fn decode_state(stored: u8) -> State {
    State::ALL[usize::from(stored) % State::ALL.len()]
}

impl<T: Tables> Book<T> {
    pub(super) fn number(&self, name: &str) -> Result<u64> {
        Ok(self.txn.table(NUMBERS)?.get(name)?.map_or(0, |number| number.value()))
    }

    fn checked<'a>(&self, (json, sum): Summed<'a>) -> Result<&'a str> {
        if checksum(json) == sum { Ok(json) } else { Err(file::changed(&self.home)) }
    }

    /// The text of the record's copy, or `None` if the record is gone.
    pub fn copy_of(&self, record: &Record) -> Result<Option<String>> {
        Ok(match record {
            Record::CurrentJob => self.notes()?.current_job,
            Record::Job { id } => self.job(id)?.map(|job| pretty(&job)),
            Record::Task { job, id } => self.task(job, id)?.map(|task| pretty(&task)),
        })
    }

    /// Rises with every commit.
    pub fn revision(&self) -> Result<u64> {
        self.number("revision")
    }

    pub fn notes(&self) -> Result<Notes> {
        self.txn.table(NOTES)?.get(())?.map_or(Ok(Notes::default()), |row| parse(self.checked(row.value())?))
    }

    pub fn job(&self, id: &str) -> Result<Option<Job>> {
        self.txn.table(JOBS)?.get(id)?.map(|row| parse(self.checked(row.value())?)).transpose()
    }

    /// Oldest first.
    pub fn jobs(&self) -> Result<Vec<Job>> {
        let mut jobs: Vec<Job> = Vec::new();
        for row in self.txn.table(JOBS)?.iter()? {
            jobs.push(parse(self.checked(row?.1.value())?)?);
        }
        jobs.sort_by_key(|job| job.created);
        Ok(jobs)
    }

    pub fn counts(&self) -> Result<Vec<Count>> {
        let mut counts = Vec::new();
        for row in self.txn.table(COUNTS)?.iter()? {
            let (key, tasks) = row?;
            let (agent, job, state) = key.value();
            let state = decode_state(state);
            counts.push(Count { agent: agent.to_owned(), job: job.to_owned(), state, tasks: tasks.value() });
        }
        Ok(counts)
    }

    /// A task from its stored JSON. The data folder may have moved since.
    pub fn decode(&self, json: &str) -> Result<Task> {
        let mut task: Task = parse(json)?;
        self.locate(&mut task);
        Ok(task)
    }

    pub(super) fn locate(&self, task: &mut Task) {
        task.detail_path = texts::detail_path(&self.home, &task.job_id, &task.id).display().to_string();
    }

    pub fn task(&self, job: &str, id: &str) -> Result<Option<Task>> {
        let Some(created) = self.txn.table(PLACES)?.get((id, job))?.map(|created| created.value()) else {
            return Ok(None);
        };
        self.txn.table(TASKS)?.get((job, created, id))?.map(|row| self.decode(self.checked(row.value().2)?)).transpose()
    }

    /// The jobs that have a task with this ID.
    pub fn jobs_with(&self, id: &str) -> Result<Vec<String>> {
        self.txn.table(PLACES)?.range((id, "")..=(id, LAST))?.map(|row| Ok(row?.0.value().1.to_owned())).collect()
    }

    /// Visits a job's tasks, oldest first, with state, agent and printable JSON, which need not be parsed.
    pub fn each_task(&self, job: &str, mut visit: impl FnMut(State, &str, &str) -> Result<()>) -> Result<()> {
        // Only a task that was stored while the data folder was elsewhere has to be parsed, to mend its path.
        let jobs_folder = pretty(&self.home.join("jobs").display().to_string());
        let path_from_here = format!("\n  \"detail_path\": {}", &jobs_folder[..jobs_folder.len() - 1]);
        for row in self.txn.table(TASKS)?.range((job, i64::MIN, "")..=(job, i64::MAX, LAST))? {
            let row = row?.1;
            let (state, agent, json) = row.value();
            let state = decode_state(state);
            let json = self.checked(json)?;
            if json.contains(&path_from_here) {
                visit(state, agent, json)?;
            } else {
                visit(state, agent, &pretty(&self.decode(json)?))?;
            }
        }
        Ok(())
    }

    /// The oldest tasks that wait in a lane for one agent (or one job, once they have ended), or for any.
    pub fn lane(&self, lane: Lane, group: Option<&str>, limit: usize) -> Result<Vec<Task>> {
        let range =
            (lane as u8, group.unwrap_or(""), i64::MIN, "")..=(lane as u8, group.unwrap_or(LAST), i64::MAX, LAST);
        let lanes = self.txn.table(LANES)?;
        let mut tasks = Vec::new();
        for row in lanes.range(range)?.take(limit) {
            let (key, job) = row?;
            tasks.extend(self.task(job.value(), key.value().3)?);
        }
        Ok(tasks)
    }

    pub fn history(&self, task: &Task) -> Result<Vec<Event>> {
        let job = task.job_id.as_str();
        let id = task.id.as_str();
        let mut events = Vec::new();
        for row in self.txn.table(HISTORY)?.range((job, id, 0)..=(job, id, u64::MAX))? {
            events.extend(parse::<Vec<Event>>(row?.1.value())?);
        }
        Ok(events)
    }

    /// The outbox with its tasks, and `more`.
    pub fn board(&self, mut more: Vec<Task>) -> Result<Board> {
        let notes = self.notes()?;
        for made in notes.outbox.iter().flat_map(|delivery| &delivery.tasks) {
            more.extend(self.task(&made.job, &made.id)?);
        }
        more.sort_by(|a, b| (a.created, &a.id, &a.job_id).cmp(&(b.created, &b.id, &b.job_id)));
        more.dedup_by(|a, b| a.id == b.id && a.job_id == b.job_id);
        let job = notes.current_job.as_deref().unwrap_or("");
        let newest = self
            .txn
            .table(TASKS)?
            .range((job, i64::MIN, "")..=(job, i64::MAX, LAST))?
            .next_back()
            .transpose()?
            .map(|row| Stamp(row.0.value().1));
        Ok(Board { notes, tasks: more, newest_task: newest })
    }

    /// The tasks that a round may act on.
    pub fn pending(&self) -> Result<Vec<Task>> {
        let mut tasks = Vec::new();
        for lane in [Lane::Running, Lane::Offered, Lane::FollowUp] {
            tasks.extend(self.lane(lane, None, usize::MAX)?);
        }
        let mut queues: Vec<Count> = self.counts()?.into_iter().filter(|count| count.state == State::Queued).collect();
        queues.dedup_by(|a, b| a.agent == b.agent);
        for queue in queues {
            tasks.extend(self.lane(Lane::Queued, Some(&queue.agent), 1)?);
        }
        if let Some(job) = self.notes()?.current_job {
            tasks.extend(self.lane(Lane::Unannounced, Some(&job), ANNOUNCED_AT_ONCE)?);
        }
        Ok(tasks)
    }
}
