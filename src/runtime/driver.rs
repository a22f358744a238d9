//! Drives projects: takes their locks, gives the engine its inputs, and commits each step before its effects.
//!
//! A process drives a project only while something goes on there. Any other process leaves its orders in the store.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;

use super::effects::EffectQueue;
use super::event::Event;
use super::left_orders::{LeftOrder, Sender};
use super::{Handle, Pending, ProjectView, Runtime, now};
use crate::base::{ChatId, Msg, MsgKind, ProjectId, Time};
use crate::engine::state::{Phase, Run, WorkState};
use crate::engine::watchdog::Watchdog;
use crate::engine::{self, Env, Input};
use crate::journal::run::RunRecord;
use crate::model::backend::BackendId;
use crate::model::order::{Launch, Order};
use crate::model::project::unknown_project;
use crate::store::StepRecord;
use crate::store::lock::DriverLock;
use crate::{i18n, msg};

/// The loop wakes several times a second, so a longer gap means that the computer slept.
const SLEEP: i64 = 5000;

/// How often, in milliseconds, the lock of a project that another process drives is tried.
const TAKEOVER_CHECK: i64 = 1000;
/// How often a command tries again for a lock that another process holds, and how long it waits in between.
const TRIES_AGAINST_A_RUN: u32 = 4;
const TRIES_AGAINST_TIDYING: u32 = 60;
const BETWEEN_TRIES: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct Drivers {
    pub(super) active: HashMap<ProjectId, Driver>,
    pub(super) left_orders: Vec<LeftOrder>,
    last_awake: Option<Time>,
    last_check: Time,
}

pub(super) struct Driver {
    _lock: DriverLock,
    pub(super) backend: BackendId,
    deadline: Option<Time>,
    alarm: Option<Time>,
    pub(super) watchdog: Watchdog,
    /// The chats that Codex holds for this project.
    pub(super) chats: HashSet<ChatId>,
    pub(super) effects: EffectQueue,
    /// A new run apart, which is stored with its first step.
    unstored: Option<NewRun>,
}

struct NewRun {
    record: RunRecord,
    /// The whole text, of which the record has the start.
    task: String,
}

impl Driver {
    fn new(lock: DriverLock, backend: BackendId) -> Self {
        Self {
            _lock: lock,
            backend,
            deadline: None,
            alarm: None,
            watchdog: Watchdog::default(),
            chats: HashSet::new(),
            effects: EffectQueue::default(),
            unstored: None,
        }
    }

    fn is_due(&self) -> bool {
        self.deadline.is_some_and(|deadline| deadline <= now())
    }
}

impl Drivers {
    pub(super) fn deadline(&self) -> Option<Time> {
        self.active.values().flat_map(|driver| [driver.deadline, driver.alarm]).flatten().min()
    }

    /// The projects whose deadlines have come.
    pub(super) fn due(&self) -> impl Iterator<Item = ProjectId> {
        self.active.iter().filter(|(_, driver)| driver.is_due()).map(|(id, _)| id.clone())
    }

    /// For how many milliseconds the computer has slept since the last call, if it has.
    pub(super) fn time_asleep(&mut self) -> Option<i64> {
        let last_awake = self.last_awake.replace(now())?;
        Some(now() - last_awake).filter(|gap| *gap > SLEEP)
    }

    pub(super) fn forget(&mut self, project: &ProjectId) {
        self.active.remove(project);
    }

    fn ids(&self) -> Vec<ProjectId> {
        self.active.keys().cloned().collect()
    }
}

impl Handle {
    /// Gives an order to the project's driver: this process, unless another one is at work there. Either way the
    /// result is that of the order.
    pub fn order(&self, project: ProjectId, order: Order) -> Pending<()> {
        let (reply, result) = oneshot::channel();
        let sender = Sender { reply, wakes: self.wakes };
        self.sender.send(Event::Order { project, order, sender }).ok();
        Pending(result)
    }

    /// Like [`Handle::order`], but fails with [`MsgKind::DrivenElsewhere`] unless this process can drive.
    pub fn order_here(&self, project: ProjectId, order: Order) -> Pending<()> {
        self.as_driver(project, Some(order))
    }

