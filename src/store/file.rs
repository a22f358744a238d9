//! Making, opening and checking a database file that several processes share.

use std::fs::File;
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use redb::backends::FileBackend;
use redb::{BackendError, Builder, ConcurrencyMode, Database, DatabaseError, ReadOnlyDatabase};
use redb::{StorageBackend, StorageError};
use tempfile::{NamedTempFile, TempPath};

use super::waiting;
use crate::base::Arg;
use crate::files::replacing;
use crate::msg;

/// A file that is being made. It gets its name only when it is whole, so an empty file of that name is always a loss.
pub(crate) struct Unfinished {
    temporary: TempPath,
    path: PathBuf,
}

impl Unfinished {
    pub(crate) fn begin(path: &Path) -> io::Result<Self> {
        let temporary = NamedTempFile::new_in(folder_of(path))?.into_temp_path();
        Ok(Self { temporary, path: path.to_owned() })
    }

    pub(crate) fn open(&self) -> Result<Database, DatabaseError> {
        open(&self.temporary)
    }

    /// Gives the file its name, unless another process has been quicker.
    pub(crate) fn finish(self) -> io::Result<()> {
        match replacing::put_where_none_is(self.temporary, &self.path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            result => result,
        }
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub(crate) fn is_empty(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() == 0)
}

/// The copy that is kept of a file before it leaves this format.
pub(crate) fn backup_path(path: &Path, format: u64) -> PathBuf {
    path.with_extension(format!("format-{format}.redb"))
}

/// Call it in a write transaction, so that no other process changes the file meanwhile.
pub(crate) fn keep_backup(path: &Path, format: u64) -> io::Result<()> {
    // Under a fixed name, the next try replaces a copy that a kill has left, whose texts no erasing would find.
    let draft = path.with_extension("draft");
    std::fs::remove_file(&draft).ok();
    let name = draft.file_name().unwrap_or_default();
    let mut copy = tempfile::Builder::new().prefix(name).rand_bytes(0).tempfile_in(folder_of(path))?;
    io::copy(&mut File::open(path)?, copy.as_file_mut())?;
    copy.as_file().sync_all()?;
    replacing::put_in_place(copy, &backup_path(path, format))
}

pub(crate) fn open(path: &Path) -> Result<Database, DatabaseError> {
    let file = File::options().read(true).write(true).open(path)?;
    builder().create_with_backend(Backend::new(file, path))
}

pub(crate) fn open_read_only(path: &Path) -> Result<ReadOnlyDatabase, DatabaseError> {
    builder().open_read_only_with_backend(Backend::new(File::open(path)?, path))
}

/// Reads the whole file against its checksums, which takes a while for a large one.
pub(crate) fn is_damaged(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return false };
    let opened = builder().set_check_integrity_on_open(true).open_read_only_with_backend(Backend::new(file, path));
    opened.is_err_and(|error| is_damage(&error))
}

pub(crate) fn is_damage(error: &DatabaseError) -> bool {
    matches!(error, DatabaseError::Storage(StorageError::Corrupted(_)))
}

/// The error as the cause in a message.
pub fn cause(error: impl Into<redb::Error>) -> Arg {
    match error.into() {
        redb::Error::Io(error) if waiting::is_given_up(&error) => msg!("store-held").into(),
        error => error.to_string().into(),
    }
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_concurrency_mode(ConcurrencyMode::MultiWriter).set_cache_size(2 << 20);
    builder
}

/// redb's own backend, except that it waits for a lock neither silently nor for ever.
#[derive(Debug)]
struct Backend {
    file: FileBackend,
    path: PathBuf,
}

impl Backend {
    fn new(file: File, path: &Path) -> Self {
        Self { file: FileBackend::new(file), path: path.to_owned() }
    }
}

impl StorageBackend for Backend {
    fn lock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<(), BackendError> {
        waiting::until(&self.path, || self.file.try_lock_range(start, end))
    }

    fn lock_shared_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<(), BackendError> {
        waiting::until(&self.path, || self.file.try_lock_shared_range(start, end))
    }

    fn len(&self) -> Result<u64, BackendError> {
        self.file.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        self.file.read(offset, out)
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.file.set_len(len)
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        self.file.sync_data()
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        self.file.write(offset, data)
    }

    fn close(&self) -> Result<(), BackendError> {
        self.file.close()
    }

    fn try_lock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<bool, BackendError> {
        self.file.try_lock_range(start, end)
    }

    fn try_lock_shared_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<bool, BackendError> {
        self.file.try_lock_shared_range(start, end)
    }

    fn unlock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<(), BackendError> {
        self.file.unlock_range(start, end)
    }

    fn query_lock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<bool, BackendError> {
        self.file.query_lock_range(start, end)
    }
}
