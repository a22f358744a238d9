//! A server that an agent starts for the user.

use codex_orchestrator::base::ChatId;
use serde_json::json;

use super::sleeps_in;
use crate::lab::window::Window;
use crate::lab::{Reply, Stage, flow, wait_for};
use crate::window::draw;

/// Its first turn runs a short command, and then leaves `server` running.
fn stage_with(server: &'static str) -> Stage {
    Stage::new(move |request| match request.number {
        0 => Reply::shell("echo Built."),
        1 => Reply::tool("exec_command", json!({"cmd": server, "yield_time_ms": 250})),
        _ => "It is running.".into(),
    })
}

/// The window after the run has ended, and the agent's chat.
fn after_the_run(stage: &Stage) -> (Window, ChatId) {
    let project = draw(stage, "Shop", flow("start A stop").workflow(), false);
    let mut window = Window::open(stage.options());
    window.handle.start_run(project, None, Some("Go.".into())).wait().unwrap();
    window.until(|view| view.projects.values().all(|shop| !shop.driven_here && shop.state.open_run().is_none()));
    window.wait_for("1 background command");
    (window, stage.model.requests()[0].chat().into())
}

#[test]
fn a_server_outlives_its_run_is_listed_and_can_be_ended_which_frees_its_chat() {
    let stage = stage_with("sleep 600");
    let folder = stage.project.join("Shop/workspace");
    let (mut window, chat) = after_the_run(&stage);
    let mut other = stage.other_client();
    assert!(!other.take(&chat));
    wait_for("the server", || sleeps_in(&folder));

    window.click("1 background command");
    window.wait_for("A · Shop");
    window.click("End");
    window.wait_for("Nothing is running any more.");
    wait_for("the server's end", || !sleeps_in(&folder));
    wait_for("the chat to be free", || other.take(&chat));
}

#[test]
fn a_command_that_ends_by_itself_leaves_the_list_and_frees_its_chat() {
    let stage = stage_with("until [ -e done ]; do sleep 0.1; done");
    let (mut window, chat) = after_the_run(&stage);
    std::fs::write(stage.project.join("Shop/workspace/done"), "").unwrap();
    window.until(|view| view.background.is_empty());
    let mut other = stage.other_client();
    wait_for("the chat to be free", || other.take(&chat));
}

#[test]
fn the_command_line_says_that_a_server_ends_with_it() {
    let stage = stage_with("sleep 600");
    let finished = stage.run(&flow("start A stop")).exits(0);
    let notes: Vec<&str> = finished.out.lines().filter(|line| line.contains("has left a command running")).collect();
    assert!(notes.len() == 1 && notes[0].contains("sleep 600"), "{}", finished.out);
    wait_for("the server's end", || !sleeps_in(&stage.project.join("workspace")));
}
