//! A project's folder.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::files::{unreadable, unwritable};
use crate::base::{Msg, text};
use crate::files::blocking;
use crate::model::project::Project;
use crate::msg;

/// The folder's one spelling, with links followed.
pub fn canonical(folder: &Path) -> Result<PathBuf, Msg> {
    blocking::assert_allowed();
    if !folder.is_dir() {
        return Err(msg!("folder-missing", path = folder).bad_input());
    }
    dunce::canonicalize(folder).map_err(|cause| unreadable(folder, cause))
}

/// Whether the folder holds visible files of the user's, so that they have to say where agents may write.
pub fn holds_files(folder: &Path) -> Result<bool, Msg> {
    blocking::assert_allowed();
    let mut names =
        fs::read_dir(folder).map_err(|cause| unreadable(folder, cause))?.flatten().map(|entry| entry.file_name());
    Ok(names.any(|name| name != "workspace" && !name.as_encoded_bytes().starts_with(b".")))
}

/// Makes the folder in which the agents work. A project folder that has gone is not made again. A writable folder
/// that is a link is refused, since the sandbox would follow it, and an agent may have made it.
pub fn prepare(project: &Project) -> Result<(), Msg> {
    blocking::assert_allowed();
    if !project.folder.is_dir() {
        return Err(msg!("folder-missing", path = &project.folder).bad_input());
    }
    let work = project.work_folder();
    for folder in project.run_folder().into_iter().chain([&*work]).filter(|folder| **folder != project.folder) {
        refuse_link(folder)?;
    }
    fs::create_dir_all(&work).map_err(|cause| unwritable(&work, cause))
}

pub(super) fn refuse_link(path: &Path) -> Result<(), Msg> {
    if path.is_symlink() { Err(msg!("folder-is-link", path = path).bad_input()) } else { Ok(()) }
}

/// Whether this is a file with more than white space at its start.
pub fn has_content(path: &Path) -> bool {
    blocking::assert_allowed();
    let mut start = Vec::new();
    let read = path.is_file() && File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut start)).is_ok();
    read && text::decode(&start).is_none_or(|text| !text.trim().is_empty())
}
