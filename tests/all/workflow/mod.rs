//! The workflow as data: its file, its problems, its turn bound, its edits and its arrangement.

mod arrange;
mod bound;
mod cost;
mod edits;
mod file;
pub mod fuzz;
mod problems;
pub mod random;
mod schedule;
mod sections;
mod test_command;

use chrono::Utc;
use codex_orchestrator::base::{Lang, Msg, Time};
use codex_orchestrator::i18n::text_in;
use codex_orchestrator::workflow::Workflow;
use codex_orchestrator::workflow::graph::Graph;
use codex_orchestrator::workflow::validate::{Problem, problems};
use serde_json::json;

use crate::lab::{Flow, flow};

/// 2027-01-15, 08:00 UTC.
const NOW: Time = 1_800_000_000_000;

fn english(msg: &Msg) -> String {
    text_in(Lang::En, msg)
}

fn problems_of(workflow: &Workflow) -> Vec<Problem> {
    problems(&Graph::new(workflow.clone()), NOW, &Utc)
}

/// `cases` times the factor in `ORCHESTRATOR_FUZZ`, for a longer search.
pub fn seeds(cases: u64) -> std::ops::Range<u64> {
    0..cases * std::env::var("ORCHESTRATOR_FUZZ").map_or(1, |factor| factor.parse().expect("a whole number"))
}

fn check(paths: &str) -> Flow {
    flow(paths).node("check", json!({"command": "true"}))
}

fn boss(paths: &str) -> Flow {
    flow(paths).agent("Boss", json!({"manager": true}))
}
