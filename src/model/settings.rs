//! The user's choices that hold for all projects.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Lang;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// `None` follows the system.
    pub language: Option<Lang>,
    /// Where Codex is, if it is not to be looked for.
    pub codex_program: Option<PathBuf>,
    /// The watchdog's limits, for workflows that set none.
    pub stall_seconds: u32,
    pub turn_seconds: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { language: None, codex_program: None, stall_seconds: 3 * 60, turn_seconds: 45 * 60 }
    }
}
