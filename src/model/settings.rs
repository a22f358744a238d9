//! The user's choices that hold for all projects.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Lang;
use super::appearance::Appearance;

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
    pub keep_awake: bool,
    /// Where Codex is, if it is not to be looked for.
    pub codex_program: Option<PathBuf>,
    /// The watchdog's limits, for workflows that set none.
    pub stall_seconds: u32,
    pub turn_seconds: u32,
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
            keep_awake: true,
            codex_program: None,
            stall_seconds: 3 * 60,
            turn_seconds: 45 * 60,
        }
    }
}

impl Settings {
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
            keep_awake,
            codex_program,
            stall_seconds,
            turn_seconds
        );
    }
}
