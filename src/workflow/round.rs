//! Rounds, by which a Join tells the results that belong together.
//!
//! When one result goes several ways that meet again in a Join, it begins a round for that Join. Everything that
//! follows from it carries the round along, so that the Join never pairs the lint of one build with the tests of another.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::graph::{Edge, Graph};
use super::{Kind, NodeIndex, WireIndex, is_default};

/// Some or all of the wires that enter one Join.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    pub join: NodeIndex,
    /// `None` stands for all of them, which keeps the usual round small however many branches it has.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wires: Option<BTreeSet<WireIndex>>,
}

impl Inputs {
    fn has(&self, join: NodeIndex, wire: WireIndex) -> bool {
        self.join == join && self.wires.as_ref().is_none_or(|wires| wires.contains(&wire))
    }

    fn covers(&self, other: &Inputs) -> bool {
        let has_its_wires = match (&self.wires, &other.wires) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(own), Some(others)) => own.is_superset(others),
        };
        self.join == other.join && has_its_wires
    }
}

/// One fan-out, with the inputs of a Join that it feeds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub id: u64,
    #[serde(flatten)]
    pub inputs: Inputs,
}

/// A round whose work is being done again, so that its results no longer count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Superseded {
    pub round: u64,
    /// Set if only the branches to these wires are done again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub only: Option<BTreeSet<WireIndex>>,
}

/// The rounds that a result descends from, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lineage(Vec<Round>);

impl Lineage {
    pub fn ids(&self) -> impl Iterator<Item = u64> + '_ {
        self.0.iter().map(|round| round.id)
    }

    /// The latest of its rounds that feeds this input.
    pub fn round_at(&self, join: NodeIndex, wire: WireIndex) -> Option<u64> {
        self.0.iter().rfind(|round| round.inputs.has(join, wire)).map(|round| round.id)
    }

    /// Adds a round, and gives the earlier ones whose place it takes.
    pub fn begin(&mut self, round: Round) -> Vec<Superseded> {
        let covered = self.0.extract_if(.., |earlier| round.inputs.covers(&earlier.inputs));
        let mut superseded: Vec<Superseded> =
            covered.map(|earlier| Superseded { round: earlier.id, only: None }).collect();

        let mut in_part: BTreeMap<u64, BTreeSet<WireIndex>> = BTreeMap::new();
        for &wire in round.inputs.wires.iter().flatten() {
            if let Some(earlier) = self.round_at(round.inputs.join, wire) {
                in_part.entry(earlier).or_default().insert(wire);
            }
        }
        superseded.extend(in_part.into_iter().map(|(round, wires)| Superseded { round, only: Some(wires) }));

        self.0.push(round);
        superseded
    }

    /// The lineage of several results that a Join has made one.
    pub fn merged<'a>(lineages: impl IntoIterator<Item = &'a Lineage>) -> Lineage {
        let rounds = lineages.into_iter().flat_map(|lineage| &lineage.0);
        let in_order: BTreeMap<u64, &Round> = rounds.map(|round| (round.id, round)).collect();
        let mut merged = Lineage::default();
        for round in in_order.into_values() {
            merged.begin(round.clone());
        }
        merged
    }

    /// Whether a result with this lineage no longer counts at this input.
    pub fn is_outdated(&self, join: NodeIndex, wire: WireIndex, by: &Superseded) -> bool {
        match &by.only {
            None => self.0.iter().any(|round| round.id == by.round && round.inputs.has(join, wire)),
            Some(wires) => wires.contains(&wire) && self.round_at(join, wire) == Some(by.round),
        }
    }
}

/// Which of a fan-out's branches a node is on. A Join makes one result of several, so a branch of its own begins there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Branch {
    FromWire(WireIndex),
    FromJoin(NodeIndex),
}

/// The inputs of each Join in which the branches meet that leave the node `from` and go on by the `ways`.
pub fn meeting_points(graph: &Graph, from: NodeIndex, ways: &[Edge]) -> Vec<Inputs> {
    if ways.len() < 2 {
        return Vec::new();
    }
    let starting_over = nodes_that_start_over(graph, from);
    let mut fed: BTreeMap<NodeIndex, (BTreeSet<WireIndex>, HashSet<Branch>)> = BTreeMap::new();
    let mut branches_at: HashMap<NodeIndex, Vec<Branch>> = HashMap::new();
    let mut open: VecDeque<(Edge, Branch)> = ways.iter().map(|&edge| (edge, Branch::FromWire(edge.wire))).collect();
    while let Some((edge, mut branch)) = open.pop_front() {
        if is_join(graph, edge.to) {
            let (wires, branches) = fed.entry(edge.to).or_default();
            wires.insert(edge.wire);
            branches.insert(branch);
            branch = Branch::FromJoin(edge.to);
        }
        // Two branches are enough to know that more than one passes a node.
        let known = branches_at.entry(edge.to).or_default();
        if edge.to == from || known.contains(&branch) || known.len() == 2 {
            continue;
        }
        known.push(branch);
        let leaves_the_round = starting_over.contains(&edge.to) || graph.is_failure_route(edge);
        let onward = graph.leaving(edge.to).iter().filter(|next| !leaves_the_round || is_join(graph, next.to));
        open.extend(onward.map(|&next| (next, branch)));
    }

    let mut points = Vec::new();
    for (join, (wires, branches)) in fed {
        if wires.len() > 1 && branches.len() > 1 {
            let is_all = wires.len() == graph.entering(join).len();
            points.push(Inputs { join, wires: if is_all { None } else { Some(wires) } });
        }
    }
    points
}

fn is_join(graph: &Graph, node: NodeIndex) -> bool {
    matches!(graph.kind(node), Kind::Join {})
}

/// The nodes that hand every result on towards `fan_out`. Work that comes to one of them belongs to the next round.
fn nodes_that_start_over(graph: &Graph, fan_out: NodeIndex) -> HashSet<NodeIndex> {
    let is_certain = |edge: Edge| {
        let has_one_output = matches!(graph.kind(edge.from), Kind::Agent { .. } | Kind::Status { .. });
        has_one_output && !matches!(graph.kind(edge.to), Kind::Status { .. } | Kind::Join {})
    };
    graph.leading_to([fan_out], is_certain)
}
