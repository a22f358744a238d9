//! A request about one chat that Codex leaves unanswered while it answers others.
//!
//! Such a request could still take effect, and only the end of the process rules that out. But that would cut every
//! other turn. So while others work, only this chat is closed to us, until the reply comes or the process can be ended.

use serde_json::{Value, json};

use super::server::{Ending, Server};
use crate::backend::{Error, Trouble};
use crate::base::{ChatId, Msg};

pub struct Unanswered {
    pub request: u64,
    pub why: Msg,
}

pub fn chat_of(params: &Value) -> Option<ChatId> {
    params.get("threadId")?.as_str().map(ChatId::from)
}

impl Server {
    fn others_work(&self, chat: &ChatId) -> bool {
        let state = self.state();
        !state.checks.is_empty() || state.chats.iter().any(|(other, held)| other != chat && held.is_busy())
    }

    /// Whether the process may live on, with the chat closed. A hung one is ended by its next pulse.
    pub(super) fn close_chat(&self, chat: ChatId, unanswered: Unanswered) -> bool {
        if !self.others_work(&chat) {
            return false;
        }
        let mut state = self.state();
        // The reply may have come this very moment.
        if state.waiting.contains_key(&unanswered.request) {
            state.unanswered.insert(chat, unanswered);
        }
        true
    }

    /// Fails while the chat is closed. If nothing else works, it ends the process, which opens the chat again.
    pub(super) async fn refuse_closed_chat(&self, chat: &ChatId) -> Result<(), Error> {
        let Some(msg) = self.state().unanswered.get(chat).map(|unanswered| unanswered.why.clone()) else {
            return Ok(());
        };
        if self.others_work(chat) {
            return Err(Error::refused(msg));
        }
        self.end(Ending::Fault(msg.clone())).await;
        Err(Error { kind: Trouble::Unknown, msg })
    }

    /// Opens the chat whose reply this is. A turn that has begun so late is interrupted, since its run may be over.
    pub(super) fn on_late_reply(&self, request: u64, result: &Value) {
        let opened = self.state().unanswered.extract_if(|_, unanswered| unanswered.request == request).next();
        if let (Some((chat, _)), Some(turn)) = (opened, result.pointer("/turn/id")) {
            let params = json!({"threadId": chat, "turnId": turn});
            self.write(&json!({"id": format!("late-{request}"), "method": "turn/interrupt", "params": params}));
        }
    }
}
