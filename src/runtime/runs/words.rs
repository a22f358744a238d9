//! The words for a run's steps that the window and the report share.

use super::timeline::{Step, Timeline, Turn};
use crate::base::Msg;
use crate::model::handoff::Source;
use crate::model::inbox::Decision;
use crate::prompt::status;
use crate::{msg, t};

impl Turn {
    /// How far its words are backed by commands.
    pub fn evidence(&self) -> Msg {
        msg!("runs-evidence", commands = self.commands().len(), failed = self.failed_commands())
    }
}

impl Timeline {
    pub fn exit(code: Option<i32>) -> Msg {
        code.map_or_else(|| msg!("runs-no-exit"), |code| msg!("runs-exit", code = code.to_string()))
    }

    pub fn decision(decision: &Decision) -> Msg {
        match decision {
            Decision::Answer(text) => msg!("runs-you-answered", text = text),
            Decision::Reject(text) => msg!("runs-you-rejected", text = text),
            Decision::Switch { model: Some(model), .. } => msg!("chats-you-changed-model", model = model),
            Decision::Switch { .. } => msg!("chats-you-changed-chat"),
            Decision::Pick(number) => msg!("items-you-picked", number = *number),
            Decision::Skip => msg!("runs-you-skipped"),
            Decision::Outdated => msg!("event-review-outdated"),
            Decision::Send { .. } => msg!("runs-you-sent"),
            Decision::CheckAgain => msg!("check-you-ran-again"),
            Decision::Resume | Decision::Fork | Decision::Queue => msg!("runs-you-resumed"),
        }
    }

    /// `Rework → Builder`.
    pub fn route_line(&self, step: &Step) -> Option<String> {
        let route = step.route.as_ref()?;
        let status = route.status.as_deref().filter(|_| step.turn().is_some());
        let failed =
            step.turn().into_iter().flat_map(|turn| &turn.content.payload.parts).filter_map(|part| {
                if let Source::Failure { name, .. } = &part.from { Some(name.clone()) } else { None }
            });
        // A manager's own statuses take no wire.
        let to: Vec<String> = match status.filter(|_| route.wires.is_empty()) {
            Some(status::RETRY) => failed.collect(),
            Some(status::PLAN) if failed.count() > 0 => vec![t!("plan-title")],
            _ => self.destinations(route).iter().map(Msg::to_string).collect(),
        };
        let to = if to.is_empty() { t!("runs-branch-ends") } else { to.join(", ") };
        let status = status.filter(|status| *status != to);
        Some(status.map_or_else(|| format!("→ {to}"), |status| format!("{status} → {to}")))
    }
}
