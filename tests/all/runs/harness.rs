//! `task-bridge codex-team` on the real Codex.

use std::sync::atomic::AtomicBool;

use super::*;
use crate::lab::Gate;

fn status(stage: &Stage) -> Value {
    team(stage, &["status", &only_run(stage).0]).exits(0).json()
}

fn events(stage: &Stage, kind: &str) -> Vec<Value> {
    let shown = team(stage, &["show", &only_run(stage).0]).exits(0).json();
    shown["events"].as_array().unwrap().iter().filter(|event| event["type"] == kind).cloned().collect()
}

#[test]
fn a_plan_is_reviewed_and_the_third_fix_goes_to_the_planner() {
    let stage = Stage::new(play(&[
        ("plan.md", "continue", "evaluator"),
        ("plan_evaluation.md", "continue", "generator"),
        BUILD,
        ("attempts/001/evaluation.md", "needs_fix", "generator"),
        ("attempts/002/implementation.md", "ready_for_review", "evaluator"),
        ("attempts/002/evaluation.md", "needs_fix", "generator"),
        ("attempts/003/implementation.md", "ready_for_review", "evaluator"),
        ("attempts/003/evaluation.md", "needs_fix", "generator"),
        ("", "stop", "system"),
    ]));
    let printed = start(&stage, &[]).finish().exits(0).json();
    assert_eq!(roles(&stage), "Planner Evaluator Generator Evaluator Generator Evaluator Generator Evaluator Planner");
    let ((id, folder), metadata) = (only_run(&stage), &printed["metadata"]);
    let outcome = json!({"run_id": id, "state": "completed", "status": "completed", "owner": null, "event": "completed", "error": null});
    assert_eq!(printed["outcome"], outcome);
    assert_eq!((&metadata["current_attempt"], &metadata["fix_loop_count"]), (&json!(3), &json!(3)));
    assert_eq!(metadata["latest_plan_evaluation"], json!(folder.join("plan_evaluation.md")));
    assert_eq!(metadata["latest_evaluation"], json!(folder.join("attempts/003/evaluation.md")));
    assert_eq!(metadata["sessions"]["generator"], stage.turns()[2].chat());
    assert_eq!(fs::read_to_string(folder.join("input.md")).unwrap(), "实现 a shop\n");
    for file in ["next_action.json", "schemas/evaluator.schema.json", "artifacts/logs/generator-003.last-message.json"]
    {
        assert!(serde_json::from_slice::<Value>(&fs::read(folder.join(file)).unwrap()).is_ok(), "{file}");
    }
    let states: Vec<Value> = events(&stage, "state_changed").iter().map(|event| event["state"].clone()).collect();
    assert_eq!(states[..4], ["planning", "evaluating_plan", "generating", "evaluating_final"]);
    assert_eq!(events(&stage, "route").len(), 9);
    assert_eq!(team(&stage, &["logs", &id, "--tail", "1"]).json()["events"][0]["state"], "completed");

    let choices = |turn: usize| stage.turns()[turn].schema().unwrap()["properties"]["action"]["enum"].clone();
    assert_eq!(choices(2), json!(["ready_for_review", "needs_design"]), "the Generator cannot approve its work");
    assert_eq!(choices(1), json!(["continue", "needs_design", "ask_user", "stop"]), "a plan cannot pass for a build");
    team(&stage, &["resume", &id]).exits(2);
    assert_eq!(team(&stage, &["cancel", &id, "--reason", "late"]).exits(0).json()["state"], "completed");
}

#[test]
fn a_wrong_action_or_missing_file_gets_two_repairs_and_then_fails_by_name() {
    let unwritten = ("", "continue", "generator");
    let stage = Stage::new(play(&[("", "pass", "system"), unwritten, unwritten, ("plan.md", "stop", "system")]));
    let error = start(&stage, &[]).finish().exits(5).json()["outcome"]["error"].clone();
    assert_eq!(roles(&stage), "Planner Planner Planner");
    assert_eq!(error["code"], "InvalidNextAction");
    assert!(error["message"].as_str().unwrap().contains("plan.md"), "{error}");
    assert_eq!((events(&stage, "repair_started").len(), &status(&stage)["state"]), (2, &json!("failed")));
    assert_eq!(stage.start_here(&["report"]).finish().out.matches("Answer refused").count(), 3);
    let resumed = team(&stage, &["resume", &only_run(&stage).0]).exits(0).json();
    assert_eq!((&resumed["outcome"]["state"], &resumed["metadata"]["last_error"]), (&json!("completed"), &Value::Null));
}

