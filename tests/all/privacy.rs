//! Who can read the user's data, and what is left of a deleted run.

use std::fs;
use std::path::{Path, PathBuf};

use codex_orchestrator::model::handoff::{HandoffContent, Purpose};
use codex_orchestrator::model::order::Order;
use codex_orchestrator::store::{self, Store};
use serde_json::json;

use crate::lab::{Finished, Gate, Reply, Stage, flow, wait_for};

const SECRET: &str = "Secret plan 4711";

/// The files below `folder` that hold `text`.
fn holding(folder: &Path, text: &str) -> Vec<PathBuf> {
    let paths =
        ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten().map(|entry| entry.into_path());
    paths.filter(|path| fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text))).collect()
}

fn run_id(finished: &Finished) -> String {
    finished.events("run_started")[0]["run"].as_str().unwrap().to_owned()
}

/// A and B answer with the secret, briefly and at length. Any other agent does not.
fn secretive() -> Stage {
    Stage::new(|request| match request.agent().as_str() {
        "A" => format!("{SECRET}, part {}.", request.number),
        "B" => format!("{SECRET}, part {}. ", request.number).repeat(2000),
        _ => "Nothing to hide.".to_owned(),
    })
}

fn secret_run(stage: &Stage) -> String {
    run_id(&stage.begin(&flow("start A B rounds=2 A"), SECRET).finish().exits(0))
}

#[cfg(unix)]
#[test]
fn new_and_existing_folders_are_closed_to_other_users() {
    use std::os::unix::fs::PermissionsExt;

    let stage = Stage::quiet();
    let paths = ["data", "data/store.redb", "bridge"].map(|name| stage.dir.join(name));
    let project = stage.project.to_str().unwrap();
    let harness = ["task-bridge", "codex-team", "start", "--repo-root", project, "--input", "x", "--no-run"];
    for bridge_command in [&harness[..], &["task-bridge", "list-jobs"]] {
        stage.start_here(&["stop"]).finish().exits(0);
        stage.cli(bridge_command).exits(0);
        for path in &paths {
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }
    // A folder that is meant for everyone stays so.
    fs::set_permissions(&paths[0], fs::Permissions::from_mode(0o1777)).unwrap();
    stage.start_here(&["stop"]).finish().exits(0);
    assert_eq!(paths[0].metadata().unwrap().permissions().mode() & 0o7777, 0o1777);
}

#[test]
fn a_deleted_run_leaves_no_text_and_gives_its_space_back_while_a_window_is_open() {
    let stage = secretive();
    let data = stage.dir.join("data");
    let window = stage.service();
    let kept = run_id(&stage.run(&flow("start C stop")).exits(0));
    let earlier = secret_run(&stage);
    stage.run(&flow("start C stop")).exits(0);
    let latest = secret_run(&stage);
    let folder = store::run_folder(&data, &earlier);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("handoff.md"), SECRET).unwrap();
    let report = stage.cli(&["report", &kept]).exits(0).out;
    let size = || data.join(store::FILE).metadata().unwrap().len();
    let size_before = size();
    assert_eq!(holding(&data, SECRET).len(), 2);

    stage.cli(&["delete", &earlier]).exits(0);
    let runs = window.handle.runs(Default::default()).wait().unwrap();
    window.handle.delete_run(runs.iter().find(|run| *run.record.id == *latest).unwrap()).wait().unwrap();
    assert_eq!(holding(&data, SECRET), Vec::<PathBuf>::new());
    assert!(!folder.exists());
    assert!(size() < size_before / 2, "{} of {size_before} bytes are left", size());

    assert_eq!(stage.cli(&["report", &kept]).exits(0).out, report);
    stage.cli(&["delete", &earlier]).exits(2);
    stage.run(&flow("start C stop")).exits(0);
    assert_eq!(Store::open(&data.join(store::FILE)).unwrap().verify(), Ok(()));
}

#[test]
fn a_run_is_erased_beside_one_that_goes_on_and_cannot_be_deleted() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| match request.agent().as_str() {
        "A" => Reply::from(SECRET),
        _ => Reply::from("Nothing to hide.").after(&held),
    });
    let ended = run_id(&stage.run(&flow("start A stop")).exits(0));
    let running = stage.begin(&flow("start C D stop"), "Go.");
    stage.await_requests(2);
    wait_for("the first event", || running.out().contains('\n'));
    let first: serde_json::Value = serde_json::from_str(running.out().lines().next().unwrap()).unwrap();
    assert!(stage.cli(&["delete", first["run"].as_str().unwrap()]).exits(2).err.contains("has not ended"));
    stage.cli(&["delete", &ended]).exits(0);
    gate.open();
    running.finish().exits(0);
    assert_eq!((stage.order(), holding(&stage.dir.join("data"), SECRET)), ("A C D".to_owned(), Vec::new()));
}

