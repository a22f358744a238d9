//! The whole window without a screen: drive it by labels and keys, picture it, and time its frames.

use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use codex_orchestrator::base::{Lang, Time};
use codex_orchestrator::model::settings::Settings;
use codex_orchestrator::runtime::{self, Handle, Options, Service, View};
use codex_orchestrator::ui::desktop::Signal;
use codex_orchestrator::ui::{App, Nav, Opening};
use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, MouseWheelUnit, Pos2, TouchPhase, Ui, UiBuilder, Vec2, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node, SnapshotOptions};

use super::PATIENCE;

pub struct State {
    pub app: Option<App>,
    /// The window's clock stands still at this time, if set.
    pub now: Option<Time>,
}

/// Starts dark, in English unless the settings name a language, and 1280 by 800.
pub struct Window {
    pub harness: Harness<'static, State>,
    pub handle: Handle,
    /// The sounds, notifications and wake locks that the window asked for. None of them reaches the desktop.
    pub signals: Receiver<Signal>,
    _service: Option<Service>,
}

impl Window {
    /// With a runtime of its own, which ends when the window is dropped.
    pub fn open(options: Options) -> Self {
        let home = options.home.clone();
        let service = Service::start(Options { window: Some(Arc::new(|| {})), ..options }).expect("the runtime starts");
        let mut window = Self::on(&service.handle, &home);
        window._service = Some(service);
        window
    }

    /// On a runtime that was started with `Options::window`.
    pub fn on(handle: &Handle, home: &Path) -> Self {
        handle.update_settings(|settings| settings.language = settings.language.or(Some(Lang::En))).wait().unwrap();
        let (desktop, signals) = mpsc::channel();
        let mut parts = Some((handle.clone(), desktop, home.to_owned(), handle.layout().wait().unwrap()));
        let frame = move |ui: &mut Ui, state: &mut State| {
            if let Some((handle, desktop, home, layout)) = parts.take() {
                // Its fonts are there from the next frame on.
                state.app = Some(App::new(ui, handle, desktop, home, layout, Opening::default()));
                return ui.request_repaint();
            }
            // The harness keeps a margin that the real window does not have.
            let mut whole = ui.new_child(UiBuilder::new().max_rect(ui.content_rect()));
            whole.set_clip_rect(ui.content_rect());
            let app = state.app.as_mut().expect("made in the first frame");
            app.tend(ui);
            app.draw(&mut whole, state.now.unwrap_or_else(runtime::now));
        };
        let builder = Harness::builder().with_size(vec2(1280.0, 800.0)).with_step_dt(1.0 / 60.0).with_max_steps(8);
        let harness =
            builder.with_os(egui::os::OperatingSystem::Nix).build_ui_state(frame, State { app: None, now: None });
        Self { harness, handle: handle.clone(), signals, _service: None }
    }

    pub fn nav(&mut self) -> &mut Nav {
        &mut self.harness.state_mut().app.as_mut().expect("made in the first frame").nav
    }

    /// Draws frames until the window asks for no more at once.
    pub fn settle(&mut self) {
        self.harness.step();
        self.harness.run_ok();
    }

    pub fn resize(&mut self, width: f32, height: f32) {
        self.harness.set_size(Vec2::new(width, height));
        self.settle();
    }

    /// Changes the settings as another window would.
    pub fn configure(&mut self, change: impl FnOnce(&mut Settings) + Send + 'static) {
        self.handle.update_settings(change).wait().unwrap();
        self.settle();
    }

    /// Draws frames until `done` holds. `what` is for the failure's message.
    #[track_caller]
    pub fn wait(&mut self, what: &str, mut done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        self.harness.step();
        while !done(self) {
            assert!(start.elapsed() < PATIENCE, "waited in vain for {what}. The window shows: {:#?}", self.labels());
            std::thread::sleep(Duration::from_millis(20) + start.elapsed() / 20);
            self.harness.step();
        }
        self.settle();
    }

    #[track_caller]
    pub fn until(&mut self, mut holds: impl FnMut(&View) -> bool) {
        self.wait("the view", |window| holds(&window.handle.view()));
    }

