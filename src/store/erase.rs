//! Erases what has been deleted. A removed row's bytes stay in the file: in free pages, and in the unused ends of pages
//! that still hold other rows.
//!
//! Every step here is a transaction or a compaction of redb's, so other processes may have the file open, and a kill
//! loses nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::{fs, io};

use redb::{CompactionError, CompactionMode, Key, ReadableTable, StorageError, TableDefinition, WriteTransaction};

use super::{DOCUMENTS, Fault, Json, Result, Store, Writer, file, journal, projects, runs, states, texts, waiting};
use crate::base::Msg;
use crate::files::FileStore;
use crate::msg;

/// The document that lists the IDs of the runs and projects that are deleted and not yet erased.
const UNERASED: &str = "unerased";

const FILLER: TableDefinition<u64, Json> = TableDefinition::new("filler");

/// More than half a page, so that each row takes a page of its own.
const FILLER_ROW: [u8; 3000] = [0; 3000];

/// Inserting frees a few pages as it goes. So many rows, added after the file has grown, take those too.
const LAST_FILLER_ROWS: u64 = 64;

/// The folder for a run's own files, in our data folder `home`. It goes when the run is erased.
pub fn run_folder(home: &Path, run: &str) -> PathBuf {
    home.join("runs").join(run)
}

/// The folder for the checkpoints and working copies of a project, or of a run that belongs to none. It goes when its
/// owner is erased.
pub fn files_folder(home: &Path, owner: &str) -> PathBuf {
    home.join("files").join(owner)
}

impl Writer {
    pub(super) fn mark_for_erasing(&mut self, id: &str) {
        self.deleted.insert(id.to_owned());
    }

    /// Part of each commit, so that the list is written with the deletions, and once for any number of them.
    pub(super) fn list_deleted_for_erasing(&mut self) -> Result<()> {
        let deleted = std::mem::take(&mut self.deleted);
        if !deleted.is_empty() {
            self.update_document(UNERASED, |ids: &mut BTreeSet<String>| ids.extend(deleted))?;
        }
        Ok(())
    }
}

impl Store {
    /// Erases the deleted runs and projects, if there are any, and gives their space back. It takes time in proportion
    /// to the file's size, and other writers wait meanwhile.
    pub fn erase_deleted(&self) -> std::result::Result<(), Msg> {
        let deleted: BTreeSet<String> = self.document(UNERASED)?;
        if deleted.is_empty() {
            return Ok(());
        }
        self.erase(&deleted).map_err(|cause| msg!("store-not-erased", cause = cause))
    }

    fn erase(&self, deleted: &BTreeSet<String>) -> std::result::Result<(), Msg> {
        for id in deleted {
            let folder = run_folder(file::folder_of(&self.path), id);
            remove(&folder, |folder| fs::remove_dir_all(folder))?;
            FileStore::delete(&files_folder(file::folder_of(&self.path), id))?;
        }
        super::lock::remove_locks_of(file::folder_of(&self.path), deleted);
        for format in 1..self.format {
            remove(&file::backup_path(&self.path, format), |backup| fs::remove_file(backup))?;
        }
        // Rewriting would give a damaged row a valid checksum.
        self.verify()?;
        // A handle of its own: compacting needs one to itself, and a full disk must not disable the one that runs use.
        let own = Store::new(super::open_file(&self.path)?, &self.path, self.format);
        // This makes room for the copies of the tables.
        own.compact()?;
        own.write(|writer| rewrite(&writer.txn, DOCUMENTS))?;
        own.write(|writer| projects::rewrite_texts(&writer.txn))?;
        own.write(|writer| states::rewrite_texts(&writer.txn))?;
        own.write(|writer| runs::rewrite_texts(&writer.txn))?;
        own.write(|writer| journal::rewrite_texts(&writer.txn))?;
        own.write(|writer| texts::rewrite_texts(&writer.txn))?;
        // Only now are the old pages free: compacting waits for every reader who could still see them.
        own.compact()?;
        own.write(|writer| fill_free_pages(&writer.txn, &self.path))?;
        own.write(|writer| {
            writer.txn.delete_table(FILLER)?;
            writer.update_document(UNERASED, |ids: &mut BTreeSet<String>| ids.retain(|id| !deleted.contains(id)))
        })?;
        own.compact()
    }

    fn compact(&self) -> std::result::Result<(), Msg> {
        let mut database = self.database.write().unwrap_or_else(PoisonError::into_inner);
        let attempt = || -> Result<bool> {
            match database.as_mut().ok_or(StorageError::PreviousIo)?.compact(CompactionMode::Balanced) {
                Err(CompactionError::TransactionInProgress) => Ok(false),
                compacted => compacted.map(|_| true).map_err(Fault::from),
            }
        };
        self.guarded(|| waiting::until(&self.path, attempt))?.map_err(|fault| self.unwritable(fault))
    }
}

fn remove(path: &Path, remove: impl FnOnce(&Path) -> io::Result<()>) -> std::result::Result<(), Msg> {
    match remove(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(msg!("file-unwritable", path = path, cause = cause.to_string()))
        }
        _ => Ok(()),
    }
}

/// Moves the table's rows to fresh pages.
pub(super) fn rewrite<K: Key + 'static>(txn: &WriteTransaction, table: TableDefinition<K, Json>) -> Result<()> {
    let old = TableDefinition::<K, Json>::new("being rewritten");
    txn.rename_table(table, old)?;
    {
        let rows = txn.open_table(old)?;
        let mut fresh = txn.open_table(table)?;
        for row in rows.iter()? {
            let (key, value) = row?;
            fresh.insert(key.value(), value.value())?;
        }
    }
    txn.delete_table(old)?;
    Ok(())
}

/// Overwrites every free page. redb lets the file grow only when none is left.
fn fill_free_pages(txn: &WriteTransaction, path: &Path) -> Result<()> {
    let length = path.metadata()?.len();
    let mut filler = txn.open_table(FILLER)?;
    let mut next = filler.last()?.map_or(0, |(key, _)| key.value() + 1);
    let mut rows_since_growth = 0;
    while rows_since_growth < LAST_FILLER_ROWS {
        filler.insert(next, FILLER_ROW.as_slice())?;
        next += 1;
        if path.metadata()?.len() > length {
            rows_since_growth += 1;
        }
    }
    Ok(())
}
