//! Begins one queued task, or takes up a run that was left.

use std::path::Path;

use super::{Readiness, readiness_after};
use crate::base::{Msg, MsgKind, RunId};
use crate::files::Change;
use crate::model::inbox::{Cause, Decision};
use crate::model::order::{Launch, Order};
use crate::msg;
use crate::runtime::file_work::file_store_of;
use crate::runtime::{Handle, ProjectView};
use crate::store::Store;
use crate::store::lock::DriverLock;

/// What has come of an attempt to set a run going.
pub(super) enum Attempt {
    Going,
    /// Another process has it, or it no longer needs this.
    NotOurs,
}

/// Held from reading a task until it has begun, so that no process changes or begins it meanwhile.
pub(super) fn lock_task(home: &Path, run: &RunId) -> Result<Option<DriverLock>, Msg> {
    DriverLock::take(home, &format!("{run}.queued").into())
}

/// Whether the queue ends this pause by itself. Any other is the user's to end.
pub(super) fn is_for_queue(cause: &Cause, was_paused_by_queue: bool) -> bool {
    *cause == Cause::Restarted || (was_paused_by_queue && *cause == Cause::Paused)
}

impl Handle {
    pub(super) async fn begin_queued(&self, id: RunId, reserve_percent: Option<u8>) -> Result<Attempt, Msg> {
        let workplace = id.workplace();
        let Some((_lock, mut launch)) = self.beside_the_loop(move |store, home| claim_task(&store, &home, id)).await?
        else {
            return Ok(Attempt::NotOurs);
        };
        let limits = &mut launch.workflow.limits;
        limits.reserve_percent = limits.reserve_percent.max(reserve_percent);
        self.launch(workplace, launch).await?;
        Ok(Attempt::Going)
    }

    /// Goes on with a run whose process has died, or that the queue has paused. What else it waits for stays.
    pub(super) async fn take_up(&self, id: RunId, was_paused_by_queue: bool) -> Result<Attempt, Msg> {
        let workplace = id.workplace();
        match self.claim(workplace.clone()).await {
            Err(error) if error.kind == MsgKind::DrivenElsewhere => return Ok(Attempt::NotOurs),
            claimed => claimed?,
        }
        let ProjectView { project, state, .. } = self.load_project(workplace.clone()).await?;
        let is_ours = |cause: &Cause| is_for_queue(cause, was_paused_by_queue);
        if state.inbox_items.iter().any(|inbox_item| is_ours(&inbox_item.cause)) {
            let chats = project.workflow.chats();
            let backend = self.backend(project.backend).await?;
            backend.ready_for(chats).await?;
        }
        let mut attempt = Attempt::NotOurs;
        for inbox_item in state.inbox_items.iter().filter(|inbox_item| is_ours(&inbox_item.cause)) {
            let order = Order::Decide { inbox_item: inbox_item.id, decision: Decision::Resume };
            match self.order_here(workplace.clone(), order).await {
                Ok(()) => attempt = Attempt::Going,
                Err(error) if matches!(error.kind, MsgKind::DrivenElsewhere | MsgKind::AlreadyDecided) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(attempt)
    }
}

/// The task's lock and its start. `None` if it is not ready, or another process has it.
fn claim_task(store: &Store, home: &Path, id: RunId) -> Result<Option<(DriverLock, Launch)>, Msg> {
    let Some(lock) = lock_task(home, &id)? else { return Ok(None) };
    // An edit that found the lock free may still be in its transaction. A write waits for it, and a read would not.
    let Some(run) = store.write(|writer| writer.run(&id))? else { return Ok(None) };
    let stored = store.read(|reader| Ok(reader.run_workflow(&id)?.zip(reader.run_beginning(&id)?)))?;
    let Some((workflow, begin)) = stored else { return Ok(None) };
    let mut files = run.files.clone();
    if let Some(earlier) = &run.after {
        let earlier = store.read(|reader| reader.run(earlier))?;
        match readiness_after(earlier.as_ref()) {
            Readiness::Ready => {}
            Readiness::Waits | Readiness::Blocked(_) => return Ok(None),
        }
        let result =
            earlier.and_then(|earlier| earlier.files).ok_or_else(|| msg!("queue-after-no-files").bad_input())?.to;
        file_store_of(home, &run)?.keep(&id, &result)?;
        files = Some(Change::new(&result, &result));
    }
    Ok(Some((lock, Launch { id, workflow, drawn: false, begin, files })))
}
