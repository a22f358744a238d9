//! The queue: reading lists, changing tasks, and working through them on the real Codex.
#![cfg(target_os = "linux")]

use std::fs;

use codex_orchestrator::base::{ProjectId, RunId};
use codex_orchestrator::model::project::WriteScope;
use codex_orchestrator::runtime::changes::FollowUpRequest;
use codex_orchestrator::runtime::queue::{
    NewTasks, QueueSettings, QueueStart, QueueStatus, Readiness, TaskList, read_list_file,
};
use codex_orchestrator::runtime::{Handle, ProjectView, RunRequest, WorkflowChoice, now, read_workflow_file};
use codex_orchestrator::store::{FILE, Store};
use serde_json::json;

use crate::lab::{Flow, Gate, Reply, Request, Running, Stage, flow};

fn tasks_in(text: &str) -> Vec<String> {
    TaskList::read(text).unwrap().tasks
}

#[test]
fn lists_are_read_in_every_form() {
    let cases: [(&str, &[&str]); 10] = [
        ("one\r\n\r\ntwo\rthree", &["one", "two", "three"]),
        ("[bug] one\n#12 two\n-3 degrees\n1.5 times", &["[bug] one", "#12 two", "-3 degrees", "1.5 times"]),
        ("one\n  - detail\ntwo\n\tmore", &["one\n- detail", "two\nmore"]),
        (
            "# To do\n- [ ] one\n- [X] done\n  - its part\n* two\n  with care\n\n  truly\n",
            &["one", "two\nwith care\n\ntruly"],
        ),
        (" 9. one\n10) two\n    - a\n      - b", &["one", "two\n- a\n  - b"]),
        ("Title\n=====\n+ one\ngoes on\n\n---\nLater:\n+ two", &["one\ngoes on", "two"]),
        ("- one\n```\n- code\n# too\n```\n- two", &["one\n```\n- code\n# too\n```", "two"]),
        ("- [x](link) one\n- [ ]\n", &["[x](link) one"]),
        (r#" ["one", "- two\nlines"]"#, &["one", "- two\nlines"]),
        (r#"[{"number": 1, "title": "A", "body": "b\r\nc"}, {"title": "D", "body": null}]"#, &["A\n\nb\nc", "D"]),
    ];
    for (text, wanted) in cases {
        assert_eq!(tasks_in(text), wanted, "{text:?}");
    }
    let list = TaskList::read("For Monday:\n\n- [x] done\n- open").unwrap();
    assert_eq!((list.ticked, list.stray_lines), (1, vec!["For Monday:".to_owned()]));
}

#[test]
fn a_list_without_sound_tasks_is_refused() {
    let cases = [
        (" \n# Heading\n", "queue-list-empty"),
        ("[]", "queue-list-empty"),
        ("- [x] done", "queue-list-all-ticked"),
        ("[\n  \"one\",\n  \"two\"", "queue-list-bad-json"),
        (r#"{"title": "A"}"#, "queue-list-bad-json"),
        (r#"["one", {"body": "b"}]"#, "queue-list-bad-entry"),
        ("[1, 2]", "queue-list-bad-entry"),
    ];
    for (text, key) in cases {
        assert_eq!(TaskList::read(text).unwrap_err().key, key, "{text:?}");
    }
}

#[test]
fn a_list_is_read_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("list.txt");
    let marked = "\u{feff}- Größe\r\n";
    let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [marked.as_bytes(), &little, &big, b"- Gr\xf6\xdfe\r\n"] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(tasks_in(&read_list_file(&path).unwrap()), ["Größe"]);
    }
    fs::write(&path, b"PK\x03\x04\0\0\xff").unwrap();
    assert_eq!(read_list_file(&path).unwrap_err().key, "file-not-text");
}

/// The name of the task that a request is about, such as `item-2`.
fn item(request: &Request) -> String {
    let text = request.everything();
    text[text.find("item-").unwrap()..][..6].to_owned()
}

fn items(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("item-{number}")).collect()
}

fn worked_on(stage: &Stage) -> Vec<String> {
    stage.turns().iter().map(|request| item(request)).collect()
}

fn add(stage: &Stage, workflow: &Flow, tasks: &[String], flags: &[&str]) -> Vec<String> {
    let list = stage.dir.join("list.txt");
    fs::write(&list, tasks.join("\n")).unwrap();
    let file = stage.file(workflow);
    let project = stage.project.to_str().unwrap();
    let words = ["queue", "add", &file, "--project", project, "--write", "project", "--json", "--each"];
    let added = stage.cli(&[&words, &[list.to_str().unwrap()][..], flags].concat()).exits(0).json();
    added.as_array().unwrap().iter().map(|run| run["id"].as_str().unwrap().to_owned()).collect()
}

fn work(stage: &Stage, flags: &[&str]) -> Running {
    stage.start(&[&["queue", "run", "--json", "--project", stage.project.to_str().unwrap()], flags].concat())
}

/// Oldest first.
fn states(stage: &Stage) -> Vec<String> {
    let runs = stage.cli(&["runs", "--json", "--project", stage.project.to_str().unwrap()]).exits(0).json();
    runs.as_array().unwrap().iter().rev().map(|run| run["state"].as_str().unwrap().to_owned()).collect()
}

fn queue_in(stage: &Stage, handle: &Handle, count: usize) -> (ProjectId, Vec<RunId>) {
    let project = handle.open_project(stage.project.clone(), Some(WriteScope::Project)).wait().unwrap().unwrap();
    let workflow = read_workflow_file(stage.file(&flow("start A stop")).as_ref()).unwrap();
    let request = RunRequest { workflow: WorkflowChoice::File(Box::new(workflow)), ..RunRequest::default() };
    let new = NewTasks { request, tasks: items(count), ..NewTasks::default() };
    let ids = handle.queue_tasks(project.clone(), new).wait().unwrap();
    (project, ids)
}

fn await_status(handle: &Handle, project: &ProjectId, wanted: impl Fn(&QueueStatus) -> bool) -> QueueStatus {
    let view = handle.block_on(async {
        let waiting = handle.view_when(|view| wanted(&view.queues[project].status));
        tokio::time::timeout(std::time::Duration::from_secs(120), waiting).await
    });
    view.unwrap().unwrap().queues[project].status.clone()
}

#[test]
fn tasks_run_as_they_were_edited_moved_and_linked() {
    let stage = Stage::new(|request| match request.after_tool() {
        true => Reply::from("Done."),
        false => Reply::shell(&format!("ls; touch {}.txt", item(request))),
    });
    let service = stage.service();
    let handle = &service.handle;
    let (project, ids) = queue_in(&stage, handle, 5);
    let after = |task: usize, earlier: usize| {
        handle.queue_after(project.clone(), ids[task].clone(), Some(ids[earlier].clone())).wait()
    };
    handle.edit_queued(project.clone(), ids[1].clone(), "item-7".into()).wait().unwrap();
    handle.move_queued(project.clone(), ids[2].clone(), Some(ids[0].clone())).wait().unwrap();
    after(0, 1).unwrap();
    assert_eq!(after(1, 0).unwrap_err().key, "queue-after-circle");
    after(4, 3).unwrap();
    handle.remove_queued(project.clone(), vec![ids[3].clone()]).wait().unwrap();
    drop(service);
    for command in ["stop", "resume"] {
        assert!(stage.start_here(&[command, "--run", &ids[0]]).finish().exits(2).err.contains("still queued"));
    }

    work(&stage, &["--jobs", "1"]).finish().exits(0);
    assert_eq!(worked_on(&stage), ["item-3", "item-7", "item-1"]);
    let seen = stage.model.requests().last().unwrap().tool_result().unwrap();
    assert!(seen.contains("item-7.txt") && !seen.contains("item-3.txt"), "{seen}");
    stage.cli(&["accept", &ids[0]]).exits(2);
    stage.cli(&["accept", &ids[1]]).exits(0);
    stage.cli(&["accept", &ids[0]]).exits(0);

    let service = stage.service();
    let left = service.handle.load_queue(project.clone()).wait().unwrap();
    assert!(matches!(&left.tasks[..], [task] if matches!(task.readiness, Readiness::Blocked(_))));
    let late = service.handle.edit_queued(project, ids[1].clone(), "item-8".into()).wait();
    assert_eq!(late.unwrap_err().key, "queue-task-begun");
}

#[test]
fn two_processes_do_each_task_once() {
    let stage = Stage::new(|_| "Done.");
    add(&stage, &flow("start A stop"), &items(6), &[]);
    for running in [work(&stage, &[]), work(&stage, &[])] {
        running.finish().exits(0);
    }
    let mut done = worked_on(&stage);
    done.sort();
    assert_eq!(done, items(6));
}

#[test]
fn a_killed_queue_goes_on_where_it_was() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |_| Reply::from("Done.").after(&held));
    add(&stage, &flow("start A stop"), &items(3), &[]);
    let running = work(&stage, &[]);
    stage.await_requests(2);
    drop(running);
    gate.open();
    work(&stage, &[]).finish().exits(0);
    assert_eq!(states(&stage), ["finished"; 3]);
    let chats: std::collections::HashSet<String> = stage.turns().iter().map(|turn| turn.chat().to_owned()).collect();
    assert_eq!(chats.len(), 3);
}

