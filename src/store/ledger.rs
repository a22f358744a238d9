//! The task ledger's own database file, which any number of processes share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use redb::{
    Builder, ConcurrencyMode, Database, DatabaseError, Key, ReadOnlyDatabase, ReadTransaction, ReadableDatabase,
    ReadableTable, TableDefinition, TableError, Value, WriteTransaction,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::ledger::{Board, Event, Job, Lane, Notes, Refusal, Stamp, State, Task, texts};
use crate::msg;

pub const FILE: &str = "ledger.redb";
pub const FORMAT: u64 = 1;
/// A round reads no more of the current job's unannounced tasks. The next one reads on.
const ANNOUNCED_AT_ONCE: usize = 200;
/// Sorts after every ID.
const LAST: &str = "\u{10ffff}";

type Result<T> = std::result::Result<T, Refusal>;

/// `format` and `revision`.
const NUMBERS: TableDefinition<&str, u64> = TableDefinition::new("numbers");
const NOTES: TableDefinition<(), &str> = TableDefinition::new("notes");
const JOBS: TableDefinition<&str, &str> = TableDefinition::new("jobs");
/// Job, creation and ID give state, agent, and the JSON as it is printed.
const TASKS: TableDefinition<(&str, i64, &str), (u8, &str, &str)> = TableDefinition::new("tasks");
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
                msg!("ledger-store-failed", path = FILE, cause = error.to_string()).into()
            }
        })+
    };
}

refusal_from!(redb::StorageError, TableError, redb::TransactionError, redb::CommitError, serde_json::Error);

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("the ledger's types are plain JSON")
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    Ok(serde_json::from_str(json)?)
}

enum Handle {
    /// Reads without waiting for a writer, and without touching the file.
    Reading(ReadOnlyDatabase),
    Writing(Database),
}

pub struct LedgerStore {
    home: PathBuf,
    handle: Handle,
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_concurrency_mode(ConcurrencyMode::MultiWriter).set_cache_size(2 << 20);
    builder
}

fn unusable(home: &Path, error: DatabaseError) -> Refusal {
    msg!("ledger-store-unusable", path = &home.join(FILE), cause = error.to_string()).into()
}

/// Makes a damaged page, on which redb panics, an error that names the file.
pub fn guarded<T>(home: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    super::damage::guarded(work).unwrap_or_else(|| {
        Err(msg!("ledger-store-unusable", path = &home.join(FILE), cause = msg!("ledger-store-garbled")).into())
    })
}

impl LedgerStore {
    /// Opens the file in `home`. `None` if nothing was ever committed to it.
    pub fn open(home: &Path) -> Result<Option<Self>> {
        let path = home.join(FILE);
        if !path.metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(None);
        }
        let handle = match builder().open_read_only(&path) {
            // A writer was killed, and only another can tidy up after it.
            Err(DatabaseError::RepairAborted) => builder().open(&path).map(Handle::Writing),
            reading => reading.map(Handle::Reading),
        };
        let store = LedgerStore { home: home.to_owned(), handle: handle.map_err(|error| unusable(home, error))? };
        let book = store.read()?;
        if book.txn.list_tables()?.next().is_none() {
            return Ok(None);
        }
        match book.number("format")? {
            FORMAT => Ok(Some(store)),
            found => Err(msg!("ledger-store-newer", path = &path, found = found, known = FORMAT).into()),
        }
    }

    /// Starts the file. It counts as a ledger from its first commit on.
    pub fn create(home: &Path) -> Result<Self> {
        let database = builder().create(home.join(FILE)).map_err(|error| unusable(home, error))?;
        Ok(LedgerStore { home: home.to_owned(), handle: Handle::Writing(database) })
    }

    pub fn read(&self) -> Result<Reader> {
        let txn = match &self.handle {
            Handle::Reading(database) => database.begin_read(),
            Handle::Writing(database) => database.begin_read(),
        };
        Ok(Book::new(txn?, &self.home))
    }

    pub fn write(&mut self) -> Result<Writer> {
        let Handle::Writing(database) = &self.handle else {
            let database = builder().open(self.home.join(FILE)).map_err(|error| unusable(&self.home, error))?;
            self.handle = Handle::Writing(database);
            return self.write();
        };
        Ok(Book::new(database.begin_write()?, &self.home))
    }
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

/// The plain files that a commit outdates, each with its new text, or none if it is gone.
pub type Copies = BTreeMap<PathBuf, Option<String>>;

