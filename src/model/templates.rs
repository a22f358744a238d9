//! The workflows that ship with the program. Each is a workflow file under `assets/templates`, in both languages.

use super::workflow::{Kind, Workflow};
use super::{Lang, Msg, file};
use crate::msg;

pub struct Template {
    pub title: fn() -> Msg,
    pub summary: fn() -> Msg,
    files: [&'static str; 2],
}

macro_rules! template {
    ($file:literal, $title:expr, $summary:expr) => {
        Template {
            title: || $title,
            summary: || $summary,
            files: [
                include_str!(concat!("../../assets/templates/en/", $file, ".json")),
                include_str!(concat!("../../assets/templates/de/", $file, ".json")),
            ],
        }
    };
}

pub const ALL: &[Template] = &[
    template!("build-and-review", msg!("template-build"), msg!("template-build-summary")),
    template!("dialogue", msg!("template-dialogue"), msg!("template-dialogue-summary")),
    template!("parallel-reviews", msg!("template-parallel"), msg!("template-parallel-summary")),
    template!("nightly", msg!("template-nightly"), msg!("template-nightly-summary")),
    template!("managed-team", msg!("template-managed"), msg!("template-managed-summary")),
    HARNESS,
];

pub const HARNESS: Template = template!("codex-team", msg!("harness-title"), msg!("harness-summary"));

/// The templates' Check, and what takes its place on Windows.
const CHECK: [&str; 2] = ["sh check.sh", "powershell -NoProfile -ExecutionPolicy Bypass -File check.ps1"];

impl Template {
    pub fn workflow(&self, lang: Lang) -> Workflow {
        let mut workflow = file::parse(lang.pick(self.files[0], self.files[1])).expect("the tests read every template");
        for node in &mut workflow.nodes {
            if let Kind::Check { command, .. } = &mut node.kind
                && command == CHECK[0]
            {
                *command = CHECK[usize::from(cfg!(windows))].to_owned();
            }
        }
        workflow
    }
}
