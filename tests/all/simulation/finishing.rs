//! When a run counts as finished: Stop, the last attempt at a Counter, and work that the user gives up.

use codex_orchestrator::model::inbox::{Cause, Decision};
use codex_orchestrator::model::order::Order;
use codex_orchestrator::model::run::End;
use serde_json::json;

use super::rig::Rig;
use crate::lab::{Flow, flow};

fn with_tools(paths: &str) -> Flow {
    let mut flow = flow(paths);
    if paths.contains("check") {
        flow = flow.node("check", json!({"command": "tests"}));
    }
    if paths.contains("ask") {
        flow = flow.node("ask", json!({"question": "Ship it?"}));
    }
    flow
}

/// A run in which A has answered, and then B, whose answer reaches Stop.
fn stopped_by_b(other_branch: &str) -> Rig {
    let mut rig = Rig::started(&with_tools(&format!("start A B stop; {other_branch}")));
    rig.answer("A", "Built.");
    rig.answer("B", "Documented.");
    assert_eq!(rig.end_of_run(), None);
    rig
}

#[test]
fn work_under_way_at_stop_is_carried_out_with_its_question_for_a_status() {
    let mut rig = stopped_by_b("A C [Done] stop");
    rig.answer("C", "Reviewed.");
    rig.answer("C", "[Workflow-Status: Done]");
    assert_eq!(rig.end_of_run(), Some(End::StopNode));
}

#[test]
fn stop_does_not_hide_a_failed_check_a_question_or_a_rejection() {
    let mut rig = stopped_by_b("A check:pass stop");
    rig.check("tests", 1);
    assert_eq!(rig.causes(), [Cause::CheckFailed { command: "tests".into() }]);

    let mut rig = stopped_by_b("A ask stop");
    rig.decide(Decision::Reject(String::new()));
    assert_eq!(rig.end_of_run(), Some(End::Rejected));

    let mut rig = Rig::started(&with_tools("start A B stop; A ask stop"));
    rig.answer("A", "Built.");
    rig.decide(Decision::Reject(String::new()));
    rig.answer("B", "Documented.");
    assert_eq!(rig.end_of_run(), Some(End::Rejected));
}

#[test]
fn work_left_at_stop_is_named_once_the_rest_is_done_and_resuming_does_all_of_it() {
    let mut rig = stopped_by_b("A C D E; A Slow");
    rig.answer("C", "Translated.");
    assert!(rig.causes().is_empty(), "Slow is still at work");
    rig.answer("Slow", "Late.");
    let reason = rig.state.inbox_items[0].reason().to_string();
    assert!(reason.ends_with("the result of C has not gone to D."), "{reason}");
    assert!(rig.state.is_paused() && rig.sent("D").is_empty());

    rig.order(Order::Resume);
    rig.answer("D", "Checked.");
    rig.answer("E", "Shipped.");
    assert_eq!(rig.end_of_run(), Some(End::StopNode));
}

#[test]
fn resuming_an_ordinary_pause_does_not_overrule_stop() {
    let mut rig = stopped_by_b("A C D");
    rig.order(Order::Pause);
    rig.order(Order::Resume);
    rig.answer("C", "Translated.");
    assert!(matches!(rig.causes()[..], [Cause::AfterStop { .. }]));
}

#[test]
fn the_answer_at_stop_takes_its_other_wires_but_none_that_leads_back() {
    let paths =
        "start Builder Reviewer [Done] stop; Reviewer rounds=5 Builder; Reviewer [Done] Notifier [Error] Builder";
    let mut rig = Rig::started(&flow(paths));
    rig.answer("Builder", "Built.");
    rig.answer("Reviewer", "Good.\n[Workflow-Status: Done]");
    rig.answer("Notifier", "Told them.");
    assert_eq!((rig.end_of_run(), rig.sent("Builder").len()), (Some(End::StopNode), 1));
    assert!(rig.state.run.unwrap().counters.is_empty());
}

#[test]
fn stop_ends_schedules_and_only_names_a_half_filled_join() {
    let workflow = flow("start A B stop; A C join D; schedule E join");
    let mut rig = Rig::started(&workflow.node("schedule", json!({"every": "1h", "task": "Look."})));
    rig.answer("A", "Built.");
    rig.answer("B", "Documented.");
    rig.wait(120);
    rig.answer("C", "Translated.");
    assert_eq!((rig.end_of_run(), rig.sent("E").len()), (Some(End::StopNode), 0));
    assert!(rig.log.contains(&"A Join was left half filled, with: C".to_owned()), "{:?}", rig.log);
}

#[test]
fn the_last_attempt_is_judged_wherever_its_counter_stands() {
    let spent = [Cause::CounterSpent { limit: 1 }];
    let mut rig = Rig::started(&with_tools("start A check:fail rounds=1 A"));
    for attempt in ["One.", "Two."] {
        rig.answer("A", attempt);
        rig.check("tests", 1);
    }
    assert_eq!(rig.causes(), spent);

    let mut rig = Rig::started(&with_tools("start A ask:rejected rounds=1 A"));
    for attempt in ["One.", "Two."] {
        rig.answer("A", attempt);
        rig.decide(Decision::Reject(String::new()));
    }
    assert_eq!(rig.causes(), spent);

    for (paths, reviews) in [("start A B [Rework] rounds=1 A", 2), ("start A rounds=1 B [Rework] A; B [Done] stop", 1)]
    {
        let mut rig = Rig::started(&flow(paths));
        rig.answer("A", "One.");
        rig.answer("B", "No.\n[Workflow-Status: Rework]");
        rig.answer("A", "Two.\n[Workflow-Status: Rework]");
        if reviews == 2 {
            rig.answer("B", "Still no.\n[Workflow-Status: Rework]");
        }
        assert_eq!(rig.causes(), spent, "{paths}");
    }
}

#[test]
fn a_last_attempt_that_passes_finishes_the_run() {
    let mut rig = Rig::started(&with_tools("start A check:fail rounds=1 A"));
    for (attempt, exit_code) in [("One.", 1), ("Two.", 0)] {
        rig.answer("A", attempt);
        rig.check("tests", exit_code);
    }
    assert_eq!(rig.end_of_run(), Some(End::AllDone));
}

#[test]
fn a_run_with_skipped_work_is_not_finished() {
    let mut rig = Rig::started(&with_tools("start A check:pass stop"));
    rig.answer("A", "Built.");
    rig.check("tests", 1);
    rig.decide(Decision::Skip);
    assert_eq!(rig.end_of_run(), Some(End::Skipped));

    let mut rig = stopped_by_b("A C D");
    rig.answer("C", "Translated.");
    rig.decide(Decision::Skip);
    assert_eq!(rig.end_of_run(), Some(End::Skipped));
    assert!(!End::Skipped.is_finished());
}
