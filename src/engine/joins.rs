//! Joins: which of the results that wait there belong together, and which no longer count.

use std::collections::{BTreeMap, HashSet};

use super::Engine;
use crate::journal::{Event, Fate};
use crate::model::handoff::{Payload, Source};
use crate::model::inbox::{Cause, Decision, Given, InboxItem};
use crate::msg;
use crate::workflow::graph::{Edge, Graph};
use crate::workflow::round::{self, Lineage, Round, Superseded};
use crate::workflow::{FAILURE, Kind, NodeIndex, WireIndex, same_status, status_title};

impl Engine<'_> {
    /// Marks a result that leaves `from` by several `ways` with a round for each Join in which they meet again.
    pub(super) fn begin_rounds(&mut self, from: NodeIndex, ways: &[Edge], payload: &mut Payload) {
        for inputs in round::meeting_points(&self.graph(), from, ways) {
            let join = inputs.join;
            let round = Round { id: self.serial(), inputs };
            for superseded in payload.lineage.begin(round) {
                self.supersede(join, superseded);
            }
        }
    }

    /// Takes a round's results out of its Join, and keeps out those that are still on their way.
    pub(super) fn supersede(&mut self, join: NodeIndex, superseded: Superseded) {
        if self.run().superseded.iter().any(|(_, known)| *known == superseded) {
            return;
        }
        let id = self.graph().nodes[join].id.clone();
        let waiting = self.run().joins.remove(&id).unwrap_or_default();
        let (outdated, kept): (Vec<Payload>, Vec<Payload>) =
            waiting.into_iter().partition(|payload| payload.is_outdated(join, &superseded));
        self.keep_in_join(join, kept);
        self.record(Event::Superseded { node: id, round: superseded.clone() });
        for payload in outdated {
            self.record_outdated(&payload);
        }
        self.run().superseded.push((join, superseded));
    }

    /// Forgets the superseded rounds of which nothing is on its way any more, so that a long loop stays small.
    pub(super) fn forget_past_rounds(&mut self) {
        if self.state.open_run().is_none_or(|run| run.superseded.is_empty()) {
            return;
        }
        let carried: HashSet<u64> = self.state.open_results().flat_map(|payload| payload.lineage.ids()).collect();
        self.run().superseded.retain(|(_, superseded)| carried.contains(&superseded.round));
    }

    /// Whether a result that goes on from this node can only end in a Join in which it no longer counts.
    pub(super) fn is_in_vain(&self, node: NodeIndex, payload: &Payload) -> bool {
        let Some(run) = self.state.open_run().filter(|run| !run.superseded.is_empty()) else { return false };
        let graph = &run.graph;
        // Where its way forks, it may do something else too, or begin a round of its own.
        let only_way_on = |node: NodeIndex| {
            let mut onward =
                graph.leaving(node).iter().filter(|edge| !edge.port.is_second() && !graph.is_failure_route(**edge));
            onward.next().filter(|_| onward.next().is_none())
        };
        let mut way = std::iter::successors(only_way_on(node), |edge| only_way_on(edge.to)).take(graph.nodes.len());
        way.find(|edge| matches!(graph.kind(edge.to), Kind::Join {})).is_some_and(|edge| {
            run.superseded.iter().any(|(_, superseded)| payload.lineage.is_outdated(edge.to, edge.wire, superseded))
        })
    }

    /// Takes back each request for a review whose result would be left out whatever the user said.
    pub(super) fn withdraw_outdated_reviews(&mut self) {
        let is_outdated = |inbox_item: &&InboxItem| {
            let is_review = matches!(inbox_item.cause, Cause::Ask { .. } | Cause::NotForwarded);
            let node = self.state.open_run().zip(inbox_item.node.as_ref());
            let held = node.and_then(|(run, node)| run.graph.index_of(node)).zip(inbox_item.payload.as_ref());
            is_review && inbox_item.holds_work() && held.is_some_and(|(node, payload)| self.is_in_vain(node, payload))
        };
        let outdated: Vec<InboxItem> = self.state.inbox_items.iter().filter(is_outdated).cloned().collect();
        for inbox_item in outdated {
            self.state.inbox_items.retain(|open| open.id != inbox_item.id);
            self.record(Event::Decided { inbox_item: inbox_item.id, decision: Decision::Outdated });
            if let Some(index) = self.find(|open| Some(&open.content.id) == inbox_item.handoff.as_ref()) {
                self.close(index, Fate::Answered);
            }
        }
    }

    pub(super) fn record_outdated(&mut self, payload: &Payload) {
        self.record(Event::Note { msg: msg!("event-outdated", name = payload.maker()), problem: false });
    }

    /// Puts a result into a Join. Gives the joined result if this was the last one missing and it can go on.
    pub(super) fn enter_join(&mut self, join: NodeIndex, payload: Payload) -> Option<Payload> {
        let graph = self.graph();
        if self.run().superseded.iter().any(|(_, superseded)| payload.is_outdated(join, superseded)) {
            self.record_outdated(&payload);
            return None;
        }
        let id = graph.nodes[join].id.clone();
        self.record(Event::Arrived { node: id.clone(), payload: payload.clone() });
        let waiting = self.run().joins.entry(id).or_default();
        waiting.push(payload);
        if waiting.len() < graph.entering(join).len() {
            return None;
        }
        let indices = companions(&graph, join, waiting, waiting.len() - 1);
        if indices.len() < graph.entering(join).len() {
            return None;
        }
        let joined = self.take_from_join(join, indices);
        self.unless_mixed(join, joined)
    }

    /// Gives the joined result back, or leaves it to the user if its statuses would go different ways.
    pub(super) fn unless_mixed(&mut self, join: NodeIndex, joined: Payload) -> Option<Payload> {
        let graph = self.graph();
        let failure = (self.env.word)(&status_title(FAILURE));
        let given: Vec<Given> = joined
            .parts
            .iter()
            .filter_map(|part| match &part.from {
                Source::Agent { name, status, .. } => Some(Given { name: name.clone(), status: status.clone() }),
                Source::Failure { name, .. } => Some(Given { name: name.clone(), status: Some(failure.clone()) }),
                _ => None,
            })
            .collect();
        let mut routed: Vec<String> = graph.routed_statuses(join).into_iter().map(str::to_owned).collect();
        let holds_failure = given.iter().any(|given| given.status.as_ref() == Some(&failure));
        if holds_failure && graph.leaving(join).iter().any(|&edge| graph.is_failure_route(edge)) {
            routed.push(failure);
        }
        let has_route = |status: &String| routed.iter().any(|known| same_status(known, status));
        let statuses = || given.iter().filter_map(|given| given.status.as_ref());
        let is_mixed = joined.status.is_none() && statuses().next().is_some();
        let matters = !routed.is_empty() && (!graph.is_plain_from(join) || statuses().any(has_route));
        if !is_mixed || !matters {
            return Some(joined);
        }
        let inbox_item = self.inbox_item_at(join, Cause::MixedStatuses { given }, joined);
        self.raise(InboxItem { statuses: routed, ..inbox_item });
        None
    }

    /// Takes the results at these places out of a Join, as one.
    fn take_from_join(&mut self, join: NodeIndex, indices: Vec<usize>) -> Payload {
        let id = self.graph().nodes[join].id.clone();
        let mut waiting: BTreeMap<usize, Payload> =
            self.run().joins.remove(&id).unwrap_or_default().into_iter().enumerate().collect();
        let taken: Vec<Payload> = indices.iter().filter_map(|index| waiting.remove(index)).collect();
        self.keep_in_join(join, waiting.into_values().collect());
        self.record(Event::Joined { node: id, taken: Some(indices) });
        merged(taken)
    }

    fn keep_in_join(&mut self, join: NodeIndex, waiting: Vec<Payload>) {
        if !waiting.is_empty() {
            let id = self.graph().nodes[join].id.clone();
            self.run().joins.insert(id, waiting);
        }
    }

    /// With no work under way, a Join that holds results cannot fill, unless another Schedule feeds it.
    pub(super) fn raise_short_joins(&mut self) {
        let graph = self.graph();
        for (id, waiting) in self.run().joins.clone() {
            let Some(join) = graph.index_of(&id).filter(|&join| !self.is_dead_end(join)) else { continue };
            let schedules = &self.run().schedules;
            let others = schedules.keys().filter(|&other| waiting.iter().all(|own| own.origin.as_ref() != Some(other)));
            let is_fed_later = graph.reach(others.filter_map(|other| graph.index_of(other)), |_| true).contains(&join);
            let mut groups = (0..waiting.len()).map(|index| companions(&graph, join, &waiting, index));
            let Some(indices) = groups.find(|indices| !is_fed_later || lacks_a_branch(&graph, join, &waiting, indices))
            else {
                continue;
            };
            let cause = Cause::JoinShort { arrived: indices.len(), wanted: graph.entering(join).len() };
            let joined = self.take_from_join(join, indices);
            let inbox_item = self.inbox_item_at(join, cause, joined);
            self.raise(inbox_item);
        }
    }

    /// Says what is left in the Joins of a run that ends.
    pub(super) fn name_half_filled_joins(&mut self) {
        for waiting in std::mem::take(&mut self.run().joins).into_values() {
            let names: Vec<String> = waiting.iter().map(|payload| (self.env.word)(&payload.maker())).collect();
            self.record(Event::Note { msg: msg!("event-join-left", names = names.join(", ")), problem: false });
        }
    }
}

