//! The job ledger's own database file, which any number of processes share.

mod file;
mod migrate;
mod reading;
mod writing;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use redb::{Key, ReadTransaction, ReadableTable, TableDefinition, TableError, Value, WriteTransaction};
use serde::{Deserialize, Serialize};

pub use file::{LedgerStore, guarded};

use crate::msg;
use crate::store::cause;
use crate::task_bridge::rules::{Refusal, Task};

pub const FILE: &str = "ledger.redb";
pub const FORMAT: u64 = 2;

type Result<T> = std::result::Result<T, Refusal>;

/// JSON and its [`checksum`].
type Summed<'a> = (&'a str, u32);

/// `format` and `revision`.
const NUMBERS: TableDefinition<&str, u64> = TableDefinition::new("numbers");
const NOTES: TableDefinition<(), Summed> = TableDefinition::new("notes");
const JOBS: TableDefinition<&str, Summed> = TableDefinition::new("jobs");
/// Job, creation and ID give state, agent, and the JSON as it is printed.
const TASKS: TableDefinition<(&str, i64, &str), (u8, &str, Summed)> = TableDefinition::new("tasks");
/// ID and job give the creation.
const PLACES: TableDefinition<(&str, &str), i64> = TableDefinition::new("places");
/// Lane, agent (the job, for an ended task), creation and ID give the job.
const LANES: TableDefinition<(u8, &str, i64, &str), &str> = TableDefinition::new("lanes");
/// Agent, job and state give the number of tasks.
const COUNTS: TableDefinition<(&str, &str, u8), u64> = TableDefinition::new("counts");
/// Job, task and revision give the events of that commit.
const HISTORY: TableDefinition<(&str, &str, u64), &str> = TableDefinition::new("history");

macro_rules! refusal_from {
    ($($error:ty),+) => {
        $(impl From<$error> for Refusal {
            fn from(error: $error) -> Self {
                msg!("ledger-store-failed", path = FILE, cause = cause(error)).into()
            }
        })+
    };
}

refusal_from!(redb::StorageError, TableError, redb::TransactionError, redb::CommitError);

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        msg!("ledger-store-failed", path = FILE, cause = error.to_string()).into()
    }
}

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("the ledger's types are plain JSON")
}

/// Stored beside each text. redb checks its own sums only on request, and renews a page's sum whenever any row in it is
/// written, so a changed byte would soon pass for true.
fn checksum(json: &str) -> u32 {
    crc32fast::hash(json.as_bytes())
}

fn summed(json: &str) -> Summed<'_> {
    (json, checksum(json))
}

/// Either kind of transaction.
pub trait Tables {
    fn table<K: Key + 'static, V: Value + 'static>(
        &self,
        name: TableDefinition<K, V>,
    ) -> Result<impl ReadableTable<K, V>>;
}

impl Tables for ReadTransaction {
    fn table<K: Key + 'static, V: Value + 'static>(
        &self,
        name: TableDefinition<K, V>,
    ) -> Result<impl ReadableTable<K, V>> {
        Ok(self.open_table(name)?)
    }
}

impl Tables for WriteTransaction {
    fn table<K: Key + 'static, V: Value + 'static>(
        &self,
        name: TableDefinition<K, V>,
    ) -> Result<impl ReadableTable<K, V>> {
        Ok(self.open_table(name)?)
    }
}

/// A part of the ledger that has a copy in a plain file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    CurrentJob,
    Job { id: String },
    Task { job: String, id: String },
}

impl Record {
    pub fn of(task: &Task) -> Self {
        Record::Task { job: task.job_id.clone(), id: task.id.clone() }
    }
}

/// The ledger as one transaction sees it.
pub struct Book<T> {
    txn: T,
    home: PathBuf,
    changed: bool,
    /// The records whose copies this transaction outdates.
    pub outdated: BTreeSet<Record>,
}

pub type Reader = Book<ReadTransaction>;
pub type Writer = Book<WriteTransaction>;

impl<T> Book<T> {
    fn new(txn: T, home: &Path) -> Self {
        Book { txn, home: home.to_owned(), changed: false, outdated: BTreeSet::new() }
    }
}
