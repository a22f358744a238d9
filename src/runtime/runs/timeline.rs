//! A run's journal, read as steps: who worked on what, what it cost, and where each result went.

mod building;
mod moments;
mod result;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

pub use self::moments::Moment;
pub use self::result::RunResult;
use super::Listed;
use crate::base::{ChatId, HandoffId, Msg, NodeId, RunId, Time};
use crate::files::Change;
use crate::model::chat::{CommandResult, CommandRun, FileChange, Outcome, TurnReport};
use crate::model::handoff::{HandoffContent, Part};
use crate::model::inbox::{Decision, InboxItem};
use crate::model::project::Project;
use crate::msg;
use crate::prompt::action::Envelope;
use crate::prompt::status;
use crate::workflow::graph::Graph;
use crate::workflow::{Kind, NodeIndex, WireIndex};

pub struct Timeline {
    pub run: Listed,
    pub project: Arc<Project>,
    pub graph: Arc<Graph>,
    pub steps: Vec<Step>,
    /// The steps that are turns, in the order in which they were sent.
    pub turns: Vec<usize>,
    /// How many of them took up a failed or cut turn, which no budget counts.
    pub continued: usize,
    /// In the order of their first turns.
    pub agents: Vec<Tally>,
    /// Each change of a Counter: the number of steps before it, the node, and the count.
    pub counts: Vec<(usize, NodeIndex, u32)>,
    /// The project's last entry that has been looked at.
    pub seen: u64,
    /// False while more entries are known to wait.
    pub is_whole: bool,
    /// The answers that reached Stop last.
    at_stop: Vec<Part>,
    /// The closing node of each batch of items, by the batch's ID.
    closers: HashMap<u64, NodeId>,
    attempt: u32,
    /// The latest step of each open handoff.
    open: HashMap<HandoffId, usize>,
    inbox_items: HashMap<u64, usize>,
    /// For each node, the step whose result leaves it next.
    leaving: HashMap<NodeIndex, usize>,
}

pub struct Step {
    pub at: Time,
    pub node: Option<NodeIndex>,
    pub what: What,
    pub route: Option<Route>,
    /// The child run of the item or attempt that it tells of.
    pub child: Option<RunId>,
}

pub enum What {
    Turn(Box<Turn>),
    Check { command: String, millis: i64, result: CommandResult },
    InboxItem { inbox_item: Box<InboxItem>, decision: Option<Decision> },
    Note { msg: Msg, problem: bool, success: bool },
}

#[derive(Default)]
pub struct Turn {
    pub content: Arc<HandoffContent>,
    /// Counts from 1. `None` until it is sent.
    pub number: Option<usize>,
    /// Its place in [`Timeline::agents`].
    pub agent: usize,
    pub turn_reason: Option<TurnReason>,
    pub chat: Option<ChatId>,
    pub millis: i64,
    pub report: Option<Box<TurnReport>>,
    /// The files before and after it, if they differ.
    pub files: Option<Box<Change>>,
    pub envelope: Option<Envelope>,
    /// The file that its action requires, below [`Project::files_folder`].
    pub file: Option<String>,
    /// Its patches to the run folder. Those in `report` are the ones to the project.
    pub notes: Vec<FileChange>,
    /// Its structured answer was invalid, or its file was missing.
    pub is_refused: bool,
    pub is_closed: bool,
}

/// Why a handoff took another turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnReason {
    Repair,
    AskedAgain,
    Continued,
}

pub struct Route {
    pub status: Option<String>,
    pub wires: Vec<WireIndex>,
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub name: String,
    pub turns: usize,
    pub tokens: u64,
    pub cached: u64,
    pub millis: i64,
    pub commands: usize,
    pub failed_commands: usize,
}

impl Step {
    pub fn turn(&self) -> Option<&Turn> {
        if let What::Turn(turn) = &self.what { Some(turn) } else { None }
    }
}

impl Turn {
    pub fn tokens(&self) -> u64 {
        self.report.as_ref().map_or(0, |report| report.tokens)
    }

    pub fn cached(&self) -> u64 {
        self.report.as_ref().map_or(0, |report| report.cached)
    }

    pub fn commands(&self) -> &[CommandRun] {
        self.report.as_ref().map_or(&[], |report| &report.commands)
    }

    pub fn failed_commands(&self) -> usize {
        self.commands().iter().filter(|command| command.exit_code != Some(0)).count()
    }

