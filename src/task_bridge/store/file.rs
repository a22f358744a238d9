//! Making and opening the ledger's file, and beginning transactions in it.

use std::path::{Path, PathBuf};

use redb::{Database, DatabaseError, ReadOnlyDatabase, ReadableDatabase};

use super::{Book, FILE, FORMAT, Reader, Result, Writer, migrate};
use crate::base::Arg;
use crate::msg;
use crate::store::{cause, damage, file};
use crate::task_bridge::rules::Refusal;

enum Handle {
    /// Reads without waiting for a writer, and without touching the file.
    Reading(ReadOnlyDatabase),
    Writing(Database),
}

pub struct LedgerStore {
    home: PathBuf,
    handle: Handle,
}

fn unusable(home: &Path, cause: impl Into<Arg>) -> Refusal {
    msg!("ledger-store-unusable", path = &home.join(FILE), cause = cause.into()).into()
}

fn unopenable(home: &Path, error: impl Into<redb::Error>) -> Refusal {
    unusable(home, cause(error))
}

pub(super) fn changed(home: &Path) -> Refusal {
    unusable(home, msg!("ledger-store-changed"))
}

fn other_format(home: &Path, found: u64) -> Refusal {
    msg!("ledger-store-newer", path = &home.join(FILE), found = found, known = FORMAT).into()
}

/// Makes a damaged page, on which redb panics, an error that names the file.
pub fn guarded<T>(home: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    damage::guarded(work).unwrap_or_else(|| Err(unusable(home, msg!("ledger-store-garbled"))))
}

impl LedgerStore {
    /// Opens the file in `home`, and migrates it if it is of an earlier format.
    pub fn open(home: &Path) -> Result<Self> {
        let path = home.join(FILE);
        if file::is_empty(&path) {
            return Err(unusable(home, msg!("ledger-store-empty")));
        }
        let handle = match file::open_read_only(&path) {
            // A writer was killed, and only another can tidy up after it.
            Err(DatabaseError::RepairAborted) => file::open(&path).map(Handle::Writing),
            reading => reading.map(Handle::Reading),
        };
        let mut store = LedgerStore { home: home.to_owned(), handle: handle.map_err(|error| unopenable(home, error))? };
        if store.read()?.txn.list_tables()?.next().is_none() {
            return Err(unusable(home, msg!("ledger-store-empty")));
        }
        let found = store.read()?.number("format")?;
        match found {
            FORMAT => {}
            1 => store.migrate()?,
            _ => return Err(other_format(home, found)),
        }
        Ok(store)
    }

    /// Makes the file, with what `fill` puts into it.
    pub fn create<T>(home: &Path, fill: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
        let unfinished = file::Unfinished::begin(&home.join(FILE)).map_err(|error| unopenable(home, error))?;
        let database = unfinished.open().map_err(|error| unopenable(home, error))?;
        let mut book = Book::new(database.begin_write()?, home);
        book.lay_out()?;
        let outcome = fill(&mut book)?;
        book.commit()?;
        drop(database);
        unfinished.finish().map_err(|error| unopenable(home, error))?;
        Ok(outcome)
    }

    fn migrate(&mut self) -> Result<()> {
        self.verify()?;
        let mut book = self.write_in_any_format()?;
        // Another process may have been quicker.
        if book.number("format")? == 1 {
            file::keep_backup(&self.home.join(FILE), 1).map_err(|error| unopenable(&self.home, error))?;
            migrate::add_checksums(&mut book)?;
        }
        book.commit()
    }

    /// Reads the whole file against redb's checksums, which also cover the queues and the histories.
    pub fn verify(&self) -> Result<()> {
        guarded(&self.home, || if file::is_damaged(&self.home.join(FILE)) { Err(changed(&self.home)) } else { Ok(()) })
    }

    pub fn read(&self) -> Result<Reader> {
        let txn = match &self.handle {
            Handle::Reading(database) => database.begin_read(),
            Handle::Writing(database) => database.begin_read(),
        };
        Ok(Book::new(txn?, &self.home))
    }

    pub fn write(&mut self) -> Result<Writer> {
        let book = self.write_in_any_format()?;
        // A newer version may have migrated the file since this process opened it.
        match book.number("format")? {
            FORMAT => Ok(book),
            found => Err(other_format(&self.home, found)),
        }
    }

    fn write_in_any_format(&mut self) -> Result<Writer> {
        let Handle::Writing(database) = &self.handle else {
            let path = self.home.join(FILE);
            if file::is_empty(&path) {
                return Err(unusable(&self.home, msg!("ledger-store-empty")));
            }
            self.handle = Handle::Writing(file::open(&path).map_err(|error| unopenable(&self.home, error))?);
            return self.write_in_any_format();
        };
        Ok(Book::new(database.begin_write()?, &self.home))
    }
}
