//! The texts that models read, in the project's language.

use std::fmt::Write;

use super::status;
use crate::base::text::sha256;
use crate::base::{Lang, Msg};
use crate::model::handoff::{FollowUp, HandoffContent, Part, Purpose, Source};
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
    format!("{} {name}", lang.pick("you are", "du bist"))
}

/// What is in force on each of an agent's turns: its role, its prompt and its statuses.
pub fn role(agent: &Agent, graph: &Graph, lang: Lang) -> String {
    let role = agent.role.clone().filter(|role| !role.trim().is_empty());
    let mut text = format!(
        "{}\n\n{} {}\n",
        lang.pick("These instructions replace any earlier role.", "Diese Anweisungen ersetzen jede frühere Rolle."),
        lang.pick("Role:", "Rolle:"),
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
        section(&lang.pick(
            format!("If the user asks you to set up or rebuild the team, say that they can press \"Plan team\", and end with the line {PLAN_HINT}. Never do so for ordinary work."),
            format!("Bittet dich der Benutzer, das Team aufzubauen oder umzubauen, sage, dass er „Team planen“ drücken kann, und ende mit der Zeile {PLAN_HINT}. Tu das nie bei gewöhnlicher Arbeit."),
        ));
    }
    section(lang.pick(include_str!("../../assets/rules/en/team.md"), include_str!("../../assets/rules/de/team.md")));
    let statuses = graph.statuses_of(agent);
    if agent.actions.is_empty() && !statuses.is_empty() {
        let mut list = format!(
            "{}\n",
            lang.pick(
                "End your final answer to each such message with exactly one of these statuses, alone on the last line:",
                "Beende deine abschließende Antwort auf jede solche Nachricht mit genau einem dieser Status, allein in der letzten Zeile:",
            )
        );
        for name in statuses {
            let meaning = graph.status(name).map_or("", |status| status.meaning.trim());
            writeln!(list, "- {} {meaning}", status::line(name)).ok();
        }
        if graph.has_plain_route(agent) {
            let advice = lang.pick("If none applies, end with", "Passt keiner, ende mit");
            writeln!(list, "{advice} {}", status::line(status::NONE)).ok();
        }
        section(&list);
    }
    text
}

/// Tells a manager whether its answers are routed now.
pub fn automation(on: bool, lang: Lang) -> &'static str {
    match on {
        true => lang.pick(
            "This replaces earlier notes on automation. It is on: your answers to [Workflow] messages are handed on by their status.",
            "Dies ersetzt frühere Hinweise zur Automatik. Sie ist an: Deine Antworten auf [Workflow]-Nachrichten werden nach ihrem Status weitergegeben.",
        ),
        false => lang.pick(
            "This replaces earlier notes on automation. It is off: nothing that you write is handed on. Turn a request for work into a delegation package, and say that Auto Start will send it.",
            "Dies ersetzt frühere Hinweise zur Automatik. Sie ist aus: Nichts, was du schreibst, wird weitergegeben. Mach aus einem Arbeitsauftrag ein Delegationspaket und sage, dass Auto Start es senden wird.",
        ),
    }
}

pub fn diagnosis_role(lang: Lang) -> &'static str {
    lang.pick(include_str!("../../assets/rules/en/diagnosis.md"), include_str!("../../assets/rules/de/diagnosis.md"))
}

