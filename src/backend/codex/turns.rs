//! Starting, steering and ending turns.

use serde_json::{Value, json};

use super::holding::{Held, LINGER};
use super::protocol::{ModeKind, SteerParams, TurnParams};
use super::providers::need_same_provider;
use super::sandbox::profile;
use super::server::{Ending, Server, State};
use super::{modes, write};
use crate::backend::{Error, Message, Trouble, TurnSetup};
use crate::base::paths::plain;
use crate::base::{ChatId, TurnId};
use crate::model::chat::Mode;
use crate::msg;

impl Server {
    pub async fn send(&self, chat: &ChatId, message: &Message, setup: TurnSetup) -> Result<(), Error> {
        // Without its sandbox, Codex would spend the turn and silently refuse all that the agent writes.
        if !setup.sandbox.read_only || !cfg!(windows) {
            self.need_sandbox()?;
        }
        self.need_usable_folder(&setup.sandbox).await?;
        self.hold_in(chat, &setup.sandbox).await?;
        if let Some(wanted) = &setup.destination.provider {
            need_same_provider(wanted, &self.held(chat, |held| held.provider.clone()).ok_or_else(Error::gone)?)?;
        }
        let choice = self.choose_model(chat, &setup).await?;
        if setup.mode == Mode::Review {
            return self.review(chat, message, &setup, choice).await;
        }
        let mode = modes::kind_of(setup.mode);
        let sticky = self.held(chat, |held| held.sticky.clone()).unwrap_or_default();
        // Codex forgets some of these over a restart and keeps others for good, so every turn states them.
        let params = TurnParams {
            message: write::message(chat, message),
            cwd: plain(&setup.sandbox.folder),
            permissions: profile(&setup.sandbox),
            approval_policy: self.approval_policy(chat, &setup).await?,
            approvals_reviewer: "user",
            additional_context: write::context(&setup.context, &setup.quoted),
            output_schema: setup.schema,
            choice: (choice != sticky).then(|| choice.clone()),
            collaboration_mode: self.mode_for_turn(chat, mode, &choice),
            summary: self.choose_summary(chat, &setup.sandbox.folder).await?,
        };
        if mode == ModeKind::Plan {
            // Codex may take the request although we get no reply in time. The next turn must then state its mode.
            self.held(chat, |held| held.mode = mode);
        }
        self.begin_turn(chat, "turn/start", json!(params)).await?;
        if mode == ModeKind::Plan {
            self.leave_plan_mode(chat, &choice).await;
        }
        self.held(chat, |held| {
            held.sticky = choice;
            held.mode = mode;
            held.has_settled_summaries = true;
        });
        self.remove_stored_profile(chat, &setup.sandbox).await;
        Ok(())
    }

    pub async fn compact(&self, chat: &ChatId) -> Result<(), Error> {
        self.hold(chat, LINGER).await?;
        self.begin_turn(chat, "thread/compact/start", json!({"threadId": chat})).await
    }

    /// Returns when the turn has begun, so that it can be interrupted, or when it can never begin.
    pub async fn begin_turn(&self, chat: &ChatId, method: &str, params: Value) -> Result<(), Error> {
        self.held(chat, Held::claim_for_turn).ok_or_else(Error::gone)??;
        if let Err(error) = self.demand(method, params).await {
            self.held(chat, |held| held.starting = false);
            if error.kind == Trouble::Gone {
                self.forget(chat);
            }
            return Err(error);
        }
        if self.until(self.patience, |state| state.chats.get(chat).is_none_or(|held| !held.starting)).await? {
            return Ok(());
        }
        let msg = msg!("codex-silent", method = method);
        self.end(Ending::Fault(msg.clone())).await;
        Err(Error { kind: Trouble::Unknown, msg })
    }

    pub async fn steer(&self, chat: &ChatId, turn: &TurnId, message: &Message) -> Result<(), Error> {
        let params = SteerParams { message: write::message(chat, message), expected_turn_id: turn.clone() };
        self.demand("turn/steer", json!(params)).await.map(drop)
    }

    pub async fn interrupt(&self, chat: &ChatId) -> Result<(), Error> {
        let running_turn = |held: &mut Held| held.running.as_ref().map(|running| running.turn.clone());
        let Some(running) = self.held(chat, running_turn) else { return Ok(()) };
        if let Some(turn) = running {
            let reviewer = self.held(chat, |held| held.running.as_ref()?.reviewers_turn.clone()).flatten();
            let params = json!({"threadId": chat, "turnId": reviewer.as_ref().unwrap_or(&turn)});
            let result = self.demand("turn/interrupt", params).await;
            // It may have ended by itself meanwhile.
            let is_over = |state: &State| {
                state.chats.get(chat).and_then(|held| held.running.as_ref()).is_none_or(|running| running.turn != turn)
            };
            if !self.until(LINGER, is_over).await? {
                result?;
            }
        }
        self.ask("thread/backgroundTerminals/clean", json!({"threadId": chat})).await.map(drop)
    }
}
