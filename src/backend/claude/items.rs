//! Makes a turn's items and its answer from Claude Code's messages, whether they come live or from a transcript.

use std::collections::HashMap;

use serde::Deserialize;

use super::protocol::{Block, Row, ToolInput};
use crate::base::TurnId;
use crate::model::chat::{Body, ErrorKind, Item, Progress, TurnError};

/// The tool through which the model answers under an output schema.
const STRUCTURED_OUTPUT: &str = "StructuredOutput";

pub struct TurnItems {
    turn: TurnId,
    pub items: Vec<Item>,
    /// The index of each tool call's item, by the call's ID.
    calls: HashMap<String, usize>,
    /// The index of the item whose text is arriving piece by piece.
    streaming: Option<usize>,
}

impl TurnItems {
    pub fn new(turn: TurnId) -> Self {
        Self { turn, items: Vec::new(), calls: HashMap::new(), streaming: None }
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
        let mut changed = Vec::new();
        let is_models = row.message.is_from_model();
        for block in row.message.blocks() {
            match block {
                Block::Text { text } if is_models => changed.push(self.push(Body::Answer { text: text.clone() })),
                Block::Thinking { thinking } => changed.push(self.push(Body::Reasoning { text: thinking.clone() })),
                Block::ToolUse { id, name, input } => {
                    changed.extend(self.turn_answers_into_notes());
                    let body = if name == STRUCTURED_OUTPUT {
                        Body::Answer { text: input.to_string() }
                    } else {
                        let input = ToolInput::deserialize(input).unwrap_or_default();
                        let detail = input.file_path.or(input.pattern).unwrap_or_default();
                        Body::Tool { name: name.clone(), detail, progress: Progress::Running }
                    };
                    let index = self.push(body);
                    self.calls.insert(id.clone(), index);
                    changed.push(index);
                }
                Block::ToolResult { tool_use_id, is_error } => {
                    if let Some(index) = self.calls.remove(tool_use_id)
                        && let Body::Tool { progress, .. } = &mut self.items[index].body
                    {
                        *progress = if *is_error { Progress::Failed } else { Progress::Done };
                        changed.push(index);
                    }
                }
                Block::Text { .. } | Block::Other => {}
            }
        }
        changed
    }

    /// Only a tool call shows that the text before it was no answer.
    fn turn_answers_into_notes(&mut self) -> Vec<usize> {
        let mut changed = Vec::new();
        for (index, item) in self.items.iter_mut().enumerate() {
            if let Body::Answer { text } = &mut item.body {
                item.body = Body::Commentary { text: std::mem::take(text) };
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

/// `code` is Claude Code's word for the kind of error, and `status` that of the HTTP reply, if one came.
pub fn turn_error(code: Option<&str>, status: Option<u16>, message: &str) -> TurnError {
    let kind = match (code, status) {
        (Some("billing_error"), _) | (_, Some(402)) => ErrorKind::NoCredit,
        (Some("authentication_failed"), _) | (_, Some(401)) => ErrorKind::Login,
        (_, Some(408 | 429 | 500..)) => ErrorKind::Passing,
        (_, Some(_)) | (Some("invalid_request"), _) => ErrorKind::Final,
        (Some("rate_limit" | "server_error" | "overloaded" | "unknown"), None) => ErrorKind::Passing,
        (_, None) => ErrorKind::Other,
    };
    TurnError { kind, message: format!("Claude Code: {message}") }
}
