//! Paints the grid, the wires and the cards, in the graph's own coordinates.

use egui::emath::TSTransform;
use egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use super::marks::{Flow, Mark};
use super::picture::{Line, Picture, Pin};
use super::words;
use crate::base::Time;
use crate::ui::theme::colour::mix;
use crate::ui::theme::{self, CARD_RADIUS, Tokens, icon};
use crate::ui::widgets::{State, paint_mark};
use crate::workflow::Kind;
use crate::workflow::arrange::GRID;
use crate::workflow::validate::Problem;

const PIN_RADIUS: f32 = 5.0;
const TILE: f32 = 28.0;
/// Below this zoom, small print is left out, and below half of it all text.
const LEGIBLE: f32 = 0.42;

pub fn kind_icon(kind: &Kind) -> &'static str {
    match kind {
        Kind::Start { .. } => icon::PLAY,
        Kind::Agent { .. } => icon::ROBOT,
        Kind::Status { .. } => icon::FUNNEL_SIMPLE,
        Kind::Counter { .. } => icon::REPEAT,
        Kind::Stop {} => icon::STOP,
        Kind::Schedule(_) => icon::CLOCK,
        Kind::Check { .. } => icon::TERMINAL,
        Kind::Join {} => icon::ARROWS_MERGE,
        Kind::Ask { .. } => icon::QUESTION,
    }
}

fn kind_colour(kind: &Kind, tokens: &Tokens) -> Color32 {
    match kind {
        Kind::Start { .. } | Kind::Schedule(_) => tokens.green,
        Kind::Agent { .. } => tokens.accent,
        Kind::Counter { .. } => tokens.orange,
        Kind::Stop {} => tokens.muted,
        Kind::Status { .. } => tokens.blue,
        Kind::Check { .. } | Kind::Join {} | Kind::Ask { .. } => tokens.violet,
    }
}

pub fn wire_colour(from: &Kind, tokens: &Tokens) -> Color32 {
    match from {
        Kind::Start { .. } => tokens.green,
        Kind::Counter { .. } => tokens.orange,
        _ => tokens.blue,
    }
}

pub fn problem_sign(problem: &Problem, tokens: &Tokens) -> (&'static str, Color32) {
    if problem.hint { (icon::INFO, tokens.amber) } else { (icon::WARNING_CIRCLE, tokens.red) }
}

#[derive(Clone, Copy)]
pub struct Pen {
    pub tokens: Tokens,
    pub zoom: f32,
    /// The zoom for which text is laid out, so that it is sharp on the screen.
    pub text_zoom: f32,
    pub now: Time,
}

impl Pen {
    pub fn grid(&self, painter: &Painter, view: Rect) {
        let step = GRID * (0.7 / self.zoom).log2().ceil().max(0.0).exp2();
        let steps = |range: egui::Rangef| {
            ((range.min / step).ceil() as i32..=(range.max / step) as i32).map(|n| n as f32 * step)
        };
        let mut dots = Mesh::default();
        let size = Vec2::splat((1.5 * painter.pixels_per_point()).round() / painter.pixels_per_point() / self.zoom);
        for y in steps(view.y_range()) {
            steps(view.x_range())
                .for_each(|x| dots.add_colored_rect(Rect::from_center_size(pos2(x, y), size), self.tokens.hairline));
        }
        painter.add(dots);
    }

