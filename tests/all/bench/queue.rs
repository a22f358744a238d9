//! A queue of 1,000 tasks beside a short one: adding it, its board, and working through its start.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use codex_orchestrator::runtime::backlog::BacklogCache;
use egui::{Key, Modifiers};

use super::handoffs::usage;
use super::{millis, row};
use crate::lab::window::Window;
use crate::lab::{Request, Stage, flow};
use crate::window::without_codex;

/// How many tasks of each queue are run.
const RUN: usize = 60;

/// A queue of two turns for each task, and how long adding it took.
fn queue_of(count: usize) -> (Stage, Duration) {
    let stage = Stage::quiet();
    let list = stage.dir.join("list.txt");
    std::fs::write(&list, (0..count).map(|number| format!("Do <task {number}> in the shop.\n")).collect::<String>())
        .unwrap();
    let file = stage.file(&flow("start A B stop"));
    let start = Instant::now();
    let added = stage.start_here(&["queue", "add", &file, "--each", list.to_str().unwrap()]).finish();
    let time = start.elapsed();
    added.exits(0);
    (stage, time)
}

fn task_of(request: &Request) -> String {
    let text = request.everything() + &request.quoted().concat();
    text.split("<task ").nth(1).and_then(|rest| rest.split('>').next()).expect("the task").to_owned()
}

struct Figures {
    gap: Duration,
    megabytes: f64,
    cpu_millis: f64,
}

fn work_on(stage: &Stage) -> Figures {
    let program = stage.start_here(&["queue", "run", "--jobs", "8"]);
    let mut megabytes: f64 = 0.0;
    // The short queue's process must not have ended by the last look.
    let measured = RUN - 8;
    for tasks in 1..=measured {
        stage.await_requests(2 * tasks);
        megabytes = megabytes.max(usage(program.child.id()).0);
    }
    let cpu_millis = usage(program.child.id()).1 / measured as f64;
    let mut answered = HashMap::new();
    let mut gaps = Vec::new();
    for request in stage.model.requests() {
        if let Some(earlier) = answered.insert(task_of(&request), request.clone()) {
            gaps.push(request.at - *earlier.done_at.wait());
        }
    }
    gaps.sort();
    Figures { gap: gaps[gaps.len() / 2], megabytes, cpu_millis }
}

#[test]
#[ignore = "benchmark"]
fn a_thousand_tasks_eight_at_once() {
    let short = work_on(&queue_of(RUN).0);
    let (stage, adding) = queue_of(1000);
    row("`queue add --each` with 1,000 items", millis(adding), "");

    let mut window = Window::open(without_codex(&stage));
    let start = Instant::now();
    window.handle.backlog(None, BacklogCache::default()).wait().unwrap();
    row("Read the backlog of 1,000 cards", millis(start.elapsed()), "100 ms");
    window.key(Modifiers::COMMAND, Key::B);
    window.wait_for("Do <task 0>");
    row("A frame with 1,000 cards", millis(window.frame_cpu(100, |_, _| ())), "4 ms");
    drop(window);

    let long = work_on(&stage);
    let ratio = long.gap.as_secs_f64() / short.gap.as_secs_f64();
    let gap = format!("{}, {ratio:.2} times that with {RUN} queued", millis(long.gap));
    row("Handoff gap with 1,000 queued, eight at once", gap, "the same");
    let time = format!("{:.1} ms, and {:.1} ms with {RUN} queued", long.cpu_millis, short.cpu_millis);
    row("Our CPU time per task meanwhile", time, "the same");
    row("Memory of `queue run` meanwhile, at most", format!("{:.1} MB", long.megabytes), "60 MB");
}
