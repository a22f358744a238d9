//! Makes a turn's items and its answer from Claude Code's messages, whether they come live or from a transcript.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::protocol::{Block, Row, ToolInput};
use crate::base::TurnId;
use crate::model::chat::{Body, ErrorKind, Item, Progress, TurnError};

/// The tool through which the model answers under an output schema.
const STRUCTURED_OUTPUT: &str = "StructuredOutput";

/// The codes of errors that pass only when the user has seen to their account.
const ACCOUNT_FAULTS: [&str; 5] = [
    "authentication_failed",
    "oauth_org_not_allowed",
    "account_on_hold",
    "verification_required",
    "cloud_credential_error",
];

/// What the API says at a cap on spending that the user has set. Claude Code has no code for it.
const SPENDING_CAP: &str = "API usage limits";

pub struct TurnItems {
    turn: TurnId,
    pub items: Vec<Item>,
    /// The index of each tool call's item, by the call's ID.
    calls: HashMap<String, usize>,
    /// The index of the item whose text is arriving piece by piece.
    streaming: Option<usize>,
    /// The index of each item, with the UUID of the row that made it.
    rows: Vec<(String, usize)>,
    /// The index of the answer that Claude Code has accepted under an output schema.
    accepted: Option<usize>,
}

impl TurnItems {
    pub fn new(turn: TurnId) -> Self {
        Self { turn, items: Vec::new(), calls: HashMap::new(), streaming: None, rows: Vec::new(), accepted: None }
    }

    /// Gives the item's index. It takes the place of the one that was streaming.
    pub fn push(&mut self, body: Body) -> usize {
        if let Some(index) = self.streaming.take() {
            self.items[index].body = body;
            return index;
        }
        self.items.push(Item { id: format!("{}-{}", self.turn, self.items.len()), body });
        self.items.len() - 1
    }

    /// Opens an item for a block whose text is still to come.
    pub fn begin(&mut self, block: &Block) -> Option<&Item> {
        let index = match block {
            Block::Text { .. } => self.push(Body::Answer { text: String::new() }),
            Block::Thinking { .. } => self.push(Body::Reasoning { text: String::new() }),
            _ => return None,
        };
        self.streaming = Some(index);
        self.items.get(index)
    }

    pub fn streaming(&self) -> Option<&Item> {
        self.items.get(self.streaming?)
    }

    /// Takes in a message of the model or a tool's result, and gives the indices of the items that it changed.
    pub fn add(&mut self, row: &Row) -> Vec<usize> {
        let withdrawn = self.rows.iter().filter(|(uuid, _)| row.supersedes.contains(uuid));
        let mut changed = self.turn_into_notes(withdrawn.map(|(_, index)| *index).collect());
        for block in row.message.blocks() {
            let body = match block {
                Block::Text { .. } if !row.message.is_from_model() => continue,
                Block::Text { text } if self.has_accepted_answer() => Body::Commentary { text: text.clone() },
                Block::Text { text } => Body::Answer { text: text.clone() },
                Block::Thinking { thinking } => Body::Reasoning { text: thinking.clone() },
                Block::ToolUse { name, input, .. } => {
                    // Only a tool call shows that the text before it was no answer.
                    changed.extend(self.turn_other_answers_into_notes());
                    call(name, input)
                }
                Block::ToolResult { tool_use_id, is_error } => {
                    let progress = if *is_error { Progress::Failed } else { Progress::Done };
                    changed.extend(self.end_call(tool_use_id, progress));
                    continue;
                }
                Block::Other => continue,
            };
            let index = self.push(body);
            if let Block::ToolUse { id, .. } = block {
                self.calls.insert(id.clone(), index);
            }
            self.rows.push((row.uuid.clone(), index));
            changed.push(index);
        }
        changed
    }

    fn end_call(&mut self, id: &str, result: Progress) -> Vec<usize> {
        let Some(index) = self.calls.remove(id) else { return Vec::new() };
        let body = &mut self.items[index].body;
        if let Body::Tool { progress, .. } = body {
            *progress = result;
            return vec![index];
        }
        // The call was an answer under an output schema, and Claude Code has checked whether it fits.
        if result == Progress::Failed {
            return self.turn_into_notes(vec![index]);
        }
        if let Body::Commentary { text } = body {
            *body = Body::Answer { text: std::mem::take(text) };
        }
        self.accepted = Some(index);
        let mut changed = self.turn_other_answers_into_notes();
        changed.push(index);
        changed
    }

    /// Whatever else the model says or calls in the same reply, such an answer stands and ends the turn.
    pub fn has_accepted_answer(&self) -> bool {
        self.accepted.is_some()
    }

    /// All answers but the accepted one.
    fn turn_other_answers_into_notes(&mut self) -> Vec<usize> {
        self.turn_into_notes((0..self.items.len()).filter(|index| Some(*index) != self.accepted).collect())
    }

    /// Gives those of the indices at which an answer was.
    fn turn_into_notes(&mut self, indices: Vec<usize>) -> Vec<usize> {
        let mut changed = Vec::new();
        for index in indices {
            let body = &mut self.items[index].body;
            if let Body::Answer { text } = body {
                *body = Body::Commentary { text: std::mem::take(text) };
                changed.push(index);
            }
        }
        changed
    }

    /// All that the model has written since its last tool call.
    pub fn answer(&self) -> String {
        let parts = self.items.iter().filter_map(|item| match &item.body {
            Body::Answer { text } if !text.trim().is_empty() => Some(text.as_str()),
            _ => None,
        });
        parts.collect::<Vec<_>>().join("\n\n")
    }
}

fn call(tool: &str, input: &Value) -> Body {
    if tool == STRUCTURED_OUTPUT {
        return Body::Answer { text: input.to_string() };
    }
    let input = ToolInput::deserialize(input).unwrap_or_default();
    let detail = input.file_path.or(input.pattern).unwrap_or_default();
    Body::Tool { name: tool.to_owned(), detail, progress: Progress::Running }
}

/// `code` is Claude Code's word for the kind of error, and `status` that of the HTTP reply, if one came.
pub fn turn_error(code: Option<&str>, status: Option<u16>, message: &str) -> TurnError {
    let kind = match (code, status) {
        (Some("billing_error"), _) | (_, Some(402)) => ErrorKind::NoCredit,
        _ if message.contains(SPENDING_CAP) => ErrorKind::NoCredit,
        (_, Some(401)) => ErrorKind::Login,
        (Some(code), _) if ACCOUNT_FAULTS.contains(&code) => ErrorKind::Login,
        (_, Some(408 | 429 | 500..)) => ErrorKind::Passing,
        (_, Some(_)) | (Some("invalid_request"), _) => ErrorKind::Final,
        (Some("rate_limit" | "server_error" | "overloaded" | "unknown"), None) => ErrorKind::Passing,
        (_, None) => ErrorKind::Other,
    };
    TurnError { kind, message: format!("Claude Code: {message}") }
}
