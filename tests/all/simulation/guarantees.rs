//! Promises of `docs/guarantees.md` that the engine keeps by itself, and that no other story shows.

use codex_orchestrator::engine::{Effect, Input};
use codex_orchestrator::model::chat::{ErrorKind, Found, Outcome, TurnError};
use codex_orchestrator::model::inbox::{Cause, Decision};
use codex_orchestrator::model::run::Interruption;
use serde_json::json;

use super::rig::Rig;
use crate::lab::flow;

fn failure(kind: ErrorKind) -> Outcome {
    Outcome::Failed(TurnError { kind, message: "Refused.".into() })
}

fn turns_spent(rig: &Rig) -> u64 {
    rig.state.run.as_ref().unwrap().spent.turns
}

#[test]
fn a_cut_chat_that_another_client_has_opened_is_waited_for_about_half_a_minute() {
    for if_held in ["ask", "fork"] {
        let mut rig = Rig::started(&flow("start A stop").agent("A", json!({"if_held": if_held})));
        let began = rig.now;
        rig.confirm("A");
        rig.give(Input::Lost);
        rig.find(|_| Ok(Found::NotYet));
        while rig.causes().is_empty() && rig.chats_asked().is_empty() {
            rig.now = rig.deadline.unwrap();
            rig.give(Input::Tick);
            rig.find(|_| Ok(Found::NotYet));
        }
        assert_eq!(rig.now - began, 28_000);
        let forks = rig.effects.iter().any(|effect| matches!(effect, Effect::MakeChat { fork: Some(_), .. }));
        assert_eq!((forks, rig.causes() == [Cause::ChatHeld]), (if_held == "fork", if_held == "ask"));
    }
}

#[test]
fn failures_tasks_and_the_users_replies_are_exempt_from_the_repeat_lock() {
    let mut rig = Rig::started(&flow("start A stop; A [Error] B A"));
    for round in 0..3 {
        rig.end("A", failure(ErrorKind::Final));
        rig.answer("B", &format!("Try {round}."));
    }
    assert_eq!((rig.causes(), rig.sent("B").len()), (vec![], 3));

    let mut rig = Rig::started(&flow("schedule A").node("schedule", json!({"every": "1h", "task": "Look."})));
    for _ in 0..3 {
        rig.wait(60);
        rig.answer("A", "Nothing new.");
    }
    assert_eq!((rig.causes(), rig.sent("A").len()), (vec![], 3));

    let mut rig = Rig::started(&flow("start A ask A").node("ask", json!({"question": "Again?"})));
    for _ in 0..3 {
        rig.answer("A", "The same.");
        rig.decide(Decision::Answer(String::new()));
    }
    assert_eq!((rig.causes(), rig.sent("A").len()), (vec![], 4));
}

#[test]
fn a_hundred_turns_are_counted_anew_at_each_firing_but_the_users_limit_is_not() {
    let hourly = flow("schedule A [Again] A; A [Done] B").node("schedule", json!({"every": "1h", "task": "Look."}));
    let work = |rig: &mut Rig, turns: usize, last_status: &str| {
        rig.wait(60);
        for turn in 1..=turns {
            let status = if turn == turns { last_status } else { "Again" };
            rig.answer("A", &format!("Turn {turn}.\n[Workflow-Status: {status}]"));
        }
    };
    let mut rig = Rig::started(&hourly);
    work(&mut rig, 60, "Done");
    rig.answer("B", "Noted.");
    work(&mut rig, 100, "Again");
    assert_eq!((rig.causes(), turns_spent(&rig)), (vec![Cause::TurnBudget { turns: 100 }], 161));

    let mut rig = Rig::started(&hourly.limits(json!({"turns": 5})));
    work(&mut rig, 2, "Done");
    rig.answer("B", "Noted.");
    work(&mut rig, 2, "Again");
    assert_eq!(rig.causes(), [Cause::TurnBudget { turns: 5 }]);
}

#[test]
fn questions_repairs_monitoring_and_diagnoses_count_against_the_budget() {
    let mut rig = Rig::started(&flow("start A [Done] stop"));
    rig.answer("A", "Built.");
    assert_eq!(turns_spent(&rig), 2);

    let actions = json!({"actions": [{"action": "stop", "target": "user", "status": "Done"}]});
    let mut rig = Rig::started(&flow("start A [Done] stop").agent("A", actions));
    rig.answer("A", "No JSON.");
    assert_eq!(turns_spent(&rig), 2);

    let watchful = json!({"manager": true, "monitor": {"minutes": 2}});
    let mut rig = Rig::started(&flow("start Boss A stop").agent("Boss", watchful));
    rig.answer("Boss", "Build it.");
    rig.confirm("A");
    rig.wait(2);
    assert_eq!((turns_spent(&rig), rig.sent("Boss").len()), (3, 2));
    let interruption = Interruption::Stalled { seconds: 180 };
    rig.give(Input::Overdue { handoff: rig.last("A").id.into(), interruption });
    rig.make_chat("diagnosis");
    assert_eq!(turns_spent(&rig), 4);
}

#[test]
fn the_accounts_usage_limit_holds_up_no_agent_on_another_provider_or_on_claude_code() {
    let workflow =
        flow("start A; start Early B; Early Local; Early Claude").agent("Local", json!({"provider": "ollama"}));
    let mut rig = Rig::started(&workflow.agent("Claude", json!({"backend": "claude", "read_only": true})));
    rig.end("A", failure(ErrorKind::UsageLimit));
    rig.answer("Early", "Go.");
    assert_eq!(["A", "B", "Local", "Claude"].map(|agent| rig.sent(agent).len()), [1, 0, 1, 1]);
    assert!(rig.state.run.unwrap().quota_wait.is_some());
}

#[test]
fn the_time_asleep_does_not_count_for_a_turn_that_is_waited_for() {
    let mut rig = Rig::started(&flow("start A stop"));
    rig.now += 480 * 60_000;
    rig.give(Input::Slept(480 * 60_000));
    rig.find(|_| Ok(Found::NotYet));
    assert_eq!(rig.causes(), []);
    assert!(rig.deadline.is_some(), "the chat is read again");
}
