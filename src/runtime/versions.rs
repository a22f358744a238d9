//! Keeps earlier versions of each project's workflow, with its prompts, and brings them back.
//!
//! They are in the store, where no agent can change them: a list for each project, and a document for each version.
//! A version is written in the same transaction as the change that replaces it.

use serde::{Deserialize, Serialize};

use super::{Handle, Pending, Runtime, now};
use crate::base::{Msg, ProjectId, Time};
use crate::model::project::Project;
use crate::msg;
use crate::workflow::{Workflow, file, versions};

/// How many versions are kept from before ordinary edits. Those that something replaced whole are all kept.
const KEPT_EDITS: usize = 50;

/// While the user edits without removing nodes, a version is kept at most this often.
const EDIT_INTERVAL: Time = 10 * 60_000;

/// One entry in a project's list of versions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    /// Names its document. That of a version which is dropped is used again.
    slot: usize,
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
}

impl KeptBefore {
    pub fn msg(self) -> Msg {
        match self {
            KeptBefore::Edit => msg!("versions-before-edit"),
            KeptBefore::Removal => msg!("versions-before-removal"),
            KeptBefore::Plan => msg!("versions-before-plan"),
            KeptBefore::Import => msg!("versions-before-import"),
            KeptBefore::Restore => msg!("versions-before-restore"),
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
    let edits = list.iter().filter(|version| version.before.is_edit()).count();
    let oldest_edit = list.iter().rposition(|version| version.before.is_edit());
    let slot = match oldest_edit {
        Some(oldest) if before.is_edit() && edits >= KEPT_EDITS => list.remove(oldest).slot,
        _ => list.len(),
    };
    list.insert(0, Version { slot, at: now(), before, name: workflow.name.clone(), nodes: workflow.nodes.len() });
    slot
}

impl Handle {
    /// Newest first.
    pub fn versions(&self, project: ProjectId) -> Pending<Vec<Version>> {
        self.with(move |runtime| runtime.store.document(&list_document(&project)))
    }

    pub fn read_version(&self, project: ProjectId, version: Version) -> Pending<Workflow> {
        self.with(move |runtime| runtime.read_version(&project, &version))
    }

    /// Puts the version in the place of the drawn workflow, which becomes a version itself.
    pub fn restore_version(&self, project: ProjectId, version: Version) -> Pending<()> {
        self.with(move |runtime| {
            runtime.refuse_during_run(&project)?;
            let earlier = runtime.read_version(&project, &version)?;
            runtime.update_keeping_version(&project, KeptBefore::Restore, |project| {
                versions::restore(&mut project.workflow, earlier);
                Ok(())
            })
        })
    }
}

impl Runtime {
    /// Like [`Runtime::update_project`], but keeps the workflow as a version if the change alters it.
    pub(super) fn update_keeping_version(
        &mut self,
        id: &ProjectId,
        before: KeptBefore,
        change: impl FnOnce(&mut Project) -> Result<(), Msg>,
    ) -> Result<(), Msg> {
        let list: Vec<Version> = self.store.document(&list_document(id))?;
        let has_recent = list.first().is_some_and(|newest| (now() - newest.at).abs() < EDIT_INTERVAL);
        if before == KeptBefore::Edit && has_recent {
            return self.update_project(id, change);
        }
        self.store.write(|writer| {
            let mut project = writer.project(id)?;
            let replaced = project.workflow.clone();
            change(&mut project)?;
            if has_content(&replaced) && file::portable(&replaced) != file::portable(&project.workflow) {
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
