//! What Codex asks of the user: shown until it is answered, or declined at once with a line in the log.

use std::sync::Arc;

use crate::backend::{ChatEvent, Event};
use crate::base::text::excerpt;
use crate::base::{AgentId, ChatId, Msg, ProjectId, Time};
use crate::engine::state::AgentState;
use crate::model::backend::BackendId;
use crate::model::chat::{Asks, Request, Response};
use crate::model::items::ItemState;
use crate::model::order::Order;
use crate::msg;
use crate::runtime::notifications::NotificationKind;
use crate::runtime::{Handle, Pending, ProjectView, Runtime, View, now};

#[derive(Debug)]
pub struct Asked {
    pub request: Request,
    pub project: Option<ProjectId>,
    pub agent: Option<AgentId>,
    /// The name of whoever asks.
    pub name: String,
    pub since: Time,
    backend: BackendId,
}

impl Asked {
    /// The request in a sentence.
    pub fn msg(&self) -> Msg {
        let name = &self.name;
        match &self.request.asks {
            Asks::Command { .. } => msg!("request-command", name = name),
            Asks::Files { .. } => msg!("request-files", name = name),
            Asks::Permissions { .. } => msg!("request-permissions", name = name),
            Asks::Questions(questions) if questions.is_empty() => msg!("request-tool", name = name),
            Asks::Questions(_) => msg!("request-questions", name = name),
            Asks::Visit { .. } => msg!("request-visit", name = name),
        }
    }

    /// What it is about, for the log.
    fn subject(&self) -> String {
        match (&self.request.asks, &self.request.reason) {
            (Asks::Questions(questions), Some(reason)) if questions.is_empty() => excerpt(reason, 160),
            (asks, _) => asks.subject(),
        }
    }

    /// For the log, since Codex keeps neither in the chat. Secrets are left out.
    fn with_answers(&self, answers: &[(String, String)]) -> String {
        let Asks::Questions(questions) = &self.request.asks else { return String::new() };
        let lines = answers.iter().filter_map(|(id, answer)| {
            let question = questions.iter().find(|question| question.id == *id && !question.secret)?;
            Some(format!("{} → {}", excerpt(&question.text, 160), excerpt(answer, 160)))
        });
        lines.collect::<Vec<_>>().join("; ")
    }
}

impl View {
    /// How the agent stands in the project, or in the most pressing of the items and attempts that run for it.
    pub fn agent_state(&self, project: &ProjectView, agent: &AgentId) -> AgentState {
        let items = project.state.open_run().into_iter().flat_map(|run| run.items());
        let running = items.filter(|item| item.state == ItemState::Running);
        let children = running.filter_map(|item| self.projects.get(&item.run.workplace()));
        let states = std::iter::once(project).chain(children).map(|known| self.own_state(known, agent));
        let most_pressing = states.min_by_key(|state| match state {
            AgentState::NeedsYou => 0,
            AgentState::Working { .. } => 1,
            AgentState::Error(_) => 2,
            AgentState::Queued { .. } => 3,
            AgentState::Waiting | AgentState::Forwarded => 4,
        });
        most_pressing.unwrap_or(AgentState::Waiting)
    }

    /// One of the project's isolated runs in which the agent has a turn under way.
    pub fn copy_worked_in(&self, project: &ProjectId, agent: &AgentId) -> Option<&ProjectView> {
        let mut isolated =
            self.projects.values().filter(|known| !known.project.is_listed() && known.project.owner() == project);
        isolated.find(|run| matches!(self.agent_state(run, agent), AgentState::Working { .. }))
    }

    /// What the engine says, unless Codex waits for the user on the agent's behalf.
    fn own_state(&self, project: &ProjectView, agent: &AgentId) -> AgentState {
        let asks = |asked: &Arc<Asked>| {
            asked.agent.as_ref() == Some(agent) && asked.project.as_ref() == Some(&project.project.id)
        };
        if self.requests.iter().any(asks) { AgentState::NeedsYou } else { project.state.agent_state(agent) }
    }
}