    pub fn wire(&self, painter: &Painter, line: &Line, from: &Kind, flow: Option<Flow>, halo: Option<Color32>) {
        let colour = wire_colour(from, &self.tokens);
        let (width, strength) = match flow {
            Some(Flow::Moving | Flow::Active) => (3.0_f32, 1.0),
            Some(Flow::Faded) => (2.0, 0.25),
            None => (2.0, if halo.is_some() { 1.0 } else { 0.75 }),
        };
        let colour = mix(self.tokens.background, colour, strength);
        if let Some(halo) = halo {
            painter.line(line.path.clone(), Stroke::new(width + 7.0, halo));
        }
        painter.line(line.path.clone(), Stroke::new(width.max(1.0 / self.zoom), colour));
        if let ([.., before, end], true) = (&line.path[..], self.zoom > LEGIBLE) {
            let back = vec2((before.x - end.x).signum(), 0.0);
            let tip = *end + back * (PIN_RADIUS - 1.0);
            let head = vec![tip, tip + back * 9.0 + back.rot90() * 5.0, tip + back * 9.0 - back.rot90() * 5.0];
            painter.add(Shape::convex_polygon(head, colour, Stroke::NONE));
        }
        if flow == Some(Flow::Moving) && painter.ctx().global_style().animation_time > 0.0 {
            const SPACING: f32 = 28.0;
            let mut next = (painter.ctx().input(|input| input.time) * 2.5).fract() as f32 * SPACING;
            for pair in line.path.windows(2) {
                let length = pair[0].distance(pair[1]);
                while next < length {
                    painter.circle_filled(pair[0].lerp(pair[1], next / length), 4.0, colour);
                    next += SPACING;
                }
                next -= length;
            }
            painter.ctx().request_repaint_after_secs(0.04);
        }
    }

    /// Text in at most `rows` lines of `width`. Gives the place that it takes.
    fn text(
        &self,
        ui: &Ui,
        (at, anchor): (Pos2, Align2),
        text: String,
        (mut font, colour): (FontId, Color32),
        (width, rows): (f32, usize),
    ) -> Rect {
        font.size *= self.text_zoom;
        let mut job = egui::text::LayoutJob::simple(text, font, colour, width * self.text_zoom);
        job.wrap.max_rows = rows;
        job.wrap.break_anywhere = rows == 1;
        let galley = ui.painter().layout_job(job);
        let rect = anchor.anchor_size(at, galley.size() / self.text_zoom);
        let mut shape = Shape::galley(Pos2::ZERO, galley, colour);
        shape.transform(TSTransform::new(rect.min.to_vec2(), self.text_zoom.recip()));
        ui.painter().add(shape);
        rect
    }

    fn icon(&self, ui: &Ui, centre: Pos2, icon: &str, size: f32, colour: Color32) {
        self.text(
            ui,
            (centre, Align2::CENTER_CENTER),
            icon.to_owned(),
            (theme::icons(size), colour),
            (f32::INFINITY, 1),
        );
    }

    pub fn card(&self, ui: &Ui, picture: &Picture, node: usize, mark: &Mark, selected: bool, hovered: bool) {
        let tokens = &self.tokens;
        let painter = ui.painter();
        let rect = picture.cards[node].rect;
        let kind = picture.graph.kind(node);
        let is_pill = matches!(kind, Kind::Status { .. });
        let radius = if is_pill { rect.height() / 2.0 } else { CARD_RADIUS };
        let blocked = mark.problems.first().is_some_and(|problem| !problem.hint);
        let alert = mark.state.filter(|state| matches!(state, State::Running | State::NeedsYou | State::Failed));
        let border = match mark.outline.or(alert.map(|state| state.colour(tokens))) {
            Some(colour) => Stroke::new(2.0, colour),
            None if blocked => Stroke::new(1.0, tokens.red),
            None => Stroke::new(1.0_f32.max(0.8 / self.zoom), if hovered { tokens.outline } else { tokens.border }),
        };
        if selected {
            painter.rect_stroke(rect.expand(3.0), radius + 3.0, Stroke::new(2.0, tokens.accent), StrokeKind::Outside);
        }
        painter.rect(rect, radius, if selected { tokens.selection } else { tokens.card }, border, StrokeKind::Inside);
        if let Some(progress) = mark.progress {
            let track = rect.shrink2(vec2(radius, 3.0)).with_min_y(rect.bottom() - 6.0);
            painter.rect_filled(track.with_max_x(track.left() + track.width() * progress), 1.5, tokens.orange);
        }
        if self.zoom < LEGIBLE / 2.0 {
            return;
        }
        let room = self.pins(ui, picture, node);
        self.content(ui, picture, node, mark, room);

        let corner = rect.right_top() + vec2(-6.0, 1.0);
        match (mark.state, mark.problems.first()) {
            (Some(state), _) => {
                painter.circle_filled(corner, 9.5, tokens.background);
                paint_mark(ui, corner, state);
            }
            (None, Some(problem)) => {
                painter.circle_filled(corner, 9.5, tokens.background);
                let (sign, colour) = problem_sign(problem, tokens);
                self.icon(ui, corner, sign, 17.0, colour);
                // Under the pointer, the tooltip says it in full.
                if self.zoom > LEGIBLE && !hovered {
                    let below = (rect.center_bottom() + vec2(0.0, 6.0), Align2::CENTER_TOP);
                    let backing = painter.add(Shape::Noop);
                    let taken = self.text(
                        ui,
                        below,
                        problem.msg.to_string(),
                        (theme::caption(), colour),
                        (rect.width() + 36.0, 2),
                    );
                    painter.set(backing, Shape::rect_filled(taken.expand(1.0), 2.0, tokens.background));
                }
            }
            (None, None) => {}
        }
        if matches!(kind, Kind::Start { text, .. } if !text.trim().is_empty()) {
            let corner = rect.left_top() + vec2(4.0, 1.0);
            painter.circle(corner, 10.0, tokens.card, Stroke::new(1.0, tokens.green));
            self.icon(ui, corner, icon::CHAT_TEXT, 13.0, tokens.green);
        }
    }

