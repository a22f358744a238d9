//! The ledger inside the window: the live snapshot, the user's changes, and the daemon.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::blocked::BlockedReader;
use super::codex::Codex;
use super::daemon::{Daemon, DaemonLock};
use super::snapshot::{Focus, Snapshot, SnapshotReader, TaskRow};
use super::team::{Setup, Written};
use super::{Ledger, Messenger, Roster, guarded};
use crate::base::{Msg, ProjectId};
use crate::runtime::{Extension, Host, Pending, View};
use crate::task_bridge::Bridge;
use crate::task_bridge::rules::{Rules, team};

#[derive(Clone, Default)]
pub struct LedgerView {
    /// `None` until the ledger has been looked at.
    pub snapshot: Option<Result<Arc<Snapshot>, Msg>>,
    pub roster: Arc<Roster>,
    /// The daemon runs in this process.
    pub serving: bool,
    /// Newest first.
    pub(super) blocked: Arc<Vec<TaskRow>>,
}

impl LedgerView {
    pub fn of(view: &View) -> &LedgerView {
        static NOTHING_YET: LazyLock<LedgerView> = LazyLock::new(LedgerView::default);
        view.extension.as_ref().and_then(|part| part.downcast_ref()).unwrap_or(&NOTHING_YET)
    }

    pub(super) fn change(host: &mut Host, change: impl FnOnce(&mut LedgerView)) {
        let mut shown = Self::of(host.view()).clone();
        change(&mut shown);
        host.show(Arc::new(shown));
    }
}

#[derive(Default)]
pub(in crate::task_bridge) struct InWindow {
    /// The ledger's folder with links followed, as it was when the roster was read.
    pub(super) home: Option<PathBuf>,
    /// Set while the tasks view is shown. At other times only the blocked tasks are read.
    watched: Option<(Focus, Arc<Mutex<SnapshotReader>>)>,
    looking: bool,
    /// `None` without a window, and while it reads.
    pub(super) blocked: Option<BlockedReader>,
    daemon: Option<Serving>,
}

/// Dropping it stops the daemon. Messages that are under way still arrive.
struct Serving {
    stop: Arc<AtomicBool>,
    _lock: DaemonLock,
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}

impl Bridge {
    /// Keeps the view's snapshot up to date, or with `None` stops doing so.
    pub fn watch_ledger(&self, focus: Option<Focus>) {
        let reader = self.state.in_window().watched.take().map(|(_, reader)| reader);
        let Some(focus) = focus else { return };
        match self.state.data_folder().and_then(|home| Ok((home, self.state.config()?))) {
            Ok((home, config)) => {
                let reader = reader.unwrap_or_else(|| Arc::new(Mutex::new(SnapshotReader::new(home, config.capture))));
                self.state.in_window().watched = Some((focus, reader));
                self.look_at_ledger();
            }
            Err(error) => drop(self.show_snapshot(Some(Err(error)))),
        }
    }

