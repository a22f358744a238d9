//! Keeps each agent's prompt in step with its files.
//!
//! A change to the active file is taken in by itself, unless an agent of the project has had a turn since the files
//! were last read. Such a change is held until the user accepts it, or an agent could rewrite its own instructions.

mod commands;
mod reconcile;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
pub use reconcile::{PromptDraft, PromptMark, first_name};

use super::{Runtime, View};
use crate::base::{AgentId, Msg, ProjectId};
use crate::engine::state::{Phase, WorkState};
use crate::files::OWN_FOLDER;
use crate::journal::{Entry, Event, Fate};
use crate::model::handoff::Purpose;
use crate::model::project::Project;
use crate::msg;
use crate::project::prompts::{self, PromptFolder};
use crate::workflow::Agent;

/// An editor saves in several steps, so the files are read this long after the first.
const SAVING: Duration = Duration::from_millis(200);

const DOCUMENT: &str = "prompts/";

/// For each listed project, the harness runs in its folder that have had turns since its files were last read.
const VISITORS: &str = "prompt visitors/";

type Marks = BTreeMap<AgentId, PromptMark>;

/// An agent's prompt files, and how they stand.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PromptFiles {
    pub folder: PromptFolder,
    pub mark: PromptMark,
    /// Why its prompt could not be written to a file.
    pub fault: Option<Msg>,
}

impl View {
    /// `None` until the files have been read.
    pub fn prompt_files(&self, project: &ProjectId, agent: &AgentId) -> Option<&PromptFiles> {
        self.prompt_files.get(project)?.get(agent)
    }
}

#[derive(Default)]
pub(super) struct Prompts {
    /// Each project as it was when it last came into the view or changed.
    seen: HashMap<ProjectId, Arc<Project>>,
    /// The projects in which an agent may have written since their files were last read.
    after_turn: HashSet<ProjectId>,
    /// The projects whose files are about to be read.
    due: HashSet<ProjectId>,
    watcher: Option<RecommendedWatcher>,
    watched: HashMap<ProjectId, PathBuf>,
}

/// An agent as it was read and as it is to be stored, with its mark.
type Revised = (Agent, Agent, PromptMark);

/// Whether a turn or a Check runs, or may still run.
fn is_at_work(state: &WorkState) -> bool {
    state
        .handoffs
        .iter()
        .any(|handoff| handoff.is_under_way() || handoff.phase == Phase::WaitsForUser { unconfirmed: true })
        || state.open_run().is_some_and(|run| run.checks.iter().any(|check| check.running.is_some()))
}

