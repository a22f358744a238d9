//! What Codex asks of its client: each request is put to the user, or refused with a note.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::protocol::{
    Elicitation, FieldKind, FilePermissions, Form, FormField, ModelQuestion, Origin, Permissions, Place, ServerRequest,
    Wish,
};
use super::server::Server;
use crate::backend::{ChatEvent, Error, Event};
use crate::base::text::same_name;
use crate::base::{ChatId, Msg, TurnId};
use crate::model::chat::{Asks, Question, Request, Response};
use crate::msg;

static NEXT_ID: AtomicU64 = AtomicU64::new(1);

/// A request that waits for the user.
pub struct Open {
    pub wire_id: Value,
    pub chat: ChatId,
    pub turn: Option<TurnId>,
    kind: Kind,
}

enum Kind {
    Approval,
    /// With the permissions that were asked for.
    Permissions(Value),
    Questions,
    Form(Form),
    Visit,
}

impl Server {
    pub fn on_request(&self, wire_id: Value, method: &str, params: Value) {
        let understood = ServerRequest::read(method, params).and_then(|request| self.understand(request));
        let Some((origin, kind, asks)) = understood else {
            self.write(
                &json!({"id": wire_id, "error": {"code": -32601, "message": "This client cannot answer that."}}),
            );
            return (self.sink)(Event::Note(msg!("codex-request-refused", method = method)));
        };
        let Origin { thread_id: chat, turn_id: turn, reason } = origin;
        if matches!(kind, Kind::Approval | Kind::Permissions(_))
            && self.held(&chat, |held| held.declines_approvals) == Some(true)
            && let Ok(result) = kind.result(&Response::Decline)
        {
            self.write(&json!({"id": wire_id, "result": result}));
            return self.tell(&chat, ChatEvent::ToolFailed(msg!("codex-approval-declined", subject = asks.subject())));
        }
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        self.state().requests.insert(id, Open { wire_id, chat: chat.clone(), turn: turn.clone(), kind });
        self.tell(&chat, ChatEvent::Request(Request { id, chat: chat.clone(), turn, reason, asks }));
    }

    /// `None` for a request that we cannot show, or that comes from a chat which is not ours.
    fn understand(&self, request: ServerRequest) -> Option<(Origin, Kind, Asks)> {
        let ServerRequest { mut origin, wish } = request;
        if !self.holds(&origin.thread_id) {
            return None;
        }
        let (kind, asks) = match wish {
            // The command is shown with its shell, since that is what would run.
            Wish::Command { command, cwd, network_approval_context } => {
                let address = network_approval_context.map(|target| format!("{}://{}", target.protocol, target.host));
                let lines: Vec<String> = address.into_iter().chain(command).collect();
                (Kind::Approval, Asks::Command { command: lines.join("\n"), folder: cwd })
            }
            Wish::Patch { item_id } => {
                let changes =
                    self.held(&origin.thread_id, |held| held.running.as_ref()?.patches.get(&item_id).cloned());
                (Kind::Approval, Asks::Files { changes: changes?? })
            }
            Wish::Permissions { permissions: wanted } => {
                let asks = permissions(&Permissions::deserialize(&wanted).ok()?);
                (Kind::Permissions(wanted), asks)
            }
            Wish::Questions { questions } => {
                (Kind::Questions, Asks::Questions(questions.into_iter().map(question).collect()))
            }
            Wish::Elicitation { server_name, message, mode } => {
                origin.reason = Some(format!("{server_name}: {message}"));
                elicitation(mode)
            }
        };
        Some((origin, kind, asks))
    }

    pub async fn respond(&self, request: u64, response: Response) -> Result<(), Error> {
        let (open, result) = {
            let requests = &mut self.state().requests;
            let open = requests.get(&request).ok_or_else(Error::request_closed)?;
            let result = open.kind.result(&response).map_err(Error::refused)?;
            (requests.remove(&request).ok_or_else(Error::request_closed)?, result)
        };
        self.tell(&open.chat, ChatEvent::RequestClosed(request));
        // Only an approval has a reply that ends the turn. The others must not let it go on meanwhile.
        if response == Response::Cancel && !matches!(open.kind, Kind::Approval) {
            self.interrupt(&open.chat).await?;
        }
        self.write(&json!({"id": open.wire_id, "result": result}));
        Ok(())
    }

    pub fn close_requests(&self, which: impl Fn(&Open) -> bool) {
        let closed: Vec<(u64, Open)> = self.state().requests.extract_if(|_, open| which(open)).collect();
        for (id, open) in closed {
            self.tell(&open.chat, ChatEvent::RequestClosed(id));
        }
    }
}

