//! One seed's story: a driver like the runtime's between the engine, the disk and Codex, first in a storm of faults
//! and then in the calm.

use codex_orchestrator::base::{Lang, Time};
use codex_orchestrator::engine::state::WorkState;
use codex_orchestrator::engine::watchdog::Watchdog;
use codex_orchestrator::engine::{self, Env, Input};
use codex_orchestrator::i18n;
use codex_orchestrator::model::chat::Quota;
use codex_orchestrator::model::order::Order;
use codex_orchestrator::model::project::{Place, Project};
use codex_orchestrator::model::settings::Settings;
use codex_orchestrator::store::StepRecord;

use super::chance::{Chance, Due, Fault, HOUR, MINUTE};
use super::codex::{Codex, Holder};
use super::disk::{self, Disk, Events};
use super::folders::{Folders, Keeping};
use super::judge::Judge;
use super::{teams, user};

/// One seed in so many runs on the real store.
const REAL_STORE: u64 = 50;

/// After so many handoffs in the calm, the user stops a run that need not end by itself.
const PATIENCE: u32 = 4;

/// In the calm, it never takes longer until a handoff is closed or the user is asked.
const LONGEST: i64 = 6 * HOUR;

pub struct World {
    chance: Chance,
    codex: Codex,
    disk: Disk,
    judge: Judge,
    trace: bool,
    project: Project,
    settings: Settings,
    state: WorkState,
    quota: Quota,
    watchdog: Watchdog,
    deadline: Option<Time>,
}

impl World {
    pub fn new(seed: u64, blind: bool, trace: bool) -> Self {
        let mut chance = Chance::new(seed);
        let (workflow, lang) = (teams::random(&mut chance), chance.pick(&[Lang::En, Lang::De]));
        let mut project = Project { id: "p".into(), folder: "/project".into(), lang, workflow, ..Project::default() };
        let has_real_store = seed.is_multiple_of(REAL_STORE);
        let keeping = match seed % 3 {
            0 => Keeping::Nothing,
            // The real store wants the record that the runtime makes for an isolated run.
            1 if !has_real_store => Keeping::Isolated,
            _ => Keeping::InPlace,
        };
        if keeping == Keeping::Isolated {
            project.place = Place::Isolated { project: "owner".into(), setup: None };
        }
        let disk = Disk::new(&project, has_real_store);
        let (mut codex, judge, settings, state, quota, watchdog, deadline): (Codex, _, _, _, _, _, _) =
            Default::default();
        codex.blind = blind;
        codex.folders = Folders::new(keeping, &project.workflow);
        for chat in project.workflow.agents.iter().filter_map(|agent| agent.chat.clone()) {
            let is_held = (0..12).any(|_| chance.strikes(Fault::OtherClient));
            codex.chats.entry(chat).or_default().holder = if is_held { Holder::Other } else { Holder::Nobody };
        }
        Self { chance, codex, disk, judge, trace, project, settings, state, quota, watchdog, deadline }
    }

    pub fn play(mut self) -> Judge {
        self.say(format_args!("{}", serde_json::json!(self.project.workflow)));
        let start = user::start(&mut self.chance, &self.project);
        self.give(Input::Order(start));
        for _ in 0..self.chance.rng.u32(10..140) {
            self.strike();
            if !self.next() {
                let start = user::start(&mut self.chance, &self.project);
                self.give(Input::Order(start));
            }
        }
        self.calm_down();
        self.judge
    }

    fn say(&self, words: std::fmt::Arguments) {
        if self.trace && self.judge.broken.is_none() {
            println!("{:>9} {:.400}", self.chance.awake(), words.to_string());
        }
    }

