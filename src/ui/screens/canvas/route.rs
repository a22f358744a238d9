//! The path of a wire: a curve where the way is free, else a lane with round corners that leads around the nodes.

use std::collections::HashMap;

use egui::{Pos2, Rect, pos2, vec2};

/// How far a wire keeps from a node where it runs along one.
const CLEARANCE: f32 = 22.0;
const CORNER: f32 = 12.0;
/// Wires that would share a track are set aside by these distances.
const SIDESTEPS: [f32; 5] = [0.0, 6.0, -6.0, 12.0, -12.0];
const LANES_TRIED: usize = 8;
/// The detour that is worth one crossing less.
const CROSSING: f32 = 120.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Port {
    pub at: Pos2,
    /// 1 on a node's right edge, -1 on its left.
    pub side: f32,
}

/// A part of a track, with the ends of the wire that uses it.
type Stretch = (egui::Rangef, [Port; 2]);

pub struct Router<'a> {
    nodes: &'a [Rect],
    /// The two ends of every wire, to tell which lanes it crosses.
    chords: &'a [Rect],
    /// The stretches in use, by axis and position.
    tracks: HashMap<(usize, i32), Vec<Stretch>>,
}

impl<'a> Router<'a> {
    pub fn new(nodes: &'a [Rect], chords: &'a [Rect]) -> Self {
        Self { nodes, chords, tracks: HashMap::new() }
    }

    pub fn route(&mut self, from: Port, to: Port) -> Vec<Pos2> {
        let span = Rect::from_two_pos(from.at, to.at).expand(8.0 * CLEARANCE).x_range();
        let near: Vec<Rect> = self.nodes.iter().filter(|node| node.x_range().intersects(span)).copied().collect();
        if from.side != to.side && (to.at.x - from.at.x) * from.side > CORNER {
            let curve = curve(from, to);
            if is_clear(&curve, &near) {
                return curve;
            }
        }

        // A lane may be the height of either end, or run along a node. The shortest are tried, lower ones first.
        let top = from.at.y.min(to.at.y);
        let bottom = from.at.y.max(to.at.y);
        let mut lanes: Vec<f32> =
            near.iter().flat_map(|node| [node.bottom() + CLEARANCE, node.top() - CLEARANCE]).collect();
        let cost = |y: f32| (y - top).abs() + (y - bottom).abs() - y * 1e-3;
        if lanes.len() > 8 * LANES_TRIED {
            lanes.select_nth_unstable_by(8 * LANES_TRIED, |a, b| cost(*a).total_cmp(&cost(*b)));
            lanes.truncate(8 * LANES_TRIED);
        }
        lanes.sort_by(|a, b| cost(*a).total_cmp(&cost(*b)));
        lanes.dedup();
        let between_rows = [from.at.y + 50.0, from.at.y - 50.0];
        let lanes = [to.at.y, from.at.y].into_iter().chain(lanes.into_iter().take(LANES_TRIED)).chain(between_rows);
        let paths = lanes.map(|lane| (lane, by_lane(from, to, lane, &near))).filter(|(_, path)| is_clear(path, &near));
        let own = Rect::from_two_pos(from.at, to.at);
        let price = |(lane, path): &(f32, Vec<Pos2>)| {
            let crosses = |chord: &&Rect| {
                chord.y_range().contains(*lane) && own.x_range().contains(chord.center().x) && **chord != own
            };
            (cost(*lane) + path.len() as f32 + CROSSING * self.chords.iter().filter(crosses).count() as f32).round()
                as i64
        };
        let mut path = paths
            .take(3)
            .min_by_key(price)
            .map(|(_, path)| path)
            .unwrap_or_else(|| by_lane(from, to, bottom + 50.0, &[]));
        self.step_aside(&mut path, [from, to], &near);
        round(&path)
    }

