//! Places nodes so that they can be read in a view of a given shape.
//!
//! The cards are sorted into layers (`layers`), which are laid onto a grid downwards or across, and folded if they are too
//! long. The best of these drafts are improved card by card (`grid`, `score`). Then the labels go into the gaps.

mod grid;
mod layers;
mod score;
mod size;

use std::collections::HashSet;

pub use size::{LABEL_SIZE, NAME_SIZE, is_label, size};

use self::grid::{Grid, Item, Link};
use super::graph::{Edge, Graph};
use super::walk::walk;
use super::{Kind, NodeIndex, OutputPort, Workflow, is_failure};

/// The distance between the canvas's dots. A node's centre snaps to them.
pub const GRID: f32 = 20.0;
/// The distance from one row of cards to the next.
pub const ROW: f32 = 100.0;
/// The room for the drawing in a window of the usual size.
pub const USUAL_VIEW: [f32; 2] = [690.0, 590.0];

/// Gives every node a new place, for a window of the usual size.
pub fn arrange(workflow: &mut Workflow) {
    arrange_for(workflow, USUAL_VIEW);
}

/// Gives every node a new place, for a view of this width and height.
pub fn arrange_for(workflow: &mut Workflow, view: [f32; 2]) {
    workflow.nodes.iter_mut().for_each(|node| node.pos = None);
    place_missing(workflow, view);
}

/// Arranges the nodes that have no place yet, below those that have one.
pub fn place_missing(workflow: &mut Workflow, view: [f32; 2]) {
    let nodes: Vec<_> = workflow.nodes.iter().filter(|node| node.pos.is_none()).cloned().collect();
    if nodes.is_empty() {
        return;
    }
    let graph = Graph::new(Workflow { nodes, wires: workflow.wires.clone(), ..Workflow::default() });
    let [left, top] = free_corner(workflow);
    let missing = workflow.nodes.iter_mut().filter(|node| node.pos.is_none());
    for (node, [x, y]) in missing.zip(centres(&graph, view)) {
        let [width, height] = size(&node.kind);
        node.pos = Some([left + x - width / 2.0, top + y - height / 2.0]);
    }
}

/// Lets the nodes whose width an edit has changed grow to both sides, so that their wires stay straight.
pub fn keep_centres(before: &Graph, after: &mut Workflow) {
    for node in &mut after.nodes {
        let known = before.index_of(&node.id).map(|index| &before.nodes[index]);
        if let Some(known) = known.filter(|known| known.pos == node.pos && known.kind != node.kind) {
            let growth = size(&node.kind)[0] - size(&known.kind)[0];
            node.pos = node.pos.map(|[x, y]| [x - growth / 2.0, y]);
        }
    }
}

/// A point on the grid, at the left of what is drawn and well below it.
pub fn free_corner(workflow: &Workflow) -> [f32; 2] {
    let places = workflow.nodes.iter().filter_map(|node| node.pos);
    let corner = places.reduce(|[left, bottom], [x, y]| [left.min(x), bottom.max(y)]);
    corner.map_or([0.0; 2], |[left, bottom]| [left, bottom + 1.2 * ROW].map(|value| (value / GRID).round() * GRID))
}

pub fn is_error_filter(kind: &Kind) -> bool {
    matches!(kind, Kind::Status { status } if is_failure(status))
}

/// Whether the node is an Error filter that need not be shown, since all that it leads to has another way in.
pub fn is_foldable(graph: &Graph, node: NodeIndex) -> bool {
    let is_error = |node: NodeIndex| is_error_filter(graph.kind(node));
    let is_card = |node: NodeIndex| !is_label(graph.kind(node));
    let has_other_way_in = |edge: &Edge| graph.entering(edge.to).iter().any(|other| !is_error(other.from));
    let entering = graph.entering(node);
    let leaving = graph.leaving(node);
    is_error(node)
        && !entering.is_empty()
        && !leaving.is_empty()
        && entering.iter().all(|edge| is_card(edge.from))
        && leaving.iter().all(has_other_way_in)
}

