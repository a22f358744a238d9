//! Compares the protocol of the Codex under test with the parts of the pinned one's that the backend uses.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::lab::{Stage, codex};

const KINDS: [&str; 3] = ["ClientRequest", "ServerNotification", "ServerRequest"];

fn schema(stage: &Stage, version: &str) -> Value {
    let mut command = Command::new(codex::program_of(version));
    command.envs(stage.env.iter().cloned()).args(["app-server", "generate-json-schema", "--experimental", "--out"]);
    assert!(command.arg(stage.dir.join(version)).output().unwrap().status.success());
    let file = stage.dir.join(version).join("codex_app_server_protocol.schemas.json");
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

/// The methods, fields and values that the backend uses: its quoted names, and its identifiers as serde spells them.
fn words() -> BTreeSet<String> {
    let entries = ignore::Walk::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/backend/codex"));
    let files = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    let source: String = files.map(|file| fs::read_to_string(file).unwrap()).collect();
    let is_name =
        |word: &&str| word.chars().all(|character| character.is_ascii_alphanumeric() || "/_-".contains(character));
    let quoted = source.split('"').filter(is_name).map(str::to_owned);
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let identifiers = code.flat_map(|line| line.split(|sign: char| !sign.is_ascii_alphanumeric() && sign != '_'));
    quoted.chain(identifiers.map(camel_case)).collect()
}

fn camel_case(identifier: &str) -> String {
    let mut spelled = String::new();
    for word in identifier.split('_').filter(|word| !word.is_empty()) {
        let (first, rest) = word.split_at(1);
        spelled += &if spelled.is_empty() { first.to_lowercase() } else { first.to_uppercase() };
        spelled += rest;
    }
    spelled
}

/// What a schema says about the names that we use, a line for each fact.
struct Facts<'a> {
    schema: &'a Value,
    words: &'a BTreeSet<String>,
    /// What we rely on.
    offers: BTreeSet<String>,
    /// What Codex expects of us.
    demands: BTreeSet<String>,
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl<'a> Facts<'a> {
    fn of(schema: &'a Value, words: &'a BTreeSet<String>) -> Self {
        let mut facts = Self { schema, words, offers: BTreeSet::new(), demands: BTreeSet::new() };
        for kind in KINDS {
            for message in list(&schema["definitions"][kind]["oneOf"]) {
                let (method, params) =
                    (message["properties"]["method"]["enum"][0].as_str().unwrap(), &message["properties"]["params"]);
                if kind == "ServerRequest" {
                    facts.demands.insert(format!("an answer to {method}"));
                }
                if words.contains(method) {
                    facts.offers.insert(method.into());
                    facts.gather(&format!("{method} params"), params, kind == "ClientRequest", 0);
                    let reply = params["$ref"].as_str().and_then(|name| name.strip_suffix("Params"));
                    if let Some(reply) = reply.and_then(|name| schema.pointer(&format!("{}Response", &name[1..]))) {
                        facts.gather(&format!("{method} reply"), reply, kind == "ServerRequest", 0);
                    }
                }
            }
        }
        facts
    }

    fn gather(&mut self, path: &str, part: &'a Value, we_write: bool, depth: u8) {
        if depth > 16 {
            return;
        }
        let named = part["$ref"].as_str().and_then(|name| self.schema.pointer(&name[1..]));
        let variants = ["oneOf", "anyOf", "allOf"].into_iter().flat_map(|key| list(&part[key]));
        for inner in variants.chain(named).chain(part.get("items")).chain(part.get("additionalProperties")) {
            match inner["properties"]["type"]["enum"][0].as_str() {
                Some(tag) if self.words.contains(tag) => {
                    self.gather(&format!("{path}<{tag}>"), inner, we_write, depth + 1)
                }
                Some(_) => {}
                None => self.gather(path, inner, we_write, depth + 1),
            }
        }
        let types = list(&part["type"]).iter().chain([&part["type"]]).filter_map(Value::as_str);
        self.offers.extend(types.filter(|kind| we_write || *kind != "null").map(|kind| format!("{path}: {kind}")));
        let values = list(&part["enum"]).iter().filter_map(Value::as_str).filter(|value| self.words.contains(*value));
        self.offers.extend(values.map(|value| format!("{path} = {value}")));
        let required = list(&part["required"]).iter().filter_map(Value::as_str).filter(|_| we_write);
        self.demands.extend(required.map(|name| format!("{path}.{name}")));
        for (name, field) in part["properties"].as_object().into_iter().flatten() {
            if self.words.contains(name) {
                self.gather(&format!("{path}.{name}"), field, we_write, depth + 1);
            }
        }
    }

    fn changes_to(&self, newer: &Facts) -> Vec<String> {
        let gone = self.offers.difference(&newer.offers).map(|fact| format!("gone: {fact}"));
        gone.chain(newer.demands.difference(&self.demands).map(|fact| format!("now needed: {fact}"))).collect()
    }
}

#[test]
fn codex_has_all_that_the_connector_uses_and_asks_for_nothing_new() {
    let (stage, words) = (Stage::quiet(), words());
    let (pinned, tested) = (schema(&stage, codex::PINNED), schema(&stage, &codex::version()));
    let known = Facts::of(&pinned, &words);
    let families = [
        "thread/",
        "turn/",
        "item/",
        "account/",
        "model/",
        "command/",
        "config/",
        "windowsSandbox/",
        "review/",
        "skills/",
        "mcpServerStatus/",
    ];
    let methods = words.iter().filter(|word| families.iter().any(|family| word.starts_with(family)));
    assert_eq!(
        methods.filter(|method| !known.offers.contains(*method)).collect::<Vec<_>>(),
        [""; 0],
        "no such methods"
    );
    let changes = known.changes_to(&Facts::of(&tested, &words));
    assert!(changes.is_empty(), "Codex {} differs:\n{}", codex::version(), changes.join("\n"));

    let renamed = serde_json::from_str(&pinned.to_string().replace("\"expectedTurnId\"", "\"turnToSteer\"")).unwrap();
    assert_eq!(
        known.changes_to(&Facts::of(&renamed, &words)),
        ["gone: turn/steer params.expectedTurnId: string", "now needed: turn/steer params.turnToSteer"]
    );
}
