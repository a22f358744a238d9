//! Makes isolated runs, and begins them. One that has been made and not begun is a queued task.

use std::path::PathBuf;

use super::file_work::open_file_store;
use super::{Handle, Pending, RunRequest, new_run_id, now};
use crate::base::{Msg, ProjectId, RunId};
use crate::files::{Change, SetupScript, SetupSource};
use crate::journal::run::{Apart, RunRecord};
use crate::model::access::{Grant, Network};
use crate::model::order::{Begin, Launch};
use crate::model::project::{Place, Project};
use crate::msg;
use crate::workflow::Workflow;

/// What prepares the run's working copies.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Setup {
    /// What [`Handle::setup_script`] finds. To choose this is to approve it.
    #[default]
    AsFound,
    /// The script that the user has seen and approved.
    Script(String),
    /// The project's dependency folders are brought along instead.
    NoScript,
}

/// A proposal from the lock files installs packages, so it is of no use without a network.
fn is_usable(script: &SetupScript, network: Network) -> bool {
    script.source == SetupSource::Project || network != Network::None
}

pub(super) fn task_of(begin: &Begin) -> String {
    match begin {
        Begin::Signal(text) | Begin::WithAttachments { text, .. } => text.clone(),
        Begin::Answer(answer) => answer.text().to_owned(),
        Begin::Rewind(rewind) => rewind.background.task.clone(),
        Begin::Item(start) => start.background.task.clone(),
    }
}

impl Handle {
    /// The script that would set up the project's working copies.
    pub fn setup_script(&self, project: ProjectId, grant: Grant) -> Pending<Option<SetupScript>> {
        self.task(|handle| async move {
            let (project, data_folder) = handle.project_and_data_folder(project).await?;
            let find = move || {
                let store = open_file_store(&data_folder, &project.id, &project.folder)?;
                let owner = format!("setup-{}", super::random_id());
                let script = store.setup_script(&store.first_checkpoint(&owner)?);
                store.release(&owner)?;
                Ok(script?.filter(|script| is_usable(script, project.access.network.max(grant.network))))
            };
            handle.blocking(find).await
        })
    }

    /// Makes a run that will work on the project's files as they are now, and does not begin it.
    pub fn create_isolated(&self, project: ProjectId, request: RunRequest, setup: Setup) -> Pending<RunId> {
        self.task(|handle| async move {
            let (run, launch) = handle.prepare_isolated(project, request, setup).await?;
            handle.activity.final_step(msg!("activity-starting"))?;
            let id = run.id.clone();
            let task = task_of(&launch.begin);
            handle.with(move |runtime| runtime.add_isolated(&run, &launch.workflow, &task, &launch.begin)).await?;
            Ok(id)
        })
    }

    /// Takes the checkpoint for an isolated run, and gives its record, which is not stored yet.
    pub(super) async fn prepare_isolated(
        &self,
        project: ProjectId,
        request: RunRequest,
        setup: Setup,
    ) -> Result<(RunRecord, Launch), Msg> {
        let grant = request.grant;
        let write = request.write;
        let mut launch = self.prepare_launch(project.clone(), request).await?;
        let (project, data_folder) = self.project_and_data_folder(project).await?;
        let mut access = project.access.clone();
        access.write = write.unwrap_or(access.write);
        access.git |= grant.git;
        access.network = access.network.max(grant.network);

        let id = new_run_id();
        let (owner, of, network) = (id.clone(), project.clone(), access.network);
        let activity = self.activity.clone();
        let look = self.blocking(move || {
            let store = open_file_store(&data_folder, &of.id, &of.folder)?;
            store.recover()?;
            let start = store.first_checkpoint(&owner)?;
            let setup = match setup {
                Setup::AsFound => {
                    store.setup_script(&start)?.filter(|found| is_usable(found, network)).map(|found| found.text)
                }
                Setup::Script(text) => Some(text),
                Setup::NoScript => None,
            };
            if activity.is_cancelled() {
                store.release(&owner)?;
            }
            Ok((start, setup))
        });
        let (start, setup) = self.activity.step_to_abandon(msg!("activity-checkpoint"), look).await?;

        super::starting::give_ids(&mut launch.workflow);
        let place = Place::Isolated { project: project.id.clone(), setup };
        let apart = Apart { place, lang: project.lang, access, backend: project.backend };
        let mut run = RunRecord::apart(id.clone(), project.folder.clone(), apart, &launch.workflow, now());
        run.files = Some(Change::new(&start, &start));
        Ok((run, launch))
    }

    /// Begins a run that [`Handle::create_isolated`] has made. From then on it takes orders under its own ID.
    pub fn begin_isolated(&self, id: RunId) -> Pending<()> {
        self.task(|handle| async move {
            let stored = handle.with(move |runtime| {
                let read = runtime
                    .store
                    .read(|reader| Ok((reader.run(&id)?, reader.run_workflow(&id)?, reader.run_beginning(&id)?)))?;
                let (Some(run), Some(workflow), Some(begin)) = read else {
                    return Err(msg!("order-already-running").bad_input());
                };
                Ok((run.project, Launch { id, workflow, drawn: false, begin, files: run.files }))
            });
            let (workplace, launch) = stored.await?;
            handle.launch(workplace, launch).await.map(drop)
        })
    }

    /// Makes an isolated run and begins it. Nothing is kept of one that cannot begin.
    pub fn start_isolated(&self, project: ProjectId, request: RunRequest, setup: Setup) -> Pending<RunId> {
        self.task(|handle| async move {
            let id = handle.create_isolated(project, request, setup).await?;
            if let Err(error) = handle.begin_isolated(id.clone()).await {
                let unbegun = id.clone();
                handle.with(move |runtime| runtime.forget_run(&ProjectId::from(&*unbegun), &unbegun)).await?;
                return Err(error);
            }
            Ok(id)
        })
    }

    async fn project_and_data_folder(&self, id: ProjectId) -> Result<(std::sync::Arc<Project>, PathBuf), Msg> {
        self.with(move |runtime| Ok((runtime.project(&id)?.project, runtime.options.home.clone()))).await
    }
}

impl super::Runtime {
    fn add_isolated(&mut self, run: &RunRecord, workflow: &Workflow, task: &str, begin: &Begin) -> Result<(), Msg> {
        self.store.write(|writer| {
            writer.add_run(run, workflow, task)?;
            writer.put_run_beginning(&run.id, begin)
        })
    }
}
