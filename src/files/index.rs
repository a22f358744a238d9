//! Changing a Git index that the user's own Git goes on to use.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
use std::time::{Duration, Instant};

use git2::{Binding, ErrorCode, Index, IndexEntry, IndexEntryExtendedFlag, IndexTime, Repository};

use super::tree::{Edits, Entry, Mode};
use super::{Error, ObjectId, Result};

/// An editor that sees files change asks Git for their status, which locks the index for a moment.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

/// The extensions that describe the entries, or their places in the file. See <https://git-scm.com/docs/index-format>.
const CACHES: [&CStr; 4] = [c"FSMN", c"UNTR", c"EOIE", c"IEOT"];

// The `git2` crate links this function of libgit2's, but has no wrapper for it.
unsafe extern "C" {
    fn git_index_extension_remove(index: *mut c_void, signature: *const c_char) -> c_int;
}

/// The repository's index as it is on the disk, once no other program has it locked.
pub(super) fn read_when_free(repo: &Repository) -> Result<Index> {
    let lock = repo.path().join("index.lock");
    let began = Instant::now();
    while lock.exists() {
        if began.elapsed() > LOCK_PATIENCE {
            return Err(Error::IndexLocked(lock));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    let mut index = repo.index()?;
    index.read(false)?;
    Ok(index)
}

pub(super) fn staged_entry(index: &Index, path: &str) -> Option<Entry> {
    let entry = index.get_path(Path::new(path), 0)?;
    Some(Entry { mode: Mode::from_git(entry.mode), id: ObjectId(entry.id) })
}

/// Whether Git has been told not to look at the file, as it is for those outside a sparse checkout.
pub(super) fn is_skipped(entry: &IndexEntry) -> bool {
    entry.flags_extended & IndexEntryExtendedFlag::SKIP_WORKTREE.bits() != 0
}

/// Changes these entries of an index and writes it.
pub(super) fn stage(index: &mut Index, edits: &Edits) -> Result<()> {
    for (path, _) in edits.iter().filter(|(_, entry)| entry.is_none()) {
        index.remove(Path::new(path), 0)?;
    }
    for (path, entry) in edits {
        let Some(entry) = entry else { continue };
        // With `--assume-unchanged` or `--skip-worktree`, the user keeps private edits out of later commits.
        let earlier = index.get_path(Path::new(path), 0);
        // With no size and no times, Git compares the content.
        index.add(&IndexEntry {
            path: path.clone().into_bytes(),
            id: entry.id.0,
            mode: entry.mode as u32,
            ctime: IndexTime::new(0, 0),
            mtime: IndexTime::new(0, 0),
            dev: 0,
            ino: 0,
            uid: 0,
            gid: 0,
            file_size: 0,
            flags: earlier.as_ref().map_or(0, |earlier| earlier.flags),
            flags_extended: earlier.filter(is_skipped).map_or(0, |_| IndexEntryExtendedFlag::SKIP_WORKTREE.bits()),
        })?;
    }
    drop_caches(index);
    match index.write() {
        Err(error) if error.code() == ErrorCode::Locked => Err(Error::RepositoryBusy),
        written => Ok(written?),
    }
}

/// libgit2 would write them back as they were. The file monitor's cache numbers the entries, so Git would then take
/// edited files for unchanged, or crash on a number that is too high. Git makes each of them again by itself.
fn drop_caches(index: &mut Index) {
    for signature in CACHES {
        // SAFETY: the index is alive and borrowed by us alone. The call fails only if there is no such extension.
        unsafe { git_index_extension_remove(index.raw().cast(), signature.as_ptr()) };
    }
}
