//! What a run's change holds, in the rare orders of events.

use codex_orchestrator::base::RunId;
use codex_orchestrator::engine::checkpoints::{FileReply, FileWork};
use codex_orchestrator::engine::{Effect, Input};
use codex_orchestrator::files::{Change, Checkpoint};
use codex_orchestrator::model::chat::{ErrorKind, Found, Outcome, Trouble, TurnError};
use codex_orchestrator::model::files::{Conflict, CopyPlace};
use codex_orchestrator::model::handoff::{Payload, Source};
use codex_orchestrator::model::inbox::{Cause, Decision};
use codex_orchestrator::model::items::{Ending, Report};
use codex_orchestrator::model::order::{Begin, Launch, Order};
use codex_orchestrator::model::project::Place;
use codex_orchestrator::model::run::End;
use serde_json::json;

use super::rig::Rig;
use crate::lab::{Flow, flow};

fn change(from: u8, to: u8) -> Change {
    let checkpoint = |number: u8| -> Checkpoint {
        let id = format!("{number:040}");
        serde_json::from_value(json!({"tree": id, "origin": id})).unwrap()
    };
    Change { from: checkpoint(from), to: checkpoint(to) }
}

fn started(workflow: &Flow) -> Rig {
    let mut rig = Rig::new(workflow);
    rig.keeps_files = true;
    rig.start();
    rig
}

/// Replies to the latest work on files.
fn reply(rig: &mut Rig, reply: FileReply) {
    let mut tasks = rig.effects.iter().rev();
    let ticket = tasks.find_map(|effect| if let Effect::Files(task) = effect { Some(task.ticket) } else { None });
    rig.give(Input::FilesDone { ticket: ticket.unwrap(), reply: Ok(reply) });
}

fn scanned(rig: &mut Rig, from: u8, to: u8) {
    reply(rig, FileReply::Scanned { change: change(from, to), findings: None });
}

fn change_of_run(rig: &Rig) -> Change {
    rig.state.run.as_ref().unwrap().files.change.clone().unwrap()
}

#[test]
fn a_turn_that_begins_while_a_checkpoint_is_taken_is_not_taken_for_someone_else() {
    let mut rig = started(&flow("start A Writer; A Reader").agent("Reader", json!({"read_only": true})));
    scanned(&mut rig, 0, 0);
    rig.answer("A", "Built.");
    rig.order(Order::Pause);
    scanned(&mut rig, 0, 1);
    rig.order(Order::Resume);
    assert_eq!((rig.sent("Writer").len(), rig.sent("Reader").len()), (1, 0));
    scanned(&mut rig, 9, 2);
    assert_eq!(change_of_run(&rig), change(0, 2));
}

