//! The rules for what a run may spend, together with its child runs. They read the journals and never a state.

use std::collections::{HashMap, HashSet};

use codex_orchestrator::base::{HandoffId, RunId, TurnId};
use codex_orchestrator::journal::Event;
use codex_orchestrator::model::inbox::{Cause, Decision};
use codex_orchestrator::workflow::graph::Graph;
use codex_orchestrator::workflow::{Limits, UNBOUNDED_TURNS};

#[derive(Default)]
pub struct Budgets {
    /// For each run that is no child.
    books: HashMap<RunId, Book>,
    parents: HashMap<RunId, RunId>,
    has_unreported_tokens: bool,
}

#[derive(Default)]
struct Book {
    limits: Limits,
    bound: Option<u64>,
    routed: u64,
    /// The user has let something through, or sent it another way, so the bound no longer holds.
    is_steered: bool,
    /// Since the budget was last renewed.
    turns: u64,
    tokens: u64,
    /// Those of children, until the parent has had its chance to learn of them.
    unreported_tokens: u64,
    attempted: HashSet<HandoffId>,
    running: HashSet<TurnId>,
    /// The turns that were running when the budget was renewed. The budget before has paid for a part of them.
    paid_in_part: HashSet<TurnId>,
    causes: HashMap<(RunId, u64), Cause>,
    ended: HashSet<RunId>,
}

impl Budgets {
    pub fn add_child(&mut self, parent: &RunId, child: &RunId) {
        self.parents.insert(child.clone(), parent.clone());
    }

    pub fn is_steered(&self, run: &RunId) -> bool {
        self.books[run].is_steered
    }

    pub fn parents_are_told(&mut self) {
        if std::mem::take(&mut self.has_unreported_tokens) {
            for book in self.books.values_mut() {
                book.tokens += std::mem::take(&mut book.unreported_tokens);
            }
        }
    }

    /// Takes in an event of the run. Gives the rule that it breaks.
    pub fn weigh(&mut self, run: &RunId, graph: &Graph, event: &Event) -> Option<&'static str> {
        let parent = self.parents.get(run);
        if let (Event::RunStarted { max_turns, .. }, None) = (event, parent) {
            self.books.insert(run.clone(), Book { limits: graph.limits, bound: *max_turns, ..Book::default() });
        }
        let book = self.books.get_mut(parent.unwrap_or(run)).expect("it has started");
        match event {
            // An item's further runs, which resolve a conflict or which the user has asked for, come on top.
            Event::Queued { content } if content.purpose.is_routed() && (parent.is_none() || run.ends_with("-0")) => {
                book.routed += 1;
                let is_bounded = book.is_steered || book.bound.is_none_or(|bound| book.routed <= bound);
                return (!is_bounded).then_some("a run takes more turns than its graph allows");
            }
            Event::Attempt { handoff, .. } => {
                book.turns += u64::from(book.attempted.insert(handoff.clone()));
                return book.is_exceeded().then_some("a run spends more than its budget");
            }
            Event::Confirmed { turn, .. } => drop(book.running.insert(turn.clone())),
            Event::TurnEnded { report, .. } => {
                book.running.remove(&report.turn);
                if !book.paid_in_part.contains(&report.turn) && !book.ended.contains(run) {
                    let tokens = if parent.is_some() { &mut book.unreported_tokens } else { &mut book.tokens };
                    *tokens += report.tokens;
                    self.has_unreported_tokens |= parent.is_some();
                }
            }
            Event::Fired { .. } if book.limits.turns.is_none() => book.turns = 0,
            Event::NeedsYou { inbox_item } => {
                drop(book.causes.insert((run.clone(), inbox_item.id), inbox_item.cause.clone()))
            }
            Event::Decided { inbox_item, decision } => {
                let cause = book.causes.remove(&(run.clone(), *inbox_item)).expect("it was raised");
                book.decided(&cause, decision);
            }
            Event::RunFinished { .. } => drop(book.ended.insert(run.clone())),
            _ => {}
        }
        None
    }
}

impl Book {
    fn is_exceeded(&self) -> bool {
        let most_turns = self.limits.turns.or(self.bound.is_none().then_some(UNBOUNDED_TURNS));
        most_turns.is_some_and(|most| self.turns > most) || self.limits.tokens.is_some_and(|most| self.tokens >= most)
    }

    fn decided(&mut self, cause: &Cause, decision: &Decision) {
        match cause {
            Cause::TurnBudget { .. } | Cause::TokenBudget { .. } | Cause::TimeBudget { .. } => {
                self.turns = 0;
                self.tokens = 0;
                self.unreported_tokens = 0;
                self.paid_in_part.extend(self.running.iter().cloned());
            }
            Cause::CounterSpent { .. } | Cause::JoinShort { .. } | Cause::NoAttemptLeft => self.is_steered = true,
            _ => self.is_steered |= matches!(decision, Decision::Send { .. }),
        }
    }
}
