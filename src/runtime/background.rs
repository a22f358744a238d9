//! Commands that go on after their agent's answer, such as a server that it started for the user.
//!
//! Codex ends them when their chat is released. The window therefore keeps such a chat until they have ended. The
//! command line, where nobody could end them, releases it as ever and says so.

use std::collections::HashMap;

use super::{Handle, Pending, Runtime, now};
use crate::backend::{Backend, ChatEvent, Event, Trouble};
use crate::base::text::excerpt;
use crate::base::{ChatId, ProjectId, Time};
use crate::model::backend::BackendId;
use crate::model::chat::{Body, Outcome};
use crate::msg;

/// How often, in milliseconds, the list is compared with Codex's. Not every end of a command has an event.
const COMPARE_EVERY: i64 = 3000;

#[derive(Clone)]
pub struct BackgroundCommand {
    pub chat: ChatId,
    /// The item in which the chat shows it.
    pub item: String,
    pub command: String,
    pub since: Time,
    pub project: Option<ProjectId>,
    /// The agent's name, or empty.
    pub agent: String,
}

#[derive(Default)]
pub(super) struct Background {
    /// For each chat with a running turn, the commands that it has begun and that have not ended.
    turns: HashMap<ChatId, Vec<BackgroundCommand>>,
    /// The chats whose release has been put off.
    kept: Vec<ChatId>,
    last_compared: Time,
}

impl Handle {
    pub fn end_background_command(&self, chat: ChatId, item: String) -> Pending<()> {
        self.task(|handle| async move {
            let codex = handle.with(|runtime| Ok(runtime.codex())).await?;
            codex.end_background_command(&chat, item.clone()).await?;
            let forget = move |runtime: &mut Runtime| {
                runtime.forget_background(&chat, &item);
                Ok(())
            };
            handle.with(forget).await
        })
    }
}

impl Runtime {
    /// It must see a turn's end before the engine does, which closes the handoff that names the agent.
    pub(super) fn background_on_backend(&mut self, backend: BackendId, event: &Event) {
        match event {
            _ if !backend.capabilities().has_link => {}
            Event::Lost => {
                self.background = Background::default();
                self.view_mut().background.clear();
            }
            Event::Chat(chat, ChatEvent::TurnStarted { .. }) => {
                self.background.turns.insert(chat.clone(), Vec::new());
            }
            Event::Chat(chat, ChatEvent::Item { item, done, .. }) => match &item.body {
                Body::Command { .. } if *done => self.forget_background(chat, &item.id),
                Body::Command { command, .. } => self.note_command(chat, &item.id, command),
                _ => {}
            },
            Event::Chat(chat, ChatEvent::TurnEnded(report)) => {
                let left = self.background.turns.remove(chat).unwrap_or_default();
                if self.options.window.is_some() && !left.is_empty() {
                    self.view_mut().background.extend(left);
                } else if report.outcome != Outcome::Interrupted {
                    for command in &left {
                        self.tell_that_it_ends(command);
                    }
                }
            }
            _ => {}
        }
    }

    fn note_command(&mut self, chat: &ChatId, item: &str, command: &str) {
        let mut driven = self.view.projects.values().filter(|view| view.driven_here);
        let owner = driven.find_map(|view| {
            let handoff = view.state.handoffs.iter().find(|handoff| handoff.chat.as_ref() == Some(chat))?;
            Some((view.project.id.clone(), handoff.content.to.clone()))
        });
        let (project, agent) = owner.unzip();
        if let Some(open) = self.background.turns.get_mut(chat) {
            open.push(BackgroundCommand {
                chat: chat.clone(),
                item: item.to_owned(),
                command: command.to_owned(),
                since: now(),
                project,
                agent: agent.unwrap_or_default(),
            });
        }
    }

    fn tell_that_it_ends(&mut self, left: &BackgroundCommand) {
        if let Some(project) = &left.project {
            let note = msg!("background-ends-with-run", name = &left.agent, command = excerpt(&left.command, 200));
            self.log(project, note, false);
        }
    }

    fn forget_background(&mut self, chat: &ChatId, item: &str) {
        let is_it = |command: &BackgroundCommand| command.chat == *chat && command.item == item;
        if let Some(open) = self.background.turns.get_mut(chat) {
            open.retain(|command| !is_it(command));
        }
        if self.view.background.iter().any(is_it) {
            self.view_mut().background.retain(|command| !is_it(command));
        }
    }

    fn has_background(&self, chat: &ChatId) -> bool {
        self.view.background.iter().any(|command| command.chat == *chat)
    }

    /// Whether the chat has to stay held. It is then released when its last command has ended.
    pub(super) fn keeps_for_background(&mut self, chat: &ChatId) -> bool {
        let keeps = self.has_background(chat);
        if keeps && !self.background.kept.contains(chat) {
            self.background.kept.push(chat.clone());
        }
        keeps
    }

    pub(super) fn background_on_poll(&mut self) {
        for chat in std::mem::take(&mut self.background.kept) {
            if self.has_background(&chat) || self.background.turns.contains_key(&chat) {
                self.background.kept.push(chat);
            } else if self.drivers.active.values().all(|driver| !driver.chats.contains(&chat)) {
                drop(self.codex().release(&chat));
            }
        }
        if (now() - self.background.last_compared).abs() >= COMPARE_EVERY {
            self.background.last_compared = now();
            for listed in self.view.background.clone() {
                self.forget_if_ended(listed);
            }
        }
    }

    fn forget_if_ended(&mut self, listed: BackgroundCommand) {
        let running = self.codex().background_commands(&listed.chat);
        self.handle.then(running, move |runtime, running| {
            let has_ended = match running {
                Ok(items) => !items.contains(&listed.item),
                Err(error) => error.kind == Trouble::Gone,
            };
            if has_ended {
                runtime.forget_background(&listed.chat, &listed.item);
            }
        });
    }
}
