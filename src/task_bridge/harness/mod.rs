//! The Codex Team harness: runs of its template beside any others, each with a run folder as task-bridge has it.

pub(crate) mod inherited;
pub mod metadata;
mod mirror;

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use self::metadata::Metadata;
use self::mirror::Files;
use super::ledger;
use crate::base::{Msg, MsgKind, ProjectId, RunId};
use crate::journal::run::{Apart, RunRecord};
use crate::model::backend::BackendId;
use crate::model::order::{Begin, Launch, Order};
use crate::model::project::Place;
use crate::model::project::{Access, Project, WriteScope};
use crate::msg;
use crate::project::files::{self, unwritable};
use crate::project::folder;
use crate::runtime::runs::{admit, unknown};
use crate::runtime::{Handle, Pending, ProjectView, Runtime, now, random_id};
use crate::store::lock::DriverLock;
use crate::store::private;
use crate::workflow::{Kind, Workflow, templates};

/// How many turns a run takes before it pauses, unless the user says otherwise.
pub const TURNS: u64 = 50;

/// The most bytes in a request or an answer. Codex takes no more than about a million characters in one message.
pub const MAX_TEXT: usize = 900_000;

/// What the user asks of the team.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub repository: PathBuf,
    pub text: String,
    pub turns: u64,
    pub network: bool,
    pub git: bool,
    /// The agents are simulated.
    pub simulated: bool,
}

fn runs_folder(home: &Path) -> PathBuf {
    home.join("codex-team").join("runs")
}

/// Every run folder below task-bridge's data folder.
pub(crate) fn folders(home: &Path) -> impl Iterator<Item = (RunId, PathBuf)> {
    let entries = fs::read_dir(runs_folder(home)).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().to_str()?.into(), entry.path())))
}

/// The folder of a run that exists.
pub fn folder_of(home: &Path, run: &str) -> Result<PathBuf, Msg> {
    let is_name = Path::new(run).components().eq([Component::Normal(run.as_ref())]);
    let folder = dunce::canonicalize(runs_folder(home)).map(|runs| runs.join(run));
    folder.ok().filter(|folder| is_name && folder.is_dir()).ok_or_else(|| unknown(run))
}

pub fn refuse_bad_text(text: &str) -> Result<(), Msg> {
    match text.trim().len() {
        0 => Err(msg!("harness-empty-text")),
        1..=MAX_TEXT => Ok(()),
        _ => Err(msg!("harness-long-text", bytes = MAX_TEXT)),
    }
}

impl Handle {
    /// Makes a run and its folder, and does not start it. Gives the ID under which it takes orders, which is its own.
    pub fn create_harness(&self, request: Request) -> Pending<ProjectId> {
        self.with(move |runtime| {
            refuse_bad_text(&request.text)?;
            let folder = folder::canonical(&request.repository)?;
            let lang = runtime.language();
            let mut workflow = templates::HARNESS.workflow(lang);
            workflow.limits.turns = Some(request.turns);
            workflow.agents.iter_mut().for_each(|agent| agent.id = random_id().into());
            for node in &mut workflow.nodes {
                if let Kind::Start { text, .. } = &mut node.kind {
                    request.text.trim().clone_into(text);
                }
            }
            let Request { git, network, simulated, .. } = request;
            let backend = if simulated { BackendId::Simulated } else { BackendId::default() };
            let access = Access { write: WriteScope::Project, git, network: network.into(), ..Access::default() };
            let settings = Project { folder, lang, access, backend, ..Project::default() };
            runtime.add_harness(&settings, &workflow).map(|workplace| workplace.id.clone())
        })
    }

    /// Starts a run that has been made. Why it could not be started is kept with it. `turns` takes the place of its own.
    pub fn begin_harness(&self, id: ProjectId, turns: Option<u64>) -> Pending<()> {
        self.task(|handle| async move {
            let (project, state) = handle.harness(id.clone()).await.map(|view| (view.project, view.state))?;
            if state.run.is_some() {
                return Err(msg!("order-already-running").bad_input());
            }
            let begin = Begin::Signal(project.workflow.task().unwrap_or_default().to_owned());
            let mut workflow = project.workflow.clone();
            workflow.limits.turns = turns.or(workflow.limits.turns);
            let launch = Launch { id: RunId::from(&*id), workflow, drawn: true, begin, files: None };
            match handle.launch(id.clone(), launch).await {
                Err(error) if error.kind != MsgKind::DrivenElsewhere => {
                    handle.note_in_harness(id, error.clone(), true).await.and(Err(error))
                }
                launched => launched.map(drop),
            }
        })
    }

