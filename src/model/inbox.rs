//! What waits for the user, and the ways on from it.

use serde::{Deserialize, Serialize};

use super::chat::Outcome;
use super::handoff::{Payload, Purpose};
use super::items::{Candidate, OfItem};
use crate::base::text::{excerpt, ticks};
use crate::base::{AgentId, HandoffId, Msg, MsgKind, NodeId, Time};
use crate::msg;
use crate::workflow::graph::Graph;
use crate::workflow::{Kind, NodeIndex, OutputPort};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InboxItem {
    pub id: u64,
    pub since: Time,
    pub cause: Cause,
    /// False for a message that belongs to no run.
    pub in_run: bool,
    pub agent: Option<AgentId>,
    /// The agent's name, or empty.
    pub name: String,
    pub node: Option<NodeId>,
    /// The handoff that waits until the user has decided.
    pub handoff: Option<HandoffId>,
    /// The result that is held here.
    #[serde(rename = "parcel")]
    pub payload: Option<Payload>,
    /// The statuses that the user can route it by.
    pub statuses: Vec<String>,
    /// The output by which the result was about to leave its node.
    #[serde(rename = "second_output")]
    pub port: OutputPort,
    /// Set if it is about one of the run's items or attempts. Its `handoff` is then the child run's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub of_item: Option<OfItem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Cause {
    /// The program ended in the middle of the run.
    Restarted,
    /// The user paused the run.
    Paused,
    TurnBudget {
        turns: u64,
    },
    TokenBudget {
        tokens: u64,
    },
    TimeBudget {
        minutes: u32,
    },
    /// Someone else started a turn in a chat of the run.
    ForeignTurn,
    /// Codex could not save a turn. Any further one would be missing from its chat too.
    ChatUnsaved {
        error: String,
    },

    ChatHeld,
    ChatGone,
    /// Codex did not take the message, or cannot be reached.
    Undelivered {
        why: Msg,
    },
    Login,
    /// The account has no credit. It takes no failure route, since the manager would fare no better.
    NoCredit {
        error: String,
    },
    /// A message outside any run was not sent before the program ended.
    Unsent,
    /// The turn that the user steered ended before it took the message in.
    Unheard,

    /// The user interrupted the turn.
    Interrupted,
    EmptyAnswer,
    UnclearStatus,
    NoRoute {
        status: Option<String>,
    },
    /// A failure that has no `Fehler` route, or the manager's own.
    Failed {
        error: String,
    },
    /// The structured answer was still wrong after its repair turns.
    Invalid {
        reason: String,
    },

    /// The agent does not forward by itself.
    NotForwarded,
    Repeat,
    CounterSpent {
        limit: u32,
    },
    CheckFailed {
        command: String,
    },
    CheckBroken {
        why: Msg,
    },
    /// The Check passed, but an agent had changed a script that it runs.
    ScriptChanged {
        paths: Vec<String>,
        patch: String,
        /// The Check was only run again before the run's end.
        is_repeat: bool,
    },
    /// The Check keeps failing on the very same files.
    NoProgress {
        command: String,
    },
    /// A Check that had passed did not pass on the run's final files.
    RecheckFailed {
        why: Msg,
    },
    /// The files for a turn could not be made ready.
    FilesFailed {
        why: Msg,
    },
    /// The files that a turn changed could not be recorded. This is how the turn ended.
    NotRecorded {
        why: Msg,
        outcome: Outcome,
        last_note: String,
    },
    /// The agent's work conflicts with another's, and it has not resolved that.
    Conflict {
        paths: Vec<String>,
    },
    /// A For each has got no list that it can use.
    NoList {
        why: Msg,
    },
    /// No checkpoint could be taken for the items to start from.
    ItemsNotPrepared {
        why: Msg,
    },
    /// An item's run has ended without a result.
    ItemEnded {
        why: Msg,
    },
    ItemNotMerged {
        why: Msg,
    },
    /// An item still conflicts with the work that was merged before it.
    ItemConflict {
        paths: Vec<String>,
    },
    NoAttemptLeft,
    Pick {
        candidates: Vec<Candidate>,
    },
    /// Nothing is left that could fill the Join.
    JoinShort {
        arrived: usize,
        wanted: usize,
    },
    /// The results in a Join have statuses that go different ways.
    MixedStatuses {
        given: Vec<Given>,
    },
    Ask {
        question: String,
    },
    /// An agent has asked this, and has gone on working.
    Question {
        question: String,
        options: Vec<String>,
    },
    /// The run has reached Stop, and this result would have been handed to the agent `to`.
    AfterStop {
        to: String,
        purpose: Purpose,
    },
}

