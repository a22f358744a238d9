//! Makes of a plan and the present team the team that would be, or says why there is none.

use std::collections::HashSet;

use super::{MOST_AGENTS, MOST_STATUSES};
use crate::base::text::{fold, same_name};
use crate::base::{AgentId, Msg, NodeId, Time};
use crate::msg;
use crate::workflow::graph::Graph;
use crate::workflow::schedule::Zone;
use crate::workflow::{
    Agent, FAILURE, Kind, NewChat, NodeIndex, StartSource, Wire, Workflow, file, is_failure, validate,
};

/// The name of the prompt file that a plan gives an agent.
const PROMPT_FILE: &str = "Anweisung";

/// The plan's graph takes the place of the team's. No agent or status is removed, and all that only the user may set
/// is kept. New agents have no ID and no chat yet. Merging a plan with its own result changes nothing.
pub fn merge(plan: &Workflow, team: &Workflow, manager: &AgentId, now: Time, zone: &dyn Zone) -> Result<Graph, Msg> {
    let manager = team.agent(manager).filter(|agent| agent.manager && agent.plans);
    let manager = manager.ok_or_else(|| msg!("plan-no-manager"))?;
    let mut merged = Workflow { nodes: plan.nodes.clone(), wires: plan.wires.clone(), ..team.clone() };
    add_statuses(plan, &mut merged)?;
    add_agents(plan, &mut merged)?;
    file::tidy(&mut merged);
    if !merged.nodes.iter().any(|node| matches!(node.kind, Kind::Stop {})) {
        return Err(msg!("plan-no-stop"));
    }
    let managers_node = merged.nodes_of(&manager.id).into_iter().next();
    complete(&mut merged, managers_node.ok_or_else(|| msg!("plan-agent-unwired", name = &manager.name))?);
    keep_users_choices(team, &mut merged);

    let graph = Graph::new(merged);
    if let Some(problem) = validate::problems(&graph, now, zone).into_iter().find(|problem| !problem.hint) {
        return Err(match problem.node {
            Some(node) => msg!("plan-problem-at", node = &node, problem = problem.msg),
            None => problem.msg,
        });
    }
    let is_wired = |agent: &Agent| graph.nodes_of(agent).any(|node| !graph.entering(node).is_empty());
    match plan.agents.iter().find(|agent| !graph.agent_named(&agent.name).is_some_and(is_wired)) {
        Some(agent) => Err(msg!("plan-agent-unwired", name = &agent.name)),
        None => Ok(graph),
    }
}

fn add_statuses(plan: &Workflow, team: &mut Workflow) -> Result<(), Msg> {
    let statuses = plan.statuses.iter().filter(|status| !is_failure(&status.name));
    let count = statuses.clone().count();
    if count > MOST_STATUSES {
        return Err(msg!("plan-too-many-statuses", count = count, limit = MOST_STATUSES));
    }
    let sense = |meaning: &str| fold(meaning.trim().trim_end_matches('.'));
    for status in statuses {
        match team.status(&status.name) {
            None => {
                team.add_status(&status.name, &status.meaning)?;
            }
            Some(known) if [String::new(), sense(&known.meaning)].contains(&sense(&status.meaning)) => {}
            Some(known) => return Err(msg!("plan-status-meaning", name = &known.name, meaning = &known.meaning)),
        }
    }
    Ok(())
}

