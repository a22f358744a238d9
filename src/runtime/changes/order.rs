//! A task that started from another run's result is accepted after that run.

use super::LockedRun;
use crate::base::Msg;
use crate::model::files::ChangeState;
use crate::msg;

impl LockedRun {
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
