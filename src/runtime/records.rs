//! Keeps the view's projects and settings in step with the store, and changes them there.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Handle, Pending, ProjectView, Runtime, now, random_id};
use crate::base::{Lang, Msg, ProjectId};
use crate::journal::Event;
use crate::journal::run::RunRecord;
use crate::model::project::{Access, Project, WriteScope, folder_key, unknown_project};
use crate::model::settings::Settings;
use crate::project::folder;
use crate::store::Change;
use crate::workflow::Workflow;
use crate::{i18n, msg};

const SETTINGS: &str = "settings";

const TIDYING_PAUSE: std::time::Duration = std::time::Duration::from_secs(6 * 60 * 60);

impl Handle {
    /// The project of a folder, if it has one.
    pub fn find_project(&self, folder: PathBuf) -> Pending<Option<ProjectId>> {
        self.task(|handle| async move {
            let folder = handle.blocking(move || folder::canonical(&folder)).await?;
            handle.with(move |runtime| runtime.find_project(&folder_key(&folder))).await
        })
    }

    /// Brings a project, or the workplace of a run apart, into the view.
    pub fn load_project(&self, id: ProjectId) -> Pending<ProjectView> {
        self.with(move |runtime| runtime.project(&id))
    }

    /// The project of a folder, made if need be. `write` is remembered. Gives `None`, and makes nothing, for a new
    /// folder that holds files while `write` is not given.
    pub fn open_project(&self, folder: PathBuf, write: Option<WriteScope>) -> Pending<Option<ProjectId>> {
        self.task(|handle| async move {
            if let Some(id) = handle.find_project(folder.clone()).await? {
                return handle.with(move |runtime| runtime.set_write_scope(&id, write).map(|()| Some(id))).await;
            }
            let look = handle.blocking(move || {
                let folder = folder::canonical(&folder)?;
                let needs_choice = write.is_none() && folder::holds_files(&folder)?;
                Ok((!needs_choice).then_some(folder))
            });
            let Some(folder) = look.await? else { return Ok(None) };
            handle.with(move |runtime| runtime.make_project(folder, write.unwrap_or_default()).map(Some)).await
        })
    }

    /// Erases the texts and files of all that has been deleted.
    pub fn erase_deleted(&self) -> Pending<()> {
        self.beside_the_loop(|store, _| store.erase_deleted())
    }

    /// Changes the stored settings, so that another window's changes are kept.
    pub fn update_settings(&self, change: impl FnOnce(&mut Settings) + Send + 'static) -> Pending<()> {
        self.with(move |runtime| {
            runtime.store.update_document(SETTINGS, change)?;
            runtime.on_document(SETTINGS)
        })
    }
}

impl Runtime {
    /// The language for a new project.
    pub(super) fn language(&self) -> Lang {
        self.view.settings.language.unwrap_or_else(i18n::system_language)
    }

    /// The project, which comes into the view if it is not there yet.
    pub(super) fn project(&mut self, id: &ProjectId) -> Result<ProjectView, Msg> {
        if !self.view.projects.contains_key(id) {
            self.reload_project(id)?;
        }
        self.view.projects.get(id).cloned().ok_or_else(unknown_project)
    }

    /// Stores a new project. If its folder already has one, that one is the result.
    pub(super) fn add_project(&mut self, project: &Project) -> Result<ProjectId, Msg> {
        let id = self.store.write(|writer| writer.add_project(project))?;
        self.reload_project(&id)?;
        Ok(id)
    }

    /// Stores a run apart that has not begun, and gives its workplace.
    pub(super) fn add_run(&mut self, run: &RunRecord, workflow: &Workflow, task: &str) -> Result<Arc<Project>, Msg> {
        self.store.write(|writer| writer.add_run(run, workflow, task))?;
        Ok(self.project(&run.project)?.project)
    }

    /// Changes the stored project in one transaction, so that another process's changes are kept. An error from
    /// `change` leaves it as it was.
    pub(super) fn update_project<T>(
        &mut self,
        id: &ProjectId,
        change: impl FnOnce(&mut Project) -> Result<T, Msg>,
    ) -> Result<T, Msg> {
        let value = self.store.write(|writer| {
            let mut project = writer.project(id)?;
            let value = project.edit(change)?;
            writer.put_project(&project).map(|()| value)
        })?;
        self.reload_project(id)?;
        Ok(value)
    }

    /// Adds a line to the project's log.
    pub(super) fn log(&mut self, id: &ProjectId, msg: Msg, problem: bool) {
        let written = self.store.write(|writer| writer.append(id, vec![(None, Event::Note { msg, problem })], now()));
        if let Err(error) = written.and_then(|_| self.reload_project(id)) {
            self.notice(error);
        }
    }

    fn find_project(&mut self, folder_key: &str) -> Result<Option<ProjectId>, Msg> {
        let found = self.store.read(|reader| reader.project_at(folder_key))?;
        found.map(|id| self.project(&id).map(|_| id)).transpose()
    }

    fn set_write_scope(&mut self, id: &ProjectId, write: Option<WriteScope>) -> Result<(), Msg> {
        let known = self.project(id)?;
        let Some(write) = write.filter(|write| *write != known.project.access.write) else { return Ok(()) };
        // The run's next turn would begin in another folder than its last one, and in another sandbox.
        if known.state.goes_on_by_itself() {
            return Err(msg!("projects-scope-locked").bad_input());
        }
        self.update_project(id, |project| {
            project.access.write = write;
            Ok(())
        })
    }

