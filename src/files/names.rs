//! Paths inside a project: strings with `/` between the names, and the empty string for the project's folder.

/// The program's folder in a project.
pub const OWN_FOLDER: &str = ".codex-orchestrator";

/// How a file's name begins until all of it is written.
pub(super) const TEMPORARY_PREFIX: &str = ".codex-orchestrator.tmp";

/// Agents write here by default, so this folder is never ignored, and stays when it is empty.
pub(super) const WORKSPACE: &str = "workspace";

/// Whether the system's usual file system takes `a` and `A` for one name.
pub(super) const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameRules {
    Unix,
    Windows,
}

impl NameRules {
    pub const HERE: Self = if cfg!(windows) { Self::Windows } else { Self::Unix };
}

/// Whether the path names an ordinary file below the project's folder, outside Git's folder and ours.
pub fn is_safe_path(path: &str, rules: NameRules) -> bool {
    path.split('/').all(|name| {
        let is_special = matches!(name, "" | "." | "..") || name.contains('\0') || is_protected(name);
        !is_special && (rules == NameRules::Unix || is_valid_on_windows(name))
    })
}

/// Whether some file system takes the name for `.git` or for our folder.
fn is_protected(name: &str) -> bool {
    if name.starts_with(|letter: char| letter.is_ascii() && !matches!(letter, '.' | 'g' | 'G')) {
        return false;
    }
    // HFS+ skips these invisible characters. NTFS drops a stream's name, and dots and spaces at the end.
    let is_invisible = |letter: &char| matches!(letter, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let visible = name.chars().filter(|letter| !is_invisible(letter));
    let plain: String = visible.take_while(|letter| !matches!(letter, ':' | '\\')).collect();
    matches!(plain.trim_end_matches(['.', ' ']).to_lowercase().as_str(), ".git" | "git~1" | OWN_FOLDER)
}

/// See <https://learn.microsoft.com/windows/win32/fileio/naming-a-file>.
fn is_valid_on_windows(name: &str) -> bool {
    if name.ends_with(['.', ' ']) || name.contains(|letter: char| letter < ' ' || r#"<>:"\|?*"#.contains(letter)) {
        return false;
    }
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_port = port.is_some_and(|number| number.chars().count() == 1 && "123456789¹²³".contains(number));
    !is_port && !matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
}

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, name].join("/") }
}

/// A path's folder and its last name.
pub(super) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The folders that hold the path, outermost first, without the project's folder.
pub(super) fn parents(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

/// Whether `path` is `place` or lies below it.
pub(super) fn is_within(path: &str, place: &str) -> bool {
    place.is_empty() || path.strip_prefix(place).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
