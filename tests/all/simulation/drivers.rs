//! The program, as the runtime's loop is: a driver for each workplace, which steps, commits and acts.

use std::sync::Arc;

use codex_orchestrator::base::{Msg, ProjectId, RunId, Time};
use codex_orchestrator::engine::family::{self, Workplaces};
use codex_orchestrator::engine::state::WorkState;
use codex_orchestrator::engine::watchdog::Watchdog;
use codex_orchestrator::engine::{self, Effect, Env, Input, Transition, Way};
use codex_orchestrator::journal::run::RunRecord;
use codex_orchestrator::model::chat::Quota;
use codex_orchestrator::model::order::{Launch, Order};
use codex_orchestrator::model::project::Project;
use codex_orchestrator::store::StepRecord;
use codex_orchestrator::{i18n, msg};

use super::chance::{Due, Fault};
use super::disk::{self, Events};
use super::judge::Judge;
use super::world::World;

/// A driver's index.
pub type DriverId = usize;

/// The driver of the project's own work.
pub const IN_PLACE: DriverId = 0;

pub struct Driver {
    pub project: Project,
    pub state: Arc<WorkState>,
    pub watchdog: Watchdog,
    pub judge: Judge,
    deadline: Option<Time>,
    /// The program holds its lock.
    is_active: bool,
    parent: Option<DriverId>,
    /// A new run apart, which is stored with its first step.
    unstored: Option<RunRecord>,
}

impl Driver {
    pub fn new(project: Project, parent: Option<DriverId>) -> Self {
        Self {
            project,
            state: Arc::default(),
            watchdog: Watchdog::default(),
            judge: Judge::default(),
            deadline: None,
            is_active: false,
            parent,
            unstored: None,
        }
    }

    fn let_go(&mut self) {
        self.is_active = false;
        self.watchdog = Watchdog::default();
        self.deadline = None;
    }
}

/// The one limit on the turns of all runs.
pub struct TurnLimit {
    pub most: usize,
    pub was_reached: bool,
}

pub enum Outage {
    /// We die, and Codex with us.
    Kill,
    /// The driver gives up until the disk works again, while Codex and the other drivers go on. The step may be stored
    /// all the same, but only whole.
    FailedWrite(DriverId, Box<Step>),
}

pub struct Step {
    order: Option<Order>,
    state: WorkState,
    events: Events,
}

impl World {
    pub fn order(&mut self, id: DriverId, order: Order) {
        if self.activate(id).is_ok() {
            self.step_driver(id, Input::Order(order)).ok();
        }
        self.end_pass();
    }

    /// The input is dropped if nobody drives the workplace.
    pub fn feed(&mut self, id: DriverId, input: Input) {
        if self.drivers[id].is_active {
            self.step_driver(id, input).ok();
            self.end_pass();
        }
    }

    pub fn feed_all(&mut self, input: &Input) {
        for id in 0..self.drivers.len() {
            if self.drivers[id].is_active {
                self.step_driver(id, input.clone()).ok();
                self.get_over_outage();
            }
        }
        self.end_pass();
    }

    /// The first deadline or overdue turn, with the input that tells of it.
    pub fn next_alarm(&mut self) -> Option<(Time, DriverId, Input)> {
        let mut first: Option<(Time, DriverId, Input)> = None;
        for (id, driver) in self.drivers.iter_mut().enumerate().filter(|(_, driver)| driver.is_active) {
            let overdue = driver.watchdog.next(&driver.state, &self.settings, self.chance.now());
            for (time, input) in overdue.into_iter().chain(driver.deadline.map(|time| (time, Input::Tick))) {
                if first.as_ref().is_none_or(|(earlier, ..)| time < *earlier) {
                    first = Some((time, id, input));
                }
            }
        }
        first
    }

    /// What the loop does after each input.
    pub fn end_pass(&mut self) {
        loop {
            self.get_over_outage();
            self.keep_families_in_step();
            if self.outage.is_none() && !self.share_free_turns() {
                break;
            }
        }
        self.budgets.parents_are_told();
        for (id, driver) in self.drivers.iter_mut().enumerate() {
            if driver.is_active && !driver.state.is_live() {
                driver.let_go();
                self.codex.release(&self.chance, id);
                driver.judge.driver_ends(&self.codex);
            }
        }
    }

