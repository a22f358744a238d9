//! Brings an earlier version of a project's workflow back.

use std::collections::HashMap;

use super::{Agent, Workflow};
use crate::base::AgentId;
use crate::base::text::{fold, same_name};

/// Gives `workflow` the graph, name and limits of `earlier`, and its agents the instructions that they had then.
/// No agent or status is removed, and each agent keeps its present name, chat and model.
pub fn restore(workflow: &mut Workflow, mut earlier: Workflow) {
    follow_renames(workflow, &mut earlier);
    for status in earlier.statuses {
        match workflow.statuses.iter_mut().find(|known| same_name(&known.name, &status.name)) {
            Some(known) => known.meaning = status.meaning,
            None => workflow.statuses.push(status),
        }
    }
    for agent in earlier.agents {
        match workflow.agents.iter_mut().find(|known| same_name(&known.name, &agent.name)) {
            Some(known) => {
                known.prompt = agent.prompt;
                known.role = agent.role;
                known.statuses = agent.statuses;
                known.actions = agent.actions;
            }
            // Its chat may have been archived since, or given to another agent.
            None => workflow.agents.push(Agent { chat: None, ..agent }),
        }
    }
    workflow.name = earlier.name;
    workflow.limits = earlier.limits;
    workflow.nodes = earlier.nodes;
    workflow.wires = earlier.wires;
}

/// Calls the agents of `earlier` by the names that they have now.
fn follow_renames(now: &Workflow, earlier: &mut Workflow) {
    let earlier_ids: Vec<AgentId> = earlier.agents.iter().map(|agent| agent.id.clone()).collect();
    let mut names = HashMap::new();
    for agent in &mut earlier.agents {
        let name = match now.agent(&agent.id) {
            Some(same) => same.name.clone(),
            None => name_for_removed(now, &agent.name, &earlier_ids),
        };
        names.insert(fold(&agent.name), name.clone());
        agent.name = name;
    }
    for used in earlier.agent_uses() {
        if let Some(name) = names.get(&fold(used)) {
            used.clone_from(name);
        }
    }
}

/// A removed agent's part goes to its namesake. If that one has a part of its own, the name gets a number.
fn name_for_removed(now: &Workflow, name: &str, earlier_ids: &[AgentId]) -> String {
    let mut candidate = name.to_owned();
    let mut number = 1;
    while now.agent_named(&candidate).is_some_and(|namesake| earlier_ids.contains(&namesake.id)) {
        number += 1;
        candidate = format!("{name} {number}");
    }
    candidate
}
