//! The tasks view in the window, beside the command line.

use std::fs;

use codex_orchestrator::runtime::Options;
use codex_orchestrator::t;
use codex_orchestrator::task_bridge::BridgeExtension;
use codex_orchestrator::task_bridge::ledger::{Config, LedgerView};
use codex_orchestrator::ui::Page;
use egui::{Key, Modifiers};

use super::{Bridge, id};
use crate::lab::PROGRAM;
use crate::lab::window::Window;

impl Bridge {
    /// How a window sends on this folder: into the capture file, or for real.
    pub fn config(&self, capture: bool) -> Config {
        let capture = capture.then(|| self.path("capture.jsonl"));
        Config { program: PROGRAM.into(), capture, max_processes: 0, ..Config::from_environment().unwrap() }
    }

    pub fn window(&self) -> Window {
        let options = Options::from_env(BridgeExtension::at(self.home(), self.config(true)));
        let codex_program = Some(self.path("no-codex"));
        let mut window = Window::open(Options { home: self.path("data"), codex_program, ..options });
        window.nav().page = Page::Tasks;
        window
    }
}

#[test]
fn tasks_are_created_edited_dispatched_and_retried() {
    let bridge = Bridge::new();
    let mut window = bridge.window();
    window.wait_for("No jobs yet");
    assert!(!bridge.home().exists(), "looking makes no folder");
    window.click("New job");
    window.fill("Title", "Checkout");
    window.click("Create");
    window.click("New task");
    window.fill("Requirement", "Build the cart");
    window.key(egui::Modifiers::NONE, egui::Key::Tab);
    window.write("release-agen");
    assert!(window.shows("No worker of this name"));
    window.write("t");
    assert!(!window.shows("No worker of this name"));
    window.click("Create");
    window.wait_for("Nothing is sent while Dispatch is off");
    window.click("Edit");
    window.fill("Worker", "Quality-Agent");
    window.click("Save");
    window.wait_for("Assigned: quality-agent");

    window.click("Dispatch");
    window.wait_for("Sent to quality-agent");
    bridge.refuses(&["daemon"], 4, &std::process::id().to_string());
    let task = id(&bridge.ok(&["list-tasks"])[0]);
    let failed = bridge.ok(&["fail", &task, "--result", "No database"]);
    window.wait_for("team-leader was told");
    fs::write(failed["detail_path"].as_str().unwrap(), "# Findings\nPort closed").unwrap();
    window.wait_for("Port closed");

    window.click("Alerts (1)");
    window.click("Build the cart");
    window.click("Try again");
    window.fill("Requirement", "Build the cart without a database");
    window.click("Queue again");
    window.wait("the second dispatch", |_| bridge.captured("[TASK_DISPATCH]").len() == 2);
    assert!(bridge.captured("[TASK_DISPATCH]")[1].1.contains("without a database"));

    drop(window);
    assert_eq!(bridge.ok(&["daemon-status"])["running"], false);
    let mut window = bridge.window();
    window.wait_for("Dispatching tasks");
    window.click("Dispatch");
    window.until(|view| !LedgerView::of(view).serving);
    bridge.round();
}

#[test]
fn a_blocked_task_waits_in_the_inbox_until_it_is_dismissed_or_goes_on() {
    let bridge = Bridge::with_job();
    let task = bridge.task("code-agent", "Build the cart");
    let one_waits = t!("shell-need-you", count = 1);
    let mut window = bridge.window();
    window.nav().page = Page::Runs;
    bridge.ok(&["block", &task, "--result", "Which database?"]);
    window.click(&one_waits);
    window.expect(|window| window.shows("Build the cart") && window.shows("Which database?"));
    window.click(&t!("inbox-show-task"));
    window.wait_for(&t!("tasks-history"));
    window.click(&t!("shell-dismiss"));
    window.wait_for(&t!("inbox-empty"));
    drop(window);

    let other = bridge.task("quality-agent", "Test the cart");
    bridge.ok(&["block", &other, "--result", "Which browser?"]);
    let mut window = bridge.window();
    window.wait_for(&one_waits);
    bridge.ok(&["complete", &other, "--result", "Tested"]);
    window.expect(|window| !window.shows(&one_waits));
}

#[test]
fn an_edit_that_comes_too_late_is_refused_and_keeps_its_text() {
    let bridge = Bridge::with_job();
    let task = bridge.task("code-agent", "Build");
    let mut window = bridge.window();
    window.click("Shop");
    window.click("Edit");
    window.fill("Requirement", "Build it well");
    bridge.ok(&["claim", &task]);
    window.click("Save");
    window.wait_for("only a queued task can be changed");
    window.expect(|window| window.shows("Build it well"));
    window.key(Modifiers::NONE, Key::Escape);
    window.click("More for this task");
    window.click("Mark as done");
    window.wait("the end", |_| bridge.show(&task)["state"] == "done");
}

#[test]
fn an_old_folder_is_taken_over_only_when_asked() {
    let bridge = Bridge::new();
    bridge.write_old_job("old", ["done", "queued"]);
    fs::write(bridge.home().join("jobs/old/tasks/torn.json"), "{").unwrap();
    let mut window = bridge.window();
    window.wait_for("A task-bridge folder was found");
    assert!(!bridge.home().join("ledger.redb").exists());
    window.click("Take over");
    window.wait_for("One task is queued");
    window.click("Alerts (1)");
    window.wait_for("One damaged file was skipped");
}

#[test]
fn stray_lines_in_the_error_log_hide_neither_the_ledger_nor_its_errors() {
    let bridge = Bridge::with_job();
    let error = br#"{"error": {"type": "OSError", "message": "Gateway down", "at": "2027-01-01T08:00:00Z"}}"#;
    for stray in [&b"404"[..], b"\xff"] {
        fs::write(bridge.home().join("daemon_errors.jsonl"), [&error[..], stray].join(&b'\n')).unwrap();
        let mut window = bridge.window();
        window.click(&t!("tasks-tab-health"));
        window.wait_for("Gateway down");
    }
}
