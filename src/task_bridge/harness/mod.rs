//! The Codex Team harness: runs of its template beside any others, each with a run folder as task-bridge has it.

pub(super) mod inherited;
pub mod metadata;
mod mirror;
mod mirrors;

use std::fs;
use std::path::{Component, Path, PathBuf};

use self::metadata::Metadata;
use self::mirror::{Files, Mirror};
pub(super) use self::mirrors::Mirrors;
use super::{Bridge, ledger};
use crate::base::{Lang, Msg, MsgKind, ProjectId, RunId};
use crate::journal::run::{Apart, RunRecord};
use crate::model::backend::BackendId;
use crate::model::order::{Begin, Launch, Order};
use crate::model::project::Place;
use crate::model::project::{Access, Project, WriteScope};
use crate::msg;
use crate::project::files::{self, unwritable};
use crate::project::folder;
use crate::runtime::runs::{admit, unknown};
use crate::runtime::{Extension, Host, Pending, ProjectView, now, random_id};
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
pub(super) fn folders(home: &Path) -> Vec<(RunId, PathBuf)> {
    let entries = fs::read_dir(runs_folder(home)).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().to_str()?.into(), entry.path()))).collect()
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

impl Request {
    /// Makes the run folder below `home`, and gives the run's record and its workflow. It blocks.
    fn prepare(self, home: &Path, lang: Lang) -> Result<(RunRecord, Workflow), Msg> {
        refuse_bad_text(&self.text)?;
        let folder = folder::canonical(&self.repository)?;
        let mut workflow = templates::HARNESS.workflow(lang);
        workflow.limits.turns = Some(self.turns);
        workflow.agents.iter_mut().for_each(|agent| agent.id = random_id().into());
        for node in &mut workflow.nodes {
            if let Kind::Start { text, .. } = &mut node.kind {
                self.text.trim().clone_into(text);
            }
        }
        let Request { git, network, simulated, .. } = self;
        let backend = if simulated { BackendId::Simulated } else { BackendId::default() };
        let access = Access { write: WriteScope::Project, git, network: network.into(), ..Access::default() };
        let settings = Project { folder, lang, access, backend, ..Project::default() };
        let (run, _) = prepare_run(home, &settings, &workflow)?;
        Ok((run, workflow))
    }
}

impl Bridge {
    /// Makes a run and its folder, and does not start it. Gives the ID under which it takes orders, which is its own.
    pub fn create_harness(&self, request: Request) -> Pending<ProjectId> {
        self.task(|bridge| async move {
            let handle = &bridge.handle;
            let home = bridge.state.data_folder()?;
            let lang = handle.with_host(|host| Ok(host.language())).await?;
            let (run, workflow) = handle.blocking(move || request.prepare(&home, lang)).await?;
            let id = run.project.clone();
            handle.with_host(move |host| host.add_run(&run, &workflow, workflow.task().unwrap_or_default())).await?;
            bridge.refresh_harness(id.clone()).await.map(|()| id)
        })
    }

    /// Starts a run that has been made. Why it could not be started is kept with it. `turns` takes the place of its own.
    pub fn begin_harness(&self, id: ProjectId, turns: Option<u64>) -> Pending<()> {
        self.task(|bridge| async move {
            let (project, state) = bridge.harness(id.clone()).await.map(|view| (view.project, view.state))?;
            if state.run.is_some() {
                return Err(msg!("order-already-running").bad_input());
            }
            let begin = Begin::Signal(project.workflow.task().unwrap_or_default().to_owned());
            let mut workflow = project.workflow.clone();
            workflow.limits.turns = turns.or(workflow.limits.turns);
            let launch = Launch { id: RunId::from(&*id), workflow, drawn: true, begin, files: None };
            match bridge.handle.launch(id.clone(), launch).await {
                Err(error) if error.kind != MsgKind::DrivenElsewhere => {
                    bridge.note_in_harness(id, error.clone(), true).await.and(Err(error))
                }
                launched => launched.map(drop),
            }
        })
    }

    /// Makes a run and starts it. Nothing is made unless Codex is ready.
    pub fn start_harness(&self, request: Request) -> Pending<ProjectId> {
        self.task(|bridge| async move {
            bridge.handle.codex_ready().await?;
            let id = bridge.create_harness(request).await?;
            bridge.begin_harness(id.clone(), None).await.map(|()| id)
        })
    }

