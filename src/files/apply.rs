//! Writes a change to the user's folder, all or nothing.
//!
//! The steps go into a journal first. Each one replaces a whole file by renaming, so after a kill every file is either
//! old or new, and [`FileStore::recover`] can go on or go back.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use git2::Odb;
use serde::{Deserialize, Serialize};

use super::error::AtPath;
use super::lock::Lock;
use super::merge::{files_with_markers, paths_of};
use super::names::{IGNORES_CASE, TEMPORARY_PREFIX, split};
use super::replacing::when_unlocked;
use super::tree::{self, Difference, Entry, Mode};
use super::{Change, Checkpoint, Error, FileStore, ObjectId, Result, disk, parallel, permissions};

/// What applying a change would do to the folder as it was just now.
#[derive(Clone, Debug)]
pub struct ApplyPlan {
    /// The folder now. It holds all that would be overwritten or deleted.
    pub before: Checkpoint,
    /// The folder afterwards, on which Checks can run first.
    pub after: Checkpoint,
    journal: Journal,
}

impl ApplyPlan {
    /// The files that would be written or deleted. There are none if the folder has the change already.
    pub fn paths(&self) -> Vec<&str> {
        self.journal.steps.iter().map(|step| step.path.as_str()).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Journal {
    owner: String,
    /// Deletions come first, since a new file or folder may need the name. Links come last, after their targets.
    steps: Vec<Difference>,
    /// Of the steps. An older journal has none.
    checksum: Option<u32>,
}

impl Journal {
    fn new(owner: &str, steps: Vec<Difference>) -> Self {
        Self { owner: owner.to_owned(), checksum: Some(checksum_of(&steps)), steps }
    }
}

fn checksum_of(steps: &[Difference]) -> u32 {
    crc32fast::hash(&serde_json::to_vec(steps).expect("steps are plain data"))
}

/// What became of a change that was cut off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recovery {
    pub owner: String,
    pub outcome: RecoveryOutcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecoveryOutcome {
    Completed,
    /// Files that the user has edited since are left as they are.
    TakenBack,
}

impl FileStore {
    /// Merges a change with the project's folder as it is now, and writes nothing there.
    pub fn plan_apply(&self, owner: &str, change: &Change) -> Result<ApplyPlan> {
        let _applying = self.lock_for_applying()?;
        self.refuse_if_interrupted()?;
        let objects = self.objects()?;
        let files = objects.differences(change)?;
        refuse_any(files_with_markers(&objects.repo, &files)?, Error::Markers)?;

        // An ignored file can be in the way too, and has to be seen.
        let mut paths: Vec<String> = files.into_iter().map(|file| file.path).collect();
        let before = self.first_checkpoint_with(&objects, owner, paths.clone())?;
        paths.retain(|path| before.leaves_out(path));
        refuse_any(paths, Error::LeftOut)?;

        let merge = self.merge_with(&objects, owner, &before, change)?;
        refuse_any(paths_of(merge.conflicts), Error::Conflict)?;
        let mut steps = tree::differences(&objects.repo, Some(before.tree), Some(merge.checkpoint.tree))?;
        steps.iter().try_for_each(|step| disk::refuse_unsafe(&step.path))?;
        steps.sort_by_key(|step| (step.new.map(|new| new.mode == Mode::Link), replaces_a_file(step)));
        Ok(ApplyPlan { before, after: merge.checkpoint, journal: Journal::new(owner, steps) })
    }

    /// Carries out a plan. After any error but [`Error::Interrupted`], the folder is as it was.
    pub fn apply(&self, plan: &ApplyPlan) -> Result<()> {
        self.apply_with_progress(plan, |_| {})
    }

    /// `on_progress` is told how many files are done, after each one or each group.
    pub fn apply_with_progress(&self, plan: &ApplyPlan, mut on_progress: impl FnMut(usize)) -> Result<()> {
        let _applying = self.lock_for_applying()?;
        self.refuse_if_interrupted()?;
        let objects = self.objects()?;
        let steps = &plan.journal.steps;
        let deletions = steps.iter().filter(|step| IGNORES_CASE && step.new.is_none());
        let freed_names: HashSet<String> = deletions.map(|step| step.path.to_lowercase()).collect();
        for step in steps {
            // Where a folder's name changes in case alone, the old file answers to the new path until it is deleted.
            let is_respelled = step.old.is_none() && freed_names.contains(&step.path.to_lowercase());
            if !is_respelled && self.on_disk(&step.path)? != OnDisk::Known(step.old) {
                return Err(Error::FolderChanged(step.path.clone()));
            }
        }
        disk::write_json(&self.journal_path(), &plan.journal)?;
        let contents = objects.repo.odb()?;
        let mut taken = Vec::new();
        // Replacing a file mostly waits for the disk, and depends on no other step, so those are taken together.
        for group in steps.chunk_by(|first, second| replaces_a_file(first) && replaces_a_file(second)) {
            if let Err(cause) = self.take_steps(&contents, group, &mut taken) {
                let cleared = group.iter().try_for_each(|step| self.clear_up_after(step));
                cleared.and_then(|()| self.take_back(&contents, &taken)).map_err(|_| Error::Interrupted)?;
                return Err(Error::TakenBack(Box::new(cause)));
            }
            on_progress(taken.len());
        }
        disk::remove(&self.journal_path()).map_err(|_| Error::Interrupted)
    }

    /// Completes a change whose applying was cut off, or takes it back if that cannot be done. Call it before a
    /// project's folder is used; it costs next to nothing if there is none.
    pub fn recover(&self) -> Result<Option<Recovery>> {
        let _applying = self.lock_for_applying()?;
        let read = self.read_journal();
        if matches!(read, Err(Error::DamagedJournal)) {
            // It would block the project for good. The change's own record is enough to complete it or take it back.
            disk::remove(&self.journal_path())?;
        }
        let Some(journal) = read? else { return Ok(None) };
        let objects = self.objects()?;
        let contents = objects.repo.odb()?;
        let outcome = if journal.steps.iter().all(|step| self.take_step(&contents, step).is_ok()) {
            disk::remove(&self.journal_path())?;
            RecoveryOutcome::Completed
        } else {
            self.take_back(&contents, &journal.steps)?;
            RecoveryOutcome::TakenBack
        };
        Ok(Some(Recovery { owner: journal.owner, outcome }))
    }

    /// The contents that a change which was cut off still needs, whoever owns them.
    pub(super) fn objects_being_applied(&self) -> Result<Vec<ObjectId>> {
        let steps = self.read_journal()?.into_iter().flat_map(|journal| journal.steps);
        Ok(steps.flat_map(|step| [step.old, step.new]).flatten().map(|entry| entry.id).collect())
    }

    fn read_journal(&self) -> Result<Option<Journal>> {
        let path = self.journal_path();
        let Some(bytes) = disk::if_present(fs::read(&path)).at(&path)? else { return Ok(None) };
        let journal: Journal = serde_json::from_slice(&bytes).map_err(|_| Error::DamagedJournal)?;
        if journal.checksum.is_some_and(|checksum| checksum != checksum_of(&journal.steps)) {
            return Err(Error::DamagedJournal);
        }
        Ok(Some(journal))
    }

    fn journal_path(&self) -> PathBuf {
        self.folder.join("applying.json")
    }

    fn lock_for_applying(&self) -> Result<Lock> {
        Lock::exclusive(&self.folder.join("applying.lock"))
    }

    fn refuse_if_interrupted(&self) -> Result<()> {
        if self.journal_path().exists() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Takes steps at the same time, and adds those that succeed to `taken`.
    fn take_steps(&self, contents: &Odb, steps: &[Difference], taken: &mut Vec<Difference>) -> Result<()> {
        let results = parallel::map_waiting(steps, |step| self.take_step(contents, step));
        let succeeded = steps.iter().zip(&results).filter(|(_, result)| result.is_ok());
        taken.extend(succeeded.map(|(step, _)| step.clone()));
        results.into_iter().collect()
    }

    fn take_back(&self, contents: &Odb, steps: &[Difference]) -> Result<()> {
        for step in steps.iter().rev() {
            self.clear_up_after(step)?;
            if self.on_disk(&step.path)? == OnDisk::Known(step.new) {
                self.take_step(contents, &step.reversed())?;
            }
        }
        disk::remove(&self.journal_path())
    }

    /// Removes what a step that did not end may have left.
    fn clear_up_after(&self, step: &Difference) -> Result<()> {
        if disk::is_reachable(&self.project, &step.path) {
            disk::remove(&self.temporary_file(&step.path)?)?;
        }
        if step.old.is_none() {
            disk::remove_empty_parents(&self.project, &step.path);
        }
        Ok(())
    }

    /// Does nothing if the step is done already, and refuses if the file is neither old nor new.
    fn take_step(&self, contents: &Odb, step: &Difference) -> Result<()> {
        let found = self.on_disk(&step.path)?;
        if found == OnDisk::Known(step.new) {
            return Ok(());
        }
        if found != OnDisk::Known(step.old) {
            return Err(Error::FolderChanged(step.path.clone()));
        }
        let place = self.project.join(&step.path);
        let Some(new) = step.new else {
            disk::remove(&place)?;
            disk::remove_empty_parents(&self.project, &step.path);
            return Ok(());
        };
        disk::make_parents(&self.project, &step.path)?;
        if step.old.is_none() {
            make_room(&place)?;
        }
        let temporary = self.temporary_file(&step.path)?;
        disk::remove(&temporary)?;
        disk::create(&temporary, new.mode, contents.read(new.id.0)?.data()).at(&place)?;
        if replaces_a_file(step) {
            // Otherwise a power cut could leave the user with neither the old content nor the new.
            let written = when_unlocked(|| fs::File::options().write(true).open(&temporary));
            written.and_then(|file| file.sync_data()).at(&place)?;
            permissions::keep(&place, &temporary, new.mode).at(&place)?;
        }
        disk::replace(&temporary, &place).at(&place)
    }

    /// Beside the file, so that renaming it never crosses drives. Its hash gives each file a short name of its own.
    fn temporary_file(&self, path: &str) -> Result<PathBuf> {
        let hash = ObjectId::of(path.as_bytes())?.to_string();
        Ok(self.project.join(path).with_file_name(format!("{TEMPORARY_PREFIX}{}", &hash[..16])))
    }

    fn on_disk(&self, path: &str) -> Result<OnDisk> {
        let place = self.project.join(path);
        if !disk::is_reachable(&self.project, path) {
            return Ok(OnDisk::Known(None));
        }
        let Some(metadata) = disk::metadata(&place)? else { return Ok(OnDisk::Known(None)) };
        if metadata.is_dir() || (metadata.is_file() && has_other_case(&place, split(path).1)?) {
            return Ok(OnDisk::Known(None));
        }
        match disk::mode_of(&metadata) {
            Some(mode) if metadata.len() <= self.limits.file_bytes => {
                let id = ObjectId::of(&disk::read(&place, mode).at(&place)?)?;
                Ok(OnDisk::Known(Some(Entry { mode, id })))
            }
            _ => Ok(OnDisk::Other),
        }
    }
}

fn replaces_a_file(step: &Difference) -> bool {
    [step.old, step.new].iter().all(|side| side.is_some_and(|entry| entry.mode.is_file()))
}

#[derive(PartialEq)]
enum OnDisk {
    /// A file or link, or none of exactly this name.
    Known(Option<Entry>),
    /// Something that no checkpoint holds.
    Other,
}

pub(super) fn refuse_any(paths: Vec<String>, error: fn(Vec<String>) -> Error) -> Result<()> {
    if paths.is_empty() { Ok(()) } else { Err(error(paths)) }
}

/// Whether the system has found a file of another spelling under this name.
fn has_other_case(place: &Path, name: &str) -> Result<bool> {
    Ok(IGNORES_CASE && fs::canonicalize(place).at(place)?.file_name() != Some(name.as_ref()))
}

/// Removes empty folders where a new file goes. Anything else there is not in the store, and so is an error: an
/// ignored file in such a folder, or a file whose name differs only in case.
fn make_room(place: &Path) -> Result<()> {
    match disk::metadata(place)? {
        None => Ok(()),
        Some(metadata) if metadata.is_dir() => {
            disk::children(place)?.iter().try_for_each(|child| make_room(child))?;
            fs::remove_dir(place).at(place)
        }
        Some(_) => Err(std::io::ErrorKind::AlreadyExists).at(place),
    }
}
