//! An agent's prompt files: `.codex-orchestrator/prompts/<agent-id>/<name>.md` in the project's folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{self, unwritable};
use crate::base::text::{fold, same_name, sha256};
use crate::base::{AgentId, Msg};
use crate::files::{OWN_FOLDER, blocking};
use crate::msg;

const MEGABYTES: u64 = 1;
const NAME_CHARACTERS: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct PromptFile {
    /// Without `.md`.
    pub name: String,
    pub path: PathBuf,
    pub text: Result<Arc<str>, Msg>,
}

/// The folder that holds the prompt folders of all agents.
pub fn root(project: &Path) -> PathBuf {
    project.join(OWN_FOLDER).join("prompts")
}

/// Keeps our folder out of the user's commits, if the project has one. Rules that the user has put there stay.
pub fn hide_own_folder_from_git(project: &Path) -> Result<(), Msg> {
    blocking::assert_allowed();
    let folder = project.join(OWN_FOLDER);
    let rules = folder.join(".gitignore");
    if folder.is_dir() && rules.symlink_metadata().is_err() { files::write(&rules, "*\n") } else { Ok(()) }
}

/// The name as it was meant, if every system can give it to a file.
pub fn file_name(typed: &str) -> Result<String, Msg> {
    let name = stem(typed.trim()).unwrap_or(typed).trim();
    let first = name.split('.').next().unwrap_or_default().trim().to_ascii_uppercase();
    let port = first.strip_prefix("COM").or(first.strip_prefix("LPT"));
    let is_port = port.is_some_and(|number| number.chars().count() == 1 && number.chars().all(char::is_numeric));
    if name.is_empty() {
        Err(msg!("prompts-name-empty"))
    } else if name.chars().count() > NAME_CHARACTERS {
        Err(msg!("prompts-name-long", limit = NAME_CHARACTERS))
    } else if name.starts_with('.')
        || name.contains(|character: char| character.is_control() || r#"<>:"/\|?*"#.contains(character))
    {
        Err(msg!("prompts-name-letters"))
    } else if is_port || ["CON", "PRN", "AUX", "NUL"].contains(&first.as_str()) {
        Err(msg!("prompts-name-reserved", name = name))
    } else {
        Ok(name.to_owned())
    }
}

fn stem(file: &str) -> Option<&str> {
    file.rsplit_once('.').filter(|(_, ending)| ending.eq_ignore_ascii_case("md")).map(|(stem, _)| stem)
}

/// One agent's files, as they were when the folder was read and as they have been changed through it since.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PromptFolder {
    pub path: PathBuf,
    /// Ordered by name.
    pub files: Vec<PromptFile>,
}

impl PromptFolder {
    pub fn read(project: &Path, agent: &AgentId) -> Self {
        blocking::assert_allowed();
        let plain = file_name(agent).is_ok_and(|name| name == **agent);
        let path = root(project).join(if plain { agent.to_string() } else { sha256(agent)[..12].to_owned() });
        let read = |path: PathBuf| {
            let name = stem(path.file_name()?.to_str()?).filter(|name| !name.is_empty() && !name.starts_with('.'))?;
            let text = path.is_file().then(|| files::read_text(&path, MEGABYTES).map(Arc::from))?;
            Some(PromptFile { name: name.to_owned(), text, path })
        };
        let entries = fs::read_dir(&path).into_iter().flatten().flatten();
        let mut files: Vec<PromptFile> = entries.filter_map(|entry| read(entry.path())).collect();
        files.sort_by_cached_key(|file| fold(&file.name));
        Self { path, files }
    }

    pub fn file(&self, name: &str) -> Option<&PromptFile> {
        let exact = self.files.iter().find(|file| file.name == name);
        exact.or_else(|| self.files.iter().find(|file| same_name(&file.name, name)))
    }

    /// The text of a file that is there and can be read.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.file(name)?.text.as_deref().ok()
    }

    /// `name`, or `name` with the first number that no file has.
    pub fn free_name(&self, name: &str) -> String {
        let names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} {number}")));
        names.into_iter().find(|name| self.file(name).is_none()).unwrap_or_default()
    }

    /// Replaces the file, or makes it.
    pub fn write(&mut self, name: &str, text: &str) -> Result<(), Msg> {
        let path = self.file(name).map_or_else(|| self.path_of(name), |file| file.path.clone());
        if text.len() as u64 > MEGABYTES * 1_000_000 {
            return Err(msg!("file-too-large", path = &path, megabytes = MEGABYTES));
        }
        files::write(&path, text)?;
        match self.files.iter_mut().find(|file| file.path == path) {
            Some(file) => file.text = Ok(text.into()),
            None => self.files.push(PromptFile { name: name.to_owned(), path, text: Ok(text.into()) }),
        }
        self.files.sort_by_cached_key(|file| fold(&file.name));
        Ok(())
    }

    pub fn rename(self, name: &str, to: &str) -> Result<(), Msg> {
        blocking::assert_allowed();
        let file = self.file(name).ok_or_else(|| msg!("prompts-file-gone", name = name))?;
        if self.file(to).is_some_and(|other| other.path != file.path) {
            return Err(msg!("prompts-name-taken", name = to));
        }
        fs::rename(&file.path, self.path_of(to)).map_err(|cause| unwritable(&file.path, cause))
    }

    pub fn delete(self, name: &str) -> Result<(), Msg> {
        blocking::assert_allowed();
        self.file(name)
            .map_or(Ok(()), |file| fs::remove_file(&file.path).map_err(|cause| unwritable(&file.path, cause)))
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.path.join(format!("{name}.md"))
    }
}
