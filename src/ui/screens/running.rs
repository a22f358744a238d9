//! The commands that run now: Checks with their live output, and what agents have left running.

use std::time::Duration;

use egui::{Context, CursorIcon, Label, RichText, ScrollArea, Sense, Ui};

use super::chat::work::readable;
use crate::base::text::excerpt;
use crate::base::{ProjectId, Time};
use crate::runtime::{BackgroundCommand, RunningCheck};
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::{
    Answer, Button, Dialog, State, caption, card, divider, dotted, muted, sides, state_mark, strong,
};
use crate::ui::{Cx, Intent};
use crate::{i18n, t};

const OUTPUT_HEIGHT: f32 = 240.0;

/// A Check that is quicker than this, in milliseconds, does not move the page for a banner.
const BANNER_DELAY: i64 = 1000;

/// What the status bar must have left to name a step of a run's preparation.
const ROOM_FOR_STEP: f32 = 240.0;

#[derive(Default)]
pub(super) struct RunningCommands {
    is_open: bool,
    /// The Checks that the dialog shows. One that ends stays, so that what is being read does not vanish.
    checks: Vec<RunningCheck>,
}

impl RunningCommands {
    /// For the status bar, which lays its items out from the right.
    pub fn status(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let view = cx.view;
        if !view.background.is_empty() {
            self.status_item(ui, t!("background-count", count = view.background.len()));
        }
        if !view.checks.is_empty() {
            self.status_item(ui, t!("check-running-count", count = view.checks.len()));
        }
        if !view.preparations.is_empty() {
            ui.request_repaint_after(Duration::from_secs(1));
        }
        if let Some(step) = view.preparations.iter().find_map(|preparation| preparation.activity.slow_step())
            && ui.available_width() > ROOM_FOR_STEP
        {
            ui.add_space(GAP);
            ui.label(caption(step.to_string()).color(theme::tokens(ui).running));
            ui.add_space(GAP);
        }
    }

    fn status_item(&mut self, ui: &mut Ui, text: String) {
        let colour = theme::tokens(ui).running;
        ui.add_space(GAP);
        let label = ui.add(Label::new(caption(text).color(colour)).sense(Sense::click()));
        self.is_open |= label.on_hover_cursor(CursorIcon::PointingHand).clicked();
        ui.label(RichText::new(icon::TERMINAL_WINDOW).font(theme::icons(13.0)).color(colour));
        ui.add_space(GAP);
    }

    /// Above the page: the oldest Check of the chosen project, with the last line that it printed.
    pub fn banner(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let Some(check) = cx.view.checks.iter().find(|check| Some(&check.project) == cx.nav.project.as_ref()) else {
            return;
        };
        let time = elapsed(ui, check.since, cx.now);
        if cx.now - check.since < BANNER_DELAY {
            return;
        }
        let output = readable(&check.output);
        let last_line = output.lines().rfind(|line| !line.trim().is_empty()).unwrap_or(&check.command);
        let summary = |ui: &mut Ui| {
            ui.add_space(PAD);
            state_mark(ui, State::Running, t!("widget-working"));
            ui.label(if check.is_ending { t!("check-ending") } else { t!("kind-check") });
            ui.label(caption(time));
            ui.add(Label::new(muted(excerpt(last_line, 200)).monospace()).truncate());
        };
        self.is_open |= sides(ui, summary, |ui| Button::bare(t!("check-show-output")).show(ui).clicked()).1;
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        if !self.is_open {
            return self.checks.clear();
        }
        for shown in &mut self.checks {
            if let Some(ended) = cx.view.ended_checks.iter().find(|ended| is_same(shown, ended)) {
                shown.clone_from(ended);
            }
        }
        for running in &cx.view.checks {
            // The next run of a command takes the place of the one before it.
            let is_replaced = |shown: &&mut RunningCheck| {
                let is_same_command = shown.project == running.project && shown.command == running.command;
                is_same_command && (shown.ticket == running.ticket || !is_running(shown, cx))
            };
            match self.checks.iter_mut().find(is_replaced) {
                Some(shown) => shown.clone_from(running),
                None => self.checks.push(running.clone()),
            }
        }
        let view = cx.view;
        let answer = Dialog::new("running commands", t!("running-title")).width(720.0).show(ctx, |ui| {
            for check in &self.checks {
                ui.push_id((&check.project, check.ticket), |ui| card(ui, |ui| check_card(ui, cx, check)));
            }
            for left in &view.background {
                let shown = ui.push_id((&left.chat, &left.item), |ui| card(ui, |ui| background_card(ui, cx, left)));
                self.is_open &= shown.inner.inner == Answer::Open;
            }
            if !view.background.is_empty() {
                ui.label(muted(t!("background-help")));
            } else if self.checks.is_empty() {
                ui.label(muted(t!("running-none")));
            }
        });
        self.is_open &= answer == Answer::Open;
    }
}

