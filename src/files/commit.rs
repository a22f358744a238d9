//! Puts a change, and nothing else, into a commit in the user's repository. No hook runs; see [`super::hooks`].

use std::path::{Path, PathBuf};

use git2::{Branch, BranchType, IndexEntry, IndexTime, Oid, RepositoryState, Signature};

use super::apply::refuse_any;
use super::merge::{files_with_markers, merge_trees, paths_of};
use super::names::{join, parents};
use super::repository::UserRepository;
use super::store::Objects;
use super::tree::{self, Difference, Edits, Entry, Mode, TreeReader};
use super::{Change, Error, FileStore, ObjectId, Result, disk, filters};

/// A commit that exists in memory only.
pub(super) struct DraftCommit {
    /// A handle whose writes stay in memory.
    pub user: UserRepository,
    pub parent: Oid,
    pub parent_tree: ObjectId,
    pub tree: ObjectId,
    lfs_files: Vec<(PathBuf, ObjectId)>,
}

impl FileStore {
    /// Says why [`Self::commit`] would be refused, and changes nothing. Ask before the change is applied.
    pub fn check_commit(&self, change: &Change) -> Result<()> {
        let draft = self.draft_commit(&self.objects()?, change)?;
        draft.identity()?;
        draft.index_edits().map(drop)
    }

    /// Whether HEAD has the change already.
    pub fn is_committed(&self, change: &Change) -> Result<bool> {
        let draft = self.draft_commit(&self.objects()?, change)?;
        Ok(draft.tree == draft.parent_tree)
    }

    /// Commits the change on the current branch, and leaves all else staged or unstaged as it was. The folder is not
    /// touched, so apply the change first. Returns the commit's ID, or `None` if HEAD has the change already.
    pub fn commit(&self, change: &Change, message: &str) -> Result<Option<String>> {
        let objects = self.objects()?;
        let draft = self.draft_commit(&objects, change)?;
        if draft.tree == draft.parent_tree {
            return Ok(None);
        }
        let index_edits = draft.index_edits()?;
        let user = self.user_repository()?;
        let commit = draft.write(&objects, &user, message)?;
        for entry in index_edits.values().flatten() {
            tree::copy_object(&draft.user.repo, &user.repo, entry.id.0)?;
        }

        let branch = user.repo.head()?.name()?.to_owned();
        let mut transaction = user.repo.transaction()?;
        transaction.lock_ref(&branch)?;
        if user.repo.refname_to_id(&branch)? != draft.parent {
            return Err(Error::RepositoryBusy);
        }
        // The index comes first. After a kill here the change is staged, and committing again completes it.
        stage(&mut user.repo.index()?, &index_edits)?;
        let subject = message.trim().lines().next().unwrap_or_default();
        transaction.set_target(&branch, commit, None, &format!("commit: {subject}"))?;
        transaction.commit()?;
        Ok(Some(commit.to_string()))
    }

    /// Makes a branch with one commit on top of HEAD, and returns that commit's ID. The folder, the index and HEAD stay
    /// as they are. Doing it again changes nothing.
    pub fn branch(&self, change: &Change, name: &str, message: &str) -> Result<String> {
        if name.contains('\0') || !Branch::name_is_valid(name)? {
            return Err(Error::InvalidBranchName(name.to_owned()));
        }
        let objects = self.objects()?;
        let draft = self.draft_commit(&objects, change)?;
        let user = self.user_repository()?;
        if let Ok(existing) = user.repo.find_branch(name, BranchType::Local) {
            let commit = existing.get().peel_to_commit()?;
            if commit.tree_id() == draft.tree.0 {
                return Ok(commit.id().to_string());
            }
            return Err(Error::BranchExists(name.to_owned()));
        }
        let commit = draft.write(&objects, &user, message)?;
        user.repo.branch(name, &user.repo.find_commit(commit)?, false)?;
        Ok(commit.to_string())
    }

    pub(super) fn user_repository(&self) -> Result<UserRepository> {
        UserRepository::find(&self.project).ok_or(Error::NoRepository)
    }

