//! Keeps what others do between the turns of a run in place out of its change.

use chrono::{DateTime, Utc};

use super::Work;
use crate::base::{Msg, Time};
use crate::files::{Change, Checkpoint, FileStore};
use crate::journal::Event;

impl Work {
    /// The run's start, with what others have changed between its turns. Lines that both have changed count as theirs,
    /// so that no discard takes their work away. But a Check that rewrites the run's lines, as a formatter does, works
    /// for the run.
    pub(super) fn with_others_work(
        &self,
        store: &FileStore,
        start: &Checkpoint,
        work: &Change,
    ) -> Result<Checkpoint, Msg> {
        if *start == work.from {
            return Ok(work.to.clone());
        }
        let owner = &self.task.owner;
        let merge = store.merge(owner, start, work)?;
        if merge.conflicts.is_empty() {
            return Ok(merge.checkpoint);
        }
        let check_ended = self.end_of_last_check()?;
        let mut by_checks = merge.conflicting_paths();
        by_checks.retain(|path| self.modified_at(path).zip(check_ended).is_some_and(|(written, end)| written <= end));
        Ok(store.merge_overriding(owner, start, &store.without_paths(owner, work, &by_checks)?)?)
    }

    fn modified_at(&self, path: &str) -> Option<Time> {
        let modified = self.project.folder.join(path).symlink_metadata().ok()?.modified().ok()?;
        Some(DateTime::<Utc>::from(modified).timestamp_millis())
    }

    fn end_of_last_check(&self) -> Result<Option<Time>, Msg> {
        let Some(id) = &self.task.run else { return Ok(None) };
        let mut ended = None;
        self.records.read(|reader| {
            let Some(run) = reader.run(id)? else { return Ok(()) };
            reader.visit_back(&run.project, run.first..=run.last, &mut |entry| {
                if matches!(entry.event, Event::Checked { .. }) {
                    ended = Some(entry.at);
                }
                ended.is_none()
            })
        })?;
        Ok(ended)
    }
}