/// The message that carries a handoff.
pub fn content(content: &HandoffContent, lang: Lang) -> String {
    let own = content.payload.text();
    let headed = |heading: &str| format!("{MARK} {heading}\n\n{own}");
    match content.purpose {
        Purpose::Start if own.trim().is_empty() => format!(
            "{MARK} {}",
            lang.pick(
                "Automation has started. Act on the latest instruction in this chat.",
                "Die Automatik ist gestartet. Handle nach der jüngsten Anweisung in diesem Chat.",
            )
        ),
        Purpose::Start => headed(lang.pick("Task from the user:", "Auftrag des Benutzers:")),
        Purpose::Schedule => headed(lang.pick("Scheduled task:", "Geplante Aufgabe:")),
        Purpose::Prompt => format!(
            "{}\n{}",
            lang.pick(
                "These are your standing instructions from now on. They are no task: start no work, and confirm them in one sentence.",
                "Dies sind ab jetzt deine festen Anweisungen. Sie sind kein Auftrag: Beginne keine Arbeit und bestätige sie in einem Satz.",
            ),
            fenced(own)
        ),
        Purpose::Handoff | Purpose::Paste => {
            let blocks: Vec<String> = content.payload.parts.iter().map(|part| block(part, lang)).collect();
            let closing = lang.pick("Answer in this chat only.", "Antworte nur in diesem Chat.");
            format!("{MARK} {}\n{closing}", blocks.join("\n\n"))
        }
        Purpose::Monitor => format!(
            "{}\n{}",
            lang.pick(
                "Your regular look at the team. Judge blockages, contradictions and repetition, and advise the user briefly. Change nothing, and give no status: this answer is not handed on.",
                "Dein regelmäßiger Blick aufs Team. Beurteile Blockaden, Widersprüche und Wiederholungen und berate den Benutzer kurz. Ändere nichts und gib keinen Status an: Diese Antwort wird nicht weitergegeben.",
            ),
            fenced(own)
        ),
        Purpose::Report => format!(
            "{}\n{}",
            lang.pick(
                "A diagnosis of a technical fault in your team. Say briefly what follows from it. Give no status: this answer is not handed on.",
                "Die Diagnose einer technischen Störung in deinem Team. Sage kurz, was daraus folgt. Gib keinen Status an: Diese Antwort wird nicht weitergegeben.",
            ),
            fenced(own)
        ),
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
        Source::User => lang.pick("Task from the user:", "Auftrag des Benutzers:").to_owned(),
        Source::Agent { name, status, .. } => {
            let status = status.as_ref().map(|status| format!(" ({status})")).unwrap_or_default();
            format!("{} {name}{status}:", lang.pick("Handoff from", "Übergabe von"))
        }
        Source::Failure { name, streak: ..=1, .. } => {
            lang.pick(format!("{name} failed:"), format!("{name} ist gescheitert:"))
        }
        Source::Failure { name, streak, .. } => lang.pick(
            format!("{name} failed, {streak} times in a row now:"),
            format!("{name} ist gescheitert, nun {streak}-mal in Folge:"),
        ),
        Source::LastWork { name } => {
            lang.pick(format!("The last work of {name}:"), format!("Letzter Stand von {name}:"))
        }
        Source::Check { command, exit_code } => {
            let result = match exit_code {
                Some(0) => lang.pick("The check passed.", "Die Prüfung ist bestanden.").to_owned(),
                Some(code) => lang.pick(
                    format!("The check failed with exit code {code}."),
                    format!("Die Prüfung ist mit Exit-Code {code} fehlgeschlagen."),
                ),
                None => lang.pick("The check ran out of time.", "Die Zeit für die Prüfung ist abgelaufen.").to_owned(),
            };
            return format!("{result}\n{}", fenced(&format!("$ {command}\n{}", part.text)));
        }
        Source::Reply { question, rejected } => {
            let heading = match rejected {
                true => {
                    lang.pick("The user was asked, and rejected this:", "Der Benutzer wurde gefragt und hat abgelehnt:")
                }
                false => lang.pick("The user was asked, and replied:", "Der Benutzer wurde gefragt und antwortet:"),
            };
            return format!("{heading}\n{}", fenced(&format!("> {}\n\n{}", question.replace('\n', "\n> "), part.text)));
        }
    };
    format!("{heading}\n{}", fenced(&part.text))
}

