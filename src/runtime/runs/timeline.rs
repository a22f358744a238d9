//! A run's journal, read as steps: who worked on what, what it cost, and where each result went.

mod moments;
mod result;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

pub use self::moments::Moment;
pub use self::result::RunResult;
use super::Listed;
use crate::base::{ChatId, HandoffId, Msg, NodeId, RunId, Time};
use crate::engine::{legal_actions, required_file};
use crate::files::Change;
use crate::journal::{Entry, Event};
use crate::model::chat::{CommandResult, CommandRun, FileChange, Outcome, TurnReport};
use crate::model::handoff::{HandoffContent, Part};
use crate::model::inbox::{Cause, Decision, InboxItem};
use crate::model::items::ItemState;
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
        let (steps, turns, agents, continued, counts, open, inbox_items, leaving) = Default::default();
        let seen = 0;
        let is_whole = true;
        let attempt = 0;
        Self {
            run,
            project,
            graph,
            steps,
            turns,
            agents,
            continued,
            counts,
            seen,
            is_whole,
            at_stop: Vec::new(),
            closers: HashMap::new(),
            attempt,
            open,
            inbox_items,
            leaving,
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

    pub(crate) fn absorb(&mut self, Entry { at, event, .. }: Entry) {
        let place = |node: &NodeId| self.graph.index_of(node);
        match event {
            Event::Queued { content } => self.queue(at, content, None),
            Event::Attempt { handoff, chat, .. } => drop(self.send(at, &handoff, chat)),
            Event::TurnEnded { handoff, millis, report, .. } => drop(self.end(&handoff, millis, report)),
            Event::TurnChangedFiles { handoff, change, .. } => {
                if let Some(What::Turn(turn)) = self.open.get(&handoff).map(|&step| &mut self.steps[step].what) {
                    turn.files = Some(change);
                }
            }
            Event::Closed { handoff, .. } => {
                if let Some(What::Turn(turn)) = self.open.remove(&handoff).map(|step| &mut self.steps[step].what) {
                    turn.is_closed = true;
                }
            }
            Event::Routed { node, status, wires, .. } => {
                if let Some(step) = place(&node).and_then(|node| self.leaving.remove(&node)) {
                    self.steps[step].route = Some(Route { status, wires });
                }
            }
            Event::Counted { node, count, .. } => {
                self.counts.extend(place(&node).map(|node| (self.steps.len(), node, count)));
            }
            Event::ResultAtStop { answers } => self.at_stop = answers,
            Event::AttemptEnded { attempt } => self.attempt = attempt,
            Event::Checked { node, command, millis, result, .. } => {
                let step = self.add(at - millis, place(&node), What::Check { command, millis, result });
                self.leaves_next(step);
            }
            Event::NeedsYou { inbox_item } => {
                let node = inbox_item.node.as_ref().and_then(place);
                if let (Cause::Invalid { .. }, Some(handoff)) = (&inbox_item.cause, &inbox_item.handoff) {
                    self.refuse(handoff);
                }
                self.inbox_items.insert(inbox_item.id, self.steps.len());
                self.add(at, node, What::InboxItem { inbox_item, decision: None });
            }
            Event::Decided { inbox_item, decision: given } => {
                let Some(step) = self.inbox_items.remove(&inbox_item) else { return };
                let What::InboxItem { inbox_item, decision } = &mut self.steps[step].what else { return };
                *decision = Some(given);
                if inbox_item.handoff.is_none() {
                    self.leaves_next(step);
                }
            }
            Event::Added { addition } => {
                if let Some(msg) = addition.line(usize::MAX) {
                    self.add(at, None, What::Note { msg, problem: false, success: false });
                }
            }
            Event::Confirmed { .. } | Event::ChatMade { replaces: None, .. } | Event::RunStarted { .. } => {}
            event => {
                if let Event::BatchBegun { batch: Some(batch), .. } = &event {
                    self.closers.insert(batch.id, batch.closer.clone());
                }
                let node = match &event {
                    Event::ItemChanged { state: ItemState::Done | ItemState::Merged, batch, .. } => {
                        self.closers.get(batch).and_then(place)
                    }
                    Event::Joined { node, .. } | Event::BatchBegun { node, .. } => place(node),
                    _ => None,
                };
                let success = matches!(event, Event::RunFinished { end, .. } if end.is_finished());
                if let Some(msg) = event.msg() {
                    let step = self.add(at, node, What::Note { msg, problem: event.is_problem(), success });
                    self.leaves_next(step);
                    if let Event::ItemChanged { run, .. } = event {
                        self.steps[step].child = Some(run);
                    }
                }
            }
        }
    }

    fn add(&mut self, at: Time, node: Option<NodeIndex>, what: What) -> usize {
        self.steps.push(Step { at, node, what, route: None, child: None });
        self.steps.len() - 1
    }

    fn leaves_next(&mut self, step: usize) {
        self.leaving.extend(self.steps[step].node.map(|node| (node, step)));
    }

    fn queue(&mut self, at: Time, content: Arc<HandoffContent>, turn_reason: Option<TurnReason>) {
        let agent = self.agents.iter().position(|agent| agent.name == content.to).unwrap_or_else(|| {
            self.agents.push(Tally { name: content.to.clone(), ..Tally::default() });
            self.agents.len() - 1
        });
        let node = content.node.as_ref().and_then(|node| self.graph.index_of(node));
        self.open.insert(content.id.clone(), self.steps.len());
        let turn = Turn { content, agent, turn_reason, ..Turn::default() };
        self.add(at, node, What::Turn(Box::new(turn)));
    }

    fn refuse(&mut self, handoff: &HandoffId) {
        if let Some(What::Turn(turn)) = self.open.get(handoff).map(|&step| &mut self.steps[step].what) {
            turn.is_refused = true;
        }
    }

    fn send(&mut self, at: Time, handoff: &HandoffId, chat: ChatId) -> Option<()> {
        let last = self.steps[*self.open.get(handoff)?].turn()?;
        if last.report.is_some() {
            let is_structured = self.graph.agent(&last.content.agent).is_some_and(|agent| !agent.actions.is_empty());
            let turn_reason = match last.answer() {
                Some(_) if is_structured => TurnReason::Repair,
                Some(_) => TurnReason::AskedAgain,
                None => TurnReason::Continued,
            };
            let content = last.content.clone();
            if turn_reason == TurnReason::Repair {
                self.refuse(handoff);
            }
            self.queue(at, content, Some(turn_reason));
        }
        self.move_behind_sent_turns(self.open[handoff]);
        let place = self.open[handoff];
        let Step { at: sent, what: What::Turn(turn), .. } = &mut self.steps[place] else { return None };
        *sent = at;
        turn.chat = Some(chat);
        if turn.number.is_none() {
            self.turns.push(place);
            turn.number = Some(self.turns.len());
            self.agents[turn.agent].turns += 1;
            self.continued += usize::from(turn.turn_reason == Some(TurnReason::Continued));
        }
        Some(())
    }

    /// A turn is numbered when it is sent, so one that was overtaken while it waited takes its place behind the others.
    fn move_behind_sent_turns(&mut self, from: usize) {
        let is_waiting = self.steps[from].turn().is_some_and(|turn| turn.number.is_none());
        let Some(&to) = self.turns.last().filter(|&&last| is_waiting && last > from) else { return };
        self.steps[from..=to].rotate_left(1);
        let later_turns = self.turns.iter_mut().rev().take_while(|place| **place > from);
        let others = self.open.values_mut().chain(self.inbox_items.values_mut()).chain(self.leaving.values_mut());
        for place in later_turns.chain(others) {
            if *place == from {
                *place = to;
            } else if (from..=to).contains(place) {
                *place -= 1;
            }
        }
        for (steps_before, ..) in self.counts.iter_mut().rev().take_while(|(steps_before, ..)| *steps_before > from) {
            if *steps_before <= to + 1 {
                *steps_before -= 1;
            }
        }
    }

    fn end(&mut self, handoff: &HandoffId, millis: i64, mut report: Box<TurnReport>) -> Option<()> {
        let place = *self.open.get(handoff)?;
        self.leaves_next(place);
        let Step { node, what: What::Turn(turn), .. } = &mut self.steps[place] else { return None };
        if let Some(folder) = self.project.run_folder() {
            turn.notes = report.changes.extract_if(.., |change| change.path.starts_with(folder)).collect();
        }
        turn.millis = millis;
        turn.report = Some(report);
        let tally = &mut self.agents[turn.agent];
        tally.tokens += turn.tokens();
        tally.millis += millis;
        tally.cached += turn.cached();
        tally.commands += turn.commands().len();
        tally.failed_commands += turn.failed_commands();

        let node = node.filter(|&node| self.graph.agent_at(node).is_some_and(|agent| !agent.actions.is_empty()))?;
        let envelope = Envelope::parse(turn.answer()?).ok()?;
        let action = envelope.action(&legal_actions(&self.graph, node)).ok();
        turn.file = action.and_then(|action| required_file(&self.graph, node, action, self.attempt));
        turn.envelope = Some(envelope);
        Some(())
    }
}
