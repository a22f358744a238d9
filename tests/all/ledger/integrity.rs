//! Changed bytes, outdated copies, rebuilds and other versions' processes.

use std::fs;
use std::path::{Path, PathBuf};

use codex_orchestrator::task_bridge::ledger::Ledger;
use codex_orchestrator::task_bridge::rules::Refusal;
use redb::TableDefinition;

use super::{Bridge, id};
use crate::store::shared;

fn database(bridge: &Bridge) -> PathBuf {
    bridge.home().join("ledger.redb")
}

fn change_bytes(file: &Path, from: &str, to: &str) {
    let mut bytes = fs::read(file).unwrap();
    let places: Vec<usize> = (0..bytes.len()).filter(|&place| bytes[place..].starts_with(from.as_bytes())).collect();
    assert!(!places.is_empty(), "{from} is not in the file");
    for place in places {
        bytes[place..place + to.len()].copy_from_slice(to.as_bytes());
    }
    fs::write(file, bytes).unwrap();
}

#[test]
fn a_changed_byte_is_never_sent_even_after_its_page_was_written_again() {
    let bridge = Bridge::with_job();
    let task = bridge.task("code-agent", "Transfer 1000 euros.");
    change_bytes(&database(&bridge), "Transfer 1000", "Transfer 9000");
    bridge.refuses(&["dispatch-once"], 2, "checksums");
    bridge.task("quality-agent", "A neighbour.");
    for command in [&["dispatch-once"][..], &["daemon", "--iterations", "1"], &["retry", &task], &["list-tasks"]] {
        bridge.refuses(command, 2, "checksums");
    }
    assert_eq!(bridge.captured(""), []);

    fs::remove_file(database(&bridge)).unwrap();
    assert!(bridge.warned(&["dispatch-once"]).1.contains("rebuilt"));
    assert!(bridge.captured("[TASK_DISPATCH]").iter().any(|(_, message)| message.contains("Transfer 1000")));
}

/// Completes a task whose copy cannot be written, which leaves what a kill just after the commit would.
#[cfg(unix)]
fn finish_without_a_copy(bridge: &Bridge) -> (String, PathBuf) {
    let task = bridge.task("code-agent", "Pay once.");
    let tasks = bridge.home().join("jobs").join(id(&bridge.ok(&["current-job"]))).join("tasks");
    fs::rename(&tasks, bridge.path("aside")).unwrap();
    std::os::unix::fs::symlink(bridge.path("aside"), &tasks).unwrap();
    bridge.ok(&["complete", &task, "--result", "Paid."]);
    fs::remove_file(&tasks).unwrap();
    fs::rename(bridge.path("aside"), &tasks).unwrap();
    let copy = tasks.join(format!("{task}.json"));
    assert!(!fs::read_to_string(&copy).unwrap().contains("Paid."));
    (task, copy)
}

#[cfg(unix)]
#[test]
fn the_next_command_writes_the_copies_that_were_left_outdated() {
    let bridge = Bridge::with_job();
    let (_, copy) = finish_without_a_copy(&bridge);
    assert_eq!(bridge.warned(&["list-jobs"]).1, "");
    assert!(fs::read_to_string(copy).unwrap().contains("Paid."));
    assert!(!bridge.home().join("outdated_copies.json").exists());
}

#[cfg(unix)]
#[test]
fn a_rebuild_holds_back_a_task_whose_copy_was_outdated() {
    let bridge = Bridge::with_job();
    let (task, _) = finish_without_a_copy(&bridge);
    fs::remove_file(database(&bridge)).unwrap();
    assert!(bridge.warned(&["dispatch-once"]).1.contains(&format!("{task} is held back")));
    fs::remove_file(database(&bridge)).unwrap();
    bridge.round();
    assert_eq!(bridge.captured("[TASK_DISPATCH]"), []);
    bridge.ok(&["retry", &task]);
    bridge.round();
    assert_eq!(bridge.captured("[TASK_DISPATCH]").len(), 1);
}

#[test]
fn a_daemon_mends_a_copy_that_shows_a_finished_task_as_queued() {
    let bridge = Bridge::with_job();
    let task = bridge.task("code-agent", "Pay once.");
    let copy = bridge.home().join(format!("jobs/{}/tasks/{task}.json", id(&bridge.ok(&["current-job"]))));
    let queued = fs::read(&copy).unwrap();
    bridge.ok(&["complete", &task, "--result", "Paid."]);
    bridge.round();
    fs::write(&copy, queued).unwrap();
    bridge.round();
    assert!(fs::read_to_string(copy).unwrap().contains("Paid."));
}

#[test]
fn the_list_of_outdated_copies_reaches_no_file_outside_the_folder() {
    let bridge = Bridge::with_job();
    bridge.task("code-agent", "Stay.");
    fs::write(bridge.path("mine.json"), "{}").unwrap();
    let job = id(&bridge.ok(&["current-job"]));
    let list = serde_json::json!([{"task": {"job": job, "id": "../../../../mine"}}]);
    fs::write(bridge.home().join("outdated_copies.json"), list.to_string()).unwrap();
    bridge.ok(&["list-jobs"]);
    assert!(bridge.path("mine.json").exists());
}

#[test]
fn a_process_stops_writing_once_another_has_migrated_the_ledger() {
    let bridge = Bridge::with_job();
    let mut old = Ledger::open(&bridge.home()).unwrap();
    let new = shared(&database(&bridge));
    let txn = new.begin_write().unwrap();
    txn.open_table(TableDefinition::<&str, u64>::new("numbers")).unwrap().insert("format", 77).unwrap();
    txn.commit().unwrap();
    assert!(matches!(old.create_job("Late", ""), Err(Refusal::Invalid(why)) if why.key == "ledger-store-newer"));
}

#[test]
fn the_migration_keeps_a_copy_and_shuts_out_a_running_process_of_format_1() {
    let bridge = Bridge::new();
    fs::create_dir(bridge.home()).unwrap();
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/ledger-1.redb"), database(&bridge)).unwrap();
    let old = shared(&database(&bridge));
    assert_eq!(bridge.ok(&["list-tasks"]).as_array().unwrap().len(), 2);
    let notes = TableDefinition::<(), &str>::new("notes");
    assert!(old.begin_write().unwrap().open_table(notes).is_err());
    assert!(shared(&bridge.home().join("ledger.format-1.redb")).begin_write().unwrap().open_table(notes).is_ok());
}

#[test]
fn a_command_that_waits_for_a_stuck_writer_says_so_and_then_goes_on() {
    let stage = crate::lab::Stage::quiet();
    stage.cli(&["task-bridge", "create-job", "--title", "Shop"]).exits(0);
    let turn = fs::File::open(stage.dir.join("bridge/ledger.lock")).unwrap();
    turn.lock().unwrap();
    let command = stage.start(&["task-bridge", "create-task", "--requirement", "Wait."]);
    crate::lab::wait_for("the message", || command.err().contains("suspended"));
    turn.unlock().unwrap();
    command.finish().exits(0);
}
