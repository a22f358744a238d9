//! The `filesystem` table of our profiles: what commands may write, and what they may not read.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::environment::Environment;
use super::system::{Backend, System};
use super::user_config::{Mode, UserConfig, UserRules, WORKSPACE_ROOTS};
use crate::base::Msg;
use crate::base::paths::plain;
use crate::model::chat::Sandbox;
use crate::msg;

/// Codex takes a path with one of these for a glob.
const GLOB_SIGNS: [char; 4] = ['*', '?', '[', ']'];

/// The rules that readers and writers share, and the user's folders that writers get besides.
pub struct Rules<'a> {
    sandbox: &'a Sandbox,
    environment: &'a Environment,
    shared: Table,
    users_writable: Vec<PathBuf>,
}

#[derive(Clone, Default)]
struct Table {
    paths: BTreeMap<PathBuf, Mode>,
    /// Entries in Codex's own notation, by their key and the path or glob below it.
    verbatim: BTreeMap<(String, String), Mode>,
    glob_depth: Option<u64>,
}

impl<'a> Rules<'a> {
    pub fn new(
        sandbox: &'a Sandbox,
        user: &UserConfig,
        environment: &'a Environment,
        system: System,
    ) -> Result<Self, Msg> {
        let mut rules = Self { sandbox, environment, shared: Table::default(), users_writable: Vec::new() };
        rules.take_over(&user.rules());
        if system.backend == Backend::WindowsUnelevated {
            rules.shared.paths.retain(|_, mode| *mode != Mode::Deny);
            rules.shared.verbatim.retain(|_, mode| *mode != Mode::Deny);
            rules.shared.verbatim.insert((":root".into(), ".".into()), Mode::Read);
        } else if let Some(data) = &sandbox.data_folder {
            rules.hide_data(data, system.backend)?;
        }
        Ok(rules)
    }

    pub fn for_reader(&self) -> Value {
        let mut table = self.shared.clone();
        if Sandbox::READERS_HAVE_SCRATCH {
            table.allow_writing(self.sandbox.cache.iter().chain([&self.environment.scratch]));
        }
        table.paths.entry(self.sandbox.folder.clone()).or_insert(Mode::Read);
        table.into_json(&self.sandbox.folder)
    }

    pub fn for_writer(&self) -> Value {
        let sandbox = self.sandbox;
        let mut table = self.shared.clone();
        let own = [sandbox.folder.clone(), self.environment.scratch.clone()];
        table.allow_writing(own.iter().chain(&sandbox.also_writable).chain(&sandbox.cache).chain(&self.users_writable));
        for path in &sandbox.protected {
            table.restrict(path.clone(), Mode::Read);
        }
        // Its rules and hooks say what runs outside the sandbox.
        let codex_home = self.environment.codex_home();
        if codex_home.starts_with(&sandbox.folder) && codex_home != sandbox.folder {
            table.restrict(codex_home, Mode::Read);
        }
        table.into_json(&sandbox.folder)
    }

