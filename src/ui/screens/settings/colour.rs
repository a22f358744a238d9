//! A colour as a hexadecimal input, with a swatch that opens a picker.

use egui::ecolor::HsvaGamma;
use egui::{Color32, Mesh, Pos2, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, WidgetType, vec2};

use crate::model::appearance::Rgb;
use crate::t;
use crate::ui::theme::{self, GAP, RADIUS, colour};
use crate::ui::widgets::{Input, chip, focus_ring, menu};

const PICKER_WIDTH: f32 = 220.0;

/// For a right-to-left layout. What is typed takes effect as soon as it is a whole colour.
pub(super) fn colour_input(ui: &mut Ui, name: &str, rgb: &mut Rgb) -> Response {
    let tokens = theme::tokens(ui);
    let id = ui.make_persistent_id(name);
    let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| rgb.to_string());
    let input = Input::line(&mut text).id(id.with("input")).code().width(84.0).show(ui);
    let whole = text.trim().trim_start_matches('#').len() >= 6;
    let typed = Rgb::parse(&text);
    if (input.changed() && whole) || input.lost_focus() {
        *rgb = typed.unwrap_or(*rgb);
    }

    let (rect, swatch) = ui.allocate_exact_size(Vec2::splat(tokens.row), Sense::click());
    swatch.widget_info(|| WidgetInfo::labeled(WidgetType::ColorButton, true, t!("theme-pick", name = name)));
    ui.painter().rect(rect, RADIUS, colour::from_rgb(*rgb), Stroke::new(1.0, tokens.outline), StrokeKind::Inside);
    focus_ring(ui, &swatch, RADIUS);
    let picking = menu(&swatch, |ui| picker(ui, id.with("picker"), rgb)).is_some();

    if typed.is_none() && (whole || !input.has_focus()) {
        chip(ui, t!("theme-not-a-colour"), tokens.red);
    }
    if input.has_focus() || (typed.is_none() && !picking && !text.trim().is_empty()) {
        ui.data_mut(|data| data.insert_temp(id, text));
    }
    input
}

fn picker(ui: &mut Ui, id: egui::Id, rgb: &mut Rgb) {
    // Grey has no hue and black no saturation, so the handles' places are kept for as long as they give this colour.
    let kept = ui.data(|data| data.get_temp::<HsvaGamma>(id)).filter(|kept| colour::to_rgb((*kept).into()) == *rgb);
    let before = kept.unwrap_or_else(|| colour::from_rgb(*rgb).into());
    let shade = |x: f32, y: f32| HsvaGamma { s: x, v: 1.0 - y, ..before }.into();
    let place = field(ui, 140.0, vec2(before.s, 1.0 - before.v), shade);
    ui.add_space(GAP / 2.0);
    let hue = field(ui, 14.0, vec2(before.h, 0.5), |h, _| HsvaGamma { h, s: 1.0, v: 1.0, a: 1.0 }.into());
    if place.is_some() || hue.is_some() {
        let (s, v) = place.map_or((before.s, before.v), |place| (place.x, 1.0 - place.y));
        let after = HsvaGamma { h: hue.map_or(before.h, |hue| hue.x), s, v, a: 1.0 };
        *rgb = colour::to_rgb(after.into());
        ui.data_mut(|data| data.insert_temp(id, after));
    }
}

/// A gradient with a handle. Places run from 0 to 1. Returns where the pointer holds it.
fn field(ui: &mut Ui, height: f32, handle: Vec2, colour_at: impl Fn(f32, f32) -> Color32) -> Option<Vec2> {
    const CELLS: u32 = 12;
    let (rect, response) = ui.allocate_exact_size(vec2(PICKER_WIDTH, height), Sense::CLICK | Sense::DRAG);
    let mut mesh = Mesh::default();
    for corner in 0..(CELLS + 1).pow(2) {
        let column = corner % (CELLS + 1);
        let row = corner / (CELLS + 1);
        let share = vec2(column as f32, row as f32) / CELLS as f32;
        mesh.colored_vertex(rect.lerp_inside(share), colour_at(share.x, share.y));
        if column < CELLS && row < CELLS {
            mesh.add_triangle(corner, corner + 1, corner + CELLS + 1);
            mesh.add_triangle(corner + 1, corner + CELLS + 1, corner + CELLS + 2);
        }
    }
    ui.painter().add(mesh);
    let tokens = theme::tokens(ui);
    let centre = rect.shrink(6.0).clamp(rect.lerp_inside(handle));
    ui.painter().circle(centre, 4.0, colour_at(handle.x, handle.y), Stroke::new(2.0, tokens.text));
    ui.painter().circle_stroke(centre, 6.0, Stroke::new(1.0, tokens.background));
    let share = |pointer: Pos2, rect: Rect| (rect.clamp(pointer) - rect.min) / rect.size();
    response.interact_pointer_pos().map(|pointer| share(pointer, rect))
}
