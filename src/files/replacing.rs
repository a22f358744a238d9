//! File operations that bear with Windows, where a virus scanner, an indexer or any reader can hold a file for a moment.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use tempfile::{NamedTempFile, TempPath};

const ACCESS_DENIED: i32 = 5;
const SHARING_VIOLATION: i32 = 32;
const LOCK_VIOLATION: i32 = 33;

/// Tries again for up to a second while the file is locked.
pub fn when_unlocked<T>(access: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    repeat_after(&[SHARING_VIOLATION, LOCK_VIOLATION], access)
}

/// Renames, in place of any file at `to`.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    // Windows reports an open target as "access denied".
    repeat_after(&[ACCESS_DENIED, SHARING_VIOLATION], || fs::rename(from, to))
}

/// Gives a finished draft its name. Unlike `NamedTempFile::persist`, this works on Windows while the old file is read.
pub fn put_in_place(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    let draft = draft.into_temp_path().keep()?;
    rename(&draft, path).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Gives a finished draft its name, unless a file has that name already.
pub fn put_where_none_is(draft: TempPath, path: &Path) -> io::Result<()> {
    let mut unnamed = Some(draft);
    repeat_after(&[ACCESS_DENIED, SHARING_VIOLATION], || {
        let draft = unnamed.take().expect("only a failure is tried again");
        draft.persist_noclobber(path).map_err(|failure| {
            unnamed = Some(failure.path);
            failure.error
        })
    })
}

fn repeat_after<T>(windows_errors: &[i32], mut access: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for _ in 0..10 {
        match access() {
            Err(error) if cfg!(windows) && error.raw_os_error().is_some_and(|code| windows_errors.contains(&code)) => {
                std::thread::sleep(Duration::from_millis(100));
            }
            result => return result,
        }
    }
    access()
}
