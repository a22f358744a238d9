//! The space that a project's checkpoints and working copies take, and giving it back.

use std::path::Path;

use crate::base::{Msg, ProjectId};
use crate::files::{FileStore, SpaceInUse};
use crate::journal::run::RunRecord;
use crate::msg;
use crate::runtime::{Handle, Pending};
use crate::store::{Store, files_folder};

/// So many of a project's latest messages outside runs can always be undone.
const KEPT_MESSAGES: usize = 100;

impl Handle {
    /// This walks every working copy, so it can take seconds.
    pub fn space_in_use(&self, project: ProjectId) -> Pending<SpaceInUse> {
        self.in_existing_files(project, |_, files| Ok(files.space_in_use()?))
    }

    /// Deletes the working copies that no run has, and the checkpoints that nothing needs. Gives what is left.
    pub fn free_space(&self, project: ProjectId) -> Pending<SpaceInUse> {
        let activity = self.activity.clone();
        self.in_existing_files(project, move |store, files| {
            activity.final_step(msg!("activity-removing-copies"))?;
            release_old_messages(store, files)?;
            files.remove_unused_copies()?;
            activity.step(msg!("activity-removing-checkpoints"))?;
            files.remove_unused_checkpoints()?;
            activity.step(msg!("activity-measuring"))?;
            Ok(files.space_in_use()?)
        })
    }

    pub(in crate::runtime) fn bound_message_checkpoints(&self, project: ProjectId) -> Pending<()> {
        self.in_existing_files(project, |store, files| {
            if release_old_messages(store, files)? {
                files.remove_unused_checkpoints()?;
            }
            Ok(())
        })
    }

    /// Frees what only these runs of the project have kept, now that they are deleted.
    pub(in crate::runtime) fn release_runs(&self, project: ProjectId, runs: Vec<RunRecord>) -> Pending<()> {
        self.in_existing_files(project.clone(), move |store, files| {
            runs.iter().try_for_each(|run| files.release(&run.id))?;
            let left = store.read(|reader| reader.runs_of(&project))?;
            // Copies stay warm for the next run, unless the user has deleted every run that used them.
            if !left.iter().any(RunRecord::is_isolated) {
                files.remove_unused_copies()?;
            }
            Ok(files.remove_unused_checkpoints()?)
        })
    }

    /// Does nothing for a project that has never had a checkpoint.
    fn in_existing_files<T: Default + Send + 'static>(
        &self,
        project: ProjectId,
        work: impl FnOnce(&Store, &FileStore) -> Result<T, Msg> + Send + 'static,
    ) -> Pending<T> {
        self.beside_the_loop(move |store, data_folder| {
            let place = files_folder(&data_folder, &project);
            if !place.exists() {
                return Ok(T::default());
            }
            let project = store.read(|reader| reader.project(&project))?.ok_or_else(|| msg!("project-unknown"))?;
            // Space can be freed also when the project's folder has gone.
            let folder: &Path = if project.folder.is_dir() { &project.folder } else { &place };
            work(&store, &FileStore::open(&place, folder)?)
        })
    }
}

/// This also takes what a kill has left of a deleted run.
fn release_old_messages(store: &Store, files: &FileStore) -> Result<bool, Msg> {
    let runs = store.read(|reader| reader.run_ids())?;
    let lasting: Vec<&str> = runs.iter().map(|run| &**run).collect();
    Ok(files.release_oldest(&lasting, KEPT_MESSAGES)?)
}
