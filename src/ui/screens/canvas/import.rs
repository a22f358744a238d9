//! Templates, import and export, and the dialog in which the user approves what comes in.

use std::sync::Arc;

use egui::{Context, Label, Sense, Ui, UiBuilder, WidgetInfo, WidgetType};
use rfd::FileDialog;

use super::casting::Casting;
use super::inspector::command_field;
use super::template_check::TemplateCheck;
use super::versions::Versions;
use super::{Act, Preview, Sheet, schedule};
use crate::base::text::excerpt;
use crate::base::{Lang, Msg};
use crate::runtime::{Pending, now, random_id};
use crate::ui::Cx;
use crate::ui::theme::{self, CARD_RADIUS, GAP, PAD, icon};
use crate::ui::widgets::{
    Answer, Banner, Button, Dialog, Field, FilePicker, Input, Pick, caption, card, focus_ring, glyph, heading, muted,
    number, page, segmented, strong,
};
use crate::workflow::cost::Cost;
use crate::workflow::graph::Graph;
use crate::workflow::{Kind, StartSource, Workflow, merge, templates};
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

struct Incoming {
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
    placement: Placement,
    /// The copy of what it replaces is being written.
    keeping: Option<Pending<()>>,
    error: Option<Msg>,
}

/// What becomes of the workflow that is drawn.
#[derive(Clone, Copy, PartialEq)]
enum Placement {
    NewWorkflow,
    Below,
    Replace,
}

impl Sheet {
    /// What an empty workflow shows.
    pub(super) fn gallery(&mut self, ui: &mut Ui, cx: &Cx) {
        page(ui, "gallery", |ui| {
            ui.label(heading(t!("canvas-empty")));
            ui.label(muted(t!("canvas-empty-help")));
            ui.add_space(GAP);
            self.template_cards(ui, cx);
            ui.add_space(GAP);
            ui.horizontal_wrapped(|ui| {
                if Button::outlined(t!("canvas-draw")).icon(icon::PENCIL_SIMPLE).show(ui).clicked() {
                    self.tools_open = true;
                }
                if Button::outlined(Act::Import.label()).icon(Act::Import.spec().1).show(ui).clicked() {
                    self.pick_import(ui);
                }
            });
        });
    }

    fn template_cards(&mut self, ui: &mut Ui, cx: &Cx) {
        let columns = if ui.available_width() > 480.0 { 2 } else { 1 };
        let is_usable = |template: &&templates::Template| {
            template.needs.is_none_or(|backend| cx.view.other_backends.contains(&backend))
        };
        let offered: Vec<&'static templates::Template> = templates::ALL.iter().filter(is_usable).collect();
        for row in offered.chunks(columns) {
            let width = (ui.available_width() + GAP) / columns as f32 - GAP - 2.0 * PAD - 2.0;
            let height_of = |template: &templates::Template| {
                let summary = (template.summary)().to_string();
                ui.painter().layout(summary, theme::body(), theme::tokens(ui).muted, width).size().y
            };
            let height = row.iter().copied().map(height_of).fold(36.0, f32::max) + theme::LINE + GAP / 2.0;
            ui.columns(columns, |cells| {
                for (ui, template) in cells.iter_mut().zip(row) {
                    let title = (template.title)().to_string();
                    let content = |ui: &mut Ui| {
                        ui.set_min_height(height);
                        ui.spacing_mut().item_spacing.y = GAP / 2.0;
                        ui.spacing_mut().interact_size.y = theme::LINE;
                        ui.horizontal_top(|ui| {
                            ui.label(glyph(template_icon(template)).color(theme::tokens(ui).accent));
                            ui.add(Label::new(strong(&title)).truncate());
                        });
                        ui.add(Label::new(muted((template.summary)().to_string())).wrap());
                    };
                    let builder =
                        UiBuilder::new().sense(Sense::click()).layout(egui::Layout::top_down(egui::Align::Min));
                    let response = ui.scope_builder(builder, |ui| card(ui, content)).response;
                    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &title));
                    if response.hovered() {
                        ui.painter().rect_stroke(
                            response.rect,
                            CARD_RADIUS,
                            (1.0, theme::tokens(ui).accent),
                            egui::StrokeKind::Inside,
                        );
                    }
                    focus_ring(ui, &response, CARD_RADIUS);
                    if response.clicked() {
                        self.propose_template(template);
                    }
                }
            });
        }
    }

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

    fn propose_template(&mut self, template: &'static templates::Template) {
        let mut incoming = Incoming::new(template.workflow(self.editor.project.lang), &self.editor.graph);
        let summary = (template.summary)();
        if summary != (templates::HARNESS.summary)() {
            incoming.casting = Some(Casting::default());
        }
        if incoming.has_check() {
            incoming.check = Some(TemplateCheck::new(template, &self.editor));
        }
        if let Some(task) = self.editor.graph.task() {
            incoming.workflow.set_task(task);
        }
        incoming.summary = Some(summary);
        self.transfer.incoming = Some(incoming);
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
        let handle = self.editor.handle.clone();
        let project = self.editor.project.id.clone();
        let drawn = self.editor.graph.clone();
        if let Some(path) = self.transfer.saving.take() {
            handle.export_workflow(project.clone(), drawn.id.clone(), Some(path));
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
        if self.transfer.choosing {
            let dialog = Dialog::new("templates", t!("canvas-templates-title")).width(620.0);
            if dialog.show(ctx, |ui| self.template_cards(ui, cx)) != Answer::Open {
                self.transfer.choosing = false;
            }
            // A dialog that opened in the same frame would not get the focus.
            return;
        }

        let Some(mut incoming) = self.transfer.incoming.take() else { return };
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
            self.transfer.incoming = Some(Incoming { error: Some(msg!("edit-during-run")), ..incoming });
        }
    }
}

