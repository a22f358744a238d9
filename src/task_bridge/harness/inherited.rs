//! Reads a run that only its folder tells of: one that task-bridge left.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::metadata::{self, Metadata, STAGES};
use crate::base::text::excerpt;
use crate::base::{Lang, Msg, MsgKind, Time};
use crate::journal::run::{EXCERPT_CHARACTERS, RunRecord};
use crate::journal::{Digest, Entry, Event, Fate};
use crate::model::chat::{Outcome, TurnReport};
use crate::model::handoff::{HandoffContent, Payload, Purpose, Source};
use crate::model::project::Place;
use crate::model::project::{Access, Project, WriteScope, folder_key};
use crate::model::run::{End, Spent};
use crate::msg;
use crate::runtime::runs::timeline::Timeline;
use crate::runtime::runs::{Listed, RunState};
use crate::task_bridge::rules::Stamp;
use crate::workflow::graph::{Edge, Graph};
use crate::workflow::{Kind, NodeIndex, WireIndex, templates};

fn request(folder: &Path) -> String {
    metadata::read(&folder.join("input.md")).unwrap_or_default()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(in crate::task_bridge) fn listed(folder: &Path) -> Result<Listed, Msg> {
    Metadata::read(folder).map(|metadata| row(folder, &metadata))
}

fn row(folder: &Path, metadata: &Metadata) -> Listed {
    let (run_state, end) = match &*metadata.state {
        "created" => (RunState::NotStarted, None),
        "completed" => (RunState::Finished, Some(End::StopNode)),
        "cancelled" => (RunState::Stopped, Some(End::Stopped)),
        "failed" => (RunState::Failed, None),
        _ => (RunState::Unfinished, None),
    };
    let inbox_item = match run_state {
        RunState::Failed => Some(msg!("harness-said", text = text(&metadata.last_error["message"]))),
        _ => metadata::pending_question(folder).map(|asked| msg!("need-ask", question = text(&asked["question"]))),
    };
    let started = metadata.created.millis();
    let updated = metadata.updated.millis();
    let mut owner = metadata.current_owner.clone().unwrap_or_default();
    if let Some(initial) = owner.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    let record = RunRecord {
        folder: metadata.repo_root.clone(),
        created: started,
        id: folder.file_name().unwrap_or_default().to_string_lossy().as_ref().into(),
        name: "Codex Team".to_owned(),
        task: excerpt(&request(folder), EXCERPT_CHARACTERS),
        spent: Spent { millis: updated - started, ..Spent::default() },
        attempt: metadata.current_attempt,
        started,
        updated,
        end,
        inbox_item,
        last_agent: owner,
        ..RunRecord::default()
    };
    Listed { record, folder: folder_key(&metadata.repo_root), run_state }
}

/// The run's events, retold as turns on the harness's graph.
pub(in crate::task_bridge) fn timeline(folder: &Path) -> Result<Timeline, Msg> {
    let metadata = Metadata::read(folder)?;
    let run = row(folder, &metadata);
    let graph = Arc::new(Graph::new(templates::HARNESS.workflow(Lang::En)));
    let project = Project {
        id: (*run.record.id).into(),
        folder: metadata.repo_root,
        access: Access { write: WriteScope::Project, ..Access::default() },
        place: Place::Beside { run_folder: folder.to_owned() },
        ..Project::default()
    };
    let mut answers = metadata::lines(&folder.join("answers.jsonl")).into_iter();
    let since = run.record.started;
    let payload = Payload::of(Source::User, request(folder));
    let timeline = Timeline::new(run, Arc::new(project), graph);
    let mut teller = Teller { timeline, since, payload, reviews_plan: false, attempt: 0, fixes: 0 };
    for event in metadata::events(folder) {
        let at = serde_json::from_value(event["at"].clone()).map_or(teller.since, Stamp::millis);
        let (msg, problem) = match text(&event["type"]) {
            "route" => {
                teller.route(folder, &event, at);
                continue;
            }
            "user_answered" => {
                (msg!("runs-you-answered", text = text(&answers.next().unwrap_or_default()["answer"])), false)
            }
            "resume_started" => (msg!("runs-you-resumed"), false),
            "cancelled" => {
                (msg!("harness-cancelled", reason = text(&event["reason"])).of_kind(MsgKind::Cancelled), false)
            }
            "failed" | "runner_error" | "invalid_output" => {
                let error = event.get("error").unwrap_or(&event);
                (
                    msg!(
                        "harness-said",
                        text = error["message"].as_str().map_or_else(|| error.to_string(), str::to_owned)
                    ),
                    true,
                )
            }
            _ => continue,
        };
        teller.since = at;
        teller.tell(at, Event::Note { msg, problem });
    }
    teller.timeline.run.record.spent.turns = teller.timeline.turns.len() as u64;
    Ok(teller.timeline)
}

struct Teller {
    timeline: Timeline,
    /// When the next turn began, and what it was given.
    since: Time,
    payload: Payload,
    reviews_plan: bool,
    attempt: u32,
    fixes: u32,
}

impl Teller {
    fn tell(&mut self, at: Time, event: Event) {
        self.timeline.absorb(Entry { seq: 0, at, run: None, event });
    }

    fn route(&mut self, folder: &Path, event: &Value, at: Time) -> Option<()> {
        let [role, action, target, reason] = ["role", "action", "target", "reason"].map(|key| text(&event[key]));
        let action = if action == "candidate_ready" { "ready_for_review" } else { action };
        let mut stages = STAGES.iter().filter(|(_, own, _)| *own == role);
        let node = if self.reviews_plan { stages.next() } else { stages.next_back() }?.0;
        let graph = self.timeline.graph.clone();
        let place = graph.index_of(&node.into())?;
        let agent = graph.agent_at(place)?;
        let taken = agent.actions.iter().find(|own| own.action == action && own.target == target);
        self.reviews_plan = (role, target) == ("planner", "evaluator");

        let earlier = self.timeline.agents.iter().find(|tally| tally.name == agent.name).map_or(0, |tally| tally.turns);
        let log = folder.join(format!("artifacts/logs/{role}-{:03}.last-message.json", earlier + 1));
        let said = metadata::read(&log).ok().and_then(|said| serde_json::from_str::<Value>(&said).ok());
        let said = said.filter(|said| said["reason"] == reason).unwrap_or_default();
        let answer = json!({
            "schema_version": 1, "status": "completed", "summary": said["summary"].as_str().unwrap_or(reason),
            "action": action, "target": target, "reason": reason, "artifacts": said.get("artifacts").unwrap_or(&json!([])),
        });

        let name = agent.name.clone();
        let status = taken.map(|taken| taken.status.clone());
        let since = self.since;
        let content = Arc::new(HandoffContent {
            id: self.timeline.steps.len().to_string().into(),
            purpose: Purpose::Handoff,
            to: name.clone(),
            node: Some(node.into()),
            payload: std::mem::take(&mut self.payload),
            ..HandoffContent::default()
        });
        let handoff = || content.id.clone();
        let chat = Default::default;
        let digest = || Digest::of("");
        let report = Box::new(TurnReport::bare(Default::default(), Outcome::Answer(answer.to_string())));
        self.tell(since, Event::Queued { content: content.clone() });
        let number = 0;
        let sent = digest();
        self.tell(
            since,
            Event::Attempt { handoff: handoff(), name: name.clone(), chat: chat(), number, content: digest(), sent },
        );
        self.tell(
            at,
            Event::TurnEnded { handoff: handoff(), name: name.clone(), chat: chat(), millis: at - since, report },
        );
        self.tell(at, Event::Closed { handoff: handoff(), name: name.clone(), fate: Fate::Answered });
        if taken.is_some_and(|taken| taken.ends_attempt) {
            self.attempt += 1;
            self.tell(at, Event::AttemptEnded { attempt: self.attempt });
        }
        if taken.is_some_and(|taken| taken.resets.is_some()) {
            self.fixes = 0;
        }
        self.fixes += u32::from(action == "needs_fix");
        let wires = way(&graph, place, status.as_deref(), self.fixes);
        let from = Source::Agent { name: name.clone(), status: status.clone(), chat: None, turn: None };
        self.since = at;
        self.payload = Payload { via: wires.clone(), ..Payload::of(from, reason) };
        self.tell(at, Event::Routed { node: node.into(), name, status, wires });
        Some(())
    }
}

/// The wires that lead from an agent's node by this status, after so many fixes.
fn way(graph: &Graph, from: NodeIndex, status: Option<&str>, fixes: u32) -> Vec<WireIndex> {
    let is_filter =
        |edge: &&Edge| matches!(graph.kind(edge.to), Kind::Status { status: own } if Some(&**own) == status);
    let onward = |last: &&Edge| match graph.kind(last.to) {
        Kind::Status { .. } => graph.leaving(last.to).first(),
        Kind::Counter { limit } => graph.leaving(last.to).iter().find(|edge| edge.port.is_second() == (fixes > *limit)),
        _ => None,
    };
    std::iter::successors(graph.leaving(from).iter().find(is_filter), onward).map(|edge| edge.wire).collect()
}
