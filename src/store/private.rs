//! Keeps other users out of our folders and files. On Windows they inherit the rights of the folder above, which in a
//! user's profile admit no other user.

use std::fs;
use std::io;
use std::path::Path;

/// Makes the folder if need be, and closes it to other users.
pub fn make_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)?;
    close_to_others(path)
}

#[cfg(unix)]
pub(super) fn close_to_others(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    const OTHERS: u32 = 0o077;
    // It marks a folder that is meant for everyone, such as /tmp, and is not ours to close.
    const STICKY: u32 = 0o1000;

    let mode = fs::metadata(path)?.permissions().mode();
    if mode & OTHERS == 0 || mode & STICKY != 0 {
        return Ok(());
    }
    match fs::set_permissions(path, fs::Permissions::from_mode(mode & !OTHERS)) {
        // It belongs to another user, or lies on a drive that has no such rights.
        Err(cause) if matches!(cause.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported) => Ok(()),
        closed => closed,
    }
}

#[cfg(not(unix))]
pub(super) fn close_to_others(_: &Path) -> io::Result<()> {
    Ok(())
}
