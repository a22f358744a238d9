//! The chat: an agent's history with its composer, or any other chat just for reading.

pub(super) mod attachments;
mod commands;
mod composer;
mod diff;
mod editing;
mod entries;
mod finder;
mod handoffs;
mod linked_file;
pub(super) mod mentions;
mod meters;
mod other_chats;
mod pad;
mod picker;
mod planning;
mod queue;
pub mod quota;
mod recall;
mod requests;
mod search;
mod tool_servers;
mod transcript;
pub mod work;

use egui::{Align, Key, KeyboardShortcut, Layout, Modifiers, Rect, Sides, Ui, UiBuilder};
pub use meters::effort_name;

use self::transcript::Transcript;

use self::composer::Composer;
use self::other_chats::OtherChats;
use self::requests::Requests;
use self::search::SearchDialog;
use self::tool_servers::ToolServers;
use crate::base::{ChatId, TurnId};
use crate::engine::state::Handoff;
use crate::model::backend::Capabilities;
use crate::model::chat::Mode;
use crate::model::handoff::{HandoffContent, Purpose};
use crate::model::inbox::InboxItem;
use crate::model::order::Order;
use crate::runtime::chats::{Chat, Draft};
use crate::runtime::{Pending, ProjectView, View};
use crate::t;
use crate::ui::commands::Command;
use crate::ui::theme::{self, GAP, PAD, TAB_HEIGHT, icon};
use crate::ui::widgets::{
    self, Button, Empty, MenuItem, chip, column, icon_button, is_dialog_open, sides_with, state_label, strong,
};
use crate::ui::{Cx, Intent, Page};
use crate::workflow::Agent;

const FIND: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::F);

#[derive(Default)]
pub struct ChatScreen {
    /// A chat that no agent's tab shows, and the page from which the user came to it.
    reading: Option<(ChatId, Page)>,
    other_chats: OtherChats,
    transcript: Transcript,
    requests: Requests,
    composer: Composer,
    tool_servers: ToolServers,
    search: Option<SearchDialog>,
    dock_height: f32,
    /// With its queue.
    composer_height: f32,
}

/// What is on screen: a chat, an agent, or as a rule both. An agent has no chat before its first message.
#[derive(Clone)]
struct Subject<'a> {
    chat: Option<ChatId>,
    history: Option<&'a Chat>,
    member: Option<ProjectAgent<'a>>,
    name: &'a str,
}

#[derive(Clone, Copy)]
struct ProjectAgent<'a> {
    project: &'a ProjectView,
    agent: &'a Agent,
}

impl<'a> Subject<'a> {
    fn new(view: &'a View, chat: Option<ChatId>, member: Option<ProjectAgent<'a>>) -> Self {
        let history = chat.as_ref().and_then(|chat| view.chats.known.get(chat)).map(|known| &**known);
        Self { chat, history, member, name: member.map_or("Codex", |member| &member.agent.name) }
    }

    fn is_empty(&self) -> bool {
        self.chat.is_none()
            || self.history.is_some_and(|chat| chat.loaded && chat.turns.is_empty() && chat.fault.is_none())
    }

    /// A message that joins a turn is in that turn's mode, so it has to be the one that it asks for.
    fn can_be_steered(&self, mode: Mode) -> bool {
        let fits = self.history.and_then(Chat::running).is_some_and(|turn| turn.mode() == mode && mode != Mode::Review);
        fits && self.member.is_some_and(|member| member.can(|backend| backend.takes_steering))
    }

    /// Steers the running turn with the draft if `steer`, and else puts it into the agent's queue.
    fn send(&self, cx: &Cx, member: ProjectAgent, draft: Draft, steer: bool) -> Pending<()> {
        let project = member.project.project.id.clone();
        let agent = member.agent.id.clone();
        if steer && self.can_be_steered(draft.mode) {
            cx.handle.steer(project, agent, draft)
        } else {
            cx.handle.say(project, agent, draft)
        }
    }
}

impl<'a> ProjectAgent<'a> {
    fn order(self, cx: &Cx, order: Order) -> Pending<()> {
        cx.handle.order(self.project.project.id.clone(), order)
    }

    /// Whether both the agent's backend and the project's, which may stand in for it, have this capability.
    fn can(self, has: fn(&Capabilities) -> bool) -> bool {
        has(self.agent.backend.capabilities()) && has(self.project.project.backend.capabilities())
    }

    fn compact(self, cx: &Cx) -> Pending<()> {
        self.order(cx, Order::Send(Box::new(HandoffContent::message(self.agent.id.clone(), Purpose::Compact, ""))))
    }

