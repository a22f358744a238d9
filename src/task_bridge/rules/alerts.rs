//! What about a task needs the user's eye.

use serde_json::{Value, json};

use super::{Rules, Stamp, State, Task};
use crate::base::{Msg, text};
use crate::msg;

/// The cause of a stored error: ours, which can be worded in any language, or the words that task-bridge left.
fn cause(error: &Value, words: &str) -> Msg {
    serde_json::from_value(error["cause"].clone())
        .unwrap_or_else(|_| msg!("ledger-old-error", words = error[words].as_str().unwrap_or_default()))
}

impl Task {
    /// Keeps a queued task from being dispatched until the user edits or retries it.
    pub fn hold_back(&mut self, cause: Msg, now: Stamp) {
        self.scheduler.dispatch_blocked = true;
        self.scheduler.last_dispatch_error = Some(json!({"at": now, "cause": cause}));
    }

    pub fn alert(&self) -> Option<Msg> {
        let scheduler = &self.scheduler;
        let agent = &self.assigned_agent;
        if let Some(error) = &scheduler.final_notify_error {
            return Some(msg!("ledger-alert-notify", agent = &self.notify_target, cause = cause(error, "reason")));
        }
        let failure = scheduler.last_dispatch_error.as_ref().map(|error| cause(error, "message"));
        let reminders = scheduler.unanswered_reminders;
        Some(match (self.state, failure) {
            (State::Done, _) => return None,
            (State::Blocked, _) => msg!("ledger-alert-blocked", result = text::excerpt(&self.result, 200)),
            (State::Failed, _) => msg!("ledger-alert-failed", result = text::excerpt(&self.result, 200)),
            (State::Queued, Some(cause)) if scheduler.dispatch_blocked && scheduler.dispatch_failure_count == 0 => {
                cause
            }
            (State::Queued, Some(cause)) if scheduler.dispatch_blocked => {
                msg!("ledger-alert-given-up", agent = agent, cause = cause)
            }
            (State::Queued, Some(cause)) => msg!("ledger-alert-dispatch", agent = agent, cause = cause),
            (State::Queued, None) if agent.is_empty() => msg!("ledger-alert-unassigned"),
            (State::Queued, None) if reminders > 0 => msg!("ledger-alert-unclaimed", agent = agent),
            (State::Running, _) if reminders >= Rules::CODEX_REMINDERS => {
                msg!("ledger-alert-silent", agent = agent, count = reminders)
            }
            _ => return None,
        })
    }
}
