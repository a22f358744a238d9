//! The Chats page: all of the user's Codex chats, those that are watched, and their completions.

mod actions;
mod column;
mod list;

pub use actions::{ChatIntent, copyable, menu_items};
use egui::{Align, Context, DragAndDrop, Frame, Layout, ScrollArea, Sense, Ui, UiBuilder};
pub use list::{ChatList, Scope};

use crate::base::ChatId;
use crate::base::text::excerpt;
use crate::runtime::{Completion, Copied};
use crate::ui::commands::Command;
use crate::ui::presence::Presence;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::{self, Button, Empty, MenuItem, Row, State, icon_button};
use crate::ui::{Cx, Intent};
use crate::{i18n, t};

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Chats(Scope),
    Watched,
    Activity,
}

#[derive(Default)]
pub struct Watching {
    /// `None` until the user chooses.
    tab: Option<Tab>,
    list: ChatList,
    actions: actions::Actions,
    /// The dialog in which narrow mode's user chooses chats to watch.
    choosing: Option<ChatList>,
    /// The page counts as out of sight while the window lacks the focus.
    presence: Presence,
}

impl Watching {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let backend = cx.backend();
        if ui.input(|input| input.focused) && self.presence.has_appeared(ui) {
            cx.handle.list_chats(backend, false);
        }
        let listing = cx.view.listing(backend);
        let mut tab = match self.tab.unwrap_or_else(|| Tab::Chats(Scope::fitting(cx))) {
            Tab::Chats(_) if cx.project().is_none() => Tab::Chats(Scope::Everywhere),
            tab => tab,
        };
        let watched = watches(cx).len();
        let tabs = [
            (Tab::Chats(Scope::Project), t!("watching-scope-project")),
            (Tab::Chats(Scope::Everywhere), t!("watching-scope-all")),
            (Tab::Watched, t!("watching-tab-watched", count = watched)),
            (Tab::Activity, t!("watching-tab-activity")),
        ];
        let side = ((ui.available_width() - 900.0) / 2.0).max(PAD);
        let mut area = ui.available_rect_before_wrap().shrink2(egui::vec2(side, PAD));
        // Below the list, so that no row moves under the pointer when it appears.
        if let Some(answer) = cx.view.watching.copied.as_ref().filter(|copied| copied.backend == backend) {
            let bar = area.with_min_y(area.bottom() - Row::height(ui, true));
            copied(&mut ui.new_child(UiBuilder::new().id(ui.id().with("copied")).max_rect(bar)), cx, answer);
            area.max.y = bar.top() - GAP;
        }
        ui.scope_builder(UiBuilder::new().id(ui.id().with("chats")).max_rect(area), |ui| {
            ui.horizontal(|ui| {
                let chose = widgets::segmented(ui, &mut tab, &tabs[usize::from(cx.project().is_none())..]).changed();
                self.tab = (chose || self.tab.is_some() || listing.read.is_some()).then_some(tab);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    tools(ui, cx, tab);
                    Command::SearchChats.offer(ui, cx, Command::SearchChats.icon_button());
                });
            });
            let chosen = match tab {
                Tab::Chats(scope) => {
                    let field = self.list.search_field(ui);
                    self.list
                        .show(ui, cx, scope, &field, &mut buttons)
                        .map(|chat| Intent::ShowChat { chat, turn: None })
                }
                Tab::Watched => watched_chats(ui, cx),
                Tab::Activity => activity(ui, cx),
            };
            cx.nav.intents.extend(chosen);
        });
    }

    pub fn on_intent(&mut self, intent: &Intent, cx: &mut Cx) {
        if let Intent::Chat(chat, intent) = intent {
            self.actions.start(cx, chat, *intent);
        }
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx) {
        self.choosing.take_if(|list| column::choose(ctx, cx, list) != widgets::Answer::Open);
        self.actions.dialogs(ctx, cx);
    }
}

fn tools(ui: &mut Ui, cx: &Cx, tab: Tab) {
    match tab {
        Tab::Chats(_) if cx.view.listing(cx.backend()).reading => {
            ui.add_space(GAP - 2.0);
            widgets::state_mark(ui, State::Running, t!("watching-loading"));
        }
        Tab::Chats(_) => {
            if icon_button(ui, icon::ARROWS_CLOCKWISE, t!("watching-refresh")).clicked() {
                cx.handle.list_chats(cx.backend(), true);
            }
        }
        Tab::Activity => {
            let clear = Button::icon_only(icon::BROOM, t!("watching-clear"));
            if clear.enabled(!cx.view.watching.watches.activity.is_empty()).show(ui).clicked() {
                cx.handle.clear_activity();
            }
        }
        Tab::Watched => {}
    }
}

/// The answer that waits to be pasted.
fn copied(ui: &mut Ui, cx: &Cx, copied: &Copied) {
    let tokens = theme::tokens(ui);
    let row = Row::new(t!("watching-copied", name = &copied.from)).coloured_icon(icon::CLIPBOARD_TEXT, tokens.accent);
    let until = t!("watching-copied-until", time = i18n::moment(copied.expires, cx.now));
    let row = row.subtitle(excerpt(&copied.text, 200)).sense(Sense::hover());
    Frame::new().fill(tokens.tint(tokens.accent)).corner_radius(theme::CARD_RADIUS).show(ui, |ui| {
        row.show_with(ui, |ui| {
            if icon_button(ui, icon::X, t!("watching-discard")).clicked() {
                cx.handle.discard_copy();
            }
            if list::is_roomy(ui) {
                ui.label(widgets::caption(until));
            }
        })
    });
}

