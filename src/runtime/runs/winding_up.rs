//! Closes the turns that a dead process has left in a run which has ended.

use std::time::Duration;

use crate::base::{MsgKind, RunId};
use crate::engine::state::WorkState;
use crate::runtime::{Handle, Pending, View};

/// Codex has to start and read the turns' chats. If it cannot, the run simply stays as it is.
const PATIENCE: Duration = Duration::from_secs(60);

fn has_turns_of(state: &WorkState, run: &RunId) -> bool {
    state.handoffs.iter().any(|handoff| handoff.content.run.as_ref() == Some(run))
}

impl Handle {
    /// Until those turns are closed, their work is not in the run's change, and nothing can be decided about it. A
    /// window closes them by itself, but a command would end too soon. This does nothing for any other run.
    pub fn wind_up(&self, run: RunId) -> Pending<()> {
        self.task(|handle| async move {
            let id = run.clone();
            let left = handle.beside_the_loop(move |store, _| {
                store.read(|reader| {
                    let Some(record) = reader.run(&id)?.filter(|record| record.end.is_some()) else { return Ok(None) };
                    let state = reader.state(&record.project, None)?;
                    Ok(has_turns_of(&state, &id).then_some(record.project))
                })
            });
            let Some(workplace) = left.await? else { return Ok(()) };
            match handle.claim(workplace.clone()).await {
                Err(error) if error.kind == MsgKind::DrivenElsewhere => return Ok(()),
                claimed => claimed?,
            }
            let is_done = |view: &View| {
                let Some(known) = view.projects.get(&workplace) else { return true };
                let has_moved_on = known.state.open_run().is_some() && !has_turns_of(&known.state, &run);
                view.store_fault.is_some() || !known.state.is_live() || has_moved_on
            };
            tokio::time::timeout(PATIENCE, handle.view_when(is_done)).await.ok();
            Ok(())
        })
    }
}
