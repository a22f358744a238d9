//! Shows a picture through a camera, and tells what the pointer did to its cards and pins.

use std::collections::HashSet;

use egui::{
    CursorIcon, Id, Key, PointerButton, Rect, Response, Sense, Stroke, Ui, UiBuilder, Vec2, WidgetInfo, WidgetType,
};

use super::camera::{Camera, READABLE};
use super::cards::Emphasis;
use super::marks::{Flow, Mark, Marks};
use super::paint::{Pen, wire_colour};
use super::picture::{Picture, Pin};
use super::route::Port;
use super::{minimap, words};
use crate::base::NodeId;
use crate::t;
use crate::ui::widgets::State;
use crate::workflow::arrange::is_label;
use crate::workflow::{NodeIndex, WireIndex};

const PIN_TARGET: f32 = 24.0;
/// How strongly all is drawn that the selection does not touch, or that a run has not reached.
const DIMMED: f32 = 0.35;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Dragging pans, and the wheel is left to the page around it.
    Preview,
    /// Cards can be moved.
    Watch,
    /// Pins can be used as well.
    Edit,
}

/// How the picture is shown in this frame.
pub struct Look<'a> {
    pub marks: &'a Marks,
    /// What is selected.
    pub nodes: &'a HashSet<NodeId>,
    pub wire: Option<WireIndex>,
    pub hovered_wire: Option<WireIndex>,
    pub purpose: Purpose,
    /// Whether all is dimmed that the selected nodes do not touch.
    pub dims: bool,
}

pub struct Seen {
    pub background: Response,
    pub cards: Vec<(NodeIndex, Response)>,
    pub pins: Vec<(NodeIndex, Pin, Port, Response)>,
    /// Paints above the cards.
    pub pen: Pen,
}

/// The selected nodes with their routes.
struct Focus {
    nodes: HashSet<NodeIndex>,
    wires: HashSet<WireIndex>,
}

impl Focus {
    /// `None` if the nodes have no wires, since all else is then still to be wired to.
    fn on(selected: &[NodeIndex], picture: &Picture) -> Option<Self> {
        let edges = picture.routes_of(selected);
        let nodes = edges.iter().flat_map(|edge| [edge.from, edge.to]).chain(selected.iter().copied()).collect();
        let wires: HashSet<WireIndex> = edges.iter().map(|edge| edge.wire).collect();
        (!wires.is_empty()).then_some(Self { nodes, wires })
    }
}

/// Fills the space that `ui` has left.
pub fn show(ui: &mut Ui, id: Id, camera: &mut Camera, picture: &mut Picture, look: &Look) -> Seen {
    unfold(picture, look);
    camera.begin_frame(ui, picture.bounds);
    ui.advance_cursor_after_rect(camera.rect);
    let mut ui = ui.new_child(UiBuilder::new().id_salt(id).max_rect(camera.rect));
    ui.shrink_clip_rect(camera.rect);
    let background = ui.interact(camera.rect, id, Sense::CLICK | Sense::DRAG);
    steer(&ui, camera, &background, look.purpose);

    let pen = Pen::new(&ui, camera.to_screen);
    let view = camera.to_screen.inverse() * camera.rect;
    let selected: Vec<NodeIndex> = look.nodes.iter().filter_map(|id| picture.graph.index_of(id)).collect();
    let focus = if look.dims { Focus::on(&selected, picture) } else { None };
    pen.grid(camera.rect);
    wires(&pen, picture, look, focus.as_ref(), view);

    let mut seen = Seen { background, cards: Vec::new(), pins: Vec::new(), pen };
    let pointer = ui.input(|input| input.pointer.press_origin().or(input.pointer.hover_pos()));
    let resting = Mark::default();
    let mut with_pins = Vec::new();
    // Cards just out of view are there for the Tab key.
    let in_reach = view.expand(120.0);
    let (below, above): (Vec<NodeIndex>, Vec<NodeIndex>) = (picture.shown())
        .filter(|(_, card)| in_reach.intersects(card.rect))
        .map(|(node, _)| node)
        .partition(|&node| !look.nodes.contains(&picture.graph.nodes[node].id));
    for node in below.into_iter().chain(above) {
        let node_id = &picture.graph.nodes[node].id;
        let mark = look.marks.nodes.get(node_id).unwrap_or(&resting);
        let is_selected = look.nodes.contains(node_id);
        let rect = camera.to_screen * picture.cards[node].rect;
        let response = ui.interact(rect, id.with(node_id), Sense::click_and_drag());
        describe(&response, picture, node, mark, is_selected);
        let is_near = pointer.is_some_and(|pointer| rect.expand(PIN_TARGET).contains(pointer));
        let offers_pins = look.purpose == Purpose::Edit && (is_near || (is_selected && selected.len() == 1));
        let stands_out =
            response.hovered() || matches!(mark.state, Some(State::Running | State::NeedsYou | State::Failed));
        let is_dimmed = !stands_out && focus.as_ref().is_some_and(|focus| !focus.nodes.contains(&node));
        let emphasis = match (is_selected, response.hovered()) {
            (true, _) => Emphasis::Selected,
            (false, true) => Emphasis::Hovered,
            (false, false) => Emphasis::None,
        };
        ui.set_opacity(if mark.faded || is_dimmed { DIMMED + 0.1 } else { 1.0 });
        let pen = Pen { painter: ui.painter().clone(), ..seen.pen.clone() };
        pen.card(&ui, picture, node, mark, emphasis);
        pen.pins(picture, node, look.purpose, offers_pins);
        if offers_pins {
            with_pins.push(node);
        }
        if pans(&response, look.purpose) {
            camera.pan(response.drag_delta());
        }
        seen.cards.push((node, response));
    }
    ui.set_opacity(1.0);
    for node in with_pins {
        pin_targets(&ui, id, picture, node, &mut seen);
    }
    minimap::show(&ui, id.with("minimap"), camera, picture);
    seen
}

