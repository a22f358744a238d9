//! Shows a picture on an egui-snarl, which pans, zooms and stacks the cards, and tells what the pointer did to them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use egui::emath::TSTransform;
use egui::{
    Color32, CursorIcon, Frame, Id, Painter, Pos2, Rect, Response, Sense, Stroke, Ui, Vec2, WidgetInfo, WidgetType,
};
use egui_snarl::ui::{BackgroundPattern, PinInfo, SelectionStyle, SnarlPin, SnarlStyle, SnarlViewer, SnarlWidget};
use egui_snarl::{InPin, OutPin, Snarl};

use super::marks::{Mark, Marks};
use super::paint::{Pen, wire_colour};
use super::picture::{Picture, Pin, placed};
use super::words;
use crate::base::NodeId;
use crate::runtime::now;
use crate::ui::theme;
use crate::workflow::Workflow;
use crate::workflow::graph::Graph;

const ZOOMS: egui::Rangef = egui::Rangef { min: 0.15, max: 2.0 };
const READABLE: f32 = 0.55;
const PIN_TARGET: f32 = 24.0;
/// The space around a picture that is fitted into view.
const MARGIN: f32 = 24.0;

/// A workflow to look at, and not to change.
#[derive(Default)]
pub struct Preview {
    source: Arc<Graph>,
    picture: Picture,
    stage: Stage,
}

impl Preview {
    /// With a frame, and as high as a dialog can spare.
    pub(super) fn show_in_dialog(&mut self, ui: &mut Ui, graph: &Arc<Graph>) {
        let size = egui::vec2(ui.available_width(), (ui.content_rect().height() / 2.0 - 190.0).clamp(80.0, 200.0));
        let picture = ui.allocate_ui(size, |ui| self.show(ui, graph, &Marks::default())).response.rect;
        ui.painter().rect_stroke(picture, 0.0, theme::tokens(ui).hairline_stroke(), egui::StrokeKind::Outside);
    }

    /// Fills the space that `ui` has, and gives the node that was clicked.
    pub fn show(&mut self, ui: &mut Ui, graph: &Arc<Graph>, marks: &Marks) -> Option<NodeId> {
        if !Arc::ptr_eq(&self.source, graph) {
            self.source = graph.clone();
            self.picture = Picture::whole(placed(Workflow::clone(graph)));
            self.stage.fit();
        }
        // The wheel is left to the page around it.
        let pans = ui.input(|input| input.pointer.any_down() || input.zoom_delta() != 1.0);
        let look = Look { marks, nodes: &HashSet::new(), wire: None, hovered_wire: None, wiring: false, pans };
        let seen = self.stage.show(ui, ui.next_auto_id().with("preview"), &self.picture, &look);
        if seen.background.double_clicked() {
            self.stage.fit();
        }
        let clicked = seen.cards.iter().find(|(_, card)| card.clicked());
        clicked.map(|(node, _)| self.picture.graph.nodes[*node].id.clone())
    }
}

/// How the picture is shown in this frame.
pub struct Look<'a> {
    pub marks: &'a Marks,
    /// What is selected.
    pub nodes: &'a HashSet<NodeId>,
    pub wire: Option<usize>,
    pub hovered_wire: Option<usize>,
    /// Whether pins can be dragged.
    pub wiring: bool,
    /// Whether the pointer may move the view.
    pub pans: bool,
}

pub struct Seen {
    pub background: Response,
    pub cards: Vec<(usize, Response)>,
    /// The pin at which a drag has just begun.
    pub grabbed: Option<(usize, Pin)>,
    /// Paints above the cards, in the graph's coordinates.
    pub painter: Painter,
}

pub struct Stage {
    /// It holds only the nodes in view, since it lays out all that it holds.
    snarl: Snarl<NodeId>,
    slots: HashMap<NodeId, egui_snarl::NodeId>,
    /// From the graph to the stage's corner. `None` while the whole picture is kept in view.
    camera: Option<TSTransform>,
    wanted: Option<Rect>,
    /// As last shown.
    id: Option<Id>,
    pub to_screen: TSTransform,
    pub rect: Rect,
    text_zoom: f32,
    zoomed_at: f64,
}

