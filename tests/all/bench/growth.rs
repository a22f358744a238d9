//! How tokens and the data file grow with the work.

use codex_orchestrator::store::FILE;
use serde_json::json;

use super::{millis, row, time};
use crate::lab::{Stage, flow};

/// Text that is never the same twice, so that storing it once saves nothing.
fn unique_text(seed: usize, bytes: usize) -> String {
    let mut chance = fastrand::Rng::with_seed(seed as u64);
    (0..bytes).map(|place| if place % 8 == 7 { ' ' } else { chance.alphabetic() }).collect()
}

fn data_file_bytes(stage: &Stage) -> f64 {
    stage.dir.join("data").join(FILE).metadata().unwrap().len() as f64
}

#[test]
#[ignore = "benchmark"]
fn the_tenth_run_of_a_workflow() {
    let stage = Stage::new(|request| unique_text(request.number, 3500));
    let for_each_run = json!({"new_chat": "run"});
    let workflow = flow("start A B rounds=1 A").agent("A", for_each_run.clone()).agent("B", for_each_run);
    let input_of_run = |_| -> usize {
        stage.run(&workflow).exits(0);
        stage.model.take_requests().iter().map(|request| request.everything().len()).sum()
    };
    let inputs: Vec<usize> = (0..10).map(input_of_run).collect();
    let ratio = inputs[9] as f64 / inputs[0] as f64;
    row("Model input of a workflow's tenth run, against its first", format!("{ratio:.2} times"), "1.05 times");
}

#[test]
#[ignore = "benchmark"]
fn the_data_file_against_its_texts() {
    for (turns, bytes) in [(200, 40_000), (1, 20_000_000)] {
        let stage = Stage::new(move |request| unique_text(request.number, bytes));
        let workflow = match turns {
            1 => flow("start A stop"),
            _ => flow(&format!("start A B rounds={} A", turns / 2 - 1))
                .agent("A", json!({"new_chat": "turn"}))
                .agent("B", json!({"new_chat": "turn"})),
        };
        stage.run(&workflow).exits(0);
        let answers = stage.model.count();
        let ratio = data_file_bytes(&stage) / (answers * bytes) as f64;
        row(
            format!("Data file against {answers} x {} KB of answers", bytes / 1000),
            format!("{ratio:.1} times"),
            "2 times",
        );
        let listing = time(|| drop(stage.start_here(&["runs"]).finish().exits(0)));
        row("`runs` on that file", millis(listing), "");
    }
}

/// The bytes that this process's ended children have written to disk.
#[cfg(target_os = "linux")]
fn bytes_written() -> f64 {
    let counts = std::fs::read_to_string("/proc/self/io").unwrap();
    counts.lines().find_map(|line| line.strip_prefix("write_bytes: ")).unwrap().parse().unwrap()
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "benchmark"]
fn bytes_written_for_ten_times_the_branches() {
    let [few, many] = [10, 100].map(|branches| {
        let stage = Stage::new(|request| unique_text(request.number, 8000));
        let paths: Vec<String> = (0..branches).map(|number| format!("start A W{number} join stop")).collect();
        let before = bytes_written();
        stage.run(&flow(&paths.join("; "))).exits(0);
        bytes_written() - before
    });
    row("Bytes written for ten times the branches", format!("{:.1} times", many / few), "12 times");
}
