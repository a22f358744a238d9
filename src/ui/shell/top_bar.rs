//! The top bar, and starting a run from it: the question for a task, and the reason for a refusal.

use std::sync::Arc;

use egui::{Align, Context, Layout, Ui};

use super::refusal::Refusal;
use super::{is_small, progress};
use crate::base::{MsgKind, ProjectId};
use crate::model::order::Order;
use crate::model::project::Project;
use crate::runtime::{AutoStart, Pending, ProjectView, Question};
use crate::t;
use crate::ui::commands::Command;
use crate::ui::screens::canvas::Act;
use crate::ui::screens::{Screens, inbox};
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::{Answer, Banner, Button, Dialog, Field, Input, chip, elided, explain, muted, state_label};
use crate::ui::{Cx, Intent};
use crate::workflow::cost::Cost;
use crate::workflow::graph::Graph;
use crate::workflow::patch::Patch;

#[derive(Default)]
pub(super) struct TopBar {
    /// The project that the fields below are about.
    project: ProjectId,
    starting: Option<Pending<AutoStart>>,
    refusal: Option<Refusal>,
    /// Why the dialog for the task is open.
    question: Option<Question>,
    task: String,
    cost: Option<(Arc<Project>, Cost)>,
}

impl TopBar {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, screens: &mut Screens, inbox_open: bool) {
        ui.horizontal_centered(|ui| {
            ui.push_id("picker", |ui| {
                ui.set_max_width(ui.available_width() * if is_small(ui) { 0.22 } else { 0.3 });
                screens.project_picker(ui, cx);
            });
            if cx.project().is_some_and(|project| project.project.demo) {
                chip(ui, t!("shell-demo"), theme::tokens(ui).violet).on_hover_text(t!("shell-demo-help"));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if let Some(project) = cx.project() {
                    self.run_buttons(ui, cx, project);
                    let has_room = project.state.open_run().is_none() && !is_small(ui);
                    let new_run =
                        if has_room { Command::NewRun.button(Button::outlined) } else { Command::NewRun.icon_button() };
                    Command::NewRun.offer(ui, cx, new_run);
                }
                let waiting = inbox::count(cx.view);
                if waiting > 0 {
                    let button = Button::bare(t!("shell-need-you", count = waiting)).icon(icon::WARNING_CIRCLE);
                    let button = button.colour(theme::tokens(ui).needs_you).keys(Command::NextInboxItem.spec().keys);
                    let command = if inbox_open { Command::Inbox } else { Command::NextInboxItem };
                    command.offer(ui, cx, button.selected(inbox_open));
                } else {
                    Command::Inbox.offer(ui, cx, Command::Inbox.icon_button().selected(inbox_open));
                }
                Command::ToggleNarrow.offer(ui, cx, Command::ToggleNarrow.icon_button());
                Command::Palette.offer(ui, cx, Command::Palette.icon_button());
                if let Some(project) = cx.project()
                    && ui.available_width() > 200.0
                {
                    ui.add_space(GAP / 2.0);
                    self.progress(ui, cx, project);
                }
            });
        });
    }

    /// The main button, then Pause or Auto Stop where they apply.
    pub fn run_buttons(&self, ui: &mut Ui, cx: &mut Cx<'_>, project: &ProjectView) {
        let running = project.state.is_running();
        let open = project.state.open_run().is_some();
        let labels = [Command::AutoStart.label(), Command::AutoStop.label(), t!("shell-resume")];
        let widths =
            labels.iter().map(|label| elided(ui, label, theme::strong(), ui.visuals().text_color(), 400.0).size().x);
        let width = widths.fold(0.0, f32::max).ceil() + 48.0;
        let (command, button) = match (running, open) {
            (true, _) => (Command::AutoStop, Command::AutoStop.button(Button::danger).tooltip(t!("shell-stop-help"))),
            (false, true) => {
                let resume = Button::filled(t!("shell-resume")).icon(icon::PLAY);
                (Command::AutoStart, resume.keys(Command::AutoStart.spec().keys))
            }
            (false, false) => (Command::AutoStart, Command::AutoStart.button(Button::filled)),
        };
        // The second half of a double click must not undo the first.
        let response = button.min_width(width).enabled(self.starting.is_none()).show(ui);
        if response.clicked() && !response.double_clicked() && !response.triple_clicked() {
            cx.ask(Intent::Command(command));
        }
        if running {
            Command::Pause.offer(ui, cx, Command::Pause.icon_button());
        } else if open && is_small(ui) {
            Command::AutoStop.offer(ui, cx, Command::AutoStop.icon_button());
        } else if open {
            Command::AutoStop.offer(ui, cx, Command::AutoStop.button(Button::outlined));
        }
    }

    /// How far the run has come, or the most that one can cost.
    fn progress(&mut self, ui: &mut Ui, cx: &Cx<'_>, project: &ProjectView) {
        let Some(run) = project.state.open_run() else {
            let cost = self.cost(&project.project);
            if cost != (Cost::Bounded { turns: 0 }) && !project.project.workflow.wires.is_empty() {
                let label =
                    egui::Label::new(muted(cost.label().to_string())).truncate().show_tooltip_when_elided(false);
                explain(ui.add(label), cost.explanation().to_string(), t!("term-turn"));
            }
            return;
        };
        progress::clock(ui, &project.state, run, cx.now);
        ui.label(muted("·"));
        ui.add(egui::Label::new(muted(progress::turns(run))).truncate());
        if ui.available_width() > 120.0 {
            let (state, word) = progress::state(&project.state, run, cx.now);
            ui.add_space(GAP / 2.0);
            ui.scope(|ui| state_label(ui, state, word));
        }
    }

    pub fn cost(&mut self, project: &Arc<Project>) -> Cost {
        self.cost.take_if(|(known, _)| !Arc::ptr_eq(known, project));
        self.cost.get_or_insert_with(|| (project.clone(), Cost::of(&Graph::new(project.workflow.clone())))).1
    }

    pub fn start_or_resume(&mut self, cx: &mut Cx<'_>) {
        let Some(project) = cx.project() else { return };
        if self.starting.is_some() {
            return;
        }
        let id = project.project.id.clone();
        if let Some(inbox_item) = project.state.undecided() {
            cx.ask(crate::ui::Intent::ShowInboxItem { project: id, inbox_item: inbox_item.id });
        } else if project.state.open_run().is_some() {
            cx.handle.order(id, Order::Resume);
        } else {
            self.starting = Some(cx.handle.auto_start(id.clone()));
            self.project = id;
            self.refusal = None;
        }
    }

    pub fn refusal(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        if self.question.is_some() || cx.nav.project.as_ref() != Some(&self.project) {
            return;
        }
        self.refusal = self.refusal.take().and_then(|refusal| refusal.judged_again(cx, &self.project));
        let Some(Refusal { reason: error, .. }) = &self.refusal else { return };
        let invalid = error.kind == MsgKind::InvalidWorkflow;
        let banner = Banner::error(error.to_string());
        if invalid { banner } else { banner.title(t!("shell-not-started")) }.show_with(ui, |ui| {
            if invalid {
                Command::Canvas(Act::Problems).offer(ui, cx, Button::outlined(t!("shell-show-problems")));
            }
            if Button::bare(t!("shell-dismiss")).show(ui).clicked() {
                self.refusal = None;
            }
        });
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        match Pending::take(&mut self.starting) {
            Some(Ok(AutoStart::Started)) => {
                self.question = None;
                self.task.clear();
            }
            Some(Ok(AutoStart::Asks(question))) => {
                if let Question::SameTask { task } = &question {
                    self.task.clone_from(task);
                }
                self.question = Some(question);
            }
            Some(Err(error)) => {
                self.refusal = Some(Refusal::new(error, cx.view, &self.project));
                ctx.request_repaint();
            }
            None => {}
        }
        if let Some(question) = self.question.clone() {
            self.ask_for_task(&question, ctx, cx);
        }
    }

    fn ask_for_task(&mut self, question: &Question, ctx: &Context, cx: &Cx<'_>) {
        let ready = !self.task.trim().is_empty() && self.starting.is_none();
        let mut dialog = Dialog::new("task", t!("shell-task-title")).width(520.0).confirm(t!("shell-task-start"));
        if *question != Question::NoTask {
            dialog = dialog.alternative(t!("shell-task-from-chat"));
        }
        let help = match question {
            Question::NoTask => t!("shell-task-help"),
            Question::SameTask { .. } => t!("shell-task-repeats"),
            Question::SameChat { agent } => t!("shell-task-same-chat", name = agent),
        };
        let error = self.refusal.as_ref().map(|refusal| &refusal.reason);
        let answer = dialog.enabled(ready).busy(self.starting.is_some()).error(error).show(ctx, |ui| {
            let field = Field::new(t!("shell-task")).help(help);
            field.show(ui, |ui| Input::lines(&mut self.task, 5).hint(t!("shell-task-hint")).autofocus().show(ui));
        });
        let offers_stored_task = matches!(question, Question::SameTask { .. });
        let task = match answer {
            Answer::Open => return,
            Answer::Cancelled => {
                self.question = None;
                self.refusal = None;
                if offers_stored_task {
                    self.task.clear();
                }
                return;
            }
            Answer::Confirmed => Some(self.task.trim().to_owned()),
            Answer::Alternative => None,
        };
        if task.is_none()
            && offers_stored_task
            && let Some(known) = cx.view.projects.get(&self.project)
        {
            let mut cleared = known.project.workflow.clone();
            cleared.set_task("");
            cx.handle.edit_workflow(self.project.clone(), Patch::between(&known.project.workflow, &cleared));
        }
        self.refusal = None;
        self.starting = Some(cx.handle.start_as_answered(self.project.clone(), task));
    }
}
