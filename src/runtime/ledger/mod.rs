//! The task ledger at work: its data folder, its commands, the delivery of its messages, and the daemon.

mod codex;
mod commands;
pub mod daemon;
mod folder;
mod import;
mod post;
mod roster;
pub mod snapshot;
pub mod team;
mod window;

use std::path::{Path, PathBuf};

pub use commands::{Filter, Queue, Worker};
pub use folder::{home, new_id, now};
pub use post::{Backfill, Config, Post};
pub use roster::{Member, Roster};
pub(super) use window::InWindow;
pub use window::LedgerView;

use crate::ledger::{Board, Refusal, Stamp};
use crate::model::Msg;
pub use crate::store::ledger::guarded;
use crate::store::ledger::{self as store, LedgerStore, Reader, Writer};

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
        let store = match LedgerStore::open(&home) {
            Ok(Some(store)) => store,
            // Another process may be half-way through making the file.
            _ => {
                let _turn = folder::wait_for_turn(&home)?;
                match LedgerStore::open(&home)? {
                    Some(store) => store,
                    None => return Ledger::begin(home),
                }
            }
        };
        Ok(Ledger { home, store, warnings: Vec::new() })
    }

    fn begin(home: PathBuf) -> Result<Ledger> {
        daemon::refuse_if_running(&home)?;
        folder::open_private(&home.join(store::FILE))?;
        let mut store = LedgerStore::create(&home)?;
        let mut book = store.write()?;
        book.lay_out()?;
        let warnings = import::folder(&home, &mut book)?;
        book.commit()?;
        Ok(Ledger { home, store, warnings })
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
        let skipped = book.notes()?.skipped;
        for (path, text) in book.commit()? {
            let is_damaged = skipped.keys().any(|file| self.home.join(file) == path);
            self.warnings.extend(folder::write_copy(&path, text, is_damaged).err());
        }
        Ok(outcome)
    }

    /// Changes the outbox and the tasks in it.
    fn settle<T>(&mut self, step: impl FnOnce(&mut Board, Stamp) -> T) -> Result<T> {
        self.change(|book, now| book.on_board(Vec::new(), |board| step(board, now)))
    }

    /// Imports the skipped files that have been repaired since, and adds the others to the warnings.
    pub fn look_at_skipped(&mut self) -> Result<()> {
        if !self.read()?.notes()?.skipped.is_empty() {
            let home = self.home.clone();
            for warning in self.change(|book, _| import::skipped(&home, book))? {
                if !self.warnings.contains(&warning) {
                    self.warnings.push(warning);
                }
            }
        }
        Ok(())
    }
}
