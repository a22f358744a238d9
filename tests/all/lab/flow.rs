//! Workflows for tests, written as paths.

use codex_orchestrator::workflow::{Workflow, file, is_failure};
use serde_json::{Value, json};

/// A workflow file.
#[derive(Clone)]
pub struct Flow(pub Value);

/// A workflow from paths such as `"start A [Rework] rounds=3 A; A [Done] stop"`.
///
/// A capitalised word is an agent with `<<agent:Name>>` in its prompt, `[X]` is a status filter, and `name=3` is a
/// Counter. Any other word is a node of that kind, such as `join`, unless [`Flow::node`] says otherwise. `word:output`
/// leaves by that output.
pub fn flow(paths: &str) -> Flow {
    let mut flow = Flow(json!({"version": 1, "name": "Test", "statuses": [], "agents": [], "nodes": [], "wires": []}));
    for path in paths.split(';') {
        let mut previous: Option<(String, Option<&str>)> = None;
        for word in path.split_whitespace() {
            let (word, output) = word.split_once(':').map_or((word, None), |(word, output)| (word, Some(output)));
            let (id, node) = if let Some(status) = word.strip_prefix('[').and_then(|word| word.strip_suffix(']')) {
                if !is_failure(status) {
                    flow.add(
                        "statuses",
                        "name",
                        json!({"name": status, "meaning": format!("This is what {status} means.")}),
                    );
                }
                let sender = previous.as_ref().map_or("", |(id, _)| id);
                (format!("{sender}-{status}"), json!({"kind": "status", "status": status}))
            } else if let Some((name, limit)) = word.split_once('=') {
                (name.into(), json!({"kind": "counter", "limit": limit.parse::<u32>().unwrap()}))
            } else if word.starts_with(char::is_uppercase) {
                flow.add("agents", "name", json!({"name": word, "prompt": format!("Work as <<agent:{word}>>.")}));
                (word.into(), json!({"kind": "agent", "agent": word}))
            } else {
                (word.into(), json!({"kind": word}))
            };
            flow.add("nodes", "id", merged(json!({"id": id}), node));
            if let Some((from, on)) = previous.replace((id.clone(), output)) {
                let wire = merged(json!({"from": from, "to": id}), on.map_or(json!({}), |on| json!({"on": on})));
                let wires = flow.list("wires");
                if !wires.contains(&wire) {
                    wires.push(wire);
                }
            }
        }
    }
    flow
}

fn merged(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().cloned().unwrap());
    object
}

impl Flow {
    /// Sets fields of a node, such as `json!({"kind": "check", "command": "true"})`.
    pub fn node(self, id: &str, fields: Value) -> Self {
        self.change("nodes", "id", id, fields)
    }

    pub fn agent(self, name: &str, fields: Value) -> Self {
        self.change("agents", "name", name, fields)
    }

    pub fn limits(mut self, limits: Value) -> Self {
        self.0["limits"] = limits;
        self
    }

    /// Its agents have no IDs yet.
    pub fn workflow(&self) -> Workflow {
        file::parse(&self.0.to_string()).unwrap()
    }

    fn list(&mut self, name: &str) -> &mut Vec<Value> {
        self.0[name].as_array_mut().unwrap()
    }

    fn add(&mut self, list: &str, key: &str, entry: Value) {
        if self.list(list).iter().all(|known| known[key] != entry[key]) {
            self.list(list).push(entry);
        }
    }

    fn change(mut self, list: &str, key: &str, name: &str, fields: Value) -> Self {
        let entry = self.list(list).iter_mut().find(|entry| entry[key] == name).expect("it is in a path");
        *entry = merged(entry.take(), fields);
        self
    }
}
