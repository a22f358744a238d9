//! Sets a working copy up so that the caller can run the repository's commit hooks there, in the sandbox.

use std::fs;
use std::path::{Path, PathBuf};

use git2::Repository;

use super::error::AtPath;
use super::index::stage;
use super::repository::UserRepository;
use super::tree::{self, Mode};
use super::{Change, Checkpoint, FileStore, ObjectId, Result, WorkingCopy, copy_git, disk};

/// In the order in which Git runs them.
const HOOKS_BEFORE_A_COMMIT: [&str; 3] = ["pre-commit", "prepare-commit-msg", "commit-msg"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hook {
    pub name: &'static str,
    /// In the user's repository. Usually a script with a `#!` line, which on Windows needs Git's `sh`.
    pub program: PathBuf,
    pub arguments: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct CommitHooks {
    /// Run them in this order, and do not commit if one fails.
    pub hooks: Vec<Hook>,
    /// Run them here. They may write to all of it, `.git` included.
    pub folder: PathBuf,
    message_file: PathBuf,
}

impl CommitHooks {
    /// The commit's message as the hooks have left it.
    pub fn message(&self) -> Result<String> {
        disk::read_text(&self.message_file).ok_or(std::io::ErrorKind::NotFound).at(&self.message_file)
    }
}

impl FileStore {
    /// Whether a commit has hooks to run first, and so needs a working copy.
    pub fn has_commit_hooks(&self) -> bool {
        UserRepository::find(&self.project).is_some_and(|user| !installed_hooks(&user).is_empty())
    }
}

impl WorkingCopy {
    /// Gives the copy `files`, the user's HEAD, and the change as all that is staged.
    pub fn prepare_commit_hooks(&self, files: &Checkpoint, change: &Change, message: &str) -> Result<CommitHooks> {
        self.bring_to(files)?;
        let objects = self.store.objects()?;
        let draft = self.store.draft_commit(&objects, change)?;
        let root = self.checkout_root();
        // Made anew, since a Check may have written to the old one.
        copy_git::make_checkout(&self.store, &draft.user, Some(ObjectId(draft.parent)), &root, files)?;
        let repo = Repository::open(&root)?;
        tree::copy_object(&draft.user.repo, &repo, draft.tree.0)?;
        let staged = tree::differences(&repo, Some(draft.parent_tree), Some(draft.tree))?;
        stage(&mut repo.index()?, &tree::new_sides(&staged))?;

        let message_file = root.join(".git").join("COMMIT_EDITMSG");
        fs::write(&message_file, git2::message_prettify(message, None)?).at(&message_file)?;
        let hooks = installed_hooks(&draft.user).into_iter().map(|(name, program)| {
            let file = message_file.display().to_string();
            let arguments = match name {
                "prepare-commit-msg" => vec![file, "message".to_owned()],
                "commit-msg" => vec![file],
                _ => Vec::new(),
            };
            Hook { name, program, arguments }
        });
        Ok(CommitHooks { hooks: hooks.collect(), folder: root, message_file })
    }
}

fn installed_hooks(user: &UserRepository) -> Vec<(&'static str, PathBuf)> {
    let folder = match user.repo.config().and_then(|config| config.get_path("core.hooksPath")) {
        Ok(folder) => user.root.join(folder),
        Err(_) => user.repo.commondir().join("hooks"),
    };
    let hooks = HOOKS_BEFORE_A_COMMIT.into_iter().map(|name| (name, folder.join(name)));
    hooks.filter(|(_, program)| is_runnable(program)).collect()
}

fn is_runnable(program: &Path) -> bool {
    let mode = fs::metadata(program).ok().as_ref().and_then(disk::mode_of);
    mode == Some(if cfg!(windows) { Mode::File } else { Mode::Executable })
}
