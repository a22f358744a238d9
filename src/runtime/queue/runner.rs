//! Works through a queue that is on: a set number of runs at once, within its budget and its reserve of the quota.

mod jobs;
mod tally;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use chrono::NaiveTime;

use self::tally::{Tally, add_since, used_up_budget};
use super::failures::{Failure, Failures};
use super::staying_on::{Keeper, Progress};
use super::{QueueSettings, QueueStatus, StoredQueue, document_of};
use crate::base::{Msg, MsgKind, ProjectId, RunId, Time};
use crate::engine::state::{Handoff, WorkState};
use crate::model::order::Order;
use crate::model::run::Spent;
use crate::msg;
use crate::runtime::notifications::NotificationKind;
use crate::runtime::{Handle, Pending, Runtime, now};
use crate::workflow::schedule::When;

#[derive(Clone, Copy, Debug, Default)]
pub struct QueueStart {
    /// The next time that the clock shows this. `None` is now.
    pub at: Option<NaiveTime>,
    /// For this start only, in the place of the stored ones.
    pub settings: Option<QueueSettings>,
}

#[derive(Default)]
pub(super) struct Runner {
    pub settings: QueueSettings,
    /// Why each task could not begin. It is tried again at the queue's next start.
    pub refused: HashMap<RunId, Msg>,
    starts_at: Time,
    /// Runs that an earlier start or a dead process may have left. `None` until they have been looked for.
    left: Option<VecDeque<LeftRun>>,
    beginning: HashSet<RunId>,
    passed_over: HashMap<RunId, Time>,
    open: BTreeMap<RunId, OpenRun>,
    begun: usize,
    finished: usize,
    spent_by_ended: Spent,
    failures: Failures,
    /// Why nothing more is begun.
    halt: Option<Halt>,
    /// Set if the queue stays on across a restart.
    keeper: Option<Keeper>,
}

struct LeftRun {
    id: RunId,
    was_paused_by_queue: bool,
    spent: Spent,
}

#[derive(Default)]
struct OpenRun {
    /// What it had spent before this start of the queue.
    spent_before: Spent,
    has_rested: bool,
}

enum Halt {
    ByUser,
    Budget(Msg),
    /// The runs that are at work go on.
    Failures(Msg),
}

/// Whether a turn or a Check is under way in the run itself. Its child runs stop only when it is paused.
fn has_own_work(state: &WorkState) -> bool {
    state.handoffs.iter().any(Handoff::is_under_way) || state.open_run().is_some_and(|run| !run.checks.is_empty())
}

impl Handle {
    /// Turns the queue on in this process, with a new budget. It first takes up the isolated runs that were left.
    pub fn start_queue(&self, project: ProjectId, start: QueueStart) -> Pending<()> {
        self.with(move |runtime| {
            runtime.project(&project)?;
            let stored: StoredQueue = runtime.store.document(&document_of(&project))?;
            let starts_at = start.at.and_then(|time| When::Daily(time).first(now(), &chrono::Local)).unwrap_or(0);
            let mut runner =
                Runner { settings: start.settings.unwrap_or(stored.settings), starts_at, ..Runner::default() };
            if let Some(earlier) = runtime.queues.runners.remove(&project) {
                runner.keeper = earlier.keeper;
                runner.beginning = earlier.beginning;
                runner.begun = earlier.open.len();
                for (id, open) in earlier.open {
                    let spent_before = runtime.spent_by(&id);
                    runner.open.insert(id, OpenRun { spent_before, ..open });
                }
            }
            if runner.keeper.is_none() {
                runner.keeper = runtime.claim_queue(&project)?;
            }
            // After a restart the stored settings hold, which may have a larger budget than these.
            if let Some(mut keeper) = runner.keeper.take_if(|_| start.settings.is_some()) {
                keeper.note(&runtime.store, None)?;
            }
            runtime.queues.runners.insert(project.clone(), runner);
            runtime.reload_queue(&project)?;
            runtime.advance_queues();
            Ok(())
        })
    }

    /// Begins no more tasks, and pauses the queue's runs after their running turns. Its next start takes them up.
    pub fn stop_queue(&self, project: ProjectId) -> Pending<()> {
        self.with(move |runtime| {
            match runtime.queues.runners.get_mut(&project) {
                Some(runner) => runner.halt = Some(Halt::ByUser),
                None => runtime.queue_mut(&project).status = QueueStatus::Off,
            }
            runtime.advance_queues();
            Ok(())
        })
    }
}

impl Runtime {
    pub(in crate::runtime) fn advance_queues(&mut self) {
        if self.view.store_fault.is_some() {
            return;
        }
        for project in self.queues.runners.keys().cloned().collect::<Vec<ProjectId>>() {
            if let Err(error) = self.advance_queue(&project) {
                self.queues.runners.remove(&project);
                self.queue_mut(&project).status = QueueStatus::Halted(error);
            }
        }
    }

    fn runner(&mut self, project: &ProjectId) -> &mut Runner {
        self.queues.runners.get_mut(project).expect("the queue is on")
    }