fn task_input(text: &mut String) -> Input<'_> {
    Input::lines(text, 3).hint(t!("canvas-task-hint"))
}

fn template_icon(template: &templates::Template) -> &'static str {
    match template.id {
        "build-and-review" => icon::HAMMER,
        "dialogue" => icon::CHATS_CIRCLE,
        "parallel-reviews" => icon::SCALES,
        "nightly" => icon::MOON_STARS,
        "managed-team" => icon::TREE_STRUCTURE,
        "plan-and-build" => icon::LIST_CHECKS,
        "best-of-three" => icon::TROPHY,
        "codex-team" => icon::USERS_THREE,
        "claude-reviews" => icon::EYE,
        _ => icon::FLOW_ARROW,
    }
}

impl Incoming {
    fn new(workflow: Workflow, drawn: &Graph) -> Self {
        let graph = Arc::new(Graph::new(workflow.clone()));
        // Two Starts cannot stand side by side.
        let is_whole = graph.start().is_some() && drawn.start().is_some();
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

    fn has_check(&self) -> bool {
        self.workflow.nodes.iter().any(|node| matches!(node.kind, Kind::Check { .. }))
    }

    fn put_into(&self, project: &mut Workflow) {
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
        if let Some(task) = self.workflow.task().filter(|_| self.summary.is_some()) {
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

    fn cast(&self, project: &Workflow) -> Workflow {
        self.casting.as_ref().map_or_else(|| self.workflow.clone(), |casting| casting.apply(&self.workflow, project))
    }

    fn ask(&mut self, ctx: &Context, drawn: &Graph) -> Answer {
        let title =
            Some(self.workflow.name.clone()).filter(|name| !name.is_empty()).unwrap_or_else(|| t!("page-workflow"));
        let label = if self.summary.is_some() { t!("canvas-use-template") } else { t!("canvas-do-import") };
        let error = self.error.clone();
        let is_ready = self.check.as_ref().is_none_or(TemplateCheck::is_known);
        let dialog = Dialog::new("incoming-workflow", title).width(760.0).confirm(label).enabled(is_ready);
        dialog.busy(self.keeping.is_some()).error(error.as_ref()).show(ctx, |ui| {
            self.summary.iter().for_each(|summary| drop(ui.label(muted(summary.to_string()))));
            self.preview.show_in_dialog(ui, &self.graph);
            ui.label(self.cost(drawn).explanation().to_string());
            // It stands first, so that it is in sight in a small window too when the user approves it.
            if let Some(check) = &mut self.check {
                check.show(ui);
            }
            let before = (self.workflow.nodes.clone(), self.placement);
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
            if recast || self.workflow.nodes != before.0 || self.placement != before.1 {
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
        notes.into_iter().flatten().for_each(|note| drop(ui.label(caption(note))));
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
