//! Projects, their states, and the orders that wait for their drivers.

use std::collections::BTreeMap;
use std::sync::Arc;

use redb::{ReadableTable, TableDefinition, WriteTransaction};

use super::erase::rewrite;
use super::{CHANGES, Change, DOCUMENTS, Json, Reader, Result, Writer, get, put, revision_in};
use crate::base::{Msg, ProjectId};
use crate::engine::state::WorkState;
use crate::model::order::Order;
use crate::model::project::Project;
use crate::msg;
use crate::workflow::graph::Graph;

const PROJECTS: TableDefinition<&str, Json> = TableDefinition::new("projects");
/// The listed project of each folder.
const FOLDERS: TableDefinition<&str, &str> = TableDefinition::new("folders");
const STATES: TableDefinition<&str, Json> = TableDefinition::new("desks");
/// The projects that have work under way or waiting for the user.
const ACTIVE: TableDefinition<&str, ()> = TableDefinition::new("unsettled");
const ORDERS: TableDefinition<(&str, u64), Json> = TableDefinition::new("orders");

/// The document that says why the latest refused orders were refused, by their numbers.
const REFUSALS: &str = "refused orders";
const KEPT_REFUSALS: usize = 100;

type Refusals = BTreeMap<u64, Msg>;

/// What has become of an order that was left for a driver.
pub enum OrderFate {
    Waiting,
    CarriedOut,
    Refused(Msg),
}

pub(super) fn create_tables(txn: &WriteTransaction) -> Result<()> {
    txn.open_table(PROJECTS)?;
    txn.open_table(FOLDERS)?;
    txn.open_table(STATES)?;
    txn.open_table(ACTIVE)?;
    txn.open_table(ORDERS)?;
    Ok(())
}

pub(super) fn rewrite_texts(txn: &WriteTransaction) -> Result<()> {
    rewrite(txn, PROJECTS)?;
    rewrite(txn, STATES)?;
    rewrite(txn, ORDERS)
}

impl Reader {
    pub fn project(&self, id: &ProjectId) -> Result<Option<Project>> {
        get(&self.0.open_table(PROJECTS)?, id)
    }

    /// The listed projects, and the others while they are unsettled.
    pub fn current_projects(&self) -> Result<Vec<ProjectId>> {
        let mut ids: Vec<ProjectId> = Vec::new();
        for row in self.0.open_table(FOLDERS)?.iter()? {
            ids.push(row?.1.value().into());
        }
        for row in self.0.open_table(ACTIVE)?.iter()? {
            ids.push(row?.0.value().into());
        }
        ids.sort();
        ids.dedup();
        Ok(ids)
    }

    /// The listed project of a folder, by [`Project::folder_key`].
    pub fn project_at(&self, folder_key: &str) -> Result<Option<ProjectId>> {
        Ok(self.0.open_table(FOLDERS)?.get(folder_key)?.map(|id| id.value().into()))
    }

    /// The project's state. `known` is an earlier reading of it, whose copy of the workflow need not be read again.
    pub fn state(&self, id: &ProjectId, known: Option<&WorkState>) -> Result<WorkState> {
        let mut state: WorkState = get(&self.0.open_table(STATES)?, id)?.unwrap_or_default();
        if let Some(run) = &mut state.run {
            run.graph = match known.and_then(|known| known.run.as_ref()).filter(|known| known.id == run.id) {
                Some(known) => known.graph.clone(),
                None => Arc::new(Graph::new(self.run_workflow(&run.id)?.unwrap_or_default())),
            };
        }
        Ok(state)
    }

    /// The oldest order that another process has left for the project's driver, with its number.
    pub fn next_order(&self, id: &ProjectId) -> Result<Option<(u64, Order)>> {
        let table = self.0.open_table(ORDERS)?;
        let Some((key, json)) = table.range((&**id, 0)..=(&**id, u64::MAX))?.next().transpose()? else {
            return Ok(None);
        };
        Ok(Some((key.value().1, serde_json::from_slice(json.value())?)))
    }

    pub fn order_fate(&self, id: &ProjectId, number: u64) -> Result<OrderFate> {
        if self.0.open_table(ORDERS)?.get((&**id, number))?.is_some() {
            return Ok(OrderFate::Waiting);
        }
        let mut refusals: Refusals = get(&self.0.open_table(DOCUMENTS)?, REFUSALS)?.unwrap_or_default();
        Ok(refusals.remove(&number).map_or(OrderFate::CarriedOut, OrderFate::Refused))
    }
}

