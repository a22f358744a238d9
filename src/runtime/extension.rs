//! How a part of the program that the runtime does not know takes part in it.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::runs::Listed;
use super::runs::timeline::Timeline;
use super::{Handle, Options, Pending, ProjectView, Runtime, View};
use crate::base::{Lang, Msg, ProjectId, RunId};
use crate::journal::run::RunRecord;
use crate::model::order::Order;
use crate::model::project::Project;
use crate::store::Store;
use crate::workflow::Workflow;

/// One value serves one runtime at a time. A hook that gets a [`Host`] holds the loop, so it must be quick.
pub trait Extension: RunFolders + Any + Send + Sync {
    /// The folder with its own data. The window says so when it waits long for a file there.
    fn data_folder(&self) -> Result<PathBuf, Msg>;
    /// Once, before the first view and before the loop runs.
    fn begin(&self, host: &mut Host);
    /// After a new entry in the project's journal, of this process or another.
    fn on_entry(&self, host: &mut Host, project: &ProjectId);
    /// After a stored document may have changed.
    fn on_document(&self, host: &mut Host, name: &str);
    /// Four times a second.
    fn on_poll(&self, host: &mut Host);
    /// Before an order is carried out, or left for another process.
    fn amend_order(&self, host: &mut Host, project: &ProjectId, order: &mut Order);
    /// Once, after the last event. It may block.
    fn end(&self, store: &Store, data_folder: &Path);
}

/// The runs that have a folder of their own, some of which the store does not know. Every call may block.
pub trait RunFolders {
    fn run_folders(&self) -> Result<Vec<(RunId, PathBuf)>, Msg>;
    /// Fails if there is no such run.
    fn run_folder(&self, run: &RunId) -> Result<PathBuf, Msg>;
    /// The run as its folder alone tells of it.
    fn listed_from(&self, folder: &Path) -> Result<Listed, Msg>;
    fn timeline_from(&self, folder: &Path) -> Result<Timeline, Msg>;
    /// The record of a new run like `original`, whose folder begins with copies of the named files. It is not stored.
    fn copy_run(&self, original: &Project, workflow: &Workflow, names: &[String]) -> Result<RunRecord, Msg>;
}

/// What the extension may do in the loop.
pub struct Host<'a>(&'a mut Runtime);

impl Host<'_> {
    pub fn options(&self) -> &Options {
        &self.0.options
    }

    pub fn handle(&self) -> &Handle {
        &self.0.handle
    }

    pub fn store(&self) -> &Arc<Store> {
        &self.0.store
    }

    pub fn view(&self) -> &View {
        &self.0.view
    }

    /// Replaces [`View::extension`].
    pub fn show(&mut self, part: Arc<dyn Any + Send + Sync>) {
        self.0.view_mut().extension = Some(part);
    }

    /// The language for a new project.
    pub fn language(&self) -> Lang {
        self.0.language()
    }

    pub fn project(&mut self, id: &ProjectId) -> Result<ProjectView, Msg> {
        self.0.project(id)
    }

    /// Takes in what other processes have written of the project.
    pub fn reload_project(&mut self, id: &ProjectId) -> Result<(), Msg> {
        self.0.reload_project(id)
    }

    pub fn update_project<T>(
        &mut self,
        id: &ProjectId,
        change: impl FnOnce(&mut Project) -> Result<T, Msg>,
    ) -> Result<T, Msg> {
        self.0.update_project(id, change)
    }

    /// Stores a run apart that has not begun.
    pub fn add_run(&mut self, run: &RunRecord, workflow: &Workflow, task: &str) -> Result<(), Msg> {
        self.0.add_run(run, workflow, task).map(drop)
    }

    /// Does not wait for another process that drives the project. If that one refuses, it becomes a notice.
    pub fn order(&mut self, project: &ProjectId, order: Order) -> Result<(), Msg> {
        self.0.order(project, order)
    }

    /// Adds a line to the project's log.
    pub fn log(&mut self, project: &ProjectId, msg: Msg, problem: bool) {
        self.0.log(project, msg, problem);
    }
}

impl Handle {
    pub(crate) fn extension(&self) -> &Arc<dyn Extension> {
        &self.extension
    }

    /// Runs one of the extension's commands in the loop.
    #[track_caller]
    pub(crate) fn with_host<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Host) -> Result<T, Msg> + Send + 'static,
    ) -> Pending<T> {
        self.with(|runtime| work(&mut Host(runtime)))
    }
}

impl Runtime {
    pub(super) fn tell_extension(&mut self, hook: impl FnOnce(&dyn Extension, &mut Host)) {
        let extension = self.options.extension.clone();
        hook(&*extension, &mut Host(self));
    }

    pub(super) async fn end_extension(&mut self) {
        let extension = self.options.extension.clone();
        let store = self.store.clone();
        let data_folder = self.options.home.clone();
        self.handle.tokio.spawn_blocking(move || extension.end(&store, &data_folder)).await.ok();
    }
}
