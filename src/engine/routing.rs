//! Moves results along the wires, through the tools, to the next agents.

use std::collections::{HashSet, VecDeque};

use super::{Effect, Reply, Step};
use crate::model::NodeId;
use crate::model::action::Envelope;
use crate::model::chat::{CommandResult, Trouble};
use crate::model::desk::{CheckJob, End};
use crate::model::graph::{Edge, Graph};
use crate::model::journal::Event;
use crate::model::letter::{Letter, Parcel, Part, Purpose, Source};
use crate::model::need::{Cause, Need};
use crate::model::text::fingerprint;
use crate::model::workflow::{Agent, CHECK_SECONDS, Kind, is_failure, same_status};

/// How many answers the repeat lock remembers.
const REMEMBERED: usize = 1000;

/// How often a Check is started again after Codex died under it.
const MOST_CHECK_STARTS: u32 = 3;

/// The wires by which a result leaves a node's first or second output.
fn exits(graph: &Graph, node: usize, second: bool, parcel: &Parcel) -> Vec<Edge> {
    let has_failed = graph.agent_at(node).is_some() && parcel.status.as_deref().is_some_and(is_failure);
    let takes = |edge: &Edge| match graph.kind(edge.to) {
        Kind::Status { status } => parcel.status.as_ref().is_some_and(|given| same_status(given, status)),
        _ => !has_failed,
    };
    graph.leaving(node).iter().copied().filter(|edge| edge.second == second).filter(takes).collect()
}

