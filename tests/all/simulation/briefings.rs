//! What every agent of a run knows, and when it stops holding.

use codex_orchestrator::engine::{Input, Outgoing};
use codex_orchestrator::model::handoff::{HandoffContent, Purpose};
use codex_orchestrator::model::inbox::{Cause, Decision};
use codex_orchestrator::model::order::{Begin, Launch, Order};
use serde_json::json;

use super::rig::Rig;
use crate::lab::flow;

fn quoted(message: &Outgoing) -> Vec<&str> {
    message.quoted.iter().filter_map(|(_, text)| text.lines().last()).collect()
}

fn note(message: &Outgoing) -> Option<&str> {
    message.context.iter().find(|(name, _)| name == "background").map(|(_, text)| text.as_str())
}

/// Gives the ID of the message, and that of the turn.
fn steer(rig: &mut Rig, agent: &str, text: &str) -> (String, String) {
    rig.confirm(agent);
    let turn = rig.last(agent).id;
    rig.order(Order::Steer(Box::new(HandoffContent::message(agent.into(), Purpose::Direct, text))));
    (rig.last(agent).id, turn)
}

#[test]
fn steering_and_replies_reach_every_later_agent_and_are_revoked_once_after_the_run() {
    let mut rig = Rig::started(&flow("start A ask B C stop").node("ask", json!({"question": "Go on?"})));
    let (message, turn) = steer(&mut rig, "A", "Use blue.");
    rig.give(Input::Received { chat: "A".into(), turn: turn.as_str().into(), message: Some(message) });
    rig.end_turn("A", &turn, "Built.");
    rig.decide(Decision::Answer("Yes, but rounded.".into()));
    rig.answer("B", "Rounded.");
    assert_eq!(quoted(&rig.last("C")), ["Build it.", "Use blue.", "Yes, but rounded."]);
    assert!(rig.log.contains(&"You steered A: Use blue.".to_owned()));

    rig.tell("B", Purpose::Direct, "How is it going?");
    assert_eq!(rig.last("B").quoted, rig.sent("B")[0].quoted, "a turn that left it out would have it entered twice");
    rig.answer("C", "Done.");
    for expects_revocation in [true, false] {
        rig.tell("C", Purpose::Direct, "Something else.");
        let message = rig.last("C");
        assert_eq!(note(&message).is_some_and(|note| note.contains("no longer hold")), expects_revocation);
        assert!(message.quoted.is_empty());
        rig.answer("C", "Fine.");
    }
}

#[test]
fn steering_that_its_turn_never_took_in_goes_back_to_the_user_and_is_no_background() {
    let mut rig = Rig::started(&flow("start A B stop"));
    let (message, turn) = steer(&mut rig, "A", "Use blue.");
    rig.end_turn("A", &turn, "Built.");
    assert_eq!((rig.causes(), quoted(&rig.last("B"))), (vec![Cause::Unheard], vec!["Build it."]));
    rig.decide(Decision::Resume);
    assert_eq!(rig.last("A").text, "Use blue.");
    assert_ne!(rig.last("A").id, message);
}

#[test]
fn for_a_start_without_text_the_first_answer_is_the_task() {
    let mut rig = Rig::new(&flow("start A [Go] B C"));
    let workflow = rig.project.workflow.clone();
    rig.order(Order::Start(Box::new(Launch {
        id: "run".into(),
        workflow,
        drawn: true,
        begin: Begin::Signal("".into()),
        files: None,
    })));
    rig.answer("A", "Round prices down.\n[Workflow-Status: Go]");
    rig.answer("B", "Rounded.");
    assert_eq!(quoted(&rig.last("C")), ["Round prices down."]);
}

#[test]
fn each_firing_has_its_schedules_task_and_none_of_the_last_ones_additions() {
    let workflow = flow("schedule A ask B").node("ask", json!({"question": "Go on?"}));
    let mut rig = Rig::started(&workflow.node("schedule", json!({"every": "1h", "task": "Look."})));
    for (reply, expected) in [("Only today.", &["Look.", "Only today."][..]), ("", &["Look."])] {
        rig.wait(60);
        rig.answer("A", "Looked.");
        rig.decide(Decision::Answer(reply.into()));
        assert_eq!(quoted(&rig.last("B")), expected);
        rig.answer("B", "Noted.");
    }
    assert_ne!(note(rig.sent("B")[0]), note(rig.sent("B")[1]));
}

#[test]
fn of_many_long_results_each_keeps_a_share_and_short_ones_stay_whole() {
    let mut rig = Rig::started(&flow("start A B join D; A C join; A Short join"));
    rig.answer("A", "Go.");
    let answers = [("B", "ä".repeat(100_000)), ("C", "c".repeat(50_000)), ("Short", "s".repeat(9000))];
    for (agent, answer) in &answers {
        rig.answer(agent, answer);
    }
    let message = rig.last("D");
    assert!(message.text.len() < 66_000 && message.text.contains(&answers[2].1));
    assert_eq!(message.files.len(), 2);
    for ((path, text), (_, answer)) in message.files.iter().zip(&answers) {
        assert!(text == answer && message.text.contains(&answer[..20_000]));
        assert!(path.starts_with("/data/runs/run") && message.text.contains(&*path.to_string_lossy()));
    }
}
