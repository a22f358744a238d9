//! The commands and flags of `task-bridge`, and their help.

use std::path::PathBuf;

use clap::{Args, Command, Parser, Subcommand};

use super::team::{BindArgs, TeamArgs};
use crate::t;
use crate::task_bridge::rules::{LEADER, Rules};

#[derive(Parser)]
#[command(name = "task-bridge", version, arg_required_else_help = true)]
pub struct Bridge {
    #[arg(long, value_name = "DIR")]
    pub home: Option<PathBuf>,
    #[command(subcommand)]
    pub action: Action,
}

// The output is JSON with or without it.
#[derive(Args)]
pub struct Json {
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct Which {
    #[arg(value_name = "TASK")]
    pub task: String,
    #[arg(long)]
    pub job: Option<String>,
}

#[derive(Args)]
pub struct WriteBack {
    #[command(flatten)]
    pub which: Which,
    #[arg(long, allow_hyphen_values = true)]
    pub result: String,
}

#[derive(Subcommand)]
pub enum Action {
    CreateJob {
        #[arg(long, allow_hyphen_values = true)]
        title: String,
        #[arg(long, value_name = "AGENT", default_value = LEADER)]
        notify_target: String,
    },
    ListJobs(Json),
    ShowJob {
        job: Option<String>,
        #[command(flatten)]
        json: Json,
    },
    UseJob {
        job: String,
    },
    CurrentJob(Json),
    CreateTask {
        #[arg(long, allow_hyphen_values = true)]
        requirement: String,
        #[arg(long, value_name = "AGENT")]
        assign: Option<String>,
        #[arg(long)]
        job: Option<String>,
    },
    ListTasks {
        #[arg(long)]
        job: Option<String>,
        #[arg(long)]
        state: Option<String>,
        #[arg(long)]
        agent: Option<String>,
        #[command(flatten)]
        json: Json,
    },
    ShowTask {
        #[command(flatten)]
        which: Which,
        #[command(flatten)]
        json: Json,
    },
    History {
        #[command(flatten)]
        which: Which,
        #[command(flatten)]
        json: Json,
    },
    UpdateTask {
        #[command(flatten)]
        which: Which,
        #[arg(long, allow_hyphen_values = true, required_unless_present = "assign")]
        requirement: Option<String>,
        #[arg(long, value_name = "AGENT")]
        assign: Option<String>,
    },
    Retry {
        #[command(flatten)]
        which: Which,
        #[arg(long, value_name = "AGENT")]
        assign: Option<String>,
    },
    DeleteTask(Which),
    Claim {
        #[command(flatten)]
        which: Which,
        #[arg(long, allow_hyphen_values = true, default_value = "claimed")]
        result: String,
    },
    Start(WriteBack),
    UpdateResult(WriteBack),
    Complete(WriteBack),
    Block(WriteBack),
    Fail(WriteBack),
    WorkerStatus(Json),
    Queue {
        agent: String,
        #[command(flatten)]
        json: Json,
    },
    DispatchOnce(Json),
    Notify {
        #[command(flatten)]
        which: Which,
        #[arg(long)]
        force: bool,
    },
    NotifyBackfill {
        #[arg(long, required_unless_present = "summary", conflicts_with = "summary")]
        mark_only: bool,
        #[arg(long)]
        summary: bool,
        #[command(flatten)]
        json: Json,
    },
    Daemon(DaemonArgs),
    DaemonStatus(Json),
    // The flags are those of task-bridge's web server.
    Dashboard {
        #[arg(long, hide = true)]
        host: Option<String>,
        #[arg(long, hide = true)]
        port: Option<u16>,
    },
    // `main` takes this one before the parser does. It is here for the help.
    CodexTeam,
    SetupTeam(TeamArgs),
    Bind(BindArgs),
    #[command(hide = true)]
    Courier {
        delivery: String,
    },
}

#[derive(Args)]
pub struct DaemonArgs {
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value_t = Rules::USUAL.poll)]
    poll_seconds: f64,
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub iterations: u64,
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value_t = Rules::USUAL.worker_reminder)]
    worker_reminder_seconds: f64,
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value_t = Rules::USUAL.leader_reminder)]
    leader_reminder_seconds: f64,
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value_t = Rules::USUAL.follow_up)]
    leader_followup: f64,
}

