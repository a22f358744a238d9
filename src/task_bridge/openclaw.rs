//! Messages to OpenClaw agents, through the `openclaw` command.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::base::{Msg, text};
use crate::msg;

/// Linux takes 128 KiB in one argument.
const LONGEST_ARGUMENT: usize = 100_000;

/// Clears the agent's session, and ends any turn in it.
pub fn reset(agent: &str, limit: Option<Duration>) -> Result<(), Msg> {
    run(agent, &["-m".as_ref(), "/reset".as_ref()], limit)
}

/// Returns when the agent's turn has ended.
pub fn send(agent: &str, message: &str) -> Result<(), Msg> {
    let with =
        |flag: &str, value: &OsStr| run(agent, &[flag.as_ref(), value, "--timeout".as_ref(), "0".as_ref()], None);
    // On Windows `openclaw` is a batch file, whose arguments hold no line break.
    if !cfg!(windows) && message.len() <= LONGEST_ARGUMENT && !message.contains('\0') {
        return with("-m", message.as_ref());
    }
    let mut file = tempfile::NamedTempFile::new().map_err(not_started)?;
    file.write_all(message.as_bytes()).map_err(not_started)?;
    with("--message-file", file.into_temp_path().as_os_str())
}

fn not_started(cause: io::Error) -> Msg {
    msg!("ledger-openclaw-not-started", cause = cause.to_string())
}

fn run(agent: &str, arguments: &[&OsStr], limit: Option<Duration>) -> Result<(), Msg> {
    let program = which::which("openclaw").map_err(|_| msg!("ledger-openclaw-missing"))?;
    let attempt = || -> io::Result<(Option<ExitStatus>, String)> {
        // Files, since a pipe stays open as long as any of the command's children lives.
        let output = tempfile::tempfile()?;
        let errors = tempfile::tempfile()?;
        let mut command = Command::new(program);
        // No console window.
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000);
        command.args(["agent", "--agent", agent]).args(arguments);
        let mut child = command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?;
        #[cfg(windows)]
        let _job = crate::backend::process::Job::around(std::os::windows::io::AsRawHandle::as_raw_handle(&child))?;
        let started = Instant::now();
        while limit.is_some() && child.try_wait()?.is_none() {
            if Some(started.elapsed()) >= limit {
                child.kill()?;
                return child.wait().map(|_| (None, String::new()));
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        let status = child.wait()?;
        let errors = last_words(errors)?;
        Ok((Some(status), if errors.is_empty() { last_words(output)? } else { errors }))
    };
    match attempt().map_err(not_started)? {
        (Some(status), _) if status.success() => Ok(()),
        (Some(status), output) => Err(msg!("ledger-openclaw-failed", status = status.to_string(), output = output)),
        (None, _) => {
            Err(msg!("ledger-openclaw-timeout", seconds = limit.unwrap_or_default().as_secs_f64().to_string()))
        }
    }
}

fn last_words(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(800)))?;
    file.read_to_end(&mut bytes)?;
    Ok(text::excerpt(&String::from_utf8_lossy(&bytes), 800))
}

/// The agent of each `openclaw agent --agent NAME` that runs on this machine.
pub fn busy_agents() -> Vec<String> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    let arguments = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, arguments);
    let found: HashMap<_, _> = (system.processes().iter())
        .filter_map(|(pid, process)| Some((*pid, (process.parent(), agent_in(process.cmd())?))))
        .collect();
    // A launcher and its child are one command.
    let first = found.values().filter(|(parent, _)| parent.is_none_or(|parent| !found.contains_key(&parent)));
    first.map(|(_, agent)| agent.clone()).collect()
}

fn agent_in(command_line: &[OsString]) -> Option<String> {
    let is_call = |words: &&[OsString]| {
        Path::new(&words[0]).file_stem().is_some_and(|name| name == "openclaw") && words[1..3] == ["agent", "--agent"]
    };
    command_line.windows(4).find(is_call).map(|words| words[3].to_string_lossy().into_owned())
}
