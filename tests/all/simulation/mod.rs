//! A seeded simulation of the real engine and store, with a Codex and a user that do all that the real ones can.
//!
//! `SIMULATION_SEEDS=0..1000000` plays other seeds than CI's, and `SIMULATION_SEEDS=42` tells the story of one.

mod briefings;
mod budgets;
mod chance;
mod changes;
mod chats;
mod codex;
mod disk;
mod drivers;
mod failures;
mod families;
mod finishing;
mod folders;
mod found;
mod guarantees;
mod honesty;
mod judge;
mod model;
pub mod rig;
mod rounds;
mod spending;
mod teams;
mod user;
mod world;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use world::World;

const SEEDS: Range<u64> = 0..2000;

/// What the seeds must lead to, so that the rules are not kept merely because nothing happens.
const COVERED: &str = "Start Schedule Handoff Direct Paste Compact Automatic Monitor Plan Diagnosis Report Watchdog \
    StopNode AllDone Stopped Rejected Skipped Planned Replaced Resume Send Answer Reject Fork Queue Switch Skip \
    Restarted Paused TurnBudget TokenBudget TimeBudget ForeignTurn ChatHeld ChatGone Undelivered Login Unsent \
    Interrupted EmptyAnswer UnclearStatus NoRoute Failed Invalid NotForwarded Repeat CounterSpent CheckFailed \
    CheckBroken JoinShort Ask AfterStop Unheard MixedStatuses CheckAgain FilesFailed NotRecorded Conflict \
    NoProgress RecheckFailed ScriptChanged Outdated NoList ItemsNotPrepared ItemEnded ItemNotMerged NoAttemptLeft \
    Pick ItemMerged ItemSkipped AttemptMerged AttemptOut CrashInFamily";

#[derive(Default)]
struct Verdict {
    /// For each broken rule, the seeds that broke it, with the length of their journals.
    broken: BTreeMap<&'static str, BTreeSet<(u64, u64)>>,
    seen: BTreeSet<String>,
    handoffs: u64,
}

fn play(seeds: Range<u64>, blind: bool) -> Verdict {
    let (next, verdict) = (AtomicU64::new(seeds.start), Mutex::new(Verdict::default()));
    let work = || {
        for seed in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|seed| *seed < seeds.end)
        {
            let findings = std::panic::catch_unwind(|| World::new(seed, blind, false).play());
            let mut verdict = verdict.lock().unwrap();
            let Ok(findings) = findings else {
                verdict.broken.entry("a panic").or_default().insert((0, seed));
                continue;
            };
            if let Some((rule, _)) = findings.broken {
                verdict.broken.entry(rule).or_default().insert((findings.entries, seed));
            }
            verdict.handoffs += u64::from(findings.closed);
            verdict.seen.extend(findings.seen);
        }
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        for _ in 0..cores {
            scope.spawn(work);
        }
    });
    verdict.into_inner().unwrap()
}

#[test]
fn every_seed_keeps_the_rules() {
    let asked = std::env::var("SIMULATION_SEEDS").ok();
    let number = |text: &str| text.trim().parse().expect("SIMULATION_SEEDS is a seed, or a range such as 0..1000");
    let seeds = match asked.as_deref().map(|asked| asked.split_once("..").ok_or(asked)) {
        None => SEEDS,
        Some(Ok((first, end))) => number(first)..number(end),
        Some(Err(seed)) => return assert_eq!(World::new(number(seed), false, true).play().broken, None),
    };
    let verdict = play(seeds.clone(), false);
    println!("{} seeds, {} handoffs, {} rules broken", seeds.end - seeds.start, verdict.handoffs, verdict.broken.len());
    for (rule, seeds) in &verdict.broken {
        let shortest: Vec<u64> = seeds.iter().take(5).map(|(_, seed)| *seed).collect();
        println!("{rule}: in {} seeds, the shortest of them {shortest:?}", seeds.len());
    }
    assert!(verdict.broken.is_empty());
    let missed: Vec<&str> = COVERED.split_whitespace().filter(|kind| !verdict.seen.contains(*kind)).collect();
    assert!(missed.is_empty() || asked.is_some(), "no seed led to {missed:?}");
}

/// In each, an agent gets a new chat while a turn in its old one waits for its files to be recorded.
#[test]
fn a_follow_up_stays_in_the_chat_that_has_its_handoff() {
    for seed in [241_754, 668_182, 751_174] {
        let findings = World::new(seed, false, false).play();
        assert!(findings.seen.contains("NotRecorded"), "seed {seed} plays something else now");
        assert_eq!(findings.broken, None, "seed {seed}");
    }
}

/// A turn in place is ready to start, waits for the budget, and is let go while an item is being merged.
#[test]
fn no_turn_in_place_starts_during_a_merge() {
    let findings = World::new(452_794, false, false).play();
    assert!(findings.seen.contains("ItemMerged"), "the seed plays something else now");
    assert_eq!(findings.broken, None);
}

#[test]
fn without_the_look_before_a_resend_messages_are_doubled() {
    assert!(play(0..60, true).broken.contains_key(judge::DOUBLED));
}
