//! Comments on a change that have not been sent yet.

use codex_orchestrator::base::RunId;
use codex_orchestrator::model::comments::Comments;
use codex_orchestrator::runtime::{RunRequest, Setup};
use codex_orchestrator::t;
use codex_orchestrator::ui::Intent;
use egui::{Key, Modifiers};
use serde_json::json;

use super::deciding::choose_card;
use crate::lab::window::Window;
use crate::lab::{Reply, Stage, flow};
use crate::window::draw;

fn stored(window: &Window, run: &RunId) -> Comments {
    window.handle.comments_on(run.clone()).wait().unwrap()
}

#[test]
fn comments_outlast_the_program_and_are_sent_from_the_backlog_too() {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::shell("echo 'discount = 10' > shop.py"),
        _ => Reply::from("Done."),
    });
    let project = draw(&stage, "Shop", flow("start A stop").node("start", json!({"text": "Go."})).workflow(), false);
    let mut window = Window::open(stage.options());
    let run = window.handle.start_isolated(project.clone(), RunRequest::default(), Setup::NoScript).wait().unwrap();
    let show_run = Intent::ShowRun { project, run: run.clone() };
    window.nav().intents.push(show_run.clone());
    window.wait("the run's end", |window| window.control("Accept").is_some());
    window.click("Comment on line 1");
    window.write("Make it 15.");
    window.click("Save the comment");
    window.click("Send 1 comment…");
    window.write("Nearly right.");
    window.click("Cancel");
    drop(window);

    let mut window = Window::open(stage.options());
    window.nav().intents.push(show_run);
    window.wait_for("Send 1 comment…");
    window.key(Modifiers::COMMAND, Key::B);
    window.wait_for("Not checked");
    choose_card(&mut window, "Go.");
    window.click(&t!("backlog-send-back"));
    window.wait_for("It also gets your comment on one line.");
    window.click(&t!("backlog-send-back-confirm"));
    stage.await_requests(3);
    let task = stage.turns_of("A").last().unwrap().everything();
    assert!(task.contains("Nearly right.\n\nworkspace/shop.py:1\n> discount = 10\n\nMake it 15."), "{task}");
    window.wait("the comments to go", |window| stored(window, &run).is_blank());
    window.wait_for("Passed to a new run");

    window.until(|view| view.projects.values().all(|known| known.state.is_idle()));
    let mut afterthought = Comments::default();
    afterthought.general.push_str("A secret.");
    window.handle.keep_comments(run.clone(), afterthought.clone());
    assert_eq!(stored(&window, &run), afterthought);
    let runs = window.handle.runs(Default::default()).wait().unwrap();
    window.handle.delete_run(runs.iter().find(|listed| listed.record.id == run).unwrap()).wait().unwrap();
    assert!(stored(&window, &run).is_blank(), "they are deleted with their run");
}
