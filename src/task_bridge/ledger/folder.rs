//! The data folder: where it is, its locks and its plain files.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::base::Msg;
use crate::files::replacing;
use crate::msg;
use crate::project::files::unwritable;
use crate::store::lock::Locked;
use crate::store::{private, waiting};
use crate::task_bridge::rules::Stamp;
use crate::task_bridge::store;

/// Whoever changes the ledger holds this file's lock.
pub(super) const TURN_LOCK: &str = "ledger.lock";

pub fn now() -> Stamp {
    Stamp(chrono::Utc::now().timestamp_micros())
}

/// An ID such as `task-20270101-081911-133e5c`.
pub fn new_id(prefix: &str) -> String {
    now().id(prefix, uuid::Uuid::new_v4().as_fields().0)
}

pub(super) fn user_folder() -> Result<PathBuf, Msg> {
    dirs::home_dir().ok_or_else(|| msg!("ledger-no-home"))
}

/// The variable's value, unless it is blank.
pub(super) fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// The variable as an absolute path. It may begin with `~`.
pub(super) fn path_variable(name: &str) -> Result<Option<PathBuf>, Msg> {
    let Some(path) = variable(name).map(PathBuf::from) else { return Ok(None) };
    let path = match path.strip_prefix("~") {
        Ok(rest) => user_folder()?.join(rest),
        Err(_) => path,
    };
    std::path::absolute(&path).map(Some).map_err(|cause| unwritable(&path, cause))
}

/// `TASK_BRIDGE_HOME`, or else `~/.openclaw/task-bridge`.
pub fn home() -> Result<PathBuf, Msg> {
    path_variable("TASK_BRIDGE_HOME")?.map_or_else(|| Ok(user_folder()?.join(".openclaw").join("task-bridge")), Ok)
}

/// Makes the folder, closes it to other users, and gives its one spelling.
pub(super) fn prepare(home: &Path) -> Result<PathBuf, Msg> {
    private::make_folder(home).and_then(|()| dunce::canonicalize(home)).map_err(|cause| unwritable(home, cause))
}

/// Sandboxed workers can write to the data folder, so a link there must not lead our own writes elsewhere.
fn refuse_link<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<(), Msg> {
    paths.into_iter().find(|path| path.is_symlink()).map_or(Ok(()), |link| Err(msg!("ledger-link", path = link)))
}

/// Opens a file for appending. A new one is for its owner's eyes only.
pub(super) fn open_private(path: &Path) -> Result<File, Msg> {
    refuse_link([path])?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path).map_err(|cause| unwritable(path, cause))
}

/// Waits for the lock, which lasts until it is dropped or the process dies.
pub(in crate::task_bridge) fn lock(path: &Path) -> Result<Locked, Msg> {
    let file = open_private(path)?;
    file.lock().map_err(|cause| unwritable(path, cause))?;
    Ok(Locked(file))
}

pub(super) fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

pub(super) fn wait_for_turn(home: &Path) -> Result<Locked, Msg> {
    let path = home.join(TURN_LOCK);
    let file = open_private(&path)?;
    let taken = waiting::until(&home.join(store::FILE), || match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(cause),
    });
    taken.map_err(|error| msg!("file-unwritable", path = &path, cause = crate::store::cause(error)))?;
    Ok(Locked(file))
}

/// Replaces a file in one step, for its owner's eyes only, or removes it.
pub(super) fn write_copy(path: &Path, text: Option<String>) -> Result<(), Msg> {
    let folder = path.parent().unwrap_or(path);
    refuse_link(folder.ancestors())?;
    let attempt = || -> io::Result<()> {
        let Some(text) = text else { return if path.exists() { fs::remove_file(path) } else { Ok(()) } };
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all((text + "\n").as_bytes())?;
        replacing::put_in_place(file, path)
    };
    attempt().map_err(|cause| unwritable(path, cause))
}

/// Keeps a file that could not be read as `*.damaged`, unless an earlier one is kept so.
pub(super) fn set_aside(path: &Path) -> Result<(), Msg> {
    refuse_link(path.ancestors().skip(1))?;
    let aside = path.with_extension("damaged");
    if path.exists() && !aside.exists() {
        fs::rename(path, aside).map_err(|cause| unwritable(path, cause))?;
    }
    Ok(())
}
