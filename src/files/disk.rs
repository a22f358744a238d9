//! Reading, writing and removing files without ever following a link.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::AtPath;
use super::names::{NameRules, WORKSPACE, is_safe_path, parents};
use super::replacing::{put_in_place, rename, when_unlocked};
use super::tree::Mode;
use super::{Error, Result};
use crate::base::paths::plain;
use crate::base::text;

/// Turns "there is no such file" into `None`.
pub(super) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error),
    }
}

/// What is at the path itself. A link or a junction is neither a file nor a folder.
pub(super) fn metadata(path: &Path) -> Result<Option<Metadata>> {
    if_present(fs::symlink_metadata(path)).at(path)
}

pub(super) fn is_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_dir())
}

/// Whether real folders lead all the way from `root` to the path.
pub(super) fn is_reachable(root: &Path, path: &str) -> bool {
    parents(path).all(|parent| is_folder(&root.join(parent)))
}

/// A folder's entries. One that does not exist has none.
pub(super) fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = if_present(fs::read_dir(folder)).at(folder)?;
    entries.into_iter().flatten().map(|entry| Ok(entry.at(folder)?.path())).collect()
}

/// `None` for what a checkpoint cannot hold: folders, pipes, sockets and devices.
pub(super) fn mode_of(metadata: &Metadata) -> Option<Mode> {
    #[cfg(unix)]
    if metadata.is_file() && std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0 {
        return Some(Mode::Executable);
    }
    if metadata.is_symlink() {
        return Some(Mode::Link);
    }
    metadata.is_file().then_some(Mode::File)
}

/// A file's bytes, or a link's target.
pub(super) fn read(path: &Path, mode: Mode) -> io::Result<Vec<u8>> {
    if mode != Mode::Link {
        return when_unlocked(|| fs::read(path));
    }
    let target = fs::read_link(path)?;
    if cfg!(windows) {
        return Ok(plain(&target).replace('\\', "/").into_bytes());
    }
    Ok(target.into_os_string().into_encoded_bytes())
}

/// The text of a small ordinary file, if there is one that can be read.
pub(super) fn read_text(path: &Path) -> Option<String> {
    let metadata = fs::symlink_metadata(path).ok()?;
    if !metadata.is_file() || metadata.len() > 1 << 20 {
        return None;
    }
    let bytes = when_unlocked(|| fs::read(path)).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

/// The text of a file in which the user tells us something, however an editor or a shell has saved it. Unlike a file
/// that Git reads, it may be a link.
pub(super) fn read_users_text(path: &Path) -> Option<String> {
    let metadata = fs::metadata(path).ok()?;
    if !metadata.is_file() || metadata.len() > 1 << 20 {
        return None;
    }
    // `>>` in Windows PowerShell appends UTF-16 to a file of any encoding.
    let bytes = when_unlocked(|| fs::read(path)).ok()?;
    let without_nuls = || bytes.iter().copied().filter(|byte| *byte != 0).collect::<Vec<u8>>();
    Some(text::decode(&bytes).unwrap_or_else(|| text::decode_any(&without_nuls())))
}

pub(super) fn refuse_unsafe(path: &str) -> Result<()> {
    if is_safe_path(path, NameRules::HERE) { Ok(()) } else { Err(Error::UnsafePath(path.to_owned())) }
}

/// Makes the folders that hold `path`. Refuses an unsafe name, and a link or file in a folder's place.
pub(super) fn make_parents(root: &Path, path: &str) -> Result<()> {
    refuse_unsafe(path)?;
    for parent in parents(path) {
        let folder = root.join(parent);
        if is_short_name(&folder) {
            return Err(Error::UnsafePath(path.to_owned()));
        }
        if is_folder(&folder) {
            continue;
        }
        match fs::create_dir(&folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error).at(&folder),
            _ if is_folder(&folder) => {}
            _ => return Err(Error::UnsafePath(path.to_owned())),
        }
    }
    Ok(())
}

/// Whether Windows takes the name for that of another folder, as it takes `GITHUB~1` for `.github`. What is written
/// there would not be where the change has shown it.
fn is_short_name(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default();
    if !cfg!(windows) || !name.as_encoded_bytes().contains(&b'~') {
        return false;
    }
    fs::canonicalize(folder).is_ok_and(|real| !real.file_name().unwrap_or_default().eq_ignore_ascii_case(name))
}

/// Makes a file or a link where nothing is.
pub(super) fn create(path: &Path, mode: Mode, content: &[u8]) -> io::Result<()> {
    if mode == Mode::Link {
        return create_link(path, content);
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if mode == Mode::Executable { 0o777 } else { 0o666 });
    options.write(true).create_new(true).open(path)?.write_all(content)
}

