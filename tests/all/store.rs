//! The data file: newer, damaged and migrated ones, and two processes' changes.

use std::fs;
use std::path::Path;

use codex_orchestrator::journal::Event;
use codex_orchestrator::journal::run::RunRecord;
use codex_orchestrator::model::project::Project;
use codex_orchestrator::msg;
use codex_orchestrator::store::{FILE, FORMAT, Migration, Store};
use redb::Database;

use crate::lab::{Stage, flow, wait_for};

const NOTHING: Migration = |_| Ok(());

/// The file as another process has it open.
pub fn shared(path: &Path) -> Database {
    Database::builder().set_concurrency_mode(redb::ConcurrencyMode::MultiWriter).open(path).unwrap()
}

fn migrate(path: &Path, last: Migration) -> Result<Store, codex_orchestrator::base::Msg> {
    let mut steps = vec![NOTHING; FORMAT as usize];
    steps.push(last);
    Store::migrated(shared(path), path, &steps)
}

fn with_a_note(path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    Store::open(path).unwrap().update_document("note", |note: &mut String| note.push_str("kept")).unwrap();
}

fn note(path: &Path) -> String {
    Store::open(path).unwrap().document("note").unwrap()
}

#[test]
fn a_migration_keeps_a_copy_and_the_older_program_refuses_its_result() {
    let stage = Stage::quiet();
    let path = stage.dir.join("data").join(FILE);
    with_a_note(&path);
    let added: Migration = |writer| writer.update_document("added", |note: &mut String| note.push_str("new")).map(drop);
    let migrated = migrate(&path, added).unwrap();
    assert_eq!(["note", "added"].map(|name| migrated.document::<String>(name).unwrap()), ["kept", "new"]);
    drop(migrated);
    assert_eq!(note(&path.with_extension(format!("format-{FORMAT}.redb"))), "kept");

    assert!(stage.run(&flow("start A stop")).exits(1).err.contains("newer version"));
    assert_eq!(stage.model.count(), 0);
    assert_eq!(migrate(&path, NOTHING).unwrap().document::<String>("note").unwrap(), "kept");
}

#[test]
fn a_migration_that_fails_leaves_the_old_format() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(FILE);
    with_a_note(&path);
    assert!(migrate(&path, |_| Err(msg!("retry").into())).is_err());
    assert_eq!(note(&path), "kept");
}

#[test]
fn a_damaged_file_is_named_and_never_overwritten() {
    let stage = Stage::quiet();
    let path = stage.dir.join("data").join(FILE);
    with_a_note(&path);
    let whole = fs::read(&path).unwrap();
    let scrambled = [&whole[..4096], &vec![0x5a; whole.len() - 4096]].concat();
    for damaged in [
        Vec::new(),
        vec![0; whole.len()],
        b"Not a database at all.".repeat(500),
        whole[..100].to_vec(),
        whole[..5000].to_vec(),
        scrambled,
    ] {
        fs::write(&path, &damaged).unwrap();
        assert!(stage.run(&flow("start A stop")).exits(1).err.contains(FILE));
        assert!(fs::read(&path).unwrap() == damaged, "the file of {} bytes was changed", damaged.len());
    }
}

#[test]
fn one_changed_byte_is_found_and_stops_all_writing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(FILE);
    with_a_note(&path);
    assert_eq!(Store::open(&path).unwrap().verify(), Ok(()));
    let mut bytes = fs::read(&path).unwrap();
    let place = bytes.windows(6).position(|window| window == b"\"kept\"").unwrap();
    bytes[place + 1] = b'w';
    fs::write(&path, bytes).unwrap();
    let store = Store::open(&path).unwrap();
    assert_eq!(store.verify().unwrap_err().key, "store-damaged");
    assert_eq!(store.update_document("note", String::clear).unwrap_err().key, "store-damaged");
}

#[test]
fn two_copies_of_the_program_keep_each_others_settings() {
    let stage = Stage::quiet();
    let [one, two] = [(); 2].map(|()| codex_orchestrator::runtime::Service::start(stage.options()).unwrap());
    one.handle.update_settings(|settings| settings.stall_seconds = 7).wait().unwrap();
    two.handle.update_settings(|settings| settings.turn_seconds = 9).wait().unwrap();
    wait_for("both changes in both views", || {
        [&one, &two]
            .iter()
            .map(|service| service.handle.view())
            .all(|view| (view.settings.stall_seconds, view.settings.turn_seconds) == (7, 9))
    });
}

