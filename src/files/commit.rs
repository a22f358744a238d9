//! Puts a change, and nothing else, into a commit in the user's repository. No hook runs; see [`super::hooks`].

mod signing;

use std::collections::BTreeMap;
use std::path::PathBuf;

use git2::{Branch, BranchType, ErrorCode, Index, ObjectFormat, Oid, Repository, RepositoryState, Signature};

use self::signing::NewCommit;
use super::apply::refuse_any;
use super::index::{read_when_free, stage, staged_entry};
use super::merge::{files_with_markers, merge_trees, paths_of};
use super::names::{is_within, join, parents, split};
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
    /// Why the user's index cannot be read. The commit can then go on a new branch only.
    index_fault: Option<String>,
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
        draft.index_edits()?;
        let user = self.user_repository()?;
        let branch = user.repo.head()?.name()?.to_owned();
        let commit = draft.write(self, &objects, &user, message)?;
        // Signing can wait for the user, who may stage something or switch branches meanwhile.
        let index_edits = draft.index_edits()?;
        for entry in index_edits.values().flatten() {
            tree::copy_object(&draft.user.repo, &user.repo, entry.id.0)?;
        }

        let head = user.repo.head()?;
        if head.name()? != branch || head.target() != Some(draft.parent) {
            return Err(Error::RepositoryBusy);
        }
        // The index comes first. After a kill here the change is staged, and committing again completes it.
        let mut index = read_when_free(&user.repo)?;
        let staged_before: Edits = index_edits.keys().map(|path| (path.clone(), staged_entry(&index, path))).collect();
        stage(&mut index, &index_edits)?;
        let note = format!("commit: {}", message.trim().lines().next().unwrap_or_default());
        // libgit2 cannot lock a branch in a reftable, but it can move one on condition that nobody else has.
        if let Err(error) = user.repo.reference_matching(&branch, commit, true, draft.parent, &note) {
            stage(&mut index, &staged_before)?;
            let is_busy = matches!(error.code(), ErrorCode::Modified | ErrorCode::Locked);
            return Err(if is_busy { Error::RepositoryBusy } else { error.into() });
        }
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
        // Git cannot have both `team` and `team/shop`.
        for branch in user.repo.branches(Some(BranchType::Local))? {
            let other = String::from_utf8_lossy(branch?.0.name_bytes()?).into_owned();
            if is_within(name, &other) || is_within(&other, name) {
                return Err(Error::BranchExists(other));
            }
        }
        let commit = draft.write(self, &objects, &user, message)?;
        user.repo.branch(name, &user.repo.find_commit(commit)?, false)?;
        Ok(commit.to_string())
    }

    pub(super) fn user_repository(&self) -> Result<UserRepository> {
        UserRepository::find(&self.project).ok_or_else(|| match Repository::discover(&self.project) {
            Ok(repo) if repo.object_format() != ObjectFormat::Sha1 => Error::Sha256Repository,
            // Such as one that belongs to another user, and is not listed under `safe.directory`.
            Err(error) if error.code() != ErrorCode::NotFound => Error::Git(error),
            _ => Error::NoRepository,
        })
    }

    pub(super) fn draft_commit(&self, objects: &Objects, change: &Change) -> Result<DraftCommit> {
        let user = self.user_repository()?;
        tree::keep_writes_in_memory(&user.repo)?;
        let (parent, parent_tree) =
            user.head().map(|head| (head.id(), ObjectId(head.tree_id()))).ok_or(Error::NoCommit)?;
        let index_fault = user.repo.index().err().map(|error| error.message().to_owned());
        if index_fault.is_some() {
            // libgit2 needs some index, in which it looks for attributes.
            let mut committed = Index::new()?;
            committed.read_tree(&user.repo.find_tree(parent_tree.0)?)?;
            user.repo.set_index(&mut committed)?;
        }
        let files = objects.differences(change)?;
        refuse_any(files_with_markers(&objects.repo, &files)?, Error::Markers)?;

        let mut committed = TreeReader::new(&user.repo, Some(parent_tree));
        let settings = user.repo.config()?;
        let has_file_modes = settings.get_bool("core.filemode").unwrap_or(true) && cfg!(unix);
        let has_links = settings.get_bool("core.symlinks").unwrap_or(true);
        let ignores_case = settings.get_bool("core.ignorecase").unwrap_or(false);
        let mut at_start = TreeReader::new(&objects.repo, Some(change.from.tree));
        let mut converted: BTreeMap<String, Difference> = BTreeMap::new();
        let mut lfs_files = Vec::new();
        for file in files {
            let mut path = join(&user.prefix, &file.path);
            if ignores_case {
                path = spelled_as_committed(&mut committed, &mut at_start, &user.prefix, &file.path)?;
            }
            for parent in parents(&path) {
                if committed.entry(parent)?.is_some_and(|entry| entry.mode == Mode::Submodule) {
                    return Err(Error::InSubmodule(file.path));
                }
            }
            let committed_mode = committed.file(&path)?.map(|entry| entry.mode);
            // Git for Windows checks a link out as a file that holds its target.
            let stands_for_link = !has_links && committed_mode == Some(Mode::Link);
            let committed_mode = committed_mode.filter(|mode| mode.is_file());
            let mut convert = |entry: Entry| -> Result<Entry> {
                let content = tree::read_blob(&objects.repo, Some(entry.id))?;
                if entry.mode == Mode::Link || stands_for_link {
                    return Ok(Entry { mode: Mode::Link, id: tree::write_blob(&user.repo, &content)? });
                }
                if Some(entry) == file.new {
                    lfs_files.extend(filters::lfs_place(&user.repo, &path, &content)?.map(|place| (place, entry.id)));
                }
                let mode = if has_file_modes { entry.mode } else { committed_mode.unwrap_or(Mode::File) };
                Ok(Entry { mode, id: filters::write_as_committed(&user.repo, &path, &content)? })
            };
            let old = file.old.map(&mut convert).transpose()?;
            let new = file.new.map(&mut convert).transpose()?;
            // The two halves of a renaming can come to one spelling.
            let difference = converted.entry(path.clone()).or_insert(Difference { path, old, new });
            difference.old = difference.old.or(old);
            difference.new = difference.new.or(new);
        }
        let converted: Vec<Difference> = converted.into_values().filter(|file| file.old != file.new).collect();
        // Merging against the change's own start keeps out the uncommitted work that it began with.
        let base = tree::edit(&user.repo, Some(parent_tree), &tree::old_sides(&converted))?;
        let merged = merge_trees(&user.repo, base, parent_tree, &converted)?;
        refuse_any(paths_of(merged.conflicts), Error::DoesNotApplyToHead)?;
        let tree = tree::edit(&user.repo, Some(parent_tree), &merged.edits)?;
        Ok(DraftCommit { user, parent, parent_tree, tree, lfs_files, index_fault })
    }
}

