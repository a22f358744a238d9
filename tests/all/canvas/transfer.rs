//! Import and export in the window.

use codex_orchestrator::model::file;
use codex_orchestrator::model::workflow::{IfHeld, Workflow};
use codex_orchestrator::ui::widgets::FilePicker;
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
    board.click("Import");
    board.wait("the import", |window| window.wires() == "start>C C>check check>stop");
    assert_eq!(board.stored().agents[2].if_held, IfHeld::Ask);
    let copy =
        std::fs::read_dir(board.folder.path().join("Shop/.codex-orchestrator/workflows")).unwrap().next().unwrap();
    assert_eq!(file::parse(&std::fs::read_to_string(copy.unwrap().path()).unwrap()).unwrap(), file::portable(&before));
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
        board.write(task);
        board.click("Use the template");
        board.wait(task, |window| json!(window.stored().nodes[0].kind)["text"] == task);
        assert!(board.shows("Ready to start"));
    }
    assert_eq!(board.wires(), "start>author author>critic critic>rounds rounds>author");
}

#[test]
fn a_pasted_command_needs_approval_too() {
    let mut board = Board::with(Workflow::default());
    board.harness.event(Event::Paste(foreign()));
    board.wait_for("importing approves them");
    board.click("Cancel");
    assert_eq!(board.stored().nodes, []);
}
