//! The `task-bridge` commands.

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs one command. `args` are those after the word `task-bridge`.
pub fn main(_args: Vec<OsString>) -> ExitCode {
    ExitCode::FAILURE
}
