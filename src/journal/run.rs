//! The record of a run: what it is, where it works, and how it stands by its journal.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Entry, Event};
use crate::base::text::excerpt;
use crate::base::{Lang, Msg, ProjectId, RunId, Time};
use crate::files::Change;
use crate::model::access::Access;
use crate::model::backend::BackendId;
use crate::model::files::{ChangeState, InFolder};
use crate::model::handoff::Purpose;
use crate::model::items::ItemLabel;
use crate::model::project::{Place, Project, folder_key};
use crate::model::run::{End, Spent};
use crate::workflow::Workflow;

/// How much of its task and of its result a record holds.
pub const EXCERPT_CHARACTERS: usize = 120;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRecord {
    pub id: RunId,
    /// Whose state and journal hold the run, and who takes its orders: its project for a run in place, and for a run
    /// apart the run itself.
    pub project: ProjectId,
    /// The project's folder.
    pub folder: PathBuf,
    pub apart: Option<Apart>,
    /// The run of which this one does a part.
    pub parent: Option<RunId>,
    /// Which of that run's items or attempts it is.
    pub item: Option<ItemLabel>,
    pub rewind_of: Option<RunId>,
    /// The run from whose result this one starts.
    pub after: Option<RunId>,
    /// Its workflow's name.
    pub name: String,
    /// The start of its task.
    pub task: String,
    /// The start of the answer that reached Stop, or else of the last one.
    pub result: String,
    /// From the files at its start to its files now.
    pub files: Option<Change>,
    /// What the user has done with that change. Use [`RunRecord::change_state`] to read it.
    pub decision: Option<ChangeState>,
    pub in_folder: InFolder,
    /// The paths that the user left out when accepting it.
    pub left_out: Vec<String>,
    /// Why its open change could not be accepted from the board.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set_aside: Option<Msg>,
    /// An accept has committed its change on the user's current branch.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_committed: bool,
    /// The run that has taken over its change, which counts as discarded here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub successor: Option<RunId>,
    /// It began with another run's files, which can hold the markers of a conflict.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_inherited_files: bool,
    pub created: Time,
    /// Zero until it has begun.
    pub started: Time,
    /// The time of its last entry.
    pub updated: Time,
    pub end: Option<End>,
    /// What it waits for, if it needs the user.
    #[serde(rename = "need")]
    pub inbox_item: Option<Msg>,
    pub spent: Spent,
    pub attempt: u32,
    /// The agent that was sent work last.
    #[serde(rename = "owner")]
    pub last_agent: String,
    /// The status by which a result was routed last.
    pub status: Option<String>,
    /// Its first and last entries. Entries of no run, or of the one before, may lie between them.
    pub first: u64,
    pub last: u64,
}

/// What a run needs that goes on apart from its project's own work. It has its own state, journal, chats and driver,
/// so any number of them can run at once, in any process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Apart {
    pub place: Place,
    pub lang: Lang,
    pub access: Access,
    pub backend: BackendId,
}

impl RunRecord {
    pub fn in_place(id: RunId, project: &Project, now: Time) -> Self {
        Self { id, project: project.id.clone(), folder: project.folder.clone(), created: now, ..Self::default() }
    }

    pub fn apart(id: RunId, folder: PathBuf, apart: Apart, workflow: &Workflow, now: Time) -> Self {
        let project = id.workplace();
        let name = workflow.name.clone();
        Self { id, project, folder, apart: Some(apart), name, created: now, updated: now, ..Self::default() }
    }

    /// The project that it belongs to. A harness run needs none.
    pub fn owner(&self) -> Option<&ProjectId> {
        match self.apart.as_ref().map(|apart| &apart.place) {
            None | Some(Place::InPlace) => Some(&self.project),
            Some(Place::Isolated { project, .. }) => Some(project),
            Some(Place::Beside { .. }) => None,
        }
    }

    pub fn is_isolated(&self) -> bool {
        self.apart.as_ref().is_some_and(|apart| matches!(apart.place, Place::Isolated { .. }))
    }

