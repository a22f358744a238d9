//! What Windows refuses and Linux allows, as far as it shows in the sources or in plain functions.

use std::path::Path;

use codex_orchestrator::base::paths::plain;
use codex_orchestrator::files::Hook;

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

#[test]
fn a_path_is_written_as_shells_and_people_know_it() {
    let cases = [
        (r"\\?\UNC\server\share\shop", r"\\server\share\shop"),
        (r"\\?\C:\shop", r"C:\shop"),
        (r"\\?\Volume{1}\shop", r"\\?\Volume{1}\shop"),
        (r"\\server\share", r"\\server\share"),
        ("/home/shop", "/home/shop"),
    ];
    for (resolved, written) in cases {
        assert_eq!(plain(Path::new(resolved)), written);
    }
}

#[test]
fn a_shell_that_the_sandbox_has_stopped_is_told_from_a_hook_that_fails() {
    let shell = r"0 [main] sh (4572) C:\Program Files\Git\usr\bin\sh.exe: *** fatal error - ";
    for cause in ["couldn't create signal pipe, Win32 error 5", "CreateFileMapping S-1-5-21.1, Win32 error 5."] {
        assert!(Hook::could_not_start(&format!("{shell}{cause}\n")));
    }
    assert!(!Hook::could_not_start("shop.c:1: fatal error - no such header"));
}
