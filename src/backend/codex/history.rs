//! Reading and searching chats' stored turns, and learning from them what became of a message.

use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;

use super::answer::Answer;
use super::holding::LINGER;
use super::protocol::{ItemContent, Paged, SearchResult, ThreadItem, ThreadTurn, TurnStatus};
use super::server::Server;
use super::{read, review};
use crate::backend::{Error, Trouble};
use crate::base::{ChatId, TurnId};
use crate::model::chat::{Body, ChatHit, Found, Page, TurnReport};

/// Time enough for a message that has left Codex's queue to show in a turn.
const DEQUEUE: Duration = Duration::from_secs(1);

/// How many chats a search gives, of the archived ones and of the others.
const MOST_HITS: u32 = 50;

enum Search {
    Found(ThreadTurn),
    /// With the oldest of the empty turns at the chat's end.
    Missing(Option<TurnId>),
}

impl Server {
    pub async fn history(&self, chat: &ChatId, cursor: Option<String>, turns: u32) -> Result<Page, Error> {
        let mut page = self.page(chat, cursor, turns, "full").await?;
        if let (Some(oldest), Some(next)) = (page.data.last(), &page.next_cursor)
            && review::is_review(oldest)
        {
            let older = self.page(chat, Some(next.clone()), 1, "full").await?;
            if older.data.iter().all(|turn| review::is_reviewer_of(oldest, turn)) {
                page.data.extend(older.data);
                page.next_cursor = older.next_cursor;
            }
        }
        let turns = review::join_reviewers(page.data);
        Ok(Page { turns: turns.iter().map(read::turn).collect(), next: page.next_cursor })
    }

    pub async fn search_chats(&self, words: &str) -> Result<Vec<ChatHit>, Error> {
        let mut hits = Vec::new();
        for archived in [false, true] {
            let params =
                json!({"searchTerm": words, "archived": archived, "sortKey": "updated_at", "limit": MOST_HITS});
            let page: Paged<SearchResult> = self.query("thread/search", params).await?;
            let found = page.data.into_iter();
            hits.extend(found.map(|found| ChatHit { chat: read::chat(&found.thread), snippet: found.snippet }));
        }
        Ok(hits)
    }

    pub async fn look(&self, chat: &ChatId, message: &str) -> Result<Found, Error> {
        // Only a chat that we hold is sure to be read as it is: after a crash the stored view lags until then.
        match self.hold(chat, Duration::ZERO).await {
            Ok(()) => return self.look_in_ours(chat, message).await,
            Err(error) if error.kind == Trouble::Held => {}
            Err(error) => return Err(error),
        }
        if let Some(found) = self.look_in_theirs(chat, message).await? {
            return Ok(found);
        }
        match self.hold(chat, LINGER).await {
            Ok(()) => self.look_in_ours(chat, message).await,
            Err(error) if error.kind == Trouble::Held => self.look_in_theirs(chat, message).await?.ok_or(error),
            Err(error) => Err(error),
        }
    }

    /// For a chat that another client holds. `None` if there is no sign of the message, which proves nothing there.
    async fn look_in_theirs(&self, chat: &ChatId, message: &str) -> Result<Option<Found>, Error> {
        if self.queued(chat).await?.iter().any(|queued| queued == message) {
            return Ok(Some(Found::NotYet));
        }
        Ok(match self.search(chat, message).await? {
            Search::Found(turn) => Some(TurnReport::of(&read::turn(&turn)).map_or(Found::NotYet, Found::Ended)),
            Search::Missing(_) => None,
        })
    }

