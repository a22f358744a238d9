//! What a plan would change in a team, in words.

use serde_json::json;

use crate::base::text::excerpt;
use crate::base::{Msg, NodeId};
use crate::msg;
use crate::workflow::graph::Graph;
use crate::workflow::{Agent, Kind, Node, NodeIndex, Workflow, status_key};

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub sign: Sign,
    pub what: Msg,
    /// The whole text that it brings, such as a prompt, or empty.
    pub detail: String,
    /// Where it is in the new graph.
    pub nodes: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Added,
    Changed,
    Removed,
}

/// Every difference between a team and what [`merge`] makes of it, the nodes' places aside.
pub fn changes(before: &Graph, after: &Graph) -> Vec<Change> {
    let mut changes = Vec::new();
    for agent in &after.agents {
        let nodes: Vec<NodeId> = after.nodes_of(agent).map(|node| after.nodes[node].id.clone()).collect();
        let differences = agent_changes(before.agent_named(&agent.name), agent).into_iter();
        changes.extend(differences.map(|(sign, what, detail)| Change { sign, what, detail, nodes: nodes.clone() }));
    }
    for status in after.statuses.iter().filter(|status| before.status(&status.name).is_none()) {
        let what = msg!("plan-change-status", name = &status.name);
        let detail = status.meaning.clone();
        changes.push(Change { sign: Sign::Added, what, detail, nodes: Vec::new() });
    }
    let mut old = pieces(before);
    let mut new = Vec::new();
    for (key, piece) in pieces(after) {
        match old.iter().position(|(known, _)| *known == key) {
            Some(index) => {
                old.remove(index);
            }
            None => new.push(piece),
        }
    }
    changes.extend(old.into_iter().map(|(_, piece)| Change { sign: Sign::Removed, nodes: Vec::new(), ..piece }));
    changes.extend(new);
    changes
}

/// The commands of Checks that the team does not run yet.
pub fn new_commands(before: &Workflow, after: &Workflow) -> Vec<String> {
    let command = |node: &Node| if let Kind::Check { command, .. } = &node.kind { Some(command.clone()) } else { None };
    let mut commands: Vec<String> = before.nodes.iter().filter_map(command).collect();
    let known = commands.len();
    for command in after.nodes.iter().filter_map(command) {
        if !commands.contains(&command) {
            commands.push(command);
        }
    }
    commands.split_off(known)
}

fn agent_changes(before: Option<&Agent>, agent: &Agent) -> Vec<(Sign, Msg, String)> {
    let name = &agent.name;
    let role = agent.role.clone().unwrap_or_default();
    let Some(before) = before else {
        let detail = format!("{role}\n\n{}", agent.prompt).trim().to_owned();
        let what = if agent.read_only {
            msg!("plan-change-reader", name = name)
        } else {
            msg!("plan-change-agent", name = name)
        };
        return vec![(Sign::Added, what, detail)];
    };
    let statuses = |agent: &Agent| agent.statuses.iter().map(|status| status_key(status)).collect::<Vec<_>>();
    let differences = [
        (before.role != agent.role, msg!("plan-change-role", name = name), role),
        (before.prompt != agent.prompt, msg!("plan-change-prompt", name = name), agent.prompt.clone()),
        (statuses(before) != statuses(agent), msg!("plan-change-statuses", name = name), agent.statuses.join(", ")),
        (before.read_only != agent.read_only, msg!("plan-change-read-only", name = name), String::new()),
    ];
    differences.into_iter().filter(|(differs, ..)| *differs).map(|(_, what, to)| (Sign::Changed, what, to)).collect()
}

/// The graph as tools and routes, each with a key that is the same whatever the nodes' IDs are. A route leads through
/// any status filters to the next node that is none.
fn pieces(graph: &Graph) -> Vec<(String, Change)> {
    let is_filter = |node: NodeIndex| matches!(graph.kind(node), Kind::Status { .. });
    let id = |node: NodeIndex| graph.nodes[node].id.clone();
    let added = |what, detail, nodes| Change { sign: Sign::Added, what, detail, nodes };
    let mut pieces = Vec::new();
    for node in graph.node_indices() {
        let kind = graph.kind(node);
        if let Some(detail) = settings(kind).or((graph.entering(node).is_empty() && is_filter(node)).then(String::new))
        {
            pieces.push((json!(kind).to_string(), added(title(kind), detail, vec![id(node)])));
        }
        if is_filter(node) {
            continue;
        }
        for &edge in graph.leaving(node) {
            let onward = graph.reach([edge.to], |edge| is_filter(edge.from));
            for end in std::iter::once(edge.to).chain(onward).filter(|&end| !is_filter(end)) {
                let from = title(kind);
                let to = title(graph.kind(end));
                let output = graph.wires[edge.wire].on;
                let from = match output.and_then(|output| json!(output).as_str().map(str::to_owned)) {
                    Some(output) => msg!("plan-output", from = from, output = output),
                    None => from,
                };
                let what = if end == edge.to {
                    msg!("edit-wire-title", from = from, to = to)
                } else {
                    msg!("plan-route", from = from, status = graph.kind(edge.to).title(), to = to)
                };
                pieces.push((json!(what).to_string(), added(what, String::new(), Vec::new())));
            }
        }
    }
    pieces
}

/// What has been set in a tool, if it has anything to set.
fn settings(kind: &Kind) -> Option<String> {
    match kind {
        Kind::Counter { .. } => Some(String::new()),
        Kind::Check { command: text, .. } | Kind::Ask { question: text } => Some(text.clone()),
        Kind::Schedule(schedule) => Some(schedule.task.clone()),
        _ => None,
    }
}

/// A node's title, with enough of its settings to tell it from the others of its kind.
fn title(kind: &Kind) -> Msg {
    let setting = match kind {
        Kind::Counter { limit } => Some(limit.to_string()),
        Kind::Schedule(schedule) => schedule.every.clone().or(schedule.daily.clone()).or(schedule.at.clone()),
        _ => settings(kind).map(|text| excerpt(&text, 30)),
    };
    setting.map_or_else(|| kind.title(), |setting| msg!("plan-tool", name = kind.name(), setting = setting))
}