fn is_running(shown: &RunningCheck, cx: &Cx<'_>) -> bool {
    cx.view.checks.iter().any(|check| is_same(shown, check))
}

fn is_same(one: &RunningCheck, other: &RunningCheck) -> bool {
    one.project == other.project && one.ticket == other.ticket
}

fn elapsed(ui: &Ui, since: Time, now: Time) -> String {
    ui.request_repaint_after(Duration::from_secs(1));
    i18n::elapsed(now - since)
}

fn title(cx: &Cx<'_>, name: &str, project: Option<&ProjectId>) -> RichText {
    let project = project.and_then(|id| cx.view.projects.get(id)).map_or("", |view| &view.project.name);
    strong(dotted(&[name, project]))
}

fn command_line(ui: &mut Ui, command: &str) {
    ui.add(Label::new(RichText::new(excerpt(command, 400)).monospace()).wrap().selectable(true));
}

fn check_card(ui: &mut Ui, cx: &Cx<'_>, check: &RunningCheck) {
    let (state, word) = if !is_running(check, cx) {
        match check.passed {
            Some(true) => (State::Done, t!("check-passed")),
            Some(false) => (State::Failed, t!("check-failed")),
            None => (State::Idle, t!("check-ended")),
        }
    } else if check.is_ending {
        (State::Running, t!("check-ending"))
    } else {
        (State::Running, elapsed(ui, check.since, cx.now))
    };
    let heading = |ui: &mut Ui| {
        state_mark(ui, state, &word);
        ui.label(title(cx, &t!("kind-check"), Some(&check.project)));
    };
    sides(ui, heading, |ui| ui.label(caption(&word)));
    command_line(ui, &check.command);
    divider(ui);
    output_view(ui, &check.output);
}

/// A Check's output, which stays scrolled to its end unless the reader leaves it.
pub(super) fn output_view(ui: &mut Ui, output: &str) {
    let output = readable(output);
    let text = if output.trim().is_empty() { muted(t!("check-no-output")) } else { muted(output.trim()).monospace() };
    let scroll = ScrollArea::vertical().max_height(OUTPUT_HEIGHT).min_scrolled_height(OUTPUT_HEIGHT);
    scroll.auto_shrink(false).stick_to_bottom(true).show(ui, |ui| ui.add(Label::new(text).wrap().selectable(true)));
}

/// Says whether the dialog stays open.
fn background_card(ui: &mut Ui, cx: &mut Cx<'_>, left: &BackgroundCommand) -> Answer {
    let name = title(cx, &left.agent, left.project.as_ref());
    let since = t!("background-since", time = i18n::moment(left.since, cx.now));
    let heading = |ui: &mut Ui| {
        ui.label(name);
        ui.label(caption(since));
    };
    let buttons = |ui: &mut Ui| {
        if Button::outlined(t!("background-end")).icon(icon::STOP).show(ui).clicked() {
            cx.handle.end_background_command(left.chat.clone(), left.item.clone());
        }
        if !Button::bare(t!("inbox-open-chat")).show(ui).clicked() {
            return Answer::Open;
        }
        cx.ask(Intent::ShowChat { chat: left.chat.clone(), turn: None });
        Answer::Cancelled
    };
    let (_, answer) = sides(ui, heading, buttons);
    command_line(ui, &left.command);
    answer
}
