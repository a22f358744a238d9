//! The record of all that happens in a project. Logs, run views, replay and reports are readings of it.

pub mod run;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::text::{excerpt, sha256};
use crate::base::{AgentId, Arg, ChatId, HandoffId, Msg, NodeId, RunId, Time, TurnId};
use crate::files::{Change, ObjectId};
use crate::model::background::Addition;
use crate::model::chat::{CommandResult, Outcome, TurnReport};
use crate::model::handoff::{HandoffContent, Part, Payload, Purpose};
use crate::model::inbox::{Decision, InboxItem};
use crate::model::items::{Batch, Item, ItemLabel, ItemState};
use crate::model::run::{End, Interruption, Spent};
use crate::model::run_chat::{ChatOwner, ChatPlan};
use crate::msg;
use crate::workflow::WireIndex;
use crate::workflow::plan::Proposal;
use crate::workflow::round::Superseded;
use crate::workflow::status_title;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Counts from 1 in each project.
    pub seq: u64,
    pub at: Time,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<RunId>,
    #[serde(flatten)]
    pub event: Event,
}

/// `name` is always an agent's name at that time. Wires are named by their indices in the run's workflow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    RunStarted {
        workflow: String,
        max_turns: Option<u64>,
        rewind_of: Option<RunId>,
    },
    RunFinished {
        end: End,
        spent: Spent,
    },
    /// The run has its task: Start's, or for a Start without text the first answer.
    TaskGiven {
        text: String,
    },
    /// The user has added something that every agent of the run is to know.
    Added {
        addition: Addition,
    },
    /// A result has reached a Stop node for the first time in this run.
    StopReached,
    /// These answers have reached a Stop node, and so are the run's result unless others follow.
    ResultAtStop {
        answers: Vec<Part>,
    },
    NeedsYou {
        #[serde(rename = "need")]
        inbox_item: Box<InboxItem>,
    },
    #[serde(rename = "settled")]
    Decided {
        #[serde(rename = "need")]
        inbox_item: u64,
        #[serde(rename = "remedy")]
        decision: Decision,
    },

    Queued {
        #[serde(rename = "letter")]
        content: Arc<HandoffContent>,
    },
    /// A message leaves. `number` is 0 for the handoff and higher for a follow-up. `content` is the handoff's first part.
    Attempt {
        handoff: HandoffId,
        name: String,
        chat: ChatId,
        number: u32,
        content: Digest,
        sent: Digest,
    },
    /// Codex has the message in a turn.
    Confirmed {
        handoff: HandoffId,
        name: String,
        purpose: Purpose,
        chat: ChatId,
        turn: TurnId,
        number: u32,
    },
    TurnEnded {
        handoff: HandoffId,
        name: String,
        chat: ChatId,
        millis: i64,
        report: Box<TurnReport>,
    },
    /// The handoff is no longer open.
    Closed {
        handoff: HandoffId,
        name: String,
        fate: Fate,
    },
    /// A result left an agent or a tool. With no wires, its branch ended there.
    Routed {
        node: NodeId,
        name: String,
        status: Option<String>,
        wires: Vec<WireIndex>,
    },

    Counted {
        node: NodeId,
        count: u32,
        limit: u32,
    },
    /// A result waits at a Join, at a Check, after Stop at an agent, or at a child run's closing node.
    /// One that waits at an Ask is in its inbox item.
    Arrived {
        node: NodeId,
        #[serde(rename = "parcel")]
        payload: Payload,
    },
    /// The Join passed on the results at these indices among those that waited in it. Without any: the oldest
    /// result of each wire.
    Joined {
        node: NodeId,
        #[serde(default)]
        taken: Option<Vec<usize>>,
    },
    /// The results of this round no longer count in the Join.
    Superseded {
        node: NodeId,
        round: Superseded,
    },
    Checked {
        node: NodeId,
        command: String,
        millis: i64,
        result: CommandResult,
        /// The files that it ran on.
        #[serde(default)]
        files: Option<ObjectId>,
    },
    /// The files as the message that has just left will find them.
    TurnSawFiles {
        handoff: HandoffId,
        files: ObjectId,
    },
    /// The files before and after a turn, if they differ.
    TurnChangedFiles {
        handoff: HandoffId,
        turn: TurnId,
        change: Box<Change>,
    },
    /// The run's whole change is now this.
    RunChangedFiles {
        change: Box<Change>,
    },
    /// A For each or Attempts has set off so many items.
    BatchBegun {
        node: NodeId,
        count: usize,
        /// For a rewind. Older entries lack it.
        #[serde(default)]
        batch: Option<Box<Batch>>,
    },
    /// An item's child run has begun, or the item has come further.
    ItemChanged {
        /// Stored under another name, since its entry has a `run` too.
        #[serde(rename = "child")]
        run: RunId,
        label: ItemLabel,
        state: ItemState,
        why: Option<Msg>,
        /// The ID of its batch, which is zero in older entries.
        #[serde(default)]
        batch: u64,
        /// For a rewind, when it has begun or is done.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        item: Option<Box<Item>>,
    },
    BatchEnded {
        node: NodeId,
        has_skipped: bool,
        #[serde(default)]
        batch: u64,
    },
    Fired {
        node: NodeId,
    },
    AttemptEnded {
        attempt: u32,
    },

    /// A turn will be taken up again, after a usage limit (`quota`) or a passing error.
    Waiting {
        name: String,
        until: Time,
        quota: bool,
    },
    Watchdog {
        name: String,
        #[serde(rename = "halt")]
        interruption: Interruption,
    },
    ChatMade {
        agent: AgentId,
        name: String,
        chat: ChatId,
        replaces: Option<ChatId>,
        #[serde(default)]
        owner: ChatOwner,
    },
    ChatPlanned {
        plan: ChatPlan,
    },
    PlanOffered {
        proposal: Box<Proposal>,
    },
    /// Anything else that belongs in the log.
    Note {
        msg: Msg,
        problem: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Answered,
    Failed,
    /// Withdrawn, skipped, interrupted, or overtaken by the run's end.
    Dropped,
}

