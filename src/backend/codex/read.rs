//! Reads Codex's JSON into the model's types. A field that is missing or unknown is no error.

use std::path::PathBuf;

use serde_json::Value;

use super::answer::Answer;
use crate::backend::{Error, Trouble};
use crate::base::text::excerpt;
use crate::base::{Time, TurnId};
use crate::model::chat::{
    Attachment, Body, ChatInfo, ErrorKind, FileChange, Item, Outcome, Progress, Question, QuotaWindow, Turn, TurnError,
};
use crate::msg;

/// Codex has no input for a plain file, so its path goes as a text that begins like this.
pub const ATTACHED: &str = "Attached file: ";

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn optional(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn strings(value: &Value) -> Vec<String> {
    list(value).iter().filter_map(optional).collect()
}

fn time(seconds: &Value) -> Option<Time> {
    seconds.as_i64().map(|seconds| seconds.saturating_mul(1000))
}

/// What Codex says, with no code of its own, when its servers refuse a ChatGPT login.
pub const LOGIN_REFUSED: &str = "routing discovery unauthorized";
/// The same for when it cannot reach them.
const OUT_OF_REACH: [&str; 6] = [
    "routing discovery failed",
    "routing discovery timed out",
    "policy service is temporarily unavailable",
    "cloud config: request timed out",
    "Failed to refresh token",
    "error sending request",
];

/// Codex has one code for these and for a usage limit, but they have no reset to wait for.
const NO_CREDIT: [&str; 4] = ["Quota exceeded", "out of credits", "spend cap", "To use Codex with your ChatGPT plan"];
/// Codex says this of a dropped stream, and of a server's error within a stream.
const STREAM_DROPPED: &str = "stream disconnected before completion";
/// It may follow: the provider ended the response on purpose, as for a content filter.
const STREAM_STOPPED: &str = "Incomplete response returned";

/// Nearly every refusal has the same code, so only the message tells them apart.
pub fn refusal(error: &Value) -> Error {
    let message = text(&error["message"]);
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    if says(&["already has an active writer", "is closing"]) {
        Error { kind: Trouble::Held, msg: msg!("codex-chat-held") }
    } else if says(&["ActiveTurnNotSteerable", "ActiveTurnOutputSchemaMismatch"]) {
        Error::busy()
    } else if says(&["no rollout found", "thread not found", "thread not loaded", "invalid thread id", "is archived"]) {
        Error::gone()
    } else if says(&[LOGIN_REFUSED]) {
        Error::signed_out()
    } else {
        // A workspace's policies are fetched for every chat that is loaded.
        let passes = says(&OUT_OF_REACH) || ["Timeout", "RequestFailed"].contains(&text(&error["data"]["errorCode"]));
        let kind = if passes { Trouble::Passing } else { Trouble::Refused };
        Error { kind, msg: msg!("codex-refused", cause = excerpt(message, 600)) }
    }
}

pub fn chat(thread: &Value) -> ChatInfo {
    ChatInfo {
        id: text(&thread["id"]).into(),
        title: optional(&thread["name"]).unwrap_or_else(|| excerpt(text(&thread["preview"]), 80)),
        folder: dunce::simplified(text(&thread["cwd"]).as_ref()).to_owned(),
        updated: time(&thread["updatedAt"]).unwrap_or_default(),
    }
}

pub fn quota_window(window: &Value) -> Option<QuotaWindow> {
    Some(QuotaWindow {
        used_percent: window["usedPercent"].as_f64()?,
        minutes: window["windowDurationMins"].as_u64().and_then(|minutes| minutes.try_into().ok()),
        resets: time(&window["resetsAt"]),
    })
}

pub fn turn_id(turn: &Value) -> TurnId {
    text(&turn["id"]).into()
}

pub fn turn(turn: &Value) -> Turn {
    let items: Vec<Item> = list(&turn["items"]).iter().map(item).collect();
    let ended = time(&turn["completedAt"]);
    // A turn that was killed, or that runs in another process, reads as interrupted with no end.
    let open = turn["status"] == "inProgress" || (turn["status"] == "interrupted" && ended.is_none());
    let outcome = (!open).then(|| outcome(turn, Answer::of(list(&turn["items"])).text()));
    Turn { id: turn_id(turn), started: time(&turn["startedAt"]), ended, outcome, items }
}

/// The outcome of a turn that is known to have ended.
pub fn outcome(turn: &Value, answer: String) -> Outcome {
    match text(&turn["status"]) {
        "completed" => Outcome::Answer(answer),
        "interrupted" => Outcome::Interrupted,
        _ => Outcome::Failed(turn_error(&turn["error"])),
    }
}

pub fn turn_error(error: &Value) -> TurnError {
    let info = &error["codexErrorInfo"];
    let details = info.as_object().and_then(|object| object.iter().next());
    let (name, status) =
        details.map_or((text(info), None), |(name, more)| (name.as_str(), more["httpStatusCode"].as_u64()));
    let says = |phrase: &str| text(&error["message"]).contains(phrase);
    let kind = match (name, status) {
        ("usageLimitExceeded", _) if NO_CREDIT.into_iter().any(says) => ErrorKind::NoCredit,
        ("apiKeySpendLimitExceeded" | "projectSpendLimitExceeded" | "organizationSpendLimitExceeded", _)
        | (_, Some(402)) => ErrorKind::NoCredit,
        ("usageLimitExceeded", _) => ErrorKind::UsageLimit,
        ("unauthorized", _) | (_, Some(401)) => ErrorKind::Login,
        _ if says(LOGIN_REFUSED) => ErrorKind::Login,
        _ if OUT_OF_REACH.into_iter().any(says) => ErrorKind::Passing,
        (_, Some(408 | 429 | 500..)) => ErrorKind::Passing,
        (_, Some(400..)) => ErrorKind::Final,
        ("rateLimitExceeded" | "serverOverloaded" | "internalServerError" | "flexUnavailable", _)
        | ("policyCapacityUnavailable" | "httpConnectionFailed" | "responseStreamConnectionFailed", _)
        | ("responseStreamDisconnected" | "responseTooManyFailedAttempts", _) => ErrorKind::Passing,
        ("other", _) if says(STREAM_DROPPED) && !says(STREAM_STOPPED) => ErrorKind::Passing,
        ("other" | "contextWindowExceeded" | "", _) => ErrorKind::Other,
        _ => ErrorKind::Final,
    };
    // For some refusals, Codex passes on the provider's whole reply.
    let reply: Value = serde_json::from_str(text(&error["message"])).unwrap_or_default();
    let message = optional(&reply["error"]["message"]).or(optional(&reply["detail"]));
    TurnError { kind, message: message.unwrap_or_else(|| text(&error["message"]).into()) }
}

pub fn item(item: &Value) -> Item {
    let field = |name: &str| text(&item[name]).to_owned();
    let progress = match text(&item["status"]) {
        "inProgress" | "in_progress" => Progress::Running,
        "failed" | "interrupted" => Progress::Failed,
        "declined" => Progress::Declined,
        _ => Progress::Done,
    };
    let body = match text(&item["type"]) {
        "userMessage" => user_message(item),
        "agentMessage" if !item["delivery"].is_null() => {
            let questions = list(&item["questions"]).iter().enumerate().map(|(place, question)| Question {
                id: place.to_string(),
                text: text(&question["title"]).into(),
                options: strings(&question["options"]),
                ..Question::default()
            });
            Body::Aside { text: field("text"), questions: questions.collect() }
        }
        "agentMessage" if item["phase"] == "commentary" => Body::Commentary { text: field("text") },
        "agentMessage" => Body::Answer { text: field("text") },
        "reasoning" => Body::Reasoning { text: strings(&item["summary"]).join("\n\n") },
        "plan" => Body::Plan { text: field("text") },
        "commandExecution" => Body::Command {
            command: without_shell(text(&item["command"])),
            output: field("aggregatedOutput"),
            exit_code: exit_code(item),
            progress,
        },
        "fileChange" => Body::Files { changes: list(&item["changes"]).iter().map(change).collect(), progress },
        "hookPrompt" => {
            let reasons: Vec<&str> = list(&item["fragments"]).iter().map(|fragment| text(&fragment["text"])).collect();
            Body::Tool { name: "hook".into(), detail: reasons.join("\n"), progress }
        }
        "contextCompaction" => Body::Compaction,
        kind => {
            let name = match (optional(&item["server"]), optional(&item["tool"]).or(optional(&item["name"]))) {
                (Some(server), Some(tool)) => format!("{server}.{tool}"),
                (_, tool) => tool.unwrap_or_else(|| kind.into()),
            };
            let mut details = ["query", "path", "prompt", "review", "revisedPrompt"].into_iter();
            let arguments = || item.get("arguments").filter(|arguments| !arguments.is_null()).map(Value::to_string);
            let detail = details.find_map(|name| optional(&item[name])).or_else(arguments).unwrap_or_default();
            Body::Tool { name, detail, progress }
        }
    };
    Item { id: field("id"), body }
}

pub fn exit_code(command: &Value) -> Option<i32> {
    command["exitCode"].as_i64().map(|code| code as i32)
}

fn user_message(item: &Value) -> Body {
    let mut texts = Vec::new();
    let mut attachments = Vec::new();
    for (place, part) in list(&item["content"]).iter().enumerate() {
        let words = text(&part["text"]);
        match (text(&part["type"]), words.strip_prefix(ATTACHED)) {
            ("text", Some(path)) if place > 0 => attachments.push(Attachment::File(path.into())),
            ("text", _) => texts.push(words),
            ("localImage", _) => attachments.push(Attachment::Image(text(&part["path"]).into())),
            _ => attachments.extend(optional(&part["path"]).map(|path| Attachment::File(path.into()))),
        }
    }
    Body::User { text: texts.join("\n"), message: optional(&item["clientId"]), attachments }
}

/// `ls -l` for `/bin/bash -lc 'ls -l'`.
fn without_shell(command: &str) -> String {
    let words = shlex::split(command).unwrap_or_default();
    let is_shell = |program: &str| {
        let name = program.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        ["sh", "bash", "zsh", "cmd", "powershell", "pwsh"].contains(&name.trim_end_matches(".exe"))
    };
    match words.as_slice() {
        [shell, .., flag, script] if is_shell(shell) && ["-c", "-lc", "/c", "-Command"].contains(&flag.as_str()) => {
            script.clone()
        }
        _ => command.into(),
    }
}

/// For a file that is added or deleted, Codex gives its content in the place of a diff.
fn change(change: &Value) -> FileChange {
    let content = text(&change["diff"]);
    let whole = |sign: char| content.lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
    let diff = match text(&change["kind"]["type"]) {
        "add" => format!("@@ -0,0 +1,{} @@\n{}", content.lines().count(), whole('+')),
        "delete" => format!("@@ -1,{} +0,0 @@\n{}", content.lines().count(), whole('-')),
        _ => content.into(),
    };
    FileChange { path: PathBuf::from(text(&change["path"])), diff }
}