    /// Moves each inner stretch off those of other wires. Wires with a common end may share theirs.
    fn step_aside(&mut self, path: &mut [Pos2], ends: [Port; 2], near: &[Rect]) {
        for place in 1..path.len().saturating_sub(2) {
            let axis = usize::from(path[place].x != path[place + 1].x);
            let base = path[place][axis];
            let [a, b] = [place, place + 1].map(|end| path[end][1 - axis]);
            let stretch = egui::Rangef::new(a.min(b), a.max(b));
            for step in SIDESTEPS.into_iter().chain([0.0]) {
                (path[place][axis], path[place + 1][axis]) = (base + step, base + step);
                let track = self.tracks.entry((axis, ((base + step) / 5.0).round() as i32)).or_default();
                let in_the_way =
                    |(other, its): &Stretch| other.intersects(stretch) && its[0] != ends[0] && its[1] != ends[1];
                if !track.iter().rev().take(32).any(in_the_way)
                    && (step == 0.0 || is_clear(&path[place - 1..place + 3], near))
                {
                    track.push((stretch, ends));
                    break;
                }
            }
        }
    }
}

/// A flowing line from one port to the other, whatever lies between.
pub fn curve(from: Port, to: Port) -> Vec<Pos2> {
    if from.at.y == to.at.y {
        return vec![from.at, to.at];
    }
    let reach = ((to.at.x - from.at.x).abs() / 2.0).max(CLEARANCE * 1.5);
    let [a, b, c, d] = [from.at, from.at + vec2(from.side * reach, 0.0), to.at + vec2(to.side * reach, 0.0), to.at];
    let point = |t: f32| a.lerp(b, t).lerp(b.lerp(c, t), t).lerp(b.lerp(c, t).lerp(c.lerp(d, t), t), t);
    (0..=20_u8).map(|step| point(f32::from(step) / 20.0)).collect()
}

/// Out of each port, up or down to the lane, and along it.
fn by_lane(from: Port, to: Port, lane: f32, nodes: &[Rect]) -> Vec<Pos2> {
    let turn = |port: Port| {
        let mut x = port.at.x + port.side * CLEARANCE;
        for _ in 0..4 {
            let upright = Rect::from_two_pos(pos2(x, port.at.y), pos2(x, lane)).expand2(vec2(CLEARANCE / 2.0, 0.0));
            let Some(node) = nodes.iter().find(|node| node.intersects(upright)) else { break };
            x = node.center().x + port.side * (node.width() / 2.0 + CLEARANCE);
        }
        x
    };
    let out = turn(from);
    let back = turn(to);
    let corners = [from.at, pos2(out, from.at.y), pos2(out, lane), pos2(back, lane), pos2(back, to.at.y), to.at];
    let mut path: Vec<Pos2> = Vec::new();
    for corner in corners {
        while let [.., a, b] = path[..]
            && ((a.x == b.x && b.x == corner.x) || (a.y == b.y && b.y == corner.y))
        {
            path.pop();
        }
        path.push(corner);
    }
    path.dedup();
    path
}

/// Whether no stretch of the path runs behind a node.
fn is_clear(path: &[Pos2], nodes: &[Rect]) -> bool {
    let whole = Rect::from_points(path);
    let mut near = nodes.iter().map(|node| node.expand2(vec2(-0.5, 4.0))).filter(|node| node.intersects(whole));
    near.all(|node| path.windows(2).all(|pair| !node.intersects(Rect::from_two_pos(pair[0], pair[1]))))
}

fn round(path: &[Pos2]) -> Vec<Pos2> {
    let corners = path.windows(3).flat_map(|three| {
        let corner = three[1];
        let before = three[0] - three[1];
        let after = three[2] - three[1];
        let radius = CORNER.min(before.length() / 2.01).min(after.length() / 2.01);
        let start = corner + before.normalized() * radius;
        let end = corner + after.normalized() * radius;
        [0.0, 0.25, 0.5, 0.75, 1.0].map(|t| start.lerp(corner, t).lerp(corner.lerp(end, t), t))
    });
    path.first().copied().into_iter().chain(corners).chain(path.last().copied()).collect()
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
