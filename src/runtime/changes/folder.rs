//! The steps by which any change reaches the user's folder.

use std::time::Duration;

use super::{ChangeOutcome, LockedRun};
use crate::base::{Msg, ProjectId, RunId};
use crate::files::{ApplyPlan, Change, DecisionLock, Error, FileStore};
use crate::model::files::{ChangeState, InFolder};
use crate::msg;
use crate::runtime::{Handle, Pending};
use crate::store::lock::DriverLock;

/// How often a folder in which a turn runs is asked about.
const TURN_POLL: Duration = Duration::from_millis(250);

pub(in crate::runtime) enum Planned {
    Ready(Box<ApplyPlan>),
    Conflict(Vec<String>),
}

impl Handle {
    /// Waits until no turn runs in the folder, and no other change is on its way there.
    pub(in crate::runtime) async fn lock_folder(
        &self,
        host: &ProjectId,
        files: &FileStore,
    ) -> Result<DecisionLock, Msg> {
        let locking = self.in_files(files, FileStore::lock_folder);
        let lock = self.activity.step_to_abandon(msg!("activity-waits-for-change"), locking).await?;
        self.wait_for_turns(host).await?;
        Ok(lock)
    }

    pub(super) async fn wait_for_turns(&self, host: &ProjectId) -> Result<(), Msg> {
        while self.has_turn_in_folder(host.clone()).await? {
            self.activity.step(msg!("decide-waits-for-turn"))?;
            tokio::time::sleep(TURN_POLL).await;
        }
        self.activity.step(msg!("activity-comparing"))
    }

    fn has_turn_in_folder(&self, host: ProjectId) -> Pending<bool> {
        self.beside_the_loop(move |store, data_folder| {
            let state = store.read(|reader| reader.state(&host, None))?;
            let has_work = state.is_working() || state.handoffs.iter().any(|open| open.files.ticket.is_some());
            // What a dead process has left is not running.
            Ok(has_work && DriverLock::take(&data_folder, &host)?.is_none())
        })
    }

    /// Completes a change that was cut off, and merges this one with the folder.
    pub(in crate::runtime) async fn plan_change(
        &self,
        files: &FileStore,
        owner: &str,
        change: &Change,
    ) -> Result<Planned, Msg> {
        let owner = owner.to_owned();
        let change = change.clone();
        let planned = self.in_files(files, move |files| {
            files.recover()?;
            match files.plan_apply(&owner, &change) {
                Ok(plan) => Ok(Planned::Ready(Box::new(plan))),
                Err(Error::Conflict(paths) | Error::Markers(paths)) => Ok(Planned::Conflict(paths)),
                Err(error) => Err(error),
            }
        });
        planned.await
    }

    /// Carries out a plan and has the run's record say `moving` from before it. Gives the paths that were touched.
    pub(in crate::runtime) async fn apply_for(
        &self,
        run: &mut LockedRun,
        plan: &ApplyPlan,
        moving: InFolder,
    ) -> Result<Vec<String>, Msg> {
        self.activity.final_step(msg!("activity-writing"))?;
        let before = run.record.in_folder.clone();
        run.update(|record| record.in_folder = moving)?;
        let applied = self.write_planned(&run.files, plan).await?;
        if applied.as_ref().is_err_and(|error| !matches!(error, Error::Interrupted)) {
            run.update(|record| record.in_folder = before)?;
        }
        Ok(applied?)
    }

    fn write_planned(&self, files: &FileStore, plan: &ApplyPlan) -> Pending<Result<Vec<String>, Error>> {
        let paths = plan.paths().into_iter().map(str::to_owned).collect();
        let plan = plan.clone();
        self.in_files(files, move |files| Ok(files.apply(&plan).map(|()| paths)))
    }

    pub(super) async fn write_change(
        &self,
        files: &FileStore,
        owner: &str,
        change: &Change,
    ) -> Result<ChangeOutcome, Msg> {
        Ok(match self.plan_change(files, owner, change).await? {
            Planned::Ready(plan) => {
                self.activity.final_step(msg!("activity-writing"))?;
                ChangeOutcome::Done { paths: self.write_planned(files, &plan).await??, commit: None }
            }
            Planned::Conflict(paths) => ChangeOutcome::Conflict { paths },
        })
    }

    /// Takes back a plan that was carried out, since the step after it has failed. `before` is what the record said.
    pub(in crate::runtime) async fn revert_plan(
        &self,
        run: &mut LockedRun,
        plan: &ApplyPlan,
        before: InFolder,
    ) -> Result<(), Msg> {
        match self.write_change(&run.files, &run.record.id, &Change::new(&plan.after, &plan.before)).await? {
            ChangeOutcome::Done { .. } => run.update(|record| record.in_folder = before),
            refusal => Err(refusal.msg()),
        }
    }
}

impl LockedRun {
    /// What the record has to say while the run's change leaves the folder.
    pub fn leaving(&self) -> InFolder {
        self.record.part_in_folder().map_or(InFolder::TakenOut, |part| InFolder::Moving(Box::new(part.clone())))
    }

    pub fn note_discarded(&mut self) -> Result<(), Msg> {
        self.note_given_up(None)
    }

    pub fn note_passed_to(&mut self, successor: &RunId) -> Result<(), Msg> {
        self.note_given_up(Some(successor.clone()))
    }

    fn note_given_up(&mut self, successor: Option<RunId>) -> Result<(), Msg> {
        self.update(|record| {
            record.successor = successor;
            record.decision = Some(ChangeState::Discarded);
            record.set_aside = None;
            record.in_folder = InFolder::TakenOut;
            record.left_out.clear();
        })
    }
}
