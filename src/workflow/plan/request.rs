//! What the manager is given to write a plan: the rules, the team as it is, and the output schema.

use serde_json::{Map, Value, json};

use super::{MOST_AGENTS, MOST_STATUSES};
use crate::base::text::excerpt;
use crate::base::{AgentId, Lang};
use crate::i18n::text_in;
use crate::model::schema::one_of;
use crate::msg;
use crate::prompt::wording::fenced;
use crate::workflow::{Kind, Node, Workflow};

/// How much of each agent's prompt the manager is shown.
const PROMPT_CHARACTERS: usize = 400;

/// The message that asks for a plan. `wish` is empty if the chat has said it all.
pub fn request(wish: &str, manager: &AgentId, team: &Workflow, lang: Lang) -> String {
    let rules =
        lang.pick(include_str!("../../../assets/rules/en/plan.md"), include_str!("../../../assets/rules/de/plan.md"));
    let rules = rules
        .replace("{agents}", &MOST_AGENTS.to_string())
        .replace("{statuses}", &MOST_STATUSES.to_string())
        .replace("{manager}", team.agent(manager).map_or("", |manager| &manager.name));
    let specialists = team.agents.iter().filter(|agent| !agent.manager).map(|agent| {
        let start = excerpt(&agent.prompt, PROMPT_CHARACTERS);
        json!({
            "name": agent.name, "role": agent.role, "prompt_begins": start, "statuses": agent.statuses,
            "read_only": agent.read_only,
        })
    });
    let nodes = team.nodes.iter().map(|node| {
        let kind = match node.kind.clone() {
            Kind::Start { .. } => Kind::Start { text: String::new(), source: Default::default() },
            Kind::Agent { agent, .. } => Kind::Agent { agent, file: None },
            kind => kind,
        };
        Node { id: node.id.clone(), kind, pos: None }
    });
    let agents: Vec<Value> = specialists.collect();
    let nodes: Vec<Node> = nodes.collect();
    let present = json!({"statuses": team.statuses, "agents": agents, "nodes": nodes, "wires": team.wires});
    let mut text = format!("{rules}\n{}\n{}", text_in(lang, &msg!("model-plan-team")), fenced(&present.to_string()));
    if let Some(task) = team.task() {
        text += &format!("\n\n{}\n{}", text_in(lang, &msg!("model-plan-task")), fenced(task));
    }
    if !wish.trim().is_empty() {
        text += &format!("\n\n{}\n{wish}", text_in(lang, &msg!("model-plan-wish")));
    }
    text
}

/// An object as the Responses API takes it in strict mode: every field is required, and no other is allowed.
fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let fields: Map<String, Value> = fields.into_iter().map(|(name, field)| (name.to_owned(), field)).collect();
    let required: Vec<&String> = fields.keys().collect();
    json!({"type": "object", "properties": fields, "required": required, "additionalProperties": false})
}

/// The output schema: the workflow file's shape, less what only the user may set.
pub fn schema() -> Value {
    let one = |kind: &str| json!({"type": kind});
    let maybe = |kind: &str| json!({"type": [kind, "null"]});
    let list = |items: Value| json!({"type": "array", "items": items});
    let node = |kind: &str, fields: &[(&str, Value)]| {
        // Strict mode refuses an `anyOf` whose objects begin alike.
        let head = [("kind", one_of(&[kind])), ("id", one("string"))];
        object(head.into_iter().chain(fields.iter().cloned()))
    };
    let times = ["every", "daily", "at"].map(|time| (time, maybe("string")));
    let schedule = [("task", one("string")), ("enabled", one("boolean")), ("once", one("boolean"))];
    let nodes = [
        node("start", &[]),
        node("agent", &[("agent", one("string"))]),
        node("status", &[("status", one("string"))]),
        node("counter", &[("limit", one("integer"))]),
        node("check", &[("command", one("string")), ("timeout_seconds", maybe("integer"))]),
        node("join", &[]),
        node("each", &[("max_items", one("integer")), ("parallel", maybe("integer"))]),
        node("attempts", &[("count", one("integer"))]),
        node("pick", &[("agent", maybe("string"))]),
        node("ask", &[("question", one("string"))]),
        node("schedule", &[schedule, times].concat()),
        node("stop", &[]),
    ];
    let agent = [
        ("name", one("string")),
        ("role", maybe("string")),
        ("prompt", maybe("string")),
        ("statuses", list(one("string"))),
        ("read_only", maybe("boolean")),
        ("new_chat", json!({"anyOf": [one_of(&["run", "turn"]), one("null")]})),
    ];
    let output = json!({"anyOf": [{"type": "string", "enum": ["pass", "fail", "done", "rejected"]}, one("null")]});
    object([
        ("statuses", list(object([("name", one("string")), ("meaning", one("string"))]))),
        ("agents", list(object(agent))),
        ("nodes", list(json!({"anyOf": nodes}))),
        ("wires", list(object([("from", one("string")), ("to", one("string")), ("on", output)]))),
    ])
}