/// Stands for a text in the handoff log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub bytes: usize,
    pub sha256: String,
}

impl Digest {
    pub fn of(text: &str) -> Self {
        Self { bytes: text.len(), sha256: sha256(text) }
    }
}

impl Event {
    /// Its line in the log. `None` for bookkeeping that other lines already tell.
    pub fn msg(&self) -> Option<Msg> {
        Some(match self {
            Event::RunStarted { workflow, .. } => msg!("event-run-started", workflow = workflow),
            Event::RunFinished { end, spent } => msg!("event-run-finished", end = end.msg(), turns = spent.turns),
            Event::Added { addition } => addition.line(300)?,
            Event::NeedsYou { inbox_item } => inbox_item.reason(),
            Event::Decided { decision: Decision::Skip, .. } => msg!("event-skipped"),
            Event::Decided { decision: Decision::Outdated, .. } => msg!("event-review-outdated"),
            Event::Decided { .. } => msg!("event-settled"),
            Event::Queued { content } => queued(content),
            Event::Attempt { name, number: 1.., .. } => msg!("event-nudged", name = name),
            Event::Confirmed { name, .. } => msg!("event-confirmed", name = name),
            Event::TurnEnded { name, report, .. } => match &report.outcome {
                Outcome::Answer(_) => msg!("event-answered", name = name),
                Outcome::Failed(error) => msg!("event-failed", name = name, error = excerpt(&error.message, 300)),
                Outcome::Interrupted => msg!("event-interrupted", name = name),
            },
            Event::Closed { name, fate: Fate::Dropped, .. } => msg!("event-dropped", name = name),
            Event::Routed { name, status: Some(status), .. } if !name.is_empty() => {
                msg!("event-routed", name = name, status = status_title(status))
            }
            Event::Counted { count: count @ 1.., limit, .. } => msg!("event-counted", count = *count, limit = *limit),
            Event::BatchBegun { count, .. } => msg!("items-batch-begun", count = *count),
            Event::ItemChanged { label, state, why, .. } => match (state, why) {
                (ItemState::Running, _) => msg!("items-begun", item = label.title()),
                (ItemState::Done, _) => msg!("items-done", item = label.title()),
                (ItemState::Merged, _) => msg!("items-merged", item = label.title()),
                (ItemState::Skipped, _) => msg!("items-skipped", item = label.title()),
                (_, Some(why)) => msg!("items-dropped-out", item = label.title(), why = why),
                (_, None) => return None,
            },
            Event::Joined { .. } => msg!("event-joined"),
            Event::Checked { command, result, .. } => {
                let command = excerpt(command, 120);
                match result.exit_code {
                    Some(0) => msg!("event-check-passed", command = command),
                    Some(code) => msg!("event-check-failed", command = command, code = code.to_string()),
                    None => msg!("event-check-timeout", command = command),
                }
            }
            Event::Waiting { until, quota: true, .. } => msg!("event-quota-wait", until = Arg::Time { time: *until }),
            Event::Waiting { name, until, .. } => {
                msg!("event-retry-wait", name = name, until = Arg::Time { time: *until })
            }
            Event::Watchdog { name, interruption: Interruption::TooLong { .. } } => msg!("event-too-long", name = name),
            Event::Watchdog { name, interruption: Interruption::Offline } => msg!("event-offline", name = name),
            Event::Watchdog { name, .. } => msg!("event-stalled", name = name),
            Event::ChatPlanned { .. } => return None,
            Event::ChatMade { name, replaces: None, .. } => msg!("event-chat-made", name = name),
            Event::ChatMade { name, .. } => msg!("event-chat-replaced", name = name),
            Event::PlanOffered { .. } => msg!("event-plan-offered"),
            Event::Note { msg, .. } => msg.clone(),
            _ => return None,
        })
    }

