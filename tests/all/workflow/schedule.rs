//! Schedules on the engine, across clock changes and sleep. No test here waits.

use chrono::{DateTime, Utc};
use chrono_tz::Europe::Berlin;
use codex_orchestrator::base::Time;
use codex_orchestrator::engine::state::WorkState;
use codex_orchestrator::engine::{Effect, Env, Input, step};
use codex_orchestrator::model::chat::CommandResult;
use codex_orchestrator::model::order::{Begin, Launch, Order};
use codex_orchestrator::workflow::schedule::When;
use serde_json::{Value, json};

use crate::lab::flow;

fn time(utc: &str) -> Time {
    format!("2027-{utc}:00Z").parse::<DateTime<Utc>>().unwrap().timestamp_millis()
}

/// When a Schedule in Berlin fires between two times, in UTC, on a computer that is woken every five minutes unless it
/// is `asleep`.
fn firings(when: Value, [from, to]: [&str; 2], asleep: Option<[&str; 2]>) -> Vec<String> {
    let workflow =
        flow("schedule check:fail A").node("schedule", when).node("check", json!({"command": "true"})).workflow();
    let (project, settings, quota) = Default::default();
    let launch = Launch { id: "run".into(), workflow, drawn: true, begin: Begin::Signal(String::new()), files: None };
    let (mut state, mut inputs, mut fired) =
        (WorkState::default(), vec![Input::Order(Order::Start(launch.into()))], Vec::new());
    let is_awake = |now: &Time| asleep.is_none_or(|[from, to]| !(time(from)..time(to)).contains(now));
    for now in (time(from)..time(to)).step_by(300_000).filter(is_awake) {
        let env = Env {
            now,
            zone: &Berlin,
            project: &project,
            settings: &settings,
            quota: &quota,
            data_folder: "/data".as_ref(),
            keeps_files: false,
            most_turns: usize::MAX,
            word: &super::english,
        };
        inputs.insert(0, Input::Tick);
        while let Some(input) = inputs.pop() {
            let transition = step(&state, input, &env).unwrap();
            state = transition.state.unwrap_or(state);
            for effect in transition.effects {
                let Effect::Check { ticket, .. } = effect else { panic!("{effect:?}") };
                fired.push(DateTime::from_timestamp_millis(now).unwrap().format("%m-%dT%H:%M").to_string());
                inputs.push(Input::Checked {
                    ticket,
                    reply: Ok(CommandResult { exit_code: Some(0), output: String::new() }),
                });
            }
        }
    }
    fired
}

#[test]
fn a_daily_time_fires_once_on_the_days_when_the_clocks_change() {
    let daily = json!({"daily": "02:30"});
    assert_eq!(
        firings(daily.clone(), ["03-26T12:00", "03-29T12:00"], None),
        ["03-27T01:30", "03-28T01:30", "03-29T00:30"]
    );
    assert_eq!(firings(daily, ["10-29T12:00", "11-01T12:00"], None), ["10-30T00:30", "10-31T00:30", "11-01T01:30"]);
    assert_eq!(firings(json!({"at": "2027-10-31 02:30"}), ["10-30T12:00", "10-31T12:00"], None), ["10-31T00:30"]);
}

#[test]
fn eight_hours_of_sleep_give_one_firing_and_no_burst() {
    let (night, asleep) = (["03-27T20:00", "03-28T07:30"], Some(["03-27T22:00", "03-28T06:00"]));
    assert_eq!(firings(json!({"daily": "02:30"}), night, asleep), ["03-28T06:00"]);
    assert_eq!(firings(json!({"every": "1h"}), night, asleep), ["03-27T21:00", "03-28T06:00", "03-28T07:00"]);
}

#[test]
fn what_the_picker_sets_is_read_back() {
    let mut schedule: codex_orchestrator::workflow::schedule::Schedule =
        serde_json::from_value(json!({"once": true})).unwrap();
    let moment = "2027-03-01T07:30:00".parse().unwrap();
    for when in [When::At(moment), When::Daily(moment.time()), When::Every { millis: 5_400_000 }, When::Once] {
        schedule.set(when);
        assert_eq!(schedule.when(), Ok(when));
    }
}
