//! Keeps a parent run and its child runs in step. It only compares their states, so a crash between two steps loses
//! nothing.

use std::sync::Arc;

use super::Input;
use super::state::WorkState;
use crate::base::{Msg, ProjectId, RunId};
use crate::model::items::{Abandoned, Item, ItemState};
use crate::model::order::Order;
use crate::msg;

/// Whoever holds the states and commits their steps.
pub trait Workplaces {
    /// `None` if none is stored under this ID. It is the same `Arc` for as long as the state is the same.
    fn state(&mut self, id: &ProjectId) -> Result<Option<Arc<WorkState>>, Msg>;

    /// Whether this process drives the workplace, and can write.
    fn drives(&self, id: &ProjectId) -> bool;

    /// Becomes the workplace's driver unless another process is, and says which.
    fn take_over(&mut self, id: &ProjectId) -> Result<bool, Msg>;

    fn step(&mut self, id: &ProjectId, input: Input) -> Result<(), Msg>;

    /// Stores and starts the run that [`WorkState::child_to_start`] gives.
    fn start_child(&mut self, parent: &ProjectId, child: &RunId) -> Result<(), Msg>;
}

/// For a workplace that this process drives: brings its children up to date, or its parent and their children.
pub fn keep_in_step(workplaces: &mut dyn Workplaces, id: &ProjectId) {
    let parent = parent_that_is_behind(workplaces, id).filter(|parent| workplaces.take_over(parent) == Ok(true));
    let id = parent.as_ref().unwrap_or(id);
    while workplaces.drives(id) && exchange_with_children(workplaces, id) {}
}

/// The parent of a child run that has changed while the parent was at rest, as when the user has stopped it.
fn parent_that_is_behind(workplaces: &mut dyn Workplaces, id: &ProjectId) -> Option<ProjectId> {
    let child = workplaces.state(id).ok()??;
    let parent = child.as_item()?.parent.workplace.clone();
    if workplaces.drives(&parent) {
        return None;
    }
    let state = workplaces.state(&parent).ok()??;
    let item = state.open_run()?.items().find(|item| *item.run == **id && item.state == ItemState::Running)?;
    (item.report != child.report_to_parent()).then_some(parent)
}

/// Says whether the parent's state has changed, so that there may be more to do.
fn exchange_with_children(workplaces: &mut dyn Workplaces, id: &ProjectId) -> bool {
    let Ok(Some(state)) = workplaces.state(id) else { return false };
    for (run, abandoned) in &state.abandoned {
        let news = stop_child(workplaces, run, *abandoned);
        tell_parent(workplaces, id, run, news);
    }
    let has_changed = |workplaces: &mut dyn Workplaces| {
        workplaces.state(id).is_ok_and(|now| now.is_some_and(|now| !Arc::ptr_eq(&now, &state)))
    };
    for item in state.running_items() {
        if has_changed(workplaces) || !workplaces.drives(id) {
            break;
        }
        let news = direct_child(workplaces, id, &state, item);
        tell_parent(workplaces, id, &item.run, news);
    }
    has_changed(workplaces)
}

fn tell_parent(workplaces: &mut dyn Workplaces, id: &ProjectId, child: &RunId, news: Result<Option<Input>, Msg>) {
    // A write that has failed is not the child's fault.
    if !workplaces.drives(id) {
        return;
    }
    if let Some(input) = news.unwrap_or_else(|why| Some(Input::ItemReported { run: child.clone(), report: Err(why) })) {
        // Only the store can fail here, which ends the exchange.
        workplaces.step(id, input).ok();
    }
}

fn state_of_child(workplaces: &mut dyn Workplaces, run: &RunId) -> Result<Arc<WorkState>, Msg> {
    workplaces.state(&run.workplace())?.ok_or_else(|| msg!("runs-unknown", run = run).bad_input())
}

/// Starts the item's run, or gives it its allowance and the user's decision. Gives what the parent has to learn.
fn direct_child(
    workplaces: &mut dyn Workplaces,
    id: &ProjectId,
    parent: &WorkState,
    item: &Item,
) -> Result<Option<Input>, Msg> {
    let run = &item.run;
    let workplace = run.workplace();
    if item.report.is_none() && workplaces.state(&workplace)?.is_none() {
        if parent.is_paused() {
            return Ok(None);
        }
        workplaces.start_child(id, run)?;
    }

    let allowance = parent.allowance_of(item);
    let is_allowed = |child: &WorkState| child.allowance().is_none_or(|own| own == allowance);
    let child = state_of_child(workplaces, run)?;
    let needs_driver = child.is_live() || !is_allowed(&child) || !item.decisions.is_empty();
    // Another process lets go of a child as soon as it has used up its allowance.
    if needs_driver && workplaces.take_over(&workplace)? {
        if !is_allowed(&*state_of_child(workplaces, run)?) {
            workplaces.step(&workplace, Input::Allowed(allowance))?;
        }
        if let Some((inbox_item, decision)) = item.decisions.first().cloned()
            && state_of_child(workplaces, run)?.inbox_items.iter().any(|waiting| waiting.id == inbox_item)
            && let Err(why) = workplaces.step(&workplace, Input::Order(Order::Decide { inbox_item, decision }))
        {
            return Ok(Some(Input::ItemRefused { run: run.clone(), why }));
        }
    }
    let report = state_of_child(workplaces, run)?.report_to_parent();
    let news = report.filter(|report| item.report.as_ref() != Some(report));
    Ok(news.map(|report| Input::ItemReported { run: run.clone(), report: Ok(report) }))
}

/// Gives the child's last report once it has come to rest.
fn stop_child(workplaces: &mut dyn Workplaces, run: &RunId, abandoned: Abandoned) -> Result<Option<Input>, Msg> {
    let workplace = run.workplace();
    let is_ours = workplaces.take_over(&workplace)?;
    let child = state_of_child(workplaces, run)?;
    let runs_on = child.handoffs.iter().any(|open| open.content.run.is_some() && open.interruption.is_none());
    if is_ours && (child.open_run().is_some() || (abandoned.interrupt && runs_on)) {
        workplaces.step(&workplace, Input::Order(Order::Stop { interrupt: abandoned.interrupt }))?;
    }
    let report = state_of_child(workplaces, run)?.report_to_parent();
    let report = report.ok_or_else(|| msg!("runs-unknown", run = run).bad_input())?;
    Ok(report.ending.is_some().then(|| Input::ItemReported { run: run.clone(), report: Ok(report) }))
}
