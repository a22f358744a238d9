//! The one file that holds projects, runs and settings. Several processes may have it open.
//!
//! Values are JSON. Every write names what it changed under a new revision, which is how other processes learn of it.

mod checking;
mod comments;
pub mod damage;
mod erase;
pub(crate) mod file;
mod format_2;
mod journal;
pub mod lock;
pub mod private;
mod projects;
mod pruning;
mod runs;
mod states;
mod texts;
mod traces;
pub mod waiting;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{OnceLock, PoisonError, RwLock};
use std::time::SystemTime;

use redb::{Database, DatabaseError, Key, ReadTransaction, ReadableDatabase, ReadableTable};
use redb::{StorageError, TableDefinition, WriteTransaction};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use erase::{files_folder, run_folder};
pub use file::cause;
pub use journal::StepRecord;
pub use projects::OrderFate;
pub use pruning::pasted_folder;

use crate::base::{Arg, Msg, ProjectId};
use crate::msg;

/// Its name in our data folder.
pub const FILE: &str = "store.redb";

/// The format that this program writes. Raising it takes a step in [`MIGRATIONS`].
pub const FORMAT: u64 = 2;

/// The step at index `n` turns format `n` into format `n + 1`. Format 0 is an empty file.
const MIGRATIONS: [Migration; FORMAT as usize] = [create_tables, format_2::migrate];

pub type Migration = fn(&mut Writer) -> Result<()>;

/// How many changes are kept for other processes to catch up on.
const KEPT_CHANGES: u64 = 4096;

type Json = &'static [u8];

const META: TableDefinition<&str, u64> = TableDefinition::new("meta");
const CHANGES: TableDefinition<u64, Json> = TableDefinition::new("changes");
const DOCUMENTS: TableDefinition<&str, Json> = TableDefinition::new("documents");

fn create_tables(writer: &mut Writer) -> Result<()> {
    let txn = &writer.txn;
    txn.open_table(CHANGES)?;
    txn.open_table(DOCUMENTS)?;
    projects::create_tables(txn)?;
    journal::create_tables(txn)
}

/// What a write changed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Project(ProjectId),
    Document(String),
}

/// Why a transaction came to nothing.
pub enum Fault {
    Storage(Arg),
    /// The caller's own reason.
    Refused(Msg),
}

type Result<T> = std::result::Result<T, Fault>;

impl From<Msg> for Fault {
    fn from(msg: Msg) -> Self {
        Fault::Refused(msg)
    }
}

macro_rules! storage_faults {
    ($($error:ty),+) => {$(
        impl From<$error> for Fault {
            fn from(error: $error) -> Self {
                Fault::Storage(cause(error))
            }
        }
    )+};
}

storage_faults!(DatabaseError, redb::TransactionError, redb::TableError, redb::StorageError, redb::CommitError);
storage_faults!(redb::CompactionError, std::io::Error);

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Fault::Storage(error.to_string().into())
    }
}

pub struct Store {
    /// `None` only after [`Store::reopen`] has failed.
    database: RwLock<Option<Database>>,
    path: PathBuf,
    /// The only format that this handle writes to.
    format: u64,
    /// Once damage has been found, the file is not written again.
    damaged: AtomicBool,
    /// When the whole file was found to be sound, by this process or an earlier one.
    checked: OnceLock<SystemTime>,
}

impl Drop for Store {
    fn drop(&mut self) {
        // Closing writes to the file.
        *self.database.get_mut().unwrap_or_else(PoisonError::into_inner) = None;
        if !*self.damaged.get_mut()
            && let Some(checked) = self.checked.get()
        {
            checking::leave_note(&self.path, *checked);
        }
    }
}

type Reading<'a, T> = Box<dyn FnOnce(&Reader) -> Result<T> + 'a>;
type Writing<'a, T> = Box<dyn FnOnce(&mut Writer) -> Result<T> + 'a>;

pub struct Reader(ReadTransaction);

pub struct Writer {
    txn: WriteTransaction,
    changed: BTreeSet<Change>,
    /// The runs and projects that it has deleted, whose bytes have yet to be erased.
    deleted: BTreeSet<String>,
}

impl Store {
    /// Opens or makes the file. One that is empty, damaged or from a newer version is refused and left as it is.
    pub fn open(path: &Path) -> std::result::Result<Self, Msg> {
        if !path.exists() {
            Self::create(path)?;
        }
        let checked = checking::last_valid_check(path);
        // Opening for writing marks the file, so its first pages are read without that. After a crash only a writer
        // can open it.
        let readable = damage::guarded(|| match file::open_read_only(path) {
            Ok(database) => database.begin_read().is_ok_and(|txn| txn.list_tables().is_ok()),
            Err(error) => !file::is_damage(&error),
        });
        if readable != Some(true) {
            return Err(msg!("store-damaged", path = path));
        }
        let mut store = Self::migrated(open_file(path)?, path, &MIGRATIONS)?;
        store.checked = checked.map_or_else(OnceLock::new, OnceLock::from);
        private::close_to_others(path).map_err(|error| unopenable(path, error))?;
        Ok(store)
    }

