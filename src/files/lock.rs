//! Locks that end with their process.

use std::fs::{File, TryLockError};
use std::path::Path;

use super::Result;
use super::error::AtPath;

/// A lock between threads and processes alike, which the system frees when its process dies.
#[derive(Debug)]
pub(super) struct Lock(File);

impl Lock {
    fn open(path: &Path) -> Result<File> {
        File::options().read(true).write(true).create(true).truncate(false).open(path).at(path)
    }

    pub fn shared(path: &Path) -> Result<Self> {
        let file = Self::open(path)?;
        file.lock_shared().at(path)?;
        Ok(Self(file))
    }

    pub fn exclusive(path: &Path) -> Result<Self> {
        let file = Self::open(path)?;
        file.lock().at(path)?;
        Ok(Self(file))
    }

    pub fn try_exclusive(path: &Path) -> Result<Option<Self>> {
        let file = Self::open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).at(path),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a child process that is just being started shares the open file for a moment.
        let _ = self.0.unlock();
    }
}