impl Handle {
    /// Answers one of [`View::requests`]. It stays open if the answer does not fit the question.
    pub fn respond(&self, asked: Arc<Asked>, response: Response) -> Pending<()> {
        let request = asked.msg();
        let subject = asked.subject();
        let ends_turn = response == Response::Cancel;
        let for_chat = (response == Response::AcceptForChat).then(|| asked.request.clone());
        let line = match &response {
            Response::Accept | Response::AcceptForChat => {
                msg!("request-log-allowed", request = request, subject = subject)
            }
            Response::Decline | Response::Cancel => msg!("request-log-declined", request = request, subject = subject),
            Response::Answers(answers) => {
                msg!("request-log-answered", name = &asked.name, answers = asked.with_answers(answers))
            }
        };
        self.task(|handle| async move {
            let project = asked.project.clone();
            let call = handle.with(move |runtime| {
                // The engine takes up a turn that ends without its order.
                if ends_turn && let (Some(project), Some(agent)) = (&asked.project, &asked.agent) {
                    runtime.order(project, Order::Interrupt(agent.clone()))?;
                }
                Ok(runtime.backend(asked.backend).respond(asked.request.id, response))
            });
            call.await?.await.or_else(|error| if ends_turn { Ok(()) } else { Err(error) })?;
            handle.post(move |runtime| {
                runtime.chats.allowed.extend(for_chat);
                if let Some(project) = project {
                    runtime.log(&project, line, false);
                }
            });
            Ok(())
        })
    }
}

impl Runtime {
    pub(super) fn requests_on_backend(&mut self, backend: BackendId, event: &Event) {
        let goes = |asked: &Asked| match event {
            Event::Lost => asked.backend == backend,
            Event::Chat(_, ChatEvent::RequestClosed(id)) => asked.backend == backend && asked.request.id == *id,
            Event::Chat(chat, ChatEvent::TurnEnded(report)) => {
                asked.request.chat == *chat && asked.request.turn.as_ref() == Some(&report.turn)
            }
            _ => false,
        };
        if self.view.requests.iter().any(|asked| goes(asked)) {
            self.view_mut().requests.retain(|asked| !goes(asked));
        }
        let Event::Chat(chat, ChatEvent::Request(request)) = event else { return };
        let (project, agent, name) = self.asker(chat);
        let asked = Asked { request: request.clone(), project, agent, name, since: now(), backend };
        let owner = asked.project.as_ref().and_then(|id| self.view.projects.get(id));
        let forbidden = owner.is_some_and(|known| known.project.access.decline_approvals);
        let request_msg = asked.msg();
        let subject = asked.subject();
        let is_allowed = |allowed: &Request| allowed.chat == *chat && allowed.asks.covers(&request.asks);
        let allowed = !forbidden && self.chats.allowed.iter().any(is_allowed);
        let line = if allowed {
            msg!("request-log-still-allowed", request = request_msg, subject = subject)
        } else if self.options.window.is_none() {
            msg!("request-log-no-window", request = request_msg, subject = subject)
        } else if forbidden && !matches!(&request.asks, Asks::Questions(questions) if !questions.is_empty()) {
            msg!("request-log-forbidden", request = request_msg, subject = subject)
        } else {
            if let Some(project) = &asked.project {
                let run = owner.and_then(|known| known.state.open_run()).map(|run| run.id.clone());
                self.notify_user(NotificationKind::NeedsYou, project, run.as_ref(), &request_msg);
            }
            return self.view_mut().requests.push(Arc::new(asked));
        };
        match &asked.project {
            Some(project) => self.log(project, line, !allowed),
            None => tracing::warn!(key = %line.key, "request answered unasked"),
        }
        let response = if allowed { Response::AcceptForChat } else { Response::Decline };
        let call = self.backend(backend).respond(request.id, response);
        self.handle.then(call, |_, _| {});
    }

    /// Whose turn runs in the chat.
    fn asker(&self, chat: &ChatId) -> (Option<ProjectId>, Option<AgentId>, String) {
        let found = self.view.projects.values().filter(|known| known.driven_here).find_map(|known| {
            let mut at_work = known.state.handoffs.iter().filter(|handoff| handoff.is_under_way());
            let content = &at_work.find(|handoff| handoff.chat.as_ref() == Some(chat))?.content;
            Some((Some(known.project.id.clone()), Some(content.agent.clone()), content.to.clone()))
        });
        found.unwrap_or_else(|| (None, None, "Codex".to_owned()))
    }
}
