//! `queue add`, `queue link` and `queue run`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::NaiveTime;
use clap::{ArgGroup, Args, Subcommand, value_parser};

use super::events::Printer;
use super::output::{print_json, say, warn};
use super::{AllowArgs, Exit, Failure, Write, invalid, progress, run, signal, workflows};
use crate::base::text::excerpt;
use crate::base::{Msg, ProjectId, RunId};
use crate::journal::{Entry, Event};
use crate::runtime::queue::{
    NewTasks, QueueSettings, QueueStart, QueueStatus, QueueView, Readiness, TaskList, read_list_file,
};
use crate::runtime::runs::RunSummary;
use crate::runtime::{Awake, Entries, Handle, RunRequest, Setup, View, WorkflowChoice};
use crate::workflow::schedule::time_of_day;
use crate::{i18n, msg, t};

#[derive(Subcommand)]
pub(super) enum QueueCommand {
    Add(AddArgs),
    Link(LinkArgs),
    Run(WorkArgs),
}

#[derive(Args)]
#[command(group = ArgGroup::new("tasks").args(["input", "input_file", "each"]).required(true))]
pub(super) struct AddArgs {
    file: Option<PathBuf>,
    #[arg(long, value_name = "NAME", conflicts_with = "file")]
    workflow: Option<String>,
    #[arg(long, value_name = "DIR")]
    project: PathBuf,
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    input: Option<String>,
    #[arg(long, value_name = "FILE")]
    input_file: Option<PathBuf>,
    #[arg(long, value_name = "FILE")]
    each: Option<PathBuf>,
    #[arg(long, value_name = "RUN")]
    after: Option<String>,
    #[arg(long, ignore_case = true)]
    write: Option<Write>,
    #[command(flatten)]
    allow: AllowArgs,
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub(super) struct LinkArgs {
    #[arg(value_name = "TASK")]
    task: String,
    #[arg(long, value_name = "RUN")]
    after: Option<String>,
}

#[derive(Args)]
pub(super) struct WorkArgs {
    #[arg(long, value_name = "DIR")]
    project: PathBuf,
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    #[arg(long = "at", value_name = "HH:MM")]
    start_time: Option<String>,
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max_turns: Option<u64>,
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max_tokens: Option<u64>,
    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u8).range(0..100))]
    reserve: Option<u8>,
    #[arg(long)]
    json: bool,
}

/// Adds the help texts of the subcommands.
pub(super) fn describe(command: clap::Command) -> clap::Command {
    command.about(t!("queue-about")).mut_subcommands(|command| {
        let about = match command.get_name() {
            "add" => t!("queue-about-add"),
            "link" => t!("queue-about-link"),
            _ => t!("queue-about-run"),
        };
        command.about(about).mut_args(|flag| {
            let help = match flag.get_id().as_str() {
                "each" => t!("queue-flag-each"),
                "after" => t!("queue-flag-after"),
                "task" => t!("queue-flag-task"),
                "jobs" => t!("queue-flag-jobs"),
                "start_time" => t!("queue-flag-at"),
                "max_turns" => t!("queue-flag-max-turns"),
                "max_tokens" => t!("queue-flag-max-tokens"),
                "reserve" => t!("queue-flag-reserve"),
                _ => return super::help::describe_flag(flag),
            };
            flag.help(help)
        })
    })
}

pub(super) fn carry_out(command: QueueCommand) -> Result<Exit, Failure> {
    match command {
        QueueCommand::Add(args) => add(args),
        QueueCommand::Link(args) => link(args),
        QueueCommand::Run(args) => work(args),
    }
}

fn read_tasks(path: &Path) -> Result<Vec<String>, Msg> {
    let list = TaskList::read(&read_list_file(path)?).map_err(|why| msg!("queue-list-in", path = path, why = why))?;
    for line in &list.stray_lines {
        warn(&msg!("queue-list-stray", line = excerpt(line, 80)));
    }
    Ok(list.tasks)
}

