//! The gap between a file in a checkout and its form in a commit: line ends and Git LFS. No filter program is run.

use std::io::Write;
use std::path::{Path, PathBuf};

use git2::{AttrCheckFlags, AttrValue, Repository};
use sha2::{Digest, Sha256};

use super::error::AtPath;
use super::tree::{self, Difference};
use super::{Error, ObjectId, Result};

/// See <https://github.com/git-lfs/git-lfs/blob/main/docs/spec.md>.
const LFS_HEADER: &str = "version https://git-lfs.github.com/spec/v1\n";

fn sha256(content: &[u8]) -> String {
    Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn lfs_pointer(content: &[u8]) -> String {
    format!("{LFS_HEADER}oid sha256:{}\nsize {}\n", sha256(content), content.len())
}

fn attribute(repo: &Repository, path: &str, name: &str) -> Result<Option<String>> {
    match AttrValue::from_string(repo.get_attr(Path::new(path), name, AttrCheckFlags::default())?) {
        AttrValue::String(value) => Ok(Some(value.to_owned())),
        _ => Ok(None),
    }
}

/// Where Git LFS keeps this content, if the file at `path` is committed as a pointer to it.
pub(super) fn lfs_place(repo: &Repository, path: &str, content: &[u8]) -> Result<Option<PathBuf>> {
    let stays_as_it_is = content.is_empty() || content.starts_with(LFS_HEADER.as_bytes());
    if stays_as_it_is || attribute(repo, path, "filter")?.as_deref() != Some("lfs") {
        return Ok(None);
    }
    let storage = repo.config()?.get_path("lfs.storage").unwrap_or_else(|_| "lfs".into());
    let hash = sha256(content);
    Ok(Some(repo.commondir().join(storage).join("objects").join(&hash[..2]).join(&hash[2..4]).join(&hash)))
}

/// Writes a file's content to the repository as `git add` would.
pub(super) fn write_as_committed(repo: &Repository, path: &str, content: &[u8]) -> Result<ObjectId> {
    if lfs_place(repo, path, content)?.is_some() {
        return tree::write_blob(repo, lfs_pointer(content).as_bytes());
    }
    let settings = repo.config()?;
    let names_a_program = |filter: String| {
        let is_set = |key: &&str| settings.get_entry(&format!("filter.{filter}.{key}")).is_ok();
        filter != "lfs" && ["clean", "process"].iter().any(is_set)
    };
    if attribute(repo, path, "filter")?.is_some_and(names_a_program)
        || attribute(repo, path, "working-tree-encoding")?.is_some()
    {
        return Err(Error::NeedsFilter(path.to_owned()));
    }
    // libgit2's own filters convert line ends and `$Id$`. Its writer goes through a temporary file, so it gets only
    // what they could change.
    if !content.contains(&b'\r') && !content.windows(4).any(|letters| letters == b"$Id:") {
        return tree::write_blob(repo, content);
    }
    let mut writer = repo.blob_writer(Some(Path::new(path)))?;
    writer.write_all(content).at(Path::new(path))?;
    Ok(ObjectId(writer.commit()?))
}

/// Whether the new side is just what a checkout makes of the committed old side.
pub(super) fn differs_only_by_checkout(repo: &Repository, path: &str, file: &Difference) -> Result<bool> {
    let (Some(old), Some(new)) = (file.old, file.new) else { return Ok(false) };
    if !old.mode.is_file() || !new.mode.is_file() {
        return Ok(false);
    }
    // A partial clone may lack the committed content.
    let Ok(committed) = tree::read_blob(repo, Some(old.id)) else { return Ok(false) };
    let checked_out = tree::read_blob(repo, Some(new.id))?;
    if committed.starts_with(LFS_HEADER.as_bytes()) && attribute(repo, path, "filter")?.is_some() {
        return Ok(committed == lfs_pointer(&checked_out).as_bytes());
    }
    let is_kept = |byte: &&u8| **byte != b'\r';
    Ok(checked_out.iter().filter(is_kept).eq(&committed))
}
