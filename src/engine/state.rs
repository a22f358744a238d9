//! All that is under way in one project: its run, its open handoffs and what waits for the user.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::{AgentId, ChatId, NodeId, RunId, Time, TurnId, WorkflowId};
use crate::model::background::Background;
use crate::model::chat::Outcome;
use crate::model::files::{FileUse, RunFiles};
use crate::model::handoff::{FollowUp, HandoffContent, Payload, Purpose};
use crate::model::inbox::{Cause, Decision, InboxItem};
use crate::model::items::{Abandoned, AsItem, Batch};
use crate::model::run::{End, Interruption, Spent, StopState};
use crate::model::run_chat::{Retirement, RunChat};
use crate::workflow::NodeIndex;
use crate::workflow::graph::Graph;
use crate::workflow::round::Superseded;

/// The engine's state for one project, or for one run apart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WorkState {
    /// The latest run, which may have ended.
    pub run: Option<Run>,
    /// In the order in which they were queued.
    pub handoffs: Vec<Handoff>,
    /// Oldest first.
    #[serde(rename = "needs")]
    pub inbox_items: Vec<InboxItem>,
    pub diagnosis: Diagnosis,
    /// The error of each agent whose last turn failed.
    pub errors: BTreeMap<AgentId, String>,
    /// The chats in which a run's background is in force, with that run and the Schedule whose task it is.
    pub briefed: BTreeMap<ChatId, (RunId, Option<NodeId>)>,
    /// The chats that runs have made and no longer need, until they are archived.
    pub retired_chats: BTreeMap<ChatId, Retirement>,
    /// The child runs that are no longer wanted, until they have stopped.
    pub abandoned: BTreeMap<RunId, Abandoned>,
    /// The last number given to a handoff, an inbox item, a round, a batch, a chat or an effect's ticket.
    pub serial: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub id: RunId,
    /// The run's own copy of the workflow and its prompts. It is stored once, apart from the state.
    #[serde(skip)]
    pub graph: Arc<Graph>,
    pub drawn: bool,
    /// The most routed turns that the graph allows.
    pub bound: Option<u64>,
    pub started: Time,
    pub end: Option<End>,
    pub spent: Spent,
    /// What had been spent when the budget was last renewed.
    pub renewed: Spent,
    /// Takes the place of the workflow's limit on turns.
    pub allowed: Option<u64>,
    /// Since when the run's time has been counting, beyond `spent.millis`.
    pub counting_since: Option<Time>,
    /// Nothing is sent before this reset of the quota.
    pub quota_wait: Option<Time>,
    /// The chats that agents have got as their own during this run.
    pub chats: BTreeMap<AgentId, ChatId>,
    /// The run's own chats, oldest first. An agent that is named here does not work in its own.
    pub run_chats: BTreeMap<AgentId, Vec<RunChat>>,
    /// The models that the user has put in the place of the agents' own.
    pub models: BTreeMap<AgentId, String>,
    /// The agents whose held chats the user lets us reach through Codex's queue.
    pub queued_agents: BTreeSet<AgentId>,
    pub counters: BTreeMap<NodeId, u32>,
    /// The results that wait in each Join. The last of a payload's `via` is the wire that it came by.
    pub joins: BTreeMap<NodeId, Vec<Payload>>,
    /// The rounds, each with its Join, of which results are still on their way and will not count.
    pub superseded: Vec<(NodeIndex, Superseded)>,
    pub checks: Vec<CheckJob>,
    /// The items and attempts that are under way.
    pub batches: Vec<Batch>,
    /// Its tokens or its time are used up, which its child runs have to be told.
    pub is_over_budget: bool,
    /// Set if it is an item or an attempt of another run.
    pub item: Option<AsItem>,
    pub stop: StopState,
    /// The results that Stop has kept from their agents, until the rest of the work is done and the user is asked.
    pub held: Vec<HeldResult>,
    pub background: Background,
    pub files: RunFiles,
    /// Each enabled Schedule's next firing. One that is overdue waits for the work of the last.
    pub schedules: BTreeMap<NodeId, Time>,
    /// Hashes of the latest answers with the wires that they travelled.
    pub travelled: VecDeque<u64>,
    pub records: BTreeMap<AgentId, Record>,
    /// Each monitoring manager's next look, and the hash of the digest that it got last.
    pub monitors: BTreeMap<AgentId, (Time, u64)>,
    /// How many answers have ended an attempt.
    pub attempt: u32,
    /// The user rejected an Ask that has nothing on `rejected`.
    pub rejected: bool,
    /// The user gave up some of the work.
    pub skipped: bool,
    /// The start of the answer that reached Stop, or else of the last one that was accepted.
    pub result: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldResult {
    /// The agent's node.
    pub node: NodeId,
    pub purpose: Purpose,
    #[serde(rename = "parcel")]
    pub payload: Payload,
}