impl DaemonArgs {
    pub fn rules(&self) -> Rules {
        Rules {
            poll: self.poll_seconds,
            worker_reminder: self.worker_reminder_seconds,
            leader_reminder: self.leader_reminder_seconds,
            follow_up: self.leader_followup,
        }
    }
}

fn seconds(text: &str) -> Result<f64, String> {
    text.trim().parse().ok().filter(|seconds| *seconds >= 0.0).ok_or_else(|| t!("bridge-bad-seconds"))
}

/// Adds the help texts. Only `--help` pays for reading the catalogue.
pub fn describe(command: Command) -> Command {
    command.about(t!("bridge-about")).mut_args(describe_flag).mut_subcommands(|command| {
        let about = match command.get_name() {
            "create-job" => t!("bridge-about-create-job"),
            "list-jobs" => t!("bridge-about-list-jobs"),
            "show-job" => t!("bridge-about-show-job"),
            "use-job" => t!("bridge-about-use-job"),
            "current-job" => t!("bridge-about-current-job"),
            "create-task" => t!("bridge-about-create-task"),
            "list-tasks" => t!("bridge-about-list-tasks"),
            "show-task" => t!("bridge-about-show-task"),
            "history" => t!("bridge-about-history"),
            "update-task" => t!("bridge-about-update-task"),
            "retry" => t!("bridge-about-retry"),
            "delete-task" => t!("bridge-about-delete-task"),
            "claim" | "start" => t!("bridge-about-start"),
            "update-result" => t!("bridge-about-update-result"),
            "complete" => t!("bridge-about-complete"),
            "block" => t!("bridge-about-block"),
            "fail" => t!("bridge-about-fail"),
            "worker-status" => t!("bridge-about-worker-status"),
            "queue" => t!("bridge-about-queue"),
            "dispatch-once" => t!("bridge-about-dispatch-once"),
            "notify" => t!("bridge-about-notify"),
            "notify-backfill" => t!("bridge-about-notify-backfill"),
            "daemon" => t!("bridge-about-daemon"),
            "daemon-status" => t!("bridge-about-daemon-status"),
            "setup-team" => t!("bridge-about-setup-team"),
            "dashboard" => t!("bridge-about-dashboard"),
            "codex-team" => t!("harness-about"),
            "bind" => t!("bridge-about-bind"),
            _ => return command,
        };
        command.about(about).mut_args(describe_flag)
    })
}

fn describe_flag(flag: clap::Arg) -> clap::Arg {
    let help = match flag.get_id().as_str() {
        "home" => t!("bridge-flag-home"),
        "json" => t!("bridge-flag-json"),
        "job" => t!("bridge-flag-job"),
        "task" => t!("bridge-flag-task"),
        "title" => t!("bridge-flag-title"),
        "notify_target" => t!("bridge-flag-notify-target"),
        "requirement" => t!("bridge-flag-requirement"),
        "assign" | "agent" => t!("bridge-flag-agent"),
        "result" => t!("bridge-flag-result"),
        "state" => t!("bridge-flag-state"),
        "force" => t!("bridge-flag-force"),
        "mark_only" => t!("bridge-flag-mark-only"),
        "summary" => t!("bridge-flag-summary"),
        "poll_seconds" => t!("bridge-flag-poll"),
        "iterations" => t!("bridge-flag-iterations"),
        "worker_reminder_seconds" => t!("bridge-flag-worker-reminder"),
        "leader_reminder_seconds" => t!("bridge-flag-leader-reminder"),
        "leader_followup" => t!("bridge-flag-followup"),
        "language" => t!("bridge-flag-language"),
        "workspaces" => t!("bridge-flag-workspaces"),
        "bin" => t!("bridge-flag-bin"),
        "project" => t!("bridge-flag-project"),
        "codex" => t!("bridge-flag-codex"),
        "write" => t!("bridge-flag-write"),
        "to" => t!("bridge-flag-to"),
        "openclaw" => t!("bridge-flag-openclaw"),
        _ => return flag,
    };
    flag.help(help)
}
