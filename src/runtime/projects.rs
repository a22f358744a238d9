//! Renames, relocates and forgets projects, sets their access, and notices when a folder has gone.

use std::path::PathBuf;

use super::{Handle, Pending, Runtime};
use crate::base::text::excerpt;
use crate::base::{Msg, ProjectId};
use crate::files::FileStore;
use crate::model::project::Access;
use crate::msg;
use crate::project::folder::canonical;
use crate::store::files_folder;

impl Handle {
    /// Changes the name, unless it is blank, and the user's choices of what agents may touch.
    pub fn set_up_project(&self, id: ProjectId, name: String, access: Access) -> Pending<()> {
        self.with(move |runtime| {
            let known = runtime.project(&id)?;
            if name.trim().is_empty() {
                return Err(msg!("projects-name-empty"));
            } else if access.write != known.project.access.write && known.state.open_run().is_some() {
                return Err(msg!("projects-scope-locked"));
            }
            runtime.update_project(&id, |project| {
                project.name = excerpt(&name, 80);
                project.access = access;
                Ok(())
            })
        })
    }

    /// Points the project at the place to which its folder was moved.
    pub fn relocate_project(&self, id: ProjectId, folder: PathBuf) -> Pending<()> {
        self.with(move |runtime| {
            let folder = canonical(&folder)?;
            if runtime.project(&id)?.state.is_live() {
                return Err(msg!("projects-at-work"));
            }
            runtime.update_project(&id, |project| {
                project.folder = folder;
                Ok(())
            })?;
            runtime.read_prompts(&id)
        })
    }

    /// Drops the project with its agents, workflows, runs, checkpoints and working copies. Its folder and its chats stay.
    pub fn forget_project(&self, id: ProjectId) -> Pending<()> {
        let forgotten = self.with(move |runtime| {
            let files = files_folder(&runtime.options.home, &id);
            runtime.reload_project(&id)?;
            if runtime.project(&id)?.state.is_live() || runtime.has_live_run_apart(&id)? {
                return Err(msg!("projects-at-work"));
            }
            runtime.store.write(|writer| writer.delete_project(&id))?;
            runtime.reload_project(&id)?;
            runtime.forget_versions(&id)?;
            runtime.forget_prompts(&id).map(|()| files)
        });
        self.task(|handle| async move {
            // A project that only had isolated runs has no journal, whose erasing would take its files along.
            let files = forgotten.await?;
            handle.blocking(move || Ok(FileStore::delete(&files)?)).await?;
            handle.erase_deleted().await
        })
    }

    /// Looks again whether the project's folder is there, and reads its prompt files.
    pub fn check_folder(&self, id: ProjectId) {
        self.post(move |runtime| runtime.check_folder(&id));
    }
}

impl Runtime {
    fn has_live_run_apart(&self, id: &ProjectId) -> Result<bool, Msg> {
        self.store.read(|reader| {
            for run in reader.all_runs()?.iter().filter(|run| run.is_isolated() && run.owner() == Some(id)) {
                if reader.state(&run.project, None)?.is_live() {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// Looks beside the loop first, since a network drive that has gone takes long to say so.
    pub(super) fn check_folder(&mut self, id: &ProjectId) {
        let Some(known) = self.view.projects.get(id) else { return };
        let id = id.clone();
        let folder = known.project.folder.clone();
        self.handle.task(|handle| async move {
            let there = handle.blocking(move || Ok(folder.is_dir())).await?;
            let read = handle.with(move |runtime| -> Result<(), Msg> {
                if runtime.note_folder(&id, there) { runtime.read_prompts(&id) } else { Ok(()) }
            });
            read.await
        });
    }

    /// Shows in the view whether the project's folder is there, and passes that on.
    pub(super) fn note_folder(&mut self, id: &ProjectId, there: bool) -> bool {
        match (there, self.view.gone.contains(id)) {
            (true, true) => self.view_mut().gone.remove(id),
            (false, false) => self.view_mut().gone.insert(id.clone()),
            _ => false,
        };
        there
    }
}
