//! An edit of a workflow as a value. It changes only the fields that it touched, so it can be applied to a workflow
//! that has changed meanwhile, and be undone there.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Agent, Kind, Limits, Node, Status, Wire, Workflow};
use crate::base::text::fold;
use crate::base::{AgentId, NodeId, WorkflowId};

#[derive(Clone, Debug, Default)]
pub struct Patch {
    workflow: WorkflowId,
    name: Option<[String; 2]>,
    limits: Option<[Limits; 2]>,
    statuses: Changes<Status>,
    agents: Changes<Agent>,
    nodes: Changes<Node>,
    wires: Changes<Wire>,
    /// Who had each name, since an agent may be renamed before the patch is applied or undone.
    names: HashMap<String, AgentId>,
}

impl Patch {
    pub fn between(before: &Workflow, after: &Workflow) -> Self {
        Self {
            workflow: before.id.clone(),
            name: (before.name != after.name).then(|| [before.name.clone(), after.name.clone()]),
            limits: (before.limits != after.limits).then_some([before.limits, after.limits]),
            statuses: Changes::between(&before.statuses, &after.statuses),
            agents: Changes::between(&before.agents, &after.agents),
            nodes: Changes::between(&before.nodes, &after.nodes),
            wires: Changes::between(&before.wires, &after.wires),
            names: before
                .agents
                .iter()
                .chain(&after.agents)
                .map(|agent| (agent.name.clone(), agent.id.clone()))
                .collect(),
        }
    }

    /// The workflow that it was made in.
    pub fn workflow(&self) -> &WorkflowId {
        &self.workflow
    }

