//! A private or hidden file stays so when a new file takes its place.

#[cfg(windows)]
mod windows;

#[cfg(windows)]
pub(super) use windows::keep;

/// Gives the new file the old one's permissions, but for the right to execute it, which `mode` decides.
#[cfg(unix)]
pub(super) fn keep(old: &std::path::Path, new: &std::path::Path, mode: super::tree::Mode) -> std::io::Result<()> {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::tree::Mode;

    let old_bits = fs::symlink_metadata(old)?.permissions().mode() & 0o777;
    let bits = match mode {
        Mode::Executable if old_bits & 0o100 != 0 => old_bits,
        // Whoever may read it may now execute it.
        Mode::Executable => old_bits | 0o100 | ((old_bits & 0o044) >> 2),
        _ => old_bits & !0o111,
    };
    fs::set_permissions(new, fs::Permissions::from_mode(bits))
}
