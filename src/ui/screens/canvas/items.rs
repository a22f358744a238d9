//! How far the items of a For each and the attempts of an Attempts have come, on the card and in the inspector.

use egui::Ui;

use super::marks::Mark;
use crate::base::{NodeId, ProjectId};
use crate::model::inbox::Decision;
use crate::model::items::{Batch, Item, ItemState};
use crate::model::order::Order;
use crate::t;
use crate::ui::theme::icon;
use crate::ui::widgets::{Row, State, icon_button};
use crate::ui::{Cx, Intent};
use crate::workflow::graph::Graph;

fn state_of(item: &Item) -> (State, String) {
    match item.state {
        _ if item.needs_user() => (State::NeedsYou, t!("agents-needs-you")),
        ItemState::Queued | ItemState::WaitsForUser => (State::Queued, t!("items-state-queued")),
        ItemState::Running => (State::Running, t!("runs-state-running")),
        ItemState::Done | ItemState::Merged => (State::Done, t!("runs-state-finished")),
        ItemState::Skipped => (State::Failed, t!("items-state-skipped")),
        ItemState::Out => (State::Failed, t!("items-state-out")),
    }
}

impl Mark {
    pub(super) fn show_batch(&mut self, batch: &Batch) {
        let over = batch.items.iter().filter(|item| item.is_settled() || item.state == ItemState::Done).count();
        self.show_count(over as u32, batch.items.len() as u32);
        let states: Vec<State> = batch.items.iter().map(|item| state_of(item).0).collect();
        self.state = [State::NeedsYou, State::Running, State::Queued].into_iter().find(|state| states.contains(state));
    }
}

/// The items that are under way from or to this node. Each opens as a run, and one that is stuck can be skipped.
pub(super) fn list(ui: &mut Ui, cx: &mut Cx<'_>, graph: &Graph, node: &NodeId) {
    let Some(project) = cx.project() else { return };
    let Some(run) = project.state.open_run().filter(|run| run.is_of(&graph.id)) else { return };
    let batches = run.batches.iter().filter(|batch| batch.opener == *node || batch.closer == *node);
    for item in batches.flat_map(|batch| &batch.items) {
        let (state, word) = state_of(item);
        let mut inbox_items = project.state.inbox_items.iter();
        let waiting = inbox_items.find(|waiting| waiting.of_item.as_ref().is_some_and(|own| own.run == item.run));
        let row = Row::new(item.label.title().to_string()).mark(state).subtitle(word).dimmed(item.report.is_none());
        let row = ui.push_id(&item.run, |ui| {
            row.show_with(ui, |ui| {
                if let Some(waiting) = waiting
                    && icon_button(ui, icon::SKIP_FORWARD, t!("items-skip")).clicked()
                {
                    let skip = Order::Decide { inbox_item: waiting.id, decision: Decision::Skip };
                    cx.handle.order(project.project.id.clone(), skip);
                }
            })
        });
        if row.inner.clicked() && item.report.is_some() {
            cx.ask(Intent::ShowRun { project: ProjectId::from(&*item.run), run: item.run.clone() });
        }
    }
}
