//! Selecting, moving, wiring and configuring.

use codex_orchestrator::workflow::Kind;
use egui::{Event, Key, Modifiers, PointerButton, vec2};
use serde_json::json;

use super::Board;
use crate::lab::flow;

const BARE: Modifiers = Modifiers::NONE;
const CONTROL: Modifiers = Modifiers::COMMAND;

#[test]
fn a_wire_is_drawn_refused_with_its_reason_and_deleted() {
    let mut board = Board::with(flow("start A; B").workflow());
    board.wire("A", "B");
    assert_eq!(board.wires(), "start>A A>B");

    let (from, to) = (board.pin("B", "Output of B"), board.card("A").center());
    board.hold(from, to);
    board.wait_for("This loop would never end");
    board.let_go(to);
    board.wire("A", "B");
    assert!(board.shows("already has a wire"));
    assert_eq!(board.wires(), "start>A A>B");

    let middle = board.between("Start", "A");
    board.click_at(middle, PointerButton::Primary, 2);
    assert!(board.shows("Start → A"));
    board.key(BARE, Key::Delete);
    assert_eq!(board.wires(), "A>B");
    board.key(CONTROL, Key::Z);
    assert_eq!(board.wires(), "start>A A>B");
    board.key(CONTROL | Modifiers::SHIFT, Key::Z);
    assert_eq!(board.wires(), "A>B");
}

#[test]
fn a_tool_is_dropped_into_a_wire_and_a_loose_wire_offers_the_next_node() {
    let mut board = Board::with(flow("start A B").workflow());
    board.key(BARE, Key::T);
    let (tool, wire) = (board.place_of("Counter").center(), board.between("A", "B"));
    board.drag(tool, wire);
    assert_eq!(board.wires(), "start>A A>counter counter>B");
    let counter = board.card("Counter");
    assert!(!counter.intersects(board.card("A")) && !counter.intersects(board.card("B")));
    board.key(BARE, Key::A);

    let second = board.pin("Counter", "Output “done” of Counter");
    board.drag(second, second + vec2(160.0, 20.0));
    board.click("Stop");
    assert_eq!(board.wires(), "start>A A>counter counter>B counter:2>stop");
    (0..3).for_each(|_| board.key(CONTROL, Key::Z));
    assert_eq!(board.wires(), "start>A A>B");
}

#[test]
fn a_box_selects_and_the_selection_moves_on_the_grid_and_is_copied() {
    let mut board = Board::with(flow("start A B").workflow());
    let (before, a, b) = (board.stored(), board.card("A"), board.card("B"));
    board.drag(a.left_top() - vec2(40.0, 10.0), b.right_bottom() + vec2(40.0, 10.0));
    board.drag(a.center(), a.center() + vec2(3.0, 97.0));
    board.key(BARE, Key::ArrowRight);
    let shifts = |board: &mut Board| -> Vec<_> {
        let now = board.stored().nodes;
        before
            .nodes
            .iter()
            .zip(now)
            .map(|(before, now)| egui::Vec2::from(now.pos.unwrap()) - before.pos.unwrap().into())
            .collect()
    };
    assert_eq!(shifts(&mut board), [vec2(0.0, 0.0), vec2(20.0, 100.0), vec2(20.0, 100.0)]);

    board.harness.event(Event::Copy);
    board.harness.step();
    let commands = &board.harness.output().platform_output.commands;
    let Some(egui::OutputCommand::CopyText(copied)) = commands.first().cloned() else { panic!("{commands:?}") };
    board.point(a.center() - vec2(0.0, 150.0));
    board.harness.event(Event::Paste(copied));
    board.settle();
    assert_eq!((board.wires(), board.stored().agents.len()), ("start>A A>B A-2>B-2".into(), 2));
    board.key(BARE, Key::Delete);
    assert_eq!(board.stored().nodes.len(), 3);
}

