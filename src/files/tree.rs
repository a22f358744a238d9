//! Looking into Git trees and editing them, at a cost that grows with the change and not with the project.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use git2::{ObjectType, OdbLookupFlags, Oid, Repository, Tree};
use serde::{Deserialize, Serialize};

use super::names::{join, split};
use super::{ObjectId, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mode {
    File = 0o100644,
    Executable = 0o100755,
    Link = 0o120000,
    Folder = 0o040000,
    /// Only in the user's commits. A checkpoint holds a submodule's files.
    Submodule = 0o160000,
}

impl Mode {
    pub fn from_git(mode: u32) -> Self {
        let others = [Self::Executable, Self::Link, Self::Folder, Self::Submodule];
        others.into_iter().find(|other| *other as u32 == mode).unwrap_or(Self::File)
    }

    pub fn is_file(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Entry {
    pub mode: Mode,
    pub id: ObjectId,
}

/// What each path shall hold. `None` removes it.
pub(super) type Edits = BTreeMap<String, Option<Entry>>;

/// One file that two trees disagree on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Difference {
    pub path: String,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl Difference {
    pub fn reversed(&self) -> Self {
        Self { path: self.path.clone(), old: self.new, new: self.old }
    }
}

pub(super) fn old_sides(differences: &[Difference]) -> Edits {
    differences.iter().map(|difference| (difference.path.clone(), difference.old)).collect()
}

pub(super) fn new_sides(differences: &[Difference]) -> Edits {
    differences.iter().map(|difference| (difference.path.clone(), difference.new)).collect()
}

/// The tree's ID, if the entry is a folder.
fn subtree(entry: Option<Entry>) -> Option<ObjectId> {
    entry.filter(|entry| entry.mode == Mode::Folder).map(|entry| entry.id)
}

fn unless_folder(entry: Option<Entry>) -> Option<Entry> {
    entry.filter(|entry| entry.mode != Mode::Folder)
}

fn entries(repo: &Repository, tree: Option<ObjectId>) -> Result<BTreeMap<String, Entry>> {
    Ok(entries_unlike(find(repo, tree)?.as_ref(), None))
}

fn find(repo: &Repository, tree: Option<ObjectId>) -> Result<Option<Tree<'_>>> {
    Ok(tree.map(|tree| repo.find_tree(tree.0)).transpose()?)
}

/// A tree's entries, without those that `other` has too.
fn entries_unlike(tree: Option<&Tree>, other: Option<&Tree>) -> BTreeMap<String, Entry> {
    let mut found = BTreeMap::new();
    for entry in tree.into_iter().flatten() {
        let twin = other.and_then(|other| other.get_name_bytes(entry.name_bytes()));
        if twin.is_some_and(|twin| twin.id() == entry.id() && twin.filemode() == entry.filemode()) {
            continue;
        }
        if let Ok(name) = entry.name() {
            let mode = Mode::from_git(entry.filemode() as u32);
            found.insert(name.to_owned(), Entry { mode, id: ObjectId(entry.id()) });
        }
    }
    found
}

/// Looks up paths in one tree, and reads each folder once.
pub(super) struct TreeReader<'a> {
    repo: &'a Repository,
    root: Option<ObjectId>,
    folders: HashMap<String, BTreeMap<String, Entry>>,
}

impl<'a> TreeReader<'a> {
    pub fn new(repo: &'a Repository, root: Option<ObjectId>) -> Self {
        Self { repo, root, folders: HashMap::new() }
    }

    pub fn folder(&mut self, path: &str) -> Result<&BTreeMap<String, Entry>> {
        if !self.folders.contains_key(path) {
            let tree = if path.is_empty() { self.root } else { subtree(self.entry(path)?) };
            self.folders.insert(path.to_owned(), entries(self.repo, tree)?);
        }
        Ok(&self.folders[path])
    }

    pub fn entry(&mut self, path: &str) -> Result<Option<Entry>> {
        let (folder, name) = split(path);
        Ok(self.folder(folder)?.get(name).copied())
    }

    pub fn file(&mut self, path: &str) -> Result<Option<Entry>> {
        Ok(unless_folder(self.entry(path)?))
    }
}

/// The files that differ, sorted by path. libgit2's own diff would also read the folders that are equal.
pub(super) fn differences(repo: &Repository, old: Option<ObjectId>, new: Option<ObjectId>) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    let mut folders = vec![(String::new(), old, new)];
    while let Some((folder, old, new)) = folders.pop() {
        if old == new {
            continue;
        }
        let old_tree = find(repo, old)?;
        let new_tree = find(repo, new)?;
        let old_entries = entries_unlike(old_tree.as_ref(), new_tree.as_ref());
        let new_entries = entries_unlike(new_tree.as_ref(), old_tree.as_ref());
        for name in old_entries.keys().chain(new_entries.keys()).collect::<BTreeSet<_>>() {
            let old = old_entries.get(name).copied();
            let new = new_entries.get(name).copied();
            if subtree(old) != subtree(new) {
                folders.push((join(&folder, name), subtree(old), subtree(new)));
            }
            if unless_folder(old) != unless_folder(new) {
                found.push(Difference { path: join(&folder, name), old: unless_folder(old), new: unless_folder(new) });
            }
        }
    }
    found.sort_unstable_by(|first, second| first.path.cmp(&second.path));
    Ok(found)
}

