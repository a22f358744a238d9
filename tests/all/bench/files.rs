//! What checkpoints, working copies and changes cost in a repository of 20,000 files, beside plain Git.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use codex_orchestrator::model::chat::Link;
use codex_orchestrator::ui::Page;

use super::handoffs::bare_stage;
use super::runs::{open, scrolling};
use super::{median, millis, row, time};
use crate::isolated::{begin, shop};
use crate::lab::window::Window;
use crate::lab::{Stage, flow};

fn git(stage: &Stage, arguments: &str) {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments.split(' '));
    let output = command.current_dir(&stage.project).envs(stage.env.iter().cloned()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// Its agents run `command` in each turn. The files are `src/d0/f0.js` to `src/d999/f19.js`, of 4 KB in 80 lines.
fn large_repository(command: &'static str) -> Stage {
    let stage = shop(move |_| command.to_owned());
    let mut chance = fastrand::Rng::with_seed(1);
    for folder in (0..1000).map(|number| stage.project.join(format!("src/d{number}"))) {
        fs::create_dir_all(&folder).unwrap();
        for number in 0..20 {
            let text: String = (1..=4000).map(|place| if place % 50 == 0 { '\n' } else { chance.digit(16) }).collect();
            fs::write(folder.join(format!("f{number}.js")), text).unwrap();
        }
    }
    // Git distrusts the times of files that are as new as its index.
    std::thread::sleep(Duration::from_millis(1100));
    for step in ["init -q", "add .", "-c gc.auto=0 commit -qmFirst", "gc -q"] {
        git(&stage, step);
    }
    stage
}

fn isolated_run(stage: &Stage) -> String {
    let ended = begin(stage, &flow("start A stop"), &["--isolate"]).finish().exits(0);
    ended.events("run_started")[0]["run"].as_str().unwrap().to_owned()
}

/// The median time from the end of a turn's answer to the next turn's request.
fn median_gap(stage: &Stage) -> Duration {
    let requests = stage.model.requests();
    let pairs = requests.windows(2).filter(|pair| !pair[1].after_tool());
    median(pairs.map(|pair| pair[1].at - *pair[0].done_at.wait()))
}

/// A bare client's time from its launch to its first request, and its gap.
fn bare_client() -> (Duration, Duration) {
    let stage = bare_stage();
    let launched = Instant::now();
    let mut client = stage.other_client();
    let first = client.chat("A", &stage.project);
    client.turn(&first, "Begin.");
    let second = client.chat("B", &stage.project);
    for turn in 0..20 {
        client.turn([&second, &first][turn % 2], "Go on.");
    }
    (stage.model.requests()[0].at - launched, median_gap(&stage))
}

#[test]
#[ignore = "benchmark"]
fn starting_an_isolated_run_and_taking_checkpoints() {
    let stage = large_repository("echo more >> shop.py");
    let add_worktree = |number| time(|| git(&stage, &format!("worktree add -q --detach ../worktree-{number}")));
    let worktree = median((0..3).map(add_worktree));
    let (bare_start, bare_gap) = bare_client();
    let start = || {
        let launched = Instant::now();
        isolated_run(&stage);
        (stage.model.take_requests()[0].at - launched).saturating_sub(bare_start)
    };
    let first = start();
    let later = median((0..3).map(|_| start()));
    for (what, ours, target) in [("a project's first", first, "1.4 times"), ("a later", later, "0.4 times")] {
        let figure = format!("{:.2} times `git worktree add` ({})", ours.div_duration_f64(worktree), millis(worktree));
        row(format!("Launch to the first request of {what} isolated run, beyond Codex's start"), figure, target);
    }

    begin(&stage, &flow("start A B rounds=10 A"), &[]).finish().exits(0);
    let status = median((0..7).map(|_| time(|| git(&stage, "status --porcelain"))));
    let added = median_gap(&stage).saturating_sub(bare_gap.mul_f64(1.2));
    let figure = format!("{:.2} times `git status` ({})", added.div_duration_f64(status), millis(status));
    row("What a checkpoint adds to 1.2 gaps of a bare client", figure, "1.5 times");
}

#[test]
#[ignore = "benchmark"]
fn opening_a_change() {
    let changes = [
        ("1,000 files", "sed -i '5s/.*/changed/' src/*/f0.js", "src/d0/f0.js"),
        ("50,000 lines", "seq -f 'value_%g = 1' 50000 > big.py", "value_1 ="),
    ];
    for (what, command, shown) in changes {
        let stage = large_repository(command);
        let run = isolated_run(&stage);
        let mut window = Window::open(stage.options());
        window.until(|view| matches!(view.link, Link::Up(_)));
        window.nav().page = Page::Runs;
        row(format!("Open a change of {what}"), millis(open(&mut window, "Go.", shown)), "100 ms");
        row("Frame CPU, scrolling it", millis(scrolling(&mut window)), "4 ms");
        row("`diff` of it", millis(time(|| drop(stage.command().args(["diff", &run]).output().unwrap()))), "");
    }
}

#[test]
#[ignore = "benchmark"]
fn accepting_and_discarding_a_change() {
    let changes = [
        ("100", "sed -i '5s/.*/changed/' src/d1??/f0.js", "300 ms"),
        ("1,000", "sed -i '5s/.*/changed/' src/*/f0.js", ""),
    ];
    for (files, command, target) in changes {
        let stage = large_repository(command);
        let run = isolated_run(&stage);
        let timed =
            |verb: &str| time(|| assert!(stage.command().args([verb, &run]).output().unwrap().status.success()));
        let rounds: Vec<(Duration, Duration)> = (0..3).map(|_| (timed("accept"), timed("discard"))).collect();
        row(format!("`accept` of {files} files"), millis(median(rounds.iter().map(|round| round.0))), target);
        row(format!("`discard` of {files} files"), millis(median(rounds.iter().map(|round| round.1))), "");
    }
}
