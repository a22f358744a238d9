//! A project's pool of working copies.
//!
//! A copy is *locked* while a [`WorkingCopy`] exists, and *assigned* to one branch of one owner until it is released.
//! The assignment outlives the process, so that a run finds its files again after a restart.

mod filling;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::error::AtPath;
use super::lock::Lock;
use super::repository::UserRepository;
use super::setup::FinishedSetup;
use super::tree::TreeReader;
use super::{Checkpoint, Error, FileStore, LeftOutReason, Result, disk, stat_cache};
use crate::base::paths::plain;

pub const PORTS_PER_COPY: u16 = 10;

/// Above the ports that development servers choose, and below those that systems hand out by themselves.
const PORTS: Range<u16> = 20_000..32_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Assignment {
    owner: String,
    branch: String,
}

/// Stored beside the copy, where no agent can write.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct CopyState {
    assignment: Option<Assignment>,
    last_owner: Option<String>,
    pub setup: Option<FinishedSetup>,
}

/// One place in the pool, whether it holds a copy or not.
#[derive(Debug)]
struct Slot {
    number: u16,
    folder: PathBuf,
}

impl Slot {
    fn try_lock(&self) -> Result<Option<Lock>> {
        fs::create_dir_all(&self.folder).at(&self.folder)?;
        Lock::try_exclusive(&self.folder.join("lock"))
    }

    fn state(&self) -> Result<CopyState> {
        Ok(disk::read_json(&self.folder.join("state.json"))?.unwrap_or_default())
    }

    fn save(&self, state: &CopyState) -> Result<()> {
        disk::write_json(&self.folder.join("state.json"), state)
    }

    fn checkout(&self) -> PathBuf {
        self.folder.join("files")
    }
}

/// A locked working copy. Dropping it unlocks it, and it stays assigned.
#[derive(Debug)]
pub struct WorkingCopy {
    pub(super) store: FileStore,
    pub(super) state: CopyState,
    slot: Slot,
    owner: String,
    folder: PathBuf,
    is_resumed: bool,
    _lock: Lock,
}

impl FileStore {
    /// The copy that is assigned to this branch of this owner, exactly as it was left. If there is none, a free or a
    /// new one is assigned, with the files of `start`.
    pub fn take_copy(&self, owner: &str, branch: &str, start: &Checkpoint) -> Result<WorkingCopy> {
        let assignment = Assignment { owner: owner.to_owned(), branch: branch.to_owned() };
        // They stay locked, so that each is tried once.
        let mut blocked = Vec::new();
        loop {
            let mut copy = self.lock_copy(&assignment)?;
            if copy.is_resumed {
                return Ok(copy);
            }
            let is_reused = copy.state.assignment.is_none() && copy.slot.checkout().exists();
            match copy.prepare(start) {
                Ok(()) => {
                    // Assigned only now, so that a copy which a kill left half made is never resumed.
                    copy.state.assignment = Some(assignment);
                    copy.state.last_owner = Some(owner.to_owned());
                    copy.save_state()?;
                    return Ok(copy);
                }
                // On Windows, a build server or an editor that has a file open keeps it from being removed.
                Err(Error::Io { .. } | Error::Git(_) | Error::LostInCopy(_)) if is_reused => blocked.push(copy),
                Err(error) => {
                    if !is_reused {
                        // Otherwise each attempt would leave one more copy.
                        let _ = disk::remove(&copy.slot.checkout());
                    }
                    return Err(error);
                }
            }
        }
    }

    fn lock_copy(&self, assignment: &Assignment) -> Result<WorkingCopy> {
        let (slot, lock) = self.lock_slot(assignment)?;
        let state = slot.state()?;
        let folder = self.project_folder_in(&slot);
        Ok(WorkingCopy {
            store: self.clone(),
            owner: assignment.owner.clone(),
            is_resumed: state.assignment.is_some() && disk::is_folder(&folder),
            folder,
            state,
            slot,
            _lock: lock,
        })
    }

    /// The folder of each copy that is assigned to the owner, by branch, for the user to open.
    pub fn copy_folders(&self, owner: &str) -> Result<Vec<(String, PathBuf)>> {
        let mut folders = Vec::new();
        for slot in self.slots()? {
            if let Some(assignment) = slot.state()?.assignment.filter(|assignment| assignment.owner == owner) {
                folders.push((assignment.branch, self.project_folder_in(&slot)));
            }
        }
        Ok(folders)
    }

    /// Frees all of an owner's copies for reuse. What is not in a checkpoint by now will be lost.
    pub fn release_copies(&self, owner: &str) -> Result<()> {
        let _pool = self.lock_pool()?;
        for slot in self.slots()? {
            if slot.state()?.assignment.is_some_and(|assignment| assignment.owner == owner) {
                let _lock = slot.try_lock()?.ok_or_else(|| Error::CopyInUse(slot.checkout()))?;
                slot.save(&CopyState { assignment: None, ..slot.state()? })?;
            }
        }
        Ok(())
    }

    /// Deletes the copies that are neither locked nor assigned, and returns how many there were.
    pub fn remove_unused_copies(&self) -> Result<usize> {
        let mut removed = 0;
        for slot in self.slots()? {
            let pool = self.lock_pool()?;
            if slot.state()?.assignment.is_some() || !slot.checkout().exists() {
                continue;
            }
            let Some(_lock) = slot.try_lock()? else { continue };
            drop(pool);
            slot.save(&CopyState::default())?;
            disk::remove(&self.stat_cache_path(&self.project_folder_in(&slot)))?;
            disk::remove(&slot.checkout())?;
            removed += 1;
        }
        Ok(removed)
    }

