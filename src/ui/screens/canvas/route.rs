//! The paths of wires: the cheapest way along a fine lattice that leads around the cards and keeps off other wires.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use egui::{Pos2, Rect, Vec2, pos2, vec2};

/// The distance between two lanes.
const LANE: f32 = 10.0;
/// How many lanes there are beyond each card.
const OUTER_LANES: i32 = 6;
/// No wire comes nearer to a card than this, and none likes to come nearer than `HALO`.
const CLEARANCE: f32 = 4.0;
const HALO: f32 = 15.0;
const CORNER: f32 = 9.0;

// What a wire would rather make a detour of this many points for.
const BEND: u32 = 44;
const CROSSING: u32 = 70;
const OVERLAP: u32 = 400;
const IN_HALO: u32 = 14;
const BESIDE_WIRE: u32 = 4;
const OFF_CENTRE: f32 = 14.0;

/// A larger lattice is not built, and no more steps are searched for one picture. Further wires get an [`elbow`].
const MOST_POINTS: usize = 1_000_000;
const MOST_STEPS: usize = 1_200_000;
/// Among more cards than this, the search takes the first good way and not the best.
const THOROUGH: usize = 60;

/// Right, down, left and up. Opposite headings differ by two, and the lowest bit is the axis.
const HEADINGS: [Vec2; 4] = [Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT, Vec2::UP];
const NO_CARD: u32 = u32::MAX;

/// Wires may run together if they all have the same `source`, or all the same `target`. 0 stands for several.
#[derive(Clone, Copy, PartialEq)]
pub struct Bundle {
    pub source: u32,
    pub target: u32,
}

impl Bundle {
    fn admits(self, other: Self) -> bool {
        self.source == other.source || self.target == other.target
    }

    fn with(self, other: Self) -> Self {
        let common = |a: u32, b: u32| if a == b { a } else { 0 };
        Self { source: common(self.source, other.source), target: common(self.target, other.target) }
    }
}

#[derive(Clone, Copy)]
struct Point {
    card: u32,
    in_halo: bool,
    /// The wires from here to the next point on the right, and to the next one below.
    wires: [Option<Bundle>; 2],
}

/// How the search reached a point with one heading.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// The search that it belongs to.
    round: u32,
    cost: u32,
    /// The heading before, unless the way begins here.
    before: Option<u8>,
}

pub struct Router<'a> {
    cards: &'a [Rect],
    /// The x of each column of points, and the y of each row.
    lanes: [Vec<f32>; 2],
    points: Vec<Point>,
    visits: Vec<Visit>,
    round: u32,
    steps_left: usize,
}

impl<'a> Router<'a> {
    /// Cards that are not shown are [`Rect::NOTHING`].
    pub fn new(cards: &'a [Rect]) -> Self {
        let shown = || cards.iter().zip(0..).filter(|(card, _)| card.is_positive());
        let mut lanes = [0, 1].map(|axis| {
            let around = |(card, _): (&Rect, u32)| {
                (card.min[axis] / LANE) as i32 - OUTER_LANES..=(card.max[axis] / LANE) as i32 + OUTER_LANES
            };
            let mut numbers: Vec<i32> = shown().flat_map(around).collect();
            numbers.sort_unstable();
            numbers.dedup();
            numbers.into_iter().map(|number| number as f32 * LANE).collect::<Vec<f32>>()
        });
        if lanes[0].len() * lanes[1].len() > MOST_POINTS {
            lanes = Default::default();
        }
        let count = lanes[0].len() * lanes[1].len();
        let points = vec![Point { card: NO_CARD, in_halo: false, wires: [None; 2] }; count];
        let visits = vec![Visit::default(); 4 * count];
        let mut router = Self { cards, lanes, points, visits, round: 0, steps_left: MOST_STEPS };
        for (card, index) in shown() {
            for point in router.points_in(card.expand(HALO)) {
                router.points[point].in_halo = true;
            }
            for point in router.points_in(card.expand(CLEARANCE)) {
                router.points[point].card = index;
            }
        }
        router
    }

    /// The corners of a wire from the edge of one card to that of another. Later wires keep off it.
    pub fn route(&mut self, from: usize, to: usize, bundle: Bundle) -> Vec<Pos2> {
        let Some(points) = self.search(from, to, bundle) else { return elbow(self.cards[from], self.cards[to]) };
        let mut corners = straightened(points.into_iter().map(|point| self.position(point)));
        self.occupy(&corners, bundle);
        let last = corners.len() - 1;
        corners[0] = self.cards[from].clamp(corners[1]);
        corners[last] = self.cards[to].clamp(corners[last - 1]);
        corners
    }

    /// Makes later wires keep off a wire with these corners.
    pub fn occupy(&mut self, corners: &[Pos2], bundle: Bundle) {
        for pair in corners.windows(2) {
            let axis = usize::from(pair[0].x == pair[1].x);
            // A stretch belongs to the point at its left or upper end.
            let mut stretch = Rect::from_two_pos(pair[0], pair[1]);
            stretch.min[axis] -= LANE - 0.5;
            stretch.max[axis] -= 0.5;
            for point in self.points_in(stretch) {
                let wires = &mut self.points[point].wires[axis];
                *wires = Some(wires.map_or(bundle, |others| others.with(bundle)));
            }
        }
    }