/// The place of the result `chosen`, and for each other wire that of the oldest result that belongs with it.
/// They are in the order of the Join's wires.
fn companions(graph: &Graph, join: NodeIndex, waiting: &[Payload], chosen: usize) -> Vec<usize> {
    let fit = |a: usize, b: usize| belong_together(join, &waiting[a], &waiting[b]);
    let mut candidates: BTreeMap<WireIndex, Vec<usize>> = BTreeMap::new();
    for (index, payload) in waiting.iter().enumerate() {
        let is_rival = payload.last_wire() == waiting[chosen].last_wire();
        if index == chosen || (!is_rival && fit(index, chosen)) {
            candidates.entry(payload.last_wire().unwrap_or_default()).or_default().push(index);
        }
    }
    // Where two separate fan-outs feed one Join, an incomplete round must not stand in the way of a complete one.
    let is_complete = |index: usize| {
        let others = candidates.iter().filter(|(wire, _)| Some(**wire) != waiting[index].last_wire());
        others.into_iter().all(|(_, indices)| indices.iter().any(|&other| fit(index, other)))
    };
    let mut taken: Vec<usize> = Vec::new();
    for edge in graph.entering(join) {
        let on_wire = candidates.get(&edge.wire).into_iter().flatten().copied();
        let fitting: Vec<usize> = on_wire.filter(|&index| taken.iter().all(|&other| fit(index, other))).collect();
        let best = match fitting[..] {
            [only] => Some(only),
            _ => fitting.iter().copied().find(|&index| is_complete(index)).or(fitting.first().copied()),
        };
        taken.extend(best);
    }
    taken
}