/// The controls at the end of a chat's row.
fn buttons(ui: &mut Ui, cx: &mut Cx, chat: &ChatId) {
    buttons_with(ui, cx, chat, |_, _| ());
}

/// `more_items` adds to the row's menu.
fn buttons_with(ui: &mut Ui, cx: &mut Cx, chat: &ChatId, more_items: impl FnOnce(&mut Ui, &Cx)) {
    ui.spacing_mut().item_spacing.x = 0.0;
    widgets::more_menu(ui, t!("watching-actions"), |ui| {
        menu_items(ui, cx, chat);
        more_items(ui, cx);
    });
    let mut offers = Vec::new();
    if list::is_roomy(ui) {
        let (watch, icon, label) = actions::watch_toggle(cx, chat);
        offers.push((watch, Button::icon_only(icon, label)));
    }
    offers.push((ChatIntent::Copy, Button::icon_only(icon::COPY, t!("watching-copy"))));
    if cx.view.watching.copied.is_some() {
        let paste = Button::icon_only(icon::CLIPBOARD_TEXT, t!("watching-paste"));
        offers.push(match cx.view.pastable(cx.backend(), chat, cx.now) {
            Ok(_) => (ChatIntent::Paste, paste.colour(theme::tokens(ui).accent)),
            Err(why) => (ChatIntent::Paste, paste.enabled(false).tooltip(why.to_string())),
        });
    }
    for (intent, button) in offers {
        if button.show(ui).clicked() {
            cx.ask(Intent::Chat(chat.clone(), intent));
        }
    }
    ui.add_space(GAP);
}

/// Draws the rows in view, and gives what a click on one asks for.
fn rows(ui: &mut Ui, id: &str, count: usize, mut row: impl FnMut(&mut Ui, usize) -> Option<Intent>) -> Option<Intent> {
    ui.spacing_mut().item_spacing.y = 0.0;
    let scroll = ScrollArea::vertical().id_salt(id).auto_shrink(false);
    let shown = scroll.show_rows(ui, Row::height(ui, true), count, |ui, places| {
        places.fold(None, |chosen, place| ui.push_id(place, |ui| row(ui, place)).inner.or(chosen))
    });
    shown.inner
}

fn watched_chats(ui: &mut Ui, cx: &mut Cx) -> Option<Intent> {
    let watches = watches(cx);
    if watches.is_empty() {
        Empty::new(icon::EYE, t!("watching-no-watches")).text(t!("watching-no-watches-text")).show(ui);
        return None;
    }
    rows(ui, "watched", watches.len(), |ui, place| watched_row(ui, cx, &watches, place))
}

/// Those of the chosen project's backend, with their titles, in the user's order.
fn watches<'a>(cx: &Cx<'a>) -> Vec<(&'a ChatId, &'a str)> {
    let own = cx.view.watching.watches.chats.iter().filter(|watch| watch.backend == cx.backend());
    own.map(|watch| (&watch.chat, &*watch.title)).collect()
}

fn watched_row(ui: &mut Ui, cx: &mut Cx, watches: &[(&ChatId, &str)], place: usize) -> Option<Intent> {
    let (chat, title) = watches[place];
    let moves = |ui: &mut Ui, cx: &Cx| {
        widgets::divider(ui);
        let above = place.checked_sub(1).map(|above| watches[above]);
        let below = watches.get(place + 1).copied();
        let ways = [
            (icon::ARROW_UP, t!("agents-move-up"), above, false),
            (icon::ARROW_DOWN, t!("agents-move-down"), below, true),
        ];
        for (icon, label, neighbour, is_below) in ways {
            let item = MenuItem::new(label).icon(icon).enabled(neighbour.is_some()).show(ui);
            if let Some((neighbour, _)) = neighbour
                && item.clicked()
            {
                cx.handle.move_watch(chat.clone(), neighbour.clone(), is_below);
            }
        }
    };
    let mut trailing = |ui: &mut Ui, cx: &mut Cx, chat: &ChatId| buttons_with(ui, cx, chat, moves);
    let is_dragged = DragAndDrop::payload::<ChatId>(ui).is_some_and(|dragged| *dragged == *chat);
    let style = |row: Row| row.selected(is_dragged).sense(Sense::click_and_drag());
    let row = list::chat_row(ui, cx, (chat, title), &style, &mut trailing);
    if let Some(dropped) = widgets::reorder(ui, &row, chat) {
        cx.handle.move_watch(ChatId::clone(&dropped.key), chat.clone(), dropped.is_below);
    }
    row.clicked().then(|| Intent::ShowChat { chat: chat.clone(), turn: None })
}

/// How the turn ended, and when.
fn ending(completion: &Completion) -> (State, String) {
    let time = i18n::date_time(completion.at);
    if completion.finished {
        (State::Done, t!("watching-finished", time = time))
    } else {
        (State::Failed, t!("watching-aborted", time = time))
    }
}

fn activity(ui: &mut Ui, cx: &Cx) -> Option<Intent> {
    let activity = &cx.view.watching.watches.activity;
    if activity.is_empty() {
        Empty::new(icon::PULSE, t!("watching-no-activity")).text(t!("watching-no-activity-text")).show(ui);
        return None;
    }
    rows(ui, "activity", activity.len(), |ui, place| completion_row(ui, &activity[place]))
}

fn completion_row(ui: &mut Ui, completion: &Completion) -> Option<Intent> {
    let (state, words) = ending(completion);
    let row = Row::new(&completion.title).mark(state).subtitle(words).show(ui);
    row.clicked().then(|| Intent::ShowChat { chat: completion.chat.clone(), turn: Some(completion.turn.clone()) })
}
