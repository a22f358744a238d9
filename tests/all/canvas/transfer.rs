//! Import and export in the window.

use codex_orchestrator::base::Lang;
use codex_orchestrator::ui::Page;
use codex_orchestrator::ui::widgets::FilePicker;
use codex_orchestrator::workflow::{IfHeld, Workflow, file, templates};
use egui::{Event, Key, Modifiers};
use serde_json::json;

use super::Board;
use crate::lab::flow;

impl Board {
    fn pick(&mut self, item: &str, name: &str) {
        FilePicker::prepare(&self.harness.ctx, vec![self.folder.path().join(name)]);
        self.click("More workflow actions");
        self.click(item);
    }
}

fn foreign() -> String {
    flow("start C check stop")
        .node("check", json!({"command": "make deploy"}))
        .agent("C", json!({"if_held": "queue"}))
        .0
        .to_string()
}

#[test]
fn an_import_shows_its_commands_and_keeps_a_copy_of_what_it_replaces() {
    let mut board = Board::with(flow("start A B").workflow());
    let before = board.stored();
    std::fs::write(board.folder.path().join("bad.json"), foreign().replace("command", "comand")).unwrap();
    board.pick("Import a workflow…", "bad.json");
    board.wait_for("“comand”");
    board.click("Close");

    let utf16: Vec<u8> = format!("\u{feff}{}", foreign()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(board.folder.path().join("good.json"), utf16).unwrap();
    board.pick("Import a workflow…", "good.json");
    board.wait_for("make deploy");
    assert!(board.shows("importing approves them"));
    assert_eq!(board.stored().nodes, before.nodes);
    board.click("Replace this one");
    board.click("Import");
    board.wait("the import", |window| window.wires() == "start>C C>check check>stop");
    assert_eq!(board.stored().agents[2].if_held, IfHeld::Ask);
    let copy =
        std::fs::read_dir(board.folder.path().join("Shop/.codex-orchestrator/workflows")).unwrap().next().unwrap();
    assert_eq!(file::parse(&std::fs::read_to_string(copy.unwrap().path()).unwrap()).unwrap(), file::portable(&before));
    board.wait_for_no_dialog();
    board.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(file::portable(&board.stored()), file::portable(&before));

    board.pick("Export the workflow…", "out.json");
    let out = board.folder.path().join("out.json");
    board.wait("the file", |_| out.exists());
    assert_eq!(std::fs::read_to_string(out).unwrap(), file::export(&before));
}

#[test]
fn a_template_takes_its_task_at_once_and_can_replace_another() {
    let mut board = Board::with(flow("start A").workflow());
    for (template, task) in [("Parallel reviews", "Review it."), ("Counted dialogue", "Tabs or spaces?")] {
        ["More workflow actions", "Templates…", template].into_iter().for_each(|label| board.click(label));
        if template == "Counted dialogue" {
            assert!(board.shows("Review it."), "the typed task is kept");
            board.key(egui::Modifiers::COMMAND, egui::Key::A);
        }
        board.write(task);
        board.click("Replace this one");
        board.click("Use the template");
        board.wait(task, |window| json!(window.stored().nodes[0].kind)["text"] == task);
        board.wait_for("Ready to start");
    }
    assert_eq!(board.wires(), "start>author author>critic critic>rounds rounds>author");
}

#[test]
fn a_template_that_is_added_below_gives_its_task_to_the_start_that_is_there() {
    let mut board = Board::with(flow("start A").workflow());
    ["More workflow actions", "Templates…", "Parallel reviews"].into_iter().for_each(|label| board.click(label));
    board.write("Review it.");
    board.click(&codex_orchestrator::t!("canvas-add-below"));
    board.click("Use the template");
    board.wait("the task", |window| window.stored().task() == Some("Review it."));
}

#[test]
fn a_pasted_command_needs_approval_too() {
    let mut board = Board::with(Workflow::default());
    board.harness.event(Event::Paste(foreign()));
    board.wait_for("importing approves them");
    board.click("Cancel");
    assert_eq!(board.stored().nodes, []);
}

#[test]
fn the_projects_agents_can_play_a_templates_roles() {
    let mut team =
        flow("Pro Contra").agent("Pro", json!({"prompt": ""})).agent("Contra", json!({"prompt": "Object."})).workflow();
    (team.nodes, team.wires) = Default::default();
    let mut board = Board::with(team);
    ["Counted dialogue", "As Author", "Pro", "As Critic", "Contra"].into_iter().for_each(|label| board.click(label));
    board.fill("Rounds", "5");
    board.fill("Task", "Tabs or spaces?");
    board.key(Modifiers::COMMAND, Key::Enter);
    board.wait("the template", |window| !window.stored().nodes.is_empty());
    let stored = board.stored();
    let [pro, contra] = &stored.agents[..] else { panic!("{:?}", stored.agents) };
    assert!(pro.prompt.starts_with("You work out an answer") && contra.prompt == "Object.");
    let nodes = json!(stored.nodes);
    assert_eq!(
        json!([nodes[0]["text"], nodes[1]["agent"], nodes[2]["agent"], nodes[3]["limit"]]),
        json!(["Tabs or spaces?", "Pro", "Contra", 5])
    );
}

#[test]
fn a_folder_is_typed_where_the_system_has_no_file_dialog() {
    let mut board = Board::with(flow("start A").workflow());
    let folders = ["First", "Second"].map(|name| board.folder.path().join(name));
    folders.iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
    board.nav().page = Page::Chat;
    FilePicker::prepare(&board.harness.ctx, Vec::new());
    board.key(Modifiers::COMMAND, Key::O);
    board.wait_for("did not open");
    board.write(&folders[0].with_file_name("Fir").to_string_lossy());
    board.key(Modifiers::NONE, Key::Enter);
    board.wait_for("There is no folder");
    board.write("st ");
    board.key(Modifiers::NONE, Key::Enter);
    board.wait_for("How should your team work?");

    board.click("Project");
    board.write(&format!("\"{}\"", folders[1].display()));
    board.click("Add this folder");
    board.until(|view| view.projects.len() == 3);
}

#[test]
fn a_rehearsal_shows_the_whole_template_and_gives_the_view_back() {
    let mut board = Board::with(templates::ALL[0].workflow(Lang::En));
    let before = board.card("Start");
    board.click("Rehearse");
    board.wait_for("What does Builder do?");
    assert!(board.card("Start").left() > 240.0 && board.card("Stop").right() < 1280.0 - 288.0);
    board.resize(960.0, 600.0);
    ["Answers", "Passes"].into_iter().for_each(|choice| board.click(choice));
    board.resize(1280.0, 800.0);
    board.key(Modifiers::NONE, Key::Escape);
    board.wait_for("Runs appear here");
    assert!(!board.shows("Start over"));
    assert_eq!(board.card("Start"), before);
}

#[test]
fn a_night_that_cannot_be_repaired_ends_with_the_user() {
    let mut board = Board::with(templates::ALL[3].workflow(Lang::En));
    ["Rehearse", "Skip ahead"].into_iter().for_each(|choice| board.click(choice));
    ["Fails", "Answers"].repeat(4).into_iter().for_each(|choice| board.click(choice));
    assert!(board.shows("The nightly check still fails") && board.shows("Check → Fixer"), "{:#?}", board.labels());
    board.click("Reject");
    board.wait_for("Skip ahead");
}

#[test]
fn a_nightly_job_becomes_a_workflow_of_its_own_where_no_other_stop_ends_it() {
    let mut board = Board::with(flow("start A stop").workflow());
    for label in ["More workflow actions", "Templates…", "Nightly job", "Use the template"] {
        board.click(label);
    }
    board.wait("the new workflow", |window| window.stored().name == "Nightly job");
    assert!(!board.wires().contains("start>"), "{}", board.wires());
}
