//! `import` and `export`, and how commands find the workflow that the user means.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::output::{say, warn};
use super::{Exit, Failure, Write, check, invalid, run, streams};
use crate::base::text::same_name;
use crate::base::{Msg, ProjectId};
use crate::model::project::Project;
use crate::runtime::{Handle, IfNameTaken, now, read_workflow_file};
use crate::workflow::graph::Graph;
use crate::workflow::{Kind, Workflow, file, tidy_name, validate};
use crate::{msg, t};

#[derive(Args)]
pub(super) struct ImportArgs {
    file: PathBuf,
    #[arg(long, value_name = "DIR")]
    project: PathBuf,
    #[arg(long = "name", value_name = "NAME")]
    workflow_name: Option<String>,
    #[arg(long)]
    replace: bool,
    #[arg(long, ignore_case = true)]
    write: Option<Write>,
}

#[derive(Args)]
pub(super) struct ExportArgs {
    #[arg(long, value_name = "DIR")]
    project: PathBuf,
    #[arg(long, value_name = "NAME")]
    workflow: Option<String>,
}

/// The workflow in a file, unless it has problems. Those and its hints are printed.
pub(super) fn read_valid(path: &Path) -> Result<Workflow, Failure> {
    let workflow = read_workflow_file(path).map_err(invalid)?;
    let problems = validate::problems(&Graph::new(workflow.clone()), now(), &chrono::Local);
    problems.iter().for_each(|problem| warn(&check::located(problem)));
    if problems.iter().any(|problem| !problem.hint) {
        return Err(invalid(msg!("workflows-file-invalid", path = path)));
    }
    Ok(workflow)
}

/// The project of a folder, if it has one.
pub(super) fn project_in(handle: &Handle, folder: &Path) -> Result<Option<Arc<Project>>, Msg> {
    let id = handle.find_project(folder.to_owned()).wait()?;
    Ok(id.and_then(|id| Some(handle.view().projects.get(&id)?.project.clone())))
}

/// The project of a folder, which is made if there is none. A folder that holds files needs `write` for that.
pub(super) fn open_project(handle: &Handle, folder: &Path, write: Option<Write>) -> Result<ProjectId, Failure> {
    let project = handle.open_project(folder.to_owned(), write.map(Write::scope)).wait()?;
    project.ok_or_else(|| invalid(msg!("cli-write-needed", path = folder)))
}

/// The project's workflow of that name, or else the selected one. It has nodes.
pub(super) fn drawn(project: Option<&Project>, name: Option<&str>, folder: &Path) -> Result<Workflow, Failure> {
    let is_blank = |project: &&Project| project.workflow.nodes.is_empty() && project.other_workflows.is_empty();
    let Some(project) = project.filter(|project| !is_blank(project)) else {
        return Err(invalid(msg!("cli-nothing-drawn", path = folder)));
    };
    let workflow = match name {
        Some(name) => project.workflow_named(name).map_err(invalid)?,
        None => project.workflow.clone(),
    };
    if workflow.nodes.is_empty() {
        return Err(invalid(msg!("workflows-empty", name = project.name_of(&workflow))));
    }
    Ok(workflow)
}

pub(super) fn import(args: ImportArgs) -> Result<Exit, Failure> {
    let mut incoming = read_valid(&args.file)?;
    if let Some(name) = &args.workflow_name {
        incoming.name = tidy_name(name);
    } else if incoming.name.is_empty() {
        incoming.name = tidy_name(&args.file.file_stem().unwrap_or_default().to_string_lossy());
    }
    if let Some(fault) = validate::name_fault(&incoming.name) {
        return Err(invalid(msg!("workflows-import-bad-name", fault = fault)));
    }
    let service = run::open()?;
    let handle = &service.handle;
    let before = project_in(handle, &args.project)?;
    let project = match &before {
        Some(known) => known.id.clone(),
        None => open_project(handle, &args.project, args.write)?,
    };
    let if_taken = if args.replace { IfNameTaken::Replace } else { IfNameTaken::Refuse };
    let stored = handle.import_workflow(project, incoming.clone(), if_taken).wait()?;
    // Only now, so that a refused import leaves no wider sandbox behind.
    handle.open_project(args.project, args.write.map(Write::scope)).wait()?;

    say(&t!("workflows-imported", name = &stored.name));
    if let Some(before) = before {
        report_sharing(&incoming, &stored, &before.workflow);
    }
    Ok(Exit::Finished)
}

/// Says where the project's `team` has had a say in what was stored.
fn report_sharing(incoming: &Workflow, stored: &Workflow, team: &Workflow) {
    let mut shared = Vec::new();
    for agent in &incoming.agents {
        let is_own = |kind: &Kind| matches!(kind, Kind::Agent { agent: name, .. } if same_name(name, &agent.name));
        let node = incoming.nodes.iter().find(|node| is_own(&node.kind)).and_then(|node| stored.node(&node.id));
        let Some(Kind::Agent { agent: name, .. }) = node.map(|node| &node.kind) else { continue };
        if !same_name(name, &agent.name) {
            warn(&msg!("workflows-import-renamed", name = &agent.name, new = name));
        } else if team.agent_named(name).is_some() {
            shared.push(name.as_str());
        }
    }
    if !shared.is_empty() {
        say(&t!("workflows-import-shared", names = shared.join(", ")));
    }
    let mut kept: Vec<&str> = Vec::new();
    for status in &incoming.statuses {
        if team.status(&status.name).is_some_and(|own| own.meaning != status.meaning) {
            kept.push(&status.name);
        }
    }
    if !kept.is_empty() {
        warn(&msg!("canvas-statuses-kept", names = kept.join(", ")));
    }
}

pub(super) fn export(args: ExportArgs) -> Result<Exit, Failure> {
    let service = run::open()?;
    let Some(project) = project_in(&service.handle, &args.project)? else {
        return Err(invalid(msg!("cli-nothing-drawn", path = &args.project)));
    };
    let workflow = drawn(Some(&project), args.workflow.as_deref(), &args.project)?;
    streams::out(file::export(&project.workflow_alone(&workflow.id)?));
    Ok(Exit::Finished)
}
