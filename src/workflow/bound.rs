//! The most turns that a run can take.
//!
//! The graph is reduced to the choices that a run can make. Their worst case is estimated from above in one pass, and
//! then searched for exactly, as long as that is cheap.

use std::collections::{BTreeMap, HashSet};

use super::graph::{Edge, Graph};
use super::schedule::When;
use super::walk::walk;
use super::{Kind, NodeIndex, StartSource, WireIndex, status_key};

/// How much the exact search may copy before the estimate has to do.
const SEARCH_WORK: usize = 400_000;

/// `None` unless the graph bounds its routed turns. What the user lets through at a pause comes on top.
pub fn max_turns(graph: &Graph) -> Option<u64> {
    let sources = sources(graph);
    if sources.iter().any(|source| source.repeats.is_some()) {
        return None;
    }
    turns_by_source(graph, &sources)?.into_iter().try_fold(0, u64::checked_add)
}

/// A node at which work begins: Start, or an enabled Schedule.
pub(super) struct Source {
    node: NodeIndex,
    /// When it fires, if it does so more than once.
    pub repeats: Option<When>,
}

pub(super) fn sources(graph: &Graph) -> Vec<Source> {
    let wired = graph.node_indices().filter(|&node| !graph.leaving(node).is_empty());
    let sources = wired.filter_map(|node| match graph.kind(node) {
        Kind::Start { .. } => Some(Source { node, repeats: None }),
        Kind::Schedule(schedule) if schedule.enabled => {
            Some(Source { node, repeats: schedule.when().ok().filter(|when| when.repeats()) })
        }
        _ => None,
    });
    sources.collect()
}

/// The most routed turns that each source adds to a run each time it fires. `None` if one of them has no bound.
pub(super) fn turns_by_source(graph: &Graph, sources: &[Source]) -> Option<Vec<u64>> {
    let choices = Choices::new(graph);
    let orders: Vec<Vec<usize>> = sources.iter().map(|source| choices.order(source.node.0)).collect::<Option<_>>()?;
    let mut reached_by = vec![0_usize; choices.steps.len()];
    for &step in orders.iter().flatten() {
        reached_by[step] += 1;
    }
    let repeats = sources.iter().any(|source| source.repeats.is_some());
    let mut work = 0;
    let mut turns = Vec::new();
    for (source, order) in sources.iter().zip(&orders) {
        // Only Counters and Joins remember anything, so sources that share none do not affect each other.
        let is_alone = order.iter().all(|&step| reached_by[step] == 1 || !choices.remembers(step));
        let joins = if repeats && !is_alone { JoinCharge::EveryInput } else { JoinCharge::FirstInput };
        let estimate = choices.estimate(source.node.0, order, joins)?;
        let exact = if is_alone { choices.search(source.node.0, order, &mut work) } else { None };
        let skips_a_turn = matches!(graph.kind(source.node), Kind::Start { source: StartSource::LastAnswer, .. });
        turns.push(exact.unwrap_or(estimate).saturating_sub(u64::from(skips_a_turn)));
    }
    Some(turns)
}

/// Which of the results that arrive at a Join are charged with the turns that follow it.
#[derive(Clone, Copy, PartialEq)]
enum JoinCharge {
    /// Enough for a whole run, since a Join passes on no more results than arrive on any one input.
    FirstInput,
    /// Needed for a single firing, which may fill a Join in which the results of earlier ones wait.
    EveryInput,
}

/// What becomes of one result. The numbers are places among the steps, of which the first are the graph's nodes.
#[derive(Clone)]
enum Move {
    All(Vec<usize>),
    Any(Vec<usize>),
    /// `next` is the answer's step and the failure's.
    Turn {
        node: NodeIndex,
        next: [usize; 2],
    },
    /// `next` is the step when it is used up, and the step until then.
    Count {
        limit: u32,
        next: [usize; 2],
    },
    /// All the items or attempts of a section, and its judge. `next` is the closing node.
    Section {
        turns: u64,
        next: [usize; 1],
    },
    /// One input of a Join.
    Wait {
        wire: WireIndex,
        join: [usize; 1],
    },
}

