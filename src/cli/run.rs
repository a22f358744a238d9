//! `run`, `resume` and `stop`: a workflow without the window.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::events::Printer;
use super::output::{say, warn};
use super::progress::{self, StepPrinter};
use super::{Exit, Failure, IfHeld, ResumeArgs, RunArgs, invalid, signal, workflows};
use crate::base::{Msg, MsgKind, ProjectId};
use crate::engine::state::WorkState;
use crate::journal::Entry;
use crate::model::files::ChangeState;
use crate::model::inbox::{Cause, Decision, InboxItem};
use crate::model::order::Order;
use crate::model::project::WriteScope;
use crate::runtime::runs::Listed;
use crate::runtime::{Awake, Entries, Handle, RunRequest, Service, Setup, WorkflowChoice, read_text};
use crate::{i18n, msg, t, task_bridge};

/// Codex takes no more than about a million characters in one message.
const MAX_INPUT_MEGABYTES: u64 = 1;

pub(crate) fn open() -> Result<Service, Msg> {
    let options = task_bridge::options();
    let data_folder = options.home.clone();
    let service = Service::start(options)?;
    crate::runtime::log_files::start_logging(&data_folder);
    if let Some(language) = service.handle.view().settings.language {
        i18n::set_language(language);
    }
    Ok(service)
}

fn state(handle: &Handle, project: &ProjectId) -> Arc<WorkState> {
    handle.view().projects.get(project).map(|view| view.state.clone()).unwrap_or_default()
}

/// The task that was given. A blank one is refused, since Start's own text would run in its place.
pub(super) fn task(typed: Option<String>, file: Option<PathBuf>) -> Result<Option<String>, Msg> {
    if let Some(path) = file {
        let text = read_text(&path, MAX_INPUT_MEGABYTES)?;
        if text.trim().is_empty() {
            return Err(msg!("cli-input-file-empty", path = &path));
        }
        return Ok(Some(text.trim_end().to_owned()));
    }
    if typed.as_ref().is_some_and(|text| text.trim().is_empty()) {
        return Err(msg!("cli-input-empty"));
    }
    Ok(typed)
}

pub(super) fn run(args: RunArgs) -> Result<Exit, Failure> {
    let file = args.file.as_deref().map(workflows::read_valid).transpose()?;
    let task = task(args.input, args.input_file).map_err(invalid)?;
    let grant = args.allow.grant();

    let service = open()?;
    let handle = &service.handle;
    let known = workflows::project_in(handle, &args.project)?;
    if !args.isolate
        && let Some(project) = &known
    {
        handle.claim(project.id.clone()).wait()?;
    }
    let (team, workflow) = match file {
        Some(file) => (file.clone(), WorkflowChoice::File(Box::new(file))),
        None => {
            let drawn = workflows::drawn(known.as_deref(), args.workflow.as_deref(), &args.project)?;
            let choice = WorkflowChoice::Drawn(drawn.id.clone());
            (drawn, choice)
        }
    };
    handle.codex_ready_for(&team).wait()?;
    let scope_before = known.map(|project| project.access.write);
    let project = workflows::open_project(handle, &args.project, args.write)?;
    let entries = handle.entries();
    let before = state(handle, &project);
    let request = RunRequest { workflow, task, grant, ..RunRequest::default() };
    let started = if args.isolate {
        progress::wait_for(handle, |handle| handle.start_isolated(project.clone(), request, Setup::AsFound))
    } else {
        handle.start_requested(project.clone(), request).wait()
    };
    let run = started.map_err(|refusal| {
        undo_opening(handle, &project, &args.project, scope_before);
        if refusal.kind == MsgKind::NoTask { invalid(msg!("cli-input-needed")) } else { refusal.into() }
    })?;
    let project = if args.isolate { ProjectId::from(&*run) } else { project };
    if !args.isolate
        && let Some(replaced) = before.open_run()
    {
        let reason = before
            .inbox_items
            .iter()
            .find(|inbox_item| inbox_item.in_run)
            .map_or_else(|| msg!("need-paused").of_kind(MsgKind::Paused), InboxItem::reason);
        warn(&msg!("cli-run-replaced", run = &replaced.id, reason = reason));
    }
    let mut printer = Printer::new(args.json);
    let state = follow(handle, &project, entries, |entry| {
        // The end of a paused run that this one replaces is not this run's event.
        if entry.run.as_ref().is_none_or(|own| *own == run) {
            printer.entry(entry);
        }
    })?;
    conclude(handle, &state, printer)
}

/// A run that was refused leaves no project behind, and no wider sandbox. `scope_before` is `None` for a new project.
pub(super) fn undo_opening(handle: &Handle, project: &ProjectId, folder: &Path, scope_before: Option<WriteScope>) {
    let undone = match scope_before {
        Some(_) => handle.open_project(folder.to_owned(), scope_before).wait().map(drop),
        None => handle.forget_project(project.clone()).wait(),
    };
    if let Err(error) = undone {
        warn(&error);
    }
}

