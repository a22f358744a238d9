//! Running a Check, and the commands that agents leave running.

mod again;
mod background;
mod ending;
mod powershell;
mod shell;

use std::path::Path;

use serde_json::json;

use crate::lab::processes::working_in;
use crate::lab::{Flow, flow};

/// The paths, with this command in their node `check`.
fn checking(paths: &str, command: &str) -> Flow {
    flow(paths).node("check", json!({"kind": "check", "command": command}))
}

/// Whether a `sleep` runs in the folder.
pub fn sleeps_in(folder: &Path) -> bool {
    !working_in(folder, |words| words.first().is_some_and(|program| program == "sleep")).is_empty()
}
