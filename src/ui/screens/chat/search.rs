//! The dialog that searches the text of all chats.

use egui::{Context, ScrollArea, Ui};

use crate::base::ChatId;
use crate::base::text::excerpt;
use crate::model::chat::ChatHit;
use crate::ui::theme::icon;
use crate::ui::widgets::{Answer, Dialog, Row, Search, loading, muted};
use crate::ui::{Cx, Job, Typing};
use crate::{i18n, t};

#[derive(Default)]
pub struct SearchDialog {
    search: Search,
    typing: Typing,
    searching: Job<Vec<ChatHit>>,
    /// The words that were last searched for.
    words: String,
    hits: Vec<ChatHit>,
}

pub enum Outcome {
    Open,
    Closed,
    Chosen { chat: ChatId, words: String },
}

impl SearchDialog {
    pub fn show(&mut self, ctx: &Context, cx: &Cx) -> Outcome {
        if let Some(hits) = self.searching.take() {
            self.hits = hits;
        }
        if self.typing.is_due(ctx) && !self.searching.is_busy() {
            self.start(cx);
        }
        let mut chosen = None;
        let error = self.searching.error.clone();
        let dialog = Dialog::new("search chats", t!("search-chats")).width(680.0).error(error.as_ref());
        let answer = dialog.show(ctx, |ui| chosen = self.body(ui, cx));
        match chosen {
            Some(place) => Outcome::Chosen { chat: self.hits[place].chat.id.clone(), words: self.words.clone() },
            None if answer == Answer::Open => Outcome::Open,
            None => Outcome::Closed,
        }
    }

    fn start(&mut self, cx: &Cx) {
        self.typing.take();
        self.words = self.search.query.trim().to_owned();
        self.hits.clear();
        if !self.words.is_empty() {
            self.searching.start(cx.handle.search_chats(cx.backend(), self.words.clone()));
        }
    }

    /// Gives the place of the hit that was chosen.
    fn body(&mut self, ui: &mut Ui, cx: &Cx) -> Option<usize> {
        let field = self.search.field(ui, t!("search-chats-words"), true);
        if field.changed() {
            self.typing.note(ui);
        }
        let is_current = !self.typing.is_pending() && !self.searching.is_busy();
        let mut chosen = if is_current { self.search.navigate(&field, self.hits.len()) } else { None };
        // Enter takes the focus out of the field, also when there is nothing to choose yet.
        if field.lost_focus() && chosen.is_none() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
            field.request_focus();
            if self.typing.is_pending() {
                self.start(cx);
            }
        }
        let height = (ui.content_rect().height() - 280.0).clamp(120.0, 400.0);
        ScrollArea::vertical().auto_shrink(false).max_height(height).min_scrolled_height(height).show(ui, |ui| {
            if self.searching.is_busy() {
                loading(ui, t!("search-chats-running"));
            } else if self.words.is_empty() {
                ui.label(muted(t!("search-chats-help")));
            } else if self.hits.is_empty() && self.searching.error.is_none() {
                ui.label(muted(t!("search-chats-nothing")));
            }
            ui.spacing_mut().item_spacing.y = 0.0;
            for (place, hit) in self.hits.iter().enumerate() {
                let folder = hit.chat.folder.display().to_string();
                let row = Row::new(excerpt(&hit.chat.title, 160)).icon(icon::CHAT).subtitle(excerpt(&hit.snippet, 300));
                let row = row.detail(i18n::moment(hit.chat.updated, cx.now)).selected(place == self.search.cursor);
                let row = row.show(ui).on_hover_text(folder);
                if place == self.search.cursor && self.search.moved {
                    row.scroll_to_me(None);
                }
                if row.clicked() {
                    chosen = Some(place);
                }
            }
        });
        chosen
    }
}
