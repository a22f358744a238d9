//! Messages on their way to agents, and what their arrival or failure does to their tasks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Change, LEADER, Lane, Report, Stamp, Task};
use crate::model::{Lang, Msg};

/// Seconds to wait after the first four failed dispatches. The fifth blocks the task.
const BACK_OFF: [f64; 4] = [300.0, 900.0, 1800.0, 3600.0];
/// Seconds until any other message is tried again.
pub(super) const RETRY: f64 = 60.0;

/// All of the ledger that is no job, task or history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    pub current_job: Option<String>,
    /// Of the messages to agents.
    pub language: Lang,
    pub outbox: Vec<Parcel>,
    pub parcels_made: u64,
    pub last_summary_at: Option<Stamp>,
    /// No reminder goes to an agent before this time, since the last one failed.
    pub quiet_until: BTreeMap<String, Stamp>,
    /// Files of an old data folder that could not be read, by their path in it.
    pub skipped: BTreeMap<String, Msg>,
}

/// One message to one agent. It is stored before it leaves, and its text is made as it leaves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parcel {
    pub id: String,
    pub agent: String,
    pub subject: Subject,
    pub tasks: Vec<TaskRef>,
    pub stage: Stage,
    pub left_at: Option<Stamp>,
    /// Its arrival has been in a report.
    pub reported: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Dispatch,
    Reminder,
    Summary,
    /// Tasks have ended. The leader gets a follow-up after that many seconds, or none at 0.
    Update { follow_up: f64 },
    FollowUp,
    Backfill,
    /// The user's own words.
    Request(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskRef {
    pub job: String,
    pub id: String,
    pub serial: u32,
}

impl TaskRef {
    pub fn of(task: &Task) -> Self {
        TaskRef { job: task.job_id.clone(), id: task.id.clone(), serial: task.scheduler.serial }
    }

    fn names(&self, task: &Task) -> bool {
        self.id == task.id && self.job == task.job_id
    }

    /// Whether the task still stands as it stood when the parcel was made.
    fn applies_to(&self, task: &Task) -> bool {
        self.names(task) && self.serial == task.scheduler.serial
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Waiting,
    Sending,
    /// The agent has it, and its turn goes on.
    Arrived,
    Done,
    Failed(Fault),
    /// Its tasks changed before it left.
    Dropped,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Reset,
    Send,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub phase: Phase,
    pub cause: Msg,
    /// The cause in words, for the JSON that others read.
    pub message: String,
}

impl Parcel {
    /// Whether it takes, or is about to take, a turn of its agent.
    pub fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Waiting | Stage::Sending | Stage::Arrived)
    }

    pub fn task_ids(&self) -> Vec<String> {
        self.tasks.iter().map(|task| task.id.clone()).collect()
    }
}

/// The part of the ledger that one step works on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Board {
    pub notes: Notes,
    /// Oldest first.
    pub tasks: Vec<Task>,
    /// When the newest task of the current job was created.
    pub newest_task: Option<Stamp>,
}

impl Board {
    /// Puts a message into the outbox and returns its ID.
    pub fn post(&mut self, agent: &str, subject: Subject, tasks: Vec<TaskRef>, now: Stamp) -> String {
        self.notes.parcels_made += 1;
        let about = tasks.first().map_or_else(|| now.id("request", 0), |task| task.id.clone());
        let id = format!("{about}.{}", self.notes.parcels_made);
        let (agent, stage) = (agent.to_owned(), Stage::Waiting);
        self.notes.outbox.push(Parcel { id: id.clone(), agent, subject, tasks, stage, left_at: None, reported: false });
        id
    }

    fn find(&self, id: &str) -> Option<usize> {
        self.notes.outbox.iter().position(|parcel| parcel.id == id && parcel.is_open())
    }

    /// The tasks that the parcel still applies to.
    pub fn tasks_of(&self, parcel: &Parcel) -> Vec<&Task> {
        self.tasks.iter().filter(|task| parcel.tasks.iter().any(|made| made.applies_to(task))).collect()
    }

    /// The parcel, if it is still worth sending. One that is not is dropped.
    pub fn review(&mut self, id: &str) -> Option<Parcel> {
        let index = self.find(id)?;
        let parcel = &self.notes.outbox[index];
        if parcel.stage != Stage::Waiting {
            return Some(parcel.clone());
        }
        let tasks: Vec<TaskRef> = self.tasks_of(parcel).into_iter().map(TaskRef::of).collect();
        let parcel = &mut self.notes.outbox[index];
        if tasks.is_empty() && !parcel.tasks.is_empty() {
            parcel.stage = Stage::Dropped;
            return None;
        }
        parcel.tasks = tasks;
        Some(parcel.clone())
    }

