//! The structured answer of an agent that has actions.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::Msg;
use crate::base::text::{same_name, unfenced};
use crate::model::schema::one_of;
use crate::msg;
use crate::workflow::Action;

const STATES: [&str; 4] = ["completed", "needs_input", "blocked", "failed"];

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Envelope {
    pub schema_version: u32,
    /// How the agent sees its work. It has no effect on routing.
    pub status: String,
    pub summary: String,
    pub action: String,
    pub target: String,
    pub reason: String,
    pub artifacts: Vec<String>,
}

pub fn schema(actions: &[&Action]) -> Value {
    let choices = |part: fn(&Action) -> &str| {
        let mut distinct: Vec<&str> = Vec::new();
        for choice in actions.iter().map(|action| part(action)) {
            if !distinct.contains(&choice) {
                distinct.push(choice);
            }
        }
        one_of(&distinct)
    };
    json!({
        "type": "object",
        "properties": {
            "schema_version": {"type": "integer", "enum": [1]},
            "status": {"type": "string", "enum": STATES},
            "summary": {"type": "string"},
            "action": choices(|action| &action.action),
            "target": choices(|action| &action.target),
            "reason": {"type": "string"},
            "artifacts": {"type": "array", "items": {"type": "string"}},
        },
        "required": ["schema_version", "status", "summary", "action", "target", "reason", "artifacts"],
        "additionalProperties": false,
    })
}

impl Envelope {
    pub fn parse(answer: &str) -> Result<Self, Msg> {
        serde_json::from_str(unfenced(answer)).map_err(|cause| msg!("action-unreadable", cause = cause.to_string()))
    }

    /// The one of `actions` that this answer takes, if the answer is whole.
    pub fn action<'a>(&self, actions: &[&'a Action]) -> Result<&'a Action, Msg> {
        let faults = [
            ("schema_version", self.schema_version != 1),
            ("status", !STATES.contains(&self.status.as_str())),
            ("summary", self.summary.trim().is_empty()),
            ("reason", self.reason.trim().is_empty()),
        ];
        if let Some((field, _)) = faults.into_iter().find(|(_, wrong)| *wrong) {
            return Err(msg!("action-bad-field", field = field));
        }
        let taken =
            |action: &&&Action| same_name(&action.action, &self.action) && same_name(&action.target, &self.target);
        actions.iter().find(taken).copied().ok_or_else(|| {
            let legal: Vec<String> =
                actions.iter().map(|legal| format!("{} → {}", legal.action, legal.target)).collect();
            msg!("action-illegal", action = &self.action, target = &self.target, legal = legal.join(", "))
        })
    }
}

/// A required file's name, after `attempt` attempts have ended.
pub fn file_name(pattern: &str, attempt: u32) -> String {
    pattern.replace("{attempt}", &format!("{attempt:03}")).replace("{next_attempt}", &format!("{:03}", attempt + 1))
}
