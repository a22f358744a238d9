//! Standard output and standard error. A thread of their own writes them, so that a reader who does not read holds up
//! neither a run nor Ctrl+C.

use std::io::{self, ErrorKind, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use super::signal;

/// How long the reader gets for the rest of the output once the process has been asked to end.
const LAST_CHANCE: Duration = Duration::from_secs(2);

enum Job {
    Out(Vec<u8>),
    Err(String),
    /// Answered when all that came before it has been written.
    Flush(Sender<()>),
}

static FAILURE: OnceLock<io::Error> = OnceLock::new();

static JOBS: LazyLock<Sender<Job>> = LazyLock::new(|| {
    let (sender, jobs) = mpsc::channel();
    std::thread::spawn(move || jobs.into_iter().for_each(carry_out));
    sender
});

fn carry_out(job: Job) {
    match job {
        // Output with a gap in it could pass for whole.
        Job::Out(_) if FAILURE.get().is_some() => {}
        Job::Out(bytes) => {
            let mut out = io::stdout().lock();
            note_failure(out.write_all(&bytes).and_then(|()| out.flush()));
        }
        Job::Err(text) => {
            io::stderr().write_all(text.as_bytes()).ok();
        }
        Job::Flush(done) => {
            done.send(()).ok();
        }
    }
}

pub fn out(bytes: impl Into<Vec<u8>>) {
    JOBS.send(Job::Out(bytes.into())).ok();
}

pub fn err(text: String) {
    JOBS.send(Job::Err(text)).ok();
}

/// Takes the result of a write to standard output. A reader that has had enough and gone, as `head` does, is no failure.
pub fn note_failure(written: io::Result<()>) {
    if let Err(cause) = written
        && cause.kind() != ErrorKind::BrokenPipe
    {
        FAILURE.set(cause).ok();
    }
}

/// Why the output is not whole.
pub enum Incomplete {
    Failed(&'static io::Error),
    /// The process was asked to end while nobody read.
    Abandoned,
}

/// Waits until all has been written.
pub fn flush() -> Result<(), Incomplete> {
    let (sender, done) = mpsc::channel();
    JOBS.send(Job::Flush(sender)).ok();
    while done.recv_timeout(LAST_CHANCE) == Err(RecvTimeoutError::Timeout) {
        if signal::is_asked_to_end() {
            return Err(Incomplete::Abandoned);
        }
    }
    FAILURE.get().map_or(Ok(()), |cause| Err(Incomplete::Failed(cause)))
}
