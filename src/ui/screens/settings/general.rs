//! The settings' plain sections: profile and language, alerts, Codex, and the list of keys.

use std::path::{Path, PathBuf};

use egui::{Context, Id, Key, KeyboardShortcut, Label, Modifiers, Response, Ui};

use super::notify_command::NotifyCommand;
use super::{group, setting, toggle};
use crate::base::Lang;
use crate::base::text::unquoted;
use crate::model::settings::Settings;
use crate::runtime::log_files::log_folder;
use crate::t;
use crate::ui::desktop::Chime;
use crate::ui::preferences::suggested_name;
use crate::ui::screens::canvas::Act;
use crate::ui::theme::{self, icon};
use crate::ui::widgets::*;
use crate::ui::{Cx, Intent, commands, link_state};

pub(super) fn general(ui: &mut Ui, cx: &Cx<'_>, settings: &mut Settings, home: &Path) {
    group(ui, t!("settings-profile"), |ui| {
        setting(ui, t!("settings-name"), t!("settings-name-help"), |ui| {
            let input = Input::line(&mut settings.display_name).hint(suggested_name(cx.view));
            input.with(|edit| edit.char_limit(60)).show(ui)
        });
        let languages =
            [(None, t!("settings-system")), (Some(Lang::De), "Deutsch".into()), (Some(Lang::En), "English".into())];
        setting(ui, t!("settings-language"), t!("settings-language-help"), |ui| {
            select(ui, &mut settings.language, &languages)
        });
    });
    group(ui, t!("settings-about"), |ui| {
        setting(ui, t!("settings-version"), None, |ui| ui.label(muted(env!("CARGO_PKG_VERSION"))));
        setting(ui, t!("settings-data"), t!("settings-data-help"), |ui| path(ui, home));
        setting(ui, t!("settings-logs"), t!("settings-logs-help"), |ui| path(ui, &log_folder(home)));
    });
}

fn path(ui: &mut Ui, path: &Path) -> Response {
    let text = path.display().to_string();
    if icon_button(ui, icon::COPY, t!("settings-copy-path")).clicked() {
        ui.copy_text(text.clone());
    }
    ui.add(Label::new(muted(text).font(theme::code())).truncate())
}

pub(super) fn alerts(ui: &mut Ui, cx: &mut Cx<'_>, settings: &mut Settings, command: &mut NotifyCommand) {
    group(ui, t!("settings-sounds"), |ui| {
        let sounds = [
            (t!("settings-answer-sound"), &mut settings.answer_sound, Chime::Answer),
            (t!("settings-handoff-sound"), &mut settings.handoff_sound, Chime::Handoff),
        ];
        for (label, on, chime) in sounds {
            let play = t!("settings-play", sound = &label);
            setting(ui, label, None, |ui| {
                let switch = toggle(ui, on);
                if icon_button(ui, icon::SPEAKER_HIGH, play).clicked() {
                    cx.ask(Intent::Chime(chime));
                }
                switch
            });
        }
    });
    group(ui, t!("settings-away"), |ui| {
        setting(ui, t!("settings-notify"), t!("settings-notify-help"), |ui| toggle(ui, &mut settings.notifications));
        setting(ui, t!("settings-awake"), t!("settings-awake-help"), |ui| toggle(ui, &mut settings.keep_awake));
        command.show(ui, cx, settings);
    });
}

#[derive(Default)]
pub(super) struct CodexSettings {
    /// The path while it is being typed.
    typed: Option<String>,
    picker: FilePicker,
}

const PROGRAM_INPUT: &str = "codex program";

