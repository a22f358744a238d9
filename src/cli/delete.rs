//! `delete`: removes a run for good.

use super::output::say;
use super::{Exit, Failure, invalid, progress, run};
use crate::{msg, t};

pub(super) fn delete(id: &str) -> Result<Exit, Failure> {
    let id = id.trim();
    let service = run::open()?;
    let runs = service.handle.runs(Default::default()).wait()?;
    let Some(run) = runs.iter().find(|run| *run.record.id == *id) else {
        // This may be the second try of a deletion that was cut off.
        service.handle.erase_deleted().wait()?;
        return Err(invalid(msg!("runs-unknown", run = id)));
    };
    service.handle.wind_up(id.into()).wait()?;
    progress::wait_for(&service.handle, |handle| handle.delete_run(run))?;
    say(&t!("cli-deleted", run = id));
    Ok(Exit::Finished)
}