impl Kind {
    fn result(&self, response: &Response) -> Result<Value, Msg> {
        let answers = if let Response::Answers(answers) = response { answers.as_slice() } else { &[] };
        Ok(match (self, response) {
            (Kind::Approval, Response::Accept) => json!({"decision": "accept"}),
            (Kind::Approval, Response::AcceptForChat) => json!({"decision": "acceptForSession"}),
            (Kind::Approval, Response::Cancel) => json!({"decision": "cancel"}),
            (Kind::Approval, _) => json!({"decision": "decline"}),
            (Kind::Permissions(wanted), Response::Accept) => json!({"permissions": wanted, "scope": "turn"}),
            (Kind::Permissions(wanted), Response::AcceptForChat) => json!({"permissions": wanted, "scope": "session"}),
            (Kind::Permissions(_), _) => json!({"permissions": {}}),
            (Kind::Questions, _) => {
                let answers = answers.iter().map(|(id, answer)| (id.clone(), json!({"answers": [answer]})));
                json!({"answers": answers.collect::<Map<_, _>>()})
            }
            (Kind::Form(_) | Kind::Visit, Response::Decline) => json!({"action": "decline"}),
            (Kind::Form(_) | Kind::Visit, Response::Cancel) => json!({"action": "cancel"}),
            (Kind::Visit, _) => json!({"action": "accept"}),
            (Kind::Form(form), _) => json!({"action": "accept", "content": filled_form(form, answers)?}),
        })
    }
}

fn permissions(wanted: &Permissions) -> Asks {
    let files = &wanted.file_system;
    Asks::Permissions {
        read: paths_with_access(files, &files.read, "read"),
        write: paths_with_access(files, &files.write, "write"),
        network: wanted.network.enabled == Some(true),
    }
}

/// Codex names a path in a plain list, among the entries, or in both.
fn paths_with_access(files: &FilePermissions, listed: &[PathBuf], access: &str) -> Vec<PathBuf> {
    let mut paths = listed.to_vec();
    for entry in files.entries.iter().filter(|entry| entry.access == access) {
        let path = match &entry.path {
            Place::Path { path } => path.clone(),
            Place::GlobPattern { pattern } => pattern.into(),
            Place::Special { value } => value.to_string().into(),
        };
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    paths
}

fn question(asked: ModelQuestion) -> Question {
    Question {
        id: asked.id,
        text: asked.question,
        options: asked.options.iter().map(|option| option.label.clone()).collect(),
        notes: asked.options.into_iter().filter_map(|option| Some((option.label, option.description?))).collect(),
        secret: asked.is_secret,
    }
}

fn elicitation(wanted: Elicitation) -> (Kind, Asks) {
    match wanted {
        Elicitation::Url { url } => (Kind::Visit, Asks::Visit { url }),
        Elicitation::Form { requested_schema: form } => {
            let questions = form.fields.iter().map(|(id, field)| Question {
                id: id.clone(),
                text: label(id, field),
                options: choices(field).into_iter().map(|(label, _)| label).collect(),
                ..Question::default()
            });
            let asks = Asks::Questions(questions.collect());
            (Kind::Form(form), asks)
        }
    }
}

fn label(id: &str, field: &FormField) -> String {
    let title = field.title.as_deref().unwrap_or(id);
    match &field.description {
        Some(description) => format!("{title}: {description}"),
        None => title.to_owned(),
    }
}

/// What a form's field offers: each label and its value.
fn choices(field: &FormField) -> Vec<(String, Value)> {
    if field.kind == FieldKind::Boolean {
        return [true, false].map(|value| (value.to_string(), value.into())).into();
    }
    let field = field.items.as_deref().unwrap_or(field);
    let titled = field.one_of.iter().map(|choice| (choice.title.clone(), choice.value.clone()));
    let plain = field.values.iter().enumerate().map(|(index, value)| {
        let label = field.enum_names.get(index).unwrap_or(value);
        (label.clone(), value.as_str().into())
    });
    titled.chain(plain).collect()
}

/// The answers in the types that the form wants.
fn filled_form(form: &Form, answers: &[(String, String)]) -> Result<Map<String, Value>, Msg> {
    let mut content = Map::new();
    for (id, field) in &form.fields {
        let unfit = || msg!("codex-answer-unfit", field = label(id, field));
        let answer = answers.iter().find(|(answered, _)| answered == id).map_or("", |(_, answer)| answer.trim());
        let choices = choices(field);
        let chosen = |answer: &str| choices.iter().find(|(label, _)| same_name(label, answer)).map(|it| it.1.clone());
        let value = match field.kind {
            _ if answer.is_empty() && !form.required.contains(id) => continue,
            _ if answer.is_empty() => field.default.clone(),
            FieldKind::Array => {
                chosen(answer).map(|one| json!([one])).or_else(|| answer.split(',').map(chosen).collect())
            }
            _ if !choices.is_empty() => chosen(answer),
            FieldKind::Integer => answer.parse::<i64>().ok().map(Value::from),
            FieldKind::Number => answer.replace(',', ".").parse().ok().map(Value::Number),
            FieldKind::Boolean | FieldKind::Text => Some(answer.into()),
        };
        content.insert(id.clone(), value.ok_or_else(unfit)?);
    }
    Ok(content)
}
