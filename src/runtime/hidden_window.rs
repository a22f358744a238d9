//! Lets a second launch of the program bring back a window that was closed while its work went on.
//!
//! The hidden window holds a lock. A launch that finds it taken leaves a file, which that window removes as it returns.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::{Handle, Pending};
use crate::base::{Msg, ProjectId};
use crate::store::lock::DriverLock;

const POLL: Duration = Duration::from_millis(100);

/// After this long without an answer, a launch opens a window of its own.
const PATIENCE: Duration = Duration::from_secs(5);

/// The right to hide. Only one window has it, since a launch brings back only one.
pub struct HiddenWindow {
    _lock: DriverLock,
    call: PathBuf,
}

fn take_lock(home: &Path) -> Result<Option<DriverLock>, Msg> {
    DriverLock::take(home, &ProjectId::from("hidden-window"))
}

fn call_file(home: &Path) -> PathBuf {
    home.join("locks").join("show-window")
}

/// Whether there was a hidden window, and it has come back. `home` is the data folder.
pub fn recall_hidden_window(home: &Path) -> bool {
    let is_hidden = || home.join("locks").is_dir() && matches!(take_lock(home), Ok(None));
    let call = call_file(home);
    if !is_hidden() || fs::write(&call, "").is_err() {
        return false;
    }
    let start = Instant::now();
    // Its process may be just ending.
    while call.exists() && is_hidden() && start.elapsed() < PATIENCE {
        std::thread::sleep(POLL);
    }
    fs::remove_file(&call).is_err()
}

impl Handle {
    /// `None` if another window is hidden already.
    pub fn claim_hidden_window(&self) -> Pending<Option<HiddenWindow>> {
        self.with(|runtime| {
            let home = &runtime.options.home;
            Ok(take_lock(home)?.map(|lock| HiddenWindow { _lock: lock, call: call_file(home) }))
        })
    }

    /// Resolves when the program is launched again. Dropping the result ends the wait, and frees the lock.
    pub fn await_second_launch(&self, hidden: HiddenWindow) -> Pending<()> {
        let (mut reply, result) = oneshot::channel();
        let wakes = self.wakes;
        let wait = async move {
            while fs::remove_file(&hidden.call).is_err() {
                if tokio::time::timeout(POLL, reply.closed()).await.is_ok() {
                    break;
                }
            }
            drop(hidden);
            reply
        };
        self.then(wait, move |runtime, reply| runtime.reply(reply, Ok(()), wakes));
        Pending(result)
    }
}
