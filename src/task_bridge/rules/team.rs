//! The five-role team: a leader and four workers, with their prompts.

use super::{LEADER, WORKERS};
use crate::base::Lang;
use crate::{i18n, msg};

pub const ROLES: [&str; 5] = [LEADER, WORKERS[0], WORKERS[1], WORKERS[2], WORKERS[3]];

/// Tells an agent how to call this program.
pub fn command_line(language: Lang, command: &str) -> String {
    i18n::text_in(language, &msg!("model-ledger-command", command = command))
}

macro_rules! prompt {
    ($language:expr, $($file:literal),+) => {
        $language.pick(
            concat!($(include_str!(concat!("../../../assets/team/en/", $file))),+),
            concat!($(include_str!(concat!("../../../assets/team/de/", $file))),+),
        )
    };
}

/// Each role's name and prompt, the leader first.
pub fn roles(language: Lang) -> [(&'static str, &'static str); 5] {
    [
        (LEADER, prompt!(language, "leader.md")),
        (WORKERS[0], prompt!(language, "planning.md", "worker.md")),
        (WORKERS[1], prompt!(language, "code.md", "worker.md")),
        (WORKERS[2], prompt!(language, "quality.md", "worker.md")),
        (WORKERS[3], prompt!(language, "release.md", "worker.md")),
    ]
}
