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
            let editor = EDITORS.into_iter().find_map(|name| which::which(name).ok());
            let editor = editor.ok_or_else(|| msg!("changes-no-editor", path = &file))?;
            let mut child =
                std::process::Command::new(editor).arg(&file).spawn().map_err(|why| not_opened(&file, &why))?;
            std::thread::spawn(move || child.wait());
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

fn not_opened(path: &Path, why: &std::io::Error) -> Msg {
    msg!("changes-not-opened", path = path, why = why.to_string())
}

/// A copy in which no agent works. Each state of the files has its own, so that opening one again overwrites nothing.
fn copy_to_look_at(data_folder: &Path, run: &RunRecord) -> Result<PathBuf, Msg> {
    let files = &run.files.as_ref().ok_or_else(|| msg!("changes-none"))?.to;
    let copy = file_store_of(data_folder, run)?.take_copy(&run.id, &format!("view-{}", files.tree), files)?;
    Ok(copy.folder().to_owned())
}