fn add_agents(plan: &Workflow, team: &mut Workflow) -> Result<(), Msg> {
    // A model may well list itself. It gets no say in its own instructions.
    let is_specialist = |agent: &&Agent| !team.agent_named(&agent.name).is_some_and(|known| known.manager);
    let specialists: Vec<&Agent> = plan.agents.iter().filter(is_specialist).collect();
    if !(1..=MOST_AGENTS).contains(&specialists.len()) {
        return Err(msg!("plan-agent-count", count = specialists.len(), limit = MOST_AGENTS));
    }
    let mut names = HashSet::new();
    for planned in specialists {
        let name = &planned.name;
        let prompt = planned.prompt.trim().replace("\r\n", "\n");
        if !names.insert(fold(name)) {
            return Err(msg!("plan-name-twice", name = name));
        }
        if team.agent_named(name).is_none() {
            if prompt.is_empty() {
                return Err(msg!("plan-no-prompt", name = name));
            }
            let name = team.check_agent_name(name, None)?;
            let new_chat = if planned.new_chat == NewChat::Turn { NewChat::Turn } else { NewChat::Run };
            team.agents.push(Agent { new_chat, ..Agent::named(name) });
        }
        for agent in team.agents.iter_mut().filter(|agent| same_name(&agent.name, name)) {
            if !prompt.is_empty() && prompt != agent.prompt.trim() {
                agent.prompt.clone_from(&prompt);
                agent.prompt_file.get_or_insert_with(|| PROMPT_FILE.to_owned());
            }
            // Only the user can let an agent write again.
            agent.read_only |= planned.read_only;
            let role = planned.role.as_deref().map(str::trim).filter(|role| !role.is_empty());
            agent.role = role.map(str::to_owned).or(agent.role.take());
            agent.statuses = planned.statuses.iter().filter(|status| !is_failure(status)).cloned().collect();
        }
    }
    Ok(())
}

/// Adds what every managed team has, where the plan left it out: Start, and each specialist's `Fehler` route.
fn complete(team: &mut Workflow, manager: NodeId) {
    let graph = Graph::new(team.clone());
    let wire = |team: &mut Workflow, from: NodeId, to: NodeId| team.wires.push(Wire { from, to, on: None });
    if graph.start().is_none() {
        let start = team.add_node(Kind::Start { text: String::new(), source: Default::default() }, None);
        wire(team, start, manager.clone());
    }
    // No wire may leave a section, so an item that fails waits for the user.
    let in_sections = graph.nodes_in_sections();
    let lacks_route = |&node: &NodeIndex| {
        graph.agent_at(node).is_some_and(|agent| !agent.manager)
            && !in_sections.contains(&node)
            && !graph.entering(node).is_empty()
            && !graph.leaving(node).iter().any(|&edge| graph.is_failure_route(edge))
    };
    let mut filter = graph.node_indices().find_map(|node| {
        let [edge] = graph.leaving(node) else { return None };
        let is_filter = matches!(graph.kind(node), Kind::Status { status } if is_failure(status));
        (is_filter && graph.nodes[edge.to].id == manager).then(|| graph.nodes[node].id.clone())
    });
    for node in graph.node_indices().filter(lacks_route) {
        let filter = filter.get_or_insert_with(|| {
            let filter = team.add_node(Kind::Status { status: FAILURE.to_owned() }, None);
            wire(team, filter.clone(), manager.clone());
            filter
        });
        wire(team, graph.nodes[node].id.clone(), filter.clone());
    }
}

/// Start keeps its text, and an agent's node its file. Nodes keep their positions unless there are new ones to make
/// room for.
fn keep_users_choices(team: &Workflow, merged: &mut Workflow) {
    for node in &mut merged.nodes {
        let known = team.nodes.iter().find(|known| match (&known.kind, &node.kind) {
            (Kind::Start { .. }, Kind::Start { .. }) => true,
            (Kind::Agent { agent, .. }, Kind::Agent { agent: planned, .. }) => known.id == node.id && agent == planned,
            _ => known.id == node.id && known.kind == node.kind,
        });
        node.pos = known.and_then(|known| known.pos);
        if let Some(known) = known {
            node.kind = known.kind.clone();
        }
        // The manager's last answer is now the plan itself, which is no work to pass on.
        if matches!(node.kind, Kind::Start { source: StartSource::LastAnswer, .. }) {
            node.kind = Kind::Start { text: String::new(), source: StartSource::Text };
        }
    }
    if merged.nodes.iter().any(|node| node.pos.is_none() && team.node(&node.id).is_none()) {
        merged.nodes.iter_mut().for_each(|node| node.pos = None);
    }
}
