//! `check`: says what is wrong with a workflow file, and how many turns it can take.

use std::path::Path;

use serde_json::json;

use super::Exit;
use super::output::{print_json, say};
use crate::base::Msg;
use crate::runtime::{now, read_workflow_file};
use crate::workflow::bound;
use crate::workflow::cost::Cost;
use crate::workflow::graph::Graph;
use crate::workflow::validate::{self, Problem};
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
    let graph = if problems.is_empty() { graph.ok() } else { None };
    let cost = graph.as_ref().map(Cost::of);
    if json {
        let list = |problems: &[Problem]| -> Vec<serde_json::Value> {
            problems.iter().map(|problem| json!({"node": problem.node, "message": problem.msg.to_string()})).collect()
        };
        let (per_firing, per_day) = match cost {
            Some(Cost::Repeating { per_firing, per_day }) => (Some(per_firing), Some(per_day)),
            Some(Cost::Renewed { per_firing, .. }) => (Some(per_firing), None),
            _ => (None, None),
        };
        let pauses_after = match cost {
            Some(Cost::PausesAfter { turns } | Cost::Renewed { in_all: turns, .. }) => Some(turns),
            _ => None,
        };
        print_json(&json!({
            "ok": problems.is_empty(),
            "problems": list(&problems),
            "hints": list(&hints),
            "max_turns": graph.as_ref().and_then(bound::max_turns),
            "pauses_after": pauses_after,
            "max_turns_per_firing": per_firing,
            "max_turns_per_day": per_day,
        }));
    } else {
        problems.iter().for_each(|problem| say(&t!("cli-problem", problem = located(problem))));
        hints.iter().for_each(|hint| say(&t!("cli-hint", hint = located(hint))));
        if let Some(cost) = cost {
            say(&t!("cli-valid", cost = cost.explanation()));
        }
    }
    if problems.is_empty() { Exit::Finished } else { Exit::Invalid }
}
