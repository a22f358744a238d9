//! Reads a project's prompt files beside the loop, and takes in what was found.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::watcher::FolderWatcher;
use super::{Marks, PromptFiles, Revised, VISITORS, is_at_work, reconcile};
use crate::base::{AgentId, Msg, ProjectId};
use crate::files::OWN_FOLDER;
use crate::model::project::Project;
use crate::msg;
use crate::project::prompts::{self, PromptFolder};
use crate::runtime::{Handle, Pending, Runtime};

/// What the files are compared with.
struct Basis {
    project: Arc<Project>,
    marks: Marks,
    is_at_work: bool,
    /// An agent may have written since the last reading.
    is_after_turn: bool,
    /// See [`super::Prompts::after_turn`].
    turn_sign: Option<u64>,
    /// The visitors that will not write again without another turn.
    gone_visitors: Vec<ProjectId>,
}

#[derive(Default)]
struct Findings {
    prompt_files: BTreeMap<AgentId, PromptFiles>,
    revised: Vec<Revised>,
    /// Lines for the log, each with whether it is a problem.
    notes: Vec<(Msg, bool)>,
}

enum Outcome {
    TakenIn,
    /// The basis changed while the files were being read.
    Outdated,
}

impl Basis {
    /// Blocks. `None` if the project's folder is not there.
    fn read_files(&self) -> Option<Findings> {
        let project = &self.project;
        if !project.folder.is_dir() {
            return None;
        }
        // That is what `git clean -x` leaves. A single file that has gone was deleted on purpose.
        let was_cleaned_away = !project.folder.join(OWN_FOLDER).exists();
        let mut findings = Findings::default();
        for before in &project.workflow.agents {
            let stored = self.marks.get(&before.id).cloned().unwrap_or_default();
            let mut agent = before.clone();
            let mut mark = stored.clone();
            let mut folder = PromptFolder::read(&project.folder, &agent.id);
            let restored = if was_cleaned_away { mark.restore_files(&mut folder) } else { Ok(()) };
            let reconciled = restored.and_then(|()| {
                let note = reconcile::reconcile(&mut agent, &mut mark, &mut folder, project.lang, self.is_after_turn)?;
                mark.back_up_files(&folder);
                Ok(note)
            });
            findings.notes.extend(reconciled.clone().ok().flatten().map(|note| (note, mark.held)));
            let files = PromptFiles { folder, mark: mark.clone(), fault: reconciled.err() };
            findings.prompt_files.insert(agent.id.clone(), files);
            if agent != *before || mark != stored {
                findings.revised.push((before.clone(), agent, mark));
            }
        }
        // A folder that cannot be written to still has prompts to read.
        prompts::hide_own_folder_from_git(&project.folder).ok();
        Some(findings)
    }

    fn watch_files(&self, watcher: &FolderWatcher, handle: &Handle, was_replaced: bool) {
        let id = &self.project.id;
        if was_replaced {
            watcher.watch(handle, id, None);
        }
        watcher.watch(handle, id, Some(prompts::root(&self.project.folder)).filter(|root| root.is_dir()));
    }

    /// Whether what was found on this basis holds on a `later` one. Above all, no turn may have begun unnoticed.
    fn holds_on(&self, later: &Basis) -> bool {
        self.project.folder == later.project.folder
            && self.project.workflow.agents == later.project.workflow.agents
            && self.marks == later.marks
            && (self.is_after_turn || !later.is_after_turn)
    }
}

impl Handle {
    pub(in crate::runtime) fn read_prompts(&self, id: ProjectId) -> Pending<()> {
        self.in_prompt_order(id, Handle::read_prompts_now)
    }

    /// Reads the files before a run. It fails if an active file cannot be read; one that is held or has gone is noted
    /// in the log, and the accepted text stays in force.
    pub(in crate::runtime) async fn sync_prompts(&self, id: ProjectId) -> Result<(), Msg> {
        self.read_prompts(id.clone()).await?;
        self.with(move |runtime| runtime.check_active_files(&id)).await
    }

