//! The output that only `task-bridge` commands have: a refusal with its exit code, and a long JSON array.

use std::process::ExitCode;

use crate::cli::output::warn;
use crate::cli::streams;
use crate::task_bridge::rules::Refusal;

/// How many bytes of an array are written at a time. Much larger pieces would each take fresh memory from the system.
const CHUNK: usize = 1 << 16;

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

/// Prints an array whose items are formatted already, as they come.
pub struct Array {
    chunk: String,
    is_empty: bool,
}

impl Array {
    pub fn start() -> Array {
        Array { chunk: String::new(), is_empty: true }
    }

    pub fn push(&mut self, json: &str) {
        self.chunk.push(if self.is_empty { '[' } else { ',' });
        self.is_empty = false;
        for line in json.split('\n') {
            self.chunk.push_str("\n  ");
            self.chunk.push_str(line);
        }
        if self.chunk.len() >= CHUNK {
            streams::out(self.chunk.as_str());
            self.chunk.clear();
        }
    }

    pub fn end(self) {
        streams::out(self.chunk + if self.is_empty { "[]\n" } else { "\n]\n" });
    }
}
