//! What the user does with a change: accept it, discard it, undo it, or have the team work on it further.
//!
//! A run's record says `InFolder::Moving` before its change enters or leaves the folder. So after a kill, the same
//! command completes what was cut off, and the opposite one takes it back.

mod accept;
mod comments;
mod deleting;
mod discard;
mod folder;
mod follow_up;
mod gates;
mod order;
mod proposals;
mod space;

use std::sync::Arc;

pub use accept::{Accept, AcceptTarget, Recheck};
pub(super) use folder::Planned;
pub use follow_up::FollowUpRequest;
pub use proposals::propose_branch_name;

use super::file_work::file_store_of;
use super::runs::unknown;
use super::{Handle, Pending};
use crate::base::text::excerpt;
use crate::base::{Msg, ProjectId, RunId};
use crate::files::{self, DecisionLock, FileStore};
use crate::journal::run::RunRecord;
use crate::model::chat::CommandResult;
use crate::model::project::Project;
use crate::msg;
use crate::store::Store;

/// Anything but `Done` has changed nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum ChangeOutcome {
    /// `paths` were written or deleted in the folder. `commit` is the ID of a commit that holds the change.
    Done {
        paths: Vec<String>,
        commit: Option<String>,
    },
    Conflict {
        paths: Vec<String>,
    },
    CheckFailed {
        command: String,
        result: CommandResult,
    },
    HookFailed {
        name: String,
        result: CommandResult,
    },
}

impl ChangeOutcome {
    const NOTHING_TO_DO: Self = Self::Done { paths: Vec::new(), commit: None };

    pub fn is_done(&self) -> bool {
        matches!(self, Self::Done { .. })
    }

    /// What happened, in one line.
    pub fn msg(&self) -> Msg {
        match self {
            Self::Done { paths, commit: None } => msg!("decide-files-changed", count = paths.len()),
            Self::Done { paths, commit: Some(commit) } => {
                let files = msg!("decide-files-changed", count = paths.len());
                msg!("decide-committed", commit = commit.get(..8).unwrap_or(commit), files = files)
            }
            Self::Conflict { paths } => files::Error::Conflict(paths.clone()).into(),
            Self::CheckFailed { command, .. } => msg!("decide-check-failed", command = excerpt(command, 120)),
            Self::HookFailed { name, .. } => msg!("decide-hook-failed", name = name),
        }
    }

    /// What the failed Check or hook printed.
    pub fn output(&self) -> Option<&str> {
        match self {
            Self::CheckFailed { result, .. } | Self::HookFailed { result, .. } => Some(&result.output),
            Self::Done { .. } | Self::Conflict { .. } => None,
        }
    }
}

/// A run on whose change nobody else decides while this exists.
pub(super) struct LockedRun {
    pub record: RunRecord,
    /// Its project, or its own workplace if it is a run apart.
    pub project: Arc<Project>,
    pub files: FileStore,
    store: Arc<Store>,
    handle: Handle,
    _lock: DecisionLock,
}

impl Drop for LockedRun {
    fn drop(&mut self) {
        let id = self.record.id.clone();
        self.handle.post(move |runtime| runtime.view_mut().deciding.retain(|(run, _)| *run != id));
    }
}

impl LockedRun {
    /// The project whose turns work in the run's folder.
    pub fn host(&self) -> ProjectId {
        self.project.owner().clone()
    }

    /// Changes the stored record, so that what the run's driver has written meanwhile is kept.
    pub fn update(&mut self, change: impl FnOnce(&mut RunRecord)) -> Result<(), Msg> {
        let id = &self.record.id;
        self.record = self.store.write(|writer| {
            let mut record = writer.run(id)?.ok_or_else(|| unknown(id))?;
            change(&mut record);
            writer.put_run(&record).map(|()| record)
        })?;
        Ok(())
    }

    /// A change can be decided on once it is final. That of a part of a run belongs to the whole run.
    fn refuse_unless_final(&self) -> Result<(), Msg> {
        let RunRecord { id, project, parent, end, .. } = &self.record;
        if let Some(parent) = parent {
            return Err(msg!("decide-refused-part", run = parent).bad_input());
        }
        let state = self.store.read(|reader| reader.state(project, None))?;
        if end.is_none() || state.handoffs.iter().any(|handoff| handoff.content.run.as_ref() == Some(id)) {
            return Err(msg!("decide-refused-open").bad_input());
        }
        Ok(())
    }
}

impl Handle {
    /// The store that holds a run's checkpoints.
    pub fn file_store(&self, run: RunRecord) -> Pending<FileStore> {
        self.beside_the_loop(move |_, data_folder| file_store_of(&data_folder, &run))
    }

    pub(super) async fn lock_run(&self, id: RunId) -> Result<LockedRun, Msg> {
        let handle = self.clone();
        let locking = self.beside_the_loop(move |store, data_folder| {
            let read = || store.read(|reader| reader.run(&id))?.ok_or_else(|| unknown(&id));
            let files = file_store_of(&data_folder, &read()?)?;
            let lock = files.lock_change(&id)?;
            // Another process may have decided while this one waited.
            let record = read()?;
            let project = store.read(|reader| reader.project(&record.project))?.ok_or_else(|| unknown(&id))?;
            let activity = handle.activity.clone();
            handle.post(move |runtime| runtime.view_mut().deciding.push((id, activity)));
            Ok(LockedRun { record, project: Arc::new(project), files, store, handle, _lock: lock })
        });
        self.activity.step_to_abandon(msg!("activity-waits-for-change"), locking).await
    }

    /// Runs `work` on a store of files, beside the loop.
    pub(super) fn in_files<T: Send + 'static>(
        &self,
        files: &FileStore,
        work: impl FnOnce(&FileStore) -> files::Result<T> + Send + 'static,
    ) -> Pending<T> {
        let files = files.clone();
        self.blocking(move || Ok(work(&files)?))
    }
}