    /// Fails like [`Handle::order_here`]. A run that a dead process left is paused when this succeeds.
    pub fn claim(&self, project: ProjectId) -> Pending<()> {
        self.as_driver(project, None)
    }

    fn as_driver(&self, project: ProjectId, order: Option<Order>) -> Pending<()> {
        self.task(|handle| async move {
            if matches!(order, Some(Order::Start(_))) {
                handle.end_checks_before_start(&project).await?;
            }
            let mut tries = 0;
            loop {
                let project = project.clone();
                let order = order.clone();
                let most_tries = match handle.with(move |runtime| runtime.try_as_driver(&project, order)).await? {
                    Driving::Here => return Ok(()),
                    Driving::RunElsewhere => TRIES_AGAINST_A_RUN,
                    Driving::TidyingElsewhere => TRIES_AGAINST_TIDYING,
                };
                if tries >= most_tries {
                    return Err(driven_elsewhere());
                }
                tries += 1;
                tokio::time::sleep(BETWEEN_TRIES).await;
            }
        })
    }
}

/// What an attempt to become a project's driver has found.
enum Driving {
    Here,
    RunElsewhere,
    /// Another process is only tidying up after a pause or an end.
    TidyingElsewhere,
}

fn driven_elsewhere() -> Msg {
    msg!("project-driven-elsewhere").of_kind(MsgKind::DrivenElsewhere)
}

impl Runtime {
    /// For an order that nobody waits for. If another process refuses it, that becomes a notice.
    pub(super) fn order(&mut self, project: &ProjectId, order: Order) -> Result<(), Msg> {
        let left = self.carry_out_or_leave(project, order)?;
        self.drivers.left_orders.extend(left);
        Ok(())
    }

    pub(super) fn on_order(&mut self, project: &ProjectId, order: Order, sender: Sender) {
        match self.carry_out_or_leave(project, order) {
            Ok(Some(mut left)) => {
                left.sender = Some(sender);
                self.drivers.left_orders.push(left);
            }
            done => self.reply(sender.reply, done.map(drop), sender.wakes),
        }
    }

    fn carry_out_or_leave(&mut self, project: &ProjectId, mut order: Order) -> Result<Option<LeftOrder>, Msg> {
        self.tell_extension(|extension, host| extension.amend_order(host, project, &mut order));
        if self.take_over(project)? {
            self.step(project, Input::Order(order), None)?;
            return Ok(None);
        }
        self.leave_order(project, &order).map(Some)
    }

    fn try_as_driver(&mut self, project: &ProjectId, order: Option<Order>) -> Result<Driving, Msg> {
        if !self.take_over(project)? {
            let is_running = self.project(project)?.state.is_running();
            return Ok(if is_running { Driving::RunElsewhere } else { Driving::TidyingElsewhere });
        }
        if let Some(order) = order {
            self.step(project, Input::Order(order), None)?;
        }
        Ok(Driving::Here)
    }

    /// Becomes the project's driver unless another process is, and says which.
    pub(super) fn take_over(&mut self, id: &ProjectId) -> Result<bool, Msg> {
        if self.drivers.active.contains_key(id) {
            return Ok(true);
        }
        let backend = self.project(id)?.project.backend;
        let Some(lock) = DriverLock::take(&self.options.home, id)? else { return Ok(false) };
        self.reload_project(id)?;
        let was_left = self.project(id)?.state.is_live();
        self.drivers.active.insert(id.clone(), Driver::new(lock, backend));
        self.show_driven(id, true);
        if was_left {
            self.step(id, Input::Recovered, None)?;
        }
        self.take_orders(id)?;
        Ok(true)
    }

    /// Stores a new run apart and its start in one transaction, so that no crash leaves a run that has not begun.
    pub(super) fn start_apart(&mut self, mut run: RunRecord, launch: Launch) -> Result<(), Msg> {
        let id = run.project.clone();
        let item = run.item.as_ref().and_then(|item| item.text.as_deref());
        let task = item.unwrap_or(launch.task()).to_owned();
        run.set_task(&task);
        let project = Arc::new(run.workplace(launch.workflow.clone()).ok_or_else(unknown_project)?);
        let lock = DriverLock::take(&self.options.home, &id)?.ok_or_else(driven_elsewhere)?;
        let unstored = Some(NewRun { record: run, task });
        self.drivers.active.insert(id.clone(), Driver { unstored, ..Driver::new(lock, project.backend) });
        let view = ProjectView { project, state: Arc::default(), last_seq: 0, driven_here: true };
        self.view_mut().projects.insert(id.clone(), view);
        let started = self.step(&id, Input::Order(Order::Start(Box::new(launch))), None);
        // This takes a run that was not stored out of the view again.
        self.reload_project(&id)?;
        started
    }