    pub fn changes(&self) -> &[FileChange] {
        self.report.as_ref().map_or(&[], |report| &report.changes)
    }

    pub fn answer(&self) -> Option<&str> {
        if let Outcome::Answer(text) = &self.report.as_ref()?.outcome { Some(text) } else { None }
    }

    /// What the turn has to say: its summary, its answer without the status line, its error, or its last note.
    pub fn words(&self) -> &str {
        let Some(report) = &self.report else { return "" };
        match (&self.envelope, &report.outcome) {
            (Some(envelope), _) => &envelope.summary,
            (None, Outcome::Answer(text)) => status::split(text).0.trim_end(),
            (None, Outcome::Failed(error)) => &error.message,
            (None, Outcome::Interrupted) => &report.last_note,
        }
    }

    /// What sets it apart from a plain answer to a handoff.
    pub fn remarks(&self) -> impl Iterator<Item = Msg> {
        let turn_reason = self.turn_reason.map(|turn_reason| match turn_reason {
            TurnReason::Repair => msg!("runs-turn-repair"),
            TurnReason::AskedAgain => msg!("runs-turn-again"),
            TurnReason::Continued => msg!("runs-turn-continued"),
        });
        let fate = match (self.report.as_ref().map(|report| &report.outcome), self.number, self.is_closed) {
            _ if self.is_refused => Some(msg!("runs-turn-refused")),
            (Some(Outcome::Answer(_)), ..) | (None, Some(_), false) => None,
            (Some(Outcome::Failed(_)), ..) => Some(msg!("runs-turn-failed")),
            (Some(Outcome::Interrupted), ..) | (None, Some(_), true) => Some(msg!("runs-turn-interrupted")),
            (None, None, true) => Some(msg!("runs-turn-unsent")),
            (None, None, false) => Some(msg!("runs-turn-queued")),
        };
        turn_reason.into_iter().chain(fate)
    }
}

impl Timeline {
    /// The input that came from the cache, over all turns.
    pub fn cached(&self) -> u64 {
        self.agents.iter().map(|agent| agent.cached).sum()
    }

    pub(crate) fn new(run: Listed, project: Arc<Project>, graph: Arc<Graph>) -> Self {
        Self {
            run,
            project,
            graph,
            steps: Vec::new(),
            turns: Vec::new(),
            agents: Vec::new(),
            continued: 0,
            counts: Vec::new(),
            seen: 0,
            is_whole: true,
            at_stop: Vec::new(),
            closers: HashMap::new(),
            attempt: 0,
            open: HashMap::new(),
            inbox_items: HashMap::new(),
            leaving: HashMap::new(),
        }
    }

    /// The turns that were sent, each with its step.
    pub fn sent(&self) -> impl DoubleEndedIterator<Item = (usize, &Turn)> {
        self.turns.iter().filter_map(|&step| Some((step, self.steps[step].turn()?)))
    }

    /// The user's request, whole if this run began with it.
    pub fn task(&self) -> &str {
        let first = self.steps.iter().take(3).find_map(Step::turn).map(|turn| &turn.content.payload);
        let own = first.filter(|payload| payload.senders().is_empty() && !payload.text().trim().is_empty());
        own.map_or(&self.run.record.task, |payload| payload.text())
    }

    /// The nodes at which a route ends.
    pub fn destinations(&self, route: &Route) -> Vec<Msg> {
        let ends = route.wires.iter().filter_map(|&wire| self.graph.index_of(&self.graph.wires.get(wire.0)?.to));
        let kinds = ends.map(|node| self.graph.kind(node));
        kinds.filter(|kind| !matches!(kind, Kind::Status { .. } | Kind::Counter { .. })).map(Kind::title).collect()
    }

    /// Every file that a turn patched, with the lines added and removed. A run without checkpoints knows no more.
    pub fn patched_files(&self) -> BTreeMap<PathBuf, (usize, usize)> {
        let mut files = BTreeMap::<PathBuf, (usize, usize)>::new();
        for change in self.sent().flat_map(|(_, turn)| turn.changes()) {
            let (added, removed) = files.entry(self.project.work_folder().join(&change.path)).or_default();
            for line in change.diff.lines().skip_while(|line| line.starts_with("---") || line.starts_with("+++")) {
                *added += usize::from(line.starts_with('+'));
                *removed += usize::from(line.starts_with('-'));
            }
        }
        files
    }
}
