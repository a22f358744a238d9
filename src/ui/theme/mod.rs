//! The look of the window: colours by role, spacing and type. No other module makes a colour.
#![allow(clippy::disallowed_methods)]

pub mod colour;
pub mod font_sample;
pub mod fonts;
mod style;
mod tokens;

use egui::{Context, FontFamily, FontId, Id, Theme, ThemePreference};
pub use egui_phosphor::regular as icon;
pub use tokens::{Syntax, Tokens};

use crate::model::appearance::{Appearance, Mode, Palette};

/// Between controls.
pub const GAP: f32 = 8.0;
/// Inside panels and cards.
pub const PAD: f32 = 12.0;
/// Between sections.
pub const SECTION: f32 = 24.0;
pub const RADIUS: f32 = 4.0;
pub const CARD_RADIUS: f32 = 8.0;
/// The height of a strip of tabs, and of a pane's header.
pub const TAB_HEIGHT: f32 = 36.0;
/// The widest column of text or of form fields.
pub const COLUMN: f32 = 760.0;
/// The line height of running text.
pub const LINE: f32 = 20.0;
pub const ICON: f32 = 16.0;

pub fn body() -> FontId {
    FontId::proportional(13.0)
}

pub fn caption() -> FontId {
    FontId::proportional(11.0)
}

pub fn code() -> FontId {
    FontId::monospace(12.0)
}

pub fn semibold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(fonts::SEMIBOLD.into()))
}

pub fn strong() -> FontId {
    semibold(13.0)
}

pub fn heading() -> FontId {
    semibold(16.0)
}

/// The font for the glyphs of [`icon`]. The user's font may hold other glyphs at their places.
pub fn icons(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(fonts::ICONS.into()))
}

/// The colours in force.
pub fn tokens(ctx: &Context) -> Tokens {
    let id = Id::new(ctx.theme());
    ctx.data(|data| data.get_temp(id)).unwrap_or_else(|| Tokens::new(&Palette::DARK, false))
}

/// Gives a new context the bundled fonts and the default look. Call it before the first frame.
pub fn install(ctx: &Context) {
    ctx.set_fonts(fonts::bundled());
    apply(ctx, &Appearance::default());
}

/// Puts colours, spacing and size into force. [`fonts::Fonts`] does so for the fonts.
pub fn apply(ctx: &Context, appearance: &Appearance) {
    for (theme, palette) in [(Theme::Dark, &appearance.dark), (Theme::Light, &appearance.light)] {
        let tokens = Tokens::new(palette, appearance.compact);
        ctx.data_mut(|data| data.insert_temp(Id::new(theme), tokens));
        ctx.style_mut_of(theme, |style| style::fill(style, &tokens));
    }
    ctx.set_theme(match appearance.mode {
        Mode::System => ThemePreference::System,
        Mode::Light => ThemePreference::Light,
        Mode::Dark => ThemePreference::Dark,
    });
    let percent = appearance.size.clamp(*Appearance::SIZES.start(), *Appearance::SIZES.end());
    ctx.set_zoom_factor(f32::from(percent) / 100.0);
}
