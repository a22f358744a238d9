//! The chat in the whole window, on the real Codex.

mod commands;
mod editing;
mod finding;
mod history;
mod other_chats;
mod requests;
mod type_ahead;
mod writing;

use codex_orchestrator::base::{AgentId, ChatId, ProjectId, TurnId};
use codex_orchestrator::model::chat::Outcome;
use codex_orchestrator::model::project::WriteScope;
use codex_orchestrator::runtime::{Origin, Owner};
use codex_orchestrator::ui::Intent;
use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use crate::lab::Stage;
use crate::lab::window::Window;

/// A window that shows the chat of the agent Builder.
pub struct ChatWindow {
    pub window: Window,
    project: ProjectId,
}

impl ChatWindow {
    pub fn open(stage: &Stage) -> Self {
        let window = Window::open(stage.options());
        let project = window.handle.open_project(stage.project.clone(), Some(WriteScope::Workspace));
        let mut chat_window = Self { project: project.wait().unwrap().unwrap(), window };
        if chat_window.window.handle.view().projects[&chat_window.project].project.workflow.agents.is_empty() {
            chat_window.window.wait_for("No agents yet");
            chat_window.add("Builder");
        }
        chat_window.window.wait("the composer", |window| window.control("Message").is_some());
        chat_window
    }

    fn add(&mut self, name: &str) -> AgentId {
        self.window.handle.give_chat(self.project.clone(), Owner::New(name.into()), Origin::Fresh).wait().unwrap()
    }

    /// Types wherever the caret is, and presses Enter.
    pub fn say(&mut self, text: &str) {
        self.window.write(text);
        self.window.key(Modifiers::NONE, Key::Enter);
        self.window.wait("the draft to leave", |window| draft(window).is_empty());
    }

    /// Until the shown chat has this many ended turns, and nothing is under way. Gives the last one's outcome.
    fn ended(&mut self, turns: usize) -> Outcome {
        let mut last = None;
        self.window.until(|view| {
            let Some(chat) = view.chats.shown.as_ref().map(|chat| &view.chats.known[chat]) else { return false };
            let outcomes: Vec<_> = chat.turns.iter().filter_map(|turn| turn.outcome.clone()).collect();
            last = outcomes.last().cloned();
            outcomes.len() == turns && view.projects.values().all(|known| !known.state.is_live())
        });
        last.unwrap()
    }

    fn show(&mut self, chat: &ChatId, turn: Option<TurnId>) {
        self.window.nav().intents.push(Intent::ShowChat { chat: chat.clone(), turn });
        self.window.until(|view| view.chats.shown.as_ref() == Some(chat) && view.chats.known[chat].loaded);
    }
}

fn draft(window: &Window) -> String {
    window.control("Message").and_then(|field| field.value()).unwrap_or_default()
}

/// Whether this text lies inside the window, and not merely drawn ahead of it.
fn in_view(window: &Window, text: &str) -> bool {
    window.harness.query_all_by_label(text).any(|node| (110.0..700.0).contains(&node.rect().top()))
}
