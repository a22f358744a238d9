//! Problems with the graph's shape: wires that cannot be, loops without an end, and work that cannot flow.

use std::collections::{HashMap, HashSet};

use super::Report;
use crate::base::Msg;
use crate::msg;
use crate::workflow::graph::{Edge, Graph};
use crate::workflow::schedule::When;
use crate::workflow::walk::walk;
use crate::workflow::{Kind, NodeIndex, Output, Wire, Workflow, is_failure, same_status, status_key};

/// How far back from a Join two branches are followed to find that they exclude each other.
const BRANCH_LENGTH: usize = 32;

/// Why this wire cannot be added.
pub fn refusal(workflow: &Workflow, wire: &Wire) -> Option<Msg> {
    let faults = |workflow: Workflow| {
        let graph = Graph::new(workflow);
        let mut report = Report { graph: &graph, found: Vec::new() };
        report.wiring();
        report.found
    };
    let mut wired = workflow.clone();
    wired.wires.push(wire.clone());
    let before = faults(workflow.clone());
    faults(wired).into_iter().find(|fault| !before.contains(fault)).map(|fault| fault.msg)
}

impl Report<'_> {
    /// The problems that one more wire can cause, and only taking a wire away can solve.
    pub(super) fn wiring(&mut self) {
        let graph = self.graph;
        let nodes = graph.node_indices();
        let is_manager = |node: NodeIndex| graph.agent_at(node).is_some_and(|agent| agent.manager);
        let manager = nodes.clone().find(|&node| is_manager(node)).and_then(|node| graph.agent_at(node));
        let mut seen = HashSet::new();
        for wire in &graph.wires {
            let (Some(from), Some(to)) = (graph.index_of(&wire.from), graph.index_of(&wire.to)) else {
                let missing = if graph.index_of(&wire.from).is_none() { &wire.from } else { &wire.to };
                let known = graph.index_of(&wire.from).or(graph.index_of(&wire.to));
                self.fault(known, msg!("problem-unknown-node", from = &wire.from, to = &wire.to, id = missing));
                continue;
            };
            let source = graph.kind(from);
            let target = graph.kind(to);
            let fault = match (source, target) {
                (Kind::Stop {}, _) => msg!("problem-out-of-stop"),
                _ if !target.has_input() => msg!("problem-into-source", name = target.name()),
                _ if wire.on.is_some() && !source.outputs().contains(&wire.on) => {
                    msg!("problem-unknown-output", name = source.title(), output = keyword(wire.on))
                }
                _ if !seen.insert((from, to, wire.port())) => msg!("problem-doubled-wire", name = target.title()),
                (Kind::Start { .. }, Kind::Check { .. }) => continue,
                (Kind::Start { .. }, Kind::Agent { .. } | Kind::Each { .. } | Kind::Attempts { .. }) => {
                    match manager.filter(|_| !is_manager(to)) {
                        Some(manager) => msg!("problem-start-to-manager", name = &manager.name),
                        None => continue,
                    }
                }
                (Kind::Start { .. }, _) => msg!("problem-start-to-agent"),
                (Kind::Schedule(_), Kind::Status { .. } | Kind::Stop {}) => msg!("problem-schedule-target"),
                (Kind::Status { status }, Kind::Status { status: next }) if !same_status(status, next) => {
                    msg!("problem-two-filters")
                }
                _ => continue,
            };
            self.fault(from, fault);
        }

        let passes_on =
            |node: NodeIndex| matches!(graph.kind(node), Kind::Status { .. } | Kind::Counter { .. } | Kind::Join {});
        for node in nodes.clone().filter(|&node| is_manager(node)) {
            let name = |node: NodeIndex| graph.agent_at(node).map(|agent| &agent.name);
            let reached = graph.reach([node], |edge| edge.from == node || passes_on(edge.from));
            if reached.into_iter().any(|other| name(other) == name(node)) {
                self.fault(node, msg!("problem-manager-loop", name = graph.kind(node).title()));
            }
        }

        let loops = |follow: &dyn Fn(&Edge) -> bool| {
            let onward = |node: NodeIndex| graph.leaving(node).iter().filter(|edge| follow(edge)).map(|edge| edge.to);
            walk(nodes.len(), graph.start().into_iter().chain(nodes.clone()), onward).back
        };
        for (node, _) in loops(&|edge| !matches!(graph.kind(edge.from), Kind::Agent { .. })) {
            self.fault(node, msg!("problem-loop-without-agent"));
        }
        let is_plain = |edge: &Edge| match graph.kind(edge.from) {
            Kind::Status { .. } | Kind::Check { .. } | Kind::Ask { .. } => false,
            Kind::Counter { .. } => edge.port.is_second(),
            _ => true,
        };
        for (node, _) in loops(&is_plain) {
            self.fault(node, msg!("problem-endless-loop"));
        }
    }

    /// Whether work can get to each node, and on from it.
    pub(super) fn flow(&mut self) {
        let graph = self.graph;
        let nodes = graph.node_indices();
        let sources: Vec<NodeIndex> = nodes.clone().filter(|&node| !graph.kind(node).has_input()).collect();
        let is_off = |&node: &NodeIndex| matches!(graph.kind(node), Kind::Schedule(schedule) if !schedule.enabled);
        match sources.first() {
            None => self.fault(None, msg!("problem-no-start")),
            Some(&first) if sources.iter().all(is_off) => self.fault(first, msg!("problem-all-off")),
            Some(_) => {}
        }
        let reached: HashSet<NodeIndex> = graph.reach(sources.clone(), |_| true).into_iter().collect();
        // The Join of a For each waits for its items, by whichever wires they come.
        let closers: HashSet<NodeIndex> = graph.sections().flat_map(|section| section.closers).collect();
        let mut arrived = vec![0; nodes.len()];
        graph.reach(sources.clone(), |edge| {
            arrived[edge.to] += 1;
            !matches!(graph.kind(edge.to), Kind::Join {})
                || closers.contains(&edge.to)
                || arrived[edge.to] == graph.entering(edge.to).len()
        });
        let mut stands = HashMap::<&str, usize>::new();
        nodes
            .clone()
            .filter_map(|node| graph.agent_at(node))
            .for_each(|agent| *stands.entry(&agent.name).or_default() += 1);

        for node in nodes {
            let kind = graph.kind(node);
            let leaving = graph.leaving(node);
            let entering = graph.entering(node);
            if kind.has_input() && !reached.contains(&node) && !sources.is_empty() {
                let is_parked = matches!(kind, Kind::Agent { .. }) && leaving.is_empty() && entering.is_empty();
                self.add(Some(node), msg!("problem-unreachable"), is_parked);
            }
            match kind {
                Kind::Agent { .. } => self.routes(node, &stands),
                Kind::Stop {} => {}
                _ if leaving.is_empty() => self.add(Some(node), msg!("problem-leads-nowhere"), is_off(&node)),
                Kind::Counter { .. } if leaving.iter().all(|edge| edge.port.is_second()) => {
                    self.fault(node, msg!("problem-counter-only-done"));
                }
                Kind::Join {} if closers.contains(&node) => {}
                Kind::Join {} if (1..entering.len()).contains(&arrived[node]) => {
                    self.fault(node, msg!("problem-join-starves"))
                }
                Kind::Join {} if entering.len() == 1 => self.hint(node, msg!("problem-join-of-one")),
                Kind::Join {} => self.exclusive_branches(node),
                _ => {}
            }
        }

        let repeats = |&node: &NodeIndex| matches!(graph.kind(node), Kind::Schedule(schedule) if schedule.enabled && schedule.when().is_ok_and(When::repeats));
        for node in graph.reach(sources.into_iter().filter(repeats), |_| true) {
            if matches!(graph.kind(node), Kind::Stop {}) {
                self.hint(node, msg!("problem-stop-ends-repeats"));
            }
        }
    }

    fn routes(&mut self, node: NodeIndex, stands: &HashMap<&str, usize>) {
        let graph = self.graph;
        let Some(agent) = graph.agent_at(node) else { return };
        if agent.manager && graph.leaving(node).iter().any(|&edge| graph.is_failure_route(edge)) {
            self.hint(node, msg!("problem-manager-failure-route"));
        }
        let filters = graph.leaving(node).iter().map(|&edge| filter_of(graph, edge));
        if let (Some(routed), Some(1), false) =
            (filters.collect::<Option<HashSet<String>>>(), stands.get(&*agent.name), graph.ends_branch(node))
        {
            for status in
                agent.statuses.iter().filter(|status| !is_failure(status) && !routed.contains(&status_key(status)))
            {
                self.hint(node, msg!("problem-status-without-route", status = status));
            }
        }
    }

    /// Finds two inputs of a Join that one result can only take one of. That is certain to starve the Join if the
    /// node that decides works only once.
    fn exclusive_branches(&mut self, join: NodeIndex) {
        let graph = self.graph;
        let only_input = |edge: &Edge| if let [only] = graph.entering(edge.from) { Some(*only) } else { None };
        let mut taken: HashMap<NodeIndex, (bool, Option<String>)> = HashMap::new();
        for &input in graph.entering(join) {
            let branch: Vec<Edge> = std::iter::successors(Some(input), only_input).take(BRANCH_LENGTH).collect();
            for &edge in &branch {
                let second = edge.port.is_second() || graph.is_failure_route(edge);
                let filter = filter_of(graph, edge);
                let known = taken.entry(edge.from).or_insert((second, None));
                let differs = filter.is_some_and(|filter| *known.1.get_or_insert_with(|| filter.clone()) != filter);
                if differs || known.0 != second {
                    let once = branch.last().is_some_and(|edge| matches!(graph.kind(edge.from), Kind::Start { .. }));
                    let fault = msg!("problem-join-exclusive", name = graph.kind(edge.from).title());
                    return self.add(Some(join), fault, !once);
                }
            }
        }
    }
}

/// The status that the wire's end lets through, if that is a filter.
pub(super) fn filter_of(graph: &Graph, edge: Edge) -> Option<String> {
    if let Kind::Status { status } = graph.kind(edge.to) { Some(status_key(status)) } else { None }
}

fn keyword(output: Option<Output>) -> String {
    output.map(|output| format!("{output:?}").to_lowercase()).unwrap_or_default()
}
