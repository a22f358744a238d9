//! The journals, and the index by which a handoff is found in them. A project has one, and so has each run apart.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use redb::{ReadableTable, TableDefinition, WriteTransaction};

use super::erase::rewrite;
use super::{Change, Json, Reader, Result, Writer, texts};
use crate::base::{HandoffId, ProjectId, RunId, Time};
use crate::engine::state::WorkState;
use crate::journal::{Entry, Event};
use crate::model::handoff::HandoffContent;
use crate::model::project::Project;

pub(super) const JOURNAL: TableDefinition<(&str, u64), Json> = TableDefinition::new("journal");
/// The number of each journal's last entry. Numbers are not used again after a run is deleted.
const JOURNAL_ENDS: TableDefinition<&str, u64> = TableDefinition::new("journal ends");
/// Where in the journal each handoff is.
const HANDOFFS: TableDefinition<&str, (&str, u64)> = TableDefinition::new("letters");

pub(super) fn create_tables(txn: &WriteTransaction) -> Result<()> {
    txn.open_table(JOURNAL)?;
    txn.open_table(JOURNAL_ENDS)?;
    txn.open_table(HANDOFFS)?;
    Ok(())
}

pub(super) fn rewrite_texts(txn: &WriteTransaction) -> Result<()> {
    rewrite(txn, JOURNAL)
}

pub(super) fn keys(project: &ProjectId, seqs: RangeInclusive<u64>) -> RangeInclusive<(&str, u64)> {
    (&**project, *seqs.start())..=(&**project, *seqs.end())
}

/// One step of the engine, as it is stored.
pub struct StepRecord<'a> {
    /// The state that is stored so far.
    pub before: &'a WorkState,
    pub after: &'a WorkState,
    pub events: Vec<(Option<RunId>, Event)>,
    pub now: Time,
}

impl Reader {
    pub fn last_seq(&self, project: &ProjectId) -> Result<u64> {
        Ok(self.0.open_table(JOURNAL_ENDS)?.get(&**project)?.map_or(0, |seq| seq.value()))
    }

    /// Oldest first.
    pub fn entries(&self, project: &ProjectId, seqs: RangeInclusive<u64>) -> Result<Vec<Entry>> {
        let texts = texts::to_read(&self.0)?;
        let journal = self.0.open_table(JOURNAL)?;
        journal.range(keys(project, seqs))?.map(|row| texts.decode(row?.1.value())).collect()
    }

    /// Shows `visit` the entries, newest first, until it returns false.
    pub fn visit_back(
        &self,
        project: &ProjectId,
        seqs: RangeInclusive<u64>,
        visit: &mut dyn FnMut(Entry) -> bool,
    ) -> Result<()> {
        let texts = texts::to_read(&self.0)?;
        for row in self.0.open_table(JOURNAL)?.range(keys(project, seqs))?.rev() {
            if !visit(texts.decode(row?.1.value())?) {
                break;
            }
        }
        Ok(())
    }

    pub fn content(&self, id: &HandoffId) -> Result<Option<Arc<HandoffContent>>> {
        let Some(key) = self.0.open_table(HANDOFFS)?.get_owned(&**id)? else { return Ok(None) };
        let (project, seq) = key.value();
        Ok(match self.entries(&project.into(), seq..=seq)?.pop() {
            Some(Entry { event: Event::Queued { content }, .. }) => Some(content),
            _ => None,
        })
    }
}

impl Writer {
    /// Stores one step of the engine: the state, its events, and all that follows from them.
    /// Returns the entries, and the project if they changed it.
    pub fn record(&mut self, project: &Project, step: StepRecord) -> Result<(Vec<Entry>, Option<Project>)> {
        let entries = self.append(&project.id, step.events, step.now)?;
        self.update_runs(project, step.after, &entries)?;
        self.update_state(&project.id, step.before, step.after)?;
        // The chats that a run apart makes are its own.
        if !project.is_listed() || !entries.iter().any(|entry| Project::is_changed_by(&entry.event)) {
            return Ok((entries, None));
        }
        let mut latest = self.project(&project.id)?;
        for entry in &entries {
            latest.absorb(&entry.event);
        }
        self.put_project(&latest)?;
        Ok((entries, Some(latest)))
    }

    /// Adds to the journal. Any process may add events that belong to no run.
    pub fn append(&mut self, id: &ProjectId, events: Vec<(Option<RunId>, Event)>, now: Time) -> Result<Vec<Entry>> {
        self.note(Change::Project(id.clone()));
        let mut journal = self.txn.open_table(JOURNAL)?;
        let mut ends = self.txn.open_table(JOURNAL_ENDS)?;
        let mut texts = texts::to_write(&self.txn)?;
        let last = ends.get(&**id)?.map_or(0, |seq| seq.value());
        let entries: Vec<Entry> =
            (last + 1..).zip(events).map(|(seq, (run, event))| Entry { seq, at: now, run, event }).collect();
        for entry in &entries {
            let row = texts.encode(entry.run.as_deref().unwrap_or(id), entry)?;
            journal.insert((&**id, entry.seq), row.as_slice())?;
            if let Event::Queued { content } = &entry.event {
                self.txn.open_table(HANDOFFS)?.insert(&*content.id, (&**id, entry.seq))?;
            }
        }
        ends.insert(&**id, last + entries.len() as u64)?;
        Ok(entries)
    }

    /// Says whether there was a journal.
    pub(super) fn delete_journal(&mut self, project: &ProjectId) -> Result<bool> {
        let end = self.txn.open_table(JOURNAL_ENDS)?.remove(&**project)?.map(|seq| seq.value());
        let Some(end) = end else { return Ok(false) };
        self.delete_entries(project, 1..=end)?;
        Ok(true)
    }

    /// Gives the references to the long texts that the entries quoted. Those texts stay.
    pub(super) fn delete_entries(
        &mut self,
        project: &ProjectId,
        seqs: impl IntoIterator<Item = u64>,
    ) -> Result<HashSet<String>> {
        let mut journal = self.txn.open_table(JOURNAL)?;
        let mut handoffs = self.txn.open_table(HANDOFFS)?;
        let mut references = HashSet::new();
        for seq in seqs {
            let Some(row) = journal.remove((&**project, seq))? else { continue };
            references.extend(texts::references(row.value())?);
            // Read with references in the place of its long texts, an entry still says what it is.
            let entry: Entry = serde_json::from_slice(row.value())?;
            if let Event::Queued { content } = &entry.event {
                handoffs.remove(&*content.id)?;
            }
        }
        Ok(references)
    }
}
