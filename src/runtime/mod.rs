//! The one loop that owns the program's state: it takes a command or an event, commits, acts, and publishes the view.

mod activity;
mod agents;
mod auto_start;
mod awake;
mod background;
pub mod backlog;
pub mod changes;
pub mod chats;
mod checks;
mod codex;
mod demo;
mod driver;
mod editing;
mod effects;
mod ended_runs;
pub mod estimate;
mod event;
mod extension;
pub mod file_work;
mod handle;
mod hidden_window;
mod isolated;
mod items;
mod left_orders;
mod listing;
pub mod log;
pub mod log_files;
mod long_waits;
pub mod manager;
mod notifications;
mod projects;
mod prompts;
pub mod queue;
mod records;
pub mod rehearsal;
pub mod runs;
mod sandbox;
mod starting;
mod turn_limit;
mod versions;
mod view;
mod watching;
mod window;
mod workflows;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::Instant;

pub use activity::Activity;
pub use agents::{Origin, Owner};
pub use auto_start::{AutoStart, Question};
pub use awake::Awake;
pub use background::BackgroundCommand;
pub use chats::Asked;
pub use checks::RunningCheck;
pub use editing::read_workflow_file;
pub use extension::{Extension, Host, RunFolders};
pub use handle::{Entries, Handle, Pending};
pub use hidden_window::{HiddenWindow, recall_hidden_window};
pub use isolated::Setup;
pub use listing::{Folder, ListedChat, Listing};
pub use long_waits::LongWaits;
pub use prompts::{PromptDraft, PromptFiles, first_name};
pub use starting::{RunRequest, WorkflowChoice, new_run_id, read_text};
pub use versions::{KeptBefore, Version};
pub use view::{ProjectView, View};
pub use watching::{Completion, Copied, PasteAccess, SILENCE, Seen};
pub use workflows::IfNameTaken;

use self::event::{Event, LoggedEvent};
pub use crate::backend::codex::WindowsSandbox;
use crate::base::{Msg, ProjectId, Time};
use crate::journal::Entry;
use crate::model::backend::BackendId;
use crate::msg;
use crate::project::files::unwritable;
use crate::store::Store;

/// How often the store is read for other processes' changes.
const POLL: Duration = Duration::from_millis(250);

/// How long the end waits for work on prompt files, whose drive may not answer.
const ENDING_PATIENCE: Duration = Duration::from_secs(10);

pub fn now() -> Time {
    chrono::Utc::now().timestamp_millis()
}

/// Twelve random hexadecimal digits, for an ID.
pub fn random_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()[..12].to_owned()
}

#[derive(Clone)]
pub struct Options {
    /// Our data folder.
    pub home: PathBuf,
    /// Where Codex is. It goes before the setting and the search.
    pub codex_program: Option<PathBuf>,
    /// Variables for Codex, on top of this process's.
    pub codex_env: Vec<(OsString, OsString)>,
    /// Called when there is something new to show. `None` without a window: then no approval can be asked for, and
    /// nothing is loaded or started until it is needed.
    pub window: Option<Arc<dyn Fn() + Send + Sync>>,
    pub extension: Arc<dyn Extension>,
}

impl Options {
    /// By `CODEX_ORCHESTRATOR_HOME` and `CODEX_BIN`, without a window.
    pub fn from_env(extension: Arc<dyn Extension>) -> Self {
        let path = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let home = path("CODEX_ORCHESTRATOR_HOME")
            .unwrap_or_else(|| dirs::data_local_dir().unwrap_or_default().join("codex-orchestrator"));
        let home = std::path::absolute(&home).unwrap_or(home);
        Self { home, codex_program: path("CODEX_BIN"), codex_env: Vec::new(), window: None, extension }
    }
}

/// The running loop. Dropping it ends the loop and Codex.
pub struct Service {
    pub handle: Handle,
    thread: Option<JoinHandle<()>>,
}

