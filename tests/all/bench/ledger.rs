//! The job ledger: its commands as whole processes, the daemon's delay, and the tasks view.

use std::fs::{self, File};
use std::time::{Duration, Instant};

use egui::{Event, pos2};

use super::row;
use crate::lab::wait_for;
use crate::lab::window::Window;
use crate::ledger::Bridge;
use crate::ledger::delivery::{install_stand_in, sent};

/// One job with that many tasks, of which the first runs and every tenth is queued.
fn filled(tasks: usize) -> Bridge {
    let bridge = Bridge::new();
    let state = |number: usize| if number.is_multiple_of(10) { "queued" } else { "done" };
    bridge.write_old_job("job", std::iter::once("running").chain((1..tasks).map(state)));
    bridge.ok(&["current-job"]);
    bridge
}

/// The mean user and system time of the command, in milliseconds.
fn cpu(bridge: &Bridge, runs: u32, args: &[&str]) -> f64 {
    // The time of ended children, in hundredths of a second.
    let spent = || {
        let stat = fs::read_to_string("/proc/self/stat").unwrap();
        let fields = stat.rsplit(") ").next().unwrap().split(' ');
        fields.skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>()
    };
    let before = spent();
    for _ in 0..runs {
        assert!(bridge.command(args).stdout(File::create(bridge.path("out")).unwrap()).status().unwrap().success());
    }
    (spent() - before) * 10.0 / f64::from(runs)
}

#[test]
#[ignore = "benchmark"]
fn writes() {
    for (tasks, name) in [(10, "10"), (100_000, "100,000")] {
        let millis = cpu(&filled(tasks), 100, &["update-result", "task-job-000000", "--result", "Going on"]);
        row(format!("`update-result`, {name} tasks, CPU"), format!("{millis:.1} ms"), "7 ms");
    }
}

#[test]
#[ignore = "benchmark"]
fn reads() {
    let bridge = filled(10_000);
    row("`list-tasks`, 10,000 tasks, CPU", format!("{:.0} ms", cpu(&bridge, 20, &["list-tasks"])), "60 ms");
    row("`worker-status`, 10,000 tasks, CPU", format!("{:.1} ms", cpu(&bridge, 100, &["worker-status"])), "10 ms");
}

#[test]
#[ignore = "benchmark"]
fn dispatch() {
    let mut bridge = Bridge::with_job();
    install_stand_in(&mut bridge);
    let _daemon = bridge.start(&["daemon", "--poll-seconds", "3600"]);
    wait_for("the daemon", || bridge.ok(&["daemon-status"])["heartbeat"].is_object());
    let delay = |number: u64| {
        std::thread::sleep(Duration::from_millis(200 + number * 13));
        let (started, task) = (Instant::now(), bridge.task(&format!("agent-{number}"), "Work"));
        wait_for("the dispatch", || sent(&bridge, &task) == 1);
        started.elapsed()
    };
    let slowest = (0..20).map(delay).max().unwrap();
    row("`create-task` to a stand-in `openclaw` having the message, slowest of 20", format!("{slowest:.0?}"), "300 ms");
}

#[test]
#[ignore = "benchmark"]
fn scrolling() {
    let bridge = filled(10_000);
    let mut window = bridge.window();
    window.click("Job");
    window.wait_for("History");
    let frame = window.frame_cpu(300, |harness, _| {
        harness.event(Event::PointerMoved(pos2(400.0, 500.0)));
        harness.event(Window::wheel(-200.0));
    });
    row("Frame CPU while scrolling 10,000 tasks, 99th percentile", format!("{frame:.1?}"), "4 ms");
}
