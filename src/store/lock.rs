//! The lock that makes a process the one driver of a project. The system frees it when the process ends.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use crate::base::{Msg, ProjectId};
use crate::msg;

pub struct DriverLock {
    _file: Locked,
}

impl DriverLock {
    /// `None` if another process holds it.
    pub fn take(home: &Path, project: &ProjectId) -> Result<Option<Self>, Msg> {
        let folder = home.join("locks");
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

/// A file whose lock has been taken, and ends when this is dropped.
pub struct Locked(pub File);

impl Drop for Locked {
    /// Closing the file is not enough: a child that is just being started shares it for a moment.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}
