//! Controls that choose: switch, segmented choice, select and tabs.

use egui::{Align, Layout, Rect, Response, Sense, Stroke, StrokeKind, Ui, WidgetInfo, WidgetType, lerp, pos2, vec2};
use egui::{Color32, FontId};

use super::menu::popup;
use super::{MenuItem, caption, elided, focus_ring, paint_line};
use crate::ui::theme::{self, GAP, PAD, RADIUS, TAB_HEIGHT, icon};

/// What a drop-down needs beside its text: padding and the caret.
const CARET_ROOM: f32 = 34.0;
const TRACK: egui::Vec2 = vec2(30.0, 18.0);

/// A switch with its label to the right. The label wraps.
pub fn switch(ui: &mut Ui, on: &mut bool, label: impl Into<String>) -> Response {
    let tokens = theme::tokens(ui);
    let label = label.into();
    let indent = TRACK.x + GAP;
    let indent = if label.is_empty() { TRACK.x } else { indent };
    let text =
        ui.painter().layout(label.clone(), theme::body(), tokens.text, (ui.available_width() - indent).max(80.0));
    let size = vec2(indent + text.size().x, text.size().y.max(TRACK.y + 4.0));
    let (rect, mut response) = ui.allocate_exact_size(size, Sense::click());
    if response.clicked() {
        *on = !*on;
        response.mark_changed();
    }
    response.widget_info(|| WidgetInfo {
        label: (!label.is_empty()).then(|| label.clone()),
        ..WidgetInfo::selected(WidgetType::Checkbox, ui.is_enabled(), *on, "")
    });
    let track = Rect::from_center_size(rect.left_center() + vec2(TRACK.x / 2.0, 0.0), TRACK);
    let (fill, border, knob) =
        if *on { (tokens.fill, tokens.accent, tokens.on_fill) } else { (tokens.card, tokens.outline, tokens.muted) };
    let radius = TRACK.y / 2.0;
    let travel = ui.animate_bool(response.id, *on);
    ui.painter().rect(track, radius, fill, Stroke::new(1.0, border), StrokeKind::Inside);
    let x = lerp(track.left() + radius..=track.right() - radius, travel);
    ui.painter().circle_filled(pos2(x, track.center().y), radius - 3.0, knob);
    paint_line(ui, rect.left_center() + vec2(indent, 0.0), text);
    focus_ring(ui, &response.clone().with_new_rect(track.expand(3.0)), radius + 3.0);
    response
}

/// A switch with a sentence of help below its label.
pub fn switch_row(ui: &mut Ui, on: &mut bool, label: impl Into<String>, help: impl Into<String>) -> Response {
    let row = ui.vertical(|ui| {
        ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
        let response = switch(ui, on, label);
        let indent = egui::Margin { left: (TRACK.x + GAP) as i8, ..egui::Margin::ZERO };
        egui::Frame::new().inner_margin(indent).show(ui, |ui| ui.add(egui::Label::new(caption(help)).wrap()));
        response
    });
    row.inner
}

/// A control that knows its options only by their labels and places, so that it is compiled once for all types.
type Control = fn(&mut Ui, &[&str], &mut Option<usize>) -> Response;

fn choose_with<T: PartialEq + Clone>(
    control: Control,
    ui: &mut Ui,
    value: &mut T,
    options: &[(T, String)],
) -> Response {
    let labels: Vec<&str> = options.iter().map(|(_, label)| label.as_str()).collect();
    let mut chosen = options.iter().position(|(option, _)| option == value);
    let response = control(ui, &labels, &mut chosen);
    if response.changed()
        && let Some(place) = chosen
    {
        *value = options[place].0.clone();
    }
    response
}

/// Lays the options out side by side in cells of `height`, and lets `paint` draw what is behind each label.
fn cells(
    ui: &mut Ui,
    labels: &[&str],
    chosen: &mut Option<usize>,
    height: f32,
    kind: WidgetType,
    paint: &dyn Fn(&Ui, &Response, bool),
) -> Response {
    let tokens = theme::tokens(ui);
    let current = *chosen;
    let lay_out = |(place, label): (usize, &&str)| {
        let colour = if current == Some(place) { tokens.text } else { tokens.muted };
        elided(ui, label, theme::body(), colour, f32::INFINITY)
    };
    let texts: Vec<_> = labels.iter().enumerate().map(lay_out).collect();
    let width = texts.iter().map(|text| text.size().x.ceil() + 2.0 * PAD).sum();
    let (rect, mut whole) = ui.allocate_exact_size(vec2(width, height), Sense::hover());
    let mut left = rect.left();
    for (place, (label, text)) in labels.iter().zip(texts).enumerate() {
        let cell = Rect::from_min_size(pos2(left, rect.top()), vec2(text.size().x.ceil() + 2.0 * PAD, height));
        let response = ui.interact(cell, whole.id.with(place), Sense::click());
        let is_chosen = current == Some(place);
        response.widget_info(|| WidgetInfo::selected(kind, ui.is_enabled(), is_chosen, label));
        if response.clicked() && !is_chosen {
            *chosen = Some(place);
            whole.mark_changed();
            ui.request_repaint();
        }
        paint(ui, &response, is_chosen);
        paint_line(ui, cell.left_center() + vec2(PAD, 0.0), text);
        focus_ring(ui, &response, RADIUS);
        left = cell.right();
    }
    whole
}

