//! What Windows refuses and Linux allows, as far as it shows in the sources or in plain functions.

use crate::tidy::files;

/// `LockFileEx` needs the right to read or to write, and a file that is open for appending has neither.
#[test]
fn no_file_that_is_locked_is_open_for_appending_alone() {
    for (path, text) in files("src", "rs") {
        let takes_locks = text.contains("TryLockError") || text.contains("file.lock");
        for statement in text.split(';').filter(|statement| takes_locks && statement.contains(".append(true)")) {
            assert!(statement.contains(".read(true)"), "{path:?}: {statement}");
        }
    }
}
