//! Where a graph's cards, pins and wires lie. It is worked out when the graph changes, not in every frame.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use egui::{Pos2, Rect, Vec2, vec2};

use super::route::{Bundle, Port, Router, distance, elbow, passes, rounded, spots_beside};
use crate::base::NodeId;
use crate::workflow::arrange::{is_foldable, is_label, place_missing, size, ways_back};
use crate::workflow::graph::{Edge, Graph};
use crate::workflow::{Kind, NodeIndex, WireIndex, Workflow};

/// Among more cards than this, the wires of a card that is being dragged are routed only when it is dropped.
const ROUTED_WHILE_DRAGGING: usize = 60;
/// Among more cards than this, an output's name takes the first place beside its wire, whatever is there.
const TIDY: usize = 200;
/// The room for the name of an output.
const OUTPUT_NAME: Vec2 = vec2(52.0, 13.0);

/// Top left corners that count instead of those in the graph. Nodes that have none here are not shown.
pub type Places = HashMap<NodeId, Pos2>;

pub struct Picture {
    /// Each of its nodes has a place.
    pub graph: Arc<Graph>,
    /// One for each node.
    pub cards: Vec<Card>,
    pub lines: Vec<Line>,
    /// Around all that is shown while nothing is unfolded or dragged.
    pub bounds: Rect,
    /// The lines at that time.
    resting: Vec<Line>,
    /// For each wire, whether it lies on the way back of a loop.
    back: Vec<bool>,
}

#[derive(Clone)]
pub struct Card {
    pub rect: Rect,
    /// Its place while it is not being dragged.
    home: Rect,
    pub shown: bool,
    /// It is an Error filter, for which a mark on the cards before it stands until it is unfolded.
    pub folds: bool,
    /// Where wires begin and end, and a free place for each pin that has no wire.
    pub pins: Vec<(Pin, Port)>,
}

#[derive(Clone)]
pub struct Line {
    pub edge: Edge,
    pub corners: Vec<Pos2>,
    /// With round corners.
    pub path: Vec<Pos2>,
    pub bounds: Rect,
    /// The place for the name of its output, if its node has two.
    pub name: Option<Rect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pin {
    In,
    /// The first or the second output.
    Out(usize),
}

/// The graph of a workflow, with a place for every node. Those that had none are arranged for a view of this size.
pub fn placed(mut workflow: Workflow, view: Vec2) -> Arc<Graph> {
    place_missing(&mut workflow, view.into());
    Arc::new(Graph::new(workflow))
}

impl Line {
    fn new(edge: Edge, corners: Vec<Pos2>) -> Self {
        Self { edge, path: rounded(&corners), bounds: Rect::from_points(&corners).expand(4.0), corners, name: None }
    }

    pub fn start(&self) -> Port {
        Port { at: self.corners[0], outward: (self.corners[1] - self.corners[0]).normalized() }
    }

    pub fn end(&self) -> Port {
        let last = self.corners.len() - 1;
        Port { at: self.corners[last], outward: (self.corners[last - 1] - self.corners[last]).normalized() }
    }
}

impl Default for Picture {
    fn default() -> Self {
        Self {
            graph: Arc::default(),
            cards: Vec::new(),
            lines: Vec::new(),
            bounds: Rect::NOTHING,
            resting: Vec::new(),
            back: Vec::new(),
        }
    }
}

impl Picture {
    pub fn whole(graph: Arc<Graph>) -> Self {
        let mut picture = Self::default();
        picture.redraw(graph, None);
        picture
    }

    /// Shows another graph. The wires are routed again only if something has changed for them.
    pub fn redraw(&mut self, graph: Arc<Graph>, places: Option<&Places>) {
        let card = |node: NodeIndex| {
            let own = &graph.nodes[node];
            let corner = places.map_or(own.pos.map(Pos2::from), |places| places.get(&own.id).copied());
            let home = Rect::from_min_size(corner.unwrap_or_default(), size(&own.kind).into());
            // A board is there to show all routes of its agent.
            let folds = places.is_none() && is_foldable(&graph, node);
            Card { rect: home, home, shown: corner.is_some() && !folds, folds, pins: Vec::new() }
        };
        let cards: Vec<Card> = graph.node_indices().map(card).collect();
        let at_rest = |card: &Card| (card.home, card.shown && !card.folds);
        let is_same = graph.wires == self.graph.wires
            && graph.nodes.iter().map(|node| &node.id).eq(self.graph.nodes.iter().map(|node| &node.id))
            && cards.iter().map(at_rest).eq(self.cards.iter().map(at_rest));
        self.back = ways_back(&graph);
        self.graph = graph;
        self.cards = cards;
        self.lines = if is_same { std::mem::take(&mut self.resting) } else { Vec::new() };
        self.route_missing();
        self.resting = self.lines.clone();
        let lines = self.lines.iter().flat_map(|line| line.name.into_iter().chain([line.bounds]));
        self.bounds = self.shown().map(|(_, card)| card.rect).chain(lines).fold(Rect::NOTHING, Rect::union);
    }