    /// Runs a command on the ledger, which is made or imported if need be.
    pub fn in_ledger<T: Send + 'static>(
        &self,
        command: impl FnOnce(&mut Ledger) -> super::Result<T> + Send + 'static,
    ) -> Pending<T> {
        self.task(|bridge| async move {
            let home = bridge.state.data_folder()?;
            let run = move || {
                let mut ledger = Ledger::open(&home)?;
                Ok((guarded(&home, || command(&mut ledger))?, ledger.warnings))
            };
            let (outcome, warnings) = bridge.handle.blocking(run).await?;
            warnings.into_iter().take(3).for_each(|warning| bridge.handle.notice(warning));
            bridge.look_at_ledger();
            Ok(outcome)
        })
    }

    /// Starts or stops the daemon in this process. The next window does the same.
    pub fn serve_ledger(&self, on: bool) -> Pending<()> {
        self.task(move |bridge| async move {
            let mut serving = None;
            if on {
                let config = bridge.state.config()?;
                let messenger =
                    bridge.handle.with_host(|host| Ok(Messenger::with(config, Codex::within(host)))).await?;
                let start = |ledger: &mut Ledger| Daemon::start(Ledger::open(ledger.home())?, messenger, Rules::USUAL);
                let (mut daemon, lock) = bridge.in_ledger(start).await?;
                let stop = Arc::new(AtomicBool::new(false));
                serving = Some(Serving { stop: stop.clone(), _lock: lock });
                std::thread::spawn(move || daemon.run(0, &|| stop.load(Ordering::Relaxed), |_| {}));
            }
            let home = bridge.prepared_home().await?;
            let inside = bridge.clone();
            let switch = move |host: &mut Host| {
                inside.state.in_window().daemon = serving;
                LedgerView::change(host, |shown| shown.serving = on);
                inside.look_at_ledger();
                inside.update_roster(host, home, |roster| roster.serve = on).map(drop)
            };
            bridge.handle.with_host(switch).await
        })
    }

    /// Sets up the five-role team: the roles in `codex` as agents of that project, the others for OpenClaw.
    pub fn set_up_team(&self, setup: Setup, codex: Option<(ProjectId, Vec<String>)>) -> Pending<Written> {
        self.task(|bridge| async move {
            let in_codex = codex.as_ref().map(|(_, roles)| roles.clone()).unwrap_or_default();
            if let Some((project, roles)) = codex {
                bridge.add_codex_team(project, roles).await?;
            }
            for role in team::ROLES.into_iter().filter(|role| !in_codex.iter().any(|name| name == role)) {
                bridge.bind_worker(role.to_owned(), None).await?;
            }
            let config = bridge.state.config()?;
            let write = move |ledger: &mut Ledger| {
                ledger.set_language(setup.language)?;
                Ok(setup.write(&config.program, &in_codex)?)
            };
            bridge.in_ledger(write).await
        })
    }

    /// Takes in the roster, and as the window opens starts the daemon if it ran in the last one.
    pub(in crate::task_bridge) fn begin_ledger(&self, host: &mut Host) {
        self.state.in_window().blocked = host.options().window.is_some().then(BlockedReader::default);
        let roster = self.resolved_home().and_then(|home| self.load_roster(host, home));
        if roster.is_ok_and(|roster| roster.serve) && host.options().window.is_some() {
            drop(self.serve_ledger(true));
        }
    }

    /// Begins a look if the tasks view is shown and none is under way.
    pub(in crate::task_bridge) fn look_at_ledger(&self) {
        let mut in_window = self.state.in_window();
        if in_window.looking {
            return;
        }
        let Some((focus, reader)) = in_window.watched.clone() else { return };
        in_window.looking = true;
        drop(in_window);
        self.task(|bridge| async move {
            let looked_at = focus.clone();
            let look = move || Ok(reader.lock().unwrap_or_else(PoisonError::into_inner).look(&focus));
            let seen = bridge.handle.blocking(look).await.ok();
            bridge.show_snapshot(seen.map(|seen| seen.map(Arc::new).map_err(Msg::from))).await.ok();
            if bridge.end_look(&looked_at) {
                bridge.look_at_ledger();
            }
            Ok(())
        });
    }

    /// Says whether the user has turned to something else meanwhile.
    fn end_look(&self, looked_at: &Focus) -> bool {
        let mut in_window = self.state.in_window();
        in_window.looking = false;
        in_window.watched.as_ref().is_some_and(|(focus, _)| focus != looked_at)
    }

    fn show_snapshot(&self, seen: Option<Result<Arc<Snapshot>, Msg>>) -> Pending<()> {
        self.handle.with_host(move |host| {
            if seen != LedgerView::of(host.view()).snapshot {
                LedgerView::change(host, |shown| shown.snapshot = seen);
            }
            Ok(())
        })
    }
}
