//! A workflow from a file or a template, and the dialog in which the user approves it.

use std::sync::Arc;

use egui::{Context, Ui};

use super::casting::Casting;
use super::editor::Editor;
use super::inspector::command_field;
use super::template_check::TemplateCheck;
use super::{Preview, schedule};
use crate::base::text::excerpt;
use crate::base::{Lang, Msg};
use crate::runtime::{Pending, now, random_id};
use crate::t;
use crate::ui::widgets::{Answer, Banner, Dialog, Field, Input, caption, muted, number, segmented};
use crate::workflow::cost::Cost;
use crate::workflow::graph::Graph;
use crate::workflow::{Kind, StartSource, Workflow, merge, templates};

pub(super) struct Incoming {
    workflow: Workflow,
    /// What the template is for. `None` for a file.
    summary: Option<Msg>,
    /// `None` where the roles are fixed: in a file, and in the harness.
    casting: Option<Casting>,
    /// `None` for a file, and for a template with no Check.
    check: Option<TemplateCheck>,
    /// The workflow as it is cast.
    graph: Arc<Graph>,
    /// What a run can cost once it has come in. `None` when that has to be worked out again.
    cost: Option<Cost>,
    preview: Preview,
    pub(super) placement: Placement,
    /// The copy of what it replaces is being written.
    pub(super) keeping: Option<Pending<()>>,
    pub(super) error: Option<Msg>,
}

/// What becomes of the workflow that is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Placement {
    NewWorkflow,
    Below,
    Replace,
}

impl Incoming {
    pub(super) fn new(workflow: Workflow, drawn: &Graph) -> Self {
        let graph = Arc::new(Graph::new(workflow.clone()));
        // Two Starts cannot stand side by side, and a Stop that Start leads to would end a Schedule before it is due.
        let begins_by_itself = |graph: &Graph| graph.nodes.iter().any(|node| !node.kind.has_input());
        let is_whole = begins_by_itself(&graph) && begins_by_itself(drawn);
        Self {
            placement: if is_whole { Placement::NewWorkflow } else { Placement::Below },
            workflow,
            summary: None,
            casting: None,
            check: None,
            graph,
            cost: None,
            preview: Preview::default(),
            keeping: None,
            error: None,
        }
    }

    pub(super) fn of_template(template: &'static templates::Template, editor: &Editor) -> Self {
        let mut incoming = Self::new(template.workflow(editor.project.lang), &editor.graph);
        if template.id != templates::HARNESS.id {
            incoming.casting = Some(Casting::default());
        }
        if incoming.has_check() {
            incoming.check = Some(TemplateCheck::new(template, editor));
        }
        if let Some(task) = editor.graph.task() {
            incoming.workflow.set_task(task);
        }
        incoming.summary = Some((template.summary)());
        incoming
    }

    fn has_check(&self) -> bool {
        self.workflow.nodes.iter().any(|node| matches!(node.kind, Kind::Check { .. }))
    }

    pub(super) fn put_into(&self, project: &mut Workflow) {
        if self.placement != Placement::Below {
            project.nodes.clear();
            project.wires.clear();
            // A name that the user gave stays, since scripts may use it.
            let is_named_after = |template: &templates::Template| {
                [Lang::De, Lang::En].into_iter().any(|lang| template.workflow(lang).name == project.name)
            };
            if templates::ALL.iter().any(is_named_after) {
                project.name.clear();
            }
        }
        if self.placement == Placement::NewWorkflow {
            project.limits = Default::default();
        }
        // Below a workflow that has a Start, the template's own is left out, but not the task typed into it.
        if self.summary.is_some()
            && let Some(task) = self.workflow.task()
        {
            for node in project.nodes.iter_mut().filter(|node| matches!(node.kind, Kind::Start { .. })) {
                node.kind = Kind::Start { text: task.to_owned(), source: StartSource::Text };
            }
        }
        let cast = self.cast(project);
        merge::import(project, cast, || random_id().into());
    }

    /// Of the project's whole workflow afterwards, since what stays of it counts too, and so do its limits.
    fn cost(&mut self, drawn: &Workflow) -> Cost {
        let cost = self.cost.unwrap_or_else(|| {
            let mut after = drawn.clone();
            self.put_into(&mut after);
            Cost::of(&Graph::new(after))
        });
        *self.cost.insert(cost)
    }

    pub(super) fn cast(&self, project: &Workflow) -> Workflow {
        self.casting.as_ref().map_or_else(|| self.workflow.clone(), |casting| casting.apply(&self.workflow, project))
    }

