//! The setting for the user's own notification command, and trying it out.

use egui::{Context, Id, Ui};

use super::setting;
use crate::model::settings::Settings;
use crate::t;
use crate::ui::theme::icon;
use crate::ui::widgets::{Button, Input, State, error, state_label};
use crate::ui::{Cx, Job};

const INPUT: &str = "notify command";

#[derive(Default)]
pub(super) struct NotifyCommand {
    /// The command while it is being typed.
    typed: Option<String>,
    test: Job<()>,
    has_passed: bool,
}

impl NotifyCommand {
    /// The setting changes only once the typing is over, so that half a command is never run.
    pub fn commit(&mut self, ctx: &Context, settings: &mut Settings) {
        if let Some(text) = self.typed.take_if(|_| !ctx.memory(|memory| memory.has_focus(Id::new(INPUT)))) {
            settings.notify_command = text.trim().to_owned();
        }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &Cx<'_>, settings: &Settings) {
        self.has_passed |= self.test.take().is_some();
        let mut text = self.typed.clone().unwrap_or_else(|| settings.notify_command.clone());
        let response = setting(ui, t!("notify-command"), t!("notify-command-help"), |ui| {
            let can_test = !text.trim().is_empty() && !self.test.is_busy();
            if Button::icon_only(icon::PAPER_PLANE_TILT, t!("notify-test")).enabled(can_test).show(ui).clicked() {
                self.has_passed = false;
                self.test.start(cx.handle.test_notify_command(text.clone()));
            }
            Input::line(&mut text).id(Id::new(INPUT)).code().show(ui)
        });
        if response.changed() {
            *self = Self { typed: Some(text), ..Self::default() };
        }
        if let Some(message) = &self.test.error {
            error(ui, message);
        }
        if self.has_passed {
            state_label(ui, State::Done, t!("notify-test-passed"));
        }
    }
}
