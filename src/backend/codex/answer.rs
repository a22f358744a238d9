//! Puts a turn's answer together from its messages. Codex's own summary of a turn has only the last of them.

use serde::Deserialize;
use serde_json::{Map, Value};

/// The items of a turn that bear on its answer.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum TurnItem {
    /// With a `delivery`, it is a remark or a question in the middle of the turn.
    AgentMessage {
        text: String,
        phase: Option<Phase>,
        delivery: Option<Value>,
    },
    /// A Stop hook has sent the model back to work after its answer.
    HookPrompt,
    UserMessage,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Commentary,
    PartialAnswer,
    FinalAnswer,
    #[serde(other)]
    Unknown,
}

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
    pub fn of(items: &[Value]) -> Self {
        let mut answer = Self::default();
        for item in items {
            answer.add(item);
        }
        answer
    }

    /// Takes note of an item in its last form.
    pub fn add(&mut self, item: &Value) {
        let Ok(item) = TurnItem::deserialize(item) else { return };
        self.is_final = false;
        match item {
            TurnItem::AgentMessage { delivery: Some(_), .. } => {}
            TurnItem::AgentMessage { phase: Some(Phase::Commentary), .. } => {}
            TurnItem::AgentMessage { text, .. } if text.trim().is_empty() => {}
            TurnItem::AgentMessage { text, phase: None | Some(Phase::Unknown), .. } => {
                self.tentative = Some(text);
                self.outdated = false;
            }
            TurnItem::AgentMessage { text, phase, .. } => {
                self.parts.push(text);
                self.tentative = None;
                self.outdated = false;
                self.is_final = phase == Some(Phase::FinalAnswer);
            }
            TurnItem::HookPrompt => self.parts.extend(self.tentative.take()),
            TurnItem::UserMessage => self.outdated = true,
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
