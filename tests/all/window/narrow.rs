//! Narrow mode, which stands beside another program.

use codex_orchestrator::t;
use codex_orchestrator::ui::Page;
use egui::{Key, Modifiers, ViewportCommand, ViewportId, WindowLevel, pos2, vec2};
use serde_json::json;

use super::{draw, have_ended, without_codex};
use crate::lab::window::Window;
use crate::lab::{Stage, flow};

/// Presses F9, and gives what the window then asks of the system.
fn switch_mode(window: &mut Window) -> Vec<ViewportCommand> {
    let key = |pressed| egui::Event::Key {
        key: Key::F9,
        physical_key: None,
        pressed,
        repeat: false,
        modifiers: Modifiers::NONE,
    };
    window.harness.input_mut().events.extend([key(true), key(false)]);
    next_commands(window)
}

fn next_commands(window: &mut Window) -> Vec<ViewportCommand> {
    window.harness.step();
    window.harness.output().viewport_output[&ViewportId::ROOT].commands.clone()
}

fn viewport(window: &mut Window) -> &mut egui::ViewportInfo {
    window.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default()
}

#[test]
fn each_mode_keeps_its_own_size_and_only_the_narrow_one_stays_on_top() {
    let stage = Stage::quiet();
    let mut window = Window::open(without_codex(&stage));
    window.resize(1000.0, 700.0);
    let commands = switch_mode(&mut window);
    assert!(commands.contains(&ViewportCommand::MinInnerSize(vec2(360.0, 320.0))), "{commands:?}");
    assert!(commands.contains(&ViewportCommand::InnerSize(vec2(380.0, 720.0))), "{commands:?}");
    window.resize(360.0, 600.0);
    viewport(&mut window).outer_rect = Some(egui::Rect::from_min_size(pos2(1500.0, 40.0), vec2(360.0, 630.0)));
    window.click(&t!("narrow-on-top"));
    drop(window);

    let mut window = Window::open(without_codex(&stage));
    viewport(&mut window).monitor_size = Some(vec2(1920.0, 1080.0));
    assert!(next_commands(&mut window).contains(&ViewportCommand::OuterPosition(pos2(1500.0, 40.0))));
    window.resize(400.0, 600.0);
    assert!(window.shows(&t!("narrow-watched")));
    let commands = switch_mode(&mut window);
    assert!(commands.contains(&ViewportCommand::WindowLevel(WindowLevel::Normal)), "{commands:?}");
    assert!(commands.contains(&ViewportCommand::InnerSize(vec2(1000.0, 700.0))), "{commands:?}");
    // The system has not resized the window yet, and neither mode takes the other's size for its own.
    window.settle();
    let commands = switch_mode(&mut window);
    assert!(commands.contains(&ViewportCommand::WindowLevel(WindowLevel::AlwaysOnTop)), "{commands:?}");
    assert!(commands.contains(&ViewportCommand::InnerSize(vec2(400.0, 600.0))), "{commands:?}");
    assert!(switch_mode(&mut window).contains(&ViewportCommand::InnerSize(vec2(1000.0, 700.0))));
}

#[test]
fn a_maximised_window_is_restored_before_it_narrows_and_maximised_again_afterwards() {
    let stage = Stage::quiet();
    let mut window = Window::open(without_codex(&stage));
    viewport(&mut window).maximized = Some(true);
    window.settle();
    assert!(switch_mode(&mut window).contains(&ViewportCommand::Maximized(false)));
    viewport(&mut window).maximized = Some(false);
    assert!(next_commands(&mut window).contains(&ViewportCommand::InnerSize(vec2(380.0, 720.0))));
    window.resize(380.0, 720.0);
    assert!(switch_mode(&mut window).contains(&ViewportCommand::Maximized(true)));
}

#[test]
fn a_run_is_started_followed_and_answered_in_the_column() {
    let stage = Stage::quiet();
    let paths = flow("start A ask rounds=2 A").node("ask", json!({"question": "Good enough?"}));
    draw(&stage, "Shop", paths.workflow(), false);
    let mut window = Window::open(stage.options());
    window.click(&t!("narrow-command"));
    window.resize(360.0, 640.0);
    window.click("Auto Start");
    window.fill(&t!("shell-task"), "Paint the shed.");
    window.click(&t!("shell-task-start"));
    for count in 0..2 {
        window.expect(|window| {
            window.shows("Good enough?") && window.shows(&t!("canvas-count", count = count, limit = 2))
        });
        window.expect(|window| window.shows("Paint the shed.") && window.shows(&format!("{} → A", t!("kind-counter"))));
        window.click(&t!("inbox-answer"));
    }
    window.click("Auto Stop");
    window.until(have_ended);

    window.nav().page = Page::Setup;
    window.click("A");
    assert_eq!(window.nav().page, Page::Chat);
    assert!(!window.shows(&t!("narrow-watched")), "a chat needs the whole window");
}

#[test]
fn chats_are_watched_and_put_in_an_order_that_outlasts_a_restart() {
    let stage = Stage::quiet();
    let mut other = stage.other_client();
    for name in ["One", "Two", "Three"] {
        let chat = other.chat(name, &stage.project);
        other.turn(&chat, "Hello.");
    }
    let await_order = |window: &mut Window, order: &[&str]| {
        window.until(|view| view.watching.watches.chats.iter().map(|watch| &*watch.title).eq(order.iter().copied()));
    };
    let mut window = Window::open(stage.options());
    window.key(Modifiers::NONE, Key::F9);
    window.resize(360.0, 640.0);
    for name in ["One", "Two", "Three"] {
        window.click(&t!("narrow-watch"));
        window.click(name);
        window.until(|view| view.watching.watches.chats.iter().any(|watch| watch.title == name));
    }
    window.drag_below("One", "Three");
    await_order(&mut window, &["Two", "Three", "One"]);
    // The last row's menu.
    window.click(&t!("watching-actions"));
    window.click(&t!("agents-move-up"));
    await_order(&mut window, &["Two", "One", "Three"]);
    drop(window);
    await_order(&mut Window::open(stage.options()), &["Two", "One", "Three"]);
}
