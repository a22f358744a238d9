//! Keeps a window's queue on across a restart of the program, with what is left of its budget.

use serde::{Deserialize, Serialize};

use super::runner::Runner;
use super::{QueueStatus, StoredQueue, document_of};
use crate::base::{Arg, Msg, MsgKind, ProjectId, Time};
use crate::model::run::Spent;
use crate::msg;
use crate::runtime::{Runtime, now};
use crate::store::Store;
use crate::store::lock::DriverLock;

const HOUR: Time = 3_600_000;

/// After a longer break, nobody expects opening the window to spend the quota.
const LONGEST_BREAK: Time = 24 * HOUR;

/// A queue that was planned for the night must not start in the morning.
const LATEST_START: Time = HOUR;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Progress {
    /// Set while it waits for its time of day.
    pub starts_at: Option<Time>,
    /// Set while it waits for the quota.
    pub reset_at: Option<Time>,
    pub turns: u64,
    pub tokens: u64,
    /// Without the runs that are at work, which count again when they are taken up.
    pub begun: usize,
    pub finished: usize,
}

impl Progress {
    pub fn of(status: &QueueStatus, spent: Spent) -> Self {
        let mut progress = Self { turns: spent.turns, tokens: spent.tokens, ..Self::default() };
        match status {
            QueueStatus::StartsAt(time) => progress.starts_at = Some(*time),
            QueueStatus::WaitsForQuota(time) => progress.reset_at = Some(*time),
            _ => {}
        }
        progress
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    /// `None` while the queue is off, or has nothing left that it can do without the user.
    progress: Option<Progress>,
    written_at: Time,
}

/// Only one window at a time keeps a queue on, so that a second one does not spend the same budget again.
pub(super) struct Keeper {
    _lock: DriverLock,
    document: String,
    written: Option<Progress>,
}

/// Apart from the queue's order, since it is written with every turn.
fn progress_document(project: &ProjectId) -> String {
    format!("queue-progress {project}")
}

impl Keeper {
    /// With `None` the queue is off after a restart.
    pub fn note(&mut self, store: &Store, progress: Option<Progress>) -> Result<(), Msg> {
        if self.written != progress {
            store.update_document(&self.document, |stored| *stored = Stored { progress, written_at: now() })?;
            self.written = progress;
        }
        Ok(())
    }
}

/// Why a queue that was on is not turned on again.
fn lapse(progress: &Progress, written_at: Time) -> Option<Msg> {
    if let Some(time) = progress.starts_at {
        return (now() - time > LATEST_START).then(|| msg!("queue-start-missed", time = Arg::Time { time }));
    }
    let is_over = now() - progress.reset_at.unwrap_or(written_at) > LONGEST_BREAK;
    is_over.then(|| msg!("queue-break-too-long", time = Arg::Time { time: written_at }))
}

impl Runtime {
    /// `None` without a window, and while another window keeps this queue.
    pub(super) fn claim_queue(&self, project: &ProjectId) -> Result<Option<Keeper>, Msg> {
        if self.options.window.is_none() {
            return Ok(None);
        }
        let Some(lock) = DriverLock::take(&self.options.home, &format!("{project}.queue").into())? else {
            return Ok(None);
        };
        let document = progress_document(project);
        let written = self.store.document::<Stored>(&document)?.progress;
        Ok(Some(Keeper { _lock: lock, document, written }))
    }

    /// Turns the queue on if it was on when its window ended.
    pub(super) fn resume_queue(&mut self, project: &ProjectId) -> Result<(), Msg> {
        let stored: Stored = self.store.document(&progress_document(project))?;
        if stored.progress.is_none() || self.queues.runners.contains_key(project) {
            return Ok(());
        }
        let Some(mut keeper) = self.claim_queue(project)? else { return Ok(()) };
        let Some(progress) = keeper.written else { return Ok(()) };
        if let Some(why) = lapse(&progress, stored.written_at) {
            self.queue_mut(project).status = QueueStatus::Halted(why);
            return keeper.note(&self.store, None);
        }
        let name = self.project(project)?.project.name.clone();
        self.notice(msg!("queue-still-on", project = name).of_kind(MsgKind::News));
        let settings = self.store.document::<StoredQueue>(&document_of(project))?.settings;
        self.queues.runners.insert(project.clone(), Runner::resumed(settings, progress, keeper));
        Ok(())
    }
}
