//! A task that started from another run's result is accepted after that run.

use super::LockedRun;
use crate::base::{Msg, RunId};
use crate::model::files::ChangeState;
use crate::msg;
use crate::runtime::queue::note_queue_changed;

impl LockedRun {
    /// The tasks that build on this run's change build on that of the run which takes its place.
    pub(super) fn pass_followers_to(&self, successor: &RunId) -> Result<(), Msg> {
        self.store.write(|writer| {
            writer.relink_runs(&self.record.id, successor)?;
            note_queue_changed(writer, &self.host())
        })
    }

    pub(super) fn refuse_before_earlier_run(&self) -> Result<(), Msg> {
        let mut link = self.record.after.clone();
        while let Some(id) = link {
            let Some(earlier) = self.store.read(|reader| reader.run(&id))? else { break };
            if earlier.change_state() == ChangeState::Open {
                return Err(msg!("decide-refused-before-earlier", run = &id, task = &earlier.task).bad_input());
            }
            link = earlier.after;
        }
        Ok(())
    }
}
