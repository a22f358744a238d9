//! The ledger inside the window: the live snapshot, the user's changes, and the daemon.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::codex::Codex;
use super::daemon::{Daemon, Seat};
use super::snapshot::{Focus, Lens, Snapshot};
use super::team::{Setup, Written};
use super::{Ledger, Post, Roster, guarded};
use crate::base::{Msg, ProjectId};
use crate::runtime::{Handle, Pending, Runtime};
use crate::task_bridge::rules::{Rules, team};

#[derive(Clone, Default)]
pub struct LedgerView {
    /// `None` until the ledger has been looked at.
    pub snapshot: Option<Result<Arc<Snapshot>, Msg>>,
    pub roster: Arc<Roster>,
    /// The daemon runs in this process.
    pub serving: bool,
}

#[derive(Default)]
pub(crate) struct InWindow {
    /// Set while the tasks view is shown. Nothing is read at other times.
    watched: Option<(Focus, Arc<Mutex<Lens>>)>,
    looking: bool,
    daemon: Option<Serving>,
}

/// Dropping it stops the daemon. Messages that are under way still arrive.
struct Serving {
    stop: Arc<AtomicBool>,
    _seat: Seat,
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}

impl Handle {
    /// Keeps the view's snapshot up to date, or with `None` stops doing so.
    pub fn watch_ledger(&self, focus: Option<Focus>) {
        self.post(move |runtime| {
            let lens = runtime.ledger.watched.take().map(|(_, lens)| lens);
            let Some(focus) = focus else { return };
            match runtime.ledger_place() {
                Ok((home, config)) => {
                    let lens = lens.unwrap_or_else(|| Arc::new(Mutex::new(Lens::new(home, config.capture))));
                    runtime.ledger.watched = Some((focus, lens));
                    runtime.look_at_ledger();
                }
                Err(error) => runtime.view_mut().ledger.snapshot = Some(Err(error)),
            }
        });
    }

    /// Runs a command on the ledger, which is made or imported if need be.
    pub fn in_ledger<T: Send + 'static>(
        &self,
        command: impl FnOnce(&mut Ledger) -> super::Result<T> + Send + 'static,
    ) -> Pending<T> {
        self.task(|handle| async move {
            let (home, _) = handle.with(|runtime| runtime.ledger_place()).await?;
            let run = move || {
                let mut ledger = Ledger::open(&home)?;
                Ok((guarded(&home, || command(&mut ledger))?, ledger.warnings))
            };
            let (outcome, warnings) = handle.blocking(run).await?;
            handle.post(|runtime| {
                warnings.into_iter().take(3).for_each(|warning| runtime.notice(warning));
                runtime.look_at_ledger();
            });
            Ok(outcome)
        })
    }

    /// Starts or stops the daemon in this process. The next window does the same.
    pub fn serve_ledger(&self, on: bool) -> Pending<()> {
        self.task(move |handle| async move {
            let mut serving = None;
            if on {
                let post =
                    handle.with(|runtime| Ok(Post::with(runtime.ledger_place()?.1, Codex::within(runtime)))).await?;
                let start = |ledger: &mut Ledger| Daemon::start(Ledger::open(ledger.home())?, post, Rules::USUAL);
                let (mut daemon, seat) = handle.in_ledger(start).await?;
                let stop = Arc::new(AtomicBool::new(false));
                serving = Some(Serving { stop: stop.clone(), _seat: seat });
                std::thread::spawn(move || daemon.run(0, &|| stop.load(Ordering::Relaxed), |_| {}));
            }
            let switch = move |runtime: &mut Runtime| {
                runtime.ledger.daemon = serving;
                runtime.view_mut().ledger.serving = on;
                runtime.look_at_ledger();
                runtime.update_roster(|roster| roster.serve = on).map(drop)
            };
            handle.with(switch).await
        })
    }

    /// Sets up the five-role team: the roles in `codex` as agents of that project, the others for OpenClaw.
    pub fn set_up_team(&self, setup: Setup, codex: Option<(ProjectId, Vec<String>)>) -> Pending<Written> {
        self.task(|handle| async move {
            let in_codex = codex.as_ref().map(|(_, roles)| roles.clone()).unwrap_or_default();
            if let Some((project, roles)) = codex {
                handle.add_codex_team(project, roles).await?;
            }
            for role in team::ROLES.into_iter().filter(|role| !in_codex.iter().any(|name| name == role)) {
                handle.bind_worker(role.to_owned(), None).await?;
            }
            let (_, config) = handle.with(|runtime| runtime.ledger_place()).await?;
            let write = move |ledger: &mut Ledger| {
                ledger.set_language(setup.language)?;
                Ok(setup.write(&config.program, &in_codex)?)
            };
            handle.in_ledger(write).await
        })
    }
}

impl Runtime {
    /// Takes in the roster, and as the window opens starts the daemon if it ran in the last one.
    pub(crate) fn load_roster(&mut self, opening: bool) {
        let Ok(roster) = self.roster() else { return };
        if opening && roster.serve && self.options.window.is_some() {
            drop(self.handle.serve_ledger(true));
        }
        if roster != *self.view.ledger.roster {
            self.view_mut().ledger.roster = Arc::new(roster);
        }
    }

    pub(crate) fn look_at_ledger(&mut self) {
        let Some((focus, lens)) = self.ledger.watched.clone().filter(|_| !self.ledger.looking) else { return };
        self.ledger.looking = true;
        let looked_at = focus.clone();
        let look = move || lens.lock().unwrap_or_else(PoisonError::into_inner).look(&focus);
        self.handle.then(self.handle.tokio.spawn_blocking(look), move |runtime, seen| {
            runtime.ledger.looking = false;
            let seen = seen.ok().map(|seen| seen.map(Arc::new).map_err(Msg::from));
            if seen != runtime.view.ledger.snapshot {
                runtime.view_mut().ledger.snapshot = seen;
            }
            if runtime.ledger.watched.as_ref().is_some_and(|(focus, _)| *focus != looked_at) {
                runtime.look_at_ledger();
            }
        });
    }
}