    fn show_driven(&mut self, id: &ProjectId, here: bool) {
        if let Some(view) = self.view_mut().projects.get_mut(id) {
            view.driven_here = here;
        }
    }

    /// Carries out the orders that other processes have left, if this one drives the project.
    pub(super) fn take_orders(&mut self, id: &ProjectId) -> Result<(), Msg> {
        while self.drivers.active.contains_key(id)
            && let Some((number, order)) = self.store.read(|reader| reader.next_order(id))?
        {
            if let Err(refusal) = self.step(id, Input::Order(order), Some(number)) {
                self.store.write(|writer| writer.refuse_order(id, number, &refusal))?;
                self.log(id, refusal, true);
            }
        }
        Ok(())
    }

    /// Gives the engine an input that nobody waits for. It is dropped if this process no longer drives the project.
    pub(super) fn feed(&mut self, id: &ProjectId, input: Input) {
        if self.drivers.active.contains_key(id) {
            // Only the store can fail here, and the view shows that.
            self.step(id, input, None).ok();
        }
    }

    /// Steps, commits, and then acts. `left` is the number of the stored order that the input is.
    pub(super) fn step(&mut self, id: &ProjectId, mut input: Input, left: Option<u64>) -> Result<(), Msg> {
        if let Input::Order(Order::Send(content)) = &input
            && self.store.read(|reader| reader.content(&content.id))?.is_some()
        {
            input = Input::Tick;
        }
        let view = self.project(id)?;
        let now = now();
        let most_turns = self.most_turns(id);
        let no_quota = Default::default();
        let env = Env {
            now,
            zone: &chrono::Local,
            project: &view.project,
            settings: &self.view.settings,
            quota: if view.project.backend.capabilities().has_quota { &self.view.quota } else { &no_quota },
            data_folder: &self.options.home,
            keeps_files: true,
            most_turns,
            word: &|msg| i18n::text_in(view.project.lang, msg),
        };
        let transition = engine::step(&view.state, input, &env)?;
        if transition.state.is_none() && left.is_none() {
            self.set_going(id, transition.deadline, transition.effects);
            return Ok(());
        }

        let state = transition.state.map_or_else(|| view.state.clone(), Arc::new);
        let unstored = self.drivers.active.get_mut(id).and_then(|driver| driver.unstored.take());
        let written = self.store.write(|writer| {
            if let Some(run) = &unstored {
                writer.add_run(&run.record, &view.project.workflow, &run.task)?;
            }
            // Its sender may have taken the order back since it was read.
            if let Some(number) = left
                && !writer.take_order(id, number)?
            {
                return Ok(None);
            }
            let step = StepRecord { before: &view.state, after: &state, events: transition.events, now };
            writer.record(&view.project, step).map(Some)
        });
        let Some((entries, project)) = written.inspect_err(|fault| self.lose_store(id, fault))? else { return Ok(()) };

        // If another process has added to the journal meanwhile, its entries and these are read from the store in order.
        let has_gap = entries.first().is_some_and(|entry| entry.seq != view.last_seq + 1);
        let next_entries = if has_gap { Vec::new() } else { entries };
        if let Some(shown) = self.view_mut().projects.get_mut(id) {
            shown.state = state;
            shown.last_seq += next_entries.len() as u64;
        }
        self.set_going(id, transition.deadline, transition.effects);
        for entry in next_entries {
            self.on_entry(id, &Arc::new(entry));
        }
        if has_gap || project.is_some() {
            self.reload_project(id).unwrap_or_else(|error| self.notice(error));
        }
        Ok(())
    }

