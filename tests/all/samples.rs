//! What each released format stored still opens whole.

use std::fs;
use std::path::{Path, PathBuf};

use codex_orchestrator::base::Lang;
use codex_orchestrator::journal::Event;
use codex_orchestrator::model::inbox::{Cause, Decision};
use codex_orchestrator::model::order::Order;
use codex_orchestrator::model::run::End;
use codex_orchestrator::runtime::{Options, Service};
use codex_orchestrator::store::{self, Store};
use codex_orchestrator::task_bridge;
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
