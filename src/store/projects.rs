//! Projects, and the orders that wait for their drivers.

use std::collections::BTreeMap;

use redb::{ReadableTable, TableDefinition, WriteTransaction};

use super::erase::rewrite;
use super::runs::{RUN_WORKFLOWS, RUNS, workplace_of_run};
use super::states::ACTIVE;
use super::{CHANGES, Change, DOCUMENTS, Json, Reader, Result, Writer, get, put, revision_in, texts};
use crate::base::{Msg, ProjectId};
use crate::model::order::Order;
use crate::model::project::{Project, unknown_project};
use crate::msg;

pub(super) const PROJECTS: TableDefinition<&str, Json> = TableDefinition::new("projects");
/// The project of each folder.
const FOLDERS: TableDefinition<&str, &str> = TableDefinition::new("folders");
pub(super) const ORDERS: TableDefinition<(&str, u64), Json> = TableDefinition::new("orders");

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
    txn.open_table(ORDERS)?;
    Ok(())
}

pub(super) fn rewrite_texts(txn: &WriteTransaction) -> Result<()> {
    rewrite(txn, PROJECTS)?;
    rewrite(txn, ORDERS)
}

impl Reader {
    /// The project with this ID, or the workplace of the run apart that has it.
    pub fn project(&self, id: &ProjectId) -> Result<Option<Project>> {
        match get(&self.0.open_table(PROJECTS)?, id)? {
            Some(project) => Ok(Some(project)),
            None => workplace_of_run(&self.0.open_table(RUNS)?, &self.0.open_table(RUN_WORKFLOWS)?, id),
        }
    }

    /// The projects, and the runs apart in which something goes on or waits.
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
        get(&self.txn.open_table(PROJECTS)?, id)?.ok_or_else(|| unknown_project().into())
    }

    /// Stores a new project and returns its ID, or returns that of the project which its folder already has.
    pub fn add_project(&mut self, project: &Project) -> Result<ProjectId> {
        if let Some(known) = self.txn.open_table(FOLDERS)?.get(project.folder_key().as_str())? {
            return Ok(known.value().into());
        }
        self.put_project(project)?;
        Ok(project.id.clone())
    }

    pub fn put_project(&mut self, project: &Project) -> Result<()> {
        self.note(Change::Project(project.id.clone()));
        let before: Option<Project> = get(&self.txn.open_table(PROJECTS)?, &project.id)?;
        let key = project.folder_key();
        if before.as_ref().is_none_or(|before| before.folder_key() != key) {
            if self.txn.open_table(FOLDERS)?.insert(key.as_str(), &*project.id)?.is_some() {
                return Err(msg!("project-folder-taken", path = &project.folder).into());
            }
            if let Some(before) = before {
                self.txn.open_table(FOLDERS)?.remove(before.folder_key().as_str())?;
                self.move_runs(project)?;
            }
        }
        put(&mut self.txn.open_table(PROJECTS)?, &project.id, project)
    }

    /// Forgets the project, with its runs and its journal.
    pub fn delete_project(&mut self, id: &ProjectId) -> Result<()> {
        let project = self.project(id)?;
        self.delete_work(id)?;
        self.delete_runs_of(id)?;
        self.txn.open_table(FOLDERS)?.remove(project.folder_key().as_str())?;
        self.txn.open_table(PROJECTS)?.remove(&**id)?;
        Ok(())
    }

    /// Removes the journal, state and orders of a project or of a run apart.
    pub(super) fn delete_work(&mut self, id: &ProjectId) -> Result<()> {
        self.note(Change::Project(id.clone()));
        if self.delete_journal(id)? {
            self.mark_for_erasing(id);
        }
        self.delete_state(id)?;
        texts::to_write(&self.txn)?.delete_all_of(id)?;
        self.txn.open_table(ORDERS)?.retain_in((&**id, 0)..=(&**id, u64::MAX), |_, _| false)?;
        Ok(())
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
