//! The messages that agents read: a tag, `key=value` lines, and what to do.

use std::path::{Path, PathBuf};

use super::{Delivery, State, Subject, Task, team};
use crate::base::{Lang, Msg, text};
use crate::{i18n, msg};

/// A list names no more tasks than this.
const LISTED: usize = 50;

pub fn job_path(home: &Path, job: &str) -> PathBuf {
    home.join("jobs").join(job).join("job.json")
}

pub fn task_path(home: &Path, job: &str, task: &str) -> PathBuf {
    home.join("jobs").join(job).join("tasks").join(format!("{task}.json"))
}

pub fn detail_path(home: &Path, job: &str, task: &str) -> PathBuf {
    home.join("jobs").join(job).join("artifacts").join(task).join("detail.md")
}

/// What a message needs besides its tasks.
pub struct Wording<'a> {
    pub language: Lang,
    pub home: &'a Path,
    /// How the agent calls this program.
    pub command: &'a str,
    pub user_chat_id: Option<&'a str>,
    /// Whether the worker has written the task's `detail.md`.
    pub has_detail: &'a dyn Fn(&Task) -> bool,
}

impl Wording<'_> {
    pub fn message(&self, delivery: &Delivery, tasks: &[&Task]) -> String {
        let each = |entry: fn(&Self, &Task) -> String| {
            tasks.iter().map(|task| entry(self, task)).collect::<Vec<_>>().join("\n\n---\n\n")
        };
        let count = tasks.len();
        let chat = self.user_chat_id();
        let list = list(tasks);
        let leading = |next: Msg| format!("{}\n{}", self.word(next), team::command_line(self.language, self.command));
        match &delivery.subject {
            Subject::Dispatch => each(Self::dispatch),
            Subject::Reminder => each(Self::reminder),
            Subject::Update { .. } => {
                let next = leading(msg!("model-ledger-update"));
                format!("{}\n\n{next}", each(Self::update))
            }
            Subject::Summary => {
                let next = leading(msg!("model-ledger-summary"));
                format!("[RUNNING_TASKS_SUMMARY_REQUEST]\nrunning_tasks={count}\nuser_chat_id={chat}\n\n{list}\n{next}")
            }
            Subject::FollowUp => {
                let next = leading(msg!("model-ledger-follow-up"));
                let job = tasks.first().map_or("", |task| &task.job_id);
                format!("[TASK_FOLLOWUP_REQUIRED]\njob_id={job}\nuser_chat_id={chat}\n\n{list}\n{next}")
            }
            Subject::Backfill => {
                let next = leading(msg!("model-ledger-backfill"));
                format!("[TASK_NOTIFY_BACKFILL]\nhistorical_terminal_tasks={count}\n\n{list}\n{next}")
            }
        }
    }

    fn word(&self, msg: Msg) -> String {
        i18n::text_in(self.language, &msg)
    }

    fn user_chat_id(&self) -> &str {
        self.user_chat_id.unwrap_or("(not set)")
    }

    fn dispatch(&self, task: &Task) -> String {
        let Task { id, job_id, assigned_agent, detail_path, .. } = task;
        let rule = self.word(msg!("model-ledger-dispatch"));
        format!(
            "[TASK_DISPATCH]\njob_id={job_id}\ntask_id={id}\ntask_path={}\ndetail_path={detail_path}\n\
             assigned_agent={assigned_agent}\n\n{}\n\n{rule}\n{}",
            task_path(self.home, job_id, id).display(),
            fenced(&task.requirement),
            self.write_backs(task),
        )
    }

    fn reminder(&self, task: &Task) -> String {
        let Task { id, job_id, assigned_agent, state, .. } = task;
        let rule = self.word(msg!("model-ledger-reminder"));
        format!(
            "[TASK_REMINDER]\njob_id={job_id}\ntask_id={id}\nassigned_agent={assigned_agent}\nstate={}\ntask_path={}\n\n\
             {rule}\n{}",
            state.name(),
            task_path(self.home, job_id, id).display(),
            self.write_backs(task),
        )
    }

    fn write_backs(&self, task: &Task) -> String {
        let line = |verb| format!("{} {verb} {} --job {} --result \"...\"", self.command, task.id, task.job_id);
        let first = self.word(msg!("model-ledger-first"));
        let during = self.word(msg!("model-ledger-during"));
        let last = self.word(msg!("model-ledger-last"));
        let other = self.word(msg!("model-ledger-other-ends"));
        // A reminder may be read after the end, and `start` would then reopen the task.
        let start = if task.state == State::Queued { format!("{first}: {}\n", line("start")) } else { String::new() };
        format!("{start}{during}: {}\n{last}: {}\n{other}", line("update-result"), line("complete"))
    }

    fn update(&self, task: &Task) -> String {
        let Task { id, job_id, assigned_agent, state, .. } = task;
        let detail =
            if (self.has_detail)(task) { format!("detail_path={}\n", task.detail_path) } else { String::new() };
        format!(
            "[TASK_UPDATE]\njob_id={job_id}\ntask_id={id}\nworker_agent={assigned_agent}\nstate={}\n{detail}\
             user_chat_id={}\n\n{}",
            state.name(),
            self.user_chat_id(),
            fenced(&task.result),
        )
    }
}

/// The newest tasks, one on each line.
fn list(tasks: &[&Task]) -> String {
    let line = |task: &&Task| {
        let Task { id, job_id, assigned_agent, state, .. } = task;
        let state = state.name();
        let result = text::excerpt(&task.result, 200);
        format!("- job_id={job_id} task_id={id} worker_agent={assigned_agent} state={state} result={result}\n")
    };
    let left_out = tasks.len().saturating_sub(LISTED);
    let more = (left_out > 0).then(|| format!("- (+{left_out})\n"));
    more.into_iter().chain(tasks[left_out..].iter().map(line)).collect()
}

/// The text unchanged, in a fence that nothing in it can close.
fn fenced(words: &str) -> String {
    let fence = text::ticks(words, 3);
    format!("{fence}\n{words}\n{fence}")
}
