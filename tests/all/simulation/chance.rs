//! Time and chance. One seed decides all of both.

use std::collections::BTreeMap;

use codex_orchestrator::base::{ChatId, Time, TurnId};
use codex_orchestrator::engine::watchdog::Sign;
use codex_orchestrator::engine::{Effect, Input};
use codex_orchestrator::model::chat::Quota;

use super::drivers::DriverId;

pub const SECOND: i64 = 1000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;

#[derive(Clone, Copy)]
pub enum Fault {
    Crash,
    FailedWrite,
    CodexKilled,
    Sleep,
    Late,
    Doubled,
    Missing,
    Refused,
    FailedTurn,
    UsageLimit,
    Stall,
    BadAnswer,
    OtherClient,
    ForeignMessage,
    ChatDeleted,
    Meddling,
}

/// In the order of [`Fault`]: how many of a thousand chances each takes, in a seed that has it.
const RATES: [u16; 16] = [15, 12, 15, 8, 60, 60, 60, 30, 250, 60, 150, 200, 25, 8, 4, 50];

/// Something that will happen.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "few are due at a time")]
pub enum Due {
    /// An effect reaches Codex.
    Call(DriverId, Effect),
    /// A turn goes into its next stage.
    Progress(ChatId, TurnId),
    /// Codex looks at a chat's queue.
    Dequeue(ChatId),
    /// An event or a reply reaches us.
    Input(DriverId, Input),
    /// We learn that Codex has ended.
    Lost,
    Sign(ChatId, TurnId, Sign),
    Quota(Quota),
    User,
}

pub struct Chance {
    pub rng: fastrand::Rng,
    /// The faults have ended.
    pub calm: bool,
    /// Each seed has about half of the faults, so that rare ones are not drowned by the others.
    rates: [u16; 16],
    /// By the time awake, and in the order of planning.
    agenda: BTreeMap<(i64, u64), Due>,
    planned: u64,
    awake: i64,
    /// What the wall clock shows beyond the time awake.
    offset: Time,
    last_event: i64,
}

impl Chance {
    pub fn new(seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let rates = RATES.map(|rate| rate * [0, 0, 1, 2][rng.usize(..4)]);
        let (agenda, offset) = (BTreeMap::new(), 1_800_000_000_000);
        Self { rng, calm: false, rates, agenda, planned: 0, awake: 0, offset, last_event: 0 }
    }

    pub fn now(&self) -> Time {
        self.awake + self.offset
    }

    pub fn awake(&self) -> i64 {
        self.awake
    }

    pub fn strikes(&mut self, fault: Fault) -> bool {
        !self.calm && self.rng.u16(..1000) < self.rates[fault as usize]
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// How long something takes on its way between us and Codex.
    pub fn lag(&mut self) -> i64 {
        if self.strikes(Fault::Late) { self.rng.i64(0..40 * SECOND) } else { self.rng.i64(0..30) }
    }

    pub fn after(&mut self, millis: i64, due: Due) {
        self.planned += 1;
        self.agenda.insert((self.awake + millis, self.planned), due);
    }

    /// Codex's events come in order.
    pub fn event(&mut self, due: Due) {
        self.last_event = self.last_event.max(self.awake + self.lag());
        self.after(self.last_event - self.awake, due);
    }

    /// A reply comes after the events before it, but later ones may overtake it.
    pub fn reply(&mut self, driver: DriverId, input: Input) {
        let wait = (self.last_event - self.awake).max(0) + self.lag();
        if self.strikes(Fault::Doubled) {
            let again = wait + self.rng.i64(0..2 * MINUTE);
            self.after(again, Due::Input(driver, input.clone()));
        }
        self.after(wait, Due::Input(driver, input));
    }

    /// Moves on to the next thing that is due, unless `alarm` comes first: then it moves there, and gives `None`.
    pub fn next(&mut self, alarm: Option<Time>) -> Option<Due> {
        let alarm = alarm.map_or(i64::MAX, |alarm| (alarm - self.offset).max(self.awake));
        let Some(first) = self.agenda.first_entry().filter(|first| first.key().0 <= alarm) else {
            self.awake = alarm;
            return None;
        };
        self.awake = first.key().0;
        Some(first.remove())
    }

    pub fn has(&self, wanted: impl Fn(&Due) -> bool) -> bool {
        self.agenda.values().any(wanted)
    }

    pub fn cancel(&mut self, wanted: impl Fn(&Due) -> bool) -> Vec<Due> {
        self.agenda.extract_if(.., |_, due| wanted(due)).map(|(_, due)| due).collect()
    }

    pub fn sleep(&mut self, millis: i64) {
        self.offset += millis;
    }
}
