//! Places nodes: work flows from left to right through columns, and the tools of a loop stand below it, on its way back.
//!
//! All nodes stand on the rows of one grid, so that wires always find a free lane between two rows.

use std::collections::{HashMap, HashSet};

use super::graph::{Edge, Graph};
use super::walk::walk;
use super::{Kind, Workflow};

/// The distance between the grid's dots. A node's centre snaps to them.
pub const GRID: f32 = 20.0;
pub const ROW: f32 = 100.0;
const COLUMN_GAP: f32 = 44.0;
/// How often the rows are sorted by their neighbours, forwards and backwards in turn.
const SWEEPS: usize = 5;

/// The width and height of a node's card.
pub fn size(kind: &Kind) -> [f32; 2] {
    match kind {
        Kind::Status { .. } => [128.0, 32.0],
        Kind::Start { .. } | Kind::Stop {} => [104.0, 56.0],
        Kind::Agent { .. } | Kind::Counter { .. } => [168.0, 56.0],
        Kind::Schedule(_) | Kind::Check { .. } | Kind::Join {} | Kind::Ask { .. } => [196.0, 56.0],
    }
}

/// Whether a node of this kind turns round when it stands on the way back.
pub fn can_turn(kind: &Kind) -> bool {
    matches!(kind, Kind::Status { .. } | Kind::Counter { .. })
}

/// Gives every node a new place.
pub fn arrange(workflow: &mut Workflow) {
    workflow.nodes.iter_mut().for_each(|node| node.pos = None);
    place_missing(workflow);
}

/// Arranges the nodes that have no place yet, below those that have one.
pub fn place_missing(workflow: &mut Workflow) {
    let nodes: Vec<_> = workflow.nodes.iter().filter(|node| node.pos.is_none()).cloned().collect();
    if nodes.is_empty() {
        return;
    }
    let graph = Graph::new(Workflow { nodes, wires: workflow.wires.clone(), ..Workflow::default() });
    let [left, top] = free_corner(workflow);
    let missing = workflow.nodes.iter_mut().filter(|node| node.pos.is_none());
    for (node, [x, y]) in missing.zip(Layout::new(&graph).centres()) {
        let [width, height] = size(&node.kind);
        node.pos = Some([left + x - width / 2.0, top + y - height / 2.0]);
    }
}

/// A point on the grid, at the left of what is drawn and well below it.
pub fn free_corner(workflow: &Workflow) -> [f32; 2] {
    let places = workflow.nodes.iter().filter_map(|node| node.pos);
    let corner = places.reduce(|[left, bottom], [x, y]| [left.min(x), bottom.max(y)]);
    corner.map_or([0.0; 2], |[left, bottom]| [left, bottom + 1.6 * ROW].map(|value| (value / GRID).round() * GRID))
}

struct Layout<'a> {
    graph: &'a Graph,
    /// Each node before those that it leads to, loops aside.
    order: Vec<usize>,
    /// The ends of the wires that close a loop.
    back: HashSet<(usize, usize)>,
    /// The tools whose results only go back.
    returning: Vec<bool>,
    columns: Vec<usize>,
    rows: Vec<i32>,
}

impl<'a> Layout<'a> {
    fn new(graph: &'a Graph) -> Self {
        let count = graph.nodes.len();
        let mut roots: Vec<usize> = (0..count).collect();
        let start = graph.start();
        roots
            .sort_by_key(|&node| (Some(node) != start, graph.kind(node).has_input(), !graph.entering(node).is_empty()));
        // The first output is walked last, which puts it first in the order, and so on top.
        let found = walk(count, roots, |node| {
            let by = move |second| graph.leaving(node).iter().rev().filter(move |edge| edge.second == second);
            by(true).chain(by(false)).map(|edge| edge.to)
        });
        let back: HashSet<(usize, usize)> = found.back.into_iter().collect();
        let mut returning = vec![false; count];
        for &node in found.finished.iter().filter(|&&node| can_turn(graph.kind(node))) {
            let mut first = graph.leaving(node).iter().filter(|edge| !edge.second).peekable();
            returning[node] =
                first.peek().is_some() && first.all(|edge| returning[edge.to] || back.contains(&(node, edge.to)));
        }
        let order = found.finished.into_iter().rev().collect();
        let mut layout = Self { graph, order, back, returning, columns: vec![0; count], rows: vec![0; count] };
        layout.assign_columns();
        let mut top = 0;
        for part in layout.parts() {
            layout.assign_rows(&part);
            layout.hang_loops(&part);
            let lift = top - part.iter().map(|&node| layout.rows[node]).min().unwrap_or(0);
            for &node in &part {
                layout.rows[node] += lift;
                top = top.max(layout.rows[node] + 1);
            }
        }
        layout
    }

