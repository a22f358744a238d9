//! Takes messages out of the outbox and to their agents.
//!
//! `openclaw agent` ends with the agent's turn, which may take hours. So each message gets a courier: a process of
//! this program that waits for the command and enters the outcome in the ledger, even if the daemon has gone by then.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::json;

use super::codex::Codex;
use super::commands::find_task;
use super::config::{Config, user_chat_id};
use super::folder;
use super::{Ledger, Result, Roster, daemon, now};
use crate::backend::capture;
use crate::base::Msg;
use crate::model::handoff::Caption;
use crate::msg;
use crate::task_bridge;
use crate::task_bridge::openclaw;
use crate::task_bridge::rules::texts::Wording;
use crate::task_bridge::rules::{
    Board, Budget, Delivery, Fault, Lane, Notes, Notifications, Phase, Report, Rules, Stage, Stamp, Subject, Task,
    TaskRef,
};
use crate::task_bridge::store::Writer;

pub(super) fn fault(phase: Phase, cause: Msg) -> Fault {
    Fault { phase, message: cause.to_string(), cause }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Backfill {
    MarkOnly,
    Summary,
}

pub struct Messenger {
    config: Config,
    /// The couriers that this process has started, by delivery.
    couriers: HashMap<String, Child>,
    pub(super) codex: Codex,
    pub(super) is_daemon: bool,
}

impl Ledger {
    /// Marks the delivery as under way and words it, unless it is no longer worth sending.
    pub(super) fn leave(&mut self, id: &str, command: &str) -> Result<Option<(String, Caption)>> {
        let home = self.home.clone();
        let user_chat_id = user_chat_id();
        self.change_outbox(|board, now| {
            let delivery = board.leave(id, now)?;
            let tasks = Some(board.tasks_of(&delivery)).filter(|tasks| !tasks.is_empty())?;
            let has_detail = &|task: &Task| Path::new(&task.detail_path).is_file();
            let language = board.notes.language;
            let user_chat_id = user_chat_id.as_deref();
            let wording = Wording { language, home: &home, command, user_chat_id, has_detail };
            Some((wording.message(&delivery, &tasks), delivery.caption(&tasks)))
        })
    }

    /// Whoever carries a delivery holds this file's lock.
    fn claim_file(&self, id: &str) -> PathBuf {
        self.home.join("outbox").join(format!("{}.lock", id.rsplit('.').next().unwrap_or(id)))
    }
}

impl Messenger {
    pub fn new(config: Config) -> Messenger {
        Messenger::with(config, Codex::on_demand(task_bridge::options()))
    }

    pub(super) fn with(config: Config, codex: Codex) -> Messenger {
        Messenger { config, couriers: HashMap::new(), codex, is_daemon: false }
    }

    /// In capture mode no name is a Codex agent.
    fn roster(&mut self, ledger: &Ledger) -> Result<Roster> {
        if self.config.capture.is_some() { Ok(Roster::default()) } else { self.codex.roster(ledger.home()) }
    }

    fn codex_turns_left(&self, notes: &Notes) -> usize {
        match self.config.max_codex_turns {
            0 => usize::MAX,
            most => most.saturating_sub(notes.codex_turns_in_a_day(now()).count()),
        }
    }

    /// Fails while Codex agents get nothing more. It stops a leader that would hand out work all night.
    pub(super) fn check_turn_budget(&self, ledger: &Ledger) -> Result<()> {
        match self.codex_turns_left(&ledger.read()?.notes()?) {
            0 => Err(msg!("ledger-turns-spent", count = self.config.max_codex_turns).into()),
            _ => Ok(()),
        }
    }

    fn budget(&self, roster: Roster, notes: &Notes) -> Budget {
        let limit = |most: usize| if self.config.capture.is_some() { 0 } else { most };
        Budget {
            total: limit(self.config.max_processes),
            each: limit(self.config.max_processes_per_agent),
            codex: roster.codex.into_keys().collect(),
            codex_turns: self.codex_turns_left(notes),
            processes: LazyCell::new(openclaw::busy_agents),
        }
    }

    /// Lets `step` post messages about the tasks that `load` gives, and returns the IDs of those messages.
    pub(super) fn plan(
        &mut self,
        ledger: &mut Ledger,
        load: impl FnOnce(&Writer) -> Result<Vec<Task>>,
        step: impl FnOnce(&mut Board, &[Task], &Budget, Stamp),
    ) -> Result<Vec<String>> {
        let roster = self.roster(ledger)?;
        ledger.change(|book, now| {
            let loaded = load(book)?;
            book.on_board(loaded.clone(), |board| {
                let before = board.notes.outbox.len();
                let budget = self.budget(roster, &board.notes);
                step(board, &loaded, &budget, now);
                board.notes.outbox[before..].iter().map(|delivery| delivery.id.clone()).collect()
            })
        })
    }

    /// Sends off all that waits, and ends what has lost its courier.
    pub(super) fn carry(&mut self, ledger: &mut Ledger) -> Result<()> {
        let mut outbox = ledger.read()?.notes()?.outbox;
        outbox.sort_by_key(|delivery| delivery.subject != Subject::Dispatch);
        let ended: Vec<String> =
            self.couriers.extract_if(|_, child| !matches!(child.try_wait(), Ok(None))).map(|(id, _)| id).collect();
        self.codex.keep_only(&outbox);
        for delivery @ Delivery { id, stage, .. } in outbox.iter().filter(|delivery| delivery.is_open()) {
            if self.couriers.contains_key(id) || folder::is_locked(&ledger.claim_file(id)) {
                continue;
            }
            if let Some(member) = self.roster(ledger)?.member(&delivery.agent) {
                // A Codex turn lasts only as long as the process that hosts it, so a command leaves it to the daemon.
                if self.is_daemon || !daemon::status(ledger.home()).running {
                    self.codex.carry(ledger, delivery, member, &self.config.program)?;
                }
                continue;
            }
            let lost = if *stage != Stage::Waiting || ended.contains(id) {
                Some(msg!("ledger-courier-lost"))
            } else if self.config.capture.is_some() {
                self.deliver(ledger, id)?;
                None
            } else {
                self.start_courier(ledger.home(), id).err()
            };
            if let Some(cause) = lost {
                ledger.change_outbox(|board, now| board.lose(id, fault(Phase::Send, cause), now))?;
                fs::remove_file(ledger.claim_file(id)).ok();
            }
        }
        Ok(())
    }

    fn start_courier(&mut self, home: &Path, id: &str) -> std::result::Result<(), Msg> {
        let mut command = Command::new(&self.config.program);
        command.args(["task-bridge", "--home"]).arg(home).args(["courier", "--", id]);
        // A group of its own, and on Windows no console, so that Ctrl+C in ours does not cut the agent's turn.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0200);
        let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        self.couriers
            .insert(id.to_owned(), child.map_err(|cause| msg!("ledger-no-courier", cause = cause.to_string()))?);
        Ok(())
    }

    /// The courier's work: carries one delivery to its end, unless another has.
    pub fn deliver(&self, ledger: &mut Ledger, id: &str) -> Result<()> {
        folder::prepare(&ledger.home.join("outbox"))?;
        let _claim = folder::lock(&ledger.claim_file(id))?;
        let waiting =
            ledger.change_outbox(|board, _| board.review(id))?.filter(|delivery| delivery.stage == Stage::Waiting);
        if let Some(Delivery { agent, subject, .. }) = waiting {
            let capture = |message: &str| {
                self.config.capture.as_ref().map(|file| capture::append(file, &now().to_string(), &agent, message))
            };
            let mut outcome = Ok(());
            if subject == Subject::Dispatch {
                let reset = capture("/reset").unwrap_or_else(|| openclaw::reset(&agent, self.config.reset_limit));
                outcome = reset.map_err(|cause| fault(Phase::Reset, cause));
            }
            if outcome.is_ok()
                && let Some((message, _)) = ledger.leave(id, "task-bridge")?
            {
                let sent = capture(&message).unwrap_or_else(|| openclaw::send(&agent, &message));
                outcome = sent.map_err(|cause| fault(Phase::Send, cause));
            }
            ledger.change_outbox(|board, now| board.finish(id, outcome, now))?;
        }
        fs::remove_file(ledger.claim_file(id)).ok();
        Ok(())
    }

    /// Carries the outbox until these deliveries have arrived or failed, or have been under way for a while.
    /// It also waits for the Codex turns that this process hosts.
    pub(super) fn wait_for_arrival(
        &mut self,
        ledger: &mut Ledger,
        ids: &[String],
        stop: &dyn Fn() -> bool,
    ) -> Result<()> {
        loop {
            self.carry(ledger)?;
            let is_awaited = |delivery: &Delivery| {
                matches!(delivery.stage, Stage::Waiting | Stage::Sending) && !delivery.is_past_patience(now())
            };
            let outbox = ledger.read()?.notes()?.outbox;
            let waits = outbox.iter().any(|delivery| ids.contains(&delivery.id) && is_awaited(delivery));
            if stop() || !(waits || self.codex.hosts_a_turn()) {
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(if waits { 20 } else { 250 }));
        }
    }

    fn wait_and_report(&mut self, ledger: &mut Ledger, ids: &[String], report: &mut Report) -> Result<()> {
        self.wait_for_arrival(ledger, ids, &|| false)?;
        ledger.change_outbox(|board, now| board.collect(|delivery| ids.contains(&delivery.id), now, report))?;
        ledger.warnings.extend(report.faults.iter().map(|(agent, fault)| fault.for_agent(agent)));
        Ok(())
    }

    pub fn dispatch_once(&mut self, ledger: &mut Ledger) -> Result<Report> {
        let mut report = Report::default();
        ledger.store.verify()?;
        self.carry(ledger)?;
        let ids = self.plan(ledger, Writer::pending, |board, _, budget, now| {
            board.dispatch(budget, now, &mut report.dispatches)
        })?;
        self.wait_and_report(ledger, &ids, &mut report)?;
        Ok(report)
    }

    /// Announces the task's end unless that has been done, and says whether the message arrived.
    pub fn notify(&mut self, ledger: &mut Ledger, job: Option<&str>, id: &str, force: bool) -> Result<(String, bool)> {
        let id = ledger.task(job, id)?.id;
        let subject = Subject::Update { follow_up: Rules::USUAL.follow_up };
        let sent = self.announce(ledger, |book| Ok(vec![find_task(book, job, &id)?]), subject, force)?;
        Ok((id, !sent.notified.is_empty()))
    }

    /// Deals with the unannounced ends in all jobs but the current one.
    pub fn backfill(&mut self, ledger: &mut Ledger, how: Backfill) -> Result<Notifications> {
        let earlier = |book: &Writer| {
            let mut tasks = book.lane(Lane::Unannounced, None, usize::MAX)?;
            let current = book.notes()?.current_job;
            tasks.retain(|task| Some(&task.job_id) != current.as_ref());
            Ok(tasks)
        };
        if how == Backfill::Summary {
            return self.announce(ledger, earlier, Subject::Backfill, false);
        }
        ledger.change(|book, now| {
            let mut marked = Notifications::default();
            for mut task in earlier(book)? {
                task.mark_notified(now);
                book.put_task(&mut task)?;
                marked.notified.push(task.id);
            }
            Ok(marked)
        })
    }

    /// Sends one message for each receiver of these tasks. The outcome is read from the tasks, since a daemon may
    /// collect the report first.
    fn announce(
        &mut self,
        ledger: &mut Ledger,
        load: impl FnOnce(&Writer) -> Result<Vec<Task>>,
        subject: Subject,
        force: bool,
    ) -> Result<Notifications> {
        self.carry(ledger)?;
        let mut by_receiver = BTreeMap::<String, Vec<TaskRef>>::new();
        let mut outcome = Notifications::default();
        let started = now();
        let ids = self.plan(ledger, load, |board, wanted, budget, now| {
            let is_due = |task: &&Task| task.lane() == Some(Lane::Unannounced) && !board.is_being_announced(task);
            for task in wanted.iter().filter(|task| force || is_due(task)) {
                by_receiver.entry(task.notify_target.clone()).or_default().push(TaskRef::of(task));
            }
            for (agent, tasks) in by_receiver.clone() {
                if force {
                    board.post(&agent, subject, tasks, now);
                } else {
                    board.notify(&agent, subject, tasks, budget, now, &mut outcome);
                }
            }
        })?;
        self.wait_and_report(ledger, &ids, &mut Report::default())?;
        let book = ledger.read()?;
        for (agent, tasks) in by_receiver {
            let Some(first) = book.task(&tasks[0].job, &tasks[0].id)?.map(|task| task.scheduler) else { continue };
            let ids = tasks.into_iter().map(|task| task.id);
            let over_budget = outcome.notify_failed.contains_key(&agent);
            if first.final_notified_at >= Some(started) {
                outcome.notified.extend(ids);
            } else if over_budget {
                ledger.warnings.push(msg!("ledger-over-budget", agent = agent));
            } else if let Some(error) = first.final_notify_error
                && first.final_notify_cooldown_until > Some(now())
            {
                outcome
                    .notify_failed
                    .insert(agent, json!({"task_ids": ids.collect::<Vec<_>>(), "reason": error["reason"]}));
            } else {
                ledger.warnings.push(msg!("ledger-still-under-way", agent = agent));
            }
        }
        Ok(outcome)
    }
}
