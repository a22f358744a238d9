//! Turns a damaged file into an error. redb trusts the pages that it reads, and panics on one that makes no sense.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, and gives `None` if redb panicked in it. Any other panic takes its usual course.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            match GUARDED.get() && panic.location().is_some_and(|place| place.file().contains("redb")) {
                true => CAUGHT.set(true),
                false => usual(panic),
            }
        }));
    });
    let outer = GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(outer);
    result.map_err(|panic| CAUGHT.take() || panic::resume_unwind(panic)).ok()
}
