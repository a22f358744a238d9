//! What the `TASK_BRIDGE_*` variables say about sending messages.

use std::path::PathBuf;
use std::time::Duration;

use super::folder::{self, path_variable, variable};
use crate::base::Msg;
use crate::msg;
use crate::project::files;

/// How messages are sent.
#[derive(Clone, Debug)]
pub struct Config {
    /// This program.
    pub program: PathBuf,
    /// Messages go into this file and nowhere else.
    pub capture: Option<PathBuf>,
    pub max_processes: usize,
    pub max_processes_per_agent: usize,
    pub reset_limit: Option<Duration>,
    /// Messages to Codex agents in 24 hours, 0 for any number.
    pub max_codex_turns: usize,
}

fn number(name: &str, usual: f64) -> Result<f64, Msg> {
    let Some(value) = variable(name) else { return Ok(usual) };
    let number = value.parse().ok().filter(|number| (0.0..1e9).contains(number));
    number.ok_or_else(|| msg!("ledger-bad-variable", name = name, value = value))
}

impl Config {
    pub fn from_environment() -> Result<Config, Msg> {
        let reset_limit = Duration::from_secs_f64(number("TASK_BRIDGE_OPENCLAW_RESET_TIMEOUT_SECONDS", 60.0)?);
        Ok(Config {
            program: std::env::current_exe().map_err(|cause| msg!("ledger-no-courier", cause = cause.to_string()))?,
            capture: path_variable("TASK_BRIDGE_CAPTURE_FILE")?,
            max_processes: number("TASK_BRIDGE_OPENCLAW_MAX_GLOBAL", 2.0)?.ceil() as usize,
            max_processes_per_agent: number("TASK_BRIDGE_OPENCLAW_MAX_PER_AGENT", 1.0)?.ceil() as usize,
            reset_limit: (!reset_limit.is_zero()).then_some(reset_limit),
            max_codex_turns: number("TASK_BRIDGE_CODEX_MAX_TURNS", 100.0)?.ceil() as usize,
        })
    }
}

/// From the environment, or `./.env`, or `~/.openclaw/.env`.
pub(super) fn user_chat_id() -> Option<String> {
    const NAME: &str = "TASK_BRIDGE_USER_CHAT_ID";
    let in_file = |path: PathBuf| {
        let text = files::read_text(&path, 1).ok()?;
        // Line by line, so that a broken entry of another program hides nothing.
        let mut entries = text.lines().filter_map(|line| dotenvy::from_read_iter(line.as_bytes()).next()?.ok());
        entries.find(|(name, value)| name == NAME && !value.is_empty()).map(|(_, value)| value)
    };
    variable(NAME)
        .or_else(|| in_file(".env".into()))
        .or_else(|| in_file(folder::user_folder().ok()?.join(".openclaw").join(".env")))
}
