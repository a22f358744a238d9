//! A manager's team plan: how it is asked for and read, what it makes of a team, and what that changes.

mod changes;
mod merge;
mod request;

use std::collections::BTreeMap;

pub use changes::{Change, Sign, changes, new_commands};
pub use merge::merge;
pub use request::{request, schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Kind, Node, VERSION, Wire, Workflow, file};
use crate::base::text::{excerpt, unfenced};
use crate::base::{AgentId, ChatId, HandoffId, Msg, NodeId, WorkflowId};
use crate::msg;

pub const MOST_AGENTS: usize = 12;
pub const MOST_STATUSES: usize = 20;

/// What a plan may say of an agent. All else about it is the user's choice.
const AGENT_FIELDS: [&str; 6] = ["name", "role", "prompt", "statuses", "read_only", "new_chat"];

/// A plan that waits for the user, or whose setup has not been completed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub handoff: HandoffId,
    pub manager: AgentId,
    /// The plan, or why it was refused. It names only the specialists that it adds or changes.
    pub plan: Result<Workflow, Msg>,
    /// The workflow that it replaces, or becomes if the project has none with this ID. Without it: the selected one.
    #[serde(default)]
    pub target: Option<WorkflowId>,
    /// The user has applied it.
    #[serde(default)]
    pub begun: bool,
    /// The chats that have been made for it or for a plan before it, by their agents' names.
    #[serde(default)]
    pub chats: BTreeMap<String, ChatId>,
}

impl Proposal {
    pub fn new(handoff: HandoffId, manager: AgentId, plan: Result<Workflow, Msg>) -> Self {
        Self { handoff, manager, plan, target: None, begun: false, chats: BTreeMap::new() }
    }
}

/// The plan in an answer. It has yet to be [merged](merge) with the team, which validates it.
pub fn read(answer: &str) -> Result<Workflow, Msg> {
    // Through Codex's queue, or from a provider that ignores the schema, it may come in a code block.
    let answer = unfenced(answer);
    let mut plan: Value = serde_json::from_str(answer).map_err(|cause| {
        if cause.is_eof() { msg!("plan-cut-off") } else { msg!("plan-not-json", cause = cause.to_string()) }
    })?;
    drop_nulls(&mut plan);
    if let Some(field) = users_field(&plan) {
        return Err(msg!("plan-users-field", field = excerpt(field, 40)));
    }
    if let Some(plan) = plan.as_object_mut() {
        plan.entry("version").or_insert(VERSION.into());
    }
    file::parse(&format!("{plan:#}"))
}

/// The plan as [`read`] takes it.
pub fn text(plan: &Workflow) -> String {
    format!("{:#}", json!(plan))
}

/// Takes an agent out of a plan. What led to it leads on to the agents that it handed everything to, and a status
/// filter that is left with no way on goes too.
pub fn take_out(plan: &mut Workflow, agent: &AgentId) {
    let own = plan.nodes_of(agent);
    let is_other_agent =
        |id: &NodeId| !own.contains(id) && matches!(plan.node(id), Some(Node { kind: Kind::Agent { .. }, .. }));
    let mut bridges = Vec::new();
    for into in plan.wires.iter().filter(|wire| own.contains(&wire.to)) {
        let onward =
            plan.wires.iter().filter(|wire| wire.from == into.to && wire.to != into.from && is_other_agent(&wire.to));
        bridges.extend(onward.map(|onward| Wire { to: onward.to.clone(), ..into.clone() }));
    }
    bridges.retain(|bridge| !plan.wires.contains(bridge));
    plan.wires.extend(bridges);
    plan.remove_agent(agent);
    let leads_nowhere =
        |node: &&Node| matches!(node.kind, Kind::Status { .. }) && plan.wires.iter().all(|wire| wire.from != node.id);
    plan.remove_nodes(&plan.nodes.iter().filter(leads_nowhere).map(|node| node.id.clone()).collect());
}

/// The schema has a null for each field that the workflow file leaves out.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(list) => list.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// The first field that is not the plan's to set.
fn users_field(plan: &Value) -> Option<&str> {
    let fields = |list: &str| {
        let objects = plan[list].as_array().into_iter().flatten().filter_map(Value::as_object);
        objects.flat_map(|object| object.keys().map(String::as_str))
    };
    (plan.get("limits").map(|_| "limits"))
        .or_else(|| fields("agents").find(|field| !AGENT_FIELDS.contains(field)))
        .or_else(|| fields("nodes").find(|field| ["text", "source", "file"].contains(field)))
}