#[cfg(unix)]
fn create_link(path: &Path, target: &[u8]) -> io::Result<()> {
    use std::os::unix::ffi::OsStrExt;
    std::os::unix::fs::symlink(std::ffi::OsStr::from_bytes(target), path)
}

/// Windows has one kind of link for files and another for folders, so make a link only once its target is there.
#[cfg(windows)]
fn create_link(path: &Path, target: &[u8]) -> io::Result<()> {
    const PRIVILEGE_NOT_HELD: i32 = 1314;
    let target = PathBuf::from(String::from_utf8_lossy(target).replace('/', "\\"));
    let destination = path.with_file_name("").join(&target);
    let linked = if destination.is_dir() {
        std::os::windows::fs::symlink_dir(&target, path)
    } else {
        std::os::windows::fs::symlink_file(&target, path)
    };
    // Most users may make no symbolic links. What they have are junctions, which lead to a folder by its full path.
    let could_be_junction = target.is_absolute() && !destination.is_file();
    match linked {
        Err(error) if error.raw_os_error() == Some(PRIVILEGE_NOT_HELD) && could_be_junction => {
            junction::create(&target, path)
        }
        linked => linked,
    }
}

/// Renames a new file over an old one, if there is one. A read-only file stays so.
pub(super) fn replace(new: &Path, old: &Path) -> io::Result<()> {
    // Only Windows refuses to replace such a file.
    let is_in_the_way = |found: &Metadata| cfg!(windows) && found.is_file() && found.permissions().readonly();
    let Some(protected) = fs::symlink_metadata(old).ok().filter(is_in_the_way) else { return rename(new, old) };
    make_writable(old, &protected)?;
    let renamed = rename(new, old);
    // An error here would say that the file has not been replaced.
    let _ = fs::set_permissions(old, protected.permissions());
    renamed
}

/// Removes whatever is at the path. Of a link or junction, only the link goes.
pub(super) fn remove(path: &Path) -> Result<()> {
    let Some(metadata) = metadata(path)? else { return Ok(()) };
    if metadata.is_symlink() {
        // Windows takes a link to a folder for a folder, and a link to a file for a file.
        return fs::remove_file(path).or_else(|_| fs::remove_dir(path)).at(path);
    }
    let removed = if metadata.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    if removed.is_ok() {
        return Ok(());
    }
    // Git's objects are read-only, which stops older Windows, and tools such as Go's leave read-only folders.
    if metadata.is_dir() || cfg!(windows) {
        make_writable(path, &metadata).at(path)?;
    }
    if !metadata.is_dir() {
        return when_unlocked(|| fs::remove_file(path)).at(path);
    }
    children(path)?.iter().try_for_each(|child| remove(child))?;
    when_unlocked(|| fs::remove_dir(path)).at(path)
}

fn make_writable(path: &Path, metadata: &Metadata) -> io::Result<()> {
    let mut permissions = metadata.permissions();
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, 0o700);
    #[cfg(windows)]
    #[expect(clippy::permissions_set_readonly_false, reason = "the lint is about Unix")]
    permissions.set_readonly(false);
    fs::set_permissions(path, permissions)
}

/// Removes the folders around `path` that hold nothing any more.
pub(super) fn remove_empty_parents(root: &Path, path: &str) {
    for parent in parents(path).rev().filter(|parent| *parent != WORKSPACE) {
        let folder = root.join(parent);
        if !is_reachable(root, parent) || !is_folder(&folder) || fs::remove_dir(folder).is_err() {
            return;
        }
    }
}

/// The bytes in all files at or below the path.
pub(super) fn size(path: &Path) -> u64 {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => children(path).unwrap_or_default().iter().map(|child| size(child)).sum(),
        Ok(metadata) => metadata.len(),
        Err(_) => 0,
    }
}

/// Writes a file of our own, so that a reader sees all of the old one or all of the new one.
pub(super) fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let folder = path.with_file_name("");
    fs::create_dir_all(&folder).at(&folder)?;
    let mut file = tempfile::NamedTempFile::new_in(&folder).at(&folder)?;
    file.write_all(content).at(path)?;
    put_in_place(file, path).at(path)
}

pub(super) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_atomically(path, &serde_json::to_vec(value).at(path)?)
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = if_present(when_unlocked(|| fs::read(path))).at(path)?;
    bytes.map(|bytes| serde_json::from_slice(&bytes).at(path)).transpose()
}
