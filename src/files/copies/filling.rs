//! Gives a working copy the files of a checkpoint, and clears away what its last user left.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use git2::Repository;

use super::{CopyState, WorkingCopy};
use crate::files::checkpoint::Origin;
use crate::files::error::AtPath;
use crate::files::names::{WORKSPACE, is_within, split};
use crate::files::repository::UserRepository;
use crate::files::scan::{Scan, ScanRequest};
use crate::files::setup::{is_build_folder, is_dependency_folder, is_private_cache};
use crate::files::tree::{self, Difference, Entry, Mode};
use crate::files::{Checkpoint, Error, ObjectId, Result, copy_git, disk, included, parallel, replacing};

/// A `.gitignore` that we write can reveal files that the one before it hid, so one round is not always enough.
const MOST_ROUNDS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Leftovers {
    Keep,
    Remove,
}

impl WorkingCopy {
    /// Gives the copy exactly the checkpoint's files. Ignored files stay.
    pub fn bring_to(&self, checkpoint: &Checkpoint) -> Result<()> {
        let objects = self.store.objects()?;
        let origin = self.store.origin(&objects.repo, checkpoint)?;
        self.write_files(&objects.repo, &origin, checkpoint.tree, Leftovers::Keep)
    }

    /// Makes a new or a used copy ready for a run that begins with these files.
    pub(super) fn prepare(&mut self, start: &Checkpoint) -> Result<()> {
        let objects = self.store.objects()?;
        let origin = self.store.origin(&objects.repo, start)?;
        if !disk::is_folder(&self.folder) {
            disk::remove(&self.slot.checkout())?;
            fs::create_dir_all(&self.folder).at(&self.folder)?;
            self.state = CopyState::default();
        }
        for path in origin.included.iter().filter(|path| disk::is_reachable(&self.folder, path)) {
            disk::remove(&self.folder.join(path))?;
        }
        self.write_files(&objects.repo, &origin, start.tree, Leftovers::Remove)?;
        for path in origin.included.iter().filter(|path| disk::is_reachable(&self.store.project, path)) {
            included::copy_into(&self.store, &self.folder, path)?;
        }
        if disk::is_folder(&self.store.project.join(WORKSPACE))
            && disk::metadata(&self.folder.join(WORKSPACE))?.is_none()
        {
            fs::create_dir(self.folder.join(WORKSPACE)).at(&self.folder)?;
        }
        if let Some(user) = UserRepository::find(&self.store.project) {
            copy_git::make_checkout(&self.store, &user, origin.head, &self.slot.checkout(), start)?;
        }
        Ok(())
    }

    fn write_files(&self, repo: &Repository, origin: &Origin, target: ObjectId, leftovers: Leftovers) -> Result<()> {
        let mut just_written = HashMap::new();
        for _ in 0..MOST_ROUNDS {
            // The last round only fills the stat cache, which makes the first checkpoint after a turn quick.
            let request = ScanRequest {
                counted_tree: Some(target),
                also_ignored: self.made_by_setup(),
                just_written: just_written.clone(),
                ..ScanRequest::new(&self.folder, origin)
            };
            let scan = self.store.scan(repo, request)?;
            let files = tree::differences(repo, Some(scan.tree), Some(target))?;
            if leftovers == Leftovers::Remove {
                refuse_lost_files(&files, &just_written, &scan)?;
                self.remove_leftovers(&scan)?;
            }
            if files.is_empty() {
                break;
            }
            just_written = self.write_differences(&files)?;
        }
        Ok(())
    }

    /// Clears away what the copy's last user left outside the checkpoints.
    fn remove_leftovers(&self, scan: &Scan) -> Result<()> {
        let made = self.made_by_setup();
        for path in &scan.ignored {
            let name = split(path).1;
            let place = self.folder.join(path);
            let is_warm = disk::is_folder(&place) && (is_dependency_folder(name) || is_build_folder(name));
            if is_warm || made.iter().any(|made| is_within(made, path)) {
                continue;
            }
            let removed = disk::remove(&place);
            if !is_private_cache(name) {
                removed?;
            }
        }
        // Only below a path in this form does Windows take `nul` for a file's name, and keep a dot at a name's end.
        let exact = |folder: &Path| fs::canonicalize(folder).at(folder);
        for path in scan.left_out.keys() {
            let place = exact(&self.folder)?.join(path);
            if let Some(owner) = &self.state.last_owner
                && self.store.owners_place("kept", owner)?.exists()
                && disk::metadata(&place)?.is_some()
            {
                let shelters = self.store.left_out_folder(owner)?.join(self.slot.number.to_string());
                fs::create_dir_all(&shelters).at(&shelters)?;
                let shelter = exact(&shelters)?.join(path);
                fs::create_dir_all(shelter.with_file_name("")).at(&shelter)?;
                disk::remove(&shelter)?;
                replacing::rename(&place, &shelter).at(&place)?;
            }
            disk::remove(&place)?;
        }
        for path in &scan.empty_folders {
            // This fails for a folder that holds something which stays.
            let _ = fs::remove_dir(self.folder.join(path));
        }
        Ok(())
    }

    fn write_differences(&self, files: &[Difference]) -> Result<HashMap<String, ObjectId>> {
        for file in files.iter().filter(|file| file.new.is_none()) {
            disk::remove(&self.folder.join(&file.path))?;
            disk::remove_empty_parents(&self.folder, &file.path);
        }
        let new: Vec<(&str, Entry)> = files.iter().filter_map(|file| Some((file.path.as_str(), file.new?))).collect();
        let (links, ordinary): (Vec<_>, Vec<_>) = new.iter().copied().partition(|(_, entry)| entry.mode == Mode::Link);
        // One thread for each stretch of one folder's files, since writers in the same folder wait for each other.
        let by_folder = ordinary.chunk_by(|first, second| split(first.0).0 == split(second.0).0);
        let batches: Vec<_> = by_folder.flat_map(|batch| batch.chunks(64)).collect();
        parallel::map(&batches, || self.store.open_repo(), |repo, batch| self.write_batch(repo, batch))?;
        // Windows has to see a link's target to choose the kind of link.
        parallel::map(&links, || self.store.open_repo(), |repo, link| self.write_batch(repo, &[*link]))?;
        Ok(new.into_iter().map(|(path, entry)| (path.to_owned(), entry.id)).collect())
    }

    fn write_batch(&self, repo: &Repository, batch: &[(&str, Entry)]) -> Result<()> {
        let objects = repo.odb()?;
        disk::make_parents(&self.folder, batch[0].0)?;
        for (path, entry) in batch {
            disk::refuse_unsafe(path)?;
            let place = self.folder.join(path);
            let content = objects.read(entry.id.0)?;
            // An old file is removed and never written to, since an agent may have made it a hard link.
            if disk::create(&place, entry.mode, content.data()).is_err() {
                disk::remove(&place)?;
                disk::create(&place, entry.mode, content.data()).at(&place)?;
            }
        }
        Ok(())
    }
}

/// Windows keeps only one of `Makefile` and `makefile`, and a virus scanner removes what it distrusts. The run's change
/// would then delete that file from the user's folder.
fn refuse_lost_files(files: &[Difference], just_written: &HashMap<String, ObjectId>, scan: &Scan) -> Result<()> {
    let is_left_out = |path: &str| scan.left_out.keys().any(|place| is_within(path, place));
    let is_lost = |file: &&Difference| file.old.is_none() && just_written.contains_key(&file.path);
    match files.iter().filter(is_lost).find(|file| !is_left_out(&file.path)) {
        Some(file) => Err(Error::LostInCopy(file.path.clone())),
        None => Ok(()),
    }
}
