//! The theme editor. Every change is in force at once, so the whole window is its preview.

use std::path::PathBuf;

use egui::{Response, Theme, Ui};

use super::colour::colour_input;
use super::fonts::FontChoice;
use super::{group, preview, setting, toggle};
use crate::base::Msg;
use crate::model::appearance::{Appearance, Mode, OwnTheme, Palette};
use crate::runtime::Pending;
use crate::t;
use crate::ui::Cx;
use crate::ui::theme::fonts::{BUNDLED_CODE, BUNDLED_UI, Fonts};
use crate::ui::theme::{self, GAP, colour, icon};
use crate::ui::widgets::*;

#[derive(Default)]
pub(super) struct ThemeEditor {
    /// What a reset, an import or a preset replaced.
    replaced: Option<Appearance>,
    outcome: Option<Result<Msg, Msg>>,
    import: FilePicker,
    export: FilePicker,
    importing: Option<Pending<Appearance>>,
    exporting: Option<Pending<PathBuf>>,
    ui_font: FontChoice,
    code_font: FontChoice,
    /// Under which the colours in force are to be kept.
    name: String,
}

fn presets() -> [(Theme, String, Palette); 8] {
    [
        (Theme::Dark, t!("theme-graphite"), Palette::DARK),
        (Theme::Dark, t!("theme-midnight"), Palette::of(0x0e1322, 0xe3e8f7, 0x8aa9ff)),
        (Theme::Dark, t!("theme-ember"), Palette::of(0x191412, 0xf0e7df, 0xf5a56b)),
        (Theme::Dark, t!("theme-ink"), Palette { contrast: 100, ..Palette::of(0x000000, 0xffffff, 0xd3b2ff) }),
        (Theme::Light, t!("theme-daylight"), Palette::LIGHT),
        (Theme::Light, t!("theme-frost"), Palette::of(0xf5f8fd, 0x16203a, 0x2f5bd7)),
        (Theme::Light, t!("theme-paper"), Palette::of(0xfaf6ee, 0x2d2620, 0xa8481c)),
        (Theme::Light, t!("theme-chalk"), Palette { contrast: 100, ..Palette::of(0xffffff, 0x000000, 0x6330c4) }),
    ]
}

fn palette_of(appearance: &mut Appearance, theme: Theme) -> &mut Palette {
    if theme == Theme::Dark { &mut appearance.dark } else { &mut appearance.light }
}

impl ThemeEditor {
    pub fn show(&mut self, ui: &mut Ui, cx: &Cx<'_>, appearance: &mut Appearance, fonts: &Fonts) {
        self.files(cx, appearance);
        self.header(ui, appearance);
        match &self.outcome {
            Some(Ok(done)) => Banner::success(done.to_string()).show(ui),
            Some(Err(error)) => Banner::error(error.to_string()).show(ui),
            None => {}
        }
        let modes =
            [(Mode::System, t!("settings-system")), (Mode::Light, t!("theme-light")), (Mode::Dark, t!("theme-dark"))];
        card(ui, |ui| {
            setting(ui, t!("theme-mode"), t!("theme-mode-help"), |ui| segmented(ui, &mut appearance.mode, &modes))
        });
        self.presets(ui, appearance);
        preview::sample(ui);

        let theme = ui.theme();
        group(ui, if theme == Theme::Dark { t!("theme-dark-colours") } else { t!("theme-light-colours") }, |ui| {
            colours(ui, palette_of(appearance, theme));
            divider(ui);
            self.keep(ui, appearance);
        });
        group(ui, t!("theme-status-colours"), |ui| status_colours(ui, palette_of(appearance, theme)));
        group(ui, t!("theme-type"), |ui| {
            let found = fonts.found();
            setting(ui, t!("theme-ui-font"), None, |ui| {
                self.ui_font.show(ui, &mut appearance.ui_font, BUNDLED_UI, fonts)
            });
            if let Some(message) = self.ui_font.refusal.as_ref().or(found.ui_error.as_ref()) {
                error(ui, message);
            }
            setting(ui, t!("theme-code-font"), None, |ui| {
                self.code_font.show(ui, &mut appearance.code_font, BUNDLED_CODE, fonts)
            });
            if let Some(message) = self.code_font.refusal.as_ref().or(found.code_error.as_ref()) {
                error(ui, message);
            }
            let mut sizes: Vec<u16> = Appearance::SIZES.step_by(10).chain([appearance.size]).collect();
            sizes.sort_unstable();
            sizes.dedup();
            let sizes: Vec<_> = sizes.into_iter().map(|size| (size, t!("theme-percent", percent = size))).collect();
            setting(ui, t!("theme-size"), t!("theme-size-help"), |ui| select(ui, &mut appearance.size, &sizes));
            setting(ui, t!("theme-compact"), t!("theme-compact-help"), |ui| toggle(ui, &mut appearance.compact));
        });
    }