    /// The change of a run in the user's folder is accepted from the start. One that a kill caught on its way into or
    /// out of the folder is open again, since the folder may or may not have it.
    pub fn change_state(&self) -> ChangeState {
        match self.decision {
            _ if self.files.as_ref().is_none_or(|change| change.from.tree == change.to.tree) => ChangeState::None,
            _ if matches!(self.in_folder, InFolder::Moving(_)) => ChangeState::Open,
            Some(decision) => decision,
            None if self.is_isolated() => ChangeState::Open,
            None => ChangeState::Accepted,
        }
    }

    /// Whether its change is known to be in the user's folder. One that was accepted as a branch is not.
    pub fn is_in_folder(&self) -> bool {
        match self.in_folder {
            InFolder::AsTheRunLeftIt => !self.is_isolated(),
            InFolder::Written(_) => true,
            InFolder::Moving(_) | InFolder::TakenOut => false,
        }
    }

    /// What the user's folder has of its change, or may have.
    pub fn part_in_folder(&self) -> Option<&Change> {
        match &self.in_folder {
            InFolder::AsTheRunLeftIt if self.is_isolated() => None,
            InFolder::AsTheRunLeftIt => self.files.as_ref(),
            InFolder::Moving(change) | InFolder::Written(change) => Some(change),
            InFolder::TakenOut => None,
        }
    }

    /// The start of its task, or else its workflow's name.
    pub fn title(&self) -> &str {
        if self.task.is_empty() { &self.name } else { &self.task }
    }

    pub fn has_begun(&self) -> bool {
        self.started != 0
    }

    pub fn folder_key(&self) -> String {
        folder_key(&self.folder)
    }

    /// For a run apart: its folder, access and team, in the form in which the engine and the window take a project's.
    pub fn workplace(&self, workflow: Workflow) -> Option<Project> {
        let Apart { place, lang, access, backend } = self.apart.clone()?;
        let id = self.project.clone();
        let text = self.item.as_ref().and_then(|item| item.text.as_ref());
        let name = excerpt(text.unwrap_or(&self.task), 60);
        Some(Project {
            id,
            name,
            folder: self.folder.clone(),
            lang,
            access,
            workflow,
            backend,
            place,
            ..Project::default()
        })
    }

    pub fn set_task(&mut self, task: &str) {
        self.task = excerpt(task, EXCERPT_CHARACTERS);
    }

    pub fn absorb(&mut self, entry: &Entry) {
        self.last = entry.seq;
        self.updated = entry.at;
        match &entry.event {
            Event::RunStarted { workflow, rewind_of, .. } => {
                self.first = entry.seq;
                self.started = entry.at;
                self.name.clone_from(workflow);
                self.rewind_of.clone_from(rewind_of);
            }
            Event::RunFinished { end, spent } => {
                self.end = Some(*end);
                self.spent = *spent;
                self.inbox_item = None;
            }
            Event::Queued { content } if content.purpose.is_routed() => self.last_agent.clone_from(&content.to),
            Event::Routed { status: Some(status), .. } => self.status = Some(status.clone()),
            Event::RunChangedFiles { change } => self.files = Some((**change).clone()),
            // A turn that outlasts its run in place still adds to its change, also when another run has begun.
            Event::TurnChangedFiles { change, .. } if self.end.is_some() && !self.is_isolated() => {
                if let Some(files) = &mut self.files {
                    files.to = change.to.clone();
                }
            }
            Event::AttemptEnded { attempt } => self.attempt = *attempt,
            _ => {}
        }
    }
}

/// The task that an event gives a run which has none yet: Start's, or that of the first Schedule to fire.
pub fn task_in(event: &Event) -> Option<&str> {
    match event {
        Event::TaskGiven { text } => Some(text),
        Event::Queued { content } if content.purpose == Purpose::Schedule => Some(content.payload.text()),
        _ => None,
    }
}
