//! Codex and Claude Code behind the one trait. A new chat goes to the backend that its agent names, and any later call
//! to the backend that has the chat. Checks and the user's own chats are Codex's.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::claude::Claude;
use super::codex::Codex;
use super::{Backend, Call, CheckControl, Error, FirstTurn, Message, Trouble, TurnSetup, done};
use crate::base::{ChatId, TurnId};
use crate::model::backend::{BackendId, NeededChat};
use crate::model::chat::{
    ChatHit, ChatInfo, CodexInfo, CommandResult, Found, Mode, ModelInfo, Page, Response, Sandbox,
};
use crate::model::run_chat::ChatCopy;
use crate::msg;

pub struct Router {
    pub codex: Arc<Codex>,
    pub claude: Claude,
}

impl Router {
    /// The backends besides Codex that this computer has.
    pub fn others_installed(&self) -> Call<Vec<BackendId>> {
        let is_installed = self.claude.is_installed();
        Box::pin(async move { Ok(if is_installed.await? { vec![BackendId::Claude] } else { Vec::new() }) })
    }
}

/// A message must never go to another vendor than its agent's.
fn need_owner(chat: &ChatId, wanted: BackendId) -> Result<(), Error> {
    if Claude::owns(chat) == (wanted == BackendId::Claude) {
        return Ok(());
    }
    Err(Error {
        kind: Trouble::Gone,
        msg: msg!("backend-other-chat", backend = wanted.capabilities().name).bad_input(),
    })
}

fn beyond_claude() -> Call<()> {
    done(Err(Error::refused(msg!("backend-cannot", backend = BackendId::Claude.capabilities().name))))
}

impl Backend for Router {
    fn ready_for(&self, chats: Vec<NeededChat>) -> Call<CodexInfo> {
        for needed in &chats {
            if let Some(Err(error)) = needed.chat.as_ref().map(|chat| need_owner(chat, needed.destination.backend)) {
                return done(Err(error));
            }
        }
        let (of_claude, of_codex): (Vec<_>, Vec<_>) =
            chats.into_iter().partition(|needed| needed.destination.backend == BackendId::Claude);
        let claude = if of_claude.is_empty() { done(Ok(())) } else { self.claude.ready() };
        let codex = self.codex.ready_for(of_codex);
        Box::pin(async move {
            let info = codex.await?;
            claude.await?;
            Ok(info)
        })
    }

    fn models(&self) -> Call<Vec<ModelInfo>> {
        self.codex.models()
    }

    fn projects(&self) -> Call<Vec<(String, PathBuf)>> {
        self.codex.projects()
    }

    fn chats(&self) -> Call<Vec<ChatInfo>> {
        self.codex.chats()
    }

    fn search(&self, words: &str) -> Call<Vec<ChatHit>> {
        let of_codex = self.codex.search(words);
        let of_claude = self.claude.search(words);
        Box::pin(async move { Ok([of_codex.await?, of_claude.await?].concat()) })
    }

    fn chat(&self, chat: &ChatId) -> Call<ChatInfo> {
        if Claude::owns(chat) { self.claude.chat(chat) } else { self.codex.chat(chat) }
    }

    fn history(&self, chat: &ChatId, cursor: Option<String>, turns: u32) -> Call<Page> {
        if Claude::owns(chat) {
            self.claude.history(chat, cursor, turns)
        } else {
            self.codex.history(chat, cursor, turns)
        }
    }

    fn create(&self, name: &str, folder: PathBuf, tools: bool) -> Call<ChatId> {
        self.codex.create(name, folder, tools)
    }

    fn create_for(&self, name: &str, first: FirstTurn) -> Call<ChatId> {
        if first.destination.backend == BackendId::Claude {
            self.claude.create(name, first.sandbox.folder)
        } else {
            self.codex.create_for(name, first)
        }
    }

    fn draft(&self, folder: PathBuf) -> Call<ChatId> {
        self.codex.draft(folder)
    }

    fn fork(&self, chat: &ChatId, last_turn: Option<TurnId>) -> Call<ChatId> {
        if Claude::owns(chat) { self.claude.fork(chat, last_turn) } else { self.codex.fork(chat, last_turn) }
    }

    fn copy(&self, copy: ChatCopy, name: &str) -> Call<ChatId> {
        // A fork that has had no turn is unknown to Claude Code, so a second one does no harm.
        if Claude::owns(&copy.source.chat) {
            self.claude.fork(&copy.source.chat, copy.source.last_turn)
        } else {
            self.codex.copy(copy, name)
        }
    }

    fn rename(&self, chat: &ChatId, name: &str) -> Call<()> {
        if Claude::owns(chat) { self.claude.rename(chat, name) } else { self.codex.rename(chat, name) }
    }

    fn archive(&self, chat: &ChatId) -> Call<()> {
        if Claude::owns(chat) { self.claude.archive(chat) } else { self.codex.archive(chat) }
    }

    fn release(&self, chat: &ChatId) -> Call<()> {
        if Claude::owns(chat) { done(Ok(())) } else { self.codex.release(chat) }
    }

    fn send(&self, chat: &ChatId, message: Message, setup: TurnSetup) -> Call<()> {
        match need_owner(chat, setup.destination.backend) {
            Err(error) => done(Err(error)),
            Ok(()) if Claude::owns(chat) && setup.mode != Mode::Work => beyond_claude(),
            Ok(()) if Claude::owns(chat) => self.claude.send(chat, message, setup),
            Ok(()) => self.codex.send(chat, message, setup),
        }
    }

    fn enqueue(&self, chat: &ChatId, message: Message) -> Call<()> {
        if Claude::owns(chat) { beyond_claude() } else { self.codex.enqueue(chat, message) }
    }

    fn compact(&self, chat: &ChatId) -> Call<()> {
        if Claude::owns(chat) { beyond_claude() } else { self.codex.compact(chat) }
    }

    fn look(&self, chat: &ChatId, message: &str) -> Call<Found> {
        if Claude::owns(chat) { self.claude.look(chat, message) } else { self.codex.look(chat, message) }
    }

    fn steer(&self, chat: &ChatId, turn: &TurnId, message: Message) -> Call<()> {
        if Claude::owns(chat) { beyond_claude() } else { self.codex.steer(chat, turn, message) }
    }

    fn interrupt(&self, chat: &ChatId) -> Call<()> {
        if Claude::owns(chat) { self.claude.interrupt(chat) } else { self.codex.interrupt(chat) }
    }

    fn respond(&self, request: u64, response: Response) -> Call<()> {
        self.codex.respond(request, response)
    }

    fn exec(&self, command: &str, sandbox: Sandbox, timeout: Duration, control: CheckControl) -> Call<CommandResult> {
        self.codex.exec(command, sandbox, timeout, control)
    }

    fn shut_down(&self) -> Call<()> {
        let claude = self.claude.shut_down();
        let codex = self.codex.shut_down();
        Box::pin(async move {
            claude.await?;
            codex.await
        })
    }
}
