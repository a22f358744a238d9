//! State marks. Each state has a shape of its own, so that none is told by colour alone.

use std::f32::consts::TAU;
use std::time::Duration;

use egui::{Color32, Pos2, Response, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, WidgetType, pos2, vec2};

use super::{elided, paint_line};
use crate::ui::theme::{self, ICON, Tokens};

const RADIUS: f32 = 5.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// A ring.
    Idle,
    /// A ring with a dot.
    Queued,
    /// A turning arc.
    Running,
    /// A ring with two bars.
    Paused,
    /// A tick.
    Done,
    /// An exclamation mark.
    NeedsYou,
    /// A cross.
    Failed,
}

impl State {
    pub fn colour(self, tokens: &Tokens) -> Color32 {
        match self {
            State::Idle | State::Paused => tokens.muted,
            State::Queued | State::Running => tokens.running,
            State::Done => tokens.done,
            State::NeedsYou => tokens.needs_you,
            State::Failed => tokens.failed,
        }
    }

    /// The colour of its mark's disc, which unlike that of its word is never corrected.
    pub fn fill(self, tokens: &Tokens) -> Color32 {
        match self {
            State::Done => tokens.done_fill,
            State::NeedsYou => tokens.needs_you_fill,
            State::Failed => tokens.failed_fill,
            State::Idle | State::Queued | State::Running | State::Paused => self.colour(tokens),
        }
    }
}

/// Paints the mark into a square of 16 points.
pub fn paint_mark(ui: &Ui, centre: Pos2, state: State) {
    let tokens = theme::tokens(ui);
    let painter = ui.painter();
    let colour = state.colour(&tokens);
    let stroke = Stroke::new(1.5, colour);
    let fill = state.fill(&tokens);
    let sign = tokens.on(fill);
    let line = |points: &[(f32, f32)], colour| {
        painter.line(points.iter().map(|&(x, y)| centre + vec2(x, y)).collect(), Stroke::new(1.5, colour));
    };
    match state {
        State::Idle | State::Queued | State::Paused => painter.circle_stroke(centre, RADIUS - 0.75, stroke),
        State::Running => painter.circle_stroke(centre, RADIUS - 0.75, Stroke::new(1.5, colour.gamma_multiply(0.25))),
        State::Done | State::NeedsYou | State::Failed => {
            painter.circle(centre, RADIUS + 0.75, fill, Stroke::new(0.75, colour))
        }
    };
    match state {
        State::Idle => {}
        State::Queued => drop(painter.circle_filled(centre, 2.0, colour)),
        State::Paused => [-1.4, 1.4].into_iter().for_each(|x| line(&[(x, -2.2), (x, 2.2)], colour)),
        State::Running => {
            let start = turn(ui, centre);
            let arc = (0..=12u8).map(|step| centre + RADIUS * Vec2::angled(start + f32::from(step) * TAU / 36.0));
            painter.add(Shape::line(arc.collect(), stroke));
        }
        State::Done => line(&[(-3.2, 0.2), (-1.0, 2.4), (3.2, -2.2)], sign),
        State::NeedsYou => {
            line(&[(0.0, -3.8), (0.0, 1.0)], sign);
            painter.circle_filled(centre + vec2(0.0, 3.1), 1.0, sign);
        }
        State::Failed => [-2.6, 2.6].into_iter().for_each(|y| line(&[(-2.6, y), (2.6, -y)], sign)),
    }
}

/// The arc's angle. Work lasts for hours, so it turns in steps, and only once a second behind other windows.
fn turn(ui: &Ui, centre: Pos2) -> f32 {
    if ui.style().animation_time == 0.0 || !ui.clip_rect().contains(centre) {
        return -TAU / 4.0;
    }
    let (time, focused) = ui.input(|input| (input.time, input.focused));
    ui.request_repaint_after(Duration::from_millis(if focused { 100 } else { 1000 }));
    (time / 1.4).fract() as f32 * TAU
}

/// The mark alone. `word` is its tooltip and its accessible name.
pub fn state_mark(ui: &mut Ui, state: State, word: impl Into<String>) -> Response {
    let word = word.into();
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(ICON), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, &word));
    paint_mark(ui, rect.center(), state);
    response.on_hover_text(word)
}

/// The mark with its word beside it.
pub fn state_label(ui: &mut Ui, state: State, word: impl Into<String>) -> Response {
    let word = word.into();
    let indent = ICON + 6.0;
    let text = elided(ui, &word, theme::body(), state.colour(&theme::tokens(ui)), ui.max_rect().width() - indent);
    let (rect, response) =
        ui.allocate_exact_size(vec2(indent + text.size().x, text.size().y.max(ICON)), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, &word));
    paint_mark(ui, pos2(rect.left() + ICON / 2.0, rect.center().y), state);
    paint_line(ui, pos2(rect.left() + indent, rect.center().y), text);
    response
}
