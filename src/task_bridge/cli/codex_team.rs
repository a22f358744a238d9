//! `task-bridge codex-team`: the harness on the command line.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{ArgGroup, Args, Command, Parser, Subcommand, ValueEnum, value_parser};
use serde_json::{Value, json};

use super::output::refuse;
use crate::base::{Msg, MsgKind, ProjectId};
use crate::cli::output::{parse, print_json, warn};
use crate::cli::{follow, run};
use crate::journal::Entry;
use crate::model::inbox::{Cause, Decision};
use crate::model::order::Order;
use crate::runtime::{Handle, Service, read_text};
use crate::task_bridge::Bridge;
use crate::task_bridge::harness::metadata::{self, Metadata};
use crate::task_bridge::harness::{self, Request};
use crate::task_bridge::ledger::{self, Result};
use crate::task_bridge::rules::Refusal;
use crate::{msg, t};

/// How long `cancel` waits for the running turn to end.
const CANCEL_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Parser)]
#[command(name = "task-bridge codex-team", arg_required_else_help = true)]
struct Team {
    #[command(subcommand)]
    action: Action,
    // The output is JSON with or without it.
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    Start(Start),
    Status {
        run_id: String,
    },
    Show {
        run_id: String,
    },
    Logs {
        run_id: String,
        #[arg(long, value_name = "N", default_value_t = 50)]
        tail: usize,
    },
    #[command(group = ArgGroup::new("reply").required(true).args(["text", "file"]))]
    Answer {
        run_id: String,
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
        #[arg(long)]
        file: Option<PathBuf>,
        #[arg(long)]
        no_run: bool,
        #[command(flatten)]
        running: Running,
    },
    Resume {
        run_id: String,
        #[command(flatten)]
        running: Running,
    },
    Cancel {
        run_id: String,
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: String,
    },
}

#[derive(Args)]
#[command(group = ArgGroup::new("request").required(true).args(["input", "input_file"]))]
struct Start {
    #[arg(long, value_name = "DIR")]
    repo_root: PathBuf,
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    input: Option<String>,
    #[arg(long, value_name = "FILE")]
    input_file: Option<PathBuf>,
    #[arg(long)]
    no_run: bool,
    #[arg(long)]
    allow_network: bool,
    #[arg(long)]
    allow_git: bool,
    #[command(flatten)]
    running: Running,
}

