//! Takes tasks from the user's chats in other programs, and tells those chats from our own agents.
//!
//! An agent that could queue tasks could make work for itself without end, outside every budget.

use std::path::PathBuf;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::NewTasks;
use crate::backend::process::AGENT_MARK;
use crate::base::{ChatId, Msg, ProjectId, RunId, WorkflowId};
use crate::journal::run::RunRecord;
use crate::model::access::Grant;
use crate::model::project::{Place, folder_key, is_remote};
use crate::runtime::{Handle, Pending, RunRequest, Setup, WorkflowChoice};

/// Windows reuses the number of a parent that has ended, so a chain of parents can be a circle.
const MOST_ANCESTORS: usize = 64;

/// Whether this process descends from a Codex of ours. Codex gives a tool server only a few of its variables, so the
/// mark is looked for in every ancestor.
pub fn is_started_by_agent() -> bool {
    if std::env::var_os(AGENT_MARK).is_some() {
        return true;
    }
    let Ok(mut system) = System::new() else { return false };
    let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    let mark = format!("{AGENT_MARK}=");
    let mut pid = Pid::from_u32(std::process::id());
    for _ in 0..MOST_ANCESTORS {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, details);
        let Some(process) = system.process(pid) else { break };
        if process.environ().iter().any(|variable| variable.as_encoded_bytes().starts_with(mark.as_bytes())) {
            return true;
        }
        let Some(parent) = process.parent() else { break };
        pid = parent;
    }
    false
}

impl Handle {
    /// Whether a handoff is open in this chat. One that was left in another client's queue runs in that client.
    pub fn has_handoff_in(&self, chat: ChatId) -> Pending<bool> {
        self.beside_the_loop(move |store, _| {
            store.read(|reader| {
                for workplace in reader.current_projects()? {
                    let handoffs = reader.state(&workplace, None)?.handoffs;
                    if handoffs.iter().any(|handoff| handoff.chat.as_ref() == Some(&chat)) {
                        return Ok(true);
                    }
                }
                Ok(false)
            })
        })
    }

    /// The project of a folder that a model has named. One on another computer is looked up by its text alone.
    pub fn project_named_by_chat(&self, folder: PathBuf) -> Pending<Option<ProjectId>> {
        if !is_remote(&folder) {
            return self.find_project(folder);
        }
        self.beside_the_loop(move |store, _| store.read(|reader| reader.project_at(&folder_key(&folder))))
    }

    /// Queues a task with the project's own access. It approves nothing, and starts no other program.
    pub fn queue_for_chat(&self, project: ProjectId, workflow: WorkflowId, task: String) -> Pending<RunId> {
        self.task(|handle| async move {
            let setup = handle.approved_setup(project.clone()).await?;
            let request = RunRequest { workflow: WorkflowChoice::Drawn(workflow), ..RunRequest::default() };
            let new = NewTasks { request, tasks: vec![task], after: None, setup };
            Ok(handle.queue_unattended(project, new).await?.remove(0))
        })
    }

    /// The project's set-up script, if the user has approved that very text for an earlier run.
    async fn approved_setup(&self, project: ProjectId) -> Result<Setup, Msg> {
        let Some(script) = self.setup_script(project.clone(), Grant::default()).await? else {
            return Ok(Setup::NoScript);
        };
        let runs = self.beside_the_loop(move |store, _| store.read(|reader| reader.runs_of(&project))).await?;
        let has_script = |run: &RunRecord| match run.apart.as_ref().map(|apart| &apart.place) {
            Some(Place::Isolated { setup: Some(approved), .. }) => *approved == script.text,
            _ => false,
        };
        Ok(if runs.iter().any(has_script) { Setup::Script(script.text) } else { Setup::NoScript })
    }
}
