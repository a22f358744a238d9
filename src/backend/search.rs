//! What the searches for Codex and for Claude Code have in common.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The variable as a child gets it that is started with `given` on top of our own.
pub fn variable(given: &[(OsString, OsString)], name: &str) -> Option<OsString> {
    let given = given.iter().rfind(|(key, _)| key == name);
    given.map(|(_, value)| value.clone()).or_else(|| env::var_os(name))
}

pub fn on_path(name: &Path, path: Option<OsString>) -> Vec<PathBuf> {
    let found = which::which_in_all(name.to_owned(), path, env::current_dir().unwrap_or_default());
    found.map(Iterator::collect).unwrap_or_default()
}
