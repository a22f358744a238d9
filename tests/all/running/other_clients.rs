//! Chats that another Codex client holds, writes to or has archived.

use serde_json::json;

use super::cause;
use crate::lab::{Gate, Reply, Stage, flow, wait_for};

#[test]
fn a_held_chat_is_a_choice_between_its_queue_and_a_copy() {
    let stage = Stage::quiet();
    let mut client = stage.other_client();
    let held = client.chat("Held", &stage.project);
    client.turn(&held, "Hello");
    let workflow = flow("start A B stop").agent("A", json!({"chat": held}));

    assert_eq!(cause(stage.run(&workflow)), "chat_held");
    assert_eq!(stage.model.count(), 1);
    stage.resume(&["--if-held", "queue"]).exits(0);
    let turns = stage.turns();
    assert_eq!(turns[1].chat(), &*held);
    assert!(turns[1].last_user().contains("<<agent:A>>"), "the role goes in the text");
    assert!(turns[2].last_user().contains("Answer 1."));

    stage.run(&workflow.agent("A", json!({"if_held": "fork"}))).exits(0);
    let in_copy = &stage.turns()[3];
    assert_ne!(in_copy.chat(), &*held);
    assert!(in_copy.everything().contains("Hello"));
}

#[test]
fn a_manager_is_never_reached_through_the_queue() {
    let stage = Stage::quiet();
    let held_by = &mut stage.other_client();
    let held = held_by.chat("Held", &stage.project);
    stage.run(&flow("start Boss stop").agent("Boss", json!({"chat": held, "manager": true}))).exits(3);
    assert!(stage.resume(&["--if-held", "queue"]).exits(2).err.contains("sandbox"));
    assert_eq!(stage.model.count(), 0);
}

#[test]
fn a_turn_that_someone_else_starts_pauses_the_run_and_is_not_routed() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| match request.last_user() {
        text if text == "A stranger speaks." => "To the stranger.".into(),
        _ if request.agent() == "B" => Reply::from("From B.").after(&held),
        _ => "Ours.".into(),
    });
    let running = stage.begin(&flow("start A B C stop"), "Go.");
    stage.await_requests(2);
    let input = json!([{"type": "text", "text": "A stranger speaks."}]);
    let message = json!({"threadId": stage.turns()[0].chat(), "clientUserMessageId": "theirs", "input": input});
    stage.other_client().call("thread/queue/add", message);
    wait_for("the pause", || running.out().contains("foreign_turn"));
    gate.open();
    running.finish().exits(3);
    assert!(stage.turns_of("C").is_empty());
    stage.resume(&[]).exits(0);
    assert_eq!(stage.turns_of("B").len(), 1);
    assert!(stage.turns_of("C")[0].last_user().contains("From B."));
}

#[test]
fn an_archived_chat_pauses_and_the_run_can_go_on_in_a_new_one() {
    let stage = Stage::quiet();
    let mut client = stage.other_client();
    let gone = client.chat("Gone", &stage.project);
    client.call("thread/archive", json!({"threadId": gone}));
    assert_eq!(cause(stage.run(&flow("start A stop").agent("A", json!({"chat": gone})))), "chat_gone");
    stage.resume(&[]).exits(0);
    assert!(stage.turns()[0].last_user().contains("Begin the work."));
}

#[cfg(target_os = "linux")]
#[test]
fn a_queued_message_that_starts_in_our_codex_is_sandboxed() {
    let stage = Stage::new(|request| match request.last_user() == "Queued." && !request.after_tool() {
        true => Reply::shell("touch inside ../outside"),
        false => "Done.".into(),
    });
    stage.configure("sandbox_mode = 'danger-full-access'\napproval_policy = 'never'");
    let chat = stage.other_client().chat("Left", &stage.project);
    let message =
        json!({"threadId": chat, "clientUserMessageId": "left", "input": [{"type": "text", "text": "Queued."}]});
    stage.other_client().call("thread/queue/add", message);
    let service = stage.service();
    let project = service.handle.open_project(stage.project.clone(), None).wait().unwrap().unwrap();
    let workflow = flow("start A stop").agent("A", json!({"chat": chat})).workflow();
    service.handle.start_run(project, Some(workflow), Some("Go.".into())).wait().unwrap();
    wait_for("its command", || stage.model.requests().iter().any(|request| request.after_tool()));
    assert_eq!(["workspace/inside", "outside"].map(|file| stage.project.join(file).exists()), [true, false]);
}
