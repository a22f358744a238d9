//! Deletes all that a run in place has left in its project's journal and state.
//!
//! Steering and an agent's questions can outlast a run, so the journal files them under none, and their long texts
//! belong to the project. They are the run's texts all the same.

use std::collections::HashSet;

use redb::ReadableTable;

use super::journal::{JOURNAL, keys};
use super::{Result, Writer, texts};
use crate::base::ProjectId;
use crate::journal::run::RunRecord;
use crate::journal::{Entry, Event};
use crate::model::background::Occasion;

/// What a run has left under no run's name.
#[derive(Default)]
struct Strays {
    /// The numbers of the entries.
    seqs: HashSet<u64>,
    /// The IDs of the questions among them.
    questions: HashSet<u64>,
    /// The long texts that they quote.
    references: HashSet<String>,
}

impl Writer {
    pub(super) fn delete_traces(&mut self, run: &RunRecord) -> Result<()> {
        let strays = self.strays_of(run)?;
        let goes = |entry: &Entry| entry.run.as_ref() == Some(&run.id) || strays.seqs.contains(&entry.seq);
        self.delete_entries(&run.project, run.first..=run.last, goes)?;
        self.forget_run_in_state(&run.project, &run.id, &strays.questions)?;
        self.delete_unless_quoted(&run.project, strays.references)
    }

    fn strays_of(&self, run: &RunRecord) -> Result<Strays> {
        let texts = texts::to_write(&self.txn)?;
        let journal = self.txn.open_table(JOURNAL)?;
        let mut strays = Strays::default();
        let mut steering = HashSet::new();
        // Newest first: that a message has steered a turn of the run is told only after it was queued.
        for row in journal.range(keys(&run.project, run.first..=run.last))?.rev() {
            let (_, row) = row?;
            let entry: Entry = texts.decode(row.value())?;
            let is_stray = match (&entry.run, entry.event) {
                (Some(_), Event::Added { addition }) if matches!(addition.occasion, Occasion::Steering { .. }) => {
                    steering.insert(addition.text);
                    false
                }
                (None, Event::Queued { content }) => steering.contains(content.payload.text()),
                (None, Event::NeedsYou { inbox_item }) if inbox_item.is_question() => {
                    strays.questions.insert(inbox_item.id);
                    true
                }
                _ => false,
            };
            if is_stray {
                strays.seqs.insert(entry.seq);
                strays.references.extend(texts::references(row.value())?);
            }
        }
        Ok(strays)
    }

    /// A text stays if the user has also sent it outside the run.
    pub(super) fn delete_unless_quoted(&mut self, project: &ProjectId, references: HashSet<String>) -> Result<()> {
        if references.is_empty() {
            return Ok(());
        }
        let mut quoted = self.references_in_state(project)?;
        for row in self.txn.open_table(JOURNAL)?.range(keys(project, 0..=u64::MAX))? {
            quoted.extend(texts::references(row?.1.value())?);
        }
        let mut texts = texts::to_write(&self.txn)?;
        references.difference(&quoted).try_for_each(|reference| texts.delete(reference))
    }
}
