//! Carries out the engine's effects, and turns what the backends report into its inputs.

use std::collections::VecDeque;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::sandbox::{self, admit_attachments};
use super::{Runtime, now};
use crate::backend::{Call, ChatEvent, Error, Event, FirstTurn, Message, TurnSetup};
use crate::base::{ChatId, Lang, Msg, ProjectId, TurnId};
use crate::engine::watchdog::Sign;
use crate::engine::{Effect, Input, Outgoing, Reply, Way};
use crate::i18n;
use crate::model::backend::BackendId;
use crate::model::chat::{Body, Link, Trouble};
use crate::model::project::Project;
use crate::project::{files, folder};

fn refused<T: Send + 'static>(msg: Msg) -> Call<T> {
    Box::pin(std::future::ready(Err(Error { kind: Trouble::Refused, msg })))
}

/// A project's effects that have not begun. While one's files are being prepared beside the loop the later ones wait,
/// since a look at a chat or an interruption must never overtake the message.
#[derive(Default)]
pub(super) struct EffectQueue {
    waiting: VecDeque<Effect>,
    /// The ticket of the effect that is being prepared.
    preparing: Option<u64>,
}

impl EffectQueue {
    pub(super) fn extend(&mut self, effects: Vec<Effect>) {
        self.waiting.extend(effects);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.preparing.is_none() && self.waiting.is_empty()
    }

    fn take_next(&mut self) -> Option<Effect> {
        if self.preparing.is_some() { None } else { self.waiting.pop_front() }
    }
}

impl Runtime {
    pub(super) fn carry_out_effects(&mut self, id: &ProjectId) {
        while let Some(effect) = self.drivers.active.get_mut(id).and_then(|driver| driver.effects.take_next()) {
            self.act(id, effect);
        }
    }

