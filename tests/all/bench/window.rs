//! The window: launch, memory, idling, a long log, and many projects at once.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use codex_orchestrator::ui::Page;
use codex_orchestrator::workflow::file;

use super::row;
use crate::lab::window::Window;
use crate::lab::{Stage, flow, wait_for};
use crate::window::{draw, note_lines, without_codex};

/// A project with 50 agents behind a daily Schedule, and 100,000 events.
fn large_project() -> Stage {
    let stage = Stage::quiet();
    let agents: Vec<String> = (1..=50).map(|number| format!("Agent{number}")).collect();
    let team = flow(&format!("schedule {} stop", agents.join(" ")));
    let team = team.node("schedule", serde_json::json!({"every": "1d", "task": "Look."}));
    let project = draw(&stage, "Large", team.workflow(), false);
    note_lines(&stage, &project, 0..100_000);
    stage
}

/// The real window, drawn in software. Needs Xvfb and xdotool.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "benchmark"]
fn launch_memory_and_idle() {
    let mut stage = large_project();
    let mut screen = Command::new("Xvfb");
    screen.args(["-displayfd", "1", "-noreset", "-screen", "0", "1280x800x24"]).stdout(Stdio::piped());
    let mut screen = screen.spawn().expect("Xvfb is installed");
    let display = format!(":{}", BufReader::new(screen.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    stage.set("DISPLAY", &display);
    stage.set("WAYLAND_DISPLAY", "");
    // The window is put on screen once its first frame is painted.
    let is_shown = || {
        let mut search = Command::new("xdotool");
        search.args(["search", "--onlyvisible", "--name", "Codex Orchestrator"]).env("DISPLAY", &display);
        search.output().expect("xdotool is installed").status.success()
    };
    let launch = || {
        wait_for("the last window to go", || !is_shown());
        let (start, program) = (Instant::now(), stage.start(&[]));
        wait_for("the window", is_shown);
        (start.elapsed(), program)
    };
    let mut times: Vec<Duration> = (0..5).map(|_| launch().0).collect();
    times.sort();
    row("Launch to a usable window, 50 agents and 100,000 events, median of 5", format!("{:.2?}", times[2]), "0.4 s");

    let (_, program) = launch();
    let process = format!("/proc/{}", program.child.id());
    let number = |file: String, line: &str| -> f64 {
        let text = std::fs::read_to_string(file).unwrap_or_default();
        text.lines().find_map(|text| text.strip_prefix(line)?.split_whitespace().next()?.parse().ok()).unwrap_or(0.0)
    };
    let cpu_seconds = || {
        let threads = std::fs::read_dir(format!("{process}/task")).unwrap().flatten();
        threads.map(|thread| number(format!("{}/schedstat", thread.path().display()), "")).sum::<f64>() / 1e9
    };
    std::thread::sleep(Duration::from_secs(2));
    let press = "search --name Orchestrator windowfocus --sync key F5".split(' ');
    Command::new("xdotool").args(press).env("DISPLAY", &display).status().unwrap();
    let folder = stage.project.join("Large");
    wait_for("the run", || stage.cli(&["report", "--project", folder.to_str().unwrap()]).out.contains("Running"));
    std::thread::sleep(Duration::from_secs(15));
    let before = cpu_seconds();
    std::thread::sleep(Duration::from_secs(10));
    row(
        "Idle CPU of the window, while a run waits for its Schedule",
        format!("{:.2}% of a core", (cpu_seconds() - before) * 10.0),
        "0.2%",
    );
    let megabytes = number(format!("{process}/status"), "VmRSS:") / 1024.0;
    row("Memory of the window, without Codex", format!("{megabytes:.1} MB"), "130 MB");
    drop(program);
    screen.kill().and_then(|()| screen.wait()).unwrap();
}

#[test]
#[ignore = "benchmark"]
fn long_log() {
    let stage = large_project();
    let mut window = Window::open(without_codex(&stage));
    window.wait_for("Line 99999.");
    wait_for("all of the log", || {
        window.scroll(egui::pos2(1100.0, 400.0), 1e6);
        window.shows("Line 0.")
    });
    let cpu = window.frame_cpu(500, |harness, _| harness.input_mut().events.push(Window::wheel(-7.0)));
    row("Frame CPU, scrolling 100,000 log rows, 99th percentile", format!("{cpu:.1?}"), "4 ms");
    let start = Instant::now();
    window.fill("Filter the log", "Line 50000.");
    window.wait("the one match", |window| window.control("Line 50000.").is_some() && !window.shows("Line 1"));
    row("Filter 100,000 log rows", format!("{:.2?}", start.elapsed()), "");
}

#[test]
#[ignore = "benchmark"]
fn twenty_projects_at_once() {
    let stage = Stage::quiet();
    let demo = file::parse(include_str!("../../../assets/demo/en.json")).unwrap();
    let projects: Vec<_> = (1..=20).map(|number| draw(&stage, &format!("Shop {number}"), demo.clone(), true)).collect();
    let mut window = Window::open(without_codex(&stage));
    projects.into_iter().for_each(|project| drop(window.handle.start_run(project, None, None).wait().unwrap()));
    for page in [Page::Chat, Page::Workflow] {
        window.nav().page = page;
        window.settle();
        let cpu = window.frame_cpu(300, |_, _| std::thread::sleep(Duration::from_millis(16)));
        assert!(window.shows("20 projects running"));
        row(
            format!("Frame CPU, 20 simulated projects running, {page:?} tab, 99th percentile"),
            format!("{cpu:.1?}"),
            "4 ms",
        );
    }
}
