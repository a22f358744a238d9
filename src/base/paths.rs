//! How a path is written for people and for other programs.

use std::path::Path;

/// The path without the prefix `\\?\`, which Windows gives to a resolved path that is long or on a network drive.
/// Shells and most tools do not understand it, and in a glob its `?` stands for any letter.
pub fn plain(path: &Path) -> String {
    let text = path.to_string_lossy();
    if let Some(share) = text.strip_prefix(r"\\?\UNC\") {
        return format!(r"\\{share}");
    }
    // A volume without a drive letter has no other name.
    let on_drive = text.strip_prefix(r"\\?\").filter(|rest| rest.as_bytes().get(1) == Some(&b':'));
    on_drive.unwrap_or(&text).to_owned()
}
