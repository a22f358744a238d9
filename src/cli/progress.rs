//! Waits for a long command: names its steps on stderr, and cancels it at Ctrl+C.

use std::time::Duration;

use super::output::warn;
use super::signal;
use crate::base::Msg;
use crate::msg;
use crate::runtime::{Activity, Handle, Pending};

/// How often the current step is looked at.
pub(super) const REFRESH: Duration = Duration::from_millis(500);

/// Names each step once.
#[derive(Default)]
pub(super) struct StepPrinter {
    last: Option<Msg>,
}

impl StepPrinter {
    pub fn print(&mut self, activity: &Activity) {
        if let Some(step) = activity.slow_step().filter(|step| self.last.as_ref() != Some(step)) {
            warn(&step);
            self.last = Some(step);
        }
    }
}

pub(super) fn wait_for<T>(handle: &Handle, command: impl FnOnce(&Handle) -> Pending<T>) -> Result<T, Msg> {
    signal::listen()?;
    let activity = Activity::default();
    let result = command(&handle.reporting_to(&activity));
    handle.block_on(async {
        tokio::select! {
            result = result => result,
            never = attend(&activity) => match never {},
        }
    })
}

async fn attend(activity: &Activity) -> std::convert::Infallible {
    let mut printer = StepPrinter::default();
    while tokio::time::timeout(REFRESH, signal::asked_to_end()).await.is_err() {
        printer.print(activity);
    }
    if !activity.cancel() {
        signal::lift_deadline();
        warn(&msg!("activity-too-late"));
    }
    std::future::pending().await
}
