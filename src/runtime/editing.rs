//! Changes to one of a project's workflows, and workflow files.

use std::path::{Component, Path, PathBuf};

use super::{Handle, KeptBefore, Pending, Runtime};
use crate::base::{Msg, ProjectId, WorkflowId};
use crate::files::OWN_FOLDER;
use crate::model::project::Project;
use crate::msg;
use crate::project::prompts::hide_own_folder_from_git;
use crate::project::{files, test_command};
use crate::workflow::patch::Patch;
use crate::workflow::templates::{self, System, TestCommand};
use crate::workflow::{Workflow, file};

/// The workflow in a file, with the prompt files that it names. It has yet to be validated.
pub fn read_workflow_file(path: &Path) -> Result<Workflow, Msg> {
    let text = files::read_text(path, file::MAX_MEGABYTES)?;
    let mut bytes = text.len();
    file::parse_with(&text, |name| {
        let prompt = read_prompt_file(path, name)?;
        bytes += prompt.len();
        if bytes as u64 > file::MAX_MEGABYTES * 1_000_000 {
            return Err(msg!("workflow-too-large", megabytes = file::MAX_MEGABYTES));
        }
        Ok(prompt)
    })
}

/// A workflow may come from a stranger, and its prompts are sent to the model. So it can name only visible text files
/// in its own folder or below, once links are followed.
fn read_prompt_file(workflow: &Path, name: &str) -> Result<String, Msg> {
    let resolve = |path: &Path| dunce::canonicalize(path).map_err(|cause| files::unreadable(path, cause));
    // Before any look at the disk: on Windows even that would contact the server of a network path.
    let name = PathBuf::from(name.replace('\\', "/"));
    if !is_visible_and_below(&name) {
        return Err(msg!("workflow-prompt-outside"));
    }
    let mut folder = resolve(workflow)?;
    folder.pop();
    let path = resolve(&folder.join(name))?;
    let is_text = path.extension().is_some_and(|own| own.eq_ignore_ascii_case("md") || own.eq_ignore_ascii_case("txt"));
    if !(is_text && path.is_file() && path.strip_prefix(&folder).is_ok_and(is_visible_and_below)) {
        return Err(msg!("workflow-prompt-outside"));
    }
    Ok(files::read_text(&path, 1)?.trim().to_owned())
}

fn is_visible_and_below(path: &Path) -> bool {
    path.components().all(|part| match part {
        Component::Normal(name) => !name.as_encoded_bytes().starts_with(b"."),
        other => other == Component::CurDir,
    })
}

impl Handle {
    /// Applies the patch to the workflow that it was made in, as that is stored now. While that runs, nodes can only be moved.
    pub fn edit_workflow(&self, project: ProjectId, patch: Patch) -> Pending<()> {
        let kind = if patch.removes_nodes() { KeptBefore::Removal } else { KeptBefore::Edit };
        self.edit_workflow_as(project, patch, kind)
    }

    /// The same, with the reason that is given for the version which it keeps.
    pub fn edit_workflow_as(&self, project: ProjectId, patch: Patch, kind: KeptBefore) -> Pending<()> {
        self.with(move |runtime| {
            let apply = |project: &mut Project| project.apply_patch(&patch);
            if patch.only_moves() {
                runtime.catch_up();
                return runtime.update_project(&project, apply);
            }
            runtime.refuse_during_run(&project, patch.workflow())?;
            runtime.update_keeping_version(&project, patch.workflow(), kind, apply)
        })
    }

    /// The command that runs the tests in the agents' folder, if its files show one.
    pub fn test_command(&self, project: &Project) -> Pending<Option<TestCommand>> {
        let folder = project.work_folder();
        self.blocking(move || Ok(test_command::find(&folder, System::THIS)))
    }

    /// The workflow in a file. It has yet to be validated.
    pub fn read_workflow(&self, path: PathBuf) -> Pending<Workflow> {
        self.blocking(move || read_workflow_file(&path))
    }

    /// Writes the workflow to `path`, or else to a new file in the project's folder, and logs where.
    pub fn export_workflow(&self, id: ProjectId, workflow: WorkflowId, path: Option<PathBuf>) -> Pending<()> {
        let loaded = self.load_project(id.clone());
        self.task(|handle| async move {
            let project = loaded.await?.project;
            let name = chrono::Local::now().format("%Y-%m-%d_%H-%M-%S-%3f.json").to_string();
            let path = path.unwrap_or_else(|| project.folder.join(OWN_FOLDER).join("workflows").join(name));
            let note = msg!("edit-exported", path = &path);
            let write = move || {
                files::write(&path, file::export(&project.workflow_alone(&workflow)?))?;
                hide_own_folder_from_git(&project.folder)
            };
            handle.blocking(write).await?;
            let logged = handle.with(move |runtime| {
                runtime.log(&id, note, false);
                Ok(())
            });
            logged.await
        })
    }
}

impl Runtime {
    /// Whether the project's open run is one of this workflow.
    pub(super) fn is_being_run(&mut self, id: &ProjectId, workflow: &WorkflowId) -> Result<bool, Msg> {
        self.catch_up();
        Ok(self.project(id)?.state.open_run().is_some_and(|run| run.is_of(workflow)))
    }

    pub(super) fn refuse_during_run(&mut self, id: &ProjectId, workflow: &WorkflowId) -> Result<(), Msg> {
        if self.is_being_run(id, workflow)? {
            return Err(msg!("edit-during-run").bad_input());
        }
        Ok(())
    }

    /// The workflow without the agents of other workflows, whose managers would monitor this run.
    /// [`templates::update_old_checks`] is stored, so that the canvas shows what runs.
    pub(super) fn workflow_to_run(&mut self, id: &ProjectId, workflow: &WorkflowId) -> Result<Workflow, Msg> {
        let mut found = self.project(id)?.project.workflow_alone(workflow)?;
        if let Some(command) = templates::update_old_checks(&mut found) {
            self.update_project(id, |project| {
                let mut stored = project.workflow_by_id(workflow)?;
                templates::update_old_checks(&mut stored);
                project.put_workflow(stored);
                Ok(())
            })?;
            self.log(id, msg!("template-check-updated", command = command), false);
        }
        Ok(found)
    }
}
