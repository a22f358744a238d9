//! For each, Attempts and Pick.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::json;

use super::cause;
use crate::lab::{Finished, Flow, Gate, Reply, Request, Stage, flow, wait_for};

const LIST: &str = r#"The plan: ["item-a", "item-b", "item-c"]"#;

fn each() -> Flow {
    flow("start Planner each Builder join Reviewer stop").node("each", json!({"max_items": 3}))
}

fn attempts() -> Flow {
    flow("start attempts Builder pick stop").node("attempts", json!({"count": 2}))
}

fn item_of(request: &Request) -> String {
    let text = request.texts("user").into_iter().rfind(|text| text.contains("of the list:")).expect("an item");
    text[text.find("item-").expect("an item")..][..6].to_owned()
}

/// The Planner lists three items, and the Builder runs `command` with the item in the place of `ITEM`.
fn builds(request: &Request, command: &str) -> Reply {
    match &*request.agent() {
        "Planner" => LIST.into(),
        "Builder" if request.after_tool() => format!("Built {}.", item_of(request)).into(),
        "Builder" => Reply::shell(&command.replace("ITEM", &item_of(request))),
        _ => "Good.".into(),
    }
}

fn read(stage: &Stage, name: &str) -> Option<String> {
    std::fs::read_to_string(stage.project.join("workspace").join(name)).ok()
}

fn end_of(finished: &Finished) -> (String, u64) {
    let event = finished.events("run_finished").pop().expect("an end");
    (event["end"].as_str().unwrap().to_owned(), event["turns"].as_u64().unwrap())
}

#[test]
fn items_share_the_budget_and_are_merged_into_the_folder() {
    let stage = Stage::new(|request| builds(request, "echo done > ITEM.txt"));
    assert_eq!(cause(stage.run(&each().limits(json!({"turns": 3})))), "turn_budget");
    assert_eq!(stage.order(), "Planner Builder Builder");
    assert_eq!(end_of(&stage.resume(&[]).exits(0)), ("stop_node".into(), 5));

    let joined = stage.turns_of("Reviewer")[0].last_user();
    let places = ["Built item-a", "Built item-b", "Built item-c"].map(|result| joined.find(result).unwrap());
    assert!(places.is_sorted(), "{joined}");
    for name in ["item-a.txt", "item-b.txt", "item-c.txt"] {
        assert_eq!(read(&stage, name).as_deref(), Some("done\n"));
    }
    assert!(stage.turns_of("Builder").iter().all(|turn| turn.everything().matches("item-").count() == 1));
}

#[test]
fn a_stuck_item_holds_up_no_other_and_the_result_says_that_it_was_skipped() {
    let stage = Stage::new(|request| match &*request.agent() {
        "Builder" if request.after_tool() && item_of(request) == "item-a" => Reply::marked("It is broken.", "Error"),
        _ => builds(request, "echo done > ITEM.txt"),
    });
    assert_eq!(cause(stage.run(&each().node("each", json!({"parallel": 1})))), "failed");
    assert_eq!(stage.order(), "Planner Builder Builder Builder");
    assert_eq!(end_of(&stage.resume(&["--skip"]).exits(3)).0, "skipped");
    assert!(stage.turns_of("Reviewer")[0].last_user().contains("skipped item 1"));
    assert_eq!((read(&stage, "item-a.txt"), read(&stage, "item-b.txt")), (None, Some("done\n".into())));
}

#[test]
fn an_item_that_conflicts_gets_the_markers() {
    let command = "if [ -e all.txt ]; then sed -i '/^[<=>|]/d' all.txt; else echo ITEM > all.txt; fi";
    let stage = Stage::new(move |request| builds(request, command));
    stage.run(&each()).exits(0);
    let text = read(&stage, "all.txt").unwrap();
    assert_eq!(text.lines().collect::<BTreeSet<_>>(), BTreeSet::from(["item-a", "item-b", "item-c"]));
    assert_eq!(stage.turns_of("Builder").len(), 5);
}

#[test]
fn an_item_whose_only_work_is_too_large_for_a_checkpoint_is_named() {
    let stage = Stage::new(|request| builds(request, "truncate -s 60M ITEM.bin"));
    let file = stage.file(&each());
    let words = ["run", &file, "--isolate", "--write", "workspace", "--json", "--input", "Go."];
    let finished = stage.start_here(&words).finish().exits(0);
    let run = finished.events("run_started").remove(0);
    let told = stage.cli(&["diff", run["run"].as_str().unwrap()]).exits(0).err;
    assert!(told.contains("item-a.bin") && told.contains("item-c.bin"), "{told}");
}

