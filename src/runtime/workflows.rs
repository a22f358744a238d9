//! Adds, selects, renames and deletes a project's workflows.

use super::{Handle, KeptBefore, Pending, random_id};
use crate::base::{Msg, ProjectId, WorkflowId};
use crate::model::project::Project;
use crate::msg;
use crate::workflow::Workflow;

/// What an import does if the project has a workflow of that name with another graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfNameTaken {
    Refuse,
    Replace,
}

impl Handle {
    /// Chooses the workflow that the Workflow tab shows and Auto Start runs.
    pub fn select_workflow(&self, project: ProjectId, workflow: WorkflowId) -> Pending<()> {
        self.with(move |runtime| runtime.update_project(&project, |project| project.select_workflow(&workflow)))
    }

    /// Adds an empty workflow or a copy of one, and selects it.
    pub fn new_workflow(&self, project: ProjectId, name: String, copy_of: Option<WorkflowId>) -> Pending<()> {
        self.with(move |runtime| {
            runtime.update_project(&project, |project| {
                let id = WorkflowId::from(random_id());
                let name = project.check_workflow_name(&name, None)?;
                let graph = match &copy_of {
                    Some(original) => project.workflow_by_id(original)?,
                    None => project.workflow_or_empty(&id),
                };
                project.put_workflow(Workflow { id: id.clone(), name, ..graph });
                project.select_workflow(&id)
            })
        })
    }

    /// Adds a template or a file as a workflow of its own, and selects it. A name that is taken gets a number.
    pub fn add_workflow(&self, project: ProjectId, incoming: Workflow) -> Pending<()> {
        self.with(move |runtime| {
            runtime.update_project(&project, |project| {
                let id = WorkflowId::from(random_id());
                project.import_workflow(&id, incoming, || random_id().into());
                project.select_workflow(&id)
            })
        })
    }

    /// Stores a file under its own name, and gives it as it was stored. The selection stays, unless nothing is drawn.
    pub fn import_workflow(&self, id: ProjectId, incoming: Workflow, if_taken: IfNameTaken) -> Pending<Workflow> {
        let project = id.clone();
        let imported = self.with(move |runtime| {
            runtime.catch_up();
            let target = import_target(&runtime.project(&id)?.project, &incoming.name);
            runtime.refuse_during_run(&id, &target)?;
            runtime.update_keeping_version(&id, &target, KeptBefore::Import, |project| {
                project.check_workflow_name(&incoming.name, Some(&target))?;
                let before = project.workflow_or_empty(&target);
                let name = incoming.name.clone();
                project.import_workflow(&target, incoming, || random_id().into());
                let is_replaced = !before.nodes.is_empty() && project.workflow_by_id(&target)? != before;
                if is_replaced && if_taken == IfNameTaken::Refuse {
                    return Err(msg!("workflows-import-taken", name = name).bad_input());
                }
                Ok(())
            })?;
            Ok(target)
        });
        self.task(|handle| async move {
            let target = imported.await?;
            handle.read_prompts(project.clone()).await?;
            handle.load_project(project).await?.project.workflow_by_id(&target)
        })
    }

    pub fn rename_workflow(&self, project: ProjectId, workflow: WorkflowId, name: String) -> Pending<()> {
        self.with(move |runtime| {
            runtime.update_project(&project, |project| {
                let name = project.check_workflow_name(&name, Some(&workflow))?;
                project.put_workflow(Workflow { name, ..project.workflow_by_id(&workflow)? });
                Ok(())
            })
        })
    }

    /// The agents and the runs stay, and the workflow is kept as an earlier version.
    pub fn delete_workflow(&self, project: ProjectId, workflow: WorkflowId) -> Pending<()> {
        self.with(move |runtime| {
            if runtime.is_being_run(&project, &workflow)? {
                return Err(msg!("workflows-delete-during-run").bad_input());
            }
            runtime.update_keeping_version(&project, &workflow, KeptBefore::Deletion, |project| {
                project.delete_workflow(&workflow, random_id().into())
            })
        })
    }

    /// Removes the status from the project, with its filters in every workflow.
    pub fn remove_status(&self, id: ProjectId, status: String) -> Pending<()> {
        self.with(move |runtime| {
            let selected = runtime.project(&id)?.project.workflow.id.clone();
            runtime.update_keeping_version(&id, &selected, KeptBefore::Removal, |project| {
                project.change_team(|workflow| -> Result<(), Msg> {
                    workflow.remove_status(&status);
                    Ok(())
                })
            })
        })
    }
}

/// The workflow of that name, or else the empty one that a project begins with, or else a new one.
fn import_target(project: &Project, name: &str) -> WorkflowId {
    let selected = &project.workflow;
    match project.workflow_named(name) {
        Ok(namesake) => namesake.id,
        Err(_) if selected.nodes.is_empty() && selected.name.is_empty() => selected.id.clone(),
        Err(_) => random_id().into(),
    }
}
