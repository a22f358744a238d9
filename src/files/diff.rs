//! What a change does: its files, one file's hunks, and a patch.

use std::collections::HashMap;
use std::path::Path;

use git2::{Delta, Diff, DiffFindOptions, DiffFormat, DiffOptions, Patch, Repository};
use serde::{Deserialize, Serialize};

use super::tree::{self, Difference, Entry};
use super::{Change, FileStore, ObjectId, Result, parallel};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineCounts {
    pub added: usize,
    pub removed: usize,
}

/// One file of a change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileDiff {
    pub path: String,
    pub kind: ChangeKind,
    pub renamed_from: Option<String>,
    /// The content before and after, for [`FileStore::read_blob`]. Equal if only the name or the mode changed.
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
    /// `None` for a binary file.
    pub lines: Option<LineCounts>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub lines: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiffLine {
    pub kind: LineKind,
    /// Counted from 1.
    pub old_number: Option<u32>,
    pub new_number: Option<u32>,
    /// With its line end, if it has one.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Unchanged,
    Added,
    Removed,
}

impl FileStore {
    /// The paths that a change touches, sorted. A renamed file has two. This reads no file, so it is cheap.
    pub fn changed_paths(&self, change: &Change) -> Result<Vec<String>> {
        Ok(self.objects()?.differences(change)?.into_iter().map(|file| file.path).collect())
    }

    /// The files of a change, sorted by path.
    pub fn diff(&self, change: &Change) -> Result<Vec<FileDiff>> {
        let objects = self.objects()?;
        let mut files = pair_renames(&self.scratch_repo()?, &objects.differences(change)?)?;
        let counts = parallel::map(&files, || self.open_repo(), count_lines)?;
        for (file, lines) in files.iter_mut().zip(counts) {
            file.lines = lines;
        }
        Ok(files)
    }

    /// A file's changed lines, with `context` unchanged ones around them. A binary file has none.
    pub fn hunks(&self, file: &FileDiff, context: u32) -> Result<Vec<Hunk>> {
        if file.lines.is_none() {
            return Ok(Vec::new());
        }
        let objects = self.objects()?;
        let old = tree::read_blob(&objects.repo, file.old)?;
        let new = tree::read_blob(&objects.repo, file.new)?;
        let patch = patch_of(&old, &new, context)?;
        (0..patch.num_hunks()).map(|position| read_hunk(&patch, position)).collect()
    }

    pub fn read_blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        tree::read_blob(&self.objects()?.repo, Some(id))
    }

    /// The change as a patch for `git apply`, binary files included.
    pub fn patch(&self, change: &Change) -> Result<Vec<u8>> {
        let objects = self.objects()?;
        let scratch = self.scratch_repo()?;
        // A file that becomes a link, or the reverse, is deleted and then added. Once libgit2 has found a renaming, it
        // sorts these halves the other way round, which Git refuses. So each such file gets a diff of its own.
        let changes_type = |file: &Difference| {
            file.old.zip(file.new).is_some_and(|(old, new)| old.mode.is_file() != new.mode.is_file())
        };
        let (retyped, others): (Vec<_>, Vec<_>) = objects.differences(change)?.into_iter().partition(changes_type);
        let mut patch = Vec::new();
        for files in std::iter::once(&others[..]).chain(retyped.chunks(1)) {
            library_diff(&scratch, files)?.print(DiffFormat::Patch, |_, _, line| {
                if matches!(line.origin(), '+' | '-' | ' ') {
                    patch.push(line.origin() as u8);
                }
                patch.extend(line.content());
                true
            })?;
        }
        Ok(patch)
    }
}

/// libgit2's diff of two trees that hold these files alone.
pub(super) fn library_diff<'a>(scratch: &'a Repository, files: &[Difference]) -> Result<Diff<'a>> {
    let old = scratch.find_tree(tree::edit(scratch, None, &tree::old_sides(files))?.0)?;
    let new = scratch.find_tree(tree::edit(scratch, None, &tree::new_sides(files))?.0)?;
    let mut options = DiffOptions::new();
    let mut diff = scratch.diff_tree_to_tree(Some(&old), Some(&new), Some(options.show_binary(true)))?;
    diff.find_similar(Some(DiffFindOptions::new().renames(true)))?;
    Ok(diff)
}

