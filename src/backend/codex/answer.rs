//! Puts a turn's answer together from its messages. Codex's own summary of a turn has only the last of them.

use serde_json::{Map, Value};

use super::protocol::{ItemContent, Phase, ThreadItem};

#[derive(Default)]
pub struct Answer {
    parts: Vec<String>,
    /// The newest message, if it has no phase. Some providers give none, so it is a progress note if another follows.
    tentative: Option<String>,
    /// The user has written since the newest part, which is therefore no answer to all that was asked.
    outdated: bool,
    is_final: bool,
}

impl Answer {
    pub fn of(items: &[ThreadItem]) -> Self {
        let mut answer = Self::default();
        for item in items {
            answer.add(item);
        }
        answer
    }

    /// Takes note of an item in its last form.
    pub fn add(&mut self, item: &ThreadItem) {
        match &item.content {
            ItemContent::AgentMessage { text, phase, delivery: None, .. } => self.add_message(text, *phase),
            ItemContent::AgentMessage { .. } => self.is_final = false,
            ItemContent::HookPrompt { .. } => {
                self.is_final = false;
                self.parts.extend(self.tentative.take());
            }
            ItemContent::UserMessage { .. } => {
                self.is_final = false;
                self.outdated = true;
            }
            _ => {}
        }
    }

    fn add_message(&mut self, text: &str, phase: Option<Phase>) {
        self.is_final = false;
        if phase == Some(Phase::Commentary) || text.trim().is_empty() {
            return;
        }
        self.outdated = false;
        if matches!(phase, None | Some(Phase::Unknown)) {
            self.tentative = Some(text.to_owned());
        } else {
            self.parts.push(text.to_owned());
            self.tentative = None;
            self.is_final = phase == Some(Phase::FinalAnswer);
        }
    }

    /// Whether the model had said that it was finished, and had not been told to go on.
    pub fn is_final(&self) -> bool {
        self.is_final
    }

    /// All parts, with a blank line between them. Empty if there is no answer.
    pub fn text(&self) -> String {
        if self.outdated {
            return String::new();
        }
        let mut kept: Vec<&str> = Vec::new();
        for part in self.parts.iter().chain(&self.tentative) {
            kept.retain(|earlier| !replaces(part, earlier));
            kept.push(part);
        }
        kept.join("\n\n")
    }
}

/// Under an output schema each message is a whole object, and two of them in a row would fit no schema.
fn replaces(later: &str, earlier: &str) -> bool {
    let object = |text: &str| serde_json::from_str::<Map<String, Value>>(text).ok();
    match (object(later), object(earlier)) {
        (Some(later), Some(earlier)) => earlier.keys().all(|key| later.contains_key(key)),
        _ => later == earlier,
    }
}
