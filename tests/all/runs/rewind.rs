//! Rewinding a run, on the real Codex.

use codex_orchestrator::model::inbox::Decision;
use codex_orchestrator::model::order::Order;
use codex_orchestrator::runtime::Handle;
use codex_orchestrator::runtime::runs::timeline::Timeline;
use codex_orchestrator::runtime::runs::{RewindPlan, RunState};

use super::*;
use crate::lab::{flow, wait_for};

fn latest(handle: &Handle) -> Timeline {
    let run = handle.runs(Default::default()).wait().unwrap()[0].record.id.clone();
    handle.whole_run(run).wait().unwrap()
}

/// The plan for the `nth` handoff to this agent, counted from 0.
fn plan(handle: &Handle, timeline: &Timeline, agent: &str, nth: usize) -> RewindPlan {
    let contents = timeline.steps.iter().filter_map(|step| Some(&step.turn()?.content));
    let content = contents.filter(|content| content.to == agent).nth(nth).unwrap();
    handle.plan_rewind(timeline.project.id.clone(), timeline.run.record.id.clone(), content.id.clone()).wait().unwrap()
}

/// Rewinds, and waits until the new run rests.
fn rewind(handle: &Handle, plan: RewindPlan, text: &str) -> Timeline {
    let (project, run) = handle.rewind(plan, vec![text.into()]).wait().unwrap();
    wait_for("the rewound run's rest", || !handle.view().projects[&project].state.is_live());
    handle.whole_run(run).wait().unwrap()
}

#[test]
fn the_forks_know_only_what_came_before_and_counters_go_on() {
    let stage = Stage::new(|request| match (request.number, request.after_tool()) {
        (0, _) => Reply::add_file("early.txt", "1"),
        (4, false) => Reply::shell("echo late > late.txt"),
        (number, _) => format!("Answer {number}.").into(),
    });
    stage.run(&flow("start A B rounds=2 A")).exits(0);
    assert_eq!(stage.order(), "A B A B A");
    let before = stage.model.take_requests();
    let service = stage.service();
    let original = latest(&service.handle);
    let plan = plan(&service.handle, &original, "A", 1);
    assert_eq!(plan.changed, [Path::new("workspace/late.txt")]);
    let files = service.handle.artifacts(&original).wait().unwrap();
    assert_eq!(Vec::from_iter(files.iter().map(|file| &*file.name)), ["workspace/early.txt", "workspace/late.txt"]);

    let rewound = rewind(&service.handle, plan, "Try another way.");
    assert_eq!((stage.order(), rewound.run.run_state), ("A B A".into(), RunState::Finished));
    assert_eq!(
        (rewound.run.title(), &rewound.run.record.rewind_of),
        ("Begin the work.", &Some(original.run.record.id.clone()))
    );
    let turns = stage.turns();
    assert!(turns[0].last_user().contains("Try another way."));
    assert_eq!(turns[0].texts("assistant"), ["Answer 1."]);
    assert_eq!(turns[1].texts("assistant"), ["Answer 2."]);
    assert!(turns.iter().all(|turn| before.iter().all(|old| old.chat() != turn.chat())));
    assert!(stage.project.join("workspace/early.txt").exists() && !stage.project.join("workspace/late.txt").exists());
    let again = service.handle.whole_run(original.run.record.id.clone()).wait().unwrap();
    assert_eq!((again.turns.len(), again.run.record.files), (5, original.run.record.files));
}

#[test]
fn what_waited_in_a_join_or_at_an_ask_waits_again() {
    let stage = Stage::new(|request| format!("By {} in request {}.", request.agent(), request.number));
    let flow = flow("start A join; A B join; join C; A ask D").node("ask", json!({"question": "Go on?"}));
    stage.run(&flow).exits(3);
    assert_eq!(stage.order(), "A B C");
    stage.model.take_requests();
    let (service, plan_for_b) = (stage.service(), |handle: &Handle| plan(handle, &latest(handle), "B", 0));
    let rewound = rewind(&service.handle, plan_for_b(&service.handle), "Edited.");
    assert_eq!((stage.order(), rewound.run.run_state), ("B C".into(), RunState::NeedsYou));
    assert!(stage.turns()[0].texts("assistant").is_empty());
    assert!(stage.turns()[1].last_user().contains("By A in request 0."));

    let project = rewound.project.id.clone();
    let inbox_item = service.handle.view().projects[&project].state.inbox_items[0].id;
    assert!(service.handle.delete_run(&rewound.run).wait().is_err(), "an open run was deleted");
    service
        .handle
        .order(project, Order::Decide { inbox_item, decision: Decision::Answer("Yes.".into()) })
        .wait()
        .unwrap();
    wait_for("D's turn", || stage.order() == "B C D");
}

#[test]
fn a_harness_run_is_rewound_into_a_folder_of_its_own() {
    let stage = Stage::new(play(&[PLAN, BUILD, PASS, BUILD, PASS]));
    start(&stage, &[]).finish().exits(0);
    let service = stage.service();
    let original = latest(&service.handle);
    let rewound = rewind(&service.handle, plan(&service.handle, &original, "Generator", 0), "Make it green.");
    let read =
        |timeline: &Timeline, name: &str| fs::read_to_string(timeline.project.files_folder().join(name)).unwrap();
    assert_eq!(read(&rewound, "plan.md"), read(&original, "plan.md"));
    assert!(read(&rewound, BUILD.0).starts_with("# Turn 4") && read(&original, BUILD.0).starts_with("# Turn 2"));
    let status = team(&stage, &["status", &rewound.run.record.id]).exits(0).json();
    assert_eq!((&status["state"], &status["current_attempt"]), (&json!("completed"), &json!(1)));

    service.handle.delete_run(&original.run).wait().unwrap();
    team(&stage, &["status", &original.run.record.id]).exits(3);
    assert_eq!(service.handle.runs(Default::default()).wait().unwrap().len(), 1);
}

#[test]
fn an_edited_request_is_the_new_runs_input() {
    let stage = Stage::new(play(&[PLAN, BUILD, PASS, PLAN, BUILD, PASS]));
    start(&stage, &[]).finish().exits(0);
    let service = stage.service();
    let original = latest(&service.handle);
    let rewound = rewind(&service.handle, plan(&service.handle, &original, "Planner", 0), "Build a kiosk.");
    let input = |timeline: &Timeline| fs::read_to_string(timeline.project.files_folder().join("input.md")).unwrap();
    assert_eq!((rewound.run.title(), &*input(&rewound)), ("Build a kiosk.", "Build a kiosk.\n"));
    assert_ne!(input(&original), input(&rewound));
}

#[test]
fn archived_chats_are_rewound_twice_over_and_none_stays_in_the_list() {
    let stage = Stage::new(|request| format!("Answer {}.", request.number));
    let fresh = json!({"new_chat": "run"});
    stage.run(&flow("start A B rounds=2 A").agent("A", fresh.clone()).agent("B", fresh)).exits(0);
    let service = stage.service();
    let handle = &service.handle;
    let first = rewind(handle, plan(handle, &latest(handle), "A", 1), "Another way.");
    stage.model.take_requests();

    // B had not worked in the first rewound run by then, so its history is still the original's.
    let second = rewind(handle, plan(handle, &first, "A", 0), "A third way.");
    assert_eq!(second.run.run_state, RunState::Finished);
    assert_eq!(stage.turns()[0].texts("assistant"), ["Answer 0."]);
    assert_eq!(stage.turns()[1].texts("assistant"), ["Answer 1."]);
    assert_eq!(stage.other_client().call("thread/list", json!({"modelProviders": []}))["data"], json!([]));
}
