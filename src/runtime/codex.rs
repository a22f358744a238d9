//! The backends, their state in the view, and what the user can do about that state.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Handle, Pending, Runtime, View, now};
use crate::backend::claude::{self, Claude};
use crate::backend::codex::{Codex, Config, WindowsSandbox};
use crate::backend::router::Router;
use crate::backend::simulated::Simulated;
use crate::backend::{Backend, Call, ChatEvent, Event, PATIENCE, Sink};
use crate::base::{ChatId, Msg, ProjectId, RunId};
use crate::engine::Input;
use crate::engine::state::Run;
use crate::model::backend::BackendId;
use crate::model::chat::{Link, Mode, ModelInfo, Outcome, Quota, TurnReport};
use crate::msg;
use crate::workflow::Agent;

#[derive(Default)]
pub(super) struct Backends {
    real: Option<Arc<Router>>,
    /// The program that Codex was told to use.
    codex_program: Option<PathBuf>,
    simulated: Option<Arc<Simulated>>,
    warned: HashMap<ProjectId, Warned>,
}

/// What Codex has warned a project of since its newest run began.
#[derive(Default)]
struct Warned {
    run: Option<RunId>,
    warnings: Vec<Msg>,
}

impl View {
    /// Whether a call to the backend would be answered without starting anything.
    pub fn can_reach(&self, backend: BackendId) -> bool {
        !backend.capabilities().has_link || matches!(self.link, Link::Up(_))
    }

    /// The models that the agent can be given. Those of another provider than Codex's default are not known.
    pub fn models_for(&self, agent: &Agent) -> Arc<Vec<ModelInfo>> {
        let backend = agent.backend.capabilities();
        if backend.fixed_models.is_empty() && agent.destination().uses_quota() {
            return self.models.clone();
        }
        let models = backend.fixed_models.iter().enumerate().map(|(index, name)| ModelInfo {
            id: name.to_string(),
            name: name.to_string(),
            efforts: backend.fixed_efforts.iter().map(|effort| effort.to_string()).collect(),
            is_default: index == 0,
        });
        Arc::new(models.collect())
    }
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

    /// See [`Runtime::backend`].
    #[track_caller]
    pub(super) fn backend(&self, backend: BackendId) -> Pending<Arc<dyn Backend>> {
        self.with(move |runtime| Ok(runtime.backend(backend)))
    }

    pub(super) fn ask_codex<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Codex) -> Call<T> + Send + 'static,
    ) -> Pending<T> {
        self.task(|handle| async move { Ok(handle.with(move |runtime| Ok(call(&runtime.codex()))).await?.await?) })
    }
}

impl Runtime {
    /// For a project's `backend`. It passes each call on to the backend of the agent or chat that it is for.
    pub(super) fn backend(&mut self, backend: BackendId) -> Arc<dyn Backend> {
        if backend.capabilities().does_real_work { self.real() } else { self.simulated() }
    }

    /// For a chat of which the project is not known.
    pub(super) fn backend_of(&mut self, chat: &ChatId) -> BackendId {
        if self.view.projects.values().any(|known| known.project.is_simulated()) && self.simulated().has(chat) {
            BackendId::Simulated
        } else {
            BackendId::default()
        }
    }

    /// A window starts Codex at once, and again when the setting names another one.
    pub(super) fn follow_codex_setting(&mut self) {
        if self.options.window.is_none() {
            return;
        }
        if self.backends.real.is_none() {
            drop(self.codex().ready());
            self.look_for_other_backends();
        } else if self.backends.codex_program != self.codex_program() {
            self.reconnect();
        }
    }

    pub(super) fn track_link(&mut self, backend: BackendId, event: &Event) {
        match event {
            _ if !backend.capabilities().has_link => {}
            Event::Link(link) => {
                if *link != self.view.link {
                    self.view_mut().link = link.clone();
                }
                if matches!(link, Link::Up(_)) && self.options.window.is_some() {
                    self.load_models();
                    self.load_providers();
                }
            }
            Event::Quota(quota) => self.take_quota(quota),
            Event::OtherLimits(limits) => self.view_mut().other_limits = Arc::new(limits.clone()),
            Event::Note(note) => self.pass_on_note(note),
            Event::Chat(chat, ChatEvent::Warning(warning)) => self.log_once(chat, warning, false),
            Event::Chat(chat, ChatEvent::ToolFailed(failure)) => self.log_once(chat, failure, true),
            Event::Chat(chat, ChatEvent::TurnEnded(report)) => self.note_uncounted(chat, report),
            _ => {}
        }
    }

