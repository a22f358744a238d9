//! What the user is told that a run can cost, against the engine.

use codex_orchestrator::base::Lang;
use codex_orchestrator::model::inbox::Cause;
use codex_orchestrator::runtime::rehearsal::Rehearsal;
use codex_orchestrator::workflow::cost::Cost;
use codex_orchestrator::workflow::graph::Graph;
use codex_orchestrator::workflow::templates;
use serde_json::json;

use super::NOW;
use super::bound::moves;
use crate::lab::{Flow, Stage, flow};

fn cost(flow: &Flow) -> Cost {
    Cost::of(&Graph::new(flow.workflow()))
}

fn every(interval: &str, paths: &str) -> Flow {
    flow(paths).node("schedule", json!({"every": interval, "task": "Look."}))
}

#[test]
fn a_repeating_schedule_has_a_figure_per_firing_and_per_day() {
    let daily = json!({"kind": "schedule", "daily": "02:30", "task": "Look."});
    let cases = [
        (every("1h", "schedule A B"), 2, 48),
        (every("7h", "schedule A B n=2 A"), 5, 20),
        (every("1w", "schedule A"), 1, 1),
        (every("1h", "schedule A; start B C"), 1, 26),
        (every("1h", "schedule A; night B C").node("night", daily.clone()), 2, 26),
        (every("1h", "schedule A B n=500 A"), 100, 2400),
        (every("15m", "schedule A [Again] B A"), 100, 9600),
        // Each firing of the cheap Schedule renews the budget of the loop.
        (every("1h", "schedule A; start B [Again] C B"), 100, 2500),
        // Either Schedule may be the one that fills the Join.
        (every("1h", "night B join C; schedule A join").node("night", daily), 2, 50),
    ];
    for (flow, per_firing, per_day) in cases {
        assert_eq!(cost(&flow), Cost::Repeating { per_firing, per_day }, "{}", flow.0["wires"]);
    }
    let nightly = Graph::new(templates::ALL[3].workflow(Lang::En));
    assert_eq!(Cost::of(&nightly), Cost::Repeating { per_firing: 100, per_day: 100 });
}

#[test]
fn a_pause_is_promised_only_where_nothing_renews_the_budget() {
    let endless = "start A [Again] B A";
    let once = flow(&format!("{endless}; schedule C")).node("schedule", json!({"at": "2099-01-01 08:00"}));
    assert_eq!(cost(&flow(endless)), Cost::PausesAfter { turns: 100 });
    assert_eq!(cost(&once), Cost::Renewed { per_firing: 100, in_all: 200 });
    assert_eq!(cost(&flow("start A B C").limits(json!({"turns": 2}))), Cost::PausesAfter { turns: 2 });
    assert_eq!(cost(&flow("start A B C").limits(json!({"turns": 3}))), Cost::Bounded { turns: 3 });

    let limited = every("1h", "schedule A B").limits(json!({"turns": 7}));
    assert_eq!(cost(&limited), Cost::PausesAfter { turns: 7 });
    let mut rehearsal = Rehearsal::new(&limited.workflow(), NOW);
    while !rehearsal.state.inbox_items.iter().any(|inbox_item| matches!(inbox_item.cause, Cause::TurnBudget { .. })) {
        rehearsal = moves(&rehearsal).remove(0);
    }
    assert_eq!(rehearsal.turns(), 7);
}

#[test]
fn the_engine_spends_the_days_figure_in_a_day() {
    let hourly = every("1h", "schedule A B n=2 A");
    let mut rehearsal = Rehearsal::new(&hourly.workflow(), NOW);
    let mut turns = 0;
    while rehearsal.now <= NOW + 24 * 3_600_000 {
        turns = rehearsal.turns();
        rehearsal = moves(&rehearsal).remove(0);
    }
    assert_eq!(cost(&hourly), Cost::Repeating { per_firing: 5, per_day: turns });
}

#[test]
fn check_prints_both_figures() {
    let stage = Stage::quiet();
    let file = stage.file(&every("1h", "schedule A B"));
    let expected = json!({
        "ok": true, "problems": [], "hints": [], "max_turns": null,
        "pauses_after": null, "max_turns_per_firing": 2, "max_turns_per_day": 48,
    });
    assert_eq!(stage.cli(&["check", &file, "--json"]).exits(0).json(), expected);
    let text = stage.cli(&["check", &file]).exits(0).out;
    assert!(text.contains("at most 2 turns, and a day at most 48") && !text.contains("100"), "{text}");
}
