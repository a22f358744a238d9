//! What the four tools do. `assets/mcp-tools.json` describes them to the model.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::base::text::excerpt;
use crate::base::{ChatId, Msg, RunId};
use crate::cli::{Failure, run, workflows};
use crate::model::project::Project;
use crate::msg;
use crate::runtime::runs::review::Review;
use crate::runtime::runs::{Progress, RunSummary};
use crate::runtime::{Activity, Handle};

// An answer goes into a model's context, so it has bounds.
const LISTED_RUNS: usize = 100;
const LISTED_FILES: usize = 100;
const TITLE_CHARACTERS: usize = 200;
const TEXT_BYTES: usize = 8000;

/// An argument that a tool does not have is refused, so that no model believes that it has had an effect.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Call {
    ListWorkflows { project: PathBuf },
    QueueTask { project: PathBuf, workflow: String, task: String },
    ListRuns { project: PathBuf },
    ShowRun { run: String },
}

impl Call {
    pub fn read(tool: &str, arguments: Map<String, Value>) -> Result<Self, Msg> {
        let call = serde_json::from_value(json!({ tool: arguments }));
        call.map_err(|cause| msg!("mcp-bad-arguments", cause = cause.to_string()))
    }

    /// The runtime lasts for this call only. A chat keeps its server for days, and one that stayed would take over
    /// the runs of a process that has died.
    pub fn answer(self, caller: Option<ChatId>, activity: &Activity) -> Result<Value, Msg> {
        let service = run::open()?;
        let handle = &service.handle.reporting_to(activity);
        if let Some(chat) = caller
            && handle.has_handoff_in(chat).wait()?
        {
            return Err(msg!("mcp-not-for-agents"));
        }
        match self {
            Call::ListWorkflows { project } => list_workflows(&*known_project(handle, &project)?),
            Call::QueueTask { project, workflow, task } => queue_task(handle, &project, &workflow, task),
            Call::ListRuns { project } => list_runs(handle, &*known_project(handle, &project)?),
            Call::ShowRun { run } => show_run(handle, run.trim().into()),
        }
    }
}

/// Only the user makes a project, since that chooses where agents may write.
fn known_project(handle: &Handle, folder: &Path) -> Result<Arc<Project>, Msg> {
    let found = handle.project_named_by_chat(folder.to_owned()).wait()?;
    let id = found.ok_or_else(|| msg!("mcp-no-project", path = folder))?;
    Ok(handle.load_project(id).wait()?.project)
}

fn list_workflows(project: &Project) -> Result<Value, Msg> {
    let mut listed = Vec::new();
    for (id, name) in project.workflow_names() {
        let workflow = project.workflow_alone(&id)?;
        if !workflow.nodes.is_empty() {
            let agents: Vec<&String> = workflow.agents.iter().map(|agent| &agent.name).collect();
            listed.push(json!({"name": name, "agents": agents}));
        }
    }
    Ok(json!({"workflows": listed, "write": project.access.write}))
}

fn queue_task(handle: &Handle, folder: &Path, workflow: &str, task: String) -> Result<Value, Msg> {
    let project = known_project(handle, folder)?;
    let workflow = workflows::drawn(Some(&project), Some(workflow), folder).map_err(|Failure(_, why)| why)?;
    let id = handle.queue_for_chat(project.id.clone(), workflow.id, task).wait()?;
    Ok(json!(shortened(summary_of(handle, &project.folder, &id)?)))
}

fn list_runs(handle: &Handle, project: &Project) -> Result<Value, Msg> {
    let runs = handle.run_summaries(project.folder.clone()).wait()?;
    let mut counts: BTreeMap<Progress, usize> = BTreeMap::new();
    for run in &runs {
        *counts.entry(run.state).or_default() += 1;
    }
    let newest: Vec<RunSummary> = runs.into_iter().take(LISTED_RUNS).map(shortened).collect();
    Ok(json!({"counts": counts, "runs": newest}))
}

fn show_run(handle: &Handle, id: RunId) -> Result<Value, Msg> {
    let timeline = handle.whole_run(id.clone()).wait()?;
    let record = &timeline.run.record;
    let summary = summary_of(handle, &record.folder, &id)?;
    let review = if timeline.run.is_stored() { handle.review_run(id).wait()? } else { Arc::new(Review::default()) };
    let files = review.files.iter().take(LISTED_FILES).map(|file| json!({"path": file.path, "change": file.kind}));
    let checks = review.checks.iter().map(
        |check| json!({"command": check.command, "passed": check.has_passed, "on_present_files": check.is_current}),
    );

    let mut shown = json!(summary);
    shown["task"] = json!(bounded(&summary.task));
    shown["waits_for"] = json!(record.inbox_item.as_ref().map(|reason| bounded(&reason.to_string())));
    shown["end"] = json!(record.end.map(|end| end.msg().to_string()));
    shown["answer"] = json!(timeline.result().map(|result| bounded(&result.answer)));
    shown["file_count"] = json!(review.files.len());
    shown["files"] = files.collect();
    shown["checks"] = checks.collect();
    shown["passes"] = json!(review.passes());
    shown["turns"] = json!(record.spent.turns);
    shown["tokens"] = json!(record.spent.tokens);
    Ok(shown)
}

fn summary_of(handle: &Handle, folder: &Path, id: &RunId) -> Result<RunSummary, Msg> {
    let runs = handle.run_summaries(folder.to_owned()).wait()?;
    runs.into_iter().find(|run| run.id == *id).ok_or_else(|| msg!("runs-unknown", run = id))
}

fn shortened(run: RunSummary) -> RunSummary {
    RunSummary { task: excerpt(&run.task, TITLE_CHARACTERS), ..run }
}

fn bounded(text: &str) -> String {
    if text.len() <= TEXT_BYTES {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(TEXT_BYTES)])
    }
}
