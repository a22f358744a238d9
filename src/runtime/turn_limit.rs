//! The one limit on the turns of all runs in this process.

use super::Runtime;
use crate::base::ProjectId;
use crate::engine::Input;
use crate::engine::state::Phase;

#[derive(Default)]
pub(super) struct TurnLimit {
    /// Some run may be waiting for a turn to end.
    was_reached: bool,
}

impl Runtime {
    /// How many turns the project's run may have under way now.
    pub(super) fn most_turns(&mut self, id: &ProjectId) -> usize {
        let all = self.note_all_turns();
        if self.is_out_of_queue_budget(id) {
            self.turn_limit.was_reached = true;
            return 0;
        }
        let others = all.saturating_sub(self.turns_in(id));
        self.limit_on_turns().saturating_sub(others)
    }

    /// Offers the turns that have come free to the runs that wait, the one that has waited longest first.
    pub(super) fn share_free_turns(&mut self) {
        if self.note_all_turns() >= self.limit_on_turns() || !std::mem::take(&mut self.turn_limit.was_reached) {
            return;
        }
        let mut waiting = Vec::new();
        for id in self.drivers.active.keys() {
            let handoffs = self.view.projects.get(id).into_iter().flat_map(|known| &known.state.handoffs);
            let queued = handoffs.filter(|handoff| matches!(handoff.phase, Phase::Queued { .. }));
            waiting.extend(queued.map(|handoff| handoff.since).min().map(|since| (since, id.clone())));
        }
        waiting.sort();
        for (_, id) in waiting {
            self.feed(&id, Input::Tick);
        }
    }

    pub(super) fn waits_for_approval(&self, id: &ProjectId) -> bool {
        self.approvals_in(id) > 0
    }

    fn approvals_in(&self, id: &ProjectId) -> usize {
        self.view.requests.iter().filter(|asked| asked.project.as_ref() == Some(id)).count()
    }

    fn limit_on_turns(&self) -> usize {
        self.view.settings.turns_at_once.max(1)
    }

    fn note_all_turns(&mut self) -> usize {
        let all = self.drivers.active.keys().map(|id| self.turns_in(id)).sum();
        self.turn_limit.was_reached |= all >= self.limit_on_turns();
        all
    }

    /// A turn that waits for the user's approval holds up no other run.
    fn turns_in(&self, id: &ProjectId) -> usize {
        let handoffs = self.view.projects.get(id).into_iter().flat_map(|known| &known.state.handoffs);
        let under_way = handoffs.filter(|handoff| handoff.is_under_way() && handoff.content.run.is_some());
        under_way.count().saturating_sub(self.approvals_in(id))
    }
}
