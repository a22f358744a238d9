//! The request to end the process: Ctrl+C or SIGTERM.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::signal;
use tokio::sync::SetOnce;

use super::Exit;
use crate::base::Msg;
use crate::msg;

/// How long an orderly end may take. It can be stuck behind another process's lock, and ending abruptly loses nothing.
const GRACE: Duration = Duration::from_secs(15);

static ASKED: SetOnce<()> = SetOnce::const_new();

static HAS_DEADLINE: AtomicBool = AtomicBool::new(true);

/// From now on the request does not end the process at once. It is heard on a thread that nothing else can block.
pub fn listen() -> Result<(), Msg> {
    static STARTED: OnceLock<io::Result<()>> = OnceLock::new();
    let started = STARTED.get_or_init(start_listener).as_ref();
    started.copied().map_err(|cause| msg!("runtime-unstartable", cause = cause.to_string()))
}

/// Lets the orderly end take as long as it needs, for work that must not be left half done.
pub fn lift_deadline() {
    HAS_DEADLINE.store(false, Ordering::Relaxed);
}

pub fn is_asked_to_end() -> bool {
    ASKED.initialized()
}

pub async fn asked_to_end() {
    ASKED.wait().await;
}

fn start_listener() -> io::Result<()> {
    let tokio = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let request = {
        let _inside = tokio.enter();
        next_request()?
    };
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        tokio.block_on(request);
        ASKED.set(()).ok();
        std::thread::sleep(GRACE);
        if HAS_DEADLINE.load(Ordering::Relaxed) {
            std::process::exit(Exit::Failed as i32);
        }
    })?;
    Ok(())
}

fn next_request() -> io::Result<impl Future<Output = ()> + use<>> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) = (signal::windows::ctrl_c()?, signal::windows::ctrl_break()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
