//! Getting a working copy ready to build: the set-up script, and the dependency folders. The caller runs the script.

use std::collections::BTreeMap;

use git2::Repository;
use serde::{Deserialize, Serialize};

use super::names::{join, parents, split};
use super::scan::ScanRequest;
use super::tree::{self, Mode, TreeReader};
use super::{Checkpoint, Error, FileStore, ObjectId, Result, WorkingCopy, disk, included};

/// The Codex app's file.
const SETUP_FILE: &str = ".codex/environments/environment.toml";

/// Lock files that lie deeper than this many folders are not looked for.
const LOCK_FILE_DEPTH: usize = 2;

/// Each lock file, the kind of dependencies that it locks, and what installs them. Of one kind, the first counts.
const LOCK_FILES: [(&str, &str, &str); 15] = [
    ("pnpm-lock.yaml", "node", "pnpm install --frozen-lockfile"),
    ("bun.lock", "node", "bun install --frozen-lockfile"),
    ("bun.lockb", "node", "bun install --frozen-lockfile"),
    ("yarn.lock", "node", "yarn install --frozen-lockfile"),
    ("package-lock.json", "node", "npm ci"),
    ("uv.lock", "python", "uv sync --frozen"),
    ("poetry.lock", "python", "poetry install"),
    ("Pipfile.lock", "python", "pipenv sync --dev"),
    ("requirements.txt", "python", PIP_INSTALL),
    ("Cargo.lock", "rust", "cargo fetch --locked"),
    ("go.sum", "go", "go mod download"),
    ("Gemfile.lock", "ruby", "bundle install"),
    ("composer.lock", "php", "composer install"),
    ("mix.lock", "elixir", "mix deps.get"),
    ("packages.lock.json", "dotnet", "dotnet restore --locked-mode"),
];

const PIP_INSTALL: &str = if cfg!(windows) {
    "python -m venv .venv\n.venv\\Scripts\\python -m pip install -r requirements.txt"
} else {
    "python3 -m venv .venv\n.venv/bin/python -m pip install -r requirements.txt"
};

/// Stands between two commands, so that one which fails ends the script. Windows PowerShell has no `&&`.
const AND_THEN: &str = if cfg!(windows) { "\nif ($LASTEXITCODE) { exit $LASTEXITCODE }\n" } else { " &&\n" };

/// Dependency folders that still work at another path.
const MOVABLE_FOLDERS: [&str; 4] = ["node_modules", "bower_components", "vendor", "Pods"];

pub(super) fn is_dependency_folder(name: &str) -> bool {
    MOVABLE_FOLDERS.contains(&name) || matches!(name, ".venv" | "venv" | ".tox" | ".yarn" | ".pnpm-store" | "deps")
}

pub(super) fn is_build_folder(name: &str) -> bool {
    let names = ["target", "build", "_build", ".build", "dist", "out", "obj", ".next", ".nuxt", ".turbo", ".gradle"];
    names.contains(&name) || name.starts_with("cmake-build-")
}

