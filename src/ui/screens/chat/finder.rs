//! Search within one chat: the bar, and the posts that hold the words.

use egui::{Frame, Id, Key, Margin, Modifiers, Sides, Ui};

use super::{FIND, pressed};
use crate::model::chat::Body;
use crate::model::handoff::Purpose;
use crate::runtime::chats::{Chat, ChatEntry};
use crate::t;
use crate::ui::markdown::Needle;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::{Button, Input, State, icon_button, muted, sides_with, state_mark};

#[derive(Default)]
pub struct Finder {
    words: Option<String>,
    focus: bool,
    pub needle: Needle,
    /// The posts that hold the needle, newest first, and the shape of the chat in which they were found.
    hits: Vec<u64>,
    shape: Option<u64>,
    pub current: Option<u64>,
    /// The hit at which the search was closed, until it has been unfolded for good.
    pub left_at: Option<u64>,
}

fn holds(post: &ChatEntry, needle: &Needle) -> bool {
    let card = post.content.as_ref().filter(|content| content.purpose.is_routed() || content.purpose == Purpose::Paste);
    match (&post.item.body, card) {
        (Body::User { message: Some(id), .. }, Some(content)) if **id == *content.id => {
            content.payload.parts.iter().any(|part| needle.is_in(&part.text))
        }
        (
            Body::User { text, .. }
            | Body::Answer { text }
            | Body::Commentary { text }
            | Body::Aside { text, .. }
            | Body::Reasoning { text }
            | Body::Plan { text }
            | Body::Proposal { text },
            _,
        ) => needle.is_in(text),
        (Body::Command { command, output, .. }, _) => needle.is_in(command) || needle.is_in(output),
        (Body::Files { changes, .. }, _) => {
            changes.iter().any(|change| needle.is_in(&change.diff) || needle.is_in(&change.path.to_string_lossy()))
        }
        (Body::Tool { name, detail, .. }, _) => needle.is_in(name) || needle.is_in(detail),
        (Body::Compaction, _) => false,
    }
}

impl Finder {
    pub fn is_open(&self) -> bool {
        self.words.is_some()
    }

    pub fn toggle(&mut self) {
        *self =
            Self { words: (!self.is_open()).then(String::new), focus: true, left_at: self.current, ..Self::default() };
    }

    pub fn look_for(&mut self, words: String) {
        *self = Self { words: Some(words), ..Self::default() };
    }

    /// Draws the bar if it is open. Returns a post's key in the frame in which the search goes to it.
    pub fn show(&mut self, ui: &mut Ui, history: &Chat) -> Option<u64> {
        if pressed(ui, FIND) {
            self.words.get_or_insert_default();
            self.focus = true;
        }
        let needle = Needle::new(self.words.as_ref()?);
        if needle != self.needle {
            self.needle = needle;
            self.shape = None;
            self.current = None;
        }
        if self.shape.replace(history.shape) != Some(history.shape) {
            let posts = history.turns.iter().rev().flat_map(|turn| turn.posts.iter().rev());
            self.hits = posts.filter(|post| holds(post, &self.needle)).map(|post| post.key).collect();
        }
        let place = self.hits.iter().position(|hit| Some(*hit) == self.current);
        let frame = Frame::new().inner_margin(Margin::symmetric(PAD as i8, 6));
        let bar = frame.show(ui, |ui| self.bar(ui, place, history.has_older() && history.fault.is_none()));
        let rect = bar.response.rect;
        ui.painter().hline(rect.x_range(), rect.bottom() - 0.5, theme::tokens(ui).hairline_stroke());
        ui.add_space(-ui.spacing().item_spacing.y);
        let count = self.hits.len() as isize;
        let next = match (place, bar.inner) {
            (Some(_), 0) => return None,
            (Some(place), step) => (place as isize + step).rem_euclid(count.max(1)) as usize,
            (None, _) => 0,
        };
        self.current = self.hits.get(next).copied();
        self.current.inspect(|_| ui.request_repaint())
    }

    /// Returns how many hits to go back in time.
    fn bar(&mut self, ui: &mut Ui, place: Option<usize>, more: bool) -> isize {
        let id = Id::new("find in chat");
        let count = self.hits.len();
        let searching = !self.needle.is_empty();
        let focused = ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id));
        let key = |modifiers, key| focused && ui.input_mut(|input| input.consume_key(modifiers, key));
        let mut newer = key(Modifiers::SHIFT, Key::Enter);
        let mut older = key(Modifiers::NONE, Key::Enter);
        let mut close = key(Modifiers::NONE, Key::Escape);
        let field = |ui: &mut Ui| {
            let input = Input::line(self.words.get_or_insert_default()).id(id).icon(icon::MAGNIFYING_GLASS);
            let response = input.hint(t!("chat-find")).name(t!("chat-find-words")).show(ui);
            if std::mem::take(&mut self.focus) {
                response.request_focus();
            }
            if response.changed() {
                ui.request_repaint();
            }
        };
        let controls = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            close |= icon_button(ui, icon::X, t!("chat-find-close")).clicked();
            newer |= Button::icon_only(icon::CARET_DOWN, t!("chat-find-newer")).enabled(count > 0).show(ui).clicked();
            older |= Button::icon_only(icon::CARET_UP, t!("chat-find-older")).enabled(count > 0).show(ui).clicked();
            ui.add_space(GAP);
            if searching {
                ui.label(muted(t!("chat-find-count", place = place.map_or(0, |place| place + 1), count = count)));
            }
            if searching && more {
                ui.add_space(GAP);
                state_mark(ui, State::Running, t!("chat-loading-older"));
            }
        };
        sides_with(ui, Sides::new().shrink_left(), field, controls);
        if close {
            self.toggle();
            ui.request_repaint();
        }
        isize::from(older) - isize::from(newer)
    }
}
