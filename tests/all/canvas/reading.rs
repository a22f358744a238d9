//! The canvas can be read: what is painted in the whole window, for the templates and for seeded teams.

use codex_orchestrator::base::Lang;
use codex_orchestrator::ui::screens::canvas::route::passes;
use codex_orchestrator::workflow::arrange::is_error_filter;
use codex_orchestrator::workflow::patch::Patch;
use codex_orchestrator::workflow::{Kind, Workflow, templates};
use egui::epaint::TextShape;
use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Rect, Shape, TouchPhase, Vec2, vec2};
use egui_kittest::kittest::Queryable;
use serde_json::json;

use super::Board;
use super::teams::team;
use crate::lab::flow;

impl Board {
    /// Stores another workflow, as a team plan does.
    fn replace(&mut self, mut workflow: Workflow) {
        let project = self.nav().project.clone().unwrap();
        workflow.agents.iter_mut().for_each(|agent| agent.id = agent.name.as_str().into());
        let stored = self.stored();
        let empty = Workflow { id: stored.id.clone(), ..Workflow::default() };
        self.handle.edit_workflow(project.clone(), Patch::between(&stored, &empty)).wait().unwrap();
        self.handle.edit_workflow(project, Patch::between(&empty, &workflow)).wait().unwrap();
        self.settle();
        self.settle();
    }

    fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.harness.output().shapes.iter().map(|clipped| &clipped.shape)
    }

    /// The text that is painted on a card.
    fn text_on(&self, card: Rect, text: &str) -> Option<&TextShape> {
        self.shapes().find_map(|shape| match shape {
            Shape::Text(shape)
                if shape.galley.text() == text && card.contains(shape.visual_bounding_rect().center()) =>
            {
                Some(shape)
            }
            _ => None,
        })
    }

    /// All nodes are in view with their whole names, at 11 points or more, and no wire runs through one.
    #[track_caller]
    fn assert_readable(&mut self, case: &str) {
        let workflow = self.stored();
        let mut cards: Vec<Rect> = Vec::new();
        for node in workflow.nodes.iter().filter(|node| !is_error_filter(&node.kind)) {
            let title = node.kind.title();
            let name = title.to_string();
            let label = codex_orchestrator::t!("canvas-node", name = title);
            let namesakes: Vec<Rect> = self.harness.query_all_by_label(&label).map(|card| card.rect()).collect();
            let card = *namesakes.iter().find(|card| !cards.contains(card)).expect("every node is drawn");
            let text = self.text_on(card, &name).unwrap_or_else(|| panic!("{case}: {name} is not written"));
            assert!(!text.galley.elided && text.galley.size().x <= card.width(), "{case}: {name} is cut");
            assert!(text.galley.job.sections[0].format.font_id.size >= 11.0, "{case}: {name} is too small");
            assert!(cards.iter().all(|other| !other.intersects(card)), "{case}: {name} lies on another node");
            cards.push(card);
        }
        assert!(!self.shows(&codex_orchestrator::t!("canvas-minimap")), "{case}: something is out of view");
        let wires = self.shapes().filter_map(|shape| match shape {
            Shape::Path(path) if !path.closed => Some(path.points.clone()),
            Shape::LineSegment { points, .. } => Some(points.to_vec()),
            _ => None,
        });
        let wires: Vec<_> = wires.collect();
        assert!(wires.len() >= cards.len() - 1);
        for wire in wires {
            assert!(cards.iter().all(|card| !passes(&wire, card.shrink(1.5))), "{case}: {wire:?} runs through a node");
        }
    }

    fn opacity_of(&mut self, name: &str) -> u8 {
        let card = self.card(name);
        let fill = self.shapes().find_map(|shape| match shape {
            Shape::Rect(shape) if shape.rect.min.distance(card.min) < 0.1 => Some(shape.fill),
            _ => None,
        });
        fill.expect("the card is painted").a()
    }

    fn roll(&mut self, unit: MouseWheelUnit, delta: Vec2) {
        self.harness.event(Event::MouseWheel { unit, delta, phase: TouchPhase::Move, modifiers: Modifiers::NONE });
        self.harness.run_steps(40);
    }
}

#[test]
fn the_templates_and_teams_of_five_can_be_read_beside_the_log() {
    let mut board = Board::with(Workflow::default());
    for lang in [Lang::En, Lang::De] {
        for template in templates::ALL {
            let workflow = template.workflow(lang);
            let name = workflow.name.clone();
            board.replace(workflow);
            board.assert_readable(&name);
        }
    }
    board.configure(|settings| settings.language = Some(Lang::De));
    for seed in 0..12 {
        board.replace(team(seed, 5));
        board.assert_readable(&format!("seed {seed}"));
    }
    assert!(board.place_of("Baustein Start").right() < 1280.0 - 320.0, "the log is open");
}

#[test]
fn teams_of_twelve_can_be_read_on_a_large_screen() {
    let mut board = Board::with(Workflow::default());
    board.resize(1920.0, 1080.0);
    for seed in 0..12 {
        board.replace(team(seed, 12));
        board.assert_readable(&format!("seed {seed}"));
    }
}

