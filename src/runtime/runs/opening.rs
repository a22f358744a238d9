//! Opens a run's files outside the program: a file in an editor, or a working copy in the file manager.

use std::path::{Path, PathBuf};

use crate::base::Msg;
use crate::journal::run::RunRecord;
use crate::msg;
use crate::runtime::file_work::file_store_of;
use crate::runtime::{Handle, Pending};

/// The first of these that is installed opens a file. The system's own choice for the file's type would run a script
/// that an agent has written.
const EDITORS: [&str; 10] =
    ["code", "cursor", "codium", "zed", "subl", "notepad++", "notepad", "gnome-text-editor", "gedit", "kate"];

impl Handle {
    /// Opens the file in the project's folder if the change is there, and else in a working copy. Gives its path.
    pub fn open_in_editor(&self, run: RunRecord, path: String) -> Pending<PathBuf> {
        self.beside_the_loop(move |_, data_folder| {
            let folder = if run.is_in_folder() { run.folder.clone() } else { copy_to_look_at(&data_folder, &run)? };
            let file = folder.join(path);
            start_editor(&file, None)?;
            Ok(file)
        })
    }

    /// Opens a working copy that holds the run's present files. Gives its folder.
    pub fn open_copy(&self, run: RunRecord) -> Pending<PathBuf> {
        self.beside_the_loop(move |_, data_folder| {
            let folder = copy_to_look_at(&data_folder, &run)?;
            open::that_detached(&folder).map_err(|why| not_opened(&folder, &why))?;
            Ok(folder)
        })
    }
}

/// `file` is absolute, so that no editor can take it for an option.
pub(in crate::runtime) fn start_editor(file: &Path, line: Option<u32>) -> Result<(), Msg> {
    let found = EDITORS.into_iter().find_map(|name| Some((name, which::which(name).ok()?)));
    let (name, program) = found.ok_or_else(|| msg!("changes-no-editor", path = file))?;
    let mut command = std::process::Command::new(program);
    match (name, line) {
        ("code" | "cursor" | "codium", Some(line)) => command.arg("--goto").arg(format!("{}:{line}", file.display())),
        ("zed" | "subl", Some(line)) => command.arg(format!("{}:{line}", file.display())),
        ("notepad++", Some(line)) => command.arg(format!("-n{line}")).arg(file),
        ("gedit", Some(line)) => command.arg(format!("+{line}")).arg(file),
        ("kate", Some(line)) => command.arg("--line").arg(line.to_string()).arg(file),
        _ => command.arg(file),
    };
    let mut child = command.spawn().map_err(|why| not_opened(file, &why))?;
    std::thread::spawn(move || child.wait());
    Ok(())
}

fn not_opened(path: &Path, why: &std::io::Error) -> Msg {
    msg!("changes-not-opened", path = path, why = why.to_string())
}

/// A copy in which no agent works. Each state of the files has its own, so that opening one again overwrites nothing.
fn copy_to_look_at(data_folder: &Path, run: &RunRecord) -> Result<PathBuf, Msg> {
    let files = &run.files.as_ref().ok_or_else(|| msg!("changes-none"))?.to;
    let copy = file_store_of(data_folder, run)?.take_copy(&run.id, &format!("view-{}", files.tree), files)?;
    Ok(copy.folder().to_owned())
}