    fn make_project(&mut self, folder: PathBuf, write: WriteScope) -> Result<ProjectId, Msg> {
        let project = Project {
            id: random_id().into(),
            name: folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned(),
            folder,
            lang: self.language(),
            access: Access { write, ..Access::default() },
            ..Project::default()
        };
        self.add_project(&project)
    }

    /// Checks the whole file beside the loop, if that is due. Damage stops all writing.
    pub(super) fn verify_store(&self) {
        if !self.store.needs_verifying() {
            return self.tidy_store();
        }
        let store = self.store.clone();
        self.handle.then(self.handle.blocking(move || store.verify()), |runtime, verified| match verified {
            Ok(()) => runtime.tidy_store(),
            Err(damage) => runtime.view_mut().store_fault = Some(damage),
        });
    }

    /// Completes a deletion that was cut off, and drops what has piled up. A command would not live long enough.
    fn tidy_store(&self) {
        if self.options.window.is_none() {
            return;
        }
        let handle = self.handle.clone();
        let tidying = async move {
            // A window can stay open for weeks.
            loop {
                let tidied = handle.beside_the_loop(|store, _| store.erase_deleted().and(store.prune(now())));
                if let Err(error) = tidied.await {
                    tracing::warn!(key = %error.key, "the store was not tidied");
                }
                tokio::time::sleep(TIDYING_PAUSE).await;
            }
        };
        self.handle.then(tidying, |_, (): ()| {});
    }

    pub(super) fn load_all(&mut self) -> Result<(), Msg> {
        let (revision, current) = self.store.read(|reader| Ok((reader.revision()?, reader.current_projects()?)))?;
        self.revision = revision;
        self.reload_settings(SETTINGS)?;
        let mut ids: Vec<ProjectId> = self.view.projects.keys().cloned().collect();
        if self.options.window.is_some() {
            ids.extend(current);
        }
        for id in &ids {
            self.reload_project(id)?;
            self.take_orders(id)?;
        }
        self.reload_queues()
    }

    pub(super) fn reload_settings(&mut self, document: &str) -> Result<(), Msg> {
        if document == SETTINGS {
            let settings: Settings = self.store.document(SETTINGS)?;
            if settings != *self.view.settings {
                self.view_mut().settings = Arc::new(settings);
            }
        }
        Ok(())
    }

    /// Takes in what has been written since the last look.
    pub(super) fn catch_up(&mut self) {
        let seen = self.revision;
        let read = self.store.read(|reader| {
            let revision = reader.revision()?;
            let changes = if revision == seen { Some(Vec::new()) } else { reader.changes_after(seen)? };
            Ok((revision, changes))
        });
        let (revision, changes) = match read {
            Ok(read) => read,
            Err(error) => return self.notice_unless_store_fault(error),
        };
        self.revision = revision;
        let Some(changes) = changes else {
            return self.load_all().unwrap_or_else(|error| self.notice_unless_store_fault(error));
        };
        // No change is listed a second time, so one that cannot be taken in must not keep the others out.
        for change in &changes {
            let taken = match change {
                Change::Document(name) => self.on_document(name),
                Change::Project(id) => self.on_project_written(id),
            };
            if let Err(error) = taken {
                self.notice_unless_store_fault(error);
            }
        }
    }

    /// The view shows a fault of the store by itself, and all that fails meanwhile follows from it.
    pub(super) fn notice_unless_store_fault(&mut self, error: Msg) {
        if self.view.store_fault.is_none() {
            self.notice(error);
        }
    }

    fn on_project_written(&mut self, id: &ProjectId) -> Result<(), Msg> {
        self.queues_on_change(id)?;
        if self.view.projects.contains_key(id) || (self.options.window.is_some() && !self.is_unbegun(id)?) {
            self.reload_project(id)?;
            self.take_orders(id)?;
        }
        Ok(())
    }

    /// Reads the project again. The state of a project that is driven here is already the latest.
    pub(super) fn reload_project(&mut self, id: &ProjectId) -> Result<(), Msg> {
        let known = self.view.projects.get(id).cloned();
        let read = self.store.read(|reader| {
            let Some(project) = reader.project(id)? else { return Ok(None) };
            let state = match &known {
                Some(known) if known.driven_here => known.state.clone(),
                _ => Arc::new(reader.state(id, known.as_ref().map(|known| &*known.state))?),
            };
            let last_seq = reader.last_seq(id)?;
            let seen = known.as_ref().map_or(last_seq, |known| known.last_seq);
            let entries = if seen < last_seq { reader.entries(id, seen + 1..=last_seq)? } else { Vec::new() };
            Ok(Some((project, state, last_seq, entries)))
        })?;
        let Some((project, state, last_seq, entries)) = read else {
            if known.is_some() {
                self.view_mut().projects.remove(id);
                self.drivers.forget(id);
                self.on_project(id);
            }
            return Ok(());
        };
        let same = known.as_ref().filter(|known| *known.project == project).map(|known| known.project.clone());
        let changed = same.is_none();
        let driven_here = known.is_some_and(|known| known.driven_here);
        if changed || !driven_here || !entries.is_empty() {
            let project = same.unwrap_or_else(|| Arc::new(project));
            self.view_mut().projects.insert(id.clone(), ProjectView { project, state, last_seq, driven_here });
        }
        if changed {
            self.on_project(id);
        }
        for entry in entries {
            self.on_entry(id, &Arc::new(entry));
        }
        Ok(())
    }
}
