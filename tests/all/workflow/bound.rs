//! The turn bound, against the engine.

use codex_orchestrator::model::inbox::Cause;
use codex_orchestrator::runtime::rehearsal::Rehearsal;
use codex_orchestrator::workflow::bound::max_turns;
use codex_orchestrator::workflow::graph::Graph;
use codex_orchestrator::workflow::schedule::{Schedule, When};
use codex_orchestrator::workflow::{Kind, Workflow};
use fastrand::Rng;
use serde_json::json;

use super::{NOW, boss, check, problems_of, random, seeds};
use crate::lab::{Flow, flow};

fn bound(workflow: &Workflow) -> Option<u64> {
    max_turns(&Graph::new(workflow.clone()))
}

fn once(paths: &str) -> Flow {
    flow(paths).node("schedule", json!({"once": true, "task": "Look."}))
}

/// The choices of a run in which the user grants no more than the graph does: at a pause, the result is given up.
pub fn moves(rehearsal: &Rehearsal) -> Vec<Rehearsal> {
    let (inbox_items, mut choices) = (&rehearsal.state.inbox_items, Vec::new());
    for (place, question) in rehearsal.questions().into_iter().enumerate() {
        let is_pause = inbox_items.get(place).is_some_and(|inbox_item| !matches!(inbox_item.cause, Cause::Ask { .. }));
        choices.extend(question.choices.into_iter().filter(|choice| choice.bad || !is_pause));
    }
    let after = |choice| {
        let mut next = rehearsal.clone();
        next.choose(choice);
        next
    };
    choices.iter().map(after).collect()
}

fn longest(rehearsal: &Rehearsal) -> u64 {
    moves(rehearsal).iter().map(longest).max().unwrap_or(rehearsal.turns())
}

#[test]
fn the_bound_is_the_longest_run_of_the_usual_shapes() {
    let cases = [
        (flow("start A B n=5 A"), 11),
        (flow("start A B D; A C D"), 5),
        (flow("start A [X] B; A [Y] C D"), 3),
        (flow("start A n=9 B"), 2),
        (flow("start A B [Rework] n=3 A; B [Done] stop"), 8),
        (check("start A check:pass stop; check:fail n=3 A"), 4),
        (check("start A check:pass B [Rework] n=1 A; check:fail m=2 A; B [Done] stop"), 6),
        (flow("start A B join n=1 A; A C join"), 4),
        (flow("start A n=2 A; n:done B"), 4),
        (boss("start Boss [Go] Dev [Done] stop; Dev [Fehler] n=2 Boss"), 6),
        (flow("start A B n=2 A").node("start", json!({"source": "last_answer"})), 4),
        (flow("schedule A B").node("schedule", json!({"once": true, "task": "Look."})), 2),
        (once("start A B n=3 A; schedule C"), 8),
        (once("start A B n=2 A; schedule C D m=1 C"), 8),
        (once("start A B n=1 A; A D; schedule D"), 7),
    ];
    for (flow, turns) in cases {
        let workflow = flow.workflow();
        assert_eq!(
            (bound(&workflow), longest(&Rehearsal::new(&workflow, NOW))),
            (Some(turns), turns),
            "{}",
            flow.0["wires"]
        );
    }
}

#[test]
fn loops_that_no_counter_ends_have_no_bound() {
    let resets = json!({"actions": [{"action": "go", "target": "b", "status": "X", "resets": "n"}]});
    let flows = [
        flow("start A [Again] B A; A [Done] stop"),
        boss("start Boss [Go] n=1 Dev [Done] stop; Dev [Fehler] Boss"),
        flow("start A [X] n=2 A").agent("A", resets),
        flow("schedule A").node("schedule", json!({"every": "1h"})),
    ];
    for flow in flows {
        assert_eq!(bound(&flow.workflow()), None, "{}", flow.0["wires"]);
    }
}

#[test]
fn huge_numbers_are_estimated_or_called_unbounded() {
    assert_eq!(bound(&flow("start A B n=4000000000 A").workflow()), Some(8_000_000_002));
    let diamonds = |count: usize| {
        let diamond = |n: usize| format!("A{n} B{n} A{next}; A{n} C{n} A{next}", next = n + 1);
        flow(&format!("start A0; {}", (0..count).map(diamond).collect::<Vec<_>>().join("; "))).workflow()
    };
    assert_eq!(bound(&diamonds(30)), Some((1 << 32) - 3));
    assert_eq!(bound(&diamonds(70)), None);
}

/// A second source, which fires while the first one's work is under way, or after it.
fn add_schedule(rng: &mut Rng, workflow: &mut Workflow) {
    let mut schedule =
        Schedule { task: "Look.".into(), enabled: true, every: None, daily: None, at: None, once: true, queue: false };
    if rng.bool() {
        schedule.set(When::At("2099-01-01T08:00:00".parse().unwrap()));
    }
    workflow.add_node(Kind::Schedule(schedule), None);
    let node = workflow.nodes.len() - 1;
    (0..8).any(|_| random::connect(rng, workflow, Some(node), None));
}

#[test]
fn no_run_takes_more_turns_than_its_bound() {
    let (mut bounded, mut reached) = (0, 0);
    for seed in seeds(600) {
        let mut rng = Rng::with_seed(seed);
        let mut workflow = random::workflow(&mut rng);
        if seed % 3 == 0 {
            add_schedule(&mut rng, &mut workflow);
        }
        let sound = problems_of(&workflow).iter().all(|problem| problem.hint);
        let Some(bound) = bound(&workflow).filter(|bound| sound && *bound < 80) else { continue };
        let mut run = |_| {
            let mut rehearsal = Rehearsal::new(&workflow, NOW);
            // Mostly a way that keeps the run going, since long runs are what could break the bound.
            while rehearsal.turns() <= bound {
                let mut moves = moves(&rehearsal);
                rng.shuffle(&mut moves);
                let keen = rng.usize(..5) > 0;
                let Some(next) = moves.into_iter().max_by_key(|next| keen && next.state.is_running()) else { break };
                rehearsal = next;
            }
            rehearsal.turns()
        };
        let most = (0..4).map(&mut run).max().unwrap();
        assert!(most <= bound, "seed {seed}: {most} turns, bound {bound}: {:?}", workflow.wires);
        (bounded, reached) = (bounded + 1, reached + usize::from(most == bound));
    }
    assert!(
        bounded > 80 && reached > bounded / 3,
        "{bounded} workflows were bounded, and {reached} reached their bound"
    );
}
