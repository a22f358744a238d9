//! Drops a change, or takes it out of the folder again and keeps what the user has edited since.

mod taking_out;

use super::{ChangeOutcome, Planned};
use crate::base::{ProjectId, RunId};
use crate::files::Change;
use crate::msg;
use crate::runtime::file_work::open_file_store;
use crate::runtime::{Handle, Pending, random_id};

impl Handle {
    /// The change stays in the store until its run is deleted, so it can still be accepted.
    pub fn discard_change(&self, run: RunId) -> Pending<ChangeOutcome> {
        self.task(|handle| async move {
            let mut run = handle.lock_run(run).await?;
            run.refuse_unless_final()?;
            if run.record.part_in_folder().is_none() {
                handle.activity.final_step(msg!("activity-writing"))?;
                run.note_discarded()?;
                return Ok(ChangeOutcome::NOTHING_TO_DO);
            }
            let host = run.host();
            let _folder = handle.lock_folder(&host, &run.files).await?;
            // A discard that was waited for may have left edits to this run.
            run.update(|_| {})?;
            let reversal = run.record.part_in_folder().expect("only this run's lock takes it out").reversed();
            let (planned, heirs) = handle.plan_taking_out(&host, &run.files, &run.record.id, &reversal).await?;
            let plan = match planned {
                Planned::Ready(plan) => plan,
                Planned::Conflict(paths) => return Ok(ChangeOutcome::Conflict { paths }),
            };
            let leaving = run.leaving();
            let paths = handle.apply_for(&mut run, &plan, leaving).await?;
            run.note_discarded()?;
            handle.note_heirs(heirs).await?;
            Ok(ChangeOutcome::Done { paths, commit: None })
        })
    }

    /// Takes one turn's change out of the project's folder. Undoing the reversed change brings it back.
    pub fn undo_change(&self, project: ProjectId, change: Change) -> Pending<ChangeOutcome> {
        self.task(|handle| async move {
            let project = handle.load_project(project).await?.project;
            if project.is_isolated() {
                return Err(msg!("decide-refused-part", run = &project.id).bad_input());
            }
            let host = project.id.clone();
            let owner = format!("undo-{}", random_id());
            let keeper = owner.clone();
            let kept = change.clone();
            let opened = handle.beside_the_loop(move |_, data_folder| {
                let files = open_file_store(&data_folder, &project.id, &project.folder)?;
                if !files.holds(&kept)? {
                    return Err(msg!("decide-expired"));
                }
                files.keep(&keeper, &kept.from)?;
                files.keep(&keeper, &kept.to)?;
                Ok(files)
            });
            let files = opened.await?;
            let _folder = handle.lock_folder(&host, &files).await?;
            let (planned, heirs) = handle.plan_taking_out(&host, &files, &owner, &change.reversed()).await?;
            let plan = match planned {
                Planned::Ready(plan) => plan,
                Planned::Conflict(paths) => return Ok(ChangeOutcome::Conflict { paths }),
            };
            let outcome = handle.write_change(&files, &owner, &Change::new(&plan.before, &plan.after)).await?;
            if outcome.is_done() {
                handle.note_heirs(heirs).await?;
            }
            Ok(outcome)
        })
    }
}
