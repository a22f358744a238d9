//! Signed commits, which the user's own Git makes: only it knows where its signing programs are.
//!
//! It runs outside the sandbox, and an agent may have written the repository's configuration. So it is given the
//! store as its repository, and of the user's repository only the objects and the choice of key.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use git2::{Config, ConfigLevel, Oid, Signature};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, Signal, System};

use crate::base::text::excerpt;
use crate::files::repository::UserRepository;
use crate::files::{Error, FileStore, Result};

const KEY_SETTINGS: [&str; 2] = ["user.signingkey", "gpg.format"];
const PROGRAM_SETTINGS: [&str; 5] =
    ["gpg.program", "gpg.openpgp.program", "gpg.x509.program", "gpg.ssh.program", "gpg.ssh.defaultkeycommand"];

pub(super) struct NewCommit<'a> {
    pub tree: Oid,
    pub parent: Oid,
    pub author: &'a Signature<'a>,
    pub committer: &'a Signature<'a>,
    pub message: &'a str,
}

pub(super) fn is_wanted(user: &UserRepository) -> Result<bool> {
    Ok(user.repo.config()?.get_bool("commit.gpgsign").unwrap_or(false))
}

/// Writes the commit to the user's repository, which has its tree already.
pub(super) fn write_signed(store: &FileStore, user: &UserRepository, commit: &NewCommit) -> Result<Oid> {
    let mut git = Command::new("git");
    git.current_dir(&store.folder).args(["--git-dir", "git"]);
    git.env("GIT_OBJECT_DIRECTORY", user.objects_folder()).env_remove("GIT_COMMON_DIR");
    // The message is UTF-8, whatever the user's own are.
    git.args(["-c", "i18n.commitEncoding=UTF-8"]);
    for setting in passed_settings(&user.repo.config()?) {
        git.arg("-c").arg(setting);
    }
    git.env("GIT_AUTHOR_NAME", commit.author.name()?).env("GIT_AUTHOR_EMAIL", commit.author.email()?);
    git.env("GIT_COMMITTER_NAME", commit.committer.name()?).env("GIT_COMMITTER_EMAIL", commit.committer.email()?);
    git.args(["commit-tree", "-S", "-p", &commit.parent.to_string(), &commit.tree.to_string()]);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut git,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
    let printed =
        run(&mut git, commit.message, store.signing_time).map_err(|cause| Error::NotSigned(cause.to_string()))?;
    Ok(Oid::from_str(printed.trim())?)
}

/// The user's own programs are passed too, since a conditional include may name them for this repository alone.
fn passed_settings(config: &Config) -> Vec<String> {
    let mut settings = Vec::new();
    for name in KEY_SETTINGS.into_iter().chain(PROGRAM_SETTINGS) {
        let Ok(entry) = config.get_entry(name) else { continue };
        let is_users = matches!(entry.level(), ConfigLevel::System | ConfigLevel::XDG | ConfigLevel::Global);
        if entry.has_value() && (is_users || KEY_SETTINGS.contains(&name)) {
            settings.push(format!("{name}={}", String::from_utf8_lossy(entry.value_bytes())));
        }
    }
    settings
}

/// The streams are files, since a key agent that Git starts would hold a pipe open.
fn run(git: &mut Command, input: &str, limit: Duration) -> io::Result<String> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    let mut child = git.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let began = Instant::now();
    loop {
        match child.try_wait()? {
            Some(status) if status.success() => return text_of(stdout),
            Some(_) => return Err(io::Error::other(excerpt(text_of(stderr)?.trim(), 400))),
            None if began.elapsed() < limit => std::thread::sleep(Duration::from_millis(10)),
            None => {
                kill_descendants(&child);
                child.kill()?;
                child.wait()?;
                return Err(io::ErrorKind::TimedOut.into());
            }
        }
    }
}

/// Ends the signing program, which would go on asking for a passphrase. Git has no process group of its own that could
/// be ended, since then that program could not read from the terminal.
fn kill_descendants(git: &Child) {
    let Ok(mut system) = System::new() else { return };
    let git = Pid::from_u32(git.id());
    let details = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[git]), true, details);
    // Without its time of start, no process can be told to be its child.
    let Some(process) = system.process(git).filter(|process| process.start_time() > 0) else { return };
    // So that it starts nothing more. Windows has no such signal.
    process.kill_with(Signal::Stop);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
    let mut parents: Vec<&Process> = system.process(git).into_iter().collect();
    let mut others: Vec<&Process> = system.processes().values().filter(|process| process.pid() != git).collect();
    while let Some(parent) = parents.pop() {
        // On Windows, an older process can name a dead parent whose number has been used again.
        let is_child =
            |other: &mut &Process| other.parent() == Some(parent.pid()) && other.start_time() >= parent.start_time();
        for child in others.extract_if(.., is_child) {
            child.kill();
            parents.push(child);
        }
    }
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