pub(super) fn resume(args: ResumeArgs) -> Result<Exit, Failure> {
    let service = open()?;
    let handle = &service.handle;
    let project = handle.find_project(args.project.clone()).wait()?.ok_or_else(|| msg!("order-no-run").bad_input())?;
    let project = workplace(handle, project, args.run.as_deref())?;
    let decision = match args {
        ResumeArgs { answer: Some(ref text), .. } => Some(Decision::Answer(text.clone())),
        ResumeArgs { model: Some(ref model), .. } if model.trim().is_empty() => {
            return Err(invalid(msg!("chats-model-blank")));
        }
        ResumeArgs { new_chat: true, .. } | ResumeArgs { model: Some(_), .. } => {
            Some(Decision::Switch { new_chat: args.new_chat, model: args.model.clone() })
        }
        ResumeArgs { reject: true, .. } => Some(Decision::Reject(String::new())),
        ResumeArgs { status: Some(ref status), .. } => {
            Some(Decision::Send { text: None, status: Some(status.clone()) })
        }
        ResumeArgs { if_held: Some(IfHeld::Fork), .. } => Some(Decision::Fork),
        ResumeArgs { if_held: Some(IfHeld::Queue), .. } => Some(Decision::Queue),
        ResumeArgs { pick: Some(number), .. } => Some(Decision::Pick(number)),
        ResumeArgs { check_again: true, .. } => Some(Decision::CheckAgain),
        ResumeArgs { skip, .. } => skip.then_some(Decision::Skip),
    };
    // An answer can be left for another process that drives the run. Anything else needs the project to itself.
    let is_answer = matches!(decision, Some(Decision::Answer(_) | Decision::Reject(_)));
    let elsewhere = match handle.claim(project.clone()).wait() {
        Err(error) if is_answer && error.kind == MsgKind::DrivenElsewhere => true,
        claimed => claimed.map(|()| false)?,
    };
    let found = state(handle, &project);
    let mut printer = Printer::new(args.json);
    if found.run.is_some() && found.open_run().is_none() && decision.is_none() {
        return conclude(handle, &found, printer);
    }
    let run = found.open_run().ok_or_else(|| msg!("order-no-run").bad_input())?;
    let orders = decision.map_or(Ok(vec![Order::Resume]), |decision| decide(&found.inbox_items, decision))?;
    if !elsewhere && !handle.view().projects.get(&project).is_some_and(|view| view.project.is_simulated()) {
        handle.codex_ready_for(&run.graph).wait()?;
    }
    let entries = handle.entries();
    for (place, order) in orders.into_iter().enumerate() {
        let given =
            if elsewhere { handle.order(project.clone(), order) } else { handle.order_here(project.clone(), order) };
        // The first decision may end the run, and the later inbox items with it.
        match given.wait() {
            Err(error) if place > 0 && error.kind == MsgKind::AlreadyDecided => {}
            outcome => outcome?,
        }
    }
    let state = follow(handle, &project, entries, |entry| printer.entry(entry))?;
    conclude(handle, &state, printer)
}

/// Who takes the orders for the named run of the project. Without a name: for the open run in place, or else for the
/// only one that has begun and not ended.
fn workplace(handle: &Handle, project: ProjectId, name: Option<&str>) -> Result<ProjectId, Failure> {
    let in_place = state(handle, &project).run.clone();
    let is_in_place = |name: &str| in_place.as_ref().is_some_and(|run| *run.id == *name.trim());
    if name.map_or(in_place.as_ref().is_some_and(|run| run.end.is_none()), is_in_place) {
        return Ok(project);
    }
    let runs = handle.runs(Default::default()).wait()?;
    let own = runs.iter().filter(|run| run.record.owner() == Some(&project));
    let chosen: Vec<&Listed> = match name {
        Some(name) => own.filter(|run| *run.record.id == *name.trim()).collect(),
        None => own.filter(|run| run.is_open() && run.record.parent.is_none()).collect(),
    };
    match (&chosen[..], name) {
        ([], None) => Ok(project),
        ([], Some(name)) => Err(invalid(msg!("runs-unknown", run = name))),
        ([run], _) if run.record.apart.is_none() => Err(invalid(msg!("cli-run-is-over", run = &run.record.id))),
        ([run], _) if !run.record.has_begun() => {
            Err(super::queue::refuse_queued(handle, project.clone(), &run.record.id))
        }
        ([run], _) => Ok(handle.load_project(run.record.project.clone()).wait()?.project.id.clone()),
        (several, _) => {
            let ids: Vec<&str> = several.iter().map(|run| &*run.record.id).collect();
            Err(invalid(msg!("cli-which-run", runs = ids.join(", "))))
        }
    }
}

