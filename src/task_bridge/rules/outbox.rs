//! Messages on their way to agents, and what their arrival or failure does to their tasks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Change, LEADER, Lane, Report, Stamp, Task};
use crate::base::{Lang, Msg};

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
    pub outbox: Vec<Delivery>,
    /// Rises with the clock, so that no ID comes twice even if the file is made anew.
    pub last_delivery: i64,
    pub last_summary_at: Option<Stamp>,
    /// No reminder goes to an agent before this time, since the last one failed.
    pub quiet_until: BTreeMap<String, Stamp>,
    /// Files of an old data folder that could not be read, by their path in it.
    pub skipped: BTreeMap<String, Msg>,
    /// When each recent message reached a Codex agent's chat.
    pub codex_turns: Vec<Stamp>,
}

impl Notes {
    pub fn codex_turns_in_a_day(&self, now: Stamp) -> impl Iterator<Item = Stamp> {
        self.codex_turns.iter().copied().filter(move |at| at.plus(24.0 * 3600.0) > now)
    }
}

/// One message to one agent. It is stored before it leaves, and its text is made as it leaves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub id: String,
    pub agent: String,
    pub subject: Subject,
    /// Sorted.
    pub tasks: Vec<TaskRef>,
    pub stage: Stage,
    pub left_at: Option<Stamp>,
    /// Its arrival has been in a report.
    pub reported: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Dispatch,
    Reminder,
    Summary,
    /// Tasks have ended. The leader gets a follow-up after that many seconds, or none at 0.
    Update {
        follow_up: f64,
    },
    FollowUp,
    Backfill,
}

/// A task as it stood when a delivery was made.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TaskRef {
    created: Stamp,
    pub id: String,
    pub job: String,
    serial: u32,
}

impl TaskRef {
    pub fn of(task: &Task) -> Self {
        TaskRef { created: task.created, id: task.id.clone(), job: task.job_id.clone(), serial: task.scheduler.serial }
    }

    fn names(&self, task: &Task) -> bool {
        self.id == task.id && self.job == task.job_id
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
    /// Its tasks changed before it arrived.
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

impl Fault {
    pub fn for_agent(&self, agent: &str) -> Msg {
        crate::msg!("ledger-not-delivered", agent = agent, cause = &self.cause)
    }
}

impl Delivery {
    /// Whether it takes, or is about to take, a turn of its agent.
    pub fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Waiting | Stage::Sending | Stage::Arrived)
    }

    /// Whether it left so long ago that a command no longer waits for its outcome.
    pub fn is_past_patience(&self, now: Stamp) -> bool {
        let is_news = matches!(self.subject, Subject::Update { .. } | Subject::Backfill);
        let seconds = if is_news { 60.0 } else { 2.0 };
        self.stage == Stage::Sending && self.left_at.is_some_and(|left| left.plus(seconds) <= now)
    }

