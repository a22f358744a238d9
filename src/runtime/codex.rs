//! The backends, their state in the view, and what the user can do about that state.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::{Handle, Pending, Runtime, now};
use crate::backend::codex::{Codex, Config, WindowsSandbox};
use crate::backend::simulated::Simulated;
use crate::backend::{Backend, Call, ChatEvent, Event, Sink};
use crate::base::{ChatId, Msg, ProjectId, RunId};
use crate::engine::Input;
use crate::engine::state::Run;
use crate::model::chat::{Link, Quota};

/// Long enough for Codex to load a very long chat from a slow disk.
const PATIENCE: Duration = Duration::from_secs(90);

#[derive(Default)]
pub(super) struct Backends {
    /// With the program that it was told to use.
    codex: Option<(Arc<Codex>, Option<PathBuf>)>,
    simulated: Option<Arc<Simulated>>,
    warned: HashMap<ProjectId, Warned>,
}

/// What Codex has warned a project of since its newest run began.
#[derive(Default)]
struct Warned {
    run: Option<RunId>,
    warnings: Vec<Msg>,
}

impl Handle {
    /// Looks for Codex again and starts it anew. Turns that this cuts off go on afterwards.
    pub fn reconnect(&self) -> Pending<()> {
        self.with(|runtime| {
            runtime.reconnect();
            Ok(())
        })
    }

    /// Gives the page to open. The view's link says when the user has signed in there.
    pub fn sign_in(&self) -> Pending<String> {
        self.ask_codex(Codex::sign_in)
    }

    /// Runs Codex's own set-up of its Windows sandbox to its end.
    pub fn set_up_sandbox(&self, mode: WindowsSandbox) -> Pending<()> {
        self.ask_codex(move |codex| codex.set_up_sandbox(mode))
    }

    fn ask_codex<T: Send + 'static>(&self, call: impl FnOnce(&Codex) -> Call<T> + Send + 'static) -> Pending<T> {
        self.task(|handle| async move { Ok(handle.with(move |runtime| Ok(call(&runtime.codex()))).await?.await?) })
    }
}

impl Runtime {
    /// The simulated backend if `demo`, else Codex.
    pub(super) fn backend(&mut self, demo: bool) -> Arc<dyn Backend> {
        if demo { self.simulated() } else { self.codex() }
    }

    /// A window starts Codex at once, and again when the setting names another one.
    pub(super) fn follow_codex_setting(&mut self) {
        match &self.backends.codex {
            _ if self.options.window.is_none() => {}
            None => drop(self.codex().ready()),
            Some((_, program)) if *program != self.codex_program() => self.reconnect(),
            Some(_) => {}
        }
    }

    pub(super) fn track_link(&mut self, demo: bool, event: &Event) {
        match event {
            _ if demo => {}
            Event::Link(link) => {
                if *link != self.view.link {
                    self.view_mut().link = link.clone();
                }
                if matches!(link, Link::Up(_)) && self.options.window.is_some() {
                    self.load_models();
                }
            }
            Event::Quota(quota) => self.take_quota(quota),
            Event::Note(note) => self.note(note),
            Event::Chat(chat, ChatEvent::Warning(warning)) => self.log_once(chat, warning, false),
            Event::Chat(chat, ChatEvent::ToolFailed(failure)) => self.log_once(chat, failure, true),
            _ => {}
        }
    }

    fn take_quota(&mut self, quota: &Quota) {
        let before = std::mem::replace(&mut self.view_mut().quota, quota.clone());
        let is_relieved = |run: &Run| {
            let reserve = run.graph.limits.reserve_percent.unwrap_or(0);
            let is_low = |quota: &Quota| quota.low_until(reserve, now()).is_some();
            run.quota_wait.is_some() && is_low(&before) && !is_low(quota)
        };
        let relieved = self.view.projects.values().filter(|known| known.state.open_run().is_some_and(is_relieved));
        for id in relieved.map(|known| known.project.id.clone()).collect::<Vec<ProjectId>>() {
            self.feed(&id, Input::QuotaBack);
        }
    }

    pub(super) async fn shut_down_backends(&mut self) {
        if let Some(simulated) = self.backends.simulated.take() {
            simulated.shut_down().await.ok();
        }
        if let Some((codex, _)) = self.backends.codex.take() {
            codex.shut_down().await.ok();
        }
    }

    /// Goes into the log of each project that is at work on Codex here, or else straight to the user.
    fn note(&mut self, note: &Msg) {
        let at_work = self.view.projects.values().filter(|known| known.driven_here && !known.project.demo);
        let at_work: Vec<ProjectId> = at_work.map(|known| known.project.id.clone()).collect();
        if at_work.is_empty() {
            self.notice(note.clone());
        }
        at_work.iter().for_each(|project| self.log(project, note.clone(), true));
    }

    /// Goes into the log of the project that works in the chat, once in each run.
    fn log_once(&mut self, chat: &ChatId, warning: &Msg, problem: bool) {
        let holder = self.drivers.active.iter().find(|(_, driver)| driver.chats.contains(chat));
        let Some(project) = holder.map(|(project, _)| project.clone()) else { return };
        let run = self.view.projects.get(&project).and_then(|known| Some(known.state.run.as_ref()?.id.clone()));
        let warned = self.backends.warned.entry(project.clone()).or_default();
        if warned.run != run {
            *warned = Warned { run, warnings: Vec::new() };
        }
        if !warned.warnings.contains(warning) {
            warned.warnings.push(warning.clone());
            self.log(&project, warning.clone(), problem);
        }
    }

    pub(super) fn codex(&mut self) -> Arc<Codex> {
        if let Some((codex, _)) = &self.backends.codex {
            return codex.clone();
        }
        let program = self.codex_program();
        let env = self.options.codex_env.clone();
        let folder = self.options.home.join("codex");
        let codex = Codex::new(Config { program: program.clone(), env, folder, patience: PATIENCE }, self.sink(false));
        self.backends.codex.insert((Arc::new(codex), program)).0.clone()
    }

    pub(super) fn simulated(&mut self) -> Arc<Simulated> {
        let folder = self.options.home.join("demo/chats");
        let sink = self.sink(true);
        self.backends.simulated.get_or_insert_with(|| Arc::new(Simulated::new(folder, sink))).clone()
    }

    fn sink(&self, demo: bool) -> Sink {
        let handle = self.handle.clone();
        Arc::new(move |event| handle.post(move |runtime| runtime.on_backend(demo, event)))
    }

    fn codex_program(&self) -> Option<PathBuf> {
        let setting = self.view.settings.codex_program.clone().filter(|path| !path.as_os_str().is_empty());
        self.options.codex_program.clone().or(setting)
    }

    /// The link tells how it went.
    fn reconnect(&mut self) {
        let codex = self.codex();
        let program = self.codex_program();
        drop(codex.reconnect(program.clone()));
        self.backends.codex = Some((codex, program));
    }

    fn load_models(&mut self) {
        let models = self.codex().models();
        self.handle.then(models, |runtime, models| match models {
            Ok(models) if models != *runtime.view.models => runtime.view_mut().models = Arc::new(models),
            Ok(_) => {}
            Err(error) => tracing::warn!(key = %error.msg.key, "Codex's models were not listed"),
        });
    }
}
