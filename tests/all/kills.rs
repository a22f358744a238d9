//! Kills the program, its Codex or both at random moments of a relay, and counts each handoff in the chats.

use std::thread::sleep;
use std::time::Duration;

use crate::lab::processes::{Signal, signal};
use crate::lab::{Gate, Reply, Request, Running, Stage, flow, wait_for};

/// The numbers of the handoffs in a chat's history.
fn batons(request: &Request) -> Vec<usize> {
    let messages = request.texts("user").join("\n");
    let numbers = messages.split("baton-").skip(1).map(|rest| rest.split(|it: char| !it.is_ascii_digit()).next());
    numbers.filter_map(|number| number?.parse().ok()).collect()
}

/// Two agents answer each baton with the next one, so that their histories show every loss and every repeat.
struct Relay {
    program: Running,
    stage: Stage,
    rounds: usize,
}

impl Relay {
    fn start(rounds: usize) -> Self {
        let stage = Stage::new(|request| {
            Reply::from(format!("baton-{}", batons(request).last().map_or(0, |last| last + 1))).delayed(30)
        });
        let program = stage.begin(&flow(&format!("start A B rounds={rounds} A")), "baton-0");
        stage.await_requests(1);
        Self { program, stage, rounds }
    }

    fn resume(&mut self) {
        self.program = self.stage.start_here(&["resume", "--json"]);
    }

    /// A turn that is cut three times in a row pauses the run, and we resume it as its user would.
    fn keep_going_until(&mut self, what: &str, wanted: impl Fn(&mut Self) -> bool) {
        wait_for(what, || {
            if self.exit_code() == Some(3) {
                println!("paused: {}", self.program.out().lines().last().unwrap_or_default());
                self.resume();
            }
            assert!(matches!(self.exit_code(), None | Some(0 | 3)), "it failed after:\n{}", self.program.out());
            wanted(self)
        });
    }

    fn exit_code(&mut self) -> Option<i32> {
        self.program.child.try_wait().unwrap()?.code()
    }

    fn is_near_its_end(&self) -> bool {
        self.stage.model.requests().iter().rev().take(2).flat_map(|it| batons(it)).any(|it| it + 6 > 2 * self.rounds)
    }

    /// `victims` is 0 for us, 1 for Codex and 2 for both. Says whether there was one.
    fn kill(&mut self, victims: usize, chance: &mut fastrand::Rng) -> bool {
        // One kill in four lands in the recovery from the one before.
        if chance.u8(..4) > 0 {
            let seen = self.stage.model.count();
            self.keep_going_until("a model request", |relay| relay.stage.model.count() > seen);
        }
        self.keep_going_until("Codex", |relay| !relay.stage.our_codex().is_empty());
        let codex = self.stage.our_codex();
        sleep(Duration::from_micros(chance.u64(..250_000)));
        if self.exit_code().is_some() {
            return false;
        }
        if victims != 1 {
            self.program.child.kill().unwrap();
        }
        if victims != 0 {
            codex.into_iter().for_each(|codex| signal(codex, Signal::Kill));
        }
        if victims != 1 {
            self.program.child.wait().unwrap();
            self.resume();
        }
        true
    }

    /// Lets it run out, and gives the number of its handoffs.
    fn finish(mut self) -> usize {
        while self.exit_code() != Some(0) {
            let seen = self.stage.model.count();
            self.keep_going_until("its end", |relay| relay.exit_code() == Some(0) || relay.stage.model.count() > seen);
        }
        for (agent, first) in [("A", 0), ("B", 1)] {
            let wanted: Vec<usize> = (first..=2 * self.rounds).step_by(2).collect();
            assert_eq!(batons(&self.stage.turns_of(agent).pop().unwrap()), wanted, "the handoffs in {agent}'s chat");
        }
        wait_for("the end of every Codex", || self.stage.our_codex().is_empty());
        2 * self.rounds + 1
    }
}

fn survive(kills: usize, rounds: usize, seed: u64) {
    let (mut chance, mut killed, mut handoffs) = (fastrand::Rng::with_seed(seed), 0, 0);
    while killed < kills {
        let mut relay = Relay::start(rounds);
        while killed < kills && !relay.is_near_its_end() {
            killed += usize::from(relay.kill(killed % 3, &mut chance));
        }
        handoffs += relay.finish();
        println!("{killed} kills, {handoffs} handoffs, none lost or doubled");
    }
}

#[test]
fn the_log_says_why_codex_was_started_again() {
    let gate = Gate::default();
    let stage = Stage::new(move |it| if it.number == 0 { Reply::default().after(&gate) } else { "Done.".into() });
    let program = stage.begin(&flow("start A stop"), "Begin.");
    stage.await_requests(1);
    signal(stage.our_codex()[0], Signal::Kill);
    let out = program.finish().exits(0).out;
    assert!(out.contains("Codex ended unexpectedly (signal: 9"), "{out}");
}

#[test]
fn no_handoff_is_lost_or_doubled_in_a_few_kills() {
    survive(6, 8, 1);
}

#[test]
#[ignore = "takes many minutes"]
fn no_handoff_is_lost_or_doubled_in_500_kills() {
    survive(500, 30, 2);
}
