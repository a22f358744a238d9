//! Asks before the window closes on work in progress.

use egui::{Context, ViewportCommand};

use crate::runtime::View;
use crate::t;
use crate::ui::Cx;
use crate::ui::widgets::{Answer, Dialog, State, state_label};

#[derive(Default)]
pub struct Closing {
    asking: bool,
    agreed: bool,
}

/// The names of the projects whose work would end with this process.
fn at_work(view: &View) -> Vec<&str> {
    let driven = view.projects.values().filter(|project| project.driven_here && project.state.is_live());
    driven.map(|project| &*project.project.name).collect()
}

impl Closing {
    pub fn intercept(&mut self, ctx: &Context, view: &View) {
        if ctx.input(|input| input.viewport().close_requested()) && !self.agreed && !at_work(view).is_empty() {
            self.asking = true;
            for command in [ViewportCommand::CancelClose, ViewportCommand::Minimized(false), ViewportCommand::Focus] {
                ctx.send_viewport_cmd(command);
            }
        }
    }

    pub(super) fn show(&mut self, ctx: &Context, cx: &Cx<'_>) {
        if !self.asking {
            return;
        }
        let dialog = Dialog::new("closing", t!("closing-title")).width(480.0).danger(t!("closing-close"));
        let answer = dialog.alternative(t!("closing-minimise")).show(ctx, |ui| {
            ui.label(t!("closing-text"));
            for name in at_work(cx.view) {
                state_label(ui, State::Running, name);
            }
        });
        self.asking = answer == Answer::Open;
        self.agreed = answer == Answer::Confirmed;
        match answer {
            Answer::Confirmed => ctx.send_viewport_cmd(ViewportCommand::Close),
            Answer::Alternative => ctx.send_viewport_cmd(ViewportCommand::Minimized(true)),
            Answer::Open | Answer::Cancelled => {}
        }
    }
}
