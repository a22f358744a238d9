//! Budgets inside a turn, and the limit on turns at once.

use codex_orchestrator::engine::{Effect, Input};
use codex_orchestrator::model::chat::Outcome;
use codex_orchestrator::model::inbox::Cause;
use codex_orchestrator::model::order::Order;
use codex_orchestrator::model::run::End;
use serde_json::json;

use super::rig::Rig;
use crate::lab::flow;

fn interruptions(rig: &Rig) -> usize {
    rig.effects.iter().filter(|effect| matches!(effect, Effect::Interrupt { .. })).count()
}

#[test]
fn every_running_turn_is_interrupted_at_the_token_budget_and_goes_on_at_resume() {
    let mut rig = Rig::started(&flow("start A B; A C").limits(json!({"tokens": 1000})));
    rig.answer("A", "Go.");
    for (agent, tokens, expected) in [("B", 300, 0), ("C", 300, 0), ("B", 600, 0), ("B", 700, 2)] {
        rig.confirm(agent);
        rig.give(Input::Spending { chat: agent.into(), turn: rig.last(agent).id.into(), tokens });
        assert_eq!(interruptions(&rig), expected);
    }
    rig.end("B", Outcome::Interrupted);
    rig.end("C", Outcome::Interrupted);
    assert_eq!(rig.causes(), [Cause::TokenBudget { tokens: 1000 }]);

    rig.order(Order::Resume);
    for agent in ["B", "C"] {
        assert!(rig.last(agent).text.contains("cut off"));
        rig.answer(agent, "Done.");
    }
    assert_eq!(rig.end_of_run(), Some(End::AllDone));
    let spent = rig.state.run.unwrap().spent;
    assert_eq!((spent.tokens, spent.turns), (1000, 3));
}

#[test]
fn a_turn_is_interrupted_when_the_runs_time_is_up() {
    let mut rig = Rig::started(&flow("start A stop").limits(json!({"minutes": 5})));
    rig.confirm("A");
    assert_eq!(rig.deadline, Some(rig.now + 5 * 60_000));
    rig.wait(5);
    assert_eq!(interruptions(&rig), 1);
    rig.end("A", Outcome::Interrupted);
    assert_eq!(rig.causes(), [Cause::TimeBudget { minutes: 5 }]);
}

#[test]
fn no_more_turns_run_at_once_than_the_limit_and_the_rest_follow_in_order() {
    let paths: Vec<String> = (0..12).map(|number| format!("start A W{number}")).collect();
    for (limits, at_once) in [(json!({}), 8), (json!({"parallel": 2}), 2)] {
        let mut rig = Rig::started(&flow(&paths.join("; ")).limits(limits));
        rig.answer("A", "Go.");
        for ended in 0..12 {
            let started = (0..12).take_while(|number| !rig.sent(&format!("W{number}")).is_empty()).count();
            assert_eq!(started, (ended + at_once).min(12));
            rig.answer(&format!("W{ended}"), "Done.");
        }
        assert_eq!(rig.end_of_run(), Some(End::AllDone));
    }
}

#[test]
fn no_more_checks_run_at_once_than_turns_may() {
    let mut workflow = flow("start A one stop; A two stop; A three stop").limits(json!({"parallel": 2}));
    for name in ["one", "two", "three"] {
        workflow = workflow.node(name, json!({"kind": "check", "command": name}));
    }
    let started = |rig: &Rig| rig.effects.iter().filter(|effect| matches!(effect, Effect::Check { .. })).count();
    let mut rig = Rig::started(&workflow);
    rig.answer("A", "Built.");
    assert_eq!(started(&rig), 2);
    rig.check("one", 0);
    assert_eq!(started(&rig), 3);
}

#[test]
fn resuming_renews_only_the_limit_that_is_used_up() {
    let mut rig = Rig::started(&flow("start A B C stop").limits(json!({"turns": 1, "tokens": 1000})));
    let spend = |rig: &mut Rig, agent: &str| {
        rig.confirm(agent);
        rig.give(Input::Spending { chat: agent.into(), turn: rig.last(agent).id.into(), tokens: 600 });
    };
    spend(&mut rig, "A");
    rig.answer("A", "Go.");
    assert_eq!(rig.causes(), [Cause::TurnBudget { turns: 1 }]);
    rig.order(Order::Resume);
    spend(&mut rig, "B");
    rig.end("B", Outcome::Interrupted);
    assert_eq!(rig.causes(), [Cause::TokenBudget { tokens: 1000 }]);

    // Where two are used up, one resume renews both.
    rig.order(Order::Resume);
    rig.answer("B", "Go on.");
    assert_eq!(rig.sent("C").len(), 1);
}

#[test]
fn the_time_that_the_computer_sleeps_is_not_the_runs() {
    let mut rig = Rig::started(&flow("start A stop").limits(json!({"minutes": 5})));
    rig.confirm("A");
    rig.now += 482 * 60_000;
    rig.give(Input::Slept(480 * 60_000));
    assert_eq!(interruptions(&rig), 0);
    assert_eq!(rig.deadline, Some(rig.now + 3 * 60_000));
}

#[test]
fn a_repeat_is_known_among_the_latest_thousand_answers_unless_a_counter_bounds_its_wire() {
    for (answers_between, causes) in [(999, vec![Cause::Repeat]), (1000, vec![])] {
        let mut rig = Rig::started(&flow("start A [Again] A").limits(json!({"turns": 2000})));
        for number in (0..=answers_between).chain([0]) {
            rig.answer("A", &format!("Try {number}.\n[Workflow-Status: Again]"));
            rig.effects.drain(..rig.effects.len() - 1);
        }
        assert_eq!(rig.causes(), causes);
    }
    let mut rig = Rig::started(&flow("start A [Again] rounds=3 A"));
    for _ in 0..3 {
        rig.answer("A", "The same.\n[Workflow-Status: Again]");
    }
    assert_eq!(rig.sent("A").len(), 4);
}