    /// Whether it tells of something that went wrong.
    pub fn is_problem(&self) -> bool {
        match self {
            Event::TurnEnded { report, .. } => matches!(report.outcome, Outcome::Failed(_)),
            Event::Checked { result, .. } => result.exit_code != Some(0),
            Event::Watchdog { .. } => true,
            Event::ItemChanged { state, .. } => matches!(state, ItemState::Skipped | ItemState::Out),
            Event::Note { problem, .. } => *problem,
            _ => false,
        }
    }

    /// The turn that it tells of.
    pub fn turn(&self) -> Option<(&ChatId, &TurnId)> {
        match self {
            Event::Confirmed { chat, turn, .. } => Some((chat, turn)),
            Event::TurnEnded { chat, report, .. } => Some((chat, &report.turn)),
            _ => None,
        }
    }
}

fn queued(content: &HandoffContent) -> Msg {
    if let Some(caption) = &content.caption {
        return caption.title.clone();
    }
    let name = &content.to;
    let senders = content.payload.senders();
    match content.purpose {
        Purpose::Handoff if content.payload.failed_check() => {
            msg!("event-handoff", from = msg!("kind-check"), name = name)
        }
        Purpose::Handoff | Purpose::Paste if !senders.is_empty() => {
            msg!("event-handoff", from = senders.join(", "), name = name)
        }
        Purpose::Handoff if content.payload.origin.is_some() => msg!("event-scheduled", name = name),
        Purpose::Start => msg!("event-start-signal", name = name),
        Purpose::Schedule => msg!("event-scheduled", name = name),
        Purpose::Prompt => msg!("event-prompt", name = name),
        Purpose::Compact => msg!("event-compact", name = name),
        Purpose::Monitor => msg!("event-monitor", name = name),
        Purpose::Plan => msg!("event-plan-asked", name = name),
        Purpose::Diagnosis => msg!("event-diagnosis"),
        Purpose::Report => msg!("event-report", name = name),
        Purpose::Handoff | Purpose::Paste | Purpose::Direct | Purpose::Automatic => msg!("event-message", name = name),
    }
}
