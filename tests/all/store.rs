//! The data file: newer, damaged and migrated ones, and two processes' changes.

use std::fs;
use std::path::Path;

use codex_orchestrator::msg;
use codex_orchestrator::store::{FILE, FORMAT, Migration, Store};
use redb::{Database, TableDefinition};

use crate::lab::{Stage, flow};

const NOTHING: Migration = |_| Ok(());

fn migrate(path: &Path, last: Migration) -> Result<Store, codex_orchestrator::model::Msg> {
    let mut steps = vec![NOTHING; FORMAT as usize];
    steps.push(last);
    Store::migrated(Database::open(path).unwrap(), path, &steps)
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
    let added: Migration = |txn| Ok(txn.open_table(TableDefinition::<u8, u8>::new("added")).map(drop)?);
    assert_eq!(migrate(&path, added).unwrap().document::<String>("note").unwrap(), "kept");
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
    for damaged in [b"Not a database at all.".repeat(500), whole[..100].to_vec(), whole[..5000].to_vec(), scrambled] {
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
    crate::lab::wait_for("both changes in both views", || {
        [&one, &two]
            .iter()
            .map(|service| service.handle.view())
            .all(|view| (view.settings.stall_seconds, view.settings.turn_seconds) == (7, 9))
    });
}