impl Runtime {
    /// Reads the files before a run. It fails if an active file cannot be read; one that is held or has gone is noted
    /// in the log, and the accepted text stays in force.
    pub(super) fn sync_prompts(&mut self, id: &ProjectId) -> Result<(), Msg> {
        self.read_prompts(id)?;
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

    pub(super) fn prompts_on_project(&mut self, id: &ProjectId) {
        let Some(known) = self.view.projects.get(id).filter(|known| known.project.is_listed()).cloned() else {
            self.prompts.seen.remove(id);
            self.prompts.after_turn.remove(id);
            self.watch_prompts(id, None);
            self.view.prompt_files.remove(id);
            self.view.gone.remove(id);
            return;
        };
        let project = &known.project;
        let at_work = is_at_work(&known.state);
        if at_work {
            self.prompts.after_turn.insert(id.clone());
        }
        match self.prompts.seen.insert(id.clone(), project.clone()) {
            Some(seen) if seen.folder == project.folder && seen.workflow.agents == project.workflow.agents => {}
            None if self.options.window.is_some() && !at_work => self.check_folder(id),
            _ => self.read_prompts_next(id),
        }
    }

    pub(super) fn prompts_on_entry(&mut self, id: &ProjectId, entry: &Entry) {
        if !self.prompts.seen.contains_key(id) {
            if matches!(entry.event, Event::Attempt { .. }) {
                self.note_visitor(id).unwrap_or_else(|error| self.notice(error));
            }
            return;
        }
        let id = id.clone();
        match &entry.event {
            Event::Attempt { .. } | Event::TurnEnded { .. } | Event::Checked { .. } => {
                self.prompts.after_turn.insert(id.clone());
            }
            Event::Closed { handoff, fate: Fate::Dropped | Fate::Failed, .. } => {
                let id = id.clone();
                let handoff = handoff.clone();
                self.handle.with(move |runtime| match runtime.store.read(|reader| reader.content(&handoff))? {
                    Some(content) if content.purpose == Purpose::Prompt => runtime.forget_handed(&id, &content.agent),
                    _ => Ok(()),
                });
            }
            _ => {}
        }
        if self.prompts.after_turn.contains(&id) {
            self.handle.with(move |runtime| {
                let rests = runtime.view.projects.get(&id).is_some_and(|known| !is_at_work(&known.state));
                if rests && runtime.prompts.after_turn.contains(&id) { runtime.read_prompts(&id) } else { Ok(()) }
            });
        }
    }

    /// The agents of a harness run can write to the prompt files of the team that shares their folder.
    fn note_visitor(&mut self, id: &ProjectId) -> Result<(), Msg> {
        let visitor = self.project(id)?.project;
        if visitor.is_isolated() {
            return Ok(());
        }
        let folder = visitor.folder_key();
        let Some(host) = self.store.read(|reader| reader.project_at(&folder))? else { return Ok(()) };
        let name = format!("{VISITORS}{host}");
        if !self.store.document::<BTreeSet<ProjectId>>(&name)?.contains(id) {
            self.store.update_document(&name, |visitors: &mut BTreeSet<ProjectId>| visitors.extend([id.clone()]))?;
        }
        Ok(())
    }

    /// Whether the project has had visitors, and those of them that will not write again without another turn.
    fn visitors(&self, id: &ProjectId) -> Result<(bool, Vec<ProjectId>), Msg> {
        let visitors: BTreeSet<ProjectId> = self.store.document(&format!("{VISITORS}{id}"))?;
        let mut gone = Vec::new();
        for visitor in &visitors {
            let state = self.store.read(|reader| reader.state(visitor, None))?;
            gone.extend((!state.is_live() && !is_at_work(&state)).then(|| visitor.clone()));
        }
        Ok((!visitors.is_empty(), gone))
    }

    pub(super) fn prompts_on_document(&mut self, name: &str) {
        let id = name.strip_prefix(DOCUMENT).map(ProjectId::from);
        if let Some(id) = id.filter(|id| self.prompts.seen.contains_key(id)) {
            self.read_prompts_next(&id);
        }
    }

    /// Reads the files as soon as the loop has finished what it is doing.
    fn read_prompts_next(&mut self, id: &ProjectId) {
        let id = id.clone();
        self.handle.with(move |runtime| runtime.read_prompts(&id));
    }

    /// The marks are read before the project. The other way round, another process's step could pair an old prompt
    /// with a new mark, which would pass for a prompt that has to be written to its file.
    fn marks_and_project(&mut self, id: &ProjectId) -> Result<Marks, Msg> {
        let marks = self.store.document(&format!("{DOCUMENT}{id}"))?;
        self.reload_project(id).map(|()| marks)
    }

    pub(super) fn read_prompts(&mut self, id: &ProjectId) -> Result<(), Msg> {
        let marks = self.marks_and_project(id)?;
        let Some(known) = self.view.projects.get(id).filter(|known| known.project.is_listed()).cloned() else {
            return Ok(());
        };
        let project = &known.project;
        if !self.note_folder(id, project.folder.is_dir()) {
            self.watch_prompts(id, None);
            return Ok(());
        }
        let at_work = is_at_work(&known.state);
        let (was_visited, gone) = self.visitors(id)?;
        let after_turn = at_work || was_visited || self.prompts.after_turn.contains(id);
        // That is what `git clean -x` leaves. A single file that has gone was deleted on purpose.
        let was_cleaned_away = !project.folder.join(OWN_FOLDER).exists();
        let mut prompt_files = BTreeMap::new();
        let mut revised = Vec::new();
        let mut notes = Vec::new();
        for before in &project.workflow.agents {
            let stored = marks.get(&before.id).cloned().unwrap_or_default();
            let mut agent = before.clone();
            let mut mark = stored.clone();
            let mut folder = PromptFolder::read(&project.folder, &agent.id);
            let restored = if was_cleaned_away { mark.restore_files(&mut folder) } else { Ok(()) };
            let settled = restored.and_then(|()| {
                let note = reconcile::reconcile(&mut agent, &mut mark, &mut folder, project.lang, after_turn)?;
                mark.back_up_files(&folder);
                Ok(note)
            });
            notes.extend(settled.clone().ok().flatten().map(|note| (note, mark.held)));
            prompt_files.insert(agent.id.clone(), PromptFiles { folder, mark: mark.clone(), fault: settled.err() });
            if agent != *before || mark != stored {
                revised.push((before.clone(), agent, mark));
            }
        }
        self.store_prompts(id, revised)?;
        // A folder that cannot be written to still has prompts to read.
        prompts::hide_own_folder_from_git(&project.folder).ok();
        if !gone.is_empty() {
            let forget = |visitors: &mut BTreeSet<ProjectId>| visitors.retain(|visitor| !gone.contains(visitor));
            self.store.update_document(&format!("{VISITORS}{id}"), forget)?;
        }
        if !at_work {
            self.prompts.after_turn.remove(id);
        }
        notes.into_iter().for_each(|(note, problem)| self.log(id, note, problem));
        if self.view.prompt_files.get(id).is_none_or(|shown| **shown != prompt_files) {
            self.view_mut().prompt_files.insert(id.clone(), Arc::new(prompt_files));
        }
        self.watch_prompts(id, Some(prompts::root(&project.folder)).filter(|root| root.is_dir()));
        Ok(())
    }

    /// Stores prompts and marks in one transaction. An agent whose prompt another process has just changed is left to
    /// the reading that this change sets off.
    fn store_prompts(&mut self, id: &ProjectId, revised: Vec<Revised>) -> Result<(), Msg> {
        if revised.is_empty() {
            return Ok(());
        }
        self.store.write(|writer| {
            let mut project = writer.project(id)?;
            writer.update_document(&format!("{DOCUMENT}{id}"), |marks: &mut Marks| {
                for (before, after, mark) in revised {
                    if let Some(stored) = project.workflow.agent_mut(&before.id)
                        && (&stored.prompt, &stored.prompt_file) == (&before.prompt, &before.prompt_file)
                    {
                        stored.prompt = after.prompt;
                        stored.prompt_file = after.prompt_file;
                        marks.insert(before.id, mark);
                    }
                }
            })?;
            writer.put_project(&project)
        })?;
        self.reload_project(id)
    }

    /// Drops all that is stored about the project's prompt files.
    pub(super) fn forget_prompts(&mut self, id: &ProjectId) -> Result<(), Msg> {
        self.store.update_document(&format!("{DOCUMENT}{id}"), Marks::clear).map(drop)
    }

    /// Lets the window follow other editors. Where a folder cannot be watched, its files are still read whenever the
    /// window comes to the front, and before each run.
    fn watch_prompts(&mut self, id: &ProjectId, root: Option<PathBuf>) {
        if self.options.window.is_none() || self.prompts.watched.get(id) == root.as_ref() {
            return;
        }
        if self.prompts.watcher.is_none() {
            let handle = self.handle.clone();
            let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
                    handle.post(move |runtime| runtime.on_prompt_files(&event.paths));
                }
            });
            self.prompts.watcher = watcher.inspect_err(|cause| tracing::warn!(%cause, "no file watcher")).ok();
        }
        let Some(watcher) = &mut self.prompts.watcher else { return };
        if let Some(old) = self.prompts.watched.remove(id) {
            watcher.unwatch(&old).ok();
        }
        if let Some(root) = root.filter(|root| watcher.watch(root, RecursiveMode::Recursive).is_ok()) {
            self.prompts.watched.insert(id.clone(), root);
        }
    }

    fn on_prompt_files(&mut self, paths: &[PathBuf]) {
        for (id, root) in self.prompts.watched.clone() {
            // A folder that is replaced, as by a checkout, takes its watch along.
            if paths.contains(&root) {
                self.watch_prompts(&id, None);
            }
            if paths.iter().any(|path| path.starts_with(&root)) && self.prompts.due.insert(id.clone()) {
                self.handle.then(tokio::time::sleep(SAVING), move |runtime, ()| {
                    runtime.prompts.due.remove(&id);
                    runtime.read_prompts_next(&id);
                });
            }
        }
    }
}
