//! Jobs and tasks in task-bridge's JSON shape, and the changes that commands make to a task.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Change, Event, LEADER, Stamp, within_limit};
use crate::base::{Msg, text};
use crate::msg;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    #[serde(default)]
    pub id: String,
    pub title: String,
    #[serde(default = "leader")]
    pub notify_target: String,
    #[serde(rename = "createdAt")]
    pub created: Stamp,
    #[serde(rename = "updatedAt")]
    pub updated: Stamp,
    /// Keys that others added to the file.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

fn leader() -> String {
    LEADER.to_owned()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Queued,
    Running,
    Done,
    Blocked,
    Failed,
}

impl State {
    /// In the order of the numbers that the store keeps.
    pub const ALL: [State; 5] = [State::Queued, State::Running, State::Done, State::Blocked, State::Failed];

    pub fn name(self) -> &'static str {
        ["queued", "running", "done", "blocked", "failed"][self as usize]
    }

    pub fn parse(name: &str) -> Option<State> {
        State::ALL.into_iter().find(|state| text::same_name(state.name(), name))
    }

    pub fn has_ended(self) -> bool {
        !matches!(self, State::Queued | State::Running)
    }

    pub fn label(self) -> Msg {
        match self {
            State::Queued => msg!("ledger-state-queued"),
            State::Running => msg!("ledger-state-running"),
            State::Done => msg!("ledger-state-done"),
            State::Blocked => msg!("ledger-state-blocked"),
            State::Failed => msg!("ledger-state-failed"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Task {
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub job_id: String,
    #[serde(default)]
    pub assigned_agent: String,
    #[serde(default = "leader")]
    pub notify_target: String,
    pub state: State,
    pub requirement: String,
    #[serde(default)]
    pub result: String,
    #[serde(default)]
    pub detail_path: String,
    #[serde(rename = "createdAt")]
    pub created: Stamp,
    #[serde(rename = "updatedAt")]
    pub updated: Stamp,
    #[serde(rename = "_scheduler", default)]
    pub scheduler: Scheduler,
    /// Keys that others added to the file.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
    /// Not yet in the stored history.
    #[serde(skip)]
    pub news: Vec<Event>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scheduler {
    pub awaiting_claim: bool,
    pub last_dispatch_at: Option<Stamp>,
    pub final_notified_at: Option<Stamp>,
    pub leader_followup_due_at: Option<Stamp>,
    pub leader_followup_sent_at: Option<Stamp>,
    pub last_dispatch_error: Option<Value>,
    pub dispatch_failure_count: u32,
    pub dispatch_cooldown_until: Option<Stamp>,
    pub dispatch_blocked: bool,
    pub final_notify_error: Option<Value>,
    pub final_notify_attempt_count: u32,
    pub final_notify_cooldown_until: Option<Stamp>,
    /// The cooldown waits for a free process, and ends as soon as there is one.
    pub dispatch_deferred: bool,
    pub started_at: Option<Stamp>,
    /// When it entered its state, if that is known.
    pub state_since: Option<Stamp>,
    pub last_reminder_at: Option<Stamp>,
    /// Reminders since the worker last wrote back.
    pub unanswered_reminders: u32,
    /// Rises with each dispatch and change of state or worker. A message made for an earlier one no longer applies.
    pub serial: u32,
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

impl Scheduler {
    pub(super) fn forget_dispatch_failures(&mut self) {
        self.last_dispatch_error = None;
        self.dispatch_failure_count = 0;
        self.dispatch_cooldown_until = None;
        self.dispatch_blocked = false;
        self.dispatch_deferred = false;
    }
}

/// What a task waits for. The store indexes this, so that a round never reads finished work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    Queued,
    /// Dispatched, and not claimed yet.
    Offered,
    Running,
    Unannounced,
    FollowUp,
}

impl Task {
    pub fn new(id: String, job: &Job, requirement: &str, agent: String, now: Stamp) -> Result<Task, Msg> {
        within_limit(requirement)?;
        let mut task = Task {
            id,
            job_id: job.id.clone(),
            notify_target: job.notify_target.clone(),
            requirement: requirement.to_owned(),
            created: now,
            ..Task::default()
        };
        task.record(Change::Created { requirement: requirement.to_owned() }, now);
        task.assign(agent, now);
        Ok(task)
    }

    pub fn lane(&self) -> Option<Lane> {
        let scheduler = &self.scheduler;
        match self.state {
            State::Queued if scheduler.awaiting_claim => Some(Lane::Offered),
            State::Queued => Some(Lane::Queued),
            State::Running => Some(Lane::Running),
            _ if scheduler.final_notified_at.is_none() => Some(Lane::Unannounced),
            _ => (scheduler.leader_followup_due_at.is_some() && scheduler.leader_followup_sent_at.is_none())
                .then_some(Lane::FollowUp),
        }
    }

    pub(super) fn record(&mut self, change: Change, now: Stamp) {
        self.updated = now;
        self.news.push(Event { at: now, change });
    }

    /// Changes a queued task, and lets its dispatch be tried afresh.
    pub fn edit(&mut self, requirement: Option<&str>, agent: Option<String>, now: Stamp) -> Result<(), Msg> {
        let requirement = requirement.filter(|text| *text != self.requirement);
        let agent = agent.filter(|agent| *agent != self.assigned_agent);
        if self.state != State::Queued {
            return match (requirement, agent) {
                (None, None) => Ok(()),
                _ => Err(msg!("ledger-edit-not-queued", task = &self.id, state = self.state.name())),
            };
        }
        if let Some(requirement) = requirement {
            within_limit(requirement)?;
            self.requirement = requirement.to_owned();
            self.record(Change::Edited { requirement: requirement.to_owned() }, now);
        }
        if let Some(agent) = agent {
            self.assign(agent, now);
        }
        self.scheduler.forget_dispatch_failures();
        Ok(())
    }

    fn assign(&mut self, agent: String, now: Stamp) {
        if agent != self.assigned_agent {
            self.start_over();
            self.assigned_agent = agent.clone();
            self.record(Change::Assigned { agent }, now);
        }
    }

    fn start_over(&mut self) {
        let Scheduler { serial, extra, .. } = std::mem::take(&mut self.scheduler);
        self.scheduler = Scheduler { serial: serial + 1, extra, ..Scheduler::default() };
    }

    /// Puts the task back into its worker's queue, from any state.
    pub fn requeue(&mut self, now: Stamp) {
        self.start_over();
        self.state = State::Queued;
        self.record(Change::Requeued, now);
    }

    /// A worker's report that it started or ended. Each new end is announced anew.
    pub fn set_state(&mut self, state: State, result: &str, now: Stamp) -> Result<(), Msg> {
        within_limit(result)?;
        if state != self.state {
            let Scheduler { last_dispatch_at, last_reminder_at, started_at, .. } = self.scheduler;
            self.start_over();
            self.scheduler.last_dispatch_at = last_dispatch_at;
            self.scheduler.last_reminder_at = last_reminder_at;
            self.scheduler.started_at = started_at.or((state == State::Running).then_some(now));
            self.scheduler.state_since = Some(now);
        }
        self.scheduler.unanswered_reminders = 0;
        self.state = state;
        self.result = result.to_owned();
        self.record(Change::StateSet { state, result: result.to_owned() }, now);
        Ok(())
    }

    /// A worker's progress report. After the end it goes into the history only.
    pub fn report_progress(&mut self, result: &str, now: Stamp) -> Result<(), Msg> {
        within_limit(result)?;
        let result = result.to_owned();
        if self.state.has_ended() {
            self.record(Change::LateProgress { result }, now);
        } else {
            self.scheduler.unanswered_reminders = 0;
            self.result = result.clone();
            self.record(Change::Progress { result }, now);
        }
        Ok(())
    }

    pub fn can_be_deleted(&self) -> bool {
        matches!(self.state, State::Queued | State::Done)
    }

    /// Counts the end as announced, without a message.
    pub fn mark_notified(&mut self, now: Stamp) {
        self.scheduler.final_notified_at = Some(now);
        self.record(Change::MarkedNotified, now);
    }
}
