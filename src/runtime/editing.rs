//! Changes to a project's drawn workflow, and its files.

use std::path::PathBuf;

use super::{Handle, Pending};
use crate::model::patch::Patch;
use crate::model::workflow::Workflow;
use crate::model::{ProjectId, file};
use crate::msg;
use crate::project::files;

impl Handle {
    /// Applies the patch to the latest stored workflow. While that runs, nodes can only be moved.
    pub fn edit_workflow(&self, project: ProjectId, patch: Patch) -> Pending<()> {
        self.with(move |runtime| {
            runtime.catch_up();
            if !patch.only_moves() && runtime.project(&project)?.desk.open_run().is_some_and(|run| run.drawn) {
                return Err(msg!("edit-during-run"));
            }
            runtime.update_project(&project, |project| {
                patch.apply(&mut project.workflow);
                Ok(())
            })
        })
    }

    /// The workflow in a file. It has yet to be validated.
    pub fn read_workflow(&self, path: PathBuf) -> Pending<Workflow> {
        self.blocking(move || file::parse(&files::read_text(&path, file::MAX_MEGABYTES)?))
    }

    /// Writes the drawn workflow to `path`, or else to a new file in the project's folder, and logs where.
    pub fn export_workflow(&self, id: ProjectId, path: Option<PathBuf>) -> Pending<()> {
        self.with(move |runtime| {
            let project = runtime.project(&id)?.project;
            let name = chrono::Local::now().format("%Y-%m-%d_%H-%M-%S-%3f.json").to_string();
            let path = path.unwrap_or_else(|| project.folder.join(".codex-orchestrator").join("workflows").join(name));
            files::write(&path, file::export(&project.workflow))?;
            runtime.log(&id, msg!("edit-exported", path = &path), false);
            Ok(())
        })
    }
}
