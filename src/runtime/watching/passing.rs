//! Copies a chat's last answer, and pastes it into another chat as a handoff.

use std::path::PathBuf;
use std::sync::Arc;

use super::Seen;
use crate::backend::{Backend, Call, Error, Message, TurnSetup};
use crate::base::text::{excerpt, sha256};
use crate::base::{ChatId, Msg, ProjectId, Time, TurnId};
use crate::model::backend::BackendId;
use crate::model::chat::Trouble;
use crate::model::handoff::{HandoffContent, Payload, Purpose, Source};
use crate::model::order::Order;
use crate::msg;
use crate::runtime::starting::last_answer;
use crate::runtime::{Handle, Pending, ProjectView, Runtime, View, now, random_id};

const LIFETIME: Time = 60 * 60_000;

/// An answer that waits to be pasted. It lives in memory only.
#[derive(Clone, Debug)]
pub struct Copied {
    id: String,
    pub chat: ChatId,
    pub backend: BackendId,
    /// The name of the agent or the chat that gave it.
    pub from: String,
    turn: TurnId,
    pub text: String,
    pub expires: Time,
    pasted: Vec<ChatId>,
}

impl Copied {
    pub fn has_expired(&self, now: Time) -> bool {
        now >= self.expires
    }
}

/// What a chat that is no agent may do in its own folder while it works on a pasted answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PasteAccess {
    Read,
    Write,
}

/// Whether the project's run can send to the chat, or has sent to it.
fn run_uses(known: &ProjectView, chat: &ChatId) -> bool {
    known.state.open_run().is_some_and(|run| {
        let mut agents = run.graph.node_indices().filter_map(|node| run.graph.agent_at(node));
        agents.any(|agent| run.chat_of(agent).as_ref() == Some(chat))
    })
}

impl View {
    /// The copied answer, if nothing that is known here stands against pasting it into the chat.
    pub fn pastable(&self, backend: BackendId, chat: &ChatId, now: Time) -> Result<&Arc<Copied>, Msg> {
        let copied =
            self.watching.copied.as_ref().filter(|copied| copied.backend == backend && !copied.has_expired(now));
        let copied = copied.ok_or_else(|| msg!("watching-nothing-copied"))?;
        let mut handoffs = self.projects.values().flat_map(|known| &known.state.handoffs);
        if copied.chat == *chat {
            Err(msg!("watching-paste-source"))
        } else if copied.pasted.contains(chat) {
            Err(msg!("watching-paste-again"))
        } else if self.projects.values().any(|known| run_uses(known, chat)) {
            Err(msg!("watching-paste-in-run"))
        } else if handoffs.any(|handoff| handoff.chat.as_ref() == Some(chat)) {
            Err(msg!("watching-paste-busy"))
        } else {
            Ok(copied)
        }
    }

    /// The project under whose rules a pasted answer is worked on: that of the chat's agent, else the innermost that
    /// holds the chat's folder, else the one that is open.
    pub fn paste_project(&self, backend: BackendId, chat: &ChatId, open: Option<&ProjectId>) -> Option<&ProjectView> {
        let holder = || {
            let folder = &self.listing(backend).chat(chat)?.folder;
            let listed = self.projects.values().filter(|known| known.project.is_listed());
            let holders = listed.filter(|known| folder.is_within(&known.project.folder_key()));
            holders.max_by_key(|known| known.project.folder.as_os_str().len())
        };
        self.agent_in(chat).map(|(known, _)| known).or_else(holder).or_else(|| self.projects.get(open?))
    }
}

impl Handle {
    /// Copies the chat's last finished answer, and gives its text.
    pub fn copy_answer(&self, backend: BackendId, chat: ChatId) -> Pending<String> {
        self.task(|handle| async move {
            let source = handle.backend(backend).await?;
            let title = excerpt(&source.chat(&chat).await?.title, 80);
            let answer = last_answer(&*source, &chat).await?;
            let (turn, text) = answer.ok_or_else(|| msg!("watching-no-answer", name = &title))?;
            handle.keep_answer(backend, chat, title, turn, text.clone()).await?;
            Ok(text)
        })
    }

    /// Keeps this answer to be pasted. `title` names its sender, unless the chat is an agent's.
    pub fn keep_answer(
        &self,
        backend: BackendId,
        chat: ChatId,
        title: String,
        turn: TurnId,
        text: String,
    ) -> Pending<()> {
        self.with(move |runtime| {
            let from = runtime.view.agent_in(&chat).map_or(title, |(_, agent)| agent.name.clone());
            let expires = now() + LIFETIME;
            let copied = Copied { id: random_id(), chat, backend, from, turn, text, expires, pasted: Vec::new() };
            runtime.view_mut().watching.copied = Some(Arc::new(copied));
            Ok(())
        })
    }

