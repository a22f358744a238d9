//! What Codex asks of its client: each request is put to the user, or refused with a note.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Map, Value, json};

use super::read::{list, optional, strings, text};
use super::server::Server;
use crate::backend::{ChatEvent, Error, Event, Trouble};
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
    /// With the form's schema, which is null for a page to visit.
    Form(Value),
}

impl Server {
    pub fn on_request(&self, wire_id: Value, method: &str, params: Value) {
        let chat = ChatId::from(text(&params["threadId"]));
        let patch = self.held(&chat, |held| held.running.as_ref()?.patches.get(text(&params["itemId"])).cloned());
        let known = patch.and_then(|patch| match method {
            "item/commandExecution/requestApproval" => Some((Kind::Approval, command(&params))),
            "item/fileChange/requestApproval" => Some((Kind::Approval, Asks::Files { changes: patch? })),
            "item/permissions/requestApproval" => {
                Some((Kind::Permissions(params["permissions"].clone()), permissions(&params["permissions"])))
            }
            "item/tool/requestUserInput" => {
                Some((Kind::Questions, Asks::Questions(list(&params["questions"]).iter().map(question).collect())))
            }
            "mcpServer/elicitation/request" => elicitation(&params),
            _ => None,
        });
        let Some((kind, asks)) = known else {
            self.write(
                &json!({"id": wire_id, "error": {"code": -32601, "message": "This client cannot answer that."}}),
            );
            return (self.sink)(Event::Note(msg!("codex-request-refused", method = method)));
        };
        if matches!(kind, Kind::Approval | Kind::Permissions(_))
            && self.held(&chat, |held| held.declines_approvals) == Some(true)
            && let Ok(result) = kind.result(&Response::Decline)
        {
            self.write(&json!({"id": wire_id, "result": result}));
            return self.tell(&chat, ChatEvent::ToolFailed(msg!("codex-approval-declined", subject = asks.subject())));
        }
        let reason = match optional(&params["serverName"]) {
            Some(tool) => Some(format!("{tool}: {}", text(&params["message"]))),
            None => optional(&params["reason"]),
        };
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let turn = params["turnId"].as_str().map(TurnId::from);
        self.state().requests.insert(id, Open { wire_id, chat: chat.clone(), turn: turn.clone(), kind });
        self.tell(&chat, ChatEvent::Request(Request { id, chat: chat.clone(), turn, reason, asks }));
    }

    pub async fn respond(&self, request: u64, response: Response) -> Result<(), Error> {
        let refused = |msg| Error { kind: Trouble::Refused, msg };
        let (open, result) = {
            let requests = &mut self.state().requests;
            let open = requests.get(&request).ok_or_else(Error::request_closed)?;
            let result = open.kind.result(&response).map_err(refused)?;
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
            (Kind::Form(_), Response::Decline) => json!({"action": "decline"}),
            (Kind::Form(_), Response::Cancel) => json!({"action": "cancel"}),
            (Kind::Form(Value::Null), _) => json!({"action": "accept"}),
            (Kind::Form(schema), _) => json!({"action": "accept", "content": filled_form(schema, answers)?}),
        })
    }
}

/// The command is shown with its shell, since that is what would run.
fn command(params: &Value) -> Asks {
    let network = &params["networkApprovalContext"];
    let address = optional(&network["host"]).map(|host| format!("{}://{host}", text(&network["protocol"])));
    let command = address.into_iter().chain(optional(&params["command"])).collect::<Vec<_>>().join("\n");
    Asks::Command { command, folder: optional(&params["cwd"]).map(PathBuf::from) }
}

fn permissions(wanted: &Value) -> Asks {
    let files = &wanted["fileSystem"];
    let paths = |access: &str| {
        let mut paths = strings(&files[access]);
        for entry in list(&files["entries"]).iter().filter(|entry| entry["access"] == access) {
            let place = &entry["path"];
            let named = optional(&place["path"]).or(optional(&place["pattern"]));
            let path = named.unwrap_or_else(|| place["value"].to_string());
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
        paths.into_iter().map(PathBuf::from).collect()
    };
    Asks::Permissions { read: paths("read"), write: paths("write"), network: wanted["network"]["enabled"] == true }
}

fn question(question: &Value) -> Question {
    let options = || list(&question["options"]).iter();
    let note = |option: &Value| Some((optional(&option["label"])?, optional(&option["description"])?));
    Question {
        id: text(&question["id"]).into(),
        text: text(&question["question"]).into(),
        options: options().filter_map(|option| optional(&option["label"])).collect(),
        notes: options().filter_map(note).collect(),
        secret: question["isSecret"] == true,
    }
}

fn elicitation(params: &Value) -> Option<(Kind, Asks)> {
    match text(&params["mode"]) {
        "url" => Some((Kind::Form(Value::Null), Asks::Visit { url: text(&params["url"]).into() })),
        "form" => {
            let schema = &params["requestedSchema"];
            let questions = fields(schema).map(|(id, field)| Question {
                id: id.clone(),
                text: label(id, field),
                options: choices(field).into_iter().map(|(label, _)| label).collect(),
                ..Question::default()
            });
            Some((Kind::Form(schema.clone()), Asks::Questions(questions.collect())))
        }
        _ => None,
    }
}

fn fields(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn label(id: &str, field: &Value) -> String {
    let title = optional(&field["title"]).unwrap_or_else(|| id.into());
    optional(&field["description"]).map_or(title.clone(), |description| format!("{title}: {description}"))
}

/// What a form's field offers: each label and its value.
fn choices(field: &Value) -> Vec<(String, Value)> {
    if field["type"] == "boolean" {
        return [true, false].map(|value| (value.to_string(), value.into())).into();
    }
    let field = field.get("items").unwrap_or(field);
    let titled = list(&field["oneOf"]).iter().chain(list(&field["anyOf"]));
    let titled = titled.map(|choice| (text(&choice["title"]).into(), choice["const"].clone()));
    let plain = list(&field["enum"]).iter().enumerate();
    let plain = plain.map(|(at, value)| (field["enumNames"][at].as_str().unwrap_or(text(value)).into(), value.clone()));
    titled.chain(plain).collect()
}

/// The answers in the types that the form wants.
fn filled_form(schema: &Value, answers: &[(String, String)]) -> Result<Map<String, Value>, Msg> {
    let mut content = Map::new();
    for (id, field) in fields(schema) {
        let unfit = || msg!("codex-answer-unfit", field = label(id, field));
        let answer = answers.iter().find(|(answered, _)| answered == id).map_or("", |(_, answer)| answer.trim());
        let choices = choices(field);
        let chosen = |answer: &str| choices.iter().find(|(label, _)| same_name(label, answer)).map(|it| it.1.clone());
        let value = match text(&field["type"]) {
            _ if answer.is_empty() && !strings(&schema["required"]).contains(id) => continue,
            _ if answer.is_empty() => field.get("default").filter(|default| !default.is_null()).cloned(),
            "array" => chosen(answer).map(|one| json!([one])).or_else(|| answer.split(',').map(chosen).collect()),
            _ if !choices.is_empty() => chosen(answer),
            "integer" => answer.parse::<i64>().ok().map(Value::from),
            "number" => answer.replace(',', ".").parse().ok().map(Value::Number),
            _ => Some(answer.into()),
        };
        content.insert(id.clone(), value.ok_or_else(unfit)?);
    }
    Ok(content)
}
