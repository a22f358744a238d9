//! The files of a rewind: what the new run begins with, and for a run in place, bringing the folder there.

use crate::base::Msg;
use crate::files::{self, Change, Error, FileStore};
use crate::journal::run::RunRecord;
use crate::model::order::{Launch, Order};
use crate::msg;
use crate::runtime::Handle;
use crate::runtime::changes::{LockedRun, Planned};

/// How the folder gets back to a moment of a run in place.
pub(super) struct Restoration {
    /// The run's change until that moment, on top of all that others did during the whole run.
    kept: Change,
    /// What the folder has to undergo.
    to_apply: Change,
}

impl Restoration {
    /// `until_then` is the run's change at that moment. `None` for a run without checkpoints.
    pub(super) fn of(files: &FileStore, run: &RunRecord, until_then: Option<&Change>) -> files::Result<Option<Self>> {
        let Some(whole) = &run.files else { return Ok(None) };
        let mut kept = Change::new(&whole.from, &whole.from);
        if let Some(until_then) = until_then {
            let merge = files.merge(&run.id, &whole.from, until_then)?;
            if !merge.conflicts.is_empty() {
                return Err(Error::Conflict(merge.conflicting_paths()));
            }
            kept.to = merge.checkpoint;
        }
        let present = match run.part_in_folder() {
            Some(_) => files.without_paths(&run.id, whole, &run.left_out)?.to,
            None => whole.from.clone(),
        };
        Ok(Some(Self { to_apply: Change::new(&present, &kept.to), kept }))
    }

    /// The files that it would write or delete in the folder as it is now.
    pub(super) fn paths(&self, files: &FileStore, run: &RunRecord) -> files::Result<Vec<String>> {
        files.recover()?;
        Ok(files.plan_apply(&run.id, &self.to_apply)?.paths().into_iter().map(str::to_owned).collect())
    }
}

impl Handle {
    /// Restores the folder and starts the run there. What stays of the source's change passes to the new run, so the
    /// source's counts as discarded, and accepting it brings it back.
    pub(super) async fn start_on_restored_files(
        &self,
        mut source: LockedRun,
        until_then: Option<Change>,
        mut launch: Launch,
    ) -> Result<(), Msg> {
        let host = source.host();
        let _folder = self.lock_folder(&host, &source.files).await?;
        // A turn that was waited for may have added to the source's change.
        source.update(|_| {})?;
        let record = source.record.clone();
        let restoration =
            self.in_files(&source.files, move |files| Restoration::of(files, &record, until_then.as_ref()));
        let Some(Restoration { kept, to_apply }) = restoration.await? else {
            self.activity.final_step(msg!("activity-starting"))?;
            return self.order_here(host, Order::Start(Box::new(launch))).await;
        };
        let (planned, heirs) = self.plan_taking_out(&host, &source.files, &source.record.id, &to_apply).await?;
        let plan = match planned {
            Planned::Ready(plan) => plan,
            Planned::Conflict(paths) => return Err(Error::Conflict(paths).into()),
        };
        self.activity.final_step(msg!("activity-writing"))?;
        launch.files = Some(kept);
        self.keep_files_of(&source, &launch).await?;

        let before = source.record.in_folder.clone();
        let leaving = source.leaving();
        self.apply_for(&mut source, &plan, leaving).await?;
        if let Err(refusal) = self.order_here(host, Order::Start(Box::new(launch))).await {
            self.revert_plan(&mut source, &plan, before).await?;
            return Err(refusal);
        }
        source.note_discarded()?;
        self.note_heirs(heirs).await
    }
}
