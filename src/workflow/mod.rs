//! A team and its graph: the shape of the workflow file, of a project's drawn workflow and of a run's copy.

pub mod arrange;
pub mod bound;
pub mod cost;
pub mod edit;
pub mod file;
pub mod graph;
mod index;
pub mod merge;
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
use unicode_normalization::UnicodeNormalization;

pub use self::index::{NodeIndex, OutputPort, WireIndex};
use self::schedule::Schedule;
use crate::base::text::{fold, same_name};
use crate::base::{AgentId, ChatId, Msg, NodeId, WorkflowId};
use crate::model::backend::{BackendId, Destination};
use crate::msg;

/// The version of the workflow file that this program reads and writes.
pub const VERSION: u32 = 1;

/// The status of a technical failure. It needs no declaration, and `Error` means the same.
pub const FAILURE: &str = "Fehler";

pub fn is_failure(status: &str) -> bool {
    same_name(status, FAILURE) || same_name(status, "Error")
}

/// A status as the user reads it. The built-in one is in their language.
pub fn status_title(status: &str) -> Msg {
    if is_failure(status) { msg!("kind-failure") } else { msg!("kind-named", name = status) }
}

pub fn same_status(a: &str, b: &str) -> bool {
    same_name(a, b) || (is_failure(a) && is_failure(b))
}

/// The same text for all spellings of a status.
pub fn status_key(status: &str) -> String {
    fold(if is_failure(status) { FAILURE } else { status })
}

/// A name as it is stored: composed, trimmed, and with single spaces.
pub fn tidy_name(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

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
        let (statuses, agents, nodes, wires, limits) = Default::default();
        Self {
            version: VERSION,
            id: WorkflowId::default(),
            name: String::new(),
            statuses,
            agents,
            nodes,
            wires,
            limits,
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

/// A chat with a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub name: String,
    /// Given by the project or the run. Empty in a file.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(skip)]
    pub id: AgentId,
    /// The instructions in force. In a project: the accepted text of the active prompt file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prompt: String,
    /// In a file: the path of a `.md` or `.txt` file below its folder, whose text is the prompt. In a project: the
    /// name of the active prompt file, without `.md`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prompt_file: Option<String>,
    /// Without it, the role is "you are" and the name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Option<String>,
    /// The program that runs its turns.
    #[serde(default, deserialize_with = "BackendId::named_by_agent", skip_serializing_if = "is_default")]
    pub backend: BackendId,
    /// One of the providers in the user's Codex configuration, or `ollama` or `lmstudio`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provider: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub effort: Option<String>,
    /// The statuses that it may give, besides those that its wires use.
    #[serde(default, skip_serializing_if = "is_default")]
    pub statuses: Vec<String>,
    /// A manager leads, and cannot write files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub manager: bool,
    /// It reads and judges, and cannot change the files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub read_only: bool,
    /// Whether a manager may propose a team.
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub plans: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub monitor: Option<Monitor>,
    /// If false, each result waits for the user before it travels on.
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub forward: bool,
    /// A chat's ID or deeplink. Without it, a chat is made for the first message.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chat: Option<ChatId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub if_held: IfHeld,
    /// When it gets a new chat in a run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub new_chat: NewChat,
    /// With actions, the agent answers by output schema, and its action takes the place of a status.
    #[serde(default, skip_serializing_if = "is_default")]
    pub actions: Vec<Action>,
    /// Left out of the rail.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(skip)]
    pub hidden: bool,
}

impl Agent {
    pub fn destination(&self) -> Destination {
        Destination { backend: self.backend, provider: self.provider.clone() }
    }

    /// Its model and effort mean nothing there, so they go. The project takes away its chat.
    pub fn move_to(&mut self, destination: Destination) {
        if self.destination() != destination {
            self.backend = destination.backend;
            self.provider = destination.provider;
            self.model = None;
            self.effort = None;
            if !self.backend.capabilities().runs_commands && !self.manager {
                self.read_only = true;
                self.if_held = IfHeld::Ask;
            }
        }
    }

    pub fn only_reads(&self) -> bool {
        self.manager || self.read_only
    }

    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            id: AgentId::default(),
            prompt: String::new(),
            prompt_file: None,
            role: None,
            backend: BackendId::default(),
            provider: None,
            model: None,
            effort: None,
            statuses: Vec::new(),
            manager: false,
            read_only: false,
            plans: true,
            monitor: None,
            forward: true,
            chat: None,
            if_held: IfHeld::Ask,
            new_chat: NewChat::Never,
            actions: Vec::new(),
            hidden: false,
        }
    }
}

/// A manager's regular look at its team.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Monitor {
    pub minutes: u32,
    /// The agents' names. Without any: the whole team.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agents: Vec<String>,
}

/// What to do when the agent's chat is open in another Codex client.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum IfHeld {
    #[default]
    Ask,
    Queue,
    Fork,
}

/// When an agent gets a new chat, so that it does not carry its earlier work along.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NewChat {
    /// It works in its own chat.
    #[default]
    Never,
    /// For each run, and for each firing of a Schedule.
    Run,
    /// For each handoff.
    Turn,
}

