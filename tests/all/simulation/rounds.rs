//! Which results a Join pairs, and what the user sees of them.

use codex_orchestrator::model::inbox::{Cause, Decision};
use codex_orchestrator::model::run::End;
use serde_json::json;

use super::rig::Rig;
use crate::lab::flow;

/// A run in which the nodes `lint` and `tests` are Checks of those names.
fn checked(paths: &str) -> Rig {
    let check = |command: &str| json!({"kind": "check", "command": command});
    Rig::started(&flow(paths).node("lint", check("lint")).node("tests", check("tests")))
}

/// Which of the `texts` each message to the agent holds.
fn received(rig: &Rig, agent: &str, texts: &[&str]) -> Vec<String> {
    let found =
        |message: &str| texts.iter().copied().filter(|text| message.contains(text)).collect::<Vec<_>>().join(" ");
    rig.sent(agent).iter().map(|sent| found(&sent.text)).collect()
}

#[test]
fn a_join_in_a_loop_waits_for_one_build_that_passes_both_checks() {
    for fixer in ["A", "Fixer"] {
        let paths =
            format!("start A lint:pass join Ship; A tests:pass join; lint:fail rounds=5 {fixer}; tests:fail rounds");
        let mut rig = checked(&format!("{paths}; {fixer} lint; {fixer} tests"));
        rig.answer("A", "v1");
        rig.check("lint", 0);
        rig.check("tests", 1);
        rig.answer(fixer, "v2");
        rig.check("tests", 0);
        rig.check("lint", 1);
        rig.answer(fixer, "v3");
        rig.check("lint", 0);
        rig.check("tests", 0);
        assert_eq!(received(&rig, "Ship", &["v1", "v2", "v3"]), ["v3"], "{fixer}");
        assert_eq!(rig.last("Ship").text.matches("v3").count(), 1, "an answer that came by two wires");
        rig.answer("Ship", "Shipped.");
        assert_eq!(rig.end_of_run(), Some(End::AllDone));
    }
}

#[test]
fn a_result_that_comes_after_its_round_was_superseded_is_left_out() {
    let mut rig = checked("start A lint:pass join Ship; A tests:pass join; lint:fail rounds=5 A");
    rig.answer("A", "v1");
    rig.check("lint", 1);
    rig.answer("A", "v2");
    rig.check("lint", 0);
    rig.check("tests", 0);
    assert!(rig.sent("Ship").is_empty(), "those tests ran for the first build");
    rig.check("tests", 0);
    assert_eq!(received(&rig, "Ship", &["v1", "v2"]), ["v2"]);
    rig.answer("Ship", "Shipped.");
    assert_eq!(rig.end_of_run(), Some(End::AllDone));
}

/// The texts that wait for the user's review.
fn under_review(rig: &Rig) -> Vec<&str> {
    rig.state.inbox_items.iter().filter_map(|inbox_item| Some(inbox_item.payload.as_ref()?.text())).collect()
}

/// A run in which a failed `lint` sends the work back to A, beside the `other` branches.
fn linted_beside(other: &str) -> Rig {
    let workflow = flow(&format!("start A lint:pass join Ship; lint:fail rounds=5 A; {other}"));
    let mut workflow = workflow.node("lint", json!({"kind": "check", "command": "lint"}));
    if other.contains("ask") {
        workflow = workflow.node("ask", json!({"question": "Good?"}));
    }
    if other.contains("Manual") {
        workflow = workflow.agent("Manual", json!({"forward": false}));
    }
    let mut rig = Rig::started(&workflow);
    rig.answer("A", "v1");
    rig.check("lint", 1);
    rig.answer("A", "v2");
    rig.check("lint", 0);
    rig
}

#[test]
fn a_question_about_a_superseded_round_is_taken_back_or_never_asked() {
    let mut rig = linted_beside("A ask join");
    assert_eq!(under_review(&rig), ["v2"]);
    rig.decide(Decision::Answer(String::new()));
    rig.answer("Ship", "Shipped.");
    assert_eq!(rig.end_of_run(), Some(End::AllDone));

    let mut rig = linted_beside("A Slow ask join");
    rig.answer("Slow", "On v1");
    rig.answer("Slow", "On v2");
    assert_eq!(under_review(&rig), ["On v2"]);
    assert_eq!(rig.log.iter().filter(|line| line.contains("Good?")).count(), 1);

    let mut rig = linted_beside("A Manual join");
    rig.answer("Manual", "On v1");
    rig.answer("Manual", "On v2");
    assert_eq!(under_review(&rig), ["On v2"]);
}

#[test]
fn a_question_of_a_superseded_round_stays_if_its_answer_leads_anywhere_else() {
    for other in ["A ask join; ask Publish", "A Docs join; A ask Publish"] {
        assert_eq!(under_review(&linted_beside(other)), ["v1", "v2"], "{other}");
    }
    let mut rig = linted_beside("A Docs join; A ask A");
    assert_eq!(under_review(&rig), ["v1", "v2"], "a yes begins a round of its own");
    rig.decide(Decision::Answer(String::new()));
    assert_eq!(rig.sent("A").len(), 3);
}

#[test]
fn rounds_that_do_not_descend_from_each_other_join_separately() {
    let mut rig = Rig::started(&flow("start Boss One A; Boss Two A; A B join Ship; A C join"));
    for (agent, answer) in [("Boss", "Go."), ("One", "1"), ("Two", "2"), ("A", "a1"), ("A", "a2")] {
        rig.answer(agent, answer);
    }
    for (agent, answer) in [("B", "b1"), ("B", "b2"), ("C", "c1"), ("Ship", "Shipped."), ("C", "c2")] {
        rig.answer(agent, &answer.to_uppercase());
    }
    assert_eq!(received(&rig, "Ship", &["B1", "B2", "C1", "C2"]), ["B1 C1", "B2 C2"]);
}