    async fn look_in_ours(&self, chat: &ChatId, message: &str) -> Result<Found, Error> {
        if let Some(found) = self.remembered(chat, message) {
            return Ok(found);
        }
        let turns_if_idle = || self.held(chat, |held| (!held.is_busy()).then_some(held.turns)).flatten();
        let before = turns_if_idle();
        // A message moves from the queue into a turn, so they are read in that order.
        let queued = self.queued(chat).await?.iter().any(|queued| queued == message);
        let search = self.search(chat, message).await?;
        if matches!(search, Search::Missing(_)) && self.held(chat, |held| held.had_queue) == Some(true) {
            sleep(DEQUEUE).await;
        }
        if let Some(found) = self.remembered(chat, message) {
            return Ok(found);
        }
        let stayed_idle = before.is_some() && before == turns_if_idle();
        match search {
            Search::Found(stored) if stored.status == TurnStatus::InProgress && !stayed_idle => Ok(Found::NotYet),
            Search::Found(stored) => Ok(ended_or_cut(&stored)),
            Search::Missing(_) if queued || !stayed_idle => Ok(Found::NotYet),
            Search::Missing(None) => Ok(Found::Absent),
            Search::Missing(Some(empty)) => {
                // The model's history can hold the text although the turn shows nothing.
                match self.demand("thread/revert", json!({"threadId": chat, "beforeTurnId": empty})).await {
                    // Chats in Codex's legacy format cannot be reverted.
                    Ok(_) | Err(Error { kind: Trouble::Refused, .. }) => Ok(Found::Absent),
                    Err(error) => Err(error),
                }
            }
        }
    }

    fn remembered(&self, chat: &ChatId, message: &str) -> Option<Found> {
        let among = |messages: &[String]| messages.iter().any(|id| id == message);
        self.held(chat, |held| match (&held.running, &held.last) {
            (Some(running), _) if among(&running.messages) => Some(Found::Running(running.turn.clone())),
            (_, Some((messages, report))) if among(messages) => Some(Found::Ended(report.clone())),
            _ => None,
        })?
    }

    /// Reads the newest turns in full, since a summary hides a message that was merged into a running turn.
    async fn search(&self, chat: &ChatId, message: &str) -> Result<Search, Error> {
        let newest = self.page(chat, None, 10, "full").await?;
        let is_empty = |turn: &&ThreadTurn| turn.items.is_empty() && turn.status != TurnStatus::Completed;
        let empty = newest.data.iter().take_while(is_empty).last().map(|turn| turn.id.clone());
        if let Some(turn) = turn_with(newest.data, message) {
            return Ok(Search::Found(turn));
        }
        let mut next = newest.next_cursor;
        while let Some(cursor) = next {
            let older = self.page(chat, Some(cursor.clone()), 100, "summary").await?;
            if let Some(summary) = turn_with(older.data, message) {
                // A summary has only the last part of the answer.
                let full = self.page(chat, Some(cursor), 100, "full").await?;
                return Ok(Search::Found(turn_with(full.data, message).unwrap_or(summary)));
            }
            next = older.next_cursor;
        }
        Ok(Search::Missing(empty))
    }

    async fn page(
        &self,
        chat: &ChatId,
        cursor: Option<String>,
        turns: u32,
        view: &str,
    ) -> Result<Paged<ThreadTurn>, Error> {
        let params = json!({"threadId": chat, "cursor": cursor, "limit": turns.clamp(1, 100), "itemsView": view});
        self.query("thread/turns/list", params).await
    }
}

fn turn_with(turns: Vec<ThreadTurn>, message: &str) -> Option<ThreadTurn> {
    let is_message = |item: &ThreadItem| {
        let may_be = matches!(item.content, ItemContent::UserMessage { .. }) || review::opens_review(item);
        may_be && matches!(read::item(item).body, Body::User { message: Some(id), .. } if id == message)
    };
    turns.into_iter().find(|turn| turn.items.iter().any(is_message))
}

/// For a stored turn that runs nowhere.
fn ended_or_cut(stored: &ThreadTurn) -> Found {
    let turn = read::turn(stored);
    let answer = Answer::of(&stored.items);
    let answer = answer.is_final().then(|| answer.text());
    match TurnReport::of(&turn) {
        Some(report) if stored.status != TurnStatus::Interrupted || answer.is_none() => Found::Ended(report),
        _ => Found::Cut { turn: turn.id, answer },
    }
}
