//! Decides what a simulated agent does in a turn, from what a model would be given.

use std::path::Path;

use serde_json::Value;

use super::{Chat, items, manager, schema, story};
use crate::backend::TurnSetup;
use crate::base::Lang;
use crate::base::text::fold;
use crate::model::chat::{Body, Outcome};
use crate::prompt::status;
use crate::workflow::is_failure;

/// The items of a turn.
pub struct Script {
    pub items: Vec<Body>,
    /// After them it stays silent until it is interrupted.
    pub hangs: bool,
}

pub struct Scene<'a> {
    pub language: Lang,
    /// The chat's name.
    pub name: &'a str,
    pub message: &'a str,
    context: &'a [(String, String)],
    /// The chat has had no turn before.
    pub is_first: bool,
    /// How many other chats are at work on the same message, as attempts are.
    pub rivals: usize,
    pub folder: &'a Path,
    pub read_only: bool,
    pub schema: Option<&'a Value>,
    /// The statuses that the context lists.
    pub statuses: Vec<&'a str>,
    /// The chat's earlier answers, oldest first.
    pub answers: Vec<&'a str>,
}

impl<'a> Scene<'a> {
    pub(super) fn new(chat: &'a Chat, message: &'a str, setup: &'a TurnSetup, rivals: usize) -> Self {
        let context = || setup.context.iter().map(|(_, text)| text.as_str());
        let listed = context().flat_map(str::lines).filter_map(|line| status_in(line.strip_prefix("- ")?));
        let answers = chat.turns.iter().filter_map(|turn| match &turn.outcome {
            Some(Outcome::Answer(answer)) if !answer.is_empty() => Some(answer.as_str()),
            _ => None,
        });
        Self {
            language: language_of(context().chain([message])),
            name: &chat.info.title,
            message,
            context: &setup.context,
            is_first: chat.turns.is_empty(),
            rivals,
            folder: &setup.sandbox.folder,
            read_only: setup.sandbox.read_only,
            schema: setup.schema.as_ref(),
            statuses: listed.filter(|status| !is_failure(status)).collect(),
            answers: answers.collect(),
        }
    }

    pub fn has_context(&self, words: &str) -> bool {
        self.context.iter().any(|(_, text)| text.contains(words))
    }

    /// How many answers the chat has given in this round of work. A round has three, of which the last is accepted.
    pub fn round(&self) -> usize {
        self.answers.len() % 3
    }

    /// One of `options`: one that asks for more work, until the round is over.
    pub fn choose<'o>(&self, options: &[&'o str]) -> Option<&'o str> {
        let rework = options.iter().find(|option| !accepts(option)).filter(|_| self.round() < 2);
        rework.or(options.iter().find(|option| accepts(option))).or(options.last()).copied()
    }
}

/// Every turn starts here.
pub fn write(scene: &Scene) -> Script {
    if let Some(script) = items::write(scene).filter(|_| scene.schema.is_none()).or_else(|| manager::write(scene)) {
        return script;
    }
    let status = scene.choose(&scene.statuses);
    let (mut items, mut answer) = match status {
        Some(status) if scene.statuses.len() > 1 => story::review(scene, accepts(status) || scene.round() == 2),
        _ if scene.read_only => story::advice(scene),
        _ => story::build(scene),
    };
    if let Some(wanted) = scene.schema {
        answer = schema::fill(wanted, scene, &answer).to_string();
    } else if let Some(status) = status {
        answer = format!("{answer}\n\n{}", status::line(status));
    }
    items.push(Body::Answer { text: answer });
    Script { items, hangs: false }
}

fn status_in(line: &str) -> Option<&str> {
    Some(line.strip_prefix("[Workflow-Status:")?.split_once(']')?.0.trim())
}

/// Whether a status or action sounds like the end of the work.
pub fn accepts(name: &str) -> bool {
    let stems = ["done", "fertig", "erledigt", "approv", "accept", "angenommen", "freig", "pass", "ready", "complete"];
    let name = fold(name);
    name == "ok" || stems.iter().any(|stem| name.starts_with(stem))
}

fn language_of<'a>(texts: impl Iterator<Item = &'a str>) -> Lang {
    let words = texts.flat_map(|text| text.split_whitespace().take(200)).map(str::to_lowercase);
    let lean = |word: String| match word.as_str() {
        "du" | "der" | "die" | "das" | "und" | "nicht" | "mit" | "bist" | "ein" | "eine" => 1,
        "you" | "the" | "and" | "not" | "with" | "are" | "a" | "of" => -1,
        _ => 0,
    };
    if words.map(lean).sum::<i32>() > 0 { Lang::De } else { Lang::En }
}
