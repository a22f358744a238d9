//! The job ledger at work: its data folder, its commands, the delivery of its messages, and the daemon.

mod blocked;
mod codex;
mod commands;
mod config;
mod copies;
pub mod daemon;
mod folder;
mod import;
mod messenger;
mod roster;
pub mod snapshot;
pub mod team;
mod window;

use std::path::{Path, PathBuf};

pub use commands::{Filter, Queue, Worker};
pub use config::Config;
pub(super) use folder::lock;
pub use folder::{home, new_id, now};
pub use messenger::{Backfill, Messenger};
pub use roster::{Member, Roster};
pub(super) use window::InWindow;
pub use window::LedgerView;

use crate::base::Msg;
use crate::msg;
use crate::task_bridge::rules::{Board, Refusal, Stamp};
use crate::task_bridge::store;
pub use crate::task_bridge::store::guarded;
use crate::task_bridge::store::{LedgerStore, Reader, Writer};

pub type Result<T> = std::result::Result<T, Refusal>;

/// An open data folder. The database holds the truth, and the JSON files are copies.
pub struct Ledger {
    home: PathBuf,
    store: LedgerStore,
    /// What went wrong without stopping a command.
    pub warnings: Vec<Msg>,
}

impl Ledger {
    /// Opens the folder. On first use it is made, or imported if task-bridge has filled it.
    pub fn open(home: &Path) -> Result<Ledger> {
        let home = folder::prepare(home)?;
        guarded(&home, || Ledger::open_at(home.clone()))
    }

    fn open_at(home: PathBuf) -> Result<Ledger> {
        let warnings = if home.join(store::FILE).exists() { Vec::new() } else { Ledger::make(&home)? };
        let store = LedgerStore::open(&home)?;
        let mut ledger = Ledger { home, store, warnings };
        if copies::any_outdated(&ledger.home)
            && let Err(refusal) = ledger.change(|_, _| Ok(()))
        {
            ledger.warn(refusal.into());
        }
        Ok(ledger)
    }

    /// Makes the database from whatever JSON files there are, and gives the warnings.
    fn make(home: &Path) -> Result<Vec<Msg>> {
        let has_had_one = home.join(folder::TURN_LOCK).exists();
        let _turn = folder::wait_for_turn(home)?;
        if home.join(store::FILE).exists() {
            return Ok(Vec::new());
        }
        daemon::refuse_if_running(home)?;
        LedgerStore::create(home, |book| {
            let mut warnings = import::folder(home, book)?;
            let tasks: u64 = book.counts()?.iter().map(|count| count.tasks).sum();
            if has_had_one && tasks > 0 {
                warnings.insert(0, msg!("ledger-rebuilt", path = &home.join(store::FILE), count = tasks));
            }
            warnings.extend(import::hold_back_doubtful(home, book)?);
            Ok(warnings)
        })
    }

    /// Reads the whole database against its checksums and its copies. A daemon does so as it starts.
    fn check(&mut self) -> Result<()> {
        self.store.verify()?;
        let home = self.home.clone();
        guarded(&home, || {
            // Reading every copy takes long, so workers are not made to wait for it.
            let outdated = copies::find_outdated(&home, &self.read()?)?;
            self.change(|book, _| {
                book.outdated.extend(outdated);
                Ok(())
            })
        })
    }

    fn warn(&mut self, warning: Msg) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    fn read(&self) -> Result<Reader> {
        self.store.read()
    }

    /// Makes one change, or none if it fails, and then brings the copies up to date.
    fn change<T>(&mut self, change: impl FnOnce(&mut Writer, Stamp) -> Result<T>) -> Result<T> {
        // Held beyond the commit, so that an older copy never replaces a newer one.
        let _turn = folder::wait_for_turn(&self.home)?;
        let mut book = self.store.write()?;
        let outcome = change(&mut book, now())?;
        self.commit(book)?;
        Ok(outcome)
    }

    fn commit(&mut self, mut book: Writer) -> Result<()> {
        let mut outdated = std::mem::take(&mut book.outdated);
        outdated.extend(copies::outdated(&self.home));
        copies::list(&self.home, &outdated)?;
        book.commit()?;
        if !outdated.is_empty()
            && let Err(refusal) = self.write_copies(outdated)
        {
            self.warn(refusal.into());
        }
        Ok(())
    }

    /// Changes the outbox and the tasks in it.
    fn change_outbox<T>(&mut self, step: impl FnOnce(&mut Board, Stamp) -> T) -> Result<T> {
        self.change(|book, now| book.on_board(Vec::new(), |board| step(board, now)))
    }

    /// Imports the skipped files that have been repaired since, and adds the others to the warnings.
    pub fn look_at_skipped(&mut self) -> Result<()> {
        if !self.read()?.notes()?.skipped.is_empty() {
            let home = self.home.clone();
            for warning in self.change(|book, _| import::skipped(&home, book))? {
                self.warn(warning);
            }
        }
        Ok(())
    }
}
