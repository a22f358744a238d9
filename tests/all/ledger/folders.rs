//! Old, moved, damaged and newer data folders.

use std::fs;

use serde_json::{Value, json};

use super::{Bridge, id};

fn count(bridge: &Bridge) -> usize {
    bridge.ok(&["list-tasks"]).as_array().unwrap().len()
}

#[test]
fn an_old_folder_opens_whole_however_its_files_were_saved() {
    let bridge = Bridge::new();
    bridge.write_old_job("old", ["done", "queued", "running"]);
    let file = bridge.home().join("jobs/old/tasks/task-old-000001.json");
    let utf16: Vec<u8> = format!("\u{feff}{}\r\n", fs::read_to_string(&file).unwrap())
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    fs::write(&file, &utf16).unwrap();
    let readers: Vec<_> = (0..4).map(|_| bridge.start(&["worker-status"])).collect();
    assert!(readers.into_iter().all(|mut reader| reader.0.wait().unwrap().success()));

    let task = bridge.show("task-old-000001");
    assert_eq!(
        (&task["requirement"], &task["updatedAt"]),
        (&json!("修复 token 过期问题"), &json!("2027-01-01T08:20:00Z"))
    );
    assert!(task["detail_path"].as_str().unwrap().starts_with(bridge.home().to_str().unwrap()));
    assert_eq!((count(&bridge), id(&bridge.ok(&["current-job"]))), (3, "old".to_owned()));
    assert_eq!(fs::read(&file).unwrap(), utf16);
    bridge.ok(&["claim", "task-old-000001"]);
    assert_eq!(serde_json::from_slice::<Value>(&fs::read(&file).unwrap()).unwrap()["label"], json!(["kept"]));
}

#[test]
fn a_file_that_is_cut_short_is_named_and_skipped_until_it_is_repaired() {
    let bridge = Bridge::new();
    bridge.write_old_job("old", ["done", "queued", "queued"]);
    let [file, empty] = [1, 2].map(|number| bridge.home().join(format!("jobs/old/tasks/task-old-00000{number}.json")));
    let whole = fs::read(&file).unwrap();
    fs::write(&file, &whole[..60]).unwrap();
    fs::write(&empty, "{}").unwrap();
    for command in ["list-tasks", "worker-status", "dispatch-once"] {
        let warnings = bridge.warned(&[command]).1;
        assert_eq!(warnings.lines().filter(|line| line.contains("task-old-00000")).count(), 2, "{warnings}");
    }
    bridge.refuses(&["show-task", "task-old-000001"], 2, "task-old-000001.json");
    assert_eq!(count(&bridge), 1);
    fs::write(&file, whole).unwrap();
    fs::remove_file(empty).unwrap();
    assert_eq!(bridge.warned(&["list-tasks"]).1, "");
    assert_eq!(count(&bridge), 2);
}

#[test]
fn tasks_outlive_their_jobs_file_which_is_never_overwritten() {
    let bridge = Bridge::new();
    bridge.write_old_job("old", ["queued"]);
    fs::write(bridge.home().join("jobs/old/job.json"), "{\"title\": \"Wich").unwrap();
    assert!(bridge.warned(&["claim", "task-old-000000"]).1.contains("job.json"));
    bridge.ok(&["complete", "task-old-000000", "--result", "Done"]);
    assert_eq!(fs::read_to_string(bridge.home().join("jobs/old/job.damaged")).unwrap(), "{\"title\": \"Wich");
}

#[test]
fn a_folder_is_not_taken_from_a_running_daemon() {
    let bridge = Bridge::new();
    bridge.write_old_job("old", ["queued"]);
    let (pid, file) = (std::process::id().to_string(), bridge.home().join("daemon.pid"));
    fs::write(&file, &pid).unwrap();
    bridge.refuses(&["list-tasks"], 4, &pid);
    assert_eq!(bridge.ok(&["daemon-status"])["running"], true);
    // After a restart the number belongs to a process that is younger than the file.
    fs::File::options().write(true).open(&file).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(count(&bridge), 1);
}

#[test]
fn a_moved_folder_gives_its_new_paths() {
    let mut bridge = Bridge::with_job();
    bridge.task("code-agent", "Move");
    fs::rename(bridge.home(), bridge.path("moved")).unwrap();
    bridge.set("TASK_BRIDGE_HOME", " moved ");
    assert!(
        bridge.ok(&["list-tasks"])[0]["detail_path"]
            .as_str()
            .unwrap()
            .starts_with(bridge.path("moved").to_str().unwrap())
    );
}

#[test]
fn a_damaged_or_newer_file_is_refused_and_left_as_it_is() {
    let bridge = Bridge::with_job();
    let (task, file) = (bridge.task("code-agent", "Survive"), bridge.home().join("ledger.redb"));
    let sound = fs::read(&file).unwrap();
    let database = redb::Database::open(&file).unwrap();
    let txn = database.begin_write().unwrap();
    txn.open_table(redb::TableDefinition::<&str, u64>::new("numbers")).unwrap().insert("format", 77).unwrap();
    txn.commit().unwrap();
    drop(database);
    let scrambled = [&sound[..4096], &vec![0x5a; sound.len() - 4096]].concat();
    for (bytes, cause) in [
        (fs::read(&file).unwrap(), "77"),
        (Vec::new(), "empty"),
        (b"not a database".to_vec(), "ledger.redb"),
        (sound[..sound.len() / 2].to_vec(), "ledger.redb"),
        (sound[..5000].to_vec(), "ledger.redb"),
        (scrambled, "ledger.redb"),
    ] {
        fs::write(&file, &bytes).unwrap();
        bridge.refuses(&["claim", &task], 2, cause);
        assert!(fs::read(&file).unwrap() == bytes, "the file of {} bytes was changed", bytes.len());
    }
    fs::remove_file(file).unwrap();
    assert_eq!(bridge.show(&task)["requirement"], "Survive");
}
