//! One task: requirement, result, evidence and history, and what the user can do with it.

use egui::{Frame, Label, ScrollArea, Ui};

use super::forms::{Form, Forms};
use super::{mark, run_state, when, worker_name};
use crate::base::text;
use crate::t;
use crate::task_bridge::Bridge;
use crate::task_bridge::ledger::LedgerView;
use crate::task_bridge::ledger::snapshot::{Detail, TaskRow};
use crate::task_bridge::rules::{Change, Event, State, Task};
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::{self, Banner, Button, MenuItem};
use crate::ui::{Cx, markdown};

/// The history shows so many of the newest events. `task-bridge history` prints all.
const EVENTS: usize = 100;

pub(super) fn show(ui: &mut Ui, cx: &Cx, detail: &Detail, forms: &mut Forms) {
    let Detail { task, row, history, evidence } = detail;
    ScrollArea::vertical().id_salt(&task.id).auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(GAP * 2.0).show(ui, |ui| {
            ui.set_max_width(ui.available_width().min(theme::COLUMN));
            let who = |ui: &mut Ui| {
                widgets::chip(ui, run_state(row), mark(task.state).colour(&theme::tokens(ui)));
                ui.label(widgets::strong(worker_name(&task.assigned_agent)));
            };
            widgets::sides(ui, who, |ui| actions(ui, cx, task, row, forms));
            if let Some(alert) = row.alert.as_ref()
                && (!task.state.has_ended() || task.scheduler.final_notify_error.is_some())
            {
                Banner::warning(alert.to_string()).show(ui);
            }
            let has_daemon = LedgerView::of(cx.view).snapshot.iter().flatten().any(|snapshot| snapshot.daemon.running);
            if task.state == State::Queued && !LedgerView::of(cx.view).serving && !has_daemon {
                Banner::info(t!("tasks-not-dispatching")).show(ui);
            }
            part(ui, t!("tasks-requirement"));
            markdown::show(ui, "requirement", &task.requirement);
            if !task.result.is_empty() {
                part(ui, if task.state.has_ended() { t!("tasks-result") } else { t!("tasks-latest") });
                markdown::show(ui, "result", &task.result);
            }
            if let Some(evidence) = evidence {
                part(ui, t!("tasks-evidence"));
                widgets::card(ui, |ui| match evidence {
                    Ok(text) => markdown::show(ui, "evidence", text),
                    Err(error) => drop(widgets::error(ui, error)),
                });
            }
            part(ui, t!("tasks-history"));
            history.iter().rev().take(EVENTS).for_each(|event| history_line(ui, cx, event));
        });
    });
}

fn part(ui: &mut Ui, name: String) {
    ui.add_space(GAP);
    ui.label(widgets::caption(name));
    ui.add_space(-GAP / 2.0);
}

fn actions(ui: &mut Ui, cx: &Cx, task: &Task, row: &TaskRow, forms: &mut Forms) {
    widgets::more_menu(ui, t!("tasks-more"), |ui| {
        if widgets::menu_item(ui, icon::COPY, t!("tasks-copy-id")) {
            ui.copy_text(task.id.clone());
        }
        let ends =
            [(State::Done, icon::CHECK, t!("tasks-mark-done")), (State::Failed, icon::X, t!("tasks-mark-failed"))];
        for (state, icon, label) in ends {
            if MenuItem::new(label).icon(icon).enabled(state != task.state).show(ui).clicked() {
                let job = task.job_id.clone();
                let id = task.id.clone();
                let result = t!("tasks-ended-by-hand");
                let end = move |task: &mut Task, now| task.set_state(state, &result, now);
                Bridge::of(cx.handle).in_ledger(move |ledger| ledger.change_task(Some(&job), &id, end));
            }
        }
        if MenuItem::new(t!("delete")).icon(icon::TRASH).danger().enabled(task.can_be_deleted()).show(ui).clicked() {
            forms.open(Form::delete(task));
        }
    });
    let is_stuck = row.offered || task.scheduler.last_dispatch_error.is_some();
    let retry = task.state != State::Queued || is_stuck;
    let button = if retry {
        Button::outlined(t!("retry")).icon(icon::ARROW_COUNTER_CLOCKWISE)
    } else {
        Button::outlined(t!("edit")).icon(icon::PENCIL_SIMPLE)
    };
    if button.show(ui).clicked() {
        forms.open(Form::change_task(task, retry));
    }
}

fn history_line(ui: &mut Ui, cx: &Cx, event: &Event) {
    let (what, words) = match &event.change {
        Change::Created { .. } => (t!("tasks-event-created"), None),
        Change::Imported { state } => (t!("tasks-event-imported", state = state.label()), None),
        Change::Edited { requirement } => (t!("tasks-event-edited"), Some(requirement)),
        Change::Assigned { agent } => (t!("tasks-event-assigned", agent = worker_name(agent)), None),
        Change::Requeued => (t!("tasks-event-requeued"), None),
        Change::Dispatched { agent } => (t!("tasks-event-dispatched", agent = agent), None),
        Change::DispatchFailed(fault) => (t!("tasks-event-dispatch-failed", cause = &fault.cause), None),
        Change::Reminded { agent } => (t!("tasks-event-reminded", agent = agent), None),
        // A worker that says nothing when it starts has "claimed" as its words.
        Change::StateSet { state: State::Running, result } => {
            (t!("tasks-event-started"), Some(result).filter(|words| *words != "claimed"))
        }
        Change::StateSet { state, result } => (state.label().to_string(), Some(result)),
        Change::Progress { result } => (t!("tasks-event-progress"), Some(result)),
        Change::LateProgress { result } => (t!("tasks-event-late"), Some(result)),
        Change::Notified { agent } => (t!("tasks-event-notified", agent = agent), None),
        Change::NotifyFailed(fault) => (t!("tasks-event-notify-failed", cause = &fault.cause), None),
        Change::MarkedNotified => (t!("tasks-event-marked"), None),
        Change::FollowedUp => (t!("tasks-event-followed-up"), None),
    };
    ui.with_layout(egui::Layout::left_to_right(egui::Align::Min), |ui| {
        ui.label(widgets::muted(when(cx, event.at)));
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.add(Label::new(what).wrap().selectable(true));
            if let Some(words) = words.filter(|words| !words.is_empty()) {
                ui.add(Label::new(widgets::muted(text::excerpt(words, 300))).wrap().selectable(true));
            }
        });
    });
}
