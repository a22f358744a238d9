//! New chats, read-only agents, and the ways on for an agent that is stuck.

use std::collections::BTreeSet;

use serde_json::json;

use super::cause;
use crate::lab::{Reply, Stage, flow};

fn chats_of(stage: &Stage, agent: &str) -> BTreeSet<String> {
    stage.turns_of(agent).iter().map(|turn| turn.chat().to_owned()).collect()
}

#[test]
fn a_runs_chats_know_nothing_earlier_and_leave_the_list_but_stay_readable() {
    let stage = Stage::new(|request| format!("Answer {}.", request.number));
    let flow =
        flow("start A B rounds=1 A").agent("A", json!({"new_chat": "turn"})).agent("B", json!({"new_chat": "run"}));
    stage.run(&flow).exits(0);
    assert_eq!(stage.order(), "A B A");
    assert_eq!(chats_of(&stage, "A").len(), 2);
    assert!(stage.turns().iter().all(|turn| turn.texts("assistant").is_empty()));
    assert!(stage.turns()[2].quoted().concat().contains("Begin the work."));

    let mut other = stage.other_client();
    assert_eq!(other.call("thread/list", json!({"modelProviders": []}))["data"], json!([]));
    let turns = other.call("thread/turns/list", json!({"threadId": stage.turns()[1].chat()}));
    assert!(turns.to_string().contains("Answer 1."));
}

#[test]
fn stopping_a_paused_run_archives_its_chats() {
    let stage = Stage::quiet();
    let flow = flow("start A ask B").node("ask", json!({"question": "Go on?"})).agent("A", json!({"new_chat": "run"}));
    stage.run(&flow).exits(3);
    stage.start_here(&["stop"]).finish().exits(0);
    assert_eq!(stage.other_client().call("thread/list", json!({"modelProviders": []}))["data"], json!([]));
}

#[test]
fn start_fans_out_and_a_check_that_passes_costs_no_turn() {
    let stage = Stage::new(|request| format!("By {}.", request.agent()));
    let check = json!({"command": "true"});
    stage.run(&flow("start check:pass stop; check:fail Fixer stop").node("check", check.clone())).exits(0);
    assert_eq!(stage.model.count(), 0);
    stage.run(&flow("start A join B stop; start check:pass join").node("check", check)).exits(0);
    assert_eq!(stage.order(), "A B");
}

#[test]
fn a_spoilt_chat_is_left_for_a_new_one_with_the_whole_handoff() {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::from("Built the shop."),
        _ if request.body.to_string().contains("Spoilt.") => Reply::fail(400, "Bad history."),
        1 => Reply::shell("echo Spoilt."),
        _ => Reply::from("Fine."),
    });
    assert_eq!(cause(stage.run(&flow("start A B stop"))), "failed");
    stage.resume(&[]).exits(3);
    stage.resume(&["--new-chat"]).exits(0);
    assert_eq!(chats_of(&stage, "B").len(), 2);
    assert_eq!(stage.turns_of("A").len(), 1);
    assert!(stage.turns().last().unwrap().last_user().contains("Built the shop."));
}

#[test]
fn a_retired_model_is_replaced_for_the_rest_of_the_run() {
    let stage = Stage::new(|request| match request.body["model"].as_str() {
        Some("old") => Reply::fail(400, "No such model."),
        _ => format!("Answer {}.", request.number).into(),
    });
    stage.run(&flow("start A B rounds=1 A").agent("A", json!({"model": "old"}))).exits(3);
    stage.model.take_requests();
    stage.resume(&["--model", " "]).exits(2);
    stage.resume(&["--model", "new"]).exits(0);
    let models: Vec<bool> = stage.turns().iter().map(|turn| turn.body["model"] == "new").collect();
    assert_eq!(models, [true, false, true]);
}
