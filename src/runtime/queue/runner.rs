//! Works through a queue that is on: a set number of runs at once, within its budget and its reserve of the quota.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use chrono::NaiveTime;

use super::failures::{Failure, Failures};
use super::starting::{Attempt, is_for_queue};
use super::staying_on::{Keeper, Progress};
use super::{QueueSettings, QueueStatus, Readiness, StoredQueue, document_of};
use crate::base::{Msg, MsgKind, ProjectId, RunId, Time};
use crate::engine::state::{Handoff, WorkState};
use crate::model::order::Order;
use crate::model::run::Spent;
use crate::msg;
use crate::runtime::notifications::NotificationKind;
use crate::runtime::{Handle, Pending, Runtime, now};
use crate::workflow::schedule::When;

/// For how many milliseconds a task is passed over that another process was just beginning or changing.
const PASSED_OVER_FOR: i64 = 500;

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

/// How the runner's open runs stand.
#[derive(Default)]
struct Tally {
    /// Those in which something goes on.
    live: usize,
    /// Those of them that take up one of the jobs.
    working: usize,
    quota_waits: Vec<Time>,
    spent: Spent,
}

fn add_since(sum: &mut Spent, spent: Spent, before: Spent) {
    sum.turns += spent.turns.saturating_sub(before.turns);
    sum.tokens += spent.tokens.saturating_sub(before.tokens);
    sum.cached += spent.cached.saturating_sub(before.cached);
    sum.millis += spent.millis - before.millis;
}

