//! The job ledger's own database file, which any number of processes share.

mod file;
mod migrate;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use redb::{Key, ReadTransaction, ReadableTable, TableDefinition, TableError, Value, WriteTransaction};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use file::{LedgerStore, guarded};

use crate::msg;
use crate::store::cause;
use crate::task_bridge::rules::{Board, Event, Job, Lane, Notes, Refusal, Stamp, State, Task, texts};

pub const FILE: &str = "ledger.redb";
pub const FORMAT: u64 = 2;
/// A round reads no more of the current job's unannounced tasks. The next one reads on.
const ANNOUNCED_AT_ONCE: usize = 200;
/// Sorts after every ID.
const LAST: &str = "\u{10ffff}";

type Result<T> = std::result::Result<T, Refusal>;

/// JSON and its [`checksum`].
type Summed<'a> = (&'a str, u32);

/// `format` and `revision`.
const NUMBERS: TableDefinition<&str, u64> = TableDefinition::new("numbers");
const NOTES: TableDefinition<(), Summed> = TableDefinition::new("notes");
const JOBS: TableDefinition<&str, Summed> = TableDefinition::new("jobs");
/// Job, creation and ID give state, agent, and the JSON as it is printed.
const TASKS: TableDefinition<(&str, i64, &str), (u8, &str, Summed)> = TableDefinition::new("tasks");
/// ID and job give the creation.
const PLACES: TableDefinition<(&str, &str), i64> = TableDefinition::new("places");
/// Lane, agent (the job, for an ended task), creation and ID give the job.
const LANES: TableDefinition<(u8, &str, i64, &str), &str> = TableDefinition::new("lanes");
/// Agent, job and state give the number of tasks.
const COUNTS: TableDefinition<(&str, &str, u8), u64> = TableDefinition::new("counts");
/// Job, task and revision give the events of that commit.
const HISTORY: TableDefinition<(&str, &str, u64), &str> = TableDefinition::new("history");

macro_rules! refusal_from {
    ($($error:ty),+) => {
        $(impl From<$error> for Refusal {
            fn from(error: $error) -> Self {
                msg!("ledger-store-failed", path = FILE, cause = cause(error)).into()
            }
        })+
    };
}

refusal_from!(redb::StorageError, TableError, redb::TransactionError, redb::CommitError);

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        msg!("ledger-store-failed", path = FILE, cause = error.to_string()).into()
    }
}

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("the ledger's types are plain JSON")
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    Ok(serde_json::from_str(json)?)
}

/// Stored beside each text. redb checks its own sums only on request, and renews a page's sum whenever any row in it is
/// written, so a changed byte would soon pass for true.
fn checksum(json: &str) -> u32 {
    crc32fast::hash(json.as_bytes())
}

fn summed(json: &str) -> Summed<'_> {
    (json, checksum(json))
}

/// Either kind of transaction.
pub trait Tables {
    fn table<K: Key + 'static, V: Value + 'static>(
        &self,
        name: TableDefinition<K, V>,
    ) -> Result<impl ReadableTable<K, V>>;
}

impl Tables for ReadTransaction {
    fn table<K: Key + 'static, V: Value + 'static>(
        &self,
        name: TableDefinition<K, V>,
    ) -> Result<impl ReadableTable<K, V>> {
        Ok(self.open_table(name)?)
    }
}

impl Tables for WriteTransaction {
    fn table<K: Key + 'static, V: Value + 'static>(
        &self,
        name: TableDefinition<K, V>,
    ) -> Result<impl ReadableTable<K, V>> {
        Ok(self.open_table(name)?)
    }
}

/// A part of the ledger that has a copy in a plain file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    CurrentJob,
    Job { id: String },
    Task { job: String, id: String },
}

impl Record {
    pub fn of(task: &Task) -> Self {
        Record::Task { job: task.job_id.clone(), id: task.id.clone() }
    }
}

/// The ledger as one transaction sees it.
pub struct Book<T> {
    txn: T,
    home: PathBuf,
    changed: bool,
    /// The records whose copies this transaction outdates.
    pub outdated: BTreeSet<Record>,
}

pub type Reader = Book<ReadTransaction>;
pub type Writer = Book<WriteTransaction>;

/// How many tasks an agent has in one job and state.
pub struct Count {
    pub agent: String,
    pub job: String,
    pub state: State,
    pub tasks: u64,
}

impl<T: Tables> Book<T> {
    fn new(txn: T, home: &Path) -> Self {
        Book { txn, home: home.to_owned(), changed: false, outdated: BTreeSet::new() }
    }

