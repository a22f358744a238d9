//! Finds a Codex that is new enough: the one that was named, or one on PATH or in a usual place.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use semver::Version;
use tokio::process::Command;

use super::Config;
use crate::connector::process::Process;
use crate::model::chat::Link;
use crate::msg;

/// The oldest series that is known to behave as the connector expects.
const MINIMUM: Version = Version::new(0, 177, 0);
const FILE: &str = if cfg!(windows) { "codex.exe" } else { "codex" };

/// The program and its version, or the link that says why there is none.
pub async fn find(config: &Config) -> Result<(PathBuf, Version), Link> {
    let mut first_refusal = None;
    for program in candidates(config) {
        let program = behind_shim(&program).unwrap_or(program);
        let refusal = match version(&program, config).await {
            Some(found) if (found.major, found.minor) >= (MINIMUM.major, MINIMUM.minor) => return Ok((program, found)),
            Some(found) => Link::TooOld(msg!(
                "codex-too-old",
                path = &program,
                found = found.to_string(),
                needed = MINIMUM.to_string()
            )),
            None => Link::Missing(msg!("codex-not-codex", path = &program)),
        };
        first_refusal.get_or_insert(refusal);
    }
    Err(first_refusal.unwrap_or_else(|| {
        Link::Missing(match &config.program {
            Some(named) => msg!("codex-not-there", path = named),
            None => msg!("codex-not-found"),
        })
    }))
}

async fn version(program: &Path, config: &Config) -> Option<Version> {
    let mut command = Command::new(program);
    command.arg("--version").envs(config.env.iter().cloned());
    let output = tokio::time::timeout(config.patience / 3, Process::output(&mut command)).await.ok()?.ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    text.lines().find_map(|line| line.strip_prefix("codex")?.split_whitespace().last()?.parse().ok())
}

fn candidates(config: &Config) -> Vec<PathBuf> {
    let variable = |name: &str| -> Option<OsString> {
        let given = config.env.iter().rfind(|(key, _)| key == name);
        given.map(|(_, value)| value.clone()).or_else(|| env::var_os(name))
    };
    let on_path = |name: &Path| -> Vec<PathBuf> {
        let found = which::which_in_all(name.to_owned(), variable("PATH"), env::current_dir().unwrap_or_default());
        found.map(Iterator::collect).unwrap_or_default()
    };
    if let Some(named) = &config.program {
        // Explorer's "Copy as path" adds the quotes.
        let named = named.to_str().map_or(named.as_path(), |text| Path::new(text.trim().trim_matches('"')));
        let named = if named.is_dir() { named.join("codex") } else { named.to_owned() };
        let shim = std::path::absolute(&named).ok().and_then(|named| behind_shim(&named));
        return shim.into_iter().chain(on_path(&named)).take(1).collect();
    }
    let under = |name: &str, rest: &str| variable(name).map(|base| Path::new(&base).join(rest));
    let mut folders: Vec<PathBuf> = if cfg!(windows) {
        let desktop = under("LOCALAPPDATA", r"OpenAI\Codex\bin");
        let releases = desktop.iter().flat_map(|folder| newest_first(folder)).map(Some).collect::<Vec<_>>();
        let usual = [under("APPDATA", "npm"), under("LOCALAPPDATA", r"Programs\OpenAI\Codex\bin"), desktop];
        usual.into_iter().chain(releases).flatten().collect()
    } else {
        [under("HOME", ".local/bin"), under("HOME", ".npm-global/bin")].into_iter().flatten().collect()
    };
    if cfg!(target_os = "macos") {
        // A program that Finder starts gets no PATH from the shell.
        let usual = ["/opt/homebrew/bin", "/usr/local/bin", "/Applications/Codex.app/Contents/Resources"];
        folders.extend(usual.map(PathBuf::from));
    }
    let usual = folders.into_iter().flat_map(|folder| on_path(&folder.join("codex")));
    on_path(Path::new("codex")).into_iter().chain(usual).collect()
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
