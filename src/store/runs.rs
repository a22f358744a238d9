//! The record of each run, with its own copy of the workflow and its task.

use std::collections::HashSet;

use redb::{ReadableTable, TableDefinition, WriteTransaction};

use super::erase::rewrite;
use super::{Change, Json, Reader, Result, Writer, get, put, texts, values};
use crate::base::{ProjectId, RunId};
use crate::engine::state::WorkState;
use crate::journal::run::{RunRecord, task_in};
use crate::journal::{Entry, Event};
use crate::model::order::Begin;
use crate::model::project::Project;
use crate::workflow::Workflow;

pub(super) const RUNS: TableDefinition<&str, Json> = TableDefinition::new("run records");
pub(super) const RUN_WORKFLOWS: TableDefinition<&str, Json> = TableDefinition::new("run workflows");
/// A record has only the start of its task, since it is written with every step.
const RUN_TASKS: TableDefinition<&str, Json> = TableDefinition::new("run tasks");
/// How each run that is stored before its start will begin.
pub(super) const RUN_BEGINNINGS: TableDefinition<&str, Json> = TableDefinition::new("run beginnings");

pub(super) fn create_tables(txn: &WriteTransaction) -> Result<()> {
    txn.open_table(RUNS)?;
    txn.open_table(RUN_WORKFLOWS)?;
    txn.open_table(RUN_TASKS)?;
    txn.open_table(RUN_BEGINNINGS)?;
    Ok(())
}

pub(super) fn rewrite_texts(txn: &WriteTransaction) -> Result<()> {
    rewrite(txn, RUNS)?;
    rewrite(txn, RUN_WORKFLOWS)?;
    rewrite(txn, RUN_BEGINNINGS)?;
    rewrite(txn, RUN_TASKS)
}

/// What a run apart works with, in the form that the engine takes. `None` for any other ID.
pub(super) fn workplace_of_run(
    runs: &impl ReadableTable<&'static str, Json>,
    workflows: &impl ReadableTable<&'static str, Json>,
    id: &ProjectId,
) -> Result<Option<Project>> {
    let Some(run) = get::<_, RunRecord>(runs, id)? else { return Ok(None) };
    Ok(run.workplace(get(workflows, id)?.unwrap_or_default()))
}

/// The records in which this ID stands anywhere. Searching a record's bytes takes a fraction of decoding it.
fn runs_naming(runs: &impl ReadableTable<&'static str, Json>, id: &str) -> Result<Vec<RunRecord>> {
    let quoted = serde_json::to_string(id)?;
    let names_id = |json: &[u8]| String::from_utf8_lossy(json).contains(&quoted);
    values(runs.iter()?.filter(|row| row.as_ref().map_or(true, |(_, json)| names_id(json.value()))))
}

fn runs_of(runs: &impl ReadableTable<&'static str, Json>, project: &ProjectId) -> Result<Vec<RunRecord>> {
    let mut runs = runs_naming(runs, project)?;
    runs.retain(|run| run.owner() == Some(project));
    Ok(runs)
}

fn children_of(runs: &impl ReadableTable<&'static str, Json>, parent: &RunRecord) -> Result<Vec<RunRecord>> {
    // A queued task has none, and the search reads every record.
    if !parent.has_begun() {
        return Ok(Vec::new());
    }
    let mut runs = runs_naming(runs, &parent.id)?;
    runs.retain(|run| run.parent.as_ref() == Some(&parent.id));
    Ok(runs)
}

impl Reader {
    pub fn all_runs(&self) -> Result<Vec<RunRecord>> {
        values(self.0.open_table(RUNS)?.iter()?)
    }

    /// The last records by their IDs, which begin with the time.
    pub fn newest_runs(&self, count: usize) -> Result<Vec<RunRecord>> {
        values(self.0.open_table(RUNS)?.iter()?.rev().take(count))
    }

    /// The project's runs, in place and apart, with its queued tasks.
    pub fn runs_of(&self, project: &ProjectId) -> Result<Vec<RunRecord>> {
        runs_of(&self.0.open_table(RUNS)?, project)
    }

