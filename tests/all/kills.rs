//! Kills the program, its backend or both at random moments of a relay, and counts each handoff in the chats.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::lab::claude::ClaudeModel;
use crate::lab::processes::{Signal, signal};
use crate::lab::{Gate, Reply, Running, Stage, flow, wait_for};

/// The numbers of the handoffs in a chat's history.
fn batons(messages: &str) -> Vec<usize> {
    let numbers = messages.split("baton-").skip(1).map(|rest| rest.split(|it: char| !it.is_ascii_digit()).next());
    numbers.filter_map(|number| number?.parse().ok()).collect()
}

fn next_baton(messages: &str) -> String {
    format!("baton-{}", batons(messages).last().map_or(0, |last| last + 1))
}

#[derive(Clone, Copy, PartialEq)]
enum On {
    Codex,
    /// An isolated run on Codex, in which each turn also makes a file with the name of its answer.
    Files,
    Claude,
}

/// Two agents answer each baton with the next one, so that their histories show every loss and every repeat.
struct Relay {
    on: On,
    program: Running,
    stage: Stage,
    claude: Option<ClaudeModel>,
    rounds: usize,
    run: String,
}

impl Relay {
    fn start(on: On, rounds: usize) -> Self {
        let mut stage = Stage::new(move |request| {
            let baton = next_baton(&request.texts("user").join("\n"));
            if on == On::Files && !request.after_tool() {
                return Reply::shell(&format!("touch {baton}"));
            }
            Reply::from(baton).delayed(30)
        });
        let mut workflow = flow(&format!("start A B rounds={rounds} A"));
        let mut claude = None;
        if on == On::Claude {
            claude = Some(ClaudeModel::attach(&mut stage, |asked| next_baton(&asked.messages())));
            for agent in ["A", "B"] {
                workflow = workflow.agent(agent, json!({"backend": "claude", "read_only": true}));
            }
        }
        let program = if on == On::Files {
            let file = stage.file(&workflow);
            stage.start_here(&["run", &file, "--json", "--input", "baton-0", "--write", "project", "--isolate"])
        } else {
            stage.begin(&workflow, "baton-0")
        };
        let first_event = || program.out().lines().find(|line| line.contains("run_started")).map(str::to_owned);
        wait_for("the run's start", || first_event().is_some_and(|line| line.ends_with('}')));
        let started: serde_json::Value = serde_json::from_str(&first_event().unwrap()).unwrap();
        let run = started["run"].as_str().unwrap().to_owned();
        let relay = Self { on, program, stage, claude, rounds, run };
        wait_for("a model request", || relay.count() > 0);
        relay
    }

    fn count(&self) -> usize {
        self.claude.as_ref().map_or_else(|| self.stage.model.count(), |claude| claude.requests().len())
    }

    /// The batons that the agent's newest model request held.
    fn batons_of(&self, agent: &str) -> Vec<usize> {
        let messages = match &self.claude {
            Some(claude) => {
                let own = claude.requests().into_iter().rfind(|it| it.system().contains(&format!("<<agent:{agent}>>")));
                own.map(|asked| asked.messages())
            }
            None => self.stage.turns_of(agent).pop().map(|request| request.texts("user").join("\n")),
        };
        batons(&messages.unwrap_or_default())
    }

    fn backend_processes(&self) -> Vec<u32> {
        if self.claude.is_some() { self.stage.our_claude() } else { self.stage.our_codex() }
    }

    /// The kill may have come after the run's end, and then an isolated run is found only by its ID.
    fn resume(&mut self) {
        self.program = self.stage.start_here(&["resume", "--json", "--run", &self.run]);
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
        ["A", "B"].into_iter().flat_map(|agent| self.batons_of(agent)).any(|it| it + 6 > 2 * self.rounds)
    }

    /// `victims` is 0 for us, 1 for the backend and 2 for both. Says whether there was one.
    fn kill(&mut self, victims: usize, chance: &mut fastrand::Rng) -> bool {
        // One kill in four lands in the recovery from the one before.
        if chance.u8(..4) > 0 {
            let seen = self.count();
            self.keep_going_until("a model request", |relay| relay.count() > seen);
        }
        self.keep_going_until("the backend", |relay| !relay.backend_processes().is_empty());
        // About as long as a handoff takes, so that a kill can land anywhere in it.
        let longest_wait = match self.on {
            On::Codex => 250_000,
            On::Claude => 700_000,
            On::Files => 900_000,
        };
        sleep(Duration::from_micros(chance.u64(..longest_wait)));
        let backend = self.backend_processes();
        if self.exit_code().is_some() {
            return false;
        }
        if victims != 1 {
            self.program.child.kill().unwrap();
        }
        if victims != 0 {
            backend.into_iter().for_each(|process| signal(process, Signal::Kill));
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
            let seen = self.count();
            self.keep_going_until("its end", |relay| relay.exit_code() == Some(0) || relay.count() > seen);
        }
        for (agent, first) in [("A", 0), ("B", 1)] {
            let wanted: Vec<usize> = (first..=2 * self.rounds).step_by(2).collect();
            assert_eq!(self.batons_of(agent), wanted, "the handoffs in {agent}'s chat");
        }
        if self.on == On::Files {
            let mut wanted: Vec<String> = (1..=2 * self.rounds + 1).map(|number| format!("baton-{number}")).collect();
            wanted.sort();
            assert_eq!(crate::isolated::changed(&self.stage), wanted, "the files in the change");
            assert_eq!(self.stage.project.read_dir().unwrap().count(), 0, "the files in the project");
        }
        wait_for("the end of every backend process", || self.backend_processes().is_empty());
        2 * self.rounds + 1
    }
}

fn survive(on: On, kills: usize, rounds: usize, seed: u64) {
    let (mut chance, mut killed, mut handoffs) = (fastrand::Rng::with_seed(seed), 0, 0);
    while killed < kills {
        let mut relay = Relay::start(on, rounds);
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
    // A run that crosses midnight has two.
    assert!(
        matches!(stage.dir.join("data/logs").read_dir().unwrap().count(), 1 | 2),
        "the command line keeps a log file"
    );
}

#[test]
fn no_handoff_is_lost_or_doubled_in_a_few_kills() {
    survive(On::Codex, 6, 8, 1);
}

#[test]
#[ignore = "takes many minutes"]
fn no_handoff_is_lost_or_doubled_in_500_kills() {
    survive(On::Codex, 500, 30, 2);
}

#[test]
fn no_file_is_lost_in_a_few_kills() {
    survive(On::Files, 6, 8, 5);
}

#[test]
#[ignore = "takes many minutes"]
fn no_file_is_lost_in_500_kills() {
    survive(On::Files, 500, 20, 6);
}

#[test]
fn no_handoff_to_claude_is_lost_or_doubled_in_a_few_kills() {
    survive(On::Claude, 6, 7, 3);
}

#[test]
#[ignore = "takes minutes"]
fn no_handoff_to_claude_is_lost_or_doubled_in_100_kills() {
    survive(On::Claude, 100, 30, 4);
}