fn pair_renames(scratch: &Repository, files: &[Difference]) -> Result<Vec<FileDiff>> {
    let id = |entry: Option<Entry>| entry.map(|entry| entry.id);
    let mut old_names: HashMap<String, String> = HashMap::new();
    if files.iter().any(|file| file.old.is_none()) && files.iter().any(|file| file.new.is_none()) {
        let one_sided: Vec<_> = files.iter().filter(|file| file.old.is_none() || file.new.is_none()).cloned().collect();
        let name = |file: git2::DiffFile| String::from_utf8_lossy(file.path_bytes().unwrap_or_default()).into_owned();
        for delta in library_diff(scratch, &one_sided)?.deltas().filter(|delta| delta.status() == Delta::Renamed) {
            old_names.insert(name(delta.new_file()), name(delta.old_file()));
        }
    }
    let mut moved_away: HashMap<&str, Option<ObjectId>> = old_names.values().map(|old| (old.as_str(), None)).collect();
    for file in files {
        if let Some(content) = moved_away.get_mut(file.path.as_str()) {
            *content = id(file.old);
        }
    }
    let remaining = files.iter().filter(|file| !moved_away.contains_key(file.path.as_str()));
    let described = remaining.map(|file| {
        let renamed_from = old_names.get(&file.path).cloned();
        let (kind, old) = match (&renamed_from, file.old, file.new) {
            (Some(old_name), ..) => (ChangeKind::Renamed, moved_away[old_name.as_str()]),
            (None, None, _) => (ChangeKind::Added, None),
            (None, old, None) => (ChangeKind::Deleted, id(old)),
            (None, old, Some(_)) => (ChangeKind::Modified, id(old)),
        };
        FileDiff { path: file.path.clone(), kind, renamed_from, old, new: id(file.new), lines: None }
    });
    Ok(described.collect())
}

fn patch_of<'a>(old: &'a [u8], new: &'a [u8], context: u32) -> Result<Patch<'a>> {
    let path = Some(Path::new("file"));
    Ok(Patch::from_buffers(old, path, new, path, Some(DiffOptions::new().context_lines(context).force_text(true)))?)
}

/// By Git's rule.
fn is_binary(content: &[u8]) -> bool {
    content[..content.len().min(8000)].contains(&0)
}

fn count_lines(repo: &Repository, file: &FileDiff) -> Result<Option<LineCounts>> {
    let old = tree::read_blob(repo, file.old)?;
    let new = tree::read_blob(repo, file.new)?;
    if is_binary(&old) || is_binary(&new) {
        return Ok(None);
    }
    let (old, new) = without_equal_ends(&old, &new);
    let (_, added, removed) = patch_of(old, new, 0)?.line_stats()?;
    Ok(Some(LineCounts { added, removed }))
}

/// Leaves out the lines with which both texts begin and end. libgit2 hashes all that it is given, twice.
fn without_equal_ends<'a>(old: &'a [u8], new: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    let lines = |text: &'a [u8]| text.split_inclusive(|byte| *byte == b'\n');
    let equal_length = |(first, second): (&[u8], &[u8])| (first == second).then_some(first.len());
    let start: usize = lines(old).zip(lines(new)).map_while(equal_length).sum();
    let old = &old[start..];
    let new = &new[start..];
    let end: usize = lines(old).rev().zip(lines(new).rev()).map_while(equal_length).sum();
    (&old[..old.len() - end], &new[..new.len() - end])
}

fn read_hunk(patch: &Patch, hunk: usize) -> Result<Hunk> {
    let mut lines = Vec::new();
    for position in 0..patch.num_lines_in_hunk(hunk)? {
        let line = patch.line_in_hunk(hunk, position)?;
        let kind = match line.origin() {
            ' ' => LineKind::Unchanged,
            '+' => LineKind::Added,
            '-' => LineKind::Removed,
            // The note that a file has no line end at its end.
            _ => continue,
        };
        let text = String::from_utf8_lossy(line.content()).into_owned();
        lines.push(DiffLine { kind, old_number: line.old_lineno(), new_number: line.new_lineno(), text });
    }
    Ok(Hunk { lines })
}
