//! An agent's structured actions: their list, and the dialog that adds or edits one.

use egui::{Context, Ui};

use super::Subject;
use crate::base::text::same_name;
use crate::base::{Msg, NodeId};
use crate::ui::Cx;
use crate::ui::theme::{self, icon};
use crate::ui::widgets::{self, Answer, Button, Dialog, Field, Input, Row, icon_button, switch_row};
use crate::workflow::validate::file_fault;
use crate::workflow::{Action, Kind, Workflow, is_failure, same_status, status_title};
use crate::{msg, t};

pub struct ActionDialog {
    /// The action that is being edited. `None` for a new one.
    original: Option<Action>,
    action: Action,
    file: String,
    /// Faults are shown only once the user has tried to save.
    fault: Option<Msg>,
}

pub fn list(ui: &mut Ui, cx: &Cx, subject: &Subject, dialog: &mut Option<ActionDialog>) {
    for (index, action) in subject.agent.actions.iter().enumerate() {
        let name = format!("{} → {}", action.action, action.target);
        let mut row = Row::new(&name).icon(icon::SIGNPOST);
        if let Some(file) = &action.file {
            row = row.detail(file);
        }
        let controls = |ui: &mut Ui| {
            if icon_button(ui, icon::TRASH, t!("action-remove", name = &name)).clicked() {
                let removed = action.clone();
                subject.change(cx, move |agent| agent.actions.retain(|other| *other != removed));
            }
            if icon_button(ui, icon::PENCIL_SIMPLE, t!("action-edit-this", name = &name)).clicked() {
                *dialog = Some(ActionDialog::new(Some(action), &subject.known.project.workflow));
            }
            widgets::chip(ui, status_title(&action.status).to_string(), theme::tokens(ui).blue);
        };
        ui.push_id(index, |ui| row.sense(egui::Sense::hover()).show_with(ui, controls));
    }
    let workflow = &subject.known.project.workflow;
    let add = Button::outlined(t!("action-add")).icon(icon::PLUS).enabled(!workflow.statuses.is_empty()).show(ui);
    if add.on_disabled_hover_text(t!("action-needs-status")).clicked() {
        *dialog = Some(ActionDialog::new(None, workflow));
    }
}

impl ActionDialog {
    fn new(original: Option<&Action>, workflow: &Workflow) -> Self {
        let first_status = workflow.statuses.iter().find(|status| !is_failure(&status.name));
        let blank = || Action {
            status: first_status.map(|status| status.name.clone()).unwrap_or_default(),
            ..Action::default()
        };
        let action = original.cloned().unwrap_or_else(blank);
        Self { original: original.cloned(), file: action.file.clone().unwrap_or_default(), action, fault: None }
    }

    /// Returns whether it has been closed.
    pub fn show(&mut self, ctx: &Context, cx: &Cx, subject: &Subject) -> bool {
        let title = if self.original.is_some() { t!("action-edit") } else { t!("action-add") };
        let fault = self.fault.clone();
        let dialog = Dialog::new("action", title).width(520.0).confirm(t!("action-save")).error(fault.as_ref());
        match dialog.show(ctx, |ui| self.fields(ui, &subject.known.project.workflow)) {
            Answer::Confirmed => {
                self.fault = self.save(cx, subject).err();
                self.fault.is_none()
            }
            answer => answer == Answer::Cancelled,
        }
    }

    fn save(&self, cx: &Cx, subject: &Subject) -> Result<(), Msg> {
        let action = Action {
            action: self.action.action.trim().to_owned(),
            target: self.action.target.trim().to_owned(),
            file: Some(self.file.trim().to_owned()).filter(|file| !file.is_empty()),
            ..self.action.clone()
        };
        if action.action.is_empty() || action.target.is_empty() || action.status.is_empty() {
            return Err(msg!("action-incomplete"));
        }
        let mut others = subject.agent.actions.iter().filter(|other| Some(*other) != self.original.as_ref());
        if others.any(|other| same_name(&other.action, &action.action) && same_name(&other.target, &action.target)) {
            return Err(msg!("action-twice", action = &action.action, target = &action.target));
        }
        if let Some(fault) = action.file.as_deref().and_then(file_fault) {
            return Err(fault);
        }
        let original = self.original.clone();
        subject.change(cx, move |agent| {
            match agent.actions.iter().position(|known| Some(known) == original.as_ref()) {
                Some(place) => agent.actions[place] = action,
                None => agent.actions.push(action),
            }
        });
        Ok(())
    }

    fn fields(&mut self, ui: &mut Ui, workflow: &Workflow) {
        let action = &mut self.action;
        ui.columns_const(|[left, right]| {
            let field = Field::new(t!("setup-action")).help(t!("action-name-help"));
            field.show(left, |ui| Input::line(&mut action.action).code().autofocus().show(ui));
            let field = Field::new(t!("setup-action-target")).help(t!("action-target-help"));
            field.show(right, |ui| Input::line(&mut action.target).code().show(ui));
        });

        let mut names: Vec<String> = workflow.statuses.iter().map(|status| status.name.clone()).collect();
        match names.iter().find(|name| same_status(name, &action.status)) {
            Some(name) => action.status.clone_from(name),
            None => names.push(action.status.clone()),
        }
        let statuses: Vec<(String, String)> =
            names.iter().map(|name| (name.clone(), status_title(name).to_string())).collect();
        let field = Field::new(t!("setup-action-status")).help(t!("action-status-help"));
        field.show(ui, |ui| widgets::select(ui, &mut action.status, &statuses));

        let field = Field::new(t!("setup-action-file")).help(t!("action-file-help"));
        field.show(ui, |ui| Input::line(&mut self.file).code().show(ui));
        switch_row(ui, &mut action.ends_attempt, t!("action-ends-attempt"), t!("action-ends-attempt-help"));

        let counters = counters(workflow, action.resets.as_ref());
        if counters.len() > 1 {
            Field::new(t!("action-resets")).show(ui, |ui| widgets::select(ui, &mut action.resets, &counters));
        }
    }
}

/// No Counter, those of the workflow, and the chosen one even if it is gone.
fn counters(workflow: &Workflow, chosen: Option<&NodeId>) -> Vec<(Option<NodeId>, String)> {
    let mut choices = vec![(None, t!("action-resets-none"))];
    for node in &workflow.nodes {
        if let Kind::Counter { limit } = node.kind {
            choices.push((Some(node.id.clone()), t!("action-counter", id = node.id.to_string(), limit = limit)));
        }
    }
    if let Some(gone) = chosen.filter(|chosen| choices.iter().all(|(id, _)| id.as_ref() != Some(*chosen))) {
        choices.push((Some(gone.clone()), gone.to_string()));
    }
    choices
}
