//! The cost beforehand.

use std::sync::atomic::{AtomicU8, Ordering};

use codex_orchestrator::model::chat::{Quota, QuotaWindow};
use codex_orchestrator::model::run::Spent;
use codex_orchestrator::runtime::estimate::{Estimate, QuotaRates};
use egui::{Key, Modifiers};
use serde_json::json;

use crate::lab::window::Window;
use crate::lab::{Reply, Stage, flow};
use crate::window::draw;

fn quota(used_percent: f64) -> Quota {
    Quota { windows: vec![QuotaWindow { used_percent, minutes: Some(300), resets: None }] }
}

#[test]
fn an_estimate_spans_the_history_and_names_the_quota_once_it_has_moved_enough() {
    let history = [(1000, 60_000), (4000, 30_000)].map(|(tokens, millis)| Spent { tokens, millis, ..Spent::default() });
    let mut rates = QuotaRates::default();
    assert_eq!(Estimate::from_history(&[], &rates), None);
    rates.observe(&quota(10.0), &quota(12.0), 2000);
    assert_eq!(Estimate::from_history(&history, &rates).unwrap().quota, []);

    // The reset between these says nothing about the rate.
    rates.observe(&quota(12.0), &quota(0.0), 50_000);
    rates.observe(&quota(0.0), &quota(2.0), 2000);
    let estimate = Estimate::from_history(&history, &rates).unwrap();
    assert_eq!((&estimate.tokens, &estimate.millis), (&(1000..=4000), &(30_000..=60_000)));
    assert_eq!(estimate.quota[0].percent, 1.0..=4.0);

    let ten = Estimate::total(&[(estimate.clone(), 10)], 2, &rates);
    assert_eq!((ten.tokens, ten.millis), (10_000..=40_000, 150_000..=300_000));
    assert_eq!(Estimate::total(&[(estimate, 1)], 8, &rates).millis, 30_000..=60_000);
}

#[test]
fn new_run_shows_nothing_at_first_and_then_what_the_last_run_took() {
    let used = AtomicU8::new(10);
    let stage = Stage::new(move |request| {
        let answer = Reply::from(format!("Result {}.", request.number));
        answer.with_quota(used.fetch_add(4, Ordering::Relaxed), 4_000_000_000)
    });
    let project = draw(&stage, "Shop", flow("start A B stop").node("start", json!({"text": "Go."})).workflow(), false);
    let mut window = Window::open(stage.options());
    let workflow = window.handle.view().projects[&project].project.workflow.clone();
    assert_eq!(window.handle.estimate(project.clone(), workflow).wait().unwrap(), None);
    window.key(Modifiers::NONE, Key::F5);
    window.until(|view| view.projects[&project].state.run.as_ref().is_some_and(|run| run.end.is_some()));
    window.key(Modifiers::COMMAND, Key::R);
    window.expect(|window| ["The last run took", "2,000 tokens", "8% of the"].iter().all(|text| window.shows(text)));
}
