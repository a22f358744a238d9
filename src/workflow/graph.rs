//! A workflow with its wires indexed, and the questions about its shape that routing and validation share.

use std::collections::{HashMap, HashSet};
use std::ops::Deref;

use super::{Agent, Kind, NodeIndex, OutputPort, Wire, WireIndex, Workflow, is_failure, same_status};
use crate::base::NodeId;
use crate::base::text::fold;

/// A workflow with the wires of each node at hand. A wire with an unknown end is left out.
#[derive(Debug, Default)]
pub struct Graph {
    workflow: Workflow,
    indices: HashMap<NodeId, NodeIndex>,
    agents: Vec<Option<usize>>,
    leaving: Vec<Vec<Edge>>,
    entering: Vec<Vec<Edge>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub wire: WireIndex,
    pub from: NodeIndex,
    pub to: NodeIndex,
    pub port: OutputPort,
}

/// A graph never changes, so it is compared by identity.
impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Deref for Graph {
    type Target = Workflow;
    fn deref(&self) -> &Workflow {
        &self.workflow
    }
}

impl Graph {
    pub fn new(workflow: Workflow) -> Self {
        let indices: HashMap<NodeId, NodeIndex> =
            workflow.nodes.iter().map(|node| node.id.clone()).zip((0..).map(NodeIndex)).collect();
        let names: HashMap<String, usize> = workflow.agents.iter().map(|agent| fold(&agent.name)).zip(0..).collect();
        let agents = workflow.nodes.iter().map(|node| match &node.kind {
            Kind::Agent { agent, .. } => names.get(&fold(agent)).copied(),
            _ => None,
        });
        let mut leaving = vec![Vec::new(); workflow.nodes.len()];
        let mut entering = leaving.clone();
        for (index, wire) in workflow.wires.iter().enumerate() {
            if let (Some(&from), Some(&to)) = (indices.get(&wire.from), indices.get(&wire.to)) {
                let edge = Edge { wire: WireIndex(index), from, to, port: wire.port() };
                leaving[from].push(edge);
                entering[to].push(edge);
            }
        }
        Self { agents: agents.collect(), workflow, indices, leaving, entering }
    }

    pub fn node_indices(&self) -> impl DoubleEndedIterator<Item = NodeIndex> + ExactSizeIterator + Clone + use<> {
        (0..self.nodes.len()).map(NodeIndex)
    }

    pub fn wire_indices(&self) -> impl Iterator<Item = WireIndex> + use<> {
        (0..self.wires.len()).map(WireIndex)
    }

    pub fn index_of_wire(&self, wire: &Wire) -> Option<WireIndex> {
        self.wires.iter().position(|own| own == wire).map(WireIndex)
    }

    pub fn index_of(&self, node: &NodeId) -> Option<NodeIndex> {
        self.indices.get(node).copied()
    }

    pub fn kind(&self, node: NodeIndex) -> &Kind {
        &self.nodes[node].kind
    }

    pub fn agent_at(&self, node: NodeIndex) -> Option<&Agent> {
        self.agents[node].map(|agent| &self.workflow.agents[agent])
    }

    pub fn leaving(&self, node: NodeIndex) -> &[Edge] {
        &self.leaving[node]
    }

    pub fn entering(&self, node: NodeIndex) -> &[Edge] {
        &self.entering[node]
    }

    pub fn start(&self) -> Option<NodeIndex> {
        self.nodes.iter().position(|node| matches!(node.kind, Kind::Start { .. })).map(NodeIndex)
    }

    /// The agents that Start leads to, straight or through Attempts.
    pub fn first_agents(&self) -> Vec<&Agent> {
        let hands_on = |edge: Edge| matches!(self.kind(edge.from), Kind::Start { .. } | Kind::Attempts { .. });
        self.reach(self.start(), hands_on).into_iter().filter_map(|node| self.agent_at(node)).collect()
    }

    /// Whether the wire leads into a `Fehler` filter.
    pub fn is_failure_route(&self, edge: Edge) -> bool {
        matches!(self.kind(edge.to), Kind::Status { status } if is_failure(status))
    }

    /// Whether a successful answer at this node has nowhere to go, which ends its branch.
    pub fn ends_branch(&self, node: NodeIndex) -> bool {
        self.leaving(node).iter().all(|&edge| self.is_failure_route(edge))
    }

    /// The nodes that wires lead to from `sources`, in the order found, over the wires that `follow` allows.
    /// A source is among them only if a wire leads back to it.
    pub fn reach(
        &self,
        sources: impl IntoIterator<Item = NodeIndex>,
        mut follow: impl FnMut(Edge) -> bool,
    ) -> Vec<NodeIndex> {
        let mut seen = vec![false; self.nodes.len()];
        let mut queue: Vec<NodeIndex> = sources.into_iter().collect();
        let given = queue.len();
        let mut next = 0;
        while let Some(&node) = queue.get(next) {
            next += 1;
            for &edge in self.leaving(node) {
                if !seen[edge.to] && follow(edge) {
                    seen[edge.to] = true;
                    queue.push(edge.to);
                }
            }
        }
        queue.split_off(given)
    }

