//! The application: what happens in each frame, before and after the shell draws it.

use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::Duration;

use egui::{Context, Event, Ui};

use super::alerts::Alerts;
use super::commands::Command;
use super::desktop::Signal;
use super::placement::Placement;
use super::preferences::Preferences;
use super::shell::Shell;
use super::stray_keys::StrayKeys;
use super::type_ahead::TypeAhead;
use super::widgets::is_dialog_open;
use super::{Cx, Intent, Layout, Nav, Opening, theme};
use crate::base::Time;
use crate::runtime::{self, Handle, View};

/// A caret stops blinking after this many seconds without input, so that an idle window is not painted.
const BLINK_SECONDS: f64 = 4.0;

pub struct App {
    pub nav: Nav,
    handle: Handle,
    shell: Shell,
    alerts: Alerts,
    stray_keys: StrayKeys,
    type_ahead: TypeAhead,
    saved: Layout,
    blink_until: f64,
    placement: Placement,
}

impl App {
    /// `desktop` gets what is to happen outside the window. `home` is the data folder.
    pub fn new(
        ctx: &Context,
        handle: Handle,
        desktop: Sender<Signal>,
        home: PathBuf,
        layout: Layout,
        opening: Opening,
    ) -> Self {
        theme::install(ctx);
        ctx.options_mut(|options| options.zoom_with_keyboard = false);
        let nav = Nav {
            project: opening.project.or(layout.project.clone()),
            agent: layout.agent.clone(),
            page: opening.page.unwrap_or(layout.page),
            intents: Vec::from_iter(opening.demo.then_some(Intent::Command(Command::Demo))),
        };
        let shell = Shell::new(Preferences::new(ctx, &handle.view()), layout.clone(), home);
        Self {
            nav,
            shell,
            placement: Placement::new(&layout),
            alerts: Alerts::new(&handle, desktop),
            handle,
            stray_keys: StrayKeys::default(),
            type_ahead: TypeAhead::default(),
            saved: layout,
            blink_until: 0.0,
        }
    }

    /// All that must go on while the window is minimised or hidden.
    pub fn tend(&mut self, ctx: &Context) {
        let view = self.handle.view();
        self.shell.preferences.sync(ctx, &self.handle);
        self.alerts.update(ctx, &view, &self.shell.preferences.settings);
        self.shell.closing.tend(ctx, &view, &self.handle);
    }

    pub fn draw(&mut self, ui: &mut Ui, now: Time) {
        let view = self.handle.view();
        mend_choice(&mut self.nav, &view);
        let cx = &mut Cx { view: &view, handle: &self.handle, nav: &mut self.nav, now };
        self.stray_keys.filter(ui);
        if !is_dialog_open(ui)
            && let Some(command) = Command::pressed(ui)
        {
            cx.ask(Intent::Command(command));
        }
        self.shell.show(ui, cx);
        self.stray_keys.explain(ui);
        while !cx.nav.intents.is_empty() {
            ui.request_repaint();
            for intent in std::mem::take(&mut cx.nav.intents) {
                match intent {
                    Intent::Chime(chime) => self.alerts.signal(Signal::Chime(chime)),
                    intent => self.shell.on_intent(ui, &intent, cx),
                }
            }
        }
        self.shell.preferences.sync(ui, &self.handle);
        self.rest_caret(ui);
        self.placement.follow(ui, &mut self.shell.layout);
        self.remember(ui);
    }

    fn rest_caret(&mut self, ctx: &Context) {
        let acts = |event: &Event| matches!(event, Event::Key { .. } | Event::Text(_) | Event::PointerButton { .. });
        let (time, acted) = ctx.input(|input| (input.time, input.events.iter().any(acts)));
        if acted {
            self.blink_until = time + BLINK_SECONDS;
        }
        let style = ctx.global_style();
        let blink = time < self.blink_until && style.animation_time > 0.0;
        if style.visuals.text_cursor.blink != blink {
            ctx.all_styles_mut(|style| style.visuals.text_cursor.blink = blink);
            ctx.request_repaint_after(Duration::from_millis(50));
        }
    }

    /// A new size or place alone is saved on exit, not at every step of a resize.
    fn remember(&mut self, ctx: &Context) {
        let layout = &mut self.shell.layout;
        let dragging = ctx.input(|input| input.pointer.any_down());
        if layout.page != self.nav.page || layout.project != self.nav.project || layout.agent != self.nav.agent {
            layout.project = self.nav.project.clone();
            layout.agent = self.nav.agent.clone();
            layout.page = self.nav.page;
            ctx.request_repaint();
        }
        self.saved.size = layout.size;
        self.saved.narrow.size = layout.narrow.size;
        self.saved.narrow.position = layout.narrow.position;
        if *layout != self.saved && !dragging {
            self.saved = layout.clone();
            self.handle.save_layout(layout);
        }
    }
}

/// Keeps the chosen project and agent among those that exist.
fn mend_choice(nav: &mut Nav, view: &View) {
    let chosen = nav.project.as_ref().and_then(|id| view.projects.get(id));
    let first = || {
        view.projects
            .values()
            .filter(|known| known.project.is_listed())
            .min_by_key(|known| (known.project.demo, &known.project.name))
    };
    let project = chosen.or_else(first).map(|known| &known.project);
    nav.project = project.map(|project| project.id.clone());
    let agents = project.map_or(&[][..], |project| &project.workflow.agents);
    if !agents.iter().any(|agent| Some(&agent.id) == nav.agent.as_ref()) {
        nav.agent = agents.iter().find(|agent| !agent.hidden).map(|agent| agent.id.clone());
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.handle.save_layout(&self.shell.layout);
    }
}

impl eframe::App for App {
    fn raw_input_hook(&mut self, ctx: &Context, input: &mut egui::RawInput) {
        self.type_ahead.pace(ctx, input);
    }

    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        self.tend(ctx);
        self.shell.closing.tend_tray(ctx, &self.handle.view());
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.draw(ui, runtime::now());
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }
}
