//! What the engine does for a manager: its rules, monitoring, failures, plans, the watchdog and the diagnosis.

use codex_orchestrator::engine::state::DiagnosisState;
use codex_orchestrator::engine::watchdog::{Sign, Watchdog};
use codex_orchestrator::engine::{Effect, Input};
use codex_orchestrator::model::chat::{ErrorKind, Outcome, TurnError};
use codex_orchestrator::model::handoff::Purpose;
use codex_orchestrator::model::inbox::Cause;
use codex_orchestrator::model::order::{Begin, Launch, Order};
use codex_orchestrator::model::run::{End, Interruption};
use codex_orchestrator::model::settings::Settings;
use codex_orchestrator::prompt::wording::PLAN_HINT;
use serde_json::json;

use super::{chain, is_manager};
use crate::lab::{Flow, flow};
use crate::simulation::rig::Rig;

const MINUTE: i64 = 60_000;

fn team() -> Flow {
    flow("start Boss [Go] Dev [Done] stop; Dev [Fehler] Boss").agent("Boss", is_manager())
}

/// Dev has been given its work.
fn at_work(team: &Flow) -> Rig {
    let mut rig = Rig::started(team);
    rig.answer("Boss", "Build the secret cart.\n[Workflow-Status: Go]");
    rig.confirm("Dev");
    rig
}

fn fail(rig: &mut Rig, chat: &str, message: &str) {
    rig.end(chat, Outcome::Failed(TurnError { kind: ErrorKind::Final, message: message.into() }));
}

fn stalled() -> Rig {
    let mut rig = at_work(&team());
    rig.give(Input::Overdue {
        handoff: rig.last("Dev").id.into(),
        interruption: Interruption::Stalled { seconds: 180 },
    });
    rig.make_chat("worker");
    rig
}

fn context(rig: &Rig, chat: &str) -> String {
    rig.last(chat).context.into_iter().map(|(_, text)| text).collect()
}

#[test]
fn the_rulebook_and_the_read_only_sandbox_hold_on_every_turn() {
    let mut rig = Rig::new(&team());
    rig.tell("Boss", Purpose::Direct, "Add a cart.");
    assert!(context(&rig, "Boss").contains("Auto Start will send it"));
    rig.answer("Boss", "The package is ready.\n[Workflow-Status: Go]");
    assert!(rig.sent("Dev").is_empty());
    rig.start();
    assert!(!context(&rig, "Boss").contains("Auto Start will send it"));
    for sent in rig.sent("Boss") {
        assert!(sent.read_only && sent.context[0].1.contains("You never implement"));
    }
}

#[test]
fn monitoring_costs_a_turn_only_when_the_team_has_changed() {
    let mut rig = at_work(&team().agent("Boss", json!({"monitor": {"minutes": 5}})));
    rig.wait(5);
    assert!(rig.last("Boss").text.contains("Dev: working"), "{}", rig.last("Boss").text);
    rig.answer("Boss", "All is well.\n[Workflow-Status: Go]");
    (0..100).for_each(|_| rig.wait(5));
    assert_eq!((rig.sent("Boss").len(), rig.sent("Dev").len()), (2, 1), "its own note neither wakes it nor travels");
    rig.answer("Dev", "Built.\n[Workflow-Status: Done]");
    assert!(rig.state.is_idle() && rig.deadline.is_none());
}

#[test]
fn retry_goes_back_to_the_agent_that_failed_once_per_failure() {
    let mut rig = Rig::started(
        &flow("start Boss [Go] Dev Qa Boss; Qa [Fehler] Boss; Boss [Done] stop").agent("Boss", is_manager()),
    );
    rig.answer("Boss", "Build.\n[Workflow-Status: Go]");
    rig.answer("Dev", "Built.");
    fail(&mut rig, "Qa", "teapot overflow");
    assert!(rig.last("Boss").text.contains("teapot overflow"));
    rig.answer("Boss", "Test less.\n[Workflow-Status: Retry]");
    assert!(rig.last("Qa").text.contains("Test less."));
    rig.answer("Qa", "Tested.");
    rig.answer("Boss", "Once more.\n[Workflow-Status: Retry]");
    assert_eq!((rig.sent("Dev").len(), rig.sent("Qa").len()), (1, 2));
}

