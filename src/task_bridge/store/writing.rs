//! The changes that a writing transaction makes, and the indices that follow them.

use redb::ReadableTable;

use super::{COUNTS, FORMAT, HISTORY, JOBS, LANES, NOTES, NUMBERS, PLACES, Record, Result, TASKS, Writer};
use super::{pretty, summed};
use crate::task_bridge::rules::{Board, Job, Notes, Task};

#[derive(Clone, Copy, PartialEq)]
enum Indexing {
    Enter,
    Remove,
}

impl Writer {
    /// Makes the tables of a new ledger.
    pub(super) fn lay_out(&mut self) -> Result<()> {
        self.txn.open_table(NUMBERS)?.insert("format", FORMAT)?;
        self.txn.open_table(NOTES)?;
        self.txn.open_table(JOBS)?;
        self.txn.open_table(TASKS)?;
        self.txn.open_table(PLACES)?;
        self.txn.open_table(LANES)?;
        self.txn.open_table(COUNTS)?;
        self.txn.open_table(HISTORY)?;
        self.changed = true;
        Ok(())
    }

    pub fn put_notes(&mut self, notes: &Notes) -> Result<()> {
        let before = self.notes()?;
        if before.current_job != notes.current_job {
            self.outdated.insert(Record::CurrentJob);
        }
        if before != *notes {
            self.txn.open_table(NOTES)?.insert((), summed(&serde_json::to_string(notes)?))?;
            self.changed = true;
        }
        Ok(())
    }

    pub fn put_job(&mut self, job: &Job) -> Result<()> {
        let json = pretty(job);
        self.txn.open_table(JOBS)?.insert(job.id.as_str(), summed(&json))?;
        self.outdated.insert(Record::Job { id: job.id.clone() });
        self.changed = true;
        Ok(())
    }

    /// Stores the task, and moves its news into its history.
    pub fn put_task(&mut self, task: &mut Task) -> Result<()> {
        self.locate(task);
        if let Some(before) = self.task(&task.job_id, &task.id)? {
            self.index(&before, Indexing::Remove)?;
        }
        self.index(task, Indexing::Enter)?;
        let json = pretty(task);
        let news = std::mem::take(&mut task.news);
        let job = task.job_id.as_str();
        let id = task.id.as_str();
        let row = (task.state as u8, task.assigned_agent.as_str(), summed(&json));
        self.txn.open_table(TASKS)?.insert((job, task.created.0, id), row)?;
        self.txn.open_table(PLACES)?.insert((id, job), task.created.0)?;
        if !news.is_empty() {
            let key = (job, id, self.revision()?);
            self.txn.open_table(HISTORY)?.insert(key, serde_json::to_string(&news)?.as_str())?;
        }
        self.outdated.insert(Record::of(task));
        Ok(())
    }

    pub fn remove_task(&mut self, task: &Task) -> Result<()> {
        self.index(task, Indexing::Remove)?;
        let job = task.job_id.as_str();
        let id = task.id.as_str();
        self.txn.open_table(TASKS)?.remove((job, task.created.0, id))?;
        self.txn.open_table(PLACES)?.remove((id, job))?;
        self.txn.open_table(HISTORY)?.retain_in((job, id, 0)..=(job, id, u64::MAX), |_, _| false)?;
        self.outdated.insert(Record::of(task));
        Ok(())
    }

    /// Enters the task in its lane and count, or takes it out.
    fn index(&mut self, task: &Task, indexing: Indexing) -> Result<()> {
        let job = task.job_id.as_str();
        let agent = task.assigned_agent.as_str();
        if let Some(lane) = task.lane() {
            let key = (lane as u8, if task.state.has_ended() { job } else { agent }, task.created.0, task.id.as_str());
            let mut lanes = self.txn.open_table(LANES)?;
            match indexing {
                Indexing::Enter => lanes.insert(key, job)?,
                Indexing::Remove => lanes.remove(key)?,
            };
        }
        let mut counts = self.txn.open_table(COUNTS)?;
        let key = (agent, job, task.state as u8);
        let before = counts.get(key)?.map_or(0, |count| count.value());
        match before.saturating_add_signed(if indexing == Indexing::Enter { 1 } else { -1 }) {
            0 => counts.remove(key)?,
            count => counts.insert(key, count)?,
        };
        self.changed = true;
        Ok(())
    }

    /// Runs a step on the outbox, its tasks and `more`, and stores what it changed.
    pub fn on_board<R>(&mut self, more: Vec<Task>, step: impl FnOnce(&mut Board) -> R) -> Result<R> {
        let mut board = self.board(more)?;
        let before = board.tasks.clone();
        let outcome = step(&mut board);
        self.put_board(board, before)?;
        Ok(outcome)
    }

    /// `before` holds the board's tasks as they were read.
    fn put_board(&mut self, mut board: Board, before: Vec<Task>) -> Result<()> {
        for (task, before) in board.tasks.iter_mut().zip(before) {
            if *task != before {
                self.put_task(task)?;
            }
        }
        self.put_notes(&board.notes)
    }

    /// Commits, unless nothing has changed.
    pub fn commit(self) -> Result<()> {
        if self.changed {
            let revision = self.revision()? + 1;
            self.txn.open_table(NUMBERS)?.insert("revision", revision)?;
            self.txn.commit()?;
        }
        Ok(())
    }
}