/// A few short options, all in view.
pub fn segmented<T: PartialEq + Clone>(ui: &mut Ui, value: &mut T, options: &[(T, String)]) -> Response {
    choose_with(show_segmented, ui, value, options)
}

fn show_segmented(ui: &mut Ui, labels: &[&str], chosen: &mut Option<usize>) -> Response {
    let tokens = theme::tokens(ui);
    let response = cells(ui, labels, chosen, tokens.row, WidgetType::RadioButton, &|ui, cell, is_chosen| {
        let rect = cell.rect.shrink(2.0);
        if is_chosen {
            ui.painter().rect(
                rect,
                RADIUS - 1.0,
                tokens.selection,
                Stroke::new(1.0, tokens.accent),
                StrokeKind::Inside,
            );
        } else if cell.hovered() {
            ui.painter().rect_filled(rect, RADIUS - 1.0, tokens.hover);
        }
    });
    ui.painter().rect_stroke(response.rect, RADIUS + 1.0, Stroke::new(1.0, tokens.border), StrokeKind::Inside);
    response
}

/// Tabs with an underline. The caller draws the hairline below them.
pub fn tabs<T: PartialEq + Clone>(ui: &mut Ui, value: &mut T, options: &[(T, String)]) -> Response {
    choose_with(show_tabs, ui, value, options)
}

fn show_tabs(ui: &mut Ui, labels: &[&str], chosen: &mut Option<usize>) -> Response {
    let tokens = theme::tokens(ui);
    cells(ui, labels, chosen, TAB_HEIGHT, WidgetType::SelectableLabel, &|ui, cell, is_chosen| {
        if is_chosen || cell.hovered() {
            let line = cell.rect.shrink2(vec2(PAD - 2.0, 0.0)).with_min_y(cell.rect.bottom() - 2.0);
            ui.painter().rect_filled(line, 1.0, if is_chosen { tokens.fill } else { tokens.border });
        }
    })
}

/// A drop-down list, at most 280 points wide. Put it in a [`super::Field`], or give it a [`super::name`].
pub fn select<T: PartialEq + Clone>(ui: &mut Ui, value: &mut T, options: &[(T, String)]) -> Response {
    choose_with(show_select, ui, value, options)
}

fn show_select(ui: &mut Ui, labels: &[&str], chosen: &mut Option<usize>) -> Response {
    let current = *chosen;
    let mut response = select_box(ui, current.map_or("", |place| labels[place]));
    let list = |ui: &mut Ui| {
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
            for (place, label) in labels.iter().enumerate() {
                if MenuItem::new(*label).checked(current == Some(place)).show(ui).clicked() {
                    *chosen = Some(place);
                    response.request_focus();
                }
            }
        });
    };
    popup(egui::Popup::menu(&response), response.rect.width() - PAD, Box::new(list));
    if *chosen != current {
        response.mark_changed();
    }
    response
}

/// The closed face of a drop-down list.
pub fn select_box(ui: &mut Ui, current: &str) -> Response {
    let tokens = theme::tokens(ui);
    drop_down(ui, current, theme::body(), ui.available_width().min(280.0), |hovered| {
        (tokens.background, Stroke::new(1.0, if hovered { tokens.muted } else { tokens.outline }))
    })
}

/// A title that opens a list, no wider than its text.
pub fn title_box(ui: &mut Ui, current: &str) -> Response {
    let tokens = theme::tokens(ui);
    let text = elided(ui, current, theme::strong(), tokens.text, ui.available_width() - CARET_ROOM - 1.0);
    drop_down(ui, current, theme::strong(), text.size().x.ceil() + CARET_ROOM + 1.0, |hovered| {
        (if hovered { tokens.hover } else { Color32::TRANSPARENT }, Stroke::NONE)
    })
}

fn drop_down(
    ui: &mut Ui,
    current: &str,
    font: FontId,
    width: f32,
    look: impl Fn(bool) -> (Color32, Stroke),
) -> Response {
    let tokens = theme::tokens(ui);
    let (rect, response) = ui.allocate_exact_size(vec2(width, tokens.row), Sense::click());
    response.widget_info(|| WidgetInfo {
        enabled: ui.is_enabled(),
        current_text_value: Some(current.to_owned()),
        ..WidgetInfo::new(WidgetType::ComboBox)
    });
    let (fill, border) = look(response.hovered());
    ui.painter().rect(rect, RADIUS, fill, border, StrokeKind::Inside);
    paint_line(ui, rect.left_center() + vec2(GAP, 0.0), elided(ui, current, font, tokens.text, width - CARET_ROOM));
    let caret = rect.right_center() - vec2(14.0, 0.0);
    ui.painter().text(caret, egui::Align2::CENTER_CENTER, icon::CARET_DOWN, theme::icons(12.0), tokens.muted);
    focus_ring(ui, &response, RADIUS);
    response
}
