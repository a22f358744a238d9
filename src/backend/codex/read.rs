//! Reads Codex's messages into the model's types.

use super::answer::Answer;
use super::protocol::{
    Failure, ItemContent, ItemStatus, OtherItem, Patch, PatchKind, Phase, ProviderReply, Refusal, Thread, ThreadItem,
    ThreadTurn, TurnStatus, UserInput,
};
use super::review;
use crate::backend::{ATTACHED, Error, Trouble};
use crate::base::Time;
use crate::base::paths::plain;
use crate::base::text::excerpt;
use crate::model::chat::{
    Attachment, Body, ChatInfo, ErrorKind, FileChange, Item, Outcome, Progress, Question, Turn, TurnError,
};
use crate::msg;

pub fn time(seconds: i64) -> Time {
    seconds.saturating_mul(1000)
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

/// On Linux, Codex makes placeholders such as `.git` in each writable folder while a sandbox runs. A sandbox that starts
/// just as another one ends can find one of them gone.
const PLACEHOLDER_GONE: [&str; 3] =
    ["bwrap: Can't get type of source", "bwrap: Can't find source path", "bwrap: Can't bind mount"];

/// Codex has one code for these and for a usage limit, but they have no reset to wait for.
const NO_CREDIT: [&str; 4] = ["Quota exceeded", "out of credits", "spend cap", "To use Codex with your ChatGPT plan"];
/// What providers say of the same. Codex has no code for it, and passes their words on.
const BILLING: [&str; 6] = [
    "billing_hard_limit_reached",
    "Billing hard limit has been reached",
    "billing_not_active",
    "check your billing details",
    "insufficient_quota",
    "credit balance is too low",
];
/// Codex says this of a dropped stream, and of a server's error within a stream.
const STREAM_DROPPED: &str = "stream disconnected before completion";
/// It may follow: the provider ended the response on purpose, as for a content filter.
const STREAM_STOPPED: &str = "Incomplete response returned";

/// Nearly every refusal has the same code, so only the message tells them apart.
pub fn refusal(refusal: &Refusal) -> Error {
    let message = &refusal.message;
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
        let code = refusal.data.as_ref().map(|data| data.error_code.as_str());
        let passes =
            says(&OUT_OF_REACH) || says(&PLACEHOLDER_GONE) || matches!(code, Some("Timeout" | "RequestFailed"));
        let kind = if passes { Trouble::Passing } else { Trouble::Refused };
        Error { kind, msg: msg!("codex-refused", cause = excerpt(message, 600)) }
    }
}

pub fn chat(thread: &Thread) -> ChatInfo {
    ChatInfo {
        id: thread.id.clone(),
        title: thread.name.clone().unwrap_or_else(|| excerpt(&thread.preview, 80)),
        folder: plain(&thread.cwd).into(),
        updated: time(thread.updated_at),
    }
}

pub fn turn(turn: &ThreadTurn) -> Turn {
    let has_ended = match turn.status {
        TurnStatus::InProgress => false,
        // A turn that was killed, or that runs in another process, reads as interrupted with no end.
        TurnStatus::Interrupted => turn.completed_at.is_some(),
        TurnStatus::Completed | TurnStatus::Failed => true,
    };
    Turn {
        id: turn.id.clone(),
        started: turn.started_at.map(time),
        ended: turn.completed_at.map(time),
        outcome: has_ended.then(|| outcome(turn, Answer::of(&turn.items).text())),
        items: if review::is_review(turn) {
            turn.items.iter().filter_map(review::item).collect()
        } else {
            turn.items.iter().map(item).collect()
        },
    }
}

/// The outcome of a turn that is known to have ended.
pub fn outcome(turn: &ThreadTurn, answer: String) -> Outcome {
    match turn.status {
        TurnStatus::Completed => Outcome::Answer(answer),
        TurnStatus::Interrupted => Outcome::Interrupted,
        TurnStatus::InProgress | TurnStatus::Failed => {
            Outcome::Failed(turn_error(turn.error.as_ref().unwrap_or(&Failure::default())))
        }
    }
}

pub fn turn_error(failure: &Failure) -> TurnError {
    let says = |phrase: &str| failure.message.contains(phrase);
    let kind = match (failure.code().unwrap_or("unnamed"), failure.http_status()) {
        ("usageLimitExceeded", _) if NO_CREDIT.into_iter().any(says) => ErrorKind::NoCredit,
        ("apiKeySpendLimitExceeded" | "projectSpendLimitExceeded" | "organizationSpendLimitExceeded", _)
        | (_, Some(402)) => ErrorKind::NoCredit,
        ("usageLimitExceeded", _) => ErrorKind::UsageLimit,
        _ if BILLING.into_iter().any(says) => ErrorKind::NoCredit,
        ("unauthorized", _) | (_, Some(401)) => ErrorKind::Login,
        _ if says(LOGIN_REFUSED) => ErrorKind::Login,
        _ if OUT_OF_REACH.into_iter().any(says) => ErrorKind::Passing,
        (_, Some(408 | 429 | 500..)) => ErrorKind::Passing,
        (_, Some(400..)) => ErrorKind::Final,
        ("rateLimitExceeded" | "serverOverloaded" | "internalServerError" | "flexUnavailable", _)
        | ("policyCapacityUnavailable" | "httpConnectionFailed" | "responseStreamConnectionFailed", _)
        | ("responseStreamDisconnected" | "responseTooManyFailedAttempts", _) => ErrorKind::Passing,
        ("other", _) if says(STREAM_DROPPED) && !says(STREAM_STOPPED) => ErrorKind::Passing,
        ("other" | "contextWindowExceeded" | "unnamed", _) => ErrorKind::Other,
        _ => ErrorKind::Final,
    };
    TurnError { kind, message: providers_words(&failure.message).unwrap_or_else(|| failure.message.clone()) }
}