    /// The run and its child runs. Empty if there is no such run.
    pub fn run_with_children(&self, id: &RunId) -> Result<Vec<RunRecord>> {
        let Some(run) = self.run(id)? else { return Ok(Vec::new()) };
        let mut runs = children_of(&self.0.open_table(RUNS)?, &run)?;
        runs.push(run);
        Ok(runs)
    }

    /// The project's isolated runs in which something goes on or waits, each with its state. No other record is read.
    pub fn current_isolated_runs(&self, project: &ProjectId) -> Result<Vec<(RunRecord, WorkState)>> {
        let mut runs = Vec::new();
        for workplace in self.current_projects()? {
            if let Some(run) = self.run(&workplace.as_run())?
                && run.is_isolated()
                && run.owner() == Some(project)
            {
                runs.push((run, self.state(&workplace, None)?));
            }
        }
        Ok(runs)
    }

    /// The runs of one project or of all, without reading the records of queued tasks.
    pub fn begun_runs(&self, project: Option<&ProjectId>) -> Result<Vec<RunRecord>> {
        let mut waiting = HashSet::new();
        for row in self.0.open_table(RUN_BEGINNINGS)?.iter()? {
            waiting.insert(row?.0.value().to_owned());
        }
        let table = self.0.open_table(RUNS)?;
        let rows = table.iter()?.filter(|row| !row.as_ref().is_ok_and(|(id, _)| waiting.contains(id.value())));
        let mut runs: Vec<RunRecord> = values(rows)?;
        runs.retain(|run| run.has_begun() && project.is_none_or(|project| run.owner() == Some(project)));
        Ok(runs)
    }

    /// Of all projects, with those of queued tasks and child runs.
    pub fn run_ids(&self) -> Result<Vec<RunId>> {
        self.0.open_table(RUNS)?.iter()?.map(|row| Ok(row?.0.value().into())).collect()
    }

    pub fn run(&self, id: &RunId) -> Result<Option<RunRecord>> {
        get(&self.0.open_table(RUNS)?, id)
    }

    pub fn run_workflow(&self, id: &RunId) -> Result<Option<Workflow>> {
        get(&self.0.open_table(RUN_WORKFLOWS)?, id)
    }

    /// `None` once the run has begun.
    pub fn run_beginning(&self, id: &RunId) -> Result<Option<Begin>> {
        let row = self.0.open_table(RUN_BEGINNINGS)?.get_owned(&**id)?;
        row.map(|row| texts::to_read(&self.0)?.decode(row.value())).transpose()
    }

    /// The run's whole task. It is empty while the run has none.
    pub fn run_task(&self, id: &RunId) -> Result<String> {
        match self.0.open_table(RUN_TASKS)?.get(&**id)? {
            Some(row) => texts::to_read(&self.0)?.decode(row.value()),
            None => Ok(String::new()),
        }
    }
}

impl Writer {
    pub fn run(&self, id: &RunId) -> Result<Option<RunRecord>> {
        get(&self.txn.open_table(RUNS)?, id)
    }

    pub(super) fn has_run(&self, id: &RunId) -> Result<bool> {
        Ok(self.txn.open_table(RUNS)?.get(&**id)?.is_some())
    }

    pub fn put_run(&mut self, run: &RunRecord) -> Result<()> {
        self.note(Change::Project(run.project.clone()));
        put(&mut self.txn.open_table(RUNS)?, &run.id, run)
    }

    /// Stores a run that has not begun, with the workflow and the task that it will begin with.
    pub fn add_run(&mut self, run: &RunRecord, workflow: &Workflow, task: &str) -> Result<()> {
        let mut run = run.clone();
        self.set_task(&mut run, task)?;
        put(&mut self.txn.open_table(RUN_WORKFLOWS)?, &run.id, workflow)?;
        self.put_run(&run)
    }

    pub fn put_run_beginning(&mut self, id: &RunId, begin: &Begin) -> Result<()> {
        let row = texts::to_write(&self.txn)?.encode(id, begin)?;
        self.txn.open_table(RUN_BEGINNINGS)?.insert(&**id, row.as_slice())?;
        Ok(())
    }

