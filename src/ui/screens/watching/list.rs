//! A searchable list of chats that draws only the rows in view.

use std::sync::Arc;

use egui::{Rect, Response, ScrollArea, Ui, vec2};

use crate::base::ChatId;
use crate::base::text::fold;
use crate::model::chat::{Link, parse_chat};
use crate::runtime::{ListedChat, Listing, Seen};
use crate::ui::Cx;
use crate::ui::theme::{self, icon};
use crate::ui::widgets::{self, Banner, Button, Empty, Row, Search, State};
use crate::{i18n, t};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Scope {
    Project,
    #[default]
    Everywhere,
}

impl Scope {
    /// The project's chats if it has any, else all.
    pub fn fitting(cx: &Cx) -> Self {
        let key = Scope::Project.folder_key(cx);
        let chats = &cx.view.listing(cx.backend()).chats;
        let has_chats = key.is_some_and(|key| chats.iter().any(|chat| chat.folder.is_within(&key)));
        if has_chats { Scope::Project } else { Scope::Everywhere }
    }

    fn folder_key(self, cx: &Cx) -> Option<String> {
        match self {
            Scope::Project => cx.project().map(|known| known.project.folder_key()),
            Scope::Everywhere => None,
        }
    }
}

#[derive(Default)]
pub struct ChatList {
    search: Search,
    /// The chats, the folder and the query that `hits` were found for.
    basis: (Arc<Vec<ListedChat>>, Option<String>, String),
    hits: Vec<usize>,
}

/// A watched chat's mark, and its state in words.
pub(super) fn watch_state(cx: &Cx, chat: &ChatId) -> Option<(State, String)> {
    let moment = |time: &i64| i18n::moment(*time, cx.now);
    Some(match (cx.view.watching.watch(chat)?.paused, cx.view.watching.seen.get(chat)) {
        (true, _) => (State::Paused, t!("watching-paused")),
        (_, None) => (State::Idle, t!("watching-unread")),
        (_, Some(Seen::Empty)) => (State::Idle, t!("watching-empty-chat")),
        (_, Some(Seen::Working { since })) => (State::Running, t!("watching-working", time = moment(since))),
        (_, Some(Seen::Finished { at })) => (State::Done, t!("watching-finished", time = moment(at))),
        (_, Some(Seen::Aborted { at })) => (State::Failed, t!("watching-aborted", time = moment(at))),
        (_, Some(Seen::Unclear { since })) => (State::NeedsYou, t!("watching-unclear", time = moment(since))),
        (_, Some(Seen::Unreadable(why))) => (State::Failed, why.to_string()),
    })
}

/// Whether the end of a row has room for more than is needed most.
pub(super) fn is_roomy(ui: &Ui) -> bool {
    ui.max_rect().width() >= 480.0
}

/// A chat's row. `title` is for one that is not listed.
pub(super) fn chat_row(
    ui: &mut Ui,
    cx: &mut Cx,
    (chat, title): (&ChatId, &str),
    style: &dyn Fn(Row) -> Row,
    trailing: &mut dyn FnMut(&mut Ui, &mut Cx, &ChatId),
) -> Response {
    let listed = cx.view.listing(cx.backend()).chat(chat);
    let row = style(Row::new(listed.map_or(title, |listed| &listed.title)));
    let place = listed.map_or_else(
        || chat.to_string(),
        |listed| format!("{} · {}", listed.folder.name, i18n::moment(listed.updated, cx.now)),
    );
    let row = match watch_state(cx, chat) {
        Some((state, word)) => {
            row.mark(state).subtitle(format!("{word} · {}", listed.map_or(&**chat, |listed| &listed.folder.name)))
        }
        None => row.icon(icon::CHAT).subtitle(place),
    };
    row.show_with(ui, |ui| {
        trailing(ui, cx, chat);
        if let Some((_, agent)) = cx.view.agent_in(chat)
            && is_roomy(ui)
        {
            widgets::chip(ui, t!("watching-agent", name = &agent.name), theme::tokens(ui).accent);
        }
    })
}

impl ChatList {
    pub fn search_field(&mut self, ui: &mut Ui) -> Response {
        self.search.field(ui, t!("watching-search"), true)
    }

