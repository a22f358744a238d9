//! Renames, relocates and forgets projects, sets their access and language, and notices when a folder has gone.

use std::path::PathBuf;

use super::{Handle, Pending, Runtime};
use crate::base::text::excerpt;
use crate::base::{Lang, Msg, ProjectId};
use crate::files::FileStore;
use crate::model::project::Access;
use crate::msg;
use crate::project::folder::canonical;
use crate::store::files_folder;

impl Handle {
    /// Changes the name, and the user's choices of what agents may touch.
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

    /// Changes the language of the texts that the project's models read.
    pub fn set_project_language(&self, id: ProjectId, language: Lang) -> Pending<()> {
        self.with(move |runtime| {
            runtime.update_project(&id, |project| {
                project.lang = language;
                Ok(())
            })
        })
    }

    /// Points the project at the place to which its folder was moved.
    pub fn relocate_project(&self, id: ProjectId, folder: PathBuf) -> Pending<()> {
        self.task(|handle| async move {
            let folder = handle.blocking(move || canonical(&folder)).await?;
            let moved = id.clone();
            let stored = handle.with(move |runtime| {
                if runtime.project(&moved)?.state.is_live() {
                    return Err(msg!("projects-at-work"));
                }
                runtime.update_project(&moved, |project| {
                    project.folder = folder;
                    Ok(())
                })
            });
            stored.await?;
            handle.read_prompts(id).await
        })
    }

    /// Drops the project with its agents, workflows, runs, checkpoints and working copies. Its folder and its chats stay.
    pub fn forget_project(&self, id: ProjectId) -> Pending<()> {
        let forgotten = self.with(move |runtime| {
            let files = files_folder(&runtime.options.home, &id);
            runtime.reload_project(&id)?;
            if runtime.project(&id)?.state.is_live() || runtime.has_live_isolated_run(&id)? {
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
        self.post(move |runtime| runtime.read_prompts_soon(&id));
    }
}

impl Runtime {
    fn has_live_isolated_run(&self, id: &ProjectId) -> Result<bool, Msg> {
        let runs = self.store.read(|reader| reader.current_isolated_runs(id))?;
        Ok(runs.iter().any(|(_, state)| state.is_live()))
    }

    /// Shows in the view whether the project's folder is there.
    pub(super) fn note_folder(&mut self, id: &ProjectId, is_there: bool) {
        let is_shown_as_gone = self.view.gone.contains(id);
        if is_there && is_shown_as_gone {
            self.view_mut().gone.remove(id);
        } else if !is_there && !is_shown_as_gone {
            self.view_mut().gone.insert(id.clone());
        }
    }
}
