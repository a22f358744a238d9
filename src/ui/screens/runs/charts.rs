//! What a run cost, in tokens and time, for each turn and each agent.

use egui::{Align2, CornerRadius, Rect, Sense, Ui, WidgetInfo, WidgetType, pos2, vec2};

use super::view::Go;
use super::{identity, step};
use crate::base::Time;
use crate::i18n::{elapsed, number};
use crate::runtime::runs::timeline::{Tally, Timeline, Turn};
use crate::t;
use crate::ui::theme::{self, GAP, LINE, PAD};
use crate::ui::widgets::{caption, card, elided, muted, page, paint_line, strong};

const HEIGHT: f32 = 104.0;
/// The room for the labels of the scale.
const AXIS: f32 = 56.0;
/// A bar with its gap is no narrower and no wider than this. With more turns, one bar stands for several.
const SLOT: std::ops::RangeInclusive<f32> = 3.0..=56.0;

struct Measure {
    of_turn: fn(&Turn) -> i64,
    of_agent: fn(&Tally) -> i64,
    word: fn(i64) -> String,
    /// The round value at which a scale that has to hold this one ends.
    ceiling: fn(i64) -> i64,
}

const TOKENS: Measure = Measure {
    of_turn: |turn| turn.tokens() as i64,
    of_agent: |agent| agent.tokens as i64,
    word: number,
    ceiling: |most| round_up(most, 10_i64.pow(most.max(10).ilog10())),
};

const TIME: Measure = Measure {
    of_turn: |turn| turn.millis,
    of_agent: |agent| agent.millis,
    word: elapsed,
    ceiling: |most| {
        let step = [2, 10, 60, 600].into_iter().find(|seconds| most <= seconds * 6000).unwrap_or(3600);
        round_up(most, step * 1000)
    },
};

fn round_up(value: i64, step: i64) -> i64 {
    (value.max(1) + step - 1) / step * step
}

pub(super) fn show(ui: &mut Ui, timeline: &Timeline, now: Time) -> Option<Go> {
    page(ui, "usage", |ui| {
        let has_tokens = timeline.agents.iter().any(|agent| agent.tokens > 0);
        let mut measures = Vec::from_iter(has_tokens.then(|| (&TOKENS, t!("runs-tokens"), t!("runs-tokens-per-turn"))));
        measures.push((&TIME, t!("runs-time"), t!("runs-time-per-turn")));
        ui.add_space(-PAD);
        card(ui, |ui| {
            ui.columns(measures.len(), |columns| {
                columns
                    .iter_mut()
                    .zip(&measures)
                    .for_each(|(ui, (measure, title, _))| shares(ui, timeline, measure, title));
            });
        });
        let mut go = None;
        for (measure, _, title) in measures {
            go = go.or(card(ui, |ui| bars(ui, timeline, measure, title, now)).inner);
        }
        go
    })
}

/// A bar for each agent. The names are the legend of the other charts.
fn shares(ui: &mut Ui, timeline: &Timeline, measure: &Measure, title: &str) {
    let tokens = theme::tokens(ui);
    let values = || timeline.agents.iter().map(measure.of_agent);
    let total = values().sum::<i64>();
    let most = values().max().unwrap_or(0).max(1);
    let width = ui.available_width() - GAP;
    ui.horizontal(|ui| {
        ui.label(strong(title));
        ui.label(muted((measure.word)(total)));
    });
    for (place, (agent, value)) in timeline.agents.iter().zip(values()).enumerate() {
        let (rect, response) = ui.allocate_exact_size(vec2(width, LINE + GAP), Sense::hover());
        let figure =
            t!("runs-share", value = (measure.word)(value), percent = (value * 100 + total / 2) / total.max(1));
        let name = format!("{} · {}", agent.name, t!("runs-turn-count", count = agent.turns));
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, format!("{name}: {figure}")));
        let figure = elided(ui, &figure, theme::caption(), tokens.muted, width);
        let y = rect.top() + LINE / 2.0;
        paint_line(
            ui,
            pos2(rect.left(), y),
            elided(ui, &name, theme::body(), tokens.text, width - figure.size().x - GAP),
        );
        paint_line(ui, pos2(rect.left() + width - figure.size().x, y), figure);
        let track = rect.with_min_y(rect.bottom() - 6.0).with_max_x(rect.left() + width);
        ui.painter().rect_filled(track, 3.0, tokens.hover);
        let length = (width * value as f32 / most as f32).max(6.0);
        ui.painter().rect_filled(track.with_max_x(track.left() + length), 3.0, identity(ui, timeline, place).colour);
    }
}