    fn calm_down(&mut self) {
        self.say(format_args!("the faults end"));
        self.chance.calm = true;
        let (first, mut progress, mut since) = (self.judge.closed, 0, self.chance.awake());
        for _ in 0..20_000 {
            // A bounded run too need not end, while the user lets each result through its Counter.
            let is_unbounded = self.state.open_run().is_some_and(|run| run.bound.is_none());
            let is_steered = self.state.open_run().is_some() && self.judge.is_steered();
            if (is_unbounded && self.judge.closed > first + PATIENCE) || (is_steered && self.judge.closed > first + 100)
            {
                self.give(Input::Order(Order::Stop { interrupt: false }));
            }
            if self.judge.broken.is_some() || !self.next() || self.chance.awake() > since + LONGEST {
                break;
            }
            if progress != self.judge.closed + self.judge.settled {
                (progress, since) = (self.judge.closed + self.judge.settled, self.chance.awake());
            }
        }
        // A Schedule can go on for good without a handoff, if a Check stands before its agent.
        if self.state.handoffs.is_empty() && self.state.open_run().is_some_and(|run| !run.schedules.is_empty()) {
            self.give(Input::Order(Order::Stop { interrupt: false }));
        }
        while self.state.open_run().is_none() && self.state.is_live() && self.next() {}
        self.judge.require(self.state.is_idle(), "the run does not settle", &self.state);
        let strays = self.judge.stray_chats();
        self.judge.require(strays.is_empty(), "a run's chat stays in the list", &strays);
    }

    /// Lets any of the faults happen that can come between two steps.
    fn strike(&mut self) {
        if self.chance.strikes(Fault::Crash) {
            self.restart(None);
        }
        if self.chance.strikes(Fault::CodexKilled) {
            self.say(format_args!("Codex is killed"));
            self.codex.kill(&mut self.chance);
        }
        if self.chance.strikes(Fault::Sleep) {
            let millis = self.chance.rng.i64(MINUTE..8 * HOUR);
            self.chance.sleep(millis);
            self.watchdog.slept(millis);
            self.give(Input::Slept(millis));
        }
        if self.chance.strikes(Fault::Meddling) {
            let order = user::meddle(&mut self.chance, &self.project, &self.state);
            self.give(Input::Order(order));
        }
        let agent = self.chance.rng.choice(&self.project.workflow.agents);
        let Some(chat) = agent.and_then(|agent| self.state.working_chat(agent)) else { return };
        if self.chance.strikes(Fault::OtherClient) {
            self.say(format_args!("another client opens or closes {chat}"));
            self.codex.other_client(&mut self.chance, &chat);
        }
        if self.chance.strikes(Fault::ForeignMessage) {
            self.say(format_args!("someone writes to {chat}"));
            self.codex.foreign_message(&mut self.chance, &chat);
        }
        if self.chance.strikes(Fault::ChatDeleted) && self.codex.chats[&chat].holder == Holder::Nobody {
            self.say(format_args!("{chat} is deleted"));
            self.codex.chats.entry(chat).or_default().gone = true;
        }
    }

    /// Lets the next thing happen, if there is any.
    fn next(&mut self) -> bool {
        if !self.state.inbox_items.is_empty() && !self.chance.has(|due| matches!(due, Due::User)) {
            let wait = self.chance.pick(&[100, 5000, 20 * MINUTE]);
            self.chance.after(wait, Due::User);
        }
        let overdue = self.watchdog.next(&self.state, &self.settings, self.chance.now());
        let alarm = overdue.iter().map(|(time, _)| *time).chain(self.deadline).min();
        if alarm.is_none() && !self.chance.has(|_| true) {
            return false;
        }
        match self.chance.next(alarm) {
            None => {
                let overdue = overdue.filter(|(time, _)| *time <= self.chance.now());
                self.give(overdue.map_or(Input::Tick, |(_, input)| input));
            }
            Some(Due::Call(effect)) => self.codex.serve(&mut self.chance, &mut self.judge, effect),
            Some(Due::Progress(chat, turn)) => self.codex.progress(&mut self.chance, &chat, &turn),
            Some(Due::Dequeue(chat)) => self.codex.dequeue(&mut self.chance, &chat),
            Some(Due::Input(input)) => self.give(input),
            Some(Due::Sign(chat, turn, sign)) => self.watchdog.sign(&chat, Some(&turn), sign, self.chance.now()),
            Some(Due::Quota(quota)) => self.quota = quota,
            Some(Due::User) if self.state.inbox_items.is_empty() => {}
            Some(Due::User) => {
                let order = user::decide(&mut self.chance, &self.state);
                self.give(Input::Order(order));
            }
        }
        true
    }

