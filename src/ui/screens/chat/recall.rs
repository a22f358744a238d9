//! Up and Down in an empty composer, which bring back the user's earlier messages in the chat.

use egui::{Id, Key, Modifiers, Ui};

use super::mentions;
use crate::model::chat::Mode;
use crate::runtime::chats::Chat;

#[derive(Default)]
pub struct Recall {
    /// How many messages back the shown one is, and its text. Once that is edited, the keys move the caret again.
    shown: Option<(usize, String)>,
}

impl Recall {
    pub fn is_showing(&self, text: &str) -> bool {
        self.shown.as_ref().is_some_and(|(_, shown)| shown == text)
    }

    /// Call it before the field, while that has the focus.
    pub fn take_keys(&mut self, ui: &Ui, history: &Chat, field: Id, text: &mut String) {
        self.shown.take_if(|(_, shown)| shown != text);
        let is_at_end = mentions::caret(ui, field, text) == text.len();
        if !text.is_empty() && (self.shown.is_none() || !is_at_end) {
            return;
        }
        // Without this, Shift+Up would count too, which selects.
        let key = |key| ui.input_mut(|input| input.modifiers.is_none() && input.consume_key(Modifiers::NONE, key));
        let steps = self.shown.as_ref().map_or(0, |(steps, _)| *steps);
        let steps = if key(Key::ArrowUp) {
            steps + 1
        } else if steps > 0 && key(Key::ArrowDown) {
            steps - 1
        } else {
            return;
        };
        let Some(recalled) = std::iter::once(String::new()).chain(earlier_messages(history)).nth(steps) else { return };
        let whole = 0..text.len();
        mentions::replace(ui, field, text, whole, &recalled);
        self.shown = (steps > 0).then_some((steps, recalled));
    }
}

/// The newest first, each as it would be typed again.
fn earlier_messages(history: &Chat) -> Vec<String> {
    let posts = history.turns.iter().rev().flat_map(|turn| turn.posts.iter().rev());
    let mut texts: Vec<String> = posts
        .filter_map(|post| post.typed())
        .map(|message| if message.mode == Mode::Review { format!("/review {}", message.text) } else { message.text })
        .filter(|text| !text.is_empty())
        .collect();
    texts.dedup();
    texts
}
