//! What each released format stored still opens whole.

use std::fs;
use std::path::{Path, PathBuf};

use codex_orchestrator::base::Lang;
use codex_orchestrator::journal::Event;
use codex_orchestrator::model::inbox::{Cause, Decision};
use codex_orchestrator::model::order::Order;
use codex_orchestrator::model::project::folder_key;
use codex_orchestrator::model::run::End;
use codex_orchestrator::runtime::{Options, Service};
use codex_orchestrator::store::{self, Store};
use codex_orchestrator::task_bridge;
use redb::{ReadableTable, TableDefinition};
use serde_json::json;

use crate::lab::{Stage, flow, wait_for};

fn sample(name: &str, format: u64) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/samples/{name}-{format}.redb"))
}

fn place(sample: PathBuf, at: PathBuf) {
    fs::create_dir_all(at.parent().unwrap()).unwrap();
    fs::copy(sample, at).unwrap();
}

#[test]
fn a_data_file_of_each_format_opens_and_its_paused_run_goes_on() {
    for format in 1..=store::FORMAT {
        let stage = Stage::quiet();
        let path = stage.dir.join("data").join(store::FILE);
        place(sample("store", format), path.clone());
        let service = stage.service();
        let view = service.handle.view();
        assert_eq!((view.settings.language, view.settings.stall_seconds), (Some(Lang::De), 77));
        let (id, shown) = view.projects.first_key_value().unwrap();
        assert!(shown.project.is_simulated());
        assert!(shown.project.workflow.agents.iter().filter(|agent| agent.chat.is_some()).count() >= 2);

        let (entries, runs) = Store::open(&path)
            .unwrap()
            .read(|reader| Ok((reader.entries(id, 0..=u64::MAX)?, reader.all_runs()?)))
            .unwrap();
        assert_eq!(entries.len() as u64, shown.last_seq);
        assert!(entries.iter().any(
            |entry| matches!(&entry.event, Event::Queued { content } if content.payload.text() == "Größe, 完成.")
        ));
        assert_eq!(runs.iter().filter(|run| run.end == Some(End::StopNode)).count(), 1);

        let inbox_item = &shown.state.inbox_items[0];
        assert_eq!(inbox_item.cause, Cause::Ask { question: "Ship it?".into() });
        service
            .handle
            .order(id.clone(), Order::Decide { inbox_item: inbox_item.id, decision: Decision::Answer("Yes.".into()) })
            .wait()
            .unwrap();
        assert_eq!(service.handle.view().projects[id].state.run.as_ref().unwrap().end, Some(End::StopNode));
    }
}

#[test]
fn a_migration_leaves_nothing_of_the_copy_that_a_kill_cut_off() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(store::FILE);
    place(sample("store", 1), path.clone());
    place(sample("store", 1), path.with_extension("draft"));
    drop(Store::open(&path).unwrap());
    assert!(path.with_extension("format-1.redb").exists() && !path.with_extension("draft").exists());
}

/// Where the sample `work-1` was made.
const MADE_IN: &str = "/var/tmp/sample";

/// Puts that sample on the stage, with the project in the folder `project` chosen.
fn unpack_work(stage: &mut Stage, project: &str) {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/work-1");
    let here = stage.dir.to_str().unwrap().replace('\\', "/");
    for entry in ignore::WalkBuilder::new(&sample).standard_filters(false).build() {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let copy = stage.dir.join(path.strip_prefix(&sample).unwrap());
            place(path, copy.clone());
            if let Ok(text) = fs::read_to_string(&copy) {
                fs::write(copy, text.replace(MADE_IN, &here)).unwrap();
            }
        }
    }
    move_projects(&stage.dir.join("data").join(store::FILE), &here);
    stage.project = stage.dir.join(project);
    fs::create_dir(&stage.project).unwrap();
}

/// Changes the projects' folders in a data file of format 1, and nothing else.
fn move_projects(file: &Path, here: &str) {
    let database = redb::Database::open(file).unwrap();
    let writing = database.begin_write().unwrap();
    let mut projects = writing.open_table(TableDefinition::<&str, &[u8]>::new("projects")).unwrap();
    let mut folders = writing.open_table(TableDefinition::<&str, &str>::new("folders")).unwrap();
    let mut moved = Vec::new();
    for row in projects.iter().unwrap() {
        let (id, project) = row.unwrap();
        moved.push((id.value().to_owned(), String::from_utf8_lossy(project.value()).replace(MADE_IN, here)));
    }
    for (id, project) in moved {
        projects.insert(&*id, project.as_bytes()).unwrap();
    }
    for name in ["paused", "cut"] {
        let id = folders.remove(&*format!("{MADE_IN}/{name}")).unwrap().unwrap().value().to_owned();
        folders.insert(&*folder_key(&Path::new(here).join(name)), &*id).unwrap();
    }
    drop((projects, folders));
    writing.commit().unwrap();
}