    /// Gives the chat that was chosen, by a click or by Enter in `field`. `trailing` adds controls to each row.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut Cx,
        scope: Scope,
        field: &Response,
        trailing: &mut dyn FnMut(&mut Ui, &mut Cx, &ChatId),
    ) -> Option<ChatId> {
        if let Some(chat) = parse_chat(&self.search.query) {
            let row = chat_row(ui, cx, (&chat, &t!("watching-by-id")), &|row| row.selected(true), trailing);
            let clicked = row.clicked();
            return (clicked || self.search.navigate(field, 1).is_some()).then_some(chat);
        }
        let listing = cx.view.listing(cx.backend());
        let changed = self.find(listing, scope.folder_key(cx));
        if let Some(fault) = &listing.fault {
            let again = |ui: &mut Ui| Button::outlined(t!("retry")).enabled(!listing.reading).show(ui).clicked();
            if Banner::error(fault.to_string()).title(t!("watching-unlisted")).show_with(ui, again) {
                cx.handle.list_chats(cx.backend(), true);
            }
        }
        if self.hits.is_empty() {
            self.nothing(ui, cx, listing, scope);
            return None;
        }
        let mut chosen = self.search.navigate(field, self.hits.len());
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = Row::height(ui, true);
        let cursor = self.search.cursor;
        ScrollArea::vertical().id_salt("chats").auto_shrink(false).show_rows(
            ui,
            height,
            self.hits.len(),
            |ui, rows| {
                if self.search.moved || changed {
                    let corner = ui.cursor().min + vec2(0.0, (cursor as f32 - rows.start as f32) * height);
                    let at_once = egui::style::ScrollAnimation::none();
                    ui.scroll_to_rect_animation(Rect::from_min_size(corner, vec2(1.0, height)), None, at_once);
                }
                for place in rows {
                    let chat = &listing.chats[self.hits[place]];
                    let selected = place == cursor && field.has_focus();
                    let style = |row: Row| row.selected(selected);
                    let row = ui.push_id(&chat.id, |ui| chat_row(ui, cx, (&chat.id, ""), &style, trailing));
                    chosen = chosen.or(row.inner.clicked().then_some(place));
                }
            },
        );
        chosen.map(|place| listing.chats[self.hits[place]].id.clone())
    }

    /// Brings the hits up to date. Returns whether the user has asked for other ones.
    fn find(&mut self, listing: &Listing, folder: Option<String>) -> bool {
        let changed = (&folder, &self.search.query) != (&self.basis.1, &self.basis.2);
        let chats = &listing.chats;
        if changed || !Arc::ptr_eq(chats, &self.basis.0) {
            // Titles are whole sentences, in which a fuzzy search would find almost anything.
            let query = fold(&self.search.query);
            let words: Vec<&str> = query.split_whitespace().collect();
            let fits = |chat: &ListedChat| {
                folder.as_ref().is_none_or(|key| chat.folder.is_within(key))
                    && words.iter().all(|word| chat.words.contains(word))
            };
            self.hits = (0..chats.len()).filter(|&place| fits(&chats[place])).collect();
            self.basis = (chats.clone(), folder, self.search.query.clone());
        }
        if changed {
            self.search.cursor = 0;
        }
        changed
    }

    fn nothing(&self, ui: &mut Ui, cx: &Cx, listing: &Listing, scope: Scope) {
        let query = self.search.query.trim();
        let is_hex = |character: char| character == '-' || character.is_ascii_hexdigit();
        let meant_as_id = query.contains("://") || (query.len() > 16 && query.chars().all(is_hex));
        let (title, text) = match listing.read {
            _ if meant_as_id => (t!("watching-bad-id"), t!("watching-bad-id-text")),
            None if listing.fault.is_some() => return,
            None if listing.reading || cx.view.link == Link::Starting => return widgets::placeholder_rows(ui, 5),
            None => (t!("watching-unlisted"), t!("watching-no-codex")),
            Some(_) if !query.is_empty() => (t!("watching-no-match"), t!("watching-no-match-text")),
            Some(_) if scope == Scope::Project => (t!("watching-none"), t!("watching-none-here")),
            Some(_) => (t!("watching-none"), t!("watching-none-text")),
        };
        Empty::new(icon::CHATS, title).text(text).show(ui);
    }
}