/// Whether two results on different wires come from the same fan-out, or neither from one that feeds the other's wire.
fn belong_together(join: NodeIndex, a: &Payload, b: &Payload) -> bool {
    let round_shared_with = |own: &Payload, other: &Payload| own.lineage.round_at(join, other.last_wire()?);
    round_shared_with(a, b) == round_shared_with(b, a)
}

/// Whether these results wait for one from their own fan-out, which no Schedule can bring.
fn lacks_a_branch(graph: &Graph, join: NodeIndex, waiting: &[Payload], indices: &[usize]) -> bool {
    let results = || indices.iter().map(|&index| &waiting[index]);
    let mut missing =
        graph.entering(join).iter().filter(|edge| results().all(|own| own.last_wire() != Some(edge.wire)));
    missing.any(|edge| results().any(|own| own.lineage.round_at(join, edge.wire).is_some()))
}

/// Several results as one. It has each text once, and keeps a status that all of them have.
fn merged(results: Vec<Payload>) -> Payload {
    let first_status = results.first().and_then(|first| first.status.clone());
    let mut joined = Payload {
        status: first_status.filter(|status| results.iter().all(|result| result.status.as_ref() == Some(status))),
        origin: results.iter().find_map(|result| result.origin.clone()),
        copy: results.first().and_then(|first| first.copy),
        lineage: Lineage::merged(results.iter().map(|result| &result.lineage)),
        ..Payload::default()
    };
    for part in results.into_iter().flat_map(|result| result.parts) {
        if !joined.parts.contains(&part) {
            joined.parts.push(part);
        }
    }
    joined
}
