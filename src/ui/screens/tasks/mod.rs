//! The job ledger, live: overview, a job's tasks and timeline, worker queues, alerts and health.

mod detail;
mod forms;
mod health;
mod job;
mod overview;
mod timeline;
mod workers;

use egui::{Context, CursorIcon, Frame, Label, Margin, Sense, Sides, Ui};

use self::forms::{Form, Forms};
use crate::task_bridge::Bridge;
use crate::task_bridge::ledger::LedgerView;
use crate::task_bridge::ledger::snapshot::{Focus, Snapshot, TaskRow};
use crate::task_bridge::rules::{Stamp, State};
use crate::ui::theme::{self, GAP, PAD, TAB_HEIGHT, icon};
use crate::ui::widgets::{self, Banner, Button, Empty, Row, sides_with};
use crate::ui::{Cx, Intent, Page};
use crate::{i18n, t};

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Overview,
    Job,
    Workers,
    Alerts,
    Health,
}

#[derive(Default)]
pub struct Tasks {
    tab: Tab,
    focus: Focus,
    /// What the runtime has been asked to keep up to date.
    watched: Option<Focus>,
    listing: job::Listing,
    forms: Forms,
}

impl Tasks {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let snapshot = match &LedgerView::of(cx.view).snapshot {
            None => return widgets::page(ui, "tasks", |ui| widgets::placeholder_rows(ui, 6)),
            Some(Err(error)) => {
                return widgets::page(ui, "tasks", |ui| {
                    Banner::error(error.to_string()).title(t!("tasks-unreadable")).show(ui)
                });
            }
            Some(Ok(snapshot)) => snapshot,
        };
        if snapshot.awaits_import {
            return self.offer_import(ui, cx, snapshot);
        }
        self.header(ui, cx, snapshot);
        match self.tab {
            Tab::Overview | Tab::Job if snapshot.contents.jobs.is_empty() => self.invite(ui),
            Tab::Overview => self.overview(ui, cx, snapshot),
            Tab::Job => self.job(ui, cx, snapshot),
            Tab::Workers => self.workers(ui, cx, snapshot),
            Tab::Alerts => self.alerts(ui, cx, snapshot),
            Tab::Health => health::show(ui, cx, snapshot),
        }
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx) {
        if let Some(focus) = self.forms.show(ctx, cx) {
            self.go_to(focus);
        }
        let wanted = (cx.nav.page == Page::Tasks).then(|| self.focus.clone());
        if self.watched != wanted {
            self.watched = wanted.clone();
            Bridge::of(cx.handle).watch_ledger(wanted);
        }
    }

    pub fn on_intent(&mut self, intent: &Intent, cx: &mut Cx) {
        if let Intent::ShowLedgerTask { job, task } = intent {
            self.go_to(Focus { job: Some(job.clone()), task: Some(task.clone()) });
            cx.nav.page = Page::Tasks;
        }
    }

    /// The daemon spends turns whatever page is open, so the status bar says that it runs.
    pub fn status(ui: &mut Ui, cx: &mut Cx) {
        if LedgerView::of(cx.view).serving {
            ui.add_space(PAD);
            let label = Label::new(widgets::caption(t!("tasks-status-dispatching"))).sense(Sense::click());
            if ui.add(label).on_hover_cursor(CursorIcon::PointingHand).clicked() {
                cx.nav.page = Page::Tasks;
            }
        }
    }

    fn header(&mut self, ui: &mut Ui, cx: &Cx, snapshot: &Snapshot) {
        let alerts = snapshot.contents.alerts.len() + snapshot.contents.skipped.len();
        let tabs = [
            (Tab::Overview, t!("tasks-tab-overview")),
            (Tab::Job, t!("tasks-tab-job")),
            (Tab::Workers, t!("tasks-tab-workers")),
            (Tab::Alerts, t!("tasks-tab-alerts", count = alerts)),
            (Tab::Health, t!("tasks-tab-health")),
        ];
        bar(ui, Margin::symmetric(PAD as i8, 0), |ui| {
            let titled = ui.available_width() > 760.0;
            let has_room = ui.available_width() > 600.0;
            let tabs = |ui: &mut Ui| {
                if titled {
                    ui.label(widgets::heading(t!("page-tasks")));
                    ui.add_space(GAP);
                }
                widgets::segmented(ui, &mut self.tab, &tabs)
            };
            let switch = |ui: &mut Ui| daemon_switch(ui, cx, snapshot);
            if has_room {
                sides_with(ui, Sides::new().height(TAB_HEIGHT + GAP), tabs, switch);
            } else {
                sides_with(ui, Sides::new().height(TAB_HEIGHT + GAP), tabs, |_| ());
                sides_with(ui, Sides::new().height(TAB_HEIGHT), switch, |_| ());
            }
        });
    }

    fn invite(&mut self, ui: &mut Ui) {
        Empty::new(icon::LIST_CHECKS, t!("tasks-empty")).text(t!("tasks-empty-text")).show_with(ui, |ui| {
            self.team_button(ui);
            if Button::bare(t!("tasks-new-job")).icon(icon::PLUS).show(ui).clicked() {
                self.forms.open(Form::job());
            }
        });
    }

    fn offer_import(&mut self, ui: &mut Ui, cx: &Cx, snapshot: &Snapshot) {
        let running = snapshot.daemon.running;
        let text = if running { t!("tasks-import-running") } else { t!("tasks-import-text", path = &snapshot.home) };
        let button = Button::filled(t!("tasks-import")).enabled(!running);
        if Empty::new(icon::TRAY_ARROW_DOWN, t!("tasks-import-title")).text(text).action(ui, button) {
            Bridge::of(cx.handle).in_ledger(|_| Ok(()));
        }
    }

    fn open(&mut self, task: &TaskRow) {
        self.go_to(Focus { job: Some(task.job.clone()), task: Some(task.id.clone()) });
    }

    fn go_to(&mut self, focus: Focus) {
        self.tab = Tab::Job;
        self.focus = focus;
        self.listing.show_all();
    }
}

