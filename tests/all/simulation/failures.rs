//! However a failure is said or travels, it does not end in a finished run unless a route has dealt with it.

use codex_orchestrator::engine::Input;
use codex_orchestrator::model::chat::{ErrorKind, Outcome, TurnError};
use codex_orchestrator::model::inbox::{Cause, Decision};
use codex_orchestrator::model::order::Order;
use codex_orchestrator::model::run::End;
use serde_json::json;

use super::rig::Rig;
use crate::lab::flow;

fn fail(rig: &mut Rig, agent: &str) {
    rig.end(agent, Outcome::Failed(TurnError { kind: ErrorKind::Final, message: "Refused.".into() }));
}

#[test]
fn a_failure_in_a_join_hides_no_other_status_and_is_not_hidden() {
    for (routes, chosen) in [("join [Rework] Fixer", "Rework"), ("join [Error] Fixer", "Error")] {
        let paths = format!("start A B join Ship stop; A C either=5 join; C [Error] either=5; {routes}");
        let mut rig = Rig::started(&flow(&paths));
        rig.answer("A", "Built.");
        rig.answer("B", "Broken.\n[Workflow-Status: Rework]");
        fail(&mut rig, "C");
        assert!(matches!(rig.causes()[..], [Cause::MixedStatuses { .. }]), "{routes}: {:?}", rig.causes());
        assert!(rig.state.inbox_items[0].reason().to_string().contains("C: Error)"));
        assert!(rig.sent("Ship").is_empty());
        rig.decide(Decision::Send { text: None, status: Some(chosen.into()) });
        assert_eq!(rig.sent("Fixer").len(), 1, "{routes}");
    }
}

#[test]
fn a_task_in_a_join_hides_no_status() {
    let once = json!({"kind": "schedule", "task": "Look.", "once": true});
    let mut rig = Rig::started(&flow("start A join Ship; once join [Rework] Fixer").node("once", once));
    rig.answer("A", "Broken.\n[Workflow-Status: Rework]");
    assert!(matches!(rig.causes()[..], [Cause::MixedStatuses { .. }]));
}

#[test]
fn an_action_whose_status_is_error_is_a_failure() {
    let actions = json!({"actions": [{"action": "give_up", "target": "user", "status": "Error"}]});
    let answer = json!({"schema_version": 1, "status": "completed", "summary": "No compiler.", "action": "give_up",
                        "target": "user", "reason": "It is missing.", "artifacts": []});
    let given_up = |paths: &str| {
        let mut rig = Rig::started(&flow(paths).agent("A", actions.clone()));
        rig.answer("A", &answer.to_string());
        rig
    };
    for paths in ["start A", "start A stop"] {
        assert!(matches!(given_up(paths).causes()[..], [Cause::Failed { .. }]), "{paths}");
    }
    assert!(given_up("start A stop; A [Error] B").last("B").text.contains("No compiler."));
}

#[test]
fn an_error_marker_that_does_not_close_the_answer_is_asked_about() {
    for answer in ["[Workflow-Status: Error]\n\nNo compiler.", "I tried.\n[Workflow-Status: Fehler] (no compiler)"] {
        let replied = |reply: &str| {
            let mut rig = Rig::started(&flow("start A stop"));
            rig.answer("A", answer);
            assert!(rig.last("A").text.contains("[Workflow-Status: Error]"));
            rig.answer("A", reply);
            rig
        };
        assert!(matches!(replied("[Workflow-Status: Error]").causes()[..], [Cause::Failed { .. }]));
        assert_eq!(replied("Hard to say.").causes(), [Cause::UnclearStatus]);
        assert_eq!(replied("[Workflow-Status: none]").end_of_run(), Some(End::StopNode));
    }
    let mut rig = Rig::started(&flow("start A stop"));
    rig.answer("A", "The log had:\n> [Workflow-Status: Error]\nThat is mended.");
    assert_eq!(rig.end_of_run(), Some(End::StopNode));
}

#[test]
fn error_in_reply_to_the_question_for_a_status_takes_the_error_route() {
    let mut rig = Rig::started(&flow("start A [Done] stop; A [Error] B"));
    rig.answer("A", "There is no compiler.");
    rig.answer("A", "[Workflow-Status: Error]");
    assert!(rig.last("B").text.contains("There is no compiler."));
}

#[test]
fn a_turn_that_is_cut_is_taken_up_twice_and_another_error_once() {
    let other = Outcome::Failed(TurnError { kind: ErrorKind::Other, message: "Odd.".into() });
    for (outcome, turns) in [(Outcome::Interrupted, 3), (other, 2)] {
        let mut rig = Rig::started(&flow("start A stop").limits(json!({"turns": 1})));
        for _ in 0..turns {
            assert_eq!(rig.causes(), []);
            rig.end("A", outcome.clone());
        }
        assert!(matches!(rig.causes()[..], [Cause::Failed { .. }]));
        assert_eq!(rig.sent("A").len(), turns);
    }
}

#[test]
fn passing_errors_are_waited_out_for_ten_minutes_and_a_usage_limit_for_half_an_hour_at_a_time() {
    let waits = |kind: ErrorKind| {
        let mut rig = Rig::started(&flow("start A stop"));
        let mut seconds = Vec::new();
        while seconds.len() < 12 {
            rig.end("A", Outcome::Failed(TurnError { kind, message: "Later.".into() }));
            let Some(deadline) = rig.deadline else { break };
            seconds.push((deadline - rig.now) / 1000);
            rig.now = deadline;
            rig.wait(0);
        }
        seconds
    };
    assert_eq!(waits(ErrorKind::Passing), [2, 4, 8, 16, 32, 64, 120, 120, 120, 114]);
    assert_eq!(waits(ErrorKind::UsageLimit)[..7], [60, 120, 240, 480, 960, 1800, 1800]);
}

#[test]
fn a_check_that_was_cut_off_is_run_again_and_still_decides() {
    let mut rig =
        Rig::started(&flow("start A tests:pass stop").node("tests", json!({"kind": "check", "command": "t"})));
    rig.answer("A", "Built.");
    rig.give(Input::Recovered);
    assert_eq!(rig.causes(), [Cause::Restarted]);
    rig.order(Order::Resume);
    rig.check("t", 1);
    assert_eq!(rig.causes(), [Cause::CheckFailed { command: "t".into() }]);
}
