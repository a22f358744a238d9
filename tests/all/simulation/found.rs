//! The rare orders of events in which the engine is easiest to get wrong, each told by hand.

use codex_orchestrator::engine::Input;
use codex_orchestrator::engine::state::DiagnosisState;
use codex_orchestrator::model::chat::{Found, Outcome, Trouble, TurnReport};
use codex_orchestrator::model::handoff::Purpose;
use codex_orchestrator::model::inbox::{Cause, Decision};
use codex_orchestrator::model::order::Order;
use codex_orchestrator::model::project::Place;
use codex_orchestrator::model::run::Interruption;
use serde_json::json;

use super::rig::Rig;
use crate::lab::{Flow, flow};

fn managed() -> Flow {
    flow("start Boss [Done] stop").agent("Boss", json!({"manager": true}))
}

fn ended(message: &str, answer: &str) -> Result<Found, Trouble> {
    Ok(Found::Ended(TurnReport::bare(message.into(), Outcome::Answer(answer.into()))))
}

/// Two messages to A that both wait for the user, for the same trouble with its chat.
fn twice_refused(trouble: Trouble) -> Rig {
    let mut rig = Rig::new(&flow("start A stop"));
    for text in ["first", "second"] {
        rig.tell("A", Purpose::Direct, text);
        rig.refuse("A", trouble);
    }
    assert_eq!(rig.state.inbox_items.len(), 2);
    rig
}

/// A run whose first message is refused until the user is asked, or for an hour, and the time at which it began.
fn always_refused(trouble: Trouble) -> (Rig, i64) {
    let mut rig = Rig::started(&flow("start A stop"));
    let began = rig.now;
    while rig.state.inbox_items.is_empty() && rig.now < began + 3_600_000 {
        rig.refuse("A", trouble);
        rig.now = rig.deadline.unwrap_or(rig.now);
        rig.give(Input::Tick);
    }
    (rig, began)
}

fn texts(rig: &Rig, chat: &str) -> Vec<String> {
    rig.sent(chat).iter().map(|sent| sent.text.clone()).collect()
}

#[test]
fn a_turns_end_finds_its_handoff_while_an_older_one_is_in_doubt() {
    let mut rig = Rig::new(&flow("start A stop"));
    rig.tell("A", Purpose::Direct, "first");
    rig.refuse("A", Trouble::Unknown);
    rig.find(|_| Err(Trouble::Refused));
    rig.start();
    rig.decide(Decision::Resume);
    rig.answer("A", "Built.");
    assert!(rig.state.open_run().is_none(), "the answer has reached Stop");
}

#[test]
fn one_fork_serves_all_that_waits_for_a_held_chat() {
    let mut rig = twice_refused(Trouble::Held);
    rig.decide(Decision::Fork);
    rig.make_chat("copy");
    assert_eq!(rig.causes(), []);
    rig.find(|_| Ok(Found::Absent));
    rig.answer("copy", "Yes.");
    assert_eq!(texts(&rig, "copy"), ["first", "second"]);
}

#[test]
fn a_deleted_chat_is_replaced_once_however_many_messages_ask() {
    let mut rig = twice_refused(Trouble::Gone);
    rig.decide(Decision::Resume);
    rig.decide(Decision::Resume);
    assert_eq!(rig.chats_asked().len(), 1);
    rig.make_chat("new");
    rig.answer("new", "Yes.");
    assert_eq!(texts(&rig, "new"), ["first", "second"]);
}

#[test]
fn a_fork_leaves_a_running_turn_in_its_own_chat() {
    let mut rig = Rig::new(&flow("start A stop"));
    rig.tell("A", Purpose::Direct, "first");
    rig.refuse("A", Trouble::Held);
    rig.start();
    rig.confirm("A");
    rig.decide(Decision::Fork);
    rig.make_chat("copy");
    rig.answer("A", "Built.");
    assert!(rig.state.open_run().is_none(), "the answer has reached Stop");
}

#[test]
fn a_fork_lets_no_later_message_pass_one_that_is_out() {
    let mut rig = Rig::new(&flow("start A stop"));
    rig.tell("A", Purpose::Direct, "first");
    rig.refuse("A", Trouble::Held);
    ["second", "third"].into_iter().for_each(|text| rig.tell("A", Purpose::Direct, text));
    rig.decide(Decision::Fork);
    rig.make_chat("copy");
    rig.find(|message| ended(message, "Yes."));
    assert!(rig.sent("copy").is_empty());
    rig.answer("A", "Yes.");
    assert_eq!(texts(&rig, "copy"), ["third"]);
}

