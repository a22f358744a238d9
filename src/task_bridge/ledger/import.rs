//! Reads a data folder that task-bridge has filled. No file of it is changed.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Result, copies, now};
use crate::base::Msg;
use crate::msg;
use crate::project::files;
use crate::task_bridge::rules::{Change, Event, Job, LEADER, Lane, Notes, Stamp, Task, texts};
use crate::task_bridge::store::{Record, Writer};

#[derive(Default, Deserialize)]
#[serde(default)]
struct DaemonState {
    worker_last_prompt_at: BTreeMap<String, Stamp>,
    leader_last_running_notice_at: Option<Stamp>,
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> std::result::Result<T, Msg> {
    serde_json::from_str(&files::read_text(path, 10)?)
        .map_err(|cause| msg!("ledger-file-damaged", path = path, cause = cause.to_string()))
}

/// The names in a folder, sorted. A folder that is not there is empty.
fn names(folder: &Path) -> Result<Vec<String>> {
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    match fs::read_dir(folder).and_then(|entries| entries.map(name).collect::<io::Result<Vec<_>>>()) {
        Ok(mut names) => {
            names.sort();
            Ok(names)
        }
        Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(Vec::new()),
        Err(cause) => Err(files::unreadable(folder, cause).into()),
    }
}

struct Import<'a> {
    home: &'a Path,
    book: &'a mut Writer,
    notes: Notes,
    daemon: DaemonState,
}

/// Imports all that can be read, and says what could not.
pub(super) fn folder(home: &Path, book: &mut Writer) -> Result<Vec<Msg>> {
    let mut import = Import { home, book, notes: Notes::default(), daemon: DaemonState::default() };
    let state = home.join("daemon_state.json");
    let mut damage = None;
    if state.exists() {
        match read_json(&state) {
            Ok(daemon) => import.daemon = daemon,
            Err(cause) => damage = Some(cause),
        }
    }
    import.notes.last_summary_at = import.daemon.leader_last_running_notice_at;
    for job in names(&home.join("jobs"))? {
        if texts::job_path(home, &job).exists() {
            import.job(&job)?;
        }
        for file in names(&home.join("jobs").join(&job).join("tasks"))? {
            if let Some(task) = file.strip_suffix(".json").filter(|name| !name.starts_with('.')) {
                import.task(&job, task)?;
            }
        }
    }
    let current = files::read_text(&home.join("current_job"), 1).unwrap_or_default();
    import.notes.current_job = import.book.job(current.trim())?.map(|job| job.id);
    Ok(import.finish()?.into_iter().chain(damage).collect())
}

/// A copy that was about to be written may show a task as queued that has long been sent or done. Such a task waits for
/// the user. Returns a warning for each task whose copy was outdated.
pub(super) fn hold_back_doubtful(home: &Path, book: &mut Writer) -> Result<Vec<Msg>> {
    let mut warnings = Vec::new();
    for record in copies::outdated(home) {
        let Record::Task { job, id } = record else { continue };
        let Some(mut task) = book.task(&job, &id)? else { continue };
        if task.lane() == Some(Lane::Queued) {
            task.hold_back(msg!("ledger-held-back", task = &id), now());
            book.put_task(&mut task)?;
            warnings.push(msg!("ledger-held-back", task = id));
        } else {
            warnings.push(msg!("ledger-copy-outdated", task = id));
        }
    }
    Ok(warnings)
}

/// Tries the skipped files again, and says which still cannot be read.
pub(super) fn skipped(home: &Path, book: &mut Writer) -> Result<Vec<Msg>> {
    let mut import = Import { home, notes: book.notes()?, book, daemon: DaemonState::default() };
    for file in std::mem::take(&mut import.notes.skipped).into_keys().filter(|file| home.join(file).exists()) {
        match file.trim_end_matches(".json").split('/').collect::<Vec<_>>()[..] {
            ["jobs", job, "job"] => import.job(job)?,
            ["jobs", job, "tasks", task] => import.task(job, task)?,
            _ => {}
        }
    }
    import.finish()
}

impl Import<'_> {
    fn read<T: DeserializeOwned>(&mut self, file: String) -> Option<T> {
        let path = file.split('/').fold(self.home.to_owned(), |path, part| path.join(part));
        read_json(&path).map_err(|cause| self.notes.skipped.insert(file, cause)).ok()
    }

    fn job(&mut self, id: &str) -> Result<()> {
        let job = self.read::<Job>(format!("jobs/{id}/job.json"));
        job.map_or(Ok(()), |job| self.book.put_job(&Job { id: id.to_owned(), ..job }))
    }

    fn task(&mut self, job: &str, id: &str) -> Result<()> {
        let Some(task) = self.read::<Task>(format!("jobs/{job}/tasks/{id}.json")) else { return Ok(()) };
        let mut task = Task { id: id.to_owned(), job_id: job.to_owned(), ..task };
        // Tasks outlive the loss of their job's file.
        if self.book.job(job)?.is_none() {
            let id = job.to_owned();
            let title = job.to_owned();
            let notify_target = LEADER.to_owned();
            let created = task.created;
            let updated = task.created;
            self.book.put_job(&Job { id, title, notify_target, created, updated, ..Job::default() })?;
        }
        if let Some(prompted) = self.daemon.worker_last_prompt_at.get(&format!("{job}:{id}")) {
            task.scheduler.last_reminder_at = task.scheduler.last_reminder_at.max(Some(*prompted));
        }
        task.scheduler.state_since.get_or_insert(task.updated);
        task.news.push(Event { at: now(), change: Change::Imported { state: task.state } });
        self.book.put_task(&mut task)
    }

    fn finish(self) -> Result<Vec<Msg>> {
        self.book.put_notes(&self.notes)?;
        self.book.outdated.clear();
        Ok(self.notes.skipped.into_values().map(|cause| msg!("ledger-file-skipped", cause = cause)).collect())
    }
}