/// An Error route is shown while one of its nodes is selected, it carries something, or it has a problem.
fn unfold(picture: &mut Picture, look: &Look) {
    let graph = picture.graph.clone();
    picture.unfold(|filter| {
        let id = &graph.nodes[filter].id;
        let is_in_use = |wire: WireIndex| {
            look.wire == Some(wire) || look.marks.wires.get(&wire).is_some_and(|flow| *flow != Flow::Faded)
        };
        let entering = graph.entering(filter);
        look.nodes.contains(id)
            || entering.iter().any(|edge| look.nodes.contains(&graph.nodes[edge.from].id))
            || entering.iter().chain(graph.leaving(filter)).any(|edge| is_in_use(edge.wire))
            || look.marks.nodes.get(id).is_some_and(|mark| !mark.problems.is_empty())
    });
}

/// Whether this drag moves the view.
fn pans(response: &Response, purpose: Purpose) -> bool {
    response.dragged()
        && (purpose == Purpose::Preview
            || !response.dragged_by(PointerButton::Primary)
            || response.ctx.input(|input| input.key_down(Key::Space)))
}

fn steer(ui: &Ui, camera: &mut Camera, background: &Response, purpose: Purpose) {
    if pans(background, purpose) {
        camera.pan(background.drag_delta());
    }
    if let Some(pointer) = ui.pointer_latest_pos()
        && ui.rect_contains_pointer(camera.rect)
    {
        camera.follow_pinch(ui, pointer);
        if purpose != Purpose::Preview {
            camera.follow_scrolling(ui, pointer);
        }
    }
}

/// Paints the wires. Those that matter most come last, since wires share stretches.
fn wires(pen: &Pen, picture: &Picture, look: &Look, focus: Option<&Focus>, view: Rect) {
    let flow = |wire: WireIndex| look.marks.wires.get(&wire).copied();
    let is_dimmed = |wire: WireIndex| match flow(wire) {
        Some(flow) => flow == Flow::Faded,
        None => focus.is_some_and(|focus| !focus.wires.contains(&wire)),
    };
    let mut lines: Vec<_> = picture.lines.iter().filter(|line| line.bounds.expand(60.0).intersects(view)).collect();
    lines.sort_by_cached_key(|line| {
        let wire = line.edge.wire;
        (!is_dimmed(wire), flow(wire).is_some(), look.wire == Some(wire) || look.hovered_wire == Some(wire))
    });
    for line in lines {
        let wire = line.edge.wire;
        if look.wire == Some(wire) {
            pen.halo(line, pen.tokens.accent.gamma_multiply(0.35));
        } else if look.hovered_wire == Some(wire) {
            pen.halo(line, pen.tokens.hairline);
        }
        pen.wire(picture, line, flow(wire), if is_dimmed(wire) { DIMMED - 0.1 } else { 1.0 });
    }
}

/// Names a card for screen readers, and gives it a tooltip for all that it has no room for.
fn describe(response: &Response, picture: &Picture, node: NodeIndex, mark: &Mark, is_selected: bool) {
    let graph = &picture.graph;
    let title = || graph.kind(node).title();
    response
        .widget_info(|| WidgetInfo::selected(WidgetType::Button, true, is_selected, t!("canvas-node", name = title())));
    if !response.hovered() {
        return;
    }
    let mut lines: Vec<String> = mark.problems.iter().take(5).map(|problem| problem.msg.to_string()).collect();
    for filter in picture.folded_after(node).filter(|&filter| !picture.cards[filter].shown) {
        lines.extend(
            graph.leaving(filter).iter().map(|edge| t!("canvas-error-route", name = graph.kind(edge.to).title())),
        );
    }
    if response.rect.height() < READABLE * picture.cards[node].rect.height() {
        lines.insert(0, title().to_string());
    }
    if !lines.is_empty() {
        response.clone().on_hover_text(lines.join("\n"));
    }
}

fn pin_targets(ui: &Ui, id: Id, picture: &Picture, node: NodeIndex, seen: &mut Seen) {
    let kind = picture.graph.kind(node);
    for (index, &(pin, port)) in picture.cards[node].pins.iter().enumerate() {
        // A target is flat where it would cover a label's text, or all of a short wire.
        let depth = match (is_label(kind), picture.is_wired(node, pin)) {
            (true, _) => 10.0,
            (false, true) => 16.0,
            (false, false) => PIN_TARGET,
        };
        let across = port.outward.abs();
        let size = (across * depth + (Vec2::splat(1.0) - across) * PIN_TARGET) * seen.pen.zoom().min(1.0);
        let target = Rect::from_center_size(seen.pen.to_screen * port.at, size);
        let pin_id = id.with((&picture.graph.nodes[node].id, index));
        let response = ui.interact(target, pin_id, Sense::CLICK | Sense::DRAG).on_hover_cursor(CursorIcon::Crosshair);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, words::pin(kind, pin)));
        if response.hovered() {
            ui.painter().circle_stroke(target.center(), 8.0, Stroke::new(1.5, wire_colour(kind, &seen.pen.tokens)));
        }
        seen.pins.push((node, pin, port, response.on_hover_text(words::pin(kind, pin))));
    }
}
