//! The user's notification command, and a window that is closed while its work goes on.

use std::fs;

use codex_orchestrator::runtime::recall_hidden_window;
use egui::{Key, Modifiers, ViewportCommand, ViewportEvent, ViewportId};
use serde_json::{Value, json};

use crate::lab::window::Window;
use crate::lab::{Gate, Reply, Stage, flow};
use crate::window::{draw, without_codex};

fn events(stage: &Stage) -> Vec<Value> {
    let text = fs::read_to_string(stage.options().home.join("events.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_command_hears_of_a_command_lines_run_once_though_a_window_is_open() {
    let stage = Stage::new(|_| "Done.");
    let window = stage.service();
    let command = "sleep 0.3; cat >> events.jsonl";
    window.handle.update_settings(|settings| settings.notify_command = command.to_owned()).wait().unwrap();
    let task = "Mind $(touch hacked) and \"quotes\".";
    let workflow = flow("start A ask stop").node("ask", json!({"question": "Go on?"}));
    stage.begin(&workflow, task).finish().exits(3);
    stage.begin(&flow("start A stop"), "Second.").finish().exits(0);
    drop(window);

    let events = events(&stage);
    let told: Vec<[&str; 2]> =
        events.iter().map(|event| ["event", "task"].map(|key| event[key].as_str().unwrap())).collect();
    assert_eq!(told, [["needs_you", task], ["run_finished", "Second."]]);
    assert_eq!(events[0]["project"], "Mein Projekt ä");
    assert!(events[0]["message"].as_str().unwrap().contains("Go on?"));
}

#[test]
fn the_settings_try_the_command_and_say_why_it_fails() {
    let stage = Stage::quiet();
    let mut window = Window::open(without_codex(&stage));
    window.key(Modifiers::COMMAND, Key::Comma);
    window.click("Sounds and alerts");
    window.fill("Run a command", "echo no phone >&2; exit 7");
    assert_eq!(window.handle.view().settings.notify_command, "");
    window.click("Send a test event");
    window.wait_for("7 no phone");
    window.fill("Run a command", "cat >> events.jsonl");
    window.click("Send a test event");
    window.wait_for("The command received the test event.");
    window.until(|view| view.settings.notify_command == "cat >> events.jsonl");
    assert_eq!(events(&stage)[0]["event"], "test");
}

fn await_command(window: &mut Window, command: &ViewportCommand) {
    window.wait("a command to the window", |window| {
        window.harness.output().viewport_output[&ViewportId::ROOT].commands.contains(command)
    });
}

fn close_and_keep_working(window: &mut Window) {
    window.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
    window.wait_for("Keep working");
    window.harness.key_press_modifiers(Modifiers::COMMAND, Key::Enter);
    window.harness.step();
    window.wait("the dialog to close", |window| !window.shows("Keep working"));
    // The runtime answers in order, so the window has its right to hide by now.
    assert!(window.handle.claim_hidden_window().wait().unwrap().is_none());
    window.settle();
}

#[test]
fn a_closed_window_comes_back_at_a_second_launch_and_ends_with_its_work() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |_| Reply::from("Done.").after(&held));
    draw(&stage, "Shop", flow("start A stop").node("start", json!({"text": "Go."})).workflow(), false);
    let home = stage.options().home;
    let mut window = Window::open(stage.options());
    window.key(Modifiers::NONE, Key::F5);
    stage.await_requests(1);
    assert!(!recall_hidden_window(&home));

    close_and_keep_working(&mut window);
    assert!(recall_hidden_window(&home));
    await_command(&mut window, &ViewportCommand::Visible(true));

    close_and_keep_working(&mut window);
    gate.open();
    window.until(|view| view.projects.values().all(|project| !project.driven_here));
    window.harness.input_mut().time = Some(window.harness.ctx.input(|input| input.time) + 10.0);
    await_command(&mut window, &ViewportCommand::Close);
}