#[test]
fn the_view_pans_zooms_and_fits() {
    let mut board = Board::with(flow("start A B").workflow());
    let (home, empty) = (board.card("A"), board.card("A").center() + vec2(160.0, 0.0));
    board.point(empty);
    board.button(empty, PointerButton::Middle, true);
    [20.0, 60.0].into_iter().for_each(|x| board.point(empty + vec2(x, 0.0)));
    board.button(empty + vec2(60.0, 0.0), PointerButton::Middle, false);
    assert_eq!(board.card("A"), home.translate(vec2(60.0, 0.0)));
    board.harness.event(Event::Zoom(0.5));
    board.settle();
    assert_eq!(board.card("A").size(), home.size() / 2.0);
    board.key(BARE, Key::F);
    assert_eq!(board.card("A"), home);
}

#[test]
fn typing_in_the_side_panel_is_saved_and_undone_as_one_step() {
    let mut board = Board::with(flow("start A check stop").node("check", json!({"command": ""})).workflow());
    board.click("One problem");
    assert!(board.shows("Enter the command"));
    board.click_card("Check", 2);
    board.fill("Check command", "make");
    board.write(" test");
    board.key(BARE, Key::Backspace);
    assert_eq!(board.stored().nodes[2].kind, Kind::Check { command: "make tes".into(), timeout_seconds: None });
    assert!(board.shows("Ready to start"));
    board.click("Undo");
    assert!(board.shows("One problem"));

    board.click_card("A", 1);
    board.click("Wire to…");
    board.click("Stop");
    board.click("Remove the wire to Check");
    assert_eq!(board.wires(), "start>A check>stop A>stop");
}

#[test]
fn the_picker_sets_a_date_and_shows_the_next_run() {
    let mut board =
        Board::with(flow("schedule A").node("schedule", json!({"at": "2099-01-10 07:30", "task": "Look."})).workflow());
    board.click_card("Schedule", 2);
    board.click("Next month");
    board.click("14");
    board.fill("Hour", "21");
    board.key(BARE, Key::Enter);
    let when = |board: &mut Board| json!(board.stored().nodes[0].kind);
    assert_eq!(when(&mut board)["at"], "2099-02-14 21:30");
    assert!(board.shows("14 Feb 2099, 21:30"));
    board.click("When");
    board.click("Daily");
    assert_eq!(when(&mut board), json!({"kind": "schedule", "task": "Look.", "daily": "21:30"}));
}

#[test]
fn a_status_is_renamed_everywhere_and_its_deletion_names_its_uses() {
    let mut board = Board::with(flow("start A [Go] B [Done] stop").workflow());
    board.key(BARE, Key::S);
    board.fill("Name of Go", "done");
    assert!(board.shows("There is already a status"));
    let label = board.card("Go");
    board.fill("Name of Go", "Onward");
    board.key(BARE, Key::Enter);
    let wider = board.card("Onward");
    assert!(wider.width() > label.width() && wider.center() == label.center());
    assert_eq!(board.stored().nodes[2].kind, Kind::Status { status: "Onward".into() });
    board.click("A may give it");
    assert_eq!(board.stored().agents[0].statuses, ["Done"]);
    board.click("Delete Done");
    assert!(board.shows("The wire B → Done"));
    board.click("Delete");
    assert_eq!((board.wires(), board.stored().agents[0].statuses.len()), ("start>A A>A-Go A-Go>B".into(), 0));
}

#[test]
fn limits_are_set_in_the_side_panel() {
    let mut board = Board::with(flow("start A").workflow());
    board.click("More workflow actions");
    board.click("Limits");
    board.click("Limit the turns");
    board.fill("Value: Limit the turns", "12");
    board.key(BARE, Key::Enter);
    assert_eq!(board.stored().limits.turns, Some(12));
}

