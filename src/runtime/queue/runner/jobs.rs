//! Fills a queue's free jobs: first with the runs that were left, then with its tasks.

use std::collections::VecDeque;

use super::tally::Tally;
use super::{LeftRun, OpenRun, Runner};
use crate::base::{Msg, ProjectId, RunId};
use crate::model::run::Spent;
use crate::runtime::queue::failures::Failure;
use crate::runtime::queue::starting::{Attempt, is_for_queue};
use crate::runtime::queue::{QueueStatus, Readiness, StoredQueue, document_of};
use crate::runtime::{Handle, Runtime, now};

/// For how many milliseconds a task is passed over that another process was just beginning or changing.
const PASSED_OVER_FOR: i64 = 500;

impl Runtime {
    pub(super) fn fill_jobs(&mut self, project: &ProjectId, tally: &Tally) -> Result<QueueStatus, Msg> {
        if self.runner(project).left.is_none() {
            let left = self.left_runs(project)?;
            self.runner(project).left = Some(left);
        }
        let queue = self.view.queues.get(project).cloned().unwrap_or_default();
        let has_quota = self.project(project)?.project.backend.capabilities().has_quota;
        let reserve_percent = self.runner(project).settings.reserve_percent;
        let low_until = match reserve_percent {
            Some(share) if has_quota => self.view.quota.low_until(share, now()),
            _ => None,
        };
        let handle = self.handle.clone();

        let runner = self.runner(project);
        runner.passed_over.retain(|_, since| (now() - *since).abs() < PASSED_OVER_FOR);
        let mut ready = queue.tasks.iter().filter(|task| task.readiness == Readiness::Ready);
        let has_more = ready.clone().next().is_some() || runner.left.iter().any(|left| !left.is_empty());
        while low_until.is_none() && runner.has_room(tally) {
            if let Some(left) = runner.left.as_mut().and_then(VecDeque::pop_front) {
                if !runner.beginning.insert(left.id.clone()) {
                    continue;
                }
                let own = handle.clone();
                let id = left.id.clone();
                let attempt = async move { own.take_up(id, left.was_paused_by_queue).await };
                handle.follow_attempt(project.clone(), left.id, left.spent, attempt);
            } else if let Some(task) = ready.find(|task| runner.may_try(&task.id)) {
                runner.beginning.insert(task.id.clone());
                let own = handle.clone();
                let id = task.id.clone();
                let attempt = async move { own.begin_queued(id, reserve_percent).await };
                handle.follow_attempt(project.clone(), task.id.clone(), Spent::default(), attempt);
            } else {
                break;
            }
        }

        let is_at_work = !runner.beginning.is_empty() || tally.working > tally.quota_waits.len();
        let next_task_waits_until = if has_more { low_until } else { None };
        let reset = tally.quota_waits.iter().copied().min().or(next_task_waits_until);
        Ok(match reset {
            _ if is_at_work => QueueStatus::Running,
            Some(reset) => QueueStatus::WaitsForQuota(reset),
            None if has_more => QueueStatus::Running,
            None if queue.tasks.is_empty() && runner.open.is_empty() => QueueStatus::Off,
            None => QueueStatus::WaitsForUser,
        })
    }

    /// The project's isolated runs that may be the queue's to take up, oldest first.
    fn left_runs(&mut self, project: &ProjectId) -> Result<VecDeque<LeftRun>, Msg> {
        let stored: StoredQueue = self.store.document(&document_of(project))?;
        let mut runs = self.store.read(|reader| reader.current_isolated_runs(project))?;
        runs.sort_by_key(|(run, _)| run.started);
        let mut left = VecDeque::new();
        for (run, state) in runs {
            let was_paused_by_queue = stored.paused.contains(&run.id);
            let waits_for_queue = state.inbox_items.iter().any(|item| is_for_queue(&item.cause, was_paused_by_queue));
            if run.parent.is_none() && (state.is_live() || waits_for_queue) {
                left.push_back(LeftRun { id: run.id, was_paused_by_queue, spent: run.spent });
            }
        }
        Ok(left)
    }

    fn on_attempt(
        &mut self,
        project: &ProjectId,
        id: RunId,
        spent_before: Spent,
        attempt: Result<Attempt, Msg>,
    ) -> Result<(), Msg> {
        let Some(runner) = self.queues.runners.get_mut(project) else { return Ok(()) };
        runner.beginning.remove(&id);
        match attempt {
            Ok(Attempt::Going) => {
                if runner.open.insert(id.clone(), OpenRun { spent_before, has_rested: false }).is_none() {
                    runner.begun += 1;
                }
                // A later pause is the user's own.
                let document = document_of(project);
                if self.store.document::<StoredQueue>(&document)?.paused.contains(&id) {
                    let forget = |queue: &mut StoredQueue| queue.paused.retain(|paused| *paused != id);
                    self.store.update_document(&document, forget)?;
                }
            }
            Ok(Attempt::NotOurs) => {
                runner.passed_over.insert(id.clone(), now());
            }
            Err(why) => {
                runner.begun += 1;
                runner.refused.insert(id.clone(), why.clone());
                runner.note_outcome(Some(Failure::to_begin(why.clone())));
                self.reload_queue(project)?;
                // Only a task that has not begun shows the reason itself.
                if self.view.queues[project].tasks.iter().all(|task| task.id != id) {
                    self.notice(why);
                }
                return Ok(());
            }
        }
        self.queues_on_change(&id.workplace())
    }
}

impl Handle {
    fn follow_attempt(
        &self,
        project: ProjectId,
        id: RunId,
        spent_before: Spent,
        attempt: impl Future<Output = Result<Attempt, Msg>> + Send + 'static,
    ) {
        self.then(attempt, move |runtime, attempt| {
            if let Err(error) = runtime.on_attempt(&project, id, spent_before, attempt) {
                runtime.notice(error);
            }
        });
    }
}

impl Runner {
    fn has_room(&self, tally: &Tally) -> bool {
        // Each run that begins takes a turn at once.
        let promised_turns = tally.spent.turns + self.beginning.len() as u64;
        let has_turns = self.settings.turns.is_none_or(|turns| promised_turns < turns);
        has_turns && tally.working + self.beginning.len() < self.settings.jobs.max(1)
    }

    fn may_try(&self, task: &RunId) -> bool {
        !self.beginning.contains(task) && !self.passed_over.contains_key(task) && !self.refused.contains_key(task)
    }
}