    /// Where the files that an owner's checkpoints left out are moved when its copy is reused. They stay there until
    /// the owner is released.
    pub fn left_out_folder(&self, owner: &str) -> Result<PathBuf> {
        self.owners_place("left-out", owner)
    }

    fn lock_pool(&self) -> Result<Lock> {
        Lock::exclusive(&self.folder.join("copies.lock"))
    }

    fn slot(&self, number: u16) -> Slot {
        Slot { number, folder: self.folder.join("copies").join(number.to_string()) }
    }

    fn slots(&self) -> Result<Vec<Slot>> {
        let folders = disk::children(&self.folder.join("copies"))?;
        let mut numbers: Vec<u16> =
            folders.iter().filter_map(|path| path.file_name()?.to_str()?.parse().ok()).collect();
        numbers.sort_unstable();
        Ok(numbers.into_iter().map(|number| self.slot(number)).collect())
    }

    fn lock_slot(&self, wanted: &Assignment) -> Result<(Slot, Lock)> {
        let _pool = self.lock_pool()?;
        let slots = self.slots()?;
        let unused_number = slots.last().map_or(1, |slot| slot.number + 1);
        let mut free = Vec::new();
        for slot in slots {
            match slot.state()?.assignment {
                Some(assignment) if assignment == *wanted => {
                    let lock = slot.try_lock()?.ok_or_else(|| Error::CopyInUse(slot.checkout()))?;
                    return Ok((slot, lock));
                }
                Some(_) => {}
                None => free.push(slot),
            }
        }
        free.sort_by_key(|slot| !slot.checkout().exists());
        for slot in free.into_iter().chain([self.slot(unused_number)]) {
            if let Some(lock) = slot.try_lock()? {
                return Ok((slot, lock));
            }
        }
        Err(Error::CopyInUse(self.slot(unused_number).checkout()))
    }

    fn project_folder_in(&self, slot: &Slot) -> PathBuf {
        let mut folder = slot.checkout();
        if let Some(user) = UserRepository::find(&self.project) {
            folder.extend(Path::new(&user.prefix));
        }
        folder
    }
}

impl WorkingCopy {
    /// The counterpart of the project's folder, in which agents work.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The top of the checkout. It lies above [`Self::folder`] if the project is a subfolder of a repository.
    pub fn checkout_root(&self) -> PathBuf {
        self.slot.checkout()
    }

    /// Whether the copy was assigned already, and so may hold work that is in no checkpoint yet.
    pub fn is_resumed(&self) -> bool {
        self.is_resumed
    }

    /// No other copy of the project has these. Projects begin at different places in the range.
    pub fn ports(&self) -> Range<u16> {
        let blocks = (PORTS.end - PORTS.start) / PORTS_PER_COPY;
        let first_block = (stat_cache::key_of(&self.store.folder) % u64::from(blocks)) as u16;
        let first = PORTS.start + (first_block + self.slot.number % blocks) % blocks * PORTS_PER_COPY;
        first..first + PORTS_PER_COPY
    }

    /// The variables for all that runs in the copy.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        vec![
            ("CODEX_SOURCE_TREE_PATH", plain(&self.store.project)),
            ("CODEX_WORKTREE_PATH", plain(&self.folder)),
            ("CODEX_ORCHESTRATOR_PORT", self.ports().start.to_string()),
            ("PORT", self.ports().start.to_string()),
        ]
    }

    /// The copy's files as they are now, under the ignore rules of the run that `earlier` belongs to.
    pub fn checkpoint(&self, earlier: &Checkpoint) -> Result<Checkpoint> {
        let mut now = self.store.checkpoint_of(&self.folder, self.made_by_setup(), &self.owner, earlier)?;
        // A turn's work in such a file would be lost without a word once the copy is used again.
        let is_new = |path: &&String| !earlier.left_out.contains_key(*path);
        let unreadable =
            now.left_out.keys().filter(is_new).find(|path| now.left_out[*path] == LeftOutReason::Unreadable);
        if let Some(path) = unreadable {
            return Err(std::io::ErrorKind::PermissionDenied).at(&self.folder.join(path));
        }
        let objects = self.store.objects()?;
        let mut at_start = TreeReader::new(&objects.repo, self.store.origin(&objects.repo, earlier)?.tree);
        let mut present = TreeReader::new(&objects.repo, Some(now.tree));
        // A copy that was brought to `earlier` lacks what that leaves out. No agent has deleted it.
        for (path, reason) in &earlier.left_out {
            if at_start.entry(path)?.is_some() && present.entry(path)?.is_none() {
                now.left_out.entry(path.clone()).or_insert(*reason);
            }
        }
        Ok(now)
    }

    /// Frees the copy for reuse. What is not in a checkpoint by now will be lost.
    pub fn release(mut self) -> Result<()> {
        self.state.assignment = None;
        self.save_state()
    }

    pub(super) fn save_state(&self) -> Result<()> {
        self.slot.save(&self.state)
    }

    fn made_by_setup(&self) -> &[String] {
        self.state.setup.as_ref().map_or(&[], |setup| &setup.made)
    }
}
