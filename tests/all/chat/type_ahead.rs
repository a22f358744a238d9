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

    let modifiers = Modifiers::COMMAND;
    let new_run = Event::Key { key: Key::R, physical_key: None, pressed: true, repeat: false, modifiers };
    play(&mut window, vec![vec![new_run, text("Fix")], vec![text(" it")]]);
    assert!(window.shows("Fix it"), "{:?}", window.labels());
    window.click("Cancel");
    assert_eq!(draft(&window), "/new");
}