    /// Shows the folded Error routes for whose filters `wanted` holds, and hides the others.
    pub fn unfold(&mut self, wanted: impl Fn(NodeIndex) -> bool) {
        let mut changed = false;
        for (node, card) in self.graph.node_indices().zip(&mut self.cards).filter(|(_, card)| card.folds) {
            changed |= std::mem::replace(&mut card.shown, wanted(node)) != card.shown;
        }
        if changed {
            self.follow_cards();
        }
    }

    /// Shows these nodes `offset` away from their places.
    pub fn shift(&mut self, nodes: &HashSet<NodeId>, offset: Vec2) {
        let mut changed = false;
        for node in nodes.iter().filter_map(|id| self.graph.index_of(id)) {
            let card = &mut self.cards[node];
            changed |= std::mem::replace(&mut card.rect, card.home.translate(offset)) != card.rect;
        }
        if changed {
            self.follow_cards();
        }
    }

    /// Routes the wires of the cards that are moved or unfolded, and those that an unfolded label is in the way of.
    fn follow_cards(&mut self) {
        let unfolded: Vec<Rect> = self.shown().filter(|(_, card)| card.folds).map(|(_, card)| card.rect).collect();
        let is_home = |node: NodeIndex| self.cards[node].rect == self.cards[node].home;
        let stays = |line: &&Line| {
            is_home(line.edge.from)
                && is_home(line.edge.to)
                && !unfolded.iter().any(|label| passes(&line.corners, label.expand(2.0)))
        };
        self.lines = self.resting.iter().filter(stays).cloned().collect();
        self.route_missing();
    }

    /// Gives a line to each wire between shown cards that has none: short wires first, and the ways back last.
    fn route_missing(&mut self) {
        let graph = self.graph.clone();
        let rects: Vec<Rect> =
            self.cards.iter().map(|card| if card.shown { card.rect } else { Rect::NOTHING }).collect();
        let routed: HashSet<WireIndex> = self.lines.iter().map(|line| line.edge.wire).collect();
        let edges = self.shown().flat_map(|(node, _)| graph.leaving(node)).copied();
        let mut missing: Vec<Edge> =
            edges.filter(|edge| self.cards[edge.to].shown && !routed.contains(&edge.wire)).collect();
        missing.sort_by_key(|edge| {
            let span = (rects[edge.to].center() - rects[edge.from].center()).abs();
            let is_straight = span.min_elem() == 0.0 && span.max_elem() < 300.0;
            (!is_straight, self.back[edge.wire], (span.x + span.y) as u32)
        });

        let is_dragged = self.cards.iter().any(|card| card.rect != card.home);
        if is_dragged && self.cards.len() > ROUTED_WHILE_DRAGGING {
            self.lines.extend(missing.into_iter().map(|edge| Line::new(edge, elbow(rects[edge.from], rects[edge.to]))));
        } else if !missing.is_empty() {
            let mut router = Router::new(&rects);
            for line in &self.lines {
                router.occupy(&line.corners, self.bundle(line.edge));
            }
            for edge in missing {
                self.lines.push(Line::new(edge, router.route(edge.from.0, edge.to.0, self.bundle(edge))));
            }
            self.name_outputs();
        }
        self.place_pins();
    }

    /// A way back never shares a lane with a way onward, nor an Error route with any other.
    fn bundle(&self, edge: Edge) -> Bundle {
        let lane =
            if self.cards[edge.from].folds || self.cards[edge.to].folds { 2 } else { u32::from(self.back[edge.wire]) };
        // Wires of two colours would hide each other.
        let is_coloured = matches!(self.graph.kind(edge.from), Kind::Start { .. } | Kind::Counter { .. });
        let key = |node: NodeIndex, variant: bool| 1 + lane + 3 * u32::from(variant) + 6 * node.0 as u32;
        Bundle { source: key(edge.from, edge.port.is_second()), target: key(edge.to, is_coloured) }
    }

    /// Finds room for the name of each output beside its first wire.
    fn name_outputs(&mut self) {
        let mut taken: Vec<Rect> = self.shown().map(|(_, card)| card.rect).collect();
        let mut named = HashSet::new();
        for index in 0..self.lines.len() {
            let line = &self.lines[index];
            if self.graph.kind(line.edge.from).outputs().len() < 2 || !named.insert((line.edge.from, line.edge.port)) {
                continue;
            }
            let clashes = |spot: &Rect| {
                let cards = taken.iter().filter(|other| other.intersects(*spot)).count();
                3 * cards + self.lines.iter().filter(|other| passes(&other.corners, *spot)).count()
            };
            let spots = || spots_beside(&line.corners, OUTPUT_NAME);
            let name = if self.cards.len() > TIDY { spots().next() } else { spots().min_by_key(clashes) };
            taken.extend(name);
            self.lines[index].name = name;
        }
    }

