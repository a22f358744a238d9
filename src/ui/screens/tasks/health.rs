//! The daemon, the way that messages go, and the latest errors.

use egui::{Label, Ui};

use super::when;
use crate::task_bridge::ledger::LedgerView;
use crate::task_bridge::ledger::snapshot::Snapshot;
use crate::task_bridge::rules::Stamp;
use crate::ui::Cx;
use crate::ui::widgets::{self, State};
use crate::{i18n, t};

pub(super) fn show(ui: &mut Ui, cx: &Cx, snapshot: &Snapshot) {
    let daemon = &snapshot.daemon;
    let (state, words) = match (LedgerView::of(cx.view).serving, daemon.running) {
        (true, _) => (State::Done, t!("tasks-daemon-here")),
        (_, true) => (State::Done, t!("tasks-daemon-process", pid = daemon.pid.unwrap_or_default().to_string())),
        _ if daemon.pid_file_stale => (State::Failed, t!("tasks-daemon-died")),
        _ => (State::Idle, t!("tasks-daemon-stopped")),
    };
    let beat = daemon.heartbeat.as_ref().and_then(|beat| serde_json::from_value::<Stamp>(beat["at"].clone()).ok());
    let openclaw = match (&snapshot.capture, snapshot.has_openclaw) {
        (Some(file), _) => t!("tasks-capturing", path = file),
        (None, true) => t!("tasks-openclaw-found"),
        (None, false) => t!("ledger-openclaw-missing"),
    };
    widgets::page(ui, "tasks-health", |ui| {
        widgets::card(ui, |ui| {
            egui::Grid::new("tasks-health").num_columns(2).spacing([24.0, 4.0]).show(ui, |ui| {
                ui.label(widgets::muted(t!("tasks-daemon")));
                widgets::state_label(ui, state, words);
                ui.end_row();
                for (name, value) in [
                    (t!("tasks-heartbeat"), beat.map_or_else(|| t!("tasks-never"), |at| when(cx, at))),
                    (t!("tasks-under-way"), i18n::number(snapshot.contents.under_way as i64)),
                    (t!("tasks-openclaw"), openclaw),
                    (t!("tasks-folder"), snapshot.home.display().to_string()),
                ] {
                    ui.label(widgets::muted(name));
                    ui.add(Label::new(value).wrap().selectable(true));
                    ui.end_row();
                }
            });
        });
        widgets::section(ui, t!("tasks-errors"));
        if snapshot.errors.is_empty() {
            ui.label(widgets::muted(t!("tasks-no-errors")));
        }
        for error in snapshot.errors.iter() {
            ui.horizontal_top(|ui| {
                ui.label(widgets::muted(when(cx, error.at)));
                ui.add(Label::new(error.msg().to_string()).wrap().selectable(true));
            });
        }
    });
}