/// `base` with the edits. Where a file and a folder claim one name, the folder gets it.
pub(super) fn edit(repo: &Repository, base: Option<ObjectId>, edits: &Edits) -> Result<ObjectId> {
    let edits: Vec<_> = edits.iter().map(|(path, entry)| (path.as_str(), *entry)).collect();
    match edit_folder(repo, base, &edits)? {
        Some(tree) => Ok(tree),
        None => Ok(ObjectId(repo.treebuilder(None)?.write()?)),
    }
}

/// `None` if the folder ends up empty.
fn edit_folder(repo: &Repository, base: Option<ObjectId>, edits: &[(&str, Option<Entry>)]) -> Result<Option<ObjectId>> {
    let base = find(repo, base)?;
    let mut builder = repo.treebuilder(base.as_ref())?;
    let mut deeper: BTreeMap<&str, Vec<(&str, Option<Entry>)>> = BTreeMap::new();
    for &(path, entry) in edits {
        if let Some((folder, rest)) = path.split_once('/') {
            deeper.entry(folder).or_default().push((rest, entry));
        } else if let Some(entry) = entry {
            builder.insert(path, entry.id.0, entry.mode as i32)?;
        } else if builder.get(path)?.is_some_and(|old| old.kind() != Some(ObjectType::Tree)) {
            builder.remove(path)?;
        }
    }
    for (name, edits) in deeper {
        let old = base.as_ref().and_then(|base| base.get_name(name));
        let old = old.filter(|old| old.kind() == Some(ObjectType::Tree)).map(|old| ObjectId(old.id()));
        if let Some(tree) = edit_folder(repo, old, &edits)? {
            builder.insert(name, tree.0, Mode::Folder as i32)?;
        } else if builder.get(name)?.is_some_and(|old| old.kind() == Some(ObjectType::Tree)) {
            builder.remove(name)?;
        }
    }
    if builder.is_empty() {
        return Ok(None);
    }
    Ok(Some(ObjectId(builder.write()?)))
}

/// From now on, what is written through this handle stays in memory.
pub(super) fn keep_writes_in_memory(repo: &Repository) -> Result<()> {
    const BEFORE_THE_DISK: i32 = 1000;
    repo.odb()?.add_new_mempack_backend(BEFORE_THE_DISK)?;
    Ok(())
}

pub(super) fn has_object(repo: &Repository, id: Oid) -> Result<bool> {
    Ok(repo.odb()?.exists_ext(id, OdbLookupFlags::NO_REFRESH))
}

/// Stores a file's content, unless it is there already.
pub(super) fn write_blob(repo: &Repository, content: &[u8]) -> Result<ObjectId> {
    let id = ObjectId::of(content)?;
    if !has_object(repo, id.0)? {
        repo.blob(content)?;
    }
    Ok(id)
}

/// A file's content. No file reads as empty.
pub(super) fn read_blob(repo: &Repository, id: Option<ObjectId>) -> Result<Vec<u8>> {
    match id {
        Some(id) => Ok(repo.find_blob(id.0)?.content().to_vec()),
        None => Ok(Vec::new()),
    }
}

pub(super) fn read_text(repo: &Repository, entry: Option<Entry>) -> Result<String> {
    Ok(String::from_utf8_lossy(&read_blob(repo, entry.map(|entry| entry.id))?).into_owned())
}

/// Copies a blob, or a tree with all that it holds, as far as `target` lacks it.
pub(super) fn copy_object(source: &Repository, target: &Repository, id: Oid) -> Result<()> {
    if has_object(target, id)? {
        return Ok(());
    }
    let objects = source.odb()?;
    let object = objects.read(id)?;
    if object.kind() == ObjectType::Tree {
        for entry in source.find_tree(id)?.iter().filter(|entry| entry.kind() != Some(ObjectType::Commit)) {
            copy_object(source, target, entry.id())?;
        }
    }
    target.odb()?.write(object.kind(), object.data())?;
    Ok(())
}