/// A bar for each turn, or for the largest of several. A click leads to that turn.
fn bars(ui: &mut Ui, timeline: &Timeline, measure: &Measure, title: String, now: Time) -> Option<Go> {
    let tokens = theme::tokens(ui);
    let count = timeline.turns.len();
    let group = count.div_ceil(((ui.available_width() - AXIS) / SLOT.start()).max(1.0) as usize).max(1);
    ui.horizontal(|ui| {
        ui.label(strong(&title));
        if group > 1 {
            ui.label(caption(t!("runs-grouped", count = group)));
        }
    });
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT + LINE), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, &title));
    let plot = Rect::from_min_max(rect.min + vec2(AXIS, GAP / 2.0), pos2(rect.right(), rect.top() + HEIGHT));
    let largest = |steps: &[usize]| {
        let turns = steps.iter().filter_map(|&step| Some((step, timeline.steps[step].turn()?)));
        turns.map(|(step, turn)| ((measure.of_turn)(turn), step, turn.agent)).max()
    };
    let bars: Vec<(i64, usize, usize)> = timeline.turns.chunks(group).filter_map(largest).collect();
    let top = (measure.ceiling)(bars.iter().map(|bar| bar.0).max().unwrap_or(0));
    let height = |value: i64| plot.height() * value as f32 / top as f32;
    let painter = ui.painter();
    for value in [0, top / 2, top] {
        let y = (plot.bottom() - height(value)).round();
        painter.hline(plot.x_range(), y + 0.5, tokens.hairline_stroke());
        painter.text(
            pos2(plot.left() - GAP, y),
            Align2::RIGHT_CENTER,
            (measure.word)(value),
            theme::caption(),
            tokens.muted,
        );
    }

    let slot = (plot.width() / bars.len().max(1) as f32).min(*SLOT.end());
    let pointed =
        response.hover_pos().filter(|at| at.x >= plot.left()).map(|at| ((at.x - plot.left()) / slot) as usize);
    let labelled = (if count < 100 { 24.0 } else { 56.0 } / slot).ceil() as usize;
    for (place, &(value, _, agent)) in bars.iter().enumerate() {
        let lane = Rect::from_min_size(plot.min + vec2(slot * place as f32, 0.0), vec2(slot, plot.height()));
        if pointed == Some(place) {
            painter.rect_filled(lane, 2.0, tokens.hover);
        }
        let bar = lane.shrink2(vec2(slot * 0.15, 0.0)).with_min_y(plot.bottom() - height(value).max(1.0));
        let rounding = if slot > 8.0 { CornerRadius { nw: 2, ne: 2, sw: 0, se: 0 } } else { CornerRadius::ZERO };
        painter.rect_filled(bar, rounding, identity(ui, timeline, agent).colour);
        if place % labelled.max(1) == 0 && lane.center().x + GAP < rect.right() {
            let at = lane.center_bottom() + vec2(0.0, GAP / 2.0);
            let text = number((place * group + 1) as i64);
            painter.text(at, Align2::CENTER_TOP, text, theme::caption(), tokens.muted);
        }
    }
    let &(_, step, _) = bars.get(pointed?)?;
    let tip = |ui: &mut Ui| {
        let brief = step::brief(timeline, &timeline.steps[step], now);
        ui.label(strong(brief.title));
        ui.label(muted(brief.figures));
    };
    let response = response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_ui_at_pointer(tip);
    response.clicked().then_some(Go::Timeline(step))
}