    /// Does an effect's work on files beside the loop, and then the rest of it in the loop.
    fn prepare<T: Send + 'static>(
        &mut self,
        id: &ProjectId,
        ticket: u64,
        work: impl FnOnce() -> Result<T, Msg> + Send + 'static,
        finish: impl FnOnce(&mut Runtime, &ProjectId, Result<T, Msg>) + Send + 'static,
    ) {
        let Some(driver) = self.drivers.active.get_mut(id) else { return };
        driver.effects.preparing = Some(ticket);
        let id = id.clone();
        self.handle.then(self.handle.spawn_blocking(work), move |runtime, prepared| {
            // A project that was given up meanwhile is recovered as after a crash, and must not get this message too.
            let driver = runtime.drivers.active.get_mut(&id);
            if driver.and_then(|driver| driver.effects.preparing.take_if(|own| *own == ticket)).is_some() {
                finish(runtime, &id, prepared);
                runtime.carry_out_effects(&id);
            }
        });
    }

    fn act(&mut self, id: &ProjectId, effect: Effect) {
        let Some(project) = self.view.projects.get(id).map(|view| view.project.clone()) else { return };
        let backend = self.backend(project.backend);
        match effect {
            Effect::Send(outgoing) => {
                self.hold(id, &outgoing.chat);
                if outgoing.way == Way::Turn {
                    self.start_turn(id, project, *outgoing);
                } else {
                    self.send_without_setup(id, &project, *outgoing);
                }
            }
            Effect::MakeChat { ticket, fork: Some(chat), .. } => self.await_chat(id, ticket, backend.fork(&chat, None)),
            Effect::MakeChat { ticket, name, fork: None, internal, copy, destination, model } => {
                let plan = if internal {
                    Ok(self.diagnosis_sandbox(project))
                } else {
                    self.latest_runs_sandbox(project, copy)
                };
                let make_sandbox = move || plan?.make();
                self.prepare(id, ticket, make_sandbox, move |runtime, id, sandbox| {
                    let call = sandbox.map_or_else(refused, |sandbox| {
                        backend.create_for(&name, FirstTurn { destination, model, sandbox, without_tools: internal })
                    });
                    runtime.await_chat(id, ticket, call);
                });
            }
            Effect::CopyChat { ticket, name, copy } => {
                let name = match copy.source.last_turn {
                    Some(_) => i18n::text_in(project.lang, &crate::msg!("runs-fork-name", name = name)),
                    None => name,
                };
                self.await_chat(id, ticket, backend.copy(copy, &name));
            }
            Effect::Look { ticket, chat, message } => {
                self.hold(id, &chat);
                self.reply_to(id, backend.look(&chat, &message), move |reply| Input::Looked { ticket, reply });
            }
            Effect::Check { ticket, command, seconds, copy } => {
                let timeout = Duration::from_secs(seconds.into());
                let plan = self.latest_runs_sandbox(project.clone(), copy);
                let make_sandbox = move || plan?.make();
                self.prepare(id, ticket, make_sandbox, move |runtime, id, sandbox| match sandbox {
                    Ok(sandbox) => runtime.start_check(&project, ticket, command, sandbox, timeout),
                    Err(msg) => runtime.reply_to(id, refused(msg), move |reply| Input::Checked { ticket, reply }),
                });
            }
            Effect::Files(task) => self.work_on_files(project, *task),
            Effect::Verify { handoff, file, copy } => {
                let id = id.clone();
                let look = self.handle.blocking(move || Ok(is_present(&project.working_in(copy.as_ref()), &file)));
                self.handle.then(look, move |runtime, present| {
                    runtime.feed(&id, Input::Verified { handoff, present: present == Ok(true) });
                });
            }
            // The engine reads the chat if an interruption does not end the turn.
            Effect::Interrupt { chat } => {
                self.handle.tokio.spawn(backend.interrupt(&chat));
            }
            // A chat that cannot be archived, as when another client has opened it, is left in the list.
            Effect::Archive { chat } => self.reply_to(id, backend.archive(&chat), |_| Input::Archived { chat }),
        }
    }

    fn start_turn(&mut self, id: &ProjectId, project: Arc<Project>, outgoing: Outgoing) {
        let plan = if outgoing.internal {
            Ok(self.diagnosis_sandbox(project.clone()))
        } else {
            self.sandbox(project.clone(), outgoing.run.clone(), outgoing.copy.clone())
        };
        let backend = self.backend(project.backend);
        let ticket = outgoing.ticket;
        let chat = outgoing.chat.clone();
        let paste = self.paste_to_plain_chat(id, &chat);
        let is_in_project = paste.is_none() && !outgoing.internal;
        let can_ask_user = self.options.window.is_some() && !project.access.decline_approvals;
        let set_up = move || -> Result<(Message, TurnSetup), Msg> {
            write_long_texts(&outgoing.files)?;
            let mut sandbox = plan?.make()?;
            sandbox.read_only |= outgoing.read_only;
            sandbox.also_writable.extend(outgoing.also_writable);
            admit_attachments(&mut sandbox, &outgoing.attachments);
            let approvals = can_ask_user && !sandbox.read_only;
            let Outgoing { id, text, attachments, destination, mode, context, quoted, model, effort, schema, .. } =
                outgoing;
            let mut setup = TurnSetup { destination, mode, sandbox, approvals, context, quoted, model, effort, schema };
            if is_in_project {
                let context = sandbox::context(&project.working_in(outgoing.copy.as_ref()), &setup);
                setup.context.extend(context);
            }
            Ok((Message { id, text, attachments }, setup))
        };
        self.prepare(id, ticket, set_up, move |runtime, id, prepared| {
            let call = prepared.map_or_else(refused, |(message, setup)| match paste {
                Some(content) => super::watching::send_in_own_folder(backend, chat, content, message, setup),
                None => backend.send(&chat, message, setup),
            });
            runtime.reply_to(id, call, move |reply| Input::Sent { ticket, reply });
        });
    }

    /// For the ways that start no turn with a sandbox of ours.
    fn send_without_setup(&mut self, id: &ProjectId, project: &Project, outgoing: Outgoing) {
        let backend = self.backend(project.backend);
        let Outgoing { ticket, chat, way, files, .. } = outgoing;
        let message = Message { id: outgoing.id, text: outgoing.text, attachments: outgoing.attachments };
        let write = move || write_long_texts(&files);
        self.prepare(id, ticket, write, move |runtime, id, written| {
            let call = written.map_or_else(refused, |()| match way {
                Way::Compact => backend.compact(&chat),
                Way::Steer(turn) => backend.steer(&chat, &turn, message),
                Way::Queue => backend.enqueue(&chat, message),
                Way::Turn => unreachable!("`start_turn` sends it"),
            });
            runtime.reply_to(id, call, move |reply| Input::Sent { ticket, reply });
        });
    }

    fn await_chat(&self, id: &ProjectId, ticket: u64, call: Call<ChatId>) {
        let id = id.clone();
        self.handle.then(call, move |runtime, reply| {
            if let Ok(chat) = &reply {
                runtime.hold(&id, chat);
            }
            runtime.feed(&id, Input::ChatMade { ticket, reply: reply.map_err(|error| (error.kind, error.msg)) });
        });
    }

    fn hold(&mut self, id: &ProjectId, chat: &ChatId) {
        if let Some(driver) = self.drivers.active.get_mut(id) {
            driver.chats.insert(chat.clone());
        }
    }

    fn reply_to<T: Send + 'static>(
        &self,
        id: &ProjectId,
        call: Call<T>,
        input: impl FnOnce(Reply<T>) -> Input + Send + 'static,
    ) {
        let id = id.clone();
        self.handle.then(call, move |runtime, reply| {
            runtime.feed(&id, input(reply.map_err(|error| (error.kind, error.msg))));
        });
    }

    pub(super) fn drive_on_backend(&mut self, backend: BackendId, event: &Event) {
        let mut inputs = Vec::new();
        for (id, driver) in self.drivers.active.iter_mut().filter(|(_, driver)| driver.backend == backend) {
            let input = match event {
                Event::Lost => Some(Input::Lost),
                Event::Link(Link::Restarting(why)) => {
                    Some(Input::Fault(format!("connector: {}", i18n::text_in(Lang::En, why))))
                }
                Event::Chat(chat, event) if driver.chats.contains(chat) => {
                    if let Some((turn, sign)) = sign_of(event) {
                        driver.watchdog.sign(chat, turn, sign, now());
                    }
                    input_of(chat, event)
                }
                _ => None,
            };
            inputs.extend(input.map(|input| (id.clone(), input)));
        }
        for (id, input) in inputs {
            self.feed(&id, input);
        }
    }
}

