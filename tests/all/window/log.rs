//! The event log and the handoff log.

use codex_orchestrator::base::text::sha256;
use codex_orchestrator::runtime::log::Query;
use codex_orchestrator::ui::Page;
use codex_orchestrator::ui::widgets::FilePicker;

use serde_json::Value;

use super::{draw, have_ended, note_lines, run_demo, without_codex};
use crate::lab::window::Window;
use crate::lab::{Stage, flow};

fn lines(window: &Window) -> Vec<usize> {
    let number = |label: &String| label.strip_prefix("Line ")?.strip_suffix('.')?.parse().ok();
    window.labels().iter().filter_map(number).collect()
}

fn scroll_up(window: &mut Window, points: f32) {
    window.scroll(egui::pos2(1100.0, 400.0), points);
}

#[test]
fn a_long_log_follows_its_end_and_loads_older_lines_without_a_jump() {
    let stage = Stage::quiet();
    let project = draw(&stage, "Shop", flow("start A").workflow(), false);
    note_lines(&stage, &project, 0..1200);
    let mut window = Window::open(without_codex(&stage));
    window.wait_for("Line 1199.");
    note_lines(&stage, &project, 1200..1210);
    window.wait_for("Line 1209.");
    assert!(lines(&window).len() < 40);

    scroll_up(&mut window, 28.0 * 450.0);
    let in_view = lines(&window);
    assert!((730..745).contains(&in_view[0]), "{in_view:?}");
    note_lines(&stage, &project, 1210..1220);
    window.until(|view| view.projects[&project].last_seq == 1220);
    assert_eq!(lines(&window), in_view);
    window.wait("the first line", |window| {
        scroll_up(window, 28.0 * 450.0);
        window.shows("Line 0.")
    });
    window.click("Jump to the newest line");
    window.wait_for("Line 1219.");
}

#[test]
fn the_filter_searches_all_of_the_log_and_clearing_outlasts_a_restart() {
    let stage = Stage::quiet();
    let project = draw(&stage, "Shop", flow("start A").workflow(), false);
    note_lines(&stage, &project, 0..1200);
    let mut window = Window::open(without_codex(&stage));
    window.click("Only problems");
    window.wait("the problems", |window| lines(window) == [0, 1000]);
    window.click("Only problems");
    window.fill("Filter the log", " 177.  LINE");
    window.wait("the matches", |window| lines(window) == [177, 1177]);
    window.click("Log actions");
    window.click("Clear…");
    window.click("Clear");
    window.wait_for("No line matches");
    drop(window);

    note_lines(&stage, &project, 1200..1201);
    let mut window = Window::open(without_codex(&stage));
    window.wait("the one new line", |window| lines(window) == [1200]);
    let query = Query { project, ..Query::default() };
    assert_eq!(window.handle.log_lines(query, 0..=1200, 10).wait(), Ok(Vec::new()));
}

#[test]
fn a_line_leads_to_its_agents_chat() {
    let stage = Stage::quiet();
    let mut window = Window::open(without_codex(&stage));
    run_demo(&mut window);
    window.click("Reviewer answered");
    let (view, nav) = (window.handle.view(), window.nav());
    let workflow = &view.projects[nav.project.as_ref().unwrap()].project.workflow;
    assert_eq!((nav.page, &*workflow.agent(nav.agent.as_ref().unwrap()).unwrap().name), (Page::Chat, "Reviewer"));
}

#[test]
fn the_handoff_log_exports_hashes_and_never_the_text() {
    const ANSWER: &str = "Geheimes Ergebnis: Größe 7.";
    let stage = Stage::new(|_| ANSWER);
    let project = draw(&stage, "Shop", flow("start A B").workflow(), false);
    let mut window = Window::open(stage.options());
    let run = window.handle.start_run(project, None, Some("Go.".into())).wait().unwrap();
    window.until(have_ended);
    window.click("Handoffs");
    window.click("Confirmed for B");
    window.wait_for("Turn ID");
    window.click("Close");
    let path = stage.dir.join("handoffs.json");
    FilePicker::prepare(&window.harness.ctx, vec![path.clone()]);
    window.click("Log actions");
    window.click("Export the handoff log…");
    window.wait_for("4 entries exported");

    let text = std::fs::read_to_string(path).unwrap();
    let [.., attempt, confirmation] = &serde_json::from_str::<Vec<Value>>(&text).unwrap()[..] else { panic!("{text}") };
    assert!(!text.contains("Geheim"));
    assert_eq!((&attempt["event"], &confirmation["event"]), (&"attempt".into(), &"confirmation".into()));
    assert_eq!((&attempt["id"], &attempt["run"]), (&confirmation["id"], &run.to_string().into()));
    assert_eq!(attempt["answer"], serde_json::json!({"bytes": ANSWER.len(), "sha256": sha256(ANSWER)}));
    assert_eq!(attempt["sent"]["sha256"], sha256(&stage.turns_of("B")[0].last_user()));
    assert!(confirmation["turn"].is_string());
}

#[test]
fn a_turn_is_one_line_of_the_log_until_it_is_unfolded() {
    let stage = Stage::quiet();
    let mut window = Window::open(without_codex(&stage));
    run_demo(&mut window);
    window.wait_for("Reviewer answered");
    let shows_progress = |window: &Window| window.labels().iter().any(|label| label.ends_with(" is working"));
    window.wait("every turn to be folded", |window| !shows_progress(window));
    window.click("Details of the turn");
    window.expect(shows_progress);
}

#[test]
fn a_text_fields_menu_selects_its_text() {
    let stage = Stage::quiet();
    draw(&stage, "Shop", flow("start A").workflow(), false);
    let mut window = Window::open(without_codex(&stage));
    window.fill("Filter the log", "first words");
    window.control("Filter the log").unwrap().click_secondary();
    window.settle();
    assert!(window.shows("Cut") && window.control("Cut").is_none());
    window.click("Select all");
    window.write("second");
    window
        .expect(|window| window.shows("second") && !window.labels().iter().any(|label| label.contains("first words")));
}

#[test]
fn a_number_field_has_that_menu_too() {
    let stage = Stage::quiet();
    let mut window = Window::open(without_codex(&stage));
    window.nav().page = codex_orchestrator::ui::Page::Settings;
    window.click(&codex_orchestrator::t!("settings-codex"));
    window.control(&codex_orchestrator::t!("queue-setting-turns")).unwrap().click_secondary();
    window.settle();
    window.click("Select all");
    window.write("7");
    window.key(egui::Modifiers::NONE, egui::Key::Enter);
    window.until(|view| view.settings.turns_at_once == 7);
}