    /// The caller has reached its place in the project's queue.
    pub(super) async fn read_prompts_now(self, id: ProjectId) -> Result<(), Msg> {
        loop {
            let id = id.clone();
            let begun = self.with(move |runtime| {
                let was_replaced = runtime.prompts.begin_reading(&id);
                let watcher = runtime.options.window.is_some().then(|| runtime.prompts.watcher.clone());
                Ok((runtime.basis(&id)?, watcher, was_replaced))
            });
            let (Some(basis), watcher, was_replaced) = begun.await? else { return Ok(()) };
            let handle = self.clone();
            let read = self.spawn_blocking(move || {
                let findings = basis.read_files();
                if let Some(watcher) = watcher {
                    basis.watch_files(&watcher, &handle, was_replaced);
                }
                Ok((basis, findings))
            });
            let (basis, findings) = read.await?;
            if let Outcome::TakenIn = self.with(move |runtime| runtime.take_in(&basis, findings)).await? {
                return Ok(());
            }
        }
    }
}

impl Runtime {
    /// Has the files read, unless a reading is waiting already.
    pub(in crate::runtime) fn read_prompts_soon(&mut self, id: &ProjectId) {
        if self.prompts.to_be_read.insert(id.clone()) {
            let place = self.prompts.queues.join(id);
            let id = id.clone();
            self.handle.task(|handle| async move {
                let _place = place.reached().await;
                handle.read_prompts_now(id).await
            });
        }
    }

    /// `None` for a project that has no prompt files.
    fn basis(&mut self, id: &ProjectId) -> Result<Option<Basis>, Msg> {
        let marks = self.marks_and_project(id)?;
        let Some(known) = self.view.projects.get(id).filter(|known| known.project.is_listed()) else { return Ok(None) };
        let visitors: BTreeSet<ProjectId> = self.store.document(&format!("{VISITORS}{id}"))?;
        let mut gone_visitors = Vec::new();
        for visitor in &visitors {
            let state = self.store.read(|reader| reader.state(visitor, None))?;
            if !state.is_live() && !is_at_work(&state) {
                gone_visitors.push(visitor.clone());
            }
        }
        let is_at_work = is_at_work(&known.state);
        let turn_sign = self.prompts.after_turn.get(id).copied();
        let is_after_turn = is_at_work || turn_sign.is_some() || !visitors.is_empty();
        Ok(Some(Basis { project: known.project.clone(), marks, is_at_work, is_after_turn, turn_sign, gone_visitors }))
    }

    fn take_in(&mut self, basis: &Basis, findings: Option<Findings>) -> Result<Outcome, Msg> {
        let id = &basis.project.id;
        let Some(later) = self.basis(id)?.filter(|later| basis.holds_on(later)) else { return Ok(Outcome::Outdated) };
        self.note_folder(id, findings.is_some());
        let Some(Findings { prompt_files, revised, notes }) = findings else { return Ok(Outcome::TakenIn) };
        self.store_prompts(id, revised)?;
        if !basis.gone_visitors.is_empty() {
            let is_gone =
                |visitor: &ProjectId| basis.gone_visitors.contains(visitor) && later.gone_visitors.contains(visitor);
            let forget = |visitors: &mut BTreeSet<ProjectId>| visitors.retain(|visitor| !is_gone(visitor));
            self.store.update_document(&format!("{VISITORS}{id}"), forget)?;
        }
        if !basis.is_at_work && self.prompts.after_turn.get(id).copied() == basis.turn_sign {
            self.prompts.after_turn.remove(id);
        }
        for (note, problem) in notes {
            self.log(id, note, problem);
        }
        if self.view.prompt_files.get(id).is_none_or(|shown| **shown != prompt_files) {
            self.view_mut().prompt_files.insert(id.clone(), Arc::new(prompt_files));
        }
        Ok(Outcome::TakenIn)
    }

    fn check_active_files(&mut self, id: &ProjectId) -> Result<(), Msg> {
        for agent in &self.project(id)?.project.workflow.agents {
            let (Some(prompt_files), Some(file)) = (self.view.prompt_files(id, &agent.id), &agent.prompt_file) else {
                continue;
            };
            let note = match prompt_files.folder.file(file).map(|file| &file.text) {
                Some(Err(unreadable)) => return Err(unreadable.clone()),
                Some(Ok(_)) if prompt_files.mark.held => msg!("prompts-log-held", name = &agent.name, file = file),
                Some(Ok(_)) => continue,
                None => msg!("prompts-log-gone", name = &agent.name, file = file),
            };
            self.log(id, note, true);
        }
        Ok(())
    }
}
