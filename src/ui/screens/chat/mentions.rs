//! `@` in a message or a task: offers the project's files, and puts the chosen one's path into the text.

use std::ops::Range;

use egui::text::{CCursor, CCursorRange};
use egui::text_selection::text_cursor_state::byte_index_from_char_index;
use egui::{Id, Key, Modifiers, TextEdit, Ui};

use crate::model::project::Project;
use crate::runtime::Pending;
use crate::t;
use crate::ui::Cx;
use crate::ui::theme::{GAP, icon};
use crate::ui::widgets::{Row, Search, card_frame, loading, muted};

const OFFERED: usize = 6;

#[derive(Default)]
pub struct Mentions {
    open: Option<Offer>,
    /// Where the `@` is whose list the user closed.
    dismissed: Option<usize>,
}

/// The files are listed anew for each `@`, since agents keep making them.
struct Offer {
    /// The `@` and what has been typed after it.
    typed: Range<usize>,
    listing: Option<Pending<Vec<String>>>,
    files: Vec<String>,
    search: Search,
    hits: Vec<usize>,
}

fn caret(ui: &Ui, field: Id, text: &str) -> usize {
    let range = TextEdit::load_state(ui, field).and_then(|state| state.cursor.char_range());
    range.map_or(text.len(), |range| byte_index_from_char_index(text, range.primary.index).0)
}

/// Replaces part of the field's text, and puts the caret after it.
pub fn replace(ctx: &egui::Context, field: Id, text: &mut String, part: Range<usize>, with: &str) {
    let end = text[..part.start].chars().count() + with.chars().count();
    text.replace_range(part, with);
    let mut state = TextEdit::load_state(ctx, field).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(end))));
    state.store(ctx, field);
}

/// Types an `@` that begins a word.
pub fn begin(ui: &Ui, field: Id, text: &mut String) {
    let at = caret(ui, field, text);
    let apart = text[..at].chars().next_back().is_none_or(char::is_whitespace);
    replace(ui, field, text, at..at, if apart { "@" } else { " @" });
}

impl Mentions {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Call it before the field, whose keys it takes while it is open. Returns whether a file was chosen.
    pub fn show(&mut self, ui: &mut Ui, cx: &Cx, project: &Project, field: Id, text: &mut String, keys: bool) -> bool {
        self.update(ui, cx, project, field, text, keys) || self.list(ui, field, text)
    }

    /// The part of [`Self::show`] that must come before the field. Returns whether a key chose a file.
    pub fn update(&mut self, ui: &Ui, cx: &Cx, project: &Project, field: Id, text: &mut String, keys: bool) -> bool {
        let end = caret(ui, field, text);
        let word = text[..end].rsplit(char::is_whitespace).next().unwrap_or_default();
        let start = end - word.len();
        let query = word.strip_prefix('@').filter(|query| query.len() < 200);
        self.dismissed.take_if(|at| query.is_none() || *at != start);
        let Some(query) = query.filter(|_| self.dismissed.is_none()) else {
            self.open = None;
            return false;
        };
        let offer = self.open.get_or_insert_with(|| {
            let listing = Some(cx.handle.project_files(project));
            Offer { typed: 0..0, listing, files: Vec::new(), search: Search::default(), hits: Vec::new() }
        });
        offer.typed = start..end;
        let listed = Pending::take(&mut offer.listing).map(|files| offer.files = files.unwrap_or_default());
        if listed.is_some() || offer.search.query != query {
            offer.search = Search { query: query.to_owned(), ..Search::default() };
            offer.hits = offer.search.rank(&offer.files).into_iter().take(OFFERED).collect();
        }
        let key = |key| keys && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let count = offer.hits.len();
        let mut chosen = None;
        if key(Key::Escape) {
            self.dismissed = Some(start);
            ui.request_repaint();
        } else if count > 0 || offer.listing.is_some() {
            let step = usize::from(key(Key::ArrowDown)) + if key(Key::ArrowUp) { count.max(1) - 1 } else { 0 };
            offer.search.cursor = (offer.search.cursor + step) % count.max(1);
            if key(Key::Enter) || key(Key::Tab) {
                chosen = offer.hits.get(offer.search.cursor).copied();
            }
        }
        self.insert(ui, field, text, chosen)
    }

    /// The offered files, if there is an offer. Returns whether one was clicked.
    pub fn list(&mut self, ui: &mut Ui, field: Id, text: &mut String) -> bool {
        let Some(offer) = &self.open else { return false };
        let mut chosen = None;
        card_frame(ui).inner_margin(GAP / 2.0).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.spacing_mut().item_spacing.y = 0.0;
            for (place, file) in offer.hits.iter().enumerate() {
                if Row::new(&offer.files[*file])
                    .icon(icon::FILE)
                    .selected(place == offer.search.cursor)
                    .show(ui)
                    .clicked()
                {
                    chosen = Some(*file);
                }
            }
            if offer.hits.is_empty() {
                ui.horizontal(|ui| {
                    ui.add_space(GAP);
                    match offer.listing {
                        Some(_) => loading(ui, t!("chat-listing-files")),
                        None => drop(ui.label(muted(t!("chat-no-file")))),
                    }
                });
            }
        });
        self.insert(ui, field, text, chosen)
    }

    fn insert(&self, ui: &Ui, field: Id, text: &mut String, chosen: Option<usize>) -> bool {
        // The field may have changed the text since the offer was made.
        let offer = self.open.as_ref().filter(|offer| text.get(offer.typed.clone()).is_some());
        let (Some(offer), Some(file)) = (offer, chosen) else { return false };
        replace(ui, field, text, offer.typed.clone(), &format!("`{}` ", offer.files[file]));
        ui.request_repaint();
        true
    }
}
