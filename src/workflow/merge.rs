//! Takes a part out of a workflow, and puts one workflow into another: copy, paste, import and templates.

use std::collections::{HashMap, HashSet};

use super::arrange::{USUAL_VIEW, free_corner, place_missing};
use super::edit::unused_id;
use super::file::portable;
use super::validate::MAX_NAME;
use super::{Agent, IfHeld, Kind, Limits, Workflow, is_failure, status_key};
use crate::base::text::{fold, same_name};
use crate::base::{AgentId, NodeId};
use crate::model::backend::Destination;

/// The nodes with the wires among them, and the agents and statuses that they need.
pub fn part(workflow: &Workflow, nodes: &HashSet<NodeId>) -> Workflow {
    let mut part = portable(workflow);
    part.remove_nodes(&workflow.nodes.iter().map(|node| node.id.clone()).filter(|id| !nodes.contains(id)).collect());
    part.agents.iter_mut().for_each(|agent| agent.monitor = None);
    let agents: HashSet<String> = part.agent_uses().map(|name| fold(name)).collect();
    part.agents.retain(|agent| agents.contains(&fold(&agent.name)));
    let statuses: HashSet<String> = part.status_uses().map(|name| status_key(name)).collect();
    part.statuses.retain(|status| statuses.contains(&status_key(&status.name)));
    Workflow { name: String::new(), limits: Limits::default(), ..part }
}

/// Whether `other` brings neither an agent nor a command that `workflow` lacks, so that it needs no approval.
pub fn is_familiar(workflow: &Workflow, other: &Workflow) -> bool {
    let known: HashSet<&str> = commands(workflow).collect();
    commands(other).all(|command| known.contains(command))
        && other.agents.iter().all(|agent| workflow.agent_named(&agent.name).is_some())
}

fn commands(workflow: &Workflow) -> impl Iterator<Item = &str> {
    workflow.nodes.iter().filter_map(|node| match &node.kind {
        Kind::Check { command, .. } => Some(command.as_str()),
        _ => None,
    })
}

/// Adds all of `other` below what is drawn, and gives its nodes' new IDs. Nothing of `workflow` is overwritten: an agent
/// whose name is taken by one with another prompt gets a number, and a known status keeps its meaning.
pub fn import(workflow: &mut Workflow, mut other: Workflow, mut new_id: impl FnMut() -> AgentId) -> Vec<NodeId> {
    if workflow.nodes.is_empty() {
        if workflow.name.is_empty() {
            workflow.name.clone_from(&other.name);
        }
        if other.limits != Limits::default() {
            workflow.limits = other.limits;
        }
    }
    let mut names: HashSet<String> =
        workflow.agents.iter().chain(&other.agents).map(|agent| fold(&agent.name)).collect();
    let mut known: HashMap<String, usize> = workflow.agents.iter().map(|agent| fold(&agent.name)).zip(0..).collect();
    let incoming: HashSet<String> = other.agents.iter().map(|agent| fold(&agent.name)).collect();
    let mut renamed = HashMap::new();
    for agent in &mut other.agents {
        let Some(own) = known.get(&fold(&agent.name)).map(|&index| &workflow.agents[index]) else { continue };
        let stem: String = agent.name.chars().take(MAX_NAME - 6).collect();
        let name = if is_same_job(own, agent) {
            Some(own.name.clone())
        } else {
            // An earlier import may have brought this very agent in under a number.
            let is_copy = |name: &str| {
                !incoming.contains(&fold(name))
                    && workflow.agent_named(name).is_some_and(|own| !own.prompt.is_empty() && is_same_job(own, agent))
            };
            let mut numbered = (2..usize::MAX).map(|number| format!("{stem} {number}"));
            numbered.find(|name| is_copy(name) || names.insert(fold(name)))
        };
        let name = name.unwrap_or_default();
        renamed.insert(fold(&std::mem::replace(&mut agent.name, name.clone())), name);
    }
    for name in other.agent_uses() {
        *name = renamed.get(&fold(name)).unwrap_or(name).clone();
    }

    place_beside_others(workflow, &mut other);
    let offset = offset_below(workflow, &other);
    let added = paste(workflow, &mut other, offset);
    let mut chats: HashSet<_> = workflow.agents.iter().filter_map(|agent| agent.chat.clone()).collect();
    for mut agent in other.agents {
        match known.get(&fold(&agent.name)).map(|&index| &mut workflow.agents[index]) {
            Some(own) => adopt_setup(own, agent),
            None => {
                agent.chat.take_if(|chat| !chats.insert(chat.clone()));
                known.insert(fold(&agent.name), workflow.agents.len());
                workflow.agents.push(Agent { id: new_id(), if_held: IfHeld::Ask, ..agent });
            }
        }
    }
    added
}

