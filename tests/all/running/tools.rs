//! Join, Check, Ask, Schedule, and starting from a chat's last answer.

use serde_json::json;

use super::cause;
use crate::lab::{Gate, Reply, Stage, flow, wait_for};

#[test]
fn branches_run_side_by_side_and_a_join_passes_them_on_together() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| {
        let reply = Reply::from(format!("Result of {}.", request.agent()));
        if request.agent() == "A" { reply } else { reply.after(&held) }
    });
    let running = stage.begin(&flow("start A B join D stop; A C join"), "Go.");
    stage.await_requests(3);
    gate.open();
    running.finish().exits(0);
    let joined = stage.turns_of("D");
    assert_eq!(joined.len(), 1);
    assert!(["Result of B.", "Result of C."].iter().all(|result| joined[0].last_user().contains(result)));
}

#[test]
fn a_join_that_cannot_fill_pauses_and_can_pass_on_what_it_has() {
    let stage = Stage::new(|request| Reply::marked(format!("Result of {}.", request.agent()), "Skip"));
    assert_eq!(cause(stage.run(&flow("start A B join D stop; A C [Go] join; C [Skip] Log"))), "join_short");
    stage.resume(&[]).exits(0);
    assert!(stage.turns_of("D")[0].last_user().contains("Result of B."));
}

#[cfg(target_os = "linux")]
#[test]
fn a_check_decides_whatever_the_agent_claims_and_stays_in_the_sandbox() {
    let stage =
        Stage::new(|request| if request.number == 1 { Reply::shell("touch ready") } else { "All tests pass.".into() });
    let command = "echo lacks-$((6*7)); touch ../escaped; test -f ready";
    stage
        .run(&flow("start A check:pass stop; check:fail rounds=3 A").node("check", json!({"command": command})))
        .exits(0);
    assert_eq!(stage.order(), "A A");
    assert!(stage.turns()[1].last_user().contains("lacks-42"));
    assert!(!stage.project.join("escaped").exists());
}

#[cfg(unix)]
#[test]
fn a_check_that_hangs_or_floods_ends_in_a_message() {
    let stage = Stage::quiet();
    let run = |check| stage.run(&flow("start A check:pass stop").node("check", check));
    let hung = run(json!({"command": "sleep 600", "timeout_seconds": 1}));
    assert_eq!(hung.events("checked")[0]["exit_code"], json!(null));
    assert_eq!(cause(hung), "check_failed");

    for (bytes, shows_its_end) in [(5_000_000, true), (100_000_000, false)] {
        let flooded = run(json!({"command": format!("yes 'a log line' | head -c {bytes}; echo the-verdict; exit 7")}));
        let checked = &flooded.events("checked")[0];
        let output = checked["text"].as_str().unwrap();
        assert_eq!(checked["exit_code"], 7);
        assert!(output.len() < 100_000 && (!shows_its_end || output.contains("the-verdict")), "{bytes} bytes");
        assert_eq!(cause(flooded), "check_failed");
    }
}

#[test]
fn an_ask_is_answered_or_rejected_by_a_later_process() {
    let stage = Stage::new(|request| format!("Draft by {}.", request.agent()));
    let workflow = flow("start A ask B stop; ask:rejected C").node("ask", json!({"question": "Ship it?"}));
    assert_eq!(stage.run(&workflow).exits(3).events("needs_you")[0]["reason"], "Ship it?");
    assert_eq!(cause(stage.resume(&[])), "ask");
    stage.resume(&["--answer", "Yes, in blue."]).exits(0);
    assert!(["Draft by A.", "Yes, in blue."].iter().all(|part| stage.turns_of("B")[0].last_user().contains(part)));
    stage.run(&workflow).exits(3);
    stage.resume(&["--reject"]).exits(0);
    assert_eq!(stage.order(), "A B A C");
}

#[test]
fn a_rejection_with_no_wire_does_not_count_as_finished() {
    let stage = Stage::quiet();
    stage.run(&flow("start A ask stop").node("ask", json!({"question": "Ship it?"}))).exits(3);
    assert_eq!(stage.resume(&["--reject"]).exits(3).events("run_finished")[0]["end"], "rejected");
}

#[test]
fn an_answer_reaches_a_run_that_another_process_drives() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(
        move |request| if request.agent() == "Slow" { Reply::from("Late.").after(&held) } else { "Draft.".into() },
    );
    let driver = stage.begin(&flow("start A ask B; A Slow").node("ask", json!({"question": "Ship it?"})), "Go.");
    wait_for("the question", || driver.out().contains("Ship it?"));
    stage.resume(&[]).exits(4);
    let follower = stage.start_here(&["resume", "--json", "--answer", "Yes."]);
    wait_for("the follower to see B's answer", || follower.out().contains("B answered"));
    gate.open();
    driver.finish().exits(0);
    follower.finish().exits(0);
    assert_eq!(stage.turns_of("B").len(), 1);
}

#[test]
fn each_firing_of_a_schedule_gets_fresh_counters_and_repeat_locks() {
    let stage = Stage::new(|request| Reply::marked("As before.", if request.number == 4 { "Done" } else { "More" }));
    let workflow = flow("schedule A rounds=1 B [Done] stop; B [More] Log")
        .node("schedule", json!({"every": "1s", "task": "Look."}));
    stage.start_here(&["run", &stage.file(&workflow)]).finish().exits(0);
    assert_eq!(stage.order(), "A B Log A B");
    assert!(stage.turns()[3].last_user().ends_with("Look."));
}

#[test]
fn a_dialogue_begins_from_the_last_answer_of_an_existing_chat() {
    let stage = Stage::quiet();
    let mut client = stage.other_client();
    let [one, two] = ["One", "Two"].map(|name| client.chat(name, &stage.project));
    client.turn(&one, "Hello");
    drop(client);
    let workflow = flow("start A B rounds=1 A").node("start", json!({"source": "last_answer"}));
    let run = |first: &str, second: &str| {
        let workflow = workflow.clone().agent("A", json!({"chat": first})).agent("B", json!({"chat": second}));
        stage.start_here(&["run", &stage.file(&workflow)]).finish()
    };
    assert!(run(&two, &one).exits(2).err.contains("no finished answer"));
    run(&one, &format!("codex://threads/{two}")).exits(0);
    assert_eq!(stage.order(), "B A");
    assert!(stage.turns_of("B")[0].last_user().contains("Answer 0."));
}
