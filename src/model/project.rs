//! A folder with a team, and what its agents may touch.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::access::Grant;
pub use super::access::{Access, WriteScope};
use super::backend::BackendId;
use super::files::CopyPlace;
use super::run_chat::ChatOwner;
use super::workflows::StoredWorkflow;
use crate::base::{Lang, Msg, MsgKind, ProjectId, RunId};
use crate::journal::Event;
use crate::msg;
use crate::workflow::plan::Proposal;
use crate::workflow::{Agent, Workflow};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    /// In its one canonical spelling.
    pub folder: PathBuf,
    /// The language of the texts that models read. At first it is the user's, and it changes only when they say so.
    pub lang: Lang,
    pub access: Access,
    /// What the user has allowed single runs besides.
    pub grants: BTreeMap<RunId, Grant>,
    /// The agents and statuses, with the graph of the selected workflow.
    pub workflow: Workflow,
    /// See [`super::workflows`].
    pub other_workflows: Vec<StoredWorkflow>,
    /// The backend of its Checks and of its list of chats. A simulated one also stands in for its agents' backends.
    pub backend: BackendId,
    /// It is the project that comes with the program.
    pub demo: bool,
    /// Anything but [`Place::InPlace`] marks the workplace of a run apart, which is made from that run's record and
    /// is not stored as a project.
    #[serde(skip)]
    pub place: Place,
    pub proposal: Option<Proposal>,
}

/// Where a run works.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Place {
    /// In the project's folder and chats. One run at a time.
    #[default]
    InPlace,
    /// In the project's folder, beside any other runs, with chats of its own and a folder for its own files.
    Beside { run_folder: PathBuf },
    /// In working copies of this project, which the user's approved `setup` script prepares.
    Isolated { project: ProjectId, setup: Option<String> },
}

/// The error for an ID that no project and no run apart has.
pub fn unknown_project() -> Msg {
    msg!("project-unknown").of_kind(MsgKind::UnknownProject)
}

/// Whether the path may name another computer. Windows signs in to that one at the mere question whether it exists.
pub fn is_remote(path: &Path) -> bool {
    matches!(path.as_os_str().as_encoded_bytes(), [b'/' | b'\\', b'/' | b'\\' | b'?', ..])
}

impl Project {
    pub fn is_simulated(&self) -> bool {
        !self.backend.capabilities().does_real_work
    }

    pub fn grant_of(&self, run: &RunId) -> Grant {
        self.grants.get(run).copied().unwrap_or_default()
    }

    /// Makes a change by the user, after which no agent keeps a chat that is with another backend or provider.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Project) -> T) -> T {
        let before = self.workflow.destinations_of_chats();
        let value = change(self);
        self.workflow.drop_chats_left_behind(&before);
        value
    }

    /// The manager whose team plan waits for the user.
    pub fn planner(&self) -> Option<&Agent> {
        self.workflow.agent(&self.proposal.as_ref()?.manager)
    }

    /// Why that manager's plan waits.
    pub fn plan_notice(&self, manager: &Agent) -> Msg {
        if self.proposal.as_ref().is_some_and(|proposal| proposal.plan.is_ok()) {
            msg!("plan-waits", name = &manager.name)
        } else {
            msg!("plan-waits-refused", name = &manager.name)
        }
    }

    /// Whether it is one of the user's projects, and not the workplace of a run apart.
    pub fn is_listed(&self) -> bool {
        self.place == Place::InPlace
    }

    /// Whether all of the workflow's agents are its own, so that the canvas can show a run of it.
    pub fn has_agents_of(&self, workflow: &Workflow) -> bool {
        workflow.agents.iter().all(|agent| self.workflow.agent(&agent.id).is_some())
    }

    pub fn is_isolated(&self) -> bool {
        matches!(self.place, Place::Isolated { .. })
    }

    /// Whose store holds its checkpoints: an isolated run's project, and otherwise itself.
    pub fn owner(&self) -> &ProjectId {
        match &self.place {
            Place::Isolated { project, .. } => project,
            Place::InPlace | Place::Beside { .. } => &self.id,
        }
    }

    /// The project as it is for work in a working copy, or as it is without one.
    pub fn working_in(&self, copy: Option<&CopyPlace>) -> Cow<'_, Project> {
        match copy {
            Some(copy) => Cow::Owned(Project { folder: copy.folder.clone(), ..self.clone() }),
            None => Cow::Borrowed(self),
        }
    }

    /// The folder of a run that has one for its own files.
    pub fn run_folder(&self) -> Option<&Path> {
        match &self.place {
            Place::Beside { run_folder } => Some(run_folder),
            Place::InPlace | Place::Isolated { .. } => None,
        }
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
        self.run_folder().map(Path::to_owned).unwrap_or_else(|| self.work_folder())
    }

    /// Where the texts are kept that are too long for a message of the run, or for one outside any run. Agents can
    /// read this folder. They can write to the one around it, so nothing else of ours belongs there.
    pub fn handoff_folder(&self, data_folder: &Path, run: Option<&RunId>) -> PathBuf {
        let owner: &str = run.map_or(&self.id, |run| run);
        data_folder.join("runs").join(owner).join("handoffs")
    }

    pub fn folder_key(&self) -> String {
        folder_key(&self.folder)
    }

    pub fn is_changed_by(event: &Event) -> bool {
        matches!(event, Event::ChatMade { owner: ChatOwner::Agent, .. } | Event::PlanOffered { .. })
    }

    /// Takes in what an event means for the project. The store calls this in the event's own transaction.
    pub fn absorb(&mut self, event: &Event) {
        match event {
            Event::ChatMade { agent, chat, replaces, owner: ChatOwner::Agent, .. } => {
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
