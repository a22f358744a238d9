//! Writes a harness run's journal into its run folder, as the files that task-bridge keeps there.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

use super::metadata::{self, EVENTS, METADATA, Metadata, QUESTION, STAGES};
use crate::base::{Arg, Msg, MsgKind};
use crate::engine::state::{Phase, WorkState};
use crate::i18n;
use crate::journal::{Entry, Event};
use crate::model::handoff::{HandoffContent, Source};
use crate::model::inbox::{Cause, Decision, InboxItem};
use crate::model::project::Project;
use crate::project::files::{self, unwritable};
use crate::prompt::action::{self, Envelope};
use crate::runtime::runs::timeline::{Timeline, Turn, TurnReason};
use crate::runtime::runs::{Listed, admit};
use crate::task_bridge::ledger;
use crate::task_bridge::rules::Stamp;
use crate::workflow::graph::Graph;

/// What reading the journal does to the run folder.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Files {
    Write,
    Leave,
}

pub(super) struct Mirror {
    files: Files,
    timeline: Timeline,
    metadata: Metadata,
    /// The lines of `events.jsonl`. Each names the entry that it tells of, and is never written anew.
    events: String,
    /// How much of `events` has been written.
    written_bytes: usize,
    /// The number of the last entry that the file told of when it was read.
    told: u64,
    /// The number and time of the entry that is being read.
    entry: (u64, Stamp),
    answers: Vec<Value>,
    cancel_reason: String,
    timed_out: bool,
}

