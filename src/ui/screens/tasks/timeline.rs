//! A job's timeline: for each task a thin line while it waited, and a bar while it was worked on.

use egui::{Align2, Rangef, Rect, ScrollArea, Sense, Stroke, Ui, pos2, vec2};

use super::{mark, padded, run_state, title, when, worker_name};
use crate::i18n;
use crate::task_bridge::ledger::snapshot::TaskRow;
use crate::task_bridge::rules::Stamp;
use crate::ui::Cx;
use crate::ui::theme::{self, GAP};
use crate::ui::widgets::Row;

/// The share of a row that its track takes.
const TRACK: f32 = 0.56;

/// Returns the task that was clicked.
pub(super) fn show<'a>(ui: &mut Ui, cx: &Cx, tasks: &'a [TaskRow]) -> Option<&'a TaskRow> {
    let tokens = theme::tokens(ui);
    let now = Stamp::from_millis(cx.now);
    let end_of = |task: &TaskRow| if task.state.has_ended() { task.since } else { now };
    let start = tasks.first()?.created;
    let end = tasks.iter().map(end_of).max()?;
    let x_of = |track: Rangef, time: Stamp| {
        egui::lerp(track, ((time.0 - start.0) as f64 / (end.0 - start.0).max(1) as f64).clamp(0.0, 1.0) as f32)
    };
    padded(ui, |ui| {
        let width = ui.available_width() * TRACK;
        let (axis, _) = ui.allocate_exact_size(vec2(ui.available_width(), theme::LINE), Sense::hover());
        let track = Rangef::new(axis.right() - GAP * 2.0 - width, axis.right() - GAP * 2.0);
        for (time, anchor) in [
            (start, Align2::LEFT_CENTER),
            (Stamp(start.0.midpoint(end.0)), Align2::CENTER_CENTER),
            (end, Align2::RIGHT_CENTER),
        ] {
            let label = if end.0 - start.0 < 600_000_000 { i18n::clock(time.millis()) } else { when(cx, time) };
            ui.painter().text(pos2(x_of(track, time), axis.center().y), anchor, label, theme::caption(), tokens.muted);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = Row::height(ui, true);
        let mut clicked = None;
        ScrollArea::vertical().id_salt("tasks-timeline").auto_shrink(false).show_rows(
            ui,
            height,
            tasks.len(),
            |ui, range| {
                for task in &tasks[range] {
                    let began = task.began.unwrap_or(end_of(task));
                    let ended = end_of(task);
                    let mut note = format!("{} · {}", worker_name(&task.agent), run_state(task));
                    if task.began.is_some() {
                        note = format!("{note} · {}", i18n::elapsed(ended.millis() - began.millis()));
                    }
                    let row = Row::new(title(&task.title)).mark(mark(task.state)).subtitle(note).show_with(ui, |ui| {
                        ui.add_space(width + GAP * 2.0);
                    });
                    let painter = ui.painter();
                    let y = row.rect.center().y;
                    for x in [track.min, track.center(), track.max] {
                        painter.vline(x, row.rect.y_range(), tokens.hairline_stroke());
                    }
                    painter.hline(x_of(track, task.created)..=x_of(track, began), y, Stroke::new(2.0, tokens.outline));
                    if task.began.is_some() || task.state.has_ended() {
                        let bar = Rect::from_x_y_ranges(x_of(track, began)..=x_of(track, ended), y - 5.0..=y + 5.0);
                        painter.rect_filled(bar.expand2(vec2(1.5, 0.0)), 3.0, mark(task.state).colour(&tokens));
                    }
                    clicked = clicked.or(row.clicked().then_some(task));
                }
            },
        );
        clicked
    })
}
