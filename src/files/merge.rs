//! Three-way merges of a change into a checkpoint.

use std::collections::{BTreeMap, BTreeSet};

use git2::{FileFavor, IndexConflict, IndexEntry, MergeFileInput, MergeFileOptions, Repository};
use serde::{Deserialize, Serialize};

use super::names::{is_within, parents};
use super::store::Objects;
use super::tree::{self, Difference, Edits, Entry, Mode, TreeReader};
use super::{Change, Checkpoint, FileStore, ObjectId, Result};

/// The labels tell our markers from those that a project holds on purpose, such as in a manual of Git.
const OUR_LABEL: &str = "current files";
const THEIR_LABEL: &str = "incoming change";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Merge {
    /// If there are conflicts, this is for an agent to resolve, and never for the user's folder.
    pub checkpoint: Checkpoint,
    pub conflicts: Vec<Conflict>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conflict {
    pub path: String,
    pub kind: ConflictKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConflictKind {
    /// The file has both versions of some lines, between markers.
    Lines,
    /// Both sides changed a binary file or a link. The change's version was dropped.
    Binary,
    /// One side deleted or renamed what the other changed, or has a folder where the other has a file. What was
    /// changed is still there, except that a folder displaces a file.
    Existence,
}

impl Merge {
    pub fn conflicting_paths(&self) -> Vec<String> {
        paths_of(self.conflicts.clone())
    }
}

pub(super) fn paths_of(conflicts: Vec<Conflict>) -> Vec<String> {
    conflicts.into_iter().map(|conflict| conflict.path).collect()
}

impl FileStore {
    /// Brings a change into a checkpoint. The result has the ignore rules of `into`.
    pub fn merge(&self, owner: &str, into: &Checkpoint, change: &Change) -> Result<Merge> {
        self.merge_with(&self.objects()?, owner, into, change)
    }

    /// Like [`Self::merge`], but where both sides have changed the same lines or the same file, the change prevails.
    pub fn merge_overriding(&self, owner: &str, into: &Checkpoint, change: &Change) -> Result<Checkpoint> {
        let objects = self.objects()?;
        let repo = &objects.repo;
        let Merge { mut checkpoint, conflicts } = self.merge_with(&objects, owner, into, change)?;
        let mut sides = [&change.from, into, &change.to].map(|side| TreeReader::new(repo, Some(side.tree)));
        let mut edits = Edits::new();
        for Conflict { path, kind } in conflicts {
            let [base, ours, theirs] = &mut sides;
            let mut resolved = theirs.file(&path)?;
            if let (ConflictKind::Lines, Some(ours), Some(theirs)) = (kind, ours.file(&path)?, &mut resolved) {
                let base = base.file(&path)?.map(|entry| entry.id);
                theirs.id = merge_lines(repo, base, ours.id, theirs.id, FileFavor::Theirs)?;
            }
            edits.insert(path, resolved);
        }
        checkpoint.tree = tree::edit(repo, Some(checkpoint.tree), &edits)?;
        self.keep(owner, &checkpoint)?;
        Ok(checkpoint)
    }

    /// The paths at which two changes conflict, so that whichever is accepted second would be refused. They may
    /// start from different checkpoints.
    pub fn collisions(&self, first: &Change, second: &Change) -> Result<Vec<String>> {
        let objects = self.objects()?;
        let first_files = objects.differences(first)?;
        let second_files = objects.differences(second)?;
        let mut shared = overlapping(&first_files, &second_files);
        shared.extend(overlapping(&second_files, &first_files));
        if shared.is_empty() {
            return Ok(Vec::new());
        }
        let scratch = self.scratch_repo()?;
        let conflicts = |change: &Change, files: &[Difference], other: &Change| -> Result<Vec<String>> {
            let mut paths = paths_of(merge_trees(&scratch, change.from.tree, other.to.tree, files)?.conflicts);
            paths.retain(|path| shared.contains(path.as_str()));
            Ok(paths)
        };
        // A change that builds on the other conflicts in one order only, which is no collision.
        let forwards = conflicts(second, &second_files, first)?;
        if forwards.is_empty() || conflicts(first, &first_files, second)?.is_empty() {
            return Ok(Vec::new());
        }
        Ok(forwards)
    }

    /// The change without these files or folders. For a renamed file, name both paths.
    pub fn without_paths(&self, owner: &str, change: &Change, paths: &[String]) -> Result<Change> {
        self.with_only(owner, change, &|file| !paths.iter().any(|path| is_within(file, path)))
    }

    /// The part of a change that is in the wanted files.
    pub(super) fn with_only(&self, owner: &str, change: &Change, is_wanted: &dyn Fn(&str) -> bool) -> Result<Change> {
        let objects = self.objects()?;
        let mut files = objects.differences(change)?;
        files.retain(|file| is_wanted(&file.path));
        let tree = tree::edit(&objects.repo, Some(change.from.tree), &tree::new_sides(&files))?;
        let to = Checkpoint { tree, ..change.to.clone() };
        self.keep(owner, &to)?;
        Ok(Change { from: change.from.clone(), to })
    }

    /// The files into which a change brings the markers of a conflict. To see whether an agent has resolved a
    /// [`Merge`], ask about the change from the checkpoint that was merged into.
    pub fn files_with_markers(&self, change: &Change) -> Result<Vec<String>> {
        let objects = self.objects()?;
        files_with_markers(&objects.repo, &objects.differences(change)?)
    }

    pub(super) fn merge_with(
        &self,
        objects: &Objects,
        owner: &str,
        into: &Checkpoint,
        change: &Change,
    ) -> Result<Merge> {
        let scratch = self.scratch_repo()?;
        let merged = merge_trees(&scratch, change.from.tree, into.tree, &objects.differences(change)?)?;
        for entry in merged.edits.values().flatten() {
            tree::copy_object(&scratch, &objects.repo, entry.id.0)?;
        }
        let mut checkpoint = into.clone();
        checkpoint.tree = tree::edit(&objects.repo, Some(into.tree), &merged.edits)?;
        checkpoint.left_out.extend(change.to.left_out.clone());
        for path in change.changed_included_files() {
            match change.to.included.get(&path) {
                Some(hash) => checkpoint.included.insert(path, *hash),
                None => checkpoint.included.remove(&path),
            };
        }
        self.keep(owner, &checkpoint)?;
        Ok(Merge { checkpoint, conflicts: merged.conflicts })
    }
}

/// The paths in `files` that `others` touches too, or whose folder is a file there, along with that file.
fn overlapping<'a>(files: &'a [Difference], others: &[Difference]) -> BTreeSet<&'a str> {
    let others: BTreeSet<&str> = others.iter().map(|file| file.path.as_str()).collect();
    let mut shared = BTreeSet::new();
    for file in files {
        if let Some(place) = parents(&file.path).chain([file.path.as_str()]).find(|place| others.contains(place)) {
            shared.extend([place, file.path.as_str()]);
        }
    }
    shared
}

