//! Keeps the JSON copies in step with the database, also across a kill.
//!
//! A file lists the copies that a commit is about to outdate, and is removed once they have been written. Whoever finds
//! it writes them. Whoever has to rebuild the ledger from the copies knows by it which ones not to trust.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use super::import::read_json;
use super::{Ledger, Result, folder};
use crate::base::Msg;
use crate::task_bridge::rules::{Task, texts};
use crate::task_bridge::store::{Reader, Record, pretty};

const LIST: &str = "outdated_copies.json";

pub(super) fn any_outdated(home: &Path) -> bool {
    home.join(LIST).exists()
}

pub(super) fn outdated(home: &Path) -> BTreeSet<Record> {
    read_json(&home.join(LIST)).unwrap_or_default()
}

/// Replaces the list. An empty one is no file.
pub(super) fn list(home: &Path, records: &BTreeSet<Record>) -> std::result::Result<(), Msg> {
    folder::write_copy(&home.join(LIST), (!records.is_empty()).then(|| pretty(records)))
}

/// `None` for an ID that would lead out of the folder. Workers can write to the list.
fn path(home: &Path, record: &Record) -> Option<PathBuf> {
    let is_name = |id: &str| Path::new(id).components().eq([Component::Normal(id.as_ref())]);
    match record {
        Record::CurrentJob => Some(home.join("current_job")),
        Record::Job { id } => is_name(id).then(|| texts::job_path(home, id)),
        Record::Task { job, id } => (is_name(job) && is_name(id)).then(|| texts::task_path(home, job, id)),
    }
}

/// The copies that show a task at another stage than the database does, whatever has left them so.
pub(super) fn find_outdated(home: &Path, book: &Reader) -> Result<Vec<Record>> {
    let mut found = Vec::new();
    for job in book.jobs()? {
        book.each_task(&job.id, |_, _, json| {
            let task = book.decode(json)?;
            let copy = read_json::<Task>(&texts::task_path(home, &task.job_id, &task.id));
            if copy.is_ok_and(|copy| copy.state != task.state || copy.lane() != task.lane()) {
                found.push(Record::of(&task));
            }
            Ok(())
        })?;
    }
    Ok(found)
}

impl Ledger {
    /// Writes the listed copies. One that cannot be written is a warning, and stays on the list.
    pub(super) fn write_copies(&mut self, records: BTreeSet<Record>) -> Result<()> {
        let book = self.read()?;
        let skipped = book.notes()?.skipped;
        let mut unwritten = BTreeSet::new();
        for record in records {
            let Some(path) = path(&self.home, &record) else { continue };
            let is_damaged = skipped.keys().any(|file| self.home.join(file) == path);
            let text = book.copy_of(&record)?;
            let cleared = if is_damaged { folder::set_aside(&path) } else { Ok(()) };
            if let Err(warning) = cleared.and_then(|()| folder::write_copy(&path, text)) {
                self.warn(warning);
                unwritten.insert(record);
            }
        }
        Ok(list(&self.home, &unwritten)?)
    }
}
