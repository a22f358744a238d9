//! The dialog for a project's name and for what its agents may touch, and the one that forgets a project.

use egui::{Context, Label, Ui};

use crate::base::{Lang, Msg, ProjectId};
use crate::model::access::{Access, Network, WriteScope};
use crate::runtime::ProjectView;
use crate::t;
use crate::ui::widgets::{self, Answer, Button, Dialog, Field, Input, switch_row};
use crate::ui::{Cx, Job};

pub(super) struct Settings {
    project: ProjectId,
    name: String,
    language: Lang,
    access: Access,
    /// These two lists as the user types them.
    hosts: String,
    variables: String,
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
        let access = known.project.access.clone();
        Self {
            project: known.project.id.clone(),
            name: known.project.name.clone(),
            language: known.project.lang,
            hosts: access.package_hosts().join(", "),
            variables: access.variables.join(", "),
            access,
            forgetting: false,
            job: Job::default(),
        }
    }

    pub(super) fn forgetting(known: &ProjectView) -> Self {
        Self { forgetting: true, ..Self::of(known) }
    }

    /// Whether the dialog stays open.
    pub(super) fn show(&mut self, ctx: &Context, cx: &Cx) -> bool {
        let Some(known) = cx.view.projects.get(&self.project) else { return false };
        if self.job.take().is_some() {
            return false;
        }
        let id = self.project.clone();
        let error = self.job.error.clone();
        let forgetting = self.forgetting;
        let dialog = if forgetting {
            Dialog::new("forget project", t!("projects-forget-title", name = &known.project.name))
                .danger(t!("projects-forget-action"))
        } else {
            Dialog::new("project settings", t!("projects-settings-title")).width(520.0).confirm(t!("save"))
        };
        let answer = dialog.busy(self.job.is_busy()).error(error.as_ref()).show(ctx, |ui| {
            if forgetting {
                ui.add(Label::new(t!("projects-forget-text")).wrap());
            } else {
                self.form(ui, known);
            }
        });
        match answer {
            Answer::Confirmed if forgetting => self.job.start(cx.handle.forget_project(id)),
            Answer::Confirmed => match self.chosen_access() {
                Ok(access) => {
                    if self.language != known.project.lang {
                        cx.handle.set_project_language(id.clone(), self.language);
                    }
                    self.job.start(cx.handle.set_up_project(id, self.name.clone(), access));
                }
                Err(error) => self.job.error = Some(error),
            },
            _ => {}
        }
        answer != Answer::Cancelled
    }

    fn chosen_access(&self) -> Result<Access, Msg> {
        let mut access = self.access.clone();
        if access.network == Network::Packages {
            access.set_hosts(&self.hosts)?;
        }
        access.set_variables(&self.variables)?;
        Ok(access)
    }

    fn network(&mut self, ui: &mut Ui) {
        let network = &mut self.access.network;
        let options = [
            (Network::None, t!("sandbox-network-none")),
            (Network::Packages, t!("sandbox-network-packages")),
            (Network::All, t!("sandbox-network-all")),
        ];
        let help = match network {
            Network::None => t!("sandbox-network-none-help"),
            Network::Packages => t!("sandbox-network-packages-help"),
            Network::All => t!("sandbox-network-all-help"),
        };
        Field::new(t!("sandbox-network")).help(help).show(ui, |ui| widgets::segmented(ui, network, &options));
        if *network != Network::Packages {
            return;
        }
        let hosts = Field::new(t!("sandbox-hosts")).help(t!("sandbox-hosts-help"));
        hosts.show(ui, |ui| Input::lines(&mut self.hosts, 3).code().show(ui));
        let usual = Access::default().package_hosts().join(", ");
        if self.hosts != usual && Button::bare(t!("sandbox-hosts-reset")).show(ui).clicked() {
            self.hosts = usual;
        }
    }

    fn form(&mut self, ui: &mut Ui, known: &ProjectView) {
        let name = Field::new(t!("agents-name")).help(known.project.folder.to_string_lossy());
        name.show(ui, |ui| Input::line(&mut self.name).autofocus().show(ui));
        let access = &mut self.access;
        let stopped = known.state.open_run().is_none();
        let languages = [(Lang::De, "Deutsch".to_owned()), (Lang::En, "English".to_owned())];
        Field::new(t!("projects-language"))
            .help(t!("projects-language-help"))
            .show(ui, |ui| widgets::segmented(ui, &mut self.language, &languages));
        ui.add_enabled_ui(stopped, |ui| write_scope(ui, &mut access.write));
        if !stopped {
            ui.add(Label::new(widgets::caption(t!("projects-scope-locked"))).wrap());
        }
        self.network(ui);
        let variables = Field::new(t!("sandbox-variables")).help(t!("sandbox-variables-help"));
        variables.show(ui, |ui| Input::line(&mut self.variables).hint(t!("sandbox-variables-hint")).show(ui));
        let access = &mut self.access;
        switch_row(ui, &mut access.git, t!("projects-git"), t!("projects-git-help"));
        switch_row(ui, &mut access.decline_approvals, t!("projects-decline"), t!("projects-decline-help"));
        ui.add_space(4.0);
        if Button::danger(t!("projects-forget")).show(ui).clicked() {
            self.forgetting = true;
            self.job = Job::default();
        }
    }
}