pub(super) fn files_with_markers(repo: &Repository, files: &[Difference]) -> Result<Vec<String>> {
    let markers = [format!("<<<<<<< {OUR_LABEL}"), format!(">>>>>>> {THEIR_LABEL}")];
    let count = |entry| -> Result<usize> {
        Ok(tree::read_text(repo, entry)?.lines().filter(|line| markers.iter().any(|marker| marker == line)).count())
    };
    let mut marked = Vec::new();
    for file in files {
        let now = count(file.new)?;
        if now > 0 && now > count(file.old)? {
            marked.push(file.path.clone());
        }
    }
    Ok(marked)
}

pub(super) struct MergedTrees {
    /// What turns our tree into the result.
    pub edits: Edits,
    pub conflicts: Vec<Conflict>,
}

/// Merges the differences `theirs`, which count from `base`, into `ours`.
pub(super) fn merge_trees(
    scratch: &Repository,
    base: ObjectId,
    ours: ObjectId,
    theirs: &[Difference],
) -> Result<MergedTrees> {
    let mut our_files = tree::differences(scratch, Some(base), Some(ours))?;
    if our_files.is_empty() {
        return Ok(MergedTrees { edits: tree::new_sides(theirs), conflicts: Vec::new() });
    }
    // libgit2 reads every file of the trees that it merges, so it gets trees with the relevant files alone. A file
    // that only we modified is not among them: it can be no part of a rename.
    let their_edits = tree::new_sides(theirs);
    our_files.retain(|file| file.old.is_none() || file.new.is_none() || their_edits.contains_key(&file.path));
    let mut base_side = tree::old_sides(&our_files);
    base_side.extend(tree::old_sides(theirs));
    let small_base = tree::edit(scratch, None, &base_side)?;
    let small_ours = tree::edit(scratch, Some(small_base), &tree::new_sides(&our_files))?;
    let small_theirs = tree::edit(scratch, Some(small_base), &their_edits)?;
    let find = |tree: ObjectId| scratch.find_tree(tree.0);
    let index = scratch.merge_trees(&find(small_base)?, &find(small_ours)?, &find(small_theirs)?, None)?;

    let mut edits: Edits = base_side.into_keys().map(|path| (path, None)).collect();
    let mut conflicts = BTreeMap::new();
    edits.extend(index.iter().map(|entry| (path_of(&entry), Some(entry_of(&entry)))));
    for conflict in index.conflicts()? {
        let conflict = conflict?;
        let sides = [&conflict.our, &conflict.their, &conflict.ancestor];
        let Some(path) = sides.into_iter().flatten().next().map(path_of) else { continue };
        let (entry, kind) = keep_both_sides(scratch, &conflict)?;
        edits.insert(path.clone(), entry);
        conflicts.insert(path, kind);
    }
    // libgit2 does not report every file that stands where the result has a folder.
    for (path, _) in edits.iter().filter(|(_, entry)| entry.is_some()) {
        for parent in parents(path).filter(|parent| edits.get(*parent).is_some_and(Option::is_some)) {
            conflicts.insert(parent.to_owned(), ConflictKind::Existence);
        }
    }
    let mut our_tree = TreeReader::new(scratch, Some(ours));
    let mut real_edits = Edits::new();
    for (path, entry) in edits {
        if our_tree.file(&path)? != entry {
            real_edits.insert(path, entry);
        }
    }
    let conflicts = conflicts.into_iter().map(|(path, kind)| Conflict { path, kind }).collect();
    Ok(MergedTrees { edits: real_edits, conflicts })
}

