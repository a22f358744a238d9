//! Several workflows in one project: what they share, the commands, the picker and New run.

mod commands;
mod sharing;
mod window;

use codex_orchestrator::model::project::Project;

use crate::lab::{Flow, flow};

fn named(name: &str, paths: &str) -> Flow {
    let mut named = flow(paths);
    named.0["name"] = name.into();
    named
}

fn names(project: &Project) -> Vec<String> {
    project.workflow_names().into_iter().map(|(_, name)| name).collect()
}
