//! A team and its graph: the shape of the workflow file, of a project's drawn workflow and of a run's copy.

mod agent;
pub mod arrange;
pub mod bound;
pub mod cost;
pub mod edit;
pub mod file;
pub mod graph;
mod index;
mod limits;
pub mod merge;
mod names;
mod node;
pub mod patch;
pub mod plan;
pub mod round;
pub mod schedule;
pub mod section;
pub mod templates;
pub mod validate;
pub mod versions;
mod walk;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::agent::{Action, Agent, IfHeld, Monitor, NewChat};
pub use self::index::{NodeIndex, OutputPort, WireIndex};
pub use self::limits::{Limits, PARALLEL_TURNS, UNBOUNDED_TURNS};
pub use self::names::{FAILURE, is_failure, same_status, status_key, status_title, tidy_name};
pub use self::node::{CHECK_SECONDS, Kind, Node, Output, StartSource, Wire};
use crate::base::text::same_name;
use crate::base::{AgentId, NodeId, WorkflowId};

/// The version of the workflow file that this program reads and writes.
pub const VERSION: u32 = 1;

/// A team of agents and the graph along which their answers travel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Workflow {
    pub version: u32,
    /// Given by the project. Empty in a file.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(skip)]
    pub id: WorkflowId,
    #[serde(default)]
    pub name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub statuses: Vec<Status>,
    pub agents: Vec<Agent>,
    pub nodes: Vec<Node>,
    pub wires: Vec<Wire>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: Limits,
}

impl Default for Workflow {
    fn default() -> Self {
        Self {
            version: VERSION,
            id: WorkflowId::default(),
            name: String::new(),
            statuses: Vec::new(),
            agents: Vec::new(),
            nodes: Vec::new(),
            wires: Vec::new(),
            limits: Limits::default(),
        }
    }
}

impl Workflow {
    pub fn agent(&self, id: &AgentId) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.id == *id)
    }

    pub fn agent_mut(&mut self, id: &AgentId) -> Option<&mut Agent> {
        self.agents.iter_mut().find(|agent| agent.id == *id)
    }

    pub fn agent_named(&self, name: &str) -> Option<&Agent> {
        self.agents.iter().find(|agent| same_name(&agent.name, name))
    }

    pub fn status(&self, name: &str) -> Option<&Status> {
        self.statuses.iter().find(|status| same_name(&status.name, name))
    }

    /// The task that Start sends, if it has one of its own.
    pub fn task(&self) -> Option<&str> {
        self.nodes.iter().find_map(|node| match &node.kind {
            Kind::Start { text, source: StartSource::Text } if !text.trim().is_empty() => Some(text.as_str()),
            _ => None,
        })
    }

    /// Gives Start this text, unless it begins from an answer.
    pub fn set_task(&mut self, task: &str) {
        for node in &mut self.nodes {
            if let Kind::Start { text, source: StartSource::Text } = &mut node.kind {
                task.clone_into(text);
            }
        }
    }

    pub fn node(&self, id: &NodeId) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id == *id)
    }

    pub fn node_mut(&mut self, id: &NodeId) -> Option<&mut Node> {
        self.nodes.iter_mut().find(|node| node.id == *id)
    }

    /// Every place that refers to an agent by its name.
    pub(crate) fn agent_uses(&mut self) -> impl Iterator<Item = &mut String> {
        let monitors = self.agents.iter_mut().filter_map(|agent| agent.monitor.as_mut());
        let nodes = self.nodes.iter_mut().filter_map(|node| match &mut node.kind {
            Kind::Agent { agent, .. } | Kind::Pick { agent: Some(agent) } => Some(agent),
            _ => None,
        });
        nodes.chain(monitors.flat_map(|monitor| &mut monitor.agents))
    }

    /// Every place that refers to a status by its name.
    pub(crate) fn status_uses(&mut self) -> impl Iterator<Item = &mut String> {
        let agents = self.agents.iter_mut().flat_map(|agent| {
            agent.statuses.iter_mut().chain(agent.actions.iter_mut().map(|action| &mut action.status))
        });
        let nodes = self.nodes.iter_mut().filter_map(|node| match &mut node.kind {
            Kind::Status { status } => Some(status),
            _ => None,
        });
        nodes.chain(agents)
    }
}

/// A word with which an agent ends its answer, to choose the route.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {
    pub name: String,
    #[serde(default)]
    pub meaning: String,
}

// These three let serde leave out a field that has its usual value.

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(crate) fn yes() -> bool {
    true
}

pub(crate) fn is_yes(value: &bool) -> bool {
    *value
}
