//! Reads the backlog: every task of a project, or of all, in the column that says how it stands.

mod accepting;
mod changes;
mod outlook;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

pub use accepting::Accepting;
use changes::KnownChanges;
pub use changes::{ChangeFacts, Evidence};
pub use outlook::QueueOutlook;

use super::queue::{QueuedTask, Readiness};
use super::{Handle, Pending, View};
use crate::base::{Msg, MsgKind, ProjectId, RunId, Time};
use crate::journal::run::RunRecord;
use crate::model::files::ChangeState;
use crate::model::run::{End, Spent};
use crate::msg;
use crate::store::Store;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Column {
    #[default]
    Queued,
    Working,
    NeedsYou,
    /// The run has ended, and its change waits for a decision.
    Ready,
    Done,
}

impl Column {
    pub const ALL: [Self; 5] = [Self::Queued, Self::Working, Self::NeedsYou, Self::Ready, Self::Done];
}

#[derive(Clone, Debug, Default)]
pub struct Card {
    pub run: RunId,
    pub project: ProjectId,
    /// Who takes the run's orders: its project, or for an isolated run the run itself.
    pub workplace: ProjectId,
    pub title: String,
    pub column: Column,
    /// Who works on it, what it waits for, or what became of it.
    pub status: Option<Msg>,
    /// `None` while it is queued.
    pub started: Option<Time>,
    pub end: Option<End>,
    /// The task from whose result it starts.
    pub after: Option<RunId>,
    pub is_isolated: bool,
    pub spent: Spent,
    pub change: ChangeState,
    /// `None` without a change, and until it has been read.
    pub facts: Option<Arc<ChangeFacts>>,
    /// The titles of the open changes that cannot be accepted together with this one.
    pub collides_with: Vec<String>,
}

impl Card {
    /// Whether its change waits for the user's decision.
    pub fn is_decidable(&self) -> bool {
        self.end.is_some() && self.change == ChangeState::Open
    }

    /// Whether it is queued, or a run that a stop or a crash has left and that starting the queue may take up.
    pub fn waits_for_queue(&self) -> bool {
        let is_paused = self.status.as_ref().is_some_and(|status| status.kind == MsgKind::Paused);
        self.started.is_none() || (self.is_isolated && self.end.is_none() && is_paused)
    }
}

#[derive(Debug, Default)]
pub struct Backlog {
    columns: [Vec<Card>; 5],
    pub outlooks: HashMap<ProjectId, QueueOutlook>,
    /// Some changes are yet to be read or compared. The next reading goes on with them.
    pub is_partial: bool,
}

impl Backlog {
    pub fn column(&self, column: Column) -> &[Card] {
        &self.columns[column as usize]
    }

    pub fn cards(&self) -> impl Iterator<Item = &Card> {
        self.columns.iter().flatten()
    }

    /// The ready changes that pass, oldest first, but each after the one that it builds on.
    pub fn passing(&self) -> Vec<RunId> {
        let passes = |card: &&Card| card.facts.as_ref().is_some_and(|facts| facts.evidence == Evidence::Passes);
        let mut left: HashMap<&RunId, &Card> =
            self.column(Column::Ready).iter().filter(passes).map(|card| (&card.run, card)).collect();
        let mut order = Vec::new();
        for card in self.column(Column::Ready) {
            let chain_start = order.len();
            let mut link = Some(&card.run);
            while let Some(card) = link.and_then(|run| left.remove(run)) {
                order.insert(chain_start, card.run.clone());
                link = card.after.as_ref();
            }
        }
        order
    }
}

/// What one reading hands on to the next, so that no change is read or compared twice.
#[derive(Clone, Default)]
pub struct BacklogCache(Arc<Mutex<KnownChanges>>);

impl Handle {
    /// For one project, or for all.
    pub fn backlog(&self, project: Option<ProjectId>, cache: BacklogCache) -> Pending<Arc<Backlog>> {
        self.task(|handle| async move {
            let sources =
                handle.with(|runtime| Ok((runtime.store.clone(), runtime.options.home.clone(), runtime.view.clone())));
            let (store, data_folder, view) = sources.await?;
            let work_out = move || {
                let mut known = cache.0.lock().unwrap_or_else(PoisonError::into_inner);
                read(&store, &data_folder, &view, project.as_ref(), &mut known).map(Arc::new)
            };
            handle.blocking(work_out).await
        })
    }
}