    fn replace(&mut self, appearance: &mut Appearance, with: Appearance) {
        let with = Appearance { own: appearance.own.clone(), ..with };
        if *appearance != with {
            self.replaced = Some(std::mem::replace(appearance, with));
        }
        self.outcome = None;
    }

    fn files(&mut self, cx: &Cx<'_>, appearance: &mut Appearance) {
        if let Some(path) = self.import.take() {
            self.importing = Some(cx.handle.import_theme(path));
        }
        if let Some(path) = self.export.take() {
            self.exporting = Some(cx.handle.export_theme(path, appearance.clone()));
        }
        match Pending::take(&mut self.importing) {
            Some(Ok(imported)) => self.replace(appearance, imported),
            Some(Err(error)) => self.outcome = Some(Err(error)),
            None => {}
        }
        if let Some(result) = Pending::take(&mut self.exporting) {
            self.outcome = Some(result.map(|path| crate::msg!("theme-exported", path = &path)));
        }
    }

    fn header(&mut self, ui: &mut Ui, appearance: &mut Appearance) {
        let buttons = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let dialog = || rfd::FileDialog::new().add_filter(t!("theme-title"), &["json"]);
            let reset = Button::bare(t!("theme-reset")).icon(icon::ARROW_COUNTER_CLOCKWISE);
            let default = Appearance { own: appearance.own.clone(), ..Appearance::default() };
            if reset.enabled(*appearance != default).show(ui).clicked() {
                self.replace(appearance, default);
            }
            if Button::bare(t!("theme-export")).icon(icon::EXPORT).show(ui).clicked() {
                self.export.open(ui, Pick::Save, dialog().set_file_name("theme.json"));
            }
            if Button::bare(t!("theme-import")).icon(icon::DOWNLOAD_SIMPLE).show(ui).clicked() {
                self.import.open(ui, Pick::File, dialog());
            }
            if self.replaced.is_some()
                && icon_button(ui, icon::ARROW_U_UP_LEFT, t!("theme-undo")).clicked()
                && let Some(before) = self.replaced.take()
            {
                *appearance = before;
            }
        };
        sides(ui, |ui| ui.label(heading(t!("theme-title"))), buttons);
    }

    /// Keeps the colours in force under a name, or deletes the own theme that has them.
    fn keep(&mut self, ui: &mut Ui, appearance: &mut Appearance) {
        let dark = ui.theme() == Theme::Dark;
        let palette = *palette_of(appearance, ui.theme());
        let in_force = appearance.own.iter().position(|own| own.dark == dark && own.palette == palette);
        if let Some(place) = in_force {
            let label = t!("theme-delete-own", name = &appearance.own[place].name);
            if Button::bare(label).icon(icon::TRASH).show(ui).clicked() {
                appearance.own.remove(place);
            }
            return;
        }
        let name = self.name.trim().to_owned();
        let is_taken = appearance.own.iter().any(|own| own.name == name);
        let label = if is_taken { t!("theme-replace-own") } else { t!("theme-keep-own") };
        let input = Input::line(&mut self.name).hint(t!("theme-own-name")).name(t!("theme-own-name"));
        let (_, button) =
            sides(ui, |ui| input.show(ui), |ui| Button::outlined(label).enabled(!name.is_empty()).show(ui));
        if button.clicked() {
            appearance.own.retain(|own| own.name != name);
            appearance.own.push(OwnTheme { name, dark, palette });
            self.name.clear();
            // An undo would take the new theme away again.
            self.replaced = None;
        }
    }

    /// A preset of the other kind also switches to that kind.
    fn presets(&mut self, ui: &mut Ui, appearance: &mut Appearance) {
        let own = appearance.own.iter().map(|own| (Theme::from_dark_mode(own.dark), own.name.clone(), own.palette));
        let themes: Vec<_> = presets().into_iter().chain(own).collect();
        for row in themes.chunks(4) {
            let width = ((ui.available_width() - 3.0 * GAP) / 4.0).floor();
            ui.horizontal(|ui| {
                for (theme, name, palette) in row {
                    let shown = *theme == ui.theme();
                    let mut chosen = appearance.clone();
                    let in_force = std::mem::replace(palette_of(&mut chosen, *theme), *palette) == *palette && shown;
                    if !shown {
                        chosen.mode = if *theme == Theme::Dark { Mode::Dark } else { Mode::Light };
                    }
                    if preview::thumbnail(ui, width, name, palette, in_force).clicked() {
                        self.replace(appearance, chosen);
                    }
                }
            });
        }
    }
}