#[test]
fn zoomed_out_a_card_shows_less_and_its_name_stays_as_large() {
    let mut board = Board::with(flow("start Softwarearchitektur").workflow());
    let card = board.card("Softwarearchitektur");
    assert!(board.text_on(card, "Waiting").is_some());
    board.point(card.center() + vec2(0.0, 100.0));
    board.harness.event(Event::Zoom(0.55));
    board.settle();
    let card = board.card("Softwarearchitektur");
    let name = board.text_on(card, "Softwarearchitektur").unwrap();
    assert!(!name.galley.elided && name.galley.job.sections[0].format.font_id.size == 11.0);
    assert!(board.text_on(card, "Waiting").is_none());
}

#[test]
fn selecting_a_card_unfolds_its_error_route_and_dims_what_it_does_not_touch() {
    let mut board = Board::with(flow("start A B [Go] C D; B [Error] A").workflow());
    assert!(!board.shows("Node Error"));
    let before = board.card("B");
    board.click_card("B", 1);
    assert!(board.shows("Node Error"));
    assert_eq!(board.card("B"), before);
    assert_eq!(
        ["Start", "A", "B", "Go", "C", "D"].map(|name| board.opacity_of(name) == 255),
        [false, true, true, true, true, false]
    );
    board.key(Modifiers::NONE, Key::Escape);
    assert!(!board.shows("Node Error") && board.opacity_of("D") == 255);

    board.replace(flow("start A [Error] Fixer").workflow());
    assert!(board.shows("Node Error"), "it is the only way to Fixer");
}

#[test]
fn an_unfolded_error_route_is_in_view() {
    let mut board = Board::with(Workflow::default());
    for seed in 1..4 {
        board.replace(team(seed, 5));
        let stage = Rect::from_x_y_ranges(240.0..=960.0, 0.0..=800.0);
        for agent in board.stored().agents.iter().filter(|agent| agent.name != "CEO") {
            board.click_card(&agent.name, 1);
            assert!(stage.contains_rect(board.card("Error")), "seed {seed}: {}", agent.name);
        }
    }
}

#[test]
fn the_wheel_zooms_at_the_pointer_and_a_touchpad_pans() {
    let mut board = Board::with(flow("start A B").workflow());
    let home = board.card("A");
    board.point(home.center());
    board.roll(MouseWheelUnit::Line, vec2(0.0, 1.0));
    let zoomed = board.card("A");
    assert!(zoomed.width() > 1.1 * home.width() && zoomed.center().distance(home.center()) < 0.5, "{zoomed:?}");
    // Windows and X11 give a touchpad's steps in fractions of a line.
    for (unit, delta) in [(MouseWheelUnit::Point, vec2(0.0, 30.0)), (MouseWheelUnit::Line, vec2(0.0, 0.4))] {
        let before = board.card("A");
        board.roll(unit, delta);
        let after = board.card("A");
        assert!((after.width() - before.width()).abs() < 0.01 && after.top() > before.top() + 10.0, "{unit:?}");
    }
}

#[test]
fn the_map_comes_when_a_card_leaves_the_view_and_leads_back() {
    const MAP: &str = "Map of the whole workflow";
    let mut board = Board::with(flow("start A B").workflow());
    let home = board.card("A");
    assert!(!board.shows(MAP));
    board.scroll(home.center(), 900.0);
    let map = board.place_of(MAP).center();
    board.click_at(map, PointerButton::Primary, 1);
    assert!(board.card("A").center().distance(home.center()) < 2.0 && !board.shows(MAP));
}

#[test]
fn the_view_fits_a_team_that_replaces_the_one_that_was_drawn() {
    let mut board = Board::with(flow("start A B").workflow());
    let middle = board.card("A").center();
    board.scroll(middle, 900.0);
    board.replace(team(1, 5));
    board.assert_readable("the new team");
}

#[test]
fn a_schedule_says_its_rule() {
    let mut board = Board::with(Workflow::default());
    let rules = [
        (json!({"every": "90m"}), "Every 90 minutes"),
        (json!({"every": "1h"}), "Every hour"),
        (json!({"daily": "02:30"}), "Daily at 02:30"),
    ];
    for (rule, words) in rules {
        board.replace(flow("schedule A").node("schedule", rule).node("schedule", json!({"task": "Look."})).workflow());
        let card = board.card("Schedule");
        assert!(board.text_on(card, words).is_some(), "{words}");
    }
}

#[test]
fn a_new_node_shows_its_problems_only_once_they_are_asked_for() {
    let mut board = Board::with(flow("start A").workflow());
    board.key(Modifiers::NONE, Key::T);
    board.click("Counter");
    assert!(matches!(board.stored().nodes[2].kind, Kind::Counter { .. }));
    let card = board.card("Counter");
    assert!(board.text_on(card, "2 problems").is_none());
    board.click("2 problems");
    let card = board.card("Counter");
    assert!(board.text_on(card, "2 problems").is_some());
}

#[test]
fn agents_that_write_side_by_side_get_a_note() {
    const NOTE: &str = "at the same time in one folder";
    let mut board = Board::with(flow("start A [Go] B; A C").workflow());
    assert!(board.shows("different files: B, C."));
    let readers = flow("start A B; A C").agent("B", json!({"read_only": true})).agent("C", json!({"read_only": true}));
    for quiet in [flow("start A [Go] B; A [Back] C"), flow("start A B; A C").limits(json!({"parallel": 1})), readers] {
        board.replace(quiet.workflow());
        assert!(!board.shows(NOTE));
    }
}