    fn project(&self) -> &'a Path {
        self.sandbox.project.as_ref().unwrap_or(&self.sandbox.folder)
    }

    fn take_over(&mut self, user: &UserRules) {
        self.shared.glob_depth = user.glob_depth;
        let roots = user.roots.iter().filter(|(_, enabled)| **enabled).map(|(root, _)| self.environment.expand(root));
        let mut roots: Vec<PathBuf> = roots.collect();
        roots.extend([self.project().to_owned(), self.sandbox.folder.clone()]);

        for ((place, below), &mode) in &user.entries {
            if place == WORKSPACE_ROOTS {
                for root in &roots {
                    self.take_entry(root, below, mode);
                }
            } else if place.starts_with(':') {
                // Places such as `:root` and `:slash_tmp` are never writable here.
                self.shared.verbatim.insert((place.clone(), below.clone()), mode.max(Mode::Read));
            } else if place.contains(GLOB_SIGNS) && mode == Mode::Deny {
                self.shared.verbatim.insert((place.clone(), below.clone()), mode);
            } else {
                self.take_entry(&self.environment.expand(place.trim_end_matches("/**")), below, mode);
            }
        }
        self.repeat_bans_in_copy();
        if self.project() != self.sandbox.folder {
            self.shared.paths.entry(self.project().to_owned()).or_insert(Mode::Read);
        }
    }

    /// A working copy has the project's files under another path, where the user's bans would miss them.
    fn repeat_bans_in_copy(&mut self) {
        let Some(copy) = &self.sandbox.copy else { return };
        let project = self.project();
        for (path, mode) in self.shared.paths.clone() {
            let real = dunce::canonicalize(&path).unwrap_or_else(|_| path.clone());
            let inside = path.strip_prefix(project).or_else(|_| real.strip_prefix(project));
            if let (Ok(inside), Mode::Deny) = (inside, mode) {
                self.shared.restrict(copy.join(inside), mode);
            }
        }
        for ((glob, below), mode) in self.shared.verbatim.clone() {
            let inside = glob.strip_prefix(&escaped(project)).filter(|inside| inside.starts_with(['/', '\\']));
            if let (Some(inside), Mode::Deny) = (inside, mode) {
                self.shared.verbatim.insert((format!("{}{inside}", escaped(copy)), below), mode);
            }
        }
    }

    fn take_entry(&mut self, base: &Path, below: &str, mode: Mode) {
        if below.contains(GLOB_SIGNS) && mode == Mode::Deny {
            self.shared.verbatim.insert((format!("{}/{below}", escaped(base)), ".".into()), mode);
            return;
        }
        let path: PathBuf = base.join(below.trim_end_matches("/**")).components().collect();
        let real = dunce::canonicalize(&path).unwrap_or_else(|_| path.clone());
        let overlaps = |other: &Path| real.starts_with(other) || other.starts_with(&real);
        let data = self.sandbox.data_folder.as_deref();
        if mode == Mode::Deny {
            self.shared.restrict(path, mode);
        } else if data.is_some_and(|data| real.starts_with(data)) || real == self.sandbox.folder {
            // What holds there is for us and the project's settings to say.
        } else if mode == Mode::Read {
            self.shared.restrict(path, mode);
        } else if !real.starts_with(&self.sandbox.folder) {
            let holds_tmp = dunce::canonicalize("/tmp").is_ok_and(|tmp| tmp.starts_with(&real));
            if !overlaps(self.project()) && !data.is_some_and(overlaps) && !holds_tmp {
                self.users_writable.push(real.clone());
            }
            self.shared.restrict(real, Mode::Read);
        }
    }

    /// Any read ban also makes Codex keep a command in the sandbox that a saved "always allow" rule would let out.
    fn hide_data(&mut self, data: &Path, backend: Backend) -> Result<(), Msg> {
        let sandbox = self.sandbox;
        let mut needed = vec![self.project().to_owned()];
        needed.extend(sandbox.also_readable.iter().cloned());
        if backend == Backend::WindowsElevated {
            // A ban there is an entry in the folder's access list. It holds for all that is below, and for every run.
            needed.push(self.environment.scratch.clone());
            needed.extend(sandbox.also_writable.iter().cloned());
            // `files` has other turns' working copies, and hard links that share their list with the user's Git packs.
            needed.extend(["runs", "cache", "files"].map(|name| data.join(name)));
        } else {
            // Below a ban, Codex on Linux mounts only writable folders. Inside those, it does keep a folder read-only.
            for folder in &sandbox.handoffs {
                self.shared.paths.extend(folder.parent().map(|around| (around.to_owned(), Mode::Write)));
                self.shared.restrict(folder.clone(), Mode::Read);
            }
        }
        self.hide_all_but(data, &needed)
    }

    /// Bans the folder, or if something in it is needed, all else that is in it now.
    fn hide_all_but(&mut self, folder: &Path, needed: &[PathBuf]) -> Result<(), Msg> {
        if !needed.iter().any(|path| path.starts_with(folder)) {
            self.shared.restrict(folder.to_owned(), Mode::Deny);
            return Ok(());
        }
        let unreadable = |cause: std::io::Error| msg!("file-unreadable", path = folder, cause = cause.to_string());
        for entry in fs::read_dir(folder).map_err(unreadable)? {
            let path = entry.map_err(unreadable)?.path();
            if !needed.contains(&path) && path != self.sandbox.folder {
                self.hide_all_but(&path, needed)?;
            }
        }
        Ok(())
    }
}

impl Table {
    fn allow_writing<'a>(&mut self, folders: impl Iterator<Item = &'a PathBuf>) {
        for folder in folders {
            if self.paths.get(folder) != Some(&Mode::Deny) {
                self.paths.insert(folder.clone(), Mode::Write);
            }
        }
    }

    /// Of two modes for one path, the stricter holds.
    fn restrict(&mut self, path: PathBuf, mode: Mode) {
        let known = self.paths.entry(path).or_insert(mode);
        *known = mode.max(*known);
    }

    fn into_json(mut self, folder: &Path) -> Value {
        let mut named_as_they_are = BTreeSet::new();
        for (path, mode) in self.paths {
            let text = plain(&path);
            let inside = path.strip_prefix(folder).ok().map(|inside| inside.to_string_lossy().replace('\\', "/"));
            let key = match inside {
                Some(inside) if inside.is_empty() => (WORKSPACE_ROOTS.into(), ".".into()),
                Some(inside) if !inside.contains(GLOB_SIGNS) => (WORKSPACE_ROOTS.into(), inside),
                _ if !text.contains(GLOB_SIGNS) => (text, ".".into()),
                _ => {
                    named_as_they_are.insert(text.clone());
                    (text, ".".into())
                }
            };
            self.verbatim.insert(key, mode);
        }

        let mut places: BTreeMap<String, BTreeMap<String, Mode>> = BTreeMap::new();
        for ((place, below), mode) in self.verbatim {
            places.entry(place).or_default().insert(below, mode);
        }
        let mut table = json!({});
        for (place, parts) in places {
            // Codex takes a key with a plain mode for a glob, and one with a table for a path.
            let needs_table = parts.len() > 1 || named_as_they_are.contains(&place);
            table[place] = match parts.get(".") {
                Some(mode) if !needs_table => json!(mode),
                _ => json!(parts),
            };
        }
        if let Some(depth) = self.glob_depth {
            table["glob_scan_max_depth"] = depth.into();
        }
        table
    }
}

/// A glob that matches this path alone.
fn escaped(path: &Path) -> String {
    let mut glob = String::new();
    for character in plain(path).chars() {
        if "*?[{}".contains(character) {
            glob.extend(['[', character, ']']);
        } else {
            glob.push(character);
        }
    }
    glob
}