    fn place_pins(&mut self) {
        self.cards.iter_mut().for_each(|card| card.pins.clear());
        for line in &self.lines {
            let start = (line.edge.from, (Pin::Out(line.edge.port.position()), line.start()));
            for (node, pin) in [start, (line.edge.to, (Pin::In, line.end()))] {
                if !self.cards[node].pins.contains(&pin) {
                    self.cards[node].pins.push(pin);
                }
            }
        }
        for (node, card) in self.graph.node_indices().zip(&mut self.cards) {
            let kind = self.graph.kind(node);
            let pins = kind.has_input().then_some(Pin::In).into_iter().chain((0..kind.outputs().len()).map(Pin::Out));
            for pin in pins {
                if card.pins.iter().all(|(wired, _)| *wired != pin) {
                    card.pins.push((pin, card.free_port(pin)));
                }
            }
        }
    }

    pub fn shown(&self) -> impl Iterator<Item = (NodeIndex, &Card)> {
        self.graph.node_indices().zip(&self.cards).filter(|(_, card)| card.shown)
    }

    pub fn is_way_back(&self, edge: Edge) -> bool {
        self.back[edge.wire]
    }

    /// Whether a wire that is shown begins or ends at the pin.
    pub fn is_wired(&self, node: NodeIndex, pin: Pin) -> bool {
        match pin {
            Pin::In => self.graph.entering(node).iter().any(|edge| self.cards[edge.from].shown),
            Pin::Out(output) => {
                let mut leaving = self.graph.leaving(node).iter();
                leaving.any(|edge| edge.port.position() == output && self.cards[edge.to].shown)
            }
        }
    }

    /// The place of this pin that is nearest to a point.
    pub fn port(&self, node: NodeIndex, pin: Pin, near: Pos2) -> Port {
        let card = &self.cards[node];
        let ports = card.pins.iter().filter(|(own, _)| *own == pin).map(|(_, port)| (port.at.distance(near), *port));
        nearest(ports, f32::INFINITY).unwrap_or_else(|| card.free_port(pin))
    }

    /// The node's output that is nearest to a point.
    pub fn output_near(&self, node: NodeIndex, point: Pos2) -> usize {
        let outputs = self.cards[node].pins.iter().filter_map(|(pin, port)| match pin {
            Pin::Out(output) => Some((port.at.distance(point), *output)),
            Pin::In => None,
        });
        nearest(outputs, f32::INFINITY).unwrap_or(0)
    }

    /// The folded Error filters that the node leads to.
    pub fn folded_after(&self, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        self.graph.leaving(node).iter().map(|edge| edge.to).filter(|&next| self.cards[next].folds)
    }

    /// The wires of these nodes, on through labels up to the next cards.
    pub fn routes_of(&self, nodes: &[NodeIndex]) -> Vec<Edge> {
        let graph = &self.graph;
        let label = |node: NodeIndex| Some(node).filter(|&node| is_label(graph.kind(node)));
        let mut edges = Vec::new();
        for &node in nodes {
            for edge in graph.leaving(node) {
                edges.push(*edge);
                edges.extend(label(edge.to).into_iter().flat_map(|label| graph.leaving(label)));
            }
            for edge in graph.entering(node) {
                edges.push(*edge);
                edges.extend(label(edge.from).into_iter().flat_map(|label| graph.entering(label)));
            }
        }
        edges.retain(|edge| self.cards[edge.from].shown && self.cards[edge.to].shown);
        edges
    }

    /// The node whose card is nearest, within `reach`.
    pub fn node_at(&self, point: Pos2, reach: f32) -> Option<NodeIndex> {
        nearest(self.shown().map(|(node, card)| (card.rect.distance_to_pos(point), node)), reach)
    }

    pub fn wire_at(&self, point: Pos2, reach: f32) -> Option<Edge> {
        let near = self.lines.iter().filter(|line| line.bounds.expand(reach).contains(point));
        nearest(near.map(|line| (distance(&line.path, point), line.edge)), reach)
    }
}

impl Card {
    /// The middle of a side where no other pin is, or else a place near a corner.
    fn free_port(&self, pin: Pin) -> Port {
        let sign = if pin == Pin::In { -1.0 } else { 1.0 };
        let sides = [Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT, Vec2::UP].map(|side| side * sign);
        let middle = |outward: Vec2| Port { at: self.rect.center() + outward * self.rect.size() / 2.0, outward };
        let is_free = |port: &Port| self.pins.iter().all(|(_, other)| other.at.distance(port.at) > 16.0);
        sides.map(middle).into_iter().find(is_free).unwrap_or_else(|| {
            let port = middle(sides[1]);
            Port { at: port.at + Vec2::RIGHT * self.rect.width() / 3.0, ..port }
        })
    }
}

fn nearest<T>(candidates: impl Iterator<Item = (f32, T)>, reach: f32) -> Option<T> {
    candidates.filter(|(distance, _)| *distance <= reach).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, found)| found)
}
