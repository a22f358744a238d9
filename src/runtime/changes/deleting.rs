//! What has to hold before a run's change goes with the run.

use super::LockedRun;
use crate::base::{Msg, RunId};
use crate::files::FileStore;
use crate::model::files::InFolder;
use crate::msg;
use crate::runtime::Handle;

impl Handle {
    /// Waits for an accept or discard that is under way, and completes one that was cut off. Refuses an item or attempt
    /// that its parent may still merge. Gives `None` for a run on whose change nobody can decide.
    pub(in crate::runtime) async fn lock_for_deleting(&self, id: RunId) -> Result<Option<LockedRun>, Msg> {
        let own = id.clone();
        let can_be_decided = self.beside_the_loop(move |store, _| {
            let Some(run) = store.read(|reader| reader.run(&own))? else { return Ok(false) };
            if let Some(parent) = &run.parent
                && store.read(|reader| reader.run(parent))?.is_some_and(|parent| parent.end.is_none())
            {
                return Err(msg!("decide-refused-delete-part", run = parent).bad_input());
            }
            Ok(run.files.is_some() && run.end.is_some() && run.folder.is_dir())
        });
        if !can_be_decided.await? {
            return Ok(None);
        }
        let run = self.lock_run(id).await?;
        if matches!(run.record.in_folder, InFolder::Moving(_)) {
            let _folder = self.lock_folder(&run.host(), &run.files).await?;
            self.in_files(&run.files, FileStore::recover).await?;
        }
        Ok(Some(run))
    }
}
