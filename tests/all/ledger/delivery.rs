//! Delivery through a stand-in for the `openclaw` command. `scripts/openclaw/check` runs the real one.

use std::fs;

use serde_json::json;

use super::{Bridge, Running};
use crate::lab::processes::write_script;
use crate::lab::wait_for;

/// Fails while `down` exists, and lets a turn last while `hold` does. Each message becomes a line of `sent`.
const STAND_IN: &str = r#"#!/bin/sh
cd "$HOME" || exit 1
[ -e down ] && { echo "gateway unreachable" >&2; exit 1; }
[ -e stuck ] && exec sleep 60
[ "$5" = /reset ] && exit 0
if [ "$4" = -m ]; then printf %s "$5"; else cat "$5"; fi | tr '\n' ' ' >"message.$$"
echo >>"message.$$"; cat "message.$$" >>sent; echo $PPID >courier
while [ -e hold ]; do sleep 0.1; done
"#;

pub fn install_stand_in(bridge: &mut Bridge) {
    write_script(&bridge.path("openclaw"), STAND_IN);
    bridge.set("PATH", format!("{}:/usr/bin:/bin", bridge.path("").display()));
    bridge.set("TASK_BRIDGE_CAPTURE_FILE", "");
    bridge.set("TASK_BRIDGE_OPENCLAW_MAX_GLOBAL", 0);
}

/// The processes of the whole machine count against the budget, so each test has its own agent and no limit in all.
fn with_openclaw() -> (Bridge, String) {
    let (mut bridge, agent) = (Bridge::new(), format!("agent-{}", fastrand::u64(..)));
    install_stand_in(&mut bridge);
    bridge.ok(&["create-job", "--title", "Shop", "--notify-target", &format!("{agent}-leader")]);
    (bridge, agent)
}

pub fn sent(bridge: &Bridge, words: &str) -> usize {
    fs::read_to_string(bridge.path("sent")).unwrap_or_default().lines().filter(|line| line.contains(words)).count()
}

#[test]
fn a_notification_counts_only_once_the_gateway_has_taken_it() {
    let (bridge, agent) = with_openclaw();
    let task = bridge.task(&agent, "Build");
    bridge.ok(&["complete", &task, "--result", "Built"]);
    fs::write(bridge.path("down"), "").unwrap();
    let failed = &bridge.round()["notify_failed"][format!("{agent}-leader")];
    assert!(
        failed["task_ids"] == json!([task]) && failed["reason"].as_str().unwrap().contains("gateway unreachable"),
        "{failed}"
    );
    assert!(bridge.show(&task)["_scheduler"]["final_notified_at"].is_null());
    assert!(fs::read_to_string(bridge.home().join("daemon_errors.jsonl")).unwrap().contains("gateway unreachable"));
    assert_eq!(bridge.ok(&["notify", &task])["notified"], false);
    fs::remove_file(bridge.path("down")).unwrap();
    assert_eq!(bridge.ok(&["notify", &task])["notified"], true);
    assert_eq!(sent(&bridge, "[TASK_UPDATE]"), 1);
}

#[test]
fn a_missing_or_hanging_command_is_named_and_loses_nothing() {
    let (mut bridge, agent) = with_openclaw();
    let task = bridge.task(&agent, "Build");
    fs::write(bridge.path("stuck"), "").unwrap();
    bridge.set("TASK_BRIDGE_OPENCLAW_RESET_TIMEOUT_SECONDS", "0.25");
    let failed = &bridge.ok(&["dispatch-once"])["dispatch_failed"][&agent];
    assert!(failed["phase"] == "reset" && failed["error"].as_str().unwrap().contains("0.25"), "{failed}");
    assert_eq!(bridge.ok(&["dispatch-once"])["skipped_cooldown"][&agent], task);

    bridge.ok(&["update-task", &task, "--requirement", "Build it"]);
    bridge.set("PATH", bridge.home().display());
    let (report, warnings) = bridge.warned(&["dispatch-once"]);
    assert!(
        report["dispatch_failed"][&agent]["failure_count"] == 1 && warnings.contains("PATH"),
        "{report} {warnings}"
    );
    assert_eq!(bridge.show(&task)["_scheduler"]["awaiting_claim"], false);
}

#[test]
fn a_long_text_arrives_whole() {
    let (bridge, agent) = with_openclaw();
    let requirement = format!("-{}end", "ä$(x) ".repeat(18_000));
    let task = bridge.task(&agent, &requirement);
    assert_eq!(bridge.ok(&["dispatch-once"])["dispatched"], json!([task]));
    wait_for("the message", || sent(&bridge, &requirement) == 1);
}

#[test]
fn a_turn_outlives_the_daemon_and_holds_back_the_next_task() {
    let (bridge, agent) = with_openclaw();
    let (first, second) = (bridge.task(&agent, "First"), bridge.task(&agent, "Second"));
    fs::write(bridge.path("hold"), "").unwrap();
    let mut daemon = bridge.start(&["daemon"]);
    wait_for("the dispatch", || sent(&bridge, &first) == 1);
    std::process::Command::new("sh").args(["-c", &format!("kill {}", daemon.0.id())]).status().unwrap();
    assert!(daemon.0.wait().unwrap().success() && !bridge.home().join("daemon.pid").exists());

    bridge.ok(&["complete", &first, "--result", "Done"]);
    assert_eq!(bridge.ok(&["dispatch-once"])["dispatch_deferred"][&agent]["reason"], "process_budget");
    let _daemon = bridge.start(&["daemon", "--poll-seconds", "0.5"]);
    fs::remove_file(bridge.path("hold")).unwrap();
    wait_for("the next dispatch", || sent(&bridge, &second) == 1);
    assert_eq!(
        (sent(&bridge, "[TASK_DISPATCH]"), &bridge.show(&second)["_scheduler"]["dispatch_failure_count"]),
        (2, &json!(0))
    );
}

#[test]
fn a_session_that_someone_else_started_is_not_reset() {
    let (bridge, agent) = with_openclaw();
    fs::write(bridge.path("hold"), "").unwrap();
    let mut chat = std::process::Command::new(bridge.path("openclaw"));
    let _chat =
        Running(chat.args(["agent", "--agent", &agent, "-m", "Hello"]).envs(bridge.env.clone()).spawn().unwrap());
    wait_for("the chat", || sent(&bridge, "Hello") == 1);
    let task = bridge.task(&agent, "Build");
    assert_eq!(bridge.ok(&["dispatch-once"])["dispatch_deferred"][&agent]["task_id"], task);
}

#[test]
fn a_dispatch_whose_courier_is_killed_is_not_sent_twice() {
    let (bridge, agent) = with_openclaw();
    let task = bridge.task(&agent, "Build");
    fs::write(bridge.path("hold"), "").unwrap();
    let _daemon = bridge.start(&["daemon", "--poll-seconds", "0.3"]);
    wait_for("the courier", || fs::read_to_string(bridge.path("courier")).is_ok_and(|pid| pid.ends_with('\n')));
    std::process::Command::new("sh")
        .args(["-c", "kill -9 $(cat courier)"])
        .current_dir(bridge.path(""))
        .status()
        .unwrap();
    wait_for("an empty outbox", || fs::read_dir(bridge.home().join("outbox")).unwrap().count() == 0);
    assert_eq!(bridge.ok(&["dispatch-once"])["skipped_pending_claim"][&agent], task);
    assert_eq!(sent(&bridge, "[TASK_DISPATCH]"), 1);
}
