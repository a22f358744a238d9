//! What is refused before a turn is spent, and files as people save them.

use std::fs;

use crate::lab::{Stage, flow};

fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

#[test]
fn files_saved_on_windows_give_the_same_run() {
    let stage = Stage::quiet();
    let workflow = format!("{:#}", flow("start Prüfer stop").0).replace('\n', "\r\n");
    fs::write(stage.dir.join("flow.json"), utf16(&workflow)).unwrap();
    fs::write(stage.dir.join("task.txt"), "\u{feff}Größe\r\nprüfen\r\n").unwrap();
    stage.start_here(&["run", "flow.json", "--input-file", "task.txt"]).finish().exits(0);
    assert!(stage.turns_of("Prüfer")[0].last_user().ends_with("\n\nGröße\nprüfen"));
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let stage = Stage::quiet();
    let good = flow("start A stop").0.to_string();
    for (name, text) in
        [("good", good.clone()), ("typo", good.replace("prompt", "promt")), ("cut", good[..60].to_owned())]
    {
        fs::write(stage.dir.join(name), text).unwrap();
    }
    fs::write(stage.dir.join("latin1"), b"Gr\xf6\xdfe").unwrap();
    let refusal = |args: &[&str]| stage.start_here(args).finish().exits(2).err;
    assert!(refusal(&["run", "typo", "--input", "Go."]).contains("promt"));
    assert!(refusal(&["run", "cut", "--input", "Go."]).contains("line"));
    assert!(refusal(&["run", "absent", "--input", "Go."]).contains("absent"));
    assert!(refusal(&["run", "good", "--input-file", "latin1"]).contains("UTF-8"));
    assert!(refusal(&["run"]).contains("no drawn workflow"));
    assert!(refusal(&["resume"]).contains("no run"));
    assert!(stage.cli(&["run", "good", "--project", "nowhere", "--input", "Go."]).exits(2).err.contains("nowhere"));
    fs::write(stage.project.join("main.rs"), "").unwrap();
    assert!(refusal(&["run", "good", "--input", "Go."]).contains("--write"));
    assert!(stage.service().handle.view().projects.is_empty());

    assert!(refusal(&["run", "good", "--write", "workspace"]).contains("--input"));
    assert_eq!((stage.model.count(), fs::read_dir(&stage.project).unwrap().count()), (0, 1));
    assert_eq!(stage.cli(&["check", "cut", "--json"]).exits(2).json()["ok"], false);
}

#[test]
fn a_missing_codex_is_named_and_makes_no_project() {
    let mut stage = Stage::quiet();
    stage.set("CODEX_BIN", stage.dir.join("absent"));
    assert!(stage.run(&flow("start A stop")).exits(1).err.contains("absent"));
    assert!(stage.service().handle.view().projects.is_empty());
}

#[cfg(unix)]
#[test]
fn a_workspace_that_is_a_link_is_refused() {
    let stage = Stage::quiet();
    std::os::unix::fs::symlink(&stage.dir, stage.project.join("workspace")).unwrap();
    assert!(stage.run(&flow("start A stop")).exits(2).err.contains("link"));
}
