//! Where the state outlasts a crash: the real store on a disk that fails, or, for speed, only its JSON.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use codex_orchestrator::base::RunId;
use codex_orchestrator::engine::state::WorkState;
use codex_orchestrator::journal::Event;
use codex_orchestrator::journal::run::RunRecord;
use codex_orchestrator::model::project::Project;
use codex_orchestrator::store::{StepRecord, Store};
use redb::backends::InMemoryBackend;
use redb::{BackendError, Database, StorageBackend};

pub type Events = Vec<(Option<RunId>, Event)>;

#[derive(Clone, Debug)]
struct Platter {
    bytes: Arc<InMemoryBackend>,
    /// So many more operations succeed.
    left: Arc<AtomicI64>,
}

impl Platter {
    fn wear(&self) -> Result<(), BackendError> {
        if self.left.fetch_sub(1, Relaxed) > 0 { Ok(()) } else { Err(std::io::Error::other("the disk is full").into()) }
    }

    fn open(&self) -> Store {
        self.left.store(i64::MAX, Relaxed);
        Store::on(Database::builder().create_with_backend(self.clone()).expect("it opens")).expect("it is a store")
    }
}

impl StorageBackend for Platter {
    fn len(&self) -> Result<u64, BackendError> {
        self.bytes.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        self.bytes.read(offset, out)
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.wear().and_then(|()| self.bytes.set_len(len))
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        self.wear()
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        self.wear().and_then(|()| self.bytes.write(offset, data))
    }
}

pub struct Disk(Option<(Platter, Store)>);

impl Disk {
    pub fn new(project: &Project, real: bool) -> Self {
        Self(real.then(|| {
            let platter = Platter { bytes: Arc::default(), left: Arc::default() };
            let store = platter.open();
            store.write(|writer| writer.add_project(project)).expect("the disk is sound");
            (platter, store)
        }))
    }

    /// Whether the write is reported as done. With `wear`, the disk fails after so many operations.
    pub fn write<'a>(
        &self,
        project: &Project,
        new_run: Option<&RunRecord>,
        step: impl FnOnce() -> StepRecord<'a>,
        wear: Option<i64>,
    ) -> bool {
        let Some((platter, store)) = &self.0 else { return wear.is_none() };
        platter.left.store(wear.unwrap_or(i64::MAX), Relaxed);
        let written = store.write(|writer| {
            if let Some(run) = new_run {
                writer.add_run(run, &project.workflow, "")?;
            }
            writer.record(project, step())
        });
        written.is_ok()
    }

    /// Opens the store as a new process does.
    pub fn reopen(&mut self) {
        let Some((platter, store)) = self.0.take() else { return };
        // A killed process does not get to close the file.
        platter.left.store(0, Relaxed);
        drop(store);
        let store = platter.open();
        self.0 = Some((platter, store));
    }

    /// `written` is the last state whose write was reported as done.
    pub fn read(&self, project: &Project, written: &WorkState) -> Stored {
        let Some((_, store)) = &self.0 else {
            let mut state: WorkState = serde_json::from_slice(&serde_json::to_vec(written).unwrap()).unwrap();
            state.run.iter_mut().zip(&written.run).for_each(|(read, run)| read.graph = run.graph.clone());
            return Stored { project: None, state, entries: None };
        };
        let id = &project.id;
        let read = store.read(|reader| Ok((reader.project(id)?, reader.state(id, None)?, reader.last_seq(id)?)));
        let (project, state, entries) = read.expect("the store is readable");
        Stored { project, state, entries: Some(entries) }
    }
}

/// What is read of a workplace. Only the real store has its project and its journal.
pub struct Stored {
    pub project: Option<Project>,
    pub state: WorkState,
    pub entries: Option<u64>,
}

/// Whether two states have the same content. A run's graph is otherwise compared by identity.
pub fn same(read: &WorkState, written: &WorkState) -> bool {
    let mut read = read.clone();
    for (read, run) in read.run.iter_mut().zip(&written.run).filter(|(read, run)| **read.graph == **run.graph) {
        read.graph = run.graph.clone();
    }
    read == *written
}
