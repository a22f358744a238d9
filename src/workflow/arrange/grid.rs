//! Cards and labels in the cells of a grid, whose columns and rows are as large as what stands in them.
//!
//! Cards stand in even columns and rows. The odd ones are the gaps between them, which labels may use as well.

use std::collections::HashSet;

use super::GRID;
use super::layers::{Draft, drafts};
use super::score::score;
use super::size::{CARD_HEIGHT, LABEL_HEIGHT};

/// With more links or cards than this, the best draft is taken as it is.
pub const IMPROVED: usize = 60;
/// How many of the best drafts are improved, in a small graph.
const FINALISTS: usize = 6;
const SWEEPS: usize = 4;
/// The least distance between two cards, across and down.
const CARD_GAP: [f32; 2] = [56.0, 44.0];
const LABEL_GAP: f32 = 20.0;

/// A column and a row.
pub type Cell = [i32; 2];

#[derive(Clone)]
pub struct Item {
    pub size: [f32; 2],
    pub is_label: bool,
    /// Work begins here.
    pub is_source: bool,
    /// Work ends here.
    pub is_end: bool,
    pub cell: Option<Cell>,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// It lies on the way back of a loop.
    pub back: bool,
    /// It leaves from a second output.
    pub second: bool,
    /// The width of a label on it that has no cell yet, or 0.
    pub label: f32,
    /// How much its length counts.
    pub weight: f32,
}

pub struct Grid {
    pub items: Vec<Item>,
    pub links: Vec<Link>,
    /// The width and height that the whole should fit into.
    pub view: [f32; 2],
}

/// The columns or the rows.
pub struct Tracks {
    first: i32,
    middles: Vec<f32>,
    pub length: f32,
}

