//! The list of chats, with 10,000 of them in a real Codex home.

use std::time::Instant;

use codex_orchestrator::model::backend::BackendId;
use codex_orchestrator::ui::Page;
use egui::{Event, Key, Modifiers, pos2};

use super::{millis, row};
use crate::agents::{fill_home, seed};
use crate::lab::window::Window;
use crate::lab::{Stage, flow, wait_for};

const CHATS: usize = 10_000;

#[test]
#[ignore = "benchmark"]
fn ten_thousand_chats() {
    let stage = Stage::quiet();
    fill_home(&stage, CHATS, &(0..12).map(|number| stage.project.join(format!("part {number}"))).collect::<Vec<_>>());
    // Codex builds its index at this start.
    drop(stage.other_client());
    seed(&stage, flow("start Lead Builder Reviewer").workflow());
    let start = Instant::now();
    let mut window = Window::open(stage.options());
    wait_for("the list", || window.handle.view().listing(BackendId::default()).read.is_some());
    let listed = format!("{:.1} s", start.elapsed().as_secs_f64());
    assert_eq!(window.handle.view().listing(BackendId::default()).chats.len(), CHATS);
    row("Launch to a list of 10,000 chats, with Codex's start", listed, "");

    window.nav().page = Page::Chats;
    window.wait_for("of the shop");
    let top = window.labels();
    window.harness.event(Event::PointerMoved(pos2(600.0, 400.0)));
    let scrolling = window.frame_cpu(600, |harness, _| {
        harness.event(Window::wheel(-120.0));
    });
    assert_ne!(window.labels(), top);
    row("Frame CPU, 99th percentile, scrolling 10,000 chats", millis(scrolling), "4 ms");

    let query = "topic 4711 shop";
    let typing = window.frame_cpu(query.len() * 21, |harness, frame| {
        let (character, modifiers) = (frame % query.len(), Modifiers::NONE);
        harness.event(match frame / query.len() % 2 {
            0 => Event::Text(query[character..=character].into()),
            _ => Event::Key { key: Key::Backspace, physical_key: None, pressed: true, repeat: false, modifiers },
        });
    });
    assert!(window.shows("Topic 4711 of the shop"));
    row("Frame CPU, 99th percentile, with a key in each frame in the search of 10,000 chats", millis(typing), "4 ms");
}
