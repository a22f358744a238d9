//! The command line.

pub mod bridge;

use std::process::ExitCode;

pub fn main() -> ExitCode {
    if std::env::args_os().skip(1).all(|argument| argument == "--demo") {
        let opening = crate::ui::Opening { demo: std::env::args_os().len() > 1, ..Default::default() };
        return crate::ui::launch(crate::runtime::Options::from_env(), opening);
    }
    bridge::main(std::env::args_os().skip(2).collect())
}