/// One legal structured answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub action: String,
    pub target: String,
    /// The status by which this answer is routed.
    pub status: String,
    /// A file that must exist and not be blank, in the run's folder if it has one, else in the agents' folder.
    /// `{attempt}` and `{next_attempt}` stand for three digits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<String>,
    /// Whether this answer ends an attempt, so that `{attempt}` grows by one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ends_attempt: bool,
    /// A Counter that this answer sets back to zero.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resets: Option<NodeId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Node {
    pub id: NodeId,
    #[serde(flatten)]
    pub kind: Kind,
    /// Without it, the node is arranged automatically.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pos: Option<[f32; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum Kind {
    Start {
        #[serde(default, skip_serializing_if = "is_default")]
        text: String,
        #[serde(default, skip_serializing_if = "is_default")]
        source: StartSource,
    },
    Agent {
        /// The agent's name. One agent may stand at several nodes.
        agent: String,
        /// Takes the place of its actions' files at this node.
        #[serde(default, skip_serializing_if = "is_default")]
        file: Option<String>,
    },
    Status {
        status: String,
    },
    Counter {
        limit: u32,
    },
    Stop {},
    Schedule(Schedule),
    Check {
        command: String,
        #[serde(default, skip_serializing_if = "is_default")]
        timeout_seconds: Option<u32>,
    },
    Join {},
    Ask {
        question: String,
    },
    /// The nodes from here to the next Join run once for each item of the list that arrives.
    Each {
        #[serde(default = "section::most_items")]
        #[schemars(range(min = 1, max = 100))]
        max_items: u32,
        /// How many items run at once.
        #[serde(default = "section::parallel_items")]
        #[schemars(range(min = 1))]
        parallel: u32,
    },
    /// The nodes from here to the Pick run several times on the same task.
    Attempts {
        #[schemars(range(min = 2, max = 8))]
        count: u32,
    },
    Pick {
        /// The name of the agent that picks an attempt. Without it, the user does.
        #[serde(default, skip_serializing_if = "is_default")]
        agent: Option<String>,
    },
}

impl Kind {
    pub fn has_input(&self) -> bool {
        !matches!(self, Kind::Start { .. } | Kind::Schedule(_))
    }

    /// Its outputs, as a wire's `on` names them.
    pub fn outputs(&self) -> &'static [Option<Output>] {
        match self {
            Kind::Stop {} => &[],
            Kind::Counter { .. } => &[None, Some(Output::Done)],
            Kind::Check { .. } => &[Some(Output::Pass), Some(Output::Fail)],
            Kind::Ask { .. } => &[None, Some(Output::Rejected)],
            _ => &[None],
        }
    }

    /// What this kind of node is called.
    pub fn name(&self) -> Msg {
        match self {
            Kind::Start { .. } => msg!("kind-start"),
            Kind::Agent { .. } => msg!("kind-agent"),
            Kind::Status { .. } => msg!("kind-status"),
            Kind::Counter { .. } => msg!("kind-counter"),
            Kind::Stop {} => msg!("kind-stop"),
            Kind::Schedule(_) => msg!("kind-schedule"),
            Kind::Check { .. } => msg!("kind-check"),
            Kind::Join {} => msg!("kind-join"),
            Kind::Ask { .. } => msg!("kind-ask"),
            Kind::Each { .. } => msg!("kind-each"),
            Kind::Attempts { .. } => msg!("kind-attempts"),
            Kind::Pick { .. } => msg!("kind-pick"),
        }
    }

    /// What a node is called: by its agent or status, or else by its kind.
    pub fn title(&self) -> Msg {
        match self {
            Kind::Status { status } if !status.is_empty() => status_title(status),
            Kind::Agent { agent, .. } if !agent.is_empty() => msg!("kind-named", name = agent),
            _ => self.name(),
        }
    }
}

/// How long a Check may take unless it says otherwise.
pub const CHECK_SECONDS: u32 = 600;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StartSource {
    #[default]
    Text,
    /// The first agent takes no turn: its chat's last finished answer travels on.
    LastAnswer,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wire {
    pub from: NodeId,
    pub to: NodeId,
    /// The named output that it leaves from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on: Option<Output>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    Pass,
    Fail,
    Done,
    Rejected,
}

impl Wire {
    pub fn port(&self) -> OutputPort {
        match self.on {
            None | Some(Output::Pass) => OutputPort::First,
            Some(Output::Fail | Output::Done | Output::Rejected) => OutputPort::Second,
        }
    }
}

/// What a run may spend before it pauses, and when the watchdog steps in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    #[serde(skip_serializing_if = "is_default")]
    pub turns: Option<u64>,
    /// Input and output of this run, without cached input.
    #[serde(skip_serializing_if = "is_default")]
    pub tokens: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub minutes: Option<u32>,
    /// The run waits for the quota's reset when no more than this is left.
    #[serde(skip_serializing_if = "is_default")]
    pub reserve_percent: Option<u8>,
    /// How many turns may run at once. Without it: 8.
    #[serde(skip_serializing_if = "is_default")]
    pub parallel: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub stall_seconds: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub turn_seconds: Option<u32>,
}

impl Limits {
    /// How many turns may run at once, and beside them how many Checks.
    pub fn at_once(&self) -> usize {
        self.parallel.unwrap_or(PARALLEL_TURNS) as usize
    }
}

/// How many turns of a run may run at once, unless its workflow says otherwise.
pub const PARALLEL_TURNS: u32 = 8;

/// A run whose graph does not bound its turns pauses after this many.
pub const UNBOUNDED_TURNS: u64 = 100;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(crate) fn yes() -> bool {
    true
}

pub(crate) fn is_yes(value: &bool) -> bool {
    *value
}
