//! Decides which messages are due: dispatches, notifications, reminders and the follow-up.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::outbox::RETRY;
use super::{
    Board, Delivery, Dispatches, LEADER, Lane, Notifications, Stage, Stamp, Subject, TEXT_LIMIT, Task, TaskRef,
};
use crate::base::text;

/// The daemon's intervals, in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    pub poll: f64,
    pub worker_reminder: f64,
    pub leader_reminder: f64,
    /// 0 for none.
    pub follow_up: f64,
}

impl Rules {
    pub const USUAL: Rules = Rules { poll: 10.0, worker_reminder: 900.0, leader_reminder: 3600.0, follow_up: 300.0 };
    /// A Codex worker that lets this many reminders pass without writing back gets no more: each one costs quota.
    pub const CODEX_REMINDERS: u32 = 3;
}

/// How many messages may be under way at once.
pub struct Budget {
    /// OpenClaw processes in all, 0 for any number.
    pub total: usize,
    /// OpenClaw processes for one agent, 0 for any number.
    pub each: usize,
    /// The agents that are Codex chats. Each takes one message at a time, and no process.
    pub codex: Vec<String>,
    /// How many more messages they may get for now.
    pub codex_turns: usize,
    /// The agent of each `openclaw agent` process on this machine. Looked up only when something is to be sent.
    pub processes: LazyCell<Vec<String>>,
}

impl Budget {
    pub fn is_codex(&self, agent: &str) -> bool {
        self.codex.iter().any(|name| text::same_name(name, agent))
    }

    pub fn admits(&self, agent: &str, outbox: &[Delivery]) -> bool {
        let ours = |agent: &str| outbox.iter().filter(|delivery| delivery.is_open() && delivery.agent == agent).count();
        if self.is_codex(agent) {
            let unsent = |delivery: &&Delivery| delivery.stage == Stage::Waiting && self.is_codex(&delivery.agent);
            return ours(agent) == 0 && outbox.iter().filter(unsent).count() < self.codex_turns;
        }
        // Our own messages are among the processes once they have left.
        let used = |agent: &str| ours(agent).max(self.processes.iter().filter(|name| *name == agent).count());
        let used_in_all = || {
            let ours = outbox.iter().map(|delivery| &delivery.agent).filter(|agent| !self.is_codex(agent));
            ours.chain(self.processes.iter()).collect::<BTreeSet<_>>().into_iter().map(|a| used(a)).sum::<usize>()
        };
        (self.each == 0 || used(agent) < self.each) && (self.total == 0 || used_in_all() < self.total)
    }
}

impl Board {
    fn in_lane(&self, lane: Lane) -> impl Iterator<Item = &Task> {
        self.tasks.iter().filter(move |task| task.lane() == Some(lane))
    }

    fn is_current(&self, task: &Task) -> bool {
        self.notes.current_job.as_ref() == Some(&task.job_id)
    }

    fn is_under_way(&self, agent: &str, is_like: impl Fn(&Subject) -> bool) -> bool {
        self.notes
            .outbox
            .iter()
            .any(|delivery| delivery.is_open() && delivery.agent == agent && is_like(&delivery.subject))
    }

    /// Whether the task's end is in a message that has not arrived yet.
    pub fn is_being_announced(&self, task: &Task) -> bool {
        self.notes.outbox.iter().any(|delivery| delivery.is_open() && delivery.applies_to(task))
    }

    /// Offers each free worker its oldest queued task. The longest-waiting task gets the first free process.
    pub fn dispatch(&mut self, budget: &Budget, now: Stamp, report: &mut Dispatches) {
        let mut seen = BTreeSet::from([String::new()]);
        for (lane, skipped) in
            [(Lane::Running, &mut report.skipped_busy), (Lane::Offered, &mut report.skipped_pending_claim)]
        {
            for task in self.in_lane(lane).filter(|task| seen.insert(task.assigned_agent.clone())) {
                skipped.insert(task.assigned_agent.clone(), task.id.clone());
            }
        }
        for index in 0..self.tasks.len() {
            let task = &mut self.tasks[index];
            let agent = task.assigned_agent.clone();
            let id = task.id.clone();
            if task.lane() != Some(Lane::Queued) || !seen.insert(agent.clone()) {
                continue;
            }
            let scheduler = &mut task.scheduler;
            let cooling = scheduler.dispatch_cooldown_until > Some(now);
            if scheduler.dispatch_blocked {
                report.skipped_blocked.insert(agent, id);
            } else if (!cooling || scheduler.dispatch_deferred) && budget.admits(&agent, &self.notes.outbox) {
                scheduler.awaiting_claim = true;
                scheduler.dispatch_deferred = false;
                scheduler.dispatch_cooldown_until = None;
                scheduler.serial += 1;
                let tasks = vec![TaskRef::of(task)];
                self.post(&agent, Subject::Dispatch, tasks, now);
            } else if cooling {
                report.skipped_cooldown.insert(agent, id);
            } else {
                let until = now.plus(RETRY);
                scheduler.dispatch_deferred = true;
                scheduler.dispatch_cooldown_until = Some(until);
                let deferral = json!({"task_id": id, "reason": "process_budget", "cooldown_until": until});
                report.dispatch_deferred.insert(agent, deferral);
            }
        }
    }

