//! Adds up how a queue's open runs stand, and what they have spent of its budget.

use super::Runner;
use crate::base::{Msg, ProjectId, RunId, Time};
use crate::model::run::Spent;
use crate::msg;
use crate::runtime::Runtime;
use crate::runtime::queue::QueueSettings;

/// How the runner's open runs stand.
#[derive(Default)]
pub(super) struct Tally {
    /// Those in which something goes on.
    pub live: usize,
    /// Those of them that take up one of the jobs.
    pub working: usize,
    pub quota_waits: Vec<Time>,
    pub spent: Spent,
}

pub(super) fn add_since(sum: &mut Spent, spent: Spent, before: Spent) {
    sum.turns += spent.turns.saturating_sub(before.turns);
    sum.tokens += spent.tokens.saturating_sub(before.tokens);
    sum.cached += spent.cached.saturating_sub(before.cached);
    sum.millis += spent.millis - before.millis;
}

pub(super) fn used_up_budget(settings: QueueSettings, spent: Spent) -> Option<Msg> {
    if let Some(turns) = settings.turns.filter(|turns| spent.turns >= *turns) {
        return Some(msg!("queue-out-of-turns", turns = turns));
    }
    let tokens = settings.tokens.filter(|tokens| spent.tokens >= *tokens)?;
    Some(msg!("queue-out-of-tokens", tokens = tokens))
}

impl Runtime {
    /// Whether this is a run of a queue whose budget is used up, so that it may start no turn.
    pub(in crate::runtime) fn is_out_of_queue_budget(&self, workplace: &ProjectId) -> bool {
        let run = workplace.as_run();
        let runner = self.queues.runners.values().find(|runner| runner.open.contains_key(&run));
        runner.is_some_and(|runner| used_up_budget(runner.settings, self.tally(runner).spent).is_some())
    }

    pub(super) fn spent_by(&self, run: &RunId) -> Spent {
        let known = self.view.projects.get(&run.workplace());
        known.and_then(|known| known.state.run.as_ref()).map(|run| run.spent).unwrap_or_default()
    }

    pub(super) fn tally(&self, runner: &Runner) -> Tally {
        let mut tally = Tally { spent: runner.spent_by_ended, ..Tally::default() };
        for (id, open) in &runner.open {
            add_since(&mut tally.spent, self.spent_by(id), open.spent_before);
            let workplace = id.workplace();
            let Some(known) = self.view.projects.get(&workplace).filter(|known| known.state.is_live()) else {
                continue;
            };
            tally.live += 1;
            if !self.waits_for_approval(&workplace) {
                tally.working += 1;
                tally.quota_waits.extend(known.state.open_run().and_then(|run| run.quota_wait));
            }
        }
        tally
    }
}
