//! The variables of commands: secrets are kept from them, and package managers get caches that they can write.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::user_config::UserConfig;
use crate::backend::codex::Config;
use crate::base::Msg;
use crate::files::replacing;
use crate::model::access::Network;
use crate::model::chat::Sandbox;
use crate::msg;

/// The names of secrets, in any case. `*` is at an end, and stands for any text.
const SECRETS: [&str; 20] = [
    "*KEY",
    "*_KEYS",
    "*ACCESSKEY*",
    "*_KEY_*",
    "*APIKEY*",
    "*TOKEN",
    "*_TOKENS",
    "*TOKEN_*",
    "*SECRET*",
    "*PASSWORD*",
    "*PASSWD*",
    "*PASSPHRASE*",
    "*_PASS",
    "*_PASS_*",
    "*DBPASS",
    "*_PW",
    "*_PWD",
    "*_PAT",
    "*_AUTH",
    "*CREDENTIAL*",
];

/// These name Git's settings, and Git gives up if one is missing.
const NO_SECRET: &str = "GIT_CONFIG_KEY_*";

/// Caches that a tool can fill again, each with its folder.
const CACHES: [(&str, &str); 6] = [
    ("XDG_CACHE_HOME", "xdg"),
    ("npm_config_cache", "npm"),
    ("BUN_INSTALL_CACHE_DIR", "bun"),
    ("PIP_CACHE_DIR", "pip"),
    ("UV_CACHE_DIR", "uv"),
    ("GOCACHE", "go-build"),
];

/// What the user has installed below their own `XDG_CACHE_HOME`, and commands would no longer find.
const INSTALLED: [(&str, &str); 4] = [
    ("PLAYWRIGHT_BROWSERS_PATH", "ms-playwright"),
    ("COREPACK_HOME", "node/corepack"),
    ("POETRY_VIRTUALENVS_PATH", "pypoetry/virtualenvs"),
    ("HF_HOME", "huggingface"),
];

/// The variables that Codex was started with.
pub struct Environment {
    variables: BTreeMap<String, PathBuf>,
    home: PathBuf,
    /// The commands' temporary folder.
    pub scratch: PathBuf,
}

/// The variables that lead package managers to caches which they can write, and keep them off the network.
#[derive(Default)]
pub struct Caches {
    pub variables: BTreeMap<&'static str, String>,
}

impl Caches {
    fn set(&mut self, name: &'static str, folder: &Path) {
        self.variables.insert(name, folder.to_string_lossy().into_owned());
    }
}

impl Environment {
    pub fn of(config: &Config) -> Self {
        let all = std::env::vars_os().chain(config.env.iter().cloned());
        let variables: BTreeMap<String, PathBuf> =
            all.map(|(name, value)| (name.to_string_lossy().into_owned(), value.into())).collect();
        let home = if cfg!(windows) { None } else { variables.get("HOME").cloned() };
        let scratch = config.scratch();
        Self {
            home: home.or_else(dirs::home_dir).unwrap_or_default(),
            scratch: dunce::canonicalize(&scratch).unwrap_or(scratch),
            variables,
        }
    }

    /// A path of the user's configuration, which may begin with `~`.
    pub fn expand(&self, path: &str) -> PathBuf {
        Path::new(path).strip_prefix("~").map_or_else(|_| path.into(), |rest| self.home.join(rest))
    }

    pub fn codex_home(&self) -> PathBuf {
        let home = self.folder("CODEX_HOME", ".codex");
        dunce::canonicalize(&home).unwrap_or(home)
    }

    /// The folder that the variable names, or else the usual one in the home folder.
    fn folder(&self, name: &str, usual: &str) -> PathBuf {
        let named = self.variables.get(name).filter(|path| path.is_absolute());
        named.cloned().unwrap_or_else(|| self.home.join(usual))
    }

    /// The names and patterns of the variables that commands do not get.
    pub fn secrets(&self, sandbox: &Sandbox, user: &UserConfig) -> Vec<String> {
        let is_passed = |name: &String| {
            matches(NO_SECRET, name) || sandbox.variables.iter().any(|listed| listed.eq_ignore_ascii_case(name))
        };
        let mut withheld: Vec<String> = user.provider_keys().filter(|name| !is_passed(name)).cloned().collect();
        for pattern in SECRETS {
            let known = self.variables.keys().chain(&sandbox.variables);
            let (passed, secret): (Vec<&String>, Vec<&String>) =
                known.filter(|name| matches(pattern, name)).partition(|name| is_passed(name));
            // Codex knows no exception to a pattern. A pattern is better, as it also covers the user's shell profile.
            if passed.is_empty() {
                withheld.push(pattern.to_owned());
            } else {
                withheld.extend(secret.into_iter().cloned());
            }
        }
        withheld.extend(self.variables.keys().filter(|name| is_numbered_secret(name) && !is_passed(name)).cloned());
        withheld
    }

