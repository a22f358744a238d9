//! When a Schedule node fires.

use chrono::{DateTime, NaiveDateTime, NaiveTime, TimeDelta, TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{is_default, is_yes, yes};
use crate::base::{Msg, Time};
use crate::msg;

/// Sends a task at set times. It has one of `every`, `daily`, `at` and `once`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    #[serde(default)]
    pub task: String,
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub enabled: bool,
    /// Such as `90s`, `15m`, `2h`, `1d` or `1w`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub every: Option<String>,
    /// A local time, such as `07:30`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub daily: Option<String>,
    /// A local date and time, such as `2027-03-01 07:30`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<String>,
    /// Once, as the run starts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub once: bool,
    /// Each firing adds an isolated run to the project's queue, and sends nothing in this run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub queue: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    Once,
    Every { millis: i64 },
    Daily(NaiveTime),
    At(NaiveDateTime),
}

impl Schedule {
    pub fn when(&self) -> Result<When, Msg> {
        match (&self.every, &self.daily, &self.at, self.once) {
            (Some(every), None, None, false) => interval(every)
                .map(|millis| When::Every { millis })
                .ok_or_else(|| msg!("schedule-bad-every", text = every)),
            (None, Some(daily), None, false) => {
                time_of_day(daily).map(When::Daily).ok_or_else(|| msg!("schedule-bad-daily", text = daily))
            }
            (None, None, Some(at), false) => at
                .trim()
                .split_once(['T', 't', ' '])
                .and_then(|(date, time)| Some(date.parse::<chrono::NaiveDate>().ok()?.and_time(time_of_day(time)?)))
                .map(When::At)
                .ok_or_else(|| msg!("schedule-bad-at", text = at)),
            (None, None, None, true) => Ok(When::Once),
            _ => Err(msg!("schedule-needs-one-time")),
        }
    }

    pub fn set(&mut self, when: When) {
        self.every = None;
        self.daily = None;
        self.at = None;
        self.once = when == When::Once;
        match when {
            When::Once => {}
            When::Every { millis } => {
                let unit = UNITS.into_iter().rfind(|(_, unit)| millis % unit == 0);
                self.every = unit.map(|(character, unit)| format!("{}{character}", millis / unit));
            }
            When::Daily(time) => self.daily = Some(time.format("%H:%M").to_string()),
            When::At(local) => self.at = Some(local.format("%F %H:%M").to_string()),
        }
    }
}

const DAY_MILLIS: u64 = 86_400_000;

/// The units of an interval, with their milliseconds.
pub const UNITS: [(char, i64); 5] =
    [('s', 1000), ('m', 60_000), ('h', 3_600_000), ('d', 86_400_000), ('w', 604_800_000)];

/// The milliseconds in a text such as `15m`.
pub fn interval(text: &str) -> Option<i64> {
    let text = text.trim().to_ascii_lowercase();
    let (count, millis) = UNITS.into_iter().find_map(|(unit, millis)| Some((text.strip_suffix(unit)?, millis)))?;
    let count: u32 = count.trim().parse().ok().filter(|count| (1..=1_000_000).contains(count))?;
    Some(i64::from(count) * millis)
}

pub fn time_of_day(text: &str) -> Option<NaiveTime> {
    text.trim().parse().ok()
}

impl When {
    pub fn repeats(self) -> bool {
        matches!(self, When::Every { .. } | When::Daily(_))
    }

    /// The most firings that can be due in one day.
    pub fn firings_per_day(self) -> u64 {
        match self {
            When::Every { millis } => DAY_MILLIS.div_ceil(millis.unsigned_abs()),
            When::Once | When::Daily(_) | When::At(_) => 1,
        }
    }

    /// The first firing of a run that starts at `now`. `None` for a date in the past.
    pub fn first(self, now: Time, zone: &dyn Zone) -> Option<Time> {
        match self {
            When::Once => Some(now),
            When::Every { millis } => Some(now + millis),
            When::At(local) => zone.instant(local).filter(|time| *time >= now),
            When::Daily(time) => zone
                .local(now)
                .date()
                .iter_days()
                .take(3)
                .filter_map(|day| zone.instant(day.and_time(time)))
                .find(|time| *time > now),
        }
    }

    /// The firing after one that was due at `due` and took place at `now`. Missed firings are not made up for.
    pub fn after(self, due: Time, now: Time, zone: &dyn Zone) -> Option<Time> {
        match self {
            When::Once | When::At(_) => None,
            When::Every { millis } if now - due < millis / 10 => Some(due + millis),
            When::Every { .. } | When::Daily(_) => self.first(now, zone),
        }
    }
}

/// The user's time zone.
pub trait Zone {
    fn local(&self, time: Time) -> NaiveDateTime;
    /// The first of a time that a clock change repeats, and an hour later for one that it skips.
    fn instant(&self, local: NaiveDateTime) -> Option<Time>;
}

impl<Z: TimeZone> Zone for Z {
    fn local(&self, time: Time) -> NaiveDateTime {
        DateTime::from_timestamp_millis(time).unwrap_or_default().with_timezone(self).naive_local()
    }

    fn instant(&self, local: NaiveDateTime) -> Option<Time> {
        [local, local.checked_add_signed(TimeDelta::hours(1))?].iter().find_map(|local| {
            let found = self.from_local_datetime(local).map(|time| time.timestamp_millis());
            found.earliest().min(found.latest())
        })
    }
}