    /// Until some label contains `text`.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        self.wait(text, |window| window.shows(text));
    }

    /// Asserts what is on screen, allowing for parts that load a moment later.
    #[track_caller]
    pub fn expect(&mut self, holds: impl Fn(&Self) -> bool) {
        if !holds(self) {
            self.wait("what is expected here", |window| holds(window));
        }
    }

    pub fn shows(&self, text: &str) -> bool {
        self.labels().iter().any(|label| label.contains(text))
    }

    /// Every accessible name and text, in the order of drawing.
    pub fn labels(&self) -> Vec<String> {
        let nodes = self.harness.root().children_recursive().map(|node| node.accesskit_node());
        let nodes = nodes.filter(|node| node.role() != Role::TextRun);
        nodes.flat_map(|node| [node.label(), node.value()]).flatten().filter(|label| !label.is_empty()).collect()
    }

    /// The enabled control with this name that was drawn last, so a dialog's goes before the page's.
    pub fn control<'a>(&'a self, label: &'a str) -> Option<Node<'a>> {
        let usable = |node: &Node<'_>| !node.accesskit_node().is_disabled();
        let named = self.harness.query_all_by_label(label).filter(usable);
        named.max_by_key(|node| node.accesskit_node().role() != Role::Label)
    }

    /// The control, unless a dialog covers it. A dialog closes only a moment after its work shows.
    fn uncovered_control<'a>(&'a self, label: &'a str) -> Option<Node<'a>> {
        let control = self.control(label)?;
        let (id, _) = control.accesskit_node().locate();
        let ctx = &self.harness.ctx;
        let layer = ctx.viewport(|viewport| {
            let mut widgets = viewport.prev_pass.widgets.layers().flat_map(|(_, widgets)| widgets);
            widgets.find(|widget| widget.id.value() == id.0).map(|widget| widget.layer_id)
        });
        layer.is_none_or(|layer| ctx.memory(|memory| memory.is_above_modal_layer(layer))).then_some(control)
    }

    /// For a key or a drag that is meant for the page. A click waits by itself.
    #[track_caller]
    pub fn wait_for_no_dialog(&mut self) {
        self.expect(|window| window.harness.ctx.memory(|memory| memory.top_modal_layer().is_none()));
    }

    /// Waits for the control, scrolls to it, and clicks it with the pointer.
    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.wait(label, |window| window.uncovered_control(label).is_some());
        self.control(label).iter().for_each(Node::scroll_to_me);
        // A second passes, so that two clicks are no double click.
        self.harness.input_mut().time = Some(self.harness.ctx.input(|input| input.time) + 1.0);
        self.harness.step();
        self.harness.input_mut().time = None;
        self.settle();
        // It may be disabled for a moment, while something loads.
        self.expect(|window| window.uncovered_control(label).inspect(Node::click).is_some());
        self.settle();
    }

    /// Drags the row with this name to the lower half of another.
    pub fn drag_below(&mut self, dragged: &str, other: &str) {
        let [from, to] =
            [dragged, other].map(|name| self.control(name).unwrap().rect().left_center() + vec2(40.0, 6.0));
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        for event in [Event::PointerMoved(from), button(from, true), Event::PointerMoved(to), button(to, false)] {
            self.harness.event(event);
            self.settle();
        }
    }

    /// Replaces the text of the input with this name.
    #[track_caller]
    pub fn fill(&mut self, label: &str, text: &str) {
        self.wait(label, |window| window.uncovered_control(label).is_some());
        self.expect(|window| window.control(label).inspect(Node::focus).is_some());
        self.settle();
        self.key(Modifiers::COMMAND, Key::A);
        if text.is_empty() { self.key(Modifiers::NONE, Key::Backspace) } else { self.write(text) }
    }

    /// Types into whatever has the focus.
    pub fn write(&mut self, text: &str) {
        self.harness.event(Event::Text(text.to_owned()));
        self.settle();
    }

    pub fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Positive points lead up.
    pub fn wheel(points: f32) -> Event {
        Event::MouseWheel {
            unit: MouseWheelUnit::Point,
            delta: vec2(0.0, points),
            phase: TouchPhase::Move,
            modifiers: Modifiers::NONE,
        }
    }

    /// Scrolls what is at this place in one step, as a touchpad does. Positive points lead up.
    pub fn scroll(&mut self, at: Pos2, points: f32) {
        self.harness.hover_at(at);
        let edge = |phase| Event::MouseWheel {
            unit: MouseWheelUnit::Point,
            delta: Vec2::ZERO,
            phase,
            modifiers: Modifiers::NONE,
        };
        [edge(TouchPhase::Start), Self::wheel(points), edge(TouchPhase::End)]
            .into_iter()
            .for_each(|event| self.harness.event(event));
        self.settle();
    }

    pub fn image(&mut self) -> image::RgbaImage {
        // One at a time, since each renderer takes every core.
        static RENDERING: Mutex<()> = Mutex::new(());
        self.harness.remove_cursor();
        self.settle();
        let _alone = RENDERING.lock();
        self.harness.render().expect("a Vulkan device, such as Mesa's")
    }

    /// Compares with `tests/snapshots/<name>.png`. `UPDATE_SNAPSHOTS=1` writes that file.
    #[track_caller]
    pub fn snapshot(&mut self, name: &str) {
        let options = SnapshotOptions::new().threshold(2.0).max_failed_pixels(40);
        // Parts of a page load beside the window, and nothing tells when the last has come.
        for _ in 0..5 {
            if egui_kittest::try_image_snapshot_options(&self.image(), name, &options).is_ok() {
                return;
            }
            std::thread::sleep(Duration::from_secs(1));
        }
        egui_kittest::image_snapshot_options(&self.image(), name, &options);
    }

    /// The 99th percentile of layout and tessellation over `frames` frames. `before` may give each its input.
    /// It includes building the accessibility tree, which the real window does only for a screen reader.
    pub fn frame_cpu(
        &mut self,
        frames: usize,
        mut before: impl FnMut(&mut Harness<'static, State>, usize),
    ) -> Duration {
        let mut times: Vec<Duration> = (0..frames)
            .map(|frame| {
                before(&mut self.harness, frame);
                let start = Instant::now();
                self.harness.step();
                let (drawn, output) = (start.elapsed(), self.harness.output());
                let (shapes, start) = (output.shapes.clone(), Instant::now());
                std::hint::black_box(self.harness.ctx.tessellate(shapes, output.pixels_per_point));
                drawn + start.elapsed()
            })
            .collect();
        times.sort();
        times[(frames - 1) * 99 / 100]
    }
}
