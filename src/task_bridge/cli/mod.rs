//! The `task-bridge` commands.

mod args;
mod codex_team;
mod output;
mod team;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use serde_json::json;

use self::args::{Action, Bridge, DaemonArgs, Which, WriteBack};
use self::output::{Array, refuse};
use crate::base::Msg;
use crate::cli::output::{parse, print_json, print_line, warn};
use crate::cli::signal;
use crate::runtime::Options;
use crate::task_bridge::BridgeExtension;
use crate::task_bridge::ledger::daemon::{self, Daemon};
use crate::task_bridge::ledger::{self, Backfill, Config, Filter, Ledger, Messenger, Result};
use crate::task_bridge::rules::{Stamp, State, Task};
use crate::{msg, ui};

/// Runs one command. `args` are those after the word `task-bridge`.
pub fn main(args: Vec<OsString>) -> ExitCode {
    // A courier is started with that word, whatever the program is named.
    let args = args.strip_prefix(&["task-bridge".into()]).unwrap_or(&args);
    if let Some(rest) = args.strip_prefix(&["codex-team".into()]) {
        return codex_team::main(rest);
    }
    match parse::<Bridge>(args, args::describe) {
        Ok(bridge) => run(bridge).unwrap_or_else(refuse),
        Err(code) => code,
    }
}

fn run(Bridge { home, action }: Bridge) -> Result<ExitCode> {
    let home = home.map_or_else(ledger::home, Ok)?;
    match action {
        Action::DaemonStatus(_) => print_json(&daemon::status(&home)),
        Action::Daemon(args) => serve(&home, &args)?,
        Action::Dashboard { host, port } => {
            if host.is_some() || port.is_some() {
                warn(&msg!("bridge-no-port"));
            }
            let options = Options::from_env(BridgeExtension::at(home, Config::from_environment()?));
            return Ok(ui::launch(options, ui::Opening { page: Some(ui::Page::Tasks), ..Default::default() }));
        }
        Action::CodexTeam => return Ok(codex_team::main(&[])),
        Action::SetupTeam(args) => team::set_up(&home, args)?,
        Action::Bind(args) => team::bind(&home, args)?,
        action => {
            let mut ledger = Ledger::open(&home)?;
            let outcome = ledger::guarded(&home, || act(&mut ledger, action));
            ledger.warnings.iter().for_each(warn);
            outcome?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn messenger() -> Result<Messenger> {
    Ok(Messenger::new(Config::from_environment()?))
}

fn act(ledger: &mut Ledger, action: Action) -> Result<()> {
    use Action as A;
    if matches!(
        action,
        A::ListJobs(_) | A::ListTasks { .. } | A::WorkerStatus(_) | A::Queue { .. } | A::DispatchOnce(_)
    ) {
        ledger.look_at_skipped()?;
    }
    match action {
        A::CreateJob { title, notify_target } => print_json(&ledger.create_job(&title, &notify_target)?),
        A::ListJobs(_) => {
            let (mut jobs, current) = ledger.jobs()?;
            for job in &mut jobs {
                job.extra.insert("is_current".into(), (Some(&job.id) == current.as_ref()).into());
            }
            print_json(&jobs);
        }
        A::ShowJob { job, .. } => print_json(&ledger.job(job.as_deref())?),
        A::CurrentJob(_) => print_json(&ledger.job(None)?),
        A::UseJob { job } => print_json(&ledger.use_job(&job)?),
        A::CreateTask { requirement, assign, job } => {
            print_json(&ledger.create_task(job.as_deref(), &requirement, &assign.unwrap_or_default())?);
        }
        A::ListTasks { job, state, agent, .. } => {
            let mut array = Array::start();
            ledger.list_tasks(&Filter { job, state, agent }, |json| array.push(json))?;
            array.end();
        }
        A::ShowTask { which, .. } => print_json(&ledger.task(which.job.as_deref(), &which.task)?),
        A::History { which, .. } => print_json(&ledger.history(&ledger.task(which.job.as_deref(), &which.task)?)?),
        A::UpdateTask { which: Which { job, task }, requirement, assign } => {
            print_json(&ledger.edit_task(job.as_deref(), &task, requirement.as_deref(), assign.as_deref(), false)?);
        }
        A::Retry { which: Which { job, task }, assign } => {
            print_json(&ledger.edit_task(job.as_deref(), &task, None, assign.as_deref(), true)?);
        }
        A::DeleteTask(which) => {
            print_json(&json!({"task_id": ledger.delete_task(which.job.as_deref(), &which.task)?.id, "deleted": true}));
        }
        A::Claim { which, result } => set_state(ledger, State::Running, WriteBack { which, result })?,
        A::Start(report) => set_state(ledger, State::Running, report)?,
        A::Complete(report) => set_state(ledger, State::Done, report)?,
        A::Block(report) => set_state(ledger, State::Blocked, report)?,
        A::Fail(report) => set_state(ledger, State::Failed, report)?,
        A::UpdateResult(WriteBack { which, result }) => {
            let task = change(ledger, &which, |task, now| task.report_progress(&result, now))?;
            if task.state.has_ended() {
                warn(&msg!("ledger-late-progress", task = task.id, state = task.state.name()));
            }
        }
        A::WorkerStatus(_) => print_json(&json!({"workers": ledger.workers()?})),
        A::Queue { agent, .. } => print_json(&ledger.queue(&agent, usize::MAX)?),
        A::DispatchOnce(_) => print_json(&messenger()?.dispatch_once(ledger)?.dispatches),
        A::Notify { which, force } => {
            let (task, notified) = messenger()?.notify(ledger, which.job.as_deref(), &which.task, force)?;
            print_json(&json!({"task_id": task, "notified": notified}));
        }
        A::NotifyBackfill { mark_only, .. } => {
            print_json(&messenger()?.backfill(ledger, if mark_only { Backfill::MarkOnly } else { Backfill::Summary })?);
        }
        A::Courier { delivery } => messenger()?.deliver(ledger, &delivery)?,
        A::Daemon(_) | A::DaemonStatus(_) | A::Dashboard { .. } | A::CodexTeam | A::SetupTeam(_) | A::Bind(_) => {
            unreachable!("`run` has dealt with it")
        }
    }
    Ok(())
}

fn change(
    ledger: &mut Ledger,
    which: &Which,
    change: impl FnOnce(&mut Task, Stamp) -> std::result::Result<(), Msg>,
) -> Result<Task> {
    ledger.change_task(which.job.as_deref(), &which.task, change).inspect(print_json)
}

fn set_state(ledger: &mut Ledger, state: State, report: WriteBack) -> Result<()> {
    change(ledger, &report.which, |task, now| task.set_state(state, &report.result, now)).map(drop)
}

fn serve(home: &Path, args: &DaemonArgs) -> Result<()> {
    let mut ledger = Ledger::open(home)?;
    ledger.look_at_skipped()?;
    ledger.warnings.iter().for_each(warn);
    signal::listen()?;
    let (mut daemon, _lock) = Daemon::start(ledger, messenger()?, args.rules())?;
    daemon.run(args.iterations, &signal::is_asked_to_end, |report| {
        report.faults.iter().for_each(|(agent, fault)| warn(&fault.for_agent(agent)));
        print_line(report);
    });
    Ok(())
}
