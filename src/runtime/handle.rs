//! The way into the runtime from other threads. Each feature adds its commands as methods of [`Handle`].

use std::panic::Location;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use tokio::sync::{mpsc, oneshot, watch};

use super::event::{Event, Work};
use super::{Activity, EventSender, Extension, Runtime, View};
use crate::base::{Msg, ProjectId};
use crate::journal::Entry;
use crate::msg;
use crate::store::Store;

#[derive(Clone)]
pub struct Handle {
    pub(super) sender: EventSender,
    pub(super) view: watch::Receiver<Arc<View>>,
    pub(super) tokio: tokio::runtime::Handle,
    /// Whether a reply wakes the window. The runtime's own handle does not.
    pub(super) wakes: bool,
    pub(super) extension: Arc<dyn Extension>,
    /// Where a long command names its steps. Nobody follows it unless it was given to [`Handle::reporting_to`].
    pub(super) activity: Activity,
}

/// The result of a command, once the view shows its effect. Await it, `take` it each frame, or drop it: an error that
/// nobody waits for becomes a notice.
pub struct Pending<T>(pub(super) oneshot::Receiver<Result<T, Msg>>);

/// Journal entries as they are made, by this process or another.
pub type Entries = mpsc::UnboundedReceiver<(ProjectId, Arc<Entry>)>;

impl Handle {
    pub fn view(&self) -> Arc<View> {
        self.view.borrow().clone()
    }

    /// The view, as soon as `wanted` holds for it.
    pub async fn view_when(&self, mut wanted: impl FnMut(&View) -> bool) -> Result<Arc<View>, Msg> {
        let mut view = self.view.clone();
        let found = view.wait_for(|view| wanted(view)).await;
        found.map(|view| view.clone()).map_err(|_| msg!("runtime-ended"))
    }

    /// Every entry from now on, in each project that the view holds.
    pub fn entries(&self) -> Entries {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.post(move |runtime| runtime.listeners.push(sender));
        receiver
    }

    /// Runs a future on the calling thread, which must not be the window's or the runtime's.
    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.tokio.block_on(future)
    }

    /// Shows an error that has no better place.
    pub fn notice(&self, msg: Msg) {
        self.post(|runtime| runtime.notice(msg));
    }

    pub fn dismiss_notice(&self, id: u64) {
        self.post(move |runtime| runtime.view_mut().notices.retain(|(notice, _)| *notice != id));
    }

    /// Runs `work` in the loop, which does nothing else meanwhile: keep it short, and leave files to
    /// [`Handle::blocking`].
    #[track_caller]
    pub(super) fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Runtime) -> Result<T, Msg> + Send + 'static,
    ) -> Pending<T> {
        let (sender, receiver) = oneshot::channel();
        let wakes = self.wakes;
        self.post(move |runtime| {
            let result = work(runtime);
            runtime.reply(sender, result, wakes);
        });
        Pending(receiver)
    }

    /// Runs a command of several steps beside the loop. It gets a handle for its turns in the loop.
    #[track_caller]
    pub(crate) fn task<T: Send + 'static, F>(&self, work: impl FnOnce(Handle) -> F) -> Pending<T>
    where
        F: Future<Output = Result<T, Msg>> + Send + 'static,
    {
        let handle = Handle { wakes: false, ..self.clone() };
        self.reply_when_done(Box::pin(work(handle)))
    }

    /// The work is boxed, so that this is compiled once for each type of result, and not for each command.
    #[track_caller]
    fn reply_when_done<T: Send + 'static>(
        &self,
        work: Pin<Box<dyn Future<Output = Result<T, Msg>> + Send>>,
    ) -> Pending<T> {
        let (sender, receiver) = oneshot::channel();
        let wakes = self.wakes;
        self.then(work, move |runtime, result| runtime.reply(sender, result, wakes));
        Pending(receiver)
    }

    /// Runs work on files, or slow computing, beside the loop.
    #[track_caller]
    pub(crate) fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Msg> + Send + 'static,
    ) -> Pending<T> {
        let caller = Location::caller();
        let (reply, result) = oneshot::channel();
        let events = self.sender.clone();
        let wakes = self.wakes;
        self.on_blocking_thread(Box::new(move || {
            let outcome = work();
            let run = Box::new(move |runtime: &mut Runtime| runtime.reply(reply, outcome, wakes));
            events.send(Event::Finished(Work { caller, run })).ok();
        }));
        Pending(result)
    }

    /// Like [`Handle::blocking`], with the store and our data folder.
    #[track_caller]
    pub(crate) fn beside_the_loop<T: Send + 'static>(
        &self,
        work: impl FnOnce(Arc<Store>, PathBuf) -> Result<T, Msg> + Send + 'static,
    ) -> Pending<T> {
        self.task(|handle| async move {
            let found = handle.with(|runtime| Ok((runtime.store.clone(), runtime.options.home.clone())));
            let (store, data_folder) = found.await?;
            handle.blocking(move || work(store, data_folder)).await
        })
    }

    /// Like [`Handle::blocking`], for [`Handle::then`]: the result does not wait for the next view.
    pub(super) fn spawn_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Msg> + Send + 'static,
    ) -> Pending<T> {
        let (sender, receiver) = oneshot::channel();
        self.on_blocking_thread(Box::new(move || {
            sender.send(work()).ok();
        }));
        Pending(receiver)
    }

    /// The work is boxed for the same reason as in [`Handle::then`].
    fn on_blocking_thread(&self, work: Box<dyn FnOnce() + Send>) {
        self.tokio.spawn_blocking(work);
    }

    /// Awaits `future` beside the loop, and gives its output to `finish` in the loop.
    #[track_caller]
    pub(super) fn then<T: Send + 'static>(
        &self,
        future: impl Future<Output = T> + Send + 'static,
        finish: impl FnOnce(&mut Runtime, T) + Send + 'static,
    ) {
        let caller = Location::caller();
        let sender = self.sender.clone();
        // tokio's code for a task is compiled anew for each type of future. Unboxed, that comes to megabytes.
        let task: Pin<Box<dyn Future<Output = ()> + Send>> = Box::pin(async move {
            let output = future.await;
            let run = Box::new(move |runtime: &mut Runtime| finish(runtime, output));
            sender.send(Event::Finished(Work { caller, run })).ok();
        });
        self.tokio.spawn(task);
    }

    /// Runs `work` in the loop, with no reply. After the loop has ended it does nothing.
    #[track_caller]
    pub(super) fn post(&self, work: impl FnOnce(&mut Runtime) + Send + 'static) {
        self.sender.send(Event::Command(Work { caller: Location::caller(), run: Box::new(work) })).ok();
    }
}

impl<T> Pending<T> {
    /// The result if it has come, which empties `slot`.
    pub fn take(slot: &mut Option<Self>) -> Option<Result<T, Msg>> {
        let result = match slot.as_mut()?.0.try_recv() {
            Err(oneshot::error::TryRecvError::Empty) => return None,
            received => received.unwrap_or_else(|_| Err(msg!("runtime-ended"))),
        };
        *slot = None;
        Some(result)
    }

    /// Blocks until the result is there. For the command line and tests.
    pub fn wait(self) -> Result<T, Msg> {
        self.0.blocking_recv().unwrap_or_else(|_| Err(msg!("runtime-ended")))
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T, Msg>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.0).poll(context).map(|received| received.unwrap_or_else(|_| Err(msg!("runtime-ended"))))
    }
}
