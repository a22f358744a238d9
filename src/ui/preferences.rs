//! The settings as the window edits them: in force at once, and saved when the pointer lets go.

use egui::{Context, SystemTheme, ViewportCommand};

use super::theme;
use super::theme::fonts::Fonts;
use crate::i18n;
use crate::model::appearance::{Appearance, Mode};
use crate::model::settings::Settings;
use crate::runtime::{Handle, Pending, View};

pub struct Preferences {
    pub settings: Settings,
    pub fonts: Fonts,
    /// What `settings` was when it was last read or sent to be saved.
    base: Settings,
    saving: Option<Pending<()>>,
    applied: Option<Appearance>,
}

impl Preferences {
    pub(super) fn new(ctx: &Context, view: &View) -> Self {
        let settings = Settings::clone(&view.settings);
        let mut this = Self { base: settings.clone(), settings, fonts: Fonts::start(ctx), saving: None, applied: None };
        this.apply(ctx);
        this
    }

    /// Saves the user's changes, or takes in another window's.
    pub(super) fn sync(&mut self, ctx: &Context, handle: &Handle) {
        if let Some(Err(error)) = Pending::take(&mut self.saving) {
            handle.notice(error);
        }
        if self.settings != self.base {
            if !ctx.input(|input| input.pointer.any_down()) {
                let before = std::mem::replace(&mut self.base, self.settings.clone());
                let after = self.settings.clone();
                self.saving = Some(handle.update_settings(move |stored| stored.take_changes(&before, after)));
            }
        } else if self.saving.is_none() {
            let stored = &handle.view().settings;
            if **stored != self.base {
                self.base = Settings::clone(stored);
                self.settings = self.base.clone();
            }
        }
        self.apply(ctx);
    }

    fn apply(&mut self, ctx: &Context) {
        let language = self.settings.language.unwrap_or_else(i18n::system_language);
        if language != i18n::language() {
            i18n::set_language(language);
            ctx.request_repaint();
        }
        let wanted = &self.settings.appearance;
        if self.applied.as_ref() == Some(wanted) {
            return;
        }
        let before = self.applied.replace(wanted.clone());
        if before.as_ref().is_none_or(|before| before.ui_font != wanted.ui_font || before.code_font != wanted.code_font)
        {
            self.fonts.choose(&wanted.ui_font, &wanted.code_font);
        }
        if before.is_none_or(|before| before.mode != wanted.mode) {
            ctx.send_viewport_cmd(ViewportCommand::SetTheme(match wanted.mode {
                Mode::System => SystemTheme::SystemDefault,
                Mode::Light => SystemTheme::Light,
                Mode::Dark => SystemTheme::Dark,
            }));
        }
        theme::apply(ctx, wanted);
        ctx.request_repaint();
    }

    /// The user's own choice, else what the account suggests, else "Codex".
    pub fn display_name<'a>(&'a self, view: &'a View) -> &'a str {
        Some(self.settings.display_name.trim()).filter(|name| !name.is_empty()).unwrap_or(suggested_name(view))
    }
}

pub fn suggested_name(view: &View) -> &str {
    match &view.link {
        crate::model::chat::Link::Up(codex) => codex.account_name.as_deref(),
        _ => None,
    }
    .unwrap_or("Codex")
}
