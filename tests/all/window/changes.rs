//! A change from its task to its commit, and the Undo of a direct message, on the real Codex.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use codex_orchestrator::files::{DiffLine, LineKind};
use codex_orchestrator::model::access::WriteScope;
use codex_orchestrator::runtime::chats::Draft;
use codex_orchestrator::ui::theme;
use codex_orchestrator::ui::widgets::{DiffLayout, DiffView, FilePicker};
use egui::{Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use serde_json::json;

use super::draw;
use crate::lab::window::Window;
use crate::lab::{Reply, Stage, flow};

fn git(folder: &Path, arguments: &str) -> String {
    let mut command = Command::new("git");
    command.args(arguments.split(' ')).current_dir(folder).env_clear().env("GIT_CONFIG_NOSYSTEM", "1");
    let output = command.env("PATH", std::env::var_os("PATH").unwrap()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A repository with a set-up script, a Builder, a Check and a Reviewer.
fn repository(stage: &Stage) -> PathBuf {
    let workflow = flow("start Builder check Reviewer [Accepted] stop")
        .node("check", json!({"command": "test -f ready && grep -q discount shop.py"}))
        .agent("Reviewer", json!({"read_only": true}));
    draw(stage, "Shop", workflow.workflow(), false);
    let folder = stage.project.join("Shop");
    let lines: String = (1..=40).map(|number| format!("line_{number} = {number}\n")).collect();
    fs::write(folder.join("shop.py"), lines).unwrap();
    fs::write(folder.join("test_shop.py"), "def test_shop(): pass\n").unwrap();
    fs::create_dir_all(folder.join(".codex/environments")).unwrap();
    fs::write(folder.join(".codex/environments/environment.toml"), "[setup]\nscript = \"touch ready\"\n").unwrap();
    for step in
        ["init -qb main", "config user.name Test", "config user.email test@example.com", "add .", "commit -qmFirst"]
    {
        git(&folder, step);
    }
    folder
}

#[test]
fn the_whole_project_is_proposed_only_for_a_folder_whose_files_git_tracks() {
    let stage = Stage::quiet();
    let repository = stage.project.join("Shop");
    let untracked = repository.join("Letters");
    fs::create_dir_all(&untracked).unwrap();
    fs::write(repository.join("shop.py"), "").unwrap();
    fs::write(untracked.join("letter.txt"), "").unwrap();
    git(&repository, "init -q");
    git(&repository, "add shop.py");
    let mut window = Window::open(super::without_codex(&stage));
    for (folder, expected) in [(untracked, WriteScope::Workspace), (repository, WriteScope::Project)] {
        FilePicker::prepare(&window.harness.ctx, vec![folder.clone()]);
        window.key(Modifiers::COMMAND, Key::O);
        window.click(&codex_orchestrator::t!("projects-add-action"));
        window.until(|view| {
            view.projects.values().any(|known| known.project.folder == folder && known.project.access.write == expected)
        });
    }
}

#[test]
fn a_task_goes_through_a_comment_to_a_commit_without_the_file_that_was_left_out() {
    let stage = Stage::new(|request| match request.agent().as_str() {
        "Reviewer" => Reply::marked(format!("Review {}.", request.number), "Accepted"),
        _ if request.after_tool() => Reply::from(format!("Work {}.", request.number)),
        _ if request.last_user().contains("Make it 15.") => {
            Reply::shell("sed -i 's/discount = 10/discount = 15/' shop.py")
        }
        _ => Reply::shell("sed -i 's/line_20 = 20/discount = 10/' shop.py; rm test_shop.py"),
    });
    let folder = repository(&stage);
    let mut window = Window::open(stage.options());
    window.wait_for("Auto Start");
    window.key(Modifiers::COMMAND, Key::R);
    window.wait_for("touch ready");
    window.write("Add a discount");
    window.click("Start the run");

    window.wait_for("Passed on exactly these files");
    window.wait_for("Reviewer said “Accepted” on exactly these files.");
    window.wait_for("Tests were deleted: test_shop.py");
    window.wait_for("discount = 10");
    assert!(!fs::read_to_string(folder.join("shop.py")).unwrap().contains("discount"));
    assert!(!window.shows("line_2 = 2"));
    window.click("Show 16 unchanged lines");
    assert!(window.shows("line_2 = 2"));

    window.click("Side by side");
    window.click("Comment on line 20");
    window.write("Make it 15.");
    for label in ["Save the comment", "Send 1 comment…", "Send to the team"] {
        window.click(label);
    }
    window.wait_for("discount = 15");
    assert!(stage.turns_of("Builder").last().unwrap().everything().contains("shop.py:20\n> discount = 10"));

    for label in ["test_shop.py", "Leave this file out", "Commit…"] {
        window.click(label);
    }
    window.fill("Commit message", "Give a discount");
    window.click("Commit");
    window.wait("the commit", |window| window.control("Accept").is_none() && !window.shows("To review"));
    window.wait("Commit to go", |window| window.shows("Committed") && !window.shows("Commit…"));
    assert_eq!(git(&folder, "show --format=%s --name-only"), "Give a discount\n\nshop.py\n");
    assert!(fs::read_to_string(folder.join("shop.py")).unwrap().contains("discount = 15"));
    assert!(folder.join("test_shop.py").exists());
}

#[test]
fn a_direct_messages_change_is_shown_undone_and_applied_again() {
    let stage = Stage::new(|request| {
        if request.after_tool() { Reply::from("Written.") } else { Reply::shell("echo buy milk > notes.txt") }
    });
    let id = draw(&stage, "Shop", flow("start A stop").workflow(), false);
    let notes = stage.project.join("Shop/workspace/notes.txt");
    let mut window = Window::open(stage.options());
    window.handle.say(id, "shop-a".into(), Draft { text: "Write.".into(), ..Draft::default() }).wait().unwrap();
    window.click("1 file changed");
    window.wait_for("workspace/notes.txt");
    window.click("Undo these changes");
    window.wait_for("no longer in your folder");
    assert!(!notes.exists());
    window.click("Apply them again");
    window.wait_for("back in your folder");
    assert_eq!(fs::read_to_string(&notes).unwrap(), "buy milk\n");
}

#[test]
fn a_long_diff_draws_only_the_lines_in_view() {
    let line = |number: u32| {
        let text = format!("größe_{number} = \"{}\"\n", "界".repeat(number as usize % 90));
        DiffLine { kind: LineKind::Added, old_number: None, new_number: Some(number), text }
    };
    for layout in [DiffLayout::Unified, DiffLayout::SideBySide] {
        let mut diff = DiffView::new("big.py", (1..=50_000).map(line).collect());
        let mut is_styled = false;
        let mut harness = Harness::new_ui(|ui| {
            if std::mem::replace(&mut is_styled, true) {
                diff.show(ui, layout, None);
            } else {
                theme::install(ui);
            }
        });
        harness.run_steps(3);
        let drawn = harness.query_all_by_label_contains("größe_").count();
        assert!((5..100).contains(&drawn), "{drawn}");
    }
}