/// The status that an agent gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Given {
    pub name: String,
    pub status: Option<String>,
}

/// The user's decision on an inbox item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// Goes on: renews the budget, lets the result through, or tries again, as the cause has it.
    Resume,
    /// Sends the held result on: with this text in its place, and by this status, where given.
    Send {
        text: Option<String>,
        status: Option<String>,
    },
    Answer(String),
    Reject(String),
    Fork,
    Queue,
    /// Tries again: in a new chat, on this model for the rest of the run, or both.
    Switch {
        new_chat: bool,
        model: Option<String>,
    },
    /// Runs the Check that the held result has failed once more, and sends the result on by the new outcome.
    CheckAgain,
    /// Lets the attempt with this number go on.
    Pick(u32),
    /// Gives up this result or message. The rest of the run goes on.
    Skip,
    /// Not the user's to give: a newer round has taken the held result's place, so there is nothing left to decide.
    Outdated,
}

impl InboxItem {
    /// Whether the whole run waits. Otherwise only this branch does.
    pub fn pauses(&self) -> bool {
        self.is_halt() && self.of_item.is_none()
    }

    /// Whether it halts the run or the item that it is about, and is no request for a review.
    pub fn is_halt(&self) -> bool {
        let is_review = matches!(
            self.cause,
            Cause::Ask { .. } | Cause::NotForwarded | Cause::ScriptChanged { .. } | Cause::Pick { .. }
        );
        self.in_run && !is_review
    }

    /// Whether it is about a piece of the run's work, and not about the run as a whole.
    pub fn holds_work(&self) -> bool {
        self.in_run && self.of_item.is_none() && (self.handoff.is_some() || self.payload.is_some())
    }

    /// Whether it is an agent's question, for which no work waits.
    pub fn is_question(&self) -> bool {
        matches!(self.cause, Cause::Question { .. })
    }

    /// Whether an agent cannot get on with a handoff, for which its chat or its model may be to blame.
    pub fn is_stuck(&self) -> bool {
        let may_be_cured = matches!(
            self.cause,
            Cause::Failed { .. }
                | Cause::Invalid { .. }
                | Cause::EmptyAnswer
                | Cause::UnclearStatus
                | Cause::Undelivered { .. }
                | Cause::Interrupted
                | Cause::ChatGone
        );
        may_be_cured && self.handoff.is_some() && self.agent.is_some()
    }

    pub fn allows(&self, decision: &Decision) -> bool {
        if self.is_question() {
            return *decision == Decision::Skip
                || matches!(decision, Decision::Answer(reply) if !reply.trim().is_empty());
        }
        if let Cause::Pick { candidates } = &self.cause {
            return *decision == Decision::Skip
                || candidates.iter().any(|candidate| *decision == Decision::Pick(candidate.number));
        }
        let asks = matches!(self.cause, Cause::Ask { .. });
        match decision {
            Decision::Resume => match self.cause {
                Cause::UnclearStatus | Cause::NoRoute { .. } | Cause::MixedStatuses { .. } => self.handoff.is_some(),
                _ => !asks,
            },
            Decision::Answer(_) | Decision::Reject(_) => asks,
            Decision::Send { .. }
                if matches!(self.cause, Cause::ScriptChanged { .. } | Cause::RecheckFailed { .. }) =>
            {
                false
            }
            Decision::Send { status, .. } => {
                !asks && self.payload.is_some() && (status.is_none() || !self.statuses.is_empty())
            }
            Decision::Switch { model: Some(model), .. } => self.is_stuck() && self.in_run && !model.trim().is_empty(),
            Decision::Switch { new_chat, model: None } => self.is_stuck() && *new_chat,
            Decision::Fork | Decision::Queue => self.cause == Cause::ChatHeld,
            Decision::CheckAgain => self.is_at_check() || self.is_after_failed_check(),
            Decision::Pick(_) | Decision::Outdated => false,
            Decision::Skip => self.handoff.is_some() || self.payload.is_some() || self.of_item.is_some(),
        }
    }

