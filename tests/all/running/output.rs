//! What the commands print, and what they do when it cannot be written or is not read.

use serde_json::json;

use crate::lab::{Stage, flow};

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_fails_the_command() {
    let stage = Stage::quiet();
    let file = stage.file(&flow("start A stop"));
    let project = stage.project.to_str().unwrap();
    let commands: [&[&str]; 8] = [
        &["run", &file, "--project", project, "--input", "Go."],
        &["report", "--project", project],
        &["check", &file],
        &["schema"],
        &["completions", "bash"],
        &["--help"],
        &["task-bridge", "create-job", "--title", "Shop"],
        &["task-bridge", "list-tasks"],
    ];
    for args in commands {
        let full = std::fs::File::create("/dev/full").unwrap();
        let output = stage.command().args(args).stdout(full).output().unwrap();
        let complaint = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{args:?}: {complaint}");
        assert!(complaint.contains("output cannot be written"), "{args:?}: {complaint}");
    }
}

#[test]
fn a_reader_that_has_gone_is_no_error() {
    let stage = Stage::quiet();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = stage.command().arg("schema").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[cfg(unix)]
#[test]
fn ctrl_c_pauses_the_run_and_ends_the_command_while_nobody_reads() {
    use crate::lab::processes::{Signal, signal};
    use crate::lab::{Gate, Reply, wait_for};

    let gate = Gate::default();
    let stage = Stage::new(move |request| match request.agent().as_str() {
        "A" => Reply::from("More than a pipe holds. ".repeat(10_000)),
        _ => Reply::from("Too late.").after(&gate),
    });
    let mut command = stage.command();
    command.args(["run", &stage.file(&flow("start A B C stop")), "--json", "--input", "Go.", "--project"]);
    let child = command.arg(&stage.project).stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut running = crate::ledger::Running(child);
    stage.await_requests(2);
    signal(running.0.id(), Signal::Interrupt);
    wait_for("the command to end", || running.0.try_wait().unwrap().is_some());
    assert_eq!((running.0.wait().unwrap().code(), stage.order()), (Some(3), "A B".to_owned()));
}

#[test]
fn a_new_run_names_the_waiting_one_that_it_ends() {
    let stage = Stage::quiet();
    let asking = flow("start A ask stop").node("ask", json!({"question": "Ship it?"}));
    let waiting = stage.run(&asking).exits(3).events("run_started")[0]["run"].clone();
    let said = stage.run(&flow("start A stop")).exits(0).err;
    assert!(said.contains(waiting.as_str().unwrap()) && said.contains("Ship it?"), "{said}");
    assert_eq!(stage.run(&flow("start A stop")).exits(0).err, "");
}

#[test]
fn the_printed_result_is_that_of_the_report_even_if_an_earlier_command_saw_it() {
    let stage = Stage::quiet();
    stage.run(&flow("start A B ask stop").node("ask", json!({"question": "Ship it?"}))).exits(3);
    let printed = stage.start_here(&["resume", "--answer", "Yes."]).finish().exits(0).out;
    assert!(printed.ends_with("\nAnswer 1.\n"), "{printed}");
    let report = stage.start_here(&["report"]).finish().exits(0).out;
    assert!(report.split("## ").any(|part| part.starts_with("Result") && part.contains("Answer 1.")), "{report}");
}