#[test]
fn the_queue_stops_when_the_first_tasks_fail_alike() {
    let stage = Stage::new(|request| Reply::fail(400, &format!("No such model (request {})", request.number)));
    add(&stage, &flow("start A stop"), &items(5), &[]);
    work(&stage, &["--jobs", "1"]).finish().exits(3);
    assert_eq!(states(&stage), ["paused", "paused", "paused", "queued", "queued"]);
}

#[test]
fn the_budget_stops_the_queue_and_its_next_start_goes_on() {
    let stage = Stage::new(|request| format!("Result {}.", request.number));
    add(&stage, &flow("start A B stop"), &items(3), &[]);
    work(&stage, &["--jobs", "1", "--max-turns", "3"]).finish().exits(3);
    assert_eq!(stage.turns().len(), 3);
    assert_eq!(states(&stage), ["finished", "paused", "queued"]);
    work(&stage, &["--jobs", "1", "--max-turns", "3"]).finish().exits(0);
    assert_eq!(stage.order(), "A B A B A B");
}

#[test]
fn the_queue_waits_for_its_time_and_for_the_quota() {
    let resets = now() / 1000 + 3600;
    let stage = Stage::new(move |_| Reply::from("Done.").with_quota(95, resets));
    let service = stage.service();
    let handle = &service.handle;
    let (project, _) = queue_in(&stage, handle, 2);
    let at = Some((chrono::Local::now() + chrono::TimeDelta::hours(3)).time());
    handle.start_queue(project.clone(), QueueStart { at, settings: None }).wait().unwrap();
    assert!(matches!(handle.view().queues[&project].status, QueueStatus::StartsAt(_)));

    let mut settings = handle.view().queues[&project].settings;
    settings.jobs = 1;
    settings.reserve_percent = Some(10);
    handle.start_queue(project.clone(), QueueStart { at: None, settings: Some(settings) }).wait().unwrap();
    let status = await_status(handle, &project, |status| *status != QueueStatus::Running);
    assert_eq!(status, QueueStatus::WaitsForQuota(resets * 1000));
    assert_eq!(worked_on(&stage), ["item-1"]);
}

