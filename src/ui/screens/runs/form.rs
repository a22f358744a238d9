//! The form that starts a harness run.

use std::path::PathBuf;

use egui::Context;

use crate::base::ProjectId;
use crate::base::text::unquoted;
use crate::t;
use crate::task_bridge::Bridge;
use crate::task_bridge::harness::{Request, TURNS};
use crate::ui::theme::icon;
use crate::ui::widgets::*;
use crate::ui::{Cx, Job};

/// What was typed stays until a run has started with it.
#[derive(Default)]
pub(super) struct Form {
    is_open: bool,
    repository: String,
    request: Request,
    picker: FilePicker,
    starting: Job<ProjectId>,
}

impl Form {
    pub fn open(&mut self, cx: &Cx<'_>) {
        if self.request.text.trim().is_empty() {
            let project = cx.project().map(|view| &view.project).filter(|project| !project.is_simulated());
            self.repository = project.map(|project| project.folder.display().to_string()).unwrap_or_default();
            self.request = Request { turns: TURNS, ..Request::default() };
        }
        self.is_open = true;
        self.starting.error = None;
    }

    /// Gives the project of the run that has started.
    pub fn show(&mut self, ctx: &Context, cx: &Cx<'_>) -> Option<ProjectId> {
        if let Some(started) = self.starting.take() {
            *self = Self::default();
            return Some(started);
        }
        if !self.is_open {
            // The form was closed while its run was being started.
            if let Some(error) = self.starting.error.take() {
                cx.handle.notice(error);
            }
            return None;
        }
        if let Some(folder) = self.picker.take() {
            self.repository = folder.display().to_string();
        }
        let is_filled = !self.request.text.trim().is_empty() && !self.repository.trim().is_empty();
        let dialog =
            Dialog::new("harness", t!("harness-new")).width(600.0).confirm(t!("harness-start")).enabled(is_filled);
        let answer = dialog.busy(self.starting.is_busy()).error(self.starting.error.as_ref()).show(ctx, |ui| {
            let request = &mut self.request;
            ui.label(muted(t!("harness-summary")));
            Banner::warning(t!("harness-repository-help")).show(ui);
            Field::new(t!("harness-request")).show(ui, |ui| {
                Input::lines(&mut request.text, 5).hint(t!("harness-request-hint")).autofocus().show(ui)
            });
            Field::new(t!("harness-repository")).show(ui, |ui| {
                let choose =
                    |ui: &mut egui::Ui| Button::outlined(t!("harness-choose")).icon(icon::FOLDER_OPEN).show(ui);
                let (input, choose) = sides(ui, |ui| Input::line(&mut self.repository).code().show(ui), choose);
                if choose.clicked() {
                    self.picker.open(ui, Pick::Folder, rfd::FileDialog::new());
                }
                input
            });
            let turns = Field::new(t!("harness-turns")).help(t!("harness-turns-help"));
            turns.show(ui, |ui| number(ui, &mut request.turns, 1..=10_000, ""));
            switch_row(ui, &mut request.network, t!("harness-network"), t!("harness-network-help"));
            switch_row(ui, &mut request.git, t!("harness-git"), t!("harness-git-help"));
        });
        if answer == Answer::Confirmed {
            // Windows copies a path with quotation marks around it.
            let repository = PathBuf::from(unquoted(&self.repository));
            self.starting.start(Bridge::of(cx.handle).start_harness(Request { repository, ..self.request.clone() }));
        }
        if answer == Answer::Cancelled {
            self.is_open = false;
            self.starting.error = None;
        }
        None
    }
}
