//! Does the work on files that the engine asks for, beside the loop.

mod others_work;
mod patches;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{Activity, Handle, Runtime};
use crate::base::text::sha256;
use crate::base::{HandoffId, Msg, ProjectId, RunId};
use crate::engine::Input;
use crate::engine::checkpoints::{FileReply, FileTask, FileWork};
use crate::files::{Change, Checkpoint, FileStore, WorkingCopy};
use crate::journal::run::RunRecord;
use crate::model::files::{Conflict, CopyPlace, Findings, Inquiry};
use crate::model::project::{Place, Project, WriteScope};
use crate::msg;
use crate::project::files;
use crate::store::{Store, files_folder};

/// How many changed files a reviewer is told by name.
const NAMED_FILES: usize = 40;

/// How much of a changed script's patch the user is shown.
const SCRIPT_PATCH_BYTES: usize = 20_000;

/// How much of the end of a failed set-up script's output the user is shown.
const SETUP_OUTPUT_BYTES: usize = 1500;
/// How long a working copy's set-up script may take.
const SETUP_TIME: Duration = Duration::from_secs(30 * 60);

/// The checkpoints and working copies of the project in `folder`. `owner` is the project's ID, or that of a run which
/// belongs to none.
pub fn open_file_store(data_folder: &Path, owner: &str, folder: &Path) -> Result<FileStore, Msg> {
    let codex_home =
        std::env::var_os("CODEX_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".codex")));
    let store = FileStore::open(&files_folder(data_folder, owner), folder)?;
    Ok(store.with_state_folders(data_folder, codex_home.as_deref()))
}

/// The store that holds a run's checkpoints.
pub fn file_store_of(data_folder: &Path, run: &RunRecord) -> Result<FileStore, Msg> {
    open_file_store(data_folder, run.owner().unwrap_or(&run.project), &run.folder)
}

pub fn place_of(copy: &WorkingCopy) -> CopyPlace {
    let variables = copy.environment().into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    CopyPlace { folder: copy.folder().to_owned(), root: copy.checkout_root(), variables }
}

/// A checkpoint that is being taken, or a working copy that is being made ready.
#[derive(Clone)]
pub struct Preparation {
    /// The project, or the run apart.
    pub workplace: ProjectId,
    pub activity: Activity,
    ticket: u64,
    /// The run that gets the working copy.
    copy_for: Option<RunId>,
}

/// One task with all that it needs.
struct Work {
    project: Arc<Project>,
    records: Arc<Store>,
    data_folder: PathBuf,
    task: FileTask,
    /// The one that waits for it.
    handoff: Option<HandoffId>,
}

impl Runtime {
    pub(super) fn work_on_files(&mut self, project: Arc<Project>, task: FileTask) {
        let id: ProjectId = project.id.clone();
        let ticket = task.ticket;
        if task.run.is_none() && matches!(task.work, FileWork::Scan { change: None, .. }) {
            drop(self.handle.bound_message_checkpoints(project.owner().clone()));
        }
        let activity = Activity::default();
        let handle = self.handle.reporting_to(&activity);
        let copy_for = if matches!(task.work, FileWork::BringCopy { .. }) { task.run.clone() } else { None };
        self.view_mut().preparations.push(Preparation { workplace: id.clone(), activity, ticket, copy_for });
        let mut handoffs = self.view.projects.get(&id).into_iter().flat_map(|known| &known.state.handoffs);
        let handoff = handoffs.find(|open| open.files.ticket == Some(ticket)).map(|open| open.content.id.clone());
        let data_folder = self.options.home.clone();
        let work = Arc::new(Work { project, records: self.store.clone(), data_folder, task, handoff });
        let done = handle.task(|handle| async move { work.carry_out(&handle).await });
        self.handle.then(done, move |runtime, reply| {
            runtime.view_mut().preparations.retain(|other| other.workplace != id || other.ticket != ticket);
            runtime.feed(&id, Input::FilesDone { ticket, reply });
        });
    }

    /// A set-up script may take half an hour, and until it ends the change of a stopped run cannot be decided on.
    pub(super) fn cancel_unwanted_preparations(&self) {
        for Preparation { workplace, activity, copy_for, .. } in &self.view.preparations {
            let latest = self.view.projects.get(workplace).map(|known| known.state.open_run());
            if let (Some(run), Some(open)) = (copy_for, latest)
                && open.is_none_or(|open| open.id != *run)
            {
                activity.cancel();
            }
        }
    }
}

impl Handle {
    /// Runs the approved set-up script in a copy that holds `files`, if it is due. Without a script, brings along the
    /// project's dependency folders.
    pub async fn set_up_copy(
        &self,
        project: Arc<Project>,
        mut copy: WorkingCopy,
        files: Checkpoint,
        script: Option<String>,
    ) -> Result<WorkingCopy, Msg> {
        let Some(script) = script else {
            return self.blocking(move || Ok(copy.bring_dependencies(&files).map(|_| copy)?)).await;
        };
        let wanted = script.clone();
        let state = files.clone();
        let (mut copy, is_due) =
            self.blocking(move || Ok(copy.needs_setup(&wanted, &state).map(|due| (copy, due))?)).await?;
        if !is_due {
            return Ok(copy);
        }
        self.activity.step(msg!("activity-setup"))?;
        let place = place_of(&copy);
        // The script prepares the whole copy, whatever part of it the agents may write to.
        let mut whole = (*project).clone();
        whole.access.write = WriteScope::Project;
        let plan = self.with(move |runtime| runtime.latest_runs_sandbox(Arc::new(whole), Some(place))).await?;
        let result = self.run_in_sandbox(plan, &script, SETUP_TIME).await?;
        if result.exit_code != Some(0) {
            let start = result.output.ceil_char_boundary(result.output.len().saturating_sub(SETUP_OUTPUT_BYTES));
            return Err(msg!("copy-setup-failed", output = result.output[start..].trim()));
        }
        self.blocking(move || Ok(copy.finish_setup(&script, &files).map(|()| copy)?)).await
    }
}

impl Work {
    async fn carry_out(self: Arc<Self>, handle: &Handle) -> Result<FileReply, Msg> {
        let work = self.clone();
        match self.task.work.clone() {
            FileWork::Scan { change, changed_by_run, inquiry } => {
                handle.activity.step(msg!("activity-checkpoint"))?;
                handle.blocking(move || work.scan(change, changed_by_run, inquiry)).await
            }
            FileWork::BringCopy { copy, files, change, inquiry } => {
                handle.activity.step(msg!("activity-copy"))?;
                let wanted = files.clone();
                let brought = handle.blocking(move || {
                    let store = work.store()?;
                    let copy = store.take_copy(&work.task.owner, &copy.to_string(), &wanted)?;
                    if copy.is_resumed() {
                        copy.bring_to(&wanted)?;
                    }
                    Ok((copy, work.inquire(&store, &change, inquiry)?))
                });
                let (copy, findings) = brought.await?;
                let script = match &self.project.place {
                    Place::Isolated { setup, .. } => setup.clone(),
                    _ => None,
                };
                let copy = handle.set_up_copy(self.project.clone(), copy, files.clone(), script).await?;
                Ok(FileReply::Brought { place: place_of(&copy), files, findings })
            }
            FileWork::MergeCopy { copy, base, current, was_conflicted } => {
                handle.blocking(move || work.merge(copy, base, current, was_conflicted)).await
            }
            FileWork::MergeItem { run, change, work: of_item, was_conflicted } => {
                let (change, conflict) =
                    handle.blocking(move || work.merge_item(change, &of_item, was_conflicted)).await?;
                Ok(FileReply::ItemMerged { run, change, conflict })
            }
            FileWork::WritePatches { changes } => {
                let write = move || {
                    let store = work.store()?;
                    changes.iter().map(|change| work.inquire(&store, change, Some(Inquiry::WholeChange))).collect()
                };
                handle.blocking(write).await.map(FileReply::Patches)
            }
            FileWork::ReleaseCopies => {
                handle.blocking(move || Ok(work.store()?.release_copies(&work.task.owner)?)).await?;
                Ok(FileReply::Released)
            }
        }
    }

    fn store(&self) -> Result<FileStore, Msg> {
        open_file_store(&self.data_folder, self.project.owner(), &self.project.folder)
    }

    fn scan(&self, change: Option<Change>, changed_by_run: bool, inquiry: Option<Inquiry>) -> Result<FileReply, Msg> {
        let store = self.store()?;
        let owner = &self.task.owner;
        let Some(Change { mut from, to: last }) = change else {
            // A change that was being applied when the program ended must not pass for the turn's work.
            store.recover()?;
            let first = store.first_checkpoint(owner)?;
            return Ok(FileReply::Scanned { change: Change::new(&first, &first), findings: None });
        };
        let now = store.checkpoint(owner, &last)?;
        if !changed_by_run && now != last {
            from = self.with_others_work(&store, &from, &Change::new(&last, &now))?;
        }
        let change = Change { from, to: now };
        let findings = self.inquire(&store, &change, inquiry)?;
        Ok(FileReply::Scanned { change, findings })
    }

    fn merge(&self, copy: u32, base: Checkpoint, current: Checkpoint, was_conflicted: bool) -> Result<FileReply, Msg> {
        let store = self.store()?;
        let copy = store.take_copy(&self.task.owner, &copy.to_string(), &base)?;
        if !copy.is_resumed() {
            return Err(msg!("copy-gone"));
        }
        let mut after = copy.checkpoint(&base)?;
        copy.name_ignored_work(&mut after, &base, &self.patched_files()?)?;
        let work = Change::new(&base, &after);
        let unresolved = if was_conflicted { store.files_with_markers(&work)? } else { Vec::new() };
        let merged = if !unresolved.is_empty() {
            Err(Conflict { base, marked: after.clone(), paths: unresolved })
        } else if base == current {
            Ok(after.clone())
        } else {
            let merge = store.merge(&self.task.owner, &current, &work)?;
            let paths = merge.conflicting_paths();
            if paths.is_empty() {
                Ok(merge.checkpoint)
            } else {
                Err(Conflict { base: current, marked: merge.checkpoint, paths })
            }
        };
        Ok(FileReply::Merged { after, merged })
    }

    /// Gives the run's change afterwards. Work that is in it already changes nothing, so this can be done twice.
    fn merge_item(
        &self,
        mut change: Change,
        work: &Change,
        was_conflicted: bool,
    ) -> Result<(Change, Option<Conflict>), Msg> {
        let store = self.store()?;
        let owner = &self.task.owner;
        let unresolved = if was_conflicted { store.files_with_markers(work)? } else { Vec::new() };
        if !unresolved.is_empty() {
            return Ok((
                change,
                Some(Conflict { base: work.from.clone(), marked: work.to.clone(), paths: unresolved }),
            ));
        }
        let in_place = !self.project.is_isolated();
        if in_place {
            store.recover()?;
            let now = store.checkpoint(owner, &change.to)?;
            // If the program ended just after this very merge, that part of the difference is the run's own.
            let mut expected = change.to.clone();
            if store.merge(owner, &now, work)?.checkpoint.tree == now.tree {
                expected = store.merge_overriding(owner, &change.to, work)?;
            }
            if now.tree != expected.tree {
                change.from = self.with_others_work(&store, &change.from, &Change::new(&expected, &now))?;
            }
            change.to = now;
        }
        let merge = store.merge(owner, &change.to, work)?;
        if !merge.conflicts.is_empty() {
            let paths = merge.conflicting_paths();
            let conflict = Conflict { base: change.to.clone(), marked: merge.checkpoint, paths };
            return Ok((change, Some(conflict)));
        }
        if in_place {
            store.apply(&store.plan_apply(owner, work)?)?;
        }
        change.to = merge.checkpoint;
        Ok((change, None))
    }

    fn inquire(&self, store: &FileStore, change: &Change, inquiry: Option<Inquiry>) -> Result<Option<Findings>, Msg> {
        let Some(inquiry) = inquiry else { return Ok(None) };
        let mut paths = store.changed_paths(change)?;
        let patch = match inquiry {
            _ if paths.is_empty() => return Ok(None),
            Inquiry::WholeChange => {
                let name = sha256(&format!("{} {}", change.from.tree, change.to.tree));
                let folder = self.project.handoff_folder(&self.data_folder, self.task.run.as_ref());
                let path = folder.join(format!("{}.patch", &name[..16]));
                if !path.exists() {
                    files::write(&path, store.patch(change)?)?;
                }
                path.display().to_string()
            }
            Inquiry::ScriptsOf { command } => {
                let folder = if self.project.access.write == WriteScope::Workspace { "workspace" } else { "" };
                let scripts = store.changed_check_scripts(change, &command, folder)?;
                let is_script = |path: &String| scripts.iter().any(|script| script.path == *path);
                let others: Vec<String> = paths.extract_if(.., |path| !is_script(path)).collect();
                if paths.is_empty() {
                    return Ok(None);
                }
                let patch = store.patch(&store.without_paths(&self.task.owner, change, &others)?)?;
                let patch = String::from_utf8_lossy(&patch);
                patch[..patch.floor_char_boundary(SCRIPT_PATCH_BYTES)].to_owned()
            }
        };
        let count = paths.len();
        paths.truncate(NAMED_FILES);
        Ok(Some(Findings { paths, count, patch }))
    }
}
