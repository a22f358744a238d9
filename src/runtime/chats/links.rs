//! The files that an answer links to. A link is a model's text, so its file is only ever read or given to an editor.

use std::path::{Component, Path, PathBuf};

use crate::base::{Msg, text};
use crate::msg;
use crate::project::files;
use crate::runtime::runs::opening::start_editor;
use crate::runtime::runs::review::picture;
use crate::runtime::{Handle, Pending};

const MOST_MEGABYTES: u64 = 20;

#[derive(Clone, Debug, PartialEq)]
pub struct FileLink {
    pub path: PathBuf,
    /// Counted from 1.
    pub line: Option<u32>,
}

pub enum LinkedContent {
    Text(String),
    Picture(image::RgbaImage),
}

impl FileLink {
    /// Reads `path`, `path:12`, `path:12:5`, `path:12-14` and `path#L12`, each also as a `file://` address. `None` for
    /// an address of any other kind.
    pub fn parse(target: &str) -> Option<Self> {
        let target = without_percent_codes(target.strip_prefix("file://").unwrap_or(target));
        let (mut path, fragment) = target.split_once('#').unwrap_or((target.as_str(), ""));
        let mut line = fragment.strip_prefix('L').and_then(leading_number);
        let is_position = |end: &str| end.split('-').all(|number| number.parse::<u32>().is_ok());
        while let Some((start, end)) = path.rsplit_once(':').filter(|(_, end)| is_position(end)) {
            line = leading_number(end);
            path = start;
        }
        // An address writes a drive as `/C:/`.
        let has_drive =
            |path: &str| matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
        let path = path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(path);
        let has_scheme = if has_drive(path) { path[2..].contains(':') } else { path.contains(':') };
        (!path.is_empty() && !has_scheme).then(|| Self { path: path.into(), line })
    }

    /// The file, in the first of the folders that has it.
    fn find(&self, folders: &[PathBuf]) -> Result<PathBuf, Msg> {
        // Windows would sign in to any server that a path names, merely to look at it.
        let is_remote = crate::model::project::is_remote(&self.path);
        let leaves = self.path.components().any(|part| part == Component::ParentDir);
        if is_remote && (leaves || !folders.iter().any(|folder| self.path.starts_with(folder))) {
            return Err(msg!("file-link-remote", path = &self.path));
        }
        let mut candidates = folders.iter().map(|folder| folder.join(&self.path)).chain([self.path.clone()]);
        let found = candidates.find(|path| path.is_absolute() && path.is_file());
        found.ok_or_else(|| msg!("file-link-missing", path = &self.path))
    }
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

fn without_percent_codes(target: &str) -> String {
    let mut pieces = target.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|code| u8::from_str_radix(code, 16).ok()) {
            Some(byte) => {
                bytes.push(byte);
                bytes.extend(piece[2..].bytes());
            }
            None => {
                bytes.push(b'%');
                bytes.extend(piece.bytes());
            }
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|_| target.to_owned())
}

fn content(path: &Path) -> Result<LinkedContent, Msg> {
    let bytes = files::read_bytes(path, MOST_MEGABYTES)?;
    if let Some(picture) = picture(&bytes) {
        return Ok(LinkedContent::Picture(picture));
    }
    text::decode(&bytes).map(LinkedContent::Text).ok_or_else(|| msg!("file-not-text", path = path))
}

impl Handle {
    /// A relative path counts from the first of the `folders` that has such a file.
    pub fn read_link(&self, link: FileLink, folders: Vec<PathBuf>) -> Pending<LinkedContent> {
        self.blocking(move || content(&link.find(&folders)?))
    }

    pub fn open_link_in_editor(&self, link: FileLink, folders: Vec<PathBuf>) -> Pending<()> {
        self.blocking(move || start_editor(&link.find(&folders)?, link.line))
    }
}
