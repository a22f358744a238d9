//! The workflow page: the team's graph and each agent's board, as views of one workflow.

mod acts;
mod bars;
mod board;
mod camera;
mod cards;
mod casting;
mod editor;
mod gallery;
mod gestures;
mod import;
mod incoming;
mod inspector;
mod items;
mod limits;
mod marks;
mod minimap;
mod notes;
mod paint;
pub mod picture;
mod preview;
mod rehearse;
pub mod route;
mod schedule;
mod stage;
mod statuses;
mod template_check;
mod tools;
mod versions;
mod wiring;
mod words;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub use acts::Act;
use chrono::Local;
use egui::{Context, Frame, Label, Margin, Panel, RichText, ScrollArea, Ui};
pub use marks::{Flow, Mark, Marks};
pub use preview::Preview;

use self::camera::{Camera, room_on};
use self::editor::Editor;
use self::picture::{Picture, Places};
use crate::base::{AgentId, Msg, NodeId, ProjectId, Time, WorkflowId};
use crate::model::project::Project;
use crate::runtime::rehearsal::Rehearsal;
use crate::t;
use crate::ui::commands::Command;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::{Row, icon_button, muted, pane_header};
use crate::ui::{Cx, Intent, Page};
use crate::workflow::validate::{Problem, problems};
use crate::workflow::{NodeIndex, Wire, Workflow};

#[derive(Default)]
pub struct Canvas {
    sheets: HashMap<(ProjectId, WorkflowId), Sheet>,
    /// Asked for from outside the page.
    asked: Option<Act>,
}

impl Canvas {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        self.sheets.retain(|(project, workflow), _| {
            cx.view.projects.get(project).is_some_and(|known| known.project.has_workflow(workflow))
        });
        let Some(view) = cx.project() else { return };
        let sheet = self.sheets.entry(sheet_key(&view.project));
        let sheet = sheet.or_insert_with(|| Sheet::new(Editor::new(cx.handle, view.project.clone())));
        sheet.sync();
        let running = view.state.open_run().is_some_and(|run| run.is_of(&view.project.workflow.id));
        if running {
            sheet.end_rehearsal();
        }
        let locked = running || !sheet.rehearsal.is_empty();
        if std::mem::replace(&mut sheet.editor.locked, locked) != locked {
            sheet.editor.error = None;
        }
        sheet.refresh(cx);
        if self.asked.take_if(|act| *act == Act::Board).is_some() {
            sheet.show_board(cx.nav.agent.clone());
        }
        if let Some(act) = self.asked.take().or_else(|| Act::pressed(ui, sheet.card_in_focus)) {
            sheet.act(act, ui, cx);
        }
        sheet.follow_rail(ui, cx);
        sheet.other_keys(ui, cx);
        sheet.show(ui, cx);
    }

    pub fn has_side_panel(&self, cx: &Cx<'_>) -> bool {
        let sheet = cx.project().and_then(|known| self.sheets.get(&sheet_key(&known.project)));
        sheet.is_some_and(|sheet| sheet.side.is_some() || !sheet.rehearsal.is_empty())
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        // D leads from any page to the chosen agent's board.
        if cx.nav.page != Page::Workflow && cx.agent().is_some() && Act::Board.is_pressed(ctx) {
            self.on_intent(&Intent::Command(Command::Canvas(Act::Board)), cx);
        }
    }

    pub fn on_intent(&mut self, intent: &Intent, cx: &mut Cx<'_>) {
        if let Intent::Command(Command::Canvas(act)) = intent {
            cx.nav.page = Page::Workflow;
            self.asked = Some(*act);
        }
        if let (Intent::PlanApplied, Some(known)) = (intent, cx.project())
            && let Some(sheet) = self.sheets.get_mut(&sheet_key(&known.project))
        {
            sheet.show_board(None);
        }
    }
}

/// Each workflow has its own view, selection and steps to undo.
fn sheet_key(project: &Project) -> (ProjectId, WorkflowId) {
    (project.id.clone(), project.workflow.id.clone())
}

/// What the side panel shows.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    /// The selection.
    Inspector,
    Statuses,
    Limits,
    Problems,
    Rehearsal,
}

/// All that the page remembers of one workflow.
struct Sheet {
    editor: Editor,
    camera: Camera,
    picture: Picture,
    /// Whether the picture has to be made again, though the graph is the same.
    stale: bool,
    problems: Vec<Problem>,
    /// The minute for which `problems` holds.
    validated: Time,
    /// The agent whose board is shown, in the place of the whole team.
    board: Option<AgentId>,
    board_places: Places,
    /// Nodes that were put on the board, and stay there while they are being wired.
    guests: HashSet<NodeId>,
    /// New nodes that are not wired yet. Their problems are counted, but not shown on them.
    unfinished: HashSet<NodeId>,
    /// The line above the canvas.
    note: Option<Msg>,
    /// The agent that was chosen in the rail when the page was last drawn, and in which pass that was.
    rail: (Option<AgentId>, u64),
    nodes: HashSet<NodeId>,
    wire: Option<Wire>,
    card_in_focus: bool,
    gesture: Option<gestures::Gesture>,
    offer: Option<tools::Offer>,
    snaps: bool,
    tools_open: bool,
    side: Option<Side>,
    statuses: statuses::Form,
    transfer: import::Transfer,
    /// Each state of the rehearsal so far, if there is one.
    rehearsal: Vec<Rehearsal>,
}

