//! Keeps each agent's prompt in step with its files.
//!
//! A change to the active file is taken in by itself, unless an agent of the project has had a turn since the files
//! were last read. Such a change is held until the user accepts it, or an agent could rewrite its own instructions.

mod commands;
mod order;
mod reading;
mod reconcile;
mod watcher;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use reconcile::{PromptDraft, PromptMark, first_name};

use self::order::WorkQueues;
use self::watcher::FolderWatcher;
use super::{Runtime, View};
use crate::base::{AgentId, Msg, ProjectId};
use crate::engine::state::{Phase, WorkState};
use crate::journal::{Entry, Event, Fate};
use crate::model::handoff::Purpose;
use crate::model::project::Project;
use crate::project::prompts::{self, PromptFolder};
use crate::workflow::Agent;

/// An editor saves in several steps, so the files are read this long after the first.
const SAVING: Duration = Duration::from_millis(200);

const DOCUMENT: &str = "prompts/";

/// For each listed project, the runs apart in its folder that have had turns since its files were last read.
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
    /// The projects in which an agent may have written since their files were last read, each with the number of the
    /// latest sign of that. A reading clears only the sign that it began with.
    after_turn: HashMap<ProjectId, u64>,
    turn_signs: u64,
    /// The projects whose files are being saved by an editor.
    being_saved: HashSet<ProjectId>,
    /// The projects for which a reading waits.
    to_be_read: HashSet<ProjectId>,
    /// The projects whose prompt folder was replaced, as by a checkout. That takes its watch along.
    replaced: HashSet<ProjectId>,
    queues: WorkQueues,
    watcher: FolderWatcher,
}

impl Prompts {
    pub(super) fn is_idle(&mut self) -> bool {
        self.queues.are_empty()
    }

    fn note_turn(&mut self, id: &ProjectId) {
        self.turn_signs += 1;
        self.after_turn.insert(id.clone(), self.turn_signs);
    }

    /// Says whether the folder has to be watched anew.
    fn begin_reading(&mut self, id: &ProjectId) -> bool {
        self.to_be_read.remove(id);
        self.replaced.remove(id)
    }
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
    pub(super) fn prompts_on_project(&mut self, id: &ProjectId) {
        let Some(known) = self.view.projects.get(id).filter(|known| known.project.is_listed()).cloned() else {
            if self.prompts.seen.remove(id).is_some() {
                self.stop_watching_prompts(id);
            }
            self.prompts.after_turn.remove(id);
            self.view.prompt_files.remove(id);
            self.view.gone.remove(id);
            return;
        };
        let project = &known.project;
        if is_at_work(&known.state) {
            self.prompts.note_turn(id);
        }
        match self.prompts.seen.insert(id.clone(), project.clone()) {
            Some(seen) if seen.folder == project.folder && seen.workflow.agents == project.workflow.agents => {}
            _ => self.read_prompts_soon(id),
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
            Event::Attempt { .. } | Event::TurnEnded { .. } | Event::Checked { .. } => self.prompts.note_turn(&id),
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
        let rests = self.view.projects.get(&id).is_some_and(|known| !is_at_work(&known.state));
        if rests && self.prompts.after_turn.contains_key(&id) {
            self.read_prompts_soon(&id);
        }
    }

    /// The agents of a run apart that is not isolated can write to the prompt files of the team that shares their folder.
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

    pub(super) fn prompts_on_document(&mut self, name: &str) {
        let id = name.strip_prefix(DOCUMENT).map(ProjectId::from);
        if let Some(id) = id.filter(|id| self.prompts.seen.contains_key(id)) {
            self.read_prompts_soon(&id);
        }
    }

    /// The marks are read before the project. The other way round, another process's step could pair an old prompt
    /// with a new mark, which would pass for a prompt that has to be written to its file.
    fn marks_and_project(&mut self, id: &ProjectId) -> Result<Marks, Msg> {
        let marks = self.store.document(&format!("{DOCUMENT}{id}"))?;
        self.reload_project(id).map(|()| marks)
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

    /// Lets the prompt be handed over again, since it did not arrive or the agent has another chat.
    pub(super) fn forget_handed(&mut self, id: &ProjectId, agent: &AgentId) -> Result<(), Msg> {
        if self.view.prompt_files(id, agent).is_none_or(|prompt_files| prompt_files.mark.handed.is_none()) {
            return Ok(());
        }
        self.store.update_document(&format!("{DOCUMENT}{id}"), |marks: &mut Marks| {
            marks.entry(agent.clone()).and_modify(|mark| mark.handed = None);
        })?;
        if let Some(shown) = self.view_mut().prompt_files.get_mut(id) {
            Arc::make_mut(shown).entry(agent.clone()).and_modify(|files| files.mark.handed = None);
        }
        Ok(())
    }

    fn stop_watching_prompts(&self, id: &ProjectId) {
        let watcher = self.prompts.watcher.clone();
        let handle = self.handle.clone();
        let id = id.clone();
        self.handle.tokio.spawn_blocking(move || watcher.watch(&handle, &id, None));
    }

    fn on_prompt_files(&mut self, paths: &[PathBuf]) {
        for (id, project) in &self.prompts.seen {
            let root = prompts::root(&project.folder);
            if paths.contains(&root) {
                self.prompts.replaced.insert(id.clone());
            }
            if paths.iter().any(|path| path.starts_with(&root)) && self.prompts.being_saved.insert(id.clone()) {
                let id = id.clone();
                self.handle.then(tokio::time::sleep(SAVING), move |runtime, ()| {
                    runtime.prompts.being_saved.remove(&id);
                    runtime.read_prompts_soon(&id);
                });
            }
        }
    }
}