    fn create(path: &Path) -> std::result::Result<(), Msg> {
        let unfinished = file::Unfinished::begin(path).map_err(|error| unopenable(path, error))?;
        let database = unfinished.open().map_err(|error| unopenable(path, error))?;
        drop(Self::migrated(database, path, &MIGRATIONS)?);
        unfinished.finish().map_err(|error| unopenable(path, error))
    }

    fn new(database: Database, path: &Path, format: u64) -> Self {
        let database = RwLock::new(Some(database));
        Self { database, path: path.to_owned(), format, damaged: false.into(), checked: OnceLock::new() }
    }

    /// Reads the whole file against its checksums, which takes a while for a large one.
    pub fn verify(&self) -> std::result::Result<(), Msg> {
        if self.guarded(|| file::is_damaged(&self.path))? {
            return Err(self.mark_as_damaged());
        }
        self.checked.get_or_init(SystemTime::now);
        Ok(())
    }

    /// Whether [`Store::verify`] is due. A large file is checked once a day, and after a crash or a change from outside.
    pub fn needs_verifying(&self) -> bool {
        self.checked.get().is_none()
    }

    /// Runs `work` unless the file is known to be damaged, and notes any damage that it runs into.
    fn guarded<T>(&self, work: impl FnOnce() -> T) -> std::result::Result<T, Msg> {
        self.refuse_if_damaged()?;
        damage::guarded(work).ok_or_else(|| self.mark_as_damaged())
    }

    fn refuse_if_damaged(&self) -> std::result::Result<(), Msg> {
        if self.damaged.load(Ordering::Relaxed) { Err(self.mark_as_damaged()) } else { Ok(()) }
    }

    /// Gives the error that says so.
    fn mark_as_damaged(&self) -> Msg {
        self.damaged.store(true, Ordering::Relaxed);
        msg!("store-damaged", path = &self.path)
    }

    /// After a failed write redb takes no other until the file is opened again. Succeeds if it can be written now.
    pub fn reopen(&self) -> std::result::Result<(), Msg> {
        self.refuse_if_damaged()?;
        {
            let mut database = self.database.write().unwrap_or_else(PoisonError::into_inner);
            *database = None;
            *database = Some(open_file(&self.path)?);
        }
        self.write(|_| Ok(()))
    }

    /// A store on any redb backend, such as one in memory.
    pub fn on(database: Database) -> std::result::Result<Self, Msg> {
        Self::migrated(database, Path::new(""), &MIGRATIONS)
    }

    /// Brings the database to the format that `steps` lead to, in one transaction, after keeping a copy of its file.
    pub fn migrated(database: Database, path: &Path, steps: &[Migration]) -> std::result::Result<Self, Msg> {
        let wanted = steps.len() as u64;
        let store = Self::new(database, path, wanted);
        let found = store.read(|reader| match reader.0.open_table(META) {
            Err(redb::TableError::TableDoesNotExist(_)) => Ok(0),
            table => format_in(&table?),
        })?;
        if found != wanted {
            store.write_in_any_format(|writer| {
                let found = format_in(&writer.txn.open_table(META)?)?;
                if found > wanted {
                    return Err(store.other_format(found).into());
                } else if (1..wanted).contains(&found) {
                    file::keep_backup(path, found)?;
                }
                steps[found as usize..].iter().try_for_each(|step| step(writer))?;
                writer.txn.open_table(META)?.insert("format", wanted)?;
                Ok(())
            })?;
        }
        Ok(store)
    }

    pub fn read<T>(&self, read: impl FnOnce(&Reader) -> Result<T>) -> std::result::Result<T, Msg> {
        self.read_boxed(Box::new(read))
    }

    /// The box lets callers share the compiled code, as in [`Store::write_boxed`].
    fn read_boxed<T>(&self, read: Reading<'_, T>) -> std::result::Result<T, Msg> {
        let database = self.database.read().unwrap_or_else(PoisonError::into_inner);
        let attempt = || read(&Reader(database.as_ref().ok_or(StorageError::PreviousIo)?.begin_read()?));
        self.guarded(attempt)?.map_err(|fault| match fault {
            Fault::Storage(cause) => msg!("store-unreadable", path = &self.path, cause = cause),
            Fault::Refused(msg) => msg,
        })
    }

    /// One transaction: all of it is on disk when this returns `Ok`.
    pub fn write<T>(&self, write: impl FnOnce(&mut Writer) -> Result<T>) -> std::result::Result<T, Msg> {
        self.write_boxed(Box::new(write))
    }

    /// Without the box, opening and committing would be compiled again for each of a hundred callers.
    fn write_boxed<T>(&self, write: Writing<'_, T>) -> std::result::Result<T, Msg> {
        self.write_in_any_format(|writer| {
            // A newer version may have migrated the file since this process opened it.
            let found = format_in(&writer.txn.open_table(META)?)?;
            if found != self.format {
                return Err(self.other_format(found).into());
            }
            write(writer)
        })
    }

