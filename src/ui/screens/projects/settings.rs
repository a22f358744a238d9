//! The dialog for a project's name and for what its agents may touch, and the one that forgets a project.

use egui::{Context, Label, Ui};

use crate::model::ProjectId;
use crate::model::project::{Access, WriteScope};
use crate::runtime::ProjectView;
use crate::t;
use crate::ui::widgets::{self, Answer, Button, Dialog, Field, Input, switch_row};
use crate::ui::{Cx, Job};

pub(super) struct Settings {
    project: ProjectId,
    name: String,
    access: Access,
    forgetting: bool,
    job: Job<()>,
}

/// The choice of where agents may write, with what it means.
pub(super) fn write_scope(ui: &mut Ui, write: &mut WriteScope) {
    let options = [(WriteScope::Workspace, t!("projects-workspace")), (WriteScope::Project, t!("projects-whole"))];
    let help = match write {
        WriteScope::Workspace => t!("projects-workspace-help"),
        WriteScope::Project => t!("projects-whole-help"),
    };
    Field::new(t!("projects-write")).help(help).show(ui, |ui| widgets::segmented(ui, write, &options));
}

impl Settings {
    pub(super) fn of(known: &ProjectView) -> Self {
        let (project, name, access) = (known.project.id.clone(), known.project.name.clone(), known.project.access);
        Self { project, name, access, forgetting: false, job: Job::default() }
    }

    pub(super) fn forgetting(known: &ProjectView) -> Self {
        Self { forgetting: true, ..Self::of(known) }
    }

    /// Whether the dialog stays open.
    pub(super) fn show(&mut self, ctx: &Context, cx: &Cx) -> bool {
        let Some(known) = cx.view.projects.get(&self.project).filter(|_| self.job.take().is_none()) else {
            return false;
        };
        let (id, error, forgetting) = (self.project.clone(), self.job.error.clone(), self.forgetting);
        let dialog = match forgetting {
            true => Dialog::new("forget project", t!("projects-forget-title", name = &known.project.name))
                .danger(t!("projects-forget-action")),
            false => Dialog::new("project settings", t!("projects-settings-title")).width(520.0).confirm(t!("save")),
        };
        let answer = dialog.busy(self.job.is_busy()).error(error.as_ref()).show(ctx, |ui| match forgetting {
            true => drop(ui.add(Label::new(t!("projects-forget-text")).wrap())),
            false => self.form(ui, known),
        });
        match answer {
            Answer::Confirmed if forgetting => self.job.start(cx.handle.forget_project(id)),
            Answer::Confirmed => self.job.start(cx.handle.set_up_project(id, self.name.clone(), self.access)),
            _ => {}
        }
        answer != Answer::Cancelled
    }

    fn form(&mut self, ui: &mut Ui, known: &ProjectView) {
        let name = Field::new(t!("agents-name")).help(known.project.folder.to_string_lossy());
        name.show(ui, |ui| Input::line(&mut self.name).autofocus().show(ui));
        let (access, stopped) = (&mut self.access, known.desk.open_run().is_none());
        ui.add_enabled_ui(stopped, |ui| write_scope(ui, &mut access.write));
        if !stopped {
            ui.add(Label::new(widgets::caption(t!("projects-scope-locked"))).wrap());
        }
        switch_row(ui, &mut access.git, t!("projects-git"), t!("projects-git-help"));
        switch_row(ui, &mut access.network, t!("projects-network"), t!("projects-network-help"));
        switch_row(ui, &mut access.decline_approvals, t!("projects-decline"), t!("projects-decline-help"));
        ui.add_space(4.0);
        if Button::danger(t!("projects-forget")).show(ui).clicked() {
            (self.forgetting, self.job) = (true, Job::default());
        }
    }
}
