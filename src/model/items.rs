//! The items of a For each and the attempts of an Attempts. Each is a child run, with a state of its own.
//!
//! Parent and child are stored in separate transactions, so neither sends the other a message that a crash could
//! lose. The parent's state says what each child should be doing, the child's says how it stands, and the runtime
//! copies one to the other whenever they differ.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::background::Background;
use super::handoff::Payload;
use super::inbox::{Decision, InboxItem};
use super::order::Rewind;
use super::run::{End, Spent};
use super::run_chat::ChatPlan;
use crate::base::text::excerpt;
use crate::base::{AgentId, Msg, NodeId, RunId};
use crate::files::{Change, Checkpoint, ObjectId};
use crate::msg;

/// All the items or attempts that one result has set off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    pub id: u64,
    pub opener: NodeId,
    pub closer: NodeId,
    /// The result that arrived at the opener.
    pub payload: Payload,
    /// For a For each: the answer without its list.
    pub rest: String,
    /// The files that every item starts from.
    pub base: Option<Checkpoint>,
    pub stage: Stage,
    /// The ticket of the work on files that it waits for.
    pub ticket: Option<u64>,
    /// The index of the item whose merge has been asked for. It outlasts a crash, unlike the ticket.
    #[serde(default)]
    pub merging: Option<usize>,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// A checkpoint of the project's folder is being taken.
    Preparing,
    /// Attempts run, and none is merged yet.
    Trying,
    /// The judge or the user picks.
    Picking,
    /// Each item that is done is merged: all of a For each, or the attempt that was picked.
    Merging,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub label: ItemLabel,
    pub state: ItemState,
    /// Its latest child run.
    pub run: RunId,
    /// How many child runs it has had before that one.
    pub restarts: u32,
    /// Set while it has to resolve a conflict with what was merged before it.
    pub conflict: Option<super::files::Conflict>,
    pub resolutions: u32,
    /// How many turns its child run may have spent.
    pub allowed_turns: u64,
    /// How many turns its child run may have under way.
    #[serde(default)]
    pub slots: usize,
    /// `None` until its child run exists.
    pub report: Option<Report>,
    /// What the user has decided on the child's inbox items, until the child has taken it in.
    pub decisions: Vec<(u64, Decision)>,
    /// Set if its child run goes on from a turn of an earlier one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rewind: Option<Box<ItemRewind>>,
}

/// An earlier child run as it stood at one of its handoffs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemRewind {
    pub point: Rewind,
    pub files: Option<Change>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemLabel {
    /// Counts from 1.
    pub number: u32,
    /// `None` for an attempt.
    pub text: Option<String>,
}

impl ItemLabel {
    pub fn title(&self) -> Msg {
        match &self.text {
            Some(text) => msg!("items-item-titled", number = self.number, text = excerpt(text, 60)),
            None => msg!("items-attempt", number = self.number),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemState {
    Queued,
    Running,
    /// It has reached the closing node, and its files are not merged yet.
    Done,
    Merged,
    /// Its run ended without a result, or could not be merged. An inbox item says so.
    WaitsForUser,
    Skipped,
    /// An attempt that did not reach the Pick, or lost there.
    Out,
}

impl Item {
    /// An item that waits for this child run.
    pub fn queued(label: ItemLabel, run: RunId) -> Self {
        Self {
            label,
            state: ItemState::Queued,
            run,
            restarts: 0,
            conflict: None,
            resolutions: 0,
            allowed_turns: 0,
            slots: 0,
            report: None,
            decisions: Vec::new(),
            rewind: None,
        }
    }

    /// The checkpoints without which it cannot go on.
    pub fn checkpoints(&self) -> Vec<Checkpoint> {
        let done = self.ending().and_then(|ending| ending.change.as_ref());
        let rewound = self.rewind.as_ref().and_then(|rewind| rewind.files.as_ref());
        let of_changes = done.into_iter().chain(rewound).flat_map(|change| [&change.from, &change.to]);
        let of_conflict = self.conflict.iter().flat_map(|conflict| [&conflict.base, &conflict.marked]);
        of_changes.chain(of_conflict).cloned().collect()
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.report.as_ref()?.ending.as_ref()
    }

    pub fn results(&self) -> &[Payload] {
        self.ending().map_or(&[], |ending| &ending.results)
    }

    /// Whether its child run can only go on with the user's help.
    pub fn is_stuck(&self) -> bool {
        let is_at_rest = |report: &Report| !report.waiting.is_empty() && !report.is_live && !report.has_queued;
        self.state == ItemState::Running && self.decisions.is_empty() && self.report.as_ref().is_some_and(is_at_rest)
    }

    pub fn is_at_work(&self) -> bool {
        self.state == ItemState::Running && !self.is_stuck()
    }

    pub fn needs_user(&self) -> bool {
        self.state == ItemState::WaitsForUser || self.is_stuck()
    }

    /// Whether a child run has yet to bring it to the closing node.
    pub fn has_work_left(&self) -> bool {
        self.state != ItemState::Done && !self.is_settled()
    }

    pub fn is_settled(&self) -> bool {
        matches!(self.state, ItemState::Merged | ItemState::Skipped | ItemState::Out)
    }
}

/// How a child run stands, as far as its parent has to know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Without its time, which the parent counts itself.
    pub spent: Spent,
    pub is_live: bool,
    /// A message is ready to leave, if the parent lets it.
    pub has_queued: bool,
    /// Such a message needs a turn of the budget.
    pub wants_turn: bool,
    pub turns_under_way: usize,
    pub waiting: Vec<InboxItem>,
    /// Set once it has ended and has nothing left to tidy up.
    pub ending: Option<Ending>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub end: End,
    /// What arrived at the closing node.
    pub results: Vec<Payload>,
    pub change: Option<Change>,
    /// The files on which each of its Checks passed last.
    pub passed: BTreeMap<NodeId, ObjectId>,
}

/// What a parent lets a child do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allowance {
    /// In all, since the child began.
    pub turns: u64,
    /// How many may be under way at once.
    #[serde(default)]
    pub slots: usize,
    pub is_paused: bool,
    /// The parent's tokens or time are used up.
    pub is_over_budget: bool,
}

/// What a run has that is an item or an attempt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AsItem {
    pub parent: Parent,
    pub closer: NodeId,
    pub allowance: Allowance,
    pub results: Vec<Payload>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parent {
    pub run: RunId,
    /// Whose state holds that run.
    pub workplace: crate::base::ProjectId,
}

/// How a child run begins. It has its parent's whole workflow, and keeps to the section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemStart {
    pub parent: Parent,
    pub opener: NodeId,
    pub closer: NodeId,
    pub payload: Payload,
    pub background: Background,
    pub models: BTreeMap<AgentId, String>,
    /// The chats that the parent has planned and not made.
    #[serde(default)]
    pub chats: Vec<ChatPlan>,
    /// If set, the child goes on from there, and the fields from `payload` on do not count.
    #[serde(default)]
    pub rewind: Option<Rewind>,
}

/// A child run that its parent no longer wants, until it has come to rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Abandoned {
    pub interrupt: bool,
    /// What the parent has been charged for it.
    pub spent: Spent,
}

/// The item that one of a parent's inbox items is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OfItem {
    pub run: RunId,
    pub label: ItemLabel,
    /// The child's inbox item that this one stands for, if any.
    pub inbox_item: Option<u64>,
}

/// An attempt that can be picked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub number: u32,
    pub run: RunId,
}
