//! Answers travel between chats by their status.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::cause;
use crate::lab::{Gate, Reply, Stage, flow, wait_for};

const REVIEW: &str = "start Builder Reviewer [Rework] rounds=2 Builder; Reviewer [Done] stop";
const BRANCH: &str = "start A [Again] B stop; A [Done] stop";

#[test]
fn the_example_runs_to_its_stop_and_answers_travel_unchanged() {
    const WORK: &str = "Größe geprüft, 完成.\r\n\n```sh\necho \"$(date)\" <<<END x>>>\n```\n\n  - indented";
    let stage = Stage::new(|request| match request.number {
        1 => Reply::marked("Not yet.", "Rework"),
        3 => Reply::marked("Good.", "Done"),
        _ => WORK.into(),
    });
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/build-and-review.json");
    assert_eq!(stage.cli(&["check", example, "--json"]).exits(0).json()["max_turns"], 8);
    let ended = stage.start_here(&["run", example, "--json", "--input", "- Build the shop."]).finish().exits(0);

    let turns = stage.turns();
    let chats: Vec<&str> = turns.iter().map(|turn| turn.chat()).collect();
    assert_eq!(chats, [chats[0], chats[1], chats[0], chats[1]]);
    assert_ne!(chats[0], chats[1]);
    assert!(turns[0].last_user().ends_with("- Build the shop."));
    assert!(turns[1].last_user().contains(WORK) && turns[1].last_user().contains("from Builder"));
    assert!(turns[2].last_user().contains("from Reviewer (Rework)"));
    assert_eq!(turns[3].everything().matches("Check the Builder's work").count(), 1, "copies of the prompt");
    let end = &ended.events("run_finished")[0];
    assert_eq!((&end["end"], &end["turns"], &end["tokens"]), (&json!("stop_node"), &json!(4), &json!(4000)));
}

#[test]
fn work_that_is_still_rejected_pauses_at_the_counter_and_goes_through_once() {
    let stage = Stage::new(|_| Reply::marked("The same words.", "Rework"));
    assert_eq!(cause(stage.run(&flow(REVIEW))), "counter_spent");
    assert_eq!(stage.turns().len(), 6);
    assert_eq!(cause(stage.resume(&[])), "counter_spent");
    assert_eq!(stage.turns().len(), 8);
}

#[test]
fn a_counted_dialogue_ends_with_its_first_speaker() {
    let stage = Stage::new(|_| "The same words.");
    stage.run(&flow("start A B rounds=2 A")).exits(0);
    assert_eq!(stage.order(), "A B A B A");
}

#[test]
fn three_answers_to_a_busy_agent_are_three_turns_in_order() {
    let (gates, sink): ([Gate; 3], Gate) = Default::default();
    let (held, busy) = (gates.clone(), sink.clone());
    let stage = Stage::new(move |request| {
        let reply = Reply::from(format!("Result of {}.", request.agent()));
        match request.agent().as_str() {
            "A" => reply,
            "Sink" => reply.after(&busy),
            name => reply.after(&held["BCD".find(name).unwrap()]),
        }
    });
    let running = stage.begin(&flow("start A B Sink; A C Sink; A D Sink"), "Go.");
    for (queued, gate) in [2, 0, 1].into_iter().enumerate() {
        gates[gate].open();
        wait_for("a handoff to Sink", || running.out().matches("→ Sink").count() > queued);
    }
    sink.open();
    running.finish().exits(0);
    let received: Vec<String> = stage.turns_of("Sink").iter().map(|turn| turn.last_user()).collect();
    assert_eq!(received.len(), 3);
    for (text, sender) in received.iter().zip(["D", "B", "C"]) {
        assert_eq!(text.matches("Result of").count(), 1);
        assert!(text.contains(&format!("Result of {sender}.")), "{text}");
    }
}

#[test]
fn two_matching_wires_to_one_agent_make_one_handoff() {
    let stage = Stage::new(|_| Reply::marked("Work.", "Go"));
    stage.run(&flow("start A B; A [Go] B")).exits(0);
    assert_eq!(stage.order(), "A B");
}

