//! New run: the dialog in which the user gives a task to one of the project's workflows.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Context, EventFilter, Id, Ui};

use super::chat::attachments::{self, Intake};
use super::chat::mentions::{self, Mentions};
use super::estimate::EstimateLine;
use super::isolation::Isolation;
use super::queue_options::QueueOptions;
use crate::base::text::excerpt;
use crate::base::{Msg, ProjectId, RunId, WorkflowId};
use crate::model::project::Project;
use crate::runtime::chats::{Attached, Draft};
use crate::runtime::{Pending, ProjectView, RunRequest, WorkflowChoice};
use crate::ui::commands::Command;
use crate::ui::stray_keys::FieldKind;
use crate::ui::theme::{GAP, icon};
use crate::ui::widgets::{Answer, Banner, Dialog, Field, Input, icon_button, select};
use crate::ui::{Cx, Intent, Job};
use crate::workflow::cost::Cost;
use crate::workflow::graph::Graph;
use crate::workflow::validate;
use crate::{msg, t};

#[derive(Default)]
pub struct NewRun {
    /// The project for which the dialog is open.
    open: Option<ProjectId>,
    /// What was typed stays when the dialog is closed, until it has started a run.
    forms: HashMap<ProjectId, Form>,
}

#[derive(Default)]
struct Form {
    task: Draft,
    workflow: WorkflowId,
    outlook: Option<Arc<Outlook>>,
    estimate: EstimateLine,
    mentions: Mentions,
    intake: Intake,
    attaching: Vec<Option<Pending<Attached>>>,
    isolation: Isolation,
    starting: Job<RunId>,
    queue: QueueOptions,
}

/// What is known of a run of the chosen workflow. It is worked out once for each state of the project.
struct Outlook {
    project: Arc<Project>,
    /// The project with the run's write scope, from whose work folder the paths in the task lead.
    as_run: Project,
    graph: Graph,
    /// What it can cost, or why it cannot start.
    cost: Result<Cost, Msg>,
}

impl NewRun {
    pub fn on_intent(&mut self, intent: &Intent, cx: &mut Cx<'_>) {
        let (Intent::Command(Command::NewRun) | Intent::QueueTasks, Some(known)) = (intent, cx.project()) else {
            return;
        };
        let project = &known.project;
        if self.open.replace(project.id.clone()).is_none() {
            let form = self.forms.entry(project.id.clone()).or_default();
            form.workflow = project.workflow.id.clone();
            form.starting.error = None;
            form.isolation.look_at(project, cx);
            if *intent == Intent::QueueTasks {
                form.queue.choose_queue();
            }
        }
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        // A run may start after its dialog has been closed.
        self.forms.retain(|id, form| {
            let Some(run) = form.starting.take() else { return cx.view.projects.contains_key(id) };
            // No chat and no canvas shows a run in a working copy.
            if form.isolation.is_on() && self.open.as_ref() == Some(id) {
                cx.ask(Intent::ShowRun { project: id.clone(), run });
            }
            false
        });
        self.forms.retain(|_, form| form.queue.adding.take().is_none());
        let shown = self.open.as_ref().and_then(|id| self.forms.get_mut(id).zip(cx.view.projects.get(id)));
        let Some((form, known)) = shown else {
            self.open = None;
            return;
        };
        match form.show(ctx, cx, known) {
            Answer::Confirmed => form.start(cx, known),
            Answer::Cancelled => self.open = None,
            Answer::Open | Answer::Alternative => {}
        }
    }
}

impl Form {
    fn show(&mut self, ctx: &Context, cx: &Cx<'_>, known: &ProjectView) -> Answer {
        if let Err(refusal) = attachments::take_checked(&mut self.attaching, &mut self.task) {
            self.starting.error = Some(refusal);
        }
        self.isolation.is_required = self.queue.is_queueing();
        self.isolation.follow(&known.project, cx);
        let outlook = self.outlook(known, cx);
        let takes_task = outlook.graph.start().is_some();
        let has_task = !self.task.text.trim().is_empty() || outlook.graph.task().is_some() || !takes_task;
        let is_ready = has_task && outlook.cost.is_ok() && self.attaching.is_empty();
        let is_ready = is_ready && self.queue.is_ready() && self.isolation.is_ready();
        let is_ready = is_ready && (self.isolation.is_on() || !known.state.is_running());
        let error = if self.queue.is_queueing() { &self.queue.adding.error } else { &self.starting.error }.clone();
        let confirm = self.queue.confirm_label().unwrap_or_else(|| t!("new-run-start"));
        let activity = self.starting.activity().or(self.queue.adding.activity()).cloned();
        let dialog = Dialog::new("new-run", t!("new-run-title")).width(600.0).confirm(confirm);
        let dialog = dialog.busy(self.starting.is_busy()).activity(activity.as_ref());
        dialog.enabled(is_ready).error(error.as_ref()).show(ctx, |ui| {
            ui.add_enabled_ui(takes_task, |ui| self.task_field(ui, cx, &outlook));
            self.workflow_field(ui, &outlook);
            self.estimate.show(ui, cx, &known.project.id, &outlook.graph);
            self.queue.show(ui, cx, &known.project, &mut self.task.text, task_field_id(&known.project));
            self.options(ui, known);
        })
    }

