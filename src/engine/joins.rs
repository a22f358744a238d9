//! Joins: which of the results that wait there belong together, and which no longer count.

use std::collections::{BTreeMap, HashSet};

use super::Step;
use crate::model::graph::{Edge, Graph};
use crate::model::journal::Event;
use crate::model::letter::{Parcel, Source};
use crate::model::need::{Cause, Given};
use crate::model::round::{self, Lineage, Round, Superseded};
use crate::model::workflow::same_status;
use crate::msg;

impl Step<'_> {
    /// Marks a result that leaves `from` by several `ways` with a round for each Join in which they meet again.
    pub(super) fn begin_rounds(&mut self, from: usize, ways: &[Edge], parcel: &mut Parcel) {
        for inputs in round::meeting_points(&self.graph(), from, ways) {
            let join = inputs.join;
            let round = Round { id: self.serial(), inputs };
            for superseded in parcel.lineage.begin(round) {
                self.supersede(join, superseded);
            }
        }
    }

    /// Takes a round's results out of its Join, and keeps out those that are still on their way.
    pub(super) fn supersede(&mut self, join: usize, superseded: Superseded) {
        if self.run().superseded.iter().any(|(_, known)| *known == superseded) {
            return;
        }
        let id = self.graph().nodes[join].id.clone();
        let waiting = self.run().joins.remove(&id).unwrap_or_default();
        let (outdated, kept): (Vec<Parcel>, Vec<Parcel>) =
            waiting.into_iter().partition(|parcel| parcel.is_outdated(join, &superseded));
        self.keep_in_join(join, kept);
        self.tell(Event::Superseded { node: id, round: superseded.clone() });
        for parcel in outdated {
            self.tell_outdated(&parcel);
        }
        self.run().superseded.push((join, superseded));
    }

    /// Forgets the superseded rounds of which nothing is on its way any more, so that a long loop stays small.
    pub(super) fn forget_past_rounds(&mut self) {
        if self.desk.open_run().is_none_or(|run| run.superseded.is_empty()) {
            return;
        }
        let carried: HashSet<u64> = self.desk.open_results().flat_map(|parcel| parcel.lineage.ids()).collect();
        self.run().superseded.retain(|(_, superseded)| carried.contains(&superseded.round));
    }

    fn tell_outdated(&mut self, parcel: &Parcel) {
        self.tell(Event::Note { msg: msg!("event-outdated", name = parcel.maker()), problem: false });
    }

    /// Puts a result into a Join. Gives the joined result if this was the last one missing and it can go on.
    pub(super) fn enter_join(&mut self, join: usize, parcel: Parcel) -> Option<Parcel> {
        let graph = self.graph();
        if self.run().superseded.iter().any(|(_, superseded)| parcel.is_outdated(join, superseded)) {
            self.tell_outdated(&parcel);
            return None;
        }
        let id = graph.nodes[join].id.clone();
        self.tell(Event::Arrived { node: id.clone(), parcel: parcel.clone() });
        let waiting = self.run().joins.entry(id).or_default();
        waiting.push(parcel);
        if waiting.len() < graph.entering(join).len() {
            return None;
        }
        let places = companions(&graph, join, waiting, waiting.len() - 1);
        if places.len() < graph.entering(join).len() {
            return None;
        }
        let joined = self.take_from_join(join, places);
        self.unless_mixed(join, joined)
    }

    /// Gives the joined result back, or leaves it to the user if its statuses would go different ways.
    pub(super) fn unless_mixed(&mut self, join: usize, joined: Parcel) -> Option<Parcel> {
        let graph = self.graph();
        let routed = graph.routed_statuses(join);
        let given: Vec<Given> = joined
            .parts
            .iter()
            .filter_map(|part| match &part.from {
                Source::Agent { name, status, .. } => Some(Given { name: name.clone(), status: status.clone() }),
                _ => None,
            })
            .collect();
        let has_route = |status: &String| routed.iter().any(|known| same_status(known, status));
        let statuses = || given.iter().filter_map(|given| given.status.as_ref());
        let is_mixed = joined.status.is_none() && given.len() > 1 && statuses().next().is_some();
        let matters = !routed.is_empty() && (!graph.is_plain_from(join) || statuses().any(has_route));
        if !is_mixed || !matters {
            return Some(joined);
        }
        let need = self.need_for_a_route(join, Cause::MixedStatuses { given }, joined);
        self.raise(need);
        None
    }

    /// Takes the results at these places out of a Join, as one.
    fn take_from_join(&mut self, join: usize, places: Vec<usize>) -> Parcel {
        let id = self.graph().nodes[join].id.clone();
        let mut waiting: BTreeMap<usize, Parcel> =
            self.run().joins.remove(&id).unwrap_or_default().into_iter().enumerate().collect();
        let taken: Vec<Parcel> = places.iter().filter_map(|place| waiting.remove(place)).collect();
        self.keep_in_join(join, waiting.into_values().collect());
        self.tell(Event::Joined { node: id, taken: Some(places) });
        merged(taken)
    }

    fn keep_in_join(&mut self, join: usize, waiting: Vec<Parcel>) {
        if !waiting.is_empty() {
            let id = self.graph().nodes[join].id.clone();
            self.run().joins.insert(id, waiting);
        }
    }

    /// With no work under way, a Join that holds results cannot fill, unless another Schedule feeds it.
    pub(super) fn raise_short_joins(&mut self) {
        let graph = self.graph();
        for (id, waiting) in self.run().joins.clone() {
            let Some(join) = graph.place(&id).filter(|&join| !self.is_dead_end(join)) else { continue };
            let schedules = &self.run().schedules;
            let others = schedules.keys().filter(|&other| waiting.iter().all(|own| own.origin.as_ref() != Some(other)));
            let is_fed_later = graph.reach(others.filter_map(|other| graph.place(other)), |_| true).contains(&join);
            let mut groups = (0..waiting.len()).map(|place| companions(&graph, join, &waiting, place));
            let Some(places) = groups.find(|places| !is_fed_later || lacks_a_branch(&graph, join, &waiting, places))
            else {
                continue;
            };
            let cause = Cause::JoinShort { arrived: places.len(), wanted: graph.entering(join).len() };
            let joined = self.take_from_join(join, places);
            let need = self.need_at(join, cause, joined);
            self.raise(need);
        }
    }

    /// Says what is left in the Joins of a run that ends.
    pub(super) fn name_half_filled_joins(&mut self) {
        for waiting in std::mem::take(&mut self.run().joins).into_values() {
            let names: Vec<String> = waiting.iter().map(|parcel| (self.env.word)(&parcel.maker())).collect();
            self.tell(Event::Note { msg: msg!("event-join-left", names = names.join(", ")), problem: false });
        }
    }
}