impl Grid {
    pub fn place_cards(&mut self) {
        let cards: Vec<usize> = (0..self.items.len()).filter(|&item| !self.items[item].is_label).collect();
        let mut scored = Vec::new();
        for draft in drafts(&self.items, &self.links) {
            self.take(&draft);
            scored.push((score(self, f32::INFINITY), draft));
        }
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        let extent = self.links.len().max(cards.len());
        scored.truncate(if extent <= IMPROVED / 2 { FINALISTS } else { 1 });
        for (points, draft) in scored.iter_mut().filter(|_| extent <= IMPROVED) {
            self.take(draft);
            *points = self.improve(&cards);
            *draft = cards.iter().map(|&card| (card, self.cell(card))).collect();
        }
        if let Some((_, best)) = scored.iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
            self.take(best);
        }
    }

    /// Puts each label into a free cell between the ends of its route.
    pub fn place_labels(&mut self, labels: Vec<usize>) {
        let mut neighbours = vec![Vec::new(); self.items.len()];
        for link in &self.links {
            neighbours[link.from].extend(self.items[link.to].cell);
            neighbours[link.to].extend(self.items[link.from].cell);
        }
        let mut taken: HashSet<Cell> = self.items.iter().filter_map(|item| item.cell).collect();
        for &label in &labels {
            let around = &neighbours[label];
            let middle =
                [0, 1].map(|axis| around.iter().map(|cell| cell[axis]).sum::<i32>() / around.len().max(1) as i32);
            // A label in a gap between columns would widen it, so those cells are left to `improve`.
            let spots = (0..i32::MAX).flat_map(|ring| ring_around(middle, ring));
            self.items[label].cell = spots.filter(|[x, _]| x % 2 == 0).find(|cell| taken.insert(*cell));
        }
        if self.links.len().max(labels.len()) <= 2 * IMPROVED {
            self.improve(&labels);
        }
    }

    fn take(&mut self, draft: &Draft) {
        for &(item, cell) in draft {
            self.items[item].cell = Some(cell);
        }
    }

    pub fn cell(&self, item: usize) -> Cell {
        self.items[item].cell.unwrap_or_default()
    }

    /// Moves or swaps these items for as long as that lowers the score, and gives the score.
    fn improve(&mut self, movable: &[usize]) -> f32 {
        let mut best = score(self, f32::INFINITY);
        for _ in 0..SWEEPS {
            let before = best;
            for &item in movable {
                for cell in self.cells_to_try(item) {
                    let other = self.items.iter().position(|other| other.cell == Some(cell));
                    if other.is_some_and(|other| other == item || !movable.contains(&other)) {
                        continue;
                    }
                    let home = self.cell(item);
                    self.swap(item, other, cell);
                    let points = score(self, best);
                    if points < best - 0.01 {
                        best = points;
                    } else {
                        self.swap(item, other, home);
                    }
                }
            }
            if best == before {
                break;
            }
        }
        best
    }

    fn swap(&mut self, item: usize, other: Option<usize>, cell: Cell) {
        let left = self.items[item].cell.replace(cell);
        if let Some(other) = other {
            self.items[other].cell = left;
        }
    }

    /// The cells around the item, and around those that it is linked to.
    fn cells_to_try(&self, item: usize) -> Vec<Cell> {
        let step = if self.items[item].is_label { 1 } else { 2 };
        let own = self.links.iter().filter(|link| link.from == item || link.to == item);
        let anchors = own.flat_map(|link| [link.from, link.to]).chain([item]).map(|anchor| self.cell(anchor));
        let around =
            |[x, y]: Cell| ring_around([0, 0], 1).map(move |[across, down]| [x + across * step, y + down * step]);
        let mut cells: Vec<Cell> = anchors.flat_map(around).collect();
        cells.sort_by_key(|&[x, y]| [-x, -y]);
        cells.dedup();
        cells
    }

    /// The columns (`axis` 0) or rows, with `slack` more between any two that hold something.
    pub fn tracks(&self, axis: usize, slack: f32) -> Tracks {
        let mut first = i32::MAX;
        let mut last = i32::MIN;
        for item in &self.items {
            if let Some(cell) = item.cell {
                first = first.min(cell[axis]);
                last = last.max(cell[axis]);
            }
        }
        // The size of each track, and whether a card stands in it.
        let mut tracks = vec![(0.0_f32, false); last.saturating_sub(first).max(0) as usize + 1];
        for item in &self.items {
            if let Some(cell) = item.cell {
                let track = &mut tracks[(cell[axis] - first) as usize];
                *track = (track.0.max(item.size[axis]), track.1 || item.size[1] == CARD_HEIGHT);
            }
        }
        for link in self.links.iter().filter(|link| link.label > 0.0) {
            let from = self.cell(link.from);
            let to = self.cell(link.to);
            let is_in_row = from[1] == to[1];
            if is_in_row == (axis == 0) {
                let gap = to[axis] + (from[axis] - to[axis]).signum();
                let track = &mut tracks[(gap - first) as usize];
                track.0 = track.0.max([link.label, LABEL_HEIGHT][axis]);
            }
        }

        let mut middles = Vec::with_capacity(tracks.len());
        let mut end = 0.0;
        let mut last_had_card = None;
        for (size, has_card) in tracks {
            if size == 0.0 {
                middles.push(end);
                continue;
            }
            let gap = match last_had_card.replace(has_card) {
                None => 0.0,
                Some(true) if has_card => CARD_GAP[axis] + slack,
                Some(_) => LABEL_GAP + slack,
            };
            let middle = ((end + gap + size / 2.0) / GRID).ceil() * GRID;
            middles.push(middle);
            end = middle + size / 2.0;
        }
        Tracks { first, middles, length: end }
    }

    /// The centre of each item that has a cell. Where the view has room to spare, the gaps get some of it.
    pub fn centres(&self) -> Vec<Option<[f32; 2]>> {
        let tight = [0, 1].map(|axis| self.tracks(axis, 0.0));
        let overflow = (tight[0].length / self.view[0]).max(tight[1].length / self.view[1]).max(1.0);
        let tracks = [0, 1].map(|axis| {
            let roomy = self.tracks(axis, GRID);
            let fits = roomy.length + 2.0 * GRID <= self.view[axis] * overflow;
            if fits { roomy } else { self.tracks(axis, 0.0) }
        });
        let centre = |cell: Cell| [0, 1].map(|axis| tracks[axis].middles[(cell[axis] - tracks[axis].first) as usize]);
        self.items.iter().map(|item| item.cell.map(centre)).collect()
    }
}

/// The cells that are `ring` steps away from the middle.
fn ring_around([x, y]: Cell, ring: i32) -> impl Iterator<Item = Cell> {
    (-ring..=ring).flat_map(move |across| {
        let step = if across.abs() == ring { 1 } else { 2 * ring as usize };
        (-ring..=ring).step_by(step).map(move |down| [x + across, y + down])
    })
}