    /// Whether it is about this task, and the task still stands as it stood.
    pub fn applies_to(&self, task: &Task) -> bool {
        self.tasks.binary_search(&TaskRef::of(task)).is_ok()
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
    pub fn post(&mut self, agent: &str, subject: Subject, mut tasks: Vec<TaskRef>, now: Stamp) {
        tasks.sort();
        self.notes.last_delivery = now.millis().max(self.notes.last_delivery + 1);
        let about = tasks.first().map_or("", |task| &task.id);
        let id = format!("{about}.{}", self.notes.last_delivery);
        let agent = agent.to_owned();
        let stage = Stage::Waiting;
        self.notes.outbox.push(Delivery { id, agent, subject, tasks, stage, left_at: None, reported: false });
    }

    fn find(&self, id: &str) -> Option<usize> {
        self.notes.outbox.iter().position(|delivery| delivery.id == id && delivery.is_open())
    }

    /// The tasks that the delivery still applies to.
    pub fn tasks_of(&self, delivery: &Delivery) -> Vec<&Task> {
        self.tasks.iter().filter(|task| delivery.applies_to(task)).collect()
    }

    /// The delivery, if it is still worth sending. One that is not is dropped.
    pub fn review(&mut self, id: &str) -> Option<Delivery> {
        let index = self.find(id)?;
        let delivery = &self.notes.outbox[index];
        if delivery.stage != Stage::Waiting {
            return Some(delivery.clone());
        }
        let tasks: Vec<TaskRef> = self.tasks_of(delivery).into_iter().map(TaskRef::of).collect();
        let delivery = &mut self.notes.outbox[index];
        if tasks.is_empty() {
            delivery.stage = Stage::Dropped;
            return None;
        }
        delivery.tasks = tasks;
        Some(delivery.clone())
    }

    /// The delivery is about to leave, if it is still worth sending.
    pub fn leave(&mut self, id: &str, now: Stamp) -> Option<Delivery> {
        let delivery = self.review(id)?;
        if delivery.stage == Stage::Waiting {
            let index = self.find(id)?;
            self.notes.outbox[index].stage = Stage::Sending;
            self.notes.outbox[index].left_at = Some(now);
            if delivery.subject == Subject::Dispatch {
                for task in applying(&mut self.tasks, &delivery) {
                    task.scheduler.last_dispatch_at = Some(now);
                    task.record(Change::Dispatched { agent: delivery.agent.clone() }, now);
                }
            }
        }
        Some(delivery)
    }

    /// The agent has the message. Only now does it count.
    pub fn arrive(&mut self, id: &str, now: Stamp) {
        let Some(index) = self.find(id) else { return };
        let delivery = &mut self.notes.outbox[index];
        if std::mem::replace(&mut delivery.stage, Stage::Arrived) == Stage::Arrived {
            return;
        }
        // The agent acts during its turn, so what it does counts from when the message left.
        let left = delivery.left_at.unwrap_or(now);
        if delivery.subject == Subject::Summary {
            self.notes.last_summary_at = Some(left);
        }
        self.notes.quiet_until.remove(&delivery.agent);
        for task in applying(&mut self.tasks, delivery) {
            let scheduler = &mut task.scheduler;
            let agent = delivery.agent.clone();
            match delivery.subject {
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
                    scheduler.leader_followup_due_at = match delivery.subject {
                        Subject::Update { follow_up } if follow_up > 0.0 && agent == LEADER => {
                            Some(now.plus(follow_up))
                        }
                        _ => None,
                    };
                    task.record(Change::Notified { agent }, now);
                }
                Subject::FollowUp => {
                    scheduler.leader_followup_sent_at = Some(left);
                    task.record(Change::FollowedUp, now);
                }
                Subject::Summary => {}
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
        let delivery = &self.notes.outbox[index];
        let handed_out = delivery.subject == Subject::Dispatch && delivery.stage != Stage::Waiting;
        self.finish(id, if handed_out { Ok(()) } else { Err(fault) }, now);
    }

    fn fail(&mut self, index: usize, fault: Fault, now: Stamp) {
        let delivery = &mut self.notes.outbox[index];
        if matches!(delivery.subject, Subject::Reminder | Subject::Summary | Subject::FollowUp) {
            self.notes.quiet_until.insert(delivery.agent.clone(), now.plus(RETRY));
        }
        for task in applying(&mut self.tasks, delivery) {
            let scheduler = &mut task.scheduler;
            match delivery.subject {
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
        let matters = self.tasks.iter().any(|task| delivery.applies_to(task));
        delivery.stage = if matters { Stage::Failed(fault) } else { Stage::Dropped };
    }

    /// A dispatch has arrived once its worker writes back, however long the turn lasts.
    fn note_claims(&mut self, now: Stamp) {
        let claimed = |made: &TaskRef| {
            self.tasks.iter().any(|task| made.names(task) && !matches!(task.lane(), Some(Lane::Queued | Lane::Offered)))
        };
        let is_claimed = |delivery: &&Delivery| {
            delivery.subject == Subject::Dispatch
                && delivery.stage == Stage::Sending
                && delivery.tasks.iter().any(claimed)
        };
        let arrived: Vec<String> =
            self.notes.outbox.iter().filter(is_claimed).map(|delivery| delivery.id.clone()).collect();
        for id in arrived {
            self.arrive(&id, now);
        }
    }

    /// Reports which of the `wanted` have arrived or failed since the last call, and clears them from the outbox.
    pub fn collect(&mut self, wanted: impl Fn(&Delivery) -> bool, now: Stamp, report: &mut Report) {
        self.note_claims(now);
        for delivery in self.notes.outbox.iter_mut().filter(|delivery| wanted(delivery)) {
            // A worker's turn may last for hours. If it fails before the claim, that is reported too.
            let under_way = delivery.subject == Subject::Dispatch && delivery.is_past_patience(now);
            if let Stage::Failed(fault) = &delivery.stage {
                report_failure(delivery, fault, &self.tasks, report);
            } else if (matches!(delivery.stage, Stage::Arrived | Stage::Done) || under_way)
                && !std::mem::replace(&mut delivery.reported, true)
            {
                let ids = delivery.task_ids();
                match delivery.subject {
                    Subject::Dispatch => report.dispatches.dispatched.extend(ids),
                    Subject::Reminder => report.worker_reminded.extend(ids),
                    Subject::Summary => report.leader_pinged = true,
                    Subject::Update { .. } | Subject::Backfill => report.notifications.notified.extend(ids),
                    Subject::FollowUp => report.leader_followed_up.extend(ids),
                }
            }
        }
        self.notes.outbox.retain(|delivery| delivery.is_open() || !wanted(delivery));
    }
}

fn applying<'a>(tasks: &'a mut [Task], delivery: &'a Delivery) -> impl Iterator<Item = &'a mut Task> {
    tasks.iter_mut().filter(|task| delivery.applies_to(task))
}

fn report_failure(delivery: &Delivery, fault: &Fault, tasks: &[Task], report: &mut Report) {
    let agent = delivery.agent.clone();
    report.faults.push((agent.clone(), fault.clone()));
    match delivery.subject {
        Subject::Dispatch => {
            let Some(task) = tasks.iter().find(|task| delivery.tasks.iter().any(|made| made.names(task))) else {
                return;
            };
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
            let failure = json!({"task_ids": delivery.task_ids(), "reason": fault.message});
            report.notifications.notify_failed.insert(agent, failure);
        }
        _ => {}
    }
}