impl Service {
    /// Opens the store and starts the loop. The first view is complete when this returns; Codex is not waited for.
    pub fn start(options: Options) -> Result<Self, Msg> {
        crate::store::private::make_folder(&options.home).map_err(|cause| unwritable(&options.home, cause))?;
        let store = Arc::new(Store::open(&options.home.join(crate::store::FILE))?);
        let no_threads = |cause: std::io::Error| msg!("runtime-unstartable", cause = cause.to_string());
        let tokio = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
        let tokio = tokio.map_err(no_threads)?;
        let (sender, mut events) = mpsc::unbounded_channel();
        let (publisher, view) = watch::channel(Arc::default());
        let extension = options.extension.clone();
        let activity = Activity::unattended();
        let handle = Handle { sender, view, tokio: tokio.handle().clone(), wakes: false, extension, activity };
        let mut runtime = {
            let _inside = tokio.enter();
            let mut runtime = Runtime::new(options, store, handle.clone(), publisher);
            runtime.begin()?;
            runtime
        };
        runtime.publish();
        let thread = std::thread::Builder::new().name("runtime".into()).spawn(move || {
            crate::files::blocking::forbid_on_this_thread();
            tokio.block_on(runtime.run(&mut events));
            drop((runtime, events));
            tokio.shutdown_background();
        });
        Ok(Self { handle: Handle { wakes: true, ..handle }, thread: Some(thread.map_err(no_threads)?) })
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.handle.finish_queueing();
        self.handle.finish_archiving();
        self.handle.sender.send(Event::End).ok();
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}

type EventSender = mpsc::UnboundedSender<Event>;

/// Each feature keeps its state in a field here, and its part of the view in a field of [`View`].
struct Runtime {
    options: Options,
    store: Arc<Store>,
    handle: Handle,
    view: View,
    publisher: watch::Sender<Arc<View>>,
    view_changed: bool,
    /// Whether the window has to be woken after this batch.
    wake: bool,
    /// They are sent after the next view. Each gives its error back if nobody waits for it any more.
    replies: Vec<Box<dyn FnOnce() -> Option<Msg> + Send>>,
    listeners: Vec<mpsc::UnboundedSender<(ProjectId, Arc<Entry>)>>,
    /// The store's revision that the view has caught up with.
    revision: u64,
    /// When the end was asked for.
    ending_since: Option<Instant>,
    chats: chats::ChatService,
    checks: checks::Checks,
    background: background::Background,
    backends: codex::Backends,
    drivers: driver::Drivers,
    turn_limit: turn_limit::TurnLimit,
    queues: queue::Queues,
    ended_runs: ended_runs::EndedRuns,
    agents: agents::Agents,
    listings: listing::Listings,
    notifications: notifications::Notifications,
    quota_meter: estimate::QuotaMeter,
    prompts: prompts::Prompts,
    watching: watching::Watching,
}

impl Runtime {
    fn new(options: Options, store: Arc<Store>, handle: Handle, publisher: watch::Sender<Arc<View>>) -> Self {
        Self {
            chats: chats::ChatService::default(),
            checks: checks::Checks::default(),
            background: background::Background::default(),
            backends: codex::Backends::default(),
            drivers: driver::Drivers::default(),
            turn_limit: turn_limit::TurnLimit::default(),
            queues: queue::Queues::default(),
            ended_runs: ended_runs::EndedRuns::default(),
            agents: agents::Agents::default(),
            listings: listing::Listings::default(),
            notifications: notifications::Notifications::default(),
            quota_meter: estimate::QuotaMeter::default(),
            prompts: prompts::Prompts::default(),
            watching: watching::Watching::default(),
            options,
            store,
            handle,
            view: View::default(),
            publisher,
            view_changed: true,
            wake: false,
            replies: Vec::new(),
            listeners: Vec::new(),
            revision: 0,
            ending_since: None,
        }
    }

    // The hooks below are where features are told what happens.

    /// Once, before the first view. It must be quick: start slow work as a task.
    fn begin(&mut self) -> Result<(), Msg> {
        self.verify_store();
        self.load_drafts()?;
        self.tell_extension(|extension, host| extension.begin(host));
        self.load_watches()?;
        self.load_all()?;
        self.follow_codex_setting();
        Ok(())
    }

    fn on_backend(&mut self, backend: BackendId, event: &crate::backend::Event) {
        self.track_link(backend, event);
        self.listing_on_backend(backend, event);
        self.watching_on_backend(event);
        self.background_on_backend(backend, event);
        self.drive_on_backend(backend, event);
        self.chats_on_backend(backend, event);
    }

    /// After a new journal entry, of this process or another, has been committed.
    fn on_entry(&mut self, project: &ProjectId, entry: &Arc<Entry>) {
        self.notify_on_entry(project, entry);
        self.meter_quota_on_entry(project, entry);
        self.prompts_on_entry(project, entry);
        self.chats_on_entry(entry);
        self.tell_extension(|extension, host| extension.on_entry(host, project));
        self.listeners.retain(|listener| listener.send((project.clone(), entry.clone())).is_ok());
        self.queues_on_entry(project, entry);
    }

    /// After a project has come into the view, changed there, or left it.
    fn on_project(&mut self, project: &ProjectId) {
        self.prompts_on_project(project);
    }

