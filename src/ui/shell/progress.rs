//! How an open run stands, in the words that the top bar and narrow mode share.

use std::time::Duration;

use egui::{RichText, Ui};

use crate::base::Time;
use crate::engine::state::{Run, WorkState};
use crate::ui::theme;
use crate::ui::widgets::State;
use crate::{i18n, t};

pub(super) fn state(work: &WorkState, run: &Run, now: Time) -> (State, String) {
    let next_firing = run.schedules.values().min().filter(|due| **due > now);
    match (run.quota_wait, next_firing) {
        _ if work.is_paused() => (State::Paused, t!("shell-paused")),
        (Some(until), _) => (State::Queued, t!("shell-quota-wait", until = i18n::moment(until, now))),
        _ if work.is_working() => (State::Running, t!("shell-running")),
        _ if !work.inbox_items.is_empty() => (State::NeedsYou, t!("agents-needs-you")),
        (None, Some(&due)) => (State::Queued, t!("shell-waiting-until", until = i18n::moment(due, now))),
        (None, None) => (State::Queued, t!("shell-waiting")),
    }
}

/// The most turns that the run can take, unless it has been given more.
pub(super) fn bound(run: &Run) -> Option<u64> {
    run.bound.filter(|bound| run.spent.turns <= *bound)
}

pub(super) fn turns(run: &Run) -> String {
    match bound(run) {
        Some(bound) => t!("shell-turns-of", turns = run.spent.turns, bound = bound),
        None => t!("shell-turns", turns = run.spent.turns),
    }
}

/// How long the run has worked. It ticks while the run does.
pub(super) fn clock(ui: &mut Ui, work: &WorkState, run: &Run, now: Time) {
    ui.label(RichText::new(i18n::elapsed(run.spent_at(now).millis)).font(theme::code()).weak());
    if work.is_working() && run.counting_since.is_some() {
        ui.request_repaint_after(Duration::from_secs(1));
    }
}
