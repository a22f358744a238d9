//! Queues a run for each firing of a Schedule that is set to.

use super::NewTasks;
use crate::base::text::excerpt;
use crate::base::{Msg, NodeId, ProjectId};
use crate::journal::run::EXCERPT_CHARACTERS;
use crate::journal::{Entry, Event};
use crate::model::project::Place;
use crate::msg;
use crate::runtime::{Handle, RunRequest, Runtime, Setup, WorkflowChoice};
use crate::workflow::graph::Graph;
use crate::workflow::{Kind, Workflow};

impl Handle {
    /// A run may end with its Schedule's firing, and the process with the run.
    pub(in crate::runtime) fn finish_queueing(&self) {
        if self.view().firings_to_queue > 0 {
            self.block_on(self.view_when(|view| view.firings_to_queue == 0)).ok();
        }
    }
}

impl Runtime {
    pub(in crate::runtime) fn queues_on_entry(&mut self, workplace: &ProjectId, entry: &Entry) {
        let Event::Fired { node } = &entry.event else { return };
        if let Err(why) = self.queue_firing(workplace, node) {
            self.notice(msg!("queue-firing-failed", why = why));
        }
    }

    fn queue_firing(&mut self, workplace: &ProjectId, node: &NodeId) -> Result<(), Msg> {
        let known = self.project(workplace)?;
        if !known.driven_here {
            return Ok(());
        }
        let Some(run) = &known.state.run else { return Ok(()) };
        let Some(Kind::Schedule(schedule)) = run.graph.node(node).map(|node| &node.kind) else { return Ok(()) };
        if !schedule.queue {
            return Ok(());
        }
        let project = known.project.owner().clone();
        self.reload_queue(&project)?;
        // Firings must not pile up in a queue that is off.
        let title = excerpt(&schedule.task, EXCERPT_CHARACTERS);
        if self.view.queues[&project].tasks.iter().any(|task| task.title == title && task.workflow == run.graph.name) {
            return Ok(());
        }
        // Nobody is there to approve a set-up script.
        let setup = match &known.project.place {
            Place::Isolated { setup: Some(approved), .. } => Setup::Script(approved.clone()),
            _ => Setup::NoScript,
        };
        let request = RunRequest {
            workflow: WorkflowChoice::File(Box::new(starting_at(&run.graph, node))),
            task: Some(schedule.task.clone()),
            grant: known.project.grant_of(&run.id),
            ..RunRequest::default()
        };
        let queued = self.handle.queue_unattended(project, NewTasks { request, setup, ..NewTasks::default() });
        let workplace = workplace.clone();
        self.view_mut().firings_to_queue += 1;
        self.handle.then(queued, move |runtime, queued| {
            runtime.view_mut().firings_to_queue -= 1;
            match queued {
                Ok(_) => runtime.log(&workplace, msg!("queue-firing-queued", task = title), false),
                Err(why) => runtime.log(&workplace, msg!("queue-firing-failed", why = why), true),
            }
        });
        Ok(())
    }
}

/// The part of the workflow that the Schedule leads to, with a Start in the Schedule's place.
fn starting_at(graph: &Graph, schedule: &NodeId) -> Workflow {
    let reached = graph.reach(graph.index_of(schedule), |_| true);
    let reached: Vec<&NodeId> = reached.into_iter().map(|index| &graph.nodes[index].id).chain([schedule]).collect();
    let mut workflow: Workflow = (**graph).clone();
    workflow.nodes.retain(|node| reached.contains(&&node.id));
    workflow.wires.retain(|wire| reached.contains(&&wire.from));
    for node in workflow.nodes.iter_mut().filter(|node| node.id == *schedule) {
        node.kind = Kind::Start { text: String::new(), source: Default::default() };
    }
    workflow
}
