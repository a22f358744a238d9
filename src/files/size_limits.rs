//! How much a checkpoint may hold, and what goes first when a folder holds more.

use std::collections::BTreeMap;

use super::names::is_within;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeLimits {
    pub file_bytes: u64,
    /// For one checkpoint. A file counts as 4 KB at least, since that is what it takes on the disk.
    pub total_bytes: u64,
}

impl Default for SizeLimits {
    fn default() -> Self {
        Self { file_bytes: 50 << 20, total_bytes: 2 << 30 }
    }
}

pub(super) fn space_for(size: u64) -> u64 {
    size.max(4096)
}

pub(super) struct SizedFile {
    pub path: String,
    pub space: u64,
    /// Tracked by Git, or in the run's first checkpoint.
    pub is_counted: bool,
}

/// A few files and folders that together take `excess` bytes or more. The largest go first, and counted files last.
pub(super) fn choose_left_out(files: &[SizedFile], mut excess: u64) -> Vec<String> {
    let mut chosen = Vec::new();
    let mut remaining: Vec<&SizedFile> = files.iter().collect();
    let mut folder = String::new();
    while excess > 0 && !remaining.is_empty() {
        let parts = parts_of(&folder, &remaining);
        let Some((path, part)) = parts.into_iter().max_by_key(|(_, part)| (part.uncounted_space, part.space)) else {
            folder.clear();
            continue;
        };
        let is_mixed = part.uncounted_space > 0 && part.uncounted_space < part.space;
        // Where one part of a folder is enough, the folder's other files can stay.
        let has_large_part = || parts_of(path, &remaining).values().any(|inner| inner.space >= excess);
        if is_mixed || has_large_part() {
            folder = path.to_owned();
            continue;
        }
        excess = excess.saturating_sub(part.space);
        remaining.retain(|file| !is_within(&file.path, path));
        chosen.push(path.to_owned());
        folder.clear();
    }
    chosen
}

#[derive(Default)]
struct Part {
    space: u64,
    uncounted_space: u64,
}

/// The files and folders directly in `folder`.
fn parts_of<'a>(folder: &str, files: &[&'a SizedFile]) -> BTreeMap<&'a str, Part> {
    let name_begins = if folder.is_empty() { 0 } else { folder.len() + 1 };
    let mut parts: BTreeMap<&str, Part> = BTreeMap::new();
    for file in files.iter().filter(|file| file.path != folder && is_within(&file.path, folder)) {
        let end = file.path[name_begins..].find('/').map_or(file.path.len(), |length| name_begins + length);
        let part = parts.entry(&file.path[..end]).or_default();
        part.space += file.space;
        if !file.is_counted {
            part.uncounted_space += file.space;
        }
    }
    parts
}