#[test]
fn a_board_shows_one_agents_routes_of_the_same_graph() {
    let mut board = Board::with(flow("start A B [Go] C D").workflow());
    board.click_card("B", 1);
    board.key(BARE, Key::D);
    let shown = |board: &Board| {
        ["Start", "A", "B", "Go", "C", "D"].map(|name| board.control(&format!("Node {name}")).is_some())
    };
    assert_eq!(shown(&board), [false, false, true, true, true, false]);
    let (rail, canvas) = (board.place_of("D").center(), board.card("B").center() + vec2(220.0, 0.0));
    board.drag(rail, canvas);
    board.wire("B", "D");
    assert_eq!((board.wires(), board.stored().nodes.len()), ("start>A A>B B>B-Go B-Go>C C>D B>D".into(), 6));
    let stored = board.stored();
    let card = board.card("C");
    board.drag(card.center(), card.center() - vec2(200.0, 0.0));
    assert!(board.card("C").left() < card.left() - 150.0 && board.stored() == stored, "a board has places of its own");
    board.click("D");
    assert!(board.shows("The answers of D go nowhere yet"));

    board.click("Team");
    board.click("A");
    assert_eq!(shown(&board), [true; 6]);
}

#[test]
fn the_bar_fits_the_smallest_window() {
    let mut board = Board::with(flow("start Qualitätssicherung").workflow());
    board.nav().agent = Some("agent0".into());
    board.resize(720.0, 480.0);
    assert!(board.place_of("Arrange").right() <= board.place_of("Rehearse").left());
    board.click_card("Start", 1);
    board.key(BARE, Key::Delete);
    let count = board.stored().nodes.len();
    board.click("More workflow actions");
    board.click("Undo");
    assert_eq!(board.stored().nodes.len(), count + 1);
}

#[test]
fn a_wire_is_drawn_by_clicking_one_pin_and_then_another() {
    let mut board = Board::with(flow("start A; B; C").workflow());
    let click = |board: &mut Board, node: &str, label: &str| {
        let pin = board.pin(node, label);
        board.click_at(pin, PointerButton::Primary, 1);
    };
    click(&mut board, "A", "Output of A");
    click(&mut board, "B", "Input of B");
    click(&mut board, "C", "Input of C");
    click(&mut board, "B", "Output of B");
    assert_eq!(board.wires(), "start>A A>B B>C");

    click(&mut board, "C", "Output of C");
    click(&mut board, "A", "Input of A");
    assert!(board.shows("This loop would never end"));
    click(&mut board, "A", "Output of A");
    board.key(BARE, Key::Escape);
    board.click_card("C", 1);
    assert_eq!(board.wires(), "start>A A>B B>C");
}

#[test]
fn a_rehearsal_follows_the_users_choices_and_stores_nothing() {
    let tools = flow("start A check:pass B [Done] ask stop; check:fail n=1 A; B [Rework] n");
    let mut board = Board::with(
        tools.node("check", json!({"command": "true"})).node("ask", json!({"question": "Ship it?"})).workflow(),
    );
    board.click("Rehearse");
    ["Answers", "Fails", "Answers", "Passes", "Rework"].into_iter().for_each(|choice| board.click(choice));
    assert!(board.shows("The Counter is used up") && board.shows("Turns: 3 of at most 4"));
    ["Back", "Done"].into_iter().for_each(|choice| board.click(choice));
    assert!(board.shows("Ship it?"));
    board.click("Reply");
    assert!(board.shows("Reached Stop"));
    assert!(board.handle.view().projects.values().all(|project| project.state.run.is_none()));
}

#[test]
fn the_turns_at_once_are_set_with_the_other_limits() {
    let mut board = Board::with(flow("start A").workflow());
    ["More workflow actions", "Limits"].into_iter().for_each(|label| board.click(label));
    for (typed, stored) in [("3", Some(3)), ("0", Some(1)), ("8", None)] {
        board.fill("Turns at once", typed);
        board.key(BARE, Key::Enter);
        assert_eq!(board.stored().limits.parallel, stored);
    }
}
