//! The colours and icons of the canvas, and the pen that paints its grid, wires and pins.

use std::sync::Arc;

use egui::emath::TSTransform;
use egui::text::LayoutJob;
use egui::{Align2, Color32, FontId, Galley, Mesh, Painter, Pos2, Rangef, Rect, Shape, Stroke, Ui, Vec2, pos2};

use super::marks::Flow;
use super::picture::{Line, Picture, Pin};
use super::stage::Purpose;
use super::words;
use crate::base::Time;
use crate::runtime::now;
use crate::ui::theme::colour::mix;
use crate::ui::theme::{self, Tokens, icon};
use crate::workflow::arrange::{GRID, is_error_filter, is_label};
use crate::workflow::validate::Problem;
use crate::workflow::{Kind, NodeIndex};

/// No text is smaller than this. What has no room at this size is left out.
const SMALLEST_TEXT: f32 = 11.0;
const PIN_RADIUS: f32 = 4.5;
/// Below this zoom, the name of an output would not fit beside its wire.
const OUTPUTS_NAMED: f32 = 0.7;
/// Below this zoom, pins and dashes are left out.
const DETAILED: f32 = 0.45;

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
        Kind::Each { .. } => icon::LIST_CHECKS,
        Kind::Attempts { .. } => icon::STACK,
        Kind::Pick { .. } => icon::TROPHY,
    }
}

pub fn kind_colour(kind: &Kind, tokens: &Tokens) -> Color32 {
    match kind {
        Kind::Start { .. } | Kind::Schedule(_) => tokens.green,
        Kind::Agent { .. } => tokens.accent,
        Kind::Counter { .. } | Kind::Each { .. } | Kind::Attempts { .. } | Kind::Pick { .. } => tokens.orange,
        Kind::Stop {} => tokens.muted,
        Kind::Status { .. } => wire_colour(kind, tokens),
        Kind::Check { .. } | Kind::Join {} | Kind::Ask { .. } => tokens.violet,
    }
}

pub fn wire_colour(from: &Kind, tokens: &Tokens) -> Color32 {
    match from {
        Kind::Start { .. } => tokens.green,
        Kind::Counter { .. } => tokens.orange,
        _ if is_error_filter(from) => tokens.red,
        _ => tokens.blue,
    }
}

pub fn problem_sign(problem: &Problem, tokens: &Tokens) -> (&'static str, Color32) {
    if problem.hint { (icon::INFO, tokens.amber) } else { (icon::WARNING_CIRCLE, tokens.red) }
}

/// Paints on the screen what is given in the graph's coordinates.
#[derive(Clone)]
pub struct Pen {
    pub painter: Painter,
    pub tokens: Tokens,
    pub to_screen: TSTransform,
    pub now: Time,
}

impl Pen {
    pub fn new(ui: &Ui, to_screen: TSTransform) -> Self {
        Self { painter: ui.painter().clone(), tokens: theme::tokens(ui), to_screen, now: now() }
    }

    pub fn zoom(&self) -> f32 {
        self.to_screen.scaling
    }

    /// The colour of the canvas. Cards are lighter than it in both modes, since a darker card looks disabled.
    pub fn ground(&self) -> Color32 {
        if self.tokens.dark { self.tokens.background } else { self.tokens.panel }
    }

    pub fn paper(&self) -> Color32 {
        self.tokens.sheet_on_panel()
    }

    /// A font size at this zoom. It goes in steps, since each size takes room in the fonts' atlas.
    pub fn font_size(&self, size: f32) -> f32 {
        ((2.0 * size * self.zoom()).floor() / 2.0).max(SMALLEST_TEXT)
    }

    /// A text on one line, which is cut short if it is wider than `width`.
    pub fn line_of_text(&self, text: String, font: FontId, colour: Color32, width: f32) -> Arc<Galley> {
        let mut job = LayoutJob::simple(text, font, colour, width);
        job.wrap.max_rows = 1;
        job.wrap.break_anywhere = true;
        self.painter.layout_job(job)
    }

    pub fn on_screen(&self, path: &[Pos2]) -> Vec<Pos2> {
        path.iter().map(|point| self.to_screen * *point).collect()
    }

    /// Fills the stage.
    pub fn grid(&self, stage: Rect) {
        self.painter.rect_filled(stage, 0.0, self.ground());
        let view = self.to_screen.inverse() * stage;
        let step = GRID * (0.7 / self.zoom()).log2().ceil().max(0.0).exp2();
        let steps =
            |range: Rangef| ((range.min / step).ceil() as i32..=(range.max / step) as i32).map(|n| n as f32 * step);
        let pixel = self.painter.pixels_per_point().recip();
        let size = Vec2::splat((1.4 / pixel).round() * pixel);
        let mut dots = Mesh::default();
        for y in steps(view.y_range()) {
            for x in steps(view.x_range()) {
                let corner = (self.to_screen * pos2(x, y) / pixel).round() * pixel;
                dots.add_colored_rect(Rect::from_min_size(corner, size), self.tokens.border);
            }
        }
        self.painter.add(dots);
    }

    pub fn halo(&self, line: &Line, colour: Color32) {
        self.painter.line(self.on_screen(&line.path), Stroke::new(9.0, colour));
    }