    fn keep_families_in_step(&mut self) {
        for id in 0..self.drivers.len() {
            if self.drivers[id].is_active {
                let workplace = self.drivers[id].project.id.clone();
                family::keep_in_step(self, &workplace);
            }
        }
    }

    fn all_turns(&mut self) -> usize {
        let all = self.drivers.iter().map(|driver| driver.state.turns_under_way()).sum();
        self.turn_limit.was_reached |= all >= self.turn_limit.most;
        all
    }

    /// Says whether any were offered.
    fn share_free_turns(&mut self) -> bool {
        if self.all_turns() >= self.turn_limit.most || !std::mem::take(&mut self.turn_limit.was_reached) {
            return false;
        }
        for id in 0..self.drivers.len() {
            if self.drivers[id].is_active && self.step_driver(id, Input::Tick).is_err() {
                self.turn_limit.was_reached = true;
            }
        }
        true
    }

    fn activate(&mut self, id: DriverId) -> Result<(), Msg> {
        let driver = &mut self.drivers[id];
        if std::mem::replace(&mut driver.is_active, true) || !driver.state.is_live() {
            return Ok(());
        }
        self.step_driver(id, Input::Recovered)
    }

    pub fn start_apart(&mut self, record: RunRecord, launch: Launch, parent: Option<DriverId>) -> Result<(), Msg> {
        let project = record.workplace(launch.workflow.clone()).expect("it is a run apart");
        self.codex.folders.add_driver(&project);
        let mut driver = Driver { is_active: true, ..Driver::new(project, parent) };
        if let Some(parent) = &record.parent {
            driver.judge = Judge::of_child(self.families.needs_task(&record.id));
            self.budgets.add_child(parent, &record.id);
        }
        driver.unstored = Some(record);
        self.drivers.push(driver);
        self.step_driver(self.drivers.len() - 1, Input::Order(Order::Start(Box::new(launch))))
    }

    /// Steps the engine, commits, and acts.
    fn step_driver(&mut self, id: DriverId, input: Input) -> Result<(), Msg> {
        if self.outage.is_some() {
            return Err(msg!("runtime-ended"));
        }
        self.say(format_args!("{}: {input:?}", self.drivers[id].project.id));
        let order = if let Input::Order(order) = &input { Some(order.clone()) } else { None };
        if matches!(
            input,
            Input::Sent { reply: Err(_), .. } | Input::ChatMade { .. } | Input::Looked { .. } | Input::FilesDone { .. }
        ) {
            self.drivers[id].judge.stirs();
        }
        let Transition { state, events, effects, deadline } = self.transition(id, input)?;
        // A parent's copy of a child's inbox item also goes without a trace in the parent's journal.
        if state.as_ref().is_some_and(|state| state.inbox_items.len() < self.drivers[id].state.inbox_items.len()) {
            self.drivers[id].judge.stirs();
        }
        if let Some(state) = state {
            self.commit(id, Step { order, state, events })?;
        }
        self.drivers[id].deadline = deadline;
        for effect in effects {
            self.act(id, effect);
        }
        Ok(())
    }

    fn transition(&mut self, id: DriverId, input: Input) -> Result<Transition, Msg> {
        let turns_of_others = self.all_turns() - self.drivers[id].state.turns_under_way();
        let Driver { project, state, .. } = &self.drivers[id];
        let env = Env {
            now: self.chance.now(),
            zone: &chrono::Utc,
            project,
            settings: &self.settings,
            quota: &self.quota,
            data_folder: "/data".as_ref(),
            keeps_files: self.codex.folders.are_kept,
            most_turns: self.turn_limit.most.saturating_sub(turns_of_others),
            word: &|msg| i18n::text_in(project.lang, msg),
        };
        engine::step(state, input, &env)
    }

