//! Stopping, signals, a second process, and a disk that takes nothing more.

use codex_orchestrator::model::inbox::Cause;
use codex_orchestrator::model::order::Order;

use crate::lab::processes::{Signal, signal};
use crate::lab::{Gate, Reply, Stage, flow, wait_for};

/// A stage whose first turn runs until the gate opens.
fn gated() -> (Stage, Gate) {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| {
        let reply = Reply::from(format!("Answer {}.", request.number));
        if request.number == 0 { reply.after(&held) } else { reply }
    });
    (stage, gate)
}

fn copies_of_the_task(stage: &Stage) -> usize {
    stage.turns_of("A").last().unwrap().everything().matches("The task.").count()
}

#[test]
fn after_stop_the_running_turn_finishes_and_routes_nowhere() {
    let (stage, gate) = gated();
    let running = stage.begin(&flow("start A B stop"), "The task.");
    stage.await_requests(1);
    stage.start_here(&["stop"]).finish().exits(0);
    gate.open();
    assert_eq!(running.finish().exits(3).events("turn_ended")[0]["outcome"], "answered");
    assert_eq!(stage.resume(&[]).exits(3).events("run_finished")[0]["end"], "stopped");
    assert_eq!(stage.order(), "A");
}

#[test]
fn a_second_driver_is_refused_however_it_spells_the_folder_and_changes_nothing() {
    let (stage, gate) = gated();
    let running = stage.begin(&flow("start A stop"), "The task.");
    stage.await_requests(1);
    let (file, folder) = (stage.file(&flow("start A stop")), "./Mein Projekt ä/../Mein Projekt ä/");
    stage.cli(&["run", &file, "--project", folder, "--input", "Go.", "--write", "project"]).exits(4);
    gate.open();
    running.finish().exits(0);
    assert_eq!(stage.order(), "A");
    let view = stage.service().handle.view();
    assert_eq!(
        Vec::from_iter(view.projects.values().map(|view| view.project.work_folder())),
        [stage.project.join("workspace")]
    );
}

#[cfg(unix)]
#[test]
fn a_signal_pauses_the_run_and_ends_codex() {
    for ending in [Signal::Interrupt, Signal::Term] {
        let (stage, _gate) = gated();
        let running = stage.begin(&flow("start A B stop"), "The task.");
        wait_for("the turn", || running.out().contains("turn_started") && stage.model.count() == 1);
        signal(running.child.id(), ending);
        assert_eq!(super::cause(running.finish()), "paused");
        assert_eq!(stage.our_codex(), Vec::<u32>::new());
        stage.resume(&[]).exits(0);
        assert_eq!((stage.order().as_str(), copies_of_the_task(&stage)), ("A A B", 1));
    }
}

#[test]
fn a_window_sees_a_run_live_and_pauses_it_when_its_driver_dies() {
    let (stage, _gate) = gated();
    let window = stage.service();
    let project = || window.handle.view().projects.values().next().cloned();
    let running = stage.begin(&flow("start A B stop"), "The task.");
    stage.await_requests(1);
    wait_for("the run to show", || project().is_some_and(|view| view.driven_elsewhere()));
    drop(running);
    wait_for("the pause", || project().is_some_and(|view| view.state.is_paused() && !view.state.is_live()));
    assert_eq!(
        Vec::from_iter(project().unwrap().state.inbox_items.iter().map(|inbox_item| inbox_item.cause.clone())),
        [Cause::Restarted]
    );
    assert_eq!(stage.order(), "A", "nothing is sent unasked");

    window.handle.order(project().unwrap().project.id.clone(), Order::Resume).wait().unwrap();
    wait_for("the end", || project().unwrap().state.is_idle());
    assert_eq!((stage.order().as_str(), copies_of_the_task(&stage)), ("A A B", 1));
    let chat = stage.turns()[0].chat().into();
    let mut other = stage.other_client();
    wait_for("the idle chat to be released", || other.take(&chat));
}

/// Starts A's turn in a program that, like its children, is not killed for exceeding a limit on file sizes.
#[cfg(target_os = "linux")]
fn begin_ignoring_size_limits(stage: &Stage) -> std::process::Child {
    use std::process::{Command, Stdio};

    let file = stage.file(&flow("start A B stop"));
    let mut command = Command::new("sh");
    command.args(["-c", "trap '' XFSZ; exec \"$@\"", "sh", crate::lab::PROGRAM, "run", &file, "--input", "The task."]);
    command.arg("--project").arg(&stage.project).envs(stage.env.iter().cloned());
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    stage.await_requests(1);
    child
}

/// From now on every write of that process to a file fails.
#[cfg(target_os = "linux")]
fn fail_writes(process: u32) {
    let limited = std::process::Command::new("prlimit").args(["--fsize=0", "--pid", &process.to_string()]).status();
    assert!(limited.unwrap().success());
}

#[cfg(target_os = "linux")]
#[test]
fn a_turn_that_codex_cannot_save_pauses_the_run_and_its_answer_is_kept() {
    let (stage, gate) = gated();
    let child = begin_ignoring_size_limits(&stage);
    stage.our_codex().into_iter().for_each(fail_writes);
    gate.open();
    let output = child.wait_with_output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("could not save the last turn of A"), "{printed}");
    assert_eq!((output.status.code(), stage.order()), (Some(3), "A".to_owned()));

    stage.resume(&[]).exits(0);
    assert_eq!(stage.order(), "A B");
    assert!(stage.turns_of("B")[0].last_user().contains("Answer 0."));
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_that_fails_sends_nothing_and_loses_nothing() {
    let (stage, gate) = gated();
    let child = begin_ignoring_size_limits(&stage);
    fail_writes(child.id());
    gate.open();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot be written"));
    assert_eq!(stage.order(), "A");

    stage.resume(&[]).exits(0);
    assert_eq!((stage.turns_of("B").len(), copies_of_the_task(&stage)), (1, 1));
}

#[test]
fn routing_goes_on_while_the_window_draws_no_frame() {
    let stage = Stage::quiet();
    let window = crate::lab::window::Window::open(stage.options());
    let project = window.handle.open_project(stage.project.clone(), None).wait().unwrap().unwrap();
    window
        .handle
        .start_run(project.clone(), Some(flow("start A B C stop").workflow()), Some("Go.".into()))
        .wait()
        .unwrap();
    wait_for("the end", || window.handle.view().projects[&project].state.is_idle());
    assert_eq!(stage.order(), "A B C");
}