#[test]
fn stopping_the_queue_pauses_its_runs_until_its_next_start() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |_| Reply::from("Done.").after(&held));
    let service = stage.service();
    let handle = &service.handle;
    let (project, _) = queue_in(&stage, handle, 3);
    handle.start_queue(project.clone(), QueueStart::default()).wait().unwrap();
    stage.await_requests(2);
    handle.stop_queue(project.clone()).wait().unwrap();
    gate.open();
    crate::lab::wait_for("rest", || handle.view().projects.values().all(|known| !known.state.is_live()));
    assert_eq!(states(&stage)[2], "queued");

    handle.start_queue(project.clone(), QueueStart::default()).wait().unwrap();
    assert_eq!(await_status(handle, &project, |status| !status.is_busy()), QueueStatus::Off);
    assert_eq!(states(&stage), ["finished"; 3]);
    assert_eq!(stage.turns().len(), 3);
}

#[test]
fn one_limit_caps_the_turns_of_all_runs() {
    let stage = Stage::new(|_| Reply::from("Done.").delayed(200));
    stage.service().handle.update_settings(|settings| settings.turns_at_once = 1).wait().unwrap();
    add(&stage, &flow("start A stop"), &items(3), &[]);
    let ended = work(&stage, &["--jobs", "3"]).finish().exits(0);
    let times = |event| ended.events(event).into_iter().map(|event| event["at"].as_str().unwrap().to_owned());
    assert_eq!(times("turn_started").count(), 3);
    assert!(times("turn_ended").zip(times("turn_started").skip(1)).all(|(end, next)| end <= next));
}

#[test]
fn the_limit_on_turns_holds_across_processes() {
    let stage = Stage::new(|_| Reply::from("Done.").delayed(500));
    stage.service().handle.update_settings(|settings| settings.turns_at_once = 1).wait().unwrap();
    add(&stage, &flow("start A stop"), &items(4), &[]);
    for running in [work(&stage, &[]), work(&stage, &[])] {
        running.finish().exits(0);
    }
    let turns = stage.turns();
    assert_eq!(turns.len(), 4);
    assert!(turns.windows(2).all(|pair| *pair[0].done_at.wait() <= pair[1].at));
}

