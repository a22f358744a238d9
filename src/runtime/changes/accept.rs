//! Accepts a run's change: into the folder, into a commit as well, or into a branch alone.

use super::gates::{Gates, Verdict};
use super::{ChangeOutcome, LockedRun, Planned};
use crate::base::{Msg, RunId};
use crate::files::{ApplyPlan, Change, Error, FileStore};
use crate::model::files::{ChangeState, InFolder};
use crate::msg;
use crate::runtime::file_work::file_store_of;
use crate::runtime::{Handle, Pending};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Accept {
    pub target: AcceptTarget,
    /// Files and folders of the change that stay as they are. For a renamed file, name both paths.
    pub left_out: Vec<String>,
    pub checks: Recheck,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum AcceptTarget {
    #[default]
    Folder,
    /// The folder, and a commit on the current branch.
    Commit { message: String },
    /// A new branch. The folder is left alone.
    Branch { name: String, message: String },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Recheck {
    /// The Checks that passed run again if the result differs from what they passed on.
    #[default]
    IfDifferent,
    Skip,
}

impl Handle {
    /// Accepting again changes nothing, or completes an accept that was cut off.
    pub fn accept_change(&self, run: RunId, accept: Accept) -> Pending<ChangeOutcome> {
        self.task(|handle| async move {
            let mut run = handle.lock_run(run).await?;
            run.refuse_unless_final()?;
            run.refuse_before_earlier_run()?;
            let Some(whole) = run.record.files.clone() else { return Ok(ChangeOutcome::NOTHING_TO_DO) };
            let Accept { target, mut left_out, checks } = accept;
            if run.record.is_in_folder() {
                left_out.extend(run.record.left_out.iter().cloned());
            }
            let owner = run.record.id.clone();
            let paths = left_out.clone();
            let change = handle.in_files(&run.files, move |files| files.without_paths(&owner, &whole, &paths)).await?;
            if change.from.tree == change.to.tree {
                if run.record.change_state() == ChangeState::None {
                    return Ok(ChangeOutcome::NOTHING_TO_DO);
                }
                return Err(msg!("decide-refused-nothing-left").bad_input());
            }
            let message = match target {
                AcceptTarget::Folder => None,
                AcceptTarget::Commit { message } => Some(message),
                AcceptTarget::Branch { name, message } => {
                    return handle.accept_as_branch(&mut run, change, name, message).await;
                }
            };
            handle.accept_into_folder(&mut run, Chosen { change, left_out, message, checks }).await
        })
    }

    /// Whether the repository's HEAD has what was accepted of the run's change, whoever committed it.
    pub fn is_committed(&self, id: RunId) -> Pending<bool> {
        self.beside_the_loop(move |store, data_folder| {
            let Some(run) = store.read(|reader| reader.run(&id))? else { return Ok(false) };
            let is_decided = run.end.is_some() && run.change_state() == ChangeState::Accepted;
            let Some(whole) = run.files.as_ref().filter(|_| is_decided) else { return Ok(false) };
            let files = file_store_of(&data_folder, &run)?;
            let change = files.without_paths(&run.id, whole, &run.left_out)?;
            // Without a repository, or where later commits have changed the same lines, Git cannot tell.
            Ok(files.is_committed(&change).unwrap_or(run.was_committed))
        })
    }

    async fn accept_into_folder(&self, run: &mut LockedRun, chosen: Chosen) -> Result<ChangeOutcome, Msg> {
        let Chosen { change, left_out, message, checks } = chosen;
        if run.record.is_in_folder() && message.is_none() {
            return Ok(ChangeOutcome::NOTHING_TO_DO);
        }
        let _folder = self.lock_folder(&run.host(), &run.files).await?;
        let message = match message {
            Some(message) => self.message_if_uncommitted(&run.files, &change, message).await?,
            None => None,
        };
        let mut plan = None;
        if !run.record.is_in_folder() {
            match self.plan_change(&run.files, &run.record.id, &change).await? {
                Planned::Ready(ready) => plan = Some(*ready),
                Planned::Conflict(paths) => return Ok(ChangeOutcome::Conflict { paths }),
            }
        }

        let files = plan.as_ref().map_or(&change.to, |plan| &plan.after).clone();
        let changes_folder = plan.as_ref().is_some_and(|plan| !plan.paths().is_empty());
        let checks = if changes_folder { checks } else { Recheck::Skip };
        let message = match self.pass_gates(run, Gates { files, change: change.clone(), checks, message }).await? {
            Verdict::Passed { message } => message,
            Verdict::Failed(outcome) => return Ok(outcome),
        };

        // A turn may have begun while the Checks ran.
        self.wait_for_turns(&run.host()).await?;
        let before = run.record.in_folder.clone();
        let mut paths = Vec::new();
        if let Some(plan) = &plan {
            let done = done_by(plan, &before);
            paths = self.apply_for(run, plan, InFolder::Moving(Box::new(done.clone()))).await?;
            // The files of an accept that was cut off have just been completed.
            if paths.is_empty() {
                paths = self.in_files(&run.files, move |files| files.changed_paths(&done)).await?;
            }
        }
        self.activity.final_step(if message.is_some() {
            msg!("activity-committing")
        } else {
            msg!("activity-writing")
        })?;
        let committed = match message {
            Some(message) => self.in_files(&run.files, move |files| files.commit(&change, &message)).await,
            None => Ok(None),
        };
        if let (Err(_), Some(plan)) = (&committed, &plan) {
            self.revert_plan(run, plan, before).await?;
        }
        let commit = committed?;
        run.update(|record| {
            record.decision = Some(ChangeState::Accepted);
            record.set_aside = None;
            record.was_committed |= commit.is_some();
            if let InFolder::Moving(written) = &record.in_folder {
                record.in_folder = InFolder::Written(written.clone());
                record.left_out = left_out;
            }
        })?;
        Ok(ChangeOutcome::Done { paths, commit })
    }

    /// Refuses a commit that cannot be made. Gives `None` if HEAD has the change already.
    async fn message_if_uncommitted(
        &self,
        files: &FileStore,
        change: &Change,
        message: String,
    ) -> Result<Option<String>, Msg> {
        refuse_blank(&message)?;
        let change = change.clone();
        let checked = self.in_files(files, move |files| {
            files.check_commit(&change)?;
            Ok((!files.is_committed(&change)?).then_some(message))
        });
        checked.await
    }

    async fn accept_as_branch(
        &self,
        run: &mut LockedRun,
        change: Change,
        name: String,
        message: String,
    ) -> Result<ChangeOutcome, Msg> {
        refuse_blank(&message)?;
        let gates = Gates {
            files: change.to.clone(),
            change: change.clone(),
            checks: Recheck::Skip,
            message: Some(message.clone()),
        };
        let message = match self.pass_gates(run, gates).await? {
            Verdict::Passed { message: edited } => edited.unwrap_or(message),
            Verdict::Failed(outcome) => return Ok(outcome),
        };
        self.activity.final_step(msg!("activity-committing"))?;
        let commit = self.in_files(&run.files, move |files| files.branch(&change, &name, &message)).await?;
        run.update(|record| {
            record.decision = Some(ChangeState::Accepted);
            record.set_aside = None;
        })?;
        Ok(ChangeOutcome::Done { paths: Vec::new(), commit: Some(commit) })
    }
}

/// The part of a run's change that goes into the folder, and how.
struct Chosen {
    change: Change,
    left_out: Vec<String>,
    /// For a commit.
    message: Option<String>,
    checks: Recheck,
}

/// What a later discard has to take back. If an accept that was cut off has left nothing to do, it is that one's work.
fn done_by(plan: &ApplyPlan, earlier: &InFolder) -> Change {
    match earlier {
        InFolder::Moving(change) if plan.paths().is_empty() => (**change).clone(),
        _ => Change::new(&plan.before, &plan.after),
    }
}

fn refuse_blank(message: &str) -> Result<(), Msg> {
    if message.trim().is_empty() { Err(Error::EmptyMessage.into()) } else { Ok(()) }
}
