//! A run that is one item or attempt of another: how it begins, what it may spend, and what it reports.

use super::Engine;
use super::state::{Handoff, Phase, WorkState};
use crate::journal::Event;
use crate::model::handoff::Payload;
use crate::model::inbox::InboxItem;
use crate::model::items::{Allowance, AsItem, Ending, ItemStart, Report};
use crate::model::run::Spent;
use crate::workflow::{NodeIndex, OutputPort};

impl WorkState {
    /// Set if the latest run is a child run.
    pub fn as_item(&self) -> Option<&AsItem> {
        self.run.as_ref()?.item.as_ref()
    }

    /// The inbox items to show. A child run's are shown as its parent's.
    pub fn inbox_for_user(&self) -> impl Iterator<Item = &InboxItem> {
        self.inbox_items.iter().filter(|inbox_item| !inbox_item.in_run || self.as_item().is_none())
    }

    pub(super) fn allowance(&self) -> Option<Allowance> {
        Some(self.open_run()?.item.as_ref()?.allowance)
    }

    /// Whether the parent, if there is one, lets this queued message leave.
    pub(super) fn parent_allows(&self, handoff: &Handoff) -> bool {
        let (Some(allowance), Some(run)) = (self.allowance(), &self.run) else { return true };
        let has_turn = handoff.paid || run.spent.turns < allowance.turns;
        !allowance.is_paused && !allowance.is_over_budget && has_turn && self.turns_under_way() < allowance.slots
    }

    /// How many turns of runs are under way. The user's own messages do not count.
    pub fn turns_under_way(&self) -> usize {
        self.handoffs.iter().filter(|handoff| handoff.content.run.is_some() && handoff.is_under_way()).count()
    }

    pub fn report_to_parent(&self) -> Option<Report> {
        let run = self.run.as_ref()?;
        let item = run.item.as_ref()?;
        let is_halted = self.inbox_items.iter().any(InboxItem::pauses);
        let own = || self.handoffs.iter().filter(|handoff| handoff.content.run.is_some());
        let queued = || own().filter(|handoff| !is_halted && matches!(handoff.phase, Phase::Queued { .. }));
        let ending = run.end.filter(|_| !self.is_live()).map(|end| Ending {
            end,
            results: item.results.clone(),
            change: run.files.change.clone(),
            passed: run.files.passed.clone(),
        });
        Some(Report {
            spent: Spent { millis: 0, ..run.spent },
            is_live: self.is_live(),
            has_queued: queued().next().is_some(),
            wants_turn: queued().any(|handoff| !handoff.paid),
            turns_under_way: self.turns_under_way(),
            waiting: self.inbox_items.iter().filter(|inbox_item| inbox_item.in_run).cloned().collect(),
            ending,
        })
    }
}

impl Engine<'_> {
    pub(super) fn begin_as_item(&mut self, start: ItemStart) {
        let ItemStart { parent, opener, closer, payload, background, models, rewind, .. } = start;
        let run = self.run();
        run.schedules.clear();
        run.monitors.clear();
        run.models = models;
        run.item = Some(AsItem { parent, closer, allowance: Allowance::default(), results: Vec::new() });
        if let Some(point) = rewind {
            return self.rewind(point);
        }
        self.take_as_task(&background.task);
        for addition in background.additions {
            self.add_to_background(None, addition.occasion, &addition.text);
        }
        if let Some(opener) = self.graph().index_of(&opener) {
            self.leave(opener, OutputPort::First, payload);
        }
    }

    pub(super) fn allow(&mut self, allowance: Allowance) {
        if let Some(item) = self.state.run.as_mut().and_then(|run| run.item.as_mut()) {
            item.allowance = allowance;
        }
    }

    pub(super) fn is_own_closer(&self, node: NodeIndex) -> bool {
        let Some(run) = self.state.open_run() else { return false };
        run.item.as_ref().is_some_and(|item| item.closer == run.graph.nodes[node].id)
    }

    pub(super) fn keep_for_parent(&mut self, payload: Payload) {
        let Some(item) = &mut self.run().item else { return };
        item.results.push(payload.clone());
        let node = item.closer.clone();
        self.record(Event::Arrived { node, payload });
    }
}
