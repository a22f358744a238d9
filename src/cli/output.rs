//! How every command reads its arguments and prints.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Command, Parser};
use serde::Serialize;

use super::streams::{self, Incomplete};
use crate::base::Msg;
use crate::msg;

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
        let printed = error.print();
        if error.use_stderr() {
            return ExitCode::from(2);
        }
        streams::note_failure(printed);
        ExitCode::SUCCESS
    })
}

/// Waits for the output. A command whose output is not whole has not succeeded.
pub fn finish(code: ExitCode) -> ExitCode {
    let Err(incomplete) = streams::flush() else { return code };
    if let Incomplete::Failed(cause) = incomplete {
        warn(&msg!("cli-output-failed", cause = cause.to_string()));
        streams::flush().ok();
    }
    if code == ExitCode::SUCCESS { ExitCode::FAILURE } else { code }
}

/// Two spaces of indent, and raw UTF-8.
pub fn print_json(value: &impl Serialize) {
    print_serialised(serde_json::to_string_pretty(value));
}

pub fn print_line(value: &impl Serialize) {
    print_serialised(serde_json::to_string(value));
}

fn print_serialised(json: serde_json::Result<String>) {
    match json {
        Ok(json) => streams::out(json + "\n"),
        Err(cause) => streams::note_failure(Err(cause.into())),
    }
}

pub fn say(text: &str) {
    streams::out(printable(text) + "\n");
}

pub fn warn(msg: &Msg) {
    streams::err(printable(&msg.to_string()) + "\n");
}

/// A model's text must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "")
}
