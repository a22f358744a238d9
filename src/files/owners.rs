//! Keeps those who decide on changes out of each other's way, and bounds the number of owners.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::error::AtPath;
use super::lock::Lock;
use super::{FileStore, Result, disk};

/// Other threads and processes wait for the same lock until this is dropped.
pub struct DecisionLock {
    _lock: Lock,
}

impl FileStore {
    /// For deciding what becomes of one owner's change. Take it before [`Self::lock_folder`].
    pub fn lock_change(&self, owner: &str) -> Result<DecisionLock> {
        let locks = self.folder.join("locks");
        fs::create_dir_all(&locks).at(&locks)?;
        Ok(DecisionLock { _lock: Lock::exclusive(&self.owners_place("locks", owner)?)? })
    }

    /// For the time from planning a change of the project's folder until it is made, so that no other change gets in
    /// between, unchecked.
    pub fn lock_folder(&self) -> Result<DecisionLock> {
        Ok(DecisionLock { _lock: Lock::exclusive(&self.folder.join("folder.lock"))? })
    }

    /// Releases the owners that are not among the `lasting` ones, but for the `newest` of them. It does so only once
    /// there are half as many again, since freeing the space afterwards is slow. Says whether it has.
    pub fn release_oldest(&self, lasting: &[&str], newest: usize) -> Result<bool> {
        let lasting: HashSet<PathBuf> =
            lasting.iter().map(|owner| self.owners_place("kept", owner)).collect::<Result<_>>()?;
        let mut lists = disk::children(&self.folder.join("kept"))?;
        lists.retain(|list| !lasting.contains(list));
        if lists.len() <= newest + newest / 2 {
            return Ok(false);
        }
        lists.sort_by_cached_key(|list| fs::metadata(list).and_then(|metadata| metadata.modified()).ok());
        lists[..lists.len() - newest].iter().try_for_each(|list| disk::remove(list))?;
        Ok(true)
    }

    /// Deletes the store in `folder` with its working copies, if there is one.
    pub fn delete(folder: &Path) -> Result<()> {
        disk::remove(folder)
    }
}
