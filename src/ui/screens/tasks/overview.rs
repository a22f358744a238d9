//! The overview of all jobs, and the alerts.

use egui::{Rect, RichText, Sense, Ui, vec2};

use super::forms::Form;
use super::{Tab, Tasks, mark, rows, task_row, title, when};
use crate::task_bridge::Bridge;
use crate::task_bridge::ledger::snapshot::{Focus, Snapshot, Tally, TaskRow};
use crate::task_bridge::rules::State;
use crate::ui::Cx;
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::{self, Banner, Button, Empty, Row};
use crate::{i18n, t};

impl Tasks {
    pub(super) fn overview(&mut self, ui: &mut Ui, cx: &Cx, snapshot: &Snapshot) {
        let contents = &snapshot.contents;
        widgets::page(ui, "tasks-overview", |ui| {
            ui.add(egui::Label::new(widgets::muted(t!("tasks-about"))).wrap());
            idle_warning(ui, cx, snapshot);
            snapshot.daemon.troubles().iter().for_each(|trouble| Banner::warning(trouble.msg().to_string()).show(ui));
            ui.columns_const(|columns: &mut [Ui; State::ALL.len()]| {
                for (ui, state) in columns.iter_mut().zip(State::ALL) {
                    figure(ui, state, contents.tally[state as usize]);
                }
            });
            if !contents.alerts.is_empty() {
                widgets::section(ui, t!("tasks-needs-attention"));
                self.alert_rows(ui, cx, &contents.alerts[..contents.alerts.len().min(3)]);
            }
            ui.add_space(GAP * 2.0);
            let heading = |ui: &mut Ui| ui.label(widgets::heading(t!("tasks-jobs")));
            if widgets::sides(ui, heading, |ui| Button::filled(t!("tasks-new-job")).icon(icon::PLUS).show(ui))
                .1
                .clicked()
            {
                self.forms.open(Form::job());
            }
            rows(ui, |ui| self.job_rows(ui, cx, snapshot));
        });
    }

    /// Draws only the rows in sight.
    fn job_rows(&mut self, ui: &mut Ui, cx: &Cx, snapshot: &Snapshot) {
        let jobs = &snapshot.contents.jobs;
        let height = Row::height(ui, true);
        let row_at = |y: f32| (((y - ui.cursor().top()) / height).max(0.0) as usize).min(jobs.len());
        let first = row_at(ui.clip_rect().top() - height);
        let last = row_at(ui.clip_rect().bottom() + 2.0 * height);
        ui.add_space(first as f32 * height);
        for (job, tally) in &jobs[first..last] {
            let is_current = snapshot.contents.current_job.as_ref() == Some(&job.id);
            let progress = t!("tasks-progress", done = tally[State::Done as usize], all = tally.iter().sum::<u64>());
            let row = Row::new(title(&job.title))
                .icon(icon::BRIEFCASE)
                .subtitle(format!("{progress} · {}", when(cx, job.updated)));
            let response = ui.push_id(&job.id, |ui| {
                row.show_with(ui, |ui| {
                    ui.add_space(GAP / 2.0);
                    tally_bar(ui, tally);
                    if is_current {
                        ui.add_space(GAP / 2.0);
                        widgets::chip(ui, t!("tasks-current"), theme::tokens(ui).accent);
                    }
                })
            });
            if response.inner.clicked() {
                self.tab = Tab::Job;
                self.focus = Focus { job: Some(job.id.clone()), task: None };
            }
        }
        ui.add_space((jobs.len() - last) as f32 * height);
    }

    pub(super) fn alerts(&mut self, ui: &mut Ui, cx: &Cx, snapshot: &Snapshot) {
        let contents = &snapshot.contents;
        if contents.alerts.is_empty() && contents.skipped.is_empty() {
            return Empty::new(icon::CHECK_CIRCLE, t!("tasks-no-alerts")).text(t!("tasks-no-alerts-text")).show(ui);
        }
        widgets::page(ui, "tasks-alerts", |ui| {
            if !contents.skipped.is_empty() {
                let causes: Vec<String> = contents.skipped.iter().take(20).map(ToString::to_string).collect();
                let banner =
                    Banner::warning(causes.join("\n")).title(t!("tasks-skipped", count = contents.skipped.len()));
                if banner.show_with(ui, |ui| Button::outlined(t!("tasks-read-again")).show(ui)).clicked() {
                    Bridge::of(cx.handle).in_ledger(|ledger| ledger.look_at_skipped());
                }
            }
            self.alert_rows(ui, cx, &contents.alerts);
        });
    }

    fn alert_rows(&mut self, ui: &mut Ui, cx: &Cx, tasks: &[TaskRow]) {
        rows(ui, |ui| {
            for task in tasks {
                if task_row(cx, task, task.alert.as_ref().map(ToString::to_string).unwrap_or_default())
                    .show(ui)
                    .clicked()
                {
                    self.open(task);
                }
            }
        });
    }
}

/// Says so if work waits and no daemon hands it out.
fn idle_warning(ui: &mut Ui, cx: &Cx, snapshot: &Snapshot) {
    let queued = snapshot.contents.tally[State::Queued as usize];
    if queued > 0 && !snapshot.daemon.running {
        let start = |ui: &mut Ui| Button::outlined(t!("tasks-start-daemon")).icon(icon::PLAY).show(ui);
        if Banner::info(t!("tasks-no-daemon", count = queued)).show_with(ui, start).clicked() {
            Bridge::of(cx.handle).serve_ledger(true);
        }
        ui.add_space(GAP / 2.0);
    }
}

fn figure(ui: &mut Ui, state: State, count: u64) {
    let tokens = theme::tokens(ui);
    widgets::card(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let number = RichText::new(i18n::number(count as i64));
        let label = state.label().to_string();
        let number = number.font(theme::semibold(22.0)).color(if count == 0 { tokens.muted } else { tokens.text });
        let state = if count == 0 { widgets::State::Idle } else { mark(state) };
        // The mark stands beside the number, since the longest word needs the whole width.
        widgets::sides(ui, |ui| ui.label(number), |ui| widgets::state_mark(ui, state, &label));
        ui.add(egui::Label::new(widgets::muted(label)).truncate());
    });
}

/// The shares of a job's tasks in each state, what has ended first.
fn tally_bar(ui: &mut Ui, tally: &Tally) {
    let tokens = theme::tokens(ui);
    let all = tally.iter().sum::<u64>().max(1) as f32;
    let (rect, response) = ui.allocate_exact_size(vec2(120.0, theme::ICON), Sense::hover());
    let track = Rect::from_center_size(rect.center(), vec2(rect.width(), 4.0));
    ui.painter().rect_filled(track, 2.0, tokens.border);
    let mut left = track.left();
    for state in [State::Done, State::Failed, State::Blocked, State::Running] {
        let right = left + track.width() * tally[state as usize] as f32 / all;
        ui.painter().rect_filled(track.with_min_x(left).with_max_x(right), 2.0, mark(state).fill(&tokens));
        left = right;
    }
    response.on_hover_ui(|ui| {
        for state in State::ALL.into_iter().filter(|state| tally[*state as usize] > 0) {
            widgets::state_label(
                ui,
                mark(state),
                t!("tasks-count", state = state.label(), count = tally[state as usize]),
            );
        }
    });
}
