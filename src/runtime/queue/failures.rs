//! Notices when a queue's tasks fail alike, so that one broken thing does not use up the whole list.

use crate::base::{Lang, Msg};
use crate::engine::state::WorkState;
use crate::i18n;
use crate::model::inbox::Cause;

/// The queue stops when so many tasks in a row have failed for the same reason.
const ALIKE: usize = 3;

pub(super) struct Failure {
    reason: Msg,
    /// It has nothing to do with the task, so earlier successes say nothing against it.
    strikes_all: bool,
}

impl Failure {
    pub fn to_begin(reason: Msg) -> Self {
        Self { reason, strikes_all: true }
    }

    /// What a run that has come to rest has failed on, if anything.
    pub fn of(state: &WorkState) -> Option<Self> {
        state.inbox_items.iter().filter(|inbox_item| inbox_item.in_run).find_map(|inbox_item| {
            let strikes_all = match inbox_item.cause {
                Cause::Login | Cause::NoCredit { .. } | Cause::Undelivered { .. } | Cause::ChatUnsaved { .. } => true,
                Cause::Failed { .. }
                | Cause::Invalid { .. }
                | Cause::EmptyAnswer
                | Cause::UnclearStatus
                | Cause::CheckFailed { .. }
                | Cause::CheckBroken { .. }
                | Cause::NoProgress { .. }
                | Cause::CounterSpent { .. }
                | Cause::FilesFailed { .. }
                | Cause::NotRecorded { .. } => false,
                _ => return None,
            };
            Some(Self { reason: inbox_item.reason(), strikes_all })
        })
    }

    /// The reason without the words that hold digits, such as times and the IDs of requests and copies.
    fn likeness(&self) -> String {
        let text = i18n::text_in(Lang::En, &self.reason);
        text.split_whitespace().filter(|word| !word.contains(|character: char| character.is_ascii_digit())).collect()
    }
}

#[derive(Default)]
pub(super) struct Failures {
    any_went_well: bool,
    likeness: String,
    in_a_row: usize,
}

impl Failures {
    /// Takes in how a task has come to rest. Gives the shared reason, and how many share it, if the queue should stop.
    pub fn note(&mut self, failure: Option<Failure>) -> Option<(Msg, usize)> {
        let Some(failure) = failure else {
            self.any_went_well = true;
            self.in_a_row = 0;
            return None;
        };
        let likeness = failure.likeness();
        self.in_a_row = if likeness == self.likeness { self.in_a_row + 1 } else { 1 };
        self.likeness = likeness;
        let stops = self.in_a_row >= ALIKE && (failure.strikes_all || !self.any_went_well);
        stops.then_some((failure.reason, self.in_a_row))
    }
}