    fn number(&self, name: &str) -> Result<u64> {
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
            let state = State::ALL[usize::from(state) % State::ALL.len()];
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

    fn locate(&self, task: &mut Task) {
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
    pub fn each_task(&self, job: &str, mut visit: impl FnMut(u8, &str, &str) -> Result<()>) -> Result<()> {
        let here = pretty(&self.home.join("jobs").display().to_string());
        let here = format!("\n  \"detail_path\": {}", &here[..here.len() - 1]);
        for row in self.txn.table(TASKS)?.range((job, i64::MIN, "")..=(job, i64::MAX, LAST))? {
            let row = row?.1;
            let (state, agent, json) = row.value();
            let json = self.checked(json)?;
            if json.contains(&here) {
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

impl Writer {
    /// Makes the tables of a new ledger.
    fn lay_out(&mut self) -> Result<()> {
        self.txn.open_table(NUMBERS)?.insert("format", FORMAT)?;
        self.txn.open_table(NOTES)?;
        self.txn.open_table(JOBS)?;
        self.txn.open_table(TASKS)?;
        self.txn.open_table(PLACES)?;
        self.txn.open_table(LANES)?;
        self.txn.open_table(COUNTS)?;
        self.txn.open_table(HISTORY)?;
        self.changed = true;
        Ok(())
    }

    pub fn put_notes(&mut self, notes: &Notes) -> Result<()> {
        let before = self.notes()?;
        if before.current_job != notes.current_job {
            self.outdated.insert(Record::CurrentJob);
        }
        if before != *notes {
            self.txn.open_table(NOTES)?.insert((), summed(&serde_json::to_string(notes)?))?;
            self.changed = true;
        }
        Ok(())
    }

    pub fn put_job(&mut self, job: &Job) -> Result<()> {
        let json = pretty(job);
        self.txn.open_table(JOBS)?.insert(job.id.as_str(), summed(&json))?;
        self.outdated.insert(Record::Job { id: job.id.clone() });
        self.changed = true;
        Ok(())
    }

    /// Stores the task, and moves its news into its history.
    pub fn put_task(&mut self, task: &mut Task) -> Result<()> {
        self.locate(task);
        if let Some(before) = self.task(&task.job_id, &task.id)? {
            self.index(&before, false)?;
        }
        self.index(task, true)?;
        let json = pretty(task);
        let news = std::mem::take(&mut task.news);
        let job = task.job_id.as_str();
        let id = task.id.as_str();
        let row = (task.state as u8, task.assigned_agent.as_str(), summed(&json));
        self.txn.open_table(TASKS)?.insert((job, task.created.0, id), row)?;
        self.txn.open_table(PLACES)?.insert((id, job), task.created.0)?;
        if !news.is_empty() {
            let key = (job, id, self.revision()?);
            self.txn.open_table(HISTORY)?.insert(key, serde_json::to_string(&news)?.as_str())?;
        }
        self.outdated.insert(Record::of(task));
        Ok(())
    }

    pub fn remove_task(&mut self, task: &Task) -> Result<()> {
        self.index(task, false)?;
        let job = task.job_id.as_str();
        let id = task.id.as_str();
        self.txn.open_table(TASKS)?.remove((job, task.created.0, id))?;
        self.txn.open_table(PLACES)?.remove((id, job))?;
        self.txn.open_table(HISTORY)?.retain_in((job, id, 0)..=(job, id, u64::MAX), |_, _| false)?;
        self.outdated.insert(Record::of(task));
        Ok(())
    }

    /// Enters the task in its lane and count, or takes it out.
    fn index(&mut self, task: &Task, enter: bool) -> Result<()> {
        let job = task.job_id.as_str();
        let agent = task.assigned_agent.as_str();
        if let Some(lane) = task.lane() {
            let key = (lane as u8, if task.state.has_ended() { job } else { agent }, task.created.0, task.id.as_str());
            let mut lanes = self.txn.open_table(LANES)?;
            if enter {
                lanes.insert(key, job)?
            } else {
                lanes.remove(key)?
            };
        }
        let mut counts = self.txn.open_table(COUNTS)?;
        let key = (agent, job, task.state as u8);
        let before = counts.get(key)?.map_or(0, |count| count.value());
        match before.saturating_add_signed(if enter { 1 } else { -1 }) {
            0 => counts.remove(key)?,
            count => counts.insert(key, count)?,
        };
        self.changed = true;
        Ok(())
    }

    /// Runs a step on the outbox, its tasks and `more`, and stores what it changed.
    pub fn on_board<R>(&mut self, more: Vec<Task>, step: impl FnOnce(&mut Board) -> R) -> Result<R> {
        let mut board = self.board(more)?;
        let before = board.tasks.clone();
        let outcome = step(&mut board);
        for (task, before) in board.tasks.iter_mut().zip(before) {
            if *task != before {
                self.put_task(task)?;
            }
        }
        self.put_notes(&board.notes)?;
        Ok(outcome)
    }

    /// Commits, unless nothing has changed.
    pub fn commit(self) -> Result<()> {
        if self.changed {
            let revision = self.revision()? + 1;
            self.txn.open_table(NUMBERS)?.insert("revision", revision)?;
            self.txn.commit()?;
        }
        Ok(())
    }
}
