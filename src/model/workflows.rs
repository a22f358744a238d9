//! A project's named workflows, which share its agents and statuses.
//!
//! [`Project::workflow`] is the team together with the selected graph. The other graphs are stored without the team,
//! and are joined with it when they are asked for.

use serde::{Deserialize, Serialize};

use super::project::Project;
use crate::base::text::{fold, same_name};
use crate::base::{AgentId, Msg, NodeId, WorkflowId};
use crate::msg;
use crate::workflow::patch::Patch;
use crate::workflow::validate::{MAX_NAME, name_fault};
use crate::workflow::{Status, Workflow, merge, same_status, tidy_name};

/// A workflow that is not selected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredWorkflow {
    /// It has no agents and no statuses.
    graph: Workflow,
    /// An action belongs to its agent, but the Counter that it resets belongs to one graph.
    resets: Vec<Reset>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Reset {
    agent: AgentId,
    action: String,
    target: String,
    counter: NodeId,
}

impl StoredWorkflow {
    fn of(mut graph: Workflow) -> Self {
        let mut resets = Vec::new();
        for agent in std::mem::take(&mut graph.agents) {
            for action in agent.actions {
                if let Some(counter) = action.resets {
                    resets.push(Reset {
                        agent: agent.id.clone(),
                        action: action.action,
                        target: action.target,
                        counter,
                    });
                }
            }
        }
        graph.statuses.clear();
        Self { graph, resets }
    }

    fn with_team(&self, team: &Workflow) -> Workflow {
        let mut workflow =
            Workflow { agents: team.agents.clone(), statuses: team.statuses.clone(), ..self.graph.clone() };
        for agent in &mut workflow.agents {
            for action in &mut agent.actions {
                let reset = self.resets.iter().find(|reset| {
                    reset.agent == agent.id && reset.action == action.action && reset.target == action.target
                });
                action.resets = reset.map(|reset| reset.counter.clone());
            }
        }
        workflow
    }
}

impl Project {
    /// What the user calls the workflow. One that has no name goes by the project's.
    pub fn name_of<'a>(&'a self, workflow: &'a Workflow) -> &'a str {
        if workflow.name.is_empty() { &self.name } else { &workflow.name }
    }

    /// The ID and name of each workflow, in the order of the names.
    pub fn workflow_names(&self) -> Vec<(WorkflowId, String)> {
        let graphs = self.other_workflows.iter().map(|other| &other.graph).chain([&self.workflow]);
        let mut names: Vec<_> = graphs.map(|graph| (graph.id.clone(), self.name_of(graph).to_owned())).collect();
        names.sort_by_cached_key(|(_, name)| fold(name));
        names
    }

    pub fn has_workflow(&self, id: &WorkflowId) -> bool {
        self.workflow.id == *id || self.other_workflows.iter().any(|other| other.graph.id == *id)
    }

    /// The team with the graph of this workflow.
    pub fn workflow_by_id(&self, id: &WorkflowId) -> Result<Workflow, Msg> {
        if self.workflow.id == *id {
            return Ok(self.workflow.clone());
        }
        let stored = self.other_workflows.iter().find(|other| other.graph.id == *id);
        stored.map(|stored| stored.with_team(&self.workflow)).ok_or_else(|| msg!("workflows-gone").bad_input())
    }

    /// The workflow of this name, in any letter case.
    pub fn workflow_named(&self, name: &str) -> Result<Workflow, Msg> {
        let known = self.workflow_names();
        let name = tidy_name(name);
        if let Some((id, _)) = known.iter().find(|(_, known)| same_name(known, &name)) {
            return self.workflow_by_id(id);
        }
        let known: Vec<String> = known.into_iter().map(|(_, name)| name).collect();
        Err(msg!("workflows-unknown", name = name, known = known.join(", ")).bad_input())
    }

    /// The workflow, or the team with an empty graph of that ID if the project has no such workflow.
    pub fn workflow_or_empty(&self, id: &WorkflowId) -> Workflow {
        self.workflow_by_id(id).unwrap_or_else(|_| {
            StoredWorkflow::of(Workflow { id: id.clone(), ..Workflow::default() }).with_team(&self.workflow)
        })
    }

    /// Every workflow but this one, each with the team.
    pub fn workflows_besides(&self, id: &WorkflowId) -> Vec<Workflow> {
        let others = self.other_workflows.iter().map(|other| other.with_team(&self.workflow));
        others.chain([self.workflow.clone()]).filter(|workflow| workflow.id != *id).collect()
    }

    /// The workflow without the agents and statuses that only other workflows use.
    pub fn workflow_alone(&self, id: &WorkflowId) -> Result<Workflow, Msg> {
        let mut workflow = self.workflow_by_id(id)?;
        let others = self.workflows_besides(id);
        for agent in &self.workflow.agents {
            if !has_agent(&workflow, &agent.id) && others.iter().any(|other| has_agent(other, &agent.id)) {
                workflow.remove_agent(&agent.id);
            }
        }
        let used: Vec<String> = workflow.status_uses().map(|name| name.clone()).collect();
        workflow.statuses.retain(|status| {
            used.iter().any(|name| same_status(name, &status.name)) || !others.iter().any(|other| routes(other, status))
        });
        Ok(workflow)
    }

