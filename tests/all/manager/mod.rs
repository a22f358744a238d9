//! The manager: its rules, its team plans, the watchdog and the diagnosis.

mod applying;
mod leading;
mod plans;
mod window;

use codex_orchestrator::base::{AgentId, ProjectId};
use codex_orchestrator::runtime::{Handle, Origin, Owner};
use codex_orchestrator::workflow::Agent;
use serde_json::{Value, json};

use crate::lab::{Stage, flow};

/// A plan from paths as [`flow`] takes them, in which `Boss` is the manager.
pub fn plan(paths: &str) -> Value {
    let mut plan = flow(paths).0;
    plan["agents"].as_array_mut().unwrap().retain(|agent| agent["name"] != "Boss");
    plan
}

/// A plan in which so many specialists work one after the other.
pub fn chain(agents: usize) -> Value {
    let names: Vec<String> = (1..=agents).map(|number| format!("Dev{number}")).collect();
    plan(&format!("start Boss [Go] {} [Done] stop", names.join(" ")))
}

/// Makes the stage's project, with a manager named Boss and nothing else.
pub fn with_manager(stage: &Stage, handle: &Handle) -> (ProjectId, AgentId) {
    let project = handle.open_project(stage.project.clone(), None).wait().unwrap().unwrap();
    let boss = handle.give_chat(project.clone(), Owner::New("Boss".into()), Origin::Fresh).wait().unwrap();
    let promote = |agent: &mut Agent| (agent.manager, agent.prompt) = (true, "Work as <<agent:Boss>>.".into());
    handle.update_agent(project.clone(), boss.clone(), promote).wait().unwrap();
    (project, boss)
}

/// The same, with the plan that the stage's model gives.
pub fn with_plan(stage: &Stage, handle: &Handle) -> ProjectId {
    let (project, boss) = with_manager(stage, handle);
    handle.ask_for_plan(project.clone(), boss, "A team, please.".into()).wait().unwrap();
    crate::lab::wait_for("the plan", || handle.view().projects[&project].project.proposal.is_some());
    project
}

fn is_manager() -> Value {
    json!({"manager": true})
}
