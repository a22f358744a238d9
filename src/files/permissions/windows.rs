//! Copies a file's attributes and its access list on Windows.
//!
//! `ReplaceFileW` would do that too, but it renames twice, and a kill in between would leave no file of that name.

use std::fs::{self, File};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetFileSecurityW, GetSecurityDescriptorControl, SE_DACL_AUTO_INHERIT_REQ,
    SE_DACL_PROTECTED, SetFileSecurityW, SetSecurityDescriptorControl,
};
use windows_sys::Win32::Storage::FileSystem::{
    DELETE, FILE_ATTRIBUTE_ARCHIVE, FILE_ATTRIBUTE_HIDDEN, FILE_ATTRIBUTE_NOT_CONTENT_INDEXED, FILE_ATTRIBUTE_SYSTEM,
    SetFileAttributesW,
};

use crate::files::replacing::when_unlocked;
use crate::files::tree::Mode;

/// Read-only is not among them, since it is in the way of renaming. `disk::replace` sets it afterwards.
const KEPT_ATTRIBUTES: u32 = FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM | FILE_ATTRIBUTE_NOT_CONTENT_INDEXED;

pub(in crate::files) fn keep(old: &Path, new: &Path, _mode: Mode) -> io::Result<()> {
    let new_name = WideName::of(new)?;
    let attributes = fs::symlink_metadata(old)?.file_attributes() & KEPT_ATTRIBUTES;
    if attributes != 0 {
        // SAFETY: the name ends with a NUL. A drive that has no such attributes refuses, which does no harm.
        unsafe { SetFileAttributesW(new_name.0.as_ptr(), attributes | FILE_ATTRIBUTE_ARCHIVE) };
    }

    // Some drives have no access lists, and most files have the one that any new file inherits.
    let Some(mut list) = AccessList::of(&WideName::of(old)?) else { return Ok(()) };
    if AccessList::of(&new_name).is_some_and(|inherited| inherited == list) {
        return Ok(());
    }
    // Under a list that forbids deleting, the new file could be neither renamed nor removed again.
    when_unlocked(|| File::options().access_mode(DELETE).open(old))?;
    match list.give_to(&new_name) {
        // Network drives often let nobody set a list. That matters if the file was closed off from its folder's.
        Err(_) if !list.is_protected() => Ok(()),
        given => given,
    }
}

/// A path as the system takes it, of any length and with a NUL at its end.
struct WideName(Vec<u16>);

impl WideName {
    fn of(path: &Path) -> io::Result<Self> {
        Ok(Self(fs::canonicalize(path)?.as_os_str().encode_wide().chain([0]).collect()))
    }
}

/// A self-relative security descriptor that holds only the list. It has to be aligned to four bytes.
#[derive(PartialEq)]
struct AccessList(Vec<u32>);

impl AccessList {
    fn of(name: &WideName) -> Option<Self> {
        let name = name.0.as_ptr();
        let mut bytes = 0;
        // SAFETY: the name ends with a NUL. Without a buffer, the call only tells the size that it needs.
        unsafe { GetFileSecurityW(name, DACL_SECURITY_INFORMATION, null_mut(), 0, &mut bytes) };
        if bytes == 0 {
            return None;
        }
        let mut buffer = vec![0u32; bytes.div_ceil(4) as usize];
        let start = buffer.as_mut_ptr().cast();
        // SAFETY: the buffer has at least `bytes` bytes.
        let is_read = unsafe { GetFileSecurityW(name, DACL_SECURITY_INFORMATION, start, bytes, &mut bytes) } != 0;
        is_read.then_some(Self(buffer))
    }

    /// Whether it inherits nothing from the folder.
    fn is_protected(&mut self) -> bool {
        let mut control = 0;
        let mut revision = 0;
        // SAFETY: the buffer holds a descriptor that the system has written.
        unsafe { GetSecurityDescriptorControl(self.0.as_mut_ptr().cast(), &mut control, &mut revision) };
        control & SE_DACL_PROTECTED != 0
    }

    fn give_to(&mut self, name: &WideName) -> io::Result<()> {
        let descriptor = self.0.as_mut_ptr().cast();
        // SAFETY: the buffer holds a descriptor that the system has written, and the name ends with a NUL.
        let is_given = unsafe {
            // Without this request, Windows drops the mark by which the list follows later changes to its folder's.
            SetSecurityDescriptorControl(descriptor, SE_DACL_AUTO_INHERIT_REQ, SE_DACL_AUTO_INHERIT_REQ);
            SetFileSecurityW(name.0.as_ptr(), DACL_SECURITY_INFORMATION, descriptor) != 0
        };
        if is_given { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}
