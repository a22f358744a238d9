//! The picker of a project's workflows, and the dialogs that add, rename and delete one.

use egui::{Context, Ui};

use crate::base::{ProjectId, WorkflowId};
use crate::t;
use crate::ui::commands::Command;
use crate::ui::widgets::{self, Answer, Dialog, Field, Input, MenuItem, divider, menu, title_box};
use crate::ui::{Cx, Intent, Job, Page};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkflowAction {
    New,
    Duplicate,
    Rename,
    Delete,
}

#[derive(Default)]
pub struct Workflows {
    open: Option<Form>,
}

/// It names its workflow, since another window may select a different one meanwhile.
struct Form {
    action: WorkflowAction,
    project: ProjectId,
    workflow: WorkflowId,
    name: String,
    job: Job<()>,
}

/// The selected workflow's name, which opens the list of them all.
pub fn picker(ui: &mut Ui, cx: &mut Cx<'_>) {
    let Some(known) = cx.project() else { return };
    let project = &known.project;
    let button = title_box(ui, project.name_of(&project.workflow));
    widgets::name(&button, &t!("workflows-picker"));
    menu(&button, |ui| {
        for (id, name) in project.workflow_names() {
            if MenuItem::new(name).checked(id == project.workflow.id).show(ui).clicked() {
                cx.handle.select_workflow(project.id.clone(), id);
            }
        }
        divider(ui);
        for action in [WorkflowAction::New, WorkflowAction::Duplicate, WorkflowAction::Rename, WorkflowAction::Delete] {
            let command = Command::Workflow(action);
            let item = MenuItem::new(command.label()).icon(command.spec().icon);
            let item = if action == WorkflowAction::Delete { item.danger() } else { item };
            if item.show(ui).clicked() {
                cx.ask(Intent::Command(command));
            }
        }
    });
}

impl Workflows {
    pub fn on_intent(&mut self, intent: &Intent, cx: &mut Cx<'_>) {
        let (Intent::Command(Command::Workflow(action)), Some(known)) = (intent, cx.project()) else { return };
        let project = &known.project;
        let current = project.name_of(&project.workflow);
        let name = match action {
            WorkflowAction::New => project.free_workflow_name(&t!("page-workflow"), None),
            WorkflowAction::Duplicate => project.free_workflow_name(current, None),
            WorkflowAction::Rename | WorkflowAction::Delete => current.to_owned(),
        };
        let workflow = project.workflow.id.clone();
        self.open = Some(Form { action: *action, project: project.id.clone(), workflow, name, job: Job::default() });
        cx.nav.page = Page::Workflow;
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        let Some(form) = &mut self.open else { return };
        let is_done = form.job.take().is_some();
        match form.ask(ctx) {
            _ if is_done => self.open = None,
            Answer::Confirmed => form.submit(cx),
            Answer::Cancelled => self.open = None,
            Answer::Open | Answer::Alternative => {}
        }
    }
}

impl Form {
    fn ask(&mut self, ctx: &Context) -> Answer {
        let (title, button) = match self.action {
            WorkflowAction::New => (t!("workflows-new-title"), t!("workflows-create")),
            WorkflowAction::Duplicate => (t!("workflows-duplicate-title"), t!("workflows-create")),
            WorkflowAction::Rename => (t!("workflows-rename-title"), t!("workflows-rename-confirm")),
            WorkflowAction::Delete => {
                let dialog = Dialog::new("delete-workflow", t!("workflows-delete-title", name = &self.name));
                let dialog = dialog.danger(t!("delete")).busy(self.job.is_busy()).error(self.job.error.as_ref());
                return dialog.show(ctx, |ui| drop(ui.label(t!("workflows-delete-text"))));
            }
        };
        let dialog = Dialog::new("workflow-name", title).confirm(button).enabled(!self.name.trim().is_empty());
        dialog.busy(self.job.is_busy()).show(ctx, |ui| {
            let field = Field::new(t!("workflows-name")).help(t!("workflows-name-help"));
            self.job.field(ui, field, Input::line(&mut self.name).autofocus());
        })
    }

    fn submit(&mut self, cx: &Cx<'_>) {
        let project = self.project.clone();
        let workflow = self.workflow.clone();
        let name = self.name.clone();
        self.job.start(match self.action {
            WorkflowAction::New => cx.handle.new_workflow(project, name, None),
            WorkflowAction::Duplicate => cx.handle.new_workflow(project, name, Some(workflow)),
            WorkflowAction::Rename => cx.handle.rename_workflow(project, workflow, name),
            WorkflowAction::Delete => cx.handle.delete_workflow(project, workflow),
        });
    }
}
