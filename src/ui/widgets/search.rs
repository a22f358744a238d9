//! A search field with fuzzy matching, and a cursor that the arrow keys move through the hits.

use std::cmp::Reverse;

use egui::{Key, Modifiers, Response, Ui};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::Input;
use crate::ui::theme::icon;

#[derive(Clone, Default)]
pub struct Search {
    pub query: String,
    /// The position among the hits that Enter would choose.
    pub cursor: usize,
    /// Whether the cursor moved in this frame, so that the list should scroll to it.
    pub moved: bool,
}

impl Search {
    /// The field. `hint` is also its accessible name.
    pub fn field(&mut self, ui: &mut Ui, hint: impl Into<String>, autofocus: bool) -> Response {
        let hint = hint.into();
        let input = Input::line(&mut self.query).icon(icon::MAGNIFYING_GLASS).hint(&hint).name(hint);
        let response = if autofocus { input.autofocus() } else { input }.show(ui);
        if response.changed() {
            self.cursor = 0;
        }
        response
    }

    /// The indices of the texts that match, best first; all of them, in order, for an empty query.
    /// For thousands of texts, keep the result until the field's response says that it changed.
    pub fn rank(&self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<usize> {
        if self.query.trim().is_empty() {
            return (0..texts.into_iter().count()).collect();
        }
        let pattern = Pattern::new(&self.query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let mut matcher = Matcher::new(Config::DEFAULT);
        let mut buffer = Vec::new();
        let mut score = |text: &str| pattern.score(Utf32Str::new(text, &mut buffer), &mut matcher);
        let mut hits: Vec<_> = texts
            .into_iter()
            .enumerate()
            .filter_map(|(index, text)| Some((Reverse(score(text.as_ref())?), index)))
            .collect();
        hits.sort_unstable();
        hits.into_iter().map(|(_, index)| index).collect()
    }

    /// Lets Up and Down in `field` move the cursor through `hits` hits. Returns its position when Enter is pressed.
    pub fn navigate(&mut self, field: &Response, hits: usize) -> Option<usize> {
        let before = self.cursor;
        let last = hits.checked_sub(1)?;
        let pressed = |key| field.ctx.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if field.has_focus() && pressed(Key::ArrowDown) {
            self.cursor = (self.cursor + 1) % hits;
        }
        if field.has_focus() && pressed(Key::ArrowUp) {
            self.cursor = self.cursor.checked_sub(1).unwrap_or(last);
        }
        self.cursor = self.cursor.min(last);
        self.moved = self.cursor != before || field.changed();
        (field.lost_focus() && pressed(Key::Enter)).then_some(self.cursor)
    }
}