#[test]
fn a_run_with_items_is_read_back_and_deleted_with_them() {
    let stage = Stage::new(|request| builds(request, "true"));
    let finished = stage.run(&each()).exits(0);
    let item = finished.events("item").remove(0);
    let parent = item["run"].as_str().unwrap();
    let child = item["item_run"].as_str().unwrap();
    assert!(stage.cli(&["report", parent]).exits(0).out.contains("item-c"));
    assert!(stage.cli(&["report", child]).exits(0).out.contains("Built item-a"));
    stage.cli(&["delete", parent]).exits(0);
    assert_ne!(stage.cli(&["report", child]).code, Some(0));
}

/// Its Builders wait at the gate until `is_held` is unset.
fn held_builders(gate: &Gate, is_held: &Arc<AtomicBool>) -> Stage {
    let gate = gate.clone();
    let is_held = is_held.clone();
    Stage::new(move |request| match &*request.agent() {
        "Builder" if is_held.load(Ordering::SeqCst) => Reply::from("Late.").after(&gate),
        _ => builds(request, "echo done >> ITEM.txt"),
    })
}

#[test]
fn a_kill_neither_loses_nor_doubles_an_item() {
    let is_held = Arc::new(AtomicBool::new(true));
    let stage = held_builders(&Gate::default(), &is_held);
    let mut running = stage.begin(&each().node("each", json!({"parallel": 2})), "Go.");
    stage.await_requests(3);
    running.child.kill().unwrap();
    running.finish();
    is_held.store(false, Ordering::SeqCst);
    assert_eq!(end_of(&stage.resume(&[]).exits(0)), ("stop_node".into(), 5));
    let chats: BTreeSet<String> = stage.turns_of("Builder").iter().map(|turn| turn.chat().to_owned()).collect();
    assert_eq!(chats.len(), 3);
    for name in ["item-a.txt", "item-b.txt", "item-c.txt"] {
        assert_eq!(read(&stage, name).as_deref(), Some("done\n"));
    }
}

#[test]
fn stopping_reaches_the_items() {
    let gate = Gate::default();
    let stage = held_builders(&gate, &Arc::new(AtomicBool::new(true)));
    let workflow = flow("start Planner each Builder Tester join stop").node("each", json!({"parallel": 2}));
    let running = stage.begin(&workflow, "Go.");
    stage.await_requests(3);
    stage.start_here(&["stop"]).finish().exits(0);
    wait_for("the run's end", || running.out().contains("run_finished"));
    gate.open();
    running.finish().exits(3);
    assert_eq!(stage.order(), "Planner Builder Builder");
}

#[test]
fn an_empty_list_passes_on_and_a_missing_one_is_asked_for_once() {
    let stage = Stage::new(|_| "Nothing is left: []");
    stage.run(&each()).exits(0);
    assert_eq!(stage.order(), "Planner Reviewer");

    let stage = Stage::new(|_| "- [ ] Change `names: string[]` and row[\"a\"]");
    assert_eq!(cause(stage.run(&each())), "no_list");
    assert_eq!(stage.order(), "Planner Planner");
}

#[test]
fn only_the_attempt_that_the_user_picks_reaches_the_folder() {
    let values = AtomicUsize::new(0);
    let last_of_chat = Mutex::new(std::collections::HashMap::new());
    let stage = Stage::new(move |request| {
        let mut known = last_of_chat.lock().unwrap();
        let value = *known.entry(request.chat().to_owned()).or_insert_with(|| values.fetch_add(1, Ordering::SeqCst));
        if request.after_tool() {
            format!("I wrote value-{value}").into()
        } else {
            Reply::shell(&format!("touch value-{value}"))
        }
    });
    let paused = stage.run(&attempts()).exits(3);
    let shown = paused.events("needs_you").pop().unwrap()["text"].as_str().unwrap().to_owned();
    let second = &shown[shown.rfind("value-").unwrap()..][..7];
    stage.resume(&["--pick", "3"]).exits(2);
    let attempt = paused.events("item").pop().unwrap()["item_run"].as_str().unwrap().to_owned();
    stage.cli(&["delete", &attempt]).exits(2);
    let file = stage.file(&flow("start A stop"));
    let refused = stage.start_here(&["queue", "add", &file, "--input", "Go on.", "--after", &attempt]).finish();
    assert!(refused.exits(2).err.contains("whole run"));
    stage.resume(&["--pick", "2"]).exits(0);
    let kept: Vec<&str> = ["value-0", "value-1"].into_iter().filter(|name| read(&stage, name).is_some()).collect();
    assert_eq!(kept, [second]);
}

#[test]
fn a_run_whose_attempts_all_drop_out_pauses() {
    let stage = Stage::new(|_| Reply::marked("It is broken.", "Error"));
    assert_eq!(cause(stage.run(&attempts())), "no_attempt_left");
    assert_eq!(stage.order(), "Builder Builder");
}