    fn is_forward(&self, edge: &Edge) -> bool {
        !self.back.contains(&(edge.from, edge.to))
    }

    fn before(&self, node: usize) -> impl Iterator<Item = usize> {
        self.graph.entering(node).iter().filter(|edge| self.is_forward(edge)).map(|edge| edge.from)
    }

    fn after(&self, node: usize) -> impl Iterator<Item = usize> {
        self.graph.leaving(node).iter().filter(|edge| self.is_forward(edge)).map(|edge| edge.to)
    }

    fn assign_columns(&mut self) {
        let mut depths = vec![0; self.order.len()];
        for node in self.order.clone() {
            let step = usize::from(!self.returning[node]);
            depths[node] = self.before(node).map(|from| depths[from] + step).max().unwrap_or(0);
            let way_back = self.before(node).map(|from| self.columns[from].saturating_sub(self.returning[from].into()));
            let column = way_back.min().filter(|_| self.returning[node]).unwrap_or(depths[node]);
            self.columns[node] = column;
        }
        for node in (0..depths.len()).filter(|&node| self.graph.entering(node).is_empty()) {
            self.columns[node] = self.after(node).map(|to| self.columns[to].saturating_sub(1)).min().unwrap_or(0);
        }
    }

    /// The sets of nodes that wires hold together, each in order.
    fn parts(&self) -> Vec<Vec<usize>> {
        let graph = self.graph;
        let roots: Vec<usize> = graph.start().into_iter().chain(0..graph.nodes.len()).collect();
        let mut part_of = vec![None; graph.nodes.len()];
        let mut parts = Vec::new();
        for root in roots {
            let mut open = vec![root];
            while let Some(node) = open.pop() {
                if part_of[node].is_none() {
                    parts.extend((node == root).then(Vec::new));
                    part_of[node] = Some(parts.len() - 1);
                    open.extend(
                        graph.leaving(node).iter().chain(graph.entering(node)).flat_map(|edge| [edge.from, edge.to]),
                    );
                }
            }
        }
        self.order.iter().for_each(|&node| parts[part_of[node].unwrap_or(0)].push(node));
        parts
    }

    /// Moves each node towards the mean row of its neighbours, which takes out crossings and straightens wires.
    fn assign_rows(&mut self, part: &[usize]) {
        let mut nodes: Vec<usize> = part.iter().copied().filter(|&node| !self.returning[node]).collect();
        nodes.sort_by_key(|&node| self.columns[node]);
        let mut columns: Vec<Vec<usize>> =
            nodes.chunk_by(|&a, &b| self.columns[a] == self.columns[b]).map(Vec::from).collect();
        for column in &columns {
            column.iter().zip(0..).for_each(|(&node, row)| self.rows[node] = row);
        }
        for forwards in [true, false].into_iter().cycle().take(SWEEPS) {
            for column in &columns {
                let wish = |node: usize| {
                    let neighbours: Vec<usize> =
                        if forwards { self.before(node).collect() } else { self.after(node).collect() };
                    let rows =
                        neighbours.into_iter().filter(|&other| !self.returning[other]).map(|other| self.rows[other]);
                    let (sum, count) = rows.fold((0.0, 0.0), |(sum, count), row| (sum + row as f32, count + 1.0));
                    if count > 0.0 { sum / count } else { self.rows[node] as f32 }
                };
                let mut wishes: Vec<(f32, usize)> = column.iter().map(|&node| (wish(node), node)).collect();
                wishes.sort_by(|a, b| a.0.total_cmp(&b.0).then(self.rows[a.1].cmp(&self.rows[b.1])));
                let rows = spread(wishes.iter().map(|(wish, _)| *wish));
                wishes.iter().zip(rows).for_each(|((_, node), row)| self.rows[*node] = row);
            }
            columns.reverse();
        }
    }

