//! Diffs to read as text: what is not committed in the user's repository, or what a change holds.

use git2::{Diff, DiffOptions, Patch};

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
    /// How the project's folder differs from the last commit, untracked files included. `None` outside a repository.
    pub fn uncommitted(&self) -> Result<Option<Vec<FilePatch>>> {
        let Some(user) = UserRepository::find(&self.project) else { return Ok(None) };
        let committed = user.head().map(|commit| commit.tree()).transpose()?;
        let mut options = DiffOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true).show_untracked_content(true).max_size(MOST_BYTES);
        let mut folder = String::new();
        if !user.prefix.is_empty() {
            options.pathspec(user.prefix.as_str())?.disable_pathspec_match(true);
            folder = format!("{}/", user.prefix);
        }
        let diff = user.repo.diff_tree_to_workdir_with_index(committed.as_ref(), Some(&mut options))?;
        Ok(Some(patches(&diff, &folder)?))
    }

    pub fn file_patches(&self, change: &Change) -> Result<Vec<FilePatch>> {
        let objects = self.objects()?;
        let scratch = self.scratch_repo()?;
        let diff = super::diff::library_diff(&scratch, &objects.differences(change)?)?;
        patches(&diff, "")
    }
}

fn patches(diff: &Diff, folder: &str) -> Result<Vec<FilePatch>> {
    let mut files = Vec::new();
    for (index, delta) in diff.deltas().enumerate() {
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
