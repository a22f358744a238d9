//! What turns and Checks can touch, on the real Codex and its real sandbox.
#![cfg(target_os = "linux")]

mod files;
pub mod git;
mod network;
mod system;
mod tools;

use codex_orchestrator::model::access::Access;
use codex_orchestrator::model::project::WriteScope;
use serde_json::json;

use crate::lab::{Flow, Reply, Stage, flow};

/// A stage whose agents run `probe.sh` from the home folder, and answer with its output.
fn stage() -> Stage {
    let mut stage = Stage::new(|request| match request.tool_result() {
        Some(result) => Reply::from(result),
        None => Reply::tool("exec_command", json!({"cmd": "sh ~/probe.sh", "yield_time_ms": 30_000})),
    });
    // Codex's proxy would pass every request on to the stage's.
    stage.set("NO_PROXY", "127.0.0.0/8");
    stage.set("no_proxy", "127.0.0.0/8");
    // A shell complains of a locale that is not installed.
    stage.set("LC_ALL", "C.UTF-8");
    stage
}

fn turn_and_check() -> Flow {
    flow("start A tests:pass stop").node("tests", json!({"kind": "check", "command": "sh ~/probe.sh; true"}))
}

/// What the newest command of an agent printed.
fn last_output(stage: &Stage) -> String {
    let result = stage.model.requests().last().unwrap().tool_result().unwrap();
    result.split_once("Output:\n").map_or(&*result, |(_, output)| output).trim().to_owned()
}

/// Runs the script in a turn and in a Check, and gives what each printed.
#[track_caller]
fn probe(stage: &Stage, script: &str, options: &[&str]) -> [String; 2] {
    std::fs::write(stage.dir.join("probe.sh"), script).unwrap();
    let file = stage.file(&turn_and_check());
    let scope = if options.contains(&"--write") { &[][..] } else { &["--write", "workspace"] };
    let arguments = [&["run", &file, "--json", "--input", "Go."], scope, options].concat();
    let finished = stage.start_here(&arguments).finish().exits(0);
    let checked = finished.events("checked")[0]["text"].as_str().unwrap_or_default().trim().to_owned();
    [last_output(stage), checked]
}

/// A script that prints `Y` or `N` for each command, by whether it succeeds.
fn each_succeeds(commands: &[&str]) -> String {
    commands.iter().map(|command| format!("({command}) >/dev/null 2>&1 && printf Y || printf N\n")).collect()
}

/// Makes the stage's folder a project with these settings.
fn set_access(stage: &Stage, access: Access) {
    let service = codex_orchestrator::runtime::Service::start(stage.options()).unwrap();
    let project = service.handle.open_project(stage.project.clone(), Some(WriteScope::Workspace)).wait().unwrap();
    service.handle.set_up_project(project.unwrap(), "Shop".into(), access).wait().unwrap();
}