/// For each wire, whether it lies on the way back of a loop.
pub fn ways_back(graph: &Graph) -> Vec<bool> {
    let count = graph.nodes.len();
    let start = graph.start();
    let mut roots: Vec<NodeIndex> = graph.node_indices().collect();
    roots.sort_by_key(|&node| (Some(node) != start, graph.kind(node).has_input(), !graph.entering(node).is_empty()));
    let found = walk(count, roots, |node| {
        let by = move |port: OutputPort| graph.leaving(node).iter().filter(move |edge| edge.port == port);
        by(OutputPort::First).chain(by(OutputPort::Second)).map(|edge| edge.to)
    });
    let closing: HashSet<(NodeIndex, NodeIndex)> = found.back.into_iter().collect();
    let mut back = vec![false; graph.wires.len()];
    // A filter or Counter whose results only go back is itself on the way back.
    let mut returns = vec![false; count];
    for node in found.finished {
        for edge in graph.leaving(node) {
            back[edge.wire] = returns[edge.to] || closing.contains(&(node, edge.to));
        }
        let passes_on = matches!(graph.kind(node), Kind::Status { .. } | Kind::Counter { .. });
        let mut first = graph.leaving(node).iter().filter(|edge| !edge.port.is_second()).peekable();
        returns[node] = passes_on && first.peek().is_some() && first.all(|edge| back[edge.wire]);
    }
    back
}

/// The centre of every node.
fn centres(graph: &Graph, view: [f32; 2]) -> Vec<[f32; 2]> {
    let nodes = graph.node_indices();
    let back = ways_back(graph);
    let folded: Vec<bool> = nodes.clone().map(|node| is_foldable(graph, node)).collect();
    let item = |kind: &Kind| Item {
        size: size(kind),
        is_label: is_label(kind),
        is_source: !kind.has_input(),
        is_end: kind.outputs().is_empty(),
        cell: None,
    };
    let items: Vec<Item> = graph.nodes.iter().map(|node| item(&node.kind)).collect();
    // The many wires of one node run together, so each of them takes less room.
    let link = |edge: &Edge| {
        let leaving = graph.leaving(edge.from).iter().filter(|other| !folded[other.to]).count();
        let entering = graph.entering(edge.to).iter().filter(|other| !folded[other.from]).count();
        let weight = (3.0 / leaving.max(entering) as f32).powi(2).min(1.0);
        Link {
            from: edge.from.0,
            to: edge.to.0,
            back: back[edge.wire],
            second: edge.port.is_second(),
            label: 0.0,
            weight,
        }
    };
    let edges = nodes.clone().flat_map(|node| graph.leaving(node));
    let wires: Vec<Link> =
        edges.filter(|edge| edge.from != edge.to && !folded[edge.from] && !folded[edge.to]).map(link).collect();

    let view = large_enough(view, items.iter().filter(|item| !item.is_label).count());
    let mut grid = Grid { links: between_cards(&items, &wires), items, view };
    grid.place_cards();
    grid.links = wires;
    grid.place_labels(
        nodes.clone().filter(|&node| is_label(graph.kind(node)) && !folded[node]).map(usize::from).collect(),
    );

    let mut centres = grid.centres();
    for node in nodes.filter(|&node| folded[node]) {
        let source = graph.entering(node)[0].from;
        let towards = centres[graph.leaving(node)[0].to].unwrap_or_default();
        let taken = centres.iter().zip(&grid.items).filter_map(|(centre, item)| Some(((*centre)?, item.size)));
        let beside = (centres[source].unwrap_or_default(), grid.items[source].size);
        centres[node] = Some(free_centre(beside, towards, grid.items[node].size, taken.collect()));
    }
    centres.into_iter().map(Option::unwrap_or_default).collect()
}

/// A view of the same shape that has room for this many cards. Squeezing them in would only tangle their wires.
fn large_enough(view: [f32; 2], cards: usize) -> [f32; 2] {
    const AREA_PER_CARD: f32 = 42_000.0;
    let growth = (cards as f32 * AREA_PER_CARD / (view[0] * view[1])).sqrt().max(1.0);
    view.map(|length| length * growth)
}