#[test]
fn a_forgotten_project_is_erased_with_its_runs_folders() {
    let stage = secretive();
    let data = stage.dir.join("data");
    let folder = store::run_folder(&data, &secret_run(&stage));
    fs::create_dir_all(&folder).unwrap();
    let window = stage.service();
    let project = window.handle.find_project(stage.project.clone()).wait().unwrap().unwrap();
    window.handle.forget_project(project).wait().unwrap();
    assert_eq!((holding(&data, SECRET), folder.exists()), (Vec::new(), false));
}

#[test]
fn a_deletion_that_was_cut_off_is_completed_by_the_next_one_or_by_a_window() {
    let stage = secretive();
    let data = stage.dir.join("data");
    let delete_without_erasing = || {
        let id = secret_run(&stage);
        let store = Store::open(&data.join(store::FILE)).unwrap();
        let run = store.read(|reader| reader.all_runs()).unwrap().remove(0);
        store.write(|writer| writer.delete_run(&run)).unwrap();
        assert_eq!(holding(&data, SECRET).len(), 1);
        id
    };
    stage.cli(&["delete", &delete_without_erasing()]).exits(2);
    assert_eq!(holding(&data, SECRET), Vec::<PathBuf>::new());

    delete_without_erasing();
    let _window = stage.service();
    wait_for("the texts to go", || holding(&data, SECRET).is_empty());
}

#[test]
fn a_deleted_run_takes_its_errors_its_agents_questions_and_the_users_steering_along() {
    let gate = Gate::default();
    let held = gate.clone();
    let question = json!({"questions": [{"title": SECRET.repeat(20), "options": ["Yes", "No"]}]});
    let stage = Stage::new(move |request| match (request.number, request.agent().as_str()) {
        (0, _) => Reply::shell("true").after(&held),
        (1, _) => Reply::tool("request_user_input_async", question.clone()),
        (_, "A") => Reply::from(format!("{SECRET}\n[Workflow-Status: Error]")),
        _ => Reply::from("Noted."),
    });
    stage.configure("model = 'gpt-6.3-astra'");
    let window = stage.service();
    let running = stage.begin(&flow("start A stop; A [Error] B"), "Go.");
    stage.await_requests(1);
    let project = window.handle.find_project(stage.project.clone()).wait().unwrap().unwrap();
    let working_agent = || {
        let state = window.handle.view().projects.get(&project)?.state.clone();
        state.handoffs.iter().find(|open| open.turn.is_some()).map(|open| open.content.agent.clone())
    };
    wait_for("the turn", || working_agent().is_some());
    let steering = HandoffContent::message(working_agent().unwrap(), Purpose::Direct, SECRET.repeat(30));
    window.handle.order(project.clone(), Order::Steer(Box::new(steering))).wait().unwrap();
    gate.open();
    let finished = running.finish().exits(0);
    assert_eq!(finished.events("question").len(), 1, "{}", finished.out);
    assert!(stage.model.requests().iter().any(|request| request.last_user() == SECRET.repeat(30)));

    stage.cli(&["delete", &run_id(&finished)]).exits(0);
    assert_eq!(holding(&stage.dir.join("data"), SECRET), Vec::<PathBuf>::new());
}

#[test]
fn a_deleted_harness_run_takes_its_folder_and_its_request_along() {
    let stage = Stage::quiet();
    let project = stage.project.to_str().unwrap();
    let made =
        stage.cli(&["task-bridge", "codex-team", "start", "--repo-root", project, "--input", SECRET, "--no-run"]);
    let id = made.exits(0).json()["run_id"].clone();
    assert_ne!(id, json!(null));
    stage.cli(&["delete", id.as_str().unwrap()]).exits(0);
    assert_eq!(holding(&stage.dir, SECRET), Vec::<PathBuf>::new());
}

#[test]
fn the_log_files_hold_no_chat_text() {
    let stage = secretive();
    let log = stage.dir.join("log");
    let subscriber = tracing_subscriber::fmt().with_writer(fs::File::create(&log).unwrap()).finish();
    tracing::subscriber::set_global_default(subscriber).unwrap();
    let window = stage.service();
    let project = window.handle.open_project(stage.project.clone(), None).wait().unwrap().unwrap();
    let workflow = flow("start A B stop").workflow();
    window.handle.start_run(project.clone(), Some(workflow), Some(SECRET.into())).wait().unwrap();
    wait_for("the end", || window.handle.view().projects[&project].state.is_idle());
    let logged = fs::read_to_string(log).unwrap();
    assert!(logged.contains("Codex started") && !logged.contains(SECRET), "{logged}");
}
