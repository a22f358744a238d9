//! Decides, for one agent, whether its prompt follows the active file or the file follows the prompt.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::text::sha256;
use crate::base::{Lang, Msg};
use crate::project::prompts::{PromptFolder, file_name};
use crate::workflow::Agent;
use crate::{i18n, msg};

/// What is stored about an agent's prompt files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PromptMark {
    /// The active file and the hash of its text when it last agreed with the prompt. It shows which side has changed.
    agreed: Option<(String, String)>,
    /// The active file changed during a turn, and is not in force until the user accepts it.
    pub held: bool,
    /// The hash of the prompt that the chat was last given.
    pub(super) handed: Option<String>,
    /// By file name.
    pub drafts: BTreeMap<String, PromptDraft>,
    /// The text of each file as it was last read, by file name.
    backup: BTreeMap<String, String>,
}

/// Text that has been typed and not saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PromptDraft {
    pub text: String,
    /// The file's text that it started from.
    pub base: String,
}

impl PromptMark {
    /// Whether the chat has been given this text.
    pub fn has_handed(&self, text: &str) -> bool {
        self.handed.as_ref().is_some_and(|hash| *hash == sha256(text))
    }

    pub(super) fn back_up_files(&mut self, folder: &PromptFolder) {
        let texts = folder.files.iter().filter_map(|file| Some((file.name.clone(), file.text.as_deref().ok()?.into())));
        self.backup = texts.collect();
    }

    pub(super) fn restore_files(&self, folder: &mut PromptFolder) -> Result<(), Msg> {
        self.backup.iter().try_for_each(|(name, text)| folder.write(name, text))
    }

    /// Puts a file's text in force, or no prompt at all.
    pub(super) fn put_in_force(&mut self, agent: &mut Agent, file: Option<(&str, &str)>) {
        agent.prompt_file = file.map(|(name, _)| name.to_owned());
        agent.prompt = file.map_or("", |(_, text)| text).to_owned();
        self.agreed = file.map(|(name, text)| (name.to_owned(), sha256(text)));
        self.held = false;
    }
}

/// Brings the prompt and the active file into step, and gives a line for the log if the file has changed.
/// `after_turn` says that an agent may have made the change. No file's text is ever overwritten.
pub(super) fn reconcile(
    agent: &mut Agent,
    mark: &mut PromptMark,
    folder: &mut PromptFolder,
    lang: Lang,
    after_turn: bool,
) -> Result<Option<Msg>, Msg> {
    let prompt = agent.prompt.clone();
    let agreed = mark.agreed.clone().filter(|(name, _)| agent.prompt_file.as_ref() == Some(name));
    if let Some((name, hash)) = agreed {
        let prompt_is_new = sha256(&prompt) != hash;
        match folder.text(&name).map(str::to_owned) {
            Some(text) if text == prompt => {
                mark.put_in_force(agent, Some((&name, &text)));
                return Ok(None);
            }
            // A prompt that replaces another, as from a team plan, gets a file of its own below.
            Some(text) if sha256(&text) == hash && text.trim().is_empty() => {
                folder.write(&name, &prompt)?;
                mark.put_in_force(agent, Some((&name, &prompt)));
                return Ok(None);
            }
            _ if prompt_is_new => {}
            Some(_) if mark.held => return Ok(None),
            Some(_) if after_turn => {
                mark.held = true;
                return Ok(Some(msg!("prompts-log-held", name = &agent.name, file = name)));
            }
            Some(text) => {
                mark.put_in_force(agent, Some((&name, &text)));
                return Ok(Some(msg!("prompts-log-taken", name = &agent.name, file = name)));
            }
            None if folder.file(&name).is_none() && copy_of(&prompt, folder).is_some() => {}
            None => return Ok(None),
        }
    }
    let name = match copy_of(&prompt, folder) {
        Some(name) => Some(name),
        None if prompt.is_empty() => None,
        None => {
            let wanted = agent.prompt_file.as_deref().and_then(|name| file_name(name).ok());
            let first = first_name(lang);
            let name = folder.free_name(wanted.as_deref().map_or(&first, |name| stem_in(folder, name)));
            folder.write(&name, &prompt)?;
            Some(name)
        }
    };
    mark.put_in_force(agent, name.as_deref().map(|name| (name, &*prompt)));
    Ok(None)
}

/// "Rules" for a file "Rules 2" that exists, so that the next is "Rules 3".
fn stem_in<'a>(folder: &PromptFolder, name: &'a str) -> &'a str {
    match name.rsplit_once(' ') {
        Some((stem, number)) if number.parse::<u32>().is_ok() && folder.file(name).is_some() => stem,
        _ => name,
    }
}

/// The name of an agent's first prompt file.
pub fn first_name(lang: Lang) -> String {
    i18n::text_in(lang, &msg!("prompts-first-name"))
}

fn copy_of(prompt: &str, folder: &PromptFolder) -> Option<String> {
    let same = folder.files.iter().find(|file| !prompt.is_empty() && file.text.as_deref() == Ok(prompt));
    same.map(|file| file.name.clone())
}
