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
    fs::write(stage.dir.join("unmarked"), b"G\0o\0").unwrap();
    assert!(refusal(&["run", "good", "--input-file", "unmarked"]).contains("UTF-8"));
    assert!(refusal(&["run"]).contains("no drawn workflow"));
    assert!(refusal(&["resume"]).contains("no run"));
    assert!(stage.cli(&["run", "good", "--project", "nowhere", "--input", "Go."]).exits(2).err.contains("nowhere"));
    fs::write(stage.project.join("main.rs"), "").unwrap();
    assert!(refusal(&["run", "good", "--input", "Go."]).contains("--write"));
    assert!(refusal(&["run", "good", "--write", "project"]).contains("--input"));
    assert!(stage.service().handle.view().projects.is_empty());
    assert_eq!((stage.model.count(), fs::read_dir(&stage.project).unwrap().count()), (0, 1));
    assert_eq!(stage.cli(&["check", "cut", "--json"]).exits(2).json()["ok"], false);
}

#[test]
fn an_empty_task_does_not_run_the_text_of_start() {
    let stage = Stage::quiet();
    let file = stage.file(&flow("start A stop").node("start", serde_json::json!({"text": "The old task."})));
    fs::write(stage.dir.join("task.txt"), "\u{feff} \r\n").unwrap();
    assert!(stage.start_here(&["run", &file, "--input-file", "task.txt"]).finish().exits(2).err.contains("task.txt"));
    assert!(stage.start_here(&["run", &file, "--input", ""]).finish().exits(2).err.contains("empty"));
    assert_eq!(stage.model.count(), 0);
}

#[test]
fn a_prompt_file_is_read_from_beside_the_workflow_and_from_nowhere_else() {
    let stage = Stage::quiet();
    let team = stage.dir.join("team");
    fs::create_dir_all(team.join("prompts")).unwrap();
    fs::write(team.join("prompts/a.md"), utf16("Prüfe alles.\r\n")).unwrap();
    for private in [stage.dir.join("notes.md"), team.join(".hidden.md"), team.join("id_rsa")] {
        fs::write(private, "Private.").unwrap();
    }
    let naming = |prompt: &str, file: &str| {
        let workflow = flow("start A stop").agent("A", serde_json::json!({"prompt": prompt, "prompt_file": file}));
        fs::write(team.join("flow.json"), workflow.0.to_string()).unwrap();
        stage.start_here(&["run", "team/flow.json", "--input", "Go."]).finish()
    };
    #[cfg(unix)]
    std::os::unix::fs::symlink(stage.dir.join("notes.md"), team.join("link.md")).unwrap();
    for file in ["../notes.md", ".hidden.md", "id_rsa", "link.md", "absent.md"] {
        assert!(naming("", file).exits(2).err.contains(file), "{file}");
    }
    assert!(naming("", stage.dir.join("notes.md").to_str().unwrap()).exits(2).err.contains("relative"));
    assert!(naming("Another.", "prompts/a.md").exits(2).err.contains("Keep one"));
    assert_eq!(stage.model.count(), 0);

    naming("", "prompts\\a.md").exits(0);
    assert!(stage.turns()[0].everything().contains("Prüfe alles."));
    let pasted = codex_orchestrator::workflow::file::parse(&fs::read_to_string(team.join("flow.json")).unwrap());
    assert_eq!(pasted.unwrap_err().key, "workflow-prompt-file");
}

#[test]
fn a_run_that_is_refused_does_not_widen_the_sandbox() {
    let stage = Stage::quiet();
    stage.run(&flow("start A stop")).exits(0);
    stage.start_here(&["run", &stage.file(&flow("start A stop")), "--write", "project"]).finish().exits(2);
    let view = stage.service().handle.view();
    assert_eq!(view.projects.values().next().unwrap().project.work_folder(), stage.project.join("workspace"));
}

#[cfg(unix)]
#[test]
fn links_that_an_agent_could_make_are_not_written_through() {
    use codex_orchestrator::project::repository::folders_for_commits;

    let stage = Stage::quiet();
    let workspace = stage.project.join("workspace");
    fs::create_dir(&workspace).unwrap();
    std::os::unix::fs::symlink(&stage.dir, workspace.join(".git")).unwrap();
    assert_eq!(folders_for_commits(&workspace).unwrap_err().key, "folder-is-link");

    let job = stage.cli(&["task-bridge", "create-job", "--title", "Shop"]).exits(0).json();
    let (tasks, outside) =
        (stage.dir.join("bridge/jobs").join(job["id"].as_str().unwrap()).join("tasks"), stage.dir.join("outside"));
    fs::create_dir(&outside).unwrap();
    fs::remove_dir(&tasks).ok();
    std::os::unix::fs::symlink(&outside, &tasks).unwrap();
    assert!(stage.cli(&["task-bridge", "create-task", "--requirement", "Go."]).err.contains("is a link"));
    assert_eq!(fs::read_dir(&outside).unwrap().count(), 0);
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