impl Writer {
    pub fn project(&self, id: &ProjectId) -> Result<Project> {
        get(&self.txn.open_table(PROJECTS)?, id)?.ok_or_else(|| msg!("project-unknown").into())
    }

    /// Stores a new project and returns its ID, or returns that of the listed project which its folder already has.
    pub fn add_project(&mut self, project: &Project) -> Result<ProjectId> {
        if project.is_listed()
            && let Some(known) = self.txn.open_table(FOLDERS)?.get(project.folder_key().as_str())?
        {
            return Ok(known.value().into());
        }
        self.put_project(project)?;
        Ok(project.id.clone())
    }

    pub fn put_project(&mut self, project: &Project) -> Result<()> {
        self.note(Change::Project(project.id.clone()));
        let before: Option<Project> = get(&self.txn.open_table(PROJECTS)?, &project.id)?;
        let key = project.folder_key();
        if project.is_listed() && before.as_ref().is_none_or(|before| before.folder_key() != key) {
            if self.txn.open_table(FOLDERS)?.insert(key.as_str(), &*project.id)?.is_some() {
                return Err(msg!("project-folder-taken", path = &project.folder).into());
            }
            if let Some(before) = before {
                self.txn.open_table(FOLDERS)?.remove(before.folder_key().as_str())?;
                self.move_runs(&before, Some(&key))?;
            }
        }
        put(&mut self.txn.open_table(PROJECTS)?, &project.id, project)
    }

    /// Forgets the project, with its runs and its journal.
    pub fn delete_project(&mut self, id: &ProjectId) -> Result<()> {
        let project = self.project(id)?;
        self.note(Change::Project(id.clone()));
        self.move_runs(&project, None)?;
        self.delete_journal(id)?;
        if !project.is_listed() {
            // It is a harness run, and holds its request even if it never began.
            self.mark_for_erasing(id)?;
        }
        if project.is_listed() {
            self.txn.open_table(FOLDERS)?.remove(project.folder_key().as_str())?;
        }
        self.txn.open_table(PROJECTS)?.remove(&**id)?;
        self.txn.open_table(STATES)?.remove(&**id)?;
        self.txn.open_table(ACTIVE)?.remove(&**id)?;
        self.txn.open_table(ORDERS)?.retain_in((&**id, 0)..=(&**id, u64::MAX), |_, _| false)?;
        Ok(())
    }

    pub(super) fn stored_state(&self, id: &ProjectId) -> Result<WorkState> {
        Ok(get(&self.txn.open_table(STATES)?, id)?.unwrap_or_default())
    }

    /// A state quotes its latest run. Once that is deleted it is left out, though a driver may still have it in memory.
    pub(super) fn put_state(&mut self, id: &ProjectId, state: &WorkState) -> Result<()> {
        if let Some(run) = &state.run
            && run.end.is_some()
            && !self.has_run(&run.id)?
        {
            return self.put_state(id, &WorkState { run: None, ..state.clone() });
        }
        self.note(Change::Project(id.clone()));
        let mut active = self.txn.open_table(ACTIVE)?;
        let listed = active.get(&**id)?.is_some();
        match (state.is_idle(), listed) {
            (true, true) => active.remove(&**id)?,
            (false, false) => active.insert(&**id, ())?,
            _ => None,
        };
        put(&mut self.txn.open_table(STATES)?, id, state)
    }

    /// Gives the order's number. It is this write's revision, which no other order has had.
    pub fn leave_order(&mut self, id: &ProjectId, order: &Order) -> Result<u64> {
        self.note(Change::Project(id.clone()));
        let number = revision_in(&self.txn.open_table(CHANGES)?)? + 1;
        put(&mut self.txn.open_table(ORDERS)?, (&**id, number), order)?;
        Ok(number)
    }

    /// False if the order is no longer there: the driver has taken it, or its sender has taken it back.
    pub fn take_order(&mut self, id: &ProjectId, number: u64) -> Result<bool> {
        Ok(self.txn.open_table(ORDERS)?.remove((&**id, number))?.is_some())
    }

    /// Takes the order, and leaves the reason for its sender.
    pub fn refuse_order(&mut self, id: &ProjectId, number: u64, reason: &Msg) -> Result<()> {
        self.take_order(id, number)?;
        self.update_document(REFUSALS, |refusals: &mut Refusals| {
            if refusals.len() >= KEPT_REFUSALS {
                refusals.pop_first();
            }
            refusals.insert(number, reason.clone());
        })?;
        Ok(())
    }
}
