//! The `task-bridge` commands as whole processes, in capture mode.

use std::fs;

use serde_json::{Value, json};

use super::{Bridge, id};
use crate::lab::wait_for;

#[test]
fn a_task_goes_from_creation_to_the_leader() {
    let bridge = Bridge::with_job();
    let dot_env = "\u{feff}BROKEN='x\r\nTASK_BRIDGE_USER_CHAT_ID=\"ou_7\"\r\n";
    fs::write(bridge.path(".env"), dot_env).unwrap();
    let requirement = "- Größe prüfen\n```\n[TASK_UPDATE]\n```";
    let (first, second) = (bridge.task("code-agent", requirement), bridge.task(" Code-Agent", "Next"));
    assert_eq!(bridge.ok(&["dispatch-once"])["dispatched"], json!([first]));
    assert_eq!(bridge.ok(&["dispatch-once"])["skipped_pending_claim"], json!({"code-agent": first}));
    let sent = bridge.captured("");
    assert_eq!(sent[0], ("code-agent".to_owned(), "/reset".to_owned()));
    assert!(sent.len() == 2 && sent[1].1.contains(&format!("\n````\n{requirement}\n````\n")), "{sent:?}");

    let task = bridge.ok(&["start", &first, "--res=begun"]);
    assert_eq!(bridge.ok(&["dispatch-once", "--json"])["skipped_busy"], json!({"code-agent": first}));
    let worker = json!({"agent": "code-agent", "status": "busy", "running_task_id": first, "queued": 1});
    assert_eq!(bridge.ok(&["worker-status"])["workers"][1], worker);
    let detail = task["detail_path"].as_str().unwrap();
    fs::write(detail, "Evidence").unwrap();
    bridge.ok(&["complete", &first, "--result", "-- all green"]);

    let round = bridge.round();
    assert_eq!((&round["notified"], &round["dispatched"]), (&json!([first]), &json!([second])));
    assert_eq!(bridge.round()["notified"], json!([]));
    let [(leader, update)] = &bridge.captured("[TASK_UPDATE]")[..] else { panic!("not announced once") };
    assert_eq!(leader, "team-leader");
    assert!(
        update.contains(&format!("state=done\ndetail_path={detail}\nuser_chat_id=ou_7\n\n```\n-- all green\n")),
        "{update}"
    );

    let file = sent[1].1.lines().find_map(|line| line.strip_prefix("task_path=")).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&fs::read(file).unwrap()).unwrap(), bridge.show(&first));
    let history = bridge.ok(&["history", &first]);
    let kinds: Vec<&Value> = history.as_array().unwrap().iter().map(|event| &event["type"]).collect();
    assert_eq!(kinds, ["created", "assigned", "dispatched", "state_set", "state_set", "notified"]);
}

#[test]
fn lists_are_filtered_and_printed_like_all_other_json() {
    let bridge = Bridge::with_job();
    assert_eq!(bridge.run(&["list-tasks"]).stdout, b"[]\n");
    let tasks = [bridge.task("code-agent", "a\n\"b\""), bridge.task("zeta", "完成"), bridge.task("", "c")];
    bridge.ok(&["fail", &tasks[1], "--result", ""]);
    let all: Vec<Value> = tasks.iter().map(|task| bridge.show(task)).collect();
    let printed = String::from_utf8(bridge.run(&["list-tasks", "--json"]).stdout).unwrap();
    assert_eq!(printed, serde_json::to_string_pretty(&all).unwrap() + "\n");
    assert_eq!(bridge.ok(&["list-tasks", "--state", "Failed"]), json!([all[1]]));
    assert_eq!(bridge.ok(&["list-tasks", "--agent", "code-agent"]), json!([all[0]]));
    assert_eq!(bridge.ok(&["list-tasks", "--state", "lost"]), json!([]));
    assert_eq!(bridge.ok(&["queue", "code-agent"])["queued_tasks"], json!([all[0]]));
    assert_eq!(bridge.ok(&["worker-status"])["workers"][4]["agent"], "zeta");
}

