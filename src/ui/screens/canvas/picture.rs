//! Where a graph's cards, pins and wires lie. It is worked out when the graph changes, not in every frame.

use std::collections::HashSet;
use std::sync::Arc;

use egui::{Pos2, Rect, Vec2, vec2};

use super::route::{Port, Router, distance};
use crate::base::{AgentId, NodeId};
use crate::workflow::arrange::{can_turn, place_missing, size};
use crate::workflow::graph::{Edge, Graph};
use crate::workflow::{Kind, Workflow};

/// The distance of two outputs from their card's middle.
const PIN_SPREAD: f32 = 12.0;
/// Among more wires than this, lanes are chosen without counting crossings.
const UNTANGLED: usize = 500;

#[derive(Default)]
pub struct Picture {
    /// Each of its nodes has a place.
    pub graph: Arc<Graph>,
    /// One for each node.
    pub cards: Vec<Card>,
    pub lines: Vec<Line>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Card {
    pub rect: Rect,
    pub shown: bool,
    /// Work flows through it from right to left.
    pub turned: bool,
}

pub struct Line {
    pub edge: Edge,
    pub path: Vec<Pos2>,
    pub bounds: Rect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pin {
    In,
    /// The first or the second output.
    Out(usize),
}

/// The graph of a workflow, with a place for every node.
pub fn placed(mut workflow: Workflow) -> Arc<Graph> {
    place_missing(&mut workflow);
    Arc::new(Graph::new(workflow))
}

impl Picture {
    /// Shows the nodes for which `shown` holds, and the wires among them.
    fn new(graph: Arc<Graph>, shown: impl Fn(usize) -> bool) -> Self {
        let places = 0..graph.nodes.len();
        let cards: Vec<Card> =
            places.clone().map(|node| Card { rect: home(&graph, node), shown: shown(node), turned: false }).collect();
        let edges = places.flat_map(|node| graph.leaving(node).iter().copied());
        let edges = edges.filter(|&edge| cards[edge.from].shown && cards[edge.to].shown);
        let lines = edges.map(|edge| Line { edge, path: Vec::new(), bounds: Rect::NOTHING }).collect();
        let mut picture = Self { graph, cards, lines };
        picture.route(|_| true);
        picture
    }

    pub fn whole(graph: Arc<Graph>) -> Self {
        Self::new(graph, |_| true)
    }

    /// An agent's routes up to the next agents, with the Start and Schedules that lead to it, the `guests`, and the tools
    /// that nothing leads to yet.
    pub fn board(graph: Arc<Graph>, agent: &AgentId, guests: &HashSet<NodeId>) -> Self {
        let own: HashSet<usize> = graph.agent(agent).into_iter().flat_map(|agent| graph.nodes_of(agent)).collect();
        let routes = |edge: Edge| own.contains(&edge.from) || graph.agent_at(edge.from).is_none();
        let is_source = |node: usize| match graph.kind(node) {
            Kind::Agent { .. } => false,
            kind if kind.has_input() => graph.entering(node).is_empty(),
            _ => graph.leaving(node).iter().all(|edge| own.contains(&edge.to)),
        };
        let mut shown: HashSet<usize> =
            guests.iter().filter_map(|id| graph.index_of(id)).chain(own.iter().copied()).collect();
        shown.extend((0..graph.nodes.len()).filter(|&node| is_source(node)));
        shown.extend(graph.reach(shown.clone(), routes));
        Self::new(graph.clone(), |node| shown.contains(&node))
    }

    /// Shows these nodes `offset` away from their places. Only their own wires follow.
    pub fn shift(&mut self, nodes: &HashSet<NodeId>, offset: Vec2) {
        let before = self.cards.clone();
        for node in nodes.iter().filter_map(|id| self.graph.index_of(id)) {
            self.cards[node].rect = home(&self.graph, node).translate(offset);
        }
        self.turn();
        let moved: Vec<bool> = before.iter().zip(&self.cards).map(|(before, now)| before != now).collect();
        self.route(|edge| moved[edge.from] || moved[edge.to]);
    }