/// The ledger as one transaction sees it.
pub struct Book<T> {
    txn: T,
    home: PathBuf,
    changed: bool,
    pub copies: Copies,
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
        Book { txn, home: home.to_owned(), changed: false, copies: Copies::new() }
    }

    fn number(&self, name: &str) -> Result<u64> {
        Ok(self.txn.table(NUMBERS)?.get(name)?.map_or(0, |number| number.value()))
    }

    /// Rises with every commit.
    pub fn revision(&self) -> Result<u64> {
        self.number("revision")
    }

    pub fn notes(&self) -> Result<Notes> {
        self.txn.table(NOTES)?.get(())?.map_or(Ok(Notes::default()), |json| parse(json.value()))
    }

    pub fn job(&self, id: &str) -> Result<Option<Job>> {
        self.txn.table(JOBS)?.get(id)?.map(|json| parse(json.value())).transpose()
    }

    /// Oldest first.
    pub fn jobs(&self) -> Result<Vec<Job>> {
        let mut jobs = self.txn.table(JOBS)?.iter()?.map(|row| parse(row?.1.value())).collect::<Result<Vec<Job>>>()?;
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
        self.txn.table(TASKS)?.get((job, created, id))?.map(|row| self.decode(row.value().2)).transpose()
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
            match row.value() {
                (state, agent, json) if json.contains(&here) => visit(state, agent, json)?,
                (state, agent, json) => visit(state, agent, &pretty(&self.decode(json)?))?,
            }
        }
        Ok(())
    }

    /// The oldest tasks that wait in a lane for one agent (or one job, once they have ended), or for any.
    pub fn lane(&self, lane: Lane, group: Option<&str>, limit: usize) -> Result<Vec<Task>> {
        let range =
            (lane as u8, group.unwrap_or(""), i64::MIN, "")..=(lane as u8, group.unwrap_or(LAST), i64::MAX, LAST);
        let (lanes, mut tasks) = (self.txn.table(LANES)?, Vec::new());
        for row in lanes.range(range)?.take(limit) {
            let (key, job) = row?;
            tasks.extend(self.task(job.value(), key.value().3)?);
        }
        Ok(tasks)
    }

    pub fn history(&self, task: &Task) -> Result<Vec<Event>> {
        let (job, id, mut events) = (task.job_id.as_str(), task.id.as_str(), Vec::new());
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
    pub fn lay_out(&mut self) -> Result<()> {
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
            self.copies.insert(self.home.join("current_job"), notes.current_job.clone());
        }
        if before != *notes {
            self.txn.open_table(NOTES)?.insert((), serde_json::to_string(notes)?.as_str())?;
            self.changed = true;
        }
        Ok(())
    }

    pub fn put_job(&mut self, job: &Job) -> Result<()> {
        let json = pretty(job);
        self.txn.open_table(JOBS)?.insert(job.id.as_str(), json.as_str())?;
        self.copies.insert(texts::job_path(&self.home, &job.id), Some(json));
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
        let (json, news) = (pretty(task), std::mem::take(&mut task.news));
        let (job, id) = (task.job_id.as_str(), task.id.as_str());
        let row = (task.state as u8, task.assigned_agent.as_str(), json.as_str());
        self.txn.open_table(TASKS)?.insert((job, task.created.0, id), row)?;
        self.txn.open_table(PLACES)?.insert((id, job), task.created.0)?;
        if !news.is_empty() {
            let key = (job, id, self.revision()?);
            self.txn.open_table(HISTORY)?.insert(key, serde_json::to_string(&news)?.as_str())?;
        }
        self.copies.insert(texts::task_path(&self.home, job, id), Some(json));
        Ok(())
    }

    pub fn remove_task(&mut self, task: &Task) -> Result<()> {
        self.index(task, false)?;
        let (job, id) = (task.job_id.as_str(), task.id.as_str());
        self.txn.open_table(TASKS)?.remove((job, task.created.0, id))?;
        self.txn.open_table(PLACES)?.remove((id, job))?;
        self.txn.open_table(HISTORY)?.retain_in((job, id, 0)..=(job, id, u64::MAX), |_, _| false)?;
        self.copies.insert(texts::task_path(&self.home, job, id), None);
        Ok(())
    }

    /// Enters the task in its lane and count, or takes it out.
    fn index(&mut self, task: &Task, enter: bool) -> Result<()> {
        let (job, agent) = (task.job_id.as_str(), task.assigned_agent.as_str());
        if let Some(lane) = task.lane() {
            let key = (lane as u8, if task.state.has_ended() { job } else { agent }, task.created.0, task.id.as_str());
            let mut lanes = self.txn.open_table(LANES)?;
            if enter {
                lanes.insert(key, job)?
            } else {
                lanes.remove(key)?
            };
        }
        let (mut counts, key) = (self.txn.open_table(COUNTS)?, (agent, job, task.state as u8));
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
    pub fn commit(self) -> Result<Copies> {
        if self.changed {
            let revision = self.revision()? + 1;
            self.txn.open_table(NUMBERS)?.insert("revision", revision)?;
            self.txn.commit()?;
        }
        Ok(self.copies)
    }
}