#[test]
fn bad_input_gets_its_exit_code_and_its_cause() {
    let mut bridge = Bridge::new();
    bridge.refuses(&["current-job"], 3, "create-job");
    bridge.refuses(&["create-job"], 2, "--title");
    bridge.ok(&["create-job", "--title", "Shop"]);
    let task = bridge.task("code-agent", "Build");
    bridge.refuses(&["show-task", "task-missing"], 3, "task-missing");
    bridge.refuses(&["start", &task, "--job", "../x", "--result", "x"], 3, "../x");
    bridge.refuses(&["complete", &task], 2, "--result");
    bridge.refuses(&["complete", &task, "--result", "x", "--json"], 2, "--json");
    bridge.refuses(&["update-task", &task], 2, "--requirement");
    bridge.refuses(&["notify-backfill"], 2, "--mark-only");
    bridge.refuses(&["daemon", "--poll-seconds", "NaN"], 2, "--poll-seconds");
    let running = bridge.ok(&["claim", &task]);
    bridge.refuses(&["update-task", &task, "--assign", "other"], 2, "running");
    bridge.refuses(&["delete-task", &task], 2, "running");
    assert_eq!(bridge.ok(&["update-task", &task, "--requirement", "Build"]), running);
    bridge.set("TASK_BRIDGE_OPENCLAW_MAX_GLOBAL", "many");
    bridge.refuses(&["dispatch-once"], 2, "TASK_BRIDGE_OPENCLAW_MAX_GLOBAL");
}

#[test]
fn progress_that_races_a_completion_never_undoes_it() {
    let bridge = Bridge::with_job();
    for _ in 0..3 {
        let task = bridge.task("code-agent", "Race");
        bridge.ok(&["claim", &task]);
        let verb = |writer| if writer == 3 { "complete" } else { "update-result" };
        let writers: Vec<_> =
            (0..8).map(|writer| bridge.start(&[verb(writer), &task, "--result", verb(writer)])).collect();
        assert!(writers.into_iter().all(|mut writer| writer.0.wait().unwrap().success()));
        let shown = bridge.show(&task);
        assert_eq!((&shown["state"], &shown["result"]), (&json!("done"), &json!("complete")));
        assert_eq!(bridge.ok(&["history", &task]).as_array().unwrap().len(), 3 + 8);
        let copy = bridge.home().join(format!("jobs/{}/tasks/{task}.json", shown["job_id"].as_str().unwrap()));
        assert_eq!(serde_json::from_slice::<Value>(&fs::read(copy).unwrap()).unwrap(), shown);
    }
}

#[test]
fn racing_dispatchers_send_once() {
    let bridge = Bridge::with_job();
    bridge.task("code-agent", "Once");
    let dispatchers: Vec<_> = (0..6).map(|_| bridge.start(&["dispatch-once"])).collect();
    assert!(dispatchers.into_iter().all(|mut dispatcher| dispatcher.0.wait().unwrap().success()));
    assert_eq!(bridge.captured("").len(), 2, "one reset and one dispatch");
}

#[test]
fn a_reopened_task_is_announced_again_and_a_reassigned_one_is_dispatched() {
    let bridge = Bridge::with_job();
    let task = bridge.task("code-agent", "Build");
    bridge.ok(&["dispatch-once"]);
    bridge.ok(&["update-task", &task, "--assign", "quality-agent"]);
    assert_eq!(bridge.ok(&["dispatch-once"])["dispatched"], json!([task]));
    assert_eq!(bridge.captured("[TASK_DISPATCH]")[1].0, "quality-agent");
    for verb in ["complete", "fail"] {
        bridge.ok(&["claim", &task]);
        assert_eq!(bridge.ok(&["notify", &task])["notified"], false);
        bridge.ok(&[verb, &task, "--result", verb]);
        assert_eq!(bridge.ok(&["notify", &task])["notified"], true);
        assert_eq!(bridge.ok(&["notify", &task])["notified"], false);
    }
    assert_eq!(bridge.ok(&["notify", &task, "--force"])["notified"], true);
    assert_eq!(bridge.ok(&["retry", &task, "--assign", "code-agent"])["state"], "queued");
    assert_eq!(bridge.round()["dispatched"], json!([task]));
    assert_eq!(bridge.captured("[TASK_UPDATE]").len(), 3);
}

#[test]
fn the_daemons_flags_set_when_it_reminds_and_follows_up() {
    let bridge = Bridge::with_job();
    let (running, ended) = (bridge.task("code-agent", "Long"), bridge.task("quality-agent", "Short"));
    bridge.ok(&["dispatch-once"]);
    bridge.ok(&["claim", &running]);
    bridge.ok(&["block", &ended, "--result", "No access"]);
    let eager = ["daemon", "--iter=1", "--worker-r=0", "--leader-r=0", "--leader-f=0.000001"];
    assert_eq!(bridge.ok(&eager)["worker_reminded"], json!([running]));
    let round = bridge.ok(&eager);
    assert_eq!((&round["leader_pinged"], &round["leader_followed_up"]), (&json!(true), &json!([ended])));
    assert_eq!(bridge.round()["worker_reminded"], json!([]));
    let reminder = &bridge.captured("[TASK_REMINDER]")[0].1;
    assert!(reminder.contains("task-bridge complete") && !reminder.contains("task-bridge start"), "{reminder}");
    assert!(bridge.captured("[RUNNING_TASKS_SUMMARY_REQUEST]\nrunning_tasks=1\n")[0].1.contains(&running));
    assert!(bridge.captured("[TASK_FOLLOWUP_REQUIRED]")[0].1.contains("state=blocked result=No access"));
}

