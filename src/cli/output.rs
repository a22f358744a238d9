//! How every command reads its arguments and prints.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Command, Parser};
use serde::Serialize;

use crate::model::Msg;

/// Parses the words after the command's name. A flag may be cut to a unique prefix, and its last value counts.
/// `describe` adds the help texts, and is called only when help is asked for.
pub fn parse<T: Parser>(words: &[OsString], describe: fn(Command) -> Command) -> Result<T, ExitCode> {
    let read = |command: Command| {
        let words = std::iter::once(command.get_name().into()).chain(words.iter().cloned()).collect::<Vec<OsString>>();
        T::from_arg_matches(&command.infer_long_args(true).args_override_self(true).try_get_matches_from(words)?)
    };
    let wants_help =
        |kind| matches!(kind, ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand);
    let parsed = match read(T::command()) {
        Err(error) if wants_help(error.kind()) => read(describe(T::command())),
        parsed => parsed,
    };
    parsed.map_err(|error| {
        error.print().ok();
        ExitCode::from(if error.use_stderr() { 2 } else { 0 })
    })
}

// A reader that has gone, as `head` does, is no error of ours: the results of writing are dropped.

/// Two spaces of indent, and raw UTF-8.
pub fn print_json(value: &impl Serialize) {
    writeln!(io::stdout(), "{}", serde_json::to_string_pretty(value).unwrap_or_default()).ok();
}

pub fn print_line(value: &impl Serialize) {
    writeln!(io::stdout(), "{}", serde_json::to_string(value).unwrap_or_default()).ok();
}

pub fn say(text: &str) {
    writeln!(io::stdout(), "{}", printable(text)).ok();
}

pub fn warn(msg: &Msg) {
    writeln!(io::stderr(), "{}", printable(&msg.to_string())).ok();
}

/// A model's text must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "")
}