/// What a manager may do about a failure. `escalated` after the second in a row.
pub fn recovery(escalated: bool, may_plan: bool, lang: Lang) -> String {
    let retry = status::line(status::RETRY);
    let plan = status::line(status::PLAN);
    let mut text = lang.pick(
        format!("To send your instruction back to the agent that failed, end with {retry}."),
        format!("Soll deine Anweisung an den gescheiterten Agenten zurückgehen, ende mit {retry}."),
    );
    if escalated {
        text += lang.pick(
            " Do not repeat the same assignment: split the remaining work into small packages that can be checked, and give out the first.",
            " Wiederhole nicht denselben Auftrag: Zerlege die Restarbeit in kleine, prüfbare Pakete und vergib das erste.",
        );
    }
    if escalated && may_plan {
        text += &lang.pick(
            format!(" If the team has to change, end with {plan}: you will be asked for a team plan, and automation stops."),
            format!(" Muss sich das Team ändern, ende mit {plan}: Du wirst dann um einen Teamplan gebeten, und die Automatik stoppt."),
        );
    }
    text
}

/// For an agent that stands at several nodes.
pub fn step_statuses(statuses: &[&str], lang: Lang) -> String {
    format!("{} {}", lang.pick("Statuses for this step:", "Status für diesen Schritt:"), statuses.join(", "))
}

/// The legal structured answers: each one's action, target, meaning and required file.
pub fn actions<'a>(rows: impl Iterator<Item = (&'a str, &'a str, &'a str, Option<String>)>, lang: Lang) -> String {
    let mut text = lang
        .pick(
            "Your final answer is one JSON object by the output schema, with one of these pairs of action and target:",
            "Deine abschließende Antwort ist ein JSON-Objekt nach dem Ausgabeschema, mit einem dieser Paare aus action und target:",
        )
        .to_owned();
    for (action, target, meaning, file) in rows {
        write!(text, "\n- {action} → {target}: {meaning}").ok();
        if let Some(file) = file {
            write!(text, " {} {file}", lang.pick("First write", "Schreibe zuvor")).ok();
        }
    }
    text
}

pub fn run_folder(folder: &str, lang: Lang) -> String {
    format!("{} {folder}", lang.pick("The run folder:", "Der Laufordner:"))
}

/// The message that takes up a handoff again. It never repeats the handoff's content.
pub fn follow_up(follow_up: &FollowUp, statuses: &[String], lang: Lang, word: impl Fn(&Msg) -> String) -> String {
    let text = match follow_up {
        FollowUp::GoOn => lang
            .pick(
                "Your last turn was cut off. Go on with that task. Look at what is already done before you repeat a command, then give your whole final answer.",
                "Dein letzter Turn wurde abgebrochen. Mach mit dieser Aufgabe weiter. Prüfe, was schon erledigt ist, bevor du einen Befehl wiederholst, und gib dann deine vollständige abschließende Antwort.",
            )
            .to_owned(),
        FollowUp::Again => lang
            .pick(
                "Your last answer could not be handed on. Finish that task, and give your whole final answer again.",
                "Deine letzte Antwort ließ sich nicht weitergeben. Schließe die Aufgabe ab und gib deine vollständige abschließende Antwort noch einmal.",
            )
            .to_owned(),
        // It has no output schema: a new one would miss the prompt cache, and some providers ignore them.
        FollowUp::AskStatus { answer } => {
            let failure = status::hints_at_failure(answer.text()).then_some(status::ERROR);
            let choices = statuses.iter().map(String::as_str).chain(failure).chain([status::NONE]);
            let lines: Vec<String> = choices.map(|choice| format!("- {}", status::line(choice))).collect();
            format!("{}\n{}", word(&msg!("model-ask-status")), lines.join("\n"))
        }
        FollowUp::Repair { reason } => lang.pick(
            format!("Your answer was refused: {reason}\nMend only that, and give the whole answer again."),
            format!("Deine Antwort wurde abgelehnt: {reason}\nBehebe nur das und gib die ganze Antwort noch einmal."),
        ),
    };
    format!("{MARK} {text}")
}
