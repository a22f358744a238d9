//! The line between a running Check and whoever started it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::watch;

use super::{Error, Trouble};
use crate::msg;

/// Its clones belong to the same Check.
#[derive(Clone, Default)]
pub struct CheckControl {
    output: watch::Sender<String>,
    cancelled: Arc<AtomicBool>,
}

impl CheckControl {
    /// The end of what the command has printed so far.
    pub fn output(&self) -> watch::Receiver<String> {
        self.output.subscribe()
    }

    /// Asks for the command to be ended. Its call fails once it has ended, however long that takes.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    pub(super) fn show(&self, output: String) {
        if *self.output.borrow() != output {
            self.output.send_replace(output);
        }
    }
}

impl Error {
    /// Like a Check that a crash cut off, it has no verdict and can be run again.
    pub(super) fn check_cancelled() -> Self {
        Self { kind: Trouble::Unknown, msg: msg!("check-cancelled") }
    }
}
