//! The chats that Codex has in a project's folder, offered while the project has no agents.

use egui::{Label, Ui};

use crate::base::text::{excerpt, same_name};
use crate::base::{AgentId, ChatId, ProjectId};
use crate::runtime::{ListedChat, Origin, Owner, ProjectView};
use crate::t;
use crate::ui::theme::{GAP, icon};
use crate::ui::widgets::{self, Button, Row};
use crate::ui::{Cx, Job};
use crate::workflow::Workflow;

/// Older ones are found by the search in the dialog that adopts one chat.
const MOST_SHOWN: usize = 12;

#[derive(Default)]
pub struct ExistingChats {
    project: ProjectId,
    /// Each chat leaves this list when it has been adopted.
    ticked: Vec<ChatId>,
    adopting: Job<AgentId>,
}

impl ExistingChats {
    /// Draws nothing if there is nothing to offer.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx, known: &ProjectView) {
        if self.project != known.project.id {
            *self = Self { project: known.project.id.clone(), ..Self::default() };
        }
        if let Some(agent) = self.adopting.take() {
            cx.nav.agent.get_or_insert(agent);
            self.ticked.remove(0);
            self.adopt_next(cx, known);
        }
        if !known.project.workflow.agents.is_empty() && !self.adopting.is_busy() && self.adopting.error.is_none() {
            return;
        }
        let folder = known.project.folder_key();
        let listed = cx.view.listing(cx.backend()).chats.iter();
        let free = listed.filter(|chat| chat.folder.is_within(&folder) && cx.view.agent_in(&chat.id).is_none());
        let chats: Vec<&ListedChat> = free.take(MOST_SHOWN).collect();
        if chats.is_empty() {
            return;
        }
        ui.add_space(GAP);
        ui.add(Label::new(widgets::caption(t!("agents-existing"))).wrap());
        for chat in chats {
            self.row(ui, chat);
        }
        self.footer(ui, cx, known);
    }

    fn row(&mut self, ui: &mut Ui, chat: &ListedChat) {
        let is_ticked = self.ticked.contains(&chat.id);
        let row = Row::new(&chat.title).icon(if is_ticked { icon::CHECK_SQUARE } else { icon::SQUARE });
        if !row.selected(is_ticked).show(ui).clicked() || self.adopting.is_busy() {
            return;
        }
        self.adopting.error = None;
        if is_ticked {
            self.ticked.retain(|ticked| *ticked != chat.id);
        } else {
            self.ticked.push(chat.id.clone());
        }
    }

    fn footer(&mut self, ui: &mut Ui, cx: &Cx, known: &ProjectView) {
        ui.add_space(GAP / 2.0);
        if let Some(error) = &self.adopting.error {
            widgets::error(ui, error);
        }
        if !self.ticked.is_empty() {
            let changes = t!("agents-adopt-changes", folder = &known.project.work_folder());
            ui.add(Label::new(widgets::caption(changes)).wrap());
            ui.add_space(GAP / 2.0);
        }
        let button = Button::filled(t!("agents-adopt-ticked")).icon(icon::LINK);
        if button.enabled(!self.ticked.is_empty() && !self.adopting.is_busy()).show(ui).clicked() {
            self.adopt_next(cx, known);
        }
    }

    /// One at a time, so that each name is chosen knowing those before it.
    fn adopt_next(&mut self, cx: &Cx, known: &ProjectView) {
        let Some(chat) = self.ticked.first() else { return };
        let title = cx.view.listing(cx.backend()).chat(chat).map_or("Agent", |listed| &listed.title);
        // The frame's view may be older than the adoption that has just ended.
        let view = cx.handle.view();
        let team = &view.projects.get(&self.project).unwrap_or(known).project.workflow;
        let owner = Owner::New(free_name(team, title));
        self.adopting.start(cx.handle.give_chat(self.project.clone(), owner, Origin::Adopt(chat.clone())));
    }
}

fn free_name(team: &Workflow, title: &str) -> String {
    let stem = excerpt(&title.replace(['[', ']'], ""), 28);
    let mut name = stem.clone();
    let mut number = 1;
    while team.agents.iter().any(|agent| same_name(&agent.name, &name)) {
        number += 1;
        name = format!("{stem} {number}");
    }
    name
}