#[test]
fn the_evaluator_asks_and_steps_count_for_each_invocation() {
    let stage =
        Stage::new(play(&[PLAN, BUILD, ("attempts/001/evaluation.md", "ask_user", "user"), ("", "stop", "system")]));
    let printed = start(&stage, &["--max-steps", "1"]).finish().exits(5).json();
    assert_eq!((&printed["outcome"]["error"]["code"], roles(&stage)), (&json!("MaxStepsExceeded"), "Planner".into()));
    let (id, folder) = only_run(&stage);
    team(&stage, &["answer", &id, "--text", "Unasked"]).exits(2);
    let outcome = team(&stage, &["resume", &id, "--max-steps", "2"]).exits(0).json()["outcome"].clone();
    assert_eq!([&outcome["state"], &outcome["status"], &outcome["owner"]], ["paused", "running", "user"]);
    assert_eq!(team(&stage, &["show", &id]).json()["pending_question"]["question"], "Which colour?");
    team(&stage, &["resume", &id]).exits(2);
    team(&stage, &["answer", &id, "--text", " "]).exits(2);

    let utf16: Vec<u8> = "\u{feff}Grün.\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    write(stage.dir.join("answer.txt"), utf16);
    assert_eq!(team(&stage, &["answer", &id, "--file", "answer.txt", "--no-run"]).exits(0).json()["state"], "planning");
    assert!(stage.turns().len() == 3 && !folder.join("pending_question.json").exists());
    assert!(fs::read_to_string(folder.join("answers.jsonl")).unwrap().contains("\"answer\":\"Grün.\""));
    assert_eq!(team(&stage, &["resume", &id]).exits(0).json()["outcome"]["state"], "completed");
    assert!(roles(&stage).ends_with("Evaluator Planner") && stage.turns()[3].last_user().contains("Grün."));
}

/// A stage on which the Generator's first request is never answered.
fn stuck_generator(moves: &[Move]) -> Stage {
    let (script, gate, has_hung) = (play(moves), Gate::default(), AtomicBool::new(false));
    Stage::new(move |request| match role(request) == "Generator" && !has_hung.swap(true, Ordering::SeqCst) {
        true => Reply::from("Too late.").after(&gate),
        false => script(request),
    })
}

#[test]
fn a_run_that_is_killed_during_the_generators_turn_resumes_in_the_same_chat() {
    let stage = stuck_generator(&[PLAN, BUILD, PASS]);
    let running = start(&stage, &[]);
    stage.await_requests(3);
    let id = only_run(&stage).0;
    assert_eq!([&status(&stage)["state"], &status(&stage)["current_owner"]], ["generating", "generator"]);
    assert_eq!(team(&stage, &["resume", &id]).exits(4).json()["outcome"]["error"]["code"], "RunnerLockBusy");
    drop(running);
    assert_eq!(status(&stage)["last_error"]["code"], "RunnerFailed");

    assert_eq!(team(&stage, &["resume", &id]).exits(0).json()["outcome"]["state"], "completed");
    let turns = stage.turns();
    assert_eq!(roles(&stage), "Planner Generator Generator Evaluator");
    assert_eq!(turns[1].chat(), turns[2].chat());
    assert_eq!(turns[2].everything().matches("Handoff from Planner").count(), 1);
}

#[test]
fn cancel_ends_the_turn_while_another_run_goes_on() {
    let stage = stuck_generator(&[PLAN, ("plan.md", "stop", "system")]);
    let first = start(&stage, &[]);
    stage.await_requests(3);
    let id = only_run(&stage).0;
    assert_eq!(start(&stage, &[]).finish().exits(0).json()["outcome"]["state"], "completed");
    assert_eq!(team(&stage, &["cancel", &id, "--reason", "用户取消"]).exits(0).json()["state"], "cancelled");
    assert_eq!(first.finish().exits(0).json()["outcome"]["state"], "cancelled");
    let last = team(&stage, &["logs", &id, "--tail", "1"]).json()["events"][0].clone();
    assert_eq!([&last["type"], &last["reason"]], ["cancelled", "用户取消"]);
}

#[cfg(unix)]
#[test]
fn artifacts_outside_the_run_and_the_repository_are_dropped() {
    let stage = Stage::new(|request| {
        let (folder, link) = (run_folder(request), std::os::unix::fs::symlink);
        let dir = folder.ancestors().nth(4).unwrap();
        write(folder.join("plan.md"), "# Plan");
        write(dir.join("outside/notes.md"), "Not the run's.");
        link(dir.join("outside/notes.md"), folder.join("link.md")).unwrap();
        link(dir.join("outside"), folder.join("artifacts")).unwrap();
        let mut answer = envelope("stop", "system", "Nothing to do.");
        let inside = ["plan.md", "link.md", "absent.md", "../../../../outside/notes.md"].map(|name| folder.join(name));
        answer["artifacts"] = json!([&inside[..], &["plan.md".into()]].concat());
        answer.to_string()
    });
    start(&stage, &[]).finish().exits(0);
    let (id, folder) = only_run(&stage);
    let next: Value = serde_json::from_slice(&fs::read(folder.join("next_action.json")).unwrap()).unwrap();
    assert_eq!(next["artifacts"], json!([folder.join("plan.md")]));
    assert_eq!(events(&stage, "supplemental_artifacts_dropped")[0]["artifacts"].as_array().unwrap().len(), 4);
    assert!(!stage.dir.join("outside/logs").exists(), "a link led our own writing out of the run folder");

    let service = stage.service();
    let timeline = service.handle.open_run(id.into()).wait().unwrap();
    let names: Vec<String> =
        service.handle.artifacts(&timeline).wait().unwrap().into_iter().map(|file| file.name).collect();
    assert!(
        names[..2] == ["input.md", "plan.md"]
            && !names.iter().any(|name| name.contains("link") || name.contains("notes"))
    );
    assert!(service.handle.read_artifact(&timeline, folder.join("link.md")).wait().is_err());
}

