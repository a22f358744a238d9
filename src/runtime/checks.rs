//! The Checks that run in this process: their live output, and their end once no run waits for them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::{Handle, Runtime, now};
use crate::backend::CheckControl;
use crate::base::{Msg, ProjectId, Time};
use crate::engine::Input;
use crate::model::chat::{CommandResult, Sandbox};
use crate::model::project::Project;
use crate::msg;

/// How long a new run waits for the Checks of the one before it to end.
const ENDING_PATIENCE: Duration = Duration::from_secs(15);

/// How many ended Checks stay in the view.
const ENDED_KEPT: usize = 16;

/// A Check that runs in this process, or has just ended there.
#[derive(Clone)]
pub struct RunningCheck {
    pub project: ProjectId,
    pub ticket: u64,
    pub command: String,
    pub since: Time,
    /// The end of what it has printed so far.
    pub output: Arc<str>,
    /// Its run no longer waits for it.
    pub is_ending: bool,
    /// `None` unless it has ended with a result.
    pub passed: Option<bool>,
}

type Key = (ProjectId, u64);

impl RunningCheck {
    fn is(&self, (project, ticket): &Key) -> bool {
        self.project == *project && self.ticket == *ticket
    }
}

#[derive(Default)]
pub(super) struct Checks {
    controls: HashMap<Key, CheckControl>,
}

impl Checks {
    pub(super) fn any_in(&self, project: &ProjectId) -> bool {
        self.controls.keys().any(|(own, _)| own == project)
    }
}

impl Handle {
    /// Ends the Checks of the run that a new one is about to replace, so that the two never share the folder.
    pub(super) async fn end_checks_before_start(&self, project: &ProjectId) -> Result<(), Msg> {
        let id = project.clone();
        if !self.with(move |runtime| Ok(runtime.cancel_replaced_checks(&id))).await? {
            return Ok(());
        }
        let ended = self.view_when(|view| view.checks.iter().all(|check| check.project != *project));
        tokio::time::timeout(ENDING_PATIENCE, ended).await.map_err(|_| msg!("check-still-ending"))?.map(drop)
    }
}

impl Runtime {
    pub(super) fn start_check(
        &mut self,
        project: &Project,
        ticket: u64,
        command: String,
        sandbox: Sandbox,
        timeout: Duration,
    ) {
        let key = (project.id.clone(), ticket);
        // Its run may have ended while the sandbox was being prepared.
        if !self.waits_for(&key) {
            return;
        }
        let control = CheckControl::default();
        let call = self.backend(project.backend).exec(&command, sandbox, timeout, control.clone());
        if self.options.window.is_some() {
            self.follow_check_output(key.clone(), &control);
        }
        self.checks.controls.insert(key.clone(), control);
        self.view_mut().checks.push(RunningCheck {
            project: project.id.clone(),
            ticket,
            command,
            since: now(),
            output: Arc::default(),
            is_ending: false,
            passed: None,
        });
        self.handle.then(call, move |runtime, reply| {
            runtime.checks.controls.remove(&key);
            runtime.show_check_as_ended(&key, reply.as_ref().ok());
            runtime.feed(&key.0, Input::Checked { ticket, reply: reply.map_err(|error| (error.kind, error.msg)) });
        });
    }

    fn follow_check_output(&self, key: Key, control: &CheckControl) {
        let mut output = control.output();
        let handle = self.handle.clone();
        self.handle.tokio.spawn(async move {
            while output.changed().await.is_ok() {
                let text = Arc::from(output.borrow_and_update().as_str());
                let key = key.clone();
                handle.post(move |runtime| runtime.change_shown_check(&key, |check| check.output = text));
            }
        });
    }

    fn show_check_as_ended(&mut self, key: &Key, result: Option<&CommandResult>) {
        let view = self.view_mut();
        let Some(mut check) = view.checks.extract_if(.., |check| check.is(key)).next() else { return };
        if let Some(result) = result {
            check.output = result.output.as_str().into();
            check.passed = Some(result.exit_code == Some(0));
        }
        view.ended_checks.insert(0, check);
        view.ended_checks.truncate(ENDED_KEPT);
    }

    fn change_shown_check(&mut self, key: &Key, change: impl FnOnce(&mut RunningCheck)) {
        if let Some(check) = self.view_mut().checks.iter_mut().find(|check| check.is(key)) {
            change(check);
        }
    }

    /// Cancels each Check whose result the engine would ignore.
    pub(super) fn cancel_unwanted_checks(&mut self) {
        let unwanted: Vec<Key> = self.checks.controls.keys().filter(|key| !self.waits_for(key)).cloned().collect();
        unwanted.iter().for_each(|key| self.cancel_check(key));
    }

    fn waits_for(&self, (project, ticket): &Key) -> bool {
        let driven = self.view.projects.get(project).filter(|view| view.driven_here);
        let Some(run) = driven.and_then(|view| view.state.open_run()) else { return false };
        run.checks.iter().any(|job| job.running.is_some_and(|(own, _)| own == *ticket))
    }

    /// Says whether there were any. A run that is at work is not replaced, and keeps its Checks.
    fn cancel_replaced_checks(&mut self, project: &ProjectId) -> bool {
        if self.view.projects.get(project).is_some_and(|view| view.state.goes_on_by_itself()) {
            return false;
        }
        let replaced: Vec<Key> = self.checks.controls.keys().filter(|(own, _)| own == project).cloned().collect();
        replaced.iter().for_each(|key| self.cancel_check(key));
        !replaced.is_empty()
    }

    fn cancel_check(&mut self, key: &Key) {
        if let Some(control) = self.checks.controls.get(key).filter(|control| !control.is_cancelled()) {
            control.cancel();
            self.change_shown_check(key, |check| check.is_ending = true);
        }
    }
}