fn write_long_texts(texts: &[(PathBuf, String)]) -> Result<(), Msg> {
    texts.iter().filter(|(path, _)| !path.exists()).try_for_each(|(path, text)| files::write(path, text))
}

fn input_of(chat: &ChatId, event: &ChatEvent) -> Option<Input> {
    let chat = chat.clone();
    match event {
        ChatEvent::TurnStarted { .. } => Some(Input::TurnStarted { chat }),
        ChatEvent::Spent { turn, tokens, .. } => Some(Input::Spending { chat, turn: turn.clone(), tokens: *tokens }),
        ChatEvent::Unsaved { cause } => Some(Input::TurnUnsaved { chat, error: cause.clone() }),
        ChatEvent::TurnEnded(report) => Some(Input::TurnEnded { chat, report: report.clone() }),
        ChatEvent::Item { turn, item, done: true } => match &item.body {
            Body::User { message, .. } => Some(Input::Received { chat, turn: turn.clone(), message: message.clone() }),
            Body::Aside { questions, .. } => {
                Some(Input::Asked { chat, turn: turn.clone(), questions: questions.clone() })
            }
            _ => None,
        },
        _ => None,
    }
}

fn sign_of(event: &ChatEvent) -> Option<(Option<&TurnId>, Sign)> {
    Some(match event {
        ChatEvent::TurnStarted { turn } => (Some(turn), Sign::Progress),
        ChatEvent::Delta { turn, item, .. } => (Some(turn), Sign::Output(item.clone())),
        // Codex counts a request's tokens when the calls that it made have returned.
        ChatEvent::Spent { turn, .. } => (Some(turn), Sign::CallsReturned),
        ChatEvent::Item { turn, item, done } => match item.body {
            _ if *done => (Some(turn), Sign::Closed(item.id.clone())),
            Body::Command { .. }
            | Body::Reasoning { .. }
            | Body::Tool { .. }
            | Body::Files { .. }
            | Body::Compaction => (Some(turn), Sign::Opened(item.id.clone())),
            _ => (Some(turn), Sign::Progress),
        },
        ChatEvent::Retrying { turn, .. } => (Some(turn), Sign::Retrying),
        ChatEvent::Request(request) => (None, Sign::Asked(request.id)),
        ChatEvent::RequestClosed(request) => (None, Sign::Answered(*request)),
        _ => return None,
    })
}

/// Whether a required file is there and not blank. The simulated backend writes no files, so there it always is.
fn is_present(project: &Project, file: &str) -> bool {
    let stays_inside =
        Path::new(file).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    project.is_simulated() || (stays_inside && folder::has_content(&project.files_folder().join(file)))
}
