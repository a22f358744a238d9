//! What a run can cost, as the user is told before it starts: the graph's bound together with the budget of turns.

use super::UNBOUNDED_TURNS;
use super::bound::{self, Source};
use super::graph::Graph;
use super::schedule::When;
use crate::base::Msg;
use crate::msg;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    /// The run ends after at most this many routed turns.
    Bounded { turns: u64 },
    /// The run could go on, and pauses after this many turns.
    PausesAfter { turns: u64 },
    /// No Schedule repeats, but each one that fires renews the default budget.
    Renewed { per_firing: u64, in_all: u64 },
    /// A Schedule repeats, and the run goes on until it is stopped. `per_day` includes what fires only once.
    Repeating { per_firing: u64, per_day: u64 },
}

impl Cost {
    pub fn of(graph: &Graph) -> Self {
        let budget = graph.limits.turns;
        match (bound::max_turns(graph), budget) {
            (Some(turns), _) if budget.is_none_or(|budget| turns <= budget) => Cost::Bounded { turns },
            // No firing renews a budget that the user has set.
            (_, Some(turns)) => Cost::PausesAfter { turns },
            (_, None) => Self::under_default_budget(graph),
        }
    }

    fn under_default_budget(graph: &Graph) -> Self {
        let sources = bound::sources(graph);
        if sources.iter().any(|source| source.repeats.is_some()) {
            return Self::repeating(graph, &sources);
        }
        if sources.len() <= 1 {
            return Cost::PausesAfter { turns: UNBOUNDED_TURNS };
        }
        Cost::Renewed { per_firing: UNBOUNDED_TURNS, in_all: UNBOUNDED_TURNS * sources.len() as u64 }
    }

    fn repeating(graph: &Graph, sources: &[Source]) -> Self {
        // Any firing renews the budget for all work. So once one source can use it up, every firing may cost that much.
        let turns = bound::turns_by_source(graph, sources)
            .filter(|turns| turns.iter().all(|&turns| turns <= UNBOUNDED_TURNS))
            .unwrap_or_else(|| vec![UNBOUNDED_TURNS; sources.len()]);
        let mut per_firing = 0;
        let mut per_day = 0;
        for (source, turns) in sources.iter().zip(turns) {
            if source.repeats.is_some() {
                per_firing = per_firing.max(turns);
            }
            per_day += turns * source.repeats.map_or(1, When::firings_per_day);
        }
        Cost::Repeating { per_firing, per_day }
    }

    /// A few words, for the top bar.
    pub fn label(self) -> Msg {
        match self {
            Cost::Bounded { turns } => msg!("cost-bounded", turns = turns),
            Cost::PausesAfter { turns } => msg!("cost-pauses", turns = turns),
            Cost::Renewed { in_all, .. } => msg!("cost-renewed", total = in_all),
            Cost::Repeating { per_firing, per_day } => msg!("cost-repeating", turns = per_firing, daily = per_day),
        }
    }

    /// The same in whole sentences.
    pub fn explanation(self) -> Msg {
        match self {
            Cost::Bounded { turns } => msg!("cost-bounded-text", turns = turns),
            Cost::PausesAfter { turns } => msg!("cost-pauses-text", turns = turns),
            Cost::Renewed { per_firing, in_all } => msg!("cost-renewed-text", turns = per_firing, total = in_all),
            Cost::Repeating { per_firing, per_day } => {
                msg!("cost-repeating-text", turns = per_firing, daily = per_day)
            }
        }
    }
}
