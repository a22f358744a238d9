//! The harness, and runs as they are looked back on.

mod harness;
mod rewind;
mod view;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::lab::{Finished, Reply, Request, Running, Stage};

/// One turn of the harness: the file that it writes in the run folder, if any, its action and its target.
type Move = (&'static str, &'static str, &'static str);

const PLAN: Move = ("plan.md", "continue", "generator");
const BUILD: Move = ("attempts/001/implementation.md", "ready_for_review", "evaluator");
const PASS: Move = ("attempts/001/evaluation.md", "pass", "system");

fn role(request: &Request) -> &'static str {
    let instructions = request.texts("developer").join("\n");
    let is_played = |role: &&str| instructions.contains(&format!("You are the {role} in a team"));
    ["Planner", "Generator", "Evaluator"].into_iter().find(is_played).unwrap_or_default()
}

fn roles(stage: &Stage) -> String {
    stage.turns().iter().map(|request| role(request)).collect::<Vec<_>>().join(" ")
}

/// The folder that the latest handoff names.
fn run_folder(request: &Request) -> PathBuf {
    let texts = request.texts("user").join("\n");
    texts.rsplit_once("The run folder: ").and_then(|(_, rest)| rest.lines().next()).unwrap().into()
}

fn envelope(action: &str, target: &str, summary: &str) -> Value {
    json!({
        "schema_version": 1, "status": "completed", "summary": summary, "action": action, "target": target,
        "reason": "Which colour?", "artifacts": [],
    })
}

/// A script that plays the moves in order.
fn play(moves: &[Move]) -> impl Fn(&Request) -> Reply + Send + Sync + use<> {
    let (moves, turns) = (moves.to_vec(), Arc::new(AtomicUsize::new(0)));
    move |request| {
        let turn =
            if request.after_tool() { turns.load(Ordering::SeqCst) } else { turns.fetch_add(1, Ordering::SeqCst) + 1 };
        let (file, action, target) = moves[turn - 1];
        if file.is_empty() || request.after_tool() {
            return envelope(action, target, &format!("Summary of turn {turn}.")).to_string().into();
        }
        let text = format!("# Turn {turn}\n\n## First part\n\nText.\n\n## Second part\n\nMore.");
        Reply::add_file(run_folder(request).join(file).to_str().unwrap(), &text)
    }
}

fn begin_team(stage: &Stage, args: &[&str]) -> Running {
    stage.start(&[&["task-bridge", "codex-team"], args, &["--json"]].concat())
}

fn team(stage: &Stage, args: &[&str]) -> Finished {
    begin_team(stage, args).finish()
}

fn start(stage: &Stage, more: &[&str]) -> Running {
    begin_team(
        stage,
        &[&["start", "--repo-root", stage.project.to_str().unwrap(), "--input", "实现 a shop"], more].concat(),
    )
}

/// The ID and folder of the stage's only harness run.
fn only_run(stage: &Stage) -> (String, PathBuf) {
    let entry = fs::read_dir(stage.dir.join("bridge/codex-team/runs")).unwrap().next().unwrap().unwrap();
    (entry.file_name().into_string().unwrap(), entry.path())
}

fn write(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

/// Leaves a run folder as task-bridge writes it, and gives its path.
pub fn leave_old_run(stage: &Stage, id: &str) -> PathBuf {
    let folder = stage.dir.join("bridge/codex-team/runs").join(id);
    let metadata = json!({
        "schema_version": 1, "run_id": id, "repo_root": stage.project, "run_home": folder, "state": "completed",
        "status": "completed", "current_owner": null, "current_attempt": 1, "current_milestone_id": null,
        "last_error": null, "sessions": {}, "fix_loop_count": 0, "completion_scope": "final",
        "createdAt": "2026-04-01T08:00:00.250000Z", "updatedAt": "2026-04-01T08:30:00.250000Z",
    });
    let route = |minute: u32, role: &str, action: &str, target: &str| {
        let (at, reason) = (format!("2026-04-01T08:{minute:02}:00.250000Z"), format!("Said by the {role}."));
        json!({"schema_version": 1, "at": at, "type": "route", "role": role, "action": action, "target": target, "reason": reason})
    };
    let events = [
        route(5, "planner", "continue", "generator"),
        route(25, "generator", "candidate_ready", "evaluator"),
        route(30, "evaluator", "pass", "system"),
    ];
    write(folder.join("metadata.json"), format!("\u{feff}{metadata:#}"));
    write(folder.join("events.jsonl"), events.map(|event| format!("{event}\r\n")).concat() + "{\"cut");
    write(folder.join("input.md"), "An old request\n");
    write(folder.join("plan.md"), "# The old plan\n");
    folder
}