    /// The old and the new name of a status. Statuses are known by their names, so one goes and one comes.
    pub fn renamed_status(&self) -> Option<[&str; 2]> {
        match (&self.statuses.removed[..], &self.statuses.added[..], &self.statuses.changed[..]) {
            ([(_, old)], [(_, new)], _) | ([], [], [[old, new]]) if old.name != new.name => {
                Some([&old.name, &new.name])
            }
            _ => None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.only_moves() && self.nodes.is_empty()
    }

    /// Whether it changes nothing but where nodes stand.
    pub fn only_moves(&self) -> bool {
        let keeps_lists = self.statuses.is_empty() && self.agents.is_empty() && self.wires.is_empty();
        let keeps_nodes = self.nodes.removed.is_empty() && self.nodes.added.is_empty();
        let keeps_kinds = self.nodes.changed.iter().all(|[before, after]| before.kind == after.kind);
        self.name.is_none() && self.limits.is_none() && keeps_lists && keeps_nodes && keeps_kinds
    }

    pub fn removes_nodes(&self) -> bool {
        !self.nodes.removed.is_empty()
    }

    /// The patch that undoes this one.
    pub fn inverse(mut self) -> Self {
        self.name.iter_mut().for_each(|pair| pair.reverse());
        self.limits.iter_mut().for_each(|pair| pair.reverse());
        self.statuses.invert();
        self.agents.invert();
        self.nodes.invert();
        self.wires.invert();
        self
    }

    pub fn apply(&self, workflow: &mut Workflow) {
        if let Some([_, name]) = &self.name {
            workflow.name.clone_from(name);
        }
        if let Some(limits) = &self.limits {
            merge(&mut workflow.limits, limits);
        }
        self.statuses.apply(&mut workflow.statuses);

        // An agent that has got a chat since stays in the team, and no name is given twice.
        let mut agents = self.agents.clone();
        agents.removed.retain(|(_, then)| workflow.agent(&then.id).is_some_and(|now| now.chat == then.chat));
        agents.added.retain(|(_, agent)| workflow.agent_named(&agent.name).is_none());
        agents.apply(&mut workflow.agents);

        let mut nodes = self.nodes.clone();
        let touched = nodes.added.iter_mut().map(|(_, node)| node).chain(nodes.changed.iter_mut().flatten());
        for node in touched {
            if let Kind::Agent { agent: name, .. } | Kind::Pick { agent: Some(name) } = &mut node.kind
                && let Some(agent) = self.names.get(name).and_then(|id| workflow.agent(id))
            {
                name.clone_from(&agent.name);
            }
        }
        nodes.apply(&mut workflow.nodes);
        self.wires.apply(&mut workflow.wires);
        let ids: HashSet<&NodeId> = workflow.nodes.iter().map(|node| &node.id).collect();
        workflow.wires.retain(|wire| ids.contains(&wire.from) && ids.contains(&wire.to));
    }
}

/// An item of a list, which is known by its key.
trait Item: Clone + PartialEq + Serialize + DeserializeOwned {
    fn key(&self) -> impl Eq + Hash + use<Self>;
}

impl Item for Status {
    fn key(&self) -> impl Eq + Hash + use<> {
        fold(&self.name)
    }
}

impl Item for Agent {
    fn key(&self) -> impl Eq + Hash + use<> {
        self.id.clone()
    }
}

impl Item for Node {
    fn key(&self) -> impl Eq + Hash + use<> {
        self.id.clone()
    }
}

impl Item for Wire {
    fn key(&self) -> impl Eq + Hash + use<> {
        self.clone()
    }
}

/// What happened to a list. Items that come or go have their indices, in ascending order.
#[derive(Clone, Debug)]
struct Changes<T> {
    removed: Vec<(usize, T)>,
    added: Vec<(usize, T)>,
    changed: Vec<[T; 2]>,
}

impl<T> Default for Changes<T> {
    fn default() -> Self {
        Self { removed: Vec::new(), added: Vec::new(), changed: Vec::new() }
    }
}

impl<T: Item> Changes<T> {
    fn between(before: &[T], after: &[T]) -> Self {
        let mut changes = Self::default();
        let mut old: HashMap<_, usize> = before.iter().map(T::key).zip(0..).collect();
        let mut last_kept = None;
        for (index, item) in after.iter().enumerate() {
            // An item that has moved up the list is removed and added again.
            match old.get(&item.key()).copied().filter(|&was| Some(was) > last_kept) {
                Some(was) => {
                    last_kept = old.remove(&item.key());
                    if before[was] != *item {
                        changes.changed.push([before[was].clone(), item.clone()]);
                    }
                }
                None => changes.added.push((index, item.clone())),
            }
        }
        changes.removed = old.into_values().map(|was| (was, before[was].clone())).collect();
        changes.removed.sort_unstable_by_key(|(was, _)| *was);
        changes
    }

    fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty() && self.changed.is_empty()
    }

    fn invert(&mut self) {
        std::mem::swap(&mut self.removed, &mut self.added);
        self.changed.iter_mut().for_each(|pair| pair.reverse());
    }

    fn apply(&self, list: &mut Vec<T>) {
        let removed: HashSet<_> = self.removed.iter().map(|(_, item)| item.key()).collect();
        list.retain(|item| !removed.contains(&item.key()));
        let indices: HashMap<_, usize> = list.iter().map(T::key).zip(0..).collect();
        for pair in &self.changed {
            if let Some(&index) = indices.get(&pair[0].key()) {
                merge(&mut list[index], pair);
            }
        }
        for (index, item) in self.added.iter().filter(|(_, item)| !indices.contains_key(&item.key())) {
            list.insert(list.len().min(*index), item.clone());
        }
    }
}

/// Gives `current` those fields of `after` that differ from `before`.
fn merge<T: Clone + PartialEq + Serialize + DeserializeOwned>(current: &mut T, [before, after]: &[T; 2]) {
    if current == before {
        return current.clone_from(after);
    }
    let fields = |value: &T| if let Value::Object(fields) = json!(value) { fields } else { Default::default() };
    let mut merged = fields(current);
    let old = fields(before);
    let new = fields(after);
    merged.retain(|field, _| new.contains_key(field) || !old.contains_key(field));
    merged.extend(new.into_iter().filter(|(field, value)| old.get(field) != Some(value)));
    *current = serde_json::from_value(merged.into()).unwrap_or_else(|_| after.clone());
}
