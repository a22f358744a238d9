//! Finds the files that a turn has written by a patch.

use std::path::PathBuf;

use super::Work;
use crate::base::Msg;
use crate::journal::Event;

impl Work {
    /// Those of the turn whose files this work records.
    pub(super) fn patched_files(&self) -> Result<Vec<PathBuf>, Msg> {
        let Some(recorded) = &self.handoff else { return Ok(Vec::new()) };
        let mut patched = Vec::new();
        self.records.read(|reader| {
            reader.visit_back(&self.project.id, 0..=u64::MAX, &mut |entry| match entry.event {
                Event::TurnEnded { handoff, report, .. } if handoff == *recorded => {
                    patched.extend(report.changes.into_iter().map(|change| change.path));
                    false
                }
                _ => true,
            })
        })?;
        Ok(patched)
    }
}
