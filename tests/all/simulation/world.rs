//! One seed's story: a user, the program and Codex, first in a storm of faults and then in the calm.

use codex_orchestrator::base::Lang;
use codex_orchestrator::engine::Input;
use codex_orchestrator::journal::run::{Apart, RunRecord};
use codex_orchestrator::model::chat::Quota;
use codex_orchestrator::model::order::Order;
use codex_orchestrator::model::project::{Place, Project};
use codex_orchestrator::model::settings::Settings;

use super::budgets::Budgets;
use super::chance::{Chance, Due, Fault, HOUR, MINUTE};
use super::codex::{Codex, Holder};
use super::disk::Disk;
use super::drivers::{Driver, DriverId, IN_PLACE, Outage, TurnLimit};
use super::families::Families;
use super::folders::Folders;
use super::judge::Findings;
use super::{teams, user};

/// One seed in so many runs on the real store.
const REAL_STORE: u64 = 50;

/// After so many handoffs and Checks in the calm, the user stops a run that need not end by itself.
const PATIENCE: u32 = 4;

/// In the calm, it never takes longer until a handoff is closed or the user is asked.
const LONGEST: i64 = 6 * HOUR;

/// Where a seed's user starts runs.
#[derive(Clone, Copy, PartialEq)]
enum Placing {
    InPlace,
    /// One at a time.
    Apart,
    /// In place and apart, and several at once.
    Everywhere,
}

pub struct World {
    pub chance: Chance,
    pub codex: Codex,
    pub disk: Disk,
    /// That of the project, and then one for each run apart.
    pub drivers: Vec<Driver>,
    pub settings: Settings,
    pub quota: Quota,
    pub turn_limit: TurnLimit,
    /// What has struck the program, until it has got over it.
    pub outage: Option<Outage>,
    pub findings: Findings,
    pub families: Families,
    pub budgets: Budgets,
    placing: Placing,
    runs_started: u32,
    trace: bool,
}

impl World {
    pub fn new(seed: u64, blind: bool, trace: bool) -> Self {
        let mut chance = Chance::new(seed);
        let workflow = teams::random(&mut chance);
        let lang = chance.pick(&[Lang::En, Lang::De]);
        let project = Project { id: "p".into(), folder: "/project".into(), lang, workflow, ..Project::default() };
        let keeps_files = !seed.is_multiple_of(3);
        let mut codex = Codex::new(Folders::new(keeps_files, &project.workflow), blind);
        for chat in project.workflow.agents.iter().filter_map(|agent| agent.chat.clone()) {
            let is_held = (0..12).any(|_| chance.strikes(Fault::OtherClient));
            codex.chats.entry(chat).or_default().holder = if is_held { Holder::Other } else { Holder::Nobody };
        }
        codex.folders.add_driver(&project);
        let placings = [Placing::InPlace, Placing::InPlace, Placing::InPlace, Placing::Apart, Placing::Everywhere];
        let most_turns = if chance.one_in(6) { chance.rng.usize(1..4) } else { usize::MAX };
        Self {
            placing: chance.pick(&placings),
            chance,
            codex,
            disk: Disk::new(&project, seed.is_multiple_of(REAL_STORE)),
            drivers: vec![Driver::new(project, None)],
            settings: Settings::default(),
            quota: Quota::default(),
            turn_limit: TurnLimit { most: most_turns, was_reached: false },
            outage: None,
            findings: Findings::default(),
            families: Families::default(),
            budgets: Budgets::default(),
            runs_started: 0,
            trace,
        }
    }

    pub fn play(mut self) -> Findings {
        if self.trace {
            println!("{}", serde_json::json!(self.project().workflow));
        }
        let runs = if self.placing == Placing::Everywhere { self.chance.rng.u32(2..4) } else { 1 };
        for _ in 0..runs {
            self.start_run();
        }
        // Child runs take many steps before the first of them is merged.
        let has_items = self.project().workflow.nodes.iter().any(|node| node.kind.opens_section());
        let longest_storm = 140 * (runs + u32::from(has_items));
        for _ in 0..self.chance.rng.u32(10..longest_storm) {
            self.strike();
            if !self.next() {
                self.start_run();
            }
        }
        self.calm_down();
        self.findings
    }

    fn project(&self) -> &Project {
        &self.drivers[IN_PLACE].project
    }

    pub fn say(&self, words: std::fmt::Arguments) {
        if self.trace && self.findings.broken.is_none() {
            println!("{:>9} {:.500}", self.chance.awake(), words.to_string());
        }
    }

    fn start_run(&mut self) {
        self.runs_started += 1;
        let id = format!("run-{:03}", self.runs_started);
        let mut launch = user::launch(&mut self.chance, &self.drivers[IN_PLACE].project, id.into());
        let is_apart = match self.placing {
            Placing::InPlace => false,
            Placing::Apart => true,
            Placing::Everywhere => self.runs_started > 1 && !self.chance.one_in(3),
        };
        if !is_apart {
            return self.order(IN_PLACE, Order::Start(Box::new(launch)));
        }
        launch.files = self.codex.folders.first_change();
        let project = self.project();
        let place = match launch.files {
            Some(_) => Place::Isolated { project: project.id.clone(), setup: None },
            None => Place::Beside { run_folder: "/run".into() },
        };
        let apart = Apart { place, lang: project.lang, access: project.access.clone(), backend: project.backend };
        let now = self.chance.now();
        let record = RunRecord::apart(launch.id.clone(), project.folder.clone(), apart, &launch.workflow, now);
        self.start_apart(record, launch, None).ok();
        self.end_pass();
    }