    /// The parcel is about to leave, if it is still worth sending.
    pub fn leave(&mut self, id: &str, now: Stamp) -> Option<Parcel> {
        let parcel = self.review(id)?;
        if parcel.stage == Stage::Waiting {
            let index = self.find(id)?;
            self.notes.outbox[index].stage = Stage::Sending;
            self.notes.outbox[index].left_at = Some(now);
            if parcel.subject == Subject::Dispatch {
                for task in applying(&mut self.tasks, &parcel) {
                    task.scheduler.last_dispatch_at = Some(now);
                    task.record(Change::Dispatched { agent: parcel.agent.clone() }, now);
                }
            }
        }
        Some(parcel)
    }

    /// The agent has the message. Only now does it count.
    pub fn arrive(&mut self, id: &str, now: Stamp) {
        let Some(index) = self.find(id) else { return };
        let parcel = &mut self.notes.outbox[index];
        if std::mem::replace(&mut parcel.stage, Stage::Arrived) == Stage::Arrived {
            return;
        }
        // The agent acts during its turn, so what it does counts from when the message left.
        let left = parcel.left_at.unwrap_or(now);
        if parcel.subject == Subject::Summary {
            self.notes.last_summary_at = Some(left);
        }
        self.notes.quiet_until.remove(&parcel.agent);
        for task in applying(&mut self.tasks, parcel) {
            let (scheduler, agent) = (&mut task.scheduler, parcel.agent.clone());
            match parcel.subject {
                Subject::Dispatch => scheduler.forget_dispatch_failures(),
                Subject::Reminder => {
                    scheduler.last_reminder_at = Some(left);
                    scheduler.unanswered_reminders += u32::from(task.updated <= left);
                    task.news.push(super::Event { at: left, change: Change::Reminded { agent } });
                }
                Subject::Update { .. } | Subject::Backfill => {
                    scheduler.final_notified_at = Some(left);
                    scheduler.final_notify_error = None;
                    scheduler.final_notify_attempt_count = 0;
                    scheduler.final_notify_cooldown_until = None;
                    scheduler.leader_followup_sent_at = None;
                    scheduler.leader_followup_due_at = match parcel.subject {
                        Subject::Update { follow_up } if follow_up > 0.0 && agent == LEADER => Some(now.plus(follow_up)),
                        _ => None,
                    };
                    task.record(Change::Notified { agent }, now);
                }
                Subject::FollowUp => {
                    scheduler.leader_followup_sent_at = Some(left);
                    task.record(Change::FollowedUp, now);
                }
                Subject::Summary | Subject::Request(_) => {}
            }
        }
    }

    /// The delivery has ended. A fault after the arrival changes nothing.
    pub fn finish(&mut self, id: &str, outcome: Result<(), Fault>, now: Stamp) {
        self.note_claims(now);
        let Some(index) = self.find(id) else { return };
        match outcome {
            Err(fault) if self.notes.outbox[index].stage != Stage::Arrived => self.fail(index, fault, now),
            _ => {
                self.arrive(id, now);
                self.notes.outbox[index].stage = Stage::Done;
            }
        }
    }

    /// Its carrier died, and nobody can tell whether the message arrived. A task is never handed out twice: its worker
    /// is reminded of it instead. Any other message is sent again.
    pub fn lose(&mut self, id: &str, fault: Fault, now: Stamp) {
        let Some(index) = self.find(id) else { return };
        let was_dispatch = self.notes.outbox[index].subject == Subject::Dispatch;
        self.finish(id, if was_dispatch { Ok(()) } else { Err(fault) }, now);
    }