#[test]
fn a_new_chat_gets_the_whole_letter_and_no_nudge() {
    let mut rig = Rig::started(&flow("start A stop"));
    rig.answer("A", "");
    rig.tell("A", Purpose::Direct, "hello");
    rig.refuse("A", Trouble::Gone);
    rig.order(Order::Decide { inbox_item: rig.state.inbox_items[1].id, decision: Decision::Resume });
    rig.make_chat("new");
    rig.answer("new", "Hello.");
    rig.decide(Decision::Resume);
    assert!(rig.last("new").text.contains("Build it."));
}

#[test]
fn a_chat_that_stays_busy_ends_in_a_need() {
    let (rig, began) = always_refused(Trouble::Busy);
    assert!(matches!(rig.causes()[..], [Cause::Undelivered { .. }]));
    assert!(rig.now > began + 40 * 60_000, "a long turn is waited for");
}

#[test]
fn a_refusal_for_want_of_a_network_is_waited_out_for_ten_minutes() {
    let (rig, began) = always_refused(Trouble::Passing);
    assert!(matches!(rig.causes()[..], [Cause::Undelivered { .. }]));
    assert_eq!((rig.now - began, rig.state.run.unwrap().spent.turns), (600_000, 1));
}

#[test]
fn a_cut_turn_whose_chat_another_client_has_taken_goes_on_in_a_copy() {
    let mut rig = Rig::started(&flow("start A stop"));
    let began = rig.now;
    rig.confirm("A");
    rig.give(Input::Lost);
    while rig.state.inbox_items.is_empty() {
        rig.find(|_| Ok(Found::NotYet));
        rig.now = rig.deadline.unwrap_or(rig.now);
        rig.give(Input::Tick);
    }
    assert!(rig.causes() == [Cause::ChatHeld] && rig.now < began + 60_000);
    rig.decide(Decision::Fork);
    rig.make_chat("copy");
    rig.find(|message| Ok(Found::Cut { turn: message.into(), answer: None }));
    assert!(
        matches!(&texts(&rig, "copy")[..], [follow_up] if follow_up.contains("cut off") && !follow_up.contains("Build it."))
    );
}

#[test]
fn no_diagnosis_starts_unasked_after_a_restart() {
    let mut rig = Rig::started(&managed());
    rig.confirm("Boss");
    rig.give(Input::Overdue {
        handoff: rig.last("Boss").id.into(),
        interruption: Interruption::Stalled { seconds: 180 },
    });
    rig.end("Boss", Outcome::Interrupted);
    rig.give(Input::Recovered);
    assert_eq!(rig.chats_asked().len(), 1);
    assert!(matches!(rig.state.diagnosis.state, DiagnosisState::Error { .. }));
}

#[test]
fn a_report_that_is_found_after_a_restart_stays_pending() {
    let mut rig = Rig::new(&managed());
    rig.order(Order::Diagnose);
    rig.make_chat("worker");
    rig.give(Input::Recovered);
    rig.find(|message| ended(message, "Nothing is wrong."));
    assert!(rig.state.diagnosis.pending && rig.sent("Boss").is_empty());
}

#[test]
fn a_bad_plan_that_is_found_after_a_restart_is_shown_as_refused() {
    let mut rig = Rig::new(&managed());
    rig.tell("Boss", Purpose::Plan, "");
    rig.give(Input::Recovered);
    rig.find(|message| ended(message, "{"));
    assert_eq!(rig.sent("Boss").len(), 1);
    assert_eq!(rig.project.proposal.unwrap().plan.unwrap_err().key, "plan-cut-off");
}

#[test]
fn a_diagnosis_of_a_run_apart_is_not_sent_to_the_managers_own_chat() {
    let mut rig = Rig::new(&managed());
    rig.project.place = Place::Beside { run_folder: "/run".into() };
    rig.order(Order::Diagnose);
    rig.make_chat("worker");
    rig.answer("worker", "Nothing is wrong.");
    assert!(matches!(rig.state.diagnosis.state, DiagnosisState::Report { .. }));
    assert!(rig.sent("Boss").is_empty());
}
