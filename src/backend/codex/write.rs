//! Writes the model's types as Codex's parameters.

use serde_json::{Map, Value, json};

use super::protocol::{InputPart, MessageParams};
use crate::backend::{ATTACHED, Message};
use crate::base::ChatId;
use crate::base::paths::plain;
use crate::base::text::sha256;
use crate::model::chat::Attachment;

/// Codex silently cuts the middle out of a context value above 40,000 bytes.
const PART: usize = 38_000;

pub fn message(chat: &ChatId, message: &Message) -> MessageParams {
    let mut input = vec![InputPart::Text { text: message.text.clone() }];
    input.extend(message.attachments.iter().map(|attachment| match attachment {
        Attachment::Image(image) => InputPart::LocalImage { path: plain(image) },
        Attachment::File(file) => InputPart::Text { text: format!("{ATTACHED}{}", plain(file)) },
    }));
    MessageParams { thread_id: chat.clone(), client_user_message_id: message.id.clone(), input }
}

/// Codex gives the model the `instructions` as developer messages, and the `quoted` texts as a tool's output.
pub fn context(instructions: &[(String, String)], quoted: &[(String, String)]) -> Map<String, Value> {
    let mut entries = Map::new();
    let instructions = instructions.iter().map(|named| ("application", named));
    for (kind, (name, text)) in instructions.chain(quoted.iter().map(|named| ("untrusted", named))) {
        let mut rest = text.as_str();
        let mut number = 0;
        while !rest.is_empty() {
            let part = first_part(rest);
            rest = &rest[part.len()..];
            number += 1;
            // With the hash in their names, all parts enter the history again when any of them changes.
            let key =
                if text.len() > PART { format!("{name}_{}_{number:03}", &sha256(text)[..6]) } else { name.clone() };
            entries.insert(key, json!({"kind": kind, "value": part}));
        }
    }
    entries
}

/// As much as one value may hold. It ends with a line, unless that would leave less than half.
fn first_part(text: &str) -> &str {
    if text.len() <= PART {
        return text;
    }
    let most = &text[..text.floor_char_boundary(PART)];
    match most.rfind('\n') {
        Some(line_end) if line_end > PART / 2 => &most[..=line_end],
        _ => most,
    }
}
