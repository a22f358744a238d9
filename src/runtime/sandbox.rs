//! Works out where a project's turns and Checks run, what they may touch, and what agents are told about it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{Handle, Runtime};
use crate::backend::TurnSetup;
use crate::base::text::sha256;
use crate::base::{Lang, Msg, ProjectId, RunId};
use crate::i18n::text_in;
use crate::model::access::{Grant, Network};
use crate::model::chat::{Attachment, CommandResult, Sandbox};
use crate::model::files::CopyPlace;
use crate::model::project::Project;
use crate::msg;
use crate::project::files::{read_text, unwritable};
use crate::project::{folder, repository};

/// The empty folder, below our data folder, in which the diagnosis worker's chats are.
pub(super) const DIAGNOSIS_FOLDER: &str = "diagnosis";

/// As much as Codex reads of a project's instructions.
const MOST_INSTRUCTION_BYTES: usize = 32 * 1024;

/// What the loop knows of a sandbox. The rest takes a look at the disk.
pub(super) struct SandboxPlan {
    project: Arc<Project>,
    /// `None` for a message outside any run.
    run: Option<RunId>,
    latest_run: Option<RunId>,
    copy: Option<CopyPlace>,
    data_folder: PathBuf,
    is_for_diagnosis: bool,
}

impl SandboxPlan {
    /// Blocks. The sandbox's folder exists when this returns.
    pub(super) fn make(&self) -> Result<Sandbox, Msg> {
        if self.is_for_diagnosis {
            // The diagnosis worker has no tools, so there is nothing to hide from it.
            let folder = self.data_folder.join(DIAGNOSIS_FOLDER);
            std::fs::create_dir_all(&folder).map_err(|cause| unwritable(&folder, cause))?;
            return Ok(Sandbox { folder, read_only: true, ..Sandbox::default() });
        }
        let project = &self.project;
        let run = self.run.as_ref();
        let copy = self.copy.as_ref();
        let working = project.working_in(copy);
        // An isolated run never writes to the user's folder, not even to make `workspace/`.
        let is_outside_copy = project.is_isolated() && copy.is_none();
        if !is_outside_copy {
            folder::prepare(&working)?;
        }
        let data = folder::canonical(&self.data_folder)?;
        let grant = run.map(|run| project.grant_of(run)).unwrap_or_default();
        let access = project.access.with(grant);
        // A message between a run's turns goes to a chat whose history names that run's files.
        let mut handoffs = vec![project.handoff_folder(&data, None)];
        if let Some(run) = run.or(self.latest_run.as_ref()) {
            handoffs.push(project.handoff_folder(&data, Some(run)));
        }
        handoffs.retain(|folder| folder.is_dir());
        let mut sandbox = Sandbox {
            folder: if is_outside_copy { project.folder.clone() } else { working.work_folder() },
            read_only: is_outside_copy,
            also_readable: copy.iter().map(|copy| copy.root.clone()).collect(),
            set_variables: copy.map(|copy| copy.variables.clone()).unwrap_or_default(),
            project: Some(project.folder.clone()),
            copy: copy.map(|copy| copy.folder.clone()),
            also_writable: project.run_folder().map(Path::to_owned).into_iter().collect(),
            network: access.network,
            hosts: access.package_hosts(),
            variables: access.variables,
            cache: Some(data.join("cache").join(&sha256(&project.folder_key())[..16])),
            handoffs,
            data_folder: Some(data),
            ..Sandbox::default()
        };
        if access.git && !is_outside_copy {
            let git = repository::folders_for_commits(&sandbox.folder)?;
            sandbox.also_writable.extend(git.writable);
            sandbox.protected = git.protected;
        }
        Ok(sandbox)
    }
}

impl Handle {
    /// Runs a command that is no Check of a run, such as a set-up script, to its end.
    pub(super) async fn run_in_sandbox(
        &self,
        plan: SandboxPlan,
        command: &str,
        time: Duration,
    ) -> Result<CommandResult, Msg> {
        let backend = plan.project.backend;
        let sandbox = self.blocking(move || plan.make()).await?;
        let backend = self.backend(backend).await?;
        let result = backend.exec(command, sandbox, time, self.activity.control()).await;
        self.activity.fail_if_cancelled()?;
        Ok(result?)
    }
}

impl Runtime {
    /// For a turn or a Check of `run`, or for a message outside any run. It works in the `copy`, if one is given.
    pub(super) fn sandbox(
        &self,
        project: Arc<Project>,
        run: Option<RunId>,
        copy: Option<CopyPlace>,
    ) -> Result<SandboxPlan, Msg> {
        if project.backend.capabilities().has_link {
            self.need_accepted_gaps()?;
        }
        let latest_run = self.latest_run(&project.id);
        Ok(SandboxPlan {
            project,
            run,
            latest_run,
            copy,
            data_folder: self.options.home.clone(),
            is_for_diagnosis: false,
        })
    }

    pub(super) fn latest_runs_sandbox(
        &self,
        project: Arc<Project>,
        copy: Option<CopyPlace>,
    ) -> Result<SandboxPlan, Msg> {
        let run = self.latest_run(&project.id);
        self.sandbox(project, run, copy)
    }

