//! What the data folder drops by itself, and what it never does.

use std::fs::{self, File};
use std::time::UNIX_EPOCH;

use codex_orchestrator::base::{ProjectId, Time};
use codex_orchestrator::journal::Event;
use codex_orchestrator::model::project::Project;
use codex_orchestrator::msg;
use codex_orchestrator::store::{FILE, Store, pasted_folder};

const DAY: Time = 24 * 60 * 60 * 1000;

fn note(text: &str) -> Event {
    Event::Note { msg: msg!("need-ask", question = text), problem: false }
}

fn store_with_project(home: &std::path::Path) -> (Store, ProjectId) {
    let store = Store::open(&home.join(FILE)).unwrap();
    let project = Project { id: "shop".into(), folder: home.join("shop"), ..Project::default() };
    let id = store.write(|writer| writer.add_project(&project)).unwrap();
    (store, id)
}

#[test]
fn only_old_entries_outside_runs_go_and_only_beyond_the_newest_ten_thousand() {
    let home = tempfile::tempdir().unwrap();
    let (store, id) = store_with_project(home.path());
    let long = "Said twice. ".repeat(50);
    let mut events = vec![(None, note(&long)), (Some("run".into()), note("Of a run.")), (None, note("Old."))];
    events.push((None, note(&long)));
    events.extend((1..10_000).map(|_| (None, note("Newer."))));
    store.write(|writer| writer.append(&id, events, 0)).unwrap();
    let first_entries = || -> Vec<(u64, Event)> {
        let entries = store.read(|reader| reader.entries(&id, 0..=4)).unwrap();
        entries.into_iter().map(|entry| (entry.seq, entry.event)).collect()
    };

    store.prune(89 * DAY).unwrap();
    assert_eq!(first_entries().len(), 4);
    store.prune(91 * DAY).unwrap();
    assert_eq!(first_entries(), [(2, note("Of a run.")), (4, note(&long))]);
}

#[test]
fn a_pasted_image_goes_when_it_is_old_and_nothing_names_it() {
    let home = tempfile::tempdir().unwrap();
    let (store, id) = store_with_project(home.path());
    let folder = pasted_folder(home.path());
    fs::create_dir(&folder).unwrap();
    for name in ["drafted.png", "forgotten.png", "other.txt", "sent.png"] {
        File::create(folder.join(name)).unwrap().set_modified(UNIX_EPOCH).unwrap();
    }
    File::create(folder.join("new.png")).unwrap();
    store.update_document("drafts", |draft: &mut String| draft.push_str("pasted/drafted.png")).unwrap();
    let long_path = format!("{}sent.png", "folder/".repeat(50));
    store.write(|writer| writer.append(&id, vec![(None, note(&long_path))], 0)).unwrap();

    store.prune(2 * DAY).unwrap();
    let mut left: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, ["drafted.png", "new.png", "other.txt", "sent.png"]);
}

#[test]
fn a_window_prunes_by_itself() {
    let stage = crate::lab::Stage::quiet();
    let image = pasted_folder(&stage.dir.join("data")).join("forgotten.png");
    fs::create_dir_all(image.parent().unwrap()).unwrap();
    File::create(&image).unwrap().set_modified(UNIX_EPOCH).unwrap();
    let _service = stage.service();
    crate::lab::wait_for("the image's removal", || !image.exists());
}