    fn commit(&mut self, id: DriverId, step: Step) -> Result<(), Msg> {
        self.findings.note(step.state.broken_invariant(), &step.state);
        let wear = self.chance.strikes(Fault::FailedWrite).then(|| self.chance.rng.i64(0..12));
        let driver = &self.drivers[id];
        let now = self.chance.now();
        let record = || StepRecord { before: &driver.state, after: &step.state, events: step.events.clone(), now };
        if !self.disk.write(&driver.project, driver.unstored.as_ref(), record, wear) {
            self.outage = Some(Outage::FailedWrite(id, Box::new(step)));
            return Err(msg!("runtime-ended"));
        }
        self.take(id, step);
        Ok(())
    }

    /// Shows a step that is stored to all who keep books.
    fn take(&mut self, id: DriverId, Step { order, state, events }: Step) {
        let graph = state.run.as_ref().map(|run| &run.graph);
        for (run, event) in &events {
            self.say(format_args!("    {event:?}"));
            if id == IN_PLACE {
                self.drivers[id].project.absorb(event);
            }
            self.findings.count(event);
            self.findings.note(self.codex.folders.weigh(id, event), event);
            let (Some(run), Some(graph)) = (run, graph) else { continue };
            self.findings.note(self.budgets.weigh(run, graph, event), event);
            self.findings.note(self.families.weigh(run, graph, event, &events, &self.codex), event);
        }
        let driver = &mut self.drivers[id];
        driver.judge.committed(order.as_ref(), &events, graph, &self.codex);
        self.findings.take_from(&mut driver.judge);
        driver.state = Arc::new(state);
        driver.unstored = None;
        if std::mem::take(&mut driver.judge.has_seen_renewal) {
            let children = self.drivers.iter_mut().filter(|child| child.parent == Some(id));
            children.for_each(|child| child.judge.budget_is_renewed());
        }
    }

    fn act(&mut self, id: DriverId, effect: Effect) {
        self.say(format_args!("    => {effect:?}"));
        let now = self.chance.now();
        let driver = &mut self.drivers[id];
        driver.judge.acts(&effect, now);
        self.findings.take_from(&mut driver.judge);
        if let Some(parent) = driver.parent.filter(|_| driver.judge.is_work_of_run(&effect)) {
            let run = &self.drivers[id].state.as_item().expect("it is a child run").parent.run;
            let may = self.drivers[parent].judge.lets_children_work(run, now);
            self.findings.require(may, "a child run goes on while its parent is paused or over", &effect);
        }
        self.findings.note(self.codex.folders.acts(id, &effect), &effect);
        self.findings.note(self.codex.trespass(id, &effect), &effect);
        self.codex.call(&mut self.chance, id, effect);
    }

    /// An effect reaches Codex.
    pub fn serve(&mut self, id: DriverId, effect: Effect) {
        let starts_turn = matches!(&effect, Effect::Send(message) if message.way == Way::Turn);
        let judge = &mut self.drivers[id].judge;
        self.codex.serve(&mut self.chance, judge, id, effect);
        self.findings.take_from(judge);

        let head = self.drivers[id].parent.unwrap_or(id);
        if let Some(run) = self.drivers[head].state.open_run().filter(|run| starts_turn && !run.batches.is_empty()) {
            let children = self.drivers.iter().filter(|driver| driver.parent == Some(head));
            let turns = children.chain([&self.drivers[head]]).map(|driver| driver.judge.running_turns(&self.codex));
            let is_within = turns.sum::<usize>() <= run.graph.limits.at_once();
            self.findings.require(is_within, "a run and its children have more turns at once than the limit", &run.id);
        }
    }

    /// Reads again what is stored, and takes over whatever was left at work, in any order.
    fn get_over_outage(&mut self) {
        while let Some(outage) = self.outage.take() {
            self.disk.reopen();
            match outage {
                Outage::Kill => self.come_back_from_kill(),
                Outage::FailedWrite(id, step) => self.come_back_from_failed_write(id, *step),
            }
            let mut left: Vec<DriverId> = (0..self.drivers.len()).collect();
            self.chance.rng.shuffle(&mut left);
            for id in left {
                if self.outage.is_none() && self.drivers[id].state.is_live() {
                    self.activate(id).ok();
                }
            }
        }
    }