    /// Puts each run of returning tools into the first free row below its loop. Inner loops come first.
    fn hang_loops(&mut self, part: &[usize]) {
        let graph = self.graph;
        // The columns that are in use in each row.
        let mut taken = HashMap::<i32, Vec<(usize, usize)>>::new();
        for &node in part.iter().filter(|&&node| !self.returning[node]) {
            taken.entry(self.rows[node]).or_default().push((self.columns[node], self.columns[node]));
        }
        let mut hung = HashSet::new();
        let mut heads: Vec<usize> = part.iter().copied().filter(|&node| self.returning[node]).collect();
        heads.sort_by_key(|&node| (self.before(node).any(|from| self.returning[from]), self.columns[node]));
        for head in heads {
            let mut chain = Vec::new();
            let mut next = Some(head);
            while let Some(node) = next.filter(|&node| hung.insert(node)) {
                chain.push(node);
                next = self.after(node).find(|&to| self.returning[to] && self.columns[to] < self.columns[node]);
            }
            let Some(&last) = chain.last() else { continue };
            let targets = graph.leaving(last).iter().filter(|edge| !edge.second).map(|edge| edge.to);
            let ends: Vec<usize> = self.before(head).chain(targets).collect();
            let left =
                ends.iter().filter(|&&end| !self.returning[end]).chain(&chain).map(|&node| self.columns[node]).min();
            let left = left.unwrap_or(0);
            let right = self.columns[head];
            let below = ends.iter().map(|&end| self.rows[end] + i32::from(!self.returning[end])).max().unwrap_or(0);
            let is_free = |row: &i32| taken.get(row).into_iter().flatten().all(|&(from, to)| to < left || from > right);
            let row = (below..i32::MAX).find(is_free).unwrap_or(below);
            taken.entry(row).or_default().push((left, right));
            chain.into_iter().for_each(|node| self.rows[node] = row);
        }
    }

    fn centres(&self) -> Vec<[f32; 2]> {
        let mut widths = vec![0.0_f32; self.columns.len()];
        for (node, &column) in self.columns.iter().enumerate() {
            widths[column] = widths[column].max(size(self.graph.kind(node))[0]);
        }
        let middles = widths.iter().scan(0.0, |left: &mut f32, width| {
            let middle = ((*left + width / 2.0) / GRID).ceil() * GRID;
            *left = middle + width / 2.0 + COLUMN_GAP;
            Some(middle)
        });
        let middles: Vec<f32> = middles.collect();
        self.columns.iter().zip(&self.rows).map(|(&column, &row)| [middles[column], row as f32 * ROW]).collect()
    }
}

/// Rows for sorted wishes, no two alike. Nodes that want the same row form a block around it.
fn spread(wishes: impl Iterator<Item = f32>) -> impl Iterator<Item = i32> {
    // Each block has the sum of the first rows that its nodes wish for, and their number.
    let mut blocks: Vec<(f32, i32)> = Vec::new();
    let first_row = |(sum, count): (f32, i32)| (sum / count as f32 + if count > 1 { 0.5 } else { 0.49 }).floor() as i32;
    for wish in wishes {
        let mut block = (wish, 1);
        while let Some(above) = blocks.pop_if(|above| first_row(*above) + above.1 > first_row(block)) {
            block = (above.0 + block.0 - (above.1 * block.1) as f32, above.1 + block.1);
        }
        blocks.push(block);
    }
    blocks.into_iter().flat_map(move |block| first_row(block)..first_row(block) + block.1)
}
