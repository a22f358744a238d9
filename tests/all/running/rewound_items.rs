//! Rewinding a run that has items or attempts.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::lab::{Finished, Gate, Reply, Request, Stage, flow, wait_for};

fn item_of(request: &Request) -> &'static str {
    ["item-a", "item-b"].into_iter().find(|item| request.everything().contains(item)).expect("an item")
}

/// Each writer adds a line to its item's file, which names it and how many rewinds there have been.
fn writes(request: &Request, rewinds: &AtomicUsize) -> Reply {
    let agent = request.agent();
    let line = format!("{agent}{}", rewinds.load(Ordering::SeqCst));
    match &*agent {
        "Planner" => r#"["item-a", "item-b"]"#.into(),
        "Reviewer" | "Side" => line.into(),
        _ if request.after_tool() => format!("{} by {line}", item_of(request)).into(),
        _ => Reply::shell(&format!("echo {line} >> {}", item_of(request))),
    }
}

fn read(stage: &Stage, name: &str) -> String {
    std::fs::read_to_string(stage.project.join("workspace").join(name)).unwrap_or_default().replace('\n', " ")
}

fn id_of(finished: &Finished) -> String {
    finished.events("run_started")[0]["run"].as_str().unwrap().to_owned()
}

fn child(finished: &Finished, number: u32) -> String {
    let item = finished.events("item").into_iter().find(|item| item["number"] == number).unwrap();
    item["item_run"].as_str().unwrap().to_owned()
}

#[track_caller]
fn rewind(stage: &Stage, rewinds: &AtomicUsize, run: &str, turn: u32) -> Finished {
    rewinds.fetch_add(1, Ordering::SeqCst);
    stage.model.take_requests();
    stage.cli(&["rewind", run, "--turn", &turn.to_string(), "--json"]).exits(0)
}

#[test]
fn one_item_goes_on_from_its_turn_and_the_other_keeps_its_result() {
    let rewinds = Arc::new(AtomicUsize::new(0));
    let counted = rewinds.clone();
    let stage = Stage::new(move |request| writes(request, &counted));
    let workflow = flow("start Planner each Builder Tester join Reviewer stop").node("each", json!({"parallel": 1}));
    let original = stage.run(&workflow).exits(0);

    let inside = rewind(&stage, &rewinds, &child(&original, 1), 2);
    assert_eq!(stage.order(), "Tester Reviewer");
    assert_eq!([read(&stage, "item-a"), read(&stage, "item-b")], ["Builder0 Tester1 ", "Builder0 Tester0 "]);
    let joined = stage.turns_of("Reviewer")[0].last_user();
    assert!(joined.find("item-a by Tester1").unwrap() < joined.find("item-b by Tester0").unwrap(), "{joined}");

    // The rewound run has all that it needs to be rewound in turn.
    stage.cli(&["delete", &id_of(&original)]).exits(0);
    let again = rewind(&stage, &rewinds, &child(&inside, 1), 1);
    assert_eq!(stage.order(), "Tester Reviewer");
    assert_eq!([read(&stage, "item-a"), read(&stage, "item-b")], ["Builder0 Tester2 ", "Builder0 Tester0 "]);

    rewind(&stage, &rewinds, &id_of(&again), 1);
    assert_eq!(stage.order(), "Reviewer");
    assert_eq!([read(&stage, "item-a"), read(&stage, "item-b")], ["Builder0 Tester2 ", "Builder0 Tester0 "]);
}

#[test]
fn a_rewind_to_a_turn_before_the_items_or_beside_them_does_what_was_not_done() {
    let rewinds = Arc::new(AtomicUsize::new(0));
    let counted = rewinds.clone();
    let (side_may_answer, second_may_answer) = (Gate::default(), Gate::default());
    let gates = (side_may_answer.clone(), second_may_answer.clone());
    let stage = Stage::new(move |request| match &*request.agent() {
        "Early" => Reply::from("Early.").after(&gates.0),
        "Builder" if item_of(request) == "item-b" => writes(request, &counted).after(&gates.1),
        _ => writes(request, &counted),
    });
    let workflow =
        flow("start Planner each Builder join Reviewer; Planner Early Side").node("each", json!({"parallel": 1}));
    let running = stage.begin(&workflow, "Go.");
    wait_for("the second item", || stage.turns_of("Builder").len() == 2);
    side_may_answer.open();
    wait_for("the side branch", || !stage.turns_of("Side").is_empty());
    second_may_answer.open();
    let original = running.finish().exits(0);

    let beside = rewind(&stage, &rewinds, &id_of(&original), 3);
    assert_eq!([stage.turns_of("Side").len(), stage.turns_of("Builder").len()], [1, 1]);
    assert_eq!([read(&stage, "item-a"), read(&stage, "item-b")], ["Builder0 ", "Builder1 "]);

    stage.cli(&["discard", &id_of(&beside)]).exits(0);
    rewind(&stage, &rewinds, &id_of(&original), 1);
    assert_eq!([read(&stage, "item-a"), read(&stage, "item-b")], ["Builder2 ", "Builder2 "]);
}

#[cfg(unix)]
#[test]
fn a_judge_is_asked_again_about_the_same_attempts_and_can_read_their_diffs() {
    let rewinds = Arc::new(AtomicUsize::new(0));
    let counted = rewinds.clone();
    let stage = Stage::new(move |request| match (&*request.agent(), request.tool_result()) {
        ("Builder", None) => Reply::shell(&format!("echo made-in-{} > answer", request.chat())),
        ("Builder", Some(_)) => "Built.".into(),
        (_, None) => {
            let text = request.last_user();
            let patches = text.lines().filter_map(|line| line.split_once("The diff is in ")).map(|(_, path)| path);
            Reply::shell(&format!("grep -h made-in '{}'", patches.collect::<Vec<_>>().join("' '")))
        }
        (_, Some(_)) => format!("[Pick: {}]", counted.load(Ordering::SeqCst).min(1) + 1).into(),
    });
    let workflow = flow("start attempts Builder pick stop; Judge").node("attempts", json!({"count": 2}));
    let original = stage.run(&workflow.node("pick", json!({"agent": "Judge"}))).exits(0);
    let first = read(&stage, "answer");

    let judged = rewind(&stage, &rewinds, &id_of(&original), 1);
    assert_eq!(stage.order(), "Judge");
    let second = read(&stage, "answer");
    let diffs = stage.model.requests().last().unwrap().tool_result().unwrap();
    assert!(diffs.find(first.trim()).unwrap() < diffs.find(second.trim()).unwrap(), "{diffs}");

    stage.cli(&["discard", &id_of(&judged)]).exits(0);
    rewind(&stage, &rewinds, &child(&original, 2), 1);
    assert_eq!(stage.order(), "Builder Judge");
    assert!(![first, second, String::new()].contains(&read(&stage, "answer")));
}
