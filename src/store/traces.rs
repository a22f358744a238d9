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

/// What a run has left in its project's journal.
#[derive(Default)]
struct Traces {
    /// The numbers of its own entries.
    own: Vec<u64>,
    /// The numbers of the entries that are filed under no run.
    strays: Vec<u64>,
    /// The IDs of the questions among those.
    questions: HashSet<u64>,
}

impl Writer {
    pub(super) fn delete_traces(&mut self, run: &RunRecord) -> Result<()> {
        let traces = self.traces_of(run)?;
        // The texts that its own entries quote belong to the run, and go with its record.
        self.delete_entries(&run.project, traces.own)?;
        let references = self.delete_entries(&run.project, traces.strays)?;
        self.forget_run_in_state(&run.project, &run.id, &traces.questions)?;
        self.delete_unless_quoted(&run.project, references)
    }

    fn traces_of(&self, run: &RunRecord) -> Result<Traces> {
        let texts = texts::to_write(&self.txn)?;
        let journal = self.txn.open_table(JOURNAL)?;
        let mut traces = Traces::default();
        let mut steering = HashSet::new();
        // Newest first: that a message has steered a turn of the run is told only after it was queued.
        for row in journal.range(keys(&run.project, run.first..=run.last))?.rev() {
            let entry: Entry = texts.decode(row?.1.value())?;
            if entry.run.as_ref() == Some(&run.id) {
                traces.own.push(entry.seq);
            }
            match (&entry.run, entry.event) {
                (Some(_), Event::Added { addition }) if matches!(addition.occasion, Occasion::Steering { .. }) => {
                    steering.insert(addition.text);
                }
                (None, Event::Queued { content }) if steering.contains(content.payload.text()) => {
                    traces.strays.push(entry.seq)
                }
                (None, Event::NeedsYou { inbox_item }) if inbox_item.is_question() => {
                    traces.questions.insert(inbox_item.id);
                    traces.strays.push(entry.seq);
                }
                _ => {}
            }
        }
        Ok(traces)
    }

    /// Deletes these texts of the project's, except those that its journal or its state still quotes.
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