    pub(super) fn ask(&mut self, ctx: &Context, drawn: &Graph) -> Answer {
        let title = if self.workflow.name.is_empty() { t!("page-workflow") } else { self.workflow.name.clone() };
        let label = if self.summary.is_some() { t!("canvas-use-template") } else { t!("canvas-do-import") };
        let error = self.error.clone();
        let is_ready = self.check.as_ref().is_none_or(TemplateCheck::is_known);
        let dialog = Dialog::new("incoming-workflow", title).width(760.0).confirm(label).enabled(is_ready);
        dialog.busy(self.keeping.is_some()).error(error.as_ref()).show(ctx, |ui| {
            if let Some(summary) = &self.summary {
                ui.label(muted(summary.to_string()));
            }
            self.preview.show_in_dialog(ui, &self.graph);
            ui.label(self.cost(drawn).explanation().to_string());
            // It stands first, so that it is in sight in a small window too when the user approves it.
            if let Some(check) = &mut self.check {
                check.show(ui);
            }
            let nodes_before = self.workflow.nodes.clone();
            let placement_before = self.placement;
            // The task takes the focus, so further down it would scroll the preview and the command out of sight.
            if self.summary.is_some() {
                self.template_task(ui);
            }
            let recast = self.casting.as_mut().is_some_and(|casting| casting.show(ui, &self.workflow, drawn));
            self.consequences(ui, drawn);
            self.fields(ui);
            self.rounds(ui);
            if let Some(check) = &mut self.check {
                check.fill_in(&mut self.workflow);
            }
            if recast || self.workflow.nodes != nodes_before || self.placement != placement_before {
                self.graph = Arc::new(Graph::new(self.cast(drawn)));
                self.cost = None;
                ui.request_repaint();
            }
        })
    }

    fn template_task(&mut self, ui: &mut Ui) {
        for node in &mut self.workflow.nodes {
            if let Kind::Start { text, source: StartSource::Text } = &mut node.kind {
                Field::new(t!("canvas-task")).show(ui, |ui| task_input(text).autofocus().show(ui));
            }
        }
    }

    /// The limit of a template's only Counter.
    fn rounds(&mut self, ui: &mut Ui) {
        let mut limits = self.workflow.nodes.iter_mut().filter_map(|node| match &mut node.kind {
            Kind::Counter { limit } => Some(limit),
            _ => None,
        });
        let (Some(_), Some(limit), None) = (&self.summary, limits.next(), limits.next()) else { return };
        Field::new(t!("canvas-rounds")).show(ui, |ui| number(ui, limit, 1..=1_000_000, ""));
    }

    /// All that the workflow would do without being asked again: a file's task, the schedules and the commands.
    fn fields(&mut self, ui: &mut Ui) {
        let is_template = self.summary.is_some();
        if !is_template && self.has_check() {
            Banner::warning(t!("canvas-approve-commands")).show(ui);
        }
        let mut nodes: Vec<_> = self.workflow.nodes.iter_mut().enumerate().collect();
        // A schedule's long form must not push a command out of sight.
        nodes.sort_by_key(|(_, node)| matches!(node.kind, Kind::Schedule(_)));
        for (place, node) in nodes {
            match &mut node.kind {
                Kind::Start { text, source: StartSource::Text } if !is_template && !text.is_empty() => {
                    Field::new(t!("canvas-task")).show(ui, |ui| task_input(text).show(ui));
                }
                Kind::Schedule(timer) => drop(ui.push_id(place, |ui| schedule::form(ui, timer, now()))),
                Kind::Check { command, .. } if self.check.is_none() => command_field(ui, command),
                _ => {}
            }
        }
    }

    fn consequences(&mut self, ui: &mut Ui, drawn: &Graph) {
        let list = |names: Vec<&str>| Some(excerpt(&names.join(", "), 400)).filter(|list| !list.is_empty());
        let agents = |known: bool| {
            let agents = self.graph.agents.iter().filter(|agent| {
                drawn.agent_named(&agent.name).is_some_and(|own| merge::is_same_job(own, agent)) == known
            });
            list(agents.map(|agent| &*agent.name).collect())
        };
        let differ = self
            .workflow
            .statuses
            .iter()
            .filter(|status| drawn.status(&status.name).is_some_and(|own| own.meaning != status.meaning));
        let notes = [
            agents(false).map(|names| t!("canvas-agents-new", names = names)),
            agents(true).map(|names| t!("canvas-agents-known", names = names)),
            list(differ.map(|status| &*status.name).collect()).map(|names| t!("canvas-statuses-kept", names = names)),
        ];
        for note in notes.into_iter().flatten() {
            ui.label(caption(note));
        }
        if drawn.nodes.is_empty() {
            return;
        }
        let help = match (self.placement, self.graph.start().and(drawn.start())) {
            (Placement::NewWorkflow, _) => t!("workflows-as-new-help"),
            (Placement::Replace, _) => t!("canvas-replace-help"),
            (Placement::Below, Some(_)) => t!("canvas-add-help-start"),
            (Placement::Below, None) => t!("canvas-add-help"),
        };
        let ways = [
            (Placement::NewWorkflow, t!("workflows-as-new")),
            (Placement::Below, t!("canvas-add-below")),
            (Placement::Replace, t!("canvas-replace")),
        ];
        Field::new(t!("canvas-what-is-drawn")).help(help).show(ui, |ui| segmented(ui, &mut self.placement, &ways));
    }
}

fn task_input(text: &mut String) -> Input<'_> {
    Input::lines(text, 3).hint(t!("canvas-task-hint"))
}
