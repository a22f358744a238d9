//! The command line.

pub mod bridge;

use std::process::ExitCode;

pub fn main() -> ExitCode {
    bridge::main(std::env::args_os().skip(2).collect())
}
