//! The changes to a workflow that touch more than one place in it.

use std::collections::HashSet;

use super::validate::{name_fault, status_name_fault};
use super::{Kind, NewChat, Node, Status, Wire, Workflow, is_failure, same_status, tidy_name};
use crate::base::text::same_name;
use crate::base::{AgentId, ChatId, Msg, NodeId};
use crate::model::backend::{Destination, NeededChat};
use crate::msg;

impl Workflow {
    /// The name as it would be stored, if a new agent can have it, or the agent `own`.
    pub fn check_agent_name(&self, name: &str, own: Option<&AgentId>) -> Result<String, Msg> {
        let name = tidy_name(name);
        let taken = self.agent_named(&name).filter(|agent| Some(&agent.id) != own);
        let fault = name_fault(&name).or(taken.map(|agent| msg!("name-agent-taken", name = &agent.name)));
        fault.map_or(Ok(name), Err)
    }

    /// The name as it would be stored, if a new status can have it, or the status that is now called `own`.
    pub fn check_status_name(&self, name: &str, own: Option<&str>) -> Result<String, Msg> {
        let name = tidy_name(name);
        let taken = self.status(&name).filter(|status| !own.is_some_and(|own| same_name(own, &status.name)));
        let fault = status_name_fault(&name)
            .or(is_failure(&name).then(|| msg!("name-reserved", name = &name)))
            .or(taken.map(|status| msg!("name-status-taken", name = &status.name)));
        fault.map_or(Ok(name), Err)
    }

    pub fn rename_agent(&mut self, id: &AgentId, name: &str) -> Result<(), Msg> {
        let name = self.check_agent_name(name, Some(id))?;
        let agent = self.agent_mut(id).ok_or_else(|| msg!("edit-agent-gone"))?;
        let old = std::mem::replace(&mut agent.name, name.clone());
        self.agent_uses().filter(|used| same_name(used, &old)).for_each(|used| used.clone_from(&name));
        Ok(())
    }

    /// The nodes at which the agent stands.
    pub fn nodes_of(&self, id: &AgentId) -> Vec<NodeId> {
        let Some(own) = self.agent(id) else { return Vec::new() };
        self.nodes_where(|kind| matches!(kind, Kind::Agent { agent, .. } if same_name(agent, &own.name)))
    }

    /// The chat of each agent that has a node.
    pub fn chats(&self) -> Vec<NeededChat> {
        let placed = self.agents.iter().filter(|own| {
            self.nodes.iter().any(|node| node.kind.agent_name().is_some_and(|agent| same_name(agent, &own.name)))
        });
        let needed = placed.map(|agent| NeededChat {
            destination: agent.destination(),
            chat: if agent.new_chat == NewChat::Never { agent.chat.clone() } else { None },
        });
        needed.collect()
    }

    /// A chat cannot change its backend or provider, so an agent that has been given another loses its chat.
    pub fn drop_chats_left_behind(&mut self, before: &[(ChatId, Destination)]) {
        for agent in &mut self.agents {
            let destination = agent.destination();
            agent.chat.take_if(|chat| before.iter().any(|(own, was)| own == chat && *was != destination));
        }
    }

    pub fn destinations_of_chats(&self) -> Vec<(ChatId, Destination)> {
        self.agents.iter().filter_map(|agent| Some((agent.chat.clone()?, agent.destination()))).collect()
    }

    /// The wires that go with the agent, each in words such as "Builder → Reviewer".
    pub fn wires_lost_with(&self, id: &AgentId) -> Vec<Msg> {
        let going = self.nodes_going_with(id);
        let lost = self.wires.iter().filter(|wire| going.contains(&wire.from) || going.contains(&wire.to));
        lost.map(|wire| self.wire_title(wire)).collect()
    }

    /// Removes the agent, its nodes, the status filters that only it feeds, and their wires.
    pub fn remove_agent(&mut self, id: &AgentId) {
        let Some(name) = self.agent(id).map(|agent| agent.name.clone()) else { return };
        self.remove_nodes(&self.nodes_going_with(id));
        self.agents.retain(|agent| agent.id != *id);
        for node in &mut self.nodes {
            if let Kind::Pick { agent } = &mut node.kind {
                agent.take_if(|judge| same_name(judge, &name));
            }
        }
        for agent in &mut self.agents {
            // Without any names, a monitor would watch the whole team.
            agent.monitor.take_if(|monitor| {
                let watched = monitor.agents.len();
                monitor.agents.retain(|other| !same_name(other, &name));
                watched > 0 && monitor.agents.is_empty()
            });
        }
    }

