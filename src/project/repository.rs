//! Finds the Git repository of a folder, and the parts of it that a commit has to write.

use std::fs;
use std::path::{Path, PathBuf};

use super::files::{self, read_text, unreadable, unwritable};
use super::folder::refuse_link;
use crate::base::Msg;
use crate::files::blocking;
use crate::msg;

#[derive(Debug, Default)]
pub struct GitFolders {
    pub writable: Vec<PathBuf>,
    /// What names programs that the user's own Git would run later, outside the sandbox.
    pub protected: Vec<PathBuf>,
}

/// The top of the working tree that holds `folder`.
pub fn top(folder: &Path) -> Option<&Path> {
    blocking::assert_allowed();
    // While a command runs, the sandbox keeps an empty `.git` in its folder.
    folder.ancestors().find(|above| above.join(".git").is_file() || above.join(".git/HEAD").is_file())
}

/// What to open for commits in `folder`. Where there is no repository, one can be made.
pub fn folders_for_commits(folder: &Path) -> Result<GitFolders, Msg> {
    let top = top(folder);
    let dot_git = top.unwrap_or(folder).join(".git");
    refuse_link(&dot_git)?;
    let Some(top) = top else {
        return Ok(GitFolders { writable: vec![dot_git], protected: Vec::new() });
    };
    if dot_git.is_dir() {
        return main_folders(dot_git);
    }

    // An agent may have written this file, so it is believed only if the repository points back to the folder.
    let named = read_text(&dot_git, 1)?;
    let own = top.join(named.strip_prefix("gitdir:").unwrap_or(&named).trim());
    let own = dunce::canonicalize(&own).map_err(|cause| unreadable(&own, cause))?;
    let leads_to = |path: &str, wanted: &Path| is_same(&own.join(path.trim()), wanted);
    let read = |name: &str| fs::read_to_string(own.join(name)).unwrap_or_default();

    let common = own.parent().filter(|parent| parent.ends_with("worktrees")).and_then(Path::parent);
    if let Some(common) = common
        && common.join("HEAD").is_file()
        && leads_to(&read("gitdir"), &dot_git)
    {
        return linked_folders(common, &own);
    }
    let config = read("config");
    let mut work_trees = config.lines().filter_map(|line| line.trim().strip_prefix("worktree = "));
    if work_trees.any(|path| leads_to(path.trim_matches('"'), top)) {
        return main_folders(own);
    }
    Err(msg!("sandbox-git-foreign", path = &dot_git))
}

/// For a repository's main working tree, or a submodule.
fn main_folders(git: PathBuf) -> Result<GitFolders, Msg> {
    // This file would make Git take its hooks and settings from another folder. It cannot be protected while it is
    // absent: the sandbox would put an empty one there, on which Git gives up.
    let redirection = git.join("commondir");
    if redirection.symlink_metadata().is_ok() {
        return Err(msg!("sandbox-git-redirected", path = &redirection));
    }
    let hooks = git.join("hooks");
    refuse_link(&hooks)?;
    fs::create_dir_all(&hooks).map_err(|cause| unwritable(&hooks, cause))?;
    let mut protected = vec![hooks, git.join("config"), worktree_settings(&git)?];
    protected.extend(existing(&git, ["modules", "worktrees"]));
    Ok(GitFolders { writable: vec![git], protected })
}

/// Git locks `packed-refs` in the common folder for nearly every change, so that whole folder has to be writable.
fn linked_folders(common: &Path, own: &Path) -> Result<GitFolders, Msg> {
    let mut folders = main_folders(common.to_owned())?;
    let worktrees = common.join("worktrees");
    // The Windows sandbox cannot open a folder inside a protected one, so the other worktrees are named one by one.
    folders.protected.retain(|path| *path != worktrees);
    let others = fs::read_dir(&worktrees).map_err(|cause| unreadable(&worktrees, cause))?;
    folders.protected.extend(others.flatten().map(|entry| entry.path()).filter(|other| other != own));
    folders.protected.extend(existing(common, ["HEAD", "index"]));
    folders.protected.extend(existing(own, ["commondir", "gitdir", "modules"]));
    folders.protected.push(worktree_settings(own)?);
    folders.writable.push(own.to_owned());
    Ok(folders)
}

/// Made empty if it is absent. To protect an absent file, the Windows sandbox would leave a folder in its place.
fn worktree_settings(git: &Path) -> Result<PathBuf, Msg> {
    let file = git.join("config.worktree");
    refuse_link(&file)?;
    if !file.exists() {
        files::write(&file, "")?;
    }
    Ok(file)
}

/// Those of these entries of the folder that are there, and are no links.
fn existing<const N: usize>(folder: &Path, names: [&str; N]) -> impl Iterator<Item = PathBuf> {
    names.map(|name| folder.join(name)).into_iter().filter(|path| path.exists() && !path.is_symlink())
}

fn is_same(one: &Path, other: &Path) -> bool {
    matches!((dunce::canonicalize(one), dunce::canonicalize(other)), (Ok(one), Ok(other)) if one == other)
}