impl Default for Stage {
    fn default() -> Self {
        let (snarl, slots, camera, wanted, id, to_screen) = Default::default();
        Self {
            snarl,
            slots,
            camera,
            wanted,
            id,
            to_screen,
            rect: Rect::ZERO,
            text_zoom: 1.0,
            zoomed_at: f64::NEG_INFINITY,
        }
    }
}

impl Stage {
    pub fn fit(&mut self) {
        self.camera = None;
        self.wanted = None;
    }

    /// Keeps the view where it is, whatever becomes of the picture.
    pub fn hold(&mut self) {
        self.pan(Vec2::ZERO);
    }

    pub fn pan(&mut self, by: Vec2) {
        self.to_screen.translation += by;
        self.camera = Some(TSTransform::from_translation(-self.rect.min.to_vec2()) * self.to_screen);
    }

    pub fn zoom_to(&mut self, zoom: f32) {
        let middle = self.in_graph(self.rect.center());
        let zoom = ZOOMS.clamp(zoom);
        self.to_screen = TSTransform::new(self.rect.center() - middle * zoom, zoom);
        self.hold();
    }

    /// Sees to it that this part of the graph can be read, once the panels around the stage have settled.
    pub fn reveal(&mut self, part: Rect) {
        self.wanted = Some(part);
    }

    fn bring_into_view(&mut self, part: Rect) {
        if self.to_screen.scaling < READABLE {
            self.zoom_to(READABLE);
        }
        let part = self.to_screen * part;
        let room = self.rect.shrink(MARGIN);
        if self.camera.is_some() {
            self.pan((room.min - part.min).max(Vec2::ZERO) + (room.max - part.max).min(Vec2::ZERO));
        }
    }

    pub fn in_graph(&self, point: Pos2) -> Pos2 {
        self.to_screen.inverse() * point
    }

    pub fn show(&mut self, ui: &mut Ui, id: Id, picture: &Picture, look: &Look) -> Seen {
        let last = std::mem::replace(&mut self.rect, ui.available_rect_before_wrap());
        // A bar that opens above the stage does not push the cards down.
        if let Some(camera) = self.camera.as_mut().filter(|_| last.bottom() == self.rect.bottom()) {
            camera.translation.y += last.top() - self.rect.top();
        }
        let time = ui.input(|input| input.time);
        let before = self.to_screen;
        self.to_screen = TSTransform::from_translation(self.rect.min.to_vec2())
            * self.camera.unwrap_or_else(|| fitted(picture, self.rect.size()));
        if let Some(part) = self.wanted.take_if(|_| last == self.rect) {
            self.bring_into_view(part);
        } else if self.wanted.is_some() {
            ui.request_repaint();
        }
        self.project(picture);

        // Laying text out anew at every step of a zoom would fill the font's atlas.
        if time - self.zoomed_at > 0.15 {
            self.text_zoom = self.to_screen.scaling;
        } else {
            ui.request_repaint_after_secs(0.16);
        }
        let pen =
            Pen { tokens: theme::tokens(ui), zoom: self.to_screen.scaling, text_zoom: self.text_zoom, now: now() };
        let wanted = self.to_screen;
        let painter = ui.painter().clone();
        let mut viewer = Viewer {
            id,
            picture,
            look,
            pen,
            before: (self.id.replace(id) == Some(id)).then_some(before),
            to_screen: wanted,
            cards: Vec::new(),
            grabbed: None,
            painter,
        };
        let background = ui.scope(|ui| {
            ui.spacing_mut().item_spacing = Vec2::ZERO;
            SnarlWidget::new().id(id).style(style(pen.tokens.background)).show(&mut self.snarl, &mut viewer, ui)
        });
        self.to_screen = viewer.to_screen;
        if self.to_screen != wanted {
            self.hold();
        }
        if self.to_screen.scaling != before.scaling {
            self.zoomed_at = time;
        }
        Seen { background: background.inner, cards: viewer.cards, grabbed: viewer.grabbed, painter: viewer.painter }
    }