    /// Announces the ended tasks of the current job, in one message for each receiver.
    pub fn announce(&mut self, follow_up: f64, budget: &Budget, now: Stamp, report: &mut Notifications) {
        let mut due: BTreeMap<String, (Vec<TaskRef>, usize, bool)> = BTreeMap::new();
        for task in
            self.in_lane(Lane::Unannounced).filter(|task| self.is_current(task) && !self.is_being_announced(task))
        {
            let (tasks, bytes, cooling) = due.entry(task.notify_target.clone()).or_default();
            *cooling |= task.scheduler.final_notify_cooldown_until > Some(now);
            // What does not fit goes into the next message.
            *bytes += task.result.len() + 1000;
            if tasks.is_empty() || *bytes <= TEXT_LIMIT {
                tasks.push(TaskRef::of(task));
            }
        }
        for (agent, (tasks, _, cooling)) in due {
            if !cooling && !self.is_under_way(&agent, |subject| matches!(subject, Subject::Update { .. })) {
                self.notify(&agent, Subject::Update { follow_up }, tasks, budget, now, report);
            }
        }
    }

    /// Posts a notification if the budget allows, and reports it as failed if not.
    pub fn notify(
        &mut self,
        agent: &str,
        subject: Subject,
        tasks: Vec<TaskRef>,
        budget: &Budget,
        now: Stamp,
        report: &mut Notifications,
    ) {
        if budget.admits(agent, &self.notes.outbox) {
            self.post(agent, subject, tasks, now);
        } else {
            let ids: Vec<String> = tasks.into_iter().map(|task| task.id).collect();
            report.notify_failed.insert(agent.to_owned(), json!({"task_ids": ids, "reason": "process_budget"}));
        }
    }

    fn send_notice(&mut self, agent: &str, subject: Subject, tasks: Vec<TaskRef>, budget: &Budget, now: Stamp) {
        if self.notes.quiet_until.get(agent).is_none_or(|until| *until <= now)
            && !self.is_under_way(agent, |other| *other == subject)
            && budget.admits(agent, &self.notes.outbox)
        {
            self.post(agent, subject, tasks, now);
        }
    }

    /// Reminds workers of the tasks that they were sent, and the leader of all that runs.
    pub fn remind(&mut self, rules: &Rules, budget: &Budget, now: Stamp) {
        let is_due = |task: &&Task| {
            let scheduler = &task.scheduler;
            scheduler.last_dispatch_at.is_some()
                && scheduler
                    .last_dispatch_at
                    .max(scheduler.last_reminder_at)
                    .map(|last| last.plus(rules.worker_reminder))
                    <= Some(now)
                && (scheduler.unanswered_reminders < Rules::CODEX_REMINDERS || !budget.is_codex(&task.assigned_agent))
        };
        let open = self.in_lane(Lane::Running).chain(self.in_lane(Lane::Offered));
        let due: Vec<_> = open.filter(is_due).map(|task| (task.assigned_agent.clone(), TaskRef::of(task))).collect();
        for (agent, task) in due {
            self.send_notice(&agent, Subject::Reminder, vec![task], budget, now);
        }

        let running: Vec<TaskRef> = self.in_lane(Lane::Running).map(TaskRef::of).collect();
        let latest = self.in_lane(Lane::Running).map(|task| task.updated).max();
        match (latest, self.notes.last_summary_at) {
            (None, _) => self.notes.last_summary_at = None,
            (Some(_), None) => self.notes.last_summary_at = Some(now),
            (Some(latest), Some(last)) => {
                // A Codex leader is not paid to hear the same news twice.
                if last.plus(rules.leader_reminder) <= now && (latest > last || !budget.is_codex(LEADER)) {
                    self.send_notice(LEADER, Subject::Summary, running, budget, now);
                }
            }
        }
    }

    /// Asks the leader once about ended tasks after which it created nothing.
    pub fn follow_up(&mut self, rules: &Rules, budget: &Budget, now: Stamp) {
        for task in self.tasks.iter_mut().filter(|task| task.lane() == Some(Lane::FollowUp)) {
            let moved_on = self.notes.current_job.as_ref() != Some(&task.job_id)
                || self.newest_task > task.scheduler.final_notified_at;
            if moved_on || rules.follow_up == 0.0 {
                task.scheduler.leader_followup_due_at = None;
            }
        }
        let window = self.in_lane(Lane::FollowUp).filter_map(|task| task.scheduler.leader_followup_due_at).max();
        let more_news = self.in_lane(Lane::Unannounced).any(|task| self.is_current(task));
        if window.is_some_and(|end| end <= now) && !more_news {
            let tasks = self.in_lane(Lane::FollowUp).map(TaskRef::of).collect();
            self.send_notice(LEADER, Subject::FollowUp, tasks, budget, now);
        }
    }
}