    fn calm_down(&mut self) {
        self.say(format_args!("the faults end"));
        self.chance.calm = true;
        let work_done = |findings: &Findings| findings.closed + findings.checked;
        let work_before = work_done(&self.findings);
        let mut progress = 0;
        let mut since = self.chance.awake();
        for _ in 0..50_000 {
            self.stop_endless_runs(work_done(&self.findings) - work_before);
            if self.findings.broken.is_some() || !self.next() || self.chance.awake() > since + LONGEST {
                break;
            }
            if progress != self.findings.closed + self.findings.settled {
                progress = self.findings.closed + self.findings.settled;
                since = self.chance.awake();
            }
        }
        // A Schedule can go on for good without a handoff or a Check, if it only fills a Join.
        for id in 0..self.drivers.len() {
            let state = &self.drivers[id].state;
            let only_fires = state.open_run().is_some_and(|run| !run.schedules.is_empty() && run.batches.is_empty());
            if only_fires && state.handoffs.is_empty() {
                self.order(id, Order::Stop { interrupt: false });
            }
        }
        while self.drivers.iter().all(|driver| driver.state.open_run().is_none()) && self.is_live() && self.next() {}
        for driver in &self.drivers {
            self.findings.require(driver.state.is_idle(), "the run does not settle", &driver.state);
            let strays = driver.judge.stray_chats();
            self.findings.require(strays.is_empty(), "a run's chat stays in the list", &strays);
        }
    }

    fn is_live(&self) -> bool {
        self.drivers.iter().any(|driver| driver.state.is_live())
    }

    /// A bounded run too need not end, while the user lets each result through its Counter.
    fn stop_endless_runs(&mut self, work_done: u32) {
        for id in 0..self.drivers.len() {
            let Some(run) = self.drivers[id].state.open_run().filter(|run| run.item.is_none()) else { continue };
            let is_endless = run.bound.is_none() && work_done > PATIENCE;
            if is_endless || (work_done > 100 && self.budgets.is_steered(&run.id)) {
                self.order(id, Order::Stop { interrupt: false });
            }
        }
    }

    /// Lets any of the faults happen that can come between two steps.
    fn strike(&mut self) {
        if self.chance.strikes(Fault::Crash) {
            self.outage = Some(Outage::Kill);
            self.end_pass();
        }
        if self.chance.strikes(Fault::CodexKilled) {
            self.say(format_args!("Codex is killed"));
            self.codex.kill(&mut self.chance);
        }
        if self.chance.strikes(Fault::Sleep) {
            let millis = self.chance.rng.i64(MINUTE..8 * HOUR);
            self.chance.sleep(millis);
            for driver in &mut self.drivers {
                driver.watchdog.slept(millis);
            }
            self.feed_all(&Input::Slept(millis));
        }
        let id = self.driver_in_focus();
        if self.chance.strikes(Fault::Meddling) {
            let driver = &self.drivers[id];
            match user::meddle(&mut self.chance, &driver.project, &driver.state) {
                Some(order) => self.order(id, order),
                None => self.start_run(),
            }
        }
        let driver = &self.drivers[id];
        let agent = self.chance.rng.choice(&driver.project.workflow.agents);
        let Some(chat) = agent.and_then(|agent| driver.state.working_chat(agent)) else { return };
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

    /// The project's, or that of a run apart, whose being open makes it likelier.
    fn driver_in_focus(&mut self) -> DriverId {
        let first = self.chance.rng.usize(..self.drivers.len());
        if self.drivers[first].state.open_run().is_some() {
            return first;
        }
        self.chance.rng.usize(..self.drivers.len())
    }

    fn needs_user(driver: &Driver) -> bool {
        driver.state.inbox_for_user().next().is_some()
    }

    /// Lets the next thing happen, if there is any.
    fn next(&mut self) -> bool {
        if self.drivers.iter().any(Self::needs_user) && !self.chance.has(|due| matches!(due, Due::User)) {
            let wait = self.chance.pick(&[100, 5000, 20 * MINUTE]);
            self.chance.after(wait, Due::User);
        }
        let alarm = self.next_alarm();
        if alarm.is_none() && !self.chance.has(|_| true) {
            return false;
        }
        match self.chance.next(alarm.as_ref().map(|(time, ..)| *time)) {
            None => {
                let (_, id, input) = alarm.expect("it has come");
                self.feed(id, input);
            }
            Some(Due::Call(id, effect)) => self.serve(id, effect),
            Some(Due::Progress(chat, turn)) => self.codex.progress(&mut self.chance, &chat, &turn),
            Some(Due::Dequeue(chat)) => self.codex.dequeue(&mut self.chance, &chat),
            Some(Due::Input(id, input)) => self.feed(id, input),
            Some(Due::Lost) => self.feed_all(&Input::Lost),
            Some(Due::Sign(chat, turn, sign)) => {
                let driver = &mut self.drivers[self.codex.chats[&chat].driver];
                driver.watchdog.sign(&chat, Some(&turn), sign, self.chance.now());
            }
            Some(Due::Quota(quota)) => self.quota = quota,
            Some(Due::User) => self.decide(),
        }
        true
    }

    fn decide(&mut self) {
        let waiting: Vec<DriverId> =
            (0..self.drivers.len()).filter(|&id| Self::needs_user(&self.drivers[id])).collect();
        let Some(id) = self.chance.rng.choice(waiting) else { return };
        let inbox_items: Vec<_> = self.drivers[id].state.inbox_for_user().collect();
        let inbox_item = self.chance.pick(&inbox_items);
        let order = user::decide(&mut self.chance, inbox_item);
        self.order(id, order);
    }
}
