//! The texts that models read, in the project's language.

use std::fmt::Write;

use super::{items, status};
use crate::base::text::sha256;
use crate::base::{Lang, Msg};
use crate::i18n::text_in;
use crate::model::handoff::{FollowUp, Part, Payload, Purpose, Source};
use crate::msg;
use crate::workflow::Agent;
use crate::workflow::graph::Graph;

/// How every automatic message begins.
pub const MARK: &str = "[Workflow]";

/// The line with which a manager says that the user has asked it for a team. It only makes a button appear.
pub const PLAN_HINT: &str = "[Team-Plan]";

pub const BLOCK_START: &str = "<<<BEGIN ";
pub const BLOCK_END: &str = "<<<END ";

pub fn default_role(name: &str, lang: Lang) -> String {
    format!("{} {name}", text_in(lang, &msg!("model-default-role")))
}

/// What is in force on each of an agent's turns: its role, its prompt and its statuses.
pub fn role(agent: &Agent, graph: &Graph, lang: Lang) -> String {
    let role = agent.role.clone().filter(|role| !role.trim().is_empty());
    let mut text = format!(
        "{}\n\n{} {}\n",
        text_in(lang, &msg!("model-replaces-role")),
        text_in(lang, &msg!("model-role")),
        role.unwrap_or_else(|| default_role(&agent.name, lang)),
    );
    let mut section = |words: &str| write!(text, "\n{}\n", words.trim()).ok();
    if !agent.prompt.trim().is_empty() {
        section(&agent.prompt);
    }
    if agent.manager {
        section(
            lang.pick(
                include_str!("../../assets/rules/en/manager.md"),
                include_str!("../../assets/rules/de/manager.md"),
            ),
        );
    }
    if agent.manager && agent.plans {
        section(&text_in(lang, &msg!("model-plan-hint", plan_hint = PLAN_HINT)));
    }
    section(lang.pick(include_str!("../../assets/rules/en/team.md"), include_str!("../../assets/rules/de/team.md")));
    let statuses = graph.statuses_of(agent);
    if agent.actions.is_empty() && !statuses.is_empty() {
        let mut list = format!("{}\n", text_in(lang, &msg!("model-end-with-status")));
        for name in statuses {
            let meaning = graph.status(name).map_or("", |status| status.meaning.trim());
            writeln!(list, "- {} {meaning}", status::line(name)).ok();
        }
        if graph.has_plain_route(agent) {
            let advice = text_in(lang, &msg!("model-no-status-applies"));
            writeln!(list, "{advice} {}", status::line(status::NONE)).ok();
        }
        section(&list);
    }
    text
}

/// Tells a manager whether its answers are routed now.
pub fn automation(on: bool, lang: Lang) -> String {
    let note = if on { msg!("model-automation-on") } else { msg!("model-automation-off") };
    text_in(lang, &note)
}

pub fn diagnosis_role(lang: Lang) -> &'static str {
    lang.pick(include_str!("../../assets/rules/en/diagnosis.md"), include_str!("../../assets/rules/de/diagnosis.md"))
}

/// The message that carries a handoff.
pub fn content(purpose: Purpose, payload: &Payload, lang: Lang) -> String {
    let own = payload.text();
    let headed = |heading: String| format!("{MARK} {heading}\n\n{own}");
    match purpose {
        Purpose::Start if own.trim().is_empty() => {
            format!("{MARK} {}", text_in(lang, &msg!("model-automation-started")))
        }
        Purpose::Start => headed(text_in(lang, &msg!("model-users-task"))),
        Purpose::Schedule => headed(text_in(lang, &msg!("model-scheduled-task"))),
        Purpose::Prompt => format!("{}\n{}", text_in(lang, &msg!("model-standing-instructions")), fenced(own)),
        Purpose::Handoff | Purpose::Paste => {
            // A Start without text that leads to a Check has no task to pass on.
            let parts = payload.parts.iter().filter(|part| part.from != Source::User || !part.text.is_empty());
            let blocks: Vec<String> = parts.map(|part| block(part, lang)).collect();
            let closing = text_in(lang, &msg!("model-answer-here"));
            format!("{MARK} {}\n{closing}", blocks.join("\n\n"))
        }
        Purpose::Monitor => format!("{}\n{}", text_in(lang, &msg!("model-monitor")), fenced(own)),
        Purpose::Report => format!("{}\n{}", text_in(lang, &msg!("model-diagnosis-report")), fenced(own)),
        _ => own.to_owned(),
    }
}

/// The text between two lines that it cannot contain, since they hold its own hash.
pub fn fenced(text: &str) -> String {
    let tag = &sha256(text)[..12];
    format!("{BLOCK_START}{tag}>>>\n{text}\n{BLOCK_END}{tag}>>>")
}

