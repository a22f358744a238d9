//! What has to pass before a change is accepted: the run's Checks on the combined files, and the commit hooks.
//!
//! Both run in a working copy and in the sandbox, since an agent may have written what they execute.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::{ChangeOutcome, LockedRun, Recheck};
use crate::base::Msg;
use crate::base::text::excerpt;
use crate::files::{Change, Checkpoint, Hook};
use crate::journal::Event;
use crate::model::chat::CommandResult;
use crate::model::files::CopyPlace;
use crate::model::project::{Place, Project, WriteScope};
use crate::msg;
use crate::runtime::Handle;
use crate::runtime::file_work::place_of;
use crate::workflow::{CHECK_SECONDS, Kind};

/// The name under which a run holds the copy for its gates.
const BRANCH: &str = "accept";

const HOOK_TIME: Duration = Duration::from_secs(30 * 60);

pub(super) struct Gates {
    /// The files as they will be.
    pub files: Checkpoint,
    pub change: Change,
    pub checks: Recheck,
    /// The message, if there is to be a commit.
    pub message: Option<String>,
}

pub(super) enum Verdict {
    /// With the commit's message as the hooks have left it.
    Passed {
        message: Option<String>,
    },
    Failed(ChangeOutcome),
}

struct DueCheck {
    command: String,
    time: Duration,
}

impl Handle {
    pub(super) async fn pass_gates(&self, run: &LockedRun, gates: Gates) -> Result<Verdict, Msg> {
        let checks = match gates.checks {
            Recheck::IfDifferent => self.due_checks(run, &gates.files).await?,
            Recheck::Skip => Vec::new(),
        };
        let has_hooks =
            gates.message.is_some() && self.in_files(&run.files, |files| Ok(files.has_commit_hooks())).await?;
        if checks.is_empty() && !has_hooks {
            return Ok(Verdict::Passed { message: gates.message });
        }
        let verdict = self.run_gates(run, gates, checks).await;
        let owner = run.record.id.clone();
        self.in_files(&run.files, move |files| files.release_copies(&owner)).await?;
        verdict
    }

    /// The Checks whose last verdict was a pass, on other files than these.
    async fn due_checks(&self, run: &LockedRun, files: &Checkpoint) -> Result<Vec<DueCheck>, Msg> {
        let record = run.record.clone();
        let tree = files.tree;
        // The copy in which they passed had files that the folder will not get.
        let is_incomplete = record.files.as_ref().is_some_and(|change| change.newly_left_out().next().is_some());
        let due = self.beside_the_loop(move |store, _| {
            let workflow = store.read(|reader| reader.run_workflow(&record.id))?.unwrap_or_default();
            let mut seen = HashSet::new();
            let mut due = Vec::new();
            store.read(|reader| {
                reader.visit_back(&record.project, record.first..=record.last, &mut |entry| {
                    if let Event::Checked { node, command, result, files, .. } = entry.event
                        && entry.run.as_ref() == Some(&record.id)
                        && seen.insert(node.clone())
                        && result.exit_code == Some(0)
                        && (files != Some(tree) || is_incomplete)
                        && let Some(Kind::Check { timeout_seconds, .. }) = workflow.node(&node).map(|node| &node.kind)
                    {
                        let time = Duration::from_secs(timeout_seconds.unwrap_or(CHECK_SECONDS).into());
                        due.insert(0, DueCheck { command, time });
                    }
                    true
                })
            })?;
            Ok(due)
        });
        due.await
    }

    async fn run_gates(&self, run: &LockedRun, gates: Gates, checks: Vec<DueCheck>) -> Result<Verdict, Msg> {
        let Gates { files, change, message, .. } = gates;
        self.activity.step(msg!("activity-copy"))?;
        let owner = run.record.id.clone();
        let wanted = files.clone();
        let taken = self.in_files(&run.files, move |store| {
            // One that a kill has left may hold anything.
            store.release_copies(&owner)?;
            store.take_copy(&owner, BRANCH, &wanted)
        });
        let script = match &run.project.place {
            Place::Isolated { setup, .. } => setup.clone(),
            _ => None,
        };
        let copy = Arc::new(self.set_up_copy(run.project.clone(), taken.await?, files.clone(), script).await?);
        let place = place_of(&copy);

        let count = checks.len();
        for (position, DueCheck { command, time }) in checks.into_iter().enumerate() {
            let shown = excerpt(&command, 120);
            self.activity.step(msg!("activity-check", number = position + 1, count = count, command = shown))?;
            if position > 0 {
                let copy = copy.clone();
                let files = files.clone();
                self.blocking(move || Ok(copy.bring_to(&files)?)).await?;
            }
            let result = self.run_in_copy(run, (*run.project).clone(), place.clone(), command.clone(), time).await?;
            if result.exit_code != Some(0) {
                return Ok(Verdict::Failed(ChangeOutcome::CheckFailed { command, result }));
            }
        }

        let Some(message) = message else { return Ok(Verdict::Passed { message: None }) };
        let staging = copy.clone();
        let hooks = self.blocking(move || Ok(staging.prepare_commit_hooks(&files, &change, &message)?)).await?;
        // Git runs hooks at the top of the checkout, and they may use all of it.
        let mut whole = (*run.project).clone();
        whole.access.write = WriteScope::Project;
        whole.access.git = true;
        let top = CopyPlace { folder: hooks.folder.clone(), ..place };
        let count = hooks.hooks.len();
        for (position, hook) in hooks.hooks.iter().enumerate() {
            self.activity.step(msg!("activity-hook", number = position + 1, count = count, name = hook.name))?;
            let result = self.run_in_copy(run, whole.clone(), top.clone(), command_for(hook), HOOK_TIME).await?;
            if result.exit_code != Some(0) {
                if Hook::could_not_start(&result.output) {
                    return Err(msg!("files-hook-without-shell", name = hook.name));
                }
                return Ok(Verdict::Failed(ChangeOutcome::HookFailed { name: hook.name.to_owned(), result }));
            }
        }
        let message = self.blocking(move || Ok(hooks.message()?)).await?;
        Ok(Verdict::Passed { message: Some(message) })
    }

    async fn run_in_copy(
        &self,
        run: &LockedRun,
        project: Project,
        place: CopyPlace,
        command: String,
        time: Duration,
    ) -> Result<CommandResult, Msg> {
        let id = run.record.id.clone();
        let plan = self.with(move |runtime| runtime.sandbox(project.into(), Some(id), Some(place))).await?;
        self.run_in_sandbox(plan, &command, time).await
    }
}

#[cfg(unix)]
fn command_for(hook: &Hook) -> String {
    let program = hook.program.to_string_lossy();
    let words = std::iter::once(&*program).chain(hook.arguments.iter().map(String::as_str));
    shlex::try_join(words).expect("a path holds no NUL")
}

/// A hook is a shell script, and only Git knows where its own shell is.
#[cfg(windows)]
fn command_for(hook: &Hook) -> String {
    // PowerShell ends a string at a typographic quote too.
    let quoted = |word: &str| {
        let quotes = ['\'', '‘', '’', '‚', '‛'];
        let doubled =
            quotes.iter().fold(word.to_owned(), |word, quote| word.replace(*quote, &format!("{quote}{quote}")));
        format!("'{doubled}'")
    };
    let folder = quoted(&format!("core.hooksPath={}", hook.program.with_file_name("").display()).replace('\\', "/"));
    let arguments: Vec<String> = hook.arguments.iter().map(|argument| quoted(argument)).collect();
    format!("git -c {folder} hook run {} '--' {}", hook.name, arguments.join(" "))
}