#[test]
fn a_second_failure_brings_the_last_work_and_may_end_in_a_plan() {
    let mut rig =
        Rig::started(&flow("start Boss [Go] Dev Boss [Done] stop; Dev [Fehler] Boss").agent("Boss", is_manager()));
    rig.answer("Boss", "Build.\n[Workflow-Status: Go]");
    rig.answer("Dev", "Half of the cart.");
    rig.answer("Boss", "Go on.\n[Workflow-Status: Go]");
    fail(&mut rig, "Dev", "too much");
    assert!(!rig.last("Boss").text.contains("Replan"));
    rig.answer("Boss", "Again.\n[Workflow-Status: Retry]");
    fail(&mut rig, "Dev", "still too much");
    let told = rig.last("Boss").text;
    assert!(["still too much", "Half of the cart.", "split", "Replan"].iter().all(|it| told.contains(it)), "{told}");
    rig.answer("Boss", "We need help.\n[Workflow-Status: Replan]");
    rig.answer("Boss", &chain(2).to_string());
    assert_eq!(rig.state.run.unwrap().end, Some(End::Planned));
    assert!(rig.project.proposal.unwrap().plan.is_ok() && rig.project.workflow.agents.len() == 2);
}

#[test]
fn a_manager_from_a_file_is_offered_no_plan() {
    let mut rig = Rig::new(&team());
    let (workflow, begin) = (std::mem::take(&mut rig.project.workflow), Begin::Signal("Build.".into()));
    rig.order(Order::Start(Box::new(Launch { id: "run".into(), workflow, drawn: false, begin, files: None })));
    for status in ["Go", "Retry"] {
        rig.answer("Boss", &format!("Build.\n[Workflow-Status: {status}]"));
        fail(&mut rig, "Dev", "too much");
    }
    assert!(rig.last("Boss").text.contains("split") && !rig.last("Boss").text.contains("Replan"));
}

#[test]
fn a_manager_that_fails_or_says_error_pauses_the_run() {
    let [mut fails, mut says] = [(); 2].map(|()| Rig::started(&team()));
    fail(&mut fails, "Boss", "no");
    says.answer("Boss", "I cannot.\n[Workflow-Status: Fehler]");
    for rig in [fails, says] {
        assert!(matches!(rig.causes()[..], [Cause::Failed { .. }]) && rig.sent("Dev").is_empty());
    }
}

#[test]
fn no_words_bring_a_plan_only_the_click_does() {
    let mut rig = Rig::new(&team());
    for (words, answer) in [("Do not rebuild the team.", chain(1).to_string()), ("Rebuild the team.", PLAN_HINT.into())]
    {
        rig.tell("Boss", Purpose::Direct, words);
        rig.answer("Boss", &answer);
    }
    rig.start();
    rig.answer("Boss", "A new team!\n[Workflow-Status: Replan]");
    assert!(rig.project.proposal.is_none());
    assert!(
        rig.sent("Boss").iter().all(|sent| sent.schema.as_ref().is_none_or(|it| it["properties"]["wires"].is_null()))
    );
}

#[test]
fn the_manager_is_asked_once_to_mend_a_plan() {
    for (second, is_good) in [(chain(12), true), (chain(14), false)] {
        let mut rig = Rig::new(&team());
        rig.tell("Boss", Purpose::Plan, "");
        rig.answer("Boss", &chain(13).to_string());
        assert!(rig.last("Boss").text.contains("has 13") && rig.last("Boss").schema.is_some());
        rig.answer("Boss", &second.to_string());
        assert_eq!((rig.sent("Boss").len(), rig.project.proposal.unwrap().plan.is_ok()), (2, is_good));
    }
}

