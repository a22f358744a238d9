//! What a handoff costs: its gap beside a bare client of the same Codex, its bytes, and how both age.

use std::sync::Arc;
use std::time::Instant;

use serde_json::json;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::row;
use crate::lab::{Request, Stage, flow};

/// When each request came, and when its reply was complete.
#[derive(Default)]
struct Times(Vec<(Instant, Instant)>);

impl Times {
    /// Requests are too large to keep, since each holds its chat's history.
    fn take(&mut self, requests: Vec<Arc<Request>>) {
        self.0.extend(requests.iter().map(|request| (request.at, *request.done_at.wait())));
    }

    /// In milliseconds, from the end of one answer to the next request. A block's first request follows a pause.
    fn median_gap(&self, handoffs: std::ops::Range<usize>) -> f64 {
        let mut gaps: Vec<_> = handoffs.filter(|at| at % BLOCK > 0).map(|at| self.0[at].0 - self.0[at - 1].1).collect();
        gaps.sort();
        gaps[gaps.len() / 2].as_secs_f64() * 1e3
    }
}

/// For a bare client. Under a read ban like ours, Codex starts a sandbox of its own for each turn.
pub fn bare_stage() -> Stage {
    let stage = Stage::quiet();
    std::fs::create_dir(stage.dir.join("banned")).unwrap();
    stage.configure(
        "default_permissions = 'floor'
        permissions.floor = { extends = ':workspace', filesystem = { '~/banned' = 'deny' } }",
    );
    stage
}

/// The program and the bare client take this many turns each in alternation, so that both meet the same machine.
const BLOCK: usize = 20;

#[test]
#[ignore = "benchmark"]
fn the_gap_beside_a_bare_client() {
    const TURNS: usize = 1060;
    let floor = bare_stage();
    let mut client = floor.other_client();
    let chats = ["A", "B"].map(|name| client.chat(name, &floor.project));

    // Our model holds back the last answer of each block until the bare client has had its block.
    let (pause, paused) = std::sync::mpsc::sync_channel(0);
    let stage = Stage::new(move |request| {
        if request.number % BLOCK == BLOCK - 1 {
            (0..2).for_each(|_| pause.send(()).unwrap());
        }
        format!("Answer {}.", request.number)
    });
    let program = stage.begin(&flow(&format!("start A B rounds={} A", TURNS / 2)), "Begin.");
    let (mut ours, mut bare) = (Times::default(), Times::default());
    for block in 0..TURNS / BLOCK {
        paused.recv().unwrap();
        (0..BLOCK).for_each(|turn| client.turn(&chats[turn % 2], &format!("Answer {}.", block * BLOCK + turn)));
        bare.take(floor.model.take_requests());
        let requests = stage.model.take_requests();
        paused.recv().unwrap();
        ours.take(requests);
    }
    program.finish().exits(0);
    for (what, handoffs) in [("Handoff gap, median", 2..120), ("Handoff gap at handoff 1,000", 940..TURNS)] {
        let (ours, bare) = (ours.median_gap(handoffs.clone()), bare.median_gap(handoffs));
        row(what, format!("{ours:.0} ms, {:.2} times a bare client's {bare:.0} ms", ours / bare), "1.2 times");
    }
}

#[test]
#[ignore = "benchmark"]
fn our_bytes_per_handoff() {
    let stage = Stage::new(|request| format!("Answer {:03}", request.number));
    let prompt = format!("<<agent:B>> {}", "A rule of twenty b. ".repeat(200));
    stage.run(&flow("start A B rounds=5 A").agent("B", json!({"prompt": prompt}))).exits(0);
    let sizes: Vec<usize> = stage.turns_of("B").iter().map(|request| request.everything().len()).collect();
    // Each turn adds two answers to the history: the one that was handed over, and the reply.
    let ours = (sizes[4] - sizes[1]) / 3 - 2 * "Answer 000".len();
    row("Our own bytes per handoff, with a prompt of 4 KB", ours, 500);
}

/// A process's resident megabytes, and its CPU milliseconds so far.
pub(super) fn usage(process: u32) -> (f64, f64) {
    let (mut system, process) = (System::new().unwrap(), Pid::from_u32(process));
    let details = ProcessRefreshKind::nothing().with_memory().with_cpu();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), true, details);
    let process = system.process(process).unwrap();
    (process.memory() as f64 / 1e6, process.accumulated_cpu_time() as f64)
}

/// A ring of 25 agents keeps each chat short, since the test's model is sent a whole history for every turn.
#[test]
#[ignore = "benchmark"]
fn memory_and_time_over_ten_thousand_handoffs() {
    let stage = Stage::quiet();
    let ring: String = (1..25).map(|number| format!("A{number} ")).collect();
    let program = stage.begin(&flow(&format!("start A0 {ring} rounds=402 A0")), "Begin.");
    let mut samples = Vec::new();
    for handoffs in (100..=10_000).step_by(100) {
        stage.await_requests(handoffs);
        stage.model.take_requests();
        if handoffs % 1000 == 0 {
            samples.push(usage(program.child.id()));
        }
    }
    let per_handoff = |thousand: usize| (samples[thousand].1 - samples[thousand - 1].1) / 1000.0;
    let memory = [1, 5, 9].map(|thousand| format!("{:.1} MB", samples[thousand].0)).join(", ");
    row("Memory of `run` at handoff 2,000, 6,000 and 10,000", memory, "flat");
    let time = format!("{:.2} ms, {:.2} ms", per_handoff(1), per_handoff(9));
    row("Our CPU time per handoff, at handoff 2,000 and 10,000", time, "flat");
}