    /// After a stored document may have changed, in this process or another.
    fn on_document(&mut self, name: &str) -> Result<(), Msg> {
        self.tell_extension(|extension, host| extension.on_document(host, name));
        self.prompts_on_document(name);
        self.watching_on_document(name)?;
        self.queues_on_document(name)?;
        self.reload_settings(name)?;
        self.follow_codex_setting();
        Ok(())
    }

    /// Four times a second. It must cost nothing while nothing happens.
    fn on_poll(&mut self) {
        self.catch_up();
        self.chats_on_poll();
        self.drive_on_poll();
        self.drop_ended_runs();
        self.background_on_poll();
        self.watching_on_poll();
        self.tell_extension(|extension, host| extension.on_poll(host));
    }

    fn on_batch_end(&mut self) {
        // First, so that no child run is let go that may go on, and again for what has changed since.
        self.drive_items();
        self.watch_drivers();
        self.share_free_turns();
        self.drive_items();
        self.advance_queues();
        self.cancel_unwanted_checks();
        self.cancel_unwanted_preparations();
        self.publish();
    }

    async fn run(&mut self, events: &mut mpsc::UnboundedReceiver<Event>) {
        let _long_waits = self.show_long_waits();
        let mut next_poll = Instant::now();
        let mut batch = Vec::new();
        loop {
            let due = self.drivers.deadline().map(|due| Duration::from_millis((due - now()).max(0) as u64));
            let until = due.map_or(next_poll, |due| next_poll.min(Instant::now() + due.min(POLL)));
            tokio::time::timeout_at(until, events.recv_many(&mut batch, 256)).await.ok();
            if let Some(millis) = self.drivers.time_asleep() {
                batch.insert(0, Event::Slept(millis));
            }
            if Instant::now() >= next_poll {
                next_poll = Instant::now() + POLL;
                batch.push(Event::Poll);
            }
            batch.extend(self.drivers.due().map(Event::Deadline));
            batch.push(Event::BatchEnded);
            for event in batch.drain(..) {
                self.handle_event(event);
                if self.may_end() {
                    return self.end().await;
                }
            }
        }
    }

    fn handle_event(&mut self, event: Event) {
        let logged = LoggedEvent::begin(&event);
        match event {
            Event::Backend(backend, event) => self.on_backend(backend, &event),
            Event::Order { project, order, sender } => self.on_order(&project, order, sender),
            Event::Command(work) | Event::Finished(work) => (work.run)(self),
            Event::Deadline(project) => self.on_deadline(&project),
            Event::Slept(millis) => self.on_waking(millis),
            Event::Poll => self.on_poll(),
            Event::BatchEnded => self.on_batch_end(),
            Event::End => self.ending_since = Some(Instant::now()),
        }
        logged.end();
    }

    /// The reading of the prompt files after the last turn is waited for. Without it, the next process would take what
    /// an agent has written there for the user's change.
    fn may_end(&mut self) -> bool {
        self.ending_since.is_some_and(|since| self.prompts.is_idle() || since.elapsed() > ENDING_PATIENCE)
    }

    async fn end(&mut self) {
        self.save_drafts(true);
        self.shut_down_backends().await;
        self.end_extension().await;
        self.notifications.finish().await;
    }

    /// The view, to be changed. Every call makes the window paint again.
    fn view_mut(&mut self) -> &mut View {
        self.view_changed = true;
        &mut self.view
    }

    /// Shows an error that has no better place.
    fn notice(&mut self, msg: Msg) {
        tracing::warn!(key = %msg.key, "notice");
        if self.view.notices.iter().all(|(_, shown)| *shown != msg) {
            let id = self.view.notices.last().map_or(0, |(id, _)| id + 1);
            self.view_mut().notices.push((id, msg));
        }
    }

    fn reply<T: Send + 'static>(&mut self, to: oneshot::Sender<Result<T, Msg>>, result: Result<T, Msg>, wakes: bool) {
        self.wake |= wakes && !to.is_closed();
        self.replies.push(Box::new(move || match to.send(result) {
            Err(Err(unheard)) => Some(unheard),
            _ => None,
        }));
    }

    fn publish(&mut self) {
        while self.view_changed || !self.replies.is_empty() {
            if std::mem::take(&mut self.view_changed) {
                self.wake = true;
                self.publisher.send_replace(Arc::new(self.view.clone()));
            }
            for unheard in std::mem::take(&mut self.replies).into_iter().filter_map(|reply| reply()) {
                self.notice(unheard);
            }
        }
        if std::mem::take(&mut self.wake)
            && let Some(wake) = &self.options.window
        {
            wake();
        }
    }
}
