//! Runs a Check's command in Codex's sandbox.

use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;

use super::read::{self, text};
use super::server::Server;
use super::write;
use crate::connector::Error;
use crate::model::chat::{CommandResult, Sandbox};

/// How many bytes are kept of the start and of the end of each of a command's streams.
const KEPT: (usize, usize) = (2_000, 6_000);

impl Server {
    pub async fn exec(&self, command: &str, sandbox: &Sandbox, limit: Duration) -> Result<CommandResult, Error> {
        self.need_sandbox()?;
        let mut params = json!({
            "cwd": write::path(&sandbox.folder),
            "sandboxPolicy": write::sandbox(sandbox),
            "timeoutMs": limit.as_millis() as u64,
        });
        if cfg!(windows) {
            let script = format!("try {{ [Console]::OutputEncoding = [Text.Encoding]::UTF8 }} catch {{}}\n{command}");
            params["command"] = json!(["powershell.exe", "-NoProfile", "-NonInteractive", "-Command", script]);
        } else {
            params["command"] = json!(["sh", "-c", command]);
            // Codex drops all that follows the cap, and a test run's verdict is at its end.
            params["outputBytesCap"] = 16_000_000.into();
        }
        let began = Instant::now();
        let reply = self.ask_within(limit + self.patience, "command/exec", params).await?;
        let exit_code = read::exit_code(&reply).filter(|code| *code != 124 || began.elapsed() < limit);
        let streams = [&reply["stdout"], &reply["stderr"]].map(|stream| both_ends(text(stream).trim_end()));
        Ok(CommandResult { exit_code, output: streams.join("\n").trim_matches('\n').into() })
    }
}

fn both_ends(output: &str) -> String {
    if output.len() <= KEPT.0 + KEPT.1 {
        return output.into();
    }
    let (start, end) = (output.floor_char_boundary(KEPT.0), output.ceil_char_boundary(output.len() - KEPT.1));
    format!("{}\n[…]\n{}", &output[..start], &output[end..])
}
