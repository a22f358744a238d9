//! Each problem is found, on its node.

use codex_orchestrator::workflow::validate::refusal;
use codex_orchestrator::workflow::{Agent, Wire};
use serde_json::json;

use super::{boss, check, english, problems_of};
use crate::lab::{Flow, flow};

fn timer(paths: &str, mut fields: serde_json::Value) -> Flow {
    fields["task"] = "Look.".into();
    flow(paths).node("schedule", fields)
}

#[test]
fn problems_block_on_their_node() {
    let chat = json!({"chat": "0199a213-81c0-7800-8aa1-bbab2a035a53"});
    let cases = [
        (flow("A B"), "", "needs a Start"),
        (flow("start A B A"), "B", "Counter"),
        (flow("start A n=2:done A; n stop"), "n", "never end"),
        (flow("start A n=2 m=2 n"), "m", "no agent"),
        (flow("start A; start B").node("start", json!({"source": "last_answer"})), "start", "one agent"),
        (check("start check A").node("start", json!({"source": "last_answer"})), "start", "one agent"),
        (boss("start Boss; start A"), "start", "to the manager"),
        (flow("start n=1 A"), "start", "straight to an agent"),
        (flow("start A; again B").node("again", json!({"kind": "start"})), "again", "only one Start"),
        (flow("start A [X] start"), "A-X", "no input"),
        (flow("start A stop B"), "stop", "Nothing leaves"),
        (flow("start A:fail B"), "A", "no output “fail”"),
        (boss("start A Boss"), "start", "to the manager"),
        (boss("start Boss [Go] Boss"), "Boss", "never wired to itself"),
        (flow("start A [X]"), "A-X", "leads nowhere"),
        (flow("start A [X] [Y] B"), "A-X", "two different filters"),
        (flow("start A n=1:done B"), "n", "first output"),
        (flow("start A; B C"), "C", "unreachable"),
        (flow("start A join B; C join"), "join", "never fill"),
        (flow("start A join B n=2 join"), "join", "never fill"),
        (flow("start A [X] B join D; A [Y] C join"), "join", "exclude each other"),
        (check("start A check:pass join B; check:fail join"), "join", "exclude each other"),
        (flow("start A B").agent("A", chat.clone()).agent("B", chat), "B", "same chat"),
        (flow("start A").agent("A", json!({"statuses": ["Nope"]})), "A", "“Nope”"),
        (flow("start A").node("A", json!({"agent": "Ghost"})), "A", "“Ghost”"),
        (flow("start A").node("A", json!({"file": "../up.md"})), "A", "inside its folder"),
        (flow("start A]"), "A]", "square brackets"),
        (flow("start A\u{7}"), "A\u{7}", "control characters"),
        (flow("start A [None] B"), "", "reserved"),
        (flow("start A n=0 B"), "n", "at least 1"),
        (flow("start A").limits(json!({"turns": 0})), "", "limits.turns"),
        (flow("start A check B").node("check", json!({"command": " "})), "check", "command"),
        (flow("start A").node("start", json!({"source": "last_answer"})), "start", "no chat yet"),
        (timer("schedule A", json!({"at": "2026-12-31 23:00"})), "schedule", "in the past"),
        (timer("schedule A", json!({"every": "often"})), "schedule", "“often”"),
        (timer("schedule A", json!({"every": "1h", "enabled": false})), "schedule", "switched off"),
    ];
    for (flow, node, words) in cases {
        let found = problems_of(&flow.workflow());
        let fits = found.iter().any(|problem| {
            !problem.hint && problem.node.as_deref().unwrap_or("") == node && english(&problem.msg).contains(words)
        });
        assert!(fits, "no {words:?} at {node:?} among {found:#?}");
    }
}

#[test]
fn hints_do_not_block() {
    let cases = [
        (flow("start A; B"), "unreachable"),
        (timer("schedule A stop", json!({"daily": "07:30"})), "ends the repeats"),
        (flow("start A join B"), "only one input"),
        (flow("start A [X] B [Y] stop").agent("A", json!({"statuses": ["Y"]})), "no route"),
        (boss("start Boss [Fehler] A"), "never taken"),
        (flow("start A B stop; B n=3 A"), "to “A” is never taken"),
        (flow("start A B stop; B [Rework] A"), "to “A” is never taken"),
        (flow("start A B [Done] stop; B [Done] C A"), "to “C” is never taken"),
        (flow("start A B n=3 A; n stop"), "to “A” is never taken"),
        (check("start A check:pass stop; check:pass A"), "to “A” is never taken"),
    ];
    for (flow, words) in cases {
        let found = problems_of(&flow.workflow());
        assert!(matches!(&found[..], [only] if only.hint && english(&only.msg).contains(words)), "{words}: {found:#?}");
    }
}

#[test]
fn usual_shapes_have_no_problems() {
    let flows = [
        flow("start A B [Rework] n=3 A; B [Done] stop"),
        flow("start A B n=3 A; n:done stop"),
        flow("start A B [Done] stop; B n=3 A"),
        flow("start A B stop; B Notifier; B [Fehler] A"),
        flow("start A B join D [Again] A; A C join"),
        check("start A check:fail n=3 A"),
        check("start check:pass stop; check:fail A stop"),
        flow("start A join C; start B join"),
        boss("start Boss [Go] Dev [Done] stop; Dev [Fehler] Boss"),
        boss("start Boss [Unsure] ask Boss").node("ask", json!({"question": "Which?"})),
    ];
    for mut workflow in flows.map(|flow| flow.workflow()) {
        workflow.agents.push(Agent { manager: true, ..Agent::named("../CON, at no node") });
        assert_eq!(problems_of(&workflow), []);
    }
}

#[test]
fn a_wire_is_refused_only_for_what_it_causes() {
    let workflow = flow("start A B; C; D E D").workflow();
    let reason = |from: &str, to: &str| {
        refusal(&workflow, &Wire { from: from.into(), to: to.into(), on: None }).as_ref().map(english)
    };
    assert_eq!(reason("B", "C"), None);
    assert!(reason("A", "B").unwrap().contains("already"));
    assert!(reason("B", "A").unwrap().contains("Counter"));
    assert!(reason("C", "C").unwrap().contains("Counter"));
    assert_eq!(reason("start", "C"), None);
}