#[test]
fn a_run_that_format_1_left_at_a_half_filled_join_goes_on() {
    let mut stage = Stage::quiet();
    unpack_work(&mut stage, "paused");
    stage.resume(&["--answer", "Yes."]).exits(0);
    assert_eq!(stage.order(), "D");
    let handoff = stage.turns()[0].last_user();
    assert!(handoff.contains("Result of B.") && handoff.contains("Result of C."), "{handoff}");
    assert_eq!(stage.start_here(&["runs", "--json"]).finish().exits(0).json()[0]["state"], "finished");
}

#[test]
fn a_turn_that_was_cut_under_format_1_goes_on_in_its_chat_and_is_not_sent_twice() {
    let mut stage = Stage::quiet();
    unpack_work(&mut stage, "cut");
    stage.resume(&[]).exits(0);
    assert_eq!(stage.order(), "Cut Last");
    let continued = &stage.turns()[0];
    assert_eq!(continued.texts("user").join("\n").matches("Handoff from First").count(), 1);
    assert!(!continued.last_user().contains("Handoff from First"), "the handoff was in the chat already");
}

#[test]
fn a_harness_run_of_format_1_takes_its_answer_in_the_planners_chat() {
    let mut stage = Stage::new(|_| {
        let stop = json!({
            "schema_version": 1, "status": "completed", "summary": "Nothing to build.", "action": "stop",
            "target": "system", "reason": "It is blue already.", "artifacts": [],
        });
        stop.to_string()
    });
    unpack_work(&mut stage, "harness");
    let team = |args: &[&str]| stage.cli(&[&["task-bridge", "codex-team"], args].concat()).exits(0).json();
    let run = "codex-run-20270102-134315-2fa303";
    assert_eq!(team(&["show", run])["pending_question"]["question"], "Which colour?");
    assert_eq!(team(&["answer", run, "--text", "Blue."])["state"], "completed");

    let planner = &stage.turns()[0];
    assert!(planner.last_user().contains("Blue."));
    assert!(planner.texts("assistant").concat().contains("Which colour?"), "it is the chat that asked");
    let events = team(&["logs", run])["events"].clone();
    let routes = events.as_array().unwrap().iter().filter(|event| event["type"] == "route");
    assert_eq!(Vec::from_iter(routes.map(|route| route["action"].clone())), ["ask_user", "stop"]);
}

#[test]
fn a_ledger_of_each_format_opens() {
    for format in 1..=task_bridge::store::FORMAT {
        let stage = Stage::quiet();
        place(sample("ledger", format), stage.dir.join("bridge").join(task_bridge::store::FILE));
        let tasks = stage.cli(&["task-bridge", "list-tasks", "--json"]).exits(0).json();
        let rows: Vec<_> = tasks
            .as_array()
            .unwrap()
            .iter()
            .map(|task| json!([task["requirement"], task["state"], task["result"]]))
            .collect();
        assert_eq!(rows, [json!(["Größe, 完成.", "done", "Built."]), json!(["Test it.", "queued", ""])]);
    }
}

#[test]
#[ignore = "writes the samples of a new format"]
fn write_the_missing_samples() {
    // The folder's path is stored, so it is one that says nothing about this computer.
    let folder = tempfile::Builder::new().prefix("sample").tempdir().unwrap();
    let keep = |made: PathBuf, sample: PathBuf| {
        if !sample.exists() {
            redb::Database::open(&made).unwrap().compact(redb::CompactionMode::default()).unwrap();
            place(made, sample);
        }
    };
    let mut stage = Stage::quiet();
    let service = Service::start(Options { home: folder.path().into(), ..stage.options() }).unwrap();
    let handle = &service.handle;
    handle
        .update_settings(|settings| (settings.language, settings.stall_seconds) = (Some(Lang::De), 77))
        .wait()
        .unwrap();
    let id = handle.open_demo().wait().unwrap();
    handle.hurry_demo();
    let asking = flow("start A rounds=2 B join ask stop; A C join").node("ask", json!({"question": "Ship it?"}));
    for workflow in [None, Some(asking.workflow())] {
        handle.start_run(id.clone(), workflow, Some("Größe, 完成.".into())).wait().unwrap();
        wait_for("the run to rest", || !handle.view().projects[&id].state.is_live());
    }
    drop(service);
    keep(folder.path().join(store::FILE), sample("store", store::FORMAT));

    stage.set("TASK_BRIDGE_HOME", folder.path().join("bridge"));
    let bridge = |args: &[&str]| stage.cli(&[&["task-bridge"], args].concat()).exits(0).json();
    bridge(&["create-job", "--title", "Shop"]);
    let task = bridge(&["create-task", "--requirement", "Größe, 完成.", "--assign", "code-agent"]);
    bridge(&["complete", task["id"].as_str().unwrap(), "--result", "Built."]);
    bridge(&["create-task", "--requirement", "Test it.", "--assign", "quality-agent"]);
    keep(folder.path().join("bridge").join(task_bridge::store::FILE), sample("ledger", task_bridge::store::FORMAT));
}
