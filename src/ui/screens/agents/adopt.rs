//! The dialog in which a chat is chosen, and then adopted or forked.

use egui::{Context, Label, Sense, Ui};

use super::welcome;
use crate::base::text::excerpt;
use crate::base::{AgentId, ChatId};
use crate::model::chat::ChatInfo;
use crate::runtime::{Origin, Owner, ProjectView};
use crate::ui::screens::watching::{ChatList, Scope};
use crate::ui::theme::icon;
use crate::ui::widgets::{self, Answer, Banner, Button, Dialog, Field, Input, Row};
use crate::ui::{Cx, Job};
use crate::{msg, t};

const WIDTH: f32 = 560.0;

#[derive(Default)]
pub(super) struct Adopt {
    /// The agent that is to get another chat. Without one, a new agent is made.
    agent: Option<AgentId>,
    list: ChatList,
    scope: Scope,
    finding: Job<ChatInfo>,
    chosen: Option<ChatInfo>,
    name: String,
    giving: Job<AgentId>,
}

impl Adopt {
    pub(super) fn new(cx: &Cx, agent: Option<AgentId>, chat: Option<ChatId>) -> Box<Self> {
        let mut adopt = Box::new(Self { agent, scope: Scope::fitting(cx), ..Self::default() });
        cx.handle.list_chats(cx.backend(), false);
        if let Some(chat) = chat {
            adopt.finding.start(cx.handle.find_chat(cx.backend(), chat));
        }
        adopt
    }

    /// Whether the dialog stays open.
    pub(super) fn show(&mut self, ctx: &Context, cx: &mut Cx, known: &ProjectView) -> bool {
        if let Some(agent) = self.giving.take() {
            welcome(ctx, cx, agent);
            return false;
        }
        if let Some(chat) = self.finding.take() {
            let name = excerpt(&chat.title.replace(['[', ']'], ""), 32);
            self.name = name;
            self.chosen = Some(chat);
            self.giving = Job::default();
        }
        let agent = self.agent.as_ref().and_then(|agent| known.project.workflow.agent(agent));
        let title = agent.map_or_else(|| t!("agents-adopt"), |agent| t!("agents-change-title", name = &agent.name));
        let blocked = agent.map_or_else(|| known.may_add_agents(), |agent| known.may_let_go(agent)).err();
        let Some(chat) = self.chosen.clone() else {
            let error = blocked.or(self.finding.error.clone());
            let dialog = Dialog::new("choose chat", title).width(WIDTH).error(error.as_ref());
            let busy = self.finding.is_busy() || self.giving.is_busy();
            return dialog.busy(busy).show(ctx, |ui| self.choose(ui, cx, known)) != Answer::Cancelled;
        };

        let taken = if self.giving.is_busy() { None } else { cx.view.agent_in(&chat.id) };
        let taken =
            taken.map(|(other, agent)| msg!("agents-chat-taken", name = &agent.name, project = &other.project.name));
        // A new agent's error is shown below the field for its name.
        let failure = if agent.is_some() { self.giving.error.clone() } else { None };
        let error = blocked.clone().or(failure);
        let dialog = Dialog::new("adopt chat", title).width(WIDTH).busy(self.giving.is_busy()).error(error.as_ref());
        let dialog = match taken {
            Some(_) => dialog.confirm(t!("agents-fork")),
            None => dialog.confirm(t!("agents-adopt-action")).alternative(t!("agents-fork")),
        };
        let answer = dialog.enabled(blocked.is_none()).show(ctx, |ui| {
            let row =
                Row::new(&chat.title).icon(icon::CHAT).subtitle(chat.folder.to_string_lossy()).sense(Sense::hover());
            widgets::card_frame(ui).inner_margin(4).show(ui, |ui| {
                row.show_with(ui, |ui| {
                    if Button::bare(t!("agents-choose-other")).enabled(!self.giving.is_busy()).show(ui).clicked() {
                        self.chosen = None;
                    }
                })
            });
            if agent.is_none() {
                self.giving.field(ui, Field::new(t!("agents-name")), Input::line(&mut self.name).autofocus());
            }
            let changes = || t!("agents-adopt-changes", folder = &known.project.work_folder());
            Banner::info(taken.as_ref().map_or_else(changes, ToString::to_string)).show(ui);
            ui.add(Label::new(widgets::muted(t!("agents-fork-help"))).wrap());
        });
        match answer {
            Answer::Confirmed if taken.is_none() => self.give(cx, known, Origin::Adopt(chat.id)),
            Answer::Confirmed | Answer::Alternative => self.give(cx, known, Origin::Fork(chat.id)),
            Answer::Open | Answer::Cancelled => {}
        }
        answer != Answer::Cancelled
    }

    fn give(&mut self, cx: &Cx, known: &ProjectView, origin: Origin) {
        let owner = self.agent.clone().map_or_else(|| Owner::New(self.name.clone()), Owner::Existing);
        self.giving.start(cx.handle.give_chat(known.project.id.clone(), owner, origin));
    }

    fn choose(&mut self, ui: &mut Ui, cx: &mut Cx, known: &ProjectView) {
        let scopes = [(Scope::Project, t!("watching-scope-project")), (Scope::Everywhere, t!("watching-scope-all"))];
        let field = self.list.search_field(ui);
        if field.changed() {
            self.finding.error = None;
        }
        ui.horizontal(|ui| {
            widgets::segmented(ui, &mut self.scope, &scopes);
            let fresh = Button::bare(t!("agents-fresh-chat")).icon(icon::PLUS).enabled(!self.giving.is_busy());
            if self.agent.is_some() && fresh.show(ui).clicked() {
                self.give(cx, known, Origin::Fresh);
            }
        });
        if let Some(error) = &self.giving.error {
            widgets::error(ui, error);
        }
        let height = (ui.content_rect().height() - 330.0).clamp(120.0, 360.0);
        let list = ui.allocate_ui(egui::vec2(ui.available_width(), height), |ui| {
            ui.set_height(height);
            self.list.show(ui, cx, self.scope, &field, &mut |_, _, _| {})
        });
        if let Some(chat) = list.inner {
            // Enter has left the field, where a wrong ID would be mended.
            field.request_focus();
            self.finding.start(cx.handle.find_chat(known.project.backend, chat));
        }
    }
}
