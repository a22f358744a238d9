//! Times and IDs as task-bridge writes them.

use std::borrow::Cow;
use std::fmt;

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::base::Time;

/// Microseconds since 1970. In JSON `2027-01-01T08:19:11.035624Z`, without the fraction when it is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stamp(pub i64);

impl Stamp {
    pub fn from_millis(time: Time) -> Self {
        Stamp(time * 1000)
    }

    pub fn millis(self) -> Time {
        self.0 / 1000
    }

    pub fn whole_seconds(self) -> Self {
        Stamp(self.0 - self.0 % 1_000_000)
    }

    /// That many seconds later, but within the year 9999.
    pub fn plus(self, seconds: f64) -> Self {
        Stamp(self.0.saturating_add((seconds * 1e6) as i64).min(253_402_300_799_000_000))
    }

    /// An ID such as `task-20270101-081911-133e5c`.
    pub fn id(self, prefix: &str, random: u32) -> String {
        format!("{prefix}-{}-{:06x}", self.utc().format("%Y%m%d-%H%M%S"), random & 0xff_ffff)
    }

    fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_micros(self.0).unwrap_or_default()
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = if *self == self.whole_seconds() { SecondsFormat::Secs } else { SecondsFormat::Micros };
        formatter.write_str(&self.utc().to_rfc3339_opts(digits, true))
    }
}

impl Serialize for Stamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Stamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Cow::<str>::deserialize(deserializer)?;
        DateTime::parse_from_rfc3339(&text).map(|time| Stamp(time.timestamp_micros())).map_err(de::Error::custom)
    }
}
