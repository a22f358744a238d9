//! The output that only `task-bridge` commands have: a refusal with its exit code, and a long JSON array.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::process::ExitCode;

use crate::cli::output::warn;
use crate::ledger::Refusal;

/// Says why, and gives the exit code: 2 refused, 3 not found, 4 locked.
pub fn refuse(refusal: Refusal) -> ExitCode {
    let code = match refusal {
        Refusal::Invalid(_) => 2,
        Refusal::NotFound(_) => 3,
        Refusal::Busy(_) => 4,
    };
    warn(&refusal.into());
    ExitCode::from(code)
}

/// Prints an array whose items are formatted already, without holding them all.
pub struct Array {
    out: BufWriter<StdoutLock<'static>>,
    is_empty: bool,
}

impl Array {
    pub fn start() -> Array {
        Array { out: BufWriter::with_capacity(1 << 17, io::stdout().lock()), is_empty: true }
    }

    pub fn push(&mut self, json: &str) {
        self.out.write_all(if std::mem::take(&mut self.is_empty) { b"[" } else { b"," }).ok();
        for line in json.split('\n') {
            self.out.write_all(b"\n  ").and_then(|()| self.out.write_all(line.as_bytes())).ok();
        }
    }

    pub fn end(mut self) {
        self.out.write_all(if self.is_empty { b"[]\n" } else { b"\n]\n" }).ok();
    }
}
