//! Sets up the five-role team for OpenClaw: a workspace with its prompt for each role, and the `task-bridge` link.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Serialize;

use super::folder::{self, path_variable, user_folder};
use crate::base::{Lang, Msg};
use crate::project::files;
use crate::task_bridge::rules::team;

pub struct Setup {
    pub language: Lang,
    /// Where the workspaces go. OpenClaw's own folder if not given.
    pub workspaces: Option<PathBuf>,
    /// Where the link goes. `~/.local/bin` if not given.
    pub bin: Option<PathBuf>,
    /// Files with other content are renamed to `*.old` and replaced. Otherwise they are kept.
    pub replace: bool,
}

#[derive(Clone, Default, Serialize)]
pub struct Written {
    /// The files that now have our content.
    pub written: Vec<String>,
    /// Those that have other content and were left alone.
    pub kept: Vec<String>,
    /// The commands that tell OpenClaw of the agents.
    pub register: Vec<String>,
}

/// The path as one word for the user's shell: `sh`, or PowerShell on Windows.
pub(super) fn quoted(path: &Path) -> String {
    format!("'{}'", path.display().to_string().replace('\'', if cfg!(windows) { "''" } else { r"'\''" }))
}

impl Setup {
    /// Writes the workspace of each role that is not `in_codex`, and the link if there is such a role.
    pub fn write(&self, program: &Path, in_codex: &[String]) -> Result<Written, Msg> {
        let given = |folder: &Option<PathBuf>, usual: &str| {
            folder.clone().map_or_else(|| Ok::<_, Msg>(user_folder()?.join(usual)), Ok)
        };
        let workspaces = given(&self.workspaces.clone().or(path_variable("OPENCLAW_STATE_DIR")?), ".openclaw")?;
        let mut written = Written::default();
        for (role, prompt) in
            team::roles(self.language).into_iter().filter(|(role, _)| !in_codex.iter().any(|name| name == role))
        {
            let workspace = folder::prepare(&workspaces.join(format!("workspace-{role}")))?;
            let file = workspace.join("AGENTS.md");
            let is_ours = files::read_text(&file, 1).is_ok_and(|text| text == prompt);
            self.place(&file, is_ours, || fs::write(&file, prompt), &mut written)?;
            written
                .register
                .push(format!("openclaw agents add {role} --non-interactive --workspace {}", quoted(&workspace)));
        }
        if written.register.is_empty() {
            return Ok(written);
        }
        let link = folder::prepare(&given(&self.bin, ".local/bin")?)?.join("task-bridge");
        let link = link.with_extension(std::env::consts::EXE_EXTENSION);
        let is_ours = leads_to(&link, program);
        #[cfg(unix)]
        let make = || std::os::unix::fs::symlink(program, &link);
        // Symbolic links need a privilege there.
        #[cfg(windows)]
        let make = || fs::copy(program, &link).map(drop);
        self.place(&link, is_ours, make, &mut written)?;
        Ok(written)
    }

    fn place(
        &self,
        path: &Path,
        is_ours: bool,
        make: impl FnOnce() -> io::Result<()>,
        written: &mut Written,
    ) -> Result<(), Msg> {
        let in_the_way = !is_ours && path.symlink_metadata().is_ok();
        if in_the_way && !self.replace {
            written.kept.push(path.display().to_string());
            return Ok(());
        }
        if in_the_way {
            fs::rename(path, free_backup_path(path)).map_err(|cause| files::unwritable(path, cause))?;
        }
        if !is_ours {
            make().map_err(|cause| files::unwritable(path, cause))?;
        }
        written.written.push(path.display().to_string());
        Ok(())
    }
}

/// `AGENTS.md.old`, or else `AGENTS.md.2.old` and so on, since an earlier backup may be the user's only copy.
fn free_backup_path(path: &Path) -> PathBuf {
    let mut backup = path.with_added_extension("old");
    let mut number = 1;
    while backup.symlink_metadata().is_ok() {
        number += 1;
        backup = path.with_added_extension(format!("{number}.old"));
    }
    backup
}

/// Whether `link` is a link to the program or, on Windows, a copy of it.
fn leads_to(link: &Path, program: &Path) -> bool {
    if cfg!(windows) {
        fs::read(link).is_ok_and(|copy| fs::read(program).is_ok_and(|original| original == copy))
    } else {
        dunce::canonicalize(link).is_ok_and(|target| dunce::canonicalize(program).is_ok_and(|own| own == target))
    }
}
