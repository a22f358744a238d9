//! Turns a damaged file into an error. redb trusts the pages that it reads, and panics on one that makes no sense.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// Whether this thread is inside [`guarded`].
static GUARDED: Cell<bool> = const { Cell::new(false) };
    /// Whether the panic that is unwinding this thread is redb's.
static CAUGHT: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, and gives `None` if redb panicked in it. Any other panic takes its usual course.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let is_in_redb = panic.location().is_some_and(|place| place.file().contains("redb"));
            if GUARDED.get() && is_in_redb {
                CAUGHT.set(true);
            } else {
                usual(panic);
            }
        }));
    });
    let outer = GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(outer);
    match result {
        Ok(value) => Some(value),
        Err(_) if CAUGHT.take() => None,
        Err(panic) => panic::resume_unwind(panic),
    }
}
