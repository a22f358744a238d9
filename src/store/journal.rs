//! The journal, and what is kept in step with it: the run list, each run's workflow, and the index of handoffs.

use std::ops::RangeInclusive;
use std::sync::Arc;

use redb::{ReadableTable, TableDefinition, WriteTransaction};

use super::erase::rewrite;
use super::{Change, Json, Reader, Result, Writer, get, put, values};
use crate::base::{HandoffId, ProjectId, RunId, Time};
use crate::engine::state::WorkState;
use crate::journal::{Entry, Event, RunSummary};
use crate::model::handoff::HandoffContent;
use crate::model::project::Project;
use crate::workflow::Workflow;

const JOURNAL: TableDefinition<(&str, u64), Json> = TableDefinition::new("journal");
/// The number of each project's last entry. Numbers are not used again after a run is deleted.
const JOURNAL_ENDS: TableDefinition<&str, u64> = TableDefinition::new("journal ends");
/// By folder and run.
const RUNS: TableDefinition<(&str, &str), Json> = TableDefinition::new("runs");
const RUN_WORKFLOWS: TableDefinition<&str, Json> = TableDefinition::new("run workflows");
/// Where in the journal each handoff is.
const HANDOFFS: TableDefinition<&str, (&str, u64)> = TableDefinition::new("letters");

/// Sorts after every run's ID.
const LAST_RUN: &str = "\u{10ffff}";

pub(super) fn create_tables(txn: &WriteTransaction) -> Result<()> {
    txn.open_table(JOURNAL)?;
    txn.open_table(JOURNAL_ENDS)?;
    txn.open_table(RUNS)?;
    txn.open_table(RUN_WORKFLOWS)?;
    txn.open_table(HANDOFFS)?;
    Ok(())
}

pub(super) fn rewrite_texts(txn: &WriteTransaction) -> Result<()> {
    rewrite(txn, JOURNAL)?;
    rewrite(txn, RUNS)?;
    rewrite(txn, RUN_WORKFLOWS)
}

fn keys(project: &ProjectId, seqs: RangeInclusive<u64>) -> RangeInclusive<(&str, u64)> {
    (&**project, *seqs.start())..=(&**project, *seqs.end())
}

impl Reader {
    pub fn last_seq(&self, project: &ProjectId) -> Result<u64> {
        Ok(self.0.open_table(JOURNAL_ENDS)?.get(&**project)?.map_or(0, |seq| seq.value()))
    }

    /// Oldest first.
    pub fn entries(&self, project: &ProjectId, seqs: RangeInclusive<u64>) -> Result<Vec<Entry>> {
        values(self.0.open_table(JOURNAL)?.range(keys(project, seqs))?)
    }

    /// Shows `visit` the entries, newest first, until it returns false.
    pub fn visit_back(
        &self,
        project: &ProjectId,
        seqs: RangeInclusive<u64>,
        visit: &mut dyn FnMut(Entry) -> bool,
    ) -> Result<()> {
        for row in self.0.open_table(JOURNAL)?.range(keys(project, seqs))?.rev() {
            if !visit(serde_json::from_slice(row?.1.value())?) {
                break;
            }
        }
        Ok(())
    }

    pub fn content(&self, id: &HandoffId) -> Result<Option<Arc<HandoffContent>>> {
        let Some(place) = self.0.open_table(HANDOFFS)?.get_owned(&**id)? else { return Ok(None) };
        Ok(match get(&self.0.open_table(JOURNAL)?, place.value())? {
            Some(Entry { event: Event::Queued { content }, .. }) => Some(content),
            _ => None,
        })
    }

    /// Every run, with its folder's key.
    pub fn all_runs(&self) -> Result<Vec<(String, RunSummary)>> {
        let mut runs = Vec::new();
        for row in self.0.open_table(RUNS)?.iter()? {
            let (key, json) = row?;
            runs.push((key.value().0.to_owned(), serde_json::from_slice(json.value())?));
        }
        Ok(runs)
    }

    pub fn run(&self, folder_key: &str, id: &RunId) -> Result<Option<RunSummary>> {
        get(&self.0.open_table(RUNS)?, (folder_key, id))
    }

    pub fn run_workflow(&self, id: &RunId) -> Result<Option<Workflow>> {
        get(&self.0.open_table(RUN_WORKFLOWS)?, id)
    }
}

impl Writer {
    /// Stores one step of the engine: the state, its events, and all that follows from them.
    /// Returns the entries, and the project if they changed it.
    pub fn record(
        &mut self,
        project: &Project,
        state: &WorkState,
        events: Vec<(Option<RunId>, Event)>,
        now: Time,
    ) -> Result<(Vec<Entry>, Option<Project>)> {
        let entries = self.append(&project.id, events, now)?;
        self.summarise(project, state, &entries)?;
        self.put_state(&project.id, state)?;
        if !entries.iter().any(|entry| Project::is_changed_by(&entry.event)) {
            return Ok((entries, None));
        }
        let mut latest = self.project(&project.id)?;
        entries.iter().for_each(|entry| latest.absorb(&entry.event));
        self.put_project(&latest)?;
        Ok((entries, Some(latest)))
    }