    /// The folder that the chat works in. The list of chats shows only the project that this belongs to.
    pub fn chat_folder(&self, backend: BackendId, chat: ChatId) -> Pending<PathBuf> {
        self.task(|handle| async move {
            let source = handle.backend(backend).await?;
            Ok(source.chat(&chat).await?.folder)
        })
    }

    pub fn discard_copy(&self) {
        self.post(|runtime| runtime.view_mut().watching.copied = None);
    }

    /// Sends the copied answer to the chat, under the rules of `project` (see [`View::paste_project`]). A chat that is
    /// no agent stays in its own folder, with `access` to it.
    pub fn paste_answer(&self, project: ProjectId, chat: ChatId, access: PasteAccess) -> Pending<()> {
        self.task(|handle| async move {
            let id = project.clone();
            let target = chat.clone();
            let checked = handle.with(move |runtime| {
                let backend = runtime.project(&id)?.project.backend;
                runtime.view.pastable(backend, &target, now())?;
                Ok(runtime.backend(backend))
            });
            let backend = checked.await?;
            let (info, page) = tokio::try_join!(backend.chat(&chat), backend.history(&chat, None, 1))?;
            let sent = handle.with(move |runtime| {
                let known = runtime.project(&project)?;
                let mut copied = Copied::clone(runtime.view.pastable(known.project.backend, &chat, now())?);
                let works = |seen: &Seen| matches!(seen, Seen::Working { .. });
                let watched = runtime.view.watching.seen.get(&chat).is_some_and(works);
                let newest = page.turns.first();
                if works(&Seen::of(newest, info.updated, now()))
                    || (watched && newest.is_some_and(|turn| turn.outcome.is_none()))
                {
                    return Err(msg!("watching-paste-busy"));
                }
                let agent = known.project.workflow.agents.iter().find(|agent| agent.chat.as_ref() == Some(&chat));
                let name = copied.from.clone();
                let turn = Some(copied.turn.clone());
                let from = Source::Agent { name, status: None, chat: Some(copied.chat.clone()), turn };
                let may_write = agent.is_none() && access == PasteAccess::Write;
                let content = HandoffContent {
                    id: format!("paste-{}-{}", copied.id, &sha256(&chat)[..8]).into(),
                    purpose: Purpose::Paste,
                    agent: agent.map(|agent| agent.id.clone()).unwrap_or_default(),
                    to: agent.map_or_else(|| excerpt(&info.title, 80), |agent| agent.name.clone()),
                    chat: agent.is_none().then(|| chat.clone()),
                    payload: Payload::of(from, copied.text.clone()),
                    also_writable: if may_write { vec![info.folder] } else { Vec::new() },
                    ..HandoffContent::default()
                };
                runtime.order(&project, Order::Send(Box::new(content)))?;
                copied.pasted.push(chat);
                runtime.view_mut().watching.copied = Some(Arc::new(copied));
                Ok(())
            });
            sent.await
        })
    }
}

impl Runtime {
    /// The pasted answer that the project is sending to this chat, if the chat is no agent.
    pub(in crate::runtime) fn paste_to_plain_chat(
        &self,
        project: &ProjectId,
        chat: &ChatId,
    ) -> Option<Arc<HandoffContent>> {
        let handoffs = &self.view.projects.get(project)?.state.handoffs;
        let handoff = handoffs.iter().find(|open| open.is_under_way() && open.chat.as_ref() == Some(chat))?;
        let is_plain_paste = handoff.content.purpose == Purpose::Paste && handoff.content.agent.is_empty();
        is_plain_paste.then(|| handoff.content.clone())
    }
}

/// Codex moves a chat for good to the folder that a turn names, so this turn names the one that the chat has.
/// It may write only where the handoff allows, and not where the project's agents may.
pub(in crate::runtime) fn send_in_own_folder(
    backend: Arc<dyn Backend>,
    chat: ChatId,
    content: Arc<HandoffContent>,
    message: Message,
    mut setup: TurnSetup,
) -> Call<()> {
    Box::pin(async move {
        let folder = backend.chat(&chat).await?.folder;
        if !folder.is_dir() {
            return Err(Error { kind: Trouble::Refused, msg: msg!("folder-missing", path = &folder).bad_input() });
        }
        setup.sandbox.read_only |= !content.also_writable.contains(&folder);
        setup.sandbox.also_writable.clear();
        setup.sandbox.protected.clear();
        setup.sandbox.project = None;
        setup.sandbox.folder = folder;
        backend.send(&chat, message, setup).await
    })
}
