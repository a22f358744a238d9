//! The user's choices that hold for all projects.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::access::Gap;
use super::appearance::Appearance;
use crate::base::Lang;

/// Codex is silent for as long as a model writes one patch. A dead stream it notices by itself, after five minutes.
const DEFAULT_STALL_SECONDS: u32 = 20 * 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// `None` follows the system.
    pub language: Option<Lang>,
    /// If empty, the name that the account suggests is shown.
    pub display_name: String,
    pub appearance: Appearance,
    pub answer_sound: bool,
    pub handoff_sound: bool,
    pub notifications: bool,
    /// A line for the system's shell, which gets an event when the user is needed or work ends. Empty for none.
    pub notify_command: String,
    pub keep_awake: bool,
    /// Where Codex is, if it is not to be looked for.
    pub codex_program: Option<PathBuf>,
    /// The watchdog's limits, for workflows that set none.
    #[serde(flatten, with = "stored_stall")]
    pub stall_seconds: u32,
    pub turn_seconds: u32,
    /// The limit for all runs together.
    pub turns_at_once: usize,
    /// The weaknesses of the sandbox that the user has been asked about.
    pub accepted_gaps: Vec<Gap>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            language: None,
            display_name: String::new(),
            appearance: Appearance::default(),
            answer_sound: false,
            handoff_sound: false,
            notifications: true,
            notify_command: String::new(),
            keep_awake: true,
            codex_program: None,
            stall_seconds: DEFAULT_STALL_SECONDS,
            turn_seconds: 45 * 60,
            turns_at_once: 16,
            accepted_gaps: Vec::new(),
        }
    }
}

impl Settings {
    pub fn accepts(&self, gaps: &[Gap]) -> bool {
        gaps.iter().all(|gap| self.accepted_gaps.contains(gap))
    }

    /// Takes over what differs between `before` and `after`, and keeps the rest, which another window may have changed.
    pub fn take_changes(&mut self, before: &Self, after: Self) {
        macro_rules! each {
            ($($field:ident),+) => {{
                let Self { $($field),+ } = after;
                $(if $field != before.$field {
                    self.$field = $field;
                })+
            }};
        }
        each!(
            language,
            display_name,
            appearance,
            answer_sound,
            handoff_sound,
            notifications,
            notify_command,
            keep_awake,
            codex_program,
            stall_seconds,
            turn_seconds,
            turns_at_once,
            accepted_gaps
        );
    }
}

/// The limit for silence is stored only if the user has chosen it.
mod stored_stall {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::DEFAULT_STALL_SECONDS;

    /// Version 0.1 stored its default as if it were a choice.
    const OLD_DEFAULT: u32 = 3 * 60;

    #[derive(Serialize, Deserialize)]
    struct Stored {
        chosen_stall_seconds: Option<u32>,
        /// Written by version 0.1.
        #[serde(skip_serializing)]
        stall_seconds: Option<u32>,
    }

    pub fn serialize<S: Serializer>(seconds: &u32, serializer: S) -> Result<S::Ok, S::Error> {
        let chosen_stall_seconds = (*seconds != DEFAULT_STALL_SECONDS).then_some(*seconds);
        Stored { chosen_stall_seconds, stall_seconds: None }.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        let old_choice = stored.stall_seconds.filter(|seconds| *seconds != OLD_DEFAULT);
        Ok(stored.chosen_stall_seconds.or(old_choice).unwrap_or(DEFAULT_STALL_SECONDS))
    }
}
