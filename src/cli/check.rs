//! `check`: says what is wrong with a workflow file, and how many turns it can take.

use std::path::Path;

use serde_json::json;

use super::Exit;
use super::output::{print_json, say};
use crate::model::graph::Graph;
use crate::model::validate::{self, Problem};
use crate::model::workflow::UNBOUNDED_TURNS;
use crate::model::{Msg, bound};
use crate::runtime::{now, read_workflow_file};
use crate::{msg, t};

/// The problem with the ID of its node.
pub(super) fn located(problem: &Problem) -> Msg {
    problem
        .node
        .as_ref()
        .map_or_else(|| problem.msg.clone(), |node| msg!("cli-at-node", node = node, problem = &problem.msg))
}

pub(super) fn check(path: &Path, json: bool) -> Exit {
    let graph = read_workflow_file(path).map(Graph::new);
    let found = match &graph {
        Ok(graph) => validate::problems(graph, now(), &chrono::Local),
        Err(msg) => vec![Problem { node: None, msg: msg.clone(), hint: false }],
    };
    let (hints, problems): (Vec<Problem>, Vec<Problem>) = found.into_iter().partition(|problem| problem.hint);
    let graph = graph.ok().filter(|_| problems.is_empty());
    let max_turns = graph.as_ref().and_then(bound::max_turns);
    if json {
        let list = |problems: &[Problem]| -> Vec<serde_json::Value> {
            problems.iter().map(|problem| json!({"node": problem.node, "message": problem.msg.to_string()})).collect()
        };
        let ok = problems.is_empty();
        print_json(&json!({"ok": ok, "problems": list(&problems), "hints": list(&hints), "max_turns": max_turns}));
    } else {
        problems.iter().for_each(|problem| say(&t!("cli-problem", problem = located(problem))));
        hints.iter().for_each(|hint| say(&t!("cli-hint", hint = located(hint))));
        match (&graph, max_turns) {
            (Some(_), Some(turns)) => say(&t!("cli-valid-bounded", turns = turns)),
            (Some(graph), None) => {
                say(&t!("cli-valid-unbounded", turns = graph.limits.turns.unwrap_or(UNBOUNDED_TURNS)))
            }
            (None, _) => {}
        }
    }
    if problems.is_empty() { Exit::Finished } else { Exit::Invalid }
}