    fn other_format(&self, found: u64) -> Msg {
        msg!("store-newer", path = &self.path, found = found, known = self.format)
    }

    fn write_in_any_format<T>(&self, write: impl FnOnce(&mut Writer) -> Result<T>) -> std::result::Result<T, Msg> {
        let database = self.database.read().unwrap_or_else(PoisonError::into_inner);
        let attempt = || {
            let txn = database.as_ref().ok_or(StorageError::PreviousIo)?.begin_write()?;
            let mut writer = Writer { txn, changed: BTreeSet::new(), deleted: BTreeSet::new() };
            let value = write(&mut writer)?;
            writer.commit().map(|()| value)
        };
        self.guarded(attempt)?.map_err(|fault| self.unwritable(fault))
    }

    fn unwritable(&self, fault: Fault) -> Msg {
        match fault {
            Fault::Storage(cause) => msg!("store-unwritable", path = &self.path, cause = cause),
            Fault::Refused(msg) => msg,
        }
    }

    /// A value that is stored under a name, such as the settings, or its default.
    pub fn document<T: DeserializeOwned + Default>(&self, name: &str) -> std::result::Result<T, Msg> {
        self.read(|reader| Ok(get(&reader.0.open_table(DOCUMENTS)?, name)?.unwrap_or_default()))
    }

    /// Changes the stored document, so that another process's change to it is kept, and returns it.
    pub fn update_document<T>(&self, name: &str, change: impl FnOnce(&mut T)) -> std::result::Result<T, Msg>
    where
        T: Serialize + DeserializeOwned + Default,
    {
        self.write(|writer| writer.update_document(name, change))
    }
}

impl Reader {
    pub fn revision(&self) -> Result<u64> {
        revision_in(&self.0.open_table(CHANGES)?)
    }

    /// What has changed after `revision`, each once. `None` if that is too long ago to say.
    pub fn changes_after(&self, revision: u64) -> Result<Option<Vec<Change>>> {
        if self.revision()? > revision + KEPT_CHANGES {
            return Ok(None);
        }
        let mut changes: Vec<Change> = values(self.0.open_table(CHANGES)?.range(revision + 1..)?)?;
        changes.sort();
        changes.dedup();
        Ok(Some(changes))
    }
}

impl Writer {
    pub fn update_document<T>(&mut self, name: &str, change: impl FnOnce(&mut T)) -> Result<T>
    where
        T: Serialize + DeserializeOwned + Default,
    {
        self.note(Change::Document(name.to_owned()));
        let mut table = self.txn.open_table(DOCUMENTS)?;
        let mut document: T = get(&table, name)?.unwrap_or_default();
        change(&mut document);
        put(&mut table, name, &document)?;
        Ok(document)
    }

    fn note(&mut self, change: Change) {
        self.changed.insert(change);
    }

    fn commit(mut self) -> Result<()> {
        self.list_deleted_for_erasing()?;
        let mut table = self.txn.open_table(CHANGES)?;
        let last = revision_in(&table)?;
        for (revision, change) in (last + 1..).zip(&self.changed) {
            put(&mut table, revision, change)?;
            table.remove(revision.saturating_sub(KEPT_CHANGES))?;
        }
        drop(table);
        Ok(self.txn.commit()?)
    }
}

fn open_file(path: &Path) -> std::result::Result<Database, Msg> {
    if file::is_empty(path) {
        return Err(msg!("store-empty", path = path));
    }
    let database = damage::guarded(|| file::open(path)).ok_or_else(|| msg!("store-damaged", path = path))?;
    database.map_err(|error| unopenable(path, error))
}

fn unopenable(path: &Path, error: impl Into<redb::Error>) -> Msg {
    msg!("store-unopenable", path = path, cause = cause(error))
}

fn revision_in(changes: &impl ReadableTable<u64, Json>) -> Result<u64> {
    Ok(changes.last()?.map_or(0, |(revision, _)| revision.value()))
}

fn format_in(meta: &impl ReadableTable<&'static str, u64>) -> Result<u64> {
    Ok(meta.get("format")?.map_or(0, |format| format.value()))
}

fn get<K: Key + 'static, T: DeserializeOwned>(
    table: &impl ReadableTable<K, Json>,
    key: K::SelfType<'_>,
) -> Result<Option<T>> {
    Ok(table.get(key)?.map(|json| serde_json::from_slice(json.value())).transpose()?)
}

fn put<K: Key + 'static>(table: &mut redb::Table<K, Json>, key: K::SelfType<'_>, value: &impl Serialize) -> Result<()> {
    table.insert(key, serde_json::to_vec(value)?.as_slice())?;
    Ok(())
}

type Row<'a, K> = redb::Result<(redb::AccessGuard<'a, K>, redb::AccessGuard<'a, Json>)>;

fn values<'a, K: Key + 'static, T: DeserializeOwned>(rows: impl Iterator<Item = Row<'a, K>>) -> Result<Vec<T>> {
    rows.map(|row| Ok(serde_json::from_slice(row?.1.value())?)).collect()
}
