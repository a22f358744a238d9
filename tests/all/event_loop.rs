//! The runtime's loop: what it logs, and that no file holds it up.

use std::fs;

use crate::lab::{Stage, flow};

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

/// So every test that runs the program also shows that the loop has touched no such file.
#[cfg(debug_assertions)]
#[test]
#[should_panic(expected = "file I/O on the runtime's loop")]
fn a_debug_build_panics_at_a_file_on_the_loops_thread() {
    codex_orchestrator::files::blocking::forbid_on_this_thread();
    codex_orchestrator::project::files::read_text("absent.md".as_ref(), 1).ok();
}
