//! What follows when Codex cannot save a chat, as on a full disk.

use super::Engine;
use crate::base::ChatId;
use crate::journal::Event;
use crate::model::inbox::Cause;

impl Engine<'_> {
    /// The answer is in our journal and travels on, but nothing more is sent until the user has made room.
    pub(super) fn turn_unsaved(&mut self, chat: &ChatId, error: String) {
        let Some(index) = self.find(|handoff| handoff.chat.as_ref() == Some(chat) && handoff.is_under_way()) else {
            return;
        };
        let mut inbox_item = self.inbox_item(Cause::ChatUnsaved { error });
        inbox_item.name = self.content(index).to.clone();
        if self.state.open_run().is_some() {
            self.raise(inbox_item);
        } else {
            self.record(Event::Note { msg: inbox_item.reason(), problem: true });
        }
    }
}