impl DraftCommit {
    fn identity(&self) -> Result<Signature<'static>> {
        self.user.repo.author_from_env().map_err(|_| Error::NoIdentity)
    }

    /// What the index needs, so that it holds the commit and still all that the user has staged.
    fn index_edits(&self) -> Result<Edits> {
        let repo = &self.user.repo;
        if let Some(cause) = &self.index_fault {
            return Err(Error::UnreadableIndex(cause.clone()));
        }
        let mut index = read_when_free(repo)?;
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
    fn write(&self, store: &FileStore, objects: &Objects, user: &UserRepository, message: &str) -> Result<Oid> {
        let message = git2::message_prettify(message, None)?;
        if message.is_empty() {
            return Err(Error::EmptyMessage);
        }
        let author = self.identity()?;
        let committer = user.repo.committer_from_env().unwrap_or_else(|_| author.clone());
        for (place, content) in self.lfs_files.iter().filter(|(place, _)| !place.exists()) {
            disk::write_atomically(place, &tree::read_blob(&objects.repo, Some(*content))?)?;
        }
        tree::copy_object(&self.user.repo, &user.repo, self.tree.0)?;
        if signing::is_wanted(user)? {
            let commit = NewCommit {
                tree: self.tree.0,
                parent: self.parent,
                author: &author,
                committer: &committer,
                message: &message,
            };
            return signing::write_signed(store, user, &commit);
        }
        let tree = user.repo.find_tree(self.tree.0)?;
        Ok(user.repo.commit(None, &author, &committer, &message, &tree, &[&user.repo.find_commit(self.parent)?])?)
    }
}

/// The path of a project's file in the repository. Where case is ignored, a name on disk can differ from the committed
/// one without Git noticing. A name that the change itself has brought is meant as it is.
fn spelled_as_committed(
    committed: &mut TreeReader,
    at_start: &mut TreeReader,
    prefix: &str,
    path: &str,
) -> Result<String> {
    let whole = join(prefix, path);
    let mut spelled = String::new();
    for way in parents(&whole).chain([whole.as_str()]) {
        let name = split(way).1;
        let in_project = way.get(prefix.len()..).unwrap_or_default().trim_start_matches('/');
        let was_there = in_project.is_empty() || at_start.entry(in_project)?.is_some();
        let names = committed.folder(&spelled)?;
        let mut chosen = name;
        if was_there && !names.contains_key(name) {
            let folded = name.to_lowercase();
            chosen = names.keys().find(|other| other.to_lowercase() == folded).map_or(name, String::as_str);
        }
        spelled = join(&spelled, chosen);
    }
    Ok(spelled)
}
