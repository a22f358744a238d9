//! Copies of chats for runs: of archived ones too, and only one however often it is asked for.

use serde_json::json;

use super::protocol::{Paged, Thread};
use super::server::Server;
use crate::backend::{Error, Trouble};
use crate::base::ChatId;
use crate::model::run_chat::{ChatCopy, ChatSource};

/// How many of the newest chats are searched for a copy whose reply was lost.
const SEARCHED_CHATS: u32 = 100;

impl Server {
    pub async fn copy(&self, copy: &ChatCopy, name: &str) -> Result<ChatId, Error> {
        let mark = format!("_copy_{}", copy.key);
        let earlier = if copy.is_repeated { self.find_marked(&mark).await? } else { None };
        let chat = match earlier {
            Some(chat) => chat,
            None => self.fork_even_if_archived(&copy.source, &mark).await?,
        };
        self.ask("thread/name/set", json!({"threadId": chat, "name": name})).await?;
        Ok(chat)
    }

    async fn fork_even_if_archived(&self, source: &ChatSource, mark: &str) -> Result<ChatId, Error> {
        let fork = || self.fork(&source.chat, source.last_turn.clone(), mark);
        match fork().await {
            Err(error) if error.kind == Trouble::Gone => {}
            forked => return forked,
        }
        self.ask("thread/unarchive", json!({"threadId": source.chat})).await.map_err(|error| match error.kind {
            Trouble::Refused => Error::gone(),
            _ => error,
        })?;
        let forked = fork().await;
        if let Err(error) = self.archive(&source.chat).await {
            tracing::warn!(key = %error.msg.key, "a chat that was copied has not gone back into the archive");
        }
        forked
    }

    async fn find_marked(&self, mark: &str) -> Result<Option<ChatId>, Error> {
        let params = json!({"modelProviders": [], "useStateDbOnly": true, "limit": SEARCHED_CHATS});
        let page: Paged<Thread> = self.query("thread/list", params).await?;
        for listed in page.data {
            // The list leaves the mark out.
            let thread = match self.thread(&listed.id).await {
                Ok(thread) => thread,
                Err(error) if error.kind == Trouble::Unknown => return Err(error),
                Err(_) => continue,
            };
            if thread.thread_source.is_some_and(|source| source.ends_with(mark)) {
                return Ok(Some(listed.id));
            }
        }
        Ok(None)
    }
}