    /// Paints the pins with their labels, and gives the room that is left on the card.
    fn pins(&self, ui: &Ui, picture: &Picture, node: usize) -> Rect {
        let tokens = &self.tokens;
        let kind = picture.graph.kind(node);
        let mut room = picture.cards[node].rect.shrink2(vec2(11.0, 0.0));
        for pin in picture.pins(node) {
            let port = picture.port(node, pin);
            let Pin::Out(output) = pin else {
                ui.painter().circle(port.at, PIN_RADIUS - 1.0, tokens.background, Stroke::new(1.5, tokens.outline));
                continue;
            };
            ui.painter().circle_filled(port.at, PIN_RADIUS, wire_colour(kind, tokens));
            if let (Some(label), true) = (words::output(kind, output), self.zoom > LEGIBLE) {
                let anchor = if port.side > 0.0 { Align2::RIGHT_CENTER } else { Align2::LEFT_CENTER };
                let at = port.at - vec2(port.side * 10.0, 0.0);
                let taken = self.text(ui, (at, anchor), label, (theme::caption(), tokens.muted), (70.0, 1)).expand(5.0);
                if port.side > 0.0 {
                    room.max.x = room.max.x.min(taken.left())
                } else {
                    room.min.x = room.min.x.max(taken.right())
                }
            }
        }
        room
    }

    fn content(&self, ui: &Ui, picture: &Picture, node: usize, mark: &Mark, room: Rect) {
        let tokens = &self.tokens;
        let kind = picture.graph.kind(node);
        let is_pill = matches!(kind, Kind::Status { .. });
        let tile = Rect::from_center_size(room.left_center(), Vec2::splat(if is_pill { 14.0 } else { TILE }));
        let tile = tile.translate(vec2(tile.width() / 2.0, 0.0));
        let colour = kind_colour(kind, tokens);
        if !is_pill {
            ui.painter().rect_filled(tile, 6.0, mix(tokens.card, colour, 0.16));
        }
        let leads = picture.graph.agent_at(node).is_some_and(|agent| agent.manager);
        self.icon(ui, tile.center(), if leads { icon::CROWN_SIMPLE } else { kind_icon(kind) }, theme::ICON, colour);

        let left = pos2(tile.right() + if is_pill { 6.0 } else { 8.0 }, room.center().y);
        let line = |y: f32, text: String, style| {
            self.text(ui, (left + vec2(0.0, y), Align2::LEFT_CENTER), text, style, (room.right() - left.x, 1))
        };
        let second = (self.zoom > LEGIBLE && !is_pill)
            .then(|| mark.text.clone().or_else(|| words::summary(&picture.graph, node, self.now)));
        let second = second.flatten();
        line(if second.is_some() { -8.0 } else { 0.0 }, kind.title().to_string(), (theme::strong(), tokens.text));
        if let Some(second) = second {
            line(9.0, second, (theme::caption(), mark.state.map_or(tokens.muted, |state| state.colour(tokens))));
        }
    }
}
