//! A folder with a team, and what its agents may touch.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::chat::Sandbox;
use super::journal::Event;
use super::plan::Proposal;
use super::workflow::Workflow;
use super::{Lang, ProjectId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    /// In its one canonical spelling.
    pub folder: PathBuf,
    /// The language of the texts that models read. It is fixed when the project is made.
    pub lang: Lang,
    pub access: Access,
    /// The agents and the drawn graph.
    pub workflow: Workflow,
    /// It runs on the simulated connector.
    pub demo: bool,
    /// Set for a project that exists for one harness run: where that run's files are. Such a project is not listed,
    /// and any number of them may share a folder.
    pub run_folder: Option<PathBuf>,
    pub proposal: Option<Proposal>,
}

/// The user's choices. No file and no model can change them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Access {
    pub write: WriteScope,
    pub git: bool,
    pub network: bool,
    /// Requests to leave the sandbox are refused without asking.
    pub decline_approvals: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WriteScope {
    #[default]
    Workspace,
    Project,
}

impl Project {
    /// The manager whose team plan waits for the user.
    pub fn planner(&self) -> Option<&super::workflow::Agent> {
        self.workflow.agent(&self.proposal.as_ref()?.manager)
    }

    /// Why that manager's plan waits.
    pub fn plan_notice(&self, manager: &super::workflow::Agent) -> super::Msg {
        match self.proposal.as_ref().is_some_and(|proposal| proposal.plan.is_ok()) {
            true => crate::msg!("plan-waits", name = &manager.name),
            false => crate::msg!("plan-waits-refused", name = &manager.name),
        }
    }

    pub fn is_listed(&self) -> bool {
        self.run_folder.is_none()
    }

    /// Where the agents work.
    pub fn work_folder(&self) -> PathBuf {
        match self.access.write {
            WriteScope::Workspace => self.folder.join("workspace"),
            WriteScope::Project => self.folder.clone(),
        }
    }

    /// Where the files are that actions require.
    pub fn files_folder(&self) -> PathBuf {
        self.run_folder.clone().unwrap_or_else(|| self.work_folder())
    }

    pub fn sandbox(&self, read_only: bool) -> Sandbox {
        let folder = self.work_folder();
        let mut also_writable: Vec<PathBuf> = self.run_folder.iter().cloned().collect();
        if self.access.git {
            also_writable.extend([&folder, &self.folder].map(|folder| folder.join(".git")));
            also_writable.dedup();
        }
        Sandbox { folder, read_only, also_writable, network: self.access.network }
    }

    pub fn folder_key(&self) -> String {
        folder_key(&self.folder)
    }

    pub fn is_changed_by(event: &Event) -> bool {
        matches!(event, Event::ChatMade { .. } | Event::PlanOffered { .. })
    }

    /// Takes in what an event means for the project. The store calls this in the event's own transaction.
    pub fn absorb(&mut self, event: &Event) {
        match event {
            Event::ChatMade { agent, chat, replaces, .. } => {
                if let Some(agent) = self.workflow.agent_mut(agent).filter(|agent| agent.chat == *replaces) {
                    agent.chat = Some(chat.clone());
                }
            }
            Event::PlanOffered { proposal } => {
                let chats = self.proposal.take().map(|earlier| earlier.chats).unwrap_or_default();
                self.proposal = Some(Proposal { chats, ..(**proposal).clone() });
            }
            _ => {}
        }
    }
}

/// The same text for every spelling of a folder, links aside. A Windows path is known by its shape.
pub fn folder_key(folder: &Path) -> String {
    let path = folder.to_string_lossy();
    let path = match path.strip_prefix(r"\\?\") {
        Some(rest) => rest.strip_prefix(r"UNC\").map_or_else(|| rest.to_owned(), |share| format!(r"\\{share}")),
        None => path.into_owned(),
    };
    let is_windows = path.starts_with(r"\\") || path.as_bytes().get(1) == Some(&b':');
    let path = if is_windows { path.replace('\\', "/").to_lowercase() } else { path };
    path.trim_end_matches('/').to_owned()
}