    fn fail(&mut self, index: usize, fault: Fault, now: Stamp) {
        let parcel = &mut self.notes.outbox[index];
        if matches!(parcel.subject, Subject::Reminder | Subject::Summary | Subject::FollowUp) {
            self.notes.quiet_until.insert(parcel.agent.clone(), now.plus(RETRY));
        }
        for task in applying(&mut self.tasks, parcel) {
            let scheduler = &mut task.scheduler;
            match parcel.subject {
                Subject::Dispatch => {
                    let wait = BACK_OFF.get(scheduler.dispatch_failure_count as usize);
                    scheduler.awaiting_claim = false;
                    scheduler.last_dispatch_at = None;
                    scheduler.dispatch_failure_count += 1;
                    scheduler.dispatch_cooldown_until = wait.map(|seconds| now.plus(*seconds));
                    scheduler.dispatch_blocked = wait.is_none();
                    scheduler.last_dispatch_error =
                        Some(json!({"at": now, "phase": fault.phase, "message": fault.message, "cause": fault.cause}));
                    task.record(Change::DispatchFailed(fault.clone()), now);
                }
                Subject::Update { .. } | Subject::Backfill => {
                    scheduler.final_notify_attempt_count += 1;
                    scheduler.final_notify_cooldown_until = Some(now.plus(RETRY));
                    let error = json!({"at": now, "reason": fault.message, "cause": fault.cause});
                    // A night without a gateway is one entry of the history.
                    if scheduler.final_notify_error.replace(error).is_none() {
                        task.record(Change::NotifyFailed(fault.clone()), now);
                    }
                }
                _ => {}
            }
        }
        parcel.stage = Stage::Failed(fault);
    }

    /// A dispatch has arrived once its worker writes back, however long the turn lasts.
    fn note_claims(&mut self, now: Stamp) {
        let claimed = |made: &TaskRef| {
            self.tasks.iter().any(|task| made.names(task) && !matches!(task.lane(), Some(Lane::Queued | Lane::Offered)))
        };
        let sending = self.notes.outbox.iter().filter(|p| p.subject == Subject::Dispatch && p.stage == Stage::Sending);
        let arrived: Vec<String> = sending.filter(|p| p.tasks.iter().any(claimed)).map(|p| p.id.clone()).collect();
        for id in arrived {
            self.arrive(&id, now);
        }
    }

    /// Reports what has arrived or failed since the last call, and clears it from the outbox. A dispatch that left
    /// before `trusted` and has not failed is reported too: its turn may last for hours.
    pub fn collect(&mut self, trusted: Option<Stamp>, now: Stamp, report: &mut Report) {
        self.note_claims(now);
        for parcel in &mut self.notes.outbox {
            let under_way = parcel.stage == Stage::Sending && parcel.subject == Subject::Dispatch;
            if let Stage::Failed(fault) = &parcel.stage {
                report_failure(parcel, fault, &self.tasks, report);
            } else if (matches!(parcel.stage, Stage::Arrived | Stage::Done) || (under_way && parcel.left_at <= trusted))
                && !std::mem::replace(&mut parcel.reported, true)
            {
                let ids = parcel.task_ids();
                match parcel.subject {
                    Subject::Dispatch => report.dispatches.dispatched.extend(ids),
                    Subject::Reminder => report.worker_reminded.extend(ids),
                    Subject::Summary => report.leader_pinged = true,
                    Subject::Update { .. } | Subject::Backfill => report.notifications.notified.extend(ids),
                    Subject::FollowUp => report.leader_followed_up.extend(ids),
                    Subject::Request(_) => {}
                }
            }
        }
        self.notes.outbox.retain(Parcel::is_open);
    }
}

fn applying<'a>(tasks: &'a mut [Task], parcel: &'a Parcel) -> impl Iterator<Item = &'a mut Task> {
    tasks.iter_mut().filter(|task| parcel.tasks.iter().any(|made| made.applies_to(task)))
}

fn report_failure(parcel: &Parcel, fault: &Fault, tasks: &[Task], report: &mut Report) {
    let agent = parcel.agent.clone();
    report.faults.push((agent.clone(), fault.clone()));
    match parcel.subject {
        Subject::Dispatch => {
            let Some(task) = tasks.iter().find(|task| parcel.tasks.iter().any(|made| made.names(task))) else { return };
            let failure = json!({
                "task_id": task.id,
                "phase": fault.phase,
                "cooldown_until": task.scheduler.dispatch_cooldown_until,
                "failure_count": task.scheduler.dispatch_failure_count,
                "error": fault.message,
            });
            report.dispatches.dispatch_failed.insert(agent, failure);
        }
        Subject::Update { .. } | Subject::Backfill => {
            let failure = json!({"task_ids": parcel.task_ids(), "reason": fault.message});
            report.notifications.notify_failed.insert(agent, failure);
        }
        _ => {}
    }
}
