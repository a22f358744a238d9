//! What `look` says of a message, on which the promise of exactly one copy rests.

use std::time::Duration;

use codex_orchestrator::backend::codex::Config;
use codex_orchestrator::backend::{Backend, Event, Trouble};
use codex_orchestrator::model::chat::{Found, Outcome};

use super::{Rig, config, message};
use crate::lab::processes::{Signal, signal, write_script};
use crate::lab::{Gate, Reply, Stage, wait_for};

/// Answers at once, except to messages whose ID has `slow` in it.
fn stage() -> (Stage, Gate) {
    let gate = Gate::default();
    let waiting = gate.clone();
    let stage = Stage::new(move |request| {
        let reply = Reply::from(format!("Re: {}", request.last_user()));
        if request.last_user().contains("slow") { reply.after(&waiting) } else { reply }
    });
    (stage, gate)
}

fn outcome(found: Found) -> Option<Outcome> {
    if let Found::Ended(report) = found { Some(report.outcome) } else { None }
}

fn answer_to(id: &str) -> Option<Outcome> {
    Some(Outcome::Answer(format!("Re: Text of {id}.")))
}

#[test]
fn a_message_is_followed_from_absent_to_ended_and_found_again_after_a_restart() {
    let (stage, gate) = stage();
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    assert_eq!(rig.look(&chat, "slow"), Found::Absent);
    // Nobody waits for this send, and still no look may overtake it.
    drop(rig.it.send(&chat, message("slow"), rig.setup()));
    assert!(matches!(rig.look(&chat, "slow"), Found::NotYet | Found::Running(_)));
    wait_for("the receipt", || matches!(rig.look(&chat, "slow"), Found::Running(_)));
    assert_eq!(rig.look(&chat, "other"), Found::NotYet);
    gate.open();
    let report = rig.report();
    assert_eq!(rig.look(&chat, "slow"), Found::Ended(report));

    (0..11).for_each(|number| drop(rig.turn(&chat, &format!("m{number}"))));
    drop(rig);
    let rig = Rig::on(&stage);
    assert_eq!(outcome(rig.look(&chat, "slow")), answer_to("slow"));
    assert_eq!(outcome(rig.look(&chat, "m10")), answer_to("m10"));
    assert_eq!(rig.look(&chat, "m11"), Found::Absent);
}

#[test]
fn a_turn_is_cut_by_a_kill_and_interrupted_by_our_own_end() {
    let (stage, _gate) = stage();
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    rig.send(&chat, "slow1");
    stage.await_requests(1);
    rig.kill_codex(&stage);
    assert!(matches!(rig.look(&chat, "slow1"), Found::Cut { answer: None, .. }));

    rig.send(&chat, "slow2");
    stage.await_requests(2);
    drop(rig);
    assert_eq!(outcome(Rig::on(&stage).look(&chat, "slow2")), Some(Outcome::Interrupted));
}

#[test]
fn a_message_that_is_absent_after_a_kill_leaves_no_copy_behind() {
    let (stage, _gate) = stage();
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    let ids = ["m1", "m2", "m3", "m4"];
    for (id, millis) in ids.into_iter().zip([0, 4, 12, 30]) {
        assert_eq!(rig.look(&chat, id), Found::Absent);
        let codex = stage.our_codex()[0];
        rig.send(&chat, id);
        std::thread::sleep(Duration::from_millis(millis));
        signal(codex, Signal::Kill);
        rig.next(|event| matches!(event, Event::Lost).then_some(()));
        if rig.look(&chat, id) == Found::Absent {
            rig.turn(&chat, id);
        }
    }
    rig.turn(&chat, "last");
    let history = stage.turns().pop().unwrap().texts("user").join("\n");
    assert_eq!(ids.map(|id| history.matches(&message(id).text).count()), [1; 4]);
}

#[test]
fn a_hung_codex_is_killed_so_that_the_turn_cannot_start_late() {
    let (stage, _gate) = stage();
    let chat = Rig::on(&stage).chat();
    let rig = Rig::with(&stage, Config { patience: Duration::from_secs(6), ..config(&stage) });
    rig.turn(&chat, "m1");
    let hung = stage.our_codex()[0];
    signal(hung, Signal::Stop);
    let error = rig.error(rig.it.send(&chat, message("m2"), rig.setup()));
    assert_eq!((error.kind, &*error.msg.key), (Trouble::Unknown, "codex-silent"));
    assert!(!stage.our_codex().contains(&hung));
    assert_eq!(rig.look(&chat, "m2"), Found::Absent);
    assert_eq!(stage.model.count(), 1);
}

#[test]
#[cfg(unix)]
fn an_unanswered_request_closes_only_its_chat_while_another_works() {
    let (stage, gate) = stage();
    let program = stage.dir.join("deaf-codex");
    let codex = crate::lab::codex::program();
    let filter = "grep --line-buffered -v 'Text of unheard'";
    let script = format!("#!/bin/sh\n[ $1 = app-server ] || exec {codex:?} \"$@\"\n{filter} | {codex:?} \"$@\"\n");
    write_script(&program, &script);
    let rig = Rig::with(&stage, Config { program: Some(program), patience: Duration::from_secs(10), ..config(&stage) });
    let working = rig.chat();
    let unheard = rig.chat();
    rig.ok(rig.it.send(&working, message("slow"), rig.setup()));
    assert_eq!(rig.error(rig.it.send(&unheard, message("unheard"), rig.setup())).kind, Trouble::Unknown);
    assert_eq!(rig.error(rig.it.look(&unheard, "unheard")).kind, Trouble::Refused, "it must not be called absent");
    gate.open();
    assert_eq!(Some(rig.report().outcome), answer_to("slow"));
    wait_for("the chat to open again", || {
        rig.result(rig.it.look(&unheard, "unheard")).is_ok_and(|found| found == Found::Absent)
    });
}

#[test]
fn a_chat_that_another_client_holds_is_reached_through_the_queue_and_never_called_absent() {
    let (stage, gate) = stage();
    let mut other = stage.other_client();
    let chat = other.chat("Theirs", &stage.project);
    other.begin_turn(&chat, "Their slow turn.");
    stage.await_requests(1);
    let rig = Rig::on(&stage);
    assert_eq!(rig.error(rig.it.send(&chat, message("m1"), rig.setup())).kind, Trouble::Held);
    assert_eq!(rig.error(rig.it.look(&chat, "m1")).kind, Trouble::Held);
    assert_eq!(rig.ok(rig.it.history(&chat, None, 5)).turns[0].outcome, None);

    rig.ok(rig.it.enqueue(&chat, message("m1")));
    assert_eq!(rig.look(&chat, "m1"), Found::NotYet);
    gate.open();
    wait_for("their answer", || outcome(rig.look(&chat, "m1")) == answer_to("m1"));
    assert_eq!(stage.model.count(), 2);
}

#[test]
fn a_queue_that_starts_when_we_take_the_chat_gets_a_turn_of_its_own() {
    let (stage, gate) = stage();
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    rig.turn(&chat, "m1");
    rig.ok(rig.it.release(&chat));
    rig.ok(rig.it.enqueue(&chat, message("slow")));
    assert_eq!(rig.error(rig.it.send(&chat, message("m2"), rig.setup())).kind, Trouble::Busy);
    gate.open();
    assert_eq!(Some(rig.report().outcome), answer_to("slow"));
}
