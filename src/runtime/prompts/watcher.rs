//! Lets the window follow other editors. Where a folder cannot be watched, its files are still read whenever the
//! window comes to the front, and before each run.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::base::ProjectId;
use crate::runtime::Handle;

#[derive(Clone, Default)]
pub(super) struct FolderWatcher(Arc<Mutex<Watched>>);

#[derive(Default)]
struct Watched {
    watcher: Option<RecommendedWatcher>,
    roots: HashMap<ProjectId, PathBuf>,
}

impl FolderWatcher {
    /// Watches `root` for the project, or nothing any more. It blocks while the folders are walked.
    pub(super) fn watch(&self, handle: &Handle, id: &ProjectId, root: Option<PathBuf>) {
        let mut watched = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Watched { watcher, roots } = &mut *watched;
        if roots.get(id) == root.as_ref() {
            return;
        }
        if watcher.is_none() {
            *watcher = start(handle.clone());
        }
        let Some(watcher) = watcher else { return };
        if let Some(old) = roots.remove(id) {
            watcher.unwatch(&old).ok();
        }
        if let Some(root) = root.filter(|root| watcher.watch(root, RecursiveMode::Recursive).is_ok()) {
            roots.insert(id.clone(), root);
        }
    }
}

fn start(handle: Handle) -> Option<RecommendedWatcher> {
    let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
            handle.post(move |runtime| runtime.on_prompt_files(&event.paths));
        }
    });
    watcher.inspect_err(|cause| tracing::warn!(%cause, "no file watcher")).ok()
}
