//! Child processes that open no window and end with us.

use std::io;

use tokio::process::{Child, Command};

/// Dropping it kills the child. On Windows that takes the child's descendants along, and so does our own death.
pub struct Process {
    pub child: Child,
    #[cfg(windows)]
    _job: std::os::windows::io::OwnedHandle,
}

impl Process {
    /// The child gets a process group of its own, so that Ctrl+C in a terminal reaches only us.
    #[cfg(unix)]
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self { child: command.kill_on_drop(true).process_group(0).spawn()? })
    }

    #[cfg(windows)]
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
        use std::ptr::null;

        use windows_sys::Win32::System::JobObjects as jobs;
        use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

        // SAFETY: the call gives null or a new handle that nothing else owns.
        let job = unsafe { HandleOrNull::from_raw_handle(jobs::CreateJobObjectW(null(), null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        let child = command.kill_on_drop(true).creation_flags(CREATE_NO_WINDOW).spawn()?;
        let mut limits = jobs::JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = jobs::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (class, size) = (jobs::JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: both handles are open, and `limits` is the structure that `class` names.
        let joined = unsafe {
            jobs::SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size) != 0
                && jobs::AssignProcessToJobObject(job.as_raw_handle(), child.raw_handle().unwrap_or_default()) != 0
        };
        if !joined {
            // A child that has already ended cannot join, and need not.
            tracing::warn!(cause = %io::Error::last_os_error(), "a child is outside its job object");
        }
        Ok(Self { child, _job: job })
    }

    /// Runs the command to its end with no input, and collects both streams.
    pub async fn output(command: &mut Command) -> io::Result<std::process::Output> {
        use std::process::Stdio;
        let process = Self::spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        process.child.wait_with_output().await
    }
}
