//! Text and number inputs, and the form field that labels any control.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::text::{CCursor, CCursorRange};
use egui::{Align, DragValue, Id, Key, Margin, Response, Stroke, TextEdit, Ui, vec2};

use super::{Content, caption, error, focus_ring, glyph, name, strong};
use crate::base::Msg;
use crate::ui::stray_keys::FieldKind;
use crate::ui::text_menu::text_menu;
use crate::ui::theme::{self, GAP, RADIUS};

/// A label above a control, with help or an error below it.
#[must_use = "call show"]
pub struct Field<'a> {
    label: String,
    help: Option<String>,
    error: Option<&'a Msg>,
}

impl<'a> Field<'a> {
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), help: None, error: None }
    }

    pub fn help(self, text: impl Into<String>) -> Self {
        Self { help: Some(text.into()), ..self }
    }

    pub fn error(self, error: Option<&'a Msg>) -> Self {
        Self { error, ..self }
    }

    /// The label becomes the accessible name of the control whose response is returned.
    pub fn show(self, ui: &mut Ui, control: impl FnOnce(&mut Ui) -> Response) -> Response {
        self.draw(ui, Box::new(control))
    }

    fn draw(self, ui: &mut Ui, control: Content<'_, Response>) -> Response {
        let field = ui.vertical(|ui| {
            let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.y, GAP / 2.0);
            let label = ui.label(strong(self.label));
            let response = control(ui).labelled_by(label.id);
            if let Some(message) = self.error {
                error(ui, message);
            } else if let Some(help) = self.help {
                ui.add(egui::Label::new(caption(help)).wrap());
            }
            ui.add_space(spacing - GAP / 2.0);
            response
        });
        field.inner
    }
}

/// A text input, as wide as the space it is in unless set otherwise.
#[must_use = "call show"]
pub struct Input<'a> {
    edit: TextEdit<'a>,
    /// How many characters its text has.
    length: usize,
    kind: FieldKind,
    name: Option<String>,
    autofocus: bool,
}

impl<'a> Input<'a> {
    pub fn line(text: &'a mut String) -> Self {
        let length = text.chars().count();
        let edit = TextEdit::singleline(text).vertical_align(Align::Center).margin(Margin::symmetric(8, 2));
        Self { edit: edit.desired_width(f32::INFINITY), length, kind: FieldKind::OneLine, name: None, autofocus: false }
    }

    /// Grows with its text, from `rows` lines.
    pub fn lines(text: &'a mut String, rows: usize) -> Self {
        let length = text.chars().count();
        let edit = TextEdit::multiline(text).desired_rows(rows).margin(Margin::symmetric(8, 6));
        Self { edit: edit.desired_width(f32::INFINITY), length, kind: FieldKind::Lines, name: None, autofocus: false }
    }

    /// Any other option of egui's text edit.
    pub fn with(self, change: impl FnOnce(TextEdit<'a>) -> TextEdit<'a>) -> Self {
        Self { edit: change(self.edit), ..self }
    }

    pub fn hint(self, text: impl Into<String>) -> Self {
        self.with(|edit| edit.hint_text(text.into()))
    }

    pub fn icon(self, icon: &str) -> Self {
        self.with(|edit| edit.prefix(glyph(icon).weak()))
    }

    pub fn code(self) -> Self {
        self.with(|edit| edit.font(theme::code()))
    }

    pub fn width(self, width: f32) -> Self {
        self.with(|edit| edit.desired_width(width))
    }

    pub fn id(self, id: Id) -> Self {
        self.with(|edit| edit.id(id))
    }

    /// Makes it an editor with this ID, in which Tab indents and Shift+Tab undoes that. Escape leaves it.
    pub fn indenting(self, ctx: &egui::Context, id: Id) -> Self {
        // The Tab that brings the focus here must not be typed too.
        let has_focus = ctx.memory(|memory| memory.has_focus(id));
        Self { kind: FieldKind::KeepsTab, ..self.id(id).with(|edit| edit.lock_focus(has_focus)) }
    }

    /// The accessible name, for an input outside a [`Field`].
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Takes the keyboard's focus when it appears.
    pub fn autofocus(self) -> Self {
        Self { autofocus: true, ..self }
    }

    pub fn show(self, ui: &mut Ui) -> Response {
        let tokens = theme::tokens(ui);
        let style = ui.style().clone();
        let is_one_line = self.kind == FieldKind::OneLine;
        ui.visuals_mut().widgets.inactive.bg_stroke = Stroke::new(1.0, tokens.outline);
        ui.visuals_mut().widgets.hovered.bg_stroke = Stroke::new(1.0, tokens.muted);
        ui.spacing_mut().extra_text_line_spacing = if is_one_line { 0.0 } else { 3.0 };
        let response = ui.add(self.edit.min_size(vec2(0.0, tokens.row)));
        ui.set_style(style);
        self.kind.declare(&response);
        text_menu(&response, self.length);
        if let Some(text) = &self.name {
            name(&response, text);
        }
        let tabbed =
            response.gained_focus() && ui.input(|input| input.key_pressed(Key::Tab) || input.key_down(Key::Tab));
        let appears = self.autofocus && !ui.is_sizing_pass() && super::age(ui, response.id) == 0.0;
        if is_one_line && (tabbed || appears) {
            let mut state = TextEdit::load_state(ui, response.id).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0_usize), CCursor::new(self.length))));
            state.store(ui, response.id);
        }
        if appears {
            response.request_focus();
        }
        focus_ring(ui, &response, RADIUS);
        response
    }
}

/// A number to type, drag or step with the arrow keys. `unit` may be empty.
pub fn number<N: Numeric>(ui: &mut Ui, value: &mut N, range: RangeInclusive<N>, unit: &str) -> Response {
    let tokens = theme::tokens(ui);
    let suffix = if unit.is_empty() { String::new() } else { format!(" {unit}") };
    let scope = ui.scope(|ui| {
        ui.spacing_mut().interact_size.x = 88.0;
        let resting = &mut ui.visuals_mut().widgets.inactive;
        resting.weak_bg_fill = tokens.background;
        resting.bg_stroke.color = tokens.outline;
        let input = DragValue::new(value).range(range).clamp_existing_to_range(false).update_while_editing(false);
        ui.add(input.suffix(suffix))
    });
    number_menu(&scope.inner, value.to_f64());
    focus_ring(ui, &scope.inner, RADIUS);
    scope.inner
}

/// Gives a number input the menu of a text field, which it is while it has the focus.
pub fn number_menu(input: &Response, value: f64) {
    text_menu(input, value.to_string().len());
}

/// A slider without its number. Put it in a [`Field`], or give it a [`name`].
pub fn slider<N: Numeric>(ui: &mut Ui, value: &mut N, range: RangeInclusive<N>) -> Response {
    let tokens = theme::tokens(ui);
    let scope = ui.scope(|ui| {
        ui.visuals_mut().selection.bg_fill = tokens.fill;
        ui.visuals_mut().widgets.inactive.bg_fill = tokens.border;
        ui.spacing_mut().interact_size.y = theme::ICON;
        ui.add(egui::Slider::new(value, range).show_value(false).smart_aim(false))
    });
    focus_ring(ui, &scope.inner, RADIUS);
    scope.inner
}
