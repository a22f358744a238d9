//! Claude Code as a reviewer: the real program, against a scripted model.

mod chats;
mod damage;
mod endings;
mod runs;
mod window;

use serde_json::json;

use crate::lab::{Flow, flow};

/// A workflow in which the agent `Reviewer` is on Claude Code.
fn with_reviewer(paths: &str) -> Flow {
    flow(paths).agent("Reviewer", json!({"backend": "claude", "read_only": true}))
}
