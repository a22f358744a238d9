//! What the model behind the simulated Codex does with a message.

use codex_orchestrator::base::TurnId;
use codex_orchestrator::engine::Outgoing;
use codex_orchestrator::model::chat::{ErrorKind, Outcome, TurnError};
use codex_orchestrator::prompt::{items, status};
use serde_json::json;

use super::chance::{Chance, Fault};
use super::teams::STATUSES;

/// Every answer holds it, and no text of the program does.
pub const CONTENT: &str = "Result";

/// How an answer ends that takes back the status which it has given.
pub const RETRACTION: &str = "On second thought, no.";

const PLAN: &str = r#"{"statuses": [], "agents": [{"name": "Di", "prompt": "Test."}],
    "nodes": [{"id": "a", "kind": "agent", "agent": "Boss"}, {"id": "b", "kind": "agent", "agent": "Di"},
              {"id": "c", "kind": "stop"}],
    "wires": [{"from": "a", "to": "b"}, {"from": "b", "to": "c"}]}"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Quick,
    /// A command runs for ten minutes without a word.
    Quiet,
    /// It waits an hour for the user's approval.
    Asking,
    /// It waits eight minutes for the network.
    Offline,
    Stalled,
    /// A command never ends.
    Endless,
}

pub fn pace(chance: &mut Chance, is_watched: bool) -> Pace {
    match chance.rng.u8(..20) {
        _ if is_watched && chance.strikes(Fault::Stall) => chance.pick(&[Pace::Stalled, Pace::Stalled, Pace::Endless]),
        0 => chance.pick(&[Pace::Quiet, Pace::Quiet, Pace::Asking, Pace::Offline]),
        _ => Pace::Quick,
    }
}

pub fn failure(kind: ErrorKind) -> Outcome {
    Outcome::Failed(TurnError { kind, message: format!("{kind:?}") })
}

/// The list that an answer of this model has, on a line of its own.
pub fn list_in(answer: &str) -> Option<Vec<String>> {
    answer.lines().find_map(|line| serde_json::from_str(line).ok())
}

/// The attempt that a line of this model names.
pub fn pick_in(line: &str) -> Option<u32> {
    line.strip_suffix(']')?.rsplit_once("[Pick: ")?.1.parse().ok()
}

/// A list, if the message asks for one. It is sometimes too long.
fn list(chance: &mut Chance, message: &Outgoing, turn: &TurnId) -> String {
    if !message.text.contains("JSON array") && !message.text.contains("JSON-Array") {
        return String::new();
    }
    let length = if chance.strikes(Fault::BadAnswer) { 9 } else { chance.pick(&[0, 1, 2, 2, 2, 3, 3]) };
    let items: Vec<String> = (1..=length).map(|number| format!("Part {number} of {turn}")).collect();
    format!("{}\n", json!(items))
}

pub fn outcome(chance: &mut Chance, message: &Outgoing, turn: &TurnId) -> Outcome {
    use ErrorKind::{Final, Login, Other, Passing};
    if chance.strikes(Fault::FailedTurn) {
        return failure(chance.pick(&[Passing, Other, Other, Final, Final, Final, Login]));
    }
    if chance.strikes(Fault::BadAnswer) {
        let marked = |status: &str| format!("{CONTENT}.\n{}", status::line(status));
        let retracted = format!("{}\n{RETRACTION}", marked("Go"));
        let answers = [
            String::new(),
            format!("{CONTENT}."),
            retracted,
            marked("Go"),
            marked("Error"),
            marked("none"),
            items::pick_line(9),
        ];
        return Outcome::Answer(chance.pick(&answers));
    }
    let candidates = message.text.lines().rev().map_while(pick_in);
    if let Some(number) = chance.rng.choice(candidates.collect::<Vec<u32>>()) {
        return Outcome::Answer(format!("{CONTENT} of {turn}.\n{}", items::pick_line(number)));
    }
    let list = list(chance, message, turn);
    let schema = message.schema.as_ref().map(ToString::to_string).unwrap_or_default();
    let context = message.context.iter().map(|(_, text)| text);
    let texts: Vec<&String> = [&message.text, &schema].into_iter().chain(context).collect();
    let mentions = |words: &str| texts.iter().any(|text| text.contains(words));
    let mut choose = |form: &dyn Fn(&str) -> String| {
        let all = STATUSES.into_iter().chain([status::RETRY, status::PLAN]);
        let offered: Vec<&str> = all.filter(|status| mentions(&form(status))).collect();
        // Few runs fail twice in a row, so the rare offer of a plan is mostly taken.
        if offered.contains(&status::PLAN) && !chance.one_in(4) {
            return Some(status::PLAN);
        }
        chance.rng.choice(offered)
    };
    let quoted = |status: &str| format!("\"{status}\"");
    Outcome::Answer(if mentions("\"wires\"") {
        PLAN.into()
    } else if message.text.ends_with(&format!("- {}", status::line(status::NONE))) {
        // The question for a status. Models also reply with JSON or the bare word.
        let listed = message.text.lines().filter_map(|line| status::read(line.strip_prefix("- ")?));
        let choices: Vec<String> = listed.filter(|choice| choice != status::NONE).collect();
        let choice = chance.rng.choice(choices).unwrap_or_default();
        chance.pick(&[status::line(&choice), json!({"workflow_status": choice}).to_string(), choice])
    } else if mentions("\"schema_version\"") {
        let (summary, action) = (format!("{CONTENT} of {turn}."), choose(&quoted));
        json!({"schema_version": 1, "status": "completed", "summary": summary, "action": action, "target": "team",
               "reason": "It is so.", "artifacts": []})
        .to_string()
    } else {
        let line = choose(&|status| format!(" {}", status::line(status))).map(status::line);
        format!("{CONTENT} of {turn}.\n{list}{}", line.unwrap_or_default())
    })
}