/// The orders that give the decision to the oldest inbox item that it fits, or to every held chat or stuck agent, and go on.
fn decide(inbox_items: &[InboxItem], decision: Decision) -> Result<Vec<Order>, Failure> {
    let inbox_items = || inbox_items.iter().filter(|inbox_item| inbox_item.in_run);
    let most =
        if matches!(decision, Decision::Fork | Decision::Queue | Decision::Switch { .. }) { usize::MAX } else { 1 };
    let fitting = inbox_items().filter(|inbox_item| inbox_item.allows(&decision)).take(most);
    let mut orders: Vec<Order> =
        fitting.map(|inbox_item| Order::Decide { inbox_item: inbox_item.id, decision: decision.clone() }).collect();
    if orders.is_empty() {
        let reason = inbox_items().next().map_or_else(|| msg!("cli-nothing-waits"), InboxItem::reason);
        return Err(invalid(msg!("order-wrong-remedy", reason = reason)));
    }
    let halts = inbox_items().filter(|inbox_item| matches!(inbox_item.cause, Cause::Restarted | Cause::Paused));
    orders.extend(halts.map(|inbox_item| Order::Decide { inbox_item: inbox_item.id, decision: Decision::Resume }));
    Ok(orders)
}

pub(super) fn stop(folder: PathBuf, run: Option<String>) -> Result<Exit, Failure> {
    let service = open()?;
    let handle = &service.handle;
    let project = handle.find_project(folder).wait()?;
    let project = project.map(|project| workplace(handle, project, run.as_deref())).transpose()?;
    let Some(project) = project.filter(|project| state(handle, project).open_run().is_some()) else {
        say(&t!("cli-nothing-to-stop"));
        return Ok(Exit::Finished);
    };
    handle.order(project.clone(), Order::Stop { interrupt: false }).wait()?;
    let known = handle.load_project(project.clone()).wait()?;
    if let Some(run) = known.state.run.as_ref().filter(|_| known.driven_here) {
        handle.wind_up(run.id.clone()).wait()?;
    }
    let is_working = state(handle, &project).handoffs.iter().any(|handoff| handoff.content.run.is_some());
    say(&if is_working { t!("cli-stopped-working") } else { t!("cli-stopped") });
    Ok(Exit::Finished)
}

pub(super) fn conclude(handle: &Handle, state: &WorkState, mut printer: Printer) -> Result<Exit, Failure> {
    let Some(run) = &state.run else { return Ok(Exit::Paused) };
    if printer.is_json() {
        printer.rest(state, None);
    } else {
        let timeline = handle.whole_run(run.id.clone()).wait()?;
        printer.rest(state, timeline.result().map(|result| result.answer).as_deref());
        let record = &timeline.run.record;
        if record.end.is_some() && record.change_state() == ChangeState::Open && record.part_in_folder().is_none() {
            warn(&msg!("decide-open", run = &record.id));
        }
    }
    Ok(if run.end.is_some_and(|end| end.is_finished()) { Exit::Finished } else { Exit::Paused })
}

/// Shows `each` the project's entries until nothing goes on there without the user, and returns its state.
/// Ctrl+C or SIGTERM pauses a run that this process drives.
pub fn follow(
    handle: &Handle,
    project: &ProjectId,
    entries: Entries,
    mut each: impl FnMut(&Entry),
) -> Result<Arc<WorkState>, Msg> {
    follow_to_rest(handle, project, entries, &mut each)
}

/// Not generic, so that it is compiled once.
fn follow_to_rest(
    handle: &Handle,
    project: &ProjectId,
    mut entries: Entries,
    each: &mut dyn FnMut(&Entry),
) -> Result<Arc<WorkState>, Msg> {
    signal::listen()?;
    for gap in handle.view().link.gaps() {
        warn(&msg!("sandbox-gap-warning", gap = gap.msg()));
    }
    let _awake = handle.view().settings.keep_awake.then(Awake::hold);
    let mut show = |(id, entry): (ProjectId, Arc<Entry>)| (id == *project).then(|| each(&entry));
    handle.block_on(async {
        let ended = signal::asked_to_end();
        let at_rest = handle.view_when(|view| {
            view.store_fault.is_some() || view.projects.get(project).is_none_or(|view| !view.state.is_live())
        });
        tokio::pin!(ended, at_rest);
        // These steps come with every turn, and would only clutter a log.
        let shows_steps = std::io::stderr().is_terminal();
        let mut steps = StepPrinter::default();
        loop {
            tokio::select! {
                () = tokio::time::sleep(progress::REFRESH), if shows_steps => {
                    if let Some(preparation) = handle.view().preparations.first() {
                        steps.print(&preparation.activity);
                    }
                }
                Some(entry) = entries.recv() => drop(show(entry)),
                view = &mut at_rest => break view?.store_fault.clone().map_or(Ok(()), Err),
                () = &mut ended => {
                    let is_ours = handle.view().projects.get(project).is_some_and(|view| view.driven_here);
                    break if is_ours { handle.order(project.clone(), Order::Pause).await } else { Ok(()) };
                }
            }
        }
    })?;
    while let Ok(entry) = entries.try_recv() {
        show(entry);
    }
    Ok(state(handle, project))
}