    /// The `targets`, and the nodes from which the wires that `follow` allows lead to one of them.
    pub fn leading_to(
        &self,
        targets: impl IntoIterator<Item = NodeIndex>,
        follow: impl Fn(Edge) -> bool,
    ) -> HashSet<NodeIndex> {
        let mut open: Vec<NodeIndex> = targets.into_iter().collect();
        let mut found: HashSet<NodeIndex> = open.iter().copied().collect();
        while let Some(node) = open.pop() {
            for &edge in self.entering(node) {
                if follow(edge) && found.insert(edge.from) {
                    open.push(edge.from);
                }
            }
        }
        found
    }

    /// The statuses that an answer at this agent node is filtered by before it reaches the next agent, `Fehler` aside.
    pub fn routed_statuses(&self, node: NodeIndex) -> Vec<&str> {
        let within =
            |edge: Edge| (edge.from == node || self.agents[edge.from].is_none()) && !self.is_failure_route(edge);
        let mut statuses: Vec<&str> = Vec::new();
        for index in self.reach([node], within) {
            if let Kind::Status { status } = self.kind(index)
                && !statuses.iter().any(|known| same_status(known, status))
            {
                statuses.push(self.status(status).map_or(status, |declared| &declared.name));
            }
        }
        statuses
    }

    /// The nodes at which the agent stands.
    pub fn nodes_of<'a>(&'a self, agent: &'a Agent) -> impl Iterator<Item = NodeIndex> + 'a {
        self.node_indices().filter(|&node| self.agent_at(node).is_some_and(|at| at.name == agent.name))
    }

    /// Whether an answer of the agent has a way to go that needs no status.
    pub fn has_plain_route(&self, agent: &Agent) -> bool {
        self.nodes_of(agent).any(|node| self.is_plain_from(node))
    }

    /// Whether a wire leaves this output of the node.
    pub fn has_output(&self, node: NodeIndex, port: OutputPort) -> bool {
        self.leaving(node).iter().any(|edge| edge.port == port)
    }

    /// Whether an answer at this node reaches an agent or a Stop without passing a Status.
    pub fn is_plain_from(&self, node: NodeIndex) -> bool {
        let unfiltered = |edge: Edge| {
            (edge.from == node || self.agents[edge.from].is_none())
                && !matches!(self.kind(edge.to), Kind::Status { .. })
        };
        let is_end = |&index: &NodeIndex| matches!(self.kind(index), Kind::Agent { .. } | Kind::Stop {});
        self.reach([node], unfiltered).iter().any(is_end)
    }

    /// The statuses that the agent may give: its own, and those that the wires of its nodes use.
    pub fn statuses_of<'a>(&'a self, agent: &'a Agent) -> Vec<&'a str> {
        let nodes = self.nodes_of(agent);
        let mut statuses: Vec<&str> = Vec::new();
        for status in agent.statuses.iter().map(String::as_str).chain(nodes.flat_map(|node| self.routed_statuses(node)))
        {
            if !is_failure(status) && !statuses.iter().any(|known| same_status(known, status)) {
                statuses.push(self.status(status).map_or(status, |declared| &declared.name));
            }
        }
        statuses
    }

    /// Whether all that leaves `node`, `Fehler` aside, can only end at Counters that are used up and have nothing on
    /// `done`. Such an answer is not handed on, which is how a counted dialogue ends. Where anything further on would
    /// judge the work, the answer must travel: a Counter that runs out there means that the work was not accepted.
    pub fn ends_at_spent_counter(&self, node: NodeIndex, spent: impl Fn(NodeIndex) -> bool) -> bool {
        let follow = |edge: Edge| !self.is_failure_route(edge) && (edge.port.is_second() || !spent(edge.from));
        let mut found = false;
        for index in self.reach([node], follow) {
            if spent(index) {
                found |= !self.leaving(index).iter().any(|edge| edge.port.is_second());
            } else if self.ends_branch(index) {
                return false;
            }
        }
        found && !self.is_judged_after(node)
    }

    /// Whether a Status, a Check or an Ask lies on any way from the node, failures aside.
    fn is_judged_after(&self, node: NodeIndex) -> bool {
        let judges =
            |index: NodeIndex| matches!(self.kind(index), Kind::Status { .. } | Kind::Check { .. } | Kind::Ask { .. });
        self.reach([node], |edge| !self.is_failure_route(edge)).into_iter().any(judges)
    }

    /// Whether a Counter limits how often this wire can be travelled.
    pub fn is_counted(&self, edge: Edge) -> bool {
        let is_counter = |node: NodeIndex| matches!(self.kind(node), Kind::Counter { .. });
        let is_free = |edge: Edge| (edge.port.is_second() || !is_counter(edge.from)) && !self.is_failure_route(edge);
        let counters = self.node_indices().filter(|&node| is_counter(node));
        let on_free_loop = is_free(edge) && self.reach([edge.to], is_free).contains(&edge.from);
        !on_free_loop && (is_counter(edge.from) || self.reach(counters, |_| true).contains(&edge.from))
    }
}