    fn handoffs(self) -> impl Iterator<Item = &'a Handoff> {
        self.project.state.handoffs.iter().filter(move |handoff| handoff.content.agent == self.agent.id)
    }

    fn inbox_items(self) -> impl Iterator<Item = &'a InboxItem> {
        self.project
            .state
            .inbox_items
            .iter()
            .filter(move |inbox_item| inbox_item.agent.as_ref() == Some(&self.agent.id))
    }
}

/// Whether these keys were pressed while no dialog is open.
fn pressed(ui: &Ui, keys: KeyboardShortcut) -> bool {
    !is_dialog_open(ui) && ui.input_mut(|input| input.consume_shortcut(&keys))
}

impl ChatScreen {
    pub fn on_intent(&mut self, intent: &Intent, cx: &mut Cx) {
        match intent {
            Intent::ShowChat { chat, turn } => self.go_to(chat, turn.clone(), cx),
            Intent::Command(Command::SearchChats) => self.search = Some(SearchDialog::default()),
            _ => {}
        }
    }

    fn go_to(&mut self, chat: &ChatId, turn: Option<TurnId>, cx: &mut Cx) {
        if let Some((known, agent)) = cx.view.agent_showing(chat) {
            cx.nav.project = Some(known.project.id.clone());
            cx.nav.agent = Some(agent.id.clone());
            cx.nav.page = Page::Chat;
        } else {
            let from = self.reading.take().map_or(cx.nav.page, |(_, from)| from);
            self.reading = Some((chat.clone(), from));
            cx.nav.page = Page::Chats;
        }
        self.transcript.go_to(chat, turn);
    }

    /// Whether it takes the place of the list of chats, to show one that is no agent's.
    pub fn is_reading(&self) -> bool {
        self.reading.is_some()
    }

    pub fn dialogs(&mut self, ctx: &egui::Context, cx: &mut Cx) {
        self.tend(ctx, cx);
        match self.search.as_mut().map(|dialog| dialog.show(ctx, cx)) {
            None | Some(search::Outcome::Open) => {}
            Some(search::Outcome::Closed) => self.search = None,
            Some(search::Outcome::Chosen { chat, words }) => {
                self.search = None;
                self.go_to(&chat, None, cx);
                self.transcript.finder.look_for(words);
                ctx.request_repaint();
            }
        }
    }

    fn tend(&mut self, ctx: &egui::Context, cx: &Cx) {
        self.reading.take_if(|_| cx.nav.page != Page::Chats);
        self.composer.tend(ctx, cx);
    }

    /// `cards` adds to what stands above the composer, and is given the page's height.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx, cards: impl FnOnce(&mut Ui, &mut Cx, f32)) {
        self.tend(ui, cx);
        let subject = match (&self.reading, cx.project(), cx.agent()) {
            (Some((chat, _)), ..) => Subject::new(cx.view, Some(chat.clone()), None),
            (None, Some(project), Some(agent)) => {
                Subject::new(cx.view, project.shown_chat(agent), Some(ProjectAgent { project, agent }))
            }
            (None, ..) => return no_agents(ui, cx),
        };
        let page = ui.available_rect_before_wrap();
        let (top, rest) = page.split_top_bottom_at_y(page.top() + TAB_HEIGHT + GAP / 2.0);
        self.header(
            &mut ui.new_child(UiBuilder::new().id_salt("header").max_rect(top.shrink2([PAD, 0.0].into()))),
            cx,
            &subject,
        );
        ui.painter().hline(page.x_range(), top.bottom() - 0.5, theme::tokens(ui).hairline_stroke());

