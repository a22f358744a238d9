//! Keeps the run folders up to date beside the loop, reading only the entries that are new.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::mirror::{Files, Mirror};
use crate::base::{Msg, ProjectId};
use crate::project::files::unwritable;
use crate::store::Store;
use crate::task_bridge::ledger;

/// The mirror of each run that is at work.
type Open = HashMap<ProjectId, Mirror>;

#[derive(Default)]
pub(in crate::task_bridge) struct Mirrors {
    /// The runs whose folders are behind their journals. The loop takes this lock, so it is never held for long.
    due: Mutex<HashSet<ProjectId>>,
    /// Locked while files are written.
    open: Mutex<Open>,
}

impl Mirrors {
    /// False if the run was due already.
    pub(super) fn mark_due(&self, id: &ProjectId) -> bool {
        locked(&self.due).insert(id.clone())
    }

    /// When this returns, all that was due has been written, by this call or by another.
    pub(in crate::task_bridge) fn write_due(&self, store: &Store, data_folder: &Path) -> Result<(), Msg> {
        let mut open = locked(&self.open);
        let due = std::mem::take(&mut *locked(&self.due));
        let mut outcome = Ok(());
        for id in due {
            outcome = outcome.and(catch_up(&mut open, store, data_folder, &id));
        }
        outcome
    }

    pub(super) fn write(&self, store: &Store, data_folder: &Path, id: &ProjectId) -> Result<(), Msg> {
        catch_up(&mut locked(&self.open), store, data_folder, id)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn catch_up(open: &mut Open, store: &Store, data_folder: &Path, id: &ProjectId) -> Result<(), Msg> {
    // The journal is read under a lock of all processes, so that older files never replace newer ones.
    let locks = data_folder.join("locks");
    std::fs::create_dir_all(&locks).map_err(|cause| unwritable(&locks, cause))?;
    let _lock = ledger::lock(&locks.join("run-folders"))?;

    let kept = open.remove(id).filter(Mirror::matches_folder);
    let first_new = kept.as_ref().map_or(0, Mirror::last_seq) + 1;
    let read = store.read(|reader| {
        let Some(project) = reader.project(id)? else { return Ok(None) };
        Ok(Some((project, reader.state(id, None)?, reader.entries(id, first_new..=u64::MAX)?)))
    })?;
    // The run may have been deleted.
    let Some((project, state, entries)) = read else { return Ok(()) };
    let mut mirror = match kept {
        Some(kept) => kept,
        None => Mirror::new(Arc::new(project), Files::Write)?,
    };
    mirror.catch_up(entries, &state)?;
    if state.is_live() {
        open.insert(id.clone(), mirror);
    }
    Ok(())
}
