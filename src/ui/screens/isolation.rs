//! The choice to run a task in a working copy, with its write scope and the set-up script that the user approves.

use egui::{ScrollArea, Ui};

use crate::files::{SetupScript, SetupSource};
use crate::model::access::{Grant, WriteScope};
use crate::model::project::Project;
use crate::runtime::Setup;
use crate::runtime::runs::review::StoreAddress;
use crate::t;
use crate::ui::widgets::{error, loading, switch_row};
use crate::ui::{Cx, Job, markdown};

#[derive(Default)]
pub(super) struct Isolation {
    /// `None` until the user has chosen. It is then on for a Git repository.
    chosen: Option<bool>,
    /// There is no choice for a task that goes into the queue.
    pub is_required: bool,
    is_repository: bool,
    looking: Job<bool>,
    keeps_to_workspace: bool,
    /// `None` until it has been looked for.
    script: Option<Option<SetupScript>>,
    finding: Job<Option<SetupScript>>,
    skips_script: bool,
}

impl Isolation {
    /// Call it whenever the dialog opens, since the project's files may have changed.
    pub fn look_at(&mut self, project: &Project, cx: &Cx<'_>) {
        let address = StoreAddress { owner: project.id.clone(), folder: project.folder.clone() };
        self.looking.start(cx.handle.is_repository(address));
        self.script = None;
        self.finding = Job::default();
    }

    pub fn follow(&mut self, project: &Project, cx: &Cx<'_>) {
        self.is_repository = self.looking.take().unwrap_or(self.is_repository);
        self.script = self.finding.take().or(self.script.take());
        if self.is_on() && self.script.is_none() && !self.finding.is_busy() && self.finding.error.is_none() {
            self.finding.start(cx.handle.setup_script(project.id.clone(), Grant::default()));
        }
    }

    pub fn is_on(&self) -> bool {
        self.is_required || self.chosen.unwrap_or(self.is_repository)
    }

    /// Whether the user has seen all that starting would approve.
    pub fn is_ready(&self) -> bool {
        !self.looking.is_busy() && (!self.is_on() || self.script.is_some() || self.finding.error.is_some())
    }

    pub fn write_scope(&self, project: &Project) -> WriteScope {
        if self.is_on() && !self.keeps_to_workspace { WriteScope::Project } else { project.access.write }
    }

    /// The script as it was shown, and never one that has been written since.
    pub fn setup(&self) -> Setup {
        match &self.script {
            Some(Some(script)) if !self.skips_script => Setup::Script(script.text.clone()),
            _ => Setup::NoScript,
        }
    }

    pub fn show(&mut self, ui: &mut Ui, project: &Project) {
        let mut is_on = self.is_on();
        if !self.is_required && switch_row(ui, &mut is_on, t!("isolation-switch"), t!("isolation-help")).changed() {
            self.chosen = Some(is_on);
            ui.request_repaint();
        }
        if !is_on {
            return;
        }
        if project.access.write == WriteScope::Workspace {
            let mut is_whole = !self.keeps_to_workspace;
            switch_row(ui, &mut is_whole, t!("isolation-whole"), t!("isolation-whole-help"));
            self.keeps_to_workspace = !is_whole;
        }
        match (&self.script, &self.finding.error) {
            (Some(Some(script)), _) => {
                let help = match script.source {
                    SetupSource::Project => t!("isolation-script-own"),
                    SetupSource::LockFiles => t!("isolation-script-proposed"),
                };
                let mut runs_script = !self.skips_script;
                switch_row(ui, &mut runs_script, t!("isolation-script"), help);
                self.skips_script = !runs_script;
                let scroll = ScrollArea::vertical().id_salt("set-up").max_height(140.0).min_scrolled_height(140.0);
                scroll.show(ui, |ui| markdown::code(ui, "script", "shell", &script.text));
            }
            (Some(None), _) => {}
            (None, Some(why)) => drop(error(ui, why)),
            (None, None) => loading(ui, t!("isolation-looking")),
        }
    }
}
