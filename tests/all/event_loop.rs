//! The runtime's loop: what it logs, that no file holds it up, and how it follows other processes.

use std::fs;

use codex_orchestrator::model::settings::Settings;
use codex_orchestrator::store::{FILE, Store};

use crate::lab::{Stage, flow, wait_for};

#[test]
fn the_debug_log_names_each_event_and_holds_no_chat_text() {
    let mut stage = Stage::new(|_| "An answer about penguins.");
    stage.set("CODEX_ORCHESTRATOR_LOG", "debug");
    stage.begin(&flow("start A B stop"), "A task about penguins.").finish().exits(0);
    let files = fs::read_dir(stage.dir.join("data/logs")).unwrap();
    let log: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert_eq!(
        log.lines().filter(|line| line.ends_with(r#"event kind="backend" name="turn ended""#)).count(),
        2,
        "{log}"
    );
    for kind in ["command", "finished", "end"] {
        assert!(log.contains(&format!("event kind={kind:?}")), "no {kind} in:\n{log}");
    }
    assert!(!log.contains("penguins"), "{log}");
}

#[test]
fn a_change_that_cannot_be_read_keeps_no_other_change_out_of_the_view() {
    let stage = Stage::quiet();
    let service = stage.service();
    let other_process = Store::open(&stage.dir.join("data").join(FILE)).unwrap();
    let written = other_process.write(|writer| {
        writer.update_document("queue of nobody", |queue: &mut String| *queue = "no queue".into())?;
        writer.update_document("settings", |settings: &mut Settings| settings.turns_at_once = 3)
    });
    written.unwrap();
    wait_for("the new settings", || service.handle.view().settings.turns_at_once == 3);
    assert!(service.handle.view().notices.iter().any(|(_, notice)| notice.key == "store-unreadable"));
}

/// So every test that runs the program also shows that the loop has touched no such file.
#[cfg(debug_assertions)]
#[test]
#[should_panic(expected = "file I/O on the runtime's loop")]
fn a_debug_build_panics_at_a_file_on_the_loops_thread() {
    codex_orchestrator::files::blocking::forbid_on_this_thread();
    codex_orchestrator::project::files::read_text("absent.md".as_ref(), 1).ok();
}