impl Run {
    /// Whether it is a run of this workflow of the project.
    pub fn is_of(&self, workflow: &WorkflowId) -> bool {
        self.drawn && self.graph.id == *workflow
    }

    pub fn spent_at(&self, now: Time) -> Spent {
        Spent { millis: self.spent.millis + self.counting_since.map_or(0, |since| now - since), ..self.spent }
    }

    /// How many results the Counter at this node has let through.
    pub fn count_at(&self, node: NodeIndex) -> u32 {
        self.counters.get(&self.graph.nodes[node].id).copied().unwrap_or(0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckJob {
    pub node: NodeId,
    #[serde(rename = "parcel")]
    pub payload: Payload,
    /// The number of the attempt that runs, and since when.
    pub running: Option<(u64, Time)>,
    pub failed_starts: u32,
    #[serde(default)]
    pub files: FileUse,
    /// It has passed before, on other files. Its result only decides whether the run may finish.
    #[serde(default)]
    pub is_repeat: bool,
}

impl CheckJob {
    pub fn new(node: NodeId, payload: Payload) -> Self {
        Self { node, payload, running: None, failed_starts: 0, files: FileUse::default(), is_repeat: false }
    }

    /// Whether it runs, or its files are being made ready.
    pub fn has_started(&self) -> bool {
        self.running.is_some() || self.files.ticket.is_some() || self.files.ready.is_some()
    }

    fn waits_for_a_reply(&self) -> bool {
        self.running.is_some() || self.files.ticket.is_some()
    }
}

/// What an agent has done in this run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub turns: u64,
    /// The start of its last answer.
    pub last: String,
    pub failures_in_a_row: u32,
    /// Its last answer was handed on.
    pub forwarded: bool,
}

/// A handoff that has not been dealt with yet, and how far it has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handoff {
    #[serde(rename = "letter")]
    pub content: Arc<HandoffContent>,
    /// Its place in the order in which handoffs were queued.
    #[serde(default)]
    pub position: u64,
    /// `None` until the agent's chat has been made.
    pub chat: Option<ChatId>,
    pub phase: Phase,
    /// The number of the message that is next or under way. The first is the handoff, and each later one a follow-up.
    pub number: u32,
    #[serde(rename = "nudge")]
    pub follow_up: Option<FollowUp>,
    /// This message has been counted against the budget, or is free.
    pub paid: bool,
    /// It goes through Codex's queue, since another client holds the chat.
    pub via_queue: bool,
    /// The turn in which this message was seen.
    pub turn: Option<TurnId>,
    /// When this message was first sent.
    pub since: Time,
    /// How many tokens of that turn the run has been charged.
    #[serde(default)]
    pub booked_tokens: u64,
    #[serde(default)]
    pub files: FileUse,
    /// Why we interrupt its turn.
    #[serde(rename = "halt")]
    pub interruption: Option<Interruption>,
    /// It is a diagnosis or belongs to no run, and was open when the program ended: nothing more is sent unasked.
    pub left_over: bool,
    #[serde(rename = "tries")]
    pub retries: Retries,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Phase {
    Queued {
        not_before: Time,
    },
    /// Its files are being made ready.
    Preparing,
    /// Its turn has ended so, and the files that it changed are being recorded.
    Recording {
        outcome: Outcome,
        last_note: String,
    },
    /// Its chat is being made or forked.
    MakingChat {
        ticket: u64,
        fork: bool,
    },
    /// Sent, but Codex has not confirmed it.
    Sending {
        ticket: u64,
        look_at: Time,
    },
    Confirmed,
    /// Sent into another message's running turn, which has not taken it in yet.
    Steering {
        ticket: u64,
        turn: TurnId,
    },
    /// It may or may not be in the chat, and its turn may or may not have ended: the chat is read before anything else.
    #[serde(rename = "doubt")]
    Unconfirmed {
        look_at: Time,
    },
    Looking {
        ticket: u64,
    },
    /// Its structured answer is in, and the file that it requires is being looked for.
    Verifying {
        answer: String,
        file: String,
    },
    /// It waits for the user, and holds up nothing else in its chat. `unconfirmed` says that it may be in the chat.
    #[serde(rename = "parked")]
    WaitsForUser {
        #[serde(rename = "doubt")]
        unconfirmed: bool,
    },
}

/// How often each kind of trouble has struck a handoff.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Retries {
    pub sends: u32,
    pub looks: u32,
    pub busy: u32,
    pub cuts: u32,
    pub others: u32,
    pub waits: u32,
    pub waited_millis: i64,
    #[serde(rename = "mends")]
    pub repairs: u32,
}

impl Handoff {
    /// Whether a turn of ours is, or may be, running for it.
    pub fn is_under_way(&self) -> bool {
        !matches!(self.phase, Phase::Queued { .. } | Phase::WaitsForUser { .. })
    }
}

/// The ID of the internal worker that diagnoses faults.
pub const DIAGNOSIS_AGENT: &str = "diagnosis";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Diagnosis {
    pub state: DiagnosisState,
    /// The report has yet to reach the manager.
    pub pending: bool,
    /// The latest faults, for the next diagnosis. They hold no project content.
    pub faults: Vec<(Time, String)>,
    /// The agent whose turn the watchdog interrupted last, and when.
    pub alarm: Option<(String, Time)>,
    /// For how many milliseconds that turn had run. Older data does not say.
    pub alarm_millis: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum DiagnosisState {
    #[default]
    Ready,
    Working,
    Report {
        at: Time,
        text: String,
    },
    Error {
        at: Time,
        error: String,
    },
}

/// An agent's state, as the rail, the chat and the canvas show it.
#[derive(Clone, Debug, PartialEq)]
pub enum AgentState {
    Waiting,
    Queued { count: usize },
    Working { since: Time },
    Forwarded,
    NeedsYou,
    Error(String),
}

impl WorkState {
    /// The run, unless it has ended.
    pub fn open_run(&self) -> Option<&Run> {
        self.run.as_ref().filter(|run| run.end.is_none())
    }

    /// Whether nothing is under way and no work waits for the user.
    pub fn is_idle(&self) -> bool {
        let has_no_work = self.open_run().is_none() && self.handoffs.is_empty();
        let has_cleared_up = self.retired_chats.is_empty() && !self.is_clearing_up_files();
        has_no_work
            && self.abandoned.is_empty()
            && has_cleared_up
            && self.inbox_items.iter().all(InboxItem::is_question)
    }

    fn is_clearing_up_files(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.files.releasing.is_some() || run.files.merging.is_some())
    }

    /// Every result that can still move in the open run.
    pub fn open_results(&self) -> impl Iterator<Item = &Payload> {
        let contents = self.handoffs.iter().map(|handoff| &handoff.content.payload);
        let waiting = self.inbox_items.iter().flat_map(|inbox_item| &inbox_item.payload);
        let in_run = self.open_run().into_iter().flat_map(|run| {
            let checked = run.checks.iter().map(|check| &check.payload);
            let held = run.held.iter().map(|held| &held.payload);
            let in_batches = run.batches.iter().map(|batch| &batch.payload);
            checked.chain(held).chain(in_batches).chain(run.joins.values().flatten())
        });
        contents.chain(waiting).chain(in_run)
    }

    pub fn is_paused(&self) -> bool {
        self.inbox_items.iter().any(InboxItem::pauses) || self.allowance().is_some_and(|allowance| allowance.is_paused)
    }

    /// The first reason for the pause, if resuming would resolve none of the reasons.
    pub fn undecided(&self) -> Option<&InboxItem> {
        let mut pausing = self.inbox_items.iter().filter(|inbox_item| inbox_item.pauses());
        let can_resume = pausing.clone().any(|inbox_item| inbox_item.allows(&Decision::Resume));
        if can_resume { None } else { pausing.next() }
    }

    /// Whether a turn or a Check is under way.
    pub fn is_working(&self) -> bool {
        self.handoffs.iter().any(Handoff::is_under_way)
            || self.has_live_items()
            || self.open_run().is_some_and(|run| !run.checks.is_empty())
    }

    /// Whether automation is on: there is a run, and it is not paused.
    pub fn is_running(&self) -> bool {
        self.open_run().is_some() && !self.is_paused()
    }

    /// Whether anything goes on without the user, so that some process has to drive the project.
    pub fn is_live(&self) -> bool {
        let running = self.is_running();
        let busy_run = self.open_run().is_some_and(|run| {
            run.checks.iter().any(|check| running || check.waits_for_a_reply())
                || (running && !run.schedules.is_empty())
        });
        let is_clearing_up = self.is_archiving() || self.is_clearing_up_files();
        busy_run || self.has_live_items() || is_clearing_up || self.handoffs.iter().any(|handoff| self.moves(handoff))
    }

    /// Whether a run is open, is not paused, and has something to do without the user.
    pub fn goes_on_by_itself(&self) -> bool {
        self.is_running() && self.is_live()
    }

    /// Whether the engine works on this handoff, now or after a wait.
    pub fn moves(&self, handoff: &Handoff) -> bool {
        match handoff.phase {
            Phase::WaitsForUser { .. } => false,
            Phase::Queued { .. } if handoff.content.run.is_some() => {
                // A diagnosis goes ahead during the pause that the failure it is about has caused.
                let excused = |inbox_item: &InboxItem| {
                    handoff.content.purpose == Purpose::Diagnosis && matches!(inbox_item.cause, Cause::Failed { .. })
                };
                self.parent_allows(handoff)
                    && self.inbox_items.iter().all(|inbox_item| !inbox_item.pauses() || excused(inbox_item))
            }
            _ => true,
        }
    }

    pub fn agent_state(&self, agent: &AgentId) -> AgentState {
        let own = || self.handoffs.iter().filter(|handoff| handoff.content.agent == *agent);
        let waiting = own().filter(|handoff| !matches!(handoff.phase, Phase::WaitsForUser { .. })).count();
        if let Some(handoff) = own().find(|handoff| handoff.is_under_way()) {
            AgentState::Working { since: handoff.since }
        } else if waiting == 0
            && let Some(error) = self.errors.get(agent)
        {
            AgentState::Error(error.clone())
        } else if self.inbox_items.iter().any(|inbox_item| inbox_item.agent.as_ref() == Some(agent)) {
            AgentState::NeedsYou
        } else if waiting > 0 {
            AgentState::Queued { count: waiting }
        } else if self.open_run().and_then(|run| run.records.get(agent)).is_some_and(|record| record.forwarded) {
            AgentState::Forwarded
        } else {
            AgentState::Waiting
        }
    }
}
