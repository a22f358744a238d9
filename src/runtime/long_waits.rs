//! Says so when this process waits long for a file that another one is writing.

use std::path::Path;
use std::sync::Arc;

use super::Runtime;
use crate::base::Msg;
use crate::msg;
use crate::store::waiting::{self, Listener, LongWait};

/// The number of the notice. It is only in the published view, so it needs none that can be dismissed.
const NOTICE: u64 = u64::MAX;

/// Listens until it is dropped.
pub struct LongWaits {
    _listener: Arc<Listener>,
}

impl LongWaits {
    /// Gives `say` a message as each long wait begins.
    pub fn listen(say: impl Fn(&Msg) + Send + Sync + 'static) -> Self {
        Self::with(Arc::new(move |path, wait| {
            if wait == LongWait::Began {
                say(&message(path));
            }
        }))
    }

    fn with(listener: Arc<Listener>) -> Self {
        waiting::listen(&listener);
        Self { _listener: listener }
    }
}

fn message(path: &Path) -> Msg {
    msg!("store-waiting", path = path)
}

impl Runtime {
    /// The loop itself may be what waits, so the notice is put into the published view past it.
    pub(super) fn show_long_waits(&self) -> Option<LongWaits> {
        let wake = self.options.window.clone()?;
        let publisher = self.publisher.clone();
        let folders = [Some(self.options.home.clone()), self.options.extension.data_folder().ok()];
        Some(LongWaits::with(Arc::new(move |path, wait| {
            if !folders.iter().flatten().any(|folder| path.starts_with(folder)) {
                return;
            }
            publisher.send_modify(|view| {
                let notices = &mut Arc::make_mut(view).notices;
                notices.retain(|(id, _)| *id != NOTICE);
                if wait == LongWait::Began {
                    notices.push((NOTICE, message(path)));
                }
            });
            wake();
        })))
    }
}
