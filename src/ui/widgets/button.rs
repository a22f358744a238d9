//! Buttons: filled, outlined, bare, dangerous, or only an icon.

use egui::{Color32, KeyboardShortcut, Response, Sense, Stroke, StrokeKind, Ui, WidgetInfo, WidgetType, pos2, vec2};

use super::{elided, focus_ring, muted, paint_icon, paint_line};
use crate::t;
use crate::ui::theme::colour::mix;
use crate::ui::theme::{self, ICON, RADIUS};

const ICON_GAP: f32 = 6.0;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Filled,
    /// A filled button while it is disabled.
    Unavailable,
    Outlined,
    Bare,
    Danger,
}

#[must_use = "call show"]
pub struct Button {
    kind: Kind,
    label: String,
    /// Otherwise it is a square with its icon.
    shows_label: bool,
    icon: Option<&'static str>,
    colour: Option<Color32>,
    tooltip: Option<String>,
    keys: Option<KeyboardShortcut>,
    min_width: f32,
    enabled: bool,
    selected: Option<bool>,
}

impl Button {
    fn new(kind: Kind, label: String) -> Self {
        Self {
            kind,
            label,
            shows_label: true,
            icon: None,
            colour: None,
            tooltip: None,
            keys: None,
            min_width: 0.0,
            enabled: true,
            selected: None,
        }
    }

    /// The main action of a view, a card or a dialog.
    pub fn filled(label: impl Into<String>) -> Self {
        Self::new(Kind::Filled, label.into())
    }

    pub fn outlined(label: impl Into<String>) -> Self {
        Self::new(Kind::Outlined, label.into())
    }

    pub fn bare(label: impl Into<String>) -> Self {
        Self::new(Kind::Bare, label.into())
    }

    pub fn danger(label: impl Into<String>) -> Self {
        Self::new(Kind::Danger, label.into())
    }

    /// A square with an icon. `name` is its tooltip and its accessible name.
    pub fn icon_only(icon: &'static str, name: impl Into<String>) -> Self {
        Self { shows_label: false, ..Self::bare(name) }.icon(icon)
    }

    /// Fills it if it is the main action just now.
    pub fn main(self, is_main: bool) -> Self {
        if is_main { Self { kind: Kind::Filled, ..self } } else { self }
    }

    pub fn icon(self, icon: &'static str) -> Self {
        Self { icon: Some(icon), ..self }
    }

    /// The colour of icon and text; of the fill, if it is filled.
    pub fn colour(self, colour: Color32) -> Self {
        Self { colour: Some(colour), ..self }
    }

    /// Also shown while the button is disabled, so it can say why.
    pub fn tooltip(self, text: impl Into<String>) -> Self {
        Self { tooltip: Some(text.into()), ..self }
    }

    /// Names the keys in the tooltip. The caller listens for them.
    pub fn keys(self, keys: impl Into<Option<KeyboardShortcut>>) -> Self {
        Self { keys: keys.into(), ..self }
    }

