//! Projects, their desks, and the orders that wait for their drivers.

use std::sync::Arc;

use redb::{ReadableTable, TableDefinition, WriteTransaction};

use super::{Change, Json, Reader, Result, Writer, get, put};
use crate::model::ProjectId;
use crate::model::desk::Desk;
use crate::model::graph::Graph;
use crate::model::order::Order;
use crate::model::project::Project;
use crate::msg;

const PROJECTS: TableDefinition<&str, Json> = TableDefinition::new("projects");
/// The listed project of each folder.
const FOLDERS: TableDefinition<&str, &str> = TableDefinition::new("folders");
const DESKS: TableDefinition<&str, Json> = TableDefinition::new("desks");
/// The projects that have work under way or waiting for the user.
const UNSETTLED: TableDefinition<&str, ()> = TableDefinition::new("unsettled");
const ORDERS: TableDefinition<(&str, u64), Json> = TableDefinition::new("orders");

pub(super) fn create_tables(txn: &WriteTransaction) -> Result<()> {
    txn.open_table(PROJECTS)?;
    txn.open_table(FOLDERS)?;
    txn.open_table(DESKS)?;
    txn.open_table(UNSETTLED)?;
    txn.open_table(ORDERS)?;
    Ok(())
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
        for row in self.0.open_table(UNSETTLED)?.iter()? {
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

    /// The project's desk. `known` is an earlier reading of it, whose copy of the workflow need not be read again.
    pub fn desk(&self, id: &ProjectId, known: Option<&Desk>) -> Result<Desk> {
        let mut desk: Desk = get(&self.0.open_table(DESKS)?, id)?.unwrap_or_default();
        if let Some(run) = &mut desk.run {
            run.graph = match known.and_then(|known| known.run.as_ref()).filter(|known| known.id == run.id) {
                Some(known) => known.graph.clone(),
                None => Arc::new(Graph::new(self.run_workflow(&run.id)?.unwrap_or_default())),
            };
        }
        Ok(desk)
    }

    /// The oldest order that another process has left for the project's driver, with its number.
    pub fn next_order(&self, id: &ProjectId) -> Result<Option<(u64, Order)>> {
        let table = self.0.open_table(ORDERS)?;
        let Some((key, json)) = table.range((&**id, 0)..=(&**id, u64::MAX))?.next().transpose()? else {
            return Ok(None);
        };
        Ok(Some((key.value().1, serde_json::from_slice(json.value())?)))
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
        self.delete_entries(id, 0..=u64::MAX, |_| true)?;
        if project.is_listed() {
            self.txn.open_table(FOLDERS)?.remove(project.folder_key().as_str())?;
        }
        self.txn.open_table(PROJECTS)?.remove(&**id)?;
        self.txn.open_table(DESKS)?.remove(&**id)?;
        self.txn.open_table(UNSETTLED)?.remove(&**id)?;
        self.txn.open_table(ORDERS)?.retain_in((&**id, 0)..=(&**id, u64::MAX), |_, _| false)?;
        Ok(())
    }

    pub(super) fn put_desk(&mut self, id: &ProjectId, desk: &Desk) -> Result<()> {
        self.note(Change::Project(id.clone()));
        let mut unsettled = self.txn.open_table(UNSETTLED)?;
        let listed = unsettled.get(&**id)?.is_some();
        match (desk.is_settled(), listed) {
            (true, true) => unsettled.remove(&**id)?,
            (false, false) => unsettled.insert(&**id, ())?,
            _ => None,
        };
        put(&mut self.txn.open_table(DESKS)?, id, desk)
    }

    pub fn leave_order(&mut self, id: &ProjectId, order: &Order) -> Result<()> {
        self.note(Change::Project(id.clone()));
        let mut table = self.txn.open_table(ORDERS)?;
        let last = table.range((&**id, 0)..=(&**id, u64::MAX))?.next_back().transpose()?.map(|(key, _)| key.value().1);
        put(&mut table, (&**id, last.map_or(0, |last| last + 1)), order)
    }

    pub fn take_order(&mut self, id: &ProjectId, number: u64) -> Result<()> {
        self.txn.open_table(ORDERS)?.remove((&**id, number))?;
        Ok(())
    }
}
