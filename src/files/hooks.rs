//! Sets a working copy up so that the caller can run the repository's commit hooks there, in the sandbox.

use std::fs;
use std::path::{Path, PathBuf};

use git2::{Config, ConfigLevel, Repository};

use super::error::AtPath;
use super::index::stage;
use super::repository::UserRepository;
use super::tree::{self, Mode};
use super::{Change, Checkpoint, FileStore, ObjectId, Result, WorkingCopy, copy_git, disk};
use crate::base::paths::plain;

/// In the order in which Git runs them.
const HOOKS_BEFORE_A_COMMIT: [&str; 3] = ["pre-commit", "prepare-commit-msg", "commit-msg"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hook {
    pub name: &'static str,
    /// Usually a script with a `#!` line, which on Windows needs Git's `sh`.
    pub program: PathBuf,
    pub arguments: Vec<String>,
}

impl Hook {
    /// Whether the output is that of Git's shell for Windows, which Codex's sandbox there can keep from starting. The
    /// hook has then found nothing wrong. See <https://github.com/openai/codex/issues/15016>.
    pub fn could_not_start(output: &str) -> bool {
        output.lines().any(|line| line.contains("*** fatal error - ") && line.contains("Win32 error 5"))
    }
}

#[derive(Clone, Debug)]
pub struct CommitHooks {
    /// Run them in this order, and do not commit if one fails.
    pub hooks: Vec<Hook>,
    /// Run them here. They may write to all of it, `.git` included.
    pub folder: PathBuf,
    message_file: PathBuf,
}

impl CommitHooks {
    /// The commit's message as the hooks have left it.
    pub fn message(&self) -> Result<String> {
        disk::read_text(&self.message_file).ok_or(std::io::ErrorKind::NotFound).at(&self.message_file)
    }
}

impl FileStore {
    /// Whether a commit has hooks to run first, and so needs a working copy.
    pub fn has_commit_hooks(&self) -> bool {
        UserRepository::find(&self.project).is_some_and(|user| !hooks_of(&user).is_empty())
    }
}

impl WorkingCopy {
    /// Gives the copy `files`, the user's HEAD, and the change as all that is staged.
    pub fn prepare_commit_hooks(&self, files: &Checkpoint, change: &Change, message: &str) -> Result<CommitHooks> {
        self.bring_to(files)?;
        let objects = self.store.objects()?;
        let draft = self.store.draft_commit(&objects, change)?;
        let root = self.checkout_root();
        // Made anew, since a Check may have written to the old one.
        copy_git::make_checkout(&self.store, &draft.user, Some(ObjectId(draft.parent)), &root, files)?;
        let repo = Repository::open(&root)?;
        tree::copy_object(&draft.user.repo, &repo, draft.tree.0)?;
        let staged = tree::differences(&repo, Some(draft.parent_tree), Some(draft.tree))?;
        stage(&mut repo.index()?, &tree::new_sides(&staged))?;

        let message_file = root.join(".git").join("COMMIT_EDITMSG");
        fs::write(&message_file, git2::message_prettify(message, None)?).at(&message_file)?;
        let mut hooks = Vec::new();
        for (name, source) in hooks_of(&draft.user) {
            let file = message_file.display().to_string();
            let arguments = match name {
                "prepare-commit-msg" => vec![file, "message".to_owned()],
                "commit-msg" => vec![file],
                _ => Vec::new(),
            };
            let program = match source {
                Source::File(program) => program,
                Source::Setting { label, command } => {
                    // On Windows, Git is asked to run the script, and would run a global setting's command as well.
                    repo.config()?.open_level(ConfigLevel::Local)?.set_bool(&format!("hook.{label}.enabled"), false)?;
                    write_script(&root.join(format!(".git/configured-hooks/{}", hooks.len())), name, &command)?
                }
            };
            hooks.push(Hook { name, program, arguments });
        }
        Ok(CommitHooks { hooks, folder: root, message_file })
    }
}

enum Source {
    File(PathBuf),
    /// `hook.<label>.command`, a line for the shell. See <https://git-scm.com/docs/git-hook>.
    Setting {
        label: String,
        command: String,
    },
}

/// Each hook with its event, in the order in which Git runs them.
fn hooks_of(user: &UserRepository) -> Vec<(&'static str, Source)> {
    let Ok(config) = user.repo.config() else { return Vec::new() };
    let folder = match config.get_path("core.hooksPath") {
        Ok(folder) => Path::new(&plain(&user.root)).join(folder),
        Err(_) => user.repo.commondir().join("hooks"),
    };
    let is_enabled = |name: &str| config.get_bool(&format!("hook.{name}.enabled")).unwrap_or(true);
    let mut hooks = Vec::new();
    for event in HOOKS_BEFORE_A_COMMIT.into_iter().filter(|event| is_enabled(event)) {
        for label in labels_for(&config, event).into_iter().filter(|label| is_enabled(label)) {
            if let Ok(command) = config.get_string(&format!("hook.{label}.command")) {
                hooks.push((event, Source::Setting { label, command }));
            }
        }
        let program = folder.join(event);
        if is_runnable(&program) || (cfg!(windows) && is_runnable(&program.with_extension("exe"))) {
            hooks.push((event, Source::File(program)));
        }
    }
    hooks
}

/// The labels that have `hook.<label>.event` set to this event. An empty value takes the earlier ones back.
fn labels_for(config: &Config, event: &str) -> Vec<String> {
    let mut labels: Vec<String> = Vec::new();
    let Ok(mut entries) = config.entries(None) else { return labels };
    while let Some(Ok(entry)) = entries.next() {
        let label = entry.name().ok().and_then(|name| name.strip_prefix("hook.")?.strip_suffix(".event"));
        let Some(label) = label else { continue };
        if !entry.has_value() {
            continue;
        }
        let is_for_event = entry.value_bytes() == event.as_bytes();
        if is_for_event || entry.value_bytes().is_empty() {
            labels.retain(|earlier| earlier != label);
        }
        if is_for_event {
            labels.push(label.to_owned());
        }
    }
    labels
}

/// Like Git, the script puts the hook's arguments after the command.
fn write_script(folder: &Path, event: &str, command: &str) -> Result<PathBuf> {
    let script = folder.join(event);
    fs::create_dir_all(folder).at(folder)?;
    // Without arguments, Git adds nothing, so that the command may end in `fi` or `;`.
    let arguments = if event == "pre-commit" { "" } else { r#" "$@""# };
    disk::create(&script, Mode::Executable, format!("#!/bin/sh\n{command}{arguments}\n").as_bytes()).at(&script)?;
    Ok(script)
}

fn is_runnable(program: &Path) -> bool {
    let mode = fs::metadata(program).ok().as_ref().and_then(disk::mode_of);
    mode == Some(if cfg!(windows) { Mode::File } else { Mode::Executable })
}
