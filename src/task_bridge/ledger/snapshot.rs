//! The ledger as the tasks view shows it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::{Ledger, Result, daemon, guarded};
use crate::base::Msg;
use crate::project::files;
use crate::task_bridge::rules::{Event, Job, Lane, PhaseError, Stamp, State, Task};
use crate::task_bridge::store::{FILE, Reader};

/// So many alerts, errors, and tasks of one queue are shown.
const SHOWN: usize = 50;

/// What the user looks at.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    /// `None` for the current job.
    pub job: Option<String>,
    pub task: Option<String>,
}

/// Tasks by [`State`].
pub type Tally = [u64; State::ALL.len()];

#[derive(Clone, Debug, PartialEq)]
pub struct TaskRow {
    pub id: String,
    pub job: String,
    pub agent: String,
    pub state: State,
    pub title: String,
    pub offered: bool,
    pub alert: Option<Msg>,
    pub created: Stamp,
    /// When work on it began.
    pub began: Option<Stamp>,
    /// When it entered its state.
    pub since: Stamp,
}

impl From<&Task> for TaskRow {
    fn from(task: &Task) -> Self {
        let scheduler = &task.scheduler;
        TaskRow {
            id: task.id.clone(),
            job: task.job_id.clone(),
            agent: task.assigned_agent.clone(),
            state: task.state,
            title: task.title(),
            offered: task.lane() == Some(Lane::Offered),
            alert: task.alert(),
            created: task.created,
            began: if task.state == State::Queued { None } else { scheduler.started_at.or(scheduler.last_dispatch_at) },
            since: scheduler.state_since.unwrap_or(task.updated),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct WorkerRow {
    pub agent: String,
    pub queued: u64,
    /// What it runs, then the start of its queue.
    pub tasks: Vec<TaskRow>,
}

/// All that changes only with the ledger's revision and the job in focus.
#[derive(Debug, Default, PartialEq)]
pub struct Contents {
    /// Newest first.
    pub jobs: Vec<(Job, Tally)>,
    pub current_job: Option<String>,
    pub tally: Tally,
    pub workers: Vec<WorkerRow>,
    pub alerts: Vec<TaskRow>,
    pub skipped: Vec<Msg>,
    pub under_way: usize,
    /// The job in focus, and its tasks, oldest first.
    pub job: Option<String>,
    pub tasks: Vec<TaskRow>,
}

#[derive(Debug, PartialEq)]
pub struct Detail {
    pub task: Task,
    pub row: TaskRow,
    pub history: Vec<Event>,
    /// The worker's `detail.md`, if there is one.
    pub evidence: Option<std::result::Result<String, Msg>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub home: PathBuf,
    /// The folder is task-bridge's and has not been imported. Looking at it does not do that.
    pub awaits_import: bool,
    pub contents: Arc<Contents>,
    pub detail: Option<Arc<Detail>>,
    pub daemon: daemon::Status,
    /// The end of the daemon's error log, newest first.
    pub errors: Arc<Vec<PhaseError>>,
    pub capture: Option<PathBuf>,
    pub has_openclaw: bool,
}

/// Tells one content of a file from the next.
type Version = Option<(u64, std::time::SystemTime)>;

fn version(path: &Path) -> Version {
    fs::metadata(path).ok().and_then(|file| Some((file.len(), file.modified().ok()?)))
}

/// Keeps a snapshot up to date, and reads again only what has changed.
pub(super) struct SnapshotReader {
    ledger: Option<Ledger>,
    snapshot: Snapshot,
    contents_of: Option<(u64, Option<String>)>,
    detail_of: Option<(u64, Focus, Version)>,
    errors_of: Version,
}

impl SnapshotReader {
    pub(super) fn new(home: PathBuf, capture: Option<PathBuf>) -> SnapshotReader {
        let snapshot =
            Snapshot { home, capture, has_openclaw: which::which("openclaw").is_ok(), ..Snapshot::default() };
        SnapshotReader { ledger: None, snapshot, contents_of: None, detail_of: None, errors_of: None }
    }

    pub(super) fn look(&mut self, focus: &Focus) -> Result<Snapshot> {
        // After an error the file is opened anew, since the user may have replaced it.
        let Snapshot { home, capture, .. } = self.snapshot.clone();
        guarded(&home, || self.refresh(focus)).inspect_err(|_| *self = SnapshotReader::new(home.clone(), capture))
    }

    fn refresh(&mut self, focus: &Focus) -> Result<Snapshot> {
        let Snapshot { home, awaits_import, contents, detail, daemon, errors, .. } = &mut self.snapshot;
        *daemon = daemon::status(home);
        let log = home.join(daemon::ERRORS);
        let log_version = version(&log);
        if self.errors_of != log_version {
            self.errors_of = log_version;
            *errors = Arc::new(last_errors(&log));
        }
        if self.ledger.is_none() && home.join(FILE).exists() {
            self.ledger.insert(Ledger::open(home)?).look_at_skipped()?;
        }
        *awaits_import = self.ledger.is_none() && home.join("jobs").exists();
        if let Some(ledger) = &self.ledger {
            let book = ledger.read()?;
            let revision = book.revision()?;
            let wanted = Some((revision, focus.job.clone()));
            if self.contents_of != wanted {
                *contents = Arc::new(read_contents(ledger, &book, focus)?);
                self.contents_of = wanted;
            }
            let evidence = detail.as_ref().and_then(|detail| version(detail.task.detail_path.as_ref()));
            let wanted = Some((revision, focus.clone(), evidence));
            if self.detail_of != wanted {
                *detail = read_detail(&book, contents.job.as_deref(), focus)?.map(Arc::new);
                self.detail_of = wanted;
            }
        }
        Ok(self.snapshot.clone())
    }
}

#[derive(Deserialize)]
struct LogLine {
    error: PhaseError,
}

/// Workers can write to the log too, so a line that is no error is passed over.
fn last_errors(log: &Path) -> Vec<PhaseError> {
    let bytes = fs::read(log).unwrap_or_default();
    let lines = bytes.rsplit(|byte| *byte == b'\n');
    lines.filter_map(|line| serde_json::from_slice::<LogLine>(line).ok()).take(SHOWN).map(|line| line.error).collect()
}

fn read_contents(ledger: &Ledger, book: &Reader, focus: &Focus) -> Result<Contents> {
    let notes = book.notes()?;
    let mut contents = Contents::default();
    let mut tallies: HashMap<String, Tally> = HashMap::new();
    for count in book.counts()? {
        tallies.entry(count.job).or_default()[count.state as usize] += count.tasks;
        contents.tally[count.state as usize] += count.tasks;
    }
    for job in book.jobs()?.into_iter().rev() {
        let tally = tallies.remove(&job.id).unwrap_or_default();
        contents.jobs.push((job, tally));
    }
    for worker in ledger.workers()? {
        let mut tasks = book.lane(Lane::Running, Some(&worker.agent), SHOWN)?;
        tasks.extend(ledger.queue(&worker.agent, 5)?.queued_tasks);
        let tasks = tasks.iter().map(TaskRow::from).collect();
        contents.workers.push(WorkerRow { agent: worker.agent, queued: worker.queued, tasks });
    }

    // Work that ended badly is an alert for as long as its job is the current one.
    let mut suspects = book.pending()?;
    suspects.extend(book.lane(Lane::Queued, Some(""), SHOWN)?);
    book.each_task(notes.current_job.as_deref().unwrap_or_default(), |state, _, json| {
        if matches!(state, State::Blocked | State::Failed) {
            suspects.push(book.decode(json)?);
        }
        Ok(())
    })?;
    suspects.sort_by(|a, b| (b.created, &b.id).cmp(&(a.created, &a.id)));
    suspects.dedup_by(|a, b| a.id == b.id);
    contents.alerts = suspects.iter().map(TaskRow::from).filter(|row| row.alert.is_some()).take(SHOWN).collect();

    let newest = contents.jobs.first().map(|(job, _)| job.id.clone());
    contents.job = focus.job.clone().or(notes.current_job.clone()).or(newest);
    book.each_task(contents.job.as_deref().unwrap_or_default(), |_, _, json| {
        contents.tasks.push(TaskRow::from(&book.decode(json)?));
        Ok(())
    })?;
    let under_way = notes.outbox.iter().filter(|delivery| delivery.is_open()).count();
    Ok(Contents {
        current_job: notes.current_job,
        skipped: notes.skipped.into_values().collect(),
        under_way,
        ..contents
    })
}

fn read_detail(book: &Reader, job: Option<&str>, focus: &Focus) -> Result<Option<Detail>> {
    let Some((job, id)) = job.zip(focus.task.as_deref()) else { return Ok(None) };
    let Some(task) = book.task(job, id)? else { return Ok(None) };
    let file = Path::new(&task.detail_path);
    let evidence = file.is_file().then(|| files::read_text(file, 2));
    Ok(Some(Detail { history: book.history(&task)?, row: TaskRow::from(&task), task, evidence }))
}
