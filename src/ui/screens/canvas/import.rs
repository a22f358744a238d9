//! Takes a workflow in from a file, a template or an earlier version, and out to a file.

use egui::Context;
use rfd::FileDialog;

use super::Sheet;
use super::incoming::{Incoming, Placement};
use super::versions::Versions;
use crate::base::Msg;
use crate::runtime::Pending;
use crate::ui::Cx;
use crate::ui::widgets::{Answer, Dialog, FilePicker, Pick};
use crate::workflow::Workflow;
use crate::workflow::templates::Template;
use crate::{msg, t};

#[derive(Default)]
pub struct Transfer {
    /// The dialog with the templates is open.
    pub choosing: bool,
    pub versions: Option<Versions>,
    opening: FilePicker,
    saving: FilePicker,
    reading: Option<Pending<Workflow>>,
    unreadable: Option<Msg>,
    incoming: Option<Incoming>,
}

impl Sheet {
    pub(super) fn pick_import(&mut self, ctx: &Context) {
        self.transfer.opening.open(ctx, Pick::File, FileDialog::new().add_filter(t!("page-workflow"), &["json"]));
    }

    pub(super) fn pick_export(&mut self, ctx: &Context) {
        let dialog = FileDialog::new().add_filter(t!("page-workflow"), &["json"]).set_file_name("workflow.json");
        self.transfer.saving.open(ctx, Pick::Save, dialog);
    }

    /// Shows a workflow for approval.
    pub(super) fn propose(&mut self, workflow: Workflow) {
        self.transfer.incoming = Some(Incoming::new(workflow, &self.editor.graph));
        self.transfer.choosing = false;
    }

    pub(super) fn propose_template(&mut self, template: &'static Template) {
        self.transfer.incoming = Some(Incoming::of_template(template, &self.editor));
        self.transfer.choosing = false;
    }

    fn versions_dialog(&mut self, ctx: &Context) {
        let Some(versions) = &mut self.transfer.versions else { return };
        let answer = versions.show(ctx, &self.editor);
        if answer != Answer::Open {
            self.transfer.versions = None;
        }
        if answer == Answer::Confirmed {
            self.select([]);
            self.show_board(None);
        }
    }

    pub(super) fn transfer_dialogs(&mut self, ctx: &Context, cx: &Cx) {
        self.versions_dialog(ctx);
        self.follow_files(ctx);
        if self.transfer.choosing {
            // The dialog that a template opens would not get the focus in the same frame.
            self.templates_dialog(ctx, cx);
        } else {
            self.approval_dialog(ctx);
        }
    }

    fn follow_files(&mut self, ctx: &Context) {
        let handle = &self.editor.handle;
        if let Some(path) = self.transfer.saving.take() {
            handle.export_workflow(self.editor.project.id.clone(), self.editor.graph.id.clone(), Some(path));
        }
        if let Some(path) = self.transfer.opening.take() {
            self.transfer.reading = Some(handle.read_workflow(path));
        }
        match Pending::take(&mut self.transfer.reading) {
            Some(Ok(workflow)) => self.propose(workflow),
            Some(Err(error)) => self.transfer.unreadable = Some(error),
            None => {}
        }
        if let Some(error) = &self.transfer.unreadable {
            let dialog = Dialog::new("unreadable-workflow", t!("canvas-import-failed")).error(Some(error));
            if dialog.show(ctx, |ui| drop(ui.label(t!("canvas-nothing-changed")))) != Answer::Open {
                self.transfer.unreadable = None;
            }
        }
    }

    fn templates_dialog(&mut self, ctx: &Context, cx: &Cx) {
        let dialog = Dialog::new("templates", t!("canvas-templates-title")).width(620.0);
        if dialog.show(ctx, |ui| self.template_cards(ui, cx)) != Answer::Open {
            self.transfer.choosing = false;
        }
    }

    fn approval_dialog(&mut self, ctx: &Context) {
        let Some(mut incoming) = self.transfer.incoming.take() else { return };
        let handle = self.editor.handle.clone();
        let project = self.editor.project.id.clone();
        let drawn = self.editor.graph.clone();
        let approved = match (incoming.ask(ctx, &drawn), Pending::take(&mut incoming.keeping)) {
            (Answer::Cancelled, _) => return,
            (Answer::Confirmed, _) if incoming.placement == Placement::NewWorkflow => {
                handle.add_workflow(project, incoming.cast(&drawn));
                return;
            }
            (Answer::Confirmed, _) if incoming.placement == Placement::Replace => {
                incoming.keeping = Some(handle.export_workflow(project, drawn.id.clone(), None));
                false
            }
            (_, Some(Err(error))) => {
                incoming.error = Some(error);
                false
            }
            (answer, kept) => answer == Answer::Confirmed || kept.is_some(),
        };
        if !approved {
            self.transfer.incoming = Some(incoming);
        } else if self.editor.import(|workflow| incoming.put_into(workflow)).is_some() {
            self.select([]);
            self.show_board(None);
        } else {
            incoming.error = Some(msg!("edit-during-run"));
            self.transfer.incoming = Some(incoming);
        }
    }
}
