//! The side panel's form for the selected node or wire.

use egui::{Id, Ui};

use super::paint::{kind_icon, problem_sign};
use super::picture::Pin;
use super::tools::{Spot, wire_between};
use super::{Act, Sheet, schedule, words};
use crate::t;
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::{
    Banner, Button, Field, Input, MenuItem, Row, caption, divider, icon_button, menu, muted, number, select, strong,
};
use crate::ui::{Cx, Page};
use crate::workflow::section::{ATTEMPT_COUNTS, MOST_ITEMS};
use crate::workflow::validate::refusal;
use crate::workflow::{CHECK_SECONDS, FAILURE, Kind, NodeIndex, StartSource, Wire, Workflow};

impl Sheet {
    pub(super) fn inspector_title(&self) -> String {
        match (self.selected(), &self.wire) {
            (Some(node), _) => self.editor.graph.kind(node).name().to_string(),
            (None, Some(_)) => t!("canvas-wire"),
            (None, None) => t!("canvas-selected", count = self.nodes.len()),
        }
    }

    /// Says why a form cannot be used now, and disables it.
    pub(super) fn lock_form(&self, ui: &mut Ui) {
        if self.editor.locked {
            Banner::info(t!("edit-during-run")).show(ui);
            ui.disable();
        }
    }