impl Move {
    fn next(&self) -> &[usize] {
        match self {
            Move::All(next) | Move::Any(next) => next,
            Move::Turn { next, .. } | Move::Count { next, .. } => next,
            Move::Wait { join, .. } => join,
            Move::Section { next, .. } => next,
        }
    }
}

/// Each item has Counters of its own, so all cost what one does. `None` if the section has no bound, or is not valid.
fn section_move(graph: &Graph, opener: NodeIndex) -> Option<Move> {
    let section = graph.section(opener);
    let closer = section.closer()?;
    if section.body.iter().any(|&node| graph.kind(node).opens_section()) {
        return None;
    }
    let (Kind::Each { max_items: count, .. } | Kind::Attempts { count }) = *graph.kind(opener) else { return None };
    let of_one = max_turns(&Graph::new(section.alone(graph)))?;
    let of_judge = u64::from(graph.kind(closer).agent_name().is_some());
    Some(Move::Section { turns: of_one.checked_mul(count.into())?.checked_add(of_judge)?, next: [closer.0] })
}

struct Choices<'a> {
    graph: &'a Graph,
    steps: Vec<Move>,
    /// The step that each wire leads to.
    targets: Vec<usize>,
}

impl<'a> Choices<'a> {
    fn new(graph: &'a Graph) -> Self {
        let count = graph.nodes.len();
        let mut choices =
            Self { graph, steps: vec![Move::All(Vec::new()); count], targets: vec![0; graph.wires.len()] };
        let is_tool = |node: NodeIndex| graph.agent_at(node).is_none();
        let edges = || graph.node_indices().flat_map(|node| graph.leaving(node).iter().copied());

        // A manager that is told of a failure can send the failed agent back to work, without a wire.
        let failures = edges().filter(|&edge| graph.is_failure_route(edge));
        let after_failure = walk(count, failures.clone().map(|edge| edge.to), |node| {
            graph.leaving(node).iter().map(|edge| edge.to).filter(|&to| is_tool(to))
        });
        let after_failure: HashSet<NodeIndex> = after_failure.finished.into_iter().collect();
        let managers = graph.node_indices().filter(|&node| graph.agent_at(node).is_some_and(|agent| agent.manager));
        let before_manager = walk(count, managers.clone(), |node| {
            graph.entering(node).iter().map(|edge| edge.from).filter(|&from| is_tool(from))
        });
        let before_manager: HashSet<NodeIndex> = before_manager.finished.into_iter().collect();
        let failing = failures.filter(|edge| before_manager.contains(&edge.to)).map(|edge| edge.from.0);
        let retry = choices.add(Move::Any(failing.collect()));
        // A Join brings any number of failures at once.
        let is_join = |node: &NodeIndex| matches!(graph.kind(*node), Kind::Join {});
        if after_failure.intersection(&before_manager).any(is_join) {
            choices.steps[retry] = Move::Any(vec![retry]);
        }
        let told: BTreeMap<NodeIndex, usize> =
            managers.map(|node| (node, choices.add(Move::All(Vec::new())))).collect();

        for edge in edges() {
            choices.targets[edge.wire] = match graph.kind(edge.to) {
                Kind::Join {} => choices.add(Move::Wait { wire: edge.wire, join: [edge.to.0] }),
                _ => *told.get(&edge.to).filter(|_| after_failure.contains(&edge.from)).unwrap_or(&edge.to.0),
            };
        }
        let actions = graph.agents.iter().flat_map(|agent| &agent.actions);
        let reset: HashSet<NodeIndex> = actions.filter_map(|action| graph.index_of(action.resets.as_ref()?)).collect();
        for node in graph.node_indices() {
            let is_other = |edge: Edge| edge.port.is_second() || (!is_tool(node) && graph.is_failure_route(edge));
            let first = choices.fan(node, |edge| !is_other(edge));
            let other = choices.fan(node, is_other);
            choices.steps[node] = match graph.kind(node) {
                Kind::Agent { .. } => Move::Turn { node, next: [first, other] },
                Kind::Counter { limit } if !reset.contains(&node) => {
                    Move::Count { limit: *limit, next: [other, first] }
                }
                // A step that leads to itself has no bound.
                kind if kind.opens_section() => section_move(graph, node).unwrap_or(Move::Any(vec![node.0])),
                _ => Move::Any(vec![first, other]),
            };
            if let Some(&told) = told.get(&node) {
                let retry_or_fail = choices.add(Move::Any(vec![retry, other]));
                choices.steps[told] = Move::Turn { node, next: [first, retry_or_fail] };
            }
        }
        choices
    }