impl Step<'_> {
    /// Whether an answer at this node could only end at a used-up Counter.
    pub(super) fn is_dead_end(&self, node: usize) -> bool {
        let Some(run) = &self.desk.run else { return false };
        run.graph.ends_at_spent_counter(node, |place| match run.graph.kind(place) {
            Kind::Counter { limit } => run.counters.get(&run.graph.nodes[place].id).copied().unwrap_or(0) >= *limit,
            _ => false,
        })
    }

    /// Sends a result out of a node along every wire that takes it. It reaches each node at most once.
    pub(super) fn leave(&mut self, from: usize, second: bool, parcel: Parcel) {
        let graph = self.graph();
        let (agent, status) = (graph.agent_at(from), parcel.status.clone());
        let ends_here = agent.is_some()
            && !status.as_deref().is_some_and(is_failure)
            && (graph.ends_branch(from) || self.is_dead_end(from));
        let purpose = match graph.kind(from) {
            Kind::Start { .. } => Purpose::Start,
            Kind::Schedule(_) => Purpose::Schedule,
            _ => Purpose::Handoff,
        };
        let routed = self.events.len();
        let mut leaving = VecDeque::from_iter((!ends_here).then_some((from, second, parcel)));
        let (mut reached, mut wires, mut waiting, mut stops) = (HashSet::new(), Vec::new(), Vec::new(), false);
        while let Some((node, second, parcel)) = leaving.pop_front() {
            let edges = exits(&graph, node, second, &parcel);
            if edges.is_empty() && graph.has_output(node, second) {
                let statuses = graph.routed_statuses(node).into_iter().map(str::to_owned).collect();
                let cause = Cause::NoRoute { status: parcel.status.clone() };
                let need = self.need_at(node, cause, parcel);
                self.raise(Need { statuses, second_output: second, ..need });
                continue;
            }
            for edge in edges {
                wires.push(edge.wire);
                if !reached.insert(edge.to) && !matches!(graph.kind(edge.to), Kind::Join {}) {
                    continue;
                }
                let mut parcel = parcel.clone();
                parcel.via.push(edge.wire);
                match graph.kind(edge.to) {
                    Kind::Agent { .. } if self.is_repeat(edge, &parcel) => {
                        let need = self.need_at(edge.to, Cause::Repeat, parcel);
                        self.raise(need);
                    }
                    Kind::Agent { .. } => self.deliver(edge.to, purpose, parcel),
                    Kind::Status { .. } => leaving.push_back((edge.to, false, parcel)),
                    Kind::Counter { limit } => leaving.extend(self.count(edge.to, *limit, parcel)),
                    Kind::Check { .. } | Kind::Join {} | Kind::Ask { .. } => waiting.push((edge.to, parcel)),
                    Kind::Stop {} => stops = true,
                    Kind::Start { .. } | Kind::Schedule(_) => {}
                }
            }
        }
        if let Some(agent) = agent {
            self.run().records.entry(agent.id.clone()).or_default().forwarded = !wires.is_empty();
        }
        let (node, name) = (graph.nodes[from].id.clone(), agent.map(|agent| agent.name.clone()).unwrap_or_default());
        let run = Some(self.run().id.clone());
        self.events.insert(routed, (run, Event::Routed { node, name, status, wires }));
        if stops {
            self.finish(End::StopNode);
        }
        waiting.into_iter().for_each(|(node, parcel)| self.wait_at(node, parcel));
    }

    /// Queues a letter to the agent at this node.
    pub(super) fn deliver(&mut self, node: usize, purpose: Purpose, parcel: Parcel) {
        let graph = self.graph();
        let Some(agent) = graph.agent_at(node) else { return };
        let letter = self.run_letter(agent, purpose, parcel);
        self.queue(Letter { node: Some(graph.nodes[node].id.clone()), ..letter });
    }

    pub(super) fn run_letter(&mut self, to: &Agent, purpose: Purpose, parcel: Parcel) -> Letter {
        let (run, chat) = (Some(self.run().id.clone()), self.run().chat_of(to));
        Letter { purpose, run, agent: to.id.clone(), to: to.name.clone(), chat, parcel, ..Letter::default() }
    }

    /// A need that holds a result at a node.
    pub(super) fn need_at(&mut self, node: usize, cause: Cause, parcel: Parcel) -> Need {
        let graph = self.graph();
        let name = parcel.senders().first().map_or(String::new(), |name| (*name).to_owned());
        let agent = graph.agent_named(&name).map(|agent| agent.id.clone());
        Need { agent, name, node: Some(graph.nodes[node].id.clone()), parcel: Some(parcel), ..self.need(cause) }
    }

    /// Remembers the answer with its wire, and says whether it has travelled there before with no Counter to end it.
    fn is_repeat(&mut self, edge: Edge, parcel: &Parcel) -> bool {
        let mut answers = String::new();
        for part in &parcel.parts {
            match part.from {
                Source::Agent { .. } => answers.push_str(part.text.trim()),
                Source::Check { .. } => {}
                _ => return false,
            }
        }
        let run = self.run();
        if run.graph.is_counted(edge) {
            return false;
        }
        let mark = fingerprint(&answers).wrapping_add(edge.wire as u64);
        if run.travelled.contains(&mark) {
            return true;
        }
        run.travelled.push_front(mark);
        run.travelled.truncate(REMEMBERED);
        false
    }

    /// The way on from a Counter, if there is one.
    fn count(&mut self, node: usize, limit: u32, parcel: Parcel) -> Option<(usize, bool, Parcel)> {
        let graph = self.graph();
        let count = self.run().counters.get(&graph.nodes[node].id).copied().unwrap_or(0);
        if count < limit {
            self.set_counter(node, count + 1);
        } else if !graph.has_output(node, true) {
            let need = self.need_at(node, Cause::CounterSpent { limit }, parcel);
            self.raise(need);
            return None;
        }
        Some((node, count >= limit, parcel))
    }

    /// Does nothing at a node that is no Counter.
    pub(super) fn set_counter(&mut self, node: usize, count: u32) {
        let graph = self.graph();
        let (id, &Kind::Counter { limit }) = (&graph.nodes[node].id, graph.kind(node)) else { return };
        if self.run().counters.get(id).copied().unwrap_or(0) != count {
            self.run().counters.insert(id.clone(), count);
            self.tell(Event::Counted { node: id.clone(), count, limit });
        }
    }

    /// Leaves a result at a Check, a Join or an Ask.
    pub(super) fn wait_at(&mut self, node: usize, parcel: Parcel) {
        let Some(graph) = self.desk.open_run().map(|run| run.graph.clone()) else { return };
        let id = graph.nodes[node].id.clone();
        if let Kind::Ask { question } = graph.kind(node) {
            let reason = Envelope::parse(parcel.text()).map(|envelope| envelope.reason).unwrap_or_default();
            let need = self.need_at(node, Cause::Ask { question: question.replace("{reason}", &reason) }, parcel);
            return self.raise(need);
        }
        self.tell(Event::Arrived { node: id.clone(), parcel: parcel.clone() });
        if let Kind::Check { .. } = graph.kind(node) {
            return self.run().checks.push(CheckJob { node: id, parcel, running: None, failed_starts: 0 });
        }
        let waiting = self.run().joins.entry(id).or_default();
        waiting.push(parcel);
        if firsts(&graph, node, waiting).len() == graph.entering(node).len() {
            let joined = self.take_joined(node);
            self.leave(node, false, joined);
        }
    }

    /// Takes the oldest result of each wire out of a Join, as one. It keeps a status that all of them have.
    fn take_joined(&mut self, node: usize) -> Parcel {
        let graph = self.graph();
        let id = graph.nodes[node].id.clone();
        let waiting = self.run().joins.remove(&id).unwrap_or_default();
        let places = firsts(&graph, node, &waiting);
        let taken = || places.iter().map(|&place| &waiting[place]);
        let status = taken().next().and_then(|first| first.status.clone());
        let joined = Parcel {
            parts: taken().flat_map(|parcel| parcel.parts.clone()).collect(),
            status: status.filter(|status| taken().all(|parcel| parcel.status.as_ref() == Some(status))),
            origin: taken().find_map(|parcel| parcel.origin.clone()),
            via: Vec::new(),
        };
        let rest: Vec<Parcel> = waiting
            .into_iter()
            .enumerate()
            .filter(|(place, _)| !places.contains(place))
            .map(|(_, rest)| rest)
            .collect();
        if !rest.is_empty() {
            self.run().joins.insert(id.clone(), rest);
        }
        self.tell(Event::Joined { node: id });
        joined
    }

    /// With no work under way, a Join that holds results cannot fill, unless another Schedule feeds it.
    pub(super) fn raise_short_joins(&mut self) {
        let graph = self.graph();
        for (id, waiting) in self.run().joins.clone() {
            let Some(node) = graph.place(&id).filter(|&node| !self.is_dead_end(node)) else { continue };
            let is_other = |schedule: &&NodeId| waiting.iter().all(|parcel| parcel.origin.as_ref() != Some(*schedule));
            let others = self.run().schedules.keys().filter(is_other).filter_map(|schedule| graph.place(schedule));
            if !graph.reach(others, |_| true).contains(&node) {
                let (arrived, wanted) = (firsts(&graph, node, &waiting).len(), graph.entering(node).len());
                let joined = self.take_joined(node);
                let need = self.need_at(node, Cause::JoinShort { arrived, wanted }, joined);
                self.raise(need);
            }
        }
    }

    /// Each Check node runs its command for one result at a time.
    pub(super) fn start_checks(&mut self) {
        let (graph, now, mut seen) = (self.graph(), self.env.now, HashSet::new());
        for place in 0..self.run().checks.len() {
            let job = &self.run().checks[place];
            if seen.insert(job.node.clone())
                && job.running.is_none()
                && let Some(Kind::Check { command, timeout_seconds }) =
                    graph.place(&job.node).map(|node| graph.kind(node))
            {
                let (ticket, seconds) = (self.serial(), timeout_seconds.unwrap_or(CHECK_SECONDS));
                self.run().checks[place].running = Some((ticket, now));
                self.effects.push(Effect::Check { ticket, command: command.clone(), seconds });
            }
        }
    }

    pub(super) fn checked(&mut self, ticket: u64, reply: Reply<CommandResult>) {
        let is_ours = |job: &CheckJob| job.running.is_some_and(|(own, _)| own == ticket);
        let Some(place) = self.desk.open_run().and_then(|run| run.checks.iter().position(is_ours)) else { return };
        let (graph, now) = (self.graph(), self.env.now);
        let job = &mut self.run().checks[place];
        let millis = job.running.take().map_or(0, |(_, since)| now - since);
        job.failed_starts += 1;
        if matches!(reply, Err((Trouble::Unknown, _))) && job.failed_starts < MOST_CHECK_STARTS {
            return;
        }
        let CheckJob { node: id, mut parcel, .. } = self.run().checks.remove(place);
        let Some((node, Kind::Check { command, .. })) = graph.place(&id).map(|node| (node, graph.kind(node))) else {
            return;
        };
        let cause = match reply {
            Ok(result) => {
                let CommandResult { exit_code, output: text } = result.clone();
                self.tell(Event::Checked { node: id, command: command.clone(), millis, result });
                parcel.parts.push(Part { from: Source::Check { command: command.clone(), exit_code }, text });
                let failed = exit_code != Some(0);
                if !failed || graph.has_output(node, true) {
                    return self.leave(node, failed, parcel);
                }
                Cause::CheckFailed { command: command.clone() }
            }
            Err((_, why)) => Cause::CheckBroken { why },
        };
        let need = self.need_at(node, cause, parcel);
        self.raise(need);
    }
}

/// For each of a Join's wires that has brought a result, the place of its oldest in `waiting`.
fn firsts(graph: &Graph, node: usize, waiting: &[Parcel]) -> Vec<usize> {
    let first = |edge: &Edge| waiting.iter().position(|parcel| parcel.via.last() == Some(&edge.wire));
    graph.entering(node).iter().filter_map(first).collect()
}
