//! Typing that arrives in the same frame as the click or key before it, as it does on a busy computer.

use egui::{Event, Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;

use super::{ChatWindow, draft};
use crate::lab::Stage;
use crate::lab::window::Window;

/// Draws a frame for each batch and a few more, and passes their input through the hook as eframe does.
fn play(window: &mut Window, batches: Vec<Vec<Event>>) {
    let ctx = window.harness.ctx.clone();
    for events in batches.into_iter().chain(vec![Vec::new(); 6]) {
        let mut input = egui::RawInput { events, ..Default::default() };
        eframe::App::raw_input_hook(window.harness.state_mut().app.as_mut().unwrap(), &ctx, &mut input);
        window.harness.input_mut().events = input.events;
        window.harness.step();
    }
}

fn press(modifiers: Modifiers, key: Key) -> Event {
    Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
}

fn text(text: &str) -> Event {
    Event::Text(text.to_owned())
}

#[test]
fn letters_keep_their_order_after_a_click_and_reach_the_dialog_that_a_key_opens() {
    let stage = Stage::quiet();
    let mut window = ChatWindow::open(&stage).window;
    let pos = window.harness.get_by_label("Message").rect().center();
    let modifiers = Modifiers::NONE;
    let button = |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
    let click_and_letters = vec![button(true), button(false), text("/ne")];
    play(&mut window, vec![vec![Event::PointerMoved(pos)], click_and_letters, vec![text("w")]]);
    assert_eq!(draft(&window), "/new");

    let new_run = press(Modifiers::COMMAND, Key::R);
    play(&mut window, vec![vec![new_run, text("Fix")], vec![text(" it")]]);
    assert!(window.shows("Fix it"), "{:?}", window.labels());
    window.click("Cancel");
    assert_eq!(draft(&window), "/new");
}

#[test]
fn a_whole_dialog_is_filled_in_and_confirmed_from_one_frames_keys() {
    let stage = Stage::quiet();
    let mut window = ChatWindow::open(&stage).window;
    window.key(Modifiers::COMMAND, Key::Num2);
    window.click("Draw your own");
    let new_agent = press(Modifiers::COMMAND, Key::N);
    let letter = press(Modifiers::NONE, Key::S);
    play(&mut window, vec![vec![new_agent, letter, text("s"), text("ue"), press(Modifiers::COMMAND, Key::Enter)]]);
    window.until(|view| {
        view.projects.values().any(|known| known.project.workflow.agents.iter().any(|agent| agent.name == "sue"))
    });
    assert!(!window.shows("New status"), "the letter was also taken as the canvas's key");
}