    pub(super) fn set_task(&mut self, run: &mut RunRecord, task: &str) -> Result<()> {
        run.set_task(task);
        let row = texts::to_write(&self.txn)?.encode(&run.id, &task)?;
        self.txn.open_table(RUN_TASKS)?.insert(&*run.id, row.as_slice())?;
        Ok(())
    }

    /// Keeps the records in step with a step's entries.
    pub(super) fn update_runs(&mut self, project: &Project, state: &WorkState, entries: &[Entry]) -> Result<()> {
        for group in entries.chunk_by(|a, b| a.run == b.run) {
            let Some(id) = &group[0].run else { continue };
            let latest = state.run.as_ref().filter(|run| run.id == *id);
            let mut record = self.run(id)?;
            if let (Some(run), Event::RunStarted { .. }) = (latest, &group[0].event) {
                put(&mut self.txn.open_table(RUN_WORKFLOWS)?, id, &**run.graph)?;
                self.txn.open_table(RUN_BEGINNINGS)?.remove(&**id)?;
                record.get_or_insert_with(|| RunRecord::in_place(id.clone(), project, group[0].at));
            }
            // A turn can end after its run has been deleted.
            let Some(mut record) = record else { continue };
            for entry in group {
                record.absorb(entry);
                if record.task.is_empty()
                    && let Some(task) = task_in(&entry.event)
                {
                    self.set_task(&mut record, task)?;
                }
            }
            if let Some(run) = latest {
                record.spent = run.spent_at(record.updated);
                record.result.clone_from(&run.result);
                record.inbox_item = state.inbox_items.iter().find(|item| item.in_run).map(|item| item.reason());
            }
            self.put_run(&record)?;
        }
        Ok(())
    }

    /// Removes a run in which nothing goes on, with its entries, texts and child runs. Its bytes stay until
    /// [`super::Store::erase_deleted`].
    pub fn delete_run(&mut self, run: &RunRecord) -> Result<()> {
        let children = children_of(&self.txn.open_table(RUNS)?, run)?;
        for child in children {
            self.delete_work(&child.project)?;
            self.delete_record(&child.id)?;
        }
        if run.apart.is_some() {
            self.delete_work(&run.project)?;
        } else {
            self.delete_traces(run)?;
        }
        self.delete_record(&run.id)
    }

    fn delete_record(&mut self, id: &RunId) -> Result<()> {
        for table in [RUNS, RUN_WORKFLOWS, RUN_TASKS, RUN_BEGINNINGS] {
            self.txn.open_table(table)?.remove(&**id)?;
        }
        texts::to_write(&self.txn)?.delete_all_of(id)?;
        self.delete_comments(id)?;
        self.mark_for_erasing(id);
        Ok(())
    }

    /// The project's runs, in place and apart.
    fn runs_of(&self, project: &ProjectId) -> Result<Vec<RunRecord>> {
        runs_of(&self.txn.open_table(RUNS)?, project)
    }

    /// Lets the runs that start from the result of `earlier` start from that of `successor`.
    pub fn relink_runs(&mut self, earlier: &RunId, successor: &RunId) -> Result<()> {
        let related = runs_naming(&self.txn.open_table(RUNS)?, earlier)?;
        for run in related.into_iter().filter(|run| run.after.as_ref() == Some(earlier)) {
            self.put_run(&RunRecord { after: Some(successor.clone()), ..run })?;
        }
        Ok(())
    }

    /// For a project whose folder has moved.
    pub(super) fn move_runs(&mut self, project: &Project) -> Result<()> {
        for run in self.runs_of(&project.id)? {
            self.put_run(&RunRecord { folder: project.folder.clone(), ..run })?;
        }
        Ok(())
    }

    /// For a project whose journal and state are gone.
    pub(super) fn delete_runs_of(&mut self, project: &ProjectId) -> Result<()> {
        for run in self.runs_of(project)? {
            if run.apart.is_some() {
                self.delete_work(&run.project)?;
            }
            self.delete_record(&run.id)?;
        }
        Ok(())
    }
}
