//! Presses the window's controls at random. In a debug build, a frame that blocks itself panics after ten seconds.

use std::collections::HashMap;

use codex_orchestrator::t;
use codex_orchestrator::ui::widgets::FilePicker;
use egui::accesskit::Action;
use egui::{Key, Modifiers};
use egui_kittest::kittest::NodeT;

use super::without_codex;
use crate::lab::Stage;
use crate::lab::window::Window;

const PRESSES: usize = 1500;

#[test]
#[ignore = "takes minutes"]
fn no_press_freezes_or_breaks_the_window() {
    let mut pressed = HashMap::<String, usize>::new();
    for seed in 0..6 {
        let (stage, mut random) = (Stage::quiet(), fastrand::Rng::with_seed(seed));
        let mut window = Window::open(without_codex(&stage));
        window.handle.hurry_demo();
        window.click("Open the demo project");
        for _ in 0..PRESSES {
            FilePicker::prepare(&window.harness.ctx, vec![stage.project.clone()]);
            let screen = window.harness.ctx.content_rect();
            let controls = window.harness.root().children_recursive().filter(|node| {
                let known = node.accesskit_node();
                known.data().supports_action(Action::Click) && !known.is_disabled() && known.has_bounds()
            });
            let name = |node: &egui_kittest::Node| node.accesskit_node().label().unwrap_or_default();
            let mut controls: Vec<_> = controls.filter(|node| screen.contains(node.rect().center())).collect();
            // Setting up a team for the ledger would write to the home folder of whoever runs this.
            controls.retain(|node| name(node) != t!("tasks-set-up-team"));
            random.shuffle(&mut controls);
            // What has been pressed least is likeliest to lead somewhere new.
            let few = controls.iter().take(random.usize(1..30));
            if let Some(control) = few.min_by_key(|node| pressed.get(&name(node)).copied()) {
                *pressed.entry(name(control)).or_default() += 1;
                if random.usize(..12) == 0 { control.click_secondary() } else { control.click() }
            }
            window.settle();
            match random.usize(..24) {
                0..3 => window.write(["Text", "ä 你好 [x]", "0", "99999999999"][random.usize(..4)]),
                3 | 4 => window.key(Modifiers::NONE, Key::Escape),
                5 => window.key(Modifiers::NONE, [Key::Enter, Key::F8, Key::Delete][random.usize(..3)]),
                6 => window.key(Modifiers::COMMAND, [Key::K, Key::Z, Key::Num2, Key::Num5][random.usize(..4)]),
                _ => {}
            }
        }
        assert!(window.handle.update_settings(|_| ()).wait().is_ok(), "the runtime is alive after seed {seed}");
    }
    println!("{} differently named controls were pressed", pressed.len());
}
