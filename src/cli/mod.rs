//! The command line: reads the arguments, and opens the window or runs a command.

mod changes;
mod check;
mod delete;
mod events;
mod help;
mod mcp;
pub(crate) mod output;
mod progress;
mod queue;
mod report;
pub(crate) mod run;
mod runs;
pub(crate) mod signal;
pub(crate) mod streams;
mod workflows;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgGroup, Args, CommandFactory, Parser, Subcommand, ValueEnum};

pub use run::follow;

use self::output::{parse, print_json, warn};
use crate::base::{Msg, MsgKind};
use crate::model::access::{Grant, Network};
use crate::model::project::WriteScope;
use crate::runtime::LongWaits;
use crate::task_bridge::cli as bridge;
use crate::workflow::file;
use crate::{task_bridge, ui};

const PROGRAM: &str = "codex-orchestrator";

#[derive(Parser)]
#[command(name = PROGRAM, version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[arg(long)]
    demo: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Run(RunArgs),
    Resume(ResumeArgs),
    Stop {
        #[arg(long, value_name = "DIR")]
        project: PathBuf,
        #[arg(id = "which_run", long = "run", value_name = "RUN")]
        run: Option<String>,
    },
    Runs(runs::RunsArgs),
    #[command(subcommand)]
    Queue(queue::QueueCommand),
    Diff(changes::DiffArgs),
    Accept(changes::AcceptArgs),
    Discard(changes::RunName),
    Rewind(changes::RewindArgs),
    Import(workflows::ImportArgs),
    Export(workflows::ExportArgs),
    Check {
        file: PathBuf,
        #[arg(long)]
        json: bool,
    },
    Report(report::ReportArgs),
    Delete {
        #[arg(id = "deleted", value_name = "RUN")]
        run: String,
    },
    Mcp,
    Schema,
    Completions {
        shell: clap_complete::Shell,
    },
    // `main` takes this one before the parser does. It is here for the help and the completions.
    TaskBridge,
}

#[derive(Args)]
struct RunArgs {
    file: Option<PathBuf>,
    #[arg(long, value_name = "NAME", conflicts_with = "file")]
    workflow: Option<String>,
    #[arg(long, value_name = "DIR")]
    project: PathBuf,
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    input: Option<String>,
    #[arg(long, value_name = "FILE", conflicts_with = "input")]
    input_file: Option<PathBuf>,
    #[arg(long, ignore_case = true)]
    write: Option<Write>,
    #[arg(long)]
    isolate: bool,
    #[command(flatten)]
    allow: AllowArgs,
    #[arg(long)]
    json: bool,
}

// What one run may do beyond what its project allows.
#[derive(Args)]
struct AllowArgs {
    #[arg(long, conflicts_with = "allow_network")]
    allow_packages: bool,
    #[arg(long)]
    allow_network: bool,
    #[arg(long)]
    allow_git: bool,
}

impl AllowArgs {
    fn grant(&self) -> Grant {
        let network = if self.allow_packages { Network::Packages } else { self.allow_network.into() };
        Grant { git: self.allow_git, network }
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("decision").args(["answer", "reject", "status", "if_held", "skip", "check_again"]))]
struct ResumeArgs {
    #[arg(long, value_name = "DIR")]
    project: PathBuf,
    #[arg(id = "which_run", long = "run", value_name = "RUN")]
    run: Option<String>,
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    answer: Option<String>,
    #[arg(long)]
    reject: bool,
    #[arg(long, value_name = "NAME")]
    status: Option<String>,
    #[arg(long, ignore_case = true)]
    if_held: Option<IfHeld>,
    #[arg(long)]
    skip: bool,
    #[arg(long, value_name = "NAME", conflicts_with = "decision")]
    model: Option<String>,
    #[arg(long, conflicts_with = "decision")]
    new_chat: bool,
    #[arg(long, value_name = "N", conflicts_with_all = ["decision", "model", "new_chat"])]
    pick: Option<u32>,
    #[arg(long)]
    check_again: bool,
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Write {
    Workspace,
    Project,
}

impl Write {
    fn scope(self) -> WriteScope {
        match self {
            Write::Workspace => WriteScope::Workspace,
            Write::Project => WriteScope::Project,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum IfHeld {
    Fork,
    Queue,
}

/// How a command ends. The numbers are its exit codes.
#[derive(Clone, Copy)]
enum Exit {
    Finished = 0,
    Failed = 1,
    Invalid = 2,
    Paused = 3,
    DrivenElsewhere = 4,
}

/// An error, and the exit code that it gives.
struct Failure(Exit, Msg);

impl From<Msg> for Failure {
    fn from(msg: Msg) -> Self {
        let exit = match msg.kind {
            MsgKind::DrivenElsewhere => Exit::DrivenElsewhere,
            MsgKind::Conflict => Exit::Paused,
            kind if kind.is_bad_input() => Exit::Invalid,
            _ => Exit::Failed,
        };
        Failure(exit, msg)
    }
}

fn invalid(msg: Msg) -> Failure {
    Failure(Exit::Invalid, msg)
}

pub fn main() -> ExitCode {
    let _long_waits = LongWaits::listen(warn);
    output::finish(carry_out())
}

fn carry_out() -> ExitCode {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let program = if words.is_empty() { OsString::new() } else { words.remove(0) };
    let is_bridge = |word: &std::ffi::OsStr| word.eq_ignore_ascii_case("task-bridge");
    if Path::new(&program).file_stem().is_some_and(is_bridge) || words.first().is_some_and(|word| is_bridge(word)) {
        return bridge::main(words);
    }
    let cli = match parse::<Cli>(&words, help::describe) {
        Ok(cli) => cli,
        Err(code) => return code,
    };
    let outcome = match cli.command {
        None => return ui::launch(task_bridge::options(), ui::Opening { demo: cli.demo, ..Default::default() }),
        Some(Command::TaskBridge) => return bridge::main(Vec::new()),
        Some(Command::Run(args)) => run::run(args),
        Some(Command::Resume(args)) => run::resume(args),
        Some(Command::Stop { project, run }) => run::stop(project, run),
        Some(Command::Runs(args)) => runs::runs(args),
        Some(Command::Queue(command)) => queue::carry_out(command),
        Some(Command::Diff(args)) => changes::diff(args),
        Some(Command::Accept(args)) => changes::accept(args),
        Some(Command::Discard(run)) => changes::discard(run),
        Some(Command::Rewind(args)) => changes::rewind(args),
        Some(Command::Import(args)) => workflows::import(args),
        Some(Command::Export(args)) => workflows::export(args),
        Some(Command::Check { file, json }) => Ok(check::check(&file, json)),
        Some(Command::Report(args)) => report::report(args),
        Some(Command::Delete { run }) => delete::delete(&run),
        Some(Command::Mcp) => mcp::serve(),
        Some(Command::Schema) => {
            print_json(&file::schema());
            Ok(Exit::Finished)
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut help::describe(Cli::command()), PROGRAM, &mut script);
            streams::out(script);
            Ok(Exit::Finished)
        }
    };
    let exit = outcome.unwrap_or_else(|Failure(exit, msg)| {
        warn(&msg);
        exit
    });
    ExitCode::from(exit as u8)
}