    pub fn min_width(self, min_width: f32) -> Self {
        Self { min_width, ..self }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// Makes it a toggle.
    pub fn selected(self, selected: bool) -> Self {
        Self { selected: Some(selected), ..self }
    }

    pub fn show(mut self, ui: &mut Ui) -> Response {
        // A faded label could not be read on a faded fill.
        if self.kind == Kind::Filled && !(self.enabled && ui.is_enabled()) {
            self.kind = Kind::Unavailable;
        }
        ui.add_enabled(self.enabled, |ui: &mut Ui| self.draw(ui))
    }

    fn draw(self, ui: &mut Ui) -> Response {
        let tokens = theme::tokens(ui);
        let selected = self.selected == Some(true);
        let ink = match self.kind {
            Kind::Filled if self.colour.is_some() => tokens.on_accent,
            Kind::Filled => tokens.on_fill,
            Kind::Unavailable => tokens.text,
            Kind::Danger => tokens.red,
            _ if selected => self.colour.unwrap_or(tokens.accent),
            Kind::Bare if !self.shows_label => self.colour.unwrap_or(tokens.muted),
            Kind::Outlined | Kind::Bare => self.colour.unwrap_or(tokens.text),
        };
        let font = if matches!(self.kind, Kind::Filled | Kind::Unavailable) { theme::strong() } else { theme::body() };
        let text = self.shows_label.then(|| elided(ui, &self.label, font, ink, 420.0));
        let icon_width = if self.icon.is_some() { ICON + ICON_GAP } else { 0.0 };
        let content = text.as_ref().map_or(ICON, |text| icon_width + text.size().x);
        let padding = if self.kind == Kind::Bare { 16.0 } else { 24.0 };
        let width = if text.is_some() { (content + padding).ceil() } else { tokens.row };
        let (rect, response) = ui.allocate_exact_size(vec2(width.max(self.min_width), tokens.row), Sense::click());
        response.widget_info(|| WidgetInfo {
            selected: self.selected,
            ..WidgetInfo::labeled(WidgetType::Button, ui.is_enabled(), &self.label)
        });

        if ui.is_rect_visible(rect) {
            let hovered = response.hovered();
            let pressed = response.is_pointer_button_down_on();
            let fill = match self.kind {
                Kind::Filled => {
                    let lift = if hovered && !pressed { 0.18 } else { 0.0 };
                    mix(self.colour.unwrap_or(tokens.fill), tokens.text, lift)
                }
                Kind::Unavailable => tokens.hairline,
                Kind::Danger if hovered => tokens.diff_removed,
                _ if selected || pressed => self.colour.map_or(tokens.selection, |colour| tokens.tint(colour)),
                _ if hovered => tokens.hover,
                _ => Color32::TRANSPARENT,
            };
            let border = match self.kind {
                Kind::Outlined => Stroke::new(1.0, if hovered { tokens.outline } else { tokens.border }),
                // The accent may be as faint as the user likes, and the button must still be found.
                Kind::Filled if self.colour.is_none() && tokens.fill != tokens.accent => {
                    Stroke::new(1.0, tokens.accent)
                }
                Kind::Danger => Stroke::new(1.0, mix(tokens.background, tokens.red, 0.55)),
                _ => Stroke::NONE,
            };
            ui.painter().rect(rect, RADIUS, fill, border, StrokeKind::Inside);
            let left = rect.center().x - content / 2.0;
            if let Some(icon) = self.icon {
                paint_icon(ui, pos2(left + ICON / 2.0, rect.center().y), icon, ink);
            }
            if let Some(text) = text {
                paint_line(ui, pos2(left + icon_width, rect.center().y), text);
            }
            if self.kind == Kind::Filled && response.has_focus() {
                ui.painter().rect_stroke(rect.shrink(2.0), 2.0, Stroke::new(1.5, ink), StrokeKind::Inside);
            }
        }
        focus_ring(ui, &response, RADIUS);
        self.explain(response)
    }

    fn explain(self, response: Response) -> Response {
        let Some(text) = self.tooltip.or((!self.shows_label || self.keys.is_some()).then_some(self.label)) else {
            return response;
        };
        let tooltip = |ui: &mut Ui| {
            ui.set_max_width(ui.spacing().tooltip_width);
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.label(&text);
            if let Some(keys) = self.keys {
                ui.label(muted(key_names(ui, keys)));
            }
        };
        response.on_hover_ui(tooltip).on_disabled_hover_ui(tooltip)
    }
}

pub fn icon_button(ui: &mut Ui, icon: &'static str, name: impl Into<String>) -> Response {
    Button::icon_only(icon, name).show(ui)
}

/// `Ctrl+Shift+Z`, or `Strg+Umschalt+Z`, as the keys are labelled in the user's language.
pub fn key_names(ctx: &egui::Context, keys: KeyboardShortcut) -> String {
    let control = t!("key-control");
    let shift = t!("key-shift");
    let names = egui::ModifierNames { ctrl: &control, shift: &shift, ..egui::ModifierNames::NAMES };
    let modifiers = names.format(&keys.modifiers, ctx.os().is_mac());
    let key = match keys.logical_key {
        egui::Key::Delete => t!("key-delete"),
        egui::Key::ArrowUp => "↑".to_owned(),
        egui::Key::ArrowDown => "↓".to_owned(),
        key => key.symbol_or_name().to_owned(),
    };
    if modifiers.is_empty() { key } else { format!("{modifiers}+{key}") }
}
