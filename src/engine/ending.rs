//! How a run ends: what follows from reaching Stop, and when its work counts as finished.

use super::Step;
use crate::model::NodeId;
use crate::model::desk::{End, Halt, Handoff, HeldResult, Phase, Run, StopState};
use crate::model::journal::{Event, Fate};
use crate::model::letter::{Parcel, Purpose};
use crate::model::need::Cause;
use crate::msg;

impl Step<'_> {
    /// Ends the Schedules and the monitoring. What is queued or running is still carried out.
    pub(super) fn reach_stop(&mut self) {
        if self.run().stop != StopState::Ahead {
            return;
        }
        let run = self.run();
        run.stop = StopState::Reached;
        run.schedules.clear();
        run.monitors.clear();
        self.tell(Event::StopReached);
        let is_unsent_look = |open: &Handoff| open.letter.purpose == Purpose::Monitor && !open.is_under_way();
        while let Some(place) = self.find(is_unsent_look) {
            self.close(place, Fate::Dropped);
        }
    }

    pub(super) fn hold_after_stop(&mut self, node: usize, purpose: Purpose, parcel: Parcel) {
        let node = self.graph().nodes[node].id.clone();
        self.tell(Event::Arrived { node: node.clone(), parcel: parcel.clone() });
        self.run().held.push(HeldResult { node, purpose, parcel });
    }

    /// Once nothing else goes on, pauses the run for each result that Stop has held back.
    pub(super) fn raise_held_results(&mut self) {
        let Some(run) = self.desk.open_run().filter(|run| !run.held.is_empty()) else { return };
        let is_checking = run.checks.iter().any(|check| self.desk.is_running() || check.running.is_some());
        if is_checking || self.desk.handoffs.iter().any(|open| self.is_work(open) && self.desk.moves(open)) {
            return;
        }
        let graph = self.graph();
        for HeldResult { node, purpose, parcel } in std::mem::take(&mut self.run().held) {
            let Some(node) = graph.place(&node) else { continue };
            let to = graph.agent_at(node).map(|agent| agent.name.clone()).unwrap_or_default();
            let need = self.need_at(node, Cause::AfterStop { to, purpose }, parcel);
            self.raise(need);
        }
    }

    /// Whether the open run waits for this handoff. It does not wait for monitoring or a diagnosis.
    pub(super) fn is_work(&self, handoff: &Handoff) -> bool {
        let letter = &handoff.letter;
        (letter.purpose.is_routed() || letter.purpose == Purpose::Plan) && self.in_open_run(letter)
    }

    /// Whether work of the run is under way or waits for the user: any, or that which a Schedule began.
    pub(super) fn has_work(&self, origin: Option<&NodeId>) -> bool {
        let Some(run) = self.desk.open_run() else { return false };
        let letters = self.desk.handoffs.iter().filter(|open| self.is_work(open)).map(|open| &open.letter.parcel);
        let checked = run.checks.iter().map(|check| &check.parcel);
        let held = run.held.iter().map(|held| &held.parcel);
        let waiting = self.desk.needs.iter().filter(|need| need.in_run).flat_map(|need| &need.parcel);
        let mut results = letters.chain(checked).chain(held).chain(waiting);
        results.any(|parcel| origin.is_none() || parcel.origin.as_ref() == origin)
    }

    /// Ends the run when nothing is left that could happen, or pauses it for what cannot go on by itself.
    pub(super) fn end_if_idle(&mut self) {
        self.raise_held_results();
        if self.desk.open_run().is_none() || self.has_work(None) {
            return;
        }
        // After Stop, a pause that holds back no work has nothing left to wait for.
        let has_reached_stop = self.run().stop != StopState::Ahead;
        if !has_reached_stop {
            if self.desk.is_running() {
                self.raise_short_joins();
            }
            if !self.desk.is_running() || !self.run().schedules.is_empty() {
                return;
            }
        }
        self.name_half_filled_joins();
        let end = match self.run() {
            Run { rejected: true, .. } => End::Rejected,
            Run { skipped: true, .. } => End::Skipped,
            _ if has_reached_stop => End::StopNode,
            _ => End::AllDone,
        };
        self.finish(end);
    }

    /// The one way in which a run ends. Its running turns go on, and route nowhere.
    pub(super) fn finish(&mut self, end: End) {
        let Some(id) = self.desk.open_run().map(|run| run.id.clone()) else { return };
        self.desk.needs.retain(|need| !need.in_run);
        for place in (0..self.desk.handoffs.len()).rev() {
            let handoff = &self.desk.handoffs[place];
            let letter = self.letter(place);
            if letter.run.as_ref() != Some(&id) {
                continue;
            }
            if handoff.via_queue && handoff.is_under_way() {
                self.tell(Event::Note { msg: msg!("event-left-in-queue", name = &letter.to), problem: true });
                self.close(place, Fate::Dropped);
            } else if !handoff.is_under_way() || matches!(handoff.phase, Phase::Verifying { .. }) {
                // A report that had not left stays pending, for the next run.
                let pending = self.desk.diagnosis.pending;
                self.close(place, Fate::Dropped);
                self.desk.diagnosis.pending = pending;
            } else if letter.purpose == Purpose::Diagnosis {
                self.halt(place, Halt::User);
            }
        }
        self.forget_briefed_chats_of_no_agent();

        let now = self.env.now;
        let run = self.run();
        let spent = run.spent_at(now);
        let Run { graph, drawn, bound, started, chats, counters, attempt, .. } = std::mem::take(run);
        *run = Run {
            id: id.clone(),
            graph,
            drawn,
            bound,
            started,
            end: Some(end),
            spent,
            chats,
            counters,
            attempt,
            ..Run::default()
        };
        self.events.push((Some(id), Event::RunFinished { end, spent }));
    }
}
