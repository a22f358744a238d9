//! Checkpoints around turns, and runs in working copies, on the real Codex.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;

use codex_orchestrator::files::{Change, FileStore};
use codex_orchestrator::journal::run::RunRecord;
use codex_orchestrator::model::files::ChangeState;
use codex_orchestrator::runtime::changes::FollowUpRequest;
use codex_orchestrator::runtime::file_work::file_store_of;
use codex_orchestrator::store::{FILE, Store};
use serde_json::json;

use crate::lab::{Finished, Flow, Gate, Reply, Request, Running, Stage, flow};

/// A project with one file, whose agents each run a command and then answer.
pub fn shop(command: impl Fn(&Request) -> String + Send + Sync + 'static) -> Stage {
    let stage = Stage::new(move |request| match request.after_tool() {
        true => Reply::from(format!("Result {} of {}.", request.number, request.agent())),
        false => Reply::shell(&command(request)),
    });
    let lines: String = (1..=20).map(|number| format!("line {number}\n")).collect();
    fs::write(stage.project.join("shop.py"), lines).unwrap();
    stage
}

pub fn begin(stage: &Stage, workflow: &Flow, flags: &[&str]) -> Running {
    let file = stage.file(workflow);
    stage.start_here(&[&["run", &file, "--json", "--input", "Go.", "--write", "project"], flags].concat())
}

fn isolated(stage: &Stage, workflow: &Flow) -> Finished {
    begin(stage, workflow, &["--isolate"]).finish()
}

/// The newest run, its change and the store that holds it.
fn newest(stage: &Stage) -> (RunRecord, Change, FileStore) {
    let data = stage.dir.join("data");
    let runs = Store::open(&data.join(FILE)).unwrap().read(|reader| reader.all_runs()).unwrap();
    let run = runs.into_iter().max_by_key(|run| run.created).unwrap();
    let store = file_store_of(&data, &run).unwrap();
    (run.clone(), run.files.unwrap(), store)
}

pub fn changed(stage: &Stage) -> Vec<String> {
    let (_, change, store) = newest(stage);
    store.changed_paths(&change).unwrap()
}

fn cause(ended: Finished) -> String {
    ended.exits(3).events("needs_you").last().unwrap()["cause"].as_str().unwrap().to_owned()
}

