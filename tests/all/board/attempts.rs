//! Attempts in the window: their agents while they work, and the user's Pick.
#![cfg(target_os = "linux")]

use std::fs;

use codex_orchestrator::engine::state::AgentState;
use egui::{Key, Modifiers};
use serde_json::json;

use crate::lab::window::Window;
use crate::lab::{Gate, Reply, Stage, flow};
use crate::window::draw;

#[test]
fn an_agent_is_shown_at_work_in_its_attempts_and_their_diffs_are_compared_by_file() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| match request.number {
        0 => Reply::shell("echo red > colour.txt; echo large > size.txt").after(&held),
        1 => Reply::shell("echo blue > colour.txt").after(&held),
        number => Reply::from(format!("Result {number}.")),
    });
    let workflow = flow("start attempts A pick stop").node("attempts", json!({"count": 2}));
    let project = draw(&stage, "Shop", workflow.node("start", json!({"text": "Paint it."})).workflow(), false);
    let mut window = Window::open(stage.options());
    window.key(Modifiers::NONE, Key::F5);
    stage.await_requests(2);
    window.until(|view| {
        matches!(view.agent_state(&view.projects[&project], &"shop-a".into()), AgentState::Working { .. })
    });
    gate.open();

    window.until(|view| !view.projects[&project].state.inbox_items.is_empty());
    window.key(Modifiers::NONE, Key::F8);
    window.click("Compare");
    let has_line = |window: &Window, text: &str| window.labels().iter().any(|label| label.trim() == text);
    window.expect(|window| has_line(window, "red") && has_line(window, "blue") && window.shows("File 1 of 2"));
    window.click("Next file");
    window.expect(|window| has_line(window, "large") && window.shows("This attempt did not change the file."));
    window.click("Pick attempt 1");
    window.wait("the winner's file", |_| fs::exists(stage.project.join("Shop/workspace/colour.txt")).unwrap());
}