    /// An answer always costs tokens, so one without any comes from a provider that does not report them.
    fn note_uncounted(&mut self, chat: &ChatId, report: &TurnReport) {
        if report.tokens + report.cached > 0 || !matches!(report.outcome, Outcome::Answer(_)) {
            return;
        }
        let has_budget = |run: &Run| run.graph.limits.tokens.is_some();
        let budgeted = self.view.projects.values().filter(|known| known.state.open_run().is_some_and(has_budget));
        // Codex reports none for a review, whatever the provider.
        let mut handoffs =
            budgeted.flat_map(|known| &known.state.handoffs).filter(|handoff| handoff.content.mode != Mode::Review);
        if let Some(handoff) = handoffs.find(|handoff| handoff.chat.as_ref() == Some(chat)) {
            let warning = msg!("provider-counts-nothing", name = &handoff.content.to);
            self.log_once(chat, &warning, true);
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
        if let Some(real) = self.backends.real.take() {
            real.shut_down().await.ok();
        }
    }

    /// Goes into the log of each project that is at work on Codex here, or else straight to the user.
    fn pass_on_note(&mut self, note: &Msg) {
        let at_work = self
            .view
            .projects
            .values()
            .filter(|known| known.driven_here && known.project.backend.capabilities().has_link);
        let at_work: Vec<ProjectId> = at_work.map(|known| known.project.id.clone()).collect();
        if at_work.is_empty() {
            self.notice(note.clone());
        }
        for project in &at_work {
            self.log(project, note.clone(), true);
        }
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
        self.real().codex.clone()
    }

    fn real(&mut self) -> Arc<Router> {
        if let Some(real) = &self.backends.real {
            return real.clone();
        }
        let program = self.codex_program();
        self.backends.codex_program.clone_from(&program);
        let home = &self.options.home;
        let env = &self.options.codex_env;
        let sink = self.sink(BackendId::default());
        let codex = Codex::new(
            Config { program, env: env.clone(), folder: home.join("codex"), patience: PATIENCE },
            sink.clone(),
        );
        let claude =
            Claude::new(claude::Config { env: env.clone(), folder: home.join("claude"), patience: PATIENCE }, sink);
        self.backends.real.insert(Arc::new(Router { codex: Arc::new(codex), claude })).clone()
    }

    pub(super) fn simulated(&mut self) -> Arc<Simulated> {
        let folder = self.options.home.join("demo/chats");
        let sink = self.sink(BackendId::Simulated);
        self.backends.simulated.get_or_insert_with(|| Arc::new(Simulated::new(folder, sink))).clone()
    }

    fn sink(&self, backend: BackendId) -> Sink {
        let sender = self.handle.sender.clone();
        Arc::new(move |event| {
            sender.send(super::Event::Backend(backend, Box::new(event))).ok();
        })
    }

    fn codex_program(&self) -> Option<PathBuf> {
        let setting = self.view.settings.codex_program.clone().filter(|path| !path.as_os_str().is_empty());
        self.options.codex_program.clone().or(setting)
    }

    /// Nothing waits for the result, since the view's link shows it.
    fn reconnect(&mut self) {
        let program = self.codex_program();
        drop(self.codex().reconnect(program.clone()));
        self.backends.codex_program = program;
        self.look_for_other_backends();
    }

    fn look_for_other_backends(&mut self) {
        let installed = self.real().others_installed();
        self.handle.then(installed, |runtime, installed| {
            if let Some(installed) = installed.ok().filter(|installed| *installed != runtime.view.other_backends) {
                runtime.view_mut().other_backends = installed;
            }
        });
    }

    fn load_providers(&mut self) {
        let providers = self.codex().providers();
        self.handle.then(providers, |runtime, providers| match providers {
            Ok(providers) if providers != *runtime.view.providers => runtime.view_mut().providers = Arc::new(providers),
            Ok(_) => {}
            Err(error) => tracing::warn!(key = %error.msg.key, "Codex's providers were not listed"),
        });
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
