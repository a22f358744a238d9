//! Child processes that open no window and end with us.
//!
//! On Unix the process group is tokio's own option. The `process-wrap` crate could replace the job object below, but
//! it brings a second version of the `windows` crates, and its `wait` lasts until every descendant has ended.

use std::io;
#[cfg(windows)]
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle, RawHandle};
use std::process::{Output, Stdio};

use tokio::process::{Child, Command};

/// A variable of each Codex that we start, by which `mcp` knows that an agent has started it.
pub const AGENT_MARK: &str = "CODEX_ORCHESTRATOR_AGENT";

/// Dropping it kills the child.
pub struct Process {
    pub child: Child,
    #[cfg(windows)]
    _job: Job,
}

impl Process {
    /// The child gets a process group of its own, so that Ctrl+C in a terminal reaches only us.
    #[cfg(unix)]
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self { child: command.kill_on_drop(true).process_group(0).spawn()? })
    }

    /// For a child that goes on working when its input closes, and so does not notice that we were killed.
    /// It must be started on a thread that lasts. On macOS it can outlive us all the same.
    pub fn spawn_bound(command: &mut Command) -> io::Result<Self> {
        // SAFETY: `prctl` takes plain numbers here, and may be called between fork and exec.
        #[cfg(target_os = "linux")]
        unsafe {
            command.pre_exec(|| match libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) {
                -1 => Err(io::Error::last_os_error()),
                _ => Ok(()),
            });
        }
        Self::spawn(command)
    }

    /// For an interactive shell, which would otherwise take our terminal over, or stop until it gets it.
    #[cfg(unix)]
    pub fn spawn_without_terminal(command: &mut Command) -> io::Result<Self> {
        // SAFETY: `setsid` takes no arguments, and may be called between fork and exec.
        unsafe {
            command.pre_exec(|| if libc::setsid() == -1 { Err(io::Error::last_os_error()) } else { Ok(()) });
        }
        Ok(Self { child: command.kill_on_drop(true).spawn()? })
    }

    #[cfg(windows)]
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let no_window = windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;
        let child = command.kill_on_drop(true).creation_flags(no_window).spawn()?;
        Ok(Self { _job: Job::around(child.raw_handle().unwrap_or_default())?, child })
    }

    /// Runs the command to its end with no input, and collects both streams.
    pub async fn output(command: &mut Command) -> io::Result<Output> {
        let process = Self::spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        process.child.wait_with_output().await
    }
}

/// Kills a child and all its descendants when it is dropped, or when we die.
#[cfg(windows)]
pub struct Job(OwnedHandle);

#[cfg(windows)]
impl Job {
    pub(crate) fn around(child: RawHandle) -> io::Result<Self> {
        use std::ptr::null;

        use windows_sys::Win32::System::JobObjects as jobs;

        // SAFETY: the call gives null or a new handle that nothing else owns.
        let handle = unsafe { HandleOrNull::from_raw_handle(jobs::CreateJobObjectW(null(), null())) };
        let job = Self(handle.try_into().map_err(|_| io::Error::last_os_error())?);
        let mut limits = jobs::JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = jobs::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let class = jobs::JobObjectExtendedLimitInformation;
        let size = size_of_val(&limits) as u32;
        // SAFETY: the system checks both handles, and `limits` is the structure that `class` names.
        let joined = unsafe {
            jobs::SetInformationJobObject(job.0.as_raw_handle(), class, (&raw const limits).cast(), size) != 0
                && jobs::AssignProcessToJobObject(job.0.as_raw_handle(), child) != 0
        };
        if !joined {
            // A child that has already ended cannot join, and need not.
            tracing::warn!(cause = %io::Error::last_os_error(), "a child is outside its job object");
        }
        Ok(job)
    }
}