    /// Gives the snarl the nodes that are in view, at their places.
    fn project(&mut self, picture: &Picture) {
        let view = self.to_screen.inverse() * self.rect.expand(120.0);
        let in_view = |node: usize| picture.cards[node].shown && view.intersects(picture.cards[node].rect);
        for (_, slot) in self.slots.extract_if(|id, _| !picture.graph.index_of(id).is_some_and(in_view)) {
            self.snarl.remove_node(slot);
        }
        for (node, card) in picture.shown().filter(|(node, _)| in_view(*node)) {
            let id = &picture.graph.nodes[node].id;
            let slot =
                *self.slots.entry(id.clone()).or_insert_with(|| self.snarl.insert_node(card.rect.min, id.clone()));
            if let Some(info) = self.snarl.get_node_info_mut(slot) {
                info.pos = card.rect.min;
            }
        }
    }
}

fn fitted(picture: &Picture, size: Vec2) -> TSTransform {
    let bounds = Some(picture.bounds()).filter(Rect::is_finite).unwrap_or(Rect::ZERO);
    let zoom =
        ((size - Vec2::splat(2.0 * MARGIN)) / bounds.size().max(Vec2::splat(1.0))).min_elem().clamp(ZOOMS.min, 1.0);
    TSTransform::new((size / 2.0 - bounds.center().to_vec2() * zoom).round(), zoom)
}

/// The snarl's own frames and selection stay invisible.
fn style(background: Color32) -> SnarlStyle {
    SnarlStyle {
        bg_frame: Some(Frame::NONE.fill(background)),
        node_frame: Some(Frame::NONE),
        header_frame: Some(Frame::NONE),
        header_drag_space: Some(Vec2::ZERO),
        collapsible: Some(false),
        centering: Some(false),
        min_scale: Some(ZOOMS.min),
        max_scale: Some(ZOOMS.max),
        select_stoke: Some(Stroke::NONE),
        select_fill: Some(Color32::TRANSPARENT),
        select_style: Some(SelectionStyle::default()),
        ..SnarlStyle::new()
    }
}

struct Viewer<'a> {
    id: Id,
    picture: &'a Picture,
    look: &'a Look<'a>,
    pen: Pen,
    /// The view that the snarl was left with.
    before: Option<TSTransform>,
    to_screen: TSTransform,
    cards: Vec<(usize, Response)>,
    grabbed: Option<(usize, Pin)>,
    painter: Painter,
}

