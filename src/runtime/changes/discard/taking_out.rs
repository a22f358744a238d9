//! Takes work out of the folder, except for the edits that another accepted run holds too.

use crate::base::{Msg, MsgKind, ProjectId, RunId};
use crate::files::{AcceptedChange, Change, FileStore, SparingRemoval};
use crate::journal::run::RunRecord;
use crate::model::files::InFolder;
use crate::msg;
use crate::runtime::changes::Planned;
use crate::runtime::{Handle, Pending};

/// The accepted runs for which edits stay in the folder.
#[derive(Default)]
#[must_use = "they have to be noted once the plan is carried out"]
pub(in crate::runtime) struct Heirs(Vec<AcceptedChange>);

impl Handle {
    /// Like [`Handle::plan_change`], for a change that reverses work. Hold the folder's lock from here until the heirs
    /// have been noted.
    pub(in crate::runtime) async fn plan_taking_out(
        &self,
        host: &ProjectId,
        files: &FileStore,
        owner: &str,
        reversal: &Change,
    ) -> Result<(Planned, Heirs), Msg> {
        let planned = self.plan_change(files, owner, reversal).await?;
        let Planned::Ready(plan) = &planned else { return Ok((planned, Heirs::default())) };
        let removal = Change::new(&plan.before, &plan.after);
        let mut accepted = self.accepted_changes(host.clone()).await?;
        accepted.retain(|other| other.owner != owner);
        let keeper = owner.to_owned();
        let sparing = self.in_files(files, move |files| files.spare_shared_edits(&keeper, removal, accepted));
        let SparingRemoval { removal, heirs } = sparing.await?;
        if heirs.is_empty() {
            return Ok((planned, Heirs::default()));
        }
        Ok((self.plan_change(files, owner, &removal).await?, Heirs(heirs)))
    }

    /// Has the edits that stayed go with these runs when they are discarded, and tells the user.
    pub(in crate::runtime) fn note_heirs(&self, heirs: Heirs) -> Pending<()> {
        self.with(move |runtime| {
            for heir in heirs.0 {
                let id = RunId::from(heir.owner);
                let task = runtime.store.write(|writer| {
                    let Some(mut run) = writer.run(&id)? else { return Ok(None) };
                    run.in_folder = InFolder::Written(Box::new(heir.written));
                    writer.put_run(&run)?;
                    Ok(Some(run.task))
                })?;
                if let Some(task) = task {
                    runtime.notice(msg!("decide-shared-edits-stay", run = &id, task = task).of_kind(MsgKind::News));
                }
            }
            Ok(())
        })
    }

    fn accepted_changes(&self, host: ProjectId) -> Pending<Vec<AcceptedChange>> {
        self.beside_the_loop(move |store, _| {
            let runs = store.read(|reader| reader.begun_runs(Some(&host)))?;
            Ok(runs.into_iter().filter_map(accepted_change_of).collect())
        })
    }
}

fn accepted_change_of(run: RunRecord) -> Option<AcceptedChange> {
    let InFolder::Written(written) = run.in_folder else { return None };
    Some(AcceptedChange { owner: run.id.to_string(), whole: run.files?, left_out: run.left_out, written: *written })
}