/// The links from card to card, each of which may lead through a label.
fn between_cards(items: &[Item], wires: &[Link]) -> Vec<Link> {
    /// A label with many wires on both sides would otherwise stand for very many links.
    const MOST_TARGETS: usize = 8;
    let mut leaving = vec![Vec::new(); items.len()];
    wires.iter().filter(|wire| !items[wire.to].is_label).for_each(|wire| leaving[wire.from].push(wire));
    let mut links = Vec::new();
    for wire in wires.iter().filter(|wire| !items[wire.from].is_label) {
        if !items[wire.to].is_label {
            links.push(*wire);
            continue;
        }
        for onward in leaving[wire.to].iter().filter(|onward| onward.to != wire.from).take(MOST_TARGETS) {
            let label = items[wire.to].size[0];
            links.push(Link { to: onward.to, back: wire.back || onward.back, label, ..*wire });
        }
    }
    links
}

/// The centre and the size of a node.
type Area = ([f32; 2], [f32; 2]);

/// A free place for a new node of this kind, near the node `beside`.
pub fn place_beside(graph: &Graph, beside: NodeIndex, kind: &Kind) -> [f32; 2] {
    let area = |node: NodeIndex| {
        let [x, y] = graph.nodes[node].pos.unwrap_or_default();
        let [width, height] = size(graph.kind(node));
        ([x + width / 2.0, y + height / 2.0], [width, height])
    };
    let [width, height] = size(kind);
    let [x, y] = free_centre(area(beside), [f32::MAX; 2], [width, height], graph.node_indices().map(area).collect());
    [x - width / 2.0, y - height / 2.0]
}

/// The centre of a free spot at a corner of `beside`, where few wires run, or else further out. It is within the drawing if
/// that has room, so that it is in view, and on the side of `towards` if it can be.
fn free_centre((centre, beside): Area, towards: [f32; 2], size: [f32; 2], taken: Vec<Area>) -> [f32; 2] {
    const CLEARANCE: f32 = 16.0;
    const RINGS: u8 = 30;
    /// How many of the spots count as near.
    const NEAR: usize = 24;
    let is_free = |spot: &[f32; 2]| {
        let is_apart = |(other, its_size): &Area, axis: usize| {
            (spot[axis] - other[axis]).abs() >= (size[axis] + its_size[axis]) / 2.0 + CLEARANCE
        };
        taken.iter().all(|other| is_apart(other, 0) || is_apart(other, 1))
    };
    let is_within = |spot: &[f32; 2]| {
        let reaches = |axis: usize, sign: f32| {
            let edge = |centre: f32, size: f32| sign * centre + size / 2.0;
            taken.iter().any(|(other, its_size)| edge(other[axis], its_size[axis]) >= edge(spot[axis], size[axis]))
        };
        (0..2).all(|axis| reaches(axis, 1.0) && reaches(axis, -1.0))
    };
    let [x_sign, y_sign] = [0, 1].map(|axis| if towards[axis] > centre[axis] { 1.0 } else { -1.0 });
    let corners = (0..RINGS).flat_map(|ring| {
        let across = x_sign * (beside[0] / 2.0 + GRID + f32::from(ring) * GRID);
        let down = y_sign * ((beside[1] + size[1]) / 2.0 + GRID + f32::from(ring / 4) * GRID);
        [[across, down], [-across, down], [across, -down], [-across, -down]]
    });
    let spots = corners.map(|[x, y]| [centre[0] + x, centre[1] + y].map(|value| (value / GRID).round() * GRID));
    let near_and_within = spots.clone().take(NEAR).filter(is_within);
    near_and_within.chain(spots).find(is_free).unwrap_or_else(|| {
        let bottom = taken.iter().map(|(other, _)| other[1]).fold(centre[1], f32::max);
        [centre[0], bottom + ROW]
    })
}