        // The dock is drawn first, so that Shift+Tab leads from the composer to a request and not through the history.
        let (middle, bottom) = rest.split_top_bottom_at_y((rest.bottom() - self.dock_height - PAD).round());
        let place = Rect::from_x_y_ranges(column(page.x_range()), bottom.top()..=bottom.top() + page.height());
        let mut dock =
            ui.new_child(UiBuilder::new().id_salt("dock").max_rect(place).layout(Layout::top_down(Align::Min)));
        cards(&mut dock, cx, page.height());
        if let Some(chat) = subject.member.and_then(|member| self.other_chats.note(&mut dock, &subject, member)) {
            cx.ask(Intent::ShowChat { chat, turn: None });
        }
        if let Some(run) = subject.member.and_then(|member| other_chats::copy_note(&mut dock, cx, member)) {
            cx.ask(run);
        }
        let room = rest.height() - (dock.cursor().top() - place.top()) - self.composer_height - 4.0 * PAD;
        if self.requests.show(&mut dock, cx, &subject, room) {
            self.composer.focus();
        }
        let composer_top = dock.cursor().top();
        match subject.member {
            Some(member) => {
                if self.composer.show(&mut dock, cx, &subject, member) {
                    self.transcript.follow();
                }
            }
            None => reading_note(&mut dock, cx, &subject),
        }
        self.composer_height = dock.min_rect().bottom() - composer_top;
        if (dock.min_rect().height() - self.dock_height).abs() > 0.5 {
            self.dock_height = dock.min_rect().height();
            ui.request_discard("the composer's height changed");
            ui.request_repaint();
        }
        let dialog_closed = self.transcript.show(
            &mut ui.new_child(
                UiBuilder::new().id_salt("history").max_rect(middle.with_max_y(middle.bottom() - GAP / 2.0)),
            ),
            cx,
            &subject,
        );
        if dialog_closed {
            self.composer.focus();
            ui.request_repaint();
        }
        ui.advance_cursor_after_rect(page);
    }

    fn header(&mut self, ui: &mut Ui, cx: &mut Cx, subject: &Subject) {
        let view = cx.view;
        let tokens = theme::tokens(ui);
        let state =
            subject.member.map(|member| super::rail::agent_state_anywhere(ui, cx, member.project, member.agent));
        let listed =
            subject.chat.as_ref().and_then(|chat| view.listings.values().find_map(|listing| listing.chat(chat)));
        let left = |ui: &mut Ui| {
            let back = state.is_none() && icon_button(ui, icon::ARROW_LEFT, t!("chat-back")).clicked();
            let title = match listed {
                Some(listed) if state.is_none() => &listed.title,
                _ => subject.name,
            };
            ui.scope(|ui| {
                ui.set_max_width((ui.available_width() - 150.0).max(80.0));
                ui.label(strong(title));
            });
            match state {
                Some((mark, word)) => state_label(ui, mark, word),
                None => chip(ui, t!("chat-read-only"), tokens.muted),
            };
            back
        };
        let right = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            if let Some(chat) = &subject.chat {
                widgets::more_menu(ui, t!("chat-more"), |ui| {
                    super::watching::menu_items(ui, cx, chat);
                    if MenuItem::new(t!("chat-reload")).icon(icon::ARROW_CLOCKWISE).show(ui).clicked() {
                        cx.handle.show_chat(chat.clone());
                    }
                    let search = Command::SearchChats.spec();
                    if MenuItem::new(search.label.to_string()).icon(search.icon).keys(search.keys).show(ui).clicked() {
                        cx.ask(Intent::Command(search.command));
                    }
                });
                let find = Button::icon_only(icon::MAGNIFYING_GLASS, t!("chat-find")).keys(FIND);
                if find.selected(self.transcript.finder.is_open()).show(ui).clicked() {
                    self.transcript.finder.toggle();
                }
            }
            if subject.member.is_some_and(|member| member.can(|backend| backend.has_tool_servers)) {
                self.tool_servers.button(ui, cx, subject.chat.as_ref());
            }
            if let Some(chat) = subject.member.and_then(|member| self.other_chats.buttons(ui, cx, subject, member)) {
                cx.ask(Intent::ShowChat { chat, turn: None });
            }
        };
        let height = ui.available_height();
        if sides_with(ui, Sides::new().height(height).shrink_left().truncate(), left, right).0 {
            cx.nav.page = self.reading.take().map_or(Page::Chat, |(_, from)| from);
        }
    }
}

fn reading_note(ui: &mut Ui, cx: &mut Cx, subject: &Subject) {
    widgets::card_frame(ui).inner_margin(egui::vec2(PAD, GAP)).show(ui, |ui| {
        let adopt = |ui: &mut Ui| {
            // The chat of an ended run is archived, and so is not listed.
            let is_free =
                |chat: &ChatId| cx.view.listing(cx.backend()).chat(chat).is_some() && cx.view.agent_in(chat).is_none();
            if let Some(chat) = subject.chat.clone().filter(|chat| cx.project().is_some() && is_free(chat))
                && Button::filled(t!("chat-adopt-this")).icon(icon::LINK).show(ui).clicked()
            {
                cx.ask(Intent::Adopt(chat));
            }
        };
        widgets::sides(ui, |ui| ui.label(widgets::muted(t!("chat-reading"))), adopt);
    });
}

fn no_agents(ui: &mut Ui, cx: &mut Cx) {
    Empty::new(icon::CHATS_CIRCLE, t!("chat-no-agents")).text(t!("chat-no-agents-text")).show_with(ui, |ui| {
        if Button::filled(t!("agents-create-one")).icon(icon::PLUS).show(ui).clicked() {
            cx.ask(Intent::Command(Command::NewAgent));
        }
        if Button::bare(t!("chat-adopt")).icon(icon::LINK).show(ui).clicked() {
            cx.ask(Intent::Command(Command::AdoptChat));
        }
        if Button::bare(t!("chat-template")).icon(icon::SQUARES_FOUR).show(ui).clicked() {
            cx.nav.page = crate::ui::Page::Workflow;
        }
    });
}
