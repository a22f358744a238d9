//! Puts together the command line and the message for one turn.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tokio::process::Command;

use super::Config;
use super::record::{ChatFolder, Conversation, Record, unreadable, unwritable};
use crate::backend::{Error, Message, TurnSetup};
use crate::base::paths::plain;
use crate::model::chat::{Body, Sandbox};
use crate::msg;
use crate::prompt::wording::fenced;

const FIXED_ARGUMENTS: &[&[&str]] = &[
    &["--print", "--input-format", "stream-json", "--output-format", "stream-json"],
    &["--verbose", "--include-partial-messages"],
    // It runs no commands, and its tools reach only the folders that we name. Whatever would ask is denied.
    &["--restricted", "--tools", "Read,Glob,Grep", "--permission-mode", "dontAsk", "--permission-prompts", "none"],
    // Other agents write to the working folder, and hooks or tool servers from there would run outside any sandbox.
    &["--safe-mode", "--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"],
    // Otherwise a session keeps the role of its first turn.
    &["--system-prompt-snapshot", "off"],
];

/// With the first, Claude Code stores no transcript, so that every message would count as lost and be sent again.
/// With the second, it runs a cut turn again by itself, before the message that asks for that.
const UNWANTED_VARIABLES: [&str; 2] = ["CLAUDE_CODE_SKIP_PROMPT_HISTORY", "CLAUDE_CODE_RESUME_INTERRUPTED_TURN"];

pub fn set_variables(command: &mut Command, config: &Config) {
    command.envs(config.env.iter().cloned());
    for name in UNWANTED_VARIABLES {
        command.env_remove(name);
    }
}

pub struct Launch {
    pub command: Command,
    /// The line for its input.
    pub message: Value,
    pub files: TurnFiles,
}

/// The role and the attachments, for as long as the turn runs.
pub struct TurnFiles(PathBuf);

impl Drop for TurnFiles {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).ok();
    }
}

pub struct Plan<'a> {
    pub program: &'a Path,
    pub folder: &'a ChatFolder,
    pub record: &'a Record,
    pub conversation: &'a Conversation,
    pub uuid: &'a str,
    pub message: &'a Message,
    pub setup: &'a TurnSetup,
}

impl Plan<'_> {
    pub fn prepare(&self) -> Result<Launch, Error> {
        let setup = self.setup;
        let files = TurnFiles(self.folder.path.join("turn"));
        let attached = files.0.join("attached");
        fs::remove_dir_all(&files.0).ok();
        fs::create_dir_all(&attached).map_err(|cause| unwritable(&attached, cause))?;
        // A command line on Windows holds 32 KB.
        let role = files.0.join("role.md");
        let context: Vec<&str> = setup.context.iter().map(|(_, text)| text.as_str()).collect();
        fs::write(&role, context.join("\n\n")).map_err(|cause| unwritable(&role, cause))?;

        let mut command = Command::new(self.program);
        command.current_dir(plain(&setup.sandbox.folder)).args(FIXED_ARGUMENTS.concat());
        command.arg("--append-system-prompt-file").arg(&role);
        command.arg("--add-dir").arg(&attached);
        command.args(readable_folders(&setup.sandbox)?.into_iter().map(|folder| plain(folder)));
        command.args(self.session_arguments());
        // With the sign between them, no value can pass for an option.
        command.arg(format!("--name={}", self.record.info.title));
        command.args(setup.model.iter().map(|model| format!("--model={model}")));
        command.args(setup.effort.iter().map(|effort| format!("--effort={effort}")));
        command.args(setup.schema.iter().map(|schema| format!("--json-schema={schema}")));

        let mut texts = self.new_quotations();
        texts.extend(self.attach(&attached)?);
        texts.push(self.message.text.clone());
        // The API refuses an empty block.
        texts.retain(|text| !text.trim().is_empty());
        let content: Vec<Value> = texts.iter().map(|text| json!({"type": "text", "text": text})).collect();
        // Without `client_composed`, `@path` in a handoff would pull in a file, and `/word` would run a command.
        let message = json!({
            "type": "user",
            "uuid": self.uuid,
            "client_composed": true,
            "message": {"role": "user", "content": content},
        });
        Ok(Launch { command, message, files })
    }

    fn session_arguments(&self) -> Vec<&str> {
        let own = &self.folder.session;
        match (&self.conversation.transcript, &self.record.source) {
            (Some(_), _) => vec!["--resume", own],
            (None, None) => vec!["--session-id", own],
            (None, Some(source)) => {
                let last_row = &source.last_row;
                vec![
                    "--resume",
                    &source.session,
                    "--fork-session",
                    "--resume-session-at",
                    last_row,
                    "--session-id",
                    own,
                ]
            }
        }
    }

    /// Quoted material has no authority, so it goes with the message and not with the role. It is sent again only
    /// when it has changed, or when a compaction may have dropped it.
    fn new_quotations(&self) -> Vec<String> {
        let newest_first = self.conversation.turns.iter().rev();
        let intact =
            newest_first.take_while(|stored| stored.turn.items.iter().all(|item| item.body != Body::Compaction));
        let known: Vec<&String> = intact.flat_map(|stored| &stored.texts).collect();
        let quotations = self.setup.quoted.iter().map(|(name, text)| format!("{name}:\n{}", fenced(text)));
        quotations.filter(|quotation| !known.contains(&quotation)).collect()
    }

    /// Copies the attachments to where Claude Code may read them, which opens none of the files beside them.
    fn attach(&self, folder: &Path) -> Result<Vec<String>, Error> {
        let mut lines = Vec::new();
        for (index, attachment) in self.message.attachments.iter().enumerate() {
            let original = attachment.path();
            let name = original.file_name().unwrap_or_default().to_string_lossy();
            let copy = folder.join(format!("{}-{name}", index + 1));
            fs::copy(original, &copy).map_err(|cause| unreadable(original, cause))?;
            lines.push(format!("{}{}", crate::backend::ATTACHED, copy.display()));
        }
        Ok(lines)
    }
}

fn readable_folders(sandbox: &Sandbox) -> Result<Vec<&PathBuf>, Error> {
    let named =
        sandbox.project.iter().chain(&sandbox.handoffs).chain(&sandbox.also_writable).chain(&sandbox.also_readable);
    let folders: Vec<&PathBuf> = named.filter(|path| path.is_dir()).collect();
    // It could read every run of every project there.
    if let Some(data) = &sandbox.data_folder
        && let Some(around) = folders.iter().copied().chain([&sandbox.folder]).find(|folder| data.starts_with(folder))
    {
        return Err(Error::refused(msg!("claude-sees-data", folder = around)));
    }
    Ok(folders)
}
