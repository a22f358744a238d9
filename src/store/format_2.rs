//! Turns format 1 into format 2.
//!
//! Format 1 kept each project's state in one row and every text wherever it was quoted. A harness run was a project of
//! its own, and only a run that had begun had a record. `demo` chose the simulated backend, and a message had no kind.

use std::path::PathBuf;

use redb::{ReadableTable, TableDefinition};
use serde::Deserialize;
use serde_json::{Value, json};

use super::journal::JOURNAL;
use super::projects::PROJECTS;
use super::runs::RUN_WORKFLOWS;
use super::{DOCUMENTS, Json, Result, Writer, get, put, runs, states, texts, values};
use crate::base::{Lang, MsgKind, ProjectId};
use crate::engine::state::WorkState;
use crate::journal::run::{Apart, RunRecord};
use crate::journal::{Entry, Event};
use crate::model::access::Access;
use crate::model::backend::BackendId;
use crate::model::handoff::Purpose;
use crate::model::project::Place;
use crate::workflow::Workflow;

const OLD_STATES: TableDefinition<&str, Json> = TableDefinition::new("desks");
const OLD_RUNS: TableDefinition<(&str, &str), Json> = TableDefinition::new("runs");

/// The fields of a project that a harness run needs.
#[derive(Default, Deserialize)]
#[serde(default)]
struct OldProject {
    id: ProjectId,
    folder: PathBuf,
    lang: Lang,
    access: Access,
    workflow: Workflow,
    demo: bool,
    run_folder: Option<PathBuf>,
}

pub(super) fn migrate(writer: &mut Writer) -> Result<()> {
    texts::create_tables(&writer.txn)?;
    states::create_tables(&writer.txn)?;
    runs::create_tables(&writer.txn)?;
    let mut old_runs: Vec<RunRecord> = values(writer.txn.open_table(OLD_RUNS)?.iter()?)?;
    let projects: Vec<OldProject> = values(writer.txn.open_table(PROJECTS)?.iter()?)?;
    for project in projects {
        let own = old_runs.extract_if(.., |run| run.project == project.id).collect();
        migrate_backend(writer, &project)?;
        migrate_runs(writer, &project, own)?;
        migrate_state(writer, &project.id)?;
        migrate_journal(writer, &project.id)?;
    }
    migrate_watches(writer)?;
    writer.txn.delete_table(OLD_RUNS)?;
    writer.txn.delete_table(OLD_STATES)?;
    Ok(())
}

fn backend_for(demo: bool) -> BackendId {
    if demo { BackendId::Simulated } else { BackendId::Codex }
}

fn migrate_backend(writer: &mut Writer, project: &OldProject) -> Result<()> {
    let mut projects = writer.txn.open_table(PROJECTS)?;
    let Some(mut row) = get::<_, Value>(&projects, &project.id)? else { return Ok(()) };
    row["backend"] = json!(backend_for(project.demo));
    put(&mut projects, &project.id, &row)
}

fn migrate_watches(writer: &mut Writer) -> Result<()> {
    let mut documents = writer.txn.open_table(DOCUMENTS)?;
    let Some(mut watches) = get::<_, Value>(&documents, "watching")? else { return Ok(()) };
    for watch in watches.get_mut("chats").and_then(Value::as_array_mut).into_iter().flatten() {
        watch["backend"] = json!(backend_for(watch["demo"] == true));
    }
    put(&mut documents, "watching", &watches)
}

/// For the stored messages that code goes by.
fn kind_by_key(key: &str) -> MsgKind {
    match key {
        "need-paused" | "need-restarted" => MsgKind::Paused,
        "need-failed" | "need-invalid" | "need-undelivered" => MsgKind::Failure,
        "harness-cancelled" => MsgKind::Cancelled,
        _ => MsgKind::Plain,
    }
}

fn migrate_runs(writer: &mut Writer, project: &OldProject, mut runs: Vec<RunRecord>) -> Result<()> {
    let mut apart = None;
    if let Some(run_folder) = project.run_folder.clone() {
        let place = Place::Beside { run_folder };
        let access = project.access.clone();
        apart = Some(Apart { place, lang: project.lang, access, backend: backend_for(project.demo) });
        writer.txn.open_table(PROJECTS)?.remove(&*project.id)?;
        if runs.is_empty() {
            put(&mut writer.txn.open_table(RUN_WORKFLOWS)?, &project.id, &project.workflow)?;
            let id = project.id.as_run();
            let name = project.workflow.name.clone();
            runs.push(RunRecord { id, project: project.id.clone(), name, ..RunRecord::default() });
        }
    }
    for mut run in runs {
        run.folder = project.folder.clone();
        run.apart = apart.clone();
        run.created = run.started;
        if let Some(reason) = &mut run.inbox_item {
            reason.kind = kind_by_key(&reason.key);
        }
        let task = match project.workflow.task() {
            Some(task) if apart.is_some() => task.to_owned(),
            _ => first_task(writer, &run)?.unwrap_or_else(|| run.task.clone()),
        };
        writer.set_task(&mut run, &task)?;
        writer.put_run(&run)?;
    }
    Ok(())
}

/// The text with which Start began the run.
fn first_task(writer: &Writer, run: &RunRecord) -> Result<Option<String>> {
    let journal = writer.txn.open_table(JOURNAL)?;
    for row in journal.range((&*run.project, run.first)..=(&*run.project, run.last))? {
        let entry: Entry = serde_json::from_slice(row?.1.value())?;
        if entry.run.as_ref() == Some(&run.id)
            && let Event::Queued { content } = entry.event
        {
            let is_task = content.purpose == Purpose::Start && !content.payload.text().trim().is_empty();
            return Ok(is_task.then(|| content.payload.text().to_owned()));
        }
    }
    Ok(None)
}

fn migrate_state(writer: &mut Writer, id: &ProjectId) -> Result<()> {
    let Some(mut state) = get::<_, WorkState>(&writer.txn.open_table(OLD_STATES)?, id)? else { return Ok(()) };
    for handoff in &mut state.handoffs {
        state.serial += 1;
        handoff.position = state.serial;
    }
    // The agents of a run that goes on get its task as background, like those of a new one.
    if let Some(run) = state.run.as_mut().filter(|run| run.end.is_none() && run.background.task.is_empty())
        && let Some(record) = writer.run(&run.id)?
    {
        run.background.task = first_task(writer, &record)?.unwrap_or_default();
    }
    writer.update_state(id, &WorkState::default(), &state)
}

/// Row by row, so that a large journal is never in memory at once.
fn migrate_journal(writer: &mut Writer, id: &ProjectId) -> Result<()> {
    let mut journal = writer.txn.open_table(JOURNAL)?;
    let mut texts = texts::to_write(&writer.txn)?;
    let mut next = 0;
    loop {
        let Some((key, row)) = journal.range((&**id, next)..=(&**id, u64::MAX))?.next().transpose()? else {
            return Ok(());
        };
        let seq = key.value().1;
        let mut entry: Value = serde_json::from_slice(row.value())?;
        drop((key, row));
        if let Some(note) = entry.get_mut("msg")
            && let kind @ MsgKind::Cancelled = kind_by_key(note["key"].as_str().unwrap_or_default())
        {
            note["kind"] = json!(kind);
        }
        let row = texts.encode(entry["run"].as_str().unwrap_or(id), &entry)?;
        journal.insert((&**id, seq), row.as_slice())?;
        next = seq + 1;
    }
}