    /// Whether the result is held at a Check, which resuming runs again.
    pub fn is_at_check(&self) -> bool {
        matches!(self.cause, Cause::CheckFailed { .. } | Cause::CheckBroken { .. })
    }

    fn is_after_failed_check(&self) -> bool {
        matches!(self.cause, Cause::CounterSpent { .. } | Cause::Ask { .. } | Cause::NoProgress { .. })
            && self.payload.as_ref().is_some_and(Payload::failed_check)
    }

    /// The Check whose `fail` wire has led the result here, and the result as it came to that Check. There is none
    /// after a Join, which has merged the result with others.
    pub fn before_failed_check(&self, graph: &Graph) -> Option<(NodeIndex, Payload)> {
        if !self.is_after_failed_check() {
            return None;
        }
        let mut payload = self.payload.clone()?;
        payload.parts.pop();
        if matches!(self.cause, Cause::NoProgress { .. }) {
            return Some((graph.index_of(self.node.as_ref()?)?, payload));
        }
        loop {
            let node = graph.index_of(&graph.wires[payload.via.pop()?].from)?;
            match graph.kind(node) {
                Kind::Check { .. } => return Some((node, payload)),
                Kind::Counter { .. } | Kind::Status { .. } => {}
                _ => return None,
            }
        }
    }

    /// What the user has to read in order to decide: the held result, or the patch to a Check's script.
    pub fn shown(&self, word: impl Fn(&Msg) -> String) -> Option<String> {
        match &self.cause {
            Cause::ScriptChanged { patch, .. } => Some(format!("{0}diff\n{patch}{0}", ticks(patch, 3))),
            _ => self.payload.as_ref().map(|payload| payload.shown(word)),
        }
    }

    /// What happened, in a sentence.
    pub fn reason(&self) -> Msg {
        match &self.of_item {
            Some(of_item) => msg!("need-in-item", item = of_item.label.title(), reason = self.own_reason()),
            None => self.own_reason(),
        }
    }

