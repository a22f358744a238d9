//! What must hold for the state after every step. Debug builds check it, and so does the simulation.

use std::collections::HashSet;

use super::state::{Phase, WorkState};
use crate::model::run::StopState;
use crate::workflow::WireIndex;

impl WorkState {
    /// The first invariant that does not hold.
    pub fn broken_invariant(&self) -> Option<&'static str> {
        let rules = [
            (
                "handoffs are in the order in which they were queued",
                self.handoffs.is_sorted_by(|a, b| a.position < b.position),
            ),
            (
                "inbox items are in the order in which they were raised",
                self.inbox_items.is_sorted_by(|a, b| a.id < b.id),
            ),
            ("each handoff has its own ID", self.has_distinct_handoffs()),
            ("a handoff waits for the user exactly if one inbox item says so", self.inbox_matches_handoffs()),
            ("a message that has left has a chat", self.sent_messages_have_chats()),
            (
                "only an open run has inbox items",
                self.open_run().is_some() || self.inbox_items.iter().all(|item| !item.in_run),
            ),
            ("of an ended run only running turns are left", self.ended_runs_only_finish_turns()),
            ("a run's waiting results are where they can wait", self.results_wait_rightly()),
        ];
        rules.into_iter().find(|(_, holds)| !holds).map(|(rule, _)| rule)
    }

    fn has_distinct_handoffs(&self) -> bool {
        if self.handoffs.len() < 2 {
            return true;
        }
        let mut seen = HashSet::new();
        self.handoffs.iter().all(|handoff| seen.insert(&handoff.content.id))
    }

    fn inbox_matches_handoffs(&self) -> bool {
        let waiting = self.handoffs.iter().filter(|handoff| matches!(handoff.phase, Phase::WaitsForUser { .. }));
        let mut waiting: Vec<_> = waiting.map(|handoff| &handoff.content.id).collect();
        let own = self.inbox_items.iter().filter(|item| item.of_item.is_none());
        let mut named: Vec<_> = own.filter_map(|item| item.handoff.as_ref()).collect();
        waiting.sort();
        named.sort();
        waiting == named
    }

    fn sent_messages_have_chats(&self) -> bool {
        let has_left =
            |phase: &Phase| matches!(phase, Phase::Sending { .. } | Phase::Confirmed | Phase::Steering { .. });
        self.handoffs.iter().all(|handoff| handoff.chat.is_some() || !has_left(&handoff.phase))
    }

    fn ended_runs_only_finish_turns(&self) -> bool {
        let open = self.open_run().map(|run| &run.id);
        let mut left_over = self.handoffs.iter().filter(|handoff| {
            let run = handoff.content.run.as_ref();
            run.is_some() && run != open
        });
        left_over.all(|handoff| handoff.is_under_way())
    }

    fn results_wait_rightly(&self) -> bool {
        let Some(run) = self.open_run() else { return true };
        let came_by_its_wires = run.joins.iter().all(|(join, waiting)| {
            let enters = |wire: WireIndex| run.graph.wires.get(wire.0).is_some_and(|wire| wire.to == *join);
            !waiting.is_empty() && waiting.iter().all(|payload| payload.last_wire().is_some_and(enters))
        });
        let respects_stop = match run.stop {
            StopState::Ahead => run.held.is_empty(),
            StopState::Reached | StopState::Overruled => run.schedules.is_empty() && run.monitors.is_empty(),
        };
        came_by_its_wires && respects_stop
    }
}
