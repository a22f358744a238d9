//! Long work names its steps, and cancelling it changes nothing.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;

use codex_orchestrator::base::ProjectId;
use codex_orchestrator::model::files::ChangeState;
use codex_orchestrator::model::order::Order;
use codex_orchestrator::model::project::WriteScope;
use codex_orchestrator::runtime::changes::Accept;
use codex_orchestrator::runtime::queue::NewTasks;
use codex_orchestrator::runtime::{Activity, RunRequest, WorkflowChoice};
use codex_orchestrator::ui::Intent;
use egui::{Key, Modifiers};

use crate::changes::{edited, files, git, install_hook, isolated, make_repository, read, record};
use crate::checks::sleeps_in;
use crate::isolated::{begin, shop};
use crate::lab::processes::{Signal, signal};
use crate::lab::window::Window;
use crate::lab::{Gate, Reply, Stage, flow, wait_for};

/// Whether a `sleep` runs in the folder or in one below it.
fn sleeps_below(folder: &Path) -> bool {
    let folders = ignore::WalkBuilder::new(folder).standard_filters(false).max_depth(Some(5)).build().flatten();
    folders.filter(|entry| entry.path().join("shop.py").exists()).any(|entry| sleeps_in(entry.path()))
}

fn one_turn() -> RunRequest {
    let workflow = WorkflowChoice::File(Box::new(flow("start A stop").workflow()));
    RunRequest { workflow, task: Some("Go.".into()), ..RunRequest::default() }
}

#[test]
fn ctrl_c_ends_a_hook_and_the_accept_that_waits_behind_it() {
    let stage = shop(|_| "echo new > new.txt".to_owned());
    make_repository(&stage);
    let run = isolated(&stage, &flow("start A stop"));
    install_hook(&stage, "pre-commit", "true");
    install_hook(&stage, "commit-msg", "sleep 600");
    let data = stage.dir.join("data");
    let committing = stage.start(&["accept", &run, "--commit"]);
    wait_for("the hook", || committing.err().contains("Running hook 2 of 2: commit-msg") && sleeps_below(&data));
    let waiting = stage.start(&["accept", &run]);
    wait_for("the second accept", || waiting.err().contains("Waiting for another accept"));

    for running in [waiting, committing] {
        signal(running.child.id(), Signal::Interrupt);
        assert!(running.finish().exits(1).err.ends_with("Cancelled. Nothing was changed.\n"));
    }
    wait_for("the hook's end", || !sleeps_below(&data));
    assert_eq!(git(&stage, &["status", "--porcelain"]), "");
    assert_eq!(git(&stage, &["log", "--format=%s"]), "First\n");
    assert_eq!(record(&stage, &run).change_state(), ChangeState::Open);
    assert_eq!(files(&stage, &run).copy_folders(&run).unwrap(), []);
}

#[test]
fn an_accept_that_waits_for_a_turn_is_withdrawn_on_the_board_and_in_the_review() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| match request.agent().as_str() {
        "B" => Reply::from("Done.").after(&held),
        _ if request.after_tool() => Reply::from("Written."),
        _ => Reply::shell("echo new > new.txt"),
    });
    let run = isolated(&stage, &flow("start A stop"));
    let project = record(&stage, &run).owner().unwrap().clone();
    let in_place = begin(&stage, &flow("start B stop"), &[]);
    wait_for("the turn in the folder", || !stage.turns_of("B").is_empty());
    let mut window = Window::open(stage.options());
    window.key(Modifiers::COMMAND, Key::B);
    window.wait_for("1 file · +1 −0");
    window.key(Modifiers::NONE, Key::ArrowDown);
    window.click("Accept");
    window.wait_for("Waiting for the turn");
    window.key(Modifiers::NONE, Key::ArrowDown);
    window.click("Cancel");
    window.wait("the change to be open again", |window| window.control("Accept").is_some());

    window.key(Modifiers::NONE, Key::Enter);
    window.wait_for("Leave this file out");
    window.click("Accept");
    window.wait_for("Waiting for the turn");
    window.click("Back to the runs");
    window.nav().intents.push(Intent::ShowRun { project, run: run.as_str().into() });
    window.wait_for("Leave this file out");
    window.click("Cancel");
    window.wait_for("Cancelled. Nothing was changed.");
    gate.open();
    in_place.finish().exits(0);
    assert_eq!(read(&stage, "new.txt"), "");
    assert_eq!(record(&stage, &run).change_state(), ChangeState::Open);
    assert_eq!(record(&stage, &run).set_aside, None);

    window.click("Accept");
    window.wait_for("1 file in the folder was changed.");
}

#[test]
fn a_cancellation_either_comes_in_time_and_changes_nothing_or_is_refused() {
    let (stage, run) = edited();
    let service = stage.service();
    let project = record(&stage, &run).owner().unwrap().clone();
    let listed = service.handle.runs(Default::default()).wait().unwrap();
    let cancelled = Activity::default();
    assert!(cancelled.cancel());
    let handle = service.handle.reporting_to(&cancelled);
    let tasks = NewTasks { request: one_turn(), tasks: vec!["One.".into(), "Two.".into()], ..NewTasks::default() };
    for refusal in [
        handle.accept_change(run.as_str().into(), Accept::default()).wait().unwrap_err(),
        handle.discard_change(run.as_str().into()).wait().unwrap_err(),
        handle.delete_run(&listed[0]).wait().unwrap_err(),
        handle.queue_tasks(project.clone(), tasks).wait().unwrap_err(),
        handle.start_isolated(project, one_turn(), Default::default()).wait().unwrap_err(),
    ] {
        assert_eq!(refusal.key, "activity-cancelled");
    }
    assert_eq!(service.handle.runs(Default::default()).wait().unwrap(), listed);
    assert_eq!(read(&stage, "new.txt"), "");

    let completed = Activity::default();
    service.handle.reporting_to(&completed).accept_change(run.as_str().into(), Accept::default()).wait().unwrap();
    assert!(!completed.cancel());
    assert_eq!(read(&stage, "new.txt"), "new\n");
}

#[test]
fn stopping_a_run_ends_its_setup_script() {
    let stage = shop(|_| "true".to_owned());
    let environments = stage.project.join(".codex/environments");
    fs::create_dir_all(&environments).unwrap();
    fs::write(environments.join("environment.toml"), "[setup]\nscript = \"sleep 600\"\n").unwrap();
    let data = stage.dir.join("data");
    let mut window = Window::open(stage.options());
    let project = window.handle.open_project(stage.project.clone(), Some(WriteScope::Project)).wait().unwrap().unwrap();
    let run = window.handle.start_isolated(project, one_turn(), Default::default()).wait().unwrap();
    window.wait_for("Running the setup script");
    wait_for("the script", || sleeps_below(&data));
    window.handle.order(ProjectId::from(&*run), Order::Stop { interrupt: false }).wait().unwrap();
    window.until(|view| view.projects.values().all(|known| !known.state.is_live()));
    wait_for("the script's end", || !sleeps_below(&data));
    assert_eq!(stage.model.count(), 0);
    stage.cli(&["delete", &run]).exits(0);
}
