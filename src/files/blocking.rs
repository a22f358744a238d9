//! Keeps work on files off a thread that must not wait for a disk. Debug builds check it.

use std::cell::Cell;

thread_local! {
    static IS_FORBIDDEN: Cell<bool> = const { Cell::new(false) };
}

pub fn forbid_on_this_thread() {
    IS_FORBIDDEN.set(true);
}

/// Opening a [`super::FileStore`] begins with this, and so does each function of `project` that goes to the disk.
#[track_caller]
pub fn assert_allowed() {
    debug_assert!(!IS_FORBIDDEN.get(), "file I/O on the runtime's loop: move it into `Handle::blocking`");
}
