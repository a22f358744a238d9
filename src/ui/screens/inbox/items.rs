//! What waits for the user, gathered from all projects and the ledger.

use crate::base::{ProjectId, Time};
use crate::engine::state::Run;
use crate::model::inbox::InboxItem;
use crate::runtime::{Asked, ProjectView, View};
use crate::task_bridge::ledger::LedgerView;
use crate::task_bridge::ledger::snapshot::TaskRow;
use crate::workflow::Agent;

/// An inbox item's project and number. A request has the empty project, and a task of the ledger its own name.
pub(super) type Key = (ProjectId, u64);

#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Decision(&'a ProjectView, &'a InboxItem),
    /// An approval or a question of Codex's. It is answered in its chat, where the work that led to it can be read.
    Request(&'a Asked),
    /// A team plan, by its manager. It is reviewed in that chat.
    Plan(&'a ProjectView, &'a Agent),
    /// A task of the ledger that is blocked.
    Blocked(&'a TaskRow),
}

impl Item<'_> {
    pub(super) fn key(self) -> Key {
        match self {
            Item::Decision(project, inbox_item) => key(project, inbox_item),
            Item::Request(asked) => (ProjectId::default(), asked.request.id),
            Item::Plan(project, _) => (project.project.id.clone(), u64::MAX),
            Item::Blocked(task) => (task.blockage().into(), 0),
        }
    }
}

/// Oldest first, and team plans last.
pub(super) fn items(view: &View) -> Vec<Item<'_>> {
    let inbox_items = view
        .projects
        .values()
        .flat_map(|known| known.state.inbox_for_user().map(move |inbox_item| Item::Decision(known, inbox_item)));
    let mut all: Vec<_> = inbox_items.chain(view.requests.iter().map(|asked| Item::Request(asked))).collect();
    all.extend(plans(view));
    all.extend(LedgerView::of(view).waiting_for_user().map(Item::Blocked));
    all.sort_by_key(|item| match item {
        Item::Decision(_, inbox_item) => inbox_item.since,
        Item::Request(asked) => asked.since,
        Item::Blocked(task) => task.since.millis(),
        Item::Plan(..) => Time::MAX,
    });
    all
}

fn plans(view: &View) -> impl Iterator<Item = Item<'_>> {
    view.projects.values().filter_map(|known| Some(Item::Plan(known, known.project.planner()?)))
}

pub(super) fn key(project: &ProjectView, inbox_item: &InboxItem) -> Key {
    (project.project.id.clone(), inbox_item.id)
}

pub fn count(view: &View) -> usize {
    view.requests.len()
        + plans(view).count()
        + LedgerView::of(view).waiting_for_user().count()
        + view.projects.values().map(|project| project.state.inbox_for_user().count()).sum::<usize>()
}

/// The open run, if the inbox item belongs to it.
pub(super) fn run_of<'a>(project: &'a ProjectView, inbox_item: &InboxItem) -> Option<&'a Run> {
    if inbox_item.in_run { project.state.open_run() } else { None }
}
