//! The chosen project's queue above the board: how it stands, what it may cost, its settings, and starting it.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{Context, Label, Ui};

use super::add_tasks;
use crate::base::ProjectId;
use crate::runtime::backlog::{Backlog, Card, QueueOutlook};
use crate::runtime::queue::{QueueSettings, QueueStart, QueueStatus};
use crate::ui::screens::estimate::amounts;
use crate::ui::theme::icon;
use crate::ui::widgets::*;
use crate::ui::{Cx, Job};
use crate::workflow::schedule::time_of_day;
use crate::{msg, t};

const MOST_JOBS: usize = 32;

#[derive(Default)]
pub(super) struct QueueBar {
    open: Option<(ProjectId, Form)>,
    saving: Job<()>,
}

enum Form {
    Settings(QueueSettings),
    StartLater { time: String },
}

impl QueueBar {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, backlog: Option<&Backlog>) {
        let Some(known) = cx.project() else { return };
        let project = &known.project.id;
        let queue = cx.view.queues.get(project).cloned().unwrap_or_default();
        let state = match queue.status {
            QueueStatus::Off => State::Idle,
            QueueStatus::StartsAt(_) | QueueStatus::WaitsForQuota(_) => State::Queued,
            QueueStatus::Running => State::Running,
            QueueStatus::WaitsForUser => State::NeedsYou,
            QueueStatus::Halted(_) => State::Failed,
        };
        let status = |ui: &mut Ui| {
            state_mark(ui, state, t!("backlog-queue-of", project = &known.project.name));
            ui.label(queue.status.msg().to_string());
        };
        let mut form = None;
        card_frame(ui).inner_margin(egui::Margin::symmetric(12, 8)).show(ui, |ui| {
            sides(ui, status, |ui| {
                if icon_button(ui, icon::SLIDERS_HORIZONTAL, t!("backlog-queue-settings")).clicked() {
                    form = Some(Form::Settings(queue.settings));
                }
                if queue.status.is_on() {
                    let stop = Button::outlined(t!("backlog-queue-stop")).icon(icon::STOP_CIRCLE);
                    if stop.tooltip(t!("backlog-queue-stop-help")).show(ui).clicked() {
                        cx.handle.stop_queue(project.clone());
                    }
                } else {
                    let is_left = |card: &Card| card.project == *project && card.waits_for_queue();
                    let has_tasks = backlog.is_some_and(|backlog| backlog.cards().any(is_left));
                    if Button::icon_only(icon::CLOCK, t!("backlog-queue-later")).enabled(has_tasks).show(ui).clicked() {
                        form = Some(Form::StartLater { time: "22:00".to_owned() });
                    }
                    // While changes pass, accepting them is the page's main action.
                    let is_main = has_tasks && backlog.is_some_and(|backlog| backlog.passing().is_empty());
                    let start = Button::outlined(t!("backlog-queue-start")).icon(icon::PLAY).main(is_main);
                    if start.enabled(has_tasks).show(ui).clicked() {
                        cx.handle.start_queue(project.clone(), QueueStart::default());
                    }
                }
                add_tasks(ui, cx, Button::outlined);
            });
            if let Some(text) = backlog.and_then(|backlog| backlog.outlooks.get(project)).and_then(outlook_text) {
                ui.add(Label::new(caption(text)).wrap());
            }
        });
        if let Some(form) = form {
            self.open = Some((project.clone(), form));
            self.saving = Job::default();
        }
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &Cx<'_>) {
        if self.saving.take().is_some() {
            self.open = None;
        }
        let Some((project, form)) = &mut self.open else { return };
        let dialog = match form {
            Form::Settings(_) => Dialog::new("queue settings", t!("backlog-queue-settings")).confirm(t!("save")),
            Form::StartLater { .. } => {
                Dialog::new("start later", t!("backlog-queue-later")).confirm(t!("backlog-queue-plan"))
            }
        };
        let answer = dialog.busy(self.saving.is_busy()).error(self.saving.error.as_ref()).show(ctx, |ui| match form {
            Form::Settings(settings) => settings_fields(ui, settings),
            Form::StartLater { time } => {
                let field = Field::new(t!("backlog-queue-time")).help(t!("backlog-queue-time-help"));
                field.show(ui, |ui| Input::line(time).width(96.0).autofocus().show(ui));
            }
        });
        match (answer, form) {
            (Answer::Confirmed, Form::Settings(settings)) => {
                self.saving.start(cx.handle.set_queue_settings(project.clone(), *settings));
            }
            (Answer::Confirmed, Form::StartLater { time }) => match time_of_day(time) {
                Some(at) => {
                    let start = QueueStart { at: Some(at), settings: None };
                    self.saving.start(cx.handle.start_queue(project.clone(), start));
                }
                None => self.saving.error = Some(msg!("backlog-queue-bad-time")),
            },
            (Answer::Cancelled, _) => self.open = None,
            (Answer::Open | Answer::Alternative, _) => {}
        }
    }
}

fn outlook_text(outlook: &QueueOutlook) -> Option<String> {
    let bound = outlook.most_turns.map(|turns| t!("backlog-queue-bound", turns = turns));
    let estimate = outlook.estimate.as_ref().map(|estimate| t!("estimate-queue", amounts = amounts(estimate)));
    let sentences: Vec<String> = bound.into_iter().chain(estimate).collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn settings_fields(ui: &mut Ui, settings: &mut QueueSettings) {
    Field::new(t!("backlog-queue-jobs")).show(ui, |ui| number(ui, &mut settings.jobs, 1..=MOST_JOBS, ""));
    limit(ui, t!("backlog-queue-turns"), &mut settings.turns, 200, 1..=1_000_000, "");
    limit(ui, t!("backlog-queue-tokens"), &mut settings.tokens, 5_000_000, 1000..=10_000_000_000, "");
    limit(ui, t!("backlog-queue-reserve"), &mut settings.reserve_percent, 20, 1..=99, "%");
}

/// A limit that can be switched off. It has the value `usual` when it is switched on.
fn limit<N: Numeric>(
    ui: &mut Ui,
    label: String,
    value: &mut Option<N>,
    usual: N,
    range: RangeInclusive<N>,
    unit: &str,
) {
    let mut is_on = value.is_some();
    let toggle = |ui: &mut Ui| switch(ui, &mut is_on, &label);
    sides(ui, toggle, |ui| {
        if let Some(value) = value {
            name(&number(ui, value, range, unit), &label);
        }
    });
    *value = is_on.then(|| value.unwrap_or(usual));
}
