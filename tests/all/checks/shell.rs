//! A Check's shell, and what is kept of its output.

use std::fs;

use serde_json::json;

use super::checking;
use crate::lab::Stage;

fn output_of(stage: &Stage, command: &str, exit_code: i32) -> String {
    let finished = stage.run(&checking("start A check stop", command)).exits(exit_code);
    finished.events("checked")[0]["text"].as_str().unwrap().to_owned()
}

#[test]
fn a_check_has_what_the_start_up_files_set_but_not_their_noise_or_their_folder() {
    let mut stage = Stage::quiet();
    stage.set("PATH", format!("{}:/inherited", std::env::var("PATH").unwrap()));
    for file in [".profile", ".zprofile"] {
        fs::write(stage.dir.join(file), "echo Welcome; echo Warning >&2; cd /; PATH=/login:/usr/bin:/bin").unwrap();
    }
    for file in [".bashrc", ".zshrc"] {
        fs::write(stage.dir.join(file), "export PATH=/rc:$PATH").unwrap();
    }
    let output = output_of(&stage, "cd .\r\necho \"${PWD##*/}\" 'it'\"'\"'s'\necho $PATH # the end", 0);
    assert!(output.starts_with("workspace it's\n/rc:/login:") && output.ends_with(":/inherited"), "{output}");
}

#[test]
fn a_start_up_file_that_ends_the_shell_does_not_pass_for_the_tests() {
    let stage = Stage::quiet();
    for file in [".profile", ".zprofile"] {
        fs::write(stage.dir.join(file), "echo Goodbye; exit 0").unwrap();
    }
    let paused = stage.run(&checking("start A check stop; check:fail B", "false")).exits(3);
    let inbox_item = &paused.events("needs_you")[0];
    assert_eq!(inbox_item["cause"], "check_broken");
    assert!(inbox_item["reason"].as_str().unwrap().contains("Goodbye"), "{inbox_item}");
}

#[test]
fn both_streams_keep_their_ends_however_long_they_are() {
    let stage = Stage::quiet();
    let flood = "yes Größe 2>&- | head -n 2500000";
    let output = output_of(&stage, &format!("echo First; echo Verdict >&2; {flood}; echo Last; exit 124"), 3);
    assert!(output.starts_with("First\nGröße\n") && output.ends_with("Größe\nLast\nVerdict"), "{output}");
    assert!(output.len() < 9000 && !output.contains(char::REPLACEMENT_CHARACTER));
}

#[test]
fn a_timeout_and_a_denied_permission_take_the_fail_wire_with_their_output() {
    for command in ["echo permission denied; exit 1", "echo permission denied; sleep 600"] {
        let stage = Stage::quiet();
        let check =
            json!({"kind": "check", "command": command.replace("denied", "$(echo den)ied"), "timeout_seconds": 3});
        stage.run(&checking("start A check stop; check:fail B", "").node("check", check));
        assert!(stage.turns_of("B")[0].last_user().contains("permission denied"));
    }
}
