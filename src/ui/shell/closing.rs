//! Asks before the window closes on work in progress, and hides it if that work is to go on.

use egui::{Context, ViewportCommand};

use super::tray::{Tray, TrayRequest};
use crate::runtime::{Handle, HiddenWindow, Pending, View};
use crate::t;
use crate::ui::Cx;
use crate::ui::screens::inbox;
use crate::ui::widgets::{Answer, Dialog, State, caption, state_label};

/// A hidden window waits this many seconds after the last work, for the next task to begin and the last alert to leave.
const LINGER_SECONDS: f64 = 3.0;

/// How many pieces of work the dialog names.
const NAMED: usize = 6;

#[derive(Default)]
pub struct Closing {
    asking: bool,
    agreed: bool,
    claim: Option<Pending<Option<HiddenWindow>>>,
    /// Set while the window is hidden. Dropping it gives up the right to hide.
    second_launch: Option<Pending<()>>,
    idle_since: Option<f64>,
    tray: Option<Tray>,
}

/// The names of the queues, projects and tasks whose work would end with this process.
fn at_work(view: &View) -> Vec<String> {
    let driven = view.projects.values().filter(|project| project.driven_here && project.state.is_live());
    let queues =
        view.queues.iter().filter(|(_, queue)| queue.status.is_busy()).filter_map(|(id, _)| view.projects.get(id));
    let mut names: Vec<String> = queues.map(|known| t!("backlog-queue-of", project = &known.project.name)).collect();
    names.extend(driven.map(|known| known.project.name.clone()));
    if !view.accepting.line.is_empty() || !view.deciding.is_empty() {
        names.push(t!("closing-accepting"));
    }
    names
}

/// Wayland lets no program hide its window. These are the variables by which winit chooses it.
fn can_hide() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || !(is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET"))
}

fn come_forward(ctx: &Context) {
    for command in [ViewportCommand::Visible(true), ViewportCommand::Minimized(false), ViewportCommand::Focus] {
        ctx.send_viewport_cmd(command);
    }
}

impl Closing {
    /// In every frame, also while the window is hidden.
    pub fn tend(&mut self, ctx: &Context, view: &View, handle: &Handle) {
        if ctx.input(|input| input.viewport().close_requested()) && !self.agreed && !at_work(view).is_empty() {
            self.asking = true;
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            come_forward(ctx);
        }
        match Pending::take(&mut self.claim) {
            Some(Ok(Some(hidden))) => {
                self.second_launch = Some(handle.await_second_launch(hidden));
                ctx.send_viewport_cmd(ViewportCommand::Visible(false));
            }
            Some(Ok(None) | Err(_)) => ctx.send_viewport_cmd(ViewportCommand::Minimized(true)),
            None => {}
        }
        if Pending::take(&mut self.second_launch).is_some() {
            come_forward(ctx);
        }
        self.end_when_idle(ctx, view);
    }

    /// In every frame of the native window, after [`Closing::tend`].
    pub fn tend_tray(&mut self, ctx: &Context, view: &View) {
        if self.second_launch.is_none() {
            self.tray = None;
            return;
        }
        let waiting = inbox::count(view);
        self.tray.get_or_insert_with(|| Tray::show(ctx, waiting)).update(ctx, waiting);
        match Tray::take_request() {
            Some(TrayRequest::Open) => {
                self.second_launch = None;
                self.tray = None;
                come_forward(ctx);
            }
            Some(TrayRequest::Quit) => {
                self.agreed = true;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            None => {}
        }
    }

    fn end_when_idle(&mut self, ctx: &Context, view: &View) {
        if self.second_launch.is_none() || !at_work(view).is_empty() {
            self.idle_since = None;
            return;
        }
        let now = ctx.input(|input| input.time);
        let left = *self.idle_since.get_or_insert(now) + LINGER_SECONDS - now;
        if left <= 0.0 {
            ctx.send_viewport_cmd(ViewportCommand::Close);
        }
        ctx.request_repaint_after_secs(left.max(0.1) as f32);
    }

    pub(super) fn show(&mut self, ctx: &Context, cx: &Cx<'_>) {
        if !self.asking {
            return;
        }
        let dialog = Dialog::new("closing", t!("closing-title")).width(520.0).confirm(t!("closing-keep-working"));
        let answer = dialog.alternative(t!("closing-close")).show(ctx, |ui| {
            ui.label(if can_hide() { t!("closing-hides") } else { t!("closing-minimises") });
            let names = at_work(cx.view);
            for name in names.iter().take(NAMED) {
                state_label(ui, State::Running, name);
            }
            if names.len() > NAMED {
                ui.label(caption(t!("closing-more", count = names.len() - NAMED)));
            }
            ui.label(caption(t!("closing-text")));
            if cx.view.queues.values().any(|queue| queue.status.is_busy()) {
                ui.label(caption(t!("closing-queue-stays-on")));
            }
        });
        self.asking = answer == Answer::Open;
        self.agreed = answer == Answer::Alternative;
        match answer {
            Answer::Confirmed if can_hide() => self.claim = Some(cx.handle.claim_hidden_window()),
            Answer::Confirmed => ctx.send_viewport_cmd(ViewportCommand::Minimized(true)),
            Answer::Alternative => ctx.send_viewport_cmd(ViewportCommand::Close),
            Answer::Open | Answer::Cancelled => {}
        }
    }
}
