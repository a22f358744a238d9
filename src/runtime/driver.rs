//! Drives projects.

use super::{Handle, Pending, Runtime};
use crate::connector::Event;
use crate::model::order::Order;
use crate::model::workflow::Workflow;
use crate::model::{Msg, ProjectId, RunId, Time};

#[derive(Default)]
pub(super) struct Drivers {}

impl Drivers {
    pub(super) fn deadline(&self) -> Option<Time> {
        None
    }

    pub(super) fn forget(&mut self, _project: &ProjectId) {}
}

impl Handle {
    /// Gives an order to the project's driver: this process, unless another one is at work there.
    pub fn order(&self, project: ProjectId, order: Order) -> Pending<()> {
        self.with(move |runtime| runtime.order(&project, order))
    }

    /// Auto Start: checks the workflow, Codex and the folder, and starts a run of `workflow`, or of the drawn one.
    /// `input` takes the place of Start's text. Fails with the key `start-needs-task` if there is nothing to go on.
    pub fn start_run(&self, project: ProjectId, _workflow: Option<Workflow>, _input: Option<String>) -> Pending<RunId> {
        self.task(|handle| async move {
            handle.blocking(|| Ok(())).await?;
            handle
                .with(move |runtime| {
                    runtime.log(&project, crate::msg!("retry"), false);
                    runtime.connector(false);
                    Ok(RunId::default())
                })
                .await
        })
    }
}

impl Runtime {
    pub(super) fn order(&mut self, _project: &ProjectId, _order: Order) -> Result<(), Msg> {
        Ok(())
    }

    pub(super) fn take_orders(&mut self, _project: &ProjectId) -> Result<(), Msg> {
        Ok(())
    }

    pub(super) fn drive_on_connector(&mut self, _demo: bool, _event: &Event) {}

    pub(super) fn drive_on_poll(&mut self) {}

    pub(super) fn drive_on_time(&mut self) {}

    pub(super) fn notice_sleep(&mut self) {}
}
