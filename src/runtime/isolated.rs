//! Prepares isolated runs, and starts them. One that is stored without a start is a queued task.

use std::sync::Arc;

use super::file_work::{file_store_of, open_file_store};
use super::starting::give_ids;
use super::{Handle, Pending, RunRequest, now, random_id};
use crate::base::{Msg, ProjectId, RunId};
use crate::files::{Change, SetupScript, SetupSource};
use crate::journal::run::{Apart, RunRecord};
use crate::model::access::{Grant, Network};
use crate::model::order::Launch;
use crate::model::project::{Place, unknown_project};
use crate::msg;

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

impl Handle {
    /// The script that would set up the project's working copies.
    pub fn setup_script(&self, project: ProjectId, grant: Grant) -> Pending<Option<SetupScript>> {
        self.task(|handle| async move {
            let project = handle.load_project(project).await?.project;
            let found = handle.beside_the_loop(move |_, data_folder| {
                let store = open_file_store(&data_folder, &project.id, &project.folder)?;
                let owner = format!("setup-{}", random_id());
                let script = store.setup_script(&store.first_checkpoint(&owner)?);
                store.release(&owner)?;
                Ok(script?.filter(|script| is_usable(script, project.access.with(grant).network)))
            });
            found.await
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
        let project = self.load_project(project).await?.project;
        let mut access = project.access.with(grant);
        access.write = write.unwrap_or(access.write);

        let owner = launch.id.clone();
        let source = project.clone();
        let network = access.network;
        let activity = self.activity.clone();
        let look = self.beside_the_loop(move |_, data_folder| {
            let store = open_file_store(&data_folder, &source.id, &source.folder)?;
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

        give_ids(&mut launch.workflow);
        let place = Place::Isolated { project: project.id.clone(), setup };
        let apart = Apart { place, lang: project.lang, access, backend: project.backend };
        let mut run = RunRecord::apart(launch.id.clone(), project.folder.clone(), apart, &launch.workflow, now());
        run.files = Some(Change::new(&start, &start));
        launch.files.clone_from(&run.files);
        launch.drawn = false;
        Ok((run, launch))
    }

    /// Starts a run on the project's files as they are now. From then on it takes orders under its own ID. Nothing is
    /// kept of one that cannot begin.
    pub fn start_isolated(&self, project: ProjectId, request: RunRequest, setup: Setup) -> Pending<RunId> {
        self.task(|handle| async move {
            let (run, launch) = handle.prepare_isolated(project, request, setup).await?;
            let id = run.id.clone();
            let workplace = run.workplace(launch.workflow.clone()).ok_or_else(unknown_project)?;
            let checked = handle.check_backend_and_sandbox(Arc::new(workplace), &launch).await;
            if let Err(refusal) = checked.and_then(|()| handle.activity.final_step(msg!("activity-starting"))) {
                handle
                    .beside_the_loop(move |_, data_folder| Ok(file_store_of(&data_folder, &run)?.release(&run.id)?))
                    .await?;
                return Err(refusal);
            }
            handle.with(move |runtime| runtime.start_apart(run, launch)).await?;
            Ok(id)
        })
    }
}