fn colours(ui: &mut Ui, palette: &mut Palette) {
    let tokens = theme::tokens(ui);
    let rows = [
        (t!("theme-background"), &mut palette.background, tokens.background),
        (t!("theme-foreground"), &mut palette.foreground, tokens.text),
        (t!("theme-accent"), &mut palette.accent, tokens.accent),
    ];
    for (label, rgb, in_force) in rows {
        let corrected = colour::contrast(colour::from_rgb(*rgb), in_force) > 1.1;
        setting(ui, label.clone(), None, |ui| {
            let input = colour_input(ui, &label, rgb);
            if corrected {
                chip(ui, t!("theme-corrected"), tokens.muted).on_hover_text(t!("theme-corrected-help"));
            }
            input
        });
    }
    setting(ui, t!("theme-contrast"), t!("theme-contrast-help"), |ui| contrast(ui, &mut palette.contrast));
}

fn contrast(ui: &mut Ui, value: &mut u8) -> Response {
    let tokens = theme::tokens(ui);
    ui.add_sized([28.0, tokens.row], egui::Label::new(muted(value.to_string()).font(theme::code())));
    slider(ui, value, 0..=100)
}

fn status_colours(ui: &mut Ui, palette: &mut Palette) {
    let tokens = theme::tokens(ui);
    let status = &mut palette.status;
    let rows = [
        (t!("theme-running"), &mut status.running, State::Queued),
        (t!("theme-done"), &mut status.done, State::Done),
        (t!("theme-needs-you"), &mut status.needs_you, State::NeedsYou),
        (t!("theme-failed"), &mut status.failed, State::Failed),
    ];
    for (label, choice, state) in rows {
        setting(ui, label.clone(), None, |ui| {
            let before = choice.unwrap_or(colour::to_rgb(state.fill(&tokens)));
            let mut rgb = before;
            let input = colour_input(ui, &label, &mut rgb);
            if rgb != before {
                *choice = Some(rgb);
            }
            let (_, place) = ui.allocate_space(egui::Vec2::splat(theme::ICON));
            paint_mark(ui, place.center(), state);
            let reset = t!("theme-reset-colour", name = &label);
            if choice.is_some() && icon_button(ui, icon::ARROW_COUNTER_CLOCKWISE, reset).clicked() {
                *choice = None;
            }
            input
        });
    }
}