impl Sheet {
    fn new(editor: Editor) -> Self {
        Self {
            editor,
            camera: Camera::default(),
            picture: Picture::default(),
            stale: false,
            problems: Vec::new(),
            validated: 0,
            board: None,
            board_places: Places::new(),
            guests: HashSet::new(),
            unfinished: HashSet::new(),
            note: None,
            rail: (None, 0),
            nodes: HashSet::new(),
            wire: None,
            card_in_focus: false,
            gesture: None,
            offer: None,
            snaps: true,
            tools_open: false,
            side: None,
            statuses: Default::default(),
            transfer: Default::default(),
            rehearsal: Vec::new(),
        }
    }

    /// Takes in the stored workflow. If it has other nodes, as after a team plan, the whole of it is brought into view.
    fn sync(&mut self) {
        let before = self.editor.graph.clone();
        self.editor.sync();
        let after = &self.editor.graph;
        let has_same_nodes = || {
            before.nodes.len() == after.nodes.len()
                && after.nodes.iter().all(|node| before.index_of(&node.id).is_some())
        };
        if !Arc::ptr_eq(&before, after) && !has_same_nodes() {
            self.select([]);
            self.show_board(None);
        }
    }

    /// In the team view, a click in the rail selects that agent's cards.
    fn follow_rail(&mut self, ctx: &Context, cx: &Cx<'_>) {
        let pass = ctx.cumulative_pass_nr();
        // For one frame after a change of project, `nav` can still name an agent of the other one.
        let chosen = cx.agent().map(|agent| agent.id.clone());
        let (before, last_pass) = std::mem::replace(&mut self.rail, (chosen.clone(), pass));
        let is_clicked = last_pass + 1 == pass && before.is_some() && before != chosen && self.board.is_none();
        if let Some(agent) = &chosen
            && is_clicked
        {
            let nodes = Workflow::nodes_of(&self.editor.graph, agent);
            self.reveal(nodes.first().cloned());
            self.select(nodes);
        }
    }

    /// Brings all that follows from the graph up to date.
    fn refresh(&mut self, cx: &Cx<'_>) {
        if self.board.is_some() && self.board != cx.nav.agent {
            self.show_board(cx.nav.agent.clone());
        }
        let graph = self.editor.graph.clone();
        let changed = !Arc::ptr_eq(&graph, &self.picture.graph);
        if changed || self.validated != cx.now / 60_000 {
            self.problems = problems(&graph, cx.now, &Local);
            self.validated = cx.now / 60_000;
        }
        if self.stale || changed {
            self.redraw();
        }
    }

    fn redraw(&mut self) {
        let graph = self.editor.graph.clone();
        self.stale = false;
        if let Some(agent) = self.board.clone() {
            self.lay_out_board(&agent);
        }
        self.picture.redraw(graph.clone(), self.board.as_ref().map(|_| &self.board_places));
        self.note = notes::note(&graph, self.board.as_ref());
        let cards = &self.picture.cards;
        self.nodes.retain(|id| graph.index_of(id).is_some_and(|node| cards[node].shown || cards[node].folds));
        self.wire.take_if(|wire| !graph.wires.contains(wire));
        let lacks_wire = |node: NodeIndex| {
            let kind = graph.kind(node);
            (kind.has_input() && graph.entering(node).is_empty())
                || (!kind.outputs().is_empty() && graph.leaving(node).is_empty())
        };
        self.unfinished.retain(|id| graph.index_of(id).is_some_and(lacks_wire));
    }

