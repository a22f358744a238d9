//! The workflows that ship with the program. Each is a workflow file under `assets/templates`, in both languages.

use super::{Kind, Workflow, file};
use crate::base::{Lang, Msg};
use crate::model::backend::BackendId;
use crate::msg;

pub struct Template {
    /// The name of its file, without the extension.
    pub id: &'static str,
    pub title: fn() -> Msg,
    pub summary: fn() -> Msg,
    /// A backend besides Codex, without which it is not offered.
    pub needs: Option<BackendId>,
    files: [&'static str; 2],
}

macro_rules! template {
    ($file:literal, $title:expr, $summary:expr) => {
        Template {
            id: $file,
            title: || $title,
            summary: || $summary,
            needs: None,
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
    template!("plan-and-build", msg!("template-items"), msg!("template-items-summary")),
    template!("best-of-three", msg!("template-attempts"), msg!("template-attempts-summary")),
    HARNESS,
    template!("claude-reviews", msg!("template-claude"), msg!("template-claude-summary")).needing(BackendId::Claude),
];

pub const HARNESS: Template = template!("codex-team", msg!("harness-title"), msg!("harness-summary"));

/// The kind of system that a Check runs on, which decides its shell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Unix,
    Windows,
}

impl System {
    pub const THIS: Self = if cfg!(windows) { System::Windows } else { System::Unix };

    /// The script that an agent writes if the project has no test command.
    pub fn script(self) -> &'static str {
        match self {
            System::Unix => "check.sh",
            System::Windows => "check.ps1",
        }
    }

    /// The command that runs that script.
    pub fn script_command(self) -> &'static str {
        match self {
            // Only as a program of its own is it run by the interpreter that its first line names.
            System::Unix => "chmod +x check.sh && ./check.sh",
            // With -File, PowerShell exits with 0 although the script's last program failed. Outside a try block, it
            // goes on after a program that does not exist.
            System::Windows => {
                "powershell -NoProfile -ExecutionPolicy Bypass -Command \
                 'try { ./check.ps1; if ($?) { exit $LASTEXITCODE } } catch { Write-Host $_ }; exit 1'"
            }
        }
    }
}

/// A project's own way to run its tests.
#[derive(Clone, Debug, PartialEq)]
pub struct TestCommand {
    pub command: String,
    /// The names of the files that show it.
    pub sources: Vec<String>,
}

macro_rules! check_text {
    ($file:literal) => {
        [
            include_str!(concat!("../../assets/templates/en/", $file)),
            include_str!(concat!("../../assets/templates/de/", $file)),
        ]
    };
}

/// What the templates' prompts say in the place of `{check}`.
fn check_instructions(lang: Lang, command: &str) -> String {
    let mut texts = vec![check_text!("check.md")];
    if command == System::Unix.script_command() {
        texts.push(check_text!("check-sh.md"));
    } else if command == System::Windows.script_command() {
        texts.push(check_text!("check-ps1.md"));
    }
    let texts: Vec<&str> = texts.into_iter().map(|[english, german]| lang.pick(english, german).trim()).collect();
    texts.join("\n\n").replace("{command}", &command.trim().replace('\n', "\n    "))
}

impl Template {
    const fn needing(self, backend: BackendId) -> Self {
        Self { needs: Some(backend), ..self }
    }

    /// For a project with no test command: its Check, if it has one, runs a script that an agent writes.
    pub fn workflow(&self, lang: Lang) -> Workflow {
        self.with_check(lang, System::THIS.script_command())
    }

    /// With this command in its Check, and in the prompts that speak of the Check.
    pub fn with_check(&self, lang: Lang, check: &str) -> Workflow {
        let mut workflow = file::parse(lang.pick(self.files[0], self.files[1])).expect("the tests read every template");
        for node in &mut workflow.nodes {
            if let Kind::Check { command, .. } = &mut node.kind {
                check.clone_into(command);
            }
        }
        for agent in &mut workflow.agents {
            agent.prompt = agent.prompt.replace("{check}", &check_instructions(lang, check));
        }
        workflow
    }
}

/// Replaces the Checks that the templates of version 0.1 left in projects and exported files, since they can pass
/// when the tests fail. Gives the new command if it replaced any.
pub fn update_old_checks(workflow: &mut Workflow) -> Option<&'static str> {
    // A user may well have typed `sh check.sh`. Only those templates' prompts name both scripts.
    let names_both = |prompt: &str| prompt.contains("check.sh") && prompt.contains("check.ps1");
    let is_from_template = workflow.agents.iter().any(|agent| names_both(&agent.prompt));
    let mut updated = None;
    for node in &mut workflow.nodes {
        let Kind::Check { command, .. } = &mut node.kind else { continue };
        let system = match command.as_str() {
            "powershell -NoProfile -ExecutionPolicy Bypass -File check.ps1" => System::Windows,
            "sh check.sh" if is_from_template => System::Unix,
            _ => continue,
        };
        system.script_command().clone_into(command);
        updated = Some(system.script_command());
    }
    updated
}