    fn set_going(&mut self, id: &ProjectId, deadline: Option<Time>, effects: Vec<engine::Effect>) {
        if let Some(driver) = self.drivers.active.get_mut(id) {
            driver.deadline = deadline;
            driver.effects.extend(effects);
        }
        self.carry_out_effects(id);
    }

    /// After a failed write the stored state is the truth again: the project is given up as by a crash, and is
    /// recovered like that once the store can be written.
    fn lose_store(&mut self, id: &ProjectId, fault: &Msg) {
        tracing::error!("a write to the store failed");
        if let Some(driver) = self.drivers.active.remove(id) {
            self.release(driver.backend, driver.chats);
        }
        self.show_driven(id, false);
        self.view_mut().store_fault = Some(fault.clone());
    }

    pub(super) fn on_deadline(&mut self, id: &ProjectId) {
        // An earlier event of the batch may have stepped the engine, and so moved the deadline.
        if self.drivers.active.get(id).is_some_and(Driver::is_due) {
            self.feed(id, Input::Tick);
        }
    }

    /// Raises the watchdogs' alarms that are due, and lets go of chats and projects in which nothing goes on.
    pub(super) fn watch_drivers(&mut self) {
        for id in self.drivers.ids() {
            let (Some(driver), Some(view)) = (self.drivers.active.get_mut(&id), self.view.projects.get(&id)) else {
                continue;
            };
            let alarm = driver.watchdog.next(&view.state, &self.view.settings, now());
            driver.alarm = alarm.as_ref().map(|(time, _)| *time);
            match alarm {
                Some((time, input)) if time <= now() => self.feed(&id, input),
                _ => self.let_go(&id),
            }
        }
    }

    fn let_go(&mut self, id: &ProjectId) {
        let (Some(driver), Some(view)) = (self.drivers.active.get_mut(id), self.view.projects.get(id)) else { return };
        if !driver.effects.is_empty() {
            return;
        }
        let backend = driver.backend;
        let is_live = view.state.is_live();
        let idle: Vec<ChatId> = driver.chats.extract_if(|chat| !is_live || !is_in_use(&view.state, chat)).collect();
        self.release(backend, idle);
        // While a Check is still ending, the lock keeps other processes' runs out of the folder.
        if !is_live && !self.checks.any_in(id) {
            self.drivers.active.remove(id);
            self.show_driven(id, false);
        }
    }

    fn release(&mut self, backend: BackendId, chats: impl IntoIterator<Item = ChatId>) {
        for chat in chats {
            if self.keeps_for_background(&chat) {
                continue;
            }
            let release = self.backend(backend).release(&chat);
            self.handle.tokio.spawn(release);
        }
    }

    /// Takes over projects whose driver has died or has left an order undone.
    pub(super) fn drive_on_poll(&mut self) {
        self.follow_left_orders();
        let is_due = (now() - self.drivers.last_check).abs() >= TAKEOVER_CHECK;
        if is_due {
            self.drivers.last_check = now();
            if self.view.store_fault.is_some() && self.store.reopen().is_ok() {
                self.view_mut().store_fault = None;
            }
        }
        if self.view.store_fault.is_some() {
            return;
        }
        let unanswered = self.drivers.left_orders.iter().map(|left| &left.project);
        let elsewhere = self.view.projects.iter().filter(|(_, view)| is_due && view.driven_elsewhere());
        for id in elsewhere.map(|(id, _)| id).chain(unanswered).cloned().collect::<Vec<ProjectId>>() {
            if let Err(error) = self.take_over(&id) {
                self.notice_unless_store_fault(error);
            }
        }
    }

    pub(super) fn on_waking(&mut self, gap: i64) {
        for id in self.drivers.ids() {
            self.drivers.active.entry(id.clone()).and_modify(|driver| driver.watchdog.slept(gap));
            self.feed(&id, Input::Slept(gap));
        }
    }
}

fn is_in_use(state: &WorkState, chat: &ChatId) -> bool {
    let in_run = |run: &Run| run.graph.agents.iter().any(|agent| run.chat_of(agent).as_ref() == Some(chat));
    state
        .handoffs
        .iter()
        .any(|open| open.chat.as_ref() == Some(chat) && !matches!(open.phase, Phase::WaitsForUser { .. }))
        || state.open_run().is_some_and(in_run)
}
