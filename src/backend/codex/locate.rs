//! Finds a Codex that is new enough: the one that was named, or one on PATH, in a usual place, or on
//! the login shell's PATH.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use semver::Version;
use tokio::process::Command;

use super::Config;
use crate::backend::process::Process;
use crate::backend::search::{on_path, variable};
use crate::model::chat::Link;
use crate::msg;

/// The oldest series that is known to behave as the backend expects.
const MINIMUM: Version = Version::new(0, 177, 0);
const FILE: &str = if cfg!(windows) { "codex.exe" } else { "codex" };

/// Where the desktop apps for macOS keep their Codex, newest layout first.
const IN_MACOS_APPS: [&str; 3] =
    ["ChatGPT.app/Contents/Resources/codex-cli/bin", "ChatGPT.app/Contents/Resources", "Codex.app/Contents/Resources"];

/// The program and its version, or the link that says why there is none.
pub async fn find(config: &Config) -> Result<(PathBuf, Version), Link> {
    let mut refusals = Vec::new();
    if let Some(found) = first_usable(candidates(config), config, &mut refusals).await {
        return Ok(found);
    }
    if config.program.is_none() {
        let installed = on_path(Path::new("codex"), login_path(config).await);
        if let Some(found) = first_usable(installed, config, &mut refusals).await {
            return Ok(found);
        }
    }
    Err(refusals.into_iter().next().unwrap_or_else(|| {
        Link::Missing(match &config.program {
            Some(named) => msg!("codex-not-there", path = named),
            None => msg!("codex-not-found"),
        })
    }))
}

async fn first_usable(programs: Vec<PathBuf>, config: &Config, refusals: &mut Vec<Link>) -> Option<(PathBuf, Version)> {
    for program in programs {
        let program = behind_shim(&program).unwrap_or(program);
        refusals.push(match version(&program, config).await {
            Some(found) if (found.major, found.minor) >= (MINIMUM.major, MINIMUM.minor) => {
                return Some((program, found));
            }
            Some(found) => Link::TooOld(msg!(
                "codex-too-old",
                path = &program,
                found = found.to_string(),
                needed = MINIMUM.to_string()
            )),
            None => Link::Missing(msg!("codex-not-codex", path = &program)),
        });
    }
    None
}

/// The PATH that the user has in a terminal. A program that the desktop starts lacks what nvm and its like add there,
/// and they add it only in an interactive shell.
#[cfg(unix)]
async fn login_path(config: &Config) -> Option<OsString> {
    use std::os::unix::ffi::OsStringExt;
    use std::process::Stdio;

    use tokio::io::{AsyncBufReadExt, BufReader};

    const MARK: &str = "ORCHESTRATOR_PATH_FOLLOWS";
    let mut command = Command::new(variable(&config.env, "SHELL")?);
    command.args(["-i", "-l", "-c", &format!("echo {MARK}; /usr/bin/printenv PATH")]).envs(config.env.iter().cloned());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut shell = Process::spawn_without_terminal(&mut command).ok()?;
    // A start-up file may print anything, or leave a process that keeps the pipe open.
    let mut lines = BufReader::new(shell.child.stdout.take()?).split(b'\n');
    let reading = async {
        while !lines.next_segment().await.ok()??.ends_with(MARK.as_bytes()) {}
        lines.next_segment().await.ok()?
    };
    tokio::time::timeout(config.patience / 6, reading).await.ok()?.map(OsString::from_vec)
}

/// On Windows every program gets the user's PATH.
#[cfg(windows)]
async fn login_path(_config: &Config) -> Option<OsString> {
    None
}

async fn version(program: &Path, config: &Config) -> Option<Version> {
    let mut command = Command::new(program);
    command.arg("--version").envs(config.env.iter().cloned());
    let output = tokio::time::timeout(config.patience / 3, Process::output(&mut command)).await.ok()?.ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    text.lines().find_map(|line| line.strip_prefix("codex")?.split_whitespace().last()?.parse().ok())
}

/// The programs to try, best first.
fn candidates(config: &Config) -> Vec<PathBuf> {
    let on_path = |name: &Path| on_path(name, variable(&config.env, "PATH"));
    if let Some(named) = &config.program {
        // Explorer's "Copy as path" adds the quotes.
        let named = named.to_str().map_or(named.as_path(), |text| Path::new(text.trim().trim_matches('"')));
        let named = if named.is_dir() { named.join("codex") } else { named.to_owned() };
        let shim = std::path::absolute(&named).ok().and_then(|named| behind_shim(&named));
        return shim.into_iter().chain(on_path(&named)).take(1).collect();
    }
    let usual = usual_folders(config).into_iter().flat_map(|folder| on_path(&folder.join("codex")));
    on_path(Path::new("codex")).into_iter().chain(usual).collect()
}

/// Where installers put Codex. A program that the desktop starts often lacks these on its PATH.
fn usual_folders(config: &Config) -> Vec<PathBuf> {
    let under = |name: &str, rest: &str| variable(&config.env, name).map(|base| Path::new(&base).join(rest));
    let mut folders = Vec::new();
    if cfg!(windows) {
        folders.extend(under("APPDATA", "npm"));
        folders.extend(under("LOCALAPPDATA", r"Programs\OpenAI\Codex\bin"));
        if let Some(desktop_app) = under("LOCALAPPDATA", r"OpenAI\Codex\bin") {
            let releases = newest_first(&desktop_app);
            folders.push(desktop_app);
            folders.extend(releases);
        }
        // The folders below are not searched here: on Windows, any user can make `\Applications`.
        return folders;
    }
    folders.extend(under("HOME", ".local/bin"));
    folders.extend(under("HOME", ".npm-global/bin"));
    if cfg!(target_os = "macos") {
        folders.extend(["/opt/homebrew/bin", "/usr/local/bin"].map(PathBuf::from));
    }
    for applications in [Some("/Applications".into()), under("HOME", "Applications")].into_iter().flatten() {
        folders.extend(IN_MACOS_APPS.map(|folder| applications.join(folder)));
    }
    folders
}

fn newest_first(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    entries.sort_by_cached_key(|entry| entry.metadata().and_then(|about| about.modified()).ok());
    entries.iter().rev().map(fs::DirEntry::path).collect()
}

/// The native program that a package manager's link or script (`codex`, `codex.cmd`, `codex.ps1`) would start
/// through Node.
fn behind_shim(shim: &Path) -> Option<PathBuf> {
    let mut script = dunce::canonicalize(shim).ok()?;
    if !script.ends_with("codex.js") {
        fs::metadata(&script).ok().filter(|about| about.len() < 64_000)?;
        let text = fs::read_to_string(&script).ok()?;
        let quoted = text.split('"').find(|part| part.ends_with("codex.js"))?.replace('\\', "/");
        // It begins with the shim's word for its own folder, such as `%dp0%` or `$basedir`.
        script = dunce::canonicalize(script.parent()?.join(quoted.split_once('/')?.1)).ok()?;
    }
    let package = script.parent()?.parent()?;
    let system = match env::consts::OS {
        "windows" => "win32",
        "macos" => "darwin",
        other => other,
    };
    let homes = [package.join("node_modules/@openai"), package.parent()?.to_owned()];
    let builds = homes.iter().flat_map(|home| ["x64", "arm64"].map(|cpu| home.join(format!("codex-{system}-{cpu}"))));
    let targets = builds.flat_map(|build| newest_first(&build.join("vendor")));
    targets.map(|target| target.join("bin").join(FILE)).find(|program| program.is_file())
}