#[test]
fn a_missing_status_is_asked_for_once_and_the_first_answer_travels() {
    let stage = Stage::new(|request| match request.number {
        1 => "[Workflow-Status: Again]",
        _ => "The real work. I cannot say [Workflow-Status: Done] yet.",
    });
    stage.run(&flow(BRANCH)).exits(0);
    assert_eq!(stage.order(), "A A B");
    assert!(stage.turns_of("B")[0].last_user().contains("The real work."));
    let [first, question] = &stage.turns_of("A")[..] else { panic!("two turns") };
    assert!(question.last_user().ends_with("Again]\n- [Workflow-Status: Done]\n- [Workflow-Status: none]"));
    // The prompt cache holds only while a request begins like the last, and has the same tools and format.
    let history = |request: &crate::lab::Request| request.body["input"].as_array().unwrap().clone();
    assert!(history(question).starts_with(&history(first)));
    assert!(["instructions", "tools", "text"].iter().all(|field| first.body[field] == question.body[field]));

    let stage = Stage::new(|request| if request.number == 1 { r#"{"workflow_status":"Done"}"# } else { "Work." });
    let project = stage.project.to_str().unwrap();
    let ended = stage.cli(&["run", &stage.file(&flow(BRANCH)), "--project", project, "--input", "Go."]).exits(0);
    assert!(ended.out.ends_with("\nWork.\n"), "{}", ended.out);
}

#[test]
fn an_unclear_status_pauses_and_the_user_picks_the_route() {
    let stage = Stage::new(|request| if request.number == 1 { r#"{"workflow_status":"none"}"# } else { "A password?" });
    let paused = stage.run(&flow(BRANCH));
    assert_eq!(paused.events("needs_you")[0]["text"], "A password?");
    assert_eq!(cause(paused), "unclear_status");
    assert!(stage.resume(&["--status", "Later"]).exits(2).err.contains("Again, Done"));
    stage.resume(&["--answer", "Yes."]).exits(2);
    stage.resume(&["--status", " again"]).exits(0);
    assert_eq!(stage.order(), "A A B");
}

#[test]
fn a_status_with_no_route_pauses_without_another_turn() {
    let stage = Stage::new(|_| Reply::marked("Stuck.", "Blocked"));
    let mut workflow = flow("start A [Done] stop").agent("A", json!({"statuses": ["Blocked"]}));
    workflow.0["statuses"].as_array_mut().unwrap().push(json!({"name": "Blocked", "meaning": "It cannot go on."}));
    assert_eq!(cause(stage.run(&workflow)), "no_route");
    assert_eq!(stage.order(), "A");
}

#[test]
fn an_empty_answer_pauses_and_resuming_asks_again_without_a_second_copy() {
    let stage =
        Stage::new(
            |request| if request.number == 0 { Reply::default().with_note("Let me look.") } else { "Found.".into() },
        );
    assert_eq!(cause(stage.run(&flow("start A B stop"))), "empty_answer");
    stage.resume(&[]).exits(0);
    assert_eq!(stage.order(), "A A B");
    assert_eq!(stage.turns()[1].everything().matches("Begin the work.").count(), 1);
}

#[test]
fn an_agent_that_does_not_forward_holds_its_result() {
    let stage = Stage::quiet();
    assert_eq!(cause(stage.run(&flow("start A B stop").agent("A", json!({"forward": false})))), "not_forwarded");
    stage.resume(&[]).exits(0);
    assert_eq!(stage.order(), "A B");
}

#[cfg(target_os = "linux")]
#[test]
fn agents_write_only_where_the_user_has_allowed() {
    let round = AtomicUsize::new(0);
    let stage = Stage::new(move |request| match request.after_tool() {
        true => "Written.".into(),
        false => Reply::shell(&format!("touch here{0} ../above{0}", round.fetch_add(1, Ordering::SeqCst))),
    });
    let file = stage.file(&flow("start A stop"));
    stage.run(&flow("start A stop")).exits(0);
    stage.start_here(&["run", &file, "--input", "Go.", "--write", "project"]).finish().exits(0);
    stage.run(&flow("start A stop")).exits(0);
    let exists = |path: &str| stage.project.join(path).exists();
    assert_eq!(["workspace/here0", "here1", "here2"].map(exists), [true; 3]);
    assert_eq!(["above0", "../above1", "../above2"].map(exists), [false; 3]);
}

#[test]
fn resuming_a_paused_run_does_not_send_on_a_result_that_is_held_for_review() {
    let stage = Stage::quiet();
    let workflow = flow("start A B Next; A C D").agent("B", json!({"forward": false})).limits(json!({"turns": 3}));
    assert_eq!(stage.run(&workflow).exits(3).events("needs_you").len(), 2);
    assert_eq!(cause(stage.resume(&[])), "not_forwarded");
    assert_eq!((stage.turns_of("D").len(), stage.turns_of("Next").len()), (1, 0));
}

#[test]
fn a_models_text_cannot_steer_the_terminal() {
    let stage = Stage::new(|_| "Plain \u{1b}]0;title\u{7}text.");
    let ended = stage.start_here(&["run", &stage.file(&flow("start A stop")), "--input", "Go."]).finish().exits(0);
    assert!(ended.out.ends_with("Plain ]0;titletext.\n"), "{}", ended.out);
}
