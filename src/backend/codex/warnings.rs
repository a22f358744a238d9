//! What Codex warns of without failing a turn: its configuration, tool servers, tool calls and hooks.

use serde::Deserialize;
use serde_json::{Value, json};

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

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
enum Notification {
    #[serde(rename = "configWarning", alias = "deprecationNotice")]
    Setting { summary: String, details: Option<String> },
    #[serde(rename = "warning", alias = "guardianWarning")]
    Warning { message: String },
    #[serde(rename = "model/rerouted")]
    Rerouted { from_model: String, to_model: String },
    /// It has an error only if the server has failed.
    #[serde(rename = "mcpServer/startupStatus/updated")]
    ToolServer { name: String, error: String },
    #[serde(rename = "hook/completed")]
    Hook { run: HookRun },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HookRun {
    event_name: String,
    status: String,
    entries: Vec<HookEntry>,
}

#[derive(Deserialize)]
struct HookEntry {
    text: String,
}

/// A call to a tool server that Codex refused or could not make. An error that the tool itself returns is the model's
/// business.
#[derive(Deserialize)]
struct FailedCall {
    server: String,
    tool: String,
    error: CallError,
}

#[derive(Deserialize)]
struct CallError {
    message: String,
}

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
    /// For a notification that may be a warning. `chat` is empty if it names none.
    pub fn note_warning(&self, chat: &ChatId, method: &str, params: &Value) {
        let Some(event) = read_warning(method, params) else { return };
        if self.held(chat, |held| held.running.is_some()) == Some(true) {
            return self.tell(chat, event);
        }
        let warnings = &mut self.state().account.warnings;
        match event {
            ChatEvent::Warning(msg) | ChatEvent::ToolFailed(msg) if chat.is_empty() => {
                if !warnings.general.contains(&msg) {
                    warnings.general.push(msg);
                }
            }
            event => warnings.of_chats.push((chat.clone(), event)),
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
pub fn failed_call(item: &Value) -> Option<ChatEvent> {
    let FailedCall { server, tool, error } = FailedCall::deserialize(item).ok()?;
    let cause = excerpt(&error.message, MOST_CHARACTERS);
    Some(ChatEvent::ToolFailed(msg!("codex-call-failed", server = server, tool = tool, cause = cause)))
}

fn read_warning(method: &str, params: &Value) -> Option<ChatEvent> {
    let warning = |text: &str| ChatEvent::Warning(msg!("codex-warning", text = excerpt(text, MOST_CHARACTERS)));
    Some(match Notification::deserialize(json!({"method": method, "params": params})).ok()? {
        Notification::Setting { summary, details } => warning(&format!("{summary} {}", details.unwrap_or_default())),
        Notification::Warning { message } if message.starts_with(UNSAVED) => {
            let cause = message.split_once("Error: ").map_or(&*message, |(_, cause)| cause);
            ChatEvent::Unsaved { cause: excerpt(cause, MOST_CHARACTERS) }
        }
        Notification::Warning { message } => warning(&message),
        Notification::Rerouted { from_model, to_model } => {
            ChatEvent::Warning(msg!("codex-rerouted", from = from_model, to = to_model))
        }
        Notification::ToolServer { name, error } => ChatEvent::ToolFailed(msg!(
            "codex-tool-server-failed",
            name = name,
            cause = excerpt(&error, MOST_CHARACTERS)
        )),
        Notification::Hook { run } if run.status == "failed" => {
            let lines: Vec<String> = run.entries.into_iter().map(|entry| entry.text).collect();
            let cause = excerpt(&lines.join(" "), MOST_CHARACTERS);
            ChatEvent::ToolFailed(msg!("codex-hook-failed", event = run.event_name, cause = cause))
        }
        Notification::Hook { .. } => return None,
    })
}
