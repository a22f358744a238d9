//! Nothing is started or spent unless the user means it.

use codex_orchestrator::base::ProjectId;
use codex_orchestrator::model::handoff::{HandoffContent, Purpose};
use codex_orchestrator::model::order::Order;
use codex_orchestrator::ui::Page;
use egui::{Event, Key, Modifiers};
use serde_json::{Value, json};

use super::draw;
use crate::lab::window::Window;
use crate::lab::{Stage, flow};

fn open(stage: &Stage, start: Value) -> (Window, ProjectId) {
    let project = draw(stage, "Shop", flow("start A B stop").node("start", start).workflow(), false);
    (Window::open(stage.options()), project)
}

/// The events that a keyboard gives for a character.
fn keystroke(character: char) -> Vec<Event> {
    let (key, text) = match character {
        '\t' => (Key::Tab, None),
        '\n' => (Key::Enter, None),
        ' ' => (Key::Space, Some(character)),
        _ => (Key::X, Some(character)),
    };
    let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Modifiers::NONE };
    [Some(event(true)), text.map(|text| Event::Text(text.into())), Some(event(false))].into_iter().flatten().collect()
}

impl Window {
    fn type_slowly(&mut self, text: &str) {
        text.chars().for_each(|character| self.type_in_one_frame(&character.to_string()));
    }

    fn type_in_one_frame(&mut self, text: &str) {
        self.harness.input_mut().events.extend(text.chars().flat_map(keystroke));
        self.settle();
    }

    fn await_turns(&mut self, stage: &Stage, project: &ProjectId, turns: usize) {
        self.until(|view| {
            let state = &view.projects[project].state;
            stage.model.count() == turns && state.is_idle() && state.open_run().is_none()
        });
    }
}

#[test]
fn tab_indents_in_the_prompt_editor() {
    let stage = Stage::quiet();
    let (mut window, _) = open(&stage, json!({"text": "Go."}));
    window.nav().page = Page::Prompts;
    window.fill("Prompt text", "List:");
    window.type_slowly("\n\t\t x\n");
    window.type_in_one_frame("\tx\n");
    assert!(window.shows("List:\n\t\t x\n\tx\n"), "{:#?}", window.labels());
    window.key(Modifiers::NONE, Key::Escape);
    assert!(!window.harness.ctx.text_edit_focused());
}

#[test]
fn typing_presses_nothing_however_far_tab_has_taken_the_focus() {
    let stage = Stage::quiet();
    let (mut window, project) = open(&stage, json!({"text": "Go."}));
    let typed = " \n";
    for (page, field) in [(Page::Setup, "Role"), (Page::Chat, "Message"), (Page::Chat, "Filter the log")] {
        window.nav().page = page;
        window.fill(field, "x");
        for _ in 0..45 {
            window.type_slowly("\t");
            if !window.harness.ctx.text_edit_focused() {
                window.type_slowly(typed);
            }
        }
        window.fill(field, "x");
        window.type_in_one_frame(&format!("\t{typed}"));
        assert_eq!(window.nav().page, page);
    }
    window.handle.layout::<Value>().wait().unwrap();
    let state = &window.handle.view().projects[&project].state;
    assert!(state.run.is_none() && state.handoffs.is_empty() && stage.model.count() == 0);
}

#[test]
fn the_task_dialog_is_answered_by_keys_but_not_by_typing() {
    let stage = Stage::quiet();
    let (mut window, project) = open(&stage, json!({}));
    window.key(Modifiers::NONE, Key::F5);
    window.wait_for("What should the team do?");
    window.type_slowly("x\t \n");
    assert!(window.shows("Ctrl+Enter presses this") && window.control("Start the run").is_some());
    assert!(window.handle.view().projects[&project].state.run.is_none());
    window.key(Modifiers::COMMAND, Key::Enter);
    window.await_turns(&stage, &project, 2);
}

#[test]
fn starts_task_is_not_repeated_unasked() {
    let stage = Stage::quiet();
    let (mut window, project) = open(&stage, json!({"text": "Add a feed."}));
    window.click("Auto Start");
    window.await_turns(&stage, &project, 2);
    window.click("Auto Start");
    window.wait_for("the last run had it too");
    assert_eq!(stage.model.count(), 2);
    window.click("Start the run");
    window.await_turns(&stage, &project, 4);
    assert!(stage.turns()[2].last_user().contains("Add a feed."));
}

#[test]
fn a_chats_work_is_repeated_only_on_request_and_a_new_instruction_starts_at_once() {
    for (start, turns_per_run) in [(json!({}), 2), (json!({"source": "last_answer"}), 1)] {
        let stage = Stage::quiet();
        let (mut window, project) = open(&stage, start);
        let mut turns = 0;
        for _ in 0..2 {
            let character = HandoffContent::message("shop-a".into(), Purpose::Direct, "Add a feed.");
            window.handle.order(project.clone(), Order::Send(Box::new(character))).wait().unwrap();
            window.await_turns(&stage, &project, turns + 1);
            window.click("Auto Start");
            turns += 1 + turns_per_run;
            window.await_turns(&stage, &project, turns);
        }
        window.click("Auto Start");
        window.wait_for("The chat of A has nothing new");
        assert_eq!(stage.model.count(), turns);
        window.click("From the chat");
        window.await_turns(&stage, &project, turns + turns_per_run);
    }
}