impl CodexSettings {
    /// Codex is restarted for a new path, so the setting changes only once the typing is over.
    pub fn commit(&mut self, ctx: &Context, settings: &mut Settings) {
        if let Some(text) = self.typed.take_if(|_| !ctx.memory(|memory| memory.has_focus(Id::new(PROGRAM_INPUT)))) {
            let path = unquoted(&text);
            settings.codex_program = (!path.is_empty()).then(|| PathBuf::from(path));
        }
        if let Some(path) = self.picker.take() {
            settings.codex_program = Some(path);
        }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut Cx<'_>,
        settings: &mut Settings,
        notice: impl FnOnce(&mut Ui, &mut Cx<'_>),
    ) {
        group(ui, t!("settings-connection"), |ui| {
            let (state, words) = link_state(&cx.view.link);
            setting(ui, t!("settings-state"), None, |ui| state_label(ui, state, words));
            setting(ui, t!("settings-program"), t!("settings-program-help"), |ui| self.program(ui, settings));
            setting(ui, t!("queue-setting-turns"), t!("queue-setting-turns-help"), |ui| {
                number(ui, &mut settings.turns_at_once, 1..=100, "")
            });
        });
        notice(ui, cx);
        group(ui, t!("settings-watchdog"), |ui| {
            setting(ui, t!("settings-stall"), t!("settings-stall-help"), |ui| minutes(ui, &mut settings.stall_seconds));
            setting(ui, t!("settings-turn"), t!("settings-turn-help"), |ui| minutes(ui, &mut settings.turn_seconds));
        });
    }

    fn program(&mut self, ui: &mut Ui, settings: &Settings) -> Response {
        if icon_button(ui, icon::FOLDER_OPEN, t!("settings-browse")).clicked() {
            self.picker.open(ui, Pick::File, rfd::FileDialog::new().set_title(t!("settings-program")));
        }
        let stored = || settings.codex_program.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
        let mut text = self.typed.clone().unwrap_or_else(stored);
        let response = Input::line(&mut text).id(Id::new(PROGRAM_INPUT)).hint(t!("settings-program-hint")).show(ui);
        if response.changed() {
            self.typed = Some(text);
        }
        response
    }
}

fn minutes(ui: &mut Ui, seconds: &mut u32) -> Response {
    let mut minutes = seconds.div_ceil(60);
    let response = number(ui, &mut minutes, 1..=24 * 60, &t!("settings-minutes"));
    if response.changed() {
        *seconds = minutes * 60;
    }
    response
}

pub(super) fn keys(ui: &mut Ui) {
    let bare = Modifiers::NONE;
    let control = Modifiers::COMMAND;
    let shift = Modifiers::SHIFT;
    let row = |label: String, modifiers, key| (label, KeyboardShortcut::new(modifiers, key));
    let anywhere = commands::table().iter().filter_map(|spec| Some((spec.label.to_string(), spec.keys?))).collect();
    let chat = vec![
        row(t!("keys-send"), bare, Key::Enter),
        row(t!("keys-new-line"), shift, Key::Enter),
        row(t!("keys-interrupt"), control, Key::Period),
        row(t!("keys-find"), control, Key::F),
        row(t!("keys-save-prompt"), control, Key::S),
    ];
    let acts = [Act::Tools, Act::Statuses, Act::Arrange, Act::Fit, Act::Grid, Act::Board, Act::Prompts, Act::Edit];
    let edits = [Act::Delete, Act::Copy, Act::Duplicate, Act::SelectAll, Act::Undo, Act::Redo];
    let canvas = acts.into_iter().chain(edits).map(Act::spec);
    let canvas = canvas.filter_map(|(label, _, keys)| Some((label.to_string(), keys?))).collect();
    for (title, rows) in [(t!("keys-anywhere"), anywhere), (t!("keys-chat"), chat), (t!("page-workflow"), canvas)] {
        group(ui, title, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (place, (label, keys)) in rows.into_iter().enumerate() {
                // A line leads the eye across the wide gap.
                if place > 0 {
                    divider(ui);
                }
                let keys = muted(key_names(ui, keys));
                sides(ui, |ui| ui.label(label), |ui| ui.label(keys));
            }
        });
    }
}
