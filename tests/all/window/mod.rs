//! The window's shell: bars, keys, settings, logs and the inbox.

mod changes;
mod inbox;
mod log;
mod monkey;
mod narrow;
mod settings;
mod shell;
mod small;
mod snapshots;
mod starting;
mod theme;

use codex_orchestrator::base::ProjectId;
use codex_orchestrator::journal::Event;
use codex_orchestrator::model::backend::BackendId;
use codex_orchestrator::model::project::Project;
use codex_orchestrator::runtime::{Options, View};
use codex_orchestrator::store::Store;
use codex_orchestrator::workflow::Workflow;

use crate::lab::Stage;
use crate::lab::window::Window;

/// As on a computer that has no Codex.
pub fn without_codex(stage: &Stage) -> Options {
    Options { codex_program: Some(stage.dir.join("no-codex")), ..stage.options() }
}

fn store(stage: &Stage) -> Store {
    std::fs::create_dir_all(stage.options().home).unwrap();
    Store::open(&stage.options().home.join("store.redb")).unwrap()
}

/// Stores a project with this workflow drawn, in a folder of its own. Its ID is its name.
pub fn draw(stage: &Stage, name: &str, mut workflow: Workflow, demo: bool) -> ProjectId {
    workflow.agents.iter_mut().for_each(|agent| agent.id = format!("{name}-{}", agent.name).to_lowercase().into());
    let folder = stage.project.join(name);
    std::fs::create_dir(&folder).unwrap();
    let backend = if demo { BackendId::Simulated } else { BackendId::Codex };
    let project = Project { id: name.into(), name: name.into(), folder, workflow, demo, backend, ..Project::default() };
    store(stage).write(|writer| writer.add_project(&project)).unwrap()
}

/// Adds log lines that read `Line 0.`, `Line 1.` and so on. Every thousandth is a problem.
pub fn note_lines(stage: &Stage, project: &ProjectId, numbers: std::ops::Range<usize>) {
    let note = |number: usize| Event::Note {
        msg: codex_orchestrator::msg!("need-ask", question = format!("Line {number}.")),
        problem: number.is_multiple_of(1000),
    };
    let events = numbers.map(|number| (None, note(number))).collect();
    store(stage).write(|writer| writer.append(project, events, codex_orchestrator::runtime::now())).unwrap();
}

fn have_ended(view: &View) -> bool {
    view.projects.values().all(|project| project.state.run.is_some() && project.state.is_idle())
}

/// The demo's run from start to end.
fn run_demo(window: &mut Window) {
    window.handle.hurry_demo();
    window.click("Open the demo project");
    window.click("Auto Start");
    window.until(have_ended);
}