    /// Steps the engine, commits, and acts.
    fn give(&mut self, mut input: Input) {
        if let Input::Order(Order::Start(launch)) = &mut input {
            launch.files = self.codex.folders.first_change();
        }
        let order = if let Input::Order(order) = &input { Some(order.clone()) } else { None };
        if order.is_none() && !self.state.is_live() {
            return;
        }
        self.say(format_args!("{input:?}"));
        if matches!(input, Input::Sent { reply: Err(_), .. } | Input::ChatMade { .. } | Input::Looked { .. }) {
            self.judge.stirs();
        }
        let (now, project, settings, quota) = (self.chance.now(), &self.project, &self.settings, &self.quota);
        let word = &|msg: &_| i18n::text_in(project.lang, msg);
        let env = Env {
            now,
            zone: &chrono::Utc,
            project,
            settings,
            quota,
            data_folder: "/data".as_ref(),
            keeps_files: self.codex.folders.keeping != Keeping::Nothing,
            most_turns: usize::MAX,
            word,
        };
        let Ok(transition) = engine::step(&self.state, input, &env) else { return };
        if let Some(state) = transition.state {
            let wear = self.chance.strikes(Fault::FailedWrite).then(|| self.chance.rng.i64(0..12));
            self.judge.require(
                state.broken_invariant().is_none(),
                state.broken_invariant().unwrap_or_default(),
                &state,
            );
            let step = StepRecord { before: &self.state, after: &state, events: transition.events.clone(), now };
            if !self.disk.write(&self.project, step, wear) {
                return self.restart(Some((order, state, transition.events)));
            }
            self.take(order.as_ref(), state, &transition.events);
        }
        self.deadline = transition.deadline;
        for effect in transition.effects {
            self.say(format_args!("    => {effect:?}"));
            self.judge.acts(&effect, now);
            if let Some(rule) = self.codex.folders.acts(&effect) {
                self.judge.require(false, rule, &effect);
            }
            self.codex.call(&mut self.chance, effect);
        }
        if !self.state.is_live() {
            (self.watchdog, self.deadline) = Default::default();
            self.codex.release(&self.chance);
            self.judge.driver_ends(&self.codex);
        }
    }

    fn take(&mut self, order: Option<&Order>, state: WorkState, events: &Events) {
        for (_, event) in events {
            self.say(format_args!("    {event:?}"));
            self.project.absorb(event);
            if let Some(rule) = self.codex.folders.weigh(event) {
                self.judge.require(false, rule, event);
            }
        }
        self.state = state;
        self.judge.committed(order, events, self.state.run.as_ref().map(|run| &run.graph), &self.codex);
    }

    /// We die, and Codex with us; or the write of the step `failed`, and we give the project up until the disk works
    /// again, while Codex goes on. Such a step may be stored all the same, but only whole.
    fn restart(&mut self, failed: Option<(Option<Order>, WorkState, Events)>) {
        let is_killed = failed.is_none();
        self.say(format_args!("{}", if is_killed { "the program is killed" } else { "the write fails" }));
        let (project, state, entries) = self.disk.reopen(&self.project, &self.state);
        if let Some((order, written, events)) = failed
            && disk::same(&state, &written)
            && entries == Some(self.judge.entries + events.len() as u64)
        {
            self.take(order.as_ref(), written, &events);
        }
        let is_whole = disk::same(&state, &self.state) && entries.is_none_or(|entries| entries == self.judge.entries);
        self.judge.require(is_whole && project == self.project, "the store differs from what was written", &state);
        if is_killed {
            self.codex.kill(&mut self.chance);
            self.quota = Quota::default();
        }
        if is_killed || self.chance.one_in(2) {
            self.chance.cancel(|due| matches!(due, Due::Input(_) | Due::Sign(..) | Due::Quota(_)));
        }
        (self.state, self.watchdog, self.deadline) = (state, Watchdog::default(), None);
        self.judge.restarted(&self.codex, self.state.is_live());
        self.give(Input::Recovered);
    }
}
