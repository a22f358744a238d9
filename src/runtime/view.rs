//! What the window and the command line see of the runtime. A snapshot is copied on every change, so all that is
//! large in it sits behind an `Arc`.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::base::{AgentId, Msg, ProjectId, RunId};
use crate::engine::state::WorkState;
use crate::model::backend::{BackendId, Provider};
use crate::model::chat::{Link, ModelInfo, OtherLimits, Quota};
use crate::model::project::Project;
use crate::model::settings::Settings;

#[derive(Clone, Default)]
pub struct View {
    pub settings: Arc<Settings>,
    /// The listed projects, and others that are unsettled or have been asked for.
    pub projects: BTreeMap<ProjectId, ProjectView>,
    pub queues: BTreeMap<ProjectId, Arc<super::queue::QueueView>>,
    /// How many firings of Schedules are being put into a queue.
    pub firings_to_queue: usize,
    /// The projects whose folders are not there.
    pub gone: BTreeSet<ProjectId>,
    pub prompt_files: BTreeMap<ProjectId, Arc<BTreeMap<AgentId, super::PromptFiles>>>,
    pub listings: BTreeMap<BackendId, super::Listing>,
    pub watching: super::watching::WatchView,
    pub chats: super::chats::Chats,
    /// What Codex waits for the user to answer, oldest first.
    pub requests: Vec<Arc<super::Asked>>,
    /// The Checks that run in this process, oldest first.
    pub checks: Vec<super::RunningCheck>,
    /// The last few that have ended, newest first.
    pub ended_checks: Vec<super::RunningCheck>,
    /// The checkpoints and working copies that runs wait for in this process, oldest first.
    pub preparations: Vec<super::file_work::Preparation>,
    /// The commands that agents have left running.
    pub background: Vec<super::BackgroundCommand>,
    pub accepting: Arc<super::backlog::Accepting>,
    /// What this process is doing with each change that it has locked, such as accepting it.
    pub deciding: Vec<(RunId, super::Activity)>,
    pub link: Link,
    pub quota: Quota,
    pub other_limits: Arc<OtherLimits>,
    pub models: Arc<Vec<ModelInfo>>,
    pub providers: Arc<Vec<Provider>>,
    /// The backends besides Codex that are installed.
    pub other_backends: Vec<BackendId>,
    /// Errors that have no better place, each with a number for dismissing it.
    pub notices: Vec<(u64, Msg)>,
    /// The store cannot be written, so nothing is sent.
    pub store_fault: Option<Msg>,
    /// What the [`super::Extension`] shows.
    pub extension: Option<Arc<dyn Any + Send + Sync>>,
}

#[derive(Clone)]
pub struct ProjectView {
    pub project: Arc<Project>,
    pub state: Arc<WorkState>,
    /// The number of the journal's last entry.
    pub last_seq: u64,
    pub driven_here: bool,
}

impl ProjectView {
    /// Whether another process is at work in this project.
    pub fn driven_elsewhere(&self) -> bool {
        !self.driven_here && self.state.is_live()
    }
}