#[test]
fn the_watchdog_counts_only_the_time_in_which_nothing_explains_the_silence() {
    let rig = at_work(&team());
    let (chat, turn, began) = ("Dev".into(), rig.last("Dev").id.into(), rig.now);
    let alarm = |timeline: &dyn Fn(&mut Watchdog)| {
        let mut watchdog = Watchdog::default();
        watchdog.sign(&chat, Some(&turn), Sign::Progress, began);
        timeline(&mut watchdog);
        watchdog.next(&rig.state, &Settings::default(), began).map(|(time, _)| (time - began) / MINUTE)
    };
    let sign = |watchdog: &mut Watchdog, minute: i64, sign| watchdog.sign(&chat, None, sign, began + minute * MINUTE);
    assert_eq!(alarm(&|_| ()), Some(20));
    assert_eq!(alarm(&|watchdog| sign(watchdog, 1, Sign::Opened("build".into()))), Some(45));
    assert_eq!(alarm(&|watchdog| watchdog.slept(480 * MINUTE)), Some(500));
    assert_eq!(alarm(&|watchdog| sign(watchdog, 1, Sign::Asked(7))), None);
    assert_eq!(alarm(&|watchdog| (1..9).for_each(|minute| sign(watchdog, minute, Sign::Retrying))), Some(11));
    let answered_late = |watchdog: &mut Watchdog| {
        sign(watchdog, 0, Sign::Opened("build".into()));
        sign(watchdog, 1, Sign::Asked(7));
        sign(watchdog, 601, Sign::Answered(7));
    };
    assert_eq!(alarm(&answered_late), Some(645));
    let beside_a_server = |watchdog: &mut Watchdog| {
        sign(watchdog, 1, Sign::Opened("server".into()));
        sign(watchdog, 2, Sign::CallsReturned);
        sign(watchdog, 9, Sign::Output("server".into()));
        watchdog.sign(&chat, Some(&"earlier".into()), Sign::Output("older server".into()), began + 10 * MINUTE);
    };
    assert_eq!(alarm(&beside_a_server), Some(22));
}

#[test]
fn the_old_default_of_the_watchdog_is_raised_and_a_choice_is_kept() {
    let read = |stored: serde_json::Value| serde_json::from_value::<Settings>(stored).unwrap().stall_seconds;
    assert_eq!(read(json!({"stall_seconds": 180, "turn_seconds": 2700})), 1200);
    assert_eq!(read(json!({"stall_seconds": 240})), 240);
    assert_eq!(read(json!(Settings { stall_seconds: 180, ..Settings::default() })), 180);
}

#[test]
fn a_stall_becomes_a_failure_and_its_report_waits_for_a_free_manager() {
    let mut rig = stalled();
    let asked = rig.last("worker");
    assert!(asked.internal && asked.read_only && asked.text.contains("Stalled") && !asked.text.contains("secret"));
    assert_eq!(rig.state.diagnosis.alarm, Some(("Dev".into(), rig.now)));
    let stalled = rig.state.handoffs.iter().find(|handoff| handoff.content.to == "Dev").unwrap();
    assert_eq!(rig.state.diagnosis.alarm_millis, Some(rig.now - stalled.since));
    rig.end("Dev", Outcome::Interrupted);
    rig.answer("worker", "Cause: silence.");
    assert!(rig.state.diagnosis.pending && rig.last("Boss").text.contains("Dev failed"));
    rig.answer("Boss", "Again.\n[Workflow-Status: Retry]");
    assert!(rig.last("Boss").text.contains("Cause: silence."));
    rig.answer("Boss", "Noted.\n[Workflow-Status: Go]");
    assert!(!rig.state.diagnosis.pending && rig.effects.contains(&Effect::Archive { chat: "worker".into() }));
    assert_eq!((rig.sent("Dev").len(), rig.state.run.unwrap().spent.turns), (2, 6));
}

#[test]
fn auto_stop_interrupts_an_automatic_diagnosis() {
    let mut rig = stalled();
    rig.order(Order::Stop { interrupt: false });
    assert!(rig.effects.contains(&Effect::Interrupt { chat: "worker".into() }));
    rig.end("worker", Outcome::Interrupted);
    assert_eq!(rig.state.diagnosis.state, DiagnosisState::Ready);
}

#[test]
fn other_faults_wait_for_the_next_diagnosis_and_cost_no_turn() {
    let mut rig = at_work(&team());
    fail(&mut rig, "Dev", "the secret cart broke");
    assert!(rig.chats_asked().is_empty() && rig.state.diagnosis.alarm.is_none());
    rig.order(Order::Diagnose);
    rig.make_chat("worker");
    let evidence = rig.last("worker").text;
    assert!(evidence.contains("Handoff for Dev: the turn failed") && !evidence.contains("secret"), "{evidence}");
    fail(&mut rig, "worker", "no quota");
    assert!(matches!(&rig.state.diagnosis.state, DiagnosisState::Error { error, .. } if error == "no quota"));
}
