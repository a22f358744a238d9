//! A workflow's budget, and the limits that hold without one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;

/// What a run may spend before it pauses, and when the watchdog steps in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    #[serde(skip_serializing_if = "is_default")]
    pub turns: Option<u64>,
    /// Input and output of this run, without cached input.
    #[serde(skip_serializing_if = "is_default")]
    pub tokens: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub minutes: Option<u32>,
    /// The run waits for the quota's reset when no more than this is left.
    #[serde(skip_serializing_if = "is_default")]
    pub reserve_percent: Option<u8>,
    /// How many turns may run at once. Without it: 8.
    #[serde(skip_serializing_if = "is_default")]
    pub parallel: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub stall_seconds: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub turn_seconds: Option<u32>,
}

impl Limits {
    /// How many turns may run at once, and beside them how many Checks.
    pub fn at_once(&self) -> usize {
        self.parallel.unwrap_or(PARALLEL_TURNS) as usize
    }
}

/// How many turns of a run may run at once, unless its workflow says otherwise.
pub const PARALLEL_TURNS: u32 = 8;

/// A run whose graph does not bound its turns pauses after this many.
pub const UNBOUNDED_TURNS: u64 = 100;