fn read(
    store: &Store,
    data_folder: &Path,
    view: &View,
    project: Option<&ProjectId>,
    known: &mut KnownChanges,
) -> Result<Backlog, Msg> {
    let is_wanted = |owner: &ProjectId| project.is_none_or(|project| project == owner);
    let mut runs = store.read(|reader| reader.begun_runs(project))?;
    runs.retain(|run| run.parent.is_none() && run.owner().is_some_and(is_wanted));
    // Tasks that begin together do so in any order, but they were made in the order of their list.
    runs.sort_by_key(|run| (run.created, run.started));
    let begun: Vec<&RunRecord> = runs.iter().collect();
    let mut backlog = Backlog { is_partial: !known.catch_up(store, data_folder, &begun), ..Backlog::default() };

    let by_id: HashMap<&RunId, &RunRecord> = runs.iter().map(|run| (&run.id, run)).collect();
    let mut cards = Vec::new();
    for (project, queue) in view.queues.iter().filter(|(project, queue)| is_wanted(project) && !queue.tasks.is_empty())
    {
        // A task may have begun since the view was taken.
        let waiting = queue.tasks.iter().filter(|task| !by_id.contains_key(&task.id));
        let titles: HashMap<&RunId, &String> = queue.tasks.iter().map(|task| (&task.id, &task.title)).collect();
        let title_of =
            |id: &RunId| by_id.get(id).map(|run| run.title().to_owned()).or_else(|| titles.get(id).copied().cloned());
        cards.extend(waiting.map(|task| queued_card(project, task, task.after.as_ref().and_then(title_of))));
        backlog.outlooks.insert(project.clone(), QueueOutlook::read(store, &runs, project, queue)?);
    }
    for run in begun {
        let mut card = run_card(run, view);
        card.facts = known.facts(run);
        card.collides_with =
            known.collisions(&run.id).filter_map(|other| by_id.get(other)).map(|run| run.title().to_owned()).collect();
        cards.push(card);
    }
    for card in cards {
        backlog.columns[card.column as usize].push(card);
    }
    backlog.columns[Column::Done as usize].reverse();
    Ok(backlog)
}

/// `earlier` is the title of the task from whose result it starts.
fn queued_card(project: &ProjectId, task: &QueuedTask, earlier: Option<String>) -> Card {
    let (column, status) = match &task.readiness {
        Readiness::Blocked(why) => (Column::NeedsYou, Some(why.clone())),
        _ => (Column::Queued, earlier.map(|earlier| msg!("backlog-after", task = earlier))),
    };
    Card {
        run: task.id.clone(),
        project: project.clone(),
        title: task.title.clone(),
        column,
        status,
        after: task.after.clone(),
        is_isolated: true,
        ..Card::default()
    }
}

fn run_card(run: &RunRecord, view: &View) -> Card {
    let (column, status) = standing(run, view);
    Card {
        run: run.id.clone(),
        project: run.owner().unwrap_or(&run.project).clone(),
        workplace: run.project.clone(),
        title: run.title().to_owned(),
        column,
        status,
        started: Some(run.started),
        end: run.end,
        after: run.after.clone(),
        is_isolated: run.is_isolated(),
        spent: run.spent,
        change: run.change_state(),
        ..Card::default()
    }
}

fn standing(run: &RunRecord, view: &View) -> (Column, Option<Msg>) {
    let Some(end) = run.end else {
        let request = view.requests.iter().find(|asked| asked.project.as_ref() == Some(&run.project));
        let mut preparations = view.preparations.iter().filter(|preparation| preparation.workplace == run.project);
        let preparing = preparations.find_map(|preparation| preparation.activity.slow_step());
        return match run.inbox_item.clone().or_else(|| request.map(|asked| asked.msg())) {
            Some(reason) => (Column::NeedsYou, Some(reason)),
            None if preparing.is_some() || run.last_agent.is_empty() => (Column::Working, preparing),
            None => (Column::Working, Some(msg!("backlog-with-agent", name = &run.last_agent))),
        };
    };
    match run.change_state() {
        ChangeState::Open if view.accepting.line.iter().skip(1).any(|next| *next == run.id) => {
            (Column::Working, Some(msg!("backlog-in-line")))
        }
        ChangeState::Open if view.accepting.line.front() == Some(&run.id) => {
            (Column::Working, Some(view.accepting.activity.slow_step().unwrap_or_else(|| msg!("backlog-accepting"))))
        }
        ChangeState::Open => match &run.set_aside {
            Some(why) => (Column::NeedsYou, Some(why.clone())),
            None if end.is_finished() => (Column::Ready, None),
            None => (Column::Ready, Some(end.msg())),
        },
        ChangeState::Discarded if run.successor.is_some() => (Column::Done, Some(msg!("changes-state-passed-on"))),
        ChangeState::Discarded => (Column::Done, Some(msg!("backlog-discarded"))),
        ChangeState::Accepted if run.is_isolated() && run.part_in_folder().is_none() => {
            (Column::Done, Some(msg!("changes-state-on-branch")))
        }
        ChangeState::Accepted if run.is_isolated() || end.is_finished() => {
            (Column::Done, Some(msg!("backlog-accepted")))
        }
        ChangeState::None if end.is_finished() => (Column::Done, Some(msg!("backlog-no-change"))),
        ChangeState::Accepted | ChangeState::None => (Column::Done, Some(end.msg())),
    }
}
