//! Codex's own reviewer, made to look like an ordinary turn.
//!
//! A review is two turns. The outer one begins with an `enteredReviewMode` item instead of `turn/started`, and has the
//! findings. The reviewer's own turn is announced, and is the one to interrupt, but it never ends. The request has no
//! field for a message's ID, so that goes at the end of its text, where a later reading of the chat finds it.

use serde_json::json;

use super::protocol::{Choice, ItemContent, ReviewSettings, ThreadItem, ThreadTurn, TurnStatus};
use super::read;
use super::sandbox::profile;
use super::server::Server;
use crate::backend::{Error, Message, TurnSetup};
use crate::base::ChatId;
use crate::base::paths::plain;
use crate::model::chat::{Attachment, Body, Item};

const ID_START: &str = "\n\n<!-- request ";
const ID_END: &str = " -->";

impl Server {
    /// For a chat that we hold in the turn's sandbox.
    pub async fn review(
        &self,
        chat: &ChatId,
        message: &Message,
        setup: &TurnSetup,
        choice: Choice,
    ) -> Result<(), Error> {
        if self.held(chat, |held| held.is_busy()) == Some(true) {
            return Err(Error::busy());
        }
        let settings = ReviewSettings {
            thread_id: chat.clone(),
            cwd: plain(&setup.sandbox.folder),
            permissions: profile(&setup.sandbox),
            approval_policy: self.approval_policy(chat, setup).await?,
            choice: choice.clone(),
        };
        self.demand("thread/settings/update", json!(settings)).await?;
        self.held(chat, |held| held.sticky = choice);

        let instructions = format!("{}{ID_START}{}{ID_END}", message.text, message.id);
        let params = json!({"threadId": chat, "target": {"type": "custom", "instructions": instructions}});
        let begun = self.begin_turn(chat, "review/start", params).await;
        self.remove_stored_profile(chat, &setup.sandbox).await;
        begun
    }
}

/// The message that asked for a review, with its ID if it is one of ours.
pub fn request(text: String, attachments: Vec<Attachment>) -> Body {
    match text.strip_suffix(ID_END).and_then(|rest| rest.rsplit_once(ID_START)) {
        Some((words, id)) => Body::User { text: words.to_owned(), message: Some(id.to_owned()), attachments },
        None => Body::User { text, message: None, attachments },
    }
}

pub fn opens_review(item: &ThreadItem) -> bool {
    matches!(item.content, ItemContent::EnteredReviewMode { .. })
}

pub fn is_review(turn: &ThreadTurn) -> bool {
    turn.items.first().is_some_and(opens_review)
}

/// An item of a review. `None` for one that repeats the request or the findings.
pub fn item(received: &ThreadItem) -> Option<Item> {
    if matches!(received.content, ItemContent::UserMessage { .. } | ItemContent::ExitedReviewMode { .. }) {
        return None;
    }
    let mut item = read::item(received);
    if let Body::Answer { text } = &mut item.body {
        *text = text.lines().map(with_link).collect::<Vec<_>>().join("\n");
    }
    Some(item)
}

/// Codex begins a finding with the line `- title — /path/file:12-14`.
fn with_link(line: &str) -> String {
    let is_range = |lines: &str| lines.split('-').all(|number| number.parse::<u32>().is_ok());
    let finding = line.rsplit_once(" — ").filter(|(title, place)| {
        title.starts_with("- ") && place.rsplit_once(':').is_some_and(|(_, lines)| is_range(lines))
    });
    let Some((title, place)) = finding else { return line.to_owned() };
    let target = place.replace('\\', "/");
    let name = target.rsplit('/').next().unwrap_or_default();
    format!("{title} — [`{name}`](<{target}>)")
}

/// Moves the steps of each reviewer into its review. The turns are newest first.
pub fn join_reviewers(turns: Vec<ThreadTurn>) -> Vec<ThreadTurn> {
    let mut joined: Vec<ThreadTurn> = Vec::new();
    for turn in turns {
        match joined.last_mut().filter(|review| is_reviewer_of(review, &turn)) {
            Some(review) => drop(review.items.splice(1..1, turn.items)),
            None => joined.push(turn),
        }
    }
    joined
}

/// The reviewer's turn is listed as the older one, although its ID, which begins with the time, is the later one.
pub fn is_reviewer_of(review: &ThreadTurn, older: &ThreadTurn) -> bool {
    is_review(review) && older.id > review.id && older.status != TurnStatus::Completed && older.completed_at.is_none()
}
