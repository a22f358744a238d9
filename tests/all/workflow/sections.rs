//! The shape of For each and Attempts, their bound, and their rehearsal.

use codex_orchestrator::runtime::rehearsal::Rehearsal;
use codex_orchestrator::workflow::graph::Graph;
use codex_orchestrator::workflow::{Workflow, bound, validate};
use serde_json::json;

use crate::lab::flow;

fn faults(workflow: Workflow) -> Vec<String> {
    let problems = validate::problems(&Graph::new(workflow), 0, &chrono::Local);
    problems.into_iter().filter(|problem| !problem.hint).map(|problem| problem.msg.key.to_string()).collect()
}

fn with_rework() -> Workflow {
    let paths = "start P each B R [Done] join attempts C pick stop; R [Rework] rounds=1 B";
    let flow = flow(paths).node("each", json!({"max_items": 5})).node("attempts", json!({"count": 3}));
    flow.node("pick", json!({"agent": "R"})).workflow()
}

#[test]
fn a_section_has_one_way_in_and_one_end() {
    assert_eq!(faults(with_rework()), [""; 0]);
    for (paths, fault) in [
        ("start P each B stop", "problem-section-open"),
        ("start P each join stop", "problem-section-empty"),
        ("start P each B join stop; P B", "problem-section-entered"),
        ("start P each B [Done] join A; B [Quit] stop", "problem-section-holds"),
        ("start A pick stop", "problem-pick-alone"),
    ] {
        assert!(faults(flow(paths).workflow()).iter().any(|found| found == fault), "{paths}");
    }
}

#[test]
fn each_item_adds_its_own_loop_to_the_bound() {
    assert_eq!(bound::max_turns(&Graph::new(with_rework())), Some(1 + 5 * 4 + 3 + 1));
    let endless = flow("start P each B [Done] join stop; B [Again] B").workflow();
    assert_eq!(bound::max_turns(&Graph::new(endless)), None);
}

#[test]
fn a_rehearsal_goes_through_items_and_attempts() {
    let mut rehearsal = Rehearsal::new(&with_rework(), 0);
    let mut asked_at = Vec::new();
    while let Some(question) = rehearsal.questions().into_iter().next().filter(|_| asked_at.len() < 20) {
        asked_at.extend(question.node.map(|node| node.to_string()));
        rehearsal.choose(&question.choices[0]);
    }
    assert_eq!(asked_at.join(" "), "P B R B R C C C pick");
    assert!(rehearsal.state.run.as_ref().and_then(|run| run.end).is_some_and(|end| end.is_finished()));
    assert_eq!(rehearsal.turns(), 9);
}
