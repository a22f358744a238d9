//! The console on Windows. The program is a console program, since shells wait for no other kind.

use windows_sys::Win32::System::Console::{
    FreeConsole, GetConsoleProcessList, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
};

/// Closes the console that a double click has opened, and keeps a shell's. From Windows 11 24H2 on, the manifest
/// stops it from opening at all.
pub(super) fn close_own() {
    let mut attached = [0; 2];
    // SAFETY: the buffer has the length that is given, and nothing keeps the standard handles.
    unsafe {
        if GetConsoleProcessList(attached.as_mut_ptr(), attached.len() as u32) == 1 {
            FreeConsole();
            for stream in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
                SetStdHandle(stream, std::ptr::null_mut());
            }
        }
    }
}
