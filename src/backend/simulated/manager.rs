//! The demo's managed story: the manager plans a team with a Tester, whose first turn hangs until the watchdog steps in,
//! and sends it back to work while the diagnosis is made.

use serde_json::{Value, json};

use super::script::{Scene, Script, accepts};
use super::story::{self, command, note};
use crate::base::Lang;
use crate::i18n::text_in;
use crate::model::chat::Body;
use crate::msg;
use crate::prompt::status;
use crate::prompt::wording::{self, BLOCK_START, MARK, PLAN_HINT};

/// The planned Tester's prompt names this file.
const TESTS: &str = "tests/checkout.py";

/// `None` for a turn that is no part of this story.
pub fn write(scene: &Scene) -> Option<Script> {
    let (mut items, text) = if scene.has_context(wording::diagnosis_role(scene.language)) {
        (Vec::new(), diagnosis(scene))
    } else if [true, false].into_iter().any(|on| scene.has_context(&wording::automation(on, scene.language))) {
        lead(scene)?
    } else if !scene.has_context(TESTS) {
        return None;
    } else if scene.is_first {
        let intent = text_in(scene.language, &msg!("simulated-tester-intent"));
        return Some(Script { items: vec![note(&intent)], hangs: true });
    } else {
        test(scene)
    };
    items.push(Body::Answer { text });
    Some(Script { items, hangs: false })
}

fn lead(scene: &Scene) -> Option<(Vec<Body>, String)> {
    let lang = scene.language;
    let message = scene.message;
    if let Some(schema) = scene.schema {
        return schema["properties"].get("wires").map(|_| (Vec::new(), plan(lang, scene.name).to_string()));
    }
    let ending = |text: &str, given: Option<&str>| format!("{text}\n\n{}", given.map(status::line).unwrap_or_default());
    let route = |accepted: bool| scene.statuses.iter().copied().find(|status| accepts(status) == accepted);
    let is_routed = message.starts_with(MARK);
    let has_material = message.contains(BLOCK_START);
    let (steps, package) = story::advice(scene);
    let text = match (is_routed, has_material) {
        (true, false) => return Some((steps, ending(&package, route(false)))),
        (true, true) if message.contains(&status::line(status::RETRY)) => {
            let smaller = text_in(lang, &msg!("simulated-smaller-step"));
            ending(&smaller, Some(status::RETRY))
        }
        (true, true) => ending(&text_in(lang, &msg!("simulated-criteria-met")), route(true)),
        (false, true) => text_in(lang, &msg!("simulated-noted")),
        (false, false) if message.to_lowercase().contains("team") => {
            let offer = text_in(lang, &msg!("simulated-team-offer"));
            format!("{offer}\n\n{PLAN_HINT}")
        }
        (false, false) => {
            return Some((steps, format!("{package}\n\n{}", text_in(lang, &msg!("simulated-auto-start-sends")))));
        }
    };
    Some((Vec::new(), text))
}

/// The demo's own graph, with the manager at its head and a Tester after the Builder.
fn plan(lang: Lang, manager: &str) -> Value {
    let build = &text_in(lang, &msg!("simulated-status-build"));
    let rework = &text_in(lang, &msg!("simulated-status-rework"));
    let done = &text_in(lang, &msg!("simulated-status-done"));
    let builder = &text_in(lang, &msg!("simulated-builder"));
    let reviewer = &text_in(lang, &msg!("simulated-reviewer"));
    let meaning = text_in(lang, &msg!("simulated-build-meaning"));
    let role = text_in(lang, &msg!("simulated-tester-role"));
    let prompt = text_in(lang, &msg!("simulated-tester-prompt", tests = TESTS));
    let agent = |id: &str, name: &str| json!({"id": id, "kind": "agent", "agent": name});
    let filter = |id: &str, name: &str| json!({"id": id, "kind": "status", "status": name});
    let paths = ["start lead build builder tester reviewer done stop", "reviewer rework rounds builder"];
    let wires = paths.into_iter().flat_map(|path| path.split(' ').zip(path.split(' ').skip(1)));
    json!({
        "statuses": [{"name": build, "meaning": meaning}],
        "agents": [{"name": "Tester", "role": role, "prompt": prompt, "statuses": [], "read_only": null, "new_chat": null}],
        "nodes": [
            {"id": "start", "kind": "start"}, agent("lead", manager), filter("build", build), agent("builder", builder),
            agent("tester", "Tester"), agent("reviewer", reviewer), filter("done", done), {"id": "stop", "kind": "stop"},
            filter("rework", rework), {"id": "rounds", "kind": "counter", "limit": 3},
        ],
        "wires": wires.map(|(from, to)| json!({"from": from, "to": to, "on": null})).collect::<Vec<_>>(),
    })
}

fn test(scene: &Scene) -> (Vec<Body>, String) {
    let orders = 3 + scene.answers.len();
    let text = text_in(scene.language, &msg!("simulated-tester-report", orders = orders.to_string()));
    (vec![command(&format!("pytest -q {TESTS}"), format!("{orders} passed in 1.8s\n"))], text)
}

fn diagnosis(scene: &Scene) -> String {
    match scene.message.contains("the watchdog interrupted") {
        true => text_in(scene.language, &msg!("simulated-diagnosis-stall")),
        false => text_in(scene.language, &msg!("simulated-diagnosis-fine")),
    }
}