    fn come_back_from_kill(&mut self) {
        self.say(format_args!("the program is killed"));
        self.codex.kill(&mut self.chance);
        self.quota = Quota::default();
        self.chance.cancel(|due| matches!(due, Due::Input(..) | Due::Lost | Due::Sign(..) | Due::Quota(_)));
        for id in 0..self.drivers.len() {
            if id == IN_PLACE || !self.drivers[id].state.is_idle() {
                self.read_again(id);
            }
            self.drivers[id].let_go();
        }
    }

    fn come_back_from_failed_write(&mut self, id: DriverId, step: Step) {
        self.say(format_args!("the write fails"));
        let driver = &self.drivers[id];
        let stored = self.disk.read(&driver.project, &driver.state);
        if disk::same(&stored.state, &step.state)
            && stored.entries == Some(driver.judge.entries + step.events.len() as u64)
        {
            self.take(id, step);
        } else if driver.unstored.is_some() {
            self.findings.require(stored.state.run.is_none(), "the store differs from what was written", &stored.state);
            self.drivers.pop();
            return self.codex.folders.remove_last_driver();
        }
        if self.chance.one_in(2) {
            let chats = &self.codex.chats;
            self.chance.cancel(|due| match due {
                Due::Input(driver, _) => *driver == id,
                Due::Sign(chat, ..) => chats[chat].driver == id,
                _ => false,
            });
        }
        self.read_again(id);
        self.drivers[id].let_go();
    }

    fn read_again(&mut self, id: DriverId) {
        let driver = &mut self.drivers[id];
        let stored = self.disk.read(&driver.project, &driver.state);
        let has_its_entries = stored.entries.is_none_or(|entries| entries == driver.judge.entries);
        let has_its_project = id != IN_PLACE || stored.project.is_none_or(|project| project == driver.project);
        let is_whole = disk::same(&stored.state, &driver.state) && has_its_entries && has_its_project;
        self.findings.require(is_whole, "the store differs from what was written", &stored.state);
        driver.state = Arc::new(stored.state);
        driver.judge.restarted(&self.codex, driver.state.is_live());
    }

    fn driver_of(&self, workplace: &ProjectId) -> Option<DriverId> {
        self.drivers.iter().position(|driver| driver.project.id == *workplace && driver.unstored.is_none())
    }

    fn known_driver(&self, workplace: &ProjectId) -> Result<DriverId, Msg> {
        self.driver_of(workplace).ok_or_else(|| msg!("project-unknown"))
    }

    /// The program can die between any two transactions of a parent and its child.
    fn survive(&mut self) -> Result<(), Msg> {
        if self.outage.is_none() && self.chance.strikes(Fault::Crash) {
            self.findings.see("CrashInFamily");
            self.outage = Some(Outage::Kill);
        }
        if self.outage.is_some() { Err(msg!("runtime-ended")) } else { Ok(()) }
    }
}

impl Workplaces for World {
    fn state(&mut self, id: &ProjectId) -> Result<Option<Arc<WorkState>>, Msg> {
        Ok(self.driver_of(id).map(|id| self.drivers[id].state.clone()))
    }

    fn drives(&self, id: &ProjectId) -> bool {
        self.outage.is_none() && self.driver_of(id).is_some_and(|id| self.drivers[id].is_active)
    }

    fn take_over(&mut self, id: &ProjectId) -> Result<bool, Msg> {
        if self.outage.is_some() {
            return Err(msg!("runtime-ended"));
        }
        self.activate(self.known_driver(id)?).map(|()| true)
    }

    fn step(&mut self, id: &ProjectId, input: Input) -> Result<(), Msg> {
        self.survive()?;
        self.step_driver(self.known_driver(id)?, input)
    }

    fn start_child(&mut self, parent: &ProjectId, child: &RunId) -> Result<(), Msg> {
        self.survive()?;
        let parent = self.known_driver(parent)?;
        let Driver { state, project, .. } = &self.drivers[parent];
        let (record, launch) = state.child_to_start(project, child, self.chance.now())?;
        self.start_apart(record, launch, Some(parent))
    }
}
