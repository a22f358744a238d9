//! How a run ends: what follows from reaching Stop, and when its work counts as finished.

use super::Engine;
use crate::base::NodeId;
use crate::base::text::excerpt;
use crate::engine::state::{Handoff, HeldResult, Phase, Run};
use crate::journal::run::EXCERPT_CHARACTERS;
use crate::journal::{Event, Fate};
use crate::model::handoff::{Part, Payload, Purpose, Source};
use crate::model::inbox::Cause;
use crate::model::run::{End, Interruption, StopState};
use crate::msg;
use crate::prompt::status;
use crate::workflow::NodeIndex;

impl Engine<'_> {
    /// Ends the Schedules and the monitoring. What is queued or running is still carried out.
    pub(super) fn reach_stop(&mut self) {
        if self.run().stop != StopState::Ahead {
            return;
        }
        let run = self.run();
        run.stop = StopState::Reached;
        run.schedules.clear();
        run.monitors.clear();
        self.record(Event::StopReached);
        let is_unsent_look = |open: &Handoff| open.content.purpose == Purpose::Monitor && !open.is_under_way();
        while let Some(index) = self.find(is_unsent_look) {
            self.close(index, Fate::Dropped);
        }
    }

    /// What reaches Stop is the run's result, whatever other branches answer afterwards.
    pub(super) fn take_as_result(&mut self, payload: &Payload) {
        let is_no_answer =
            |part: &&Part| matches!(part.from, Source::User | Source::Check { .. } | Source::Reply { .. });
        let answers: Vec<Part> = payload.parts.iter().filter(|part| !is_no_answer(part)).cloned().collect();
        let Some(last) = answers.last() else { return };
        self.run().result = excerpt(status::split(&last.text).0, EXCERPT_CHARACTERS);
        self.record(Event::ResultAtStop { answers });
    }

    pub(super) fn hold_after_stop(&mut self, node: NodeIndex, purpose: Purpose, payload: Payload) {
        let node = self.graph().nodes[node].id.clone();
        self.record(Event::Arrived { node: node.clone(), payload: payload.clone() });
        self.run().held.push(HeldResult { node, purpose, payload });
    }

    /// Once nothing else goes on, pauses the run for each result that Stop has held back.
    pub(super) fn raise_held_results(&mut self) {
        let Some(run) = self.state.open_run().filter(|run| !run.held.is_empty()) else { return };
        let is_checking = run.checks.iter().any(|check| self.state.is_running() || check.has_started());
        if is_checking
            || self.state.has_live_items()
            || self.state.handoffs.iter().any(|open| self.is_work(open) && self.state.moves(open))
        {
            return;
        }
        let graph = self.graph();
        for HeldResult { node, purpose, payload } in std::mem::take(&mut self.run().held) {
            let Some(node) = graph.index_of(&node) else { continue };
            let to = (self.env.word)(&graph.kind(node).title());
            let inbox_item = self.inbox_item_at(node, Cause::AfterStop { to, purpose }, payload);
            self.raise(inbox_item);
        }
    }

    /// Whether the open run waits for this handoff. It does not wait for monitoring or a diagnosis.
    pub(super) fn is_work(&self, handoff: &Handoff) -> bool {
        let content = &handoff.content;
        (content.purpose.is_routed() || content.purpose == Purpose::Plan) && self.in_open_run(content)
    }

    /// Whether work of the run is under way or waits for the user: any, or that which a Schedule began.
    pub(super) fn has_work(&self, origin: Option<&NodeId>) -> bool {
        let Some(run) = self.state.open_run() else { return false };
        let contents = self.state.handoffs.iter().filter(|open| self.is_work(open)).map(|open| &open.content.payload);
        let checked = run.checks.iter().map(|check| &check.payload);
        let held = run.held.iter().map(|held| &held.payload);
        let waiting = self
            .state
            .inbox_items
            .iter()
            .filter(|inbox_item| inbox_item.in_run)
            .flat_map(|inbox_item| &inbox_item.payload);
        let in_batches = run.batches.iter().map(|batch| &batch.payload);
        let mut results = contents.chain(in_batches).chain(checked).chain(held).chain(waiting);
        results.any(|payload| origin.is_none() || payload.origin.as_ref() == origin)
    }

    /// Ends the run when nothing is left that could happen, or pauses it for what cannot go on by itself.
    pub(super) fn end_if_idle(&mut self) {
        self.raise_held_results();
        if self.state.open_run().is_none() || self.has_work(None) {
            return;
        }
        // After Stop, a pause that holds back no work has nothing left to wait for.
        let has_reached_stop = self.run().stop != StopState::Ahead;
        if !has_reached_stop {
            if self.state.is_running() {
                self.raise_short_joins();
            }
            if !self.state.is_running() || !self.run().schedules.is_empty() {
                return;
            }
        }
        if !self.run().rejected && !self.run().skipped && self.repeat_outdated_checks() {
            return;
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
        let Some(id) = self.state.open_run().map(|run| run.id.clone()) else { return };
        self.state.inbox_items.retain(|inbox_item| !inbox_item.in_run);
        for index in (0..self.state.handoffs.len()).rev() {
            let handoff = &self.state.handoffs[index];
            let content = self.content(index);
            if content.run.as_ref() != Some(&id) {
                continue;
            }
            if handoff.via_queue && handoff.is_under_way() {
                self.record(Event::Note { msg: msg!("event-left-in-queue", name = &content.to), problem: true });
                self.close(index, Fate::Dropped);
            } else if !handoff.is_under_way() || matches!(handoff.phase, Phase::Verifying { .. }) {
                // A report that had not left stays pending, for the next run.
                let pending = self.state.diagnosis.pending;
                self.close(index, Fate::Dropped);
                self.state.diagnosis.pending = pending;
            } else if content.purpose == Purpose::Diagnosis {
                self.interrupt(index, Interruption::User);
            }
        }
        self.forget_briefed_chats_of_no_agent();
        self.retire_chats_of_run();
        self.abandon_all_items();

        let now = self.env.now;
        let run = self.run();
        let spent = run.spent_at(now);
        let Run { graph, drawn, bound, started, chats, run_chats, counters, attempt, result, files, item, .. } =
            std::mem::take(run);
        *run = Run {
            id: id.clone(),
            graph,
            drawn,
            bound,
            started,
            end: Some(end),
            spent,
            chats,
            run_chats,
            counters,
            attempt,
            files,
            item,
            result,
            ..Run::default()
        };
        self.events.push((Some(id), Event::RunFinished { end, spent }));
    }
}
