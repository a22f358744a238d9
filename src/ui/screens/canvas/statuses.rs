//! The project's statuses: their names and meanings, and which of them an agent may give.

use egui::{Key, Ui};

use super::Sheet;
use super::inspector::control;
use crate::base::text::same_name;
use crate::base::{Msg, NodeId};
use crate::t;
use crate::ui::Cx;
use crate::ui::theme::icon;
use crate::ui::widgets::{
    Answer, Button, Dialog, Field, Input, card, divider, error, icon_button, muted, sides, switch,
};
use crate::workflow::{Agent, Kind, Status, Workflow};

#[derive(Default)]
pub struct Form {
    name: String,
    meaning: String,
    fault: Option<Msg>,
    pub renaming: Option<Renaming>,
    deleting: Option<String>,
}

pub struct Renaming {
    stored: String,
    typed: String,
    /// Why the typed name is refused.
    fault: Option<Msg>,
}

impl Sheet {
    pub(super) fn status_editor(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        self.lock_form(ui);
        let graph = self.editor.graph.clone();
        let agent =
            self.selected().and_then(|node| graph.agent_at(node)).or_else(|| graph.agent(cx.nav.agent.as_ref()?));
        let routed: Vec<&str> =
            agent.iter().flat_map(|agent| graph.nodes_of(agent)).flat_map(|node| graph.routed_statuses(node)).collect();
        ui.label(muted(t!("canvas-statuses-help")));
        for (place, status) in graph.statuses.iter().enumerate() {
            ui.push_id(place, |ui| {
                card(ui, |ui| {
                    self.status_fields(ui, status);
                    if let Some(agent) = agent {
                        self.status_switch(ui, agent, &status.name, routed.contains(&&*status.name));
                    }
                })
            });
        }
        self.new_status(ui, None);
        self.confirm_deletion(ui);
    }

    fn status_fields(&mut self, ui: &mut Ui, status: &Status) {
        let is_own = |renaming: &&Renaming| renaming.stored == status.name;
        let mut name = self.statuses.renaming.as_ref().filter(is_own).map_or(&status.name, |own| &own.typed).clone();
        let (input, deleted) = sides(
            ui,
            |ui| Input::line(&mut name).name(t!("canvas-name-of", status = &status.name)).show(ui),
            |ui| icon_button(ui, icon::TRASH, t!("canvas-delete-status", status = &status.name)).clicked(),
        );
        if input.changed() {
            let fault = self.editor.graph.check_status_name(&name, Some(&status.name)).err();
            self.statuses.renaming = Some(Renaming { stored: status.name.clone(), typed: name.clone(), fault });
        }
        match self.statuses.renaming.as_ref().filter(is_own) {
            Some(Renaming { fault: Some(fault), .. }) => drop(error(ui, fault)),
            Some(_) if !input.has_focus() => {
                self.statuses.renaming = None;
                self.editor.edit(|workflow| workflow.rename_status(&status.name, &name));
            }
            _ => {}
        }
        if deleted {
            self.statuses.deleting = Some(status.name.clone());
        }
        let mut meaning = status.meaning.clone();
        let input = Input::lines(&mut meaning, 2)
            .hint(t!("canvas-meaning-hint"))
            .name(t!("canvas-meaning-of", status = &status.name));
        if input.show(ui).changed() {
            let own = |own: &&mut Status| own.name == status.name;
            self.editor.edit_by(control(ui), |workflow| {
                workflow.statuses.iter_mut().find(own).map(|own| own.meaning = meaning)
            });
        }
    }

    fn status_switch(&mut self, ui: &mut Ui, agent: &Agent, status: &str, routed: bool) {
        let mut given = routed || agent.statuses.iter().any(|own| same_name(own, status));
        let response =
            ui.add_enabled_ui(!routed, |ui| switch(ui, &mut given, t!("canvas-may-give", name = &agent.name))).inner;
        if response.on_disabled_hover_text(t!("canvas-routed")).changed() {
            self.editor.edit(|workflow| {
                let Some(agent) = workflow.agent_mut(&agent.id) else { return };
                agent.statuses.retain(|own| !same_name(own, status));
                agent.statuses.extend(given.then(|| status.to_owned()));
            });
        }
    }

    /// The form for a new status, which `filter` then lets through.
    pub(super) fn new_status(&mut self, ui: &mut Ui, filter: Option<&NodeId>) {
        divider(ui);
        let form = &mut self.statuses;
        let name = Field::new(t!("canvas-new-status"))
            .error(form.fault.as_ref())
            .show(ui, |ui| Input::line(&mut form.name).hint(t!("canvas-name-hint")).show(ui));
        let meaning =
            Input::line(&mut form.meaning).hint(t!("canvas-meaning-hint")).name(t!("canvas-meaning")).show(ui);
        if name.changed() {
            form.fault = None;
        }
        let entered = (name.lost_focus() || meaning.lost_focus()) && ui.input(|input| input.key_pressed(Key::Enter));
        let ready = !form.name.trim().is_empty();
        let clicked = Button::outlined(t!("canvas-add-status")).icon(icon::PLUS).enabled(ready).show(ui).clicked();
        if !(ready && (clicked || entered)) {
            return;
        }
        let added = self.editor.edit(|workflow| {
            let status = workflow.add_status(&form.name, &form.meaning)?;
            if let Some(node) = filter.and_then(|filter| workflow.node_mut(filter)) {
                node.kind = Kind::Status { status };
            }
            Ok(())
        });
        match added {
            Some(Ok(())) => *form = Form::default(),
            Some(Err(fault)) => form.fault = Some(fault),
            None => {}
        }
    }

    fn confirm_deletion(&mut self, ui: &Ui) {
        let Some(status) = self.statuses.deleting.clone() else { return };
        let project = self.editor.project.clone();
        let mut others = project.workflows_besides(&self.editor.graph.id);
        others.retain(|other| !other.filters_of(&status).is_empty());
        let mut uses = uses(&self.editor.graph, &status);
        uses.extend(others.iter().map(|other| t!("workflows-used-in", name = project.name_of(other))));
        let dialog =
            Dialog::new("delete-status", t!("canvas-delete-status-title", status = &status)).danger(t!("delete"));
        let answer = if uses.is_empty() {
            Answer::Confirmed
        } else {
            dialog.show(ui, |ui| {
                ui.label(t!("canvas-status-used"));
                uses.into_iter().for_each(|line| drop(ui.label(muted(format!("• {line}")))));
            })
        };
        if answer == Answer::Confirmed && others.is_empty() {
            self.editor.edit(|workflow| workflow.remove_status(&status));
        } else if answer == Answer::Confirmed {
            // A step to undo belongs to one workflow. Each of these keeps an earlier version instead.
            self.editor.handle.remove_status(project.id.clone(), status);
        }
        if answer != Answer::Open {
            self.statuses.deleting = None;
        }
    }
}

/// What goes with a status, in words.
fn uses(workflow: &Workflow, status: &str) -> Vec<String> {
    let gives = |agent: &&Agent| {
        agent.statuses.iter().chain(agent.actions.iter().map(|action| &action.status)).any(|own| same_name(own, status))
    };
    let filters = workflow.filters_of(status);
    let wires = workflow.wires.iter().filter(|wire| filters.contains(&wire.from) || filters.contains(&wire.to));
    (workflow.agents.iter().filter(gives).map(|agent| t!("canvas-used-by", name = &agent.name)))
        .chain((!filters.is_empty()).then(|| t!("canvas-used-filters", count = filters.len())))
        .chain(wires.map(|wire| t!("canvas-used-wire", wire = workflow.wire_title(wire))))
        .collect()
}