    fn is_hasty(&self) -> bool {
        self.cards.len() > THOROUGH
    }

    fn points_in(&self, area: Rect) -> impl Iterator<Item = usize> + use<> {
        let [columns, rows] = [0, 1].map(|axis| {
            let lanes = &self.lanes[axis];
            lanes.partition_point(|&lane| lane < area.min[axis])..lanes.partition_point(|&lane| lane <= area.max[axis])
        });
        let width = self.lanes[0].len();
        rows.flat_map(move |row| columns.clone().map(move |column| row * width + column))
    }

    fn position(&self, point: usize) -> Pos2 {
        let width = self.lanes[0].len();
        pos2(self.lanes[0][point % width], self.lanes[1][point / width])
    }

    fn next(&self, point: usize, heading: usize) -> Option<usize> {
        let width = self.lanes[0].len();
        match heading {
            0 if point % width + 1 < width => Some(point + 1),
            1 if point + width < self.points.len() => Some(point + width),
            2 if !point.is_multiple_of(width) => Some(point - 1),
            3 => point.checked_sub(width),
            _ => None,
        }
    }

    /// The wires that leave a point with this heading.
    fn wires(&self, point: usize, heading: usize) -> Option<Bundle> {
        let owner = if heading < 2 { point } else { self.next(point, heading)? };
        self.points[owner].wires[heading % 2]
    }

    /// What it costs to leave or enter a card at this point, if a wire can. The middle of a side is best.
    fn port_cost(&self, card: usize, point: usize, heading: usize) -> Option<u32> {
        let along = 1 - heading % 2;
        let rect = self.cards[card];
        let offset = (self.position(point)[along] - rect.center()[along]).abs();
        let reach = (rect.size()[along] / 2.0 - 8.0).max(LANE / 2.0);
        let aside = if offset <= LANE / 2.0 { 0.0 } else { OFF_CENTRE + 1.3 * offset };
        // Counted from the centre, a way that bends twice between facing sides is no shorter than one that bends once.
        (offset <= reach).then_some((rect.size()[heading % 2] / 2.0 + aside) as u32)
    }

    /// What it costs to go on from a point to the next.
    fn step_cost(&self, point: usize, next: usize, heading: usize, bundle: Bundle) -> u32 {
        let axis = heading % 2;
        let length = (self.position(next)[axis] - self.position(point)[axis]).abs() as u32;
        let mut cost = match self.wires(point, heading) {
            Some(others) if others.admits(bundle) => return length * 7 / 10,
            Some(_) if self.is_hasty() => length + CROSSING,
            Some(_) => length + OVERLAP,
            None => length,
        };
        let sideways = [(heading + 1) % 4, (heading + 3) % 4];
        let [left, right] = sideways.map(|side| self.wires(next, side));
        if left.or(right).is_some() {
            cost += if left.into_iter().chain(right).all(|others| others.admits(bundle)) { BEND / 2 } else { CROSSING };
        }
        for side in sideways {
            if self.next(next, side).is_some_and(|beside| self.points[beside].wires[axis].is_some()) {
                cost += BESIDE_WIRE;
            }
        }
        if self.points[next].in_halo {
            cost += IN_HALO;
        }
        cost
    }

    /// An A* search from all sides of one card to any side of the other. A state is a point with a heading.
    fn search(&mut self, from: usize, to: usize, bundle: Bundle) -> Option<Vec<usize>> {
        self.round += 1;
        let goal = self.cards[to];
        let haste = if self.is_hasty() { 4.0 } else { 1.0 };
        let estimate = |at: Pos2| {
            let left = (goal.clamp(at) - at).abs();
            ((left.x + left.y) * haste) as u32
        };
        let mut open = BinaryHeap::new();
        for point in self.points_in(self.cards[from].expand(CLEARANCE)) {
            for heading in 0..4 {
                let leads_out = self.next(point, heading).is_some_and(|next| self.points[next].card != from as u32);
                if leads_out && let Some(cost) = self.port_cost(from, point, heading) {
                    self.visits[4 * point + heading] = Visit { round: self.round, cost, before: None };
                    open.push(Reverse((cost + estimate(self.position(point)), cost, 4 * point + heading)));
                }
            }
        }
        while let Some(Reverse((_, cost, state))) = open.pop() {
            self.steps_left = self.steps_left.checked_sub(1)?;
            let visit = self.visits[state];
            let point = state / 4;
            let heading = state % 4;
            if cost > visit.cost {
                continue;
            }
            if visit.before.is_some() && self.points[point].card == to as u32 {
                return Some(self.trace(state));
            }
            let turns: &[usize] = if visit.before.is_some() { &[0, 1, 3] } else { &[0] };
            for turn in turns {
                let onward = (heading + turn) % 4;
                let Some(next) = self.next(point, onward) else { continue };
                let entry = match self.points[next].card {
                    NO_CARD => Some(0),
                    card if card == to as u32 => self.port_cost(to, next, onward),
                    _ => None,
                };
                let Some(entry) = entry else { continue };
                let mut cost = cost + entry + self.step_cost(point, next, onward, bundle);
                if onward != heading {
                    // Next to a card there is no room for a round corner and an arrowhead.
                    cost += if self.points[point].in_halo { 2 * BEND } else { BEND };
                }
                let known = self.visits[4 * next + onward];
                if known.round != self.round || (cost < known.cost && !self.is_hasty()) {
                    self.visits[4 * next + onward] = Visit { round: self.round, cost, before: Some(heading as u8) };
                    open.push(Reverse((cost + estimate(self.position(next)), cost, 4 * next + onward)));
                }
            }
        }
        None
    }