#[test]
fn bad_input_is_refused_and_a_run_without_codex_starts_later() {
    let mut stage = Stage::new(play(&[("plan.md", "stop", "system")]));
    let repository = stage.project.to_str().unwrap();
    assert!(team(&stage, &["start", "--repo-root", "absent", "--input", "x"]).exits(2).err.contains("absent"));
    team(&stage, &["start", "--repo-root", repository, "--input", " \n"]).exits(2);
    team(&stage, &["start", "--repo-root", repository, "--input-file", "absent.md"]).exits(3);
    start(&stage, &["--max-steps", "0"]).finish().exits(2);
    assert!(!stage.dir.join("bridge/codex-team").exists());

    stage.set("CODEX_BIN", stage.dir.join("no-codex"));
    assert_eq!(start(&stage, &[]).finish().exits(5).json()["metadata"]["last_error"]["code"], "RunnerUnavailable");
    for unknown in ["codex-run-absent", "..", "../runs", ""] {
        assert!(team(&stage, &["status", unknown]).exits(3).out.is_empty());
        team(&stage, &["cancel", unknown, "--reason", "x"]).exits(3);
    }
    stage.env.pop();
    assert_eq!(team(&stage, &["resume", &only_run(&stage).0]).exits(0).json()["outcome"]["state"], "completed");
}

#[test]
fn editing_the_metadata_changes_neither_status_nor_resume() {
    let stage = Stage::new(play(&[("plan.md", "stop", "system")]));
    start(&stage, &["--no-run"]).finish().exits(0);
    let (id, folder) = only_run(&stage);
    for text in [r#"{"state": "completed", "status": "completed"}"#, "{"] {
        write(folder.join("metadata.json"), text);
        assert_eq!(status(&stage)["state"], "created");
    }
    write(folder.join("metadata.json"), r#"{"state": "cancelled"}"#);
    assert_eq!(team(&stage, &["resume", &id]).exits(0).json()["outcome"]["state"], "completed");
    write(folder.join("metadata.json"), r#"{"state": "failed"}"#);
    assert_eq!(status(&stage)["state"], "completed");
    assert!(team(&stage, &["resume", &id]).exits(2).err.contains("completed"));
}

#[test]
fn the_capture_runner_needs_no_codex() {
    let mut stage = Stage::quiet();
    stage.set("CODEX_BIN", stage.dir.join("no-codex"));
    let printed = start(&stage, &["--runner", "capture", "--max-steps", "1"]).finish().exits(5).json();
    assert_eq!(printed["outcome"]["error"]["code"], "MaxStepsExceeded");
    assert_eq!(events(&stage, "route")[0]["role"], "planner");
    team(&stage, &["resume", &only_run(&stage).0, "--runner", "real"]).exits(2);
}

#[test]
fn a_run_of_task_bridge_can_be_read_but_not_continued() {
    let stage = Stage::quiet();
    leave_old_run(&stage, "run-1");
    assert_eq!([&status(&stage)["state"], &status(&stage)["run_id"]], ["completed", "run-1"]);
    assert_eq!(team(&stage, &["show", "run-1"]).json()["metadata"]["completion_scope"], "final");
    assert_eq!(events(&stage, "route").len(), 3);
    assert!(team(&stage, &["resume", "run-1"]).exits(2).err.contains("made by task-bridge"));
    let report = stage.cli(&["report", "run-1"]).exits(0).out;
    for part in [
        "# An old request",
        "| Generator | 1 | 20:00 |",
        "> Said by the generator.",
        "Ready → Evaluator",
        "Pass → Stop",
    ] {
        assert!(report.contains(part), "{part} is not in:\n{report}");
    }
}

#[test]
fn the_german_template_runs_as_a_plain_workflow_with_its_files_in_the_agents_folder() {
    let stage = Stage::new(|request| match request.number {
        1 => Reply::add_file("plan.md", "# Plan"),
        _ => envelope("stop", "system", "Es gibt nichts zu bauen.").to_string().into(),
    });
    let template = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/templates/de/codex-team.json");
    let finished = stage.start_here(&["run", template, "--input", "Baue nichts.", "--json"]).finish().exits(0);
    assert_eq!(finished.events("routed")[0]["status"], "Abbruch");
    assert!(stage.turns()[0].everything().contains("Du bist der Planner"));
    assert!(stage.turns()[1].last_user().contains(stage.project.join("workspace").join("plan.md").to_str().unwrap()));
}