fn daemon_switch(ui: &mut Ui, cx: &Cx, snapshot: &Snapshot) {
    let mut on = LedgerView::of(cx.view).serving;
    if snapshot.daemon.running && snapshot.daemon.pid != Some(std::process::id()) && !on {
        widgets::chip(ui, t!("tasks-daemon-elsewhere"), theme::tokens(ui).running);
    } else if widgets::switch(ui, &mut on, t!("tasks-dispatching"))
        .on_hover_text(t!("tasks-dispatching-help"))
        .changed()
    {
        Bridge::of(cx.handle).serve_ledger(on);
    }
}

fn mark(state: State) -> widgets::State {
    match state {
        State::Queued => widgets::State::Queued,
        State::Running => widgets::State::Running,
        State::Done => widgets::State::Done,
        State::Blocked => widgets::State::NeedsYou,
        State::Failed => widgets::State::Failed,
    }
}

fn run_state(task: &TaskRow) -> String {
    if task.offered { t!("tasks-offered") } else { task.state.label().to_string() }
}

fn worker_name(agent: &str) -> String {
    if agent.is_empty() { t!("tasks-nobody") } else { agent.to_owned() }
}

fn title(text: &str) -> String {
    if text.trim().is_empty() { t!("tasks-untitled") } else { text.to_owned() }
}

fn when(cx: &Cx, time: Stamp) -> String {
    i18n::moment(time.millis(), cx.now)
}

/// A task in any list, with `note` below its title.
fn task_row(cx: &Cx, task: &TaskRow, note: String) -> Row {
    let troubled = task.alert.is_some() && task.state != State::Failed;
    let mark = if troubled { widgets::State::NeedsYou } else { mark(task.state) };
    Row::new(title(&task.title)).mark(mark).subtitle(note).detail(when(cx, task.since))
}

/// A line of controls across the page, with a hairline below it.
fn bar(ui: &mut Ui, margin: Margin, content: impl FnOnce(&mut Ui)) {
    let spacing = std::mem::take(&mut ui.spacing_mut().item_spacing.y);
    Frame::new().inner_margin(margin).show(ui, content);
    widgets::divider(ui);
    ui.spacing_mut().item_spacing.y = spacing;
}

/// Rows of a list touch each other.
fn rows<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        content(ui)
    })
    .inner
}

fn padded<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    Frame::new().inner_margin(Margin::symmetric(PAD as i8, GAP as i8)).show(ui, content).inner
}
