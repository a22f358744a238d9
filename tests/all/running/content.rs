//! Nothing that an agent needs is lost on its way: the task, and texts too long for a message.

use serde_json::json;

use crate::lab::{Reply, Stage, flow};

#[test]
fn the_task_is_in_every_chat_once_as_quoted_material_and_outlasts_a_compaction() {
    // The second answer of B claims a full context, so that Codex compacts its chat before the third turn.
    let stage =
        Stage::new(|request| Reply::from(format!("Step {}.", request.number)).filling_context(request.number == 3));
    let ended = stage.begin(&flow("start A B rounds=3 A"), "Round prices down.").finish();
    ended.exits(0);
    let turns = stage.turns_of("B");
    let last = turns.last().unwrap();
    assert!(!last.everything().contains("Step 1."), "the chat was compacted");
    for turn in &turns {
        assert_eq!(turn.quoted(), ["Round prices down."]);
        assert!(!turn.everything().contains("Round prices down."));
    }
}

#[cfg(unix)]
#[test]
fn a_long_answer_and_a_long_task_go_as_files_that_the_agent_can_read() {
    let answer: String = (0..90_000).map(|number| format!("Finding {number}.\n")).collect();
    let task: String = (0..2000).map(|number| format!("Wish {number}.\n")).collect();
    let stage = Stage::new(move |request| match (&*request.agent(), request.after_tool()) {
        ("A", _) => Reply::from(answer.clone()),
        (_, true) => "Read.".into(),
        (_, false) => {
            let path = |text: &str| text.split_once("in the file ").unwrap().1.split_once(" ]").unwrap().0.to_owned();
            Reply::shell(&format!("tail -qn 1 '{}' '{}'", path(&request.last_user()), path(&request.quoted()[0])))
        }
    });
    stage.begin(&flow("start A B stop"), &task).finish().exits(0);
    let first = &stage.turns_of("B")[0];
    assert!(first.last_user().contains("Finding 0.\n") && first.last_user().len() < 65_000);
    assert!(first.quoted()[0].starts_with("Wish 0.\n") && first.quoted()[0].len() < 8500);
    let read = stage.model.requests().last().unwrap().tool_result().unwrap();
    assert!(read.contains("Finding 89999.") && read.contains("Wish 1999."), "{read}");
}

#[test]
fn a_structured_answer_in_a_code_block_is_taken() {
    let answer = json!({"schema_version": 1, "status": "completed", "summary": "Built.", "action": "stop",
                        "target": "user", "reason": "It is done.", "artifacts": []});
    let stage = Stage::new(move |_| format!("```JSON\r\n{answer:#}\r\n```\r\n"));
    let actions = json!({"actions": [{"action": "stop", "target": "user", "status": "Done"}]});
    stage.run(&flow("start A [Done] stop").agent("A", actions)).exits(0);
    assert_eq!(stage.order(), "A");
}

#[test]
fn a_turn_that_keeps_working_is_interrupted_at_the_budget_and_one_that_has_answered_is_not() {
    let stage = Stage::new(|request| match request.last_user().contains("cut off") {
        true => Reply::from("Done."),
        false => Reply::shell("true"),
    });
    assert_eq!(super::cause(stage.run(&flow("start A stop").limits(json!({"tokens": 900})))), "token_budget");
    stage.resume(&[]).exits(0);
    assert_eq!(stage.order(), "A A");
}

#[test]
fn the_printed_result_is_what_reached_stop() {
    let checked = flow("start A tests:pass stop; tests:pass Notifier");
    let judged = flow("start attempts A pick stop; Judge").node("attempts", json!({"count": 2}));
    let cases = [
        (flow("start A stop; A Notifier"), "\nBy A."),
        (checked.node("tests", json!({"kind": "check", "command": "echo fine"})), "\nBy A."),
        (flow("start A B join stop; A C join Notifier"), "\n### B\n\nBy B.\n\n### C\n\nBy C."),
        (judged.node("pick", json!({"agent": "Judge"})), "\nBy A."),
    ];
    let stage = Stage::new(|request| match &*request.agent() {
        "Judge" => "[Pick: 2]".to_owned(),
        name => format!("By {name}."),
    });
    for (workflow, result) in cases {
        let file = stage.file(&workflow);
        let printed = stage.start_here(&["run", &file, "--write", "workspace", "--input", "Go."]).finish().exits(0).out;
        assert!(printed.trim_end().ends_with(result), "{printed}");
    }
}