    pub(super) fn draft_commit(&self, objects: &Objects, change: &Change) -> Result<DraftCommit> {
        let user = self.user_repository()?;
        tree::keep_writes_in_memory(&user.repo)?;
        let (parent, parent_tree) =
            user.head().map(|head| (head.id(), ObjectId(head.tree_id()))).ok_or(Error::NoCommit)?;
        let files = objects.differences(change)?;
        refuse_any(files_with_markers(&objects.repo, &files)?, Error::Markers)?;

        let mut committed = TreeReader::new(&user.repo, Some(parent_tree));
        let has_file_modes = user.repo.config()?.get_bool("core.filemode").unwrap_or(true) && cfg!(unix);
        let mut converted = Vec::new();
        let mut lfs_files = Vec::new();
        for file in files {
            let path = join(&user.prefix, &file.path);
            for parent in parents(&path) {
                if committed.entry(parent)?.is_some_and(|entry| entry.mode == Mode::Submodule) {
                    return Err(Error::InSubmodule(file.path));
                }
            }
            let committed_mode = committed.file(&path)?.map(|entry| entry.mode).filter(|mode| mode.is_file());
            let mut convert = |entry: Entry| -> Result<Entry> {
                let content = tree::read_blob(&objects.repo, Some(entry.id))?;
                if !entry.mode.is_file() {
                    return Ok(Entry { id: tree::write_blob(&user.repo, &content)?, ..entry });
                }
                if Some(entry) == file.new {
                    lfs_files.extend(filters::lfs_place(&user.repo, &path, &content)?.map(|place| (place, entry.id)));
                }
                let mode = if has_file_modes { entry.mode } else { committed_mode.unwrap_or(Mode::File) };
                Ok(Entry { mode, id: filters::write_as_committed(&user.repo, &path, &content)? })
            };
            let old = file.old.map(&mut convert).transpose()?;
            let new = file.new.map(&mut convert).transpose()?;
            if old != new {
                converted.push(Difference { path, old, new });
            }
        }
        // Merging against the change's own start keeps out the uncommitted work that it began with.
        let base = tree::edit(&user.repo, Some(parent_tree), &tree::old_sides(&converted))?;
        let merged = merge_trees(&user.repo, base, parent_tree, &converted)?;
        refuse_any(paths_of(merged.conflicts), Error::DoesNotApplyToHead)?;
        let tree = tree::edit(&user.repo, Some(parent_tree), &merged.edits)?;
        Ok(DraftCommit { user, parent, parent_tree, tree, lfs_files })
    }
}

impl DraftCommit {
    fn identity(&self) -> Result<Signature<'static>> {
        self.user.repo.author_from_env().map_err(|_| Error::NoIdentity)
    }

    /// What the index needs, so that it holds the commit and still all that the user has staged.
    fn index_edits(&self) -> Result<Edits> {
        let repo = &self.user.repo;
        let mut index = repo.index()?;
        if repo.state() != RepositoryState::Clean || index.has_conflicts() {
            return Err(Error::RepositoryBusy);
        }
        let staged = ObjectId(index.write_tree()?);
        let files = tree::differences(repo, Some(self.parent_tree), Some(self.tree))?;
        let merged = merge_trees(repo, self.parent_tree, staged, &files)?;
        refuse_any(paths_of(merged.conflicts), Error::StagedConflict)?;
        Ok(merged.edits)
    }

    /// Writes the commit to the user's repository. Nothing refers to it yet.
    fn write(&self, objects: &Objects, user: &UserRepository, message: &str) -> Result<Oid> {
        let message = git2::message_prettify(message, None)?;
        if message.is_empty() {
            return Err(Error::EmptyMessage);
        }
        let identity = self.identity()?;
        for (place, content) in self.lfs_files.iter().filter(|(place, _)| !place.exists()) {
            disk::write_atomically(place, &tree::read_blob(&objects.repo, Some(*content))?)?;
        }
        tree::copy_object(&self.user.repo, &user.repo, self.tree.0)?;
        let tree = user.repo.find_tree(self.tree.0)?;
        Ok(user.repo.commit(None, &identity, &identity, &message, &tree, &[&user.repo.find_commit(self.parent)?])?)
    }
}

/// Changes these entries of an index and writes it.
pub(super) fn stage(index: &mut git2::Index, edits: &Edits) -> Result<()> {
    for (path, _) in edits.iter().filter(|(_, entry)| entry.is_none()) {
        index.remove(Path::new(path), 0)?;
    }
    for (path, entry) in edits {
        let Some(entry) = entry else { continue };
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
            flags: 0,
            flags_extended: 0,
        })?;
    }
    Ok(index.write()?)
}
