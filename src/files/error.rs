//! What can go wrong with files, and how the user is told.

use std::io;
use std::path::{Path, PathBuf};

use crate::base::{Arg, Msg, MsgKind};
use crate::msg;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Paths that are strings count from the project's folder, with `/`.
#[derive(Debug)]
pub enum Error {
    Io {
        path: PathBuf,
        source: io::Error,
    },
    Git(git2::Error),
    /// The change and the folder both changed these files. Nothing was written.
    Conflict(Vec<String>),
    /// The change would bring conflict markers into these files. Nothing was written.
    Markers(Vec<String>),
    /// The change touches files that the store cannot hold, and so could not restore. Nothing was written.
    LeftOut(Vec<String>),
    /// This file was edited after the plan was made. The folder is as it was, and a new plan may work.
    FolderChanged(String),
    /// The name means something else on this system, or leads through a link.
    UnsafePath(String),
    /// Applying failed half way for this reason, and the folder is as it was.
    TakenBack(Box<Error>),
    /// A change is half applied. [`FileStore::recover`](super::FileStore::recover) ends that.
    Interrupted,
    /// A change may be half applied, and the list of its steps cannot be trusted, as after a power cut.
    DamagedJournal,
    /// Another thread or process works in the copy.
    CopyInUse(PathBuf),
    /// This file was gone from a new working copy as soon as it had been written.
    LostInCopy(String),
    InvalidSetupFile {
        path: PathBuf,
        reason: String,
    },
    NoRepository,
    Sha256Repository,
    /// libgit2 reads neither a split nor a sparse index.
    UnreadableIndex(String),
    /// Another program has this lock on the index, or has left it behind.
    IndexLocked(PathBuf),
    /// The user's settings ask for a signature, and Git gave this reason for making none.
    NotSigned(String),
    NoCommit,
    NoIdentity,
    EmptyMessage,
    /// A merge, rebase or the like is under way in the user's repository.
    RepositoryBusy,
    /// The change builds on uncommitted work in these files.
    DoesNotApplyToHead(Vec<String>),
    /// The change collides with what the user has staged in these files.
    StagedConflict(Vec<String>),
    InSubmodule(String),
    /// Git would pass this file through a program, such as one that encrypts it.
    NeedsFilter(String),
    InvalidBranchName(String),
    BranchExists(String),
}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        Error::Git(error)
    }
}

/// Adds the path to an I/O error.
pub(super) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> AtPath<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| Error::Io { path: path.to_owned(), source: error.into() })
    }
}

impl From<Error> for Msg {
    fn from(error: Error) -> Self {
        match error {
            Error::Io { path, source } => msg!("files-io", path = &path, cause = source.to_string()),
            Error::Git(error) if is_failed_write(&error) => msg!("files-git-unwritten"),
            Error::Git(error) => msg!("files-git", cause = error.message()),
            Error::Conflict(paths) => msg!("files-conflict", paths = list(&paths)).of_kind(MsgKind::Conflict),
            Error::Markers(paths) => msg!("files-markers", paths = list(&paths)).of_kind(MsgKind::Conflict),
            Error::LeftOut(paths) => msg!("files-left-out", paths = list(&paths)),
            Error::FolderChanged(path) => msg!("files-folder-changed", path = path),
            Error::UnsafePath(path) => msg!("files-unsafe-path", path = path),
            Error::TakenBack(cause) => msg!("files-taken-back", cause = Msg::from(*cause)),
            Error::Interrupted => msg!("files-interrupted"),
            Error::DamagedJournal => msg!("files-damaged-journal"),
            Error::CopyInUse(path) => msg!("files-copy-in-use", path = &path),
            Error::LostInCopy(path) => msg!("files-lost-in-copy", path = path),
            Error::InvalidSetupFile { path, reason } => msg!("files-invalid-setup", path = &path, cause = reason),
            Error::NoRepository => msg!("files-no-repository").bad_input(),
            Error::Sha256Repository => msg!("files-sha256-repository").bad_input(),
            Error::UnreadableIndex(cause) => msg!("files-unreadable-index", cause = cause),
            Error::IndexLocked(path) => msg!("files-index-locked", path = &path),
            Error::NotSigned(cause) => msg!("files-not-signed", cause = cause),
            Error::NoCommit => msg!("files-no-commit").bad_input(),
            Error::NoIdentity => msg!("files-no-identity"),
            Error::EmptyMessage => msg!("files-empty-message").bad_input(),
            Error::RepositoryBusy => msg!("files-repository-busy"),
            Error::DoesNotApplyToHead(paths) => {
                msg!("files-not-on-head", paths = list(&paths)).of_kind(MsgKind::Conflict)
            }
            Error::StagedConflict(paths) => {
                msg!("files-staged-conflict", paths = list(&paths)).of_kind(MsgKind::Conflict)
            }
            Error::InSubmodule(path) => msg!("files-in-submodule", path = path),
            Error::NeedsFilter(path) => msg!("files-needs-filter", path = path),
            Error::InvalidBranchName(name) => msg!("files-invalid-branch", name = name).bad_input(),
            Error::BranchExists(name) => msg!("files-branch-exists", name = name).bad_input(),
        }
    }
}

/// When writing an object fails, as on a full disk, libgit2 has no message, or still that of its look-up beforehand.
fn is_failed_write(error: &git2::Error) -> bool {
    let has_no_reason = error.class() == git2::ErrorClass::None || error.message().starts_with("object not found");
    error.code() == git2::ErrorCode::GenericError && has_no_reason
}

fn list(paths: &[String]) -> Arg {
    const MOST_NAMED: usize = 10;
    if paths.len() <= MOST_NAMED {
        return paths.join(", ").into();
    }
    msg!("files-and-more", paths = paths[..MOST_NAMED].join(", "), count = paths.len() - MOST_NAMED).into()
}
