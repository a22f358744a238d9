//! What a turn's answer is made of, and what the turn is counted to cost.

use codex_orchestrator::backend::{Backend, ChatEvent, Event};
use codex_orchestrator::model::chat::{Found, Outcome};
use serde_json::json;

use super::Rig;
use crate::lab::{Gate, Reply, Stage};

/// Gives the home a Stop hook that sends the model back to work once in each turn.
fn add_stop_hook(stage: &Stage) {
    let block = r#"grep -q '"stop_hook_active": *true' || echo '{"decision": "block", "reason": "Also lint."}'"#;
    let hook = format!("hooks.Stop = [{{ hooks = [{{ type = 'command', command = {} }}] }}]", json!(block));
    stage.configure_with_trusted_hook(&hook);
}

/// The answer as it arrives, as the history has it, and as a new process finds it.
#[track_caller]
fn assert_answer(stage: &Stage, wanted: &str) {
    let wanted = Outcome::Answer(wanted.into());
    let rig = Rig::on(stage);
    let chat = rig.chat();
    assert_eq!(rig.turn(&chat, "m").outcome, wanted);
    assert_eq!(rig.ok(rig.it.history(&chat, None, 1)).turns[0].outcome.as_ref(), Some(&wanted));
    rig.kill_codex(stage);
    let found = rig.look(&chat, "m");
    assert!(matches!(&found, Found::Ended(report) if report.outcome == wanted), "{found:?}");
}

#[test]
fn an_answer_that_the_model_and_a_stop_hook_split_is_whole() {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::shell("true").with_note("Let me look.").with_part("Three faults."),
        1 => "That is all.".into(),
        _ => "Lint passes.".into(),
    });
    add_stop_hook(&stage);
    assert_answer(&stage, "Three faults.\n\nThat is all.\n\nLint passes.");
}

#[test]
fn without_phases_the_notes_stay_out_of_the_answer() {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::shell("true").and("Let me look.").without_phases(),
        1 => Reply::from("Three faults.").without_phases(),
        _ => Reply::from("Lint passes.").without_phases(),
    });
    add_stop_hook(&stage);
    assert_answer(&stage, "Three faults.\n\nLint passes.");
}

#[test]
fn a_structured_answer_that_is_given_again_stays_one_object() {
    let stage = Stage::new(|request| format!(r#"{{"try": {}}}"#, request.number));
    add_stop_hook(&stage);
    assert_answer(&stage, r#"{"try": 1}"#);
}

#[test]
fn an_old_answer_is_found_whole() {
    let stage = Stage::new(|_| Reply::from("That is all.").with_part("Three faults."));
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    let first = rig.turn(&chat, "first");
    for _ in 0..10 {
        rig.turn(&chat, "later");
    }
    assert!(matches!(rig.look(&chat, "first"), Found::Ended(found) if found.outcome == first.outcome));
}

#[test]
fn a_turn_that_is_killed_after_a_stop_hook_has_objected_has_no_answer() {
    let stage = Stage::new(|request| match request.number {
        0 => "Done.".into(),
        _ => Reply::from("Lint passes.").after(&Gate::default()),
    });
    add_stop_hook(&stage);
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    rig.send(&chat, "m");
    stage.await_requests(2);
    rig.kill_codex(&stage);
    assert!(matches!(rig.look(&chat, "m"), Found::Cut { answer: None, .. }));
}

#[test]
fn cached_input_is_counted_apart_and_the_total_is_told_while_the_turn_goes_on() {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::shell("true"),
        _ => Reply::from("Done.").with_cached(900),
    });
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    let reports = [rig.turn(&chat, "m1"), rig.turn(&chat, "m2")];
    assert_eq!(reports.map(|report| (report.tokens, report.cached)), [(1100, 900), (100, 900)]);
    let totals = rig.events().into_iter().filter_map(|event| match event {
        Event::Chat(_, ChatEvent::Spent { tokens, cached, .. }) => Some((tokens, cached)),
        _ => None,
    });
    assert_eq!(totals.collect::<Vec<_>>(), [(1000, 0)]);
}