#[test]
fn a_windows_queue_stays_on_with_the_rest_of_its_budget_until_it_is_stopped() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| match request.number {
        1 => Reply::from("Done.").after(&held),
        _ => Reply::from("Done."),
    });
    let service = stage.service();
    let (project, _) = queue_in(&stage, &service.handle, 5);
    let settings = QueueSettings { jobs: 1, turns: Some(3), ..QueueSettings::default() };
    service.handle.set_queue_settings(project.clone(), settings).wait().unwrap();
    service.handle.start_queue(project.clone(), QueueStart::default()).wait().unwrap();
    stage.await_requests(2);
    let status_at_launch = || stage.service().handle.load_queue(project.clone()).wait().unwrap().status.clone();
    assert_eq!(status_at_launch(), QueueStatus::Off, "a second window leaves it to the first");
    drop(service);
    gate.open();

    let service = stage.service();
    await_status(&service.handle, &project, |status| matches!(status, QueueStatus::Halted(_)));
    assert_eq!(states(&stage)[..2], ["finished"; 2]);
    assert_eq!(states(&stage)[3..], ["queued"; 2]);
    let at = Some((chrono::Local::now() + chrono::TimeDelta::hours(3)).time());
    service.handle.start_queue(project.clone(), QueueStart { at, settings: None }).wait().unwrap();
    let planned = service.handle.view().queues[&project].status.clone();
    drop(service);

    let service = stage.service();
    assert_eq!(await_status(&service.handle, &project, QueueStatus::is_on), planned);
    service.handle.stop_queue(project.clone()).wait().unwrap();
    drop(service);
    let service = stage.service();
    service.handle.load_queue(project.clone()).wait().unwrap();
    assert!(service.handle.view().notices.is_empty() && !service.handle.view().queues[&project].status.is_on());
}

#[test]
fn a_queue_whose_time_is_long_past_stays_off_and_says_why() {
    let stage = Stage::quiet();
    let (project, _) = queue_in(&stage, &stage.service().handle, 1);
    let hours_ago = |hours: i64| now() - hours * 3_600_000;
    let cases = [
        (json!({"progress": {"starts_at": hours_ago(2)}}), "queue-start-missed"),
        (json!({"progress": {}, "written_at": hours_ago(25)}), "queue-break-too-long"),
    ];
    for (stored, key) in cases {
        let store = Store::open(&stage.options().home.join(FILE)).unwrap();
        store.update_document(&format!("queue-progress {project}"), |document| *document = stored).unwrap();
        let status = stage.service().handle.view().queues[&project].status.clone();
        assert!(matches!(&status, QueueStatus::Halted(why) if why.key == key), "{status:?}");
    }
    assert_eq!(states(&stage), ["queued"]);
}

#[test]
fn no_task_is_queued_for_a_provider_or_a_claude_code_that_is_missing() {
    let stage = Stage::quiet();
    let agents =
        [(json!({"provider": "absent"}), "absent"), (json!({"backend": "claude", "read_only": true}), "Claude")];
    for (agent, named) in agents {
        let file = stage.file(&flow("start A stop").agent("A", agent));
        let refused = stage.start_here(&["queue", "add", &file, "--input", "item-1"]).finish();
        assert!(refused.code != Some(0) && refused.err.contains(named), "{refused:?}");
    }
    assert!(states(&stage).is_empty());
}

#[test]
fn a_follow_up_keeps_its_place_in_the_order_of_accepting() {
    let stage = Stage::new(|request| match request.after_tool() {
        true => Reply::from("Done."),
        false => Reply::shell(&format!("touch {}.txt", request.number)),
    });
    let workflow = flow("start A stop");
    let first = add(&stage, &workflow, &items(1), &[]).remove(0);
    let second = add(&stage, &workflow, &items(1), &["--after", &first]).remove(0);
    work(&stage, &[]).finish().exits(0);
    let service = stage.service();
    let send_back = |run: &str| {
        let id = service.handle.follow_up(run.into(), FollowUpRequest::Comments("More.".into())).wait().unwrap();
        let is_over = |known: &ProjectView| known.state.open_run().is_none() && !known.state.is_live();
        crate::lab::wait_for("its end", || is_over(&service.handle.view().projects[&ProjectId::from(&*id)]));
        id
    };

    let second = send_back(&second);
    assert!(stage.cli(&["accept", &second]).exits(2).err.contains(&first));
    let first = send_back(&first);
    assert!(stage.cli(&["accept", &second]).exits(2).err.contains(&*first));
    stage.cli(&["accept", &first]).exits(0);
    stage.cli(&["accept", &second]).exits(0);
}