    /// Ends the run and interrupts its turn, in whichever process drives it.
    pub fn cancel_harness(&self, id: ProjectId, reason: String) -> Pending<()> {
        self.task(|bridge| async move {
            let state = bridge.harness(id.clone()).await?.state;
            if state.run.is_none() || state.open_run().is_some() {
                let note = msg!("harness-cancelled", reason = reason).of_kind(MsgKind::Cancelled);
                bridge.note_in_harness(id.clone(), note, false).await?;
            }
            bridge.handle.order(id, Order::Stop { interrupt: true }).await
        })
    }

    /// The run's workplace. A run that only task-bridge knows has none.
    pub fn harness(&self, id: ProjectId) -> Pending<ProjectView> {
        self.handle.with_host(move |host| {
            let view = host.project(&id).ok().filter(|view| !view.project.is_listed());
            view.ok_or_else(|| msg!("harness-inherited", run = &id))
        })
    }

    /// How the run stands. Agents can write to its folder, so that is believed only of a run that has no journal here.
    pub fn harness_metadata(&self, id: ProjectId, folder: PathBuf) -> Pending<Metadata> {
        self.task(|Bridge { handle, .. }| async move {
            let (known, is_undriven) = handle.with_host(move |host| look_at_driver(host, &id)).await?;
            let read = handle.beside_the_loop(move |store, _| {
                let Some(known) = known else { return Metadata::read(&folder) };
                let entries = store.read(|reader| reader.entries(&known.project.id, 1..=known.last_seq))?;
                Mirror::new(known.project, Files::Leave)?.catch_up(entries, &known.state)
            });
            let mut metadata = read.await?;
            if is_undriven {
                metadata.note_undriven();
            }
            Ok(metadata)
        })
    }

    /// Brings the run folder up to date with the journal.
    pub fn refresh_harness(&self, id: ProjectId) -> Pending<()> {
        let state = self.state.clone();
        self.handle.beside_the_loop(move |store, data_folder| state.mirrors.write(&store, &data_folder, &id))
    }

    /// The same, without anyone waiting for it. Steps that follow each other quickly are written together.
    pub(super) fn mirror_soon(&self, host: &Host, id: &ProjectId) {
        if self.state.mirrors.mark_due(id) {
            let state = self.state.clone();
            let store = host.store().clone();
            let data_folder = host.options().home.clone();
            self.handle.blocking(move || state.mirrors.write_due(&store, &data_folder));
        }
    }

    async fn note_in_harness(&self, id: ProjectId, msg: Msg, problem: bool) -> Result<(), Msg> {
        let project = id.clone();
        let logged = self.handle.with_host(move |host| {
            host.log(&project, msg, problem);
            Ok(())
        });
        logged.await?;
        self.refresh_harness(id).await
    }
}

/// The run's workplace if it has one, and whether the process that should be driving it is gone.
fn look_at_driver(host: &mut Host, id: &ProjectId) -> Result<(Option<ProjectView>, bool), Msg> {
    host.reload_project(id)?;
    let Some(known) = host.view().projects.get(id).filter(|known| !known.project.is_listed()) else {
        return Ok((None, true));
    };
    let free_lock = if known.driven_elsewhere() { DriverLock::take(&host.options().home, id)? } else { None };
    // Its driver may have ended in good order since the first look.
    host.reload_project(id)?;
    Ok((Some(host.project(id)?), free_lock.is_some()))
}

/// See [`crate::runtime::RunFolders::copy_run`].
pub(super) fn copy_run(
    home: &Path,
    original: &Project,
    workflow: &Workflow,
    names: &[String],
) -> Result<RunRecord, Msg> {
    let (run, folder) = prepare_run(home, original, workflow)?;
    for name in names {
        if let Some(file) = admit(original, &original.files_folder().join(name)) {
            files::write(&folder.join(name), files::read_bytes(&file.path, 100)?)?;
        }
    }
    Ok(run)
}

/// Makes the run folder for a run with the folder, language and access of `like`, and gives its record with it.
fn prepare_run(home: &Path, like: &Project, workflow: &Workflow) -> Result<(RunRecord, PathBuf), Msg> {
    let id = RunId::from(ledger::new_id("codex-run"));
    let task = workflow.task().unwrap_or_default();
    private::make_folder(home).map_err(|cause| unwritable(home, cause))?;
    let folder = runs_folder(home).join(&*id);
    fs::create_dir_all(folder.join("attempts")).map_err(|cause| unwritable(&folder, cause))?;
    files::write(&folder.join("input.md"), format!("{task}\n"))?;

    let place = Place::Beside { run_folder: folder::canonical(&folder)? };
    let apart = Apart { place, lang: like.lang, access: like.access.clone(), backend: like.backend };
    let run = RunRecord::apart(id, like.folder.clone(), apart, workflow, now());
    Ok((run, folder))
}
