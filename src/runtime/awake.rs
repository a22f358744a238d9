//! Keeps the computer from going to sleep while agents work.

use std::sync::mpsc::{self, Sender};

use crate::t;

/// The computer stays awake until this is dropped.
pub struct Awake {
    _release: Sender<()>,
}

impl Awake {
    /// Asking the system can block, and Windows ties the request to its thread, so it has a thread of its own.
    pub fn hold() -> Self {
        let (_release, released) = mpsc::channel();
        let name = t!("app-name");
        let reason = t!("shell-awake-reason");
        std::thread::spawn(move || {
            match keepawake::Builder::default().idle(true).app_name(name).reason(reason).create() {
                Ok(_held) => drop(released.recv()),
                Err(cause) => tracing::warn!(%cause, "the system refused to stay awake"),
            }
        });
        Self { _release }
    }
}