/// The place of the result `chosen`, and for each other wire that of the oldest result that belongs with it.
/// They are in the order of the Join's wires.
fn companions(graph: &Graph, join: usize, waiting: &[Parcel], chosen: usize) -> Vec<usize> {
    let fit = |a: usize, b: usize| belong_together(join, &waiting[a], &waiting[b]);
    let mut candidates: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (place, parcel) in waiting.iter().enumerate() {
        let is_rival = parcel.last_wire() == waiting[chosen].last_wire();
        if place == chosen || (!is_rival && fit(place, chosen)) {
            candidates.entry(parcel.last_wire().unwrap_or_default()).or_default().push(place);
        }
    }
    // Where two separate fan-outs feed one Join, an incomplete round must not stand in the way of a complete one.
    let is_complete = |place: usize| {
        let others = candidates.iter().filter(|(wire, _)| Some(**wire) != waiting[place].last_wire());
        others.into_iter().all(|(_, places)| places.iter().any(|&other| fit(place, other)))
    };
    let mut taken: Vec<usize> = Vec::new();
    for edge in graph.entering(join) {
        let on_wire = candidates.get(&edge.wire).into_iter().flatten().copied();
        let fitting: Vec<usize> = on_wire.filter(|&place| taken.iter().all(|&other| fit(place, other))).collect();
        let best = match fitting[..] {
            [only] => Some(only),
            _ => fitting.iter().copied().find(|&place| is_complete(place)).or(fitting.first().copied()),
        };
        taken.extend(best);
    }
    taken
}

/// Whether two results on different wires come from the same fan-out, or neither from one that feeds the other's wire.
fn belong_together(join: usize, a: &Parcel, b: &Parcel) -> bool {
    let round_shared_with = |own: &Parcel, other: &Parcel| own.lineage.round_at(join, other.last_wire()?);
    round_shared_with(a, b) == round_shared_with(b, a)
}

/// Whether these results wait for one from their own fan-out, which no Schedule can bring.
fn lacks_a_branch(graph: &Graph, join: usize, waiting: &[Parcel], places: &[usize]) -> bool {
    let results = || places.iter().map(|&place| &waiting[place]);
    let mut missing =
        graph.entering(join).iter().filter(|edge| results().all(|own| own.last_wire() != Some(edge.wire)));
    missing.any(|edge| results().any(|own| own.lineage.round_at(join, edge.wire).is_some()))
}

/// Several results as one. It has each text once, and keeps a status that all of them have.
fn merged(results: Vec<Parcel>) -> Parcel {
    let first_status = results.first().and_then(|first| first.status.clone());
    let mut joined = Parcel {
        status: first_status.filter(|status| results.iter().all(|result| result.status.as_ref() == Some(status))),
        origin: results.iter().find_map(|result| result.origin.clone()),
        lineage: Lineage::merged(results.iter().map(|result| &result.lineage)),
        ..Parcel::default()
    };
    for part in results.into_iter().flat_map(|result| result.parts) {
        if !joined.parts.contains(&part) {
            joined.parts.push(part);
        }
    }
    joined
}