/// The pins are ours and not the snarl's, which cannot turn a node round, or tell where a wire is being dragged.
impl SnarlViewer<NodeId> for Viewer<'_> {
    fn title(&mut self, node: &NodeId) -> String {
        node.to_string()
    }

    fn inputs(&mut self, _: &NodeId) -> usize {
        0
    }

    fn outputs(&mut self, _: &NodeId) -> usize {
        0
    }

    fn show_input(&mut self, _: &InPin, _: &mut Ui, _: &mut Snarl<NodeId>) -> impl SnarlPin + 'static {
        PinInfo::circle()
    }

    fn show_output(&mut self, _: &OutPin, _: &mut Ui, _: &mut Snarl<NodeId>) -> impl SnarlPin + 'static {
        PinInfo::circle()
    }

    fn current_transform(&mut self, to_global: &mut TSTransform, _: &mut Snarl<NodeId>) {
        if let Some(before) = self.before.filter(|before| self.look.pans && before != to_global) {
            self.to_screen = *to_global * before.inverse() * self.to_screen;
            self.to_screen.scaling = ZOOMS.clamp(self.to_screen.scaling);
            self.pen.zoom = self.to_screen.scaling;
        }
        *to_global = self.to_screen;
    }

    fn draw_background(
        &mut self,
        _: Option<&BackgroundPattern>,
        view: &Rect,
        _: &SnarlStyle,
        _: &egui::Style,
        painter: &Painter,
        _: &Snarl<NodeId>,
    ) {
        let look = self.look;
        let tokens = self.pen.tokens;
        self.painter = painter.clone();
        self.pen.grid(painter, *view);
        let lines = || self.picture.lines.iter().filter(|line| line.bounds.intersects(*view));
        let stands_out = |wire: usize| {
            look.wire == Some(wire) || look.marks.wires.get(&wire).is_some_and(|flow| *flow != super::Flow::Faded)
        };
        for line in
            lines().filter(|line| !stands_out(line.edge.wire)).chain(lines().filter(|line| stands_out(line.edge.wire)))
        {
            let wire = Some(line.edge.wire);
            let halo = (wire == look.wire)
                .then(|| tokens.accent.gamma_multiply(0.35))
                .or((wire == look.hovered_wire).then_some(tokens.hover));
            self.pen.wire(
                painter,
                line,
                self.picture.graph.kind(line.edge.from),
                look.marks.wires.get(&line.edge.wire).copied(),
                halo,
            );
        }
    }

    fn show_header(
        &mut self,
        slot: egui_snarl::NodeId,
        _: &[InPin],
        _: &[OutPin],
        ui: &mut Ui,
        snarl: &mut Snarl<NodeId>,
    ) {
        if let Some(node) = self.picture.graph.index_of(&snarl[slot]) {
            ui.allocate_space(self.picture.cards[node].rect.size());
        }
    }

    fn final_node_rect(&mut self, slot: egui_snarl::NodeId, _: Rect, ui: &mut Ui, snarl: &mut Snarl<NodeId>) {
        let id = &snarl[slot];
        let picture = self.picture;
        let resting = Mark::default();
        let frame = self.id.with(("snarl-node", slot)).with("frame");
        // The snarl has no callback for a click on a node. The tests fail if it renames this response.
        let (Some(node), Some(response)) = (picture.graph.index_of(id), ui.read_response(frame)) else {
            return;
        };
        let kind = picture.graph.kind(node);
        let mark = self.look.marks.nodes.get(id).unwrap_or(&resting);
        let selected = self.look.nodes.contains(id);
        response.widget_info(|| {
            WidgetInfo::selected(WidgetType::Button, true, selected, crate::t!("canvas-node", name = kind.title()))
        });
        ui.set_opacity(if mark.faded { 0.4 } else { 1.0 });
        self.pen.card(ui, picture, node, mark, selected, response.hovered());

        let near = ui
            .input(|input| input.pointer.press_origin().or(input.pointer.hover_pos()))
            .map(|point| self.to_screen.inverse() * point);
        let near = near.is_some_and(|point| picture.cards[node].rect.expand(2.0 * PIN_TARGET).contains(point));
        for pin in picture.pins(node).filter(|_| self.look.wiring && (near || selected)) {
            let target = Rect::from_center_size(picture.port(node, pin).at, Vec2::splat(PIN_TARGET));
            let handle =
                ui.interact(target, frame.with(("pin", pin)), Sense::DRAG).on_hover_cursor(CursorIcon::Crosshair);
            handle.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, words::pin(kind, pin)));
            if handle.hovered() {
                ui.painter().circle_stroke(target.center(), 8.0, Stroke::new(1.5, wire_colour(kind, &self.pen.tokens)));
            }
            if handle.drag_started_by(egui::PointerButton::Primary) {
                self.grabbed = Some((node, pin));
            }
        }
        if !mark.problems.is_empty() {
            response.clone().on_hover_ui(|ui| {
                ui.set_max_width(ui.spacing().tooltip_width);
                mark.problems.iter().take(5).for_each(|problem| drop(ui.label(problem.msg.to_string())));
            });
        }
        self.cards.push((node, response));
    }
}