fn add(args: AddArgs) -> Result<Exit, Failure> {
    let file = args.file.as_deref().map(workflows::read_valid).transpose()?;
    let tasks = match &args.each {
        Some(path) => read_tasks(path).map_err(invalid)?,
        None => run::task(args.input, args.input_file).map_err(invalid)?.into_iter().collect(),
    };
    let grant = args.allow.grant();

    let service = run::open()?;
    let handle = &service.handle;
    let known = workflows::project_in(handle, &args.project)?;
    let workflow = match file {
        Some(file) => WorkflowChoice::File(Box::new(file)),
        None => WorkflowChoice::Drawn(workflows::drawn(known.as_deref(), args.workflow.as_deref(), &args.project)?.id),
    };
    let scope_before = known.map(|project| project.access.write);
    let project = workflows::open_project(handle, &args.project, args.write)?;
    let request = RunRequest { workflow, grant, ..RunRequest::default() };
    let after = args.after.map(|run| RunId::from(run.trim()));
    let new = NewTasks { request, tasks, after, setup: Setup::AsFound };
    let queued = progress::wait_for(handle, |handle| handle.queue_tasks(project.clone(), new));
    let ids = queued.map_err(|refusal| {
        run::undo_opening(handle, &project, &args.project, scope_before);
        Failure::from(refusal)
    })?;

    let summaries = handle.run_summaries(args.project).wait()?;
    let by_id: HashMap<&RunId, &RunSummary> = summaries.iter().map(|run| (&run.id, run)).collect();
    let added: Vec<&RunSummary> = ids.iter().filter_map(|id| by_id.get(id).copied()).collect();
    if args.json {
        print_json(&added);
    } else {
        added.iter().for_each(|run| say(&format!("{}  {}", run.id, excerpt(&run.task, 80))));
        say(&t!("queue-added", count = added.len()));
    }
    Ok(Exit::Finished)
}

fn link(args: LinkArgs) -> Result<Exit, Failure> {
    let task = RunId::from(args.task.trim());
    let earlier = args.after.map(|run| RunId::from(run.trim()));
    let service = run::open()?;
    let handle = &service.handle;
    let record = handle.open_run(task.clone()).wait()?.run.record;
    let project = record.owner().ok_or_else(|| invalid(msg!("queue-task-begun")))?;
    handle.queue_after(project.clone(), task.clone(), earlier.clone()).wait()?;
    match earlier {
        Some(earlier) => say(&t!("queue-linked", run = &task, earlier = &earlier)),
        None => say(&t!("queue-unlinked", run = &task)),
    }
    Ok(Exit::Finished)
}

/// What to tell a user who tries to resume or stop a task that has not begun.
pub(super) fn refuse_queued(handle: &Handle, project: ProjectId, id: &RunId) -> Failure {
    let queue = match handle.load_queue(project).wait() {
        Ok(queue) => queue,
        Err(error) => return error.into(),
    };
    match queue.tasks.iter().find(|task| task.id == *id).map(|task| &task.readiness) {
        Some(Readiness::Blocked(why)) => {
            warn(&msg!("queue-task-blocked", run = id, why = why));
            invalid(msg!("queue-how-to-link", run = id))
        }
        _ => invalid(msg!("queue-task-not-begun", run = id)),
    }
}

fn start_time(text: &str) -> Result<NaiveTime, Failure> {
    time_of_day(text).ok_or_else(|| invalid(msg!("schedule-bad-daily", text = text)))
}

