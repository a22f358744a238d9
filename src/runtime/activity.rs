//! How a long command says what it is doing, and how it is cancelled.
//!
//! The command names each step with [`Activity::step`], which fails once it has been cancelled. Before it changes
//! anything it calls [`Activity::final_step`], and from then on it cannot be cancelled. So a command that was cancelled
//! has changed nothing.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{Handle, Pending};
use crate::backend::CheckControl;
use crate::base::{Msg, MsgKind};
use crate::msg;

/// How often a wait looks whether it has been cancelled.
const CANCEL_POLL: Duration = Duration::from_millis(100);

/// Work that is quicker than this is not worth a word where nobody waits for it.
const NOTICEABLE: Duration = Duration::from_secs(1);

/// Its clones belong to the same command.
#[derive(Clone)]
pub struct Activity(Arc<Shared>);

struct Shared {
    began: Instant,
    state: Mutex<State>,
    /// Says whether it is cancelled, and ends the program that it runs in the sandbox.
    control: CheckControl,
}

#[derive(Default)]
struct State {
    step: Option<Msg>,
    is_final: bool,
}

impl Default for Activity {
    fn default() -> Self {
        Self(Arc::new(Shared { began: Instant::now(), state: Mutex::default(), control: CheckControl::default() }))
    }
}

impl Activity {
    /// For all commands whose steps nobody follows. They share it, so it can never be cancelled.
    pub(super) fn unattended() -> Self {
        let activity = Self::default();
        activity.state().is_final = true;
        activity
    }

    /// What the command is doing now.
    pub fn doing(&self) -> Msg {
        if self.is_cancelled() {
            return msg!("activity-cancelling");
        }
        self.state().step.clone().unwrap_or_else(|| msg!("widget-working"))
    }

    /// The step that it has named, once the command has taken a noticeable time.
    pub fn slow_step(&self) -> Option<Msg> {
        let is_told = self.0.began.elapsed() >= NOTICEABLE && self.state().step.is_some();
        is_told.then(|| self.doing())
    }

    pub fn can_be_cancelled(&self) -> bool {
        !self.state().is_final && !self.is_cancelled()
    }

    /// Says whether that came in time. The command then fails as soon as it has cleared up.
    pub fn cancel(&self) -> bool {
        let state = self.state();
        if !state.is_final {
            self.0.control.cancel();
        }
        !state.is_final
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.0.control.is_cancelled()
    }

    pub(super) fn control(&self) -> CheckControl {
        self.0.control.clone()
    }

    pub(super) fn fail_if_cancelled(&self) -> Result<(), Msg> {
        if self.is_cancelled() { Err(msg!("activity-cancelled").of_kind(MsgKind::News)) } else { Ok(()) }
    }

    pub(super) fn step(&self, step: Msg) -> Result<(), Msg> {
        self.state().step = Some(step);
        self.fail_if_cancelled()
    }

    /// From this step on the command runs to its end.
    pub(super) fn final_step(&self, step: Msg) -> Result<(), Msg> {
        // The lock is held throughout, so that a cancellation either fails this or is refused.
        let mut state = self.state();
        self.fail_if_cancelled()?;
        *state = State { step: Some(step), is_final: true };
        Ok(())
    }

    /// A step that cannot be interrupted and does no harm if it goes on. A cancellation does not wait for it.
    pub(super) async fn step_to_abandon<T>(&self, step: Msg, mut work: Pending<T>) -> Result<T, Msg> {
        // Work that is over at once, such as taking a free lock, is not announced.
        loop {
            if let Ok(result) = tokio::time::timeout(CANCEL_POLL, &mut work).await {
                self.state().step = None;
                return result;
            }
            self.step(step.clone())?;
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Handle {
    /// A handle for one command, which tells `activity` of its steps and can be cancelled through it.
    pub fn reporting_to(&self, activity: &Activity) -> Handle {
        Handle { activity: activity.clone(), ..self.clone() }
    }
}
