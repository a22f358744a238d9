//! Nothing runs away: repeats, budgets, the quota, and turns that fail.

use std::sync::OnceLock;

use serde_json::json;

use super::cause;
use crate::lab::processes::{Signal, signal};
use crate::lab::{Gate, Reply, Stage, flow, wait_for};

const ENDLESS: &str = "start A [Again] B A; A [Done] stop";

fn seconds_now() -> i64 {
    chrono::Utc::now().timestamp()
}

#[test]
fn agents_that_keep_thanking_each_other_pause_at_the_repeat() {
    let stage = Stage::new(|_| Reply::marked("Thank you.", "Again"));
    assert_eq!(cause(stage.run(&flow(ENDLESS))), "repeat");
    assert_eq!(stage.order(), "A B A");
    assert_eq!(cause(stage.resume(&[])), "repeat");
    assert_eq!(stage.order(), "A B A B");
}

#[test]
fn a_spent_budget_pauses_and_resuming_renews_it() {
    for (limits, spent) in [(json!({"turns": 3}), "turn_budget"), (json!({"tokens": 2500}), "token_budget")] {
        let stage = Stage::new(|request| Reply::marked(format!("Try {}.", request.number), "Again"));
        assert_eq!(cause(stage.run(&flow(ENDLESS).limits(limits))), spent);
        assert_eq!(stage.order(), "A B A");
        assert_eq!(cause(stage.resume(&[])), spent);
        assert_eq!(stage.order(), "A B A B A B");
    }
}

#[test]
#[ignore = "takes over a minute"]
fn time_asleep_is_not_spent() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| Reply::from(format!("Answer {}.", request.number)).after(&held));
    let running = stage.begin(&flow("start A B stop").limits(json!({"minutes": 1})), "Go.");
    stage.await_requests(1);
    signal(running.child.id(), Signal::Stop);
    gate.open();
    std::thread::sleep(std::time::Duration::from_secs(65));
    signal(running.child.id(), Signal::Continue);
    running.finish().exits(0);
    assert_eq!(stage.order(), "A B");
}

#[test]
fn a_usage_limit_is_waited_out_and_is_no_failure() {
    let reset = OnceLock::new();
    let stage = Stage::new(move |request| match *reset.get_or_init(|| seconds_now() + 2) {
        reset if request.number == 0 || seconds_now() < reset => Reply::usage_limit(reset),
        _ => "Done.".into(),
    });
    let ended = stage.run(&flow("start A stop; A [Fehler] Mender")).exits(0);
    assert_eq!(ended.events("waiting")[0]["quota"], true);
    assert_eq!(stage.order(), "A A");
    assert_eq!(stage.turns()[1].everything().matches("Begin the work.").count(), 1);
}

#[test]
fn the_quota_reserve_is_left_untouched() {
    let stage = Stage::new(|_| Reply::from("Done.").with_quota(85, seconds_now() + 3600));
    let running = stage.begin(&flow("start A B stop").limits(json!({"reserve_percent": 20})), "Go.");
    wait_for("the wait", || running.out().contains("Waiting for the quota until"));
    stage.start_here(&["stop"]).finish().exits(0);
    running.finish().exits(3);
    assert_eq!(stage.order(), "A");
}

#[test]
fn a_passing_error_is_tried_again_without_a_second_copy() {
    let stage = Stage::new(|request| if request.number == 0 { Reply::fail(500, "Oops.") } else { "Done.".into() });
    let ended = stage.run(&flow("start A B stop")).exits(0);
    assert_eq!(ended.events("waiting")[0]["quota"], false);
    assert_eq!(stage.order(), "A A B");
    assert_eq!(stage.turns()[1].everything().matches("Begin the work.").count(), 1);
}

#[test]
fn an_error_that_codex_retries_by_itself_decides_nothing() {
    let stage = Stage::new(|request| if request.number == 0 { Reply::cut() } else { "Done.".into() });
    stage.configure("model_providers.scripted.stream_max_retries = 2");
    let ended = stage.run(&flow("start A stop; A [Fehler] Mender")).exits(0);
    let outcomes: Vec<_> = ended.events("turn_ended").iter().map(|turn| turn["outcome"].clone()).collect();
    assert_eq!(outcomes, ["answered"]);
}

#[test]
fn a_failure_takes_only_its_own_route_or_pauses() {
    let stage = Stage::new(|request| if request.agent() == "A" { Reply::fail(400, "teapot") } else { "Noted.".into() });
    stage.run(&flow("start A B; A [Error] Mender")).exits(0);
    assert_eq!(stage.order(), "A A Mender");
    assert!(stage.turns_of("Mender")[0].last_user().contains("teapot"));
    assert_eq!(cause(stage.run(&flow("start A B"))), "failed");
}

#[test]
fn a_refused_login_pauses_at_once() {
    let stage = Stage::new(|request| if request.number == 0 { Reply::fail(401, "Who?") } else { "Done.".into() });
    assert_eq!(cause(stage.run(&flow("start A stop; A [Fehler] Mender"))), "login");
    stage.resume(&[]).exits(0);
    assert_eq!(stage.order(), "A A");
}
