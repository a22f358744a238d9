//! The daemon: one for each data folder. It holds a round at each poll, and dispatches as soon as the ledger changes.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, UNIX_EPOCH};

use serde::Serialize;
use serde_json::{Value, json};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use super::import::read_json;
use super::{Ledger, Messenger, Result, folder, guarded, now};
use crate::base::Msg;
use crate::msg;
use crate::store::lock::Locked;
use crate::task_bridge::rules::{PhaseError, Refusal, Report, Rules};
use crate::task_bridge::store::{Writer, pretty};

const LOCK: &str = "daemon.lock";
const PID: &str = "daemon.pid";
const HEARTBEAT: &str = "daemon_heartbeat.json";
pub(super) const ERRORS: &str = "daemon_errors.jsonl";
/// How often the ledger's revision is read between rounds.
const GLANCE: Duration = Duration::from_millis(100);

/// What `daemon-status` prints.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Status {
    pub running: bool,
    pub pid: Option<u32>,
    pub pid_file_stale: bool,
    pub pid_file: String,
    pub pid_payload: Option<Value>,
    pub heartbeat: Option<Value>,
}

impl Status {
    /// What went wrong in the last round of a daemon that runs.
    pub fn troubles(&self) -> Vec<PhaseError> {
        if !self.running {
            return Vec::new();
        }
        let errors = self.heartbeat.iter().filter_map(|beat| beat["phase_errors"].as_object());
        errors.flatten().filter_map(|(_, error)| serde_json::from_value(error.clone()).ok()).collect()
    }
}

/// Also knows task-bridge's own daemon, by its pid file.
pub fn status(home: &Path) -> Status {
    let file = home.join(PID);
    let pid_payload =
        read_json::<Value>(&file).ok().map(|read| if read.is_number() { json!({"pid": read}) } else { read });
    let pid = pid_payload.as_ref().and_then(|payload| u32::try_from(payload["pid"].as_u64()?).ok());
    let running = folder::is_locked(&home.join(LOCK)) || pid.and_then(|pid| has_written(pid, &file)) == Some(true);
    let pid_file = file.display().to_string();
    let heartbeat = read_json(&home.join(HEARTBEAT)).ok();
    Status { running, pid, pid_file_stale: !running && file.exists(), pid_file, pid_payload, heartbeat }
}

/// Whether the process lives and is older than the file. A younger one has only inherited the number.
fn has_written(pid: u32, file: &Path) -> Option<bool> {
    let mut system = System::new().ok()?;
    let pid = Pid::from_u32(pid);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
    let written = file.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs();
    system.process(pid).map(|process| process.status() != ProcessStatus::Zombie && process.start_time() <= written + 2)
}

fn busy(home: &Path) -> Refusal {
    let pid = status(home).pid.map_or_else(|| "?".to_owned(), |pid| pid.to_string());
    Refusal::Busy(msg!("ledger-daemon-running", pid = pid, home = home))
}

pub(super) fn refuse_if_running(home: &Path) -> Result<()> {
    if status(home).running { Err(busy(home)) } else { Ok(()) }
}

/// Holds the folder's lock and its pid file, for as long as a daemon runs.
pub struct DaemonLock {
    home: PathBuf,
    _lock: Locked,
}

impl DaemonLock {
    fn take(home: &Path) -> Result<DaemonLock> {
        refuse_if_running(home)?;
        let lock = folder::open_private(&home.join(LOCK))?;
        // `daemon-status` holds the lock for an instant as it looks.
        let mut tries = (0..5).map(|attempt| {
            std::thread::sleep(Duration::from_millis(10) * attempt);
            lock.try_lock()
        });
        tries.find_map(|tried| tried.ok()).ok_or_else(|| busy(home))?;
        let command: Vec<String> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
        let pid = std::process::id();
        let started = now().whole_seconds();
        let place = home.display().to_string();
        let payload = json!({"pid": pid, "started_at": started, "cmd": command, "home": place});
        folder::write_copy(&home.join(PID), Some(pretty(&payload)))?;
        Ok(DaemonLock { home: home.to_owned(), _lock: Locked(lock) })
    }
}

impl Drop for DaemonLock {
    fn drop(&mut self) {
        fs::remove_file(self.home.join(PID)).ok();
    }
}

/// Why a round is held.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Poll,
    /// It waits for its messages, since no later round would carry them.
    LastPoll,
    /// The ledger has changed between two polls. Reminders wait for the next.
    Change,
}

pub struct Daemon {
    ledger: Ledger,
    messenger: Messenger,
    rules: Rules,
    /// The ledger's revision as the last round began.
    seen: u64,
    /// The errors of the last round, which are not logged again.
    logged: Vec<String>,
}

