//! Diffs to read as text: what is not committed in the user's repository, or what a change holds.

use git2::{Delta, Diff, DiffDelta, DiffOptions, Patch};

use super::index::is_skipped;
use super::repository::UserRepository;
use super::{Change, FileStore, Result};

/// A larger file counts as binary, and so has no lines.
const MOST_BYTES: i64 = 2_000_000;

pub struct FilePatch {
    /// From the project's folder, with `/`.
    pub path: String,
    /// The hunks of a unified diff. Empty for a binary file.
    pub hunks: String,
}

impl FileStore {
    /// How the project's folder differs from the last commit, untracked files included. `None` outside a repository,
    /// and in one whose index cannot be read.
    pub fn uncommitted(&self) -> Result<Option<Vec<FilePatch>>> {
        let Some(user) = UserRepository::find(&self.project) else { return Ok(None) };
        let Ok(index) = user.repo.index() else { return Ok(None) };
        let committed = user.head().map(|commit| commit.tree()).transpose()?;
        let mut options = DiffOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true).show_untracked_content(true).max_size(MOST_BYTES);
        let mut folder = String::new();
        if !user.prefix.is_empty() {
            options.pathspec(user.prefix.as_str())?.disable_pathspec_match(true);
            folder = format!("{}/", user.prefix);
        }
        let diff = user.repo.diff_tree_to_workdir_with_index(committed.as_ref(), Some(&mut options))?;
        // libgit2 takes the files outside a sparse checkout for deleted.
        let is_outside_checkout = |delta: &DiffDelta| {
            let entry = delta.old_file().path().and_then(|path| index.get_path(path, 0));
            delta.status() == Delta::Deleted && entry.as_ref().is_some_and(is_skipped)
        };
        Ok(Some(patches(&diff, &folder, &is_outside_checkout)?))
    }

    pub fn file_patches(&self, change: &Change) -> Result<Vec<FilePatch>> {
        let objects = self.objects()?;
        let scratch = self.scratch_repo()?;
        let diff = super::diff::library_diff(&scratch, &objects.differences(change)?)?;
        patches(&diff, "", &|_| false)
    }
}

fn patches(diff: &Diff, folder: &str, is_left_out: &dyn Fn(&DiffDelta) -> bool) -> Result<Vec<FilePatch>> {
    let mut files = Vec::new();
    for (index, delta) in diff.deltas().enumerate().filter(|(_, delta)| !is_left_out(delta)) {
        let path = String::from_utf8_lossy(delta.new_file().path_bytes().unwrap_or_default()).into_owned();
        let mut hunks = String::new();
        if let Some(mut patch) = Patch::from_diff(diff, index)? {
            let text = String::from_utf8_lossy(&patch.to_buf()?).into_owned();
            hunks = text.find("\n@@ ").map(|start| text[start + 1..].to_owned()).unwrap_or_default();
        }
        files.push(FilePatch { path: path.strip_prefix(folder).unwrap_or(&path).to_owned(), hunks });
    }
    Ok(files)
}