    /// Turns the filters and Counters that stand on a way back.
    fn turn(&mut self) {
        let graph = &self.graph;
        for node in (0..self.cards.len()).filter(|&node| can_turn(graph.kind(node))) {
            let x = |node: usize| self.cards[node].rect.center().x;
            let source = graph.entering(node).iter().map(|edge| x(edge.from)).reduce(f32::min);
            let target = graph.leaving(node).iter().filter(|edge| !edge.second).map(|edge| x(edge.to)).reduce(f32::max);
            let slack = self.cards[node].rect.width() / 2.0;
            self.cards[node].turned =
                source.zip(target).is_some_and(|(source, target)| x(node).max(target) <= source + slack);
        }
    }

    fn route(&mut self, stale: impl Fn(Edge) -> bool) {
        self.turn();
        let nodes: Vec<Rect> = self.shown().map(|(_, card)| card.rect).collect();
        let mut lines = std::mem::take(&mut self.lines);
        let ends = |edge: Edge| (self.port(edge.from, Pin::Out(edge.second.into())), self.port(edge.to, Pin::In));
        let chords: Vec<Rect> = lines
            .iter()
            .filter(|_| lines.len() <= UNTANGLED)
            .map(|line| ends(line.edge))
            .map(|(from, to)| Rect::from_two_pos(from.at, to.at))
            .collect();
        let mut router = Router::new(&nodes, &chords);
        for line in lines.iter_mut().filter(|line| stale(line.edge)) {
            let (from, to) = ends(line.edge);
            line.path = router.route(from, to);
            line.bounds = Rect::from_points(&line.path).expand(8.0);
        }
        self.lines = lines;
    }

    pub fn shown(&self) -> impl Iterator<Item = (usize, &Card)> {
        self.cards.iter().enumerate().filter(|(_, card)| card.shown)
    }

    pub fn pins(&self, node: usize) -> impl Iterator<Item = Pin> + use<> {
        let kind = self.graph.kind(node);
        kind.has_input().then_some(Pin::In).into_iter().chain((0..kind.outputs().len()).map(Pin::Out))
    }

    pub fn port(&self, node: usize, pin: Pin) -> Port {
        let card = self.cards[node];
        let side = if (pin == Pin::In) == card.turned { 1.0 } else { -1.0 };
        let y = match (pin, self.graph.kind(node).outputs().len()) {
            (Pin::Out(0), 2) => -PIN_SPREAD,
            (Pin::Out(_), 2) => PIN_SPREAD,
            _ => 0.0,
        };
        Port { at: card.rect.center() + vec2(side * card.rect.width() / 2.0, y), side }
    }

    /// Around all that is shown.
    pub fn bounds(&self) -> Rect {
        let all = self.shown().map(|(_, card)| card.rect).chain(self.lines.iter().map(|line| line.bounds));
        all.fold(Rect::NOTHING, Rect::union)
    }

    /// The node whose card is nearest, within `reach`.
    pub fn node_at(&self, point: Pos2, reach: f32) -> Option<usize> {
        nearest(self.shown().map(|(node, card)| (card.rect.distance_to_pos(point), node)), reach)
    }

    pub fn wire_at(&self, point: Pos2, reach: f32) -> Option<Edge> {
        let near = self.lines.iter().filter(|line| line.bounds.expand(reach).contains(point));
        nearest(near.map(|line| (distance(&line.path, point), line.edge)), reach)
    }
}

fn nearest<T>(candidates: impl Iterator<Item = (f32, T)>, reach: f32) -> Option<T> {
    candidates.filter(|(distance, _)| *distance <= reach).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, found)| found)
}

fn home(graph: &Graph, node: usize) -> Rect {
    Rect::from_min_size(graph.nodes[node].pos.unwrap_or_default().into(), size(graph.kind(node)).into())
}