    /// `strength` is 1, or less for a wire that is dimmed.
    pub fn wire(&self, picture: &Picture, line: &Line, flow: Option<Flow>, strength: f32) {
        let from = picture.graph.kind(line.edge.from);
        let to = picture.graph.kind(line.edge.to);
        let hue = wire_colour(if is_error_filter(to) { to } else { from }, &self.tokens);
        let carries = matches!(flow, Some(Flow::Moving | Flow::Active));
        let colour = mix(self.ground(), hue, strength * if carries { 1.0 } else { 0.85 });
        let stroke = Stroke::new((if carries { 3.0 } else { 2.0 } * self.zoom().min(1.2)).max(1.0), colour);
        let scale = self.zoom().max(0.6);

        let mut path = self.on_screen(if self.zoom() < DETAILED { &line.corners } else { &line.path });
        // A wire runs through a label. Only where several meet there does it need to show its direction.
        let is_one_of_several = || picture.graph.entering(line.edge.to).len() > 1;
        if !is_label(to) || is_one_of_several() {
            let end = line.end();
            let tip = self.to_screen * end.at;
            let base = tip + end.outward * 9.0 * scale;
            let wing = end.outward.rot90() * 5.0 * scale;
            self.painter.add(Shape::convex_polygon(vec![tip, base + wing, base - wing], colour, Stroke::NONE));
            path.pop();
            path.push(tip + end.outward * 3.0 * scale);
        }
        if picture.is_way_back(line.edge) && !carries && self.zoom() >= DETAILED {
            self.dashes(&path, stroke);
        } else {
            self.painter.line(path.clone(), stroke);
        }
        if flow == Some(Flow::Moving) {
            self.travelling_dots(&path, colour);
        }
        if let Some(spot) = line.name
            && self.zoom() >= OUTPUTS_NAMED
            && let Some(name) = words::output(from, line.edge.port.position())
        {
            let spot = self.to_screen * spot;
            // The spot is as wide as the longest name, so a shorter one moves up to its pin.
            let is_left = spot.center().x < (self.to_screen * line.start().at).x;
            let anchor = if is_left { Align2::RIGHT_CENTER } else { Align2::LEFT_CENTER };
            let colour = mix(self.ground(), self.tokens.muted, strength);
            self.painter.text(
                anchor.pos_in_rect(&spot),
                anchor,
                name,
                FontId::proportional(self.font_size(11.0)),
                colour,
            );
        }
    }

    /// The dashes are fixed to the canvas, so that they coincide where wires run together.
    fn dashes(&self, path: &[Pos2], stroke: Stroke) {
        let period = 10.0 * self.zoom();
        let clip = self.painter.clip_rect();
        for pair in path.windows(2) {
            let stretch = Rect::from_two_pos(pair[0], pair[1]);
            let axis = usize::from(stretch.height() > stretch.width());
            if stretch.size()[axis] < period {
                self.painter.line_segment([pair[0], pair[1]], stroke);
                continue;
            }
            let origin = self.to_screen.translation[axis];
            let first = stretch.min[axis].max(clip.min[axis]);
            let last = stretch.max[axis].min(clip.max[axis]);
            for number in ((first - origin) / period).floor() as i32..=((last - origin) / period).floor() as i32 {
                let mut ends = [stretch.min; 2];
                ends[0][axis] = (origin + (number as f32 + 0.2) * period).max(first);
                ends[1][axis] = (origin + (number as f32 + 0.8) * period).min(last);
                if ends[0][axis] < ends[1][axis] {
                    self.painter.line_segment(ends, stroke);
                }
            }
        }
    }

    fn travelling_dots(&self, path: &[Pos2], colour: Color32) {
        const SPACING: f32 = 28.0;
        let ctx = self.painter.ctx();
        if ctx.global_style().animation_time == 0.0 {
            return;
        }
        let mut next = (ctx.input(|input| input.time) * 2.5).fract() as f32 * SPACING;
        for pair in path.windows(2) {
            let length = pair[0].distance(pair[1]);
            while next < length {
                self.painter.circle_filled(pair[0].lerp(pair[1], next / length), 4.0 * self.zoom().min(1.0), colour);
                next += SPACING;
            }
            next -= length;
        }
        ctx.request_repaint_after_secs(0.04);
    }

    /// At rest a card shows where its wires begin, and the pins that still lack one. When they are offered, it shows all.
    pub fn pins(&self, picture: &Picture, node: NodeIndex, purpose: Purpose, are_offered: bool) {
        if self.zoom() < DETAILED && !are_offered {
            return;
        }
        let kind = picture.graph.kind(node);
        let radius = PIN_RADIUS * self.zoom().clamp(0.7, 1.3);
        let colour = wire_colour(kind, &self.tokens);
        for &(pin, port) in &picture.cards[node].pins {
            let at = self.to_screen * port.at;
            let is_wired = picture.is_wired(node, pin);
            if is_wired && pin != Pin::In && (are_offered || !is_label(kind)) {
                self.painter.circle_filled(at, radius - 1.0, colour);
            } else if are_offered || (!is_wired && pin != Pin::Out(1) && purpose == Purpose::Edit) {
                let ring = if pin == Pin::In { self.tokens.outline } else { colour };
                self.painter.circle(at, radius - 0.5, self.paper(), Stroke::new(1.5, ring));
            }
            if let Pin::Out(output) = pin
                && are_offered
                && !is_wired
                && let Some(name) = words::output(kind, output)
            {
                let text = self.line_of_text(name, theme::caption(), self.tokens.muted, f32::INFINITY);
                let centre = at + port.outward * (text.size() / 2.0 + Vec2::splat(radius + 4.0));
                self.painter.galley(centre - text.size() / 2.0, text, self.tokens.muted);
            }
        }
    }
}