    /// The points on the way to a state.
    fn trace(&self, mut state: usize) -> Vec<usize> {
        let mut points = vec![state / 4];
        while let Some(before) = self.visits[state].before
            && let Some(point) = self.next(state / 4, (state + 2) % 4)
        {
            points.push(point);
            state = 4 * point + usize::from(before);
        }
        points.reverse();
        points
    }
}

/// Leaves out the points at which a path does not bend.
fn straightened(points: impl IntoIterator<Item = Pos2>) -> Vec<Pos2> {
    let mut corners: Vec<Pos2> = Vec::new();
    for point in points {
        if let [.., a, b] = corners[..]
            && ((a.x == b.x && b.x == point.x) || (a.y == b.y && b.y == point.y))
        {
            corners.pop();
        }
        corners.push(point);
    }
    corners
}

/// The corners of a plain way between the facing sides of two cards, whatever lies between.
pub fn elbow(from: Rect, to: Rect) -> Vec<Pos2> {
    let gap = (to.center() - from.center()).abs() - (from.size() + to.size()) / 2.0;
    let axis = usize::from(gap.y > gap.x);
    let outward = HEADINGS[axis] * (to.center()[axis] - from.center()[axis]).signum();
    let start = from.center() + outward * from.size() / 2.0;
    let end = to.center() - outward * to.size() / 2.0;
    let half = HEADINGS[axis] * (end - start) / 2.0;
    straightened([start, start + half, end - half, end])
}

/// The path through these corners, with each of them rounded.
pub fn rounded(corners: &[Pos2]) -> Vec<Pos2> {
    let bends = corners.windows(3).flat_map(|three| {
        let corner = three[1];
        let before = three[0] - corner;
        let after = three[2] - corner;
        let radius = CORNER.min(before.length() / 2.01).min(after.length() / 2.01);
        let start = corner + before.normalized() * radius;
        let end = corner + after.normalized() * radius;
        [0.0, 0.25, 0.5, 0.75, 1.0].map(|t| start.lerp(corner, t).lerp(corner.lerp(end, t), t))
    });
    corners.first().copied().into_iter().chain(bends).chain(corners.last().copied()).collect()
}

/// The end of a wire at a card.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Port {
    pub at: Pos2,
    /// Away from the card, with a length of 1.
    pub outward: Vec2,
}

/// A flowing line from one port to the other, for a wire that is being drawn.
pub fn curve(from: Port, to: Port) -> Vec<Pos2> {
    let reach = (from.at.distance(to.at) / 2.5).min(120.0);
    let [a, b, c, d] = [from.at, from.at + from.outward * reach, to.at + to.outward * reach, to.at];
    let point = |t: f32| a.lerp(b, t).lerp(b.lerp(c, t), t).lerp(b.lerp(c, t).lerp(c.lerp(d, t), t), t);
    (0..=20_u8).map(|step| point(f32::from(step) / 20.0)).collect()
}

/// The distance from a point to the path.
pub fn distance(path: &[Pos2], point: Pos2) -> f32 {
    let to_stretch = |pair: &[Pos2]| {
        let along = pair[1] - pair[0];
        let share = ((point - pair[0]).dot(along) / along.length_sq().max(1e-6)).clamp(0.0, 1.0);
        point.distance(pair[0] + along * share)
    };
    path.windows(2).map(to_stretch).fold(f32::INFINITY, f32::min)
}

/// Whether a stretch between these corners runs through the area.
pub fn passes(corners: &[Pos2], area: Rect) -> bool {
    corners.windows(2).any(|pair| area.intersects(Rect::from_two_pos(pair[0], pair[1])))
}

/// Places beside a wire for a text of this size, from its beginning on.
pub fn spots_beside(corners: &[Pos2], size: Vec2) -> impl Iterator<Item = Rect> {
    corners.windows(2).take(3).flat_map(move |pair| {
        let start = pair[0];
        let along = (pair[1] - start).normalized();
        let aside = along.rot90() * (size / 2.0 + vec2(6.0, 3.0));
        let steps = (start.distance(pair[1]) / LANE).min(8.0) as u8;
        (0..steps.max(1)).flat_map(move |step| {
            let beside = start + along * (size / 2.0 + Vec2::splat(4.0 + f32::from(step) * LANE));
            [beside + aside, beside - aside].map(|centre| Rect::from_center_size(centre, size))
        })
    })
}