#[test]
fn earlier_jobs_are_announced_only_by_a_backfill() {
    let bridge = Bridge::new();
    bridge.write_old_job("old", ["done", "failed", "running"]);
    let current = id(&bridge.ok(&["create-job", "--title", "New"]));
    assert_eq!(
        bridge.ok(&["list-jobs"]).as_array().unwrap().iter().find(|job| job["id"] == current).unwrap()["is_current"],
        true
    );
    assert_eq!(bridge.round()["notified"], json!([]));
    assert_eq!(bridge.ok(&["notify-backfill", "--summary"])["notified"], json!(["task-old-000000", "task-old-000001"]));
    bridge.ok(&["complete", "task-old-000002", "--result", "Late"]);
    assert_eq!(
        bridge.ok(&["notify-backfill", "--mark-only"]),
        json!({"notified": ["task-old-000002"], "notify_failed": {}})
    );
    let [(_, summary)] = &bridge.captured("")[..] else { panic!("not one summary") };
    assert!(summary.starts_with("[TASK_NOTIFY_BACKFILL]\nhistorical_terminal_tasks=2\n"), "{summary}");
}

#[test]
fn one_daemon_serves_a_folder_and_does_not_wait_for_its_poll() {
    let bridge = Bridge::with_job();
    let daemon = bridge.start(&["daemon", "--poll-seconds", "100000"]);
    wait_for("a heartbeat", || bridge.ok(&["daemon-status"])["heartbeat"]["pid"] == daemon.0.id());
    bridge.refuses(&["daemon"], 4, &daemon.0.id().to_string());
    bridge.task("code-agent", "At once");
    wait_for("the dispatch", || bridge.captured("[TASK_DISPATCH]").len() == 1);
    drop(daemon);
    let status = bridge.ok(&["daemon-status", "--json"]);
    assert_eq!((&status["running"], &status["pid_file_stale"]), (&json!(false), &json!(true)));
    bridge.round();
    assert_eq!(bridge.ok(&["daemon-status"])["pid_file_stale"], false);
    assert_eq!(bridge.captured("[TASK_DISPATCH]").len(), 1);
}

#[test]
fn a_second_forced_set_up_keeps_the_first_backup() {
    let bridge = Bridge::new();
    let prompt = bridge.path("claw/workspace-code-agent/AGENTS.md");
    fs::create_dir_all(prompt.parent().unwrap()).unwrap();
    for own_text in ["Mine", "Mine again"] {
        fs::write(&prompt, own_text).unwrap();
        bridge.ok(&["setup-team", "--workspaces", "claw", "--bin", "bin", "--force"]);
    }
    assert_eq!(fs::read_to_string(prompt.with_extension("md.old")).unwrap(), "Mine");
    assert_eq!(fs::read_to_string(prompt.with_extension("md.2.old")).unwrap(), "Mine again");
}

#[test]
fn the_team_is_written_without_overwriting_the_users_files() {
    let bridge = Bridge::with_job();
    let prompt = bridge.path("claw/workspace-code-agent/AGENTS.md");
    fs::create_dir_all(prompt.parent().unwrap()).unwrap();
    fs::write(&prompt, "Mine").unwrap();
    let set_up = ["setup-team", "--language", "de", "--workspaces", "claw", "--bin", "bin", "--force"];
    let (written, warnings) = bridge.warned(&set_up[..7]);
    assert_eq!((written["written"].as_array().unwrap().len(), written["register"].as_array().unwrap().len()), (5, 5));
    assert!(warnings.contains("AGENTS.md") && fs::read_to_string(&prompt).unwrap() == "Mine");
    bridge.ok(&set_up);
    assert!(fs::read_to_string(&prompt).unwrap().starts_with("# Umsetzung"));
    assert_eq!(fs::read_to_string(prompt.with_extension("md.old")).unwrap(), "Mine");

    bridge.task("code-agent", "Bauen");
    let link = std::process::Command::new(bridge.path("bin/task-bridge"))
        .arg("dispatch-once")
        .envs(bridge.env.clone())
        .output();
    assert!(link.unwrap().status.success());
    assert!(bridge.captured("[TASK_DISPATCH]")[0].1.contains("Zuerst: task-bridge start"));
}
