//! What every screen is given to draw a frame, and how screens ask each other for things.

use super::commands::Command;
use super::desktop::Chime;
use super::screens::agents::AgentIntent;
use super::screens::settings::Section;
use super::screens::watching::ChatIntent;
use crate::base::{AgentId, ChatId, ProjectId, RunId, Time, TurnId};
use crate::model::backend::BackendId;
use crate::runtime::{Handle, ProjectView, View};
use crate::workflow::Agent;

pub struct Cx<'a> {
    pub view: &'a View,
    pub handle: &'a Handle,
    pub nav: &'a mut Nav,
    pub now: Time,
}

impl<'a> Cx<'a> {
    pub fn project(&self) -> Option<&'a ProjectView> {
        self.view.projects.get(self.nav.project.as_ref()?)
    }

    pub fn agent(&self) -> Option<&'a Agent> {
        self.project()?.project.workflow.agent(self.nav.agent.as_ref()?)
    }

    /// That of the chosen project.
    pub fn backend(&self) -> BackendId {
        self.project().map(|known| known.project.backend).unwrap_or_default()
    }

    /// Asks for something that another screen does.
    pub fn ask(&mut self, intent: Intent) {
        self.nav.intents.push(intent);
    }
}

/// Where the user is.
#[derive(Default)]
pub struct Nav {
    pub project: Option<ProjectId>,
    pub agent: Option<AgentId>,
    pub page: Page,
    /// The shell hands these to their screens after the frame.
    pub intents: Vec<Intent>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Page {
    #[default]
    Chat,
    Workflow,
    Prompts,
    Setup,
    Runs,
    /// The queue, and the board of its tasks.
    Backlog,
    /// All of the user's Codex chats: reading, watching and adopting.
    Chats,
    /// The job ledger.
    Tasks,
    Settings,
}

impl Page {
    /// Whether it shows the chosen project, and so has nothing to show without one.
    pub fn needs_project(self) -> bool {
        !matches!(self, Page::Runs | Page::Backlog | Page::Chats | Page::Tasks | Page::Settings)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    Command(Command),
    ShowSettings(Section),
    LeaveSettings,
    Chime(Chime),
    /// A run's entries have left the journal.
    RunDeleted,
    Adopt(ChatId),
    Agent(AgentId, AgentIntent),
    Chat(ChatId, ChatIntent),
    /// Opens the chat, as its agent's or just for reading, at that turn or at its end.
    ShowChat {
        chat: ChatId,
        turn: Option<TurnId>,
    },
    ShowInboxItem {
        project: ProjectId,
        inbox_item: u64,
    },
    ShowRun {
        project: ProjectId,
        run: RunId,
    },
    ShowLedgerTask {
        job: String,
        task: String,
    },
    /// Asks the chosen manager for a team plan: at once, or after asking the user what they want.
    PlanTeam {
        at_once: bool,
    },
    /// A team plan has changed the chosen project's workflow.
    PlanApplied,
    /// Opens New run, set to add to the queue.
    QueueTasks,
}

impl Intent {
    /// Whether narrow mode can show what it does. Any other intent brings the whole window back.
    pub fn fits_narrow(&self) -> bool {
        match self {
            Intent::Command(command) => command.fits_narrow(),
            Intent::Chat(..) | Intent::ShowInboxItem { .. } => true,
            Intent::Chime(_) | Intent::RunDeleted | Intent::PlanApplied => true,
            _ => false,
        }
    }
}
