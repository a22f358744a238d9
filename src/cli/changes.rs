//! `diff`, `accept`, `discard` and `rewind`: what a run did to the files, and what becomes of it.

use std::num::NonZeroUsize;

use clap::{ArgGroup, Args};
use serde::Serialize;

use super::events::Printer;
use super::output::{print_json, say, warn};
use super::progress::wait_for;
use super::{Exit, Failure, invalid, run, streams};
use crate::base::{Msg, RunId};
use crate::files::{Change, ChangeKind, FileStore};
use crate::runtime::changes::{Accept, AcceptTarget, ChangeOutcome, Recheck};
use crate::runtime::runs::timeline::{Timeline, Turn};
use crate::runtime::{Handle, Service};
use crate::{msg, t};

#[derive(Args)]
pub(super) struct RunName {
    #[arg(id = "changed_run", value_name = "RUN")]
    run: String,
}

impl RunName {
    fn id(&self) -> RunId {
        self.run.trim().into()
    }

    /// Starts the runtime, with the run's change complete if the run has ended.
    fn open(&self) -> Result<Service, Msg> {
        let service = run::open()?;
        service.handle.wind_up(self.id()).wait()?;
        Ok(service)
    }
}

#[derive(Args)]
pub(super) struct DiffArgs {
    #[command(flatten)]
    run: RunName,
    #[arg(long, value_name = "N")]
    turn: Option<NonZeroUsize>,
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
#[command(group = ArgGroup::new("in_git").args(["commit", "branch"]))]
pub(super) struct AcceptArgs {
    #[command(flatten)]
    run: RunName,
    #[arg(long)]
    commit: bool,
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    #[arg(long, value_name = "TEXT", requires = "in_git", allow_hyphen_values = true)]
    message: Option<String>,
    #[arg(long)]
    no_checks: bool,
}

#[derive(Args)]
pub(super) struct RewindArgs {
    #[command(flatten)]
    run: RunName,
    #[arg(long, value_name = "N")]
    turn: NonZeroUsize,
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct ChangedFiles {
    files: Vec<ChangedFile>,
}

#[derive(Serialize)]
struct ChangedFile {
    path: String,
    change: ChangeKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    renamed_from: Option<String>,
}

pub(super) fn diff(args: DiffArgs) -> Result<Exit, Failure> {
    let service = args.run.open()?;
    let timeline = service.handle.whole_run(args.run.id()).wait()?;
    let change = match args.turn {
        Some(number) => turn(&timeline, number)?.files.as_deref(),
        None => timeline.run.record.files.as_ref(),
    };
    let Some(change) = change else {
        if args.json {
            print_json(&ChangedFiles::default());
        }
        return Ok(Exit::Finished);
    };
    let files = service.handle.file_store(timeline.run.record.clone()).wait()?;
    print_change(&files, change, args.json).map_err(Msg::from)?;
    name_what_is_missing(change);
    Ok(Exit::Finished)
}

fn print_change(files: &FileStore, change: &Change, as_json: bool) -> crate::files::Result<()> {
    if !as_json {
        let patch = files.patch(change)?;
        // On a terminal, what an agent wrote must not steer it. Anywhere else the patch has to be exact.
        if std::io::IsTerminal::is_terminal(&std::io::stdout()) {
            say(String::from_utf8_lossy(&patch).trim_end_matches('\n'));
        } else {
            streams::out(patch);
        }
        return Ok(());
    }
    let files = files.diff(change)?.into_iter();
    let files = files.map(|file| ChangedFile { path: file.path, change: file.kind, renamed_from: file.renamed_from });
    print_json(&ChangedFiles { files: files.collect() });
    Ok(())
}

fn name_what_is_missing(change: &Change) {
    for path in change.newly_left_out() {
        warn(&msg!("decide-left-out", path = path));
    }
    for path in change.changed_included_files() {
        warn(&msg!("decide-included-changed", path = path));
    }
}

pub(super) fn accept(args: AcceptArgs) -> Result<Exit, Failure> {
    let service = args.run.open()?;
    let handle = &service.handle;
    let message = || args.message.clone().map_or_else(|| handle.propose_commit_message(args.run.id()).wait(), Ok);
    let target = match args.branch.clone() {
        Some(name) => AcceptTarget::Branch { name: name.trim().to_owned(), message: message()? },
        None if args.commit => AcceptTarget::Commit { message: message()? },
        None => AcceptTarget::Folder,
    };
    let checks = if args.no_checks { Recheck::Skip } else { Recheck::IfDifferent };
    let accept = Accept { target, checks, ..Accept::default() };
    let outcome = wait_for(handle, |handle| handle.accept_change(args.run.id(), accept))?;
    let exit = tell(&outcome);
    handle.open_run(args.run.id()).wait()?.run.record.files.iter().for_each(name_what_is_missing);
    exit
}

pub(super) fn discard(run: RunName) -> Result<Exit, Failure> {
    let service = run.open()?;
    let exit = tell(&wait_for(&service.handle, |handle| handle.discard_change(run.id()))?)?;
    say(&t!("decide-discarded", run = &run.id()));
    pass_on_notices(&service.handle);
    Ok(exit)
}

/// Such as that edits have stayed for another run.
fn pass_on_notices(handle: &Handle) {
    handle.view().notices.iter().for_each(|(_, notice)| warn(notice));
}

fn tell(outcome: &ChangeOutcome) -> Result<Exit, Failure> {
    let ChangeOutcome::Done { paths, .. } = outcome else {
        if let Some(output) = outcome.output().map(str::trim_end).filter(|output| !output.is_empty()) {
            say(output);
        }
        return Err(Failure(Exit::Paused, outcome.msg()));
    };
    say(&outcome.msg().to_string());
    for path in paths {
        say(&format!("  {path}"));
    }
    Ok(Exit::Finished)
}

pub(super) fn rewind(args: RewindArgs) -> Result<Exit, Failure> {
    let service = args.run.open()?;
    let handle = &service.handle;
    let timeline = handle.whole_run(args.run.id()).wait()?;
    let content = &turn(&timeline, args.turn)?.content;
    if !timeline.run.is_stored() || !content.purpose.is_routed() {
        return Err(invalid(msg!("decide-no-handoff", turn = args.turn.get())));
    }
    if timeline.project.is_listed() {
        handle.claim(timeline.project.id.clone()).wait()?;
    }
    let plan = handle.plan_rewind(timeline.project.id.clone(), args.run.id(), content.id.clone()).wait()?;
    for path in &plan.changed {
        warn(&msg!("decide-restoring", path = path));
    }
    let entries = handle.entries();
    let (project, rewound) = wait_for(handle, |handle| handle.rewind(plan, Vec::new()))?;
    pass_on_notices(handle);
    let mut printer = Printer::new(args.json);
    let state = run::follow(handle, &project, entries, |entry| {
        if entry.run.as_ref().is_none_or(|own| *own == rewound) {
            printer.entry(entry);
        }
    })?;
    run::conclude(handle, &state, printer)
}

fn turn(timeline: &Timeline, number: NonZeroUsize) -> Result<&Turn, Failure> {
    let found = timeline.sent().nth(number.get() - 1).map(|(_, turn)| turn);
    found.ok_or_else(|| invalid(msg!("decide-no-turn", turn = number.get(), count = timeline.turns.len())))
}
