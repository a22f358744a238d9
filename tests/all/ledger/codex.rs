//! Real Codex agents in a team, writing back from inside their sandbox.

use std::fs;

use codex_orchestrator::model::handoff::{HandoffContent, Purpose};
use codex_orchestrator::model::order::Order;
use codex_orchestrator::runtime::Options;
use codex_orchestrator::task_bridge::BridgeExtension;
use codex_orchestrator::task_bridge::ledger::LedgerView;
use codex_orchestrator::ui::Page;
use serde_json::json;

use super::delivery::{install_stand_in, sent};
use super::{Bridge, id};
use crate::lab::window::Window;
use crate::lab::{Gate, Reply, Request, Stage, wait_for};

/// Runs the commands that a dispatch names, and `more` between them.
fn work(request: &Request, more: &str) -> Reply {
    let message = request.last_user();
    let step =
        |name: &str| Some(message.lines().find_map(|line| line.strip_prefix(name))?.replace("\"...\"", "'By Codex'"));
    match step("First: ").zip(step("At the end: ")).filter(|_| !request.after_tool()) {
        Some((start, complete)) => Reply::shell(&format!("{start}; {more}; {complete}")),
        None => "Noted.".into(),
    }
}

/// `code-agent` is a Codex agent, and all others are OpenClaw's.
fn mixed_team(stage: &Stage) -> Bridge {
    let mut bridge = Bridge::on(stage);
    install_stand_in(&mut bridge);
    bridge.set("TASK_BRIDGE_OPENCLAW_MAX_PER_AGENT", 0);
    let team = bridge.ok(&["setup-team", "--project", stage.project.to_str().unwrap(), "--codex", "code-agent"]);
    assert_eq!((team["register"].as_array().unwrap().len(), team["codex"].as_object().unwrap().len()), (4, 1));
    bridge.ok(&["create-job", "--title", "Mixed"]);
    bridge
}

#[test]
fn a_codex_worker_and_an_openclaw_leader_work_together() {
    let stage = Stage::new(|request| work(request, "touch built ../outside"));
    let bridge = mixed_team(&stage);
    let _daemon = bridge.start(&["daemon", "--poll-seconds", "100000"]);
    let tasks = [bridge.task("code-agent", "First"), bridge.task("code-agent", "Second")];
    wait_for("both notifications", || tasks.iter().all(|task| sent(&bridge, task) == 1));
    assert!(tasks.iter().all(|task| bridge.show(task)["result"] == "By Codex"));
    assert!(stage.project.join("workspace/built").exists() && !stage.project.join("outside").exists());
    let turns = stage.turns();
    assert!(
        turns.len() == 2 && turns[0].everything().contains("# Code agent") && turns[1].last_user().contains(&tasks[1])
    );

    bridge.ok(&["bind", "code-agent", "--openclaw"]);
    let task = bridge.task("code-agent", "Third");
    wait_for("the dispatch to OpenClaw", || sent(&bridge, &task) == 1);
    bridge.refuses(
        &["bind", "code-agent", "--project", stage.project.to_str().unwrap(), "--to", "Nobody"],
        3,
        "Nobody",
    );
}

#[test]
fn a_daemon_killed_during_a_turn_leaves_one_copy_of_the_task() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(
        move |request| if request.number == 0 { Reply::from("Late.").after(&held) } else { "Going on.".into() },
    );
    let bridge = mixed_team(&stage);
    let (daemon, task) = (bridge.start(&["daemon"]), bridge.task("code-agent", "Once"));
    stage.await_requests(1);
    drop(daemon);
    bridge.round();
    gate.open();
    let requests = stage.model.requests();
    assert_eq!((requests.len(), requests[1].texts("user").concat().matches("[TASK_DISPATCH]").count()), (2, 1));
    assert_eq!(bridge.ok(&["dispatch-once"])["skipped_pending_claim"]["code-agent"], task);
}

