//! The file layer on real folders, with the real `git` as the judge of what it leaves in a repository.
#![cfg(unix)]

mod applying;
mod checkpoints;
mod commits;
mod copies;
mod damage;
mod diffs_and_merges;
mod fuzz;
mod repositories;
mod review;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use codex_orchestrator::files::{Change, FileStore, Result};

const RUN: &str = "run";

/// Thirty numbered lines, of which these are replaced.
fn lines(replaced: &[(usize, &str)]) -> String {
    let line = |number| match replaced.iter().find(|(place, _)| *place == number) {
        Some((_, text)) => format!("{text}\n"),
        None => format!("line {number}\n"),
    };
    (1..=30).map(line).collect()
}

fn write(folder: &Path, path: &str, content: impl AsRef<[u8]>) {
    let file = folder.join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, content).unwrap();
}

fn read(folder: &Path, path: &str) -> String {
    fs::read_to_string(folder.join(path)).unwrap()
}

/// Runs a script with none of this machine's Git settings, and returns its output.
fn shell(folder: &Path, script: &str) -> String {
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(folder).env_clear();
    command.env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
    let output = command.env("GIT_OPTIONAL_LOCKS", "0").output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

const INIT: &str = "git init -qb main; git config user.name Test; git config user.email test@example.com; \
                    git config commit.gpgsign false";

/// Each file's permissions and bytes, and each link's target. `.git` is passed over.
fn contents(folder: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let walk =
        ignore::WalkBuilder::new(folder).standard_filters(false).filter_entry(|e| e.file_name() != ".git").build();
    let files = walk.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_symlink() || path.is_file());
    let describe = |path: PathBuf| {
        let bytes = match fs::read_link(&path) {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) => fs::read(&path).unwrap(),
        };
        let mode = path.symlink_metadata().unwrap().permissions().mode();
        (path.strip_prefix(folder).unwrap().to_owned(), (mode, bytes))
    };
    files.map(describe).collect()
}

struct Project {
    /// Holds the project's folder and the store.
    around: tempfile::TempDir,
    folder: PathBuf,
    store: FileStore,
}

impl Project {
    /// A project in the subfolder `path` of where `script` has run.
    fn made_by(script: &str, path: &str) -> Self {
        let around = tempfile::tempdir().unwrap();
        let top = around.path().join("project");
        write(&top, "shop.py", lines(&[]));
        write(&top, "gone.txt", "old\n");
        write(&top, "notes.txt", "notes\n");
        write(&top, ".gitignore", ".env\nbuild/\nnode_modules\n.venv/\n*.log\n");
        write(&top, ".worktreeinclude", ".env\n.venv/\n");
        write(&top, ".env", "MODE=test\n");
        shell(&top, script);
        let folder = top.join(path).canonicalize().unwrap();
        let store = FileStore::open(&around.path().join("store"), &folder).unwrap();
        Self { around, folder, store }
    }

    fn without_git() -> Self {
        Self::made_by("true", "")
    }

    /// One packed commit, and the user's staged, unstaged and untracked work.
    fn with_git() -> Self {
        let work = "echo staged > staged.txt; git add staged.txt; echo mine >> notes.txt; echo loose > untracked.txt";
        Self::made_by(&format!("{INIT}; git add -A; git commit -qm First; git gc -q; {work}"), "")
    }

    fn shell(&self, script: &str) -> String {
        shell(&self.folder, script)
    }

    /// What the script does in the project's folder.
    fn change_in_place(&self, script: &str) -> Change {
        let from = self.store.first_checkpoint(RUN).unwrap();
        self.shell(script);
        Change { to: self.store.checkpoint(RUN, &from).unwrap(), from }
    }

    /// What the script does in a working copy.
    fn change(&self, script: &str) -> Change {
        let from = self.store.first_checkpoint(RUN).unwrap();
        let copy = self.store.take_copy(RUN, "", &from).unwrap();
        shell(copy.folder(), script);
        let to = copy.checkpoint(&from).unwrap();
        copy.release().unwrap();
        Change { from, to }
    }

    fn paths(&self, change: &Change) -> Vec<String> {
        self.store.changed_paths(change).unwrap()
    }

    fn accept(&self, change: &Change) -> Result<()> {
        self.store.apply(&self.store.plan_apply(RUN, change)?)
    }
}

const EDIT: &str = "sed -i 's/^line 5$/by the agent/' shop.py; rm gone.txt; mkdir -p new build; echo n > new/ä.txt; \
                    echo b > build/out";

/// Asserts that a call failed with an error of this shape.
macro_rules! assert_fails {
    ($result:expr, $($shape:tt)+) => {
        let error = $result.unwrap_err();
        assert!(matches!(&error, $($shape)+), "{error:?}");
    };
}
use assert_fails;
