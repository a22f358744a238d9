//! Keeps the work on one project's prompt files, which is done beside the loop, in the order in which it was asked for.

use std::collections::HashMap;

use tokio::sync::oneshot::{self, error::TryRecvError};

use crate::base::{Msg, ProjectId};
use crate::runtime::{Handle, Pending};

/// For each project, the end of its newest piece of work.
#[derive(Default)]
pub(super) struct WorkQueues(HashMap<ProjectId, oneshot::Receiver<()>>);

/// A place in a project's queue. Later work waits until it is dropped.
pub(super) struct Place {
    earlier: Option<oneshot::Receiver<()>>,
    _under_way: oneshot::Sender<()>,
}

impl WorkQueues {
    pub(super) fn join(&mut self, project: &ProjectId) -> Place {
        let (under_way, end) = oneshot::channel();
        Place { earlier: self.0.insert(project.clone(), end), _under_way: under_way }
    }

    pub(super) fn are_empty(&mut self) -> bool {
        self.0.retain(|_, end| end.try_recv() == Err(TryRecvError::Empty));
        self.0.is_empty()
    }
}

impl Place {
    pub(super) async fn reached(mut self) -> Self {
        if let Some(earlier) = self.earlier.take() {
            earlier.await.ok();
        }
        self
    }
}

impl Handle {
    /// Like [`Handle::task`], after all earlier work on the project's prompt files.
    #[track_caller]
    pub(super) fn in_prompt_order<T: Send + 'static, F>(
        &self,
        project: ProjectId,
        work: impl FnOnce(Handle, ProjectId) -> F + Send + 'static,
    ) -> Pending<T>
    where
        F: Future<Output = Result<T, Msg>> + Send + 'static,
    {
        let id = project.clone();
        let place = self.with(move |runtime| Ok(runtime.prompts.queues.join(&id)));
        self.task(|handle| async move {
            let _place = place.await?.reached().await;
            work(handle, project).await
        })
    }
}
