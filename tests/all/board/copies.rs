//! How the rail, the list of chats and the dialogs show an isolated run.

use codex_orchestrator::model::backend::BackendId;
use codex_orchestrator::runtime::{RunRequest, Setup};
use codex_orchestrator::t;
use codex_orchestrator::ui::{Intent, Page};
use egui::{Key, Modifiers};
use serde_json::json;

use crate::lab::window::Window;
use crate::lab::{Gate, Reply, Stage, flow};
use crate::window::draw;

#[test]
fn an_isolated_run_shows_its_agent_at_work_and_its_chat_under_the_projects_name() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |_| Reply::from("Done.").after(&held));
    let project = draw(&stage, "Shop", flow("start A stop").node("start", json!({"text": "Go."})).workflow(), false);
    let mut window = Window::open(stage.options());
    window.handle.start_isolated(project.clone(), RunRequest::default(), Setup::NoScript).wait().unwrap();
    stage.await_requests(1);
    let agent_is_at_work =
        |window: &mut Window| window.handle.view().copy_worked_in(&project, &"shop-a".into()).is_some();
    window.wait("the agent at work", agent_is_at_work);
    window.wait_for("A is working on “Go.” in a copy.");
    assert!(!window.shows("Waiting"), "{:?}", window.labels());
    window.click("Open the run");
    assert_eq!(window.nav().page, Page::Runs);

    window.wait("Codex to list the chat", |window| {
        window.handle.list_chats(BackendId::default(), true);
        !window.handle.view().listing(BackendId::default()).chats.is_empty()
    });
    assert_eq!(window.handle.view().listing(BackendId::default()).chats[0].folder.name, "Shop");

    gate.open();
    window.wait("the end of its turn", |window| !agent_is_at_work(window));
}

#[test]
fn an_accepted_change_is_not_called_lost_and_a_discard_that_waits_can_be_cancelled() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| match request.number {
        0 => Reply::shell("touch new.txt"),
        1 => Reply::from("Done."),
        _ => Reply::from("Done again.").after(&held),
    });
    let project = draw(&stage, "Shop", flow("start A stop").node("start", json!({"text": "Go."})).workflow(), false);
    let mut window = Window::open(stage.options());
    let run = window.handle.start_isolated(project.clone(), RunRequest::default(), Setup::NoScript).wait().unwrap();
    window.nav().intents.push(Intent::ShowRun { project, run });
    window.click(&t!("changes-accept"));
    window.expect(|window| !window.labels().contains(&t!("changes-accept")));
    window.click(&t!("runs-more"));
    window.click(&t!("runs-delete"));
    window.expect(|window| window.shows(&t!("runs-delete-title")) && !window.shows(&t!("changes-delete-open")));
    window.click("Cancel");

    // The discard has to wait for this turn in the project's folder.
    window.key(Modifiers::NONE, Key::F5);
    stage.await_requests(3);
    window.click(&t!("changes-discard"));
    window.click(&t!("changes-discard-confirm"));
    window.wait_for(&t!("decide-waits-for-turn"));
    window.click("Cancel");
    window.wait_for(&t!("activity-cancelled"));
    assert!(stage.project.join("Shop/workspace/new.txt").exists());
    window.click(&t!("changes-discard-confirm"));
    window.wait_for(&t!("decide-waits-for-turn"));
    gate.open();
    window.wait_for(&t!("changes-discarded"));
}

#[test]
fn a_conflict_that_the_team_left_unresolved_is_flagged() {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::shell("echo agent > shop.py"),
        _ => Reply::from("Done."),
    });
    let project = draw(&stage, "Shop", flow("start A stop").node("start", json!({"text": "Go."})).workflow(), false);
    let mut window = Window::open(stage.options());
    let run = window.handle.start_isolated(project.clone(), RunRequest::default(), Setup::NoScript).wait().unwrap();
    window.nav().intents.push(Intent::ShowRun { project, run });
    window.wait("the run's end", |window| window.control("Accept").is_some());
    let workspace = stage.project.join("Shop/workspace");
    std::fs::create_dir_all(&workspace).unwrap();
    std::fs::write(workspace.join("shop.py"), "user\n").unwrap();
    window.click("Accept");
    window.click(&t!("changes-update"));
    window.wait_for("A conflict is still unresolved, so the change cannot be accepted: workspace/shop.py");
}
