//! Menus that open from a button or by a right click, and their items.

use egui::{Atom, Color32, KeyboardShortcut, Popup, PopupCloseBehavior, Response, RichText, ScrollArea, Stroke, Style};
use egui::{Ui, WidgetInfo, WidgetType, vec2};

use super::{Content, focus_ring, glyph, icon_button, is_dialog_open, key_names, muted};
use crate::ui::theme::{self, GAP, RADIUS, icon};

const WIDTH: f32 = 180.0;

pub(super) fn popup<R>(popup: Popup<'_>, min_width: f32, content: Content<'_, R>) -> Option<R> {
    let style = |style: &mut Style| {
        style.spacing.item_spacing.y = 2.0;
        style.spacing.button_padding.x = GAP;
    };
    let shown = popup.gap(4.0).style(style).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        // A dialog that has been clicked would stay above it.
        if is_dialog_open(ui) {
            ui.ctx().move_to_top(ui.layer_id());
        }
        ui.set_min_width(min_width);
        let height = (ui.content_rect().height() - 120.0).min(440.0);
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, content).inner
    });
    shown.map(|shown| shown.inner)
}

/// The menu that a click on `button` opens. An item closes it; other controls call `ui.close()`.
pub fn menu<R>(button: &Response, content: impl FnOnce(&mut Ui) -> R) -> Option<R> {
    popup(Popup::menu(button), WIDTH, Box::new(content))
}

pub fn context_menu<R>(target: &Response, content: impl FnOnce(&mut Ui) -> R) -> Option<R> {
    popup(Popup::context_menu(target), WIDTH, Box::new(content))
}

/// A button with three dots, and its menu.
pub fn more_menu<R>(ui: &mut Ui, name: impl Into<String>, content: impl FnOnce(&mut Ui) -> R) -> Option<R> {
    menu(&icon_button(ui, icon::DOTS_THREE, name), content)
}

/// Whether the item was chosen.
pub fn menu_item(ui: &mut Ui, icon: &'static str, label: impl Into<String>) -> bool {
    MenuItem::new(label).icon(icon).show(ui).clicked()
}

#[must_use = "call show"]
pub struct MenuItem {
    label: String,
    icon: Option<&'static str>,
    keys: Option<KeyboardShortcut>,
    checked: Option<bool>,
    danger: bool,
    enabled: bool,
}

impl MenuItem {
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), icon: None, keys: None, checked: None, danger: false, enabled: true }
    }

    pub fn icon(self, icon: &'static str) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub fn keys(self, keys: impl Into<Option<KeyboardShortcut>>) -> Self {
        Self { keys: keys.into(), ..self }
    }

    pub fn checked(self, checked: bool) -> Self {
        Self { checked: Some(checked), ..self }
    }

    pub fn danger(self) -> Self {
        Self { danger: true, ..self }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    pub fn show(self, ui: &mut Ui) -> Response {
        let tokens = theme::tokens(ui);
        let (ink, icon_ink) = if self.danger { (tokens.red, tokens.red) } else { (tokens.text, tokens.muted) };
        let mut atoms = egui::Atoms::new((RichText::new(&self.label).color(ink), Atom::grow()));
        if let Some(icon) = self.icon {
            atoms.push_left(glyph(icon).color(icon_ink));
        }
        if let Some(keys) = self.keys {
            atoms.push_right(muted(key_names(ui, keys)));
        }
        if let Some(checked) = self.checked {
            atoms.push_right(glyph(icon::CHECK).color(if checked { tokens.accent } else { Color32::TRANSPARENT }));
        }
        let button = egui::Button::new(atoms).stroke(Stroke::new(1.0, Color32::TRANSPARENT)).frame_when_inactive(true);
        let style = ui.style().clone();
        ui.visuals_mut().widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
        let button = button.wrap_mode(egui::TextWrapMode::Extend).min_size(vec2(0.0, tokens.row));
        let response = ui.add_enabled(self.enabled, button);
        ui.set_style(style);
        response.widget_info(|| WidgetInfo {
            selected: self.checked,
            ..WidgetInfo::labeled(WidgetType::Button, self.enabled, &self.label)
        });
        // In a menu that the pointer opened, Down leads to the first item.
        let is_next = self.enabled && ui.memory(|memory| memory.focused().is_none());
        if is_next && ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::ArrowDown)) {
            response.request_focus();
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
        focus_ring(ui, &response, RADIUS);
        if response.clicked() {
            ui.close();
        }
        response
    }
}