    fn advance_queue(&mut self, project: &ProjectId) -> Result<(), Msg> {
        self.note_resting_runs(project)?;
        let tally = self.tally(&self.queues.runners[project]);
        let runner = self.runner(project);
        let is_stopped_by_user = matches!(runner.halt, Some(Halt::ByUser));
        if !is_stopped_by_user && let Some(why) = used_up_budget(runner.settings, tally.spent) {
            runner.halt = Some(Halt::Budget(why));
        }
        let status = match runner.halt {
            Some(_) => self.wind_down(project, &tally)?,
            None if runner.starts_at > now() => QueueStatus::StartsAt(runner.starts_at),
            None => self.fill_jobs(project, &tally)?,
        };

        let store = self.store.clone();
        let runner = self.runner(project);
        let begun = runner.begun;
        let finished = runner.finished;
        if let Some(keeper) = &mut runner.keeper {
            let progress =
                Progress { begun: begun.saturating_sub(tally.live), finished, ..Progress::of(&status, tally.spent) };
            keeper.note(&store, (status.is_busy() && runner.halt.is_none()).then_some(progress))?;
        }
        if !status.is_on() && runner.beginning.is_empty() && tally.live == 0 {
            self.queues.runners.remove(project);
        }

        let was_busy = self.view.queues.get(project).is_some_and(|shown| shown.status.is_busy());
        if was_busy && !status.is_busy() && !is_stopped_by_user {
            let message = match &status {
                QueueStatus::Off => msg!("notify-queue-done", begun = begun, finished = finished),
                status => status.msg(),
            };
            self.notify_user(NotificationKind::QueueEnded, project, None, &message);
        }

        // The time that is spent changes with every step, and is not worth painting the window again.
        let is_shown = self.view.queues.get(project).is_some_and(|shown| {
            shown.status == status
                && shown.spent.turns == tally.spent.turns
                && shown.spent.tokens == tally.spent.tokens
                && shown.begun == begun
                && shown.finished == finished
        });
        if !is_shown {
            let queue = self.queue_mut(project);
            queue.status = status;
            queue.spent = tally.spent;
            queue.begun = begun;
            queue.finished = finished;
        }
        Ok(())
    }

    /// Takes note of the runs that have ended or have come to need the user.
    fn note_resting_runs(&mut self, project: &ProjectId) -> Result<(), Msg> {
        for id in self.runner(project).open.keys().cloned().collect::<Vec<RunId>>() {
            let workplace = id.workplace();
            let state = match self.project(&workplace) {
                Ok(known) => known.state,
                // It has been deleted.
                Err(error) if error.kind == MsgKind::UnknownProject => Default::default(),
                Err(error) => return Err(error),
            };
            if state.is_live() {
                continue;
            }
            let runner = self.runner(project);
            let Some(open) = runner.open.get_mut(&id) else { continue };
            let spent_before = open.spent_before;
            if !std::mem::replace(&mut open.has_rested, true) {
                runner.note_outcome(Failure::of(&state));
            }
            if state.open_run().is_none() {
                runner.open.remove(&id);
                if let Some(run) = &state.run {
                    add_since(&mut runner.spent_by_ended, run.spent, spent_before);
                    runner.finished += usize::from(run.end.is_some_and(|end| end.is_finished()));
                }
                self.queues_on_change(&workplace)?;
            }
        }
        Ok(())
    }

    /// Pauses what has to be paused after a halt.
    fn wind_down(&mut self, project: &ProjectId, tally: &Tally) -> Result<QueueStatus, Msg> {
        let runner = &self.queues.runners[project];
        let must_pause = |id: &&RunId| {
            let Some(known) = self.view.projects.get(&id.workplace()) else { return false };
            let is_going = known.driven_here && known.state.goes_on_by_itself();
            match runner.halt {
                Some(Halt::ByUser) => is_going,
                // It starts no more turns, and may still finish with those that it has.
                Some(Halt::Budget(_)) => is_going && !has_own_work(&known.state),
                Some(Halt::Failures(_)) | None => false,
            }
        };
        let to_pause: Vec<RunId> = runner.open.keys().filter(must_pause).cloned().collect();
        let has_tasks = self.view.queues.get(project).is_some_and(|queue| !queue.tasks.is_empty());
        let has_work = has_tasks || !runner.open.is_empty() || runner.left.iter().any(|left| !left.is_empty());
        let status = match &runner.halt {
            Some(Halt::ByUser) | None => QueueStatus::Off,
            Some(_) if tally.live > 0 || !runner.beginning.is_empty() => QueueStatus::Running,
            Some(Halt::Budget(why) | Halt::Failures(why)) if has_work => QueueStatus::Halted(why.clone()),
            Some(_) => QueueStatus::Off,
        };
        if !to_pause.is_empty() {
            let note = |queue: &mut StoredQueue| queue.paused.extend(to_pause.iter().cloned());
            self.store.update_document(&document_of(project), note)?;
        }
        for id in to_pause {
            self.order(&id.workplace(), Order::Pause)?;
        }
        Ok(status)
    }
}

impl Runner {
    pub fn resumed(settings: QueueSettings, progress: Progress, keeper: Keeper) -> Self {
        Self {
            settings,
            starts_at: progress.starts_at.unwrap_or(0),
            begun: progress.begun,
            finished: progress.finished,
            spent_by_ended: Spent { turns: progress.turns, tokens: progress.tokens, ..Spent::default() },
            keeper: Some(keeper),
            ..Self::default()
        }
    }

    fn note_outcome(&mut self, failure: Option<Failure>) {
        if let Some((reason, count)) = self.failures.note(failure) {
            self.halt.get_or_insert(Halt::Failures(msg!("queue-fail-alike", count = count, reason = reason)));
        }
    }
}