fn as_lines(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

fn role(content: &HandoffContent) -> String {
    content.to.to_lowercase()
}

/// When the run was made, which its ID tells to the second.
fn created(id: &str) -> Stamp {
    let time = chrono::NaiveDateTime::parse_and_remainder(id, "codex-run-%Y%m%d-%H%M%S");
    time.map_or_else(|_| ledger::now(), |(time, _)| Stamp(time.and_utc().timestamp_micros()))
}

impl Mirror {
    pub(super) fn new(project: Arc<Project>, files: Files) -> Result<Self, Msg> {
        let run_home = project.files_folder();
        let created = created(&project.id);
        let events = metadata::events(&run_home);
        let told = events.iter().filter_map(|event| event["seq"].as_u64()).max().unwrap_or(0);
        let run_id = project.id.to_string();
        let repo_root = project.folder.clone();
        let mut metadata = Metadata {
            schema_version: 1,
            run_id,
            repo_root,
            run_home,
            created,
            updated: created,
            ..Metadata::default()
        };
        metadata.enter("created", None);
        let graph = Arc::new(Graph::new(project.workflow.clone()));
        let timeline = Timeline::new(Listed::default(), project, graph.clone());
        let mut mirror = Self {
            files,
            timeline,
            metadata,
            events: as_lines(&events),
            written_bytes: 0,
            told,
            entry: (0, created),
            answers: Vec::new(),
            cancel_reason: String::new(),
            timed_out: false,
        };
        if mirror.events.is_empty() {
            mirror.add("run_created", json!({"repo_root": mirror.metadata.repo_root}));
            for agent in &graph.agents {
                let schema = action::schema(&agent.actions.iter().collect::<Vec<_>>());
                mirror.write_json(&format!("schemas/{}.schema.json", agent.name.to_lowercase()), &schema)?;
            }
        }
        Ok(mirror)
    }

    pub(super) fn last_seq(&self) -> u64 {
        self.entry.0
    }

    /// False if another process, or an agent, has changed the events since this mirror wrote them.
    pub(super) fn matches_folder(&self) -> bool {
        let file = self.metadata.run_home.join(EVENTS).symlink_metadata();
        file.is_ok_and(|file| file.len() == self.written_bytes as u64)
    }

    /// Takes in the entries that follow those it has had, and says how the run stands.
    pub(super) fn catch_up(&mut self, entries: Vec<Entry>, state: &WorkState) -> Result<Metadata, Msg> {
        entries.into_iter().try_for_each(|entry| self.absorb(entry))?;
        self.write_standing(state)
    }

    fn is_new(&self) -> bool {
        self.entry.0 > self.told
    }

    fn tell(&mut self, kind: &str, details: Value) {
        if self.is_new() {
            self.add(kind, details);
        }
    }

    fn add(&mut self, kind: &str, details: Value) {
        let mut event = json!({"schema_version": 1, "at": self.entry.1, "type": kind});
        details.as_object().into_iter().flatten().for_each(|(key, value)| event[key] = value.clone());
        event["seq"] = self.entry.0.into();
        self.events += &as_lines(&[event]);
    }

    fn word(&self, msg: &Msg) -> String {
        i18n::text_in(self.timeline.project.lang, msg)
    }

    fn last_turn(&self) -> Option<&Turn> {
        self.timeline.sent().next_back().map(|(_, turn)| turn)
    }

    fn absorb(&mut self, entry: Entry) -> Result<(), Msg> {
        self.entry = (entry.seq, Stamp::from_millis(entry.at));
        self.metadata.updated = self.entry.1;
        self.timeline.absorb(entry.clone());
        match entry.event {
            Event::Queued { content } => self.queued(&content),
            Event::Attempt { name, chat, number, .. } => {
                self.timed_out = false;
                self.metadata.sessions.insert(name.to_lowercase(), json!(chat));
                if self.last_turn().is_some_and(|turn| turn.turn_reason == Some(TurnReason::Repair)) {
                    self.tell("repair_started", json!({"role": name.to_lowercase(), "attempt": number}));
                }
            }
            Event::TurnEnded { .. } if self.is_new() => self.keep_answer()?,
            Event::Routed { name, .. } if !name.is_empty() => self.routed()?,
            Event::AttemptEnded { attempt } => self.metadata.current_attempt = attempt,
            Event::Watchdog { .. } => self.timed_out = true,
            Event::NeedsYou { inbox_item } => {
                if let Some(code) = self.error_code(&inbox_item) {
                    let error = json!({"error": metadata::error(code, self.word(&inbox_item.reason()))});
                    match inbox_item.cause {
                        Cause::Invalid { .. } => self.tell("invalid_output", error.clone()),
                        Cause::Failed { .. } | Cause::Login | Cause::NoCredit { .. } => {
                            self.tell("runner_error", error.clone())
                        }
                        _ => {}
                    }
                    self.tell("failed", error);
                }
            }
            Event::Decided { decision: Decision::Answer(answer), .. } => {
                let run = &self.metadata.run_id;
                let at = self.entry.1;
                self.answers.push(json!({"schema_version": 1, "run_id": run, "answer": answer, "created_at": at}));
                self.tell("user_answered", json!({}));
            }
            Event::Decided { decision: Decision::Resume, .. } => {
                self.tell("resume_started", json!({"role": self.metadata.current_owner}));
            }
            Event::RunFinished { end, .. } if end.is_finished() => self.change("completed", None),
            Event::RunFinished { .. } => self.cancelled(),
            Event::Note { msg, problem } => self.note(&msg, problem),
            _ => {}
        }
        Ok(())
    }

    fn change(&mut self, state: &str, owner: Option<&str>) {
        self.metadata.enter(state, owner);
        self.metadata.last_error = Value::Null;
        self.tell("state_changed", json!({"state": state, "owner": owner}));
    }

    fn queued(&mut self, content: &HandoffContent) {
        if let Some((_, role, state)) = STAGES.iter().find(|(node, ..)| content.node.as_deref() == Some(node)) {
            self.change(state, Some(role));
        }
    }

    fn cancelled(&mut self) {
        self.metadata.enter("cancelled", None);
        self.tell("cancelled", json!({"reason": self.cancel_reason}));
    }

    /// Before a run has started, notes are all that it has.
    fn note(&mut self, msg: &Msg, problem: bool) {
        let has_started = self.timeline.steps.iter().any(|step| step.turn().is_some());
        if let (MsgKind::Cancelled, [(_, Arg::Text(reason))]) = (msg.kind, msg.args.as_slice()) {
            self.cancel_reason.clone_from(reason);
            if !has_started {
                self.cancelled();
            }
        } else if problem && !has_started {
            self.metadata.fail("RunnerUnavailable", self.word(msg));
            self.tell("failed", json!({"error": self.metadata.last_error}));
        }
    }

    fn keep_answer(&self) -> Result<(), Msg> {
        let Some((turn, answer)) = self.last_turn().and_then(|turn| Some((turn, turn.answer()?))) else {
            return Ok(());
        };
        let role = role(&turn.content);
        let number = self.timeline.agents[turn.agent].turns;
        self.write(&format!("artifacts/logs/{role}-{number:03}.last-message.json"), answer)
    }

    fn routed(&mut self) -> Result<(), Msg> {
        let turn =
            self.last_turn().and_then(|turn| Some((role(&turn.content), turn.envelope.clone()?, turn.file.clone())));
        let Some((role, envelope, file)) = turn else { return Ok(()) };
        let Envelope { schema_version, status, summary, action, target, reason, artifacts } = envelope;
        let metadata = &mut self.metadata;
        let path = file.as_ref().map(|file| metadata.run_home.join(file));
        match (&*role, &*action) {
            ("generator", "ready_for_review") => metadata.latest_implementation = path,
            ("evaluator", _) if metadata.state == "evaluating_plan" => metadata.latest_plan_evaluation = path,
            ("evaluator", _) => metadata.latest_evaluation = path,
            _ => {}
        }
        match (&*role, &*action) {
            ("evaluator", "needs_fix") => metadata.fix_loop_count += 1,
            ("evaluator", "continue") => metadata.fix_loop_count = 0,
            _ => {}
        }
        if !self.is_new() {
            return Ok(());
        }
        let (kept, dropped): (Vec<String>, Vec<String>) =
            artifacts.into_iter().partition(|path| admit(&self.timeline.project, Path::new(path)).is_some());
        if !dropped.is_empty() {
            self.tell("supplemental_artifacts_dropped", json!({"artifacts": dropped}));
        }
        self.tell("route", json!({"role": role, "action": action, "target": target, "reason": reason}));
        let next = json!({
            "schema_version": schema_version, "status": status, "summary": summary, "action": action, "target": target,
            "reason": reason, "artifacts": kept,
        });
        self.write_json("next_action.json", &next)
    }

    /// task-bridge's name for an inbox item that is a failure.
    fn error_code(&self, inbox_item: &InboxItem) -> Option<&'static str> {
        let is_unreadable = || inbox_item.payload.as_ref().is_none_or(|held| Envelope::parse(held.text()).is_err());
        Some(match inbox_item.cause {
            Cause::Ask { .. } | Cause::Question { .. } | Cause::Paused | Cause::Interrupted => return None,
            Cause::TurnBudget { .. } => "MaxStepsExceeded",
            Cause::Login => "RunnerAuthFailed",
            Cause::ChatHeld => "RunnerLockBusy",
            Cause::Undelivered { .. } => "RunnerUnavailable",
            Cause::Invalid { .. } if is_unreadable() => "MissingNextAction",
            Cause::Invalid { .. } => "InvalidNextAction",
            Cause::Failed { .. } if self.timed_out => "RunnerTimeout",
            _ => "RunnerFailed",
        })
    }

    /// Writes the files that say how the run stands. What it waits for holds only now, so the mirror does not keep that.
    fn write_standing(&mut self, state: &WorkState) -> Result<Metadata, Msg> {
        let mut metadata = self.metadata.clone();
        let inbox_items = || state.inbox_items.iter().filter(|inbox_item| inbox_item.in_run);
        let question = inbox_items().find_map(|inbox_item| match &inbox_item.cause {
            Cause::Ask { question } => Some((inbox_item, question)),
            _ => None,
        });
        // An answer that was given without running on leaves the run with the Planner.
        let is_answered = state.handoffs.iter().any(|open| {
            let last = open.content.payload.parts.last().map(|part| &part.from);
            matches!((&open.phase, last, open.number), (Phase::Queued { .. }, Some(Source::Reply { .. }), 0))
        });
        metadata.driven = state.is_running() && state.is_live();
        if let Some((code, inbox_item)) =
            inbox_items().find_map(|inbox_item| Some((self.error_code(inbox_item)?, inbox_item)))
        {
            metadata.fail(code, self.word(&inbox_item.reason()));
        } else if inbox_items().next().is_some() && !is_answered {
            metadata.enter("paused", Some("user"));
        }

        if let Some((inbox_item, question)) = question {
            let summary = inbox_item.payload.as_ref().and_then(|held| Some(Envelope::parse(held.text()).ok()?.summary));
            let pending = json!({
                "schema_version": 1, "run_id": self.metadata.run_id, "question": question,
                "payload": {"summary": summary}, "created_at": Stamp::from_millis(inbox_item.since),
            });
            self.write_json(QUESTION, &pending)?;
        } else if self.files == Files::Write {
            std::fs::remove_file(self.metadata.run_home.join(QUESTION)).ok();
        }
        if self.events.len() != self.written_bytes {
            self.write(EVENTS, &self.events)?;
            self.written_bytes = self.events.len();
        }
        if !self.answers.is_empty() {
            self.write("answers.jsonl", &as_lines(&self.answers))?;
        }
        self.write_json(METADATA, &metadata)?;
        Ok(metadata)
    }

    fn write_json(&self, name: &str, value: &impl Serialize) -> Result<(), Msg> {
        let text = serde_json::to_string_pretty(value).map_err(|cause| unwritable(Path::new(name), cause.into()))?;
        self.write(name, &(text + "\n"))
    }

    /// Agents can write to the run folder, so a link there must not lead our writes out of it.
    fn write(&self, name: &str, text: &str) -> Result<(), Msg> {
        let path = self.metadata.run_home.join(name);
        let mut above = path.ancestors().skip(1).take_while(|above| *above != self.metadata.run_home);
        if self.files == Files::Leave || above.any(Path::is_symlink) { Ok(()) } else { files::write(&path, text) }
    }
}
