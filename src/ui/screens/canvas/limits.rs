//! The side panel's form for what a run may spend.

use std::ops::RangeInclusive;

use egui::Ui;
use egui::emath::Numeric;

use super::Sheet;
use super::inspector::control;
use crate::t;
use crate::ui::Cx;
use crate::ui::widgets::{Field, divider, muted, name, number, switch_row};
use crate::workflow::{PARALLEL_TURNS, UNBOUNDED_TURNS};

impl Sheet {
    pub(super) fn limits(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        self.lock_form(ui);
        let mut limits = self.editor.graph.limits;
        let settings = &cx.view.settings;
        ui.label(muted(t!("canvas-budget-help")));
        let turns = [t!("canvas-max-turns"), t!("canvas-max-turns-help", turns = UNBOUNDED_TURNS)];
        limit(ui, turns, &mut limits.turns, (UNBOUNDED_TURNS, 1..=1_000_000, ""));
        limit(
            ui,
            [t!("canvas-max-tokens"), t!("canvas-max-tokens-help")],
            &mut limits.tokens,
            (1_000_000, 1000..=100_000_000_000, ""),
        );
        limit(
            ui,
            [t!("canvas-max-time"), t!("canvas-max-time-help")],
            &mut limits.minutes,
            (60, 1..=1_000_000, &t!("settings-minutes")),
        );
        limit(ui, [t!("canvas-reserve"), t!("canvas-reserve-help")], &mut limits.reserve_percent, (10, 1..=99, "%"));
        divider(ui);
        let mut parallel = limits.parallel.unwrap_or(PARALLEL_TURNS);
        let field = Field::new(t!("canvas-parallel")).help(t!("canvas-parallel-help", turns = PARALLEL_TURNS));
        if field.show(ui, |ui| number(ui, &mut parallel, 1..=1000, "")).changed() {
            limits.parallel = Some(parallel).filter(|&parallel| parallel != PARALLEL_TURNS);
        }
        divider(ui);
        let stall = [t!("canvas-stall"), t!("canvas-watchdog-help", seconds = settings.stall_seconds)];
        limit(ui, stall, &mut limits.stall_seconds, (settings.stall_seconds, 1..=86_400, "s"));
        let turn = [t!("canvas-longest-turn"), t!("canvas-watchdog-help", seconds = settings.turn_seconds)];
        limit(ui, turn, &mut limits.turn_seconds, (settings.turn_seconds, 1..=604_800, "s"));
        if limits != self.editor.graph.limits {
            self.editor.edit_by(control(ui), |workflow| workflow.limits = limits);
        }
    }
}

/// A number that can be switched off.
fn limit<N: Numeric>(
    ui: &mut Ui,
    [label, help]: [String; 2],
    value: &mut Option<N>,
    (usual, range, unit): (N, RangeInclusive<N>, &str),
) {
    let mut on = value.is_some();
    if switch_row(ui, &mut on, &label, help).changed() {
        *value = on.then_some(usual);
    }
    if let Some(value) = value {
        ui.horizontal(|ui| {
            ui.add_space(38.0);
            name(&number(ui, value, range, unit), &t!("canvas-value-of", label = label));
        });
    }
}
