//! The files of a run folder that say how the run stands, in task-bridge's format.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::base::Msg;
use crate::project::files;
use crate::task_bridge::rules::Stamp;
use crate::{msg, t};

pub(super) const METADATA: &str = "metadata.json";
pub(super) const EVENTS: &str = "events.jsonl";
pub(super) const QUESTION: &str = "pending_question.json";

/// The template's agent nodes: each one's ID, role, and the run's state while it works.
pub(super) const STAGES: [(&str, &str, &str); 4] = [
    ("planner", "planner", "planning"),
    ("plan-review", "evaluator", "evaluating_plan"),
    ("generator", "generator", "generating"),
    ("evaluator", "evaluator", "evaluating_final"),
];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub schema_version: u32,
    pub run_id: String,
    pub repo_root: PathBuf,
    pub run_home: PathBuf,
    pub state: String,
    pub status: String,
    pub current_owner: Option<String>,
    pub current_attempt: u32,
    pub current_milestone_id: Value,
    pub latest_implementation: Option<PathBuf>,
    pub latest_plan_evaluation: Option<PathBuf>,
    pub latest_evaluation: Option<PathBuf>,
    /// `{code, message}`, or null.
    pub last_error: Value,
    pub sessions: Map<String, Value>,
    pub fix_loop_count: u32,
    #[serde(rename = "createdAt")]
    pub created: Stamp,
    #[serde(rename = "updatedAt")]
    pub updated: Stamp,
    /// A process of ours was at work on the run when this was written.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub driven: bool,
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

impl Metadata {
    pub(super) fn read(folder: &Path) -> Result<Self, Msg> {
        let path = folder.join(METADATA);
        serde_json::from_str(&read(&path)?)
            .map_err(|cause| msg!("file-unreadable", path = &path, cause = cause.to_string()))
    }

    /// No process drives the run. If one should, it has died.
    pub(super) fn note_undriven(&mut self) {
        if self.driven {
            self.fail("RunnerFailed", t!("need-restarted"));
        }
    }

    pub(super) fn enter(&mut self, state: &str, owner: Option<&str>) {
        let status = if matches!(state, "completed" | "cancelled" | "failed") { state } else { "running" };
        self.state = state.into();
        self.status = status.into();
        self.current_owner = owner.map(str::to_owned);
    }

    pub(super) fn fail(&mut self, code: &str, message: String) {
        self.enter("failed", self.current_owner.clone().as_deref());
        self.last_error = error(code, message);
        self.driven = false;
    }
}

pub fn error(code: &str, message: String) -> Value {
    json!({"code": code, "message": message})
}

/// The text of a plain file. Agents can write to the run folder, and reading a pipe would never end.
pub(super) fn read(path: &Path) -> Result<String, Msg> {
    if path.is_file() { files::read_text(path, 100) } else { Err(msg!("harness-file-missing", path = path)) }
}

/// The objects of a file with one on each line. A line that was cut short is left out.
pub(super) fn lines(path: &Path) -> Vec<Value> {
    let text = read(path).unwrap_or_default();
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).filter(Value::is_object).collect()
}

pub fn events(folder: &Path) -> Vec<Value> {
    lines(&folder.join(EVENTS))
}

pub fn pending_question(folder: &Path) -> Option<Value> {
    serde_json::from_str(&read(&folder.join(QUESTION)).ok()?).ok()
}
