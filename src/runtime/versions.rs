//! Keeps earlier versions of each workflow, with its prompts, and brings them back.
//!
//! They are in the store, where no agent can change them: a list for each project, and a document for each version.
//! A version is written in the same transaction as the change that replaces it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Handle, Pending, Runtime, now};
use crate::base::{Msg, ProjectId, Time, WorkflowId};
use crate::model::project::Project;
use crate::msg;
use crate::workflow::{Workflow, file, versions};

/// How many versions of a workflow are kept from before ordinary edits. Those that something replaced whole are all kept.
const KEPT_EDITS: usize = 50;

/// While the user edits without removing nodes, a version is kept at most this often.
const EDIT_INTERVAL: Time = 10 * 60_000;

/// One entry in a project's list of versions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    /// The number in the name of its document. When a version is dropped, the next one gets its slot.
    slot: usize,
    #[serde(default)]
    workflow: WorkflowId,
    pub at: Time,
    pub before: KeptBefore,
    pub name: String,
    pub nodes: usize,
}

/// The change that a version was kept from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeptBefore {
    Edit,
    /// An edit that removed nodes.
    Removal,
    Plan,
    /// An import or a template.
    Import,
    Restore,
    /// The whole workflow was deleted.
    Deletion,
}

impl KeptBefore {
    pub fn msg(self) -> Msg {
        match self {
            KeptBefore::Edit => msg!("versions-before-edit"),
            KeptBefore::Removal => msg!("versions-before-removal"),
            KeptBefore::Plan => msg!("versions-before-plan"),
            KeptBefore::Import => msg!("versions-before-import"),
            KeptBefore::Restore => msg!("versions-before-restore"),
            KeptBefore::Deletion => msg!("workflows-before-deletion"),
        }
    }

    fn is_edit(self) -> bool {
        matches!(self, KeptBefore::Edit | KeptBefore::Removal)
    }
}

fn list_document(project: &ProjectId) -> String {
    format!("versions/{project}")
}

fn version_document(project: &ProjectId, slot: usize) -> String {
    format!("versions/{project}/{slot}")
}

fn has_content(workflow: &Workflow) -> bool {
    !workflow.nodes.is_empty() || workflow.agents.iter().any(|agent| !agent.prompt.is_empty())
}

/// Adds a version of the workflow to the list, which is newest first, and gives its slot.
fn enlist(list: &mut Vec<Version>, workflow: &Workflow, before: KeptBefore) -> usize {
    let is_own_edit = |version: &Version| version.workflow == workflow.id && version.before.is_edit();
    let edits = list.iter().filter(|version| is_own_edit(version)).count();
    let oldest_edit = list.iter().rposition(is_own_edit);
    let slot = match oldest_edit {
        Some(oldest) if before.is_edit() && edits >= KEPT_EDITS => list.remove(oldest).slot,
        _ => list.len(),
    };
    let name = workflow.name.clone();
    list.insert(
        0,
        Version { slot, workflow: workflow.id.clone(), at: now(), before, name, nodes: workflow.nodes.len() },
    );
    slot
}

impl Handle {
    /// Those of the workflow, and the last of each workflow that has been deleted. Newest first.
    pub fn versions(&self, project: ProjectId, workflow: WorkflowId) -> Pending<Vec<Version>> {
        self.with(move |runtime| {
            let mut list: Vec<Version> = runtime.store.document(&list_document(&project))?;
            let known = runtime.project(&project).ok();
            let mut deleted = HashSet::new();
            list.retain(|version| {
                let is_deleted = known.as_ref().is_some_and(|known| !known.project.has_workflow(&version.workflow));
                version.workflow == workflow || (is_deleted && deleted.insert(version.workflow.clone()))
            });
            Ok(list)
        })
    }

    pub fn read_version(&self, project: ProjectId, version: Version) -> Pending<Workflow> {
        self.with(move |runtime| runtime.read_version(&project, &version))
    }

    /// Puts the version in the place of its workflow, which becomes a version itself, and selects that.
    pub fn restore_version(&self, project: ProjectId, version: Version) -> Pending<()> {
        self.with(move |runtime| {
            runtime.refuse_during_run(&project, &version.workflow)?;
            let earlier = runtime.read_version(&project, &version)?;
            runtime.update_keeping_version(&project, &version.workflow, KeptBefore::Restore, |project| {
                let mut restored = project.workflow_or_empty(&version.workflow);
                versions::restore(&mut restored, earlier);
                project.put_workflow(restored);
                project.select_workflow(&version.workflow)
            })
        })
    }
}

impl Runtime {
    /// Like [`Runtime::update_project`], but keeps the workflow as a version if the change alters it. So it does with
    /// any other workflow that loses nodes.
    pub(super) fn update_keeping_version(
        &mut self,
        id: &ProjectId,
        workflow: &WorkflowId,
        before: KeptBefore,
        change: impl FnOnce(&mut Project) -> Result<(), Msg>,
    ) -> Result<(), Msg> {
        let list: Vec<Version> = self.store.document(&list_document(id))?;
        let newest = list.iter().find(|version| version.workflow == *workflow);
        let has_recent = newest.is_some_and(|newest| (now() - newest.at).abs() < EDIT_INTERVAL);
        if before == KeptBefore::Edit && has_recent {
            return self.update_project(id, change);
        }
        self.store.write(|writer| {
            let mut project = writer.project(id)?;
            let own = project.workflow_by_id(workflow).ok();
            let others = project.workflows_besides(workflow);
            project.edit(change)?;
            let is_altered = |old: &Workflow| {
                let new = project.workflow_by_id(&old.id).ok();
                has_content(old) && new.is_none_or(|new| file::portable(old) != file::portable(&new))
            };
            let has_lost_nodes = |old: &Workflow| project.workflow_or_empty(&old.id).nodes.len() < old.nodes.len();
            for replaced in own.filter(is_altered).into_iter().chain(others.into_iter().filter(has_lost_nodes)) {
                let mut slot = 0;
                writer.update_document(&list_document(id), |list| slot = enlist(list, &replaced, before))?;
                writer.update_document(&version_document(id, slot), |stored| *stored = Some(replaced))?;
            }
            writer.put_project(&project)
        })?;
        self.reload_project(id)
    }

    fn read_version(&self, id: &ProjectId, version: &Version) -> Result<Workflow, Msg> {
        let list: Vec<Version> = self.store.document(&list_document(id))?;
        let stored: Option<Workflow> = self.store.document(&version_document(id, version.slot))?;
        // Another window may have dropped it since the list was read, and used its slot again.
        stored.filter(|_| list.contains(version)).ok_or_else(|| msg!("versions-gone"))
    }

    pub(super) fn forget_versions(&mut self, id: &ProjectId) -> Result<(), Msg> {
        self.store.write(|writer| {
            let mut list: Vec<Version> = Vec::new();
            writer.update_document(&list_document(id), |stored| list = std::mem::take(stored))?;
            for version in list {
                writer.update_document(&version_document(id, version.slot), |stored| *stored = None::<Workflow>)?;
            }
            Ok(())
        })
    }
}
