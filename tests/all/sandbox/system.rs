//! Systems on which the sandbox is weaker, or does not start.

use codex_orchestrator::model::access::Gap;

use super::{each_succeeds, last_output, stage};
use crate::lab::lived_in::put;
use crate::lab::processes::write_script;
use crate::lab::window::Window;
use crate::lab::{Stage, codex, flow};

/// Puts a shell script in Codex's place. In it, `CODEX` is the real one.
fn wrap_codex(stage: &mut Stage, script: &str) {
    let script = script.replace("CODEX", &format!("'{}'", codex::program().display()));
    write_script(&stage.dir.join("wrapped"), &format!("#!/bin/sh\n{script}\n"));
    stage.set("CODEX_BIN", stage.dir.join("wrapped"));
}

/// As where an administrator has turned the proxy off.
fn without_proxy() -> Stage {
    let mut stage = stage();
    wrap_codex(&mut stage, r#"[ "$1" = app-server ] && set -- "$@" -c features.network_proxy=false; exec CODEX "$@""#);
    stage
}

#[test]
fn a_sandbox_that_cannot_start_spends_no_turn() {
    let mut stage = stage();
    let no_namespaces = "echo 0 > /proc/sys/user/max_user_namespaces";
    let no_rights = "exec setpriv --bounding-set=-all --inh-caps=-all \"$@\"";
    wrap_codex(&mut stage, &format!("exec unshare -U -r sh -c '{no_namespaces}; {no_rights}' sh CODEX \"$@\""));
    let refusal = stage.run(&flow("start A stop")).exits(1).err;
    assert!(refusal.contains("sandbox cannot start") && refusal.contains("bwrap"), "{refusal}");
    assert_eq!(stage.model.count(), 0);
}

/// The race is too rare to wait for, so a filter puts the real Codex's words for it in the place of one reply.
#[test]
fn a_sandbox_that_loses_a_race_with_another_one_is_tried_again() {
    let mut stage = Stage::quiet();
    let words = "fs sandbox helper failed: bwrap: Can't get type of source /cache/.codex: No such file or directory";
    let reply = r#"^{"id":\([0-9]*\),"result":{"thread":.*"#;
    let refusal = format!(r#"{{"id":\1,"error":{{"code":-32603,"message":"{words}"}}}}"#);
    let filter = stage.dir.join("filter.sed");
    let refused = stage.dir.join("refused");
    std::fs::write(&filter, format!("0,/{reply}/s||{refusal}|w {}", refused.display())).unwrap();
    let script = format!(r#"[ "$1" = app-server ] || exec CODEX "$@"; CODEX "$@" | sed -uf '{}'"#, filter.display());
    wrap_codex(&mut stage, &script);
    stage.run(&flow("start A stop")).exits(0);
    assert!(std::fs::read_to_string(refused).unwrap().contains(words));
    assert_eq!(stage.order(), "A");
}

#[test]
fn the_old_sandbox_of_linux_is_named() {
    let stage = stage();
    stage.configure("features.use_legacy_landlock = true");
    assert!(stage.run(&flow("start A stop")).exits(1).err.contains("Remove “use_legacy_landlock”"));
    assert_eq!(stage.model.count(), 0);
}

#[test]
fn without_the_proxy_the_network_stays_closed_and_the_command_line_says_so() {
    let stage = without_proxy();
    let connect = format!("curl -s --noproxy '*' http://{}/; [ $? != 7 ]", stage.model.address);
    put(stage.dir.join("probe.sh"), &each_succeeds(&["touch here", &connect]));
    let file = stage.file(&flow("start A stop"));
    let finished = stage.start_here(&["run", &file, "--allow-packages", "--input", "Go."]).finish().exits(0);
    assert!(finished.err.contains("network proxy is not available"), "{}", finished.err);
    assert_eq!(last_output(&stage), "YN");
}

#[test]
fn the_window_asks_once_before_it_works_in_a_weaker_sandbox() {
    let stage = without_proxy();
    put(stage.dir.join("probe.sh"), "");
    let service = stage.service();
    let handle = &service.handle;
    let project = handle.open_project(stage.project.clone(), None).wait().unwrap().unwrap();
    let start = || handle.start_run(project.clone(), Some(flow("start A stop").workflow()), Some("Go.".into())).wait();
    assert_eq!(start().unwrap_err().key, "sandbox-gaps-unaccepted");

    let mut window = Window::on(handle, &stage.options().home);
    window.wait_for("network proxy is not available");
    window.click("Work with these limits");
    window.until(|view| view.settings.accepted_gaps == [Gap::NoProxy]);
    window.expect(|window| !window.shows("Work with these limits"));
    start().unwrap();
    stage.await_requests(2);
}