fn block(part: &Part, lang: Lang) -> String {
    let heading = match &part.from {
        Source::User => text_in(lang, &msg!("model-users-task")),
        Source::Agent { name, status, .. } => {
            let status = status.as_ref().map(|status| format!(" ({status})")).unwrap_or_default();
            format!("{} {name}{status}:", text_in(lang, &msg!("model-handoff-from")))
        }
        Source::Failure { name, streak: ..=1, .. } => text_in(lang, &msg!("model-agent-failed", name = name)),
        Source::Failure { name, streak, .. } => {
            text_in(lang, &msg!("model-agent-failed-again", name = name, streak = streak.to_string()))
        }
        Source::LastWork { name } => text_in(lang, &msg!("model-last-work", name = name)),
        Source::Item { number } => text_in(lang, &msg!("model-item", number = *number)),
        Source::SkippedItem { number } => text_in(lang, &msg!("model-item-skipped", number = *number)),
        Source::Attempt { number, .. } => return format!("## Attempt {number}\n{}", part.text),
        Source::Conflict => text_in(lang, &msg!("model-item-conflict")),
        Source::Check { command, exit_code } => {
            let result = match exit_code {
                Some(0) => text_in(lang, &msg!("model-check-passed")),
                Some(code) => text_in(lang, &msg!("model-check-failed", code = code.to_string())),
                None => text_in(lang, &msg!("model-check-timed-out")),
            };
            return format!("{result}\n{}", fenced(&format!("$ {command}\n{}", part.text)));
        }
        Source::Reply { question, rejected } => {
            let heading =
                text_in(lang, &if *rejected { msg!("model-user-rejected") } else { msg!("model-user-replied") });
            return format!("{heading}\n{}", fenced(&format!("> {}\n\n{}", question.replace('\n', "\n> "), part.text)));
        }
    };
    format!("{heading}\n{}", fenced(&part.text))
}

/// What a manager may do about a failure. `escalated` after the second in a row.
pub fn recovery(escalated: bool, may_plan: bool, lang: Lang) -> String {
    let retry = status::line(status::RETRY);
    let plan = status::line(status::PLAN);
    let mut text = text_in(lang, &msg!("model-offer-retry", retry = retry));
    if escalated {
        text.push(' ');
        text += &text_in(lang, &msg!("model-split-the-work"));
    }
    if escalated && may_plan {
        text.push(' ');
        text += &text_in(lang, &msg!("model-offer-plan", plan = plan));
    }
    text
}

/// For an agent that stands at several nodes.
pub fn step_statuses(statuses: &[&str], lang: Lang) -> String {
    format!("{} {}", text_in(lang, &msg!("model-step-statuses")), statuses.join(", "))
}

/// The legal structured answers: each one's action, target, meaning and required file.
pub fn actions<'a>(rows: impl Iterator<Item = (&'a str, &'a str, &'a str, Option<String>)>, lang: Lang) -> String {
    let mut text = text_in(lang, &msg!("model-actions"));
    for (action, target, meaning, file) in rows {
        write!(text, "\n- {action} → {target}: {meaning}").ok();
        if let Some(file) = file {
            write!(text, " {} {file}", text_in(lang, &msg!("model-first-write"))).ok();
        }
    }
    text
}

/// What a judge is to do with these attempts.
pub fn pick(candidates: &[u32], lang: Lang) -> String {
    let lines: Vec<String> = candidates.iter().map(|&number| format!("- {}", items::pick_line(number))).collect();
    format!("{}\n{}", text_in(lang, &msg!("model-pick")), lines.join("\n"))
}

pub fn run_folder(folder: &str, lang: Lang) -> String {
    format!("{} {folder}", text_in(lang, &msg!("model-run-folder")))
}

/// The message that takes up a handoff again. It never repeats the handoff's content.
pub fn follow_up(follow_up: &FollowUp, statuses: &[String], lang: Lang, word: impl Fn(&Msg) -> String) -> String {
    let text = match follow_up {
        FollowUp::GoOn => text_in(lang, &msg!("model-go-on")),
        FollowUp::Again => text_in(lang, &msg!("model-again")),
        // It has no output schema: a new one would miss the prompt cache, and some providers ignore them.
        FollowUp::AskStatus { answer } => {
            let failure = status::hints_at_failure(answer.text()).then_some(status::ERROR);
            let choices = statuses.iter().map(String::as_str).chain(failure).chain([status::NONE]);
            let lines: Vec<String> = choices.map(|choice| format!("- {}", status::line(choice))).collect();
            format!("{}\n{}", word(&msg!("model-ask-status")), lines.join("\n"))
        }
        FollowUp::Resolve { paths } => format!("{}\n{}", word(&msg!("model-resolve")), fenced(&paths.join("\n"))),
        FollowUp::AskList { why, most } => word(&msg!("model-ask-list", why = why, most = *most)),
        FollowUp::AskPick { candidates } => pick(candidates, lang),
        FollowUp::Repair { reason } => text_in(lang, &msg!("model-repair", reason = reason)),
    };
    format!("{MARK} {text}")
}