impl Daemon {
    pub fn start(mut ledger: Ledger, mut messenger: Messenger, rules: Rules) -> Result<(Daemon, DaemonLock)> {
        let lock = DaemonLock::take(ledger.home())?;
        ledger.check()?;
        messenger.is_daemon = true;
        Ok((Daemon { ledger, messenger, rules, seen: 0, logged: Vec::new() }, lock))
    }

    /// Holds that many rounds, or any number for 0, until `stop` says so. What happens between rounds is shown too.
    pub fn run(&mut self, rounds: u64, stop: &dyn Fn() -> bool, mut show: impl FnMut(&Report)) {
        for round in 1.. {
            let occasion = if round == rounds { Occasion::LastPoll } else { Occasion::Poll };
            show(&self.round(occasion, stop));
            let since = Instant::now();
            while round != rounds && !stop() {
                let left = self.rules.poll - since.elapsed().as_secs_f64();
                if left <= 0.0 {
                    break;
                }
                std::thread::sleep(Duration::from_secs_f64(left.min(GLANCE.as_secs_f64())));
                let has_news =
                    self.messenger.codex.has_news() || self.revision().is_ok_and(|revision| revision != self.seen);
                if has_news && !stop() {
                    let report = self.round(Occasion::Change, stop);
                    if report.has_news() {
                        show(&report);
                    }
                }
            }
            if round == rounds || stop() {
                return;
            }
        }
    }

    fn revision(&self) -> Result<u64> {
        self.ledger.read()?.revision()
    }

    /// A phase that fails is logged, and the others still run.
    fn round(&mut self, occasion: Occasion, stop: &dyn Fn() -> bool) -> Report {
        self.seen = self.revision().unwrap_or_default();
        let mut report = Report::default();
        let mut failures = Vec::<(&str, Msg)>::new();
        let ledger = &mut self.ledger;
        let messenger = &mut self.messenger;
        let rules = &self.rules;
        let home = ledger.home().to_owned();
        let mut ids = Vec::new();
        let mut phase = |name, work: &mut dyn FnMut() -> Result<()>| {
            failures.extend(guarded(&home, work).err().map(|error| (name, error.into())));
        };

        phase("delivery", &mut || messenger.carry(ledger));
        phase("schedule", &mut || {
            ids = messenger.plan(ledger, Writer::pending, |board, _, budget, now| {
                // The leader comes first, or a long queue would take every process that comes free.
                board.announce(rules.follow_up, budget, now, &mut report.notifications);
                board.dispatch(budget, now, &mut report.dispatches);
                if occasion != Occasion::Change {
                    board.remind(rules, budget, now);
                    board.follow_up(rules, budget, now);
                }
            })?;
            Ok(())
        });
        phase("delivery", &mut || {
            if occasion == Occasion::LastPoll {
                messenger.wait_for_arrival(ledger, &ids, stop)
            } else {
                messenger.carry(ledger)
            }
        });
        phase("budget", &mut || messenger.check_turn_budget(ledger));
        phase("report", &mut || ledger.change_outbox(|board, now| board.collect(|_| true, now, &mut report)));
        failures.extend(ledger.warnings.drain(..).map(|warning| ("files", warning)));

        let at = now().whole_seconds();
        for (phase, error) in failures {
            report.phase_errors.insert(phase.to_owned(), PhaseError::new(error, at));
        }
        if let Err(error) = self.record(&report, occasion) {
            report.phase_errors.insert("heartbeat".to_owned(), PhaseError::new(error, at));
        }
        report
    }

    /// Writes the error log and the heartbeat.
    fn record(&mut self, report: &Report, occasion: Occasion) -> std::result::Result<(), Msg> {
        let home = self.ledger.home();
        let at = now().whole_seconds();
        let errors = report.phase_errors.iter().filter(|(_, error)| !self.logged.contains(&error.message));
        let errors = errors.map(|(phase, error)| (phase.as_str(), error.clone()));
        let faults =
            report.faults.iter().map(|(agent, fault)| ("delivery", PhaseError::new(fault.for_agent(agent), at)));
        let line = |(phase, error)| json!({"phase": phase, "error": error, "traceback": ""}).to_string() + "\n";
        let lines: String = errors.chain(faults).map(line).collect();
        self.logged = report.phase_errors.values().map(|error| error.message.clone()).collect();
        if !lines.is_empty() {
            let log = home.join(ERRORS);
            let written = folder::open_private(&log)?.write_all(lines.as_bytes());
            written.map_err(|cause| crate::project::files::unwritable(&log, cause))?;
        }
        if occasion == Occasion::Change {
            return Ok(());
        }
        let heartbeat = json!({"pid": std::process::id(), "at": at, "phase_errors": report.phase_errors});
        folder::write_copy(&home.join(HEARTBEAT), Some(pretty(&heartbeat)))
    }
}
