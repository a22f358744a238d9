//! Reading and writing whole files, with errors that name the file.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::base::{Msg, text};
use crate::files::{blocking, replacing};
use crate::msg;

pub fn unreadable(path: &Path, cause: io::Error) -> Msg {
    msg!("file-unreadable", path = path, cause = cause.to_string())
}

pub fn unwritable(path: &Path, cause: io::Error) -> Msg {
    msg!("file-unwritable", path = path, cause = cause.to_string())
}

/// The file's bytes. Reads no further than the limit.
pub fn read_bytes(path: &Path, megabytes: u64) -> Result<Vec<u8>, Msg> {
    blocking::assert_allowed();
    let limit = megabytes * 1_000_000;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| unreadable(path, cause))?;
    if bytes.len() as u64 > limit { Err(msg!("file-too-large", path = path, megabytes = megabytes)) } else { Ok(bytes) }
}

/// The file's text, however an editor saved it (see [`text::decode`]).
pub fn read_text(path: &Path, megabytes: u64) -> Result<String, Msg> {
    text::decode(&read_bytes(path, megabytes)?).ok_or_else(|| msg!("file-not-text", path = path))
}

/// Replaces the file in one step, so that no reader sees half of it. Makes its folder.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Msg> {
    blocking::assert_allowed();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let attempt = || -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        file.write_all(bytes.as_ref())?;
        replacing::put_in_place(file, path)
    };
    attempt().map_err(|cause| unwritable(path, cause))
}
