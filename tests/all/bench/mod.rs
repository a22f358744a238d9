//! The benchmark. Each area's rows are ignored tests, to be run one at a time on a release build:
//! `cargo test --release --test all bench:: -- --ignored --nocapture --test-threads=1`.

mod agents;
mod canvas;
mod chat;
#[cfg(target_os = "linux")]
mod files;
mod growth;
mod handoffs;
#[cfg(target_os = "linux")]
mod ledger;
mod manager;
mod queue;
mod runs;
mod window;

use std::fmt::Display;
use std::time::{Duration, Instant};

/// Prints one row of a Markdown table.
pub fn row(what: impl Display, figure: impl Display, target: impl Display) {
    println!("\n| {what} | {figure} | {target} |");
}

fn millis(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1000.0)
}

fn time(action: impl FnOnce()) -> Duration {
    let start = Instant::now();
    action();
    start.elapsed()
}

fn median(times: impl IntoIterator<Item = Duration>) -> Duration {
    let mut times: Vec<Duration> = times.into_iter().collect();
    times.sort();
    times[times.len() / 2]
}