/// A run whose For each has begun two items, and the IDs of their runs.
fn with_items() -> (Rig, Vec<RunId>) {
    let mut rig = started(&flow("start A each B join stop"));
    scanned(&mut rig, 0, 0);
    rig.answer("A", r#"["One", "Two"]"#);
    scanned(&mut rig, 0, 0);
    scanned(&mut rig, 0, 0);
    let runs = rig.state.run.as_ref().unwrap().items().map(|item| item.run.clone()).collect();
    (rig, runs)
}

fn finish_item(rig: &mut Rig, run: &RunId) {
    let results = vec![Payload::of(Source::User, "Built.")];
    let ending = Ending { end: End::AllDone, results, change: Some(change(0, 1)), passed: Default::default() };
    rig.give(Input::ItemReported {
        run: run.clone(),
        report: Ok(Report { ending: Some(ending), ..Report::default() }),
    });
}

#[test]
fn a_merge_that_a_crash_has_cut_off_is_done_again_before_any_other() {
    let (mut rig, runs) = with_items();
    finish_item(&mut rig, &runs[1]);
    finish_item(&mut rig, &runs[0]);
    rig.give(Input::Recovered);
    rig.order(Order::Resume);
    let merged = rig.effects.iter().filter_map(|effect| match effect {
        Effect::Files(task) => {
            if let FileWork::MergeItem { run, .. } = &task.work {
                Some(run)
            } else {
                None
            }
        }
        _ => None,
    });
    assert_eq!(Vec::from_iter(merged), [&runs[1], &runs[1]]);
}

#[test]
fn what_a_turn_wrote_in_a_chat_that_was_given_up_stays_the_runs_work() {
    let mut rig = started(&flow("start A stop"));
    scanned(&mut rig, 0, 0);
    rig.refuse("A", Trouble::Unknown);
    rig.find(|_| Err(Trouble::Refused));
    rig.decide(Decision::Switch { new_chat: true, model: None });
    rig.make_chat("new");
    rig.refuse("new", Trouble::Unknown);
    rig.wait(1);
    rig.find(|_| Ok(Found::Absent));
    rig.answer("new", "Built.");
    let for_the_run = |effect: &Effect| match effect {
        Effect::Files(task) => !matches!(task.work, FileWork::Scan { change: Some(_), changed_by_run: false, .. }),
        _ => true,
    };
    assert!(rig.effects.iter().all(for_the_run));
    assert_eq!(rig.sent("new").len(), 2);
}

#[test]
fn an_items_merge_that_auto_stop_overtakes_is_waited_for_and_joins_the_change() {
    let (mut rig, runs) = with_items();
    finish_item(&mut rig, &runs[0]);
    rig.order(Order::Stop { interrupt: false });
    rig.give(Input::ItemReported { run: runs[1].clone(), report: Err(End::Stopped.msg()) });
    assert!(rig.state.is_live());
    reply(&mut rig, FileReply::ItemMerged { run: runs[0].clone(), change: change(0, 1), conflict: None });
    assert!(rig.state.is_idle());
    assert_eq!(change_of_run(&rig), change(0, 1));
}

#[test]
fn a_result_that_is_sent_on_without_its_conflicting_files_does_not_finish_the_run() {
    let mut rig = Rig::new(&flow("start A stop").agent("A", json!({"new_chat": "run"})));
    rig.keeps_files = true;
    rig.project.place = Place::Isolated { project: "owner".into(), setup: None };
    let workflow = rig.project.workflow.clone();
    let begin = Begin::Signal("Build it.".into());
    rig.order(Order::Start(Box::new(Launch {
        id: "run".into(),
        workflow,
        drawn: false,
        begin,
        files: Some(change(0, 0)),
    })));
    reply(&mut rig, FileReply::Brought { place: CopyPlace::default(), files: change(0, 0).to, findings: None });
    rig.make_chat("of run");
    rig.end("of run", Outcome::Failed(TurnError { kind: ErrorKind::Final, message: "Refused.".into() }));
    let Change { from: base, to: marked } = change(0, 2);
    let conflict = Conflict { base, marked, paths: vec!["shop.py".into()] };
    reply(&mut rig, FileReply::Merged { after: change(0, 1).to, merged: Err(conflict) });
    rig.decide(Decision::Send { text: Some("Good enough.".into()), status: None });
    assert_eq!(rig.end_of_run(), Some(End::Skipped));
}

#[test]
fn an_item_that_still_conflicts_after_two_more_runs_waits_for_the_user() {
    let (mut rig, _) = with_items();
    let paths = vec!["shop.py".to_owned()];
    for _ in 0..3 {
        assert_eq!(rig.causes(), []);
        let run = rig.state.run.as_ref().unwrap().items().next().unwrap().run.clone();
        finish_item(&mut rig, &run);
        let Change { from: base, to: marked } = change(0, 2);
        let conflict = Some(Conflict { base, marked, paths: paths.clone() });
        reply(&mut rig, FileReply::ItemMerged { run, change: change(0, 0), conflict });
    }
    assert_eq!(rig.causes(), [Cause::ItemConflict { paths }]);
}