    /// Makes a run and starts it. Nothing is made unless Codex is ready.
    pub fn start_harness(&self, request: Request) -> Pending<ProjectId> {
        self.task(|handle| async move {
            handle.codex_ready().await?;
            let id = handle.create_harness(request).await?;
            handle.begin_harness(id.clone(), None).await.map(|()| id)
        })
    }

    /// Ends the run and interrupts its turn, in whichever process drives it.
    pub fn cancel_harness(&self, id: ProjectId, reason: String) -> Pending<()> {
        self.task(|handle| async move {
            let state = handle.harness(id.clone()).await?.state;
            if state.run.is_none() || state.open_run().is_some() {
                handle
                    .note_in_harness(
                        id.clone(),
                        msg!("harness-cancelled", reason = reason).of_kind(MsgKind::Cancelled),
                        false,
                    )
                    .await?;
            }
            handle.order(id, Order::Stop { interrupt: true }).await
        })
    }

    /// The run's workplace. A run that only task-bridge knows has none.
    pub fn harness(&self, id: ProjectId) -> Pending<ProjectView> {
        self.with(move |runtime| {
            let view = runtime.project(&id).ok().filter(|view| !view.project.is_listed());
            view.ok_or_else(|| msg!("harness-inherited", run = &id))
        })
    }

    /// How the run stands. Agents can write to its folder, so that is believed only of a run that has no journal here.
    pub fn harness_metadata(&self, id: ProjectId, folder: PathBuf) -> Pending<Metadata> {
        self.with(move |runtime| {
            runtime.reload_project(&id)?;
            let Some(view) = runtime.view.projects.get(&id).filter(|view| !view.project.is_listed()) else {
                let mut metadata = Metadata::read(&folder)?;
                metadata.note_undriven();
                return Ok(metadata);
            };
            let free_lock = if view.driven_elsewhere() { DriverLock::take(&runtime.options.home, &id)? } else { None };
            // Its driver may have ended in good order since the first look.
            runtime.reload_project(&id)?;
            let mut metadata = runtime.read_journal(&id, Files::Leave)?;
            if free_lock.is_some() {
                metadata.note_undriven();
            }
            Ok(metadata)
        })
    }

    /// Brings the run folder up to date with the journal, unless another process is doing that.
    pub fn refresh_harness(&self, id: ProjectId) -> Pending<()> {
        self.with(move |runtime| if runtime.project(&id)?.driven_elsewhere() { Ok(()) } else { runtime.mirror(&id) })
    }

    async fn note_in_harness(&self, id: ProjectId, msg: Msg, problem: bool) -> Result<(), Msg> {
        let project = id.clone();
        self.post(move |runtime| runtime.log(&project, msg, problem));
        self.refresh_harness(id).await
    }
}

impl Runtime {
    /// task-bridge's data folder.
    pub(crate) fn bridge_home(&self) -> Result<PathBuf, Msg> {
        self.options.ledger.as_ref().map_or_else(ledger::home, |(home, _)| Ok(home.clone()))
    }

    /// The record of a new run like `original`, whose folder begins with copies of the named files. It is not stored.
    pub(crate) fn copy_harness(
        &mut self,
        original: &Project,
        workflow: &Workflow,
        names: &[String],
    ) -> Result<RunRecord, Msg> {
        let (run, folder) = self.prepare_harness(original, workflow)?;
        for name in names {
            if let Some(file) = admit(original, &original.files_folder().join(name)) {
                files::write(&folder.join(name), files::read_bytes(&file.path, 100)?)?;
            }
        }
        Ok(run)
    }

    fn add_harness(&mut self, like: &Project, workflow: &Workflow) -> Result<Arc<Project>, Msg> {
        let (run, _) = self.prepare_harness(like, workflow)?;
        let workplace = self.add_run(&run, workflow, workflow.task().unwrap_or_default())?;
        self.mirror(&workplace.id)?;
        Ok(workplace)
    }

    /// Makes the run folder for a run with the folder, language and access of `like`, and gives its record with it.
    fn prepare_harness(&mut self, like: &Project, workflow: &Workflow) -> Result<(RunRecord, PathBuf), Msg> {
        let id = RunId::from(ledger::new_id("codex-run"));
        let task = workflow.task().unwrap_or_default();
        let home = self.bridge_home()?;
        private::make_folder(&home).map_err(|cause| unwritable(&home, cause))?;
        let folder = runs_folder(&home).join(&*id);
        fs::create_dir_all(folder.join("attempts")).map_err(|cause| unwritable(&folder, cause))?;
        files::write(&folder.join("input.md"), format!("{task}\n"))?;

        let place = Place::Beside { run_folder: folder::canonical(&folder)? };
        let apart = Apart { place, lang: like.lang, access: like.access.clone(), backend: like.backend };
        let run = RunRecord::apart(id, like.folder.clone(), apart, workflow, now());
        Ok((run, folder))
    }
}
