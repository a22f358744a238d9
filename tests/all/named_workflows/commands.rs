//! `import`, `export`, `run --workflow` and `runs`.

use serde_json::{Value, json};

use super::named;
use crate::lab::{Finished, Flow, Gate, Reply, Stage};

fn here(stage: &Stage, args: &[&str]) -> Finished {
    stage.start_here(args).finish()
}

fn import(stage: &Stage, flow: &Flow, more: &[&str]) -> Finished {
    here(stage, &[&["import", &stage.file(flow)], more].concat())
}

fn listed(stage: &Stage, field: &str) -> Value {
    let runs = here(stage, &["runs", "--json"]).exits(0).json();
    runs.as_array().unwrap().iter().map(|run| run[field].clone()).collect()
}

#[test]
fn imported_workflows_share_their_agents_and_their_runs_are_listed() {
    let stage = Stage::quiet();
    assert_eq!(listed(&stage, "id"), json!([]));
    import(&stage, &named("Feature", "start A B stop"), &[]).exits(0);
    assert!(import(&stage, &named("Größe", "start A stop"), &[]).exits(0).out.contains("shares"));
    let long = format!("One.\n\n{}End.", "Words. ".repeat(100));
    here(&stage, &["run", "--input", &long]).exits(0);
    here(&stage, &["run", "--workflow", "gRÖße", "--input", "Two."]).exits(0);
    assert_eq!(stage.order(), "A B A");
    assert_eq!(stage.turns()[0].chat(), stage.turns()[2].chat());

    assert!(
        here(&stage, &["run", "--workflow", "Absent", "--input", "Three."]).exits(2).err.contains("Feature, Größe")
    );
    assert_eq!(listed(&stage, "task"), json!(["Two.", long]));
    assert_eq!(listed(&stage, "workflow"), json!(["Größe", "Feature"]));
    assert_eq!(listed(&stage, "state"), json!(["finished", "finished"]));
    assert_eq!(here(&stage, &["runs"]).exits(0).out.lines().count(), 2);
}

#[test]
fn an_import_overwrites_neither_a_prompt_nor_a_workflow_unasked() {
    let stage = Stage::quiet();
    let export = |name: &str| here(&stage, &["export", "--workflow", name]).exits(0).json();
    let feature = named("Feature", "start A B stop");
    import(&stage, &feature, &[]).exits(0);
    import(&stage, &feature, &[]).exits(0);
    let first = export("Feature");

    let other = named("feature", "start A stop").agent("A", json!({"prompt": "Other words."}));
    assert!(import(&stage, &other, &[]).exits(2).err.contains("--replace"));
    for name in ["Second", "Third"] {
        assert!(import(&stage, &other, &["--name", name]).exits(0).err.contains("called A 2"));
        assert_eq!(
            json!([export(name)["agents"][0]["prompt"], export(name)["agents"][1]]),
            json!(["Other words.", null])
        );
    }
    assert_eq!(export("Feature"), first);

    import(&stage, &named("Feature", "start B stop"), &["--replace"]).exits(0);
    assert_eq!(export("Feature")["nodes"].as_array().unwrap().len(), 3);
    import(&stage, &named("Broken", "A B"), &[]).exits(2);
    here(&stage, &["export", "--workflow", "Broken"]).exits(2);
}

#[test]
fn the_run_of_a_process_that_died_is_listed_as_paused() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |_| Reply::from("Done.").after(&held));
    let running = stage.begin(&named("Feature", "start A stop"), "Go.");
    stage.await_requests(1);
    assert_eq!(listed(&stage, "state"), json!(["running"]));
    drop(running);
    assert_eq!(listed(&stage, "state"), json!(["paused"]));
}

#[test]
fn an_import_names_the_statuses_that_keep_their_meaning_in_one_sentence() {
    let stage = Stage::quiet();
    let feature = named("Feature", "start A [Done] stop; A [Skipped] stop");
    import(&stage, &feature, &[]).exits(0);
    let mut other = here(&stage, &["export", "--workflow", "Feature"]).exits(0).json();
    for status in other["statuses"].as_array_mut().unwrap() {
        status["meaning"] = json!("Something else.");
    }
    let file = stage.dir.join("other.json");
    std::fs::write(&file, other.to_string()).unwrap();
    let warnings = here(&stage, &["import", file.to_str().unwrap(), "--name", "Other"]).exits(0).err;
    assert_eq!(warnings.matches("keep the meaning").count(), 1, "{warnings}");
    assert!(warnings.contains("Done, Skipped"), "{warnings}");
}

#[test]
fn an_isolated_run_says_how_to_get_its_change_and_the_list_says_that_it_waits() {
    let stage = Stage::new(|request| if request.after_tool() { "Done.".into() } else { Reply::shell("touch new.txt") });
    let file = stage.file(&named("Feature", "start A stop"));
    let hint = here(&stage, &["run", &file, "--isolate", "--input", "Go."]).exits(0).err;
    let ids = listed(&stage, "id");
    let run = ids[0].as_str().unwrap();
    assert!(hint.contains(&format!("“accept {run}” brings it in.")), "{hint}");
    assert!(here(&stage, &["runs"]).exits(0).out.contains("Finished · To review"));
    stage.cli(&["accept", run]).exits(0);
    assert!(here(&stage, &["runs"]).exits(0).out.contains("Finished · Accepted"));
}
