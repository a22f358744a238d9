//! The lock that makes a process the one driver of a project. The system frees it when the process ends.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use crate::base::{Msg, ProjectId};
use crate::msg;

pub struct DriverLock {
    _file: Locked,
}

impl DriverLock {
    /// `None` if another process holds it.
    pub fn take(home: &Path, project: &ProjectId) -> Result<Option<Self>, Msg> {
        let folder = locks_folder(home);
        let path = folder.join(&**project);
        let unwritable = |cause: std::io::Error| msg!("file-unwritable", path = &path, cause = cause.to_string());
        let file = fs::create_dir_all(&folder).and_then(|()| File::create(&path)).map_err(unwritable)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: Locked(file) })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(unwritable(cause)),
        }
    }
}

fn locks_folder(home: &Path) -> PathBuf {
    home.join("locks")
}

/// Removes the lock files of deleted runs and projects. Their IDs never come back, so nobody has to be kept out any more.
pub(super) fn remove_locks_of(home: &Path, deleted: &BTreeSet<String>) {
    for entry in locks_folder(home).read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        // The name of a further lock is the ID and one more word, as in `.queued` or `-plan`.
        let owner = name.rsplit_once(['.', '-']).map_or(&*name, |(owner, _)| owner);
        if deleted.contains(&*name) || deleted.contains(owner) {
            // It holds no text, so one that cannot be removed is no reason to fail.
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// A file whose lock has been taken, and ends when this is dropped.
pub struct Locked(pub File);

impl Drop for Locked {
    /// Closing the file is not enough: a child that is just being started shares it for a moment.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}
