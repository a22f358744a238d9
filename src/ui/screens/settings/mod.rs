//! The settings: a list of sections in the rail's place, and the chosen section beside it.

mod appearance;
mod colour;
mod fonts;
mod general;
pub mod mcp;
mod notify_command;
mod preview;
mod space;

use std::path::PathBuf;

use egui::{Align, Label, Layout, Response, Ui, vec2};

use crate::t;
use crate::ui::preferences::Preferences;
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::{self, Content, Row, caption, card, divider, page};
use crate::ui::{Cx, Intent};

/// The width of the controls at the right of a setting.
const CONTROL: f32 = 280.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Section {
    #[default]
    General,
    Appearance,
    Alerts,
    Codex,
    Keys,
}

impl Section {
    const ALL: [Self; 5] = [Self::General, Self::Appearance, Self::Alerts, Self::Codex, Self::Keys];

    fn face(self) -> (&'static str, String) {
        match self {
            Self::General => (icon::USER_CIRCLE, t!("settings-general")),
            Self::Appearance => (icon::PALETTE, t!("settings-appearance")),
            Self::Alerts => (icon::BELL, t!("settings-alerts")),
            Self::Codex => (icon::PLUGS_CONNECTED, t!("settings-codex")),
            Self::Keys => (icon::KEYBOARD, t!("settings-keys")),
        }
    }
}

pub(in crate::ui) struct SettingsScreen {
    pub section: Section,
    home: PathBuf,
    theme: appearance::ThemeEditor,
    codex: general::CodexSettings,
    notify_command: notify_command::NotifyCommand,
    space: space::Space,
}

impl SettingsScreen {
    pub fn new(home: PathBuf) -> Self {
        Self {
            section: Section::default(),
            home,
            theme: Default::default(),
            codex: Default::default(),
            notify_command: Default::default(),
            space: Default::default(),
        }
    }

    pub fn sections(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        ui.spacing_mut().item_spacing.y = 2.0;
        if Row::new(t!("settings-back")).icon(icon::ARROW_LEFT).show(ui).clicked() {
            cx.ask(Intent::LeaveSettings);
        }
        ui.add_space(GAP);
        for section in Section::ALL {
            let (icon, label) = section.face();
            if Row::new(label).icon(icon).selected(self.section == section).show(ui).clicked() {
                self.section = section;
            }
        }
    }

    /// In every frame, since the user may leave the settings in the middle of typing.
    pub fn tend(&mut self, ctx: &egui::Context, preferences: &mut Preferences) {
        self.codex.commit(ctx, &mut preferences.settings);
        self.notify_command.commit(ctx, &mut preferences.settings);
    }

    /// `codex_notice` says what keeps Codex from working, if anything does.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut Cx<'_>,
        preferences: &mut Preferences,
        codex_notice: impl FnOnce(&mut Ui, &mut Cx<'_>),
    ) {
        page(ui, self.section, |ui| match self.section {
            Section::General => {
                general::general(ui, cx, &mut preferences.settings, &self.home);
                self.space.show(ui, cx);
            }
            Section::Appearance => self.theme.show(ui, cx, &mut preferences.settings.appearance, &preferences.fonts),
            Section::Alerts => general::alerts(ui, cx, &mut preferences.settings, &mut self.notify_command),
            Section::Codex => {
                self.codex.show(ui, cx, &mut preferences.settings, codex_notice);
                mcp::show(ui, &self.home);
            }
            Section::Keys => general::keys(ui),
        });
    }
}

/// A titled card of settings.
fn group(ui: &mut Ui, title: String, settings: impl FnOnce(&mut Ui)) {
    widgets::section(ui, title);
    card(ui, settings);
}

/// A label with help at the left and controls at the right, added from the right edge leftwards.
/// The label names the control whose response is returned.
fn setting(
    ui: &mut Ui,
    label: String,
    help: impl Into<Option<String>>,
    control: impl FnOnce(&mut Ui) -> Response,
) -> Response {
    show_setting(ui, label, help.into(), Box::new(control))
}

fn show_setting(ui: &mut Ui, label: String, help: Option<String>, control: Content<'_, Response>) -> Response {
    if ui.cursor().top() > ui.max_rect().top() + 1.0 {
        divider(ui);
    }
    let row = theme::tokens(ui).row;
    let width = ui.available_width();
    let control_width = CONTROL.min(width * 0.6);
    let text_width = width - control_width - GAP;
    let help_height = help
        .clone()
        .map(|help| ui.painter().layout(help, theme::caption(), ui.visuals().text_color(), text_width).size().y);
    let text_height = 16.0 + help_height.map_or(0.0, |height| height + 2.0);
    let height = row.max(text_height + 4.0);
    let line = ui.allocate_ui_with_layout(vec2(width, height), Layout::left_to_right(Align::Min), |ui| {
        let label = ui.allocate_ui_with_layout(vec2(text_width, height), Layout::top_down(Align::Min), |ui| {
            ui.set_min_size(vec2(text_width, height));
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.add_space(((height - text_height) / 2.0).round());
            let label = ui.add(Label::new(label).wrap());
            if let Some(help) = help {
                ui.add(Label::new(caption(help)).wrap());
            }
            label
        });
        let control =
            ui.allocate_ui_with_layout(vec2(control_width, height), Layout::right_to_left(Align::Center), control);
        control.inner.labelled_by(label.inner.id)
    });
    line.inner
}

/// A switch for [`setting`], which labels it.
fn toggle(ui: &mut Ui, on: &mut bool) -> Response {
    widgets::switch(ui, on, "")
}
