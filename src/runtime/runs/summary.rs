//! A project's runs in the form that scripts read.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Listed, RunState};
use crate::base::{Msg, RunId};
use crate::model::files::ChangeState;
use crate::model::project::folder_key;
use crate::msg;
use crate::project::folder::canonical;
use crate::runtime::{Handle, Pending};
use crate::store::Store;
use crate::store::lock::DriverLock;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RunSummary {
    pub id: RunId,
    /// The whole text.
    pub task: String,
    pub workflow: String,
    pub state: Progress,
    pub isolated: bool,
    /// What became of the run's change to the files.
    pub change: ChangeState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    Queued,
    Running,
    Paused,
    Finished,
    Stopped,
}

impl Progress {
    pub fn msg(self) -> Msg {
        match self {
            Progress::Queued => msg!("runs-state-not-started"),
            Progress::Running => msg!("runs-state-running"),
            Progress::Paused => msg!("runs-state-paused"),
            Progress::Finished => msg!("runs-state-finished"),
            Progress::Stopped => msg!("runs-state-stopped"),
        }
    }
}

impl Handle {
    /// The runs in a folder, newest first, without those that do a part of another.
    pub fn run_summaries(&self, folder: PathBuf) -> Pending<Vec<RunSummary>> {
        self.task(|handle| async move {
            let runs = handle.runs(Default::default()).await?;
            let summaries = handle.beside_the_loop(move |store, home| {
                let key = folder_key(&canonical(&folder)?);
                let own = runs.iter().filter(|run| run.folder == key && run.record.parent.is_none());
                own.map(|run| summarise(run, &store, &home)).collect()
            });
            summaries.await
        })
    }
}

fn summarise(run: &Listed, store: &Store, home: &Path) -> Result<RunSummary, Msg> {
    let record = &run.record;
    let state = match run.run_state {
        RunState::NotStarted => Progress::Queued,
        // A process that died has left its run stored as running, and its lock free.
        RunState::Running if run.is_stored() && DriverLock::take(home, &record.project)?.is_some() => Progress::Paused,
        RunState::Running => Progress::Running,
        RunState::Paused | RunState::NeedsYou | RunState::Failed => Progress::Paused,
        RunState::Finished => Progress::Finished,
        RunState::Stopped | RunState::Unfinished => Progress::Stopped,
    };
    let task = if run.is_stored() { store.read(|reader| reader.run_task(&record.id))? } else { record.task.clone() };
    Ok(RunSummary {
        id: record.id.clone(),
        task,
        workflow: record.name.clone(),
        state,
        isolated: record.is_isolated(),
        change: record.change_state(),
    })
}