/// How far the nodes of `other` have to move to stand below those of `workflow`.
fn offset_below(workflow: &Workflow, other: &Workflow) -> [f32; 2] {
    let positions = other.nodes.iter().filter_map(|node| node.pos);
    match positions.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]) {
        Some([x, y]) if !workflow.nodes.is_empty() => {
            let [left, top] = free_corner(workflow);
            [left - x, top - y]
        }
        _ => [0.0; 2],
    }
}

/// Nodes that come into an empty workflow stay without places, so that the canvas can arrange them for its own size.
fn place_beside_others(workflow: &Workflow, other: &mut Workflow) {
    if !workflow.nodes.is_empty() {
        place_missing(other, USUAL_VIEW);
    }
}

/// Gives a role of `other` to an agent of the project, for [`import`] to follow. The agent keeps a prompt of its own.
pub fn cast(other: &mut Workflow, role: &str, own: &Agent) {
    other.agent_uses().filter(|used| same_name(used, role)).for_each(|used| used.clone_from(&own.name));
    for agent in other.agents.iter_mut().filter(|agent| same_name(&agent.name, role)) {
        agent.name.clone_from(&own.name);
        if !can_follow(own, agent) {
            agent.move_to(own.destination());
        }
        if !is_same_job(own, agent) {
            agent.prompt.clear();
        }
    }
}

/// Whether an agent of the project can stand for its namesake in a file.
pub fn is_same_job(own: &Agent, other: &Agent) -> bool {
    if !can_follow(own, other) {
        return false;
    }
    let keeps_its_limits = own.only_reads() || !other.only_reads();
    let [own, other] = [own, other].map(|agent| agent.prompt.trim());
    own.is_empty() || other.is_empty() || (own == other && keeps_its_limits)
}

/// Whether `own` has the backend and provider that `other` asks for, if any, or has nothing to lose by taking them.
fn can_follow(own: &Agent, other: &Agent) -> bool {
    let wanted = other.destination();
    wanted == Destination::default()
        || wanted == own.destination()
        || (own.prompt.trim().is_empty() && own.chat.is_none())
}

/// An agent that has no prompt yet takes on the job of its namesake.
fn adopt_setup(own: &mut Agent, other: Agent) {
    if ![Destination::default(), own.destination()].contains(&other.destination()) {
        own.move_to(other.destination());
        own.model.clone_from(&other.model);
        own.effort.clone_from(&other.effort);
    }
    let new: Vec<String> = other.statuses.into_iter().filter(|status| !own.statuses.contains(status)).collect();
    own.statuses.extend(new);
    if own.prompt.trim().is_empty() {
        own.prompt = other.prompt;
        own.role = own.role.take().or(other.role);
        own.monitor = own.monitor.take().or(other.monitor);
        own.manager |= other.manager;
        own.read_only |= other.read_only;
        // A chat that the user has given to the agent is where they expect it to work.
        if own.chat.is_none() {
            own.new_chat = other.new_chat;
        }
    }
    if !other.actions.is_empty() {
        own.actions = other.actions;
    }
}

/// Moves the nodes, wires and statuses of `other` into `workflow`, shifted by `offset`, and gives the nodes' new IDs.
/// A second Start is left out; its wire goes to the first if that has none.
pub fn paste(workflow: &mut Workflow, other: &mut Workflow, offset: [f32; 2]) -> Vec<NodeId> {
    let mut statuses: HashSet<String> = workflow.statuses.iter().map(|status| fold(&status.name)).collect();
    let new =
        other.statuses.drain(..).filter(|status| !is_failure(&status.name) && statuses.insert(fold(&status.name)));
    workflow.statuses.extend(new);

    place_beside_others(workflow, other);
    let is_start = |kind: &Kind| matches!(kind, Kind::Start { .. });
    let start = workflow.nodes.iter().find(|node| is_start(&node.kind)).map(|node| node.id.clone());
    let mut taken: HashSet<NodeId> = workflow.nodes.iter().map(|node| node.id.clone()).collect();
    let mut ids = HashMap::new();
    let mut added = Vec::new();
    for mut node in other.nodes.drain(..) {
        if is_start(&node.kind)
            && let Some(start) = &start
        {
            if workflow.wires.iter().all(|wire| wire.from != *start) {
                ids.insert(node.id, start.clone());
            }
            continue;
        }
        let id = unused_id(&node.id, &taken);
        ids.insert(std::mem::replace(&mut node.id, id.clone()), id.clone());
        node.pos = node.pos.map(|[x, y]| [x + offset[0], y + offset[1]]);
        workflow.nodes.push(node);
        taken.insert(id.clone());
        added.push(id);
    }
    let mut wires = HashSet::new();
    for mut wire in other.wires.drain(..) {
        if let (Some(from), Some(to)) = (ids.get(&wire.from), ids.get(&wire.to)) {
            wire.from = from.clone();
            wire.to = to.clone();
            if wires.insert(wire.clone()) {
                workflow.wires.push(wire);
            }
        }
    }
    for action in other.agents.iter_mut().flat_map(|agent| &mut agent.actions) {
        action.resets = action.resets.as_ref().and_then(|counter| ids.get(counter)).cloned();
    }
    added
}