#[test]
fn codex_agents_get_no_more_than_the_days_turns() {
    let stage = Stage::new(|request| work(request, "true"));
    let mut bridge = mixed_team(&stage);
    bridge.set("TASK_BRIDGE_CODEX_MAX_TURNS", 1);
    let (first, second) = (bridge.task("code-agent", "First"), bridge.task("code-agent", "Second"));
    let daemon = bridge.start(&["daemon", "--poll-seconds", "0.2"]);
    wait_for("the first notification", || sent(&bridge, &first) == 1 && stage.model.count() == 2);
    let beat = || bridge.ok(&["daemon-status"])["heartbeat"].take();
    wait_for("the budget to be named", || !beat()["phase_errors"]["budget"].is_null());
    let then = beat()["at"].take();
    wait_for("a later round", || beat()["at"] != then);
    assert_eq!((&beat()["phase_errors"]["budget"]["type"], stage.turns().len()), (&json!("ledger-turns-spent"), 1));
    assert_eq!(bridge.show(&second)["_scheduler"]["dispatch_deferred"], true);

    drop(daemon);
    let later = bridge.ok(&["daemon", "--iterations", "1"]);
    assert_eq!(later["phase_errors"]["budget"]["type"], "ledger-turns-spent", "a new process has the same count");
}

#[test]
fn a_missing_codex_is_a_failed_dispatch_that_names_it() {
    let stage = Stage::new(|request| work(request, "true"));
    let mut bridge = mixed_team(&stage);
    let task = bridge.task("code-agent", "Build");
    bridge.set("CODEX_BIN", "/nowhere/codex");
    let report = bridge.ok(&["dispatch-once"]);
    assert!(
        report["dispatch_failed"]["code-agent"]["error"].as_str().is_some_and(|error| error.contains("/nowhere/codex")),
        "{report}"
    );
    bridge.env.pop();
    bridge.ok(&["retry", &task]);
    assert_eq!(bridge.ok(&["dispatch-once"])["dispatched"], json!([task]));
    assert_eq!((&bridge.show(&task)["state"], stage.turns().len()), (&json!("done"), 1));
}

#[test]
fn a_team_made_in_the_window_is_led_from_the_leaders_chat() {
    let stage = Stage::new(|request| {
        let prompt = request.everything();
        match prompt.lines().find_map(|line| line.strip_prefix("The ledger's command is: ")) {
            Some(ledger) if request.number == 0 => Reply::shell(&format!(
                "{ledger} create-job --title Shop && {ledger} create-task --assign code-agent --requirement Cart"
            )),
            _ => work(request, "true"),
        }
    });
    let bridge = Bridge::on(&stage);
    let extension = BridgeExtension::at(bridge.home(), bridge.config(false));
    let mut window = Window::open(Options { extension, ..stage.options() });
    let project = window.handle.open_project(stage.project.clone(), None).wait().unwrap().unwrap();
    window.settle();
    window.nav().page = Page::Tasks;
    window.click("Set up team…");
    window.click("Set up");
    window.wait_for("The team is set up");
    window.click("Close");
    window.click("Dispatch");

    let leader = LedgerView::of(&window.handle.view()).roster.member("team-leader").unwrap().agent.clone();
    let request = HandoffContent::message(leader, Purpose::Direct, "Build a cart.");
    window.handle.order(project, Order::Send(Box::new(request))).wait().unwrap();
    stage.await_requests(5);
    window.click("Shop");
    window.wait_for("team-leader was told");
    let (task, turns) = (id(&bridge.ok(&["list-tasks"])[0]), stage.turns());
    assert!(turns.len() == 3 && turns[2].chat() == turns[0].chat() && turns[2].last_user().contains(&task));
    assert_eq!(fs::read_dir(stage.project.join(".codex-orchestrator/prompts")).unwrap().count(), 5);
    window.click("Workers");
    window.click("Open the chat of code-agent");
    assert_eq!(window.nav().page, Page::Chat);
    window.wait_for("Task for code-agent: Cart");
    assert!(!window.shows("job_id") && !window.shows("TASK_DISPATCH"), "{:#?}", window.labels());
    window.wait_for("Noted.");
}
