//! Finds the user's Claude Code, and asks it for its version, its login and the place of its transcripts.

use std::path::{Path, PathBuf};
use std::process::Output;

use semver::Version;
use tokio::process::Command;

use super::Config;
use super::protocol::AuthStatus;
use super::record::unwritable;
use crate::backend::Error;
use crate::backend::process::Process;
use crate::backend::search::{on_path, variable};
use crate::base::text::excerpt;
use crate::msg;

/// The oldest that is known to leave `@path` and `/word` in our messages alone, and to store what we look for.
const MINIMUM: Version = Version::new(2, 1, 358);

pub struct Installation {
    pub program: PathBuf,
    pub status: AuthStatus,
}

/// Runs nothing.
pub fn find(config: &Config) -> Result<PathBuf, Error> {
    let on_path = |name: &Path| on_path(name, variable(&config.env, "PATH")).into_iter().next().map(behind_shim);
    if let Some(named) = variable(&config.env, "CLAUDE_BIN").filter(|named| !named.is_empty()) {
        let named = Path::new(&named);
        return on_path(named).ok_or_else(|| Error::refused(msg!("claude-not-there", path = named)));
    }
    // A program that the desktop starts lacks these on its PATH.
    let usual =
        [("HOME", ".local/bin"), ("HOME", ".npm-global/bin"), ("USERPROFILE", ".local/bin"), ("APPDATA", "npm")];
    let mut folders = Vec::new();
    for (base, rest) in usual {
        folders.extend(variable(&config.env, base).map(|base| Path::new(&base).join(rest)));
    }
    if cfg!(target_os = "macos") {
        folders.extend(["/opt/homebrew/bin", "/usr/local/bin"].map(PathBuf::from));
    }
    let found =
        on_path(Path::new("claude")).or_else(|| folders.iter().find_map(|folder| on_path(&folder.join("claude"))));
    found.ok_or_else(|| Error::refused(msg!("claude-not-found")))
}

/// On Windows npm installs a batch file, which would put `cmd` between us and the arguments.
fn behind_shim(program: PathBuf) -> PathBuf {
    let native = program.with_file_name("node_modules").join("@anthropic-ai/claude-code/bin/claude.exe");
    if cfg!(windows) && native.is_file() { native } else { program }
}

pub async fn examine(config: &Config) -> Result<Installation, Error> {
    let program = find(config)?;
    std::fs::create_dir_all(&config.folder).map_err(|cause| unwritable(&config.folder, cause))?;
    let printed = run(&program, &["--version"], config).await?.stdout;
    let printed = String::from_utf8_lossy(&printed);
    let version = printed.trim().strip_suffix(" (Claude Code)").and_then(|version| Version::parse(version).ok());
    let version = version.ok_or_else(|| Error::refused(msg!("claude-not-claude", path = &program)))?;
    if version < MINIMUM {
        let needed = MINIMUM.to_string();
        return Err(Error::refused(msg!(
            "claude-too-old",
            path = &program,
            found = version.to_string(),
            needed = needed
        )));
    }
    // It ends with an error code if nobody is signed in, and prints the status all the same.
    // A turn reads no settings, so a key that is named only there does not count.
    let output = run(&program, &["--setting-sources=", "auth", "status"], config).await?;
    let Ok(status) = serde_json::from_slice(&output.stdout) else {
        let cause = excerpt(&String::from_utf8_lossy(&output.stderr), 400);
        return Err(Error::refused(msg!("claude-unstartable", path = &program, cause = cause)));
    };
    Ok(Installation { program, status })
}

async fn run(program: &Path, arguments: &[&str], config: &Config) -> Result<Output, Error> {
    let mut command = Command::new(program);
    command.args(arguments).envs(config.env.iter().cloned()).current_dir(&config.folder);
    match tokio::time::timeout(config.patience / 3, Process::output(&mut command)).await {
        Ok(Ok(output)) => Ok(output),
        Ok(Err(cause)) => Err(Error::refused(msg!("claude-unstartable", path = program, cause = cause.to_string()))),
        Err(_) => Err(Error::refused(msg!("claude-silent"))),
    }
}