    fn own_reason(&self) -> Msg {
        let name = &self.name;
        match &self.cause {
            Cause::Restarted => msg!("need-restarted").of_kind(MsgKind::Paused),
            Cause::Paused => msg!("need-paused").of_kind(MsgKind::Paused),
            Cause::TurnBudget { turns } => msg!("need-turn-budget", turns = *turns),
            Cause::TokenBudget { tokens } => msg!("need-token-budget", tokens = *tokens),
            Cause::TimeBudget { minutes } => msg!("need-time-budget", minutes = *minutes),
            Cause::ForeignTurn => msg!("need-foreign-turn", name = name),
            Cause::ChatUnsaved { error } => msg!("need-chat-unsaved", name = name, error = error),
            Cause::ChatHeld => msg!("need-chat-held", name = name),
            Cause::ChatGone => msg!("need-chat-gone", name = name),
            Cause::Undelivered { why } => msg!("need-undelivered", name = name, why = why).of_kind(MsgKind::Failure),
            Cause::Login => msg!("need-login"),
            Cause::NoCredit { error } => msg!("need-no-credit", error = error),
            Cause::Question { question, .. } => msg!("need-question", name = name, question = excerpt(question, 600)),
            Cause::Unsent => msg!("need-unsent", name = name),
            Cause::Unheard => msg!("need-unheard", name = name),
            Cause::Interrupted => msg!("need-interrupted", name = name),
            Cause::EmptyAnswer => msg!("need-empty-answer", name = name),
            Cause::UnclearStatus => msg!("need-unclear-status", name = name),
            Cause::NoRoute { status: Some(status) } => msg!("need-no-route", name = name, status = status),
            Cause::NoRoute { status: None } => msg!("need-unclear-status", name = name),
            Cause::Failed { error } => msg!("need-failed", name = name, error = error).of_kind(MsgKind::Failure),
            Cause::Invalid { reason } => msg!("need-invalid", name = name, reason = reason).of_kind(MsgKind::Failure),
            Cause::NotForwarded => msg!("need-not-forwarded", name = name),
            Cause::Repeat => msg!("need-repeat", name = name),
            Cause::CounterSpent { limit } if self.payload.as_ref().is_some_and(Payload::failed_check) => {
                msg!("need-counter-check", limit = *limit)
            }
            Cause::CounterSpent { limit } => msg!("need-counter-spent", limit = *limit),
            Cause::CheckFailed { command } => msg!("need-check-failed", command = command),
            Cause::CheckBroken { why } => msg!("need-check-broken", why = why),
            Cause::ScriptChanged { paths, .. } => msg!("need-script-changed", paths = paths.join(", ")),
            Cause::NoProgress { command } => msg!("need-no-progress", command = command),
            Cause::RecheckFailed { why } => msg!("need-recheck-failed", why = why),
            Cause::FilesFailed { why } => msg!("need-files-failed", name = name, why = why),
            Cause::NotRecorded { why, .. } => msg!("need-not-recorded", name = name, why = why),
            Cause::Conflict { paths } => msg!("need-conflict", name = name, paths = paths.join(", ")),
            Cause::NoList { why } => msg!("need-no-list", why = why),
            Cause::ItemsNotPrepared { why } => msg!("need-items-not-prepared", why = why),
            Cause::ItemEnded { why } => msg!("need-item-ended", why = why),
            Cause::ItemNotMerged { why } => msg!("need-item-not-merged", why = why),
            Cause::ItemConflict { paths } => msg!("need-item-conflict", paths = paths.join(", ")),
            Cause::NoAttemptLeft => msg!("need-no-attempt-left"),
            Cause::Pick { candidates } => msg!("need-pick", count = candidates.len()),
            Cause::JoinShort { arrived, wanted } => msg!("need-join-short", arrived = *arrived, wanted = *wanted),
            Cause::MixedStatuses { given } => {
                let line = |given: &Given| format!("{}: {}", given.name, given.status.as_deref().unwrap_or("–"));
                msg!("need-mixed-statuses", statuses = given.iter().map(line).collect::<Vec<String>>().join(", "))
            }
            Cause::Ask { question } => msg!("need-ask", question = question),
            Cause::AfterStop { to, .. } if name.is_empty() => msg!("need-after-stop-task", to = to),
            Cause::AfterStop { to, .. } => msg!("need-after-stop", name = name, to = to),
        }
    }

    /// What [`Decision::Resume`] does here, as a button's label.
    pub fn resume_label(&self) -> Msg {
        match self.cause {
            Cause::Restarted
            | Cause::Paused
            | Cause::ForeignTurn
            | Cause::Interrupted
            | Cause::ChatUnsaved { .. }
            | Cause::NoProgress { .. } => msg!("remedy-go-on"),
            Cause::TurnBudget { .. } | Cause::TokenBudget { .. } | Cause::TimeBudget { .. } => msg!("remedy-renew"),
            Cause::ChatGone => msg!("remedy-new-chat"),
            Cause::Unsent | Cause::Unheard | Cause::NotForwarded | Cause::JoinShort { .. } => msg!("remedy-send"),
            Cause::ScriptChanged { .. } => msg!("remedy-approve-script"),
            Cause::AfterStop { .. } => msg!("remedy-do-the-rest"),
            Cause::Repeat | Cause::CounterSpent { .. } => msg!("remedy-let-through"),
            Cause::CheckFailed { .. } | Cause::CheckBroken { .. } => msg!("check-again"),
            _ => msg!("retry"),
        }
    }
}