fn work(args: WorkArgs) -> Result<Exit, Failure> {
    let at = args.start_time.as_deref().map(start_time).transpose()?;
    let service = run::open()?;
    let handle = &service.handle;
    let Some(project) = handle.find_project(args.project.clone()).wait()? else {
        warn(&msg!("queue-nothing-to-run"));
        return Ok(Exit::Finished);
    };
    let stored = handle.load_queue(project.clone()).wait()?.settings;
    let settings = QueueSettings {
        jobs: args.jobs.map_or(stored.jobs, usize::from),
        turns: args.max_turns.or(stored.turns),
        tokens: args.max_tokens.or(stored.tokens),
        reserve_percent: args.reserve.or(stored.reserve_percent),
    };
    signal::listen()?;
    let _awake = handle.view().settings.keep_awake.then(Awake::hold);
    let entries = handle.entries();
    handle.start_queue(project.clone(), QueueStart { at, settings: Some(settings) }).wait()?;
    let queue = handle.block_on(follow(handle, &project, entries, args.json))?;

    for task in queue.tasks.iter() {
        if let Readiness::Blocked(why) = &task.readiness {
            warn(&msg!("queue-task-blocked", run = &task.id, why = why));
            if task.after.is_some() {
                warn(&msg!("queue-how-to-link", run = &task.id));
            }
        }
    }
    if let QueueStatus::Halted(why) = &queue.status {
        warn(why);
    }
    if queue.begun == 0 && queue.tasks.is_empty() {
        warn(&msg!("queue-nothing-to-run"));
    } else if !args.json {
        say(&t!("queue-summary", finished = queue.finished, begun = queue.begun, left = queue.tasks.len()));
    }
    let was_cut_short = queue.status.is_busy() || matches!(queue.status, QueueStatus::Halted(_));
    Ok(if queue.finished == queue.begun && !was_cut_short { Exit::Finished } else { Exit::Paused })
}

/// Prints the runs' events until nothing can go on, or the process is asked to end. Runs that are at work then are
/// left as by a crash, so the next start takes them up.
async fn follow(handle: &Handle, project: &ProjectId, mut entries: Entries, json: bool) -> Result<Arc<QueueView>, Msg> {
    let queue_in = |view: &View| view.queues.get(project).cloned().unwrap_or_default();
    let show = |(workplace, entry): (ProjectId, Arc<Entry>)| {
        if workplace != *project {
            print_entry(&entry, json);
        }
    };
    let mut told_status = QueueStatus::Running;
    let mut told_gaps = Vec::new();
    loop {
        let has_news = |view: &View| {
            view.store_fault.is_some() || queue_in(view).status != told_status || view.link.gaps() != told_gaps
        };
        let view = tokio::select! {
            Some(entry) = entries.recv() => {
                show(entry);
                continue;
            }
            view = handle.view_when(has_news) => view?,
            () = signal::asked_to_end() => break,
        };
        if let Some(fault) = &view.store_fault {
            return Err(fault.clone());
        }
        if view.link.gaps() != told_gaps {
            told_gaps = view.link.gaps().to_vec();
            told_gaps.iter().for_each(|gap| warn(&msg!("sandbox-gap-warning", gap = gap.msg())));
        }
        told_status = queue_in(&view).status.clone();
        match told_status {
            QueueStatus::Running => {}
            QueueStatus::StartsAt(_) | QueueStatus::WaitsForQuota(_) => warn(&told_status.msg()),
            QueueStatus::Off | QueueStatus::WaitsForUser | QueueStatus::Halted(_) => break,
        }
    }
    while let Ok(entry) = entries.try_recv() {
        show(entry);
    }
    let view = handle.view();
    view.notices.iter().for_each(|(_, notice)| warn(notice));
    Ok(queue_in(&view))
}

/// People get only the turning points of each run, since the runs' events are mingled.
fn print_entry(entry: &Entry, json: bool) {
    if json {
        return Printer::new(true).entry(entry);
    }
    let is_turning_point =
        matches!(entry.event, Event::RunStarted { .. } | Event::RunFinished { .. } | Event::NeedsYou { .. });
    if is_turning_point
        && let Some(run) = &entry.run
        && let Some(message) = entry.event.msg()
    {
        say(&format!("{}  {run}  {message}", i18n::clock(entry.at)));
    }
}
