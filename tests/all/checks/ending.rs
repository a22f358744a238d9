//! A running Check in the window: its live output, and its end when its run is over.

use codex_orchestrator::model::order::Order;

use super::{checking, sleeps_in};
use crate::lab::window::Window;
use crate::lab::{Stage, wait_for};
use crate::window::draw;

/// A run whose Check never ends.
fn run_until_its_check(stage: &Stage) -> Window {
    let project =
        draw(stage, "Shop", checking("start A check stop", "echo $((6 * 7)) tests; sleep 600").workflow(), false);
    let mut window = Window::open(stage.options());
    window.handle.start_run(project, None, Some("Go.".into())).wait().unwrap();
    window.wait_for("42 tests");
    wait_for("the command", || sleeps_in(&stage.project.join("Shop/workspace")));
    window
}

#[test]
fn a_check_shows_its_output_live_and_ends_at_auto_stop() {
    let stage = Stage::quiet();
    let mut window = run_until_its_check(&stage);
    window.click("1 Check running");
    window.wait_for("Running commands");
    window.click("Close");

    window.handle.order("Shop".into(), Order::Stop { interrupt: false }).wait().unwrap();
    window.until(|view| view.checks.is_empty());
    wait_for("the command's end", || !sleeps_in(&stage.project.join("Shop/workspace")));
}

#[test]
fn an_open_dialog_keeps_a_check_s_last_words_and_verdict() {
    let stage = Stage::quiet();
    let command = "until [ -e go ]; do sleep 0.1; done; echo $((6 * 7)) failures; exit 1";
    let project = draw(&stage, "Shop", checking("start A check stop", command).workflow(), false);
    let mut window = Window::open(stage.options());
    window.handle.start_run(project, None, Some("Go.".into())).wait().unwrap();
    window.wait_for("Show output");
    window.click("Show output");
    window.wait_for("No output yet.");
    std::fs::write(stage.project.join("Shop/workspace/go"), "").unwrap();
    window.wait_for("42 failures");
    window.wait_for("Failed");
}

#[test]
fn a_check_ends_when_another_process_stops_its_run() {
    let stage = Stage::quiet();
    let mut window = run_until_its_check(&stage);
    stage.cli(&["stop", "--project", stage.project.join("Shop").to_str().unwrap()]).exits(0);
    window.until(|view| view.checks.is_empty());
    wait_for("the command's end", || !sleeps_in(&stage.project.join("Shop/workspace")));
}

#[test]
fn a_pause_keeps_a_check_and_a_new_run_starts_only_after_its_end() {
    let stage = Stage::quiet();
    let window = run_until_its_check(&stage);
    let handle = &window.handle;
    let start = || handle.start_run("Shop".into(), None, Some("Again.".into())).wait();
    let old = handle.view().checks[0].ticket;
    assert_eq!(start().unwrap_err().key, "order-already-running");
    handle.order("Shop".into(), Order::Pause).wait().unwrap();
    assert!(!handle.view().checks[0].is_ending);

    start().unwrap();
    assert!(handle.view().checks.iter().all(|check| check.ticket != old));
    stage.await_requests(2);
}