/// Python opens these folders to their maker alone, who in Codex's Windows sandbox is another user. So we can read
/// neither them nor the `.gitignore` with which they hide themselves.
pub(super) fn is_private_cache(name: &str) -> bool {
    name == ".pytest_cache" || name.starts_with("pytest-cache-files-")
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetupScript {
    pub text: String,
    pub source: SetupSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SetupSource {
    /// The project's own, from `.codex/environments/environment.toml`.
    Project,
    /// Our proposal, from the project's lock files. It needs the network.
    LockFiles,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct FinishedSetup {
    /// A hash of the script and the lock files.
    inputs: ObjectId,
    /// What it made. That counts as ignored in the copy, and stays when the copy is reused.
    pub made: Vec<String>,
}

#[derive(Deserialize)]
struct SetupFile {
    #[serde(default)]
    setup: SetupTable,
}

#[derive(Default, Deserialize)]
struct SetupTable {
    script: Option<String>,
    #[cfg_attr(windows, serde(rename = "win32"))]
    #[cfg_attr(target_os = "macos", serde(rename = "darwin"))]
    #[cfg_attr(target_os = "linux", serde(rename = "linux"))]
    this_system: Option<Box<SetupTable>>,
}

impl FileStore {
    /// The project's set-up script for this system, or else a proposal from the checkpoint's lock files. The script is
    /// read from the user's folder and never from a copy, so an isolated run cannot change it.
    pub fn setup_script(&self, checkpoint: &Checkpoint) -> Result<Option<SetupScript>> {
        let path = self.project.join(SETUP_FILE);
        let file: SetupFile = toml::from_str(&disk::read_users_text(&path).unwrap_or_default())
            .map_err(|error| Error::InvalidSetupFile { path, reason: error.message().to_owned() })?;
        let scripts = [file.setup.this_system.and_then(|table| table.script), file.setup.script];
        if let Some(text) = scripts.into_iter().flatten().find(|script| !script.trim().is_empty()) {
            return Ok(Some(SetupScript { text, source: SetupSource::Project }));
        }
        let locks = lock_files(&self.objects()?.repo, checkpoint.tree)?;
        let mut proposed: Vec<_> = LOCK_FILES.into_iter().filter(|(name, ..)| locks.contains_key(*name)).collect();
        proposed.dedup_by_key(|(_, kind, _)| *kind);
        if proposed.is_empty() {
            return Ok(None);
        }
        let commands: Vec<&str> = proposed.into_iter().flat_map(|(.., command)| command.lines()).collect();
        Ok(Some(SetupScript { text: commands.join(AND_THEN), source: SetupSource::LockFiles }))
    }
}

impl WorkingCopy {
    /// Whether the script has not run here yet, it or a lock file has changed, or something that it made is gone.
    pub fn needs_setup(&self, script: &str, files: &Checkpoint) -> Result<bool> {
        let Some(setup) = &self.state.setup else { return Ok(true) };
        let is_gone = |path: &String| self.folder().join(path).symlink_metadata().is_err();
        Ok(setup.inputs != self.setup_inputs(script, files)? || setup.made.iter().any(is_gone))
    }

    /// Call this when the script has succeeded on `files`. What it made stays in the copy and out of all changes. What
    /// it did to the checkpoint's own files is undone.
    pub fn finish_setup(&mut self, script: &str, files: &Checkpoint) -> Result<()> {
        let objects = self.store.objects()?;
        let origin = self.store.origin(&objects.repo, files)?;
        let request = ScanRequest { counted_tree: Some(files.tree), ..ScanRequest::new(self.folder(), &origin) };
        let scan = self.store.scan(&objects.repo, request)?;
        let mut made: Vec<String> = scan.ignored.into_iter().chain(scan.left_out.into_keys()).collect();
        made.retain(|path| split(path).1 != ".git" && !origin.included.contains(path));

        let mut before = TreeReader::new(&objects.repo, Some(files.tree));
        for file in tree::differences(&objects.repo, Some(files.tree), Some(scan.tree))? {
            // A whole folder is hidden only if it is one for dependencies, since agents may add files to any other.
            let folder = parents(&file.path).find(|parent| is_dependency_folder(split(parent).1));
            match folder {
                Some(folder) if before.entry(folder)?.is_none() => made.push(folder.to_owned()),
                _ if file.old.is_none() => made.push(file.path),
                _ => {}
            }
        }
        made.sort();
        made.dedup();
        self.state.setup = Some(FinishedSetup { inputs: self.setup_inputs(script, files)?, made });
        self.save_state()?;
        self.bring_to(files)
    }

    /// In place of a script: copies the project's ignored dependency folders that can be moved, and returns their
    /// paths. It does so again only when a lock file has changed.
    pub fn bring_dependencies(&mut self, files: &Checkpoint) -> Result<Vec<String>> {
        if !self.needs_setup("", files)? {
            return Ok(Vec::new());
        }
        let project = &self.store.project;
        let objects = self.store.objects()?;
        let origin = self.store.origin(&objects.repo, files)?;
        let mut folders = self.store.scan(&objects.repo, ScanRequest::new(project, &origin))?.ignored;
        folders.retain(|path| MOVABLE_FOLDERS.contains(&split(path).1) && disk::is_folder(&project.join(path)));
        folders.sort();
        for folder in &folders {
            if let Err(error) = included::copy_into(&self.store, self.folder(), folder) {
                // Half a folder would look like an installation.
                if disk::is_reachable(self.folder(), folder) {
                    disk::remove(&self.folder().join(folder))?;
                }
                return Err(error);
            }
        }
        // With nothing to bring, the next run looks again: the user may have installed something by then.
        if !folders.is_empty() {
            self.state.setup = Some(FinishedSetup { inputs: self.setup_inputs("", files)?, made: folders.clone() });
            self.save_state()?;
        }
        Ok(folders)
    }

    fn setup_inputs(&self, script: &str, files: &Checkpoint) -> Result<ObjectId> {
        let locks = lock_files(&self.store.objects()?.repo, files.tree)?;
        let lines: Vec<String> = locks.iter().map(|(path, id)| format!("{id} {path}\n")).collect();
        ObjectId::of(format!("{}\n{script}", lines.concat()).as_bytes())
    }
}

fn lock_files(repo: &Repository, tree: ObjectId) -> Result<BTreeMap<String, ObjectId>> {
    let mut reader = TreeReader::new(repo, Some(tree));
    let mut found = BTreeMap::new();
    let mut folders = vec![(String::new(), 0)];
    while let Some((folder, depth)) = folders.pop() {
        for (name, entry) in reader.folder(&folder)? {
            if entry.mode == Mode::Folder && depth < LOCK_FILE_DEPTH {
                folders.push((join(&folder, name), depth + 1));
            } else if LOCK_FILES.iter().any(|(lock_file, ..)| lock_file == name) {
                found.insert(join(&folder, name), entry.id);
            }
        }
    }
    Ok(found)
}
