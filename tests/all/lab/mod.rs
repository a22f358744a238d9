//! What the tests run on: the real Codex with a scripted model, the program around it, and its window.

pub mod claude;
pub mod codex;
mod flow;
pub mod lived_in;
mod model;
pub mod overlaps;
pub mod processes;
mod stage;
pub mod window;

use std::time::{Duration, Instant};

pub use flow::{Flow, flow};
pub use model::{Gate, Model, Reply, Request};
pub use stage::{Finished, PROGRAM, Running, Stage};

/// Generous, since the machine may be busy. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

fn holds_in_time(mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}

#[track_caller]
pub fn wait_for(what: &str, condition: impl FnMut() -> bool) {
    assert!(holds_in_time(condition), "waited in vain for {what}");
}