#[test]
fn inputs_with_no_common_fan_out_pair_in_order() {
    let workflow = flow("start P join Ship; P again=1 P; schedule Q join; Q more=1 Q; again:done Log; more:done Log");
    let mut rig = Rig::started(&workflow.node("schedule", json!({"once": true, "task": "Look."})));
    for (agent, answer) in [("P", "P1"), ("Q", "Q1"), ("Ship", "Shipped.")] {
        rig.answer(agent, answer);
    }
    rig.answer("P", "P2");
    rig.answer("Q", "Q2");
    assert_eq!(received(&rig, "Ship", &["P1", "P2", "Q1", "Q2"]), ["P1 Q1", "P2 Q2"]);
}

#[test]
fn a_branch_that_is_not_done_again_keeps_its_result() {
    let paths = "start A lint:pass join Ship; A tests:pass join; A Docs join; lint:fail Fixer lint; Fixer tests";
    let mut rig = checked(paths);
    rig.answer("A", "v1");
    rig.answer("Docs", "Manual");
    rig.check("tests", 0);
    rig.check("lint", 1);
    rig.answer("Fixer", "v2");
    rig.check("lint", 0);
    assert!(rig.sent("Ship").is_empty());
    rig.check("tests", 0);
    assert_eq!(received(&rig, "Ship", &["v1", "v2", "Manual"]), ["v2 Manual"]);
    rig.answer("Ship", "Shipped.");
    assert_eq!(rig.end_of_run(), Some(End::AllDone));
}

#[test]
fn a_side_branch_that_only_might_send_the_work_back_supersedes_nothing() {
    let paths = "start A Reviewer join Ship; A Tester join; Reviewer Triage [Bad] A; Triage [Fine] Log";
    let mut rig = Rig::started(&flow(paths));
    for (agent, answer) in [("A", "v1"), ("Tester", "Tested"), ("Reviewer", "Reviewed")] {
        rig.answer(agent, answer);
    }
    assert_eq!(received(&rig, "Ship", &["Reviewed", "Tested"]), ["Reviewed Tested"]);
}

#[test]
fn a_question_after_a_join_shows_every_result() {
    let mut rig = Rig::started(&flow("start A B join ask stop; A C join").node("ask", json!({"question": "Ship it?"})));
    for (agent, answer) in [("A", "Built."), ("B", "All fine."), ("C", "It deletes the database.")] {
        rig.answer(agent, answer);
    }
    let inbox_item = &rig.state.inbox_items[0];
    let shown = inbox_item.payload.as_ref().unwrap().shown(ToString::to_string);
    assert_eq!((&*inbox_item.name, &*shown), ("B, C", "### B\n\nAll fine.\n\n### C\n\nIt deletes the database."));
}

#[test]
fn mixed_statuses_wait_for_the_user_even_beside_a_plain_wire() {
    for plain in ["", "; join Log"] {
        let mut rig = Rig::started(&flow(&format!("start A B join [Done] stop; A C join [Rework] Fixer{plain}")));
        rig.answer("A", "Built.");
        rig.answer("B", "Fine.\n[Workflow-Status: Done]");
        rig.answer("C", "Broken.\n[Workflow-Status: Rework]");
        assert!(matches!(rig.causes()[..], [Cause::MixedStatuses { .. }]));
        assert!(rig.state.inbox_items[0].reason().to_string().contains("(B: Done, C: Rework)"));
        rig.decide(Decision::Send { text: None, status: Some("Rework".into()) });
        assert_eq!(received(&rig, "Fixer", &["from B (Done)", "from C (Rework)"]), ["from B (Done) from C (Rework)"]);
    }
}

#[test]
fn the_longest_chain_of_joins_needs_no_deep_stack() {
    let joins: Vec<String> = (0..1990).map(|number| format!("join{number}")).collect();
    let mut workflow = flow(&format!("start A {} stop", joins.join(" ")));
    for node in workflow.0["nodes"].as_array_mut().unwrap() {
        if node["id"].as_str().unwrap().starts_with("join") {
            node["kind"] = json!("join");
        }
    }
    let mut rig = Rig::started(&workflow);
    rig.answer("A", "Built.");
    assert_eq!(rig.end_of_run(), Some(End::StopNode));
}

#[test]
fn a_join_of_any_width_keeps_to_the_size_of_a_handoff_and_loses_nothing() {
    let name = |number: usize| format!("W{number:075}");
    for (width, bytes, files) in [(3, 20_000, 0), (3, 21_400, 3), (3, 90_000, 3), (100, 1000, 1), (500, 10, 1)] {
        let paths: Vec<String> = (0..width).map(|number| format!("start {} join Ship", name(number))).collect();
        let mut rig = Rig::started(&flow(&paths.join("; ")));
        let answers: Vec<String> = (0..width).map(|number| format!("{number}:{}", "ä".repeat(bytes / 2))).collect();
        for (number, answer) in answers.iter().enumerate() {
            rig.answer(&name(number), answer);
        }
        let sent = rig.last("Ship");
        assert!(sent.text.len() <= 64_000, "{width} of {bytes}: {}", sent.text.len());
        assert_eq!(sent.files.len(), files, "{width} of {bytes}");
        assert!(sent.files.iter().all(|(path, _)| sent.text.contains(path.to_str().unwrap())));
        let readable: Vec<&String> = sent.files.iter().map(|(_, text)| text).chain([&sent.text]).collect();
        assert!(answers.iter().all(|answer| readable.iter().any(|text| text.contains(answer))));
        assert!(width > 100 || sent.text.contains(&format!("{}:ää", width - 1)), "each result shows its start");
    }
}
