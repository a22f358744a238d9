//! The run list, a long run, a large artifact, and `codex-team status`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use codex_orchestrator::engine::state::{Run, WorkState};
use codex_orchestrator::journal::{Digest, Event, Fate};
use codex_orchestrator::model::chat::{CommandRun, Link, Outcome, TurnReport};
use codex_orchestrator::model::handoff::{HandoffContent, Payload, Purpose, Source};
use codex_orchestrator::model::project::Project;
use codex_orchestrator::model::run::{End, Spent};
use codex_orchestrator::store::{self, Store};
use codex_orchestrator::ui::Page;
use codex_orchestrator::workflow::WireIndex;
use codex_orchestrator::workflow::graph::Graph;
use egui::pos2;

use super::{millis, row};
use crate::lab::window::Window;
use crate::lab::{PATIENCE, Stage, flow};
use crate::runs::leave_old_run;

/// The journal of one turn, with an answer of 1 KB.
fn turn(run: usize, number: usize) -> Vec<Event> {
    let (name, text) =
        (["A", "B"][number % 2].to_owned(), format!("Work {run}.{number}. {}", "Some words of an answer. ".repeat(40)));
    let content = Arc::new(HandoffContent {
        id: format!("{run}-{number}").into(),
        purpose: if number == 0 { Purpose::Start } else { Purpose::Handoff },
        to: name.clone(),
        node: Some(name.clone().into()),
        payload: Payload::of(Source::User, if number == 0 { format!("Task {run}") } else { text.clone() }),
        ..HandoffContent::default()
    });
    let mut report = TurnReport::bare(number.to_string().into(), Outcome::Answer(text));
    (report.tokens, report.commands) =
        (1000 + number as u64 % 700, vec![CommandRun { command: "cargo test".into(), exit_code: Some(0) }]);
    let (handoff, chat, name, digest) = (|| content.id.clone(), || "chat".into(), || name.clone(), || Digest::of(""));
    vec![
        Event::Queued { content: content.clone() },
        Event::Attempt { handoff: handoff(), name: name(), chat: chat(), number: 0, content: digest(), sent: digest() },
        Event::Confirmed {
            handoff: handoff(),
            name: name(),
            purpose: content.purpose,
            chat: chat(),
            turn: report.turn.clone(),
            number: 0,
        },
        Event::TurnEnded { handoff: handoff(), name: name(), chat: chat(), millis: 40_000, report: Box::new(report) },
        Event::Closed { handoff: handoff(), name: name(), fate: Fate::Answered },
        Event::Routed { node: name().into(), name: name(), status: None, wires: vec![WireIndex(1 + number % 2)] },
    ]
}

/// Stores 10,000 runs. The newest has 10,000 turns.
fn fill(stage: &Stage) {
    std::fs::create_dir_all(stage.dir.join("data")).unwrap();
    let store = Store::open(&stage.dir.join("data").join(store::FILE)).unwrap();
    let graph = Arc::new(Graph::new(flow("start A B rounds=5000 A").workflow()));
    let project =
        Project { id: "shop".into(), name: "Shop".into(), folder: stage.project.clone(), ..Project::default() };
    let written = store.write(|writer| {
        writer.add_project(&project)?;
        for number in 0..10_000 {
            let (turns, end) = (if number == 9999 { 10_000 } else { 1 }, End::AllDone);
            let spent = Spent { turns: turns as u64, ..Spent::default() };
            let run = Run {
                id: format!("run-{number:05}").into(),
                graph: graph.clone(),
                end: Some(end),
                spent,
                ..Run::default()
            };
            let mut events = vec![Event::RunStarted { workflow: "Test".into(), max_turns: None, rewind_of: None }];
            events.push(Event::TaskGiven { text: format!("Task {number}") });
            events.extend((0..turns).flat_map(|place| turn(number, place)).chain([Event::RunFinished { end, spent }]));
            let events = events.into_iter().map(|event| (Some(run.id.clone()), event)).collect();
            let after = &WorkState { run: Some(run), ..WorkState::default() };
            let now = 1_798_000_000_000 + number as i64;
            writer.record(&project, store::StepRecord { before: &WorkState::default(), after, events, now })?;
        }
        Ok(())
    });
    written.unwrap();
}

/// Draws frames until `text` is on screen.
pub fn time_until(window: &mut Window, text: &str) -> Duration {
    let start = Instant::now();
    while !window.shows(text) {
        assert!(start.elapsed() < PATIENCE, "{text} never showed: {:#?}", window.labels());
        std::thread::sleep(Duration::from_millis(1));
        window.harness.step();
    }
    start.elapsed()
}

pub fn open(window: &mut Window, label: &str, text: &str) -> Duration {
    window.wait_for(label);
    window.control(label).unwrap().click();
    time_until(window, text)
}

pub fn scrolling(window: &mut Window) -> Duration {
    window.harness.hover_at(pos2(700.0, 500.0));
    window.frame_cpu(300, |harness, _| {
        harness.event(Window::wheel(-60.0));
    })
}

#[test]
#[ignore = "benchmark"]
fn many_runs_and_a_long_one() {
    let stage = Stage::quiet();
    fill(&stage);
    let mut window = Window::open(stage.options());
    window.settle();
    window.nav().page = Page::Runs;
    row("Open the list of 10,000 runs", millis(time_until(&mut window, "Task 9999")), "100 ms");
    let opened = open(&mut window, "Task 9999", "1. A");
    row("Open a run of 10,000 turns", millis(opened), "100 ms");
    row("The same, until its last turn is read", millis(opened + time_until(&mut window, "Last answer")), "");
    row("Frame CPU, scrolling that run", millis(scrolling(&mut window)), "4 ms");
    window.click("Usage");
    row("Frame CPU, its charts", millis(scrolling(&mut window)), "4 ms");
    window.click("Back to the runs");
    row("Frame CPU, scrolling 10,000 runs", millis(scrolling(&mut window)), "4 ms");
}

#[test]
#[ignore = "benchmark"]
fn a_large_artifact() {
    let stage = Stage::quiet();
    let part = |number| {
        format!(
            "## Part {number}\n\n{}\n\n- one\n- two\n\n```sh\ncargo test\n```\n\n",
            "Words with **weight** and `code`. ".repeat(28)
        )
    };
    let text: String = (0..5000).map(part).collect();
    std::fs::write(leave_old_run(&stage, "run-1").join("plan.md"), &text).unwrap();
    let mut window = Window::open(stage.options());
    window.nav().page = Page::Runs;
    window.click("An old request");
    window.click("Files");
    row(
        format!("Open an artifact of {} MB", text.len() / 1_000_000),
        millis(open(&mut window, "plan.md", "Part 0")),
        "100 ms",
    );
    row("Frame CPU, scrolling it while the rest is parsed and Codex starts", millis(scrolling(&mut window)), "");
    window.wait_for("Sections");
    window.until(|view| matches!(view.link, Link::Up(_)));
    row("Frame CPU, scrolling it", millis(scrolling(&mut window)), "4 ms");
}

#[test]
#[ignore = "benchmark"]
fn status() {
    let stage = Stage::quiet();
    leave_old_run(&stage, "run-1");
    let mut times = [(); 31].map(|()| {
        let start = Instant::now();
        assert!(
            stage.command().args(["task-bridge", "codex-team", "status", "run-1"]).output().unwrap().status.success()
        );
        start.elapsed()
    });
    times.sort();
    row("`codex-team status`, median", millis(times[15]), "10 ms");
}
