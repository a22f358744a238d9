//! Decides when the whole data file has to be read against its checksums, which takes a while for a large one.
//!
//! The last process to close the file notes how it left it. If the next one finds it so, and the last check is less
//! than a day old, it need not be read again. A crash or a change from outside makes the note wrong.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// A smaller file is checked in a moment, so it always is.
const LARGE: u64 = 16 << 20;

/// A failing disk changes bytes and leaves the file's time as it was.
const TRUSTED_FOR: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(PartialEq, Serialize, Deserialize)]
struct Note {
    length: u64,
    modified: SystemTime,
    checked: SystemTime,
}

fn note_path(path: &Path) -> PathBuf {
    path.with_extension("checked")
}

/// `None` for a small file.
fn note_for(path: &Path, checked: SystemTime) -> Option<Note> {
    let file = path.metadata().ok().filter(|file| file.len() >= LARGE)?;
    Some(Note { length: file.len(), modified: file.modified().ok()?, checked })
}

/// When the file was checked, if that still holds. Ask before opening it, since that changes its time.
pub(super) fn last_valid_check(path: &Path) -> Option<SystemTime> {
    let noted: Note = serde_json::from_slice(&std::fs::read(note_path(path)).ok()?).ok()?;
    let is_recent = noted.checked.elapsed().is_ok_and(|age| age < TRUSTED_FOR);
    (is_recent && note_for(path, noted.checked)? == noted).then_some(noted.checked)
}

/// Call it once the file is closed. Without the note the next start only takes longer, so a failure is not reported.
pub(super) fn leave_note(path: &Path, checked: SystemTime) {
    if let Some(json) = note_for(path, checked).and_then(|note| serde_json::to_vec(&note).ok()) {
        std::fs::write(note_path(path), json).ok();
    }
}