/// For some refusals, Codex passes on the provider's whole reply.
fn providers_words(message: &str) -> Option<String> {
    let reply: ProviderReply = serde_json::from_str(message).ok()?;
    let mut candidates = reply.error.map(|error| error.message).into_iter().chain(reply.detail);
    candidates.find(|words| !words.is_empty())
}

pub fn item(item: &ThreadItem) -> Item {
    let progress = match item.status {
        Some(ItemStatus::InProgress) => Progress::Running,
        Some(ItemStatus::Failed | ItemStatus::Interrupted) => Progress::Failed,
        Some(ItemStatus::Declined) => Progress::Declined,
        Some(ItemStatus::Completed) | None => Progress::Done,
    };
    let body = match &item.content {
        ItemContent::UserMessage { client_id, content } => user_message(client_id.clone(), content),
        ItemContent::AgentMessage { text, delivery: Some(_), questions, .. } => {
            let questions = questions.iter().enumerate().map(|(index, question)| Question {
                id: index.to_string(),
                text: question.title.clone(),
                options: without_empty(&question.options),
                ..Question::default()
            });
            Body::Aside { text: text.clone(), questions: questions.collect() }
        }
        ItemContent::AgentMessage { text, phase: Some(Phase::Commentary), .. } => {
            Body::Commentary { text: text.clone() }
        }
        ItemContent::AgentMessage { text, .. } => Body::Answer { text: text.clone() },
        ItemContent::Reasoning { summary } => Body::Reasoning { text: without_empty(summary).join("\n\n") },
        ItemContent::Plan { text } => Body::Proposal { text: text.clone() },
        ItemContent::EnteredReviewMode { review: request } => review::request(request.clone(), Vec::new()),
        ItemContent::ExitedReviewMode { review: findings } => Body::Answer { text: findings.clone() },
        ItemContent::CommandExecution { command, aggregated_output, exit_code } => Body::Command {
            command: without_shell(command),
            output: aggregated_output.clone().unwrap_or_default(),
            exit_code: *exit_code,
            progress,
        },
        ItemContent::FileChange { changes } => Body::Files { changes: changes.iter().map(change).collect(), progress },
        ItemContent::HookPrompt { fragments } => {
            let reasons: Vec<&str> = fragments.iter().map(|fragment| fragment.text.as_str()).collect();
            Body::Tool { name: "hook".into(), detail: reasons.join("\n"), progress }
        }
        ItemContent::ContextCompaction => Body::Compaction,
        ItemContent::Other(other) => {
            Body::Tool { name: tool_name(other), detail: other.detail().unwrap_or_default(), progress }
        }
    };
    Item { id: item.id.clone(), body }
}

fn without_empty(texts: &[String]) -> Vec<String> {
    texts.iter().filter(|text| !text.is_empty()).cloned().collect()
}

fn tool_name(item: &OtherItem) -> String {
    match (&item.server, item.tool.as_ref().or(item.name.as_ref())) {
        (Some(server), Some(tool)) => format!("{server}.{tool}"),
        (None, Some(tool)) => tool.clone(),
        (_, None) => item.kind.clone(),
    }
}

fn user_message(message: Option<String>, content: &[UserInput]) -> Body {
    let mut texts = Vec::new();
    let mut attachments = Vec::new();
    for (index, part) in content.iter().enumerate() {
        match part {
            UserInput::Text { text } => match text.strip_prefix(ATTACHED) {
                Some(path) if index > 0 => attachments.push(Attachment::File(path.into())),
                _ => texts.push(text.as_str()),
            },
            UserInput::LocalImage { path } => attachments.push(Attachment::Image(path.clone())),
            UserInput::Other { path } => attachments.extend(path.clone().map(Attachment::File)),
        }
    }
    let text = texts.join("\n");
    if message.is_none() {
        // Of a review that was cut off, only the reviewer's own turn may be left.
        return review::request(text, attachments);
    }
    Body::User { text, message, attachments }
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
fn change(patch: &Patch) -> FileChange {
    let content = &patch.diff;
    let whole = |sign: char| content.lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
    let diff = match patch.kind {
        PatchKind::Add => format!("@@ -0,0 +1,{} @@\n{}", content.lines().count(), whole('+')),
        PatchKind::Delete => format!("@@ -1,{} +0,0 @@\n{}", content.lines().count(), whole('-')),
        PatchKind::Update => content.clone(),
    };
    FileChange { path: patch.path.clone(), diff }
}
