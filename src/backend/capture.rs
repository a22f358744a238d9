//! Capture mode: a message to an agent becomes a line in a file, and nothing is run.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::base::Msg;
use crate::msg;

/// Appends `{"at", "agent", "message"}` in one write, so that the lines of several processes never mix.
pub fn append(file: &Path, at: &str, agent: &str, message: &str) -> Result<(), Msg> {
    let line = format!("{}\n", serde_json::json!({"at": at, "agent": agent, "message": message}));
    let attempt = || -> io::Result<()> {
        fs::create_dir_all(file.parent().unwrap_or(file))?;
        File::options().create(true).append(true).open(file)?.write_all(line.as_bytes())
    };
    attempt().map_err(|cause| msg!("file-unwritable", path = file, cause = cause.to_string()))
}