    /// The name as it would be stored, if a new workflow can have it, or the workflow `own`.
    pub fn check_workflow_name(&self, name: &str, own: Option<&WorkflowId>) -> Result<String, Msg> {
        let name = tidy_name(name);
        if let Some(fault) = name_fault(&name) {
            return Err(fault);
        }
        if self.is_workflow_name_taken(&name, own) {
            return Err(msg!("workflows-name-taken", name = name).bad_input());
        }
        Ok(name)
    }

    /// `wanted`, with a number if a workflow other than `own` has that name.
    pub fn free_workflow_name(&self, wanted: &str, own: Option<&WorkflowId>) -> String {
        let stem: String = wanted.chars().take(MAX_NAME - 6).collect();
        let mut name = wanted.to_owned();
        let mut number = 1;
        while self.is_workflow_name_taken(&name, own) {
            number += 1;
            name = format!("{stem} {number}");
        }
        name
    }

    fn is_workflow_name_taken(&self, name: &str, own: Option<&WorkflowId>) -> bool {
        self.workflow_names().iter().any(|(id, known)| Some(id) != own && same_name(known, name))
    }

    pub fn select_workflow(&mut self, id: &WorkflowId) -> Result<(), Msg> {
        if self.workflow.id != *id {
            let selected = self.workflow_by_id(id)?;
            self.other_workflows.retain(|other| other.graph.id != *id);
            let before = std::mem::replace(&mut self.workflow, selected);
            self.other_workflows.push(StoredWorkflow::of(before));
        }
        Ok(())
    }

    /// Stores the graph under its ID, as a new workflow if need be, and makes its agents and statuses the project's.
    /// A name that another workflow has gets a number.
    pub fn put_workflow(&mut self, mut workflow: Workflow) {
        if self.is_workflow_name_taken(self.name_of(&workflow), Some(&workflow.id)) {
            workflow.name = self.free_workflow_name(self.name_of(&workflow), Some(&workflow.id));
        }
        if workflow.id == self.workflow.id {
            self.workflow = workflow;
            return;
        }
        self.workflow = StoredWorkflow::of(self.workflow.clone()).with_team(&workflow);
        match self.other_workflows.iter_mut().find(|other| other.graph.id == workflow.id) {
            Some(stored) => *stored = StoredWorkflow::of(workflow),
            None => self.other_workflows.push(StoredWorkflow::of(workflow)),
        }
    }

    /// Puts a file or template in the place of the workflow `id`, or adds it under that ID. See [`merge::import`].
    pub fn import_workflow(&mut self, id: &WorkflowId, incoming: Workflow, new_agent_id: impl FnMut() -> AgentId) {
        let mut workflow =
            StoredWorkflow::of(Workflow { id: id.clone(), ..Workflow::default() }).with_team(&self.workflow);
        merge::import(&mut workflow, incoming, new_agent_id);
        self.put_workflow(workflow);
    }

    /// The agents stay. In the place of the last workflow comes an empty one, with the ID `spare`.
    pub fn delete_workflow(&mut self, id: &WorkflowId, spare: WorkflowId) -> Result<(), Msg> {
        if !self.has_workflow(id) {
            return Err(msg!("workflows-gone").bad_input());
        }
        if self.workflow.id == *id {
            match self.workflow_names().into_iter().find(|(other, _)| other != id) {
                Some((next, _)) => self.select_workflow(&next)?,
                None => self.workflow = self.workflow_or_empty(&spare),
            }
        }
        self.other_workflows.retain(|other| other.graph.id != *id);
        Ok(())
    }

    /// Makes a change to the team, such as a rename, in every workflow.
    pub fn change_team(&mut self, change: impl Fn(&mut Workflow) -> Result<(), Msg>) -> Result<(), Msg> {
        self.change_unselected(&change)?;
        change(&mut self.workflow)
    }

    fn change_unselected(&mut self, change: impl Fn(&mut Workflow) -> Result<(), Msg>) -> Result<(), Msg> {
        for stored in &mut self.other_workflows {
            let mut workflow = stored.with_team(&self.workflow);
            change(&mut workflow)?;
            *stored = StoredWorkflow::of(workflow);
        }
        Ok(())
    }

    /// Applies an edit to the workflow that it was made in. A status that it renames is renamed in all of them.
    pub fn apply_patch(&mut self, patch: &Patch) -> Result<(), Msg> {
        let selected = self.workflow.id.clone();
        self.select_workflow(patch.workflow())?;
        if let Some([old, new]) = patch.renamed_status() {
            self.change_unselected(|workflow| workflow.rename_status(old, new))?;
        }
        let mut edited = self.workflow.clone();
        patch.apply(&mut edited);

        // Undoing an import takes away what it brought, but another workflow may have come to use that.
        let others = self.workflows_besides(&edited.id);
        for agent in &self.workflow.agents {
            if edited.agent(&agent.id).is_none() && others.iter().any(|other| has_agent(other, &agent.id)) {
                edited.agents.push(agent.clone());
            }
        }
        let given: Vec<String> = edited.status_uses().map(|name| name.clone()).collect();
        for status in &self.workflow.statuses {
            let is_given = !others.is_empty() && given.iter().any(|name| same_status(name, &status.name));
            if edited.status(&status.name).is_none() && (is_given || others.iter().any(|other| routes(other, status))) {
                edited.statuses.push(status.clone());
            }
        }
        self.put_workflow(edited);
        self.select_workflow(&selected)
    }
}

fn has_agent(workflow: &Workflow, agent: &AgentId) -> bool {
    !workflow.nodes_of(agent).is_empty()
}

fn routes(workflow: &Workflow, status: &Status) -> bool {
    !workflow.filters_of(&status.name).is_empty()
}
