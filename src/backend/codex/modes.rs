//! Plan mode. Codex keeps a chat in its mode until it is told otherwise, while ours holds for one turn.

use serde_json::json;

use super::protocol::{Choice, CollaborationMode, ModeKind, ModeSettings};
use super::server::Server;
use crate::base::ChatId;
use crate::model::chat::Mode;

pub fn kind_of(mode: Mode) -> ModeKind {
    match mode {
        Mode::Plan => ModeKind::Plan,
        Mode::Work | Mode::Review => ModeKind::Default,
    }
}

impl Server {
    /// What a turn has to state in order to run in this mode. A chat that has never planned needs no word of modes.
    pub fn mode_for_turn(&self, chat: &ChatId, wanted: ModeKind, choice: &Choice) -> Option<CollaborationMode> {
        let was_planning = self.held(chat, |held| held.mode == ModeKind::Plan) == Some(true);
        (wanted == ModeKind::Plan || was_planning).then(|| self.mode_with(chat, wanted, choice))
    }

    /// Takes plan mode out of the stored settings, where another client or Codex's queue would find it. The turn that
    /// has begun keeps it.
    pub async fn leave_plan_mode(&self, chat: &ChatId, choice: &Choice) {
        let params = json!({"threadId": chat, "collaborationMode": self.mode_with(chat, ModeKind::Default, choice)});
        if let Err(error) = self.ask("thread/settings/update", params).await {
            tracing::warn!(key = %error.msg.key, "a chat stays in plan mode until its next turn");
        }
    }

    fn mode_with(&self, chat: &ChatId, mode: ModeKind, choice: &Choice) -> CollaborationMode {
        let model = choice.model.clone().or_else(|| self.held(chat, |held| held.sticky.model.clone())?);
        CollaborationMode { mode, settings: ModeSettings { model, reasoning_effort: choice.effort.clone() } }
    }
}
