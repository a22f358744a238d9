//! Drops what would otherwise pile up for ever: old log entries that belong to no run, and pasted images that nothing
//! names any more. Runs are deleted only by the user.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use redb::{Key, ReadableTable, TableDefinition};
use serde::Deserialize;

use super::journal::{JOURNAL, keys};
use super::{DOCUMENTS, Json, Reader, Result, Store, Writer, file, projects, runs, texts};
use crate::base::{Msg, ProjectId, RunId, Time};

/// So many of a project's entries outside runs stay, however old they are.
const KEPT_ENTRIES: u64 = 10_000;

const DAY: Time = 24 * 60 * 60 * 1000;

/// No younger entry is dropped.
const ENTRY_AGE: Time = 90 * DAY;

/// The document that says when the store was last pruned.
const PRUNED: &str = "pruned";

/// An image may be in a form that has not been sent yet.
const IMAGE_AGE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Where pasted images are kept, in our data folder `home`.
pub fn pasted_folder(home: &Path) -> PathBuf {
    home.join("pasted")
}

/// The part of an entry that says whether it may go.
#[derive(Deserialize)]
struct EntryHead {
    seq: u64,
    at: Time,
    run: Option<RunId>,
}

impl Store {
    /// It may read the whole file, so call it beside the loop. It does nothing if it has run in the last day.
    pub fn prune(&self, now: Time) -> std::result::Result<(), Msg> {
        let last: Time = self.document(PRUNED)?;
        if (now - last).abs() < DAY {
            return Ok(());
        }
        for project in self.read(|reader| reader.current_projects())? {
            let old = self.read(|reader| reader.old_entries(&project, now))?;
            if !old.is_empty() {
                self.write(|writer| writer.drop_entries(&project, old))?;
            }
        }
        let images = old_images(&pasted_folder(file::folder_of(&self.path)));
        for image in self.read(|reader| reader.unnamed(images))? {
            // One that is open elsewhere goes the next time.
            std::fs::remove_file(image).ok();
        }
        self.update_document(PRUNED, |last: &mut Time| *last = now).map(drop)
    }
}

impl Reader {
    /// The numbers of the entries that may go.
    fn old_entries(&self, project: &ProjectId, now: Time) -> Result<Vec<u64>> {
        let mut old = Vec::new();
        // An open handoff is looked up in the journal, however long it has waited.
        if self.last_seq(project)? <= KEPT_ENTRIES || !self.state(project, None)?.handoffs.is_empty() {
            return Ok(old);
        }
        let oldest_kept = now - ENTRY_AGE;
        let mut outside_runs = 0;
        for row in self.0.open_table(JOURNAL)?.range(keys(project, 0..=u64::MAX))?.rev() {
            let entry: EntryHead = serde_json::from_slice(row?.1.value())?;
            if entry.run.is_some() {
                continue;
            }
            outside_runs += 1;
            if outside_runs > KEPT_ENTRIES && entry.at < oldest_kept {
                old.push(entry.seq);
            }
        }
        Ok(old)
    }

    /// The images that no draft, order, queued task or message names.
    fn unnamed(&self, mut images: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        self.strike_named(DOCUMENTS, &mut images)?;
        self.strike_named(projects::PROJECTS, &mut images)?;
        self.strike_named(projects::ORDERS, &mut images)?;
        self.strike_named(runs::RUN_BEGINNINGS, &mut images)?;
        self.strike_named(JOURNAL, &mut images)?;
        self.strike_named(texts::TEXTS, &mut images)?;
        Ok(images)
    }

    fn strike_named<K: Key + 'static>(&self, table: TableDefinition<K, Json>, images: &mut Vec<PathBuf>) -> Result<()> {
        for row in self.0.open_table(table)?.iter()? {
            if images.is_empty() {
                break;
            }
            let (_, row) = row?;
            let text = String::from_utf8_lossy(row.value());
            if text.contains(".png") {
                images.retain(|image| !text.contains(&*image.file_name().unwrap_or_default().to_string_lossy()));
            }
        }
        Ok(())
    }
}

impl Writer {
    fn drop_entries(&mut self, project: &ProjectId, seqs: Vec<u64>) -> Result<()> {
        let references = self.delete_entries(project, seqs)?;
        self.delete_unless_quoted(project, references)
    }
}

fn old_images(folder: &Path) -> Vec<PathBuf> {
    let is_old = |modified: SystemTime| modified.elapsed().is_ok_and(|age| age > IMAGE_AGE);
    let mut images = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let path = entry.path();
        let is_image = path.extension().is_some_and(|extension| extension == "png");
        if is_image && entry.metadata().and_then(|file| file.modified()).is_ok_and(is_old) {
            images.push(path);
        }
    }
    images
}
