//! What follows when Codex cannot save a chat, as on a full disk.

use super::Step;
use crate::model::ChatId;
use crate::model::journal::Event;
use crate::model::need::Cause;

impl Step<'_> {
    /// The answer is in our journal and travels on, but nothing more is sent until the user has made room.
    pub(super) fn turn_unsaved(&mut self, chat: &ChatId, error: String) {
        let Some(place) = self.find(|handoff| handoff.chat.as_ref() == Some(chat) && handoff.is_under_way()) else {
            return;
        };
        let mut need = self.need(Cause::ChatUnsaved { error });
        need.name = self.letter(place).to.clone();
        if self.desk.open_run().is_some() {
            self.raise(need);
        } else {
            self.tell(Event::Note { msg: need.reason(), problem: true });
        }
    }
}
