//! Pictures of a theme: a preset as a small window, and a sample of what a run looks like.

use egui::epaint::CubicBezierShape;
use egui::text::LayoutJob;
use egui::{
    Color32, Pos2, Rect, Response, Sense, Stroke, StrokeKind, TextFormat, Ui, WidgetInfo, WidgetType, pos2, vec2,
};

use crate::model::appearance::Palette;
use crate::t;
use crate::ui::theme::{self, CARD_RADIUS, GAP, PAD, RADIUS, Tokens, icon};
use crate::ui::widgets::{State, elided, focus_ring, paint_icon, paint_line, paint_mark};

pub(super) fn thumbnail(ui: &mut Ui, width: f32, name: &str, palette: &Palette, chosen: bool) -> Response {
    let ours = theme::tokens(ui);
    let its = Tokens::new(palette, false);
    let (rect, response) = ui.allocate_exact_size(vec2(width, 64.0), Sense::click());
    response.widget_info(|| WidgetInfo::selected(WidgetType::RadioButton, true, chosen, name));
    let painter = ui.painter();
    painter.rect_filled(rect, CARD_RADIUS, its.background);
    let rail = rect.with_max_x(rect.left() + (width * 0.24).round());
    painter.rect_filled(rail, egui::CornerRadius { nw: 8, sw: 8, ne: 0, se: 0 }, its.card);
    let bar = |left: f32, top: f32, length: f32, colour| {
        painter.rect_filled(Rect::from_min_size(pos2(left, rect.top() + top), vec2(length, 4.0)), 2.0, colour);
    };
    for (top, colour) in [(14.0, its.accent), (24.0, its.border), (34.0, its.border)] {
        bar(rail.left() + GAP, top, rail.width() - 2.0 * GAP, colour);
    }
    let left = rail.right() + 10.0;
    let room = rect.right() - rail.right() - 20.0;
    paint_line(ui, pos2(left, rect.top() + 17.0), elided(ui, name, theme::strong(), its.text, room - 16.0));
    bar(left, 33.0, room * 0.8, its.border);
    painter.rect_filled(Rect::from_min_size(pos2(left, rect.top() + 44.0), vec2(26.0, 10.0)), 3.0, its.fill);
    for (place, colour) in [(36.0, its.green), (47.0, its.blue), (58.0, its.orange)] {
        painter.circle_filled(pos2(left + place, rect.top() + 49.0), 3.5, colour);
    }
    if chosen {
        paint_icon(ui, rect.right_top() + vec2(-16.0, 17.0), icon::CHECK_CIRCLE, its.accent);
    }
    let border = if chosen {
        ours.accent
    } else if response.hovered() {
        ours.muted
    } else {
        ours.border
    };
    painter.rect_stroke(rect, CARD_RADIUS, Stroke::new(1.0, border), StrokeKind::Inside);
    focus_ring(ui, &response, CARD_RADIUS);
    response
}

/// Nodes, wires, states, code and a diff: the colours that the settings themselves do not show.
pub(super) fn sample(ui: &mut Ui) {
    let tokens = theme::tokens(ui);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 140.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, t!("theme-preview")));
    ui.painter().rect(rect, CARD_RADIUS, tokens.background, tokens.hairline_stroke(), StrokeKind::Inside);
    let (graph, code) = rect.shrink(PAD).split_left_right_at_fraction(if rect.width() > 620.0 { 0.58 } else { 1.0 });
    let size = vec2(((graph.width() - 64.0) / 2.0).min(170.0).round(), 48.0);
    let node = |corner: Pos2| Rect::from_min_size(corner.round(), size);
    let right = graph.right() - size.x - PAD;
    let lead = node(graph.left_center() + vec2(PAD, -24.0));
    let builder = node(pos2(right, graph.top()));
    let reviewer = node(pos2(right, graph.bottom() - 48.0));
    let wires = [
        (graph.left_center() - vec2(PAD - 1.0, 0.0), lead, tokens.green),
        (lead.right_center(), builder, tokens.blue),
        (lead.right_center(), reviewer, tokens.orange),
    ];
    for (from, to, colour) in wires {
        let to = to.left_center();
        let reach = vec2((to.x - from.x) / 2.0, 0.0);
        let points = [from, from + reach, to - reach, to];
        ui.painter().add(CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, (2.0, colour)));
    }
    let nodes = [
        (lead, t!("theme-sample-lead"), State::Done, t!("theme-done")),
        (builder, t!("theme-sample-builder"), State::Queued, t!("theme-running")),
        (reviewer, t!("theme-sample-reviewer"), State::NeedsYou, t!("theme-needs-you")),
    ];
    for (rect, name, state, word) in nodes {
        let border = if state == State::Queued { tokens.running } else { tokens.border };
        ui.painter().rect(rect, CARD_RADIUS, tokens.sheet_on_panel(), Stroke::new(1.0, border), StrokeKind::Inside);
        paint_mark(ui, rect.left_center() + vec2(20.0, 0.0), state);
        let room = rect.width() - 44.0;
        paint_line(ui, rect.left_center() + vec2(38.0, -8.0), elided(ui, &name, theme::strong(), tokens.text, room));
        paint_line(
            ui,
            rect.left_center() + vec2(38.0, 9.0),
            elided(ui, &word, theme::caption(), state.colour(&tokens), room),
        );
    }
    if code.width() > 0.0 {
        diff(ui, code.with_min_x(code.left() + GAP), &tokens);
    }
}

fn diff(ui: &Ui, rect: Rect, tokens: &Tokens) {
    let syntax = tokens.syntax;
    let text = tokens.text;
    let lines: [(Color32, &[(&str, Color32)]); 5] = [
        (tokens.card, &[("  // cart.rs", syntax.comment)]),
        (
            tokens.card,
            &[
                ("  fn ", syntax.keyword),
                ("price", syntax.function),
                ("() -> ", text),
                ("Money", syntax.kind),
                (" {", text),
            ],
        ),
        (tokens.diff_removed, &[("-   ", tokens.red), ("money(", text), ("19", syntax.number), (")", text)]),
        (
            tokens.diff_added,
            &[
                ("+   ", tokens.green),
                ("money(", text),
                ("19", syntax.number),
                (", ", text),
                ("\"EUR\"", syntax.string),
                (")", text),
            ],
        ),
        (tokens.card, &[("  }", text)]),
    ];
    ui.painter().rect_filled(rect, RADIUS, tokens.card);
    let mut line = Rect::from_min_size(rect.min + vec2(0.0, GAP), vec2(rect.width(), theme::LINE));
    for (fill, pieces) in lines {
        let mut job = LayoutJob::default();
        pieces.iter().for_each(|(piece, colour)| job.append(piece, 0.0, TextFormat::simple(theme::code(), *colour)));
        ui.painter().rect_filled(line, 0.0, fill);
        paint_line(ui, line.left_center() + vec2(GAP, 0.0), ui.painter().layout_job(job));
        line = line.translate(vec2(0.0, theme::LINE));
    }
}