fn used_up_budget(settings: QueueSettings, spent: Spent) -> Option<Msg> {
    if let Some(turns) = settings.turns.filter(|turns| spent.turns >= *turns) {
        return Some(msg!("queue-out-of-turns", turns = turns));
    }
    let tokens = settings.tokens.filter(|tokens| spent.tokens >= *tokens)?;
    Some(msg!("queue-out-of-tokens", tokens = tokens))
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

    /// Whether this is a run of a queue whose budget is used up, so that it may start no turn.
    pub(in crate::runtime) fn is_out_of_queue_budget(&self, workplace: &ProjectId) -> bool {
        let run = RunId::from(&**workplace);
        let runner = self.queues.runners.values().find(|runner| runner.open.contains_key(&run));
        runner.is_some_and(|runner| used_up_budget(runner.settings, self.tally(runner).spent).is_some())
    }

    fn runner(&mut self, project: &ProjectId) -> &mut Runner {
        self.queues.runners.get_mut(project).expect("the queue is on")
    }

    fn spent_by(&self, run: &RunId) -> Spent {
        let known = self.view.projects.get(&ProjectId::from(&**run));
        known.and_then(|known| known.state.run.as_ref()).map(|run| run.spent).unwrap_or_default()
    }

    fn tally(&self, runner: &Runner) -> Tally {
        let mut tally = Tally { spent: runner.spent_by_ended, ..Tally::default() };
        for (id, open) in &runner.open {
            add_since(&mut tally.spent, self.spent_by(id), open.spent_before);
            let workplace = ProjectId::from(&**id);
            let Some(known) = self.view.projects.get(&workplace).filter(|known| known.state.is_live()) else {
                continue;
            };
            tally.live += 1;
            if !self.waits_for_approval(&workplace) {
                tally.working += 1;
                tally.quota_waits.extend(known.state.open_run().and_then(|run| run.quota_wait));
            }
        }
        tally
    }

    fn advance_queue(&mut self, project: &ProjectId) -> Result<(), Msg> {
        self.settle_runs(project)?;
        let tally = self.tally(&self.queues.runners[project]);
        let runner = self.runner(project);
        let out_of_budget = used_up_budget(runner.settings, tally.spent);
        if let Some(why) = out_of_budget.filter(|_| !matches!(runner.halt, Some(Halt::ByUser))) {
            runner.halt = Some(Halt::Budget(why));
        }
        let status = match runner.halt {
            Some(_) => self.wind_down(project, &tally)?,
            None if runner.starts_at > now() => QueueStatus::StartsAt(runner.starts_at),
            None => self.fill_jobs(project, &tally)?,
        };

        let store = self.store.clone();
        let runner = self.runner(project);
        let counts = (runner.begun, runner.finished);
        if let Some(keeper) = &mut runner.keeper {
            let begun = runner.begun.saturating_sub(tally.live);
            let progress = Progress { begun, finished: runner.finished, ..Progress::of(&status, tally.spent) };
            keeper.note(&store, (status.is_busy() && runner.halt.is_none()).then_some(progress))?;
        }
        let is_stopped_by_user = matches!(runner.halt, Some(Halt::ByUser));
        if !status.is_on() && runner.beginning.is_empty() && tally.live == 0 {
            self.queues.runners.remove(project);
        }
        let was_busy = self.view.queues.get(project).is_some_and(|shown| shown.status.is_busy());
        if was_busy && !status.is_busy() && !is_stopped_by_user {
            let message = match &status {
                QueueStatus::Off => msg!("notify-queue-done", begun = counts.0, finished = counts.1),
                status => status.msg(),
            };
            self.notify_user(NotificationKind::QueueEnded, project, None, &message);
        }
        let shown = self.view.queues.get(project);
        if shown.is_none_or(|shown| {
            shown.status != status
                || (shown.spent.turns, shown.spent.tokens) != (tally.spent.turns, tally.spent.tokens)
                || (shown.begun, shown.finished) != counts
        }) {
            let queue = self.queue_mut(project);
            queue.status = status;
            queue.spent = tally.spent;
            queue.begun = counts.0;
            queue.finished = counts.1;
        }
        Ok(())
    }

    /// Takes note of the runs that have ended or have come to need the user.
    fn settle_runs(&mut self, project: &ProjectId) -> Result<(), Msg> {
        for id in self.runner(project).open.keys().cloned().collect::<Vec<RunId>>() {
            let workplace = ProjectId::from(&*id);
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
            let Some(known) = self.view.projects.get(&ProjectId::from(&***id)) else { return false };
            let is_going = known.driven_here && known.state.is_running() && known.state.is_live();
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
            self.order(&ProjectId::from(&*id), Order::Pause)?;
        }
        Ok(status)
    }

    fn fill_jobs(&mut self, project: &ProjectId, tally: &Tally) -> Result<QueueStatus, Msg> {
        if self.runner(project).left.is_none() {
            let left = self.left_runs(project)?;
            self.runner(project).left = Some(left);
        }
        let queue = self.view.queues.get(project).cloned().unwrap_or_default();
        let has_quota = self.project(project)?.project.backend.capabilities().has_quota;
        let reserve_percent = self.runner(project).settings.reserve_percent;
        let low_until = reserve_percent.filter(|_| has_quota).and_then(|share| self.view.quota.low_until(share, now()));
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
                let (own, id) = (handle.clone(), left.id.clone());
                let attempt = async move { own.take_up(id, left.was_paused_by_queue).await };
                handle.follow_attempt(project.clone(), left.id, left.spent, attempt);
            } else if let Some(task) = ready.find(|task| runner.may_try(&task.id)) {
                runner.beginning.insert(task.id.clone());
                let (own, id) = (handle.clone(), task.id.clone());
                let attempt = async move { own.begin_queued(id, reserve_percent).await };
                handle.follow_attempt(project.clone(), task.id.clone(), Spent::default(), attempt);
            } else {
                break;
            }
        }

        let is_at_work = !runner.beginning.is_empty() || tally.working > tally.quota_waits.len();
        let reset = tally.quota_waits.iter().copied().min().or(low_until.filter(|_| has_more));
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
        let mut runs = self.store.read(|reader| {
            let mut runs = Vec::new();
            for workplace in reader.current_projects()? {
                let Some(run) = reader.run(&RunId::from(&*workplace))? else { continue };
                if !run.is_isolated() || run.owner() != Some(project) || run.parent.is_some() {
                    continue;
                }
                let state = reader.state(&workplace, None)?;
                let was_paused = stored.paused.contains(&run.id);
                if state.is_live() || state.inbox_items.iter().any(|item| is_for_queue(&item.cause, was_paused)) {
                    runs.push(run);
                }
            }
            Ok(runs)
        })?;
        runs.sort_by_key(|run| run.started);
        let left = runs.into_iter().map(|run| LeftRun {
            was_paused_by_queue: stored.paused.contains(&run.id),
            spent: run.spent,
            id: run.id,
        });
        Ok(left.collect())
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
            Ok(Attempt::NotOurs) => drop(runner.passed_over.insert(id.clone(), now())),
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
        self.queues_on_change(&ProjectId::from(&*id))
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

    fn has_room(&self, tally: &Tally) -> bool {
        // Each run that begins takes a turn at once.
        let promised_turns = tally.spent.turns + self.beginning.len() as u64;
        let has_turns = self.settings.turns.is_none_or(|turns| promised_turns < turns);
        has_turns && tally.working + self.beginning.len() < self.settings.jobs.max(1)
    }

    fn may_try(&self, task: &RunId) -> bool {
        !self.beginning.contains(task) && !self.passed_over.contains_key(task) && !self.refused.contains_key(task)
    }

    fn note_outcome(&mut self, failure: Option<Failure>) {
        if let Some((reason, count)) = self.failures.note(failure) {
            self.halt.get_or_insert(Halt::Failures(msg!("queue-fail-alike", count = count, reason = reason)));
        }
    }
}