    pub(super) fn diagnosis_sandbox(&self, project: Arc<Project>) -> SandboxPlan {
        let data_folder = self.options.home.clone();
        SandboxPlan { project, run: None, latest_run: None, copy: None, data_folder, is_for_diagnosis: true }
    }

    fn latest_run(&self, project: &ProjectId) -> Option<RunId> {
        Some(self.view.projects.get(project)?.state.run.as_ref()?.id.clone())
    }

    /// A window asks before anything runs in a weaker sandbox. The command line cannot, and prints the gaps.
    fn need_accepted_gaps(&self) -> Result<(), Msg> {
        if self.options.window.is_some() && !self.view.settings.accepts(self.view.link.gaps()) {
            return Err(msg!("sandbox-gaps-unaccepted"));
        }
        Ok(())
    }

    /// Keeps the grant with the project, where a later process that resumes the run finds it.
    pub(super) fn grant(&mut self, project: &ProjectId, run: RunId, grant: Grant) -> Result<(), Msg> {
        let latest_run = self.latest_run(project);
        self.update_project(project, |project| {
            // The latest run goes on if this one is refused.
            project.grants.retain(|earlier, _| Some(earlier) == latest_run.as_ref());
            project.grants.insert(run, grant);
            Ok(())
        })
    }
}

/// Lets a turn read the files that are attached from our data folder. Codex reads images itself.
pub(super) fn admit_attachments(sandbox: &mut Sandbox, attachments: &[Attachment]) {
    for attachment in attachments {
        if let Attachment::File(file) = attachment
            && let Ok(file) = dunce::canonicalize(file)
            && sandbox.data_folder.as_ref().is_some_and(|data| file.starts_with(data))
        {
            sandbox.also_readable.push(file);
        }
    }
}

/// What an agent has to know of its sandbox and its project, as named texts for the turn's context.
pub(super) fn context(project: &Project, setup: &TurnSetup) -> Vec<(String, String)> {
    if !setup.destination.backend.capabilities().runs_commands {
        return vec![("sandbox".to_owned(), text_in(project.lang, &msg!("model-no-commands")))];
    }
    let sandbox = &setup.sandbox;
    let mut context = vec![("sandbox".to_owned(), limits(sandbox, project.lang))];
    if let Some(instructions) = missed_instructions(project, sandbox) {
        context.push(("project_instructions".to_owned(), instructions));
    }
    context
}

macro_rules! rule {
    ($lang:expr, $name:literal) => {
        $lang
            .pick(
                include_str!(concat!("../../assets/rules/en/sandbox/", $name, ".md")),
                include_str!(concat!("../../assets/rules/de/sandbox/", $name, ".md")),
            )
            .trim()
    };
}

/// Codex tells the model that the network is on whenever its proxy is.
fn limits(sandbox: &Sandbox, lang: Lang) -> String {
    let mut lines = vec![match sandbox.network {
        Network::None => rule!(lang, "no-network").to_owned(),
        Network::Packages => rule!(lang, "packages").replace("{hosts}", &sandbox.hosts.join(", ")),
        Network::All => rule!(lang, "network").to_owned(),
    }];
    if sandbox.network != Network::All {
        lines.push(rule!(lang, "loopback").to_owned());
    }
    if sandbox.read_only {
        lines.push(rule!(lang, "read-only").to_owned());
        if Sandbox::READERS_HAVE_SCRATCH {
            lines.push(rule!(lang, "scratch").to_owned());
        }
    }
    lines.join("\n")
}

/// The instructions in the folders above the agent's own, if Codex does not find them.
fn missed_instructions(project: &Project, sandbox: &Sandbox) -> Option<String> {
    let repository = sandbox.folder.parent().and_then(repository::top);
    let has_own_repository = repository::top(&sandbox.folder) == Some(&*sandbox.folder);
    // Codex looks upwards as far as the nearest `.git`. On Linux its sandbox puts one into each writable folder.
    let stops_at_own_folder = has_own_repository || (cfg!(target_os = "linux") && !sandbox.read_only);
    let top = match repository {
        Some(_) if !stops_at_own_folder => return None,
        Some(top) if !has_own_repository => top,
        _ => &project.folder,
    };
    let mut texts = Vec::new();
    for folder in sandbox.folder.ancestors().skip(1).take_while(|folder| folder.starts_with(top)) {
        for name in ["AGENTS.override.md", "AGENTS.md"] {
            // A link must not bring in a file from elsewhere, which may be one that agents are not to read.
            if let Ok(file) = dunce::canonicalize(folder.join(name))
                && file.starts_with(top)
                && file.is_file()
                && let Ok(text) = read_text(&file, 1)
            {
                let text = &text[..text.floor_char_boundary(MOST_INSTRUCTION_BYTES)];
                texts.insert(0, format!("# {}\n\n{text}", folder.join(name).display()));
                break;
            }
        }
    }
    (!texts.is_empty()).then(|| format!("{}\n\n{}", rule!(project.lang, "instructions"), texts.join("\n\n")))
}