pub(super) fn path_of(entry: &IndexEntry) -> String {
    String::from_utf8_lossy(&entry.path).into_owned()
}

fn entry_of(entry: &IndexEntry) -> Entry {
    Entry { mode: Mode::from_git(entry.mode), id: ObjectId(entry.id) }
}

/// What a conflicting path holds until an agent has resolved it.
fn keep_both_sides(scratch: &Repository, conflict: &IndexConflict) -> Result<(Option<Entry>, ConflictKind)> {
    let ours = conflict.our.as_ref().map(entry_of);
    let theirs = conflict.their.as_ref().map(entry_of);
    let (Some(ours), Some(theirs)) = (ours, theirs) else { return Ok((ours.or(theirs), ConflictKind::Existence)) };
    if !ours.mode.is_file() || !theirs.mode.is_file() {
        return Ok((Some(ours), ConflictKind::Binary));
    }
    let base = conflict.ancestor.as_ref().map(|entry| ObjectId(entry.id));
    for side in [base, Some(ours.id), Some(theirs.id)] {
        if tree::read_blob(scratch, side)?.contains(&0) {
            return Ok((Some(ours), ConflictKind::Binary));
        }
    }
    let id = merge_lines(scratch, base, ours.id, theirs.id, FileFavor::Normal)?;
    Ok((Some(Entry { mode: ours.mode, id }), ConflictKind::Lines))
}

/// Stores the merge of a text file. Unless a side is favoured, conflicting lines stand between markers.
fn merge_lines(
    repo: &Repository,
    base: Option<ObjectId>,
    ours: ObjectId,
    theirs: ObjectId,
    favor: FileFavor,
) -> Result<ObjectId> {
    let base = tree::read_blob(repo, base)?;
    let ours = tree::read_blob(repo, Some(ours))?;
    let theirs = tree::read_blob(repo, Some(theirs))?;
    let merged = git2::merge_file(
        MergeFileInput::new().content(&base),
        MergeFileInput::new().content(&ours),
        MergeFileInput::new().content(&theirs),
        Some(MergeFileOptions::new().favor(favor).our_label(OUR_LABEL)?.their_label(THEIR_LABEL)?),
    )?;
    tree::write_blob(repo, merged.content())
}