    pub(super) fn inspector(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        if self.nodes.is_empty() && self.wire.is_none() {
            ui.label(muted(t!("canvas-nothing-selected")));
            return;
        }
        let graph = self.editor.graph.clone();
        if let Some(agent) = self.selected().and_then(|node| graph.agent_at(node)) {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = GAP / 2.0;
                for (page, label) in [
                    (Page::Chat, t!("canvas-open-chat")),
                    (Page::Prompts, t!("page-prompts")),
                    (Page::Setup, t!("page-setup")),
                ] {
                    if Button::outlined(label).show(ui).clicked() {
                        cx.nav.agent = Some(agent.id.clone());
                        cx.nav.page = page;
                    }
                }
            });
        }
        if let Some(node) = self.selected() {
            super::items::list(ui, cx, &graph, &graph.nodes[node].id);
        }
        self.lock_form(ui);
        if let Some(node) = self.selected() {
            ui.push_id(&graph.nodes[node].id, |ui| self.node_form(node, ui, cx));
        } else if let Some(wire) = self.wire.clone() {
            self.wire_form(&wire, ui, cx);
        } else {
            self.offer(Act::Duplicate, Button::outlined(Act::Duplicate.label()).icon(Act::Duplicate.spec().1), ui, cx);
        }
        ui.add_space(GAP);
        self.offer(Act::Delete, Button::danger(t!("delete")).icon(icon::TRASH).keys(Act::Delete.spec().2), ui, cx);
    }

    fn node_form(&mut self, node: NodeIndex, ui: &mut Ui, cx: &mut Cx<'_>) {
        let graph = self.editor.graph.clone();
        let id = &graph.nodes[node].id;
        let mut kind = graph.kind(node).clone();
        ui.label(muted(words::purpose(&kind)));
        match &mut kind {
            Kind::Start { text, source } => {
                let sources = [
                    (StartSource::Text, t!("canvas-source-text")),
                    (StartSource::LastAnswer, t!("canvas-source-answer")),
                ];
                let help = if *source == StartSource::Text {
                    t!("canvas-source-text-help")
                } else {
                    t!("canvas-source-answer-help")
                };
                Field::new(t!("canvas-source")).help(help).show(ui, |ui| select(ui, source, &sources));
                if *source == StartSource::Text {
                    Field::new(t!("canvas-task")).show(ui, |ui| Input::lines(text, 6).show(ui));
                }
            }
            Kind::Agent { agent, .. } => {
                let agents: Vec<_> =
                    graph.agents.iter().map(|agent| (agent.name.clone(), agent.name.clone())).collect();
                Field::new(t!("kind-agent")).show(ui, |ui| select(ui, agent, &agents));
            }
            Kind::Status { status } => {
                let declared = graph.statuses.iter().map(|status| (status.name.clone(), status.name.clone()));
                let statuses: Vec<_> = declared.chain([(FAILURE.to_owned(), t!("kind-failure"))]).collect();
                let meaning = graph
                    .status(status)
                    .map(|status| status.meaning.clone())
                    .or((status == FAILURE).then(|| t!("canvas-failure-meaning")));
                let field = Field::new(t!("canvas-lets-through"));
                meaning.into_iter().fold(field, Field::help).show(ui, |ui| select(ui, status, &statuses));
                self.new_status(ui, Some(id));
            }
            Kind::Counter { limit } => {
                drop(Field::new(t!("canvas-limit")).show(ui, |ui| number(ui, limit, 1..=1_000_000, "")))
            }
            Kind::Schedule(timer) => schedule::form(ui, timer, cx.now),
            Kind::Check { command, timeout_seconds } => {
                command_field(ui, command);
                let mut seconds = timeout_seconds.unwrap_or(CHECK_SECONDS);
                if Field::new(t!("canvas-timeout")).show(ui, |ui| number(ui, &mut seconds, 1..=86_400, "s")).changed() {
                    *timeout_seconds = Some(seconds);
                }
            }
            Kind::Ask { question } => {
                drop(Field::new(t!("canvas-question")).show(ui, |ui| Input::lines(question, 3).show(ui)))
            }
            Kind::Each { max_items, parallel } => {
                Field::new(t!("items-max-items")).show(ui, |ui| number(ui, max_items, 1..=MOST_ITEMS, ""));
                Field::new(t!("items-parallel")).show(ui, |ui| number(ui, parallel, 1..=MOST_ITEMS, ""));
            }
            Kind::Attempts { count } => {
                Field::new(t!("items-count")).show(ui, |ui| number(ui, count, ATTEMPT_COUNTS, ""));
            }
            Kind::Pick { agent } => {
                let agents = graph.agents.iter().map(|agent| (Some(agent.name.clone()), agent.name.clone()));
                let judges: Vec<_> = [(None, t!("items-you-pick"))].into_iter().chain(agents).collect();
                Field::new(t!("items-judge")).show(ui, |ui| select(ui, agent, &judges));
            }
            Kind::Stop {} | Kind::Join {} => {}
        }
        if kind != *graph.kind(node) {
            self.editor.edit_by(control(ui), |workflow| workflow.node_mut(id).map(|node| node.kind = kind));
        }
        self.outputs(node, ui, cx);
        // Below the form, so that a field does not move away as it is being filled.
        for problem in self.problems_to_show().filter(|problem| problem.node.as_ref() == Some(id)).take(5) {
            ui.colored_label(problem_sign(problem, &theme::tokens(ui)).1, problem.msg.to_string());
        }
    }

    /// Each output's wires, and a way to draw them without a pointer.
    fn outputs(&mut self, node: NodeIndex, ui: &mut Ui, cx: &mut Cx<'_>) {
        let graph = self.editor.graph.clone();
        let id = &graph.nodes[node].id;
        let kind = graph.kind(node);
        for output in 0..kind.outputs().len() {
            divider(ui);
            ui.label(strong(
                words::output(kind, output)
                    .map_or_else(|| t!("canvas-leads-to"), |output| t!("canvas-leads-to-on", output = output)),
            ));
            ui.spacing_mut().item_spacing.y = 2.0;
            for edge in graph.leaving(node).iter().filter(|edge| edge.port.position() == output) {
                let target = graph.kind(edge.to);
                let mut removed = false;
                let remove = |ui: &mut Ui| {
                    removed = icon_button(ui, icon::X, t!("canvas-unwire", name = target.title())).clicked()
                };
                if Row::new(target.title().to_string()).icon(kind_icon(target)).show_with(ui, remove).clicked() {
                    self.select([graph.nodes[edge.to].id.clone()]);
                }
                if removed {
                    self.editor.edit(|workflow| workflow.wires.retain(|wire| *wire != graph.wires[edge.wire]));
                }
            }
            ui.spacing_mut().item_spacing.y = GAP;
            let pin = Pin::Out(output);
            let buttons = ui.horizontal_wrapped(|ui| {
                [(t!("canvas-wire-to"), icon::FLOW_ARROW), (t!("canvas-add-next"), icon::PLUS)]
                    .map(|(label, icon)| Button::bare(label).icon(icon).show(ui))
            });
            menu(&buttons.inner[0], |ui| {
                for other in graph.nodes.iter().filter(|other| other.kind.has_input() && other.id != *id) {
                    let item = MenuItem::new(other.kind.title().to_string()).icon(kind_icon(&other.kind));
                    if item.show(ui).on_hover_text(&*other.id).clicked() {
                        let wire = wire_between(&graph, (id, pin), &other.id, 0);
                        self.editor.error = refusal(&graph, &wire);
                        if self.editor.error.is_none() {
                            self.editor.edit(|workflow| workflow.wires.push(wire));
                        }
                    }
                }
            });
            menu(&buttons.inner[1], |ui| {
                self.add_items(&Spot { pin: Some((id.clone(), pin)), ..Spot::default() }, ui, cx)
            });
        }
    }

    fn wire_form(&mut self, wire: &Wire, ui: &mut Ui, cx: &mut Cx<'_>) {
        let graph = self.editor.graph.clone();
        let Some(source) = graph.node(&wire.from).map(|node| &node.kind) else { return };
        ui.label(strong(graph.wire_title(wire).to_string()));
        ui.label(caption(match source {
            Kind::Agent { .. }
                if graph.node(&wire.to).is_some_and(|node| !matches!(node.kind, Kind::Status { .. })) =>
            {
                t!("canvas-wire-plain")
            }
            _ => t!("canvas-wire-help"),
        }));
        let outputs: Vec<_> = source
            .outputs()
            .iter()
            .zip(0..)
            .filter_map(|(on, output)| Some((*on, words::output(source, output)?)))
            .collect();
        let mut moved = Wire { on: source.outputs().get(wire.port().position()).copied().flatten(), ..wire.clone() };
        if !outputs.is_empty()
            && Field::new(t!("canvas-output")).show(ui, |ui| select(ui, &mut moved.on, &outputs)).changed()
        {
            let mut without = Workflow::clone(&graph);
            without.wires.retain(|other| other != wire);
            self.editor.error = refusal(&without, &moved);
            if self.editor.error.is_none() {
                without.wires.push(moved.clone());
                self.editor.edit(|workflow| *workflow = without);
                self.wire = Some(moved);
            }
        }
        let line = self.picture.lines.iter().find(|line| self.picture.graph.wires[line.edge.wire] == *wire);
        let at = line.map(|line| line.start().at.lerp(line.end().at, 0.5));
        let insert = Button::outlined(t!("canvas-insert")).icon(icon::PLUS).show(ui);
        menu(&insert, |ui| self.add_items(&Spot { at, pin: None, wire: Some(wire.clone()) }, ui, cx));
    }
}

/// The control that is being typed into or dragged.
pub fn control(ui: &Ui) -> Option<Id> {
    let typed_into = if ui.text_edit_focused() { ui.memory(|memory| memory.focused()) } else { None };
    ui.dragged_id().or(typed_into)
}

pub fn command_field(ui: &mut Ui, command: &mut String) {
    Field::new(t!("canvas-command"))
        .help(t!("canvas-command-help"))
        .show(ui, |ui| Input::lines(command, 2).code().show(ui));
}
