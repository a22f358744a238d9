//! What Codex warns of without failing a turn: its configuration, tool servers, tool calls and hooks.

use super::protocol::{ItemContent, OtherItem, ThreadItem, Warning};
use super::server::Server;
use crate::backend::ChatEvent;
use crate::base::text::excerpt;
use crate::base::{ChatId, Msg};
use crate::msg;

/// The most characters that are kept of Codex's own words.
const MOST_CHARACTERS: usize = 500;

/// How the warning begins that is Codex's only sign of a failed write to a chat's history. The turn completes as usual.
/// See `flush_rollout` in openai/codex, `codex-rs/core/src/tasks/mod.rs`.
const UNSAVED: &str = "Failed to save the conversation transcript";

/// The warnings that came while no turn ran. They are told when one begins, so that they reach its run's log.
#[derive(Default)]
pub struct Warnings {
    /// About Codex as a whole. They hold for every turn.
    general: Vec<Msg>,
    of_chats: Vec<(ChatId, ChatEvent)>,
}

impl Warnings {
    pub fn forget(&mut self, chat: &ChatId) {
        self.of_chats.retain(|(other, _)| other != chat);
    }
}

impl Server {
    pub fn note_warning(&self, chat: Option<ChatId>, warning: Warning) {
        let Some(event) = read_warning(warning) else { return };
        match (chat, event) {
            (Some(chat), event) if self.held(&chat, |held| held.running.is_some()) == Some(true) => {
                self.tell(&chat, event);
            }
            (Some(chat), event) => self.state().account.warnings.of_chats.push((chat, event)),
            (None, ChatEvent::Warning(msg) | ChatEvent::ToolFailed(msg)) => {
                let general = &mut self.state().account.warnings.general;
                if !general.contains(&msg) {
                    general.push(msg);
                }
            }
            (None, _) => {}
        }
    }

    /// For a chat in which a turn has just begun.
    pub fn tell_warnings(&self, chat: &ChatId) {
        let events: Vec<ChatEvent> = {
            let warnings = &mut self.state().account.warnings;
            let own = warnings.of_chats.extract_if(.., |(other, _)| other == chat).map(|(_, event)| event);
            warnings.general.iter().cloned().map(ChatEvent::Warning).chain(own).collect()
        };
        for event in events {
            self.tell(chat, event);
        }
    }
}

/// For an item that has ended.
pub fn failed_call(item: &ThreadItem) -> Option<ChatEvent> {
    let ItemContent::Other(OtherItem { server: Some(server), tool: Some(tool), error: Some(error), .. }) =
        &item.content
    else {
        return None;
    };
    let cause = excerpt(&error.message, MOST_CHARACTERS);
    Some(ChatEvent::ToolFailed(msg!("codex-call-failed", server = server, tool = tool, cause = cause)))
}

fn read_warning(received: Warning) -> Option<ChatEvent> {
    let warning = |text: &str| ChatEvent::Warning(msg!("codex-warning", text = excerpt(text, MOST_CHARACTERS)));
    Some(match received {
        Warning::Setting { summary, details } => warning(&format!("{summary} {}", details.unwrap_or_default())),
        Warning::General { message } if message.starts_with(UNSAVED) => {
            let cause = message.split_once("Error: ").map_or(&*message, |(_, cause)| cause);
            ChatEvent::Unsaved { cause: excerpt(cause, MOST_CHARACTERS) }
        }
        Warning::General { message } => warning(&message),
        Warning::Rerouted { from_model, to_model } => {
            ChatEvent::Warning(msg!("codex-rerouted", from = from_model, to = to_model))
        }
        Warning::ToolServer { name, error } => ChatEvent::ToolFailed(msg!(
            "codex-tool-server-failed",
            name = name,
            cause = excerpt(&error?, MOST_CHARACTERS)
        )),
        Warning::Hook { run } if run.status == "failed" => {
            let lines: Vec<String> = run.entries.into_iter().map(|entry| entry.text).collect();
            let cause = excerpt(&lines.join(" "), MOST_CHARACTERS);
            ChatEvent::ToolFailed(msg!("codex-hook-failed", event = run.event_name, cause = cause))
        }
        Warning::Hook { .. } => return None,
    })
}