#[test]
fn an_accept_says_that_it_waits_for_a_turn_in_the_folder() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| match request.number {
        0 => Reply::shell("touch new.txt"),
        1 => Reply::from("Done."),
        _ => Reply::from("Done.").after(&held),
    });
    let run = add(&stage, &flow("start A stop"), &items(1), &[]).remove(0);
    work(&stage, &[]).finish().exits(0);
    let in_place = stage.begin(&flow("start A stop"), "Take your time.");
    stage.await_requests(3);
    let accepting = stage.start(&["accept", &run]);
    crate::lab::wait_for("the reason", || accepting.err().contains("Waiting for the turn"));
    assert!(!stage.project.join("new.txt").exists());
    gate.open();
    in_place.finish().exits(0);
    accepting.finish().exits(0);
}

#[test]
fn a_long_queue_is_added_at_once_and_its_ended_runs_leave_the_view() {
    let stage = Stage::quiet();
    let service = stage.service();
    let handle = &service.handle;
    let project = handle.open_project(stage.project.clone(), Some(WriteScope::Project)).wait().unwrap().unwrap();
    let workflow = flow("start check:pass stop").node("check", json!({"command": "true"}));
    let workflow = read_workflow_file(stage.file(&workflow).as_ref()).unwrap();
    let request = RunRequest { workflow: WorkflowChoice::File(Box::new(workflow)), ..RunRequest::default() };
    handle.queue_tasks(project.clone(), NewTasks { request, tasks: items(36), ..NewTasks::default() }).wait().unwrap();
    assert_eq!(handle.view().projects.len(), 1);
    handle.start_queue(project.clone(), QueueStart::default()).wait().unwrap();
    assert_eq!(await_status(handle, &project, |status| !status.is_busy()), QueueStatus::Off);
    assert_eq!(handle.view().queues[&project].finished, 36);
    crate::lab::wait_for("ended runs to leave the view", || handle.view().projects.len() <= 33);
}

#[test]
fn a_schedule_queues_a_run_of_what_it_leads_to() {
    let stage = Stage::new(|_| "Done.");
    let timer = json!({"kind": "schedule", "once": true, "task": "item-1", "queue": true});
    let service = stage.service();
    let handle = &service.handle;
    let project = handle.open_project(stage.project.clone(), Some(WriteScope::Project)).wait().unwrap().unwrap();
    drop(service);
    let file = stage.file(&flow("timer A stop").node("timer", timer));
    stage.start_here(&["run", &file]).finish().exits(0);
    assert_eq!(stage.service().handle.load_queue(project).wait().unwrap().tasks.len(), 1);
    assert_eq!(stage.turns().len(), 0);
    work(&stage, &[]).finish().exits(0);
    assert_eq!(worked_on(&stage), ["item-1"]);
}

#[test]
fn a_task_whose_starting_point_is_gone_is_linked_anew_and_deleted_runs_leave_no_locks() {
    let stage = crate::isolated::shop(|request| format!("ls; touch {}.txt", item(request)));
    let workflow = flow("start A stop");
    let earlier = add(&stage, &workflow, &items(2), &[]);
    work(&stage, &[]).finish().exits(0);
    let later = add(&stage, &workflow, &items(4)[2..], &["--after", &earlier[0]]);
    stage.cli(&["discard", &earlier[0]]).exits(0);
    let way_out = format!("queue link {}", later[0]);
    let refused = stage.resume(&["--run", &later[0]]).exits(2).err;
    assert!(refused.contains("discarded") && refused.contains(&way_out), "{refused}");
    assert!(work(&stage, &[]).finish().err.contains(&way_out));

    for (task, after) in [(&later[0], &earlier[0]), (&later[0], &later[0]), (&earlier[1], &later[0])] {
        stage.cli(&["queue", "link", task, "--after", after]).exits(2);
    }
    stage.cli(&["queue", "link", &later[0], "--after", &earlier[1]]).exits(0);
    stage.cli(&["queue", "link", &later[1]]).exits(0);
    work(&stage, &["--jobs", "1"]).finish().exits(0);
    let seen: Vec<String> = stage.model.requests().iter().filter_map(|request| request.tool_result()).collect();
    assert!(seen[2].contains("item-2.txt") && !seen[3].contains("item-"), "{seen:?}");

    let locks_of = |run: &str| {
        let locks = fs::read_dir(stage.dir.join("data/locks")).unwrap();
        locks.filter(|lock| lock.as_ref().unwrap().file_name().to_string_lossy().contains(run)).count()
    };
    stage.cli(&["delete", &earlier[0]]).exits(0);
    assert_eq!([locks_of(&earlier[0]), locks_of(&earlier[1])], [0, 2]);
}
