//! How hard an arrangement is to read, in points. A wire from one column of cards to the next costs about two.

use super::grid::{Cell, Grid, IMPROVED, Link};

/// For each cell that a wire runs across, and down.
const LENGTH: [f32; 2] = [0.9, 0.8];
const BEND: f32 = 1.2;
/// For work that flows against the direction of reading.
const UPWARDS: f32 = 3.0;
const LEFTWARDS: f32 = 1.2;
/// For a way that changes its direction at a card or label.
const TURN: f32 = 0.9;
/// For two branches that do not stand side by side.
const STAGGER: f32 = 2.5;
/// For a wire that has to go round a card or label.
const DETOUR: f32 = 3.5;
const CROSSING: f32 = 3.0;
/// How much a way back counts, beside a way onward.
const WAY_BACK: f32 = 0.6;
/// How much the wire from Start or a Schedule counts, since the reader looks for it first.
const BEGINNING: f32 = 3.0;
/// For each item, if the whole is twice as large as the view.
const OVERFLOW: f32 = 12.0;
/// The share of the view that is kept for wires around the outside.
const RIM: f32 = 0.03;

/// The score, or any number from `limit` up if it is not below that. The terms that are quick to work out come first.
pub fn score(grid: &Grid, limit: f32) -> f32 {
    let mut points = 0.0;
    for link in &grid.links {
        points += course(grid, link);
    }
    if points >= limit {
        return points;
    }
    points += overflow(grid);
    if points >= limit || grid.links.len() > 2 * IMPROVED {
        return points;
    }
    let ends: Vec<[Cell; 2]> = grid.links.iter().map(|link| [grid.cell(link.from), grid.cell(link.to)]).collect();
    let cells: Vec<Cell> = grid.items.iter().filter_map(|item| item.cell).collect();
    for (index, link) in grid.links.iter().enumerate() {
        if is_blocked(ends[index], &cells) {
            points += DETOUR * link.weight;
        }
        for (other, &its_ends) in grid.links[..index].iter().zip(&ends) {
            if link.from == other.to || link.to == other.from {
                points += turn(grid, [link, other], [ends[index], its_ends]) * link.weight.min(other.weight);
            } else if link.from == other.from || link.to == other.to {
                points += stagger(grid, [link, other]);
            } else if cross(ends[index], its_ends) {
                points += CROSSING * link.weight.min(other.weight);
            }
        }
        if points >= limit {
            break;
        }
    }
    points
}

/// The points for a link's length and direction.
fn course(grid: &Grid, link: &Link) -> f32 {
    let from = grid.cell(link.from);
    let to = grid.cell(link.to);
    let across = to[0] - from[0];
    let down = to[1] - from[1];
    let length = across.abs() as f32 * LENGTH[0] + down.abs() as f32 * LENGTH[1];
    // The square draws a card to the middle between its neighbours.
    let mut points = length + 0.03 * length * length;
    if across != 0 && down != 0 {
        points += BEND;
    }
    points *= link.weight;
    if link.back {
        return points * WAY_BACK;
    }
    if down < 0 {
        points += UPWARDS;
    } else if across < 0 && down == 0 {
        points += LEFTWARDS;
    }
    if grid.items[link.from].is_source { points * BEGINNING } else { points }
}

fn overflow(grid: &Grid) -> f32 {
    let mut points = 0.0;
    for axis in 0..2 {
        let share = grid.tracks(axis, 0.0).length / grid.view[axis] + RIM;
        // Up to a tenth too much costs little, since names are still large enough then.
        let excess = 0.15 * (share - 1.0).max(0.0) + (share - 1.12).max(0.0);
        points += share + OVERFLOW * excess * grid.items.len() as f32;
    }
    points
}

/// The points for two links of which one goes on where the other ends.
fn turn(grid: &Grid, [a, b]: [&Link; 2], [a_ends, b_ends]: [[Cell; 2]; 2]) -> f32 {
    let heading = |[from, to]: [Cell; 2]| [(to[0] - from[0]).signum(), (to[1] - from[1]).signum()];
    let [a_across, a_down] = heading(a_ends);
    let [b_across, b_down] = heading(b_ends);
    let goes_straight_on = a_across * b_across > 0 || a_down * b_down > 0;
    let shared = if a.from == b.to { a.from } else { a.to };
    let is_main_way = !(a.back || b.back || a.second || b.second);
    if goes_straight_on || !(is_main_way || grid.items[shared].is_label) { 0.0 } else { TURN }
}

/// The points for two branches that part or meet, unless their cards stand side by side.
fn stagger(grid: &Grid, [a, b]: [&Link; 2]) -> f32 {
    let [shared, first, second] = if a.from == b.from { [a.from, a.to, b.to] } else { [a.to, a.from, b.from] };
    let is_branch = |item: usize| !grid.items[item].is_label && !grid.items[item].is_end;
    if a.back || b.back || a.second != b.second || !is_branch(first) || !is_branch(second) {
        return 0.0;
    }
    let [shared, first, second] = [shared, first, second].map(|item| grid.cell(item));
    let are_abreast = (0..2).any(|axis| first[axis] == second[axis] && first[axis] != shared[axis]);
    if are_abreast { 0.0 } else { STAGGER * a.weight.min(b.weight) }
}

/// Whether something stands on each of the shortest ways between the ends that bend at most once.
fn is_blocked([from, to]: [Cell; 2], cells: &[Cell]) -> bool {
    let mut across_first = false;
    let mut down_first = false;
    for &[x, y] in cells {
        let is_between =
            (x - from[0]) as i64 * (x - to[0]) as i64 <= 0 && (y - from[1]) as i64 * (y - to[1]) as i64 <= 0;
        if is_between && [x, y] != from && [x, y] != to {
            across_first |= y == from[1] || x == to[0];
            down_first |= x == from[0] || y == to[1];
        }
    }
    across_first && down_first
}

/// Whether the straight lines between the ends cross.
fn cross(a: [Cell; 2], b: [Cell; 2]) -> bool {
    let side = |[from, to]: [Cell; 2], point: Cell| {
        ((to[0] - from[0]) * (point[1] - from[1]) - (to[1] - from[1]) * (point[0] - from[0])).signum()
    };
    side(a, b[0]) * side(a, b[1]) < 0 && side(b, a[0]) * side(b, a[1]) < 0
}