    pub fn add_status(&mut self, name: &str, meaning: &str) -> Result<String, Msg> {
        let name = self.check_status_name(name, None)?;
        self.statuses.push(Status { name: name.clone(), meaning: meaning.trim().to_owned() });
        Ok(name)
    }

    pub fn rename_status(&mut self, old: &str, name: &str) -> Result<(), Msg> {
        let name = self.check_status_name(name, Some(old))?;
        let rename = |used: &mut String| {
            if same_name(used, old) {
                used.clone_from(&name);
            }
        };
        self.statuses.iter_mut().map(|status| &mut status.name).for_each(rename);
        self.status_uses().for_each(rename);
        Ok(())
    }

    /// The filters of a status.
    pub fn filters_of(&self, name: &str) -> Vec<NodeId> {
        self.nodes_where(|kind| matches!(kind, Kind::Status { status } if same_status(status, name)))
    }

    /// Removes the status from the list and from all agents, with its actions, its filters and their wires.
    pub fn remove_status(&mut self, name: &str) {
        self.remove_nodes(&self.filters_of(name).into_iter().collect());
        self.statuses.retain(|status| !same_name(&status.name, name));
        for agent in &mut self.agents {
            agent.statuses.retain(|status| !same_name(status, name));
            agent.actions.retain(|action| !same_name(&action.status, name));
        }
    }

    /// An ID that no node has, from the node's agent, status or kind: `counter`, then `counter-2`.
    pub fn fresh_id(&self, kind: &Kind) -> NodeId {
        let stem = match kind {
            Kind::Agent { agent: name, .. } | Kind::Status { status: name } if !name.is_empty() => name.to_lowercase(),
            _ => serde_json::json!(kind)["kind"].as_str().unwrap_or_default().to_owned(),
        };
        unused_id(&stem.replace(' ', "-"), &self.nodes.iter().map(|node| node.id.clone()).collect())
    }

    pub fn add_node(&mut self, kind: Kind, pos: Option<[f32; 2]>) -> NodeId {
        let id = self.fresh_id(&kind);
        self.nodes.push(Node { id: id.clone(), kind, pos });
        id
    }

    /// Removes the nodes with their wires.
    pub fn remove_nodes(&mut self, ids: &HashSet<NodeId>) {
        self.nodes.retain(|node| !ids.contains(&node.id));
        self.wires.retain(|wire| !ids.contains(&wire.from) && !ids.contains(&wire.to));
        for action in self.agents.iter_mut().flat_map(|agent| &mut agent.actions) {
            action.resets.take_if(|counter| ids.contains(counter));
        }
    }

    pub fn wire_title(&self, wire: &Wire) -> Msg {
        let title = |id: &NodeId| self.node(id).map_or_else(|| msg!("kind-named", name = id), |node| node.kind.title());
        msg!("edit-wire-title", from = title(&wire.from), to = title(&wire.to))
    }

    fn nodes_where(&self, wanted: impl Fn(&Kind) -> bool) -> Vec<NodeId> {
        self.nodes.iter().filter(|node| wanted(&node.kind)).map(|node| node.id.clone()).collect()
    }

    fn nodes_going_with(&self, id: &AgentId) -> HashSet<NodeId> {
        let mut going: HashSet<NodeId> = self.nodes_of(id).into_iter().collect();
        let mut fed_by_it = HashSet::new();
        let mut fed_by_others = HashSet::new();
        for wire in &self.wires {
            if going.contains(&wire.from) {
                fed_by_it.insert(&wire.to);
            } else {
                fed_by_others.insert(&wire.to);
            }
        }
        let filters = self.nodes_where(|kind| matches!(kind, Kind::Status { .. }));
        going
            .extend(filters.into_iter().filter(|filter| fed_by_it.contains(filter) && !fed_by_others.contains(filter)));
        going
    }
}

/// `stem`, or else the first of `stem-2`, `stem-3` and so on that is not taken.
pub fn unused_id(stem: &str, taken: &HashSet<NodeId>) -> NodeId {
    let numbered = (2..=taken.len() + 2).map(|number| format!("{stem}-{number}").into());
    std::iter::once(stem.into()).chain(numbered).find(|id| !taken.contains(id)).unwrap_or_default()
}