    /// Makes the project's cache folder. The user's own stay read-only: their programs run what is in them. It is one
    /// folder for all tools, since each writable folder makes every turn slower.
    pub fn caches(&self, sandbox: &Sandbox) -> Result<Caches, Msg> {
        let mut caches = Caches::default();
        // In a turn, a call to a host that is not listed fails the whole command.
        if sandbox.network != Network::All {
            caches.variables.insert("npm_config_update_notifier", "false".into());
            caches.variables.insert("npm_config_audit", "false".into());
            caches.variables.insert("PIP_DISABLE_PIP_VERSION_CHECK", "1".into());
        }
        let Some(cache) = &sandbox.cache else { return Ok(caches) };
        let unwritable = |cause: io::Error| msg!("file-unwritable", path = cache, cause = cause.to_string());
        fs::create_dir_all(cache).map_err(unwritable)?;

        for (name, folder) in CACHES {
            caches.set(name, &cache.join(folder));
        }
        for (name, folder) in INSTALLED {
            let installed = self.folder("XDG_CACHE_HOME", ".cache").join(folder);
            if !self.variables.contains_key(name) && installed.is_dir() {
                caches.set(name, &installed);
            }
        }

        // Without a network an empty store is of no use, whereas these two can build from the user's, read-only.
        let is_online = sandbox.network != Network::None;
        let users_cargo = self.folder("CARGO_HOME", ".cargo");
        if is_online || cache.join("registry/cache").is_dir() || !users_cargo.is_dir() {
            // We write here, and could not in a subfolder: a command might put a link in its place.
            copy_settings(&users_cargo.join("config.toml"), cache).map_err(unwritable)?;
            caches.set("CARGO_HOME", cache);
        }
        let go = cache.join("go");
        if is_online || go.join("pkg/mod/cache/download").is_dir() {
            caches.set("GOPATH", &go);
            caches.set("GOMODCACHE", &go.join("pkg/mod"));
        }
        Ok(caches)
    }
}

/// The key and the value of the setting that keeps the secrets from commands, besides what the user excludes.
pub fn exclusion(secrets: &[String], user: &UserConfig) -> (String, Value) {
    let mut withheld = secrets.to_vec();
    // npm reads this name in any case, so the user's own could win over ours, which is set afterwards.
    withheld.push("npm_config_cache".to_owned());
    // Codex has two notations. One takes the place of the other, and a list takes the place of a list.
    let policy = user.shell_environment_policy.as_ref();
    let (key, value) = match policy.filter(|policy| policy.exclude.is_some() || policy.include_only.is_some()) {
        Some(policy) => {
            withheld.extend(policy.exclude.iter().flatten().cloned());
            ("exclude", json!(withheld))
        }
        None => ("filters", withheld.iter().map(|name| (name.to_uppercase(), "exclude")).collect()),
    };
    (format!("shell_environment_policy.{key}"), value)
}

/// A Check's shell reads the user's start-up files after Codex has set its variables. These tell its wrapper how to
/// undo that: a regular expression for the names to unset, and the commands that set ours again.
pub fn for_check_wrapper(secrets: &[String], caches: &Caches) -> [(&'static str, String); 2] {
    let names: Vec<String> = secrets.iter().map(|pattern| pattern.replace('*', "[A-Z0-9_]*")).collect();
    let quoted = caches.variables.iter().filter_map(|(name, value)| Some((name, shlex::try_quote(value).ok()?)));
    let exports = quoted.map(|(name, value)| format!("export {name}={value};")).collect();
    [("ORCHESTRATOR_WITHHELD", names.join("|")), ("ORCHESTRATOR_EXPORTS", exports)]
}

/// Whether it is a name like `API_TOKEN2`, which no pattern of Codex's tells from `TOKENIZER`.
fn is_numbered_secret(name: &str) -> bool {
    let stem = name.trim_end_matches(|character: char| character.is_ascii_digit() || character == '_');
    stem != name && SECRETS.iter().any(|pattern| matches(pattern, stem))
}

fn matches(pattern: &str, name: &str) -> bool {
    let name = name.to_uppercase();
    let word = pattern.trim_matches('*');
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => name.contains(word),
        (true, false) => name.ends_with(word),
        (false, _) => name.starts_with(word),
    }
}

/// Gives our Cargo home the user's mirrors and linker. A link in the copy's place is replaced, not followed.
fn copy_settings(settings: &Path, cargo_home: &Path) -> io::Result<()> {
    let mut copy = tempfile::NamedTempFile::new_in(cargo_home)?;
    copy.write_all(&fs::read(settings).unwrap_or_default())?;
    replacing::put_in_place(copy, &cargo_home.join("config.toml"))
}