#[test]
fn processes_that_start_at_once_make_one_file_between_them() {
    let stage = Stage::quiet();
    for running in [(); 6].map(|()| stage.start_here(&["stop"])) {
        running.finish().exits(0);
    }
    let entries = fs::read_dir(stage.dir.join("data")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["logs", FILE]);
}

#[test]
fn a_process_stops_writing_once_another_has_migrated_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(FILE);
    with_a_note(&path);
    let old = Store::open(&path).unwrap();
    let new = migrate(&path, NOTHING).unwrap();
    assert_eq!(old.update_document("note", String::clear).unwrap_err().key, "store-newer");
    assert_eq!(old.reopen().unwrap_err().key, "store-newer");
    assert_eq!(new.document::<String>("note").unwrap(), "kept");
}

#[test]
fn erasing_removes_the_copy_from_before_a_migration() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(FILE);
    let project = Project { id: "gone".into(), ..Project::default() };
    let note = vec![(None, Event::Note { msg: msg!("retry"), problem: false })];
    Store::open(&path)
        .unwrap()
        .write(|writer| writer.add_project(&project).and_then(|id| writer.append(&id, note, 0)))
        .unwrap();
    let store = migrate(&path, NOTHING).unwrap();
    store.write(|writer| writer.delete_project(&project.id)).unwrap();
    store.erase_deleted().unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn whoever_waits_for_a_stuck_writer_says_so_and_then_goes_on() {
    let stage = Stage::quiet();
    let path = stage.dir.join("data").join(FILE);
    with_a_note(&path);
    let window = stage.service();
    let stuck = shared(&path);
    let txn = stuck.begin_write().unwrap();
    let command = stage.start_here(&["stop"]);
    let change = window.handle.update_settings(|settings| settings.stall_seconds = 7);
    let is_shown = || window.handle.view().notices.iter().any(|(_, notice)| notice.key == "store-waiting");
    wait_for("the window's notice", is_shown);
    wait_for("the command's message", || command.err().contains("suspended"));
    drop(txn);
    command.finish().exits(0);
    change.wait().unwrap();
    assert!(!is_shown());
}

#[test]
fn a_large_file_is_checked_again_only_after_a_change_from_outside() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(FILE);
    let is_due_at_next_start = |verified: bool| {
        let store = Store::open(&path).unwrap();
        if verified {
            store.verify().unwrap();
        }
        store.update_document("starts", |starts: &mut u32| *starts += 1).unwrap();
        drop(store);
        Store::open(&path).unwrap().needs_verifying()
    };
    assert!(is_due_at_next_start(true), "a small file is always checked");
    Store::open(&path).unwrap().update_document("large", |text: &mut String| *text = "x".repeat(17 << 20)).unwrap();
    assert!(is_due_at_next_start(false));
    assert!(!is_due_at_next_start(true));
    assert!(!is_due_at_next_start(false));
    fs::File::options().write(true).open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(is_due_at_next_start(false));
}

#[test]
fn the_newest_runs_are_the_start_of_a_long_list() {
    let stage = Stage::quiet();
    let service = stage.service();
    let store = Store::open(&stage.dir.join("data").join(FILE)).unwrap();
    let add = |numbers: std::ops::Range<i64>| {
        let run = |number| RunRecord { id: format!("run-{number:04}").into(), created: number, ..RunRecord::default() };
        let workflow = flow("start A stop").workflow();
        store
            .write(|writer| numbers.clone().try_for_each(|number| writer.add_run(&run(number), &workflow, "Go.")))
            .unwrap();
    };
    add(0..10);
    assert_eq!(service.handle.newest_runs().wait().unwrap().len(), 0);
    add(10..320);
    let all = service.handle.runs(Default::default()).wait().unwrap();
    assert_eq!(all.len(), 320);
    assert_eq!(service.handle.newest_runs().wait().unwrap()[..], all[..300]);
}