    /// Adds to the journal. Any process may add events that belong to no run.
    pub fn append(&mut self, id: &ProjectId, events: Vec<(Option<RunId>, Event)>, now: Time) -> Result<Vec<Entry>> {
        self.note(Change::Project(id.clone()));
        let mut journal = self.txn.open_table(JOURNAL)?;
        let mut ends = self.txn.open_table(JOURNAL_ENDS)?;
        let last = ends.get(&**id)?.map_or(0, |seq| seq.value());
        let entries: Vec<Entry> =
            (last + 1..).zip(events).map(|(seq, (run, event))| Entry { seq, at: now, run, event }).collect();
        for entry in &entries {
            put(&mut journal, (&**id, entry.seq), entry)?;
            if let Event::Queued { content } = &entry.event {
                self.txn.open_table(HANDOFFS)?.insert(&*content.id, (&**id, entry.seq))?;
            }
        }
        ends.insert(&**id, last + entries.len() as u64)?;
        Ok(entries)
    }

    fn summarise(&mut self, project: &Project, state: &WorkState, entries: &[Entry]) -> Result<()> {
        let mut runs = self.txn.open_table(RUNS)?;
        let folder = project.folder_key();
        for group in entries.chunk_by(|a, b| a.run == b.run) {
            let Some(id) = &group[0].run else { continue };
            let run = state.run.as_ref().filter(|run| run.id == *id);
            let mut summary = match (get::<_, RunSummary>(&runs, (&folder, id))?, run) {
                (Some(summary), _) => summary,
                (None, Some(run)) if matches!(group[0].event, Event::RunStarted { .. }) => {
                    put(&mut self.txn.open_table(RUN_WORKFLOWS)?, id, &**run.graph)?;
                    RunSummary { id: id.clone(), project: project.id.clone(), ..RunSummary::default() }
                }
                (None, _) => continue,
            };
            group.iter().for_each(|entry| summary.absorb(entry));
            if let Some(original) = summary.rewind_of.as_ref().filter(|_| summary.task.is_empty()) {
                summary.task = get::<_, RunSummary>(&runs, (&folder, original))?.unwrap_or_default().task;
            }
            if let Some(run) = run {
                summary.spent = run.spent_at(summary.updated);
                summary.inbox_item =
                    state.inbox_items.iter().find(|inbox_item| inbox_item.in_run).map(|inbox_item| inbox_item.reason());
            }
            put(&mut runs, (&folder, id), &summary)?;
        }
        Ok(())
    }

    pub(super) fn has_run(&self, id: &RunId) -> Result<bool> {
        Ok(self.txn.open_table(RUN_WORKFLOWS)?.get(&**id)?.is_some())
    }

    /// Removes a run that has ended, with its entries. Its bytes stay until [`super::Store::erase_deleted`].
    pub fn delete_run(&mut self, project: &Project, run: &RunSummary) -> Result<()> {
        self.note(Change::Project(project.id.clone()));
        self.txn.open_table(RUNS)?.remove((project.folder_key().as_str(), &*run.id))?;
        self.delete_entries(&project.id, run.first..=run.last, |entry| entry.run.as_ref() == Some(&run.id))?;
        self.forget_run(&run.id)?;
        let state = self.stored_state(&project.id)?;
        self.put_state(&project.id, &state)
    }

    fn forget_run(&mut self, id: &RunId) -> Result<()> {
        self.txn.open_table(RUN_WORKFLOWS)?.remove(&**id)?;
        self.mark_for_erasing(id)
    }

    pub(super) fn delete_journal(&mut self, project: &ProjectId) -> Result<()> {
        if self.txn.open_table(JOURNAL_ENDS)?.remove(&**project)?.is_none() {
            return Ok(());
        }
        self.delete_entries(project, 0..=u64::MAX, |_| true)?;
        self.mark_for_erasing(project)
    }

    fn delete_entries(
        &mut self,
        project: &ProjectId,
        seqs: RangeInclusive<u64>,
        goes: impl Fn(&Entry) -> bool,
    ) -> Result<()> {
        let mut journal = self.txn.open_table(JOURNAL)?;
        let mut contents = self.txn.open_table(HANDOFFS)?;
        let entries: Vec<Entry> = values(journal.range(keys(project, seqs))?)?;
        for entry in entries.iter().filter(|entry| goes(entry)) {
            journal.remove((&**project, entry.seq))?;
            if let Event::Queued { content } = &entry.event {
                contents.remove(&*content.id)?;
            }
        }
        Ok(())
    }

    /// Files the project's runs under another folder, or with `None` forgets them.
    pub(super) fn move_runs(&mut self, project: &Project, to: Option<&str>) -> Result<()> {
        let from = project.folder_key();
        let in_folder = (from.as_str(), "")..=(from.as_str(), LAST_RUN);
        let summaries: Vec<RunSummary> = values(self.txn.open_table(RUNS)?.range(in_folder)?)?;
        for summary in summaries.iter().filter(|summary| summary.project == project.id) {
            self.txn.open_table(RUNS)?.remove((from.as_str(), &*summary.id))?;
            match to {
                Some(to) => put(&mut self.txn.open_table(RUNS)?, (to, &*summary.id), summary)?,
                None => self.forget_run(&summary.id)?,
            }
        }
        Ok(())
    }
}
