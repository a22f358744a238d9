//! The inbox, on the real Codex: each way on has its effect on the run.

use codex_orchestrator::model::run::End;
use codex_orchestrator::ui::Page;
use egui::{Key, Modifiers};
use serde_json::json;

use super::{draw, have_ended};
use crate::lab::window::Window;
use crate::lab::{Flow, Reply, Stage, flow};

/// Starts each flow in a project of its own, and opens the inbox once all need the user.
fn waiting(stage: &Stage, flows: &[(&str, Flow)]) -> Window {
    let projects: Vec<_> = flows.iter().map(|(name, flow)| draw(stage, name, flow.workflow(), false)).collect();
    let mut window = Window::open(stage.options());
    for (started, project) in projects.into_iter().enumerate() {
        window.handle.start_run(project, None, Some("Go.".into())).wait().unwrap();
        window.wait_for(&if started == 0 { "1 needs you".into() } else { format!("{} need you", started + 1) });
    }
    window.key(Modifiers::NONE, Key::F8);
    window
}

#[test]
fn a_result_without_a_route_takes_the_route_that_is_picked() {
    let stage = Stage::new(|_| Reply::marked("Not sure.", "Maybe"));
    let mut flow = flow("start A [Yes] B; A [No] C").agent("A", json!({"statuses": ["Maybe"]}));
    flow.0["statuses"].as_array_mut().unwrap().push(json!({"name": "Maybe", "meaning": "Unsure."}));
    let mut window = waiting(&stage, &[("Shop", flow)]);
    window.click("Pick a route");
    window.click("No");
    window.until(have_ended);
    assert_eq!(stage.order(), "A C");
    window.expect(|window| window.shows("Nothing needs you"));
}

#[test]
fn a_held_result_is_edited_and_sent() {
    let stage = Stage::new(|_| "A rough draft.");
    let mut window = waiting(&stage, &[("Shop", flow("start A B").agent("A", json!({"forward": false})))]);
    window.click("The result that waits");
    window.wait_for("A rough draft.");
    window.click("Edit and send…");
    assert_eq!(window.control("Result").unwrap().value().as_deref(), Some("A rough draft."));
    window.fill("Result", "A polished text.");
    window.click("Send it on");
    window.until(have_ended);
    let received = stage.turns_of("B")[0].last_user();
    assert!(received.contains("A polished text.") && !received.contains("rough"), "{received}");
}

#[test]
fn an_edited_result_needs_a_route_which_its_own_status_line_can_give() {
    let stage = Stage::new(|_| "Hmm.");
    let mut window = waiting(&stage, &[("Shop", flow("start A [Yes] B; A [No] C"))]);
    window.click("Edit and send…");
    window.click("Send it on");
    window.wait_for("Choose its route: Yes, No");
    window.fill("Result", "Rather not.\n[Workflow-Status: No]");
    window.click("Send it on");
    window.until(have_ended);
    assert_eq!(stage.order(), "A A C");
}

#[test]
fn needs_of_several_projects_are_visited_in_turn_and_settled_each_in_its_own() {
    let stage = Stage::quiet();
    let asking = flow("start A ask B").node("ask", json!({"question": "Ship it?"}));
    let spent = flow("start C D").limits(json!({"turns": 1}));
    let mut window = waiting(&stage, &[("Shop", asking), ("Atlas", spent)]);
    assert_eq!(window.nav().project.as_deref(), Some("Shop"));
    window.key(Modifiers::NONE, Key::F8);
    assert_eq!(window.nav().project.as_deref(), Some("Atlas"));

    window.wait_for("Reject and end here");
    window.fill("Your reply", "Yes, on Monday.");
    window.click("Approve and continue");
    window.wait_for("1 needs you");
    stage.await_requests(3);
    assert!(stage.turns_of("B")[0].last_user().contains("Yes, on Monday."));
    window.click("Renew the budget");
    window.until(have_ended);
    assert_eq!(stage.order(), "A C B D");
}

#[test]
fn a_result_is_skipped_and_a_run_is_stopped() {
    let stage = Stage::quiet();
    let mut window = waiting(&stage, &[("Shop", flow("start A B").agent("A", json!({"forward": false})))]);
    let end = |window: &mut Window, action| {
        window.click("More options");
        window.click(action);
        window.until(have_ended);
        window.handle.view().projects[&"Shop".into()].state.run.as_ref().unwrap().end
    };
    assert_eq!(end(&mut window, "Skip this"), Some(End::Skipped));
    window.click("Auto Start");
    window.click("From the chat");
    assert_eq!(end(&mut window, "Stop the run"), Some(End::Stopped));
    assert_eq!(stage.order(), "A A");
}

#[test]
fn an_approval_is_counted_and_leads_to_its_chat() {
    let stage = Stage::new(|_| Reply::escalate("true", "To check something."));
    let mut window = waiting(&stage, &[("Shop", flow("start A"))]);
    window.nav().page = Page::Setup;
    window.click("Answer in the chat");
    assert_eq!(window.nav().page, Page::Chat);
    window.wait_for("To check something.");
}

#[test]
fn an_unknown_status_is_called_so_and_a_route_is_picked_by_keys() {
    let stage = Stage::new(|_| Reply::marked("Let us.", "Go"));
    let mut window = waiting(&stage, &[("Shop", flow("start A [Yes] B; A [No] C"))]);
    window.wait_for("Unknown status: Go");
    window.click("Pick a route");
    [Key::ArrowDown, Key::Enter].into_iter().for_each(|key| window.key(Modifiers::NONE, key));
    window.until(have_ended);
    assert!(stage.order().ends_with("A B"), "{}", stage.order());
}

#[test]
fn a_list_stays_above_its_dialog_after_clicks_as_quick_as_a_frame() {
    let stage = Stage::new(|_| "Hmm.");
    let mut window = waiting(&stage, &[("Shop", flow("start A [Yes] B; A [No] C"))]);
    window.click("Edit and send…");
    let pos = window.control("Route").unwrap().rect().center();
    window.harness.hover_at(pos);
    for _ in 0..3 {
        window.settle();
        let (button, modifiers) = (egui::PointerButton::Primary, Modifiers::NONE);
        let click = [true, false].map(|pressed| egui::Event::PointerButton { pos, button, pressed, modifiers });
        window.harness.input_mut().events.extend(click);
    }
    window.click("No");
    window.click("Send it on");
    window.until(have_ended);
    assert_eq!(stage.order(), "A A C");
}