#[derive(Args)]
struct Running {
    #[arg(long, ignore_case = true)]
    runner: Option<Runner>,
    #[arg(long, value_name = "N", default_value_t = harness::TURNS, value_parser = value_parser!(u64).range(1..))]
    max_steps: u64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Runner {
    Real,
    Capture,
}

/// Runs one command. `words` are those after `codex-team`.
pub fn main(words: &[OsString]) -> ExitCode {
    parse::<Team>(words, describe).map_or_else(|code| code, |team| act(team.action).unwrap_or_else(refuse))
}

fn act(action: Action) -> Result<ExitCode> {
    match action {
        Action::Start(args) => return start(args),
        Action::Resume { run_id, running } => return Run::open(&run_id)?.resume(&running),
        Action::Answer { run_id, text, file, no_run, running } => {
            return Run::open(&run_id)?.answer(given(text, file)?, no_run, &running);
        }
        Action::Cancel { run_id, reason } => Run::open(&run_id)?.cancel(reason)?,
        Action::Status { run_id } => {
            let folder = folder(&run_id)?;
            let Metadata { run_id, state, status, current_owner, current_attempt, last_error, .. } =
                current(&run::open()?, &run_id)?;
            print_json(&json!({
                "run_id": run_id, "state": state, "status": status, "current_owner": current_owner,
                "current_attempt": current_attempt, "last_error": last_error, "run_home": folder.to_string_lossy(),
            }));
        }
        Action::Show { run_id } => {
            let folder = folder(&run_id)?;
            let mut shown = json!({"metadata": current(&run::open()?, &run_id)?, "events": metadata::events(&folder)});
            if let Some(asked) = metadata::pending_question(&folder) {
                shown["pending_question"] = asked;
            }
            print_json(&shown);
        }
        Action::Logs { run_id, tail } => {
            let events = metadata::events(&folder(&run_id)?);
            print_json(&json!({"run_id": run_id.trim(), "events": events[events.len().saturating_sub(tail)..]}));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn folder(run: &str) -> Result<PathBuf> {
    harness::folder_of(&ledger::home()?, run.trim()).map_err(Refusal::NotFound)
}

fn current(service: &Service, run: &str) -> Result<Metadata> {
    Ok(Bridge::of(&service.handle).harness_metadata(run.trim().into(), folder(run)?).wait()?)
}

/// The text that was typed, or that of the file.
fn given(text: Option<String>, file: Option<PathBuf>) -> Result<String> {
    let text = match file {
        Some(path) if !path.exists() => return Err(Refusal::NotFound(msg!("harness-file-missing", path = &path))),
        Some(path) => read_text(&path, 2)?,
        None => text.unwrap_or_default(),
    };
    harness::refuse_bad_text(&text)?;
    Ok(text.trim().to_owned())
}

fn start(args: Start) -> Result<ExitCode> {
    let request = Request {
        repository: args.repo_root,
        text: given(args.input, args.input_file)?,
        turns: args.running.max_steps,
        network: args.allow_network,
        git: args.allow_git,
        simulated: args.running.runner == Some(Runner::Capture),
    };
    let service = run::open()?;
    let id = Bridge::of(&service.handle).create_harness(request).wait()?;
    let run = Run { id, service };
    if args.no_run {
        print_json(&current(&run.service, &run.id)?);
        return Ok(ExitCode::SUCCESS);
    }
    run.drive(true, |handle| Bridge::of(handle).begin_harness(run.id.clone(), None).wait())
}

/// A run that this program can drive.
struct Run {
    service: Service,
    id: ProjectId,
}

impl Run {
    fn open(id: &str) -> Result<Self> {
        folder(id)?;
        let run = Self { id: id.trim().into(), service: run::open()? };
        Bridge::of(&run.service.handle).harness(run.id.clone()).wait()?;
        Ok(run)
    }

    fn view(&self, running: &Running) -> Result<crate::runtime::ProjectView> {
        let view = Bridge::of(&self.service.handle).harness(self.id.clone()).wait()?;
        match running.runner {
            Some(runner) if (runner == Runner::Capture) != view.project.is_simulated() => {
                Err(msg!("harness-other-runner").into())
            }
            _ => Ok(view),
        }
    }

    fn give(&self, orders: impl IntoIterator<Item = Order>) -> std::result::Result<(), Msg> {
        orders.into_iter().try_for_each(|order| self.service.handle.order_here(self.id.clone(), order).wait())
    }

    fn answer(&self, text: String, no_run: bool, running: &Running) -> Result<ExitCode> {
        let view = self.view(running)?;
        let asked = view.state.inbox_items.iter().find(|inbox_item| matches!(inbox_item.cause, Cause::Ask { .. }));
        let answer = Order::Decide {
            inbox_item: asked.ok_or_else(|| msg!("harness-no-question"))?.id,
            decision: Decision::Answer(text),
        };
        self.drive(false, |handle| {
            if no_run {
                return self.give([Order::Pause, answer]);
            } else if !view.project.is_simulated() {
                handle.codex_ready().wait()?;
            }
            self.give([Order::Allow(running.max_steps), answer, Order::Resume])
        })
    }

    fn resume(&self, running: &Running) -> Result<ExitCode> {
        let view = self.view(running)?;
        let state = current(&self.service, &self.id)?.state;
        let asks = view.state.inbox_items.iter().any(|inbox_item| matches!(inbox_item.cause, Cause::Ask { .. }));
        match &*state {
            "completed" | "cancelled" => return Err(msg!("harness-has-ended", state = state).into()),
            _ if asks => return Err(msg!("harness-needs-answer").into()),
            _ => {}
        }
        self.drive(true, |handle| {
            if view.state.run.is_none() {
                return Bridge::of(handle).begin_harness(self.id.clone(), Some(running.max_steps)).wait();
            }
            handle.claim(self.id.clone()).wait()?;
            if !view.project.is_simulated() {
                handle.codex_ready().wait()?;
            }
            self.give([Order::Allow(running.max_steps), Order::Resume])
        })
    }

    fn cancel(&self, reason: String) -> Result<()> {
        let handle = &self.service.handle;
        Bridge::of(handle).cancel_harness(self.id.clone(), reason).wait()?;
        let ended = handle.view_when(|view| view.projects.get(&self.id).is_none_or(|run| run.state.is_idle()));
        let waited = handle.block_on(async { tokio::time::timeout(CANCEL_PATIENCE, ended).await });
        if waited.is_err() {
            warn(&msg!("cli-stop-unheard"));
        }
        Bridge::of(handle).refresh_harness(self.id.clone()).wait()?;
        print_json(&outcome(&current(&self.service, &self.id)?));
        Ok(())
    }

    /// Sets the run going, follows it to its rest, and prints how it stands.
    fn drive(
        &self,
        with_metadata: bool,
        set_going: impl FnOnce(&Handle) -> std::result::Result<(), Msg>,
    ) -> Result<ExitCode> {
        let handle = &self.service.handle;
        let is_watched = std::io::stderr().is_terminal();
        let show = |entry: &Entry| {
            if is_watched && let Some(message) = entry.event.msg() {
                warn(&message);
            }
        };
        let entries = handle.entries();
        let driven = set_going(handle).and_then(|()| follow(handle, &self.id, entries, show));
        Bridge::of(handle).refresh_harness(self.id.clone()).wait()?;
        let metadata = current(&self.service, &self.id)?;
        let mut outcome = outcome(&metadata);
        let code = match driven {
            Ok(_) if metadata.state == "failed" => 5,
            Ok(_) => 0,
            Err(error) => {
                let is_busy = error.kind == MsgKind::DrivenElsewhere;
                let name = if is_busy { "RunnerLockBusy" } else { "RunnerUnavailable" };
                outcome["event"] = "runner_error".into();
                outcome["error"] = metadata::error(name, error.to_string());
                if is_busy { 4 } else { 5 }
            }
        };
        print_json(&if with_metadata { json!({"outcome": outcome, "metadata": metadata}) } else { outcome });
        Ok(ExitCode::from(code))
    }
}

fn outcome(metadata: &Metadata) -> Value {
    let Metadata { run_id, state, status, current_owner, last_error, .. } = metadata;
    let event = if state == "planning" { "user_answered" } else { state };
    json!({"run_id": run_id, "state": state, "status": status, "owner": current_owner, "event": event, "error": last_error})
}

fn describe(command: Command) -> Command {
    command.about(t!("harness-about")).after_help(t!("harness-exit-codes")).mut_args(describe_flag).mut_subcommands(
        |command| {
            let about = match command.get_name() {
                "start" => t!("harness-about-start"),
                "status" => t!("harness-about-status"),
                "show" => t!("harness-about-show"),
                "logs" => t!("harness-about-logs"),
                "answer" => t!("harness-about-answer"),
                "resume" => t!("harness-about-resume"),
                "cancel" => t!("harness-about-cancel"),
                _ => return command,
            };
            command.about(about).mut_args(describe_flag)
        },
    )
}

fn describe_flag(flag: clap::Arg) -> clap::Arg {
    let help = match flag.get_id().as_str() {
        "json" => t!("bridge-flag-json"),
        "run_id" => t!("harness-flag-run"),
        "repo_root" => t!("harness-repository-help"),
        "input" => t!("harness-flag-input"),
        "text" => t!("harness-flag-text"),
        "input_file" | "file" => t!("harness-flag-file"),
        "no_run" => t!("harness-flag-no-run"),
        "allow_network" => t!("harness-network-help"),
        "allow_git" => t!("harness-git-help"),
        "runner" => t!("harness-flag-runner"),
        "max_steps" => t!("harness-flag-max-steps"),
        "tail" => t!("harness-flag-tail"),
        "reason" => t!("harness-flag-reason"),
        _ => return flag,
    };
    flag.help(help)
}
