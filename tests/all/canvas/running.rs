//! From an empty window to a finished run on the real Codex.

use codex_orchestrator::model::run::End;
use codex_orchestrator::runtime::View;
use codex_orchestrator::ui::widgets::FilePicker;
use codex_orchestrator::workflow::Kind;
use egui::{Key, Modifiers, pos2, vec2};
use egui_kittest::kittest::NodeT;

use crate::lab::window::Window;
use crate::lab::{Gate, Reply, Stage};

fn end(view: &View) -> Option<End> {
    view.projects.values().next()?.state.run.as_ref()?.end
}

impl Window {
    fn drop_in(&mut self, control: &str, x: f32, y: f32) {
        let from = self.place_of(control).center();
        self.drag(from, pos2(x, y));
    }

    fn name_status(&mut self, name: &str) {
        self.fill("New status", name);
        self.fill("Meaning", &format!("This is what {name} means."));
        self.click("Add the status");
        self.click("Close the panel");
    }
}

#[test]
fn a_loop_is_drawn_runs_and_is_still_there_after_a_restart() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| match request.number {
        0 => Reply::from("First version.").after(&held),
        1 => Reply::marked("The total is wrong.", "Rework"),
        2 => "Second version.".into(),
        _ => Reply::marked("All good.", "Done"),
    });
    let mut window = Window::open(stage.options());
    window.resize(1600.0, 800.0);
    FilePicker::prepare(&window.harness.ctx, vec![stage.project.clone()]);
    window.key(Modifiers::COMMAND, Key::O);
    window.until(|view| view.projects.len() == 1);
    window.wait_for_no_dialog();
    for (name, count) in [("Builder", 1), ("Reviewer", 2)] {
        window.key(Modifiers::COMMAND, Key::N);
        window.fill("Name", name);
        window.click("Create");
        window.wait(name, |window| window.stored().agents.len() == count);
        window.wait_for_no_dialog();
    }

    window.click("Workflow");
    window.click("Draw your own");
    window.drop_in("Start", 320.0, 300.0);
    for (name, x) in [("Builder", 520.0), ("Reviewer", 740.0)] {
        let row = window
            .harness
            .root()
            .children_recursive()
            .find(|node| node.accesskit_node().label().as_deref() == Some(name));
        let row = row.unwrap().rect().center();
        window.drag(row, pos2(x, 300.0));
    }
    window.drop_in("Stop", 1120.0, 300.0);
    window.drop_in("Counter", 520.0, 420.0);
    for (name, x, y) in [("Done", 940.0, 300.0), ("Rework", 740.0, 420.0)] {
        window.drop_in("Status", x, y);
        window.name_status(name);
    }
    for (from, to) in [("Start", "Builder"), ("Builder", "Reviewer"), ("Reviewer", "Done"), ("Done", "Stop")] {
        window.wire(from, to);
    }
    for (from, to) in [("Counter", "Builder"), ("Rework", "Counter"), ("Reviewer", "Rework")] {
        window.wire(from, to);
    }
    window.click_card("Start", 2);
    window.fill("Task", "Build the shop.");
    window.click("Close the panel");
    window.expect(|window| window.shows("Ready to start") && window.shows("8 turns"));

    window.click("Auto Start");
    stage.await_requests(1);
    window.wait_for("A run is under way");
    let (wires, before) = (window.wires(), window.stored().nodes);
    let builder = window.card("Builder").center();
    window.drag(builder, builder - vec2(0.0, 60.0));
    window.key(Modifiers::NONE, Key::Delete);
    window.expect(|window| window.shows("can be moved but not"));
    assert!(window.wires() == wires && window.stored().nodes[1].pos != before[1].pos);
    gate.open();
    window.until(|view| end(view) == Some(End::StopNode));
    window.expect(|window| window.shows("Ready to start"));
    let turns = stage.model.requests();
    assert!(turns[0].last_user().contains("Build the shop.") && turns[2].last_user().contains("The total is wrong."));
    assert!(turns.len() == 4 && turns[0].chat() == turns[2].chat() && turns[0].chat() != turns[1].chat());

    let drawn = window.stored();
    drop(window);
    let mut window = Window::open(stage.options());
    window.click("Workflow");
    window.wait_for("Node Rework");
    assert_eq!(window.stored(), drawn);
    let counted = window.handle.view().projects.values().next().unwrap().state.run.as_ref().unwrap().counters.clone();
    assert_eq!(counted, [("counter".into(), 1)].into());
    window.wait_for("Reached Stop");
    window.click("Chat");
    window.wait_for("Second version.");
}

#[test]
fn a_template_runs_after_four_clicks() {
    let stage = Stage::new(|request| match request.number {
        0 => "Built, without a check script.".into(),
        1 => Reply::shell("echo true > check.sh"),
        2 => "Now with one.".into(),
        _ => Reply::marked("All good.", "Done"),
    });
    let mut window = Window::open(stage.options());
    window.open_project(&stage.project);
    window.nav().page = Default::default();
    window.click("Workflow");
    window.click("Build and review");
    window.write("Build the shop.");
    window.click("Use the template");
    window.click("Auto Start");
    window.until(|view| end(view) == Some(End::StopNode));
    let turns = stage.model.requests();
    assert!(
        turns[0].last_user().contains("Build the shop.") && turns[0].everything().contains("You implement the task")
    );
    assert!(turns[1].last_user().contains("check.sh") && turns[3].everything().contains("You review work"));
    assert!(matches!(&window.stored().nodes[0].kind, Kind::Start { text, .. } if text == "Build the shop."));
    window.click("Last run: Reached Stop, after 3 turns");
    assert_eq!(window.nav().page, codex_orchestrator::ui::Page::Runs);
}

#[test]
fn a_template_takes_the_test_command_of_the_agents_folder() {
    let stage = Stage::new(|request| match request.number {
        0 => "Built.".into(),
        1 => Reply::shell("touch mended"),
        2 => "Mended.".into(),
        _ => Reply::marked("All good.", "Done"),
    });
    let mut window = Window::open(stage.options());
    window.open_project(&stage.project);
    std::fs::write(stage.project.join("Cargo.toml"), "[package]").unwrap();
    std::fs::create_dir_all(stage.project.join("workspace")).unwrap();
    let package = r#"{"scripts": {"test": "ls mended"}}"#;
    std::fs::write(stage.project.join("workspace/package.json"), package).unwrap();
    window.click("Build and review");
    window.write("Build the shop.");
    window.wait_for("Found from package.json");
    assert!(window.shows("npm test") && window.shows("at most 10 turns"), "{:#?}", window.labels());
    window.click("Use the template");
    window.click("Auto Start");
    window.until(|view| end(view) == Some(End::StopNode));
    let turns = stage.model.requests();
    assert!(turns[0].everything().contains("    npm test") && !turns[0].everything().contains("check.sh"));
    assert!(turns.len() == 4 && turns[1].last_user().contains("ls mended"));
}
