//! Runs a backend's calls: each begins when it is made, and goes on if nobody waits for it.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use tokio::sync::oneshot;

use super::{Call, Error, Trouble};
use crate::base::ChatId;
use crate::msg;

pub(super) struct Calls {
    tokio: tokio::runtime::Handle,
    /// For each chat, the end of its newest call.
    newest: Mutex<HashMap<ChatId, oneshot::Receiver<()>>>,
}

impl Calls {
    pub fn new() -> Self {
        Self { tokio: tokio::runtime::Handle::current(), newest: Mutex::default() }
    }

    pub fn start<T: Send + 'static>(&self, work: impl Future<Output = Result<T, Error>> + Send + 'static) -> Call<T> {
        // Boxed, since tokio's code for a task is compiled anew for each type of future.
        let work: Call<T> = Box::pin(work);
        let task = self.tokio.spawn(work);
        Box::pin(async {
            task.await.unwrap_or_else(|_| Err(Error { kind: Trouble::Unknown, msg: msg!("codex-closed") }))
        })
    }

    /// Its place in the chat's order is taken now, whenever its task is first run.
    pub fn start_in_order<T: Send + 'static>(
        &self,
        chat: &ChatId,
        work: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Call<T> {
        let (under_way, end) = oneshot::channel();
        let earlier = self.newest.lock().unwrap_or_else(PoisonError::into_inner).insert(chat.clone(), end);
        self.start(async move {
            let _under_way = under_way;
            if let Some(earlier) = earlier {
                earlier.await.ok();
            }
            work.await
        })
    }
}