fn check(command: &str) -> serde_json::Value {
    json!({"command": command})
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<String> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_change_in_place_holds_what_turns_did_and_not_what_the_user_did_between_them() {
    let stage = shop(|request| format!("echo x > {}.txt", request.agent()));
    begin(&stage, &flow("start A ask B stop").node("ask", json!({"question": "Go on?"})), &[]).finish().exits(3);
    fs::write(stage.project.join("mine.txt"), "mine").unwrap();
    std::thread::sleep(std::time::Duration::from_millis(2100));
    stage.resume(&["--answer", "Yes."]).exits(0);
    assert_eq!(changed(&stage), ["A.txt", "B.txt"]);
    assert_eq!(newest(&stage).0.change_state(), ChangeState::Accepted);
}

#[test]
fn an_isolated_run_leaves_the_folder_alone_and_keeps_nothing_of_its_reviewer() {
    let stage = shop(|request| match &*request.agent() {
        "A" => "echo new > new.txt".to_owned(),
        _ => {
            let patch = request.last_user().split_once("is in the file ").unwrap().1.lines().next().unwrap().to_owned();
            format!("touch built.txt && grep '^+new' '{patch}'")
        }
    });
    let workflow = flow("start A Reviewer check:pass stop").node("check", check("test -f new.txt -a ! -f built.txt"));
    isolated(&stage, &workflow.agent("Reviewer", json!({"read_only": true}))).exits(0);
    assert!(stage.model.requests().last().unwrap().tool_result().unwrap().contains("+new"));
    assert_eq!((names(&stage.project), changed(&stage)), (vec!["shop.py".to_owned()], vec!["new.txt".to_owned()]));

    let (run, _, store) = newest(&stage);
    assert_eq!(run.change_state(), ChangeState::Open);
    assert_eq!(store.copy_folders(&run.id).unwrap(), [], "its copies are free for the next run");
}

#[test]
fn what_a_command_wrote_is_kept_although_codex_does_not_report_the_command() {
    let stage = shop(|_| "echo new > new.txt; echo Permission denied; exit 1".to_owned());
    isolated(&stage, &flow("start A stop")).exits(0);
    assert_eq!(changed(&stage), ["new.txt"]);
}

#[test]
fn git_works_in_a_copys_sandbox() {
    let stage = shop(|_| "{ git status -s; git diff --numstat; git log --format=%s; } > .seen 2>&1".to_owned());
    let script = "git init -q; echo .seen > .gitignore; git add -A; \
                  git -c user.name=Test -c user.email=test@example.com commit -qm First; echo more >> shop.py";
    let mut git = std::process::Command::new("sh");
    git.args(["-ec", script]).current_dir(&stage.project).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    assert!(git.status().unwrap().success());
    let ended = isolated(&stage, &flow("start A check:pass stop").node("check", check("cat .seen")));
    let seen = ended.exits(0).events("checked")[0]["text"].clone();
    assert_eq!(seen.as_str().unwrap().trim(), "M shop.py\n1\t0\tshop.py\nFirst");
}

/// B and C both rewrite line 5, at the same time. `resolve` is what an agent does about the conflict.
fn conflicting(resolve: &'static str) -> (Stage, Finished) {
    let both_began = Gate::default();
    let gate = both_began.clone();
    let stage = Stage::new(move |request| match (&*request.agent(), request.after_tool()) {
        ("A", _) | (_, true) => Reply::from(format!("Result {}.", request.number)),
        _ if request.last_user().contains("conflict markers") => Reply::shell(resolve),
        (name, _) => Reply::shell(&format!("sed -i 's/^line 5$/by {name}/' shop.py; touch {name}.txt")).after(&gate),
    });
    fs::write(stage.project.join("shop.py"), "line 4\nline 5\nline 6\n").unwrap();
    let running = begin(&stage, &flow("start A B join stop; A C join"), &["--isolate"]);
    stage.await_requests(3);
    both_began.open();
    let ended = running.finish();
    (stage, ended)
}

#[test]
fn parallel_turns_are_merged_and_the_later_one_resolves_their_conflict() {
    let (stage, ended) = conflicting("sed -i '/^[<=>|]\\{7\\}/d; /^line 5$/d' shop.py");
    ended.exits(0);
    let (_, change, store) = newest(&stage);
    let merged = String::from_utf8(store.read_file(&change.to, "shop.py").unwrap().unwrap()).unwrap();
    assert!(["line 4\nby B\nby C\nline 6\n", "line 4\nby C\nby B\nline 6\n"].contains(&&*merged), "{merged}");
    assert_eq!(changed(&stage), ["B.txt", "C.txt", "shop.py"]);
}

#[test]
fn a_conflict_that_stays_pauses_the_run_and_no_marker_enters_its_change() {
    let (stage, ended) = conflicting("true");
    assert_eq!((cause(ended), stage.turns().len()), ("conflict".to_owned(), 5));
    let (_, change, store) = newest(&stage);
    assert!(store.files_with_markers(&change).unwrap().is_empty());
}

#[test]
fn a_check_that_passed_runs_again_on_the_final_files() {
    for (second, code) in [("touch harmless", 0), ("rm shop.py", 3)] {
        let stage = shop(move |request| if request.agent() == "A" { "touch a" } else { second }.to_owned());
        let ended = isolated(&stage, &flow("start A check:pass B stop").node("check", check("test -f shop.py")));
        assert_eq!((ended.exits(code).events("checked").len(), stage.order()), (2, "A B".to_owned()));
    }
}

#[test]
fn a_pass_by_a_script_that_an_agent_changed_waits_for_the_user() {
    let stage = shop(|_| "echo 'exit 0' > check.sh".to_owned());
    fs::write(stage.project.join("check.sh"), "exit 1\n").unwrap();
    let ended = isolated(&stage, &flow("start A check:pass stop").node("check", check("sh check.sh")));
    assert!(ended.events("needs_you")[0]["text"].as_str().unwrap().contains("-exit 1\n+exit 0"));
    assert_eq!(cause(ended), "script_changed");
    stage.resume(&[]).exits(0);
}

#[test]
fn a_third_failure_on_the_same_files_pauses_unless_the_loop_has_a_way_out() {
    let paths = "start A check:pass stop; check:fail rounds=4 A";
    let stage = shop(|_| "true".to_owned());
    assert_eq!(cause(begin(&stage, &flow(paths).node("check", check("false")), &[]).finish()), "no_progress");
    assert_eq!(stage.turns().len(), 3);

    let stage = shop(|_| "true".to_owned());
    begin(&stage, &flow(&format!("{paths}; rounds:done Report")).node("check", check("false")), &[]).finish().exits(0);
    assert_eq!(stage.turns_of("A").len(), 5);
}

#[test]
fn with_several_open_runs_resume_needs_to_be_told_which() {
    let stage = shop(|_| "true".to_owned());
    let workflow = flow("start A ask stop").node("ask", json!({"question": "Go on?"}));
    let runs = [0, 1].map(|_| isolated(&stage, &workflow).exits(3).events("run_started")[0]["run"].clone());
    let [first, second] = runs.map(|run| run.as_str().unwrap().to_owned());
    assert!(stage.resume(&["--answer", "Yes."]).exits(2).err.contains(&second));
    stage.resume(&["--run", &first, "--answer", "Yes."]).exits(0);
    stage.resume(&["--answer", "Yes."]).exits(0);
}

#[test]
fn a_follow_up_has_the_task_that_its_run_was_given_and_not_the_text_of_start() {
    let stage = shop(|_| "touch new.txt".to_owned());
    isolated(&stage, &flow("start A stop").node("start", json!({"text": "The usual task."}))).exits(0);
    let service = stage.service();
    let comments = FollowUpRequest::Comments("Add more.".into());
    let follow_up = service.handle.follow_up(newest(&stage).0.id, comments).wait().unwrap();
    assert_eq!(service.handle.open_run(follow_up).wait().unwrap().run.record.task, "Go.");
}

#[test]
fn an_isolated_run_cannot_change_where_a_running_one_writes() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |_| Reply::from("Done.").after(&held));
    let workflow = flow("start A stop");
    let in_workspace = stage.begin(&workflow, "Go.");
    stage.await_requests(1);
    let refused = isolated(&stage, &workflow).exits(2);
    assert!(refused.err.contains("Where agents write cannot change during a run"), "{}", refused.err);
    gate.open();
    in_workspace.finish().exits(0);
    isolated(&stage, &workflow).exits(0);
}
