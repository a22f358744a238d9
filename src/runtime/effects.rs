//! Carries out the engine's effects, and turns what the backends report into its inputs.

use std::path::{Component, Path};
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

impl Runtime {
    pub(super) fn act(&mut self, id: &ProjectId, effect: Effect) {
        let Some(project) = self.view.projects.get(id).map(|view| view.project.clone()) else { return };
        let backend = self.backend(project.backend);
        match effect {
            Effect::Send(outgoing) => {
                self.hold(id, &outgoing.chat);
                let ticket = outgoing.ticket;
                let call = self.send(&project, *outgoing);
                self.reply_to(id, call, move |reply| Input::Sent { ticket, reply });
            }
            Effect::MakeChat { ticket, name, fork, internal, copy, destination, model } => {
                let sandbox =
                    if internal { self.diagnosis_sandbox() } else { self.latest_runs_sandbox(&project, copy.as_ref()) };
                let call = match (fork, sandbox) {
                    (Some(chat), _) => backend.fork(&chat, None),
                    (None, Ok(sandbox)) => {
                        backend.create_for(&name, FirstTurn { destination, model, sandbox, without_tools: internal })
                    }
                    (None, Err(msg)) => refused(msg),
                };
                self.await_chat(id, ticket, call);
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
                match self.latest_runs_sandbox(&project, copy.as_ref()) {
                    Ok(sandbox) => self.start_check(&project, ticket, command, sandbox, timeout),
                    Err(msg) => self.reply_to(id, refused(msg), move |reply| Input::Checked { ticket, reply }),
                }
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
            Effect::Interrupt { chat } => drop(self.handle.tokio.spawn(backend.interrupt(&chat))),
            // A chat that cannot be archived, as when another client has opened it, is left in the list.
            Effect::Archive { chat } => self.reply_to(id, backend.archive(&chat), |_| Input::Archived { chat }),
        }
    }

    fn send(&mut self, project: &Project, outgoing: Outgoing) -> Call<()> {
        // This cannot wait in the background: a look at the chat must never overtake the message.
        for (path, text) in outgoing.files.iter().filter(|(path, _)| !path.exists()) {
            if let Err(msg) = files::write(path, text) {
                return refused(msg);
            }
        }
        let Outgoing { chat, way, id, text, attachments, context, quoted, model, effort, schema, .. } = outgoing;
        let backend = self.backend(project.backend);
        let message = Message { id, text, attachments };
        let sandbox = if outgoing.internal {
            self.diagnosis_sandbox()
        } else {
            self.sandbox(project, outgoing.run.as_ref(), outgoing.copy.as_ref())
        };
        match (way, sandbox) {
            (Way::Compact, _) => backend.compact(&chat),
            (Way::Steer(turn), _) => backend.steer(&chat, &turn, message),
            (Way::Queue, _) => backend.enqueue(&chat, message),
            (Way::Turn, Err(msg)) => refused(msg),
            (Way::Turn, Ok(mut sandbox)) => {
                sandbox.read_only |= outgoing.read_only;
                sandbox.also_writable.extend(outgoing.also_writable);
                admit_attachments(&mut sandbox, &message.attachments);
                let approvals =
                    self.options.window.is_some() && !project.access.decline_approvals && !sandbox.read_only;
                let mut setup = TurnSetup {
                    destination: outgoing.destination,
                    sandbox,
                    approvals,
                    context,
                    quoted,
                    model,
                    effort,
                    schema,
                };
                match self.paste_to_plain_chat(&project.id, &chat) {
                    Some(character) => super::watching::send_in_own_folder(backend, chat, character, message, setup),
                    None if outgoing.internal => backend.send(&chat, message, setup),
                    None => {
                        let context = sandbox::context(&project.working_in(outgoing.copy.as_ref()), &setup);
                        setup.context.extend(context);
                        backend.send(&chat, message, setup)
                    }
                }
            }
        }
    }

    fn await_chat(&self, id: &ProjectId, ticket: u64, call: Call<ChatId>) {
        let id = id.clone();
        self.handle.then(call, move |runtime, reply| {
            reply.iter().for_each(|chat| runtime.hold(&id, chat));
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
        inputs.into_iter().for_each(|(id, input)| self.feed(&id, input));
    }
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