    fn add(&mut self, step: Move) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }

    /// A result leaves by all of these wires, but passes the filters of only one status.
    fn fan(&mut self, node: NodeIndex, taken: impl Fn(Edge) -> bool) -> usize {
        let mut always = Vec::new();
        let mut filtered = BTreeMap::<String, Vec<usize>>::new();
        for edge in self.graph.leaving(node).iter().filter(|&&edge| taken(edge)) {
            match self.graph.kind(edge.to) {
                Kind::Status { status } => filtered.entry(status_key(status)).or_default().push(edge.to.0),
                _ => always.push(self.targets[edge.wire]),
            }
        }
        if !filtered.is_empty() {
            let groups = filtered.into_values().map(|group| self.add(Move::All(group))).collect();
            always.push(self.add(Move::Any(groups)));
        }
        if let [only] = always[..] { only } else { self.add(Move::All(always)) }
    }

    /// Whether what the step does with a result depends on those that came before.
    fn remembers(&self, step: usize) -> bool {
        let is_join = step < self.graph.nodes.len() && matches!(self.graph.kind(NodeIndex(step)), Kind::Join {});
        is_join || matches!(self.steps[step], Move::Count { .. })
    }

    /// The steps within reach, each after those that it leads to without using up a Counter. `None` if they loop.
    fn order(&self, source: usize) -> Option<Vec<usize>> {
        let reached = walk(self.steps.len(), [source], |step| self.steps[step].next().iter().copied());
        let uncounted = walk(self.steps.len(), reached.finished, |step| match &self.steps[step] {
            Move::Count { next, .. } => next[..1].iter().copied(),
            other => other.next().iter().copied(),
        });
        uncounted.back.is_empty().then_some(uncounted.finished)
    }

    /// Takes each pass of each Counter within reach as a new source, whose result goes the longest way. A firing renews
    /// just these Counters, so the estimates of several sources add up even where they share one.
    fn estimate(&self, source: usize, order: &[usize], joins: JoinCharge) -> Option<u64> {
        let mut turns = vec![0_u64; self.steps.len()];
        for &step in order {
            let mut onward = self.steps[step].next().iter().map(|&next| turns[next]);
            turns[step] = match &self.steps[step] {
                Move::All(_) => onward.try_fold(0, u64::checked_add)?,
                Move::Any(_) => onward.max().unwrap_or(0),
                Move::Turn { .. } => onward.max()?.checked_add(1)?,
                Move::Count { next, .. } => turns[next[0]],
                Move::Section { turns: own, next } => turns[next[0]].checked_add(*own)?,
                Move::Wait { join, .. } if joins == JoinCharge::EveryInput => turns[join[0]],
                Move::Wait { wire, join } if self.graph.entering(NodeIndex(join[0]))[0].wire == *wire => turns[join[0]],
                Move::Wait { .. } => 0,
            };
        }
        let mut total = turns[source];
        for &step in order {
            if let Move::Count { limit, next } = self.steps[step] {
                total = total.checked_add(turns[next[1]].checked_mul(limit.into())?)?;
            }
        }
        Some(total)
    }

    /// Tries every choice. `None` if there are too many. `work` is what all searches of this graph have cost so far.
    fn search(&self, source: usize, order: &[usize], work: &mut usize) -> Option<u64> {
        let mut ranks = vec![0; self.steps.len()];
        order.iter().enumerate().for_each(|(rank, &step)| ranks[step] = rank);
        let limit_of = |&step: &usize| match self.steps[step] {
            Move::Count { limit, .. } => Some((step, limit)),
            _ => None,
        };
        let (counters, left): (Vec<usize>, Vec<u32>) = order.iter().filter_map(limit_of).unzip();
        let counters: BTreeMap<usize, usize> = counters.into_iter().zip(0..).collect();
        let counter_at = |step: usize| counters.get(&step).copied();

        // Every move makes the state smaller, so the largest is one that no other can still lead to.
        let mut states = BTreeMap::from([(State { left, open: vec![ranks[source]], joined: Vec::new() }, 0)]);
        let mut most = 0;
        while let Some((state, turns)) = states.pop_last() {
            most = most.max(turns);
            // The order of moves matters only among Counters, and results go furthest while those are not used up.
            let free = state.open.iter().position(|&rank| limit_of(&order[rank]).is_none());
            for index in free.map_or(0..state.open.len(), |index| index..index + 1) {
                let mut state = state.clone();
                let mut turns = turns;
                let step = order[state.open.remove(index)];
                let ways: Vec<&[usize]> = match &self.steps[step] {
                    Move::All(next) => vec![next],
                    Move::Any(next) if next.is_empty() => vec![&[]],
                    Move::Any(next) => next.chunks(1).collect(),
                    Move::Turn { node, next } => {
                        turns += 1;
                        *work += self.graph.wires.len() / 8;
                        let spent =
                            |node: NodeIndex| counter_at(node.0).is_some_and(|counter| state.left[counter] == 0);
                        let ends = state.left.contains(&0) && self.graph.ends_at_spent_counter(*node, spent);
                        next[usize::from(ends)..].chunks(1).collect()
                    }
                    Move::Count { next, .. } => {
                        // A result may also be lost on its way, which leaves the pass to a later one.
                        states.entry(state.clone()).and_modify(|known| *known = turns.max(*known)).or_insert(turns);
                        let left = &mut state.left[counter_at(step)?];
                        let way = if *left == 0 { &next[..1] } else { &next[1..] };
                        *left = left.saturating_sub(1);
                        vec![way]
                    }
                    Move::Section { turns: own, next } => {
                        turns += own;
                        vec![next]
                    }
                    Move::Wait { wire, join } => {
                        vec![if state.fill(*wire, self.graph.entering(NodeIndex(join[0]))) { join } else { &[] }]
                    }
                };
                for way in ways {
                    let mut next = state.clone();
                    next.open.extend(way.iter().map(|&step| ranks[step]));
                    next.open.sort_unstable_by(|a, b| b.cmp(a));
                    *work += 16 + next.left.len() + next.open.len() + next.joined.len();
                    if *work > SEARCH_WORK {
                        return None;
                    }
                    let known = states.entry(next).or_insert(turns);
                    *known = turns.max(*known);
                }
            }
        }
        Some(most)
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    /// The passes that each Counter has left.
    left: Vec<u32>,
    /// The ranks of the steps at which results stand, highest first.
    open: Vec<usize>,
    /// The wires on which results wait in Joins, sorted.
    joined: Vec<WireIndex>,
}

impl State {
    /// Adds a result to a Join. If that fills it, takes one from each input and says so.
    fn fill(&mut self, wire: WireIndex, inputs: &[Edge]) -> bool {
        self.joined.insert(self.joined.partition_point(|&other| other < wire), wire);
        let indices: Result<Vec<usize>, _> = inputs.iter().map(|edge| self.joined.binary_search(&edge.wire)).collect();
        for &index in indices.iter().flatten().rev() {
            self.joined.remove(index);
        }
        indices.is_ok()
    }
}
