//! Plan mode, Codex's reviewer and reasoning summaries.

use codex_orchestrator::backend::{Backend, TurnSetup};
use codex_orchestrator::model::chat::{Body, Found, Mode, Outcome, Trouble};
use serde_json::json;

use super::{Rig, message};
use crate::lab::{Gate, Reply, Request, Stage};

fn in_mode(rig: &Rig, mode: Mode) -> TurnSetup {
    let mut setup = TurnSetup { mode, ..rig.setup() };
    setup.sandbox.read_only = true;
    setup
}

fn is_planning(request: &Request) -> bool {
    let instructions = request.texts("developer").join("\n");
    instructions.rsplit_once("<collaboration_mode>").is_some_and(|(_, newest)| newest.starts_with("# Plan Mode"))
}

#[test]
fn plan_mode_holds_for_one_whole_turn_and_for_no_later_one() {
    let stage = Stage::new(|request| match request.after_tool() {
        false => Reply::shell("true").delayed(200),
        true => Reply::from("Done."),
    });
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    rig.turn_with(&chat, "plan", in_mode(&rig, Mode::Plan));
    rig.turn(&chat, "work");
    rig.turn_with(&chat, "plan again", in_mode(&rig, Mode::Plan));
    rig.ok(rig.it.release(&chat));

    // Another client finds the chat out of plan mode, and leaves it in it.
    let mut other = stage.other_client();
    assert!(other.take(&chat));
    other.turn(&chat, "Theirs");
    let mode = json!({"mode": "plan", "settings": {"model": "scripted"}});
    other.call(
        "turn/start",
        json!({"threadId": chat, "input": [{"type": "text", "text": "Plan"}], "collaborationMode": mode}),
    );
    other.await_turn();
    drop(other);
    rig.turn(&chat, "handoff");

    let planned: Vec<bool> = stage.model.requests().iter().map(|request| is_planning(request)).collect();
    assert_eq!(planned, [true, false, true, false, true, false].map(|each| [each; 2]).concat());
}

#[test]
fn a_review_only_reads_and_is_one_turn_that_can_be_found_again() {
    let stage = Stage::new(|request| match (&*request.last_user(), request.tool_result()) {
        ("Text of work.", _) => Reply::from("Worked."),
        // Codex leaves out a command that the sandbox makes fail, if that happens quickly. So this one succeeds.
        (_, None) => Reply::shell("touch written || true"),
        (_, Some(_)) => {
            let place = json!({"absolute_file_path": "/shop/my cart.rs", "line_range": {"start": 3, "end": 4}});
            let finding = json!({"title": "Off by one", "body": "Bad.", "confidence_score": 1, "priority": 1, "code_location": place});
            let review = json!({"findings": [finding], "overall_correctness": "no", "overall_explanation": "One fault.", "overall_confidence_score": 1});
            Reply::from(review.to_string())
        }
    });
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    rig.turn(&chat, "work");
    let report = rig.turn_with(&chat, "review", in_mode(&rig, Mode::Review));
    assert!(matches!(&report.outcome, Outcome::Answer(text) if text.starts_with("One fault.")), "{report:?}");
    assert_eq!(report.commands.len(), 1);
    assert!(!stage.project.join("written").exists());

    rig.kill_codex(&stage);
    assert!(matches!(rig.look(&chat, "review"), Found::Ended(found) if found.turn == report.turn));
    // The reviewer's own turn lies beyond a page of one.
    let page = rig.ok(rig.it.history(&chat, None, 1));
    let bodies: Vec<&Body> = page.turns[0].items.iter().map(|item| &item.body).collect();
    let [Body::User { text, .. }, Body::Command { .. }, Body::Answer { text: findings }] = bodies[..] else {
        panic!("{bodies:?}")
    };
    assert_eq!(text, "Text of review.");
    assert!(findings.contains("[`my cart.rs:3-4`](</shop/my cart.rs:3-4>)"), "{findings}");
    assert_eq!(rig.ok(rig.it.history(&chat, page.next, 10)).turns.len(), 1);
    assert_eq!(rig.turn(&chat, "work").outcome, Outcome::Answer("Worked.".into()));
}

#[test]
fn a_review_keeps_its_chat_busy_and_can_be_interrupted_or_cut_off() {
    let stage = Stage::new(|_| Reply::from("Never.").after(&Gate::default()));
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    rig.ok(rig.it.send(&chat, message("first"), in_mode(&rig, Mode::Review)));
    stage.await_requests(1);
    assert_eq!(rig.error(rig.it.send(&chat, message("other"), rig.setup())).kind, Trouble::Busy);
    rig.ok(rig.it.interrupt(&chat));
    assert_eq!(rig.report().outcome, Outcome::Interrupted);

    rig.ok(rig.it.send(&chat, message("second"), in_mode(&rig, Mode::Review)));
    stage.await_requests(2);
    rig.kill_codex(&stage);
    let found = rig.look(&chat, "second");
    assert!(matches!(found, Found::Cut { answer: None, .. }), "{found:?}");
    assert_eq!(rig.look(&chat, "never sent"), Found::Absent);
}

#[test]
fn reasoning_summaries_are_asked_for_unless_the_user_has_chosen() {
    for (setting, asked) in [("", json!("auto")), ("model_reasoning_summary = 'none'", json!(null))] {
        let stage = Stage::quiet();
        stage.configure(&format!("model = 'gpt-6.3-astra'\n{setting}"));
        let rig = Rig::on(&stage);
        let chat = rig.chat();
        rig.turn(&chat, "first");
        rig.turn(&chat, "second");
        for request in stage.turns() {
            assert_eq!(request.body["reasoning"]["summary"], asked);
        }
    }
}
