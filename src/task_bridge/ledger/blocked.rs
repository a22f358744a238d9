//! Finds the tasks that cannot go on without the user, for the inbox, whatever page is open.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::snapshot::TaskRow;
use super::{Ledger, LedgerView, Result, guarded};
use crate::runtime::{Extension, Pending};
use crate::task_bridge::Bridge;
use crate::task_bridge::rules::State;
use crate::task_bridge::store::FILE;

const PAUSE: Duration = Duration::from_secs(1);
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(30);
/// The inbox takes this many, the newest.
const MOST: usize = 20;

/// Reads again only after the ledger has changed.
#[derive(Default)]
pub(super) struct BlockedReader {
    ledger: Option<Ledger>,
    revision: Option<u64>,
    next_look: Option<Instant>,
}

impl BlockedReader {
    /// The blocked tasks of the current job and those whose dispatch was given up, unless nothing has changed.
    fn read(&mut self, home: &Path) -> Result<Option<Vec<TaskRow>>> {
        if self.ledger.is_none() && home.join(FILE).exists() {
            self.ledger = Some(Ledger::open(home)?);
        }
        let Some(ledger) = &self.ledger else { return Ok(None) };
        let book = ledger.read()?;
        let revision = Some(book.revision()?);
        if std::mem::replace(&mut self.revision, revision) == revision {
            return Ok(None);
        }
        let mut tasks = book.pending()?;
        tasks.retain(|task| task.state == State::Queued && task.scheduler.dispatch_blocked);
        book.each_task(&book.notes()?.current_job.unwrap_or_default(), |state, _, json| {
            if state == State::Blocked {
                tasks.push(book.decode(json)?);
            }
            Ok(())
        })?;
        let mut rows: Vec<TaskRow> = tasks.iter().map(TaskRow::from).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.since));
        rows.truncate(MOST);
        Ok(Some(rows))
    }
}

impl TaskRow {
    /// Tells this time that it is blocked from a later one.
    pub fn blockage(&self) -> String {
        format!("{} {} {}", self.job, self.id, self.since.0)
    }
}

impl LedgerView {
    /// The blocked tasks that the user has not dismissed.
    pub fn waiting_for_user(&self) -> impl Iterator<Item = &TaskRow> {
        self.blocked.iter().filter(|task| !self.roster.dismissed.contains(&task.blockage()))
    }
}

impl Bridge {
    /// Begins a look if one is due and none is under way.
    pub(in crate::task_bridge) fn look_for_blocked(&self) {
        let is_due = |reader: &mut BlockedReader| reader.next_look.is_none_or(|due| due <= Instant::now());
        let Some(mut reader) = self.state.in_window().blocked.take_if(is_due) else { return };
        self.task(|bridge| async move {
            let state = bridge.state.clone();
            let look = move || {
                let found = state.data_folder().ok().map(|home| guarded(&home, || reader.read(&home)));
                if let Some(Ok(found)) = found {
                    reader.next_look = Some(Instant::now() + PAUSE);
                    return Ok((reader, found));
                }
                // The ledger's page says what is wrong. The file is opened anew, since the user may replace it.
                let next_look = Some(Instant::now() + PAUSE_AFTER_ERROR);
                Ok((BlockedReader { next_look, ..BlockedReader::default() }, Some(Vec::new())))
            };
            let (reader, found) = bridge.handle.blocking(look).await?;
            let state = bridge.state.clone();
            let shown = bridge.handle.with_host(move |host| {
                state.in_window().blocked = Some(reader);
                if let Some(found) = found.filter(|found| *found != *LedgerView::of(host.view()).blocked) {
                    LedgerView::change(host, |shown| shown.blocked = Arc::new(found));
                }
                Ok(())
            });
            shown.await
        });
    }

    /// Takes the task out of the inbox, until it is blocked anew.
    pub fn dismiss_blocked(&self, task: &TaskRow) -> Pending<()> {
        let blockage = task.blockage();
        self.task(|bridge| async move {
            let home = bridge.prepared_home().await?;
            let inside = bridge.clone();
            let dismissed = bridge.handle.with_host(move |host| {
                let current: Vec<String> = LedgerView::of(host.view()).blocked.iter().map(TaskRow::blockage).collect();
                let changed = inside.update_roster(host, home, |roster| {
                    roster.dismissed.retain(|known| current.contains(known));
                    roster.dismissed.insert(blockage);
                });
                changed.map(drop)
            });
            dismissed.await
        })
    }
}
