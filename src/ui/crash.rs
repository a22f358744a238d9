//! What the user is told when the program cannot go on.

use std::panic::PanicHookInfo;
use std::path::Path;

use crate::runtime::log_files::{log_folder, start_logging};
use crate::t;

/// Begins to log, and makes a panic of the window or the runtime end the program with a dialog.
pub(super) fn keep_logs(home: &Path) {
    start_logging(home);
    let folder = log_folder(home);
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let thread = std::thread::current();
        tracing::error!(
            thread = thread.name(),
            place = panic.location().map(ToString::to_string),
            "panic: {}",
            gist(panic)
        );
        print(panic);
        if matches!(thread.name(), Some("main" | "runtime")) {
            report(t!("shell-crashed", path = &folder));
            std::process::exit(101);
        }
    }));
}

/// A panic's message up to the first value that it quotes, which could be a chat's text.
fn gist<'a>(panic: &'a PanicHookInfo<'_>) -> &'a str {
    panic.payload_as_str().and_then(|message| message.split(['`', '"', '\'']).next()).unwrap_or_default()
}

/// Says it on the console and in a native dialog. The dialog has a thread of its own, since it would otherwise
/// run the event loop of a window that has just failed.
pub(super) fn report(text: String) {
    eprintln!("{text}");
    let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title(t!("app-name"));
    let dialog = dialog.set_description(text);
    std::thread::spawn(move || dialog.show()).join().ok();
}
