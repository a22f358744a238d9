//! Ties task-bridge into a runtime.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::harness::{self, Mirrors, inherited};
use super::ledger::{self, Config, InWindow, Roster};
use crate::base::{Msg, ProjectId, RunId};
use crate::journal::run::RunRecord;
use crate::model::order::Order;
use crate::model::project::Project;
use crate::runtime::runs::Listed;
use crate::runtime::runs::timeline::Timeline;
use crate::runtime::{Extension, Handle, Host, Options, Pending, RunFolders};
use crate::store::Store;
use crate::workflow::Workflow;

/// The options of a runtime without a window, all by the environment.
pub fn options() -> Options {
    Options::from_env(Arc::new(BridgeExtension::default()))
}

/// task-bridge's state in one runtime. The default goes by the `TASK_BRIDGE_*` variables.
#[derive(Default)]
pub struct BridgeExtension {
    /// The ledger's folder, and how it sends.
    place: Option<(PathBuf, Config)>,
    in_window: Mutex<InWindow>,
    pub(super) mirrors: Mirrors,
}

impl BridgeExtension {
    pub fn at(home: PathBuf, config: Config) -> Arc<Self> {
        Arc::new(Self { place: Some((home, config)), ..Self::default() })
    }

    pub(super) fn config(&self) -> Result<Config, Msg> {
        self.place.as_ref().map_or_else(Config::from_environment, |(_, config)| Ok(config.clone()))
    }

    pub(super) fn in_window(&self) -> MutexGuard<'_, InWindow> {
        self.in_window.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// task-bridge's commands to a runtime.
#[derive(Clone)]
pub struct Bridge {
    pub(super) handle: Handle,
    pub(super) state: Arc<BridgeExtension>,
}

impl Bridge {
    pub fn of(handle: &Handle) -> Self {
        let extension: Arc<dyn Any + Send + Sync> = handle.extension().clone();
        let state = extension.downcast().expect("the program has one extension");
        Self { handle: handle.clone(), state }
    }

    /// Runs a command of several steps beside the loop.
    #[track_caller]
    pub(super) fn task<T: Send + 'static, F>(&self, work: impl FnOnce(Bridge) -> F) -> Pending<T>
    where
        F: Future<Output = Result<T, Msg>> + Send + 'static,
    {
        self.handle.task(|handle| work(Self { handle, state: self.state.clone() }))
    }
}

impl Extension for BridgeExtension {
    fn data_folder(&self) -> Result<PathBuf, Msg> {
        self.place.as_ref().map_or_else(ledger::home, |(home, _)| Ok(home.clone()))
    }

    fn begin(&self, host: &mut Host) {
        Bridge::of(host.handle()).begin_ledger(host);
    }

    fn on_entry(&self, host: &mut Host, project: &ProjectId) {
        let known = host.view().projects.get(project);
        if known.is_some_and(|known| known.driven_here && known.project.run_folder().is_some()) {
            Bridge::of(host.handle()).mirror_soon(host, project);
        }
    }

    fn on_document(&self, host: &mut Host, name: &str) {
        if Roster::is_document(name) {
            Bridge::of(host.handle()).reload_roster();
        }
    }

    fn on_poll(&self, host: &mut Host) {
        let bridge = Bridge::of(host.handle());
        bridge.look_at_ledger();
        bridge.look_for_blocked();
    }

    fn amend_order(&self, host: &mut Host, project: &ProjectId, order: &mut Order) {
        Bridge::of(host.handle()).give_ledger_access(host, project, order);
    }

    fn end(&self, store: &Store, data_folder: &Path) {
        *self.in_window() = InWindow::default();
        if let Err(error) = self.mirrors.write_due(store, data_folder) {
            tracing::warn!(key = %error.key, "a run folder was not brought up to date");
        }
    }
}

impl RunFolders for BridgeExtension {
    fn run_folders(&self) -> Result<Vec<(RunId, PathBuf)>, Msg> {
        Ok(harness::folders(&self.data_folder()?))
    }

    fn run_folder(&self, run: &RunId) -> Result<PathBuf, Msg> {
        harness::folder_of(&self.data_folder()?, run)
    }

    fn listed_from(&self, folder: &Path) -> Result<Listed, Msg> {
        inherited::listed(folder)
    }

    fn timeline_from(&self, folder: &Path) -> Result<Timeline, Msg> {
        inherited::timeline(folder)
    }

    fn copy_run(&self, original: &Project, workflow: &Workflow, names: &[String]) -> Result<RunRecord, Msg> {
        harness::copy_run(&self.data_folder()?, original, workflow, names)
    }
}