    fn outlook(&mut self, known: &ProjectView, cx: &Cx<'_>) -> Arc<Outlook> {
        let project = &known.project;
        if !project.has_workflow(&self.workflow) {
            self.workflow = project.workflow.id.clone();
        }
        self.outlook.take_if(|seen| !Arc::ptr_eq(&seen.project, project) || seen.graph.id != self.workflow);
        let write = self.isolation.write_scope(project);
        if self.outlook.take_if(|seen| seen.as_run.access.write != write).is_some() {
            self.mentions = Mentions::default();
        }
        let work_out = || {
            let graph = Graph::new(project.workflow_or_empty(&self.workflow));
            let problem = validate::problems(&graph, cx.now, &chrono::Local).into_iter().find(|problem| !problem.hint);
            let cost = match problem {
                _ if graph.nodes.is_empty() => Err(msg!("workflows-empty", name = project.name_of(&graph))),
                Some(problem) => Err(msg!("start-invalid", problem = problem.msg)),
                None => Ok(Cost::of(&graph)),
            };
            let mut as_run = (**project).clone();
            as_run.access.write = write;
            Arc::new(Outlook { project: project.clone(), as_run, graph, cost })
        };
        self.outlook.get_or_insert_with(work_out).clone()
    }

    fn task_field(&mut self, ui: &mut Ui, cx: &Cx<'_>, outlook: &Outlook) {
        let project = &outlook.as_run;
        let id = task_field_id(project);
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        self.attaching.extend(self.intake.take(ui, cx, has_focus).into_iter().map(Some));

        // The list of files takes its keys before the field does, but stands below it, so that the field does not move.
        let chosen = self.mentions.update(ui, cx, project, id, &mut self.task.text, has_focus);
        let hint = match outlook.graph.task() {
            Some(task) => t!("new-run-hint-own", task = excerpt(task, 200)),
            None if outlook.graph.start().is_none() => t!("new-run-hint-no-start"),
            None => t!("new-run-hint"),
        };
        let is_listing = self.mentions.is_open();
        let filter =
            EventFilter { tab: is_listing, escape: is_listing, horizontal_arrows: true, vertical_arrows: true };
        let input = Input::lines(&mut self.task.text, 5).id(id).hint(hint).with(|edit| edit.event_filter(filter));
        // A long list must not push the rest of the dialog out of sight.
        let scroll = egui::ScrollArea::vertical().id_salt(id).max_height(160.0);
        let field = |ui: &mut Ui| scroll.show(ui, |ui| input.autofocus().show(ui)).inner;
        let response = Field::new(t!("canvas-task")).show(ui, field);
        if is_listing {
            FieldKind::KeepsTab.declare(&response);
        }
        if response.changed() {
            self.starting.error = None;
            ui.request_repaint();
        }
        let mut refocus = self.mentions.list(ui, id, &mut self.task.text) || chosen;

        ui.add_space(-GAP);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            self.intake.button(ui, project);
            if icon_button(ui, icon::AT, t!("chat-mention")).clicked() {
                mentions::begin(ui, id, &mut self.task.text);
                refocus = true;
            }
        });
        attachments::row(ui, &mut self.task);
        if refocus {
            response.request_focus();
        }
    }

    fn workflow_field(&mut self, ui: &mut Ui, outlook: &Outlook) {
        let mut field = Field::new(t!("page-workflow")).error(outlook.cost.as_ref().err());
        if let Ok(cost) = outlook.cost {
            field = field.help(cost.explanation().to_string());
        }
        let names = outlook.project.workflow_names();
        if field.show(ui, |ui| select(ui, &mut self.workflow, &names)).changed() {
            ui.request_repaint();
        }
    }

    /// Where and when the run works.
    fn options(&mut self, ui: &mut Ui, known: &ProjectView) {
        self.isolation.show(ui, &known.project);
        if self.isolation.is_on() {
            return;
        }
        if known.state.is_running() {
            Banner::info(t!("new-run-busy")).show(ui);
        } else if known.state.open_run().is_some() {
            Banner::warning(t!("new-run-replaces")).show(ui);
        }
    }

    fn start(&mut self, cx: &Cx<'_>, known: &ProjectView) {
        let mut request =
            RunRequest { workflow: WorkflowChoice::Drawn(self.workflow.clone()), ..RunRequest::default() };
        if self.outlook.as_ref().is_some_and(|outlook| outlook.graph.start().is_some()) {
            request.task = Some(self.task.text.trim().to_owned());
            request.attachments.clone_from(&self.task.attachments);
        }
        let project = known.project.id.clone();
        request.write = Some(self.isolation.write_scope(&known.project));
        if self.queue.is_queueing() {
            return self.queue.add(cx, &known.project, request, self.isolation.setup());
        }
        if self.isolation.is_on() {
            let setup = self.isolation.setup();
            return self.starting.start_long(cx.handle, |handle| handle.start_isolated(project, request, setup));
        }
        cx.handle.select_workflow(project.clone(), self.workflow.clone());
        self.starting.start(cx.handle.start_requested(project, request));
    }
}

fn task_field_id(project: &Project) -> Id {
    Id::new(("new-run-task", &project.id))
}
