//! Waiting for a lock that another process holds. That is usually over in a millisecond, but a process that was
//! suspended in a write keeps its lock for as long as it sleeps.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};
use std::{fmt, io};

/// After this time the listeners are told.
const NOTICEABLE: Duration = Duration::from_secs(2);

/// After this time the wait is given up. Erasing a run from a large file has to fit into it.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LongWait {
    Began,
    Ended,
}

/// Called on the waiting thread, with the file that it waits for.
pub type Listener = dyn Fn(&Path, LongWait) + Send + Sync;

static LISTENERS: Mutex<Vec<Weak<Listener>>> = Mutex::new(Vec::new());

/// Tells `listener` of this process's long waits, until it is dropped.
pub fn listen(listener: &Arc<Listener>) {
    let mut listeners = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner);
    listeners.retain(|known| known.strong_count() > 0);
    listeners.push(Arc::downgrade(listener));
}

fn tell(path: &Path, wait: LongWait) {
    let listeners = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner).clone();
    listeners.iter().filter_map(Weak::upgrade).for_each(|listener| listener(path, wait));
}

#[derive(Debug)]
struct GivenUp;

impl fmt::Display for GivenUp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("another process holds the lock")
    }
}

impl std::error::Error for GivenUp {}

pub(super) fn is_given_up(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|inner| inner.is::<GivenUp>())
}

/// Repeats `attempt` on the file at `path` until it gives true.
pub fn until<E: From<io::Error>>(path: &Path, mut attempt: impl FnMut() -> Result<bool, E>) -> Result<(), E> {
    let since = Instant::now();
    let mut is_long = false;
    let outcome = loop {
        match attempt() {
            Ok(false) if since.elapsed() > PATIENCE => break Err(io::Error::other(GivenUp).into()),
            Ok(false) => {}
            done => break done.map(drop),
        }
        if !is_long && since.elapsed() > NOTICEABLE {
            is_long = true;
            tell(path, LongWait::Began);
        }
        std::thread::sleep(Duration::from_micros(if is_long { 20_000 } else { 500 }));
    };
    if is_long {
        tell(path, LongWait::Ended);
    }
    outcome
}