    fn problems_to_show(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.node.as_ref().is_none_or(|id| !self.unfinished.contains(id)))
    }

    fn select(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        self.nodes = nodes.into_iter().collect();
        self.wire = None;
    }

    /// The node that is selected, if it is the only one.
    fn selected(&self) -> Option<NodeIndex> {
        if self.nodes.len() != 1 {
            return None;
        }
        self.editor.graph.index_of(self.nodes.iter().next()?)
    }

    /// Opens the side panel, and keeps the selected node in view beside it.
    fn inspect(&mut self) {
        self.side = Some(Side::Inspector);
        self.reveal(self.nodes.iter().next().cloned());
    }

    fn reveal(&mut self, node: Option<NodeId>) {
        if let Some(node) = node.and_then(|id| self.picture.graph.index_of(&id)) {
            self.camera.reveal(self.picture.cards[node].rect);
        }
    }

    /// How many problems keep the workflow from starting.
    fn blocking(&self) -> usize {
        self.problems.partition_point(|problem| !problem.hint)
    }

    fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let tokens = theme::tokens(ui);
        let bar = Frame::new().fill(tokens.background).inner_margin(Margin::symmetric(GAP as i8, 4));
        Panel::top("canvas-top").frame(bar).resizable(false).show(ui, |ui| self.top_bar(ui, cx));
        if self.tools_open {
            Panel::top("canvas-tools").frame(bar).resizable(false).show(ui, |ui| self.tool_bar(ui, cx));
        }
        self.side.take_if(|side| *side == Side::Rehearsal && self.rehearsal.is_empty());
        if let Some(side) = self.side.or((!self.rehearsal.is_empty()).then_some(Side::Rehearsal)) {
            let panel = Panel::right("canvas-side").frame(Frame::new().fill(tokens.panel)).resizable(false);
            panel.exact_size(288.0).show(ui, |ui| self.side_panel(side, ui, cx));
        }
        if self.side == Some(Side::Problems) {
            self.unfinished.clear();
        }
        self.refresh(cx);
        if self.editor.graph.nodes.is_empty() && !self.tools_open && !tools::is_dragging(ui) {
            self.gallery(ui, cx);
        } else {
            Panel::bottom("canvas-foot").frame(bar).resizable(false).show(ui, |ui| self.foot(ui, cx));
            if let Some(note) = &self.note {
                Panel::top("canvas-note").frame(bar).resizable(false).show(ui, |ui| {
                    ui.add(
                        Label::new(RichText::new(note.to_string()).font(theme::caption()).color(tokens.muted)).wrap(),
                    );
                });
            }
            self.surface(ui, cx);
            // A panel that is open only for a while does not rearrange what the user is working on.
            let is_plain = self.side.is_none() && !self.tools_open && self.rehearsal.is_empty();
            if is_plain && self.camera.is_steady && self.camera.is_fitting() {
                self.editor.arrange_for(room_on(self.camera.rect));
            }
        }
        self.transfer_dialogs(ui, cx);
        if self.stale || !Arc::ptr_eq(&self.editor.graph, &self.picture.graph) {
            ui.request_repaint();
        }
    }

    fn side_panel(&mut self, side: Side, ui: &mut Ui, cx: &mut Cx<'_>) {
        let title = match side {
            Side::Inspector => self.inspector_title(),
            Side::Statuses => Act::Statuses.label(),
            Side::Limits => t!("canvas-limits"),
            Side::Problems => t!("canvas-problems"),
            Side::Rehearsal => t!("rehearsal-title"),
        };
        let close = if side == Side::Rehearsal { t!("rehearsal-end") } else { t!("canvas-close-panel") };
        let header = Frame::new().inner_margin(Margin::symmetric(4, 0));
        if header.show(ui, |ui| pane_header(ui, title, |ui| icon_button(ui, icon::X, close).clicked())).inner {
            self.side = None;
            if side == Side::Rehearsal {
                self.end_rehearsal();
            }
        }
        ScrollArea::vertical().id_salt(side as u8).auto_shrink(false).show(ui, |ui| {
            Frame::new().inner_margin(Margin { top: 0, ..Margin::same(PAD as i8) }).show(ui, |ui| match side {
                Side::Inspector => self.inspector(ui, cx),
                Side::Statuses => self.status_editor(ui, cx),
                Side::Limits => self.limits(ui, cx),
                Side::Problems => self.problem_list(ui),
                Side::Rehearsal => self.rehearsal_panel(ui, cx),
            })
        });
    }

    fn problem_list(&mut self, ui: &mut Ui) {
        const LISTED: usize = 50;
        let tokens = theme::tokens(ui);
        let graph = self.editor.graph.clone();
        if self.problems.is_empty() {
            ui.label(muted(t!("canvas-ready")));
        }
        for problem in self.problems.iter().take(LISTED).cloned().collect::<Vec<_>>() {
            let node = problem.node.as_ref().and_then(|id| graph.index_of(id));
            let title = node.map_or_else(|| t!("page-workflow"), |node| graph.kind(node).title().to_string());
            let (sign, colour) = paint::problem_sign(&problem, &tokens);
            let row = Row::new(title).coloured_icon(sign, colour).selected(node.is_some() && node == self.selected());
            if row.show(ui).clicked()
                && let Some(node) = node
            {
                if self.board.is_some() && !self.picture.cards[node].shown {
                    self.show_board(None);
                    self.redraw();
                }
                self.select(problem.node.clone());
                self.camera.reveal(self.picture.cards[node].rect);
            }
            ui.add_space(-GAP);
            Frame::new()
                .inner_margin(Margin { left: 32, ..Margin::ZERO })
                .show(ui, |ui| ui.label(muted(problem.msg.to_string())));
        }
        if self.problems.len() > LISTED {
            ui.label(muted(t!("canvas-more", count = self.problems.len() - LISTED)));
        }
    }
}
